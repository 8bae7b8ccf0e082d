"""Byte packing: rule sets as data, and the packer that applies one to a type."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from bindlens.findings import Doubt
from bindlens.layout.model import Member
from bindlens.program.types import (
    Array,
    Matrix,
    Order,
    Pointer,
    Scalar,
    Struct,
    Type,
    Unknown,
    Variable,
    Vector,
    all_fields,
)

ROW = 16


@dataclass(frozen=True, slots=True, eq=False)
class Packing:
    name: str
    aligned_vectors: bool = False  # to their size, a 3-vector like a 4-vector; else to a component
    padded_vectors: bool = False  # a 3-vector is as large as a 4-vector
    # A vector member aligns to its component, but starts a new row rather than straddle one.
    relaxed_vectors: bool = False
    aggregate_alignment: int = 1  # the least for an array, its elements, a matrix or a struct
    padded_arrays: bool = True  # the last element is as large as the others
    padded_structs: bool = True  # the size is a multiple of the alignment
    scalar_sizes: Mapping[str, int] = field(default_factory=dict)  # where not natural


D3D_ROWS = Packing(
    "Direct3D rows",
    relaxed_vectors=True,
    aggregate_alignment=ROW,
    padded_arrays=False,
    padded_structs=False,
)
SCALAR = Packing("scalar")
STD430 = Packing("std430", aligned_vectors=True)
STD140 = Packing("std140", aligned_vectors=True, aggregate_alignment=ROW)


class Extent(NamedTuple):
    size: int
    alignment: int = 1
    stride: int | None = None  # of an array
    members: tuple[Member, ...] = ()
    doubt: Doubt | None = None  # of the size
    loose: bool = False  # the alignment is in doubt too, and with it the offset


NOTHING = Extent(0)


def round_up(value: int, multiple: int) -> int:
    return -(-value // multiple) * multiple


class Packer:
    """Applies one `Packing`. A compiler overrides the steps in which it goes its own way."""

    def __init__(self, packing: Packing) -> None:
        self.packing = packing

    def measure(self, type_: Type, order: Order) -> Extent:
        """The bytes of a type whose matrices have this order unless they say otherwise."""
        match type_:
            case Scalar():
                size = self.scalar(type_)
                return Extent(size, size)
            case Vector():
                return self.vector(type_.element, type_.length)
            case Matrix():
                return self.matrix(type_, type_.order or order)
            case Array():
                return self.array(self.measure(type_.element, order), type_.length)
            case Struct():
                extent: Extent | None = type_.derived.get((self, order))
                if extent is None:
                    extent = type_.derived[self, order] = self.struct(type_, order)
                return extent
            case Pointer():
                return Extent(8, 8)
            case Unknown(doubt):
                return Extent(0, doubt=doubt, loose=True)
        return self.opaque(type_, order)

    def opaque(self, type_: Type, order: Order) -> Extent:
        """Resources, blocks, interfaces, open and intrinsic types."""
        return NOTHING

    def scalar(self, type_: Scalar) -> int:
        return self.packing.scalar_sizes.get(type_.name, type_.size)

    def vector(self, element: Scalar, length: int) -> Extent:
        size = self.scalar(element)
        rounded = size << (length - 1).bit_length()
        return Extent(
            rounded if self.packing.padded_vectors else size * length,
            rounded if self.packing.aligned_vectors else size,
        )

    def matrix(self, type_: Matrix, order: Order) -> Extent:
        count, length = type_.columns, type_.rows
        if order is Order.ROW_MAJOR:
            count, length = length, count
        return self.array(self.vector(type_.element, length), count)._replace(stride=None)

    def array(self, element: Extent, length: int | Doubt | None) -> Extent:
        if not element.size and not element.doubt:
            return NOTHING
        alignment = max(element.alignment, self.packing.aggregate_alignment)
        stride = round_up(element.size, alignment)
        doubt, size = element.doubt, 0
        if isinstance(length, Doubt):
            doubt, size = doubt or length, element.size
        elif length:
            size = stride * (length - 1) + (stride if self.packing.padded_arrays else element.size)
        return Extent(size, alignment, stride, element.members, doubt, element.loose)

    def struct(self, type_: Struct, order: Order) -> Extent:
        return self.close(self.members(all_fields(type_), order))

    def close(self, body: Extent) -> Extent:
        """Members that have been placed, as the struct that they make."""
        if not body.size:
            return body
        alignment = max(body.alignment, self.packing.aggregate_alignment)
        size = round_up(body.size, alignment) if self.packing.padded_structs else body.size
        return body._replace(size=size, alignment=alignment)

    def members(self, variables: Iterable[Variable], order: Order, start: int = 0) -> Extent:
        """Place these in order. The size is where they end; those without bytes are left out."""
        placed: list[Member] = []
        end, top, alignment, loose = start, start, 1, False
        before: Doubt | None = None  # of `end`
        doubt: Doubt | None = None
        free_bits = 0  # in the last member
        for variable in variables:
            extent = self.member(variable, order)
            if not (extent.size or extent.stride or extent.doubt):
                continue
            if isinstance(variable.bits, Doubt):
                extent = extent._replace(doubt=variable.bits, loose=True)
            bits = variable.bits if isinstance(variable.bits, int) else 0
            written = self.written_offset(variable)
            if isinstance(written, int):
                offset, before = written, None
            elif 0 < bits <= free_bits and self.shares_unit(placed[-1], extent):
                placed.append(Member(variable, placed[-1].offset, extent.size, doubt=before))
                free_bits -= bits
                continue
            else:
                offset, before = self.offset(end, variable, extent), written or before
            end, before = offset + extent.size, before or extent.doubt
            top, alignment = max(top, end), max(alignment, extent.alignment)
            doubt, loose = doubt or before, loose or extent.loose
            free_bits = 8 * extent.size - bits if bits else 0
            explicit = isinstance(written, int)
            placed.append(
                Member(
                    variable, offset, extent.size, extent.stride, extent.members, before, explicit
                )
            )
        return Extent(top, alignment, None, tuple(placed), doubt, loose)

    def member(self, variable: Variable, order: Order) -> Extent:
        return self.measure(variable.type, order)

    def written_offset(self, variable: Variable) -> int | Doubt | None:
        """The offset that an annotation asks for, if this compiler obeys one."""
        return None

    def shares_unit(self, previous: Member, extent: Extent) -> bool:
        """Whether a bit-field may use the bits that the one before it left."""
        return previous.size == extent.size

    def offset(self, end: int, variable: Variable, extent: Extent) -> int:
        """Where a member goes when those before it end here."""
        if self.packing.relaxed_vectors and isinstance(variable.type, Vector):
            offset = round_up(end, self.scalar(variable.type.element))
            return round_up(offset, ROW) if offset % ROW + extent.size > ROW else offset
        return round_up(end, extent.alignment)
