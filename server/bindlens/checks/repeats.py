"""The second of something that an entry point may have only one of."""

from collections.abc import Iterator

from bindlens.checks.subject import Subject
from bindlens.findings import Finding, Severity
from bindlens.layout.facts import Repeated, Verdict
from bindlens.layout.model import Binding, Role, Use


def repeated(subject: Subject, fact: Repeated, noun: str) -> Iterator[Finding]:
    first, second = fact.first, fact.second
    severity = subject.severity(fact.verdict)
    if fact.verdict is not Verdict.REFUSES and not _meet(subject, first, second):
        if fact.verdict is not Verdict.WARNS:
            return
        severity = Severity.HINT
    yield subject.report(
        subject.name_place(second),
        severity,
        f"{_name(second)} is a second {noun} beside {_name(first)}, and an entry point can use "
        "only one; merge them",
        on=subject.declarer(second),
        related=[subject.note(subject.name_place(first), f"the first {noun}")],
    )


def _meet(subject: Subject, first: Binding, second: Binding) -> bool:
    """Without an entry point there is no telling: a header may hold one for each shader."""
    return any(
        Use.NO not in (subject.use(first, entry), subject.use(second, entry))
        for entry in subject.program.entry_points
    )


def _name(binding: Binding) -> str:
    if binding.role is Role.PARAMS:
        return f"the `uniform` data of `{binding.entry}`"
    return f"`{binding.name}`"
