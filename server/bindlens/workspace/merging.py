"""A finding that holds for several targets, variants or includers is told once."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple, TypeVar

from bindlens.findings import Finding
from bindlens.workspace.labels import Facets, describe

_RELATED = 8  # a thousand variants may each have their own slot to tell of

_T = TypeVar("_T")


class Outcome(NamedTuple):
    """The findings of one command, or of one shader."""

    facets: Facets  # none, for findings that compare the others
    findings: Iterable[Finding]
    read: Iterable[str]  # the files that it could have had findings in


def merge(outcomes: Sequence[Outcome]) -> list[Finding]:
    """In order of file and place."""
    alike: dict[Hashable, dict[Facets, Finding]] = defaultdict(dict)
    for outcome in outcomes:
        for key, finding in _keyed(outcome.findings):
            alike[key].setdefault(outcome.facets, finding)
    readers: dict[str, list[Facets]] = defaultdict(list)
    for outcome in outcomes if alike else ():
        for path in outcome.read:
            readers[path].append(outcome.facets)
    merged = []
    for found in alike.values():
        finding = _combined(list(found.values()))
        if () not in found and (where := describe(found, readers[finding.location.path])):
            finding = replace(finding, holds_for=finding.holds_for + where)
        merged.append(finding)
    return sorted(merged, key=lambda one: (one.location, one.severity.rank, one.rule))


def _keyed(findings: Iterable[Finding]) -> Iterator[tuple[Hashable, Finding]]:
    seen: Counter[Hashable] = Counter()
    for finding in dict.fromkeys(findings):
        identity = finding.identity
        seen[identity] += 1
        yield (identity, seen[identity]), finding


def _combined(findings: list[Finding]) -> Finding:
    """In the words of the most severe. A fix is safe only if all offer it as safe."""
    if len(findings) == 1:
        return findings[0]
    first = min(findings, key=lambda finding: finding.severity.rank)
    everywhere = not all(finding.holds_for for finding in findings)
    return replace(
        first,
        related=_union(finding.related for finding in (first, *findings))[:_RELATED],
        fixes=tuple(
            replace(fix, safe=all(fix in finding.fixes for finding in findings) and fix.safe)
            for fix in first.fixes
        ),
        holds_for=() if everywhere else _union(finding.holds_for for finding in findings),
    )


def _union(groups: Iterable[Iterable[_T]]) -> tuple[_T, ...]:
    return tuple(dict.fromkeys(item for group in groups for item in group))
