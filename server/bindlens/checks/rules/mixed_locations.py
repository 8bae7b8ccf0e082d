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

from bindlens.checks.rule import on_fact
from bindlens.checks.subject import Subject
from bindlens.findings import Finding
from bindlens.layout.facts import MixedLocations


@on_fact(MixedLocations)
def _mixed(subject: Subject, fact: MixedLocations) -> Iterator[Finding]:
    explicit, implicit = fact.explicit, fact.implicit
    yield subject.report(
        implicit.span,
        subject.severity(fact.verdict),
        f"`{implicit.name}` has no location but `{explicit.name}` has one, and the compiler wants "
        "all or none; give it a location",
        on=implicit,
        related=[subject.note(explicit.span, "this one has a location")],
        fixes=subject.editor.relocate(implicit),
    )
