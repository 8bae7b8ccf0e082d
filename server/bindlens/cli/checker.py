"""The job of `check`: the findings of one shader, in a form that can leave its process."""

from collections.abc import Mapping
from typing import NamedTuple

from bindlens.cli.selection import Setup
from bindlens.cli.terminal import relative
from bindlens.findings import Finding
from bindlens.invocation import Invocation
from bindlens.workspace import Report
from bindlens.workspace.merging import Outcome, merge

Task = str | Invocation


class Checked(NamedTuple):
    findings: tuple[Finding, ...]
    read: frozenset[str]
    own: frozenset[str]  # of those, without what only the other stages of its pipelines read
    mistakes: tuple[Finding, ...]  # in the configuration


class Checker:
    def __init__(self, setup: Setup) -> None:
        self._setup = setup
        self.workspace = setup.workspace()

    def __reduce__(self) -> tuple[type["Checker"], tuple[Setup]]:
        return Checker, (self._setup,)

    def __call__(self, task: Task) -> Checked:
        report = self.report(task)
        mistakes = findings_of(self.workspace.configuration_report())
        read = {*report.texts, *([report.path] if report.views else ())}
        own = {report.path}.union(*(view.layout.program.texts for view in report.views))
        return Checked(findings_of(report), frozenset(read), frozenset(own), mistakes)

    def report(self, task: Task) -> Report:
        if isinstance(task, Invocation):
            return self.workspace.report_on(task)
        return self.workspace.report(task, complete=True)


def findings_of(report: Report) -> tuple[Finding, ...]:
    return tuple(finding for findings in report.findings.values() for finding in findings)


def merged(results: Mapping[Task, Checked]) -> list[Finding]:
    """The configuration's mistakes, then each finding once, however many shaders have it."""
    mistakes = dict.fromkeys(mistake for one in results.values() for mistake in one.mistakes)
    outcomes = [Outcome(_facets(task), one.findings, one.own) for task, one in results.items()]
    return [*mistakes, *merge(outcomes)]


def _facets(task: Task) -> tuple[str, ...]:
    if isinstance(task, str):
        return (relative(task),)
    entries = (entry.name for entry in task.entries)
    defines = (f"{name}={value}" for name, value in task.defines)
    return (*map(relative, task.files), task.target.label, *entries, *defines)
