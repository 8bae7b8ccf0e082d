"""Turns the buffers of layouts into structs, one for each name and layout."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby, pairwise

from bindlens.findings import Doubt
from bindlens.generate.model import BYTE, Array, Field, Record, Scalar, Type, innermost
from bindlens.generate.refusal import Refusal, certain, in_doubt
from bindlens.layout.descriptors import Descriptor
from bindlens.layout.model import Binding, Buffer, Kind, Layout
from bindlens.layout.packing import ROW, round_up
from bindlens.layout.types import (
    ArrayShape,
    MatrixShape,
    Member,
    PointerShape,
    ScalarShape,
    StructShape,
    TypeLayout,
    VectorShape,
)
from bindlens.limits import GENERATED_STRUCT_BYTES

_WIDEST_SCALAR = 8


class Records:
    def __init__(self) -> None:
        self._distinct: dict[Hashable, Record] = {}
        # Without this, nested structs take exponential time. Members are compared by identity.
        self._made: dict[Hashable, Record] = {}
        self._alignments: dict[Record, int] = {}

    def of_buffer(self, buffer: Buffer, layout: Layout) -> Record | None:
        """None if it holds no data, or if its elements are plain numbers without padding."""
        certain(f"the layout of `{buffer.name}`", buffer.doubt)
        type_, size = buffer.type, _size(buffer, layout)
        if isinstance(type_.shape, StructShape):
            name = type_.name or buffer.name
            record = self._record(
                name, type_.members, size, buffer.stride or _with_host_padding(size)
            )
            return record if record.fields or record.tail else None
        if not type_.size:
            return None
        value = self._type(type_, size)
        if not buffer.stride:
            return self._wrapped(buffer.name, value, type_.name, size)
        is_plain = value.size == size and not isinstance(innermost(value), Record)
        name = f"{buffer.name}_element"
        return None if is_plain else self._wrapped(name, value, type_.name, size)

    def _record(self, name: str, members: tuple[Member, ...], size: int, room: int) -> Record:
        """It has `size` bytes, or as near to that as its members and `room` allow."""
        key = name, members, size, min(room, _with_host_padding(size))
        if key not in self._made:
            self._made[key] = self._new_record(*key)
        return self._made[key]

    def _new_record(self, name: str, members: Sequence[Member], size: int, room: int) -> Record:
        placed, tail = sorted(_flattened(members), key=lambda member: member.offset), None
        if placed and _is_runtime_array(placed[-1].type):
            tail = self._tail(name, placed.pop())
            size = room = tail.offset
        fields = tuple(self._fields(placed, room))
        for one, other in pairwise((*fields, *filter(None, [tail]))):
            if one.end > other.offset:
                raise Refusal(f"`{one.name}` and `{other.name}` overlap in `{name}`")
        alignment = max((self._alignment(one.type) for one in fields), default=1)
        end = fields[-1].end if fields else 0
        size = max(min(round_up(max(size, end), alignment), room), end)
        return self._intern(Record(name, size, fields, tail))

    def _fields(self, members: Sequence[Member], room: int) -> Iterator[Field]:
        runs = [list(run) for _, run in groupby(members, key=_storage)]
        ends = [run[0].offset for run in runs[1:]] + [room]
        for run, end in zip(runs, ends, strict=False):
            first = run[0]
            certain(f"the offset of `{first.name}`", first.doubt)
            if first.declaration.bits is None:
                type_ = self._type(first.type, end - first.offset)
                yield Field(first.name, first.offset, type_, _note(first.type))
            else:
                widths = ", ".join(f"{one.name} : {one.declaration.bits}" for one in run)
                unit = Scalar("uint", max(one.size for one in run))
                yield Field("_".join(one.name for one in run), first.offset, unit, widths)

    def _tail(self, owner: str, member: Member) -> Field:
        certain(f"the offset of `{member.name}`", member.doubt)
        written, _, stride = member.type.dimensions[0]
        if isinstance(written.shape, StructShape):
            element: Type = self._record(written.name, written.members, stride, stride)
        elif (element := self._type(written, stride)).size != stride:
            element = self._wrapped(f"{owner}_{member.name}", element, written.name, stride)
        return Field(member.name, member.offset, element, member.type.name)

    def _type(self, type_: TypeLayout, room: int) -> Type:
        match type_.shape:
            case ScalarShape() as scalar:
                return _scalar(scalar)
            case VectorShape(scalar, length):
                return _vector(scalar, length)
            case MatrixShape(scalar, rows, columns, True, stride):
                return Array(_vector(scalar, columns), rows, stride, "rows")
            case MatrixShape(scalar, rows, columns, False, stride):
                return Array(_vector(scalar, rows), columns, stride, "columns")
            case PointerShape():
                return Scalar("uint", type_.size)
            case ArrayShape(element, int(length), stride):
                last_row = min(stride, room - stride * (length - 1))
                return Array(self._type(element, last_row), length, stride)
            case ArrayShape(_, Doubt() as doubt):
                raise in_doubt(f"the length of `{type_.name}`", doubt)
            case None:
                return Array(BYTE, type_.size, 1)
            case StructShape(members):
                record = self._record(type_.name, members, type_.size, room)
                if not record.tail:
                    return record
        raise Refusal(f"`{type_.name}` has no fixed size, but is not the last member of a buffer")

    def _wrapped(self, name: str, value: Type, note: str, size: int) -> Record:
        return self._intern(Record(name, size, (Field("value", 0, value, note),)))

    def _intern(self, record: Record) -> Record:
        if record.size > GENERATED_STRUCT_BYTES:
            raise Refusal(f"`{record.name}` has {record.size} bytes, more than a host's struct can")
        key = record.name, record.size, record.fields, record.tail
        alignments = (self._alignment(one.type) for one in record.fields)
        record = self._distinct.setdefault(key, record)
        self._alignments[record] = max(alignments, default=1)
        return record

    def _alignment(self, type_: Type) -> int:
        inner = innermost(type_)
        return self._alignments[inner] if isinstance(inner, Record) else inner.size


def within(record: Record, seen: set[Record]) -> Iterator[Record]:
    """The record and all that it holds, each after its parts. Adds them to `seen`."""
    if record not in seen:
        seen.add(record)
        for field in record.members:
            if isinstance(inner := innermost(field.type), Record):
                yield from within(inner, seen)
        yield record


def _size(buffer: Buffer, layout: Layout) -> int:
    return buffer.stride or round_up(buffer.type.size, _granule(buffer, layout.binding_of(buffer)))


def _granule(buffer: Buffer, binding: Binding | None) -> int:
    """An API takes a buffer only in multiples of this."""
    if binding is None:
        return 1
    if binding.kind is Kind.BUFFER:  # Metal wants the `sizeof` of the shader's struct.
        return buffer.type.alignment
    is_constant = binding.kind in (Kind.B, Kind.UNIFORM_BLOCK)
    if (is_constant or binding.descriptor is Descriptor.UNIFORM_BUFFER) and not buffer.least_bound:
        return ROW
    return 4 if binding.kind is Kind.PUSH_CONSTANT else 1


def _with_host_padding(size: int) -> int:
    """The most that a host's compiler would make of a struct of this size."""
    return round_up(size, _WIDEST_SCALAR)


