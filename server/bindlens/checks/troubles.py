"""Findings for input that could not be read."""

from collections.abc import Iterator

from bindlens.checks.context import RuleContext
from bindlens.findings import Finding, Related, Severity
from bindlens.source.expansion import TroubleKind


def report_troubles(
    context: RuleContext, kind: TroubleKind, severity: Severity, advice: str
) -> Iterator[Finding]:
    for trouble in context.layout.troubles:
        if trouble.kind is kind:
            via = trouble.via if trouble.via != trouble.location else None
            yield context.report(
                trouble.location,
                severity,
                f"the layout is partial: it depends on {trouble.cause}; {advice}",
                about=[trouble.name],
                related=[Related(via, "reached from here")] if via else (),
            )
