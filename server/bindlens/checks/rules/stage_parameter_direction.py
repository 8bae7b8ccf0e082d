"""A ray-tracing entry point has an `in` or `out` parameter that its stage lacks.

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
"""

from collections.abc import Iterator

from bindlens.checks.context import RuleContext
from bindlens.checks.rule import on_fact
from bindlens.findings import Finding, Fix
from bindlens.layout.facts import WrongDirection


@on_fact(WrongDirection)
def _direction(context: RuleContext, fact: WrongDirection) -> Iterator[Finding]:
    declaration = fact.declaration
    outcome = (
        f"; pass `{declaration.name}` another way, or mark it `uniform` if the host supplies it"
    )
    fixes = []
    if fact.becomes_uniform:
        outcome = f", so `{declaration.name}` becomes a uniform; mark it `uniform` if that is meant"
    if (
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
