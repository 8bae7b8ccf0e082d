"""Carries out a plan: lays out its commands, runs the checks, and merges what they find."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from bindlens import checks
from bindlens.findings import Finding
from bindlens.workspace import labels, policy
from bindlens.workspace.analyser import Analyser
from bindlens.workspace.configuration.project import Project
from bindlens.workspace.merging import Outcome, merge
from bindlens.workspace.model import Choice, Command, Monitor, Report, View
from bindlens.workspace.pipelines import Pipelines
from bindlens.workspace.planner import Plan
from bindlens.workspace.switch_effects import Switches, only_built_overlaps, only_new
from bindlens.workspace.switch_names import may_have_switches

_PER_KEYSTROKE = 8  # A file with more commands than this needs a complete report for the rest.


class Reporter:
    def __init__(
        self, analyser: Analyser, pipelines: Pipelines, switches: Switches, monitor: Monitor
    ) -> None:
        self._analyser = analyser
        self._pipelines = pipelines
        self._switches = switches
        self._monitor = monitor

    def report(
        self, path: str, plan: Plan, choice: Choice, project: Project, *, complete: bool
    ) -> Report:
        commands = sorted(self._switches.chosen(plan.commands, choice.variant), key=choice.distance)
        facets = dict(zip(commands, labels.facets(commands), strict=True))
        # The first command is the active one. It is laid out even if it is not checked.
        due = [command for at, command in enumerate(commands) if command.checked or at == 0]
        now = due
        if len(due) > _PER_KEYSTROKE and not complete:
            now = [command for command in due if command.variant == due[0].variant][:_PER_KEYSTROKE]
        views, found, device = [], {}, project.device_for(plan.shader)
        device = replace(device, habits=plan.habits)
        for command in self._with_progress(now, f"Checking {os.path.basename(plan.shader)}"):
            views.append(self.view(command, facets[command]))
            if command.checked:
                found[command] = [*self._analyser.findings(command.invocation, device)]
        texts = {path: text for view in views for path, text in view.analysis.texts.items()}
        is_whole = len(now) == len(due)
        if not plan.alone:
            own = [(view, found[view.command]) for view in views if view.command.checked]
            staged = self._pipelines.check(plan.shader, commands, own, complete=complete)
            found, texts = staged.findings, texts | staged.texts
            is_whole &= staged.is_whole
        explored = [self._switches.explore(plan.shader, one, device) for one in views if complete]
        for one in explored:
            if one.view.command in found:
                found[one.view.command] = only_built_overlaps(found[one.view.command], one)
        outcomes = [
            Outcome(facets[view.command], found[view.command], view.analysis.texts)
            for view in views
            if view.command.checked
        ]
        outcomes.append(Outcome((), _compare_alternatives(views), ()))
        if complete:
            known = (finding for findings in found.values() for finding in findings)
            outcomes.append(Outcome((), only_new(explored, known), ()))
            views = [one.view for one in explored]
            for view in views:
                for other in view.permutations:
                    texts |= other.analysis.texts
                    if other.command.entry == view.command.entry:  # so it can be chosen
                        commands.append(other.command)
        else:
            is_whole &= not any(may_have_switches(view.command, view.analysis) for view in views)
        findings = policy.wanted(merge(outcomes), project.severities_in, texts)
        return Report(
            path,
            tuple(views),
            tuple(commands),
            includer=None if plan.shader == path else plan.shader,
            findings=by_file(findings),
            texts=texts,
            complete=is_whole,
        )

    def view(self, command: Command, facets: labels.Facets) -> View:
        return View(command, self._analyser.analysis(command.invocation), labels.label(facets))

    def _with_progress(self, commands: Sequence[Command], task: str) -> Iterator[Command]:
        for done, command in enumerate(commands):
            self._monitor.step(task, done, len(commands))
            yield command
        self._monitor.step(task, len(commands), len(commands))


def by_file(findings: Iterable[Finding]) -> dict[str, tuple[Finding, ...]]:
    """Group findings that are already sorted by their file."""
    groups = groupby(findings, key=lambda finding: finding.location.path)
    return {path: tuple(group) for path, group in groups}


def _compare_alternatives(views: Sequence[View]) -> list[Finding]:
    """Compare the variants and targets of each entry point with one another.

    Guessed targets are not compared, since a flag that we do not know of may make them agree.
    """
    groups = defaultdict(list)
    for view in views:
        command = view.command
        if command.checked:
            groups[command.entry, command.source or command.invocation.target].append(view.analysis)
    return [
        finding
        for layouts in groups.values()
        if len(layouts) > 1
        for finding in checks.check_alternatives(layouts)
    ]
