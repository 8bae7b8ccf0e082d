"""What a workspace remembers about a file that is open in the editor."""

from dataclasses import dataclass, field

from bindlens.workspace.analyser import rests_on
from bindlens.workspace.model import Report


@dataclass(slots=True)
class OpenFile:
    content: str  # unsaved
    report: Report | None = None  # None once it is out of date
    # Every file that a report has looked at since the last review: also configuration, the other
    # stages of a pipeline, and the shaders that were searched for an includer.
    consulted: set[str] = field(default_factory=set)
    is_reviewed: bool = False
    _first_outcome: object = None  # of the first report since it was last out of date

    def keep(self, report: Report) -> Report:
        if self.report is None:
            outcome = report.commands, report.includer, report.findings, set(report.texts)
            self._first_outcome = outcome
        self.report = report
        return report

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
        self.report = earlier.report
        self.consulted.update(earlier.report.texts)
        return True
