"""Two ranges of a root signature supply the same register to one stage.

Direct3D 12 cannot tell which is meant and rejects the root signature. dxc refuses it; slangc does
not check. Nor does any compiler check a global subobject against a shader's local one.

```hlsl
// dxc -T ps_6_0 twice.hlsl
[RootSignature("DescriptorTable(SRV(t0, numDescriptors = 4)), SRV(t3)")]
float4 main() : SV_Target { return 1; }
```

Move or shorten one range, or make the two visible to different stages.
"""

from collections.abc import Iterator

from bindlens.analysis.root_signature import Supply, overlapping_ranges
from bindlens.checks.context import RuleContext
from bindlens.checks.rule import on_layout
from bindlens.findings import Finding, Related
from bindlens.layout import describe
from bindlens.layout.facts import Verdict
from bindlens.layout.model import Kind


@on_layout
def _overlaps(context: RuleContext) -> Iterator[Finding]:
    sources = context.analysis.signature_sources
    for signature in sources.written:
        verdict = context.signature_verdict(by_validator=False)
        for first, second in overlapping_ranges(signature):
            yield _overlap(context, first, second, verdict)
    pairs = (one.signatures for one in sources.assignments if len(one.signatures) > 1)
    for signatures in dict.fromkeys(pairs):
        for first, second in overlapping_ranges(*signatures):
            if first.signature is not second.signature:
                yield _overlap(context, first, second, Verdict.SILENT)


def _overlap(context: RuleContext, first: Supply, second: Supply, verdict: Verdict) -> Finding:
    range_ = second.range
    shared = max(first.range.register, range_.register)
    slot = describe.slot_at(Kind(range_.letter), range_.space, shared, 1, context.target)
    supplier = "the root signature supplies"
    if first.signature is not second.signature:
        supplier = "the global and local root signatures supply"
    return context.report(
        context.written(range_.span),
        context.severity(verdict),
        f"{supplier} {slot} twice, which Direct3D 12 rejects; move one range, or give the two "
        "different stages",
        related=[Related(context.written(first.range.span), "first supplied here")],
    )
