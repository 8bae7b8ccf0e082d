"""A member's offset, or a stride, differs between two targets of one shader.

The host usually fills a buffer from one struct, which can then match only one of the targets.
Direct3D packs constant buffers in 16-byte rows and structured buffers tightly; Vulkan, Metal and
WebGPU align vectors and pad arrays in ways of their own.

```hlsl
// dxc -T vs_6_0 sparks.hlsl
// dxc -T vs_6_0 -spirv sparks.hlsl
struct Spark { float3 origin; float3 velocity; };
StructuredBuffer<Spark> sparks;
float4 main(uint i : SV_VertexID) : SV_Position { return float4(sparks[i].velocity, 1); }
```

Only the first member that differs is named. Pad before it, use four-component vectors in arrays and
matrices, or choose a packing with `-fvk-use-dx-layout` or `-fvk-use-scalar-layout`. While bindlens
is guessing the command lines, and with them the packing, this is only a hint.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from bindlens.checks.rule import on_alternatives
from bindlens.checks.subject import Subject
from bindlens.findings import Finding, Fix, Severity
from bindlens.layout.model import Buffer, Member, Use
from bindlens.program.annotations import UNANNOTATED
from bindlens.program.types import Scalar, Struct, Type, Variable, Vector, innermost, spell

_FLOAT = Scalar("float", 4)
# Never an array, whose own packing would differ. The longest that fits leaves no gap, so a host
# struct with the same members matches too.
_PADDINGS: list[list[Type]] = [[_FLOAT] * 3, [_FLOAT] * 2, [_FLOAT], [Vector(_FLOAT, 4)]]


class _Side(NamedTuple):
    subject: Subject
    buffer: Buffer


class _Difference(NamedTuple):
    variable: Variable  # of the first side, like the struct
    what: str  # completes "... 4 on Direct3D 12"
    values: tuple[int, int]
    struct: Type | None = None  # where padding could cure it
    index: int = 0  # type: ignore[assignment]  # of the field that the padding would precede


@on_alternatives
def _between_targets(subjects: Sequence[Subject]) -> Iterator[Finding]:
    target = subjects[0].target
    variants = {s.layout.invocation.defines: s for s in reversed(subjects) if s.target is target}
    for second in subjects:
        if second.target is not target:
            first = variants.get(second.layout.invocation.defines, subjects[0])
            yield from _compare(first, second)


def _compare(first: Subject, second: Subject) -> Iterator[Finding]:
    theirs = {(buffer.name, buffer.entry): buffer for buffer in second.layout.buffers}
    settled: set[tuple[int, int]] = set()  # buffers of one struct share their members
    for one in first.layout.buffers:
        other = theirs.get((one.name, one.entry))
        if other is None or one.doubt or other.doubt:
            continue
        if (key := (id(one.members), id(other.members))) in settled and one.members:
            continue
        sides = _Side(first, one), _Side(second, other)
        difference = _in_buffers(one, other)
        if difference and not all(map(_is_used, sides)):
            continue
        settled.add(key)
        if difference:
            yield _report(sides, difference)


def _is_used(side: _Side) -> bool:
    binding = side.subject.holder(side.buffer)
    return binding is None or side.subject.use(binding) is not Use.NO


def _in_buffers(one: Buffer, other: Buffer) -> _Difference | None:
    if not _same_shape(one.members, other.members):
        return None  # the source itself differs, which is deliberate
    if difference := _in_members(one.type, one.members, other.members):
        return difference
    if one.variable and one.stride and other.stride and one.stride != other.stride:
        strides = one.stride, other.stride
        return _Difference(one.variable, "has a stride of", strides, one.type, len(one.members))
    return None


def _same_shape(ones: Sequence[Member], others: Sequence[Member]) -> bool:
    return len(ones) == len(others) and all(
        one.variable is other.variable
        or (
            one.variable.name == other.variable.name
            and spell(one.variable.type) == spell(other.variable.type)
            and _same_shape(one.members, other.members)
        )
        for one, other in zip(ones, others, strict=True)
    )


def _in_members(
    struct: Type | None, ones: Sequence[Member], others: Sequence[Member]
) -> _Difference | None:
    for index, (one, other) in enumerate(zip(ones, others, strict=False)):
        variable = one.variable
        if one.offset != other.offset:
            return _Difference(variable, "is at byte", (one.offset, other.offset), struct, index)
        element = innermost(variable.type)
        if one.members and (difference := _in_members(element, one.members, other.members)):
            return difference
        if one.stride and other.stride and one.stride != other.stride:
            strides = one.stride, other.stride
            return _Difference(variable, "has a stride of", strides, element, len(one.members))
    return None


def _report(sides: tuple[_Side, _Side], difference: _Difference) -> Finding:
    first, second = (side.subject for side in sides)
    variable, (one, other) = difference.variable, difference.values
    fixes = list(_pad(sides, difference))
    return first.report(
        variable.span,
        Severity.HINT if first.guessed or second.guessed else Severity.WARNING,
        f"`{variable.name}` {difference.what} {one} on {first.target.label} but {other} on "
        f"{second.target.label}, so one host struct cannot fill both; "
        + ("add padding" if fixes else "use 16-byte members, or one packing for both"),
        on=variable,
        fixes=fixes,
    )


def _pad(sides: tuple[_Side, _Side], difference: _Difference) -> Iterator[Fix]:
    """Padding with which the compilers' own packing agrees, at the lowest offset."""
    struct, index = difference.struct, difference.index
    if not isinstance(struct, Struct) or struct.bases or not 0 < index <= len(struct.fields):
        return
    taken = {field.name for field in struct.fields}
    previous, subject = struct.fields[index - 1], sides[0].subject
    names = [name for n in range(len(taken) + 3) if (name := f"{struct.name}_pad{n}") not in taken]
    agreed: dict[int, list[Variable]] = {}
    for types in _PADDINGS:
        pads = [
            replace(previous, name=name, type=type_, annotations=UNANNOTATED, bits=None)
            for name, type_ in zip(names, types, strict=False)
        ]
        padded = replace(struct, fields=(*struct.fields[:index], *pads, *struct.fields[index:]))
        one, other = (_position(side, padded, index + len(pads)) for side in sides)
        if one is not None and one == other:
            agreed.setdefault(one, pads)
    if agreed:
        pads = agreed[min(agreed)]
        text = f"{spell(pads[0].type)} {', '.join(pad.name for pad in pads)};"
        size = 4 * len(pads) if pads[0].type is _FLOAT else 16
        edits = subject.editor.declare_after(previous, text)
        yield Fix(f"Add {size} bytes of padding after `{previous.name}`", edits, safe=False)


def _position(side: _Side, struct: Struct, index: int) -> int | None:
    """Of this field; one past the last field, the stride."""
    for packed in side.subject.layout.pack(struct):
        if packed.packing == side.buffer.packing and len(packed.members) == len(struct.fields):
            if index < len(packed.members):
                return packed.members[index].offset
            return packed.stride
    return None
