"""What a workspace remembers about a file that is open in the editor."""

from collections.abc import Hashable, Set
from dataclasses import dataclass, field, replace
from itertools import chain

from bindlens.findings import Finding, Severity
from bindlens.workspace.analyser import rests_on
from bindlens.workspace.model import Report
from bindlens.workspace.reporter import by_file


@dataclass(slots=True)
class OpenFile:
    content: str  # unsaved
    report: Report | None = None  # None once it is out of date
    # Every file that a report has looked at since the last review: also configuration, the other
    # stages of a pipeline, and the shaders that were searched for an includer.
    consulted: set[str] = field(default_factory=set)
    is_reviewed: bool = False
    _first_outcome: object = None  # of the first report since it was last out of date
    _last_found: Set[Hashable] = frozenset()  # in the latest report that put nothing off

    def keep(self, report: Report, *, is_hurried: bool) -> Report:
        """A hurried report has no new finding but errors, since the exact one may withdraw it."""
        if is_hurried:
            lasting = filter(self._lasts, chain.from_iterable(report.findings.values()))
            report = replace(report, findings=by_file(lasting))
        else:
            self._last_found = set(map(_kind, chain.from_iterable(report.findings.values())))
        if self.report is None:
            outcome = report.commands, report.includer, report.findings, set(report.texts)
            self._first_outcome = outcome
        self.report = report
        return report

    def _lasts(self, finding: Finding) -> bool:
        return finding.severity is Severity.ERROR or _kind(finding) in self._last_found

    def outdate(self) -> None:
        self.report, self.is_reviewed = None, False

    def rests_on(self, changed: set[str]) -> bool:
        """Whether a change to these files could change its report."""
        views = self.report.views if self.report else ()
        return not self.consulted.isdisjoint(changed) or any(
            rests_on(view.analysis, changed) for view in views
        )

    def confirm(self, earlier: "OpenFile") -> bool:
        """Whether an earlier report still holds. If so it is kept, as it may have more variants."""
        if earlier.report is None or earlier._first_outcome != self._first_outcome:
            return False
        self.report, self._last_found = earlier.report, earlier._last_found
        self.consulted.update(earlier.report.texts)
        return True


def _kind(finding: Finding) -> Hashable:
    """What stays the same of a finding when an edit moves it."""
    return finding.rule, finding.location.path, finding.about
