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

from bindlens.checks.rule import on_layout
from bindlens.checks.subject import Subject
from bindlens.findings import Finding, Fix, Related, Severity
from bindlens.layout.model import Use
from bindlens.layout.root_signature import ConstantsMisfit


@on_layout
def _too_few(subject: Subject) -> Iterator[Finding]:
    for coverage in subject.coverages:
        for misfit in coverage.misfits:
            if subject.use(misfit.binding, coverage.entry) is not Use.NO:
                yield from _report(subject, misfit)


def _report(subject: Subject, misfit: ConstantsMisfit) -> Iterator[Finding]:
    binding, (parameter, _), needed = misfit
    buffer = subject.buffer(binding)
    if buffer is None or buffer.doubt:
        return
    cut = [m.variable for m in buffer.members if m.offset + m.size > 4 * parameter.constants]
    read = [variable for variable in cut if subject.names(variable)]
    if not cut:
        return
    number = parameter.constants_span
    edits = subject.editor.replace(number, str(needed)) if number else ()
    yield subject.report(
        subject.name_place(binding),
        Severity.WARNING if read else Severity.HINT,
        f"`{binding.name}` needs {needed} root constants and gets {parameter.constants}, so "
        f"`{(read or cut)[0].name}` is undefined; raise `num32BitConstants`",
        on=subject.declarer(binding),
        related=[Related(subject.written(parameter.span), "the root constants")],
        fixes=[Fix(f"Supply {needed} constants", edits, safe=False)],
    )
