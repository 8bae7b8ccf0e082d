"""A ray-tracing shader has a parameter that its stage lacks, or writes a payload that is lost.

| Stage | `in` | `out` or `inout` |
|---|---|---|
| ray generation, intersection | none | none |
| any-hit, closest-hit | the hit attributes | the payload |
| miss, callable | none | the payload |

slangc refuses any other. In the first two stages it makes a parameter without a semantic a uniform.

```slang
// slangc -target spirv sky.slang
struct Payload { float3 radiance; };
[shader("miss")]
void sky(inout Payload payload, in float2 weights) { payload.radiance = weights.xyx; }
```

Pass the value in the payload, or mark the parameter `uniform` if the host supplies it.

The caller of a hit, miss or callable shader reads only the incoming payload: the `inout` parameter,
or GLSL's `rayPayloadInEXT` or `callableDataInEXT`. A shader that writes another one and never
traces or calls is reported. That is only a hint if it writes the incoming payload as well.
"""

from collections.abc import Iterator

from bindlens.analysis.payloads import LostPayload, lost_payloads
from bindlens.checks.context import RuleContext
from bindlens.checks.rule import on_fact, on_layout
from bindlens.findings import Finding, Fix, Severity
from bindlens.invocation import Stage
from bindlens.layout.declaration import EntryPoint
from bindlens.layout.facts import WrongDirection


@on_fact(WrongDirection)
def _direction(context: RuleContext, fact: WrongDirection) -> Iterator[Finding]:
    declaration = fact.declaration
    outcome = (
        f"; pass `{declaration.name}` another way, or mark it `uniform` if the host supplies it"
    )
    fixes: list[Fix] = []
    if fact.becomes_uniform:
        outcome = f", so `{declaration.name}` becomes a uniform; mark it `uniform` if that is meant"
    if lost := next((one for _, one in _lost(context) if _is_about(fact, one)), None):
        remedy, fixes = _remedy(context, lost)
        outcome = f"; {remedy}"
    elif (
        declaration.modifiers.isdisjoint({"in", "out", "inout"})
        and not declaration.annotations.attributes
    ):
        edits = context.editor.prefix(declaration, "uniform ")
        fixes.append(Fix("Mark it `uniform`", edits, safe=fact.becomes_uniform))
    yield context.report(
        declaration.span,
        context.severity(fact.verdict),
        f"the {fact.stage} stage has no `{fact.direction}` parameters{outcome}",
        on=declaration,
        fixes=fixes,
    )


@on_layout
def _never_sent(context: RuleContext) -> Iterator[Finding]:
    for entry, lost in _lost(context):
        if any(_is_about(fact, lost) for fact in context.facts_of(WrongDirection)):
            continue
        declaration = lost.declaration
        sends = "calls" if entry.stage is Stage.CALLABLE else "traces"
        remedy, fixes = _remedy(context, lost)
        yield context.report(
            declaration.span,
            Severity.HINT if lost.fills_incoming else Severity.WARNING,
            f"`{declaration.name}` is not the incoming payload and this shader never {sends}, "
            f"so what it writes there is lost; {remedy}",
            on=declaration,
            fixes=fixes,
        )


def _lost(context: RuleContext) -> Iterator[tuple[EntryPoint, LostPayload]]:
    for entry in context.layout.entry_points:
        yield from ((entry, lost) for lost in lost_payloads(context.analysis, entry))


def _is_about(fact: WrongDirection, lost: LostPayload) -> bool:
    return fact.declaration.span == lost.declaration.span


def _remedy(context: RuleContext, lost: LostPayload) -> tuple[str, list[Fix]]:
    declaration, editor = lost.declaration, context.editor
    if lost.qualifier is None:
        is_bare = "in" not in declaration.modifiers and not declaration.annotations.attributes
        edits = editor.prefix(declaration, "inout ") if is_bare else ()
        return "declare it `inout`", [Fix("Mark it `inout`", edits, safe=False)]
    if lost.has_incoming:
        return "write the incoming one, or use an ordinary variable", []
    return f"declare it `{lost.qualifier}`", []
