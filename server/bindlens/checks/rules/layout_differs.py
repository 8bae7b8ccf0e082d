"""A member's offset, or a stride, differs between two targets, or behind a pointer.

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

A struct can also have two layouts on one target. slangc packs the struct behind a pointer tightly,
but a structured buffer by std430; in GLSL each `buffer_reference` block has a packing of its own.
Give both the same packing, or pad the struct until they agree.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import count as numbers
from itertools import islice, permutations
from typing import NamedTuple

from bindlens.analysis.padding import Padding, position_after, source_struct
from bindlens.checks.context import RuleContext
from bindlens.checks.rule import on_alternatives, on_layout
from bindlens.findings import Finding, Fix, Severity
from bindlens.layout.declaration import Declaration
from bindlens.layout.members import Visit, walk
from bindlens.layout.model import Buffer
from bindlens.layout.types import Member, StructShape, TypeLayout

# Never an array, whose own packing would differ. The longest that fits leaves no gap, so a host
# struct with the same members matches too.
_PADDINGS = (Padding(3), Padding(2), Padding(1), Padding(1, components=4))
_STRIDE = "has a stride of"


class _Side(NamedTuple):
    context: RuleContext
    buffer: Buffer


class _Place(NamedTuple):
    """A struct's bytes, and the buffer or pointee that is or holds it."""

    holder: Buffer
    part: Buffer

    @property
    def words(self) -> str:
        holder = self.holder
        where = f"in `{holder.id.path}`"
        if holder.pointers is not None:
            where = f"behind a pointer to `{holder.type.name}`"
        return f"{where} ({holder.packing})"


class _Difference(NamedTuple):
    declaration: Declaration  # of the first side, like the struct
    what: str  # completes "... 4 on Direct3D 12"
    values: tuple[int, int]
    struct: TypeLayout  # in which padding could cure it
    before: Member | None = None  # that the padding would precede; None for the struct's end


@on_alternatives
def _between_targets(contexts: Sequence[RuleContext]) -> Iterator[Finding]:
    target = contexts[0].target
    variants = {s.layout.invocation.defines: s for s in reversed(contexts) if s.target is target}
    for second in contexts:
        if second.target is not target:
            first = variants.get(second.layout.invocation.defines, contexts[0])
            yield from _compare(first, second)


@on_layout
def _behind_pointers(context: RuleContext) -> Iterator[Finding]:
    buffers = context.layout.buffers
    if all(buffer.pointers is None for buffer in buffers):
        return
    places: dict[object, list[_Place]] = defaultdict(list)
    for buffer in buffers:
        for part in _structs_in(buffer):
            if isinstance(shape := part.type.shape, StructShape) and shape.span and not part.doubt:
                places[shape.span, part.type.name].append(_Place(buffer, part))
    # A struct that differs also makes those around it differ, but each member is named once.
    findings = {}
    for of_one_struct in places.values():
        for first, second, difference in islice(_disagreements(context, of_one_struct), 1):
            findings[difference.declaration] = _report_places(context, first, second, difference)
    yield from findings.values()


def _structs_in(buffer: Buffer) -> Iterator[Buffer]:
    yield buffer
    members = (visit.member for visit in walk(buffer.type))
    yield from (
        Buffer.of_member(member, buffer.packing) for member in members if member.type.members
    )


def _disagreements(
    context: RuleContext, places: Sequence[_Place]
) -> Iterator[tuple[_Place, _Place, _Difference]]:
    """Between two places that are in use, of which the second is behind a pointer."""
    if len({place.holder.packing for place in places}) < 2:
        return
    in_use = (place for place in places if _is_used(_Side(context, place.holder)))
    distinct = {(p.holder.packing, p.part.stride, p.holder.pointers is None): p for p in in_use}
    for first, second in permutations(distinct.values(), 2):
        is_pointee = second.holder.pointers is not None
        if is_pointee and (difference := _in_buffers(first.part, second.part)):
            yield first, second, difference


