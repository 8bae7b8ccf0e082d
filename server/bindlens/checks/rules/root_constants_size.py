"""Root constants are fewer than the members of their buffer.

The members past the end hold undefined values. No compiler checks this.

```hlsl
// dxc -T ps_6_0 gradient.hlsl
cbuffer Gradient : register(b2) { float4 top; float4 bottom; };
[RootSignature("RootConstants(num32BitConstants = 4, b2)")]
float4 main(float height : HEIGHT) : SV_Target { return lerp(bottom, top, height); }
```

Raise `num32BitConstants`, counting the padding between members, or use a root `CBV`. It is only a
hint if no function names the members that are left out. Spare constants are not reported, since
one root signature often serves many shaders.
"""

from collections.abc import Iterator

from bindlens.analysis.root_signature import TooFewConstants
from bindlens.checks.context import RuleContext
from bindlens.checks.rule import on_layout
from bindlens.findings import Finding, Fix, Related, Severity
from bindlens.layout.describe import title


@on_layout
def _too_few(context: RuleContext) -> Iterator[Finding]:
    for coverage in context.analysis.root_signatures:
        for misfit in coverage.too_few_constants:
            if context.may_use(misfit.binding, coverage.entry):
                yield from _report(context, misfit)


def _report(context: RuleContext, misfit: TooFewConstants) -> Iterator[Finding]:
    binding, (parameter, *_), needed = misfit
    buffer = context.layout.buffer_of(binding)
    if buffer is None or buffer.doubt:
        return
    cut = [m.declaration for m in buffer.members if m.offset + m.size > 4 * parameter.constants]
    read = [declaration for declaration in cut if context.analysis.is_named(declaration)]
    if not cut:
        return
    number = parameter.constants_span
    edits = context.editor.replace(number, str(needed)) if number else ()
    yield context.report(
        context.name_place(binding),
        Severity.WARNING if read else Severity.HINT,
        f"{title(binding)} needs {needed} root constants and gets {parameter.constants}, so "
        f"`{(read or cut)[0].name}` is undefined; raise `num32BitConstants`",
        on=context.declarer(binding),
        related=[Related(context.written(parameter.span), "the root constants")],
        fixes=[Fix(f"Supply {needed} constants", edits, safe=False)],
    )
