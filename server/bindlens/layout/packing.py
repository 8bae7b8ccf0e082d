"""Byte packing: rule sets as data, and the packer that applies one to a type."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from types import MappingProxyType
from typing import NamedTuple, TypeAlias

from bindlens.findings import Doubt
from bindlens.layout.apis import Spelling
from bindlens.layout.reflect import declared
from bindlens.layout.types import (
    ArrayShape,
    Length,
    MatrixShape,
    Member,
    PointerShape,
    ScalarShape,
    StructShape,
    TypeLayout,
    VectorShape,
)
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
    innermost,
    spell,
)

ROW = 16
# The offsets that `packoffset` or `register(cN)` give to some members of a buffer.
FixedOffsets: TypeAlias = Mapping[Variable, int | Doubt]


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


NOTHING = TypeLayout(0)
_NONE_FIXED: FixedOffsets = MappingProxyType({})


def round_up(value: int, multiple: int) -> int:
    return -(-value // multiple) * multiple


def unknown(doubt: Doubt) -> TypeLayout:
    """The layout of a type of which neither the size nor the alignment is known."""
    return TypeLayout(0, doubt=doubt, unknown_alignment=True)


def vectors_of(matrix: Matrix, order: Order) -> tuple[int, int]:
    """How many vectors a matrix is stored as, and how long each is."""
    if order is Order.ROW_MAJOR:
        return matrix.rows, matrix.columns
    return matrix.columns, matrix.rows


class MatrixBytes(NamedTuple):
    size: int
    alignment: int
    stride: int


class Packer:
    """Applies one `Packing`. A compiler overrides the steps in which it goes its own way."""

    def __init__(self, packing: Packing, spelling: Spelling = "hlsl") -> None:
        self.packing = packing
        self._spelling = spelling
        self._numeric: dict[object, TypeLayout] = {}  # A struct keeps its own layouts.

    def measure(self, type_: Type, order: Order) -> TypeLayout:
        """The bytes of a type whose matrices have this order unless they say otherwise."""
        if not isinstance(type_, Struct | Scalar | Vector | Matrix):
            return self._named(type_, order)
        is_struct = isinstance(type_, Struct)
        known = type_.derived if isinstance(type_, Struct) else self._numeric
        key = self if is_struct else type_, order
        layout: TypeLayout | None = known.get(key)
        if layout is None:
            layout = known[key] = self._named(type_, order)
        return layout

    def _named(self, type_: Type, order: Order) -> TypeLayout:
        return self._by_kind(type_, order)._replace(name=spell(type_, self._spelling))

    def _by_kind(self, type_: Type, order: Order) -> TypeLayout:
        match type_:
            case Scalar():
                scalar = self.scalar(type_)
                return TypeLayout(scalar.size, scalar.size, scalar)
            case Vector(element, length):
                return self.vector(element, length)
            case Matrix(element, rows, columns):
                order = type_.order or order
                size, alignment, stride = self.matrix(type_, order)
                by_rows = order is Order.ROW_MAJOR
                shape = MatrixShape(self.scalar(element), rows, columns, by_rows, stride)
                return TypeLayout(size, alignment, shape)
            case Array(element, length):
                return self.array(self.measure(element, order), length)
            case Struct():
                return body_of(type_, self.struct(type_, order))
            case Pointer(target):
                return TypeLayout(8, 8, PointerShape(target))
            case Unknown(doubt):
                return unknown(doubt)
        return self.opaque(type_, order)

    def opaque(self, type_: Type, order: Order) -> TypeLayout:
        """Resources, blocks, interfaces, open and intrinsic types."""
        return NOTHING

    def scalar(self, type_: Scalar) -> ScalarShape:
        return ScalarShape(type_.name, self.packing.scalar_sizes.get(type_.name, type_.size))

    def vector(self, element: Scalar, length: int) -> TypeLayout:
        scalar = self.scalar(element)
        rounded = scalar.size << (length - 1).bit_length()
        return TypeLayout(
            rounded if self.packing.padded_vectors else scalar.size * length,
            rounded if self.packing.aligned_vectors else scalar.size,
            VectorShape(scalar, length),
        )

    def matrix(self, type_: Matrix, order: Order) -> MatrixBytes:
        count, length = vectors_of(type_, order)
        vectors = self.array(self.vector(type_.element, length), count)
        return MatrixBytes(vectors.size, vectors.alignment, vectors.stride or 0)

    def array(self, element: TypeLayout, length: Length) -> TypeLayout:
        if not element.size and not element.doubt:
            return NOTHING._replace(shape=ArrayShape(element, length, 0))
        alignment = max(element.alignment, self.packing.aggregate_alignment)
        stride = round_up(element.size, alignment)
        doubt, size = element.doubt, 0
        if isinstance(length, Doubt):
            doubt, size = doubt or length, element.size
        elif length:
            size = stride * (length - 1) + (stride if self.packing.padded_arrays else element.size)
        shape = ArrayShape(element, length, stride)
        return TypeLayout(size, alignment, shape, doubt, element.unknown_alignment)

    def struct(self, type_: Struct, order: Order) -> TypeLayout:
        return self.close(self.members(all_fields(type_), order))

    def close(self, body: TypeLayout) -> TypeLayout:
        """Turn members that have been placed into a struct, with its alignment and padding."""
        if not body.size:
            return body
        alignment = max(body.alignment, self.packing.aggregate_alignment)
        size = round_up(body.size, alignment) if self.packing.padded_structs else body.size
        return body._replace(size=size, alignment=alignment)

    def members(
        self,
        variables: Iterable[Variable],
        order: Order,
        fixed: FixedOffsets = _NONE_FIXED,
        after: TypeLayout = NOTHING,
    ) -> TypeLayout:
        """Place each after the one before, unless `fixed` or an annotation gives its offset.

        The first follows the bytes of `after`. The size of the result is where the members end.
        """
        placed: list[Member] = []
        end = top = after.size
        unsure_end = doubt = after.doubt
        alignment, unknown_alignment = 1, False
        free_bits = 0  # in the last member
        for variable in variables:
            type_, bits = self.member(variable, order), variable.bits
            if not self.keeps(variable, type_):
                continue
            if isinstance(bits, Doubt):
                type_, bits = type_._replace(doubt=bits, unknown_alignment=True), None
            written = fixed[variable] if variable in fixed else self.written_offset(variable)
            if isinstance(written, int):
                offset, unsure_end = written, None
            elif bits and bits <= free_bits and self.shares_bits(placed[-1].type, type_):
                placed.append(Member(declared(variable), placed[-1].offset, type_, unsure_end))
                free_bits -= bits
                continue
            elif bits == 0:
                free_bits = 0
                continue
            else:
                offset, unsure_end = self.offset(end, variable, type_), written or unsure_end
            end, unsure_end = offset + type_.size, unsure_end or type_.doubt
            top, alignment = max(top, end), max(alignment, type_.alignment)
            doubt = doubt or unsure_end
            unknown_alignment |= type_.unknown_alignment
            free_bits = 8 * type_.size - bits if bits else 0
            explicit = isinstance(written, int)
            placed.append(Member(declared(variable), offset, type_, unsure_end, explicit))
        return TypeLayout(top, alignment, StructShape(tuple(placed)), doubt, unknown_alignment)

    def member(self, variable: Variable, order: Order) -> TypeLayout:
        return self.measure(variable.type, order)

    def keeps(self, variable: Variable, type_: TypeLayout) -> bool:
        """Whether a member is placed at all. By default, one without bytes is not."""
        return bool(type_.size or type_.stride or type_.doubt)

    def written_offset(self, variable: Variable) -> int | Doubt | None:
        """The offset that an annotation asks for, if this compiler obeys one."""
        return None

    def shares_bits(self, previous: TypeLayout, type_: TypeLayout) -> bool:
        """Whether a bit-field may use the bits that the one before it left."""
        return previous.size == type_.size

    def offset(self, end: int, variable: Variable, type_: TypeLayout) -> int:
        """Where a member goes when those before it end here."""
        if self.packing.relaxed_vectors and isinstance(type_.shape, VectorShape):
            return within_row(round_up(end, type_.shape.scalar.size), type_.size)
        return round_up(end, type_.alignment)


def unpacked(type_: Type, spelling: Spelling = "hlsl") -> TypeLayout:
    """The shape of a type that is in no buffer, such as a varying's."""
    if isinstance(innermost(type_), Struct):  # It would keep a layout for each call.
        return TypeLayout(0, name=spell(type_, spelling))
    return Packer(SCALAR, spelling).measure(type_, Order.COLUMN_MAJOR)


