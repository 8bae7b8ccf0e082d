"""The job of `diff`: the changes of one shader, and whatever could hide one."""

import os
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import zip_longest
from operator import ne
from typing import NamedTuple

from bindlens import limits
from bindlens.cli import unmodelled
from bindlens.cli.checker import findings_of
from bindlens.cli.comparing.not_compared import NotCompared, Side
from bindlens.cli.comparing.revision import Revision
from bindlens.cli.places import Places
from bindlens.cli.selection import NO_SHADER, UNLISTED, Setup
from bindlens.cli.terminal import relative, some
from bindlens.doubts import DoubtKind
from bindlens.findings import SERIOUS, Doubt, Severity
from bindlens.source.expansion import TroubleKind
from bindlens.source.store import Disk, Store, Unreadable
from bindlens.workspace import Report, Workspace, changes
from bindlens.workspace.changes import Cause, Change, Kind
from bindlens.workspace.configuration import PROJECT_FILE
from bindlens.workspace.hosts.changes import broken_pairs
from bindlens.workspace.inference.names import FileKind, extension, kind_of
from bindlens.workspace.model import View
from bindlens.workspace.tree import is_within

# Behind one of these there may be declarations that bindlens has not seen.
_UNREAD_TEXT = (
    TroubleKind.MISSING_INCLUDE,
    TroubleKind.MISSING_MODULE,
    TroubleKind.UNREADABLE,
    TroubleKind.TOO_LARGE,
    TroubleKind.MALFORMED,
)
# With one of these the text was read, but a number in it is unknown.
_UNKNOWN_VALUES = (
    DoubtKind.UNDEFINED,
    DoubtKind.NOT_EVALUATED,
    DoubtKind.OVERRIDABLE,
    DoubtKind.NOT_MODELLED,
    DoubtKind.MISSING,
    DoubtKind.UNREAD,
)
_STRING_OR_COMMENT = re.compile(
    rb'("(?:\\.|[^"\\\r\n])*"?)|//(?:\\\r?\n|[^\r\n])*|/\*(?s:.*?)(?:\*/|\Z)'
)


class Compared(NamedTuple):
    changes: tuple[Change, ...] = ()
    not_compared: tuple[NotCompared, ...] = ()
    read: frozenset[str] = frozenset()


class _Version(NamedTuple):
    """The project on one side of the comparison."""

    side: Side
    store: Store
    workspace: Workspace

    def has(self, path: str) -> bool:
        return self.workspace.files.find(path, ()) == path

    def report(self, path: str) -> Report | None:
        return self.workspace.own_report(path) if self.has(path) else None


