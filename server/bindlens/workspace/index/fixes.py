"""Makes a fix that picks a free slot pick one that is free everywhere.

A rule sees one layout, and runs on each keystroke. So its pick is reviewed only once somebody is
about to see it.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache

from bindlens import checks
from bindlens.analysis import Analysis
from bindlens.findings import Claim, Finding, Fix
from bindlens.workspace.model import Report


def picks(findings: Iterable[Finding]) -> list[Claim]:
    return [fix.takes for finding in findings for fix in finding.fixes if fix.takes]


def avoiding(
    claims: frozenset[Claim], findings: Sequence[Finding], reports: Callable[[], Iterable[Report]]
) -> list[Finding]:
    """The findings of some `reports`, with fixes that take none of these slots."""
    device = checks.Device(held_elsewhere=claims)

    @cache
    def found_in(analysis: Analysis) -> dict[object, list[Finding]]:
        by_place: dict[object, list[Finding]] = {}
        for finding in checks.check(analysis, device):
            by_place.setdefault((finding.rule, finding.location), []).append(finding)
        return by_place

    def picked_again(finding: Finding, wanted: Claim) -> Iterator[Fix]:
        shown = (one for report in reports() for one in report.views)
        for view in (one for base in shown for one in (base, *base.permutations)):
            if view.layout.invocation.target is wanted.target:
                for other in found_in(view.analysis).get((finding.rule, finding.location), ()):
                    yield from (f for f in other.fixes if f.takes and f.takes.owner == wanted.owner)

    def reviewed(finding: Finding, fix: Fix) -> Fix | None:
        if fix.takes and any(map(fix.takes.clashes_with, claims)):
            return next(picked_again(finding, fix.takes), None)
        return fix

    return [
        replace(one, fixes=tuple(filter(None, (reviewed(one, fix) for fix in one.fixes))))
        for one in findings
    ]
