"""The root signature does not supply a resource that the shader uses.

No range holds all of its registers, the range is not visible to this stage, or it is a root
descriptor where a table is needed. dxc refuses the shader but names only the first gap, without a
line. Nothing checks a library, a shader of slangc, or one compiled with `-Vd` or
`-Qstrip_rootsignature`, and the pipeline then fails to be created.

```hlsl
// dxc -T ps_6_0 layers.hlsl
Texture2D layers[4] : register(t0);
[RootSignature("DescriptorTable(SRV(t0, numDescriptors = 2))")]
float4 main(int3 at : AT) : SV_Target { return layers[3].Load(at); }
```

Add or widen a range. An array must lie within one range. Plain globals need one too, for the
`$Globals` buffer. A ray-tracing shader is held against the global and local subobjects that its
library associates with it, if there is a global one.
"""

from collections.abc import Iterator

from bindlens.analysis.root_signature import Coverage, Gap
from bindlens.checks.context import RuleContext
from bindlens.checks.root_signatures import word_gap
from bindlens.checks.rule import on_layout
from bindlens.findings import Finding, Related, Severity
from bindlens.layout.describe import title


@on_layout
def _gaps(context: RuleContext) -> Iterator[Finding]:
    for coverage in context.analysis.root_signatures:
        yield from (_gap(context, coverage, gap) for gap in coverage.gaps if not gap.binding.doubt)


def _gap(context: RuleContext, coverage: Coverage, gap: Gap) -> Finding:
    binding = gap.binding
    problem = word_gap(gap, coverage.entry, "the root signature")
    condition = "" if gap.certain else ", if it is used,"
    if gap.nearest:
        related = Related(context.written(gap.nearest.range.span), "the nearest range")
    else:
        related = context.note(coverage.signature.span, "the root signature")
    verdict = context.signature_verdict(by_validator=True)
    return context.report(
        context.place(binding),
        context.severity(verdict) if gap.certain else Severity.HINT,
        f"{title(binding)} ({context.slot(binding)}){condition} {problem}",
        on=context.declarer(binding),
        about=[binding.id.path],
        related=[related],
    )