class Comparer:
    def __init__(self, setup: Setup, revision: Revision) -> None:
        self._setup, self._revision = setup, revision
        self._old = _Version(Side.BEFORE, revision, setup.workspace(revision))
        self._new = _Version(Side.AFTER, Disk(), setup.workspace())
        self.workspace = self._new.workspace
        self._changed_headers = [
            path
            for path in revision.changed
            if kind_of(path) is FileKind.HEADER or extension(path) in ("h", "inc", "inl", "glsl")
        ]
        # Any other change may alter a command line, or which file an include finds.
        self._only_shaders_were_edited = all(
            kind_of(path) in (FileKind.SHADER, FileKind.HEADER) and os.path.isfile(path)
            for path in revision.changed
        )
        self._edits: dict[str, bool] = {}

    def __reduce__(self) -> tuple[type["Comparer"], tuple[Setup, Revision]]:
        """A worker that is not forked makes its own workspaces."""
        return Comparer, (self._setup, self._revision)

    def search(self, folder: str) -> tuple[list[str], list[NotCompared]]:
        """The shaders of both sides below a folder, and what else there cannot be compared."""
        old, new = self._old.workspace, self._new.workspace
        shaders = set(new.shaders_in(folder))
        unlisted = [path for path in new.unlisted_folders() if os.path.lexists(path)]
        passed_over = [NotCompared(path, Side.AFTER, UNLISTED) for path in unlisted]
        if not self._revision.changed:
            return [], passed_over
        shaders.update(
            path
            for path in set(old.shaders_in(folder)) - shaders - {*self._revision.old_names.values()}
            if not old.looks_included(path)
            if not (os.path.lexists(path) and new.is_excluded(path))
            if not any(is_within(path, closed) for closed in unlisted)
        )
        passed_over += (
            NotCompared(path, Side.BOTH, reason, may_hide_move=False)
            for path in self._revision.changed - shaders
            if (reason := unmodelled.by_name(path)) and is_within(path, folder)
            if not new.is_excluded(path) and self._is_edited(path)
        )
        return sorted(shaders), [*passed_over, *self._broken_configuration()]

    def __call__(self, path: str) -> Compared:
        new = self._new.report(path)
        read = frozenset(new.texts if new else ())
        edited = sorted(filter(self._revision.has_changed, {path, *read}))
        if self._only_shaders_were_edited and not edited and not _unread(new):
            return Compared((), tuple(self._broken_configuration()), read)
        old = self._old.report(self._revision.old_names.get(path, path))
        broken = tuple(self._broken_configuration())
        if any(_governs(mistake.path, path) for mistake in broken):
            return Compared((), broken, read)
        found: list[Change] = []
        # What only one side could read would look added or removed, and move the rest.
        if not (old and new) or _unread(old) == _unread(new):
            snapshots = (changes.snapshots(report or Report(path)) for report in (old, new))
            found += (_with_cause(change, edited) for change in changes.compare(*snapshots))
        if old and new:
            found += broken_pairs(old, new, self._revision.has_changed)
        return Compared(tuple(found), (*broken, *self._gaps(path, old, new)), read)

    def _gaps(self, path: str, old: Report | None, new: Report | None) -> Iterator[NotCompared]:
        """What kept a shader from being compared in full, if it has changed at all."""
        before, after = _unread(old), _unread(new)
        if not (old and new):  # Nothing can move in a shader that came or went.
            side = Side.BEFORE if old else Side.AFTER
            for reason in sorted({*before, *after} - {NO_SHADER})[:1]:
                yield NotCompared(path, side, reason, self._may_be_renamed(path, side))
        elif before != after:
            side = Side.AFTER if after - before else Side.BEFORE
            yield NotCompared(path, side, min(after - before or before - after))
        elif after and self._may_differ(old, new):
            is_modelled = not unmodelled.by_report(new)
            yield NotCompared(path, Side.BOTH, min(after), may_hide_move=is_modelled)
        else:
            was, now = _unknown_values(old, self._old), _unknown_values(new, self._new)
            if was != now:
                side = Side.AFTER if now - was else Side.BEFORE
                yield NotCompared(path, side, min(now - was or was - now)[0])
            elif now and (unknown := _edited_unknown(old, new)):
                yield NotCompared(path, Side.BOTH, unknown)

    def _may_be_renamed(self, path: str, side: Side) -> bool:
        """A file that cannot be read is not recognised under another name."""
        own, other = (self._old, self._new) if side is Side.BEFORE else (self._new, self._old)
        if Places(own.workspace.files).text(path).content:
            return False
        shaders = (
            p for p in self._revision.changed if kind_of(p) in (FileKind.SHADER, FileKind.AMBIGUOUS)
        )
        return any(other.has(shader) and not own.has(shader) for shader in shaders)

    def _may_differ(self, old: Report, new: Report) -> bool:
        """Whether its flags changed, or code that it reads or would read if it could."""
        if _flags(old) != _flags(new):
            return True
        reached = {*self._reached(old, self._old), *self._reached(new, self._new)}
        return any(map(self._is_edited, reached))

    def _reached(self, report: Report, version: _Version) -> set[str]:
        """The files that a shader's text leads to. One that cannot be read may lead anywhere."""
        reached = {report.path, *report.texts}
        pending = list(reached)
        while pending:
            try:
                version.workspace.files.read(path := pending.pop())
                more = version.workspace.references(path)
            except Unreadable:
                more = self._changed_headers
            pending += set(more) - reached
            reached.update(more)
        return reached

    def _is_edited(self, path: str) -> bool:
        """Whether more than its comments and spacing changed."""
        if path not in self._edits:
            versions = (_code(path, version) for version in (self._old, self._new))
            self._edits[path] = self._revision.has_changed(path) and ne(*versions)
        return self._edits[path]

    def _broken_configuration(self) -> Iterator[NotCompared]:
        """The mistakes that cost bindlens.toml some flags, and those in other changed files."""
        for side, _, workspace in (self._old, self._new):
            report = workspace.configuration_report()
            grave = (Severity.ERROR,) if report.complete else SERIOUS
            for mistake in findings_of(report):
                path = mistake.location.path
                is_ours = os.path.basename(path) == PROJECT_FILE
                if mistake.severity in grave if is_ours else self._is_edited(path):
                    line = Places(workspace.files).region(mistake.location).line
                    yield NotCompared(path, side, f"line {line}: {mistake.message}")