def _report_places(
    context: RuleContext, first: _Place, second: _Place, difference: _Difference
) -> Finding:
    declaration, (one, other) = difference.declaration, difference.values
    return context.report(
        declaration.span,
        Severity.HINT if context.guessed else Severity.WARNING,
        f"`{declaration.name}` {difference.what} {one} {first.words} but {other} {second.words}, "
        f"so one host struct cannot fill both; pad `{first.part.type.name}`, or use one packing",
        on=declaration,
        about=["pointer"],  # It must not be merged with a difference between targets.
    )


def _compare(first: RuleContext, second: RuleContext) -> Iterator[Finding]:
    theirs = {buffer.id: buffer for buffer in second.layout.buffers}
    settled: set[tuple[int, int]] = set()  # buffers of one struct share their members
    for one in first.layout.buffers:
        other = theirs.get(one.id)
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
    context, buffer = side
    if buffer.pointers is not None:
        declarations = (*buffer.pointers, *(member.declaration for member in buffer.members))
        return any(map(context.analysis.is_named, declarations))
    binding = context.layout.binding_of(buffer)
    return binding is None or context.may_use(binding)


def _in_buffers(one: Buffer, other: Buffer) -> _Difference | None:
    ours, theirs = list(walk(one.type)), list(walk(other.type))
    if list(map(_as_declared, ours)) != list(map(_as_declared, theirs)):
        return None  # The source itself differs, which is deliberate.
    # A member inside an array comes before the array's stride, which usually follows from it.
    outer: _Difference | None = None
    depth = 0
    named = one.declaration or next(iter(one.pointers or ()), None)
    if named and one.stride and other.stride and one.stride != other.stride:
        outer = _Difference(named, _STRIDE, (one.stride, other.stride), one.type)
    for (member, parents, _, _), (peer, _, _, _) in zip(ours, theirs, strict=True):
        if outer and len(parents) < depth:
            break
        if member.offset != peer.offset:
            struct = parents[-1].type if parents else one.type
            offsets = member.offset, peer.offset
            return _Difference(member.declaration, "is at byte", offsets, struct, member)
        strides = member.type.stride or 0, peer.type.stride or 0
        if all(strides) and strides[0] != strides[1]:
            outer = _Difference(member.declaration, _STRIDE, strides, member.type)
            depth = len(parents) + 1
    return outer


def _as_declared(visit: Visit) -> tuple[int, str, str]:
    return len(visit.parents), visit.member.name, visit.member.type.name


def _report(sides: tuple[_Side, _Side], difference: _Difference) -> Finding:
    first, second = (side.context for side in sides)
    declaration, (one, other) = difference.declaration, difference.values
    fixes = list(_pad(sides, difference))
    return first.report(
        declaration.span,
        Severity.HINT if first.guessed or second.guessed else Severity.WARNING,
        f"`{declaration.name}` {difference.what} {one} on {first.target.label} but {other} on "
        f"{second.target.label}, so one host struct cannot fill both; "
        + ("add padding" if fixes else "use 16-byte members, or one packing for both"),
        on=declaration,
        fixes=fixes,
    )


def _pad(sides: tuple[_Side, _Side], difference: _Difference) -> Iterator[Fix]:
    """Padding with which the compilers' own packing agrees, at the lowest offset."""
    struct, context = difference.struct.innermost, sides[0].context
    members = struct.members
    index = members.index(difference.before) if difference.before else len(members)
    source = source_struct(context.analysis, struct)
    if source is None or not index:
        return
    agreed: dict[int, Padding] = {}
    for padding in _PADDINGS:
        one, other = (
            position_after(side.context.analysis, source, index, padding, side.buffer.packing)
            for side in sides
        )
        if one is not None and one == other:
            agreed.setdefault(one, padding)
    if agreed:
        count, components = agreed[min(agreed)]
        taken = {member.name for member in members}
        names = (name for n in numbers() if (name := f"{struct.name}_pad{n}") not in taken)
        type_ = "float" if components == 1 else f"float{components}"
        previous = members[index - 1].declaration
        edits = context.editor.declare_after(
            previous, f"{type_} {', '.join(islice(names, count))};"
        )
        title = f"Add {4 * count * components} bytes of padding after `{previous.name}`"
        yield Fix(title, edits, safe=False)
