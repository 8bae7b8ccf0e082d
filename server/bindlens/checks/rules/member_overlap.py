"""Two members of a buffer share bytes.

A `packoffset`, `register(cN)`, `vk::offset` or `layout(offset)` puts one inside another, so both
read the same data. dxc refuses most such buffers; glslang accepts them for Vulkan.

```hlsl
// dxc -T ps_6_0 water.hlsl
cbuffer Water { float4 foam : packoffset(c0); float flow : packoffset(c0.z); };
float4 main() : SV_Target { return foam * flow; }
```

Move the second member past the end of the first, or remove the offsets.
"""

from collections.abc import Iterator

from bindlens.checks.context import RuleContext
from bindlens.checks.rule import on_fact
from bindlens.findings import Finding, Span
from bindlens.layout.declaration import Declaration
from bindlens.layout.facts import MemberOverlap


@on_fact(MemberOverlap)
def _overlap(context: RuleContext, fact: MemberOverlap) -> Iterator[Finding]:
    first, second = fact.first.declaration, fact.second.declaration
    yield context.report(
        _offset(second),
        context.severity(fact.verdict),
        f"`{second.name}`, at byte {fact.second.offset}, overlaps `{first.name}`, so both "
        "read the same bytes; move one of them",
        on=second,
        related=[context.note(_offset(first), f"`{first.name}` is placed here")],
    )


def _offset(declaration: Declaration) -> Span:
    written = declaration.annotations
    chosen = written.attribute("vk::offset") or written.qualifier("offset") or written.packoffset
    return (chosen or next(iter(written.registers), declaration)).span
