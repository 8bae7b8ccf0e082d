"""A sampler is taken from a heap of resources, or a resource from a heap of samplers.

Samplers have a heap of their own. dxc compiles the mistake, and the shader reads a descriptor of
the wrong kind. So does slangc, for `asOpaqueDescriptor` on a `__DynamicResource` array.

```hlsl
// dxc -T ps_6_6 bindless.hlsl
float4 main(float2 uv : TEXCOORD) : SV_Target
{
    Texture2D image = ResourceDescriptorHeap[0];
    SamplerState filtering = ResourceDescriptorHeap[1];
    return image.Sample(filtering, uv);
}
```

Take samplers from `SamplerDescriptorHeap`, and everything else from `ResourceDescriptorHeap`. The
rule follows a read into an initialiser, an assignment, a cast, a `return` or a call.
"""

from collections.abc import Iterator, Mapping

from bindlens.analysis import HEAPS
from bindlens.checks.context import RuleContext
from bindlens.checks.rule import on_layout
from bindlens.findings import Finding, Fix, Severity, Span


@on_layout
def _reads(context: RuleContext) -> Iterator[Finding]:
    search = context.analysis.search
    for span, read in search.heap_reads():
        if read.as_sampler is (not search.heaps[read.heap]):
            yield _report(context, read.heap, span, search.heaps)


def _report(context: RuleContext, heap: str, span: Span, heaps: Mapping[str, bool]) -> Finding:
    holds, wanted = ("samplers", "resource") if heaps[heap] else ("resources", "sampler")
    others = [
        name
        for name, samplers in heaps.items()
        if samplers != heaps[heap] and (name in HEAPS) == (heap in HEAPS)
    ]
    source = f"`{others[0]}`" if others else f"an array of {wanted}s"
    return context.report(
        span,
        Severity.WARNING,
        f"`{heap}` holds {holds}, so a {wanted} read from it is undefined; take it from {source}",
        fixes=[
            Fix(f"Change to `{name}`", context.editor.replace(span, name), safe=False)
            for name in others
        ],
    )