def _unread(report: Report | None) -> frozenset[str]:
    """The reasons why some or all of a shader was not laid out."""
    if report is None:
        return frozenset()
    if not report.views:
        return frozenset([finding.message for finding in findings_of(report)] or [NO_SHADER])
    if reason := unmodelled.by_report(report):
        return frozenset([reason])
    return frozenset(
        f"the layout depends on {trouble.cause}"
        for view in report.views
        if view.command.checked
        for trouble in view.layout.troubles
        if trouble.kind in _UNREAD_TEXT
    )


def _unknown_values(report: Report, version: _Version) -> set[tuple[str, str]]:
    """Each reason with the line that it is on, since `a[N + 1]` is as unknown as `a[N]`."""
    places, found = Places(version.workspace.files), set()
    for view in report.views:
        for doubt in _unknown_doubts(view):
            line = ""
            if doubt.place:
                location = view.analysis.locate(doubt.place)
                line = places.text(location.path).line(places.region(location).line - 1)
            code = "".join(line.partition("//")[0].split())
            found.add((f"the layout depends on {doubt.cause}", code))
    return found


def _edited_unknown(old: Report, new: Report) -> str | None:
    """The reason for an unknown number, if the code that gives it was edited or reordered."""
    before = {view.command.key: view for view in old.views}
    for view in new.views:
        if view.command.checked and view.command.key in before:
            was, now = (
                one.analysis.code_behind(_unknown_doubts(one))
                for one in (before[view.command.key], view)
            )
            for earlier, later in zip_longest(was, now):
                if not (earlier and later and earlier[1] == later[1]):
                    return f"the layout depends on {(later or earlier)[0].cause}"
    return None


def _unknown_doubts(view: View) -> list[Doubt]:
    doubts = view.layout.doubts if view.command.checked else ()
    return [doubt for doubt in doubts if doubt.kind in _UNKNOWN_VALUES]


def _flags(report: Report) -> set[tuple[str, ...]]:
    invocations = (view.command.invocation for view in report.views if view.command.checked)
    return {tuple(word for word in one.arguments if word not in one.files) for one in invocations}


def _code(path: str, version: _Version) -> object:
    """The words on each line of a file. One that cannot be read is equal to no other."""
    try:
        data = version.store.load(path)
    except Unreadable:
        return object()
    if len(data) > limits.FILE_BYTES:  # Only its start was loaded.
        return object()
    if b"\0" in data:
        return data
    lines = _STRING_OR_COMMENT.sub(lambda match: match[1] or b" ", data).splitlines()
    return [words for line in lines if (words := line.split())]


def _governs(configuration: str, shader: str) -> bool:
    folder, name = os.path.split(configuration)
    return name == PROJECT_FILE and is_within(shader, folder)


def _with_cause(change: Change, edited: list[str]) -> Change:
    """A move that no single declaration explains is put down to the files that were edited."""
    if change.kind is not Kind.MOVED or change.causes:
        return change
    files = some([relative(path) for path in edited]) or "the configuration"
    return replace(change, causes=(Cause(f"an edit to {files}"),))