def _flattened(members: Sequence[Member], start: int = 0) -> Iterator[Member]:
    """Those that have bytes. A base struct or a unit of bit-fields gives way to its members."""
    for member in members:
        is_made_up = member.declaration.transparent or member.name.startswith("$")
        if is_made_up and member.is_struct() and not member.doubt:
            yield from _flattened(member.type.members, start + member.offset)
        elif member.size or member.doubt or _is_runtime_array(member.type):
            yield replace(member, offset=start + member.offset)


def _storage(member: Member) -> Hashable:
    """Bit-fields that share an integer have the same."""
    return member if member.declaration.bits is None else member.offset


def _is_runtime_array(type_: TypeLayout) -> bool:
    return isinstance(type_.shape, ArrayShape) and not type_.shape.length and bool(type_.stride)


def _scalar(shape: ScalarShape) -> Scalar:
    """A `bool`, or a kind of float that hosts lack, is an unsigned integer of its size."""
    if shape.name in ("half", "float16_t", "float", "double", "min16float", "min10float"):
        return Scalar("float", shape.size)
    is_signed = "int" in shape.name and "uint" not in shape.name
    return Scalar("int" if is_signed else "uint", shape.size)


def _vector(scalar: ScalarShape, length: int) -> Array:
    return Array(_scalar(scalar), length, scalar.size, "vector")


def _note(type_: TypeLayout) -> str:
    if isinstance(matrix := type_.innermost.shape, MatrixShape):
        return f"{type_.name}, by {'rows' if matrix.row_major else 'columns'}"
    return type_.name
