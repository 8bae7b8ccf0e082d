"""The bytes of blocks: std140, std430 and scalar, with `offset`, `align` and default qualifiers."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from bindlens.caches import cached_on_owner
from bindlens.compilers.glslang.declarations import counted, implicit_length, number
from bindlens.doubts import DoubtKind
from bindlens.findings import Doubt, Span
from bindlens.layout import packing
from bindlens.layout.facts import Constraint, UnmetConstraint, Verdict
from bindlens.layout.model import Buffer
from bindlens.layout.packing import Packer, body_of, doubted, round_up
from bindlens.layout.reflect import declared
from bindlens.layout.types import TypeLayout
from bindlens.program.builtins import UINT
from bindlens.program.types import (
    Array,
    Length,
    Order,
    Resource,
    Scalar,
    Struct,
    Type,
    Variable,
    Vector,
)


class _Packer(Packer):
    def vector(self, element: Scalar, length: int) -> TypeLayout:
        """`GL_EXT_long_vector`'s align no more strictly than a 4-vector."""
        layout = super().vector(element, length)
        return layout._replace(alignment=min(layout.alignment, 4 * element.size))

    def array(self, element: TypeLayout, length: Length) -> TypeLayout:
        return super().array(element, counted(length))

    def opaque(self, type_: Type, order: Order) -> TypeLayout:
        """In a block, `GL_ARB_bindless_texture` makes a sampler or an image a 64-bit handle."""
        return self.vector(UINT, 2) if isinstance(type_, Resource) else super().opaque(type_, order)


_PACKERS = {
    "std140": _Packer(packing.STD140, "glsl"),
    "std430": _Packer(packing.STD430, "glsl"),
    "scalar": _Packer(replace(packing.SCALAR, padded_arrays=False, padded_structs=False), "glsl"),
}
_DRIVER_PACKINGS = ("shared", "packed")


class Style(NamedTuple):
    """The qualifiers that a block passes on to its members."""

    packing: str
    order: Order = Order.COLUMN_MAJOR
    align: int | Doubt | None = None
    # glslang heeds `align`, and refuses a misaligned `offset`, only if the block itself names its
    # packing, or is a push constant.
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

    def member(self, variable: Variable, order: Order) -> TypeLayout:
        layout = self._plain.measure(variable.type, _order(variable, order))
        if is_unsized(variable) and variable is not self._last:
            doubt = None if self._style.unsubscripted else implicit_length(variable)
            layout = layout._replace(size=layout.stride or 0, doubt=layout.doubt or doubt)
        align = (number(variable, "align") or self._style.align) if self._style.stated else None
        if isinstance(align, Doubt):
            return layout._replace(doubt=align, unknown_alignment=True)
        return layout._replace(alignment=max(layout.alignment, align)) if align else layout

    def written_offset(self, variable: Variable) -> int | Doubt | None:
        offset = number(variable, "offset")
        if not isinstance(offset, int):
            return offset
        return round_up(offset, self.member(variable, self._style.order).alignment)


def misplaced(struct: Struct, style: Style) -> Iterator[UnmetConstraint]:
    """The scalars and vectors whose `offset` does not fit their own alignment."""
    packer = _PACKERS.get(style.packing)
    if packer is None or not style.stated:
        return
    for field in struct.fields:
        written = number(field, "offset")
        if isinstance(written, int) and isinstance(field.type, Scalar | Vector):
            alignment = packer.measure(field.type, Order.COLUMN_MAJOR).alignment
            if (needed := round_up(written, alignment)) != written:
                constraint = Constraint.OFFSET_QUALIFIER
                yield UnmetConstraint(declared(field), constraint, Verdict.REFUSES, written, needed)


def is_unsized(variable: Variable) -> bool:
    return isinstance(variable.type, Array) and variable.type.length is None


def pack_members(fields: Sequence[Variable], style: Style, place: Span | None) -> TypeLayout:
    body = _BlockPacker(style, fields[-1] if fields else None).members(fields, style.order)
    if style.packing in _DRIVER_PACKINGS:
        return doubted(body, Doubt(DoubtKind.DRIVER_PACKING, style.packing, place))
    return body


def pack_block(variable: Variable, struct: Struct, defaults: Style) -> Buffer:
    """The buffer is new each time, because doubts may be added to a layout's."""
    own = declared(variable)
    return Buffer(variable.name, own, own, *_packed(variable, struct, defaults))


@cached_on_owner
def _packed(variable: Variable, struct: Struct, defaults: Style) -> tuple[TypeLayout, str]:
    style = defaults.with_qualifiers(variable)
    return body_of(struct, pack_members(struct.fields, style, variable.span)), style.packing


def pack_type(type_: Type) -> Sequence[Buffer]:
    """As a uniform block would hold it, and as a storage block would."""
    return [
        Buffer.unnamed(_PACKERS[name].measure(type_, Order.COLUMN_MAJOR), name)
        for name in ("std140", "std430")
    ]


def _order(variable: Variable, inherited: Order) -> Order:
    written = variable.annotations.qualifier(*Order)
    return Order(written.name) if written else inherited
