"""`bindlens diff`."""

import os
from argparse import Namespace
from dataclasses import replace
from typing import NamedTuple

from bindlens.cli import diff_formats, parallel, selection
from bindlens.cli.checker import findings_of
from bindlens.cli.git import Revision
from bindlens.cli.places import Places
from bindlens.cli.terminal import Failure, relative, show, show_json
from bindlens.findings import Severity
from bindlens.workspace import Report, changes
from bindlens.workspace.changes import Cause, Change, Kind


class _Compared(NamedTuple):
    changes: tuple[Change, ...]
    read: frozenset[str]
    failure: str | None = None


class _Comparer:
    def __init__(self, setup: selection.Setup, revision: Revision) -> None:
        self._setup, self._revision = setup, revision
        self.new, self.old = setup.workspace(), setup.workspace(revision)
        # These may change a command line, or which file an include finds.
        self._everything = any(
            path.endswith((".toml", ".json", ".cfg")) or not os.path.exists(path)
            for path in revision.changed
        )

    def __reduce__(self) -> tuple[type["_Comparer"], tuple[selection.Setup, Revision]]:
        return _Comparer, (self._setup, self._revision)

    def __call__(self, path: str) -> _Compared:
        new = self.new.own_report(path) if os.path.exists(path) else Report(path)
        edited = [other for other in new.texts if self._revision.has_changed(other)]
        found: list[Change] = []
        if edited or self._everything:
            old = self._old_report(self._revision.old_names.get(path, path))
            found += changes.compare(changes.snapshots(old), changes.snapshots(new))
        vague = (Cause(f"an edit to {', '.join(map(relative, edited)) or 'the configuration'}"),)
        for at, change in enumerate(found):
            if change.kind is Kind.MOVED and not change.causes:
                found[at] = replace(change, causes=vague)
        return _Compared(tuple(found), frozenset(new.texts), self._failure(new))

    def _old_report(self, path: str) -> Report:
        existed = self.old.files.find(path, ()) == path
        return self.old.own_report(path) if existed else Report(path)

    def _failure(self, report: Report) -> str | None:
        """Why the shader could not be laid out, which must not pass for "nothing moved"."""
        mistakes = findings_of(self.new.configuration_report())
        failures = [mistake for mistake in mistakes if mistake.severity is Severity.ERROR]
        for finding in failures or (() if report.views else findings_of(report)):
            return f"{Places(self.new.files).region(finding.location)}: {finding.message}"
        return None


def run(options: Namespace) -> int:
    folder = os.getcwd()
    revision = Revision(options.revision, folder)
    results = _compare(revision, selection.setup(options), folder) if revision.changed else {}
    for result in results.values():
        if result.failure:
            raise Failure(result.failure)
    entries = diff_formats.by_declaration({path: one.changes for path, one in results.items()})
    if options.format == "json":
        show_json(diff_formats.record(entries, options.revision))
    else:
        style = diff_formats.text if options.format == "text" else diff_formats.markdown
        show(style(entries, options.revision))
    return int(any(entry.kind is Kind.MOVED for entry in entries))


def _compare(revision: Revision, setup: selection.Setup, folder: str) -> dict[str, _Compared]:
    comparer = _Comparer(setup, revision)
    gone = [
        path
        for path in comparer.old.shaders_in(folder)
        if not os.path.exists(path) and path not in revision.old_names.values()
        if not comparer.old.looks_included(path)
    ]
    paths = sorted((*comparer.new.shaders_in(folder), *gone))
    return parallel.run_on_files("Comparing", comparer, paths, comparer.new)
