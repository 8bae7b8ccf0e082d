"""The bytes of blocks: std140, std430 and scalar, with `offset`, `align` and default qualifiers."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from bindlens.compilers.glslang.declarations import counted, implicit_length, number
from bindlens.doubts import DoubtKind
from bindlens.findings import Doubt
from bindlens.layout import packing
from bindlens.layout.facts import MemberOverlap, Verdict
from bindlens.layout.model import Buffer, Member
from bindlens.layout.packing import Extent, Packer, round_up
from bindlens.program.memo import kept_on_declaration
from bindlens.program.types import Array, Length, Order, Scalar, Struct, Type, Variable, spell


class _Packer(Packer):
    def vector(self, element: Scalar, length: int) -> Extent:
        """`GL_EXT_long_vector`'s align no more strictly than a 4-vector."""
        extent = super().vector(element, length)
        return extent._replace(alignment=min(extent.alignment, 4 * element.size))

    def array(self, element: Extent, length: Length) -> Extent:
        return super().array(element, counted(length))


_PACKERS = {
    "std140": _Packer(packing.STD140),
    "std430": _Packer(packing.STD430),
    "scalar": _Packer(replace(packing.SCALAR, padded_arrays=False, padded_structs=False)),
}
_DRIVER_PACKINGS = ("shared", "packed")


class Style(NamedTuple):
    """The qualifiers that a block passes on to its members."""

    packing: str
    order: Order = Order.COLUMN_MAJOR
    align: int | Doubt | None = None
    # glslang heeds `align` only if the block itself names its packing, or is a push constant.
    stated: bool = False
    # An unsized member that is not the last is as long as its subscripts need: 1, if it has none.
    unsubscripted: bool = False

    def with_qualifiers(self, variable: Variable) -> "Style":
        named = variable.annotations.qualifier(*_PACKERS, *_DRIVER_PACKINGS)
        return Style(
            named.name if named else self.packing,
            _order(variable, self.order),
            number(variable, "align"),
            self.stated or named is not None,
            self.unsubscripted,
        )

    def as_default(self, statement: Variable) -> "Style":
        style = self.with_qualifiers(statement)
        return Style(style.packing, style.order)


class _BlockPacker(Packer):
    """Places a block's own members. Those of nested structs have no qualifiers."""

    def __init__(self, style: Style, last: Variable | None) -> None:
        self._plain = _PACKERS.get(style.packing, _PACKERS["std140"])
        super().__init__(self._plain.packing)
        self._style = style
        self._last = last

    def member(self, variable: Variable, order: Order) -> Extent:
        extent = self._plain.measure(variable.type, _order(variable, order))
        if is_unsized(variable) and variable is not self._last:
            doubt = None if self._style.unsubscripted else implicit_length(variable)
            extent = extent._replace(size=extent.stride or 0, doubt=extent.doubt or doubt)
        align = (number(variable, "align") or self._style.align) if self._style.stated else None
        if isinstance(align, Doubt):
            return extent._replace(doubt=align, loose=True)
        return extent._replace(alignment=max(extent.alignment, align)) if align else extent

    def written_offset(self, variable: Variable) -> int | Doubt | None:
        offset = number(variable, "offset")
        if not isinstance(offset, int):
            return offset
        return round_up(offset, self.member(variable, self._style.order).alignment)


def is_unsized(variable: Variable) -> bool:
    return isinstance(variable.type, Array) and variable.type.length is None


def pack_members(
    name: str,
    variable: Variable | None,
    type_: Type | None,
    fields: Sequence[Variable],
    style: Style,
) -> Buffer:
    extent = _BlockPacker(style, fields[-1] if fields else None).members(fields, style.order)
    buffer = Buffer(
        name, variable, type_, style.packing, extent.size, extent.members, doubt=extent.doubt
    )
    if style.packing in _DRIVER_PACKINGS:
        place = variable.span if variable else None
        return doubted(buffer, Doubt(DoubtKind.DRIVER_PACKING, style.packing, place))
    return buffer


@kept_on_declaration
def pack_block(variable: Variable, body: Struct, defaults: Style) -> Buffer:
    style = defaults.with_qualifiers(variable)
    return pack_members(variable.name, variable, body, body.fields, style)


def pack_type(type_: Type) -> Sequence[Buffer]:
    """As a uniform block would hold it, and as a storage block would."""
    extents = {
        name: _PACKERS[name].measure(type_, Order.COLUMN_MAJOR) for name in ("std140", "std430")
    }
    return [
        Buffer(
            spell(type_, "glsl"), None, type_, name, extent.size, extent.members, doubt=extent.doubt
        )
        for name, extent in extents.items()
    ]


def doubted(buffer: Buffer, doubt: Doubt) -> Buffer:
    return replace(buffer, members=_doubted(buffer.members, doubt), doubt=doubt)


def member_overlaps(buffer: Buffer, verdict: Verdict) -> list[MemberOverlap]:
    if not any(member.explicit for member in buffer.members):
        return []
    found = []
    furthest: Member | None = None  # of the members that start no later
    for member in sorted(buffer.members, key=lambda member: member.offset):
        if member.doubt:
            continue
        if furthest and member.offset < furthest.offset + furthest.size:
            found.append(MemberOverlap(furthest.variable, member.variable, member.offset, verdict))
        if not furthest or member.offset + member.size > furthest.offset + furthest.size:
            furthest = member
    return found


def _doubted(members: Sequence[Member], doubt: Doubt) -> tuple[Member, ...]:
    return tuple(
        replace(member, members=_doubted(member.members, doubt), doubt=member.doubt or doubt)
        for member in members
    )


def _order(variable: Variable, inherited: Order) -> Order:
    written = variable.annotations.qualifier(*Order)
    return Order(written.name) if written else inherited
