"""Findings for input that could not be read."""

from collections.abc import Iterator

from bindlens.checks.subject import Subject
from bindlens.findings import Finding, Related, Severity
from bindlens.source.expansion import TroubleKind


def report_troubles(
    subject: Subject, kind: TroubleKind, severity: Severity, advice: str
) -> Iterator[Finding]:
    for trouble in subject.program.troubles:
        if trouble.kind is kind:
            via = trouble.via if trouble.via != trouble.location else None
            yield subject.report(
                trouble.location,
                severity,
                f"the layout is partial: it depends on {trouble.cause}; {advice}",
                related=[Related(via, "reached from here")] if via else (),
            )
