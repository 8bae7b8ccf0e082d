"""Some inputs or outputs have a written location and others do not.

dxc wants all or none of a stage's inputs to have one, and likewise its outputs. slangc wants the
same of the fields of a struct.

```hlsl
// dxc -T ps_6_0 -spirv tint.hlsl
float4 main([[vk::location(1)]] float4 tint : TINT, float fade : FADE) : SV_Target
{
    return tint * fade;
}
```

Give every one a location, or remove them all.
"""

from collections.abc import Iterator

from bindlens.checks import moves
from bindlens.checks.context import RuleContext
from bindlens.checks.rule import on_fact
from bindlens.findings import Finding
from bindlens.layout.facts import MixedLocations


@on_fact(MixedLocations)
def _mixed(context: RuleContext, fact: MixedLocations) -> Iterator[Finding]:
    explicit, implicit = fact.explicit, fact.implicit
    yield context.report(
        implicit.span,
        context.severity(fact.verdict),
        f"`{implicit.name}` has no location but `{explicit.name}` has one, and the compiler wants "
        "all or none; give it a location",
        on=implicit,
        related=[context.note(explicit.span, "this one has a location")],
        fixes=moves.to_free_location(context, implicit),
    )
