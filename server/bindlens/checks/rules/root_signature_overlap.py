"""Two ranges of a root signature supply the same register to one stage.

Direct3D 12 cannot tell which is meant and rejects the root signature. dxc refuses it; slangc does
not check.

```hlsl
// dxc -T ps_6_0 twice.hlsl
[RootSignature("DescriptorTable(SRV(t0, numDescriptors = 4)), SRV(t3)")]
float4 main() : SV_Target { return 1; }
```

Move or shorten one range, or make the two visible to different stages.
"""

from collections.abc import Iterator

from bindlens.checks.context import RuleContext
from bindlens.checks.rule import on_layout
from bindlens.findings import Finding, Related
from bindlens.layout import describe
from bindlens.layout.model import Kind


@on_layout
def _overlaps(context: RuleContext) -> Iterator[Finding]:
    for coverage in context.analysis.root_signatures:
        for (_, first), (_, second) in coverage.overlaps:
            shared = max(first.register, second.register)
            slot = describe.slot_at(Kind(second.letter), second.space, shared, 1, context.target)
            yield context.report(
                context.written(second.span),
                context.severity(context.validation),
                f"the root signature supplies {slot} twice, which Direct3D 12 rejects; move one "
                "range, or give the two different stages",
                related=[Related(context.written(first.span), "first supplied here")],
            )
