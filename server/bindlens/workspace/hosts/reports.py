"""Puts pairs, and the findings about them, into the reports of both sides."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from bindlens import checks
from bindlens.findings import Finding, Related
from bindlens.workspace.model import Paired, Report, View
from bindlens.workspace.reporter import by_file

RULE = "host-mismatch"
NOT_PAIRED = "is not paired"


def is_about_hosts(finding: Finding) -> bool:
    """Whether it takes a look at host code to find it."""
    is_unmade = finding.rule == "invalid-configuration" and NOT_PAIRED in finding.message
    return is_unmade or finding.rule == RULE


def with_shaders(report: Report, shaders: Iterable[Report]) -> Report:
    """A host file's report, with what the reports of shaders say about its structs."""
    for shader in shaders:
        pairs = tuple(one for one in shader.pairs if one.pair.struct.text.path == report.path)
        found = [one for one in shader.findings.get(report.path, ()) if one.rule == RULE]
        if pairs or found:
            report = extended(report, replace(shader, pairs=pairs), found)
    return report


def in_both_files(report: Report) -> Report:
    """For an editor, which shows a finding only where it stands."""
    twins = [
        replace(
            one,
            location=side.location,
            fixes=(),
            related=(Related(one.location, "the host's side"),),
        )
        for findings in report.findings.values()
        for one in findings
        for side in (one.related if one.rule == RULE else ())
        if side.location != one.location
    ]
    return extended(report, Report(""), twins) if twins else report


def extended(report: Report, other: Report, findings: Iterable[Finding]) -> Report:
    own = [one for in_file in report.findings.values() for one in in_file]
    new: dict[object, Finding] = {}
    for finding in (*(one for one in own if one.rule == RULE), *findings):
        first = new.setdefault(finding.identity, finding)
        worst = min(first, finding, key=lambda one: one.severity.rank)
        if first.severity is finding.severity:
            worst = replace(first, related=tuple(dict.fromkeys(first.related + finding.related)))
        new[finding.identity] = worst
    every = [*(one for one in own if one.rule != RULE), *new.values()]
    return replace(
        report,
        findings=by_file(sorted(every, key=lambda one: one.location)),
        texts={**other.texts, **report.texts},
        pairs=report.pairs + other.pairs,
        unread_hosts={**report.unread_hosts, **other.unread_hosts},
    )


def mismatches(paired: Sequence[Paired], views: Sequence[View]) -> Iterator[Finding]:
    """One for each struct and buffer: the gravest, with the views that have it unless all do."""
    groups: dict[object, list[tuple[View, Finding]]] = {}
    for view, pair, comparison in paired:
        if comparison.differences:
            for finding in checks.check_host_pair(view.analysis, pair, comparison):
                groups.setdefault((pair.struct.place, finding.about), []).append((view, finding))
    plain = [view for view in views if view.command.checked]
    for group in groups.values():
        _, first = min(group, key=lambda one: one[1].severity.rank)
        having = [view for view, one in group if one.message == first.message]
        having = [view for view in having if view.command.checked] or having[:1]
        labels = () if having == plain else tuple(dict.fromkeys(view.label for view in having))
        yield replace(first, holds_for=labels)
