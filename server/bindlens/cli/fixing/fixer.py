"""Chooses the safe fixes, and proves that they move nothing. It writes no file."""

import os
import re
from collections import defaultdict
from collections.abc import Collection, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from bindlens.cli import parallel
from bindlens.cli.checker import Checked, Checker, Task, checksum, merged
from bindlens.cli.fixing.drafts import Draft, DraftDisk, draft, identity
from bindlens.cli.fixing.scope import Scope
from bindlens.cli.places import Places
from bindlens.findings import Edit, Fix
from bindlens.layout.compare import moves_nothing
from bindlens.layout.facts import Verdict
from bindlens.layout.model import Layout
from bindlens.workspace import Report
from bindlens.workspace.workspace import edited

_PASSES = 5  # Fixes that touch the same text take one pass each.
_LINE_END = re.compile(r"\r\n?|\n")


class _Candidate(NamedTuple):
    """A fix that has yet to be proved."""

    edits: tuple[Edit, ...]
    files: frozenset[Hashable]


class _Tried(NamedTuple):
    checked: Checked  # with the fixes in place
    is_unmoved: bool

    @property
    def read(self) -> frozenset[str]:
        return self.checked.read


@dataclass(frozen=True, slots=True)
class _Trial:
    """The job of laying out a shader with and without the fixes."""

    before: Checker
    after: Checker

    def __call__(self, task: Task) -> _Tried:
        old, new = self.before.report(task), self.after.report(task)
        return _Tried(self.after.digest(new), _moves_nothing(old, new))


class Fixer:
    def __init__(
        self, checker: Checker, results: Mapping[Task, Checked], named: Collection[str]
    ) -> None:
        """`named` has the files and folders that the command line names."""
        self.checker = checker  # It sees the files with every fix that has been proved.
        self.results = dict(results)  # So do these.
        self.left_alone: dict[str, str] = {}  # the files with a fix that is not applied, and why
        self._original = checker
        self._scope = Scope(checker, results, named)
        self._texts: dict[Hashable, str] = {}
        # The names under which each file has a fix. Its edits all use the first.
        self._names: dict[Hashable, dict[str, None]] = defaultdict(dict)
        self._readers: dict[Hashable, list[Task]] = {}

    def run(self) -> dict[str, Draft]:
        """The files that should change, by their real paths."""
        for _ in range(_PASSES):
            if not self._pass(list(self._candidates())):
                break
        originals = Places(self._original.workspace.files)
        drafts = {
            os.path.realpath(path): draft(path, originals.text(path).content, text)
            for file, text in self._texts.items()
            for path in self._names[file]
        }
        return dict(sorted(drafts.items()))

    def _candidates(self) -> Iterator[_Candidate]:
        """The first safe fix of each finding, unless it touches the text of an earlier one."""
        objections = self._objections()
        taken: set[tuple[Hashable, int]] = set()
        for finding in merged(self.results):
            fix = next((fix for fix in finding.fixes if fix.safe), None)
            paths = [edit.location.path for edit in fix.edits] if fix else []
            refused = {path: objections[path] for path in paths if path in objections}
            self.left_alone |= refused
            if fix and not refused:
                candidate = self._candidate(fix)
                touched = {
                    (path, offset)
                    for (path, start, end), _ in candidate.edits
                    for offset in range(start, end + 1)
                }
                if taken.isdisjoint(touched):
                    taken |= touched
                    yield candidate

    def _objections(self) -> dict[str, str]:
        """Why not to edit each file that has a safe fix, if there is a reason."""
        texts, objections = Places(self.checker.workspace.files), {}
        versions = {one for result in self.results.values() for one in result.checksums.items()}
        for path, expected in versions:
            if objection := self._scope.objection(path):
                objections[path] = objection
            elif checksum(texts.text(path)) != expected:
                objections[path] = "it changed while it was being checked"
        return objections

    def _candidate(self, fix: Fix) -> _Candidate:
        """With one name for each file, and with that file's line ends."""
        edits, files = [], set()
        for location, text in fix.edits:
            files.add(file := identity(location.path))
            self._names[file][location.path] = None
            if file not in self._readers:
                self._readers[file] = self._scope.readers(file)
            path = next(iter(self._names[file]))
            line_end = _LINE_END.search(self.checker.workspace.files.read(path).content)
            text = _LINE_END.sub(line_end[0] if line_end else "\n", text)
            edits.append(Edit(location._replace(path=path), text))
        return _Candidate(tuple(edits), frozenset(files))

    def _pass(self, candidates: list[_Candidate]) -> bool:
        """Adopt the fixes that move nothing, and say whether there were any.

        They are first tried all at once. Those that a moved shader reads are then tried apart.
        """
        start, adopted = self.checker, list[Edit]()
        suspects = self._adopt(candidates, start, adopted)
        while suspects:
            batch, suspects = self._independent(suspects)
            for candidate in self._adopt(batch, start, adopted):
                path = candidate.edits[0].location.path
                self.left_alone[path] = "a fix in it would move a binding of some shader"
        return bool(adopted)

    def _adopt(
        self, candidates: list[_Candidate], start: Checker, adopted: list[Edit]
    ) -> list[_Candidate]:
        """Add to `adopted` the fixes whose readers do not move. Gives the others.

        All edits refer to the texts as `start` sees them.
        """
        suspects: list[_Candidate] = []
        while candidates:
            edits = [edit for candidate in candidates for edit in candidate.edits]
            contents = edited([*adopted, *edits], start.workspace.files)
            texts = self._texts | {identity(path): text for path, text in contents.items()}
            after = Checker(start.setup, DraftDisk(texts))
            files = dict.fromkeys(file for candidate in candidates for file in candidate.files)
            tasks = list(dict.fromkeys(task for file in files for task in self._readers[file]))
            tried = parallel.run("Fixing", _Trial(self._original, after), tasks)
            moved = {task for task, one in tried.items() if not one.is_unmoved}
            if not moved:
                adopted += edits
                self.checker, self._texts = after, texts
                self.results |= {t: one.checked for t, one in tried.items() if t in self.results}
                break
            blamed = {file for file in files if not moved.isdisjoint(self._readers[file])}
            suspects += (one for one in candidates if one.files & blamed)
            candidates = [one for one in candidates if not one.files & blamed]
        return suspects

    def _independent(
        self, candidates: Sequence[_Candidate]
    ) -> tuple[list[_Candidate], list[_Candidate]]:
        """Some fixes of which no shader reads two, so that a move has one cause; and the rest."""
        chosen, rest, busy = list[_Candidate](), list[_Candidate](), set[Task]()
        for candidate in candidates:
            readers = [self._readers[file] for file in candidate.files]
            if all(map(busy.isdisjoint, readers)):
                busy.update(*readers)
                chosen.append(candidate)
            else:
                rest.append(candidate)
        return chosen, rest


def _moves_nothing(old: Report, new: Report) -> bool:
    """No host can rely on the numbers of a shader that its compiler refuses."""

    def is_refused(layout: Layout) -> bool:
        return any(getattr(fact, "verdict", None) is Verdict.REFUSES for fact in layout.facts)

    after = {view.command.key: view.layout for view in new.views}
    return all(
        view.command.key in after and moves_nothing(view.layout, after[view.command.key])
        for view in old.views
        if view.command.checked and not is_refused(view.layout)
    )
