"""Reviews the fixes that pick a free slot, before they are printed."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING

from bindlens.findings import Finding
from bindlens.workspace import Report, Workspace

if TYPE_CHECKING:
    from bindlens.workspace.index import Index

# To be sure of a slot in a header, all its includers must be laid out. Past this many, a hint at a
# fix is not worth the wait, and is left out. An editor still offers it.
_MOST_INCLUDERS = 32


class Reviewer:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._index: Index | None = None

    def reviewed(
        self, findings: Sequence[Finding], reports_for: Callable[[str], Iterable[Report]]
    ) -> list[Finding]:
        """`reports_for` gives the reports that the findings in a file came from."""
        by_file = defaultdict(list)
        for finding in findings:
            if any(fix.takes for fix in finding.fixes):
                by_file[finding.location.path].append(finding)
        better: dict[Finding, Finding] = {}
        for path, own in by_file.items():
            better |= zip(own, self._in_file(path, own, reports_for), strict=True)
        return [better.get(finding, finding) for finding in findings]

    def of_report(self, report: Report, findings: Sequence[Finding]) -> list[Finding]:
        return self.reviewed(findings, lambda _: [report])

    def _in_file(
        self, path: str, findings: Sequence[Finding], reports_for: Callable[[str], Iterable[Report]]
    ) -> list[Finding]:
        # Most runs have no such fix, and should start without the index.
        from bindlens.workspace.index import Index, TooManyShaders, finish, fixes

        self._index = self._index or Index(self._workspace)
        with suppress(TooManyShaders):
            if len(self._index.readers(path)) <= _MOST_INCLUDERS:
                claims = finish(self._index.claims(path, fixes.picks(findings)))
                return fixes.avoiding(claims, findings, lambda: reports_for(path))
        return [replace(one, fixes=tuple(f for f in one.fixes if not f.takes)) for one in findings]
