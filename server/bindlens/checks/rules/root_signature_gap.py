"""The root signature does not supply a resource that the shader uses.

No range holds all of its registers, the range is not visible to this stage, or it is a root
descriptor where a table is needed. dxc refuses the shader but names only the first gap, without a
line. slangc does not check, and the pipeline fails to be created.

```hlsl
// dxc -T ps_6_0 layers.hlsl
Texture2D layers[4] : register(t0);
[RootSignature("DescriptorTable(SRV(t0, numDescriptors = 2))")]
float4 main(int3 at : AT) : SV_Target { return layers[3].Load(at); }
```

Add or widen a range. An array must lie within one range. Plain globals need one too, for the
`$Globals` buffer.
"""

from collections.abc import Iterator

from bindlens.analysis.root_signature import Coverage, Gap, GapCause
from bindlens.checks.context import RuleContext
from bindlens.checks.rule import on_layout
from bindlens.findings import Finding, Related, Severity
from bindlens.layout.describe import title

_MESSAGES = {
    GapCause.ABSENT: "is not in the root signature; add `{clause}`",
    GapCause.PARTIAL: "runs past the end of its range in the root signature; "
    "raise `numDescriptors`",
    GapCause.INVISIBLE: "is not visible to the {stage} stage in the root signature; "
    "widen `visibility`",
    GapCause.DENIED: "is denied to the {stage} stage by the root signature; remove that flag",
    GapCause.NEEDS_TABLE: "cannot be a root descriptor, being a texture, a typed buffer or a "
    "buffer with a counter; put it in a `DescriptorTable`",
}
_CLAUSES = {"b": "CBV", "t": "SRV", "u": "UAV", "s": "Sampler"}


@on_layout
def _gaps(context: RuleContext) -> Iterator[Finding]:
    for coverage in context.analysis.root_signatures:
        if coverage.signature.fault is None:
            yield from (
                _gap(context, coverage, gap) for gap in coverage.gaps if not gap.binding.doubt
            )


def _gap(context: RuleContext, coverage: Coverage, gap: Gap) -> Finding:
    binding = gap.binding
    stage = coverage.entry and coverage.entry.stage
    problem = _MESSAGES[gap.cause].format(clause=_clause(gap), stage=stage or "shader's")
    condition = "" if gap.certain else ", if it is used,"
    if gap.nearest:
        related = Related(context.written(gap.nearest.range.span), "the nearest range")
    else:
        related = context.note(coverage.signature.span, "the root signature")
    return context.report(
        context.place(binding),
        context.severity(context.validation) if gap.certain else Severity.HINT,
        f"{title(binding)} ({context.slot(binding)}){condition} {problem}",
        on=context.declarer(binding),
        about=[binding.id.path],
        related=[related],
    )


def _clause(gap: Gap) -> str:
    binding = gap.binding
    words = [f"{binding.kind}{binding.index}"]
    if binding.space:
        words.append(f"space = {binding.space}")
    if binding.count != 1:
        words.append(f"numDescriptors = {binding.count or 'unbounded'}")
    clause = f"{_CLAUSES[binding.kind]}({', '.join(words)})"
    return clause if binding.kind == "b" and binding.count == 1 else f"DescriptorTable({clause})"
