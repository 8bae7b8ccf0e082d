"""The second of something that an entry point may have only one of."""

from collections.abc import Iterator

from bindlens.checks.context import RuleContext
from bindlens.findings import Finding, Severity
from bindlens.layout.describe import title
from bindlens.layout.facts import Repeated, Verdict
from bindlens.layout.model import Binding, Role


def repeated(context: RuleContext, fact: Repeated, noun: str) -> Iterator[Finding]:
    first, second = fact.first, fact.second
    severity = context.severity(fact.verdict)
    if fact.verdict is not Verdict.REFUSES and not _meet(context, first, second):
        if fact.verdict is not Verdict.WARNS:
            return
        severity = Severity.HINT
    yield context.report(
        context.name_place(second),
        severity,
        f"{_name(second)} is a second {noun} beside {_name(first)}, and an entry point can use "
        "only one; merge them",
        on=context.declarer(second),
        related=[context.note(context.name_place(first), f"the first {noun}")],
    )


def _meet(context: RuleContext, first: Binding, second: Binding) -> bool:
    """Without an entry point there is no telling: a header may hold one for each shader."""
    return any(
        context.may_use(first, entry) and context.may_use(second, entry)
        for entry in context.layout.entry_points
    )


def _name(binding: Binding) -> str:
    if binding.role is Role.PARAMS and binding.entry:
        return f"the `uniform` data of `{binding.entry.name}`"
    return title(binding)
