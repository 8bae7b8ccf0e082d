"""The job of `check`: the findings of one shader, in a form that can leave its process."""

import zlib
from collections.abc import Mapping
from typing import NamedTuple

from bindlens.cli import unmodelled
from bindlens.cli.selection import NO_SHADER, Setup
from bindlens.cli.terminal import relative
from bindlens.findings import Finding, Location
from bindlens.invocation import Invocation
from bindlens.source.files import Files, Unreadable
from bindlens.source.store import Store
from bindlens.source.text import Text
from bindlens.workspace import Report
from bindlens.workspace.merging import Outcome, merge

Task = str | Invocation  # a file, or one run of a compiler


class Checked(NamedTuple):
    findings: tuple[Finding, ...]
    read: frozenset[str]  # every file, also those that only other stages of its pipelines read
    own: frozenset[str]  # the shader and what it includes
    mistakes: tuple[Finding, ...]  # in the configuration
    has_every_command: bool  # False if a mistake there has cost a command line
    checksums: Mapping[str, int]  # of the texts that its safe fixes were made for
    doubts: frozenset[str]  # what its numbers depend on
    skipped: str | None  # why it was not checked, if it was not
    pairs: frozenset[tuple[Location, Location]]  # of each host struct, and of what it fills
    unread_hosts: Mapping[str, str]


class Checker:
    def __init__(self, setup: Setup, store: Store | None = None) -> None:
        self.setup, self._store = setup, store
        self.workspace = setup.workspace(store)

    def __reduce__(self) -> tuple[type["Checker"], tuple[Setup, Store | None]]:
        """A worker that is not forked makes its own workspace."""
        return Checker, (self.setup, self._store)

    def __call__(self, task: Task) -> Checked:
        return self.digest(self.report(task))

    def report(self, task: Task) -> Report:
        if isinstance(task, Invocation):
            return self.workspace.report_on(task)
        return self.workspace.report(task, complete=True)

    def digest(self, report: Report) -> Checked:
        findings = findings_of(report)
        read = {*report.texts, *([report.path] if report.views else ())}
        own = {report.path}.union(*(view.analysis.texts for view in report.views))
        layouts = (view.layout for view in report.views if view.command.checked)
        fixes = (fix for finding in findings for fix in finding.fixes if fix.safe)
        fixable = {edit.location.path for fix in fixes for edit in fix.edits}
        configuration = self.workspace.configuration_report()
        return Checked(
            findings,
            frozenset(read),
            frozenset(own),
            findings_of(configuration),
            configuration.complete,
            {path: checksum(report.texts[path]) for path in fixable},
            frozenset(doubt.cause for layout in layouts for doubt in layout.doubts),
            _why_skipped(report, self.workspace.files),
            frozenset(one.places for one in report.pairs),
            report.unread_hosts,
        )


def checksum(text: Text) -> int:
    return zlib.crc32(text.content.encode("utf-8", "surrogateescape"))


def findings_of(report: Report) -> tuple[Finding, ...]:
    return tuple(finding for findings in report.findings.values() for finding in findings)


def merged(results: Mapping[Task, Checked]) -> list[Finding]:
    """The configuration's mistakes, then each finding once, however many shaders have it."""
    mistakes = dict.fromkeys(mistake for one in results.values() for mistake in one.mistakes)
    outcomes = [Outcome(_facets(task), one.findings, one.own) for task, one in results.items()]
    return [*mistakes, *merge(outcomes)]


def _why_skipped(report: Report, files: Files) -> str | None:
    if not report.views and report.pairs:
        return None  # It is host code.
    if not report.views:
        failures = (finding.message for finding in findings_of(report))
        return next(failures, None) or unmodelled.by_name(report.path) or NO_SHADER
    try:
        files.read(report.path)
    except Unreadable as error:
        return f"the file {error.reason}"
    return unmodelled.by_report(report)


def _facets(task: Task) -> tuple[str, ...]:
    """The words that tell a task from the others, for a finding that holds for only some."""
    if isinstance(task, str):
        return (relative(task),)
    entries = (entry.name for entry in task.entries)
    defines = (f"{name}={value}" for name, value in task.defines)
    return (*map(relative, task.files), task.target.label, *entries, *defines)
