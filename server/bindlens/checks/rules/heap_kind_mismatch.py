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
rule reads initialisers, assignments, casts and returns.
"""

import re
from collections.abc import Iterator, Mapping

from bindlens.checks.rule import on_layout
from bindlens.checks.subject import Subject
from bindlens.findings import Finding, Fix, Severity, Span
from bindlens.program.model import Function
from bindlens.program.resources import ResourceClass, Special
from bindlens.program.types import Block, Resource, Type, innermost

_BUILT_IN = {"ResourceDescriptorHeap": False, "SamplerDescriptorHeap": True}  # holds samplers
_TYPE = r"\b(?P<type>\w+)(?:\s*<[^;(){}=]*>)?"
_CONVERTED = re.compile(rf"\s*\.\s*as(?:OpaqueDescriptor)?\s*<\s*{_TYPE}")
_DECLARED = re.compile(rf"(?:{_TYPE}\s+\w+\s*=)\s*$")
_CAST = re.compile(rf"\(\s*{_TYPE}\s*\)\s*$")
_CONSTRUCTED = re.compile(rf"{_TYPE}\s*\(\s*$")
_ASSIGNED = re.compile(r"(?<![.\w])(\w+)\s*=\s*$")
_RETURNED = re.compile(r"\breturn\s*$")
_STATIC = r"static\b[^;{(]{0,200}=\s*(Resource|Sampler)DescriptorHeap"
_CONTEXT = 200  # characters before a heap's name that can say what it is read as


@on_layout
def _reads(subject: Subject) -> Iterator[Finding]:
    heaps = dict(_BUILT_IN) if subject.finds("DescriptorHeap") else {}
    if subject.finds("__DynamicResource"):
        heaps |= _dynamic_arrays(subject)
    if not heaps:
        return
    reads = re.compile(rf"\b({'|'.join(map(re.escape, heaps))})\s*\[(?:[^][;]|\[[^][;]*\])*\]")
    yield from _in_functions(subject, reads, heaps)
    if subject.finds(_STATIC):  # engines have thousands of statics, and listing them takes time
        yield from _in_statics(subject, reads, heaps)


def _in_functions(
    subject: Subject, reads: re.Pattern[str], heaps: Mapping[str, bool]
) -> Iterator[Finding]:
    containing = subject.program.names.functions_containing
    for function in dict.fromkeys(function for heap in heaps for function in containing(heap)):
        if function.body and (span := function.body_span):
            for read in reads.finditer(function.body):
                if _wants_sampler(subject, function, read) is (not heaps[read[1]]):
                    yield _report(subject, read[1], span.part(*read.span(1)), heaps)


def _in_statics(
    subject: Subject, reads: re.Pattern[str], heaps: Mapping[str, bool]
) -> Iterator[Finding]:
    for static in subject.program.names.all_statics():
        if read := reads.fullmatch((static.initializer or "").strip()):
            variable = static.variable()
            if _is_sampler(variable.type) is (not heaps[read[1]]):
                span = variable.initializer.part(*read.span(1)) if variable.initializer else None
                yield _report(subject, read[1], span or variable.span, heaps)


def _dynamic_arrays(subject: Subject) -> Iterator[tuple[str, bool]]:
    for module in subject.program.modules:
        for variable in module.variables:
            type_ = innermost(variable.type)
            if isinstance(type_, Resource) and type_.traits.special is Special.DYNAMIC:
                yield variable.name, type_.traits.resource_class is ResourceClass.SAMPLER


def _wants_sampler(subject: Subject, function: Function, read: re.Match[str]) -> bool | None:
    """None where the text around the read does not say."""
    body = read.string
    before = body[max(0, read.start() - _CONTEXT) : read.start()]
    named = _CONVERTED.match(body, read.end())
    if named is None:
        if not body[read.end() : read.end() + _CONTEXT].lstrip().startswith((";", ",", ")")):
            return None
        if _RETURNED.search(before):
            return _is_sampler(function.signature().result.type)
        named = _DECLARED.search(before) or _CAST.search(before) or _CONSTRUCTED.search(before)
    if named is None and (assigned := _ASSIGNED.search(before)):
        declarations = list(re.finditer(rf"{_TYPE}\s+{assigned[1]}\s*[;=]", body[: read.start()]))
        named = declarations[-1] if len({d["type"] for d in declarations}) == 1 else None
    if named is None:
        return None
    if named["type"] in ("ConstantBuffer", "TextureBuffer"):
        return False
    return _is_sampler(subject.program.names.type(named["type"], function.namespace))


def _is_sampler(type_: Type) -> bool | None:
    if not isinstance(type_, Resource | Block) or type_.traits.special is Special.DYNAMIC:
        return None
    return type_.traits.resource_class is ResourceClass.SAMPLER


def _report(subject: Subject, heap: str, span: Span, heaps: Mapping[str, bool]) -> Finding:
    holds, wanted = ("samplers", "resource") if heaps[heap] else ("resources", "sampler")
    others = [
        name
        for name, samplers in heaps.items()
        if samplers != heaps[heap] and (name in _BUILT_IN) == (heap in _BUILT_IN)
    ]
    source = f"`{others[0]}`" if others else f"an array of {wanted}s"
    return subject.report(
        span,
        Severity.WARNING,
        f"`{heap}` holds {holds}, so a {wanted} read from it is undefined; take it from {source}",
        fixes=[
            Fix(f"Change to `{name}`", subject.editor.replace(span, name), False) for name in others
        ],
    )