def within_row(offset: int, size: int) -> int:
    """This offset, or the start of the next row if so many bytes would straddle two."""
    return round_up(offset, ROW) if offset % ROW + size > ROW else offset


def body_of(struct: Struct | None, members: TypeLayout) -> TypeLayout:
    """Mark members that have been placed as those of this struct."""
    if struct is None:
        return members
    return members._replace(name=struct.name, shape=StructShape(members.members, struct.span))


def in_order(
    body: TypeLayout, members: Iterable[Member], variables: Iterable[Variable]
) -> TypeLayout:
    """The body with these members, which were placed out of turn, in the order of `variables`."""
    by_declaration = {member.declaration: member for member in members}
    ordered = (by_declaration.get(declared(variable)) for variable in variables)
    return body._replace(shape=StructShape(tuple(filter(None, ordered))))


def doubted(type_: TypeLayout, doubt: Doubt) -> TypeLayout:
    """The same bytes, with every member at every depth in doubt."""
    shape = type_.shape
    if isinstance(shape, ArrayShape):
        shape = shape._replace(element=doubted(shape.element, doubt))
    elif isinstance(shape, StructShape):
        members = (
            replace(member, type=doubted(member.type, doubt), doubt=member.doubt or doubt)
            for member in shape.members
        )
        shape = shape._replace(members=tuple(members))
    return type_._replace(shape=shape, doubt=doubt)
