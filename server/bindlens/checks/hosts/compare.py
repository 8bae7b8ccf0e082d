"""Compares bytes, not spellings. Names only say which members are meant to coincide."""

from collections.abc import Iterable, Iterator
from enum import Enum, auto
from typing import NamedTuple

from bindlens.checks.hosts.pair import Pair, Twins, fields, key_of
from bindlens.findings import Doubt
from bindlens.hosts import HostArray, HostMember, HostRecord, HostType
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

_ADDRESS = ScalarShape("uint64_t", 8)
_FLOATS = ("float", "half", "double", "min16float", "min10float")


class Fault(Enum):
    OFFSET = auto()
    SCALAR = auto()  # the numbers are the sizes of the two scalars
    ARRAY_STRIDE = auto()
    MATRIX_STRIDE = auto()
    ELEMENT_STRIDE = auto()  # of the paired struct itself
    PAST_END = auto()  # the numbers are the host's size and the member's offset
    UNFILLED = auto()  # the host has only padding there
    SHORTER = auto()  # the numbers are the sizes of the two members


class Difference(NamedTuple):
    fault: Fault
    path: tuple[Member, ...]  # from the paired part
    host_path: tuple[HostMember, ...]
    host: int
    shader: int
    may_be_meant: bool = False  # working code does this too
    scalars: tuple[ScalarShape, ScalarShape] | None = None  # the host's, then the shader's


class _Cursor(NamedTuple):
    """One member of each side, and where both start."""

    path: tuple[Member, ...]
    host_path: tuple[HostMember, ...]
    offset: int  # in the host's struct


class _Scalar(NamedTuple):
    path: tuple[HostMember, ...]
    start: int
    shape: ScalarShape | None  # None: its bytes could be anything


class Comparison:
    """The differences in the shader's order, as far as both sides are certain."""

    def __init__(self, pair: Pair) -> None:
        self.differences: list[Difference] = []
        self.doubt: Doubt | None = None  # that ended it
        self.start = 0  # of the host's struct in the part
        self._pair = pair
        part, host = pair.part, pair.struct.layout
        if not isinstance(host, HostType):
            return
        self._host = host
        self.start = _start_of_range(part.type, host) if part.is_pushed else 0
        self._struct(part.type, host, _Cursor((), (), 0), -self.start)
        if part.stride and self._are_certain(part.type, host) and part.stride != host.size:
            self._note(Fault.ELEMENT_STRIDE, _Cursor((), (), 0), host.size, part.stride)

    @property
    def agrees(self) -> bool:
        return all(difference.may_be_meant for difference in self.differences)

    def _note(
        self, fault: Fault, at: _Cursor, host: int, shader: int, *, may_be_meant: bool = False
    ) -> None:
        self.differences.append(Difference(fault, *at[:2], host, shader, may_be_meant))

    def _are_certain(self, *things: TypeLayout | HostType | Member | HostMember) -> bool:
        doubt = next((thing.doubt for thing in things if thing.doubt), None)
        self.doubt = self.doubt or doubt
        return doubt is None

    def _struct(self, type_: TypeLayout, host: HostType, at: _Cursor, shift: int = 0) -> None:
        twins = Twins(host)
        for member, offset in fields(type_, shift):
            if _is_same(member, offset, twins.by_name.get(member.name)):
                continue
            twin = twins.of(member)
            if not self._are_certain(member, twin or member):
                return
            here = _Cursor((*at.path, member), at.host_path, at.offset + offset)
            if twin is None or twin.bits or member.declaration.bits:
                if offset >= 0 and key_of(member.name):
                    self._nameless(member.type, here)
                continue
            here = here._replace(host_path=(*at.host_path, twin))
            if twin.offset == offset:
                self._value(member.type, twin.type, here)
            elif _means_two_things(fields(type_, shift), host, offset, twin):
                self._nameless(member.type, here._replace(host_path=at.host_path))
            else:
                in_host = at.offset + twin.offset + self.start
                self._note(Fault.OFFSET, here, in_host, here.offset + self.start)

    def _value(self, type_: TypeLayout, host: HostType, at: _Cursor) -> None:
        """Two members that have one name and one offset."""
        match type_.shape, host.shape:
            case StructShape(), HostRecord():
                self._struct(type_, host, at)
            case _ if not self._are_certain(host):
                pass
            case ArrayShape() as ours, HostArray() as theirs:
                self._arrays(type_, ours, host, theirs, at)
            case _ if type_.shape == host.shape:
                pass
            case MatrixShape() as matrix, _:
                self._matrix(matrix, host, at)
            case VectorShape(scalar, length), _:
                for start in range(0, min(length * scalar.size, host.size), scalar.size):
                    if not self._scalar(scalar, at, start):
                        return
                if host.size < length * scalar.size and not self._at(at.offset + host.size):
                    self._note(Fault.SHORTER, at, host.size, type_.size, may_be_meant=True)
            case ScalarShape() as scalar, _:
                self._scalar(scalar, at)
            case _:
                self._nameless(type_, at)

    def _arrays(
        self, type_: TypeLayout, ours: ArrayShape, host: HostType, theirs: HostArray, at: _Cursor
    ) -> None:
        element, other = ours.element, theirs.element
        if ours.stride == theirs.stride or 1 in (ours.length, theirs.length):
            self._value(element, other, at)
            if isinstance(ours.length, int) and (theirs.length or ours.length) < ours.length:
                self._note(Fault.SHORTER, at, host.size, type_.size, may_be_meant=True)
        elif ours.length == theirs.length or _are_alike(element, other):
            before = len(self.differences)
            self._value(element, other, at)
            if all(one.may_be_meant for one in self.differences[before:]):
                self._note(Fault.ARRAY_STRIDE, at, theirs.stride, ours.stride)
        else:  # The host cuts the same bytes in another way, as when floats fill `float4`s.
            self._nameless(element, at)

    def _matrix(self, matrix: MatrixShape, host: HostType, at: _Cursor) -> None:
        scalar, rows, columns, row_major, stride = matrix
        lines, length = (rows, columns) if row_major else (columns, rows)
        is_alike = isinstance(host.shape, MatrixShape) and host.shape.scalar == scalar
        if not (is_alike or self._scalar(scalar, at)):
            return
        if host.size >= (lines - 1) * stride + length * scalar.size:
            return
        if host.size == rows * columns * scalar.size:
            self._note(Fault.MATRIX_STRIDE, at, length * scalar.size, stride)
        else:
            self._note(Fault.SHORTER, at, host.size, lines * stride, may_be_meant=True)

    def _nameless(self, type_: TypeLayout, at: _Cursor) -> None:
        """With no name to go by, only the start of each member is looked at."""
        is_runtime_array = type_.dimensions and type_.dimensions[0].length is None
        if is_runtime_array and at.offset == self._host.size:
            return  # The host's struct is the head of the buffer, and the elements follow it.
        if at.offset >= self._host.size and self._are_certain(self._host):
            is_apart = bool(type_.dimensions) or key_of(at.path[-1].name) in self._pair.elsewhere
            is_apart |= self._pair.part.is_pushed and self.start > 0
            end, offset = self._host.size + self.start, at.offset + self.start
            self._note(Fault.PAST_END, at, end, offset, may_be_meant=is_apart)
        elif type_.members:
            for member, offset in fields(type_.innermost, at.offset):
                if self._are_certain(member) and key_of(member.name):
                    self._nameless(member.type, _Cursor((*at.path, member), at.host_path, offset))
        elif scalar := _ADDRESS if isinstance(type_.shape, PointerShape) else type_.scalar:
            self._scalar(scalar, at)

    def _scalar(self, scalar: ScalarShape, at: _Cursor, start: int = 0) -> bool:
        """Returns whether the host's bytes serve as this scalar."""
        offset = at.offset + start
        found = self._at(offset)
        if not found:
            if not start:
                place = offset + self.start
                self._note(Fault.UNFILLED, at, place, place, may_be_meant=True)
            return False
        if any(self._serves(one, scalar, offset) for one in found):
            return True
        path, _, shape = found[0]
        assert shape
        # Zero is false in any type, and a `bool` that bytes of padding follow may be zeroed.
        is_lenient = scalar.name == "bool" and shape.size == scalar.size
        last = self._at(offset + scalar.size - 1)
        is_lenient |= shape.name == "bool" and any(not key_of(one.path[-1].name) for one in last)
        is_lenient |= not key_of(path[-1].name)
        # Words under a name of the shader's own are raw storage, which it takes apart itself.
        is_named = bool(at.host_path) and key_of(at.host_path[-1].name) == key_of(at.path[-1].name)
        is_lenient |= scalar.name == "uint" and shape.name != "bool" and not is_named
        self.differences.append(
            Difference(
                Fault.SCALAR, at.path, path, shape.size, scalar.size, is_lenient, (shape, scalar)
            )
        )
        return False

    def _serves(self, found: _Scalar, scalar: ScalarShape, offset: int) -> bool:
        if (shape := found.shape) is None:
            return True
        is_float, wants_float = shape.name.startswith(_FLOATS), scalar.name.startswith(_FLOATS)
        if shape.size == scalar.size:
            # Few host languages have a half, so they keep its bits in an integer.
            return found.start == offset and (is_float == wants_float or shape.size == 2)
        if shape.size > scalar.size:  # A wide integer may be read in halves.
            return not (is_float or wants_float)
        # Narrow values may be packed into an integer, and bytes may hold anything.
        last = self._at(offset + scalar.size - 1)
        return shape.name != "bool" and bool(last) and (not wants_float or shape.size == 1)

    def _at(self, offset: int) -> list[_Scalar]:
        return list(_scalars_at(self._host, offset, 0, ()))


def _is_same(member: Member, offset: int, twin: HostMember | None) -> bool:
    """The usual case, which is told quickly."""
    if twin is None or twin.offset != offset or twin.type.shape != member.type.shape:
        return False
    return not (member.doubt or twin.doubt or twin.type.doubt or twin.bits)


def _means_two_things(
    members: Iterable[tuple[Member, int]], host: HostType, offset: int, twin: HostMember
) -> bool:
    """Whether each side has a name of its own where the other has the one that they share."""
    twins = Twins(host)
    rows = [(member, at, twins.of(member)) for member, at in members]
    matched = {other.name for _, _, other in rows if other}
    theirs = {one.offset for one in host.members if one.name not in matched and key_of(one.name)}
    ours = {at for member, at, other in rows if not other and key_of(member.name)}
    return offset in theirs and twin.offset in ours


def _start_of_range(type_: TypeLayout, host: HostType) -> int:
    """The host may push its struct at the offset of the first member that it has."""
    twins = Twins(host)
    for member, offset in fields(type_):
        if twin := twins.of(member):
            return offset if twin.offset == 0 else 0
    return next((offset for _, offset in fields(type_)), 0)


def _are_alike(element: TypeLayout, host: HostType) -> bool:
    """Whether one element of the host's array is plainly meant for one of the shader's."""
    match element.shape, host.shape:
        case StructShape(members), HostRecord():
            twins = Twins(host)
            return any(twins.of(member) for member in members)
        case VectorShape(_, length), VectorShape(_, other):
            return length == other
        case MatrixShape(), MatrixShape():
            return True
    return False


def _scalars_at(
    host: HostType, offset: int, start: int, path: tuple[HostMember, ...]
) -> Iterator[_Scalar]:
    """Those that hold one byte: none in padding, and several in a union."""
    match host.shape:
        case HostRecord(members):
            for member in members:
                if member.doubt or (member.type.doubt and offset >= start + member.offset):
                    if member.doubt is None or offset >= start + _end_before(member, members):
                        yield _Scalar((*path, member), offset, None)
                    return
                if 0 <= offset - start - member.offset < member.size:
                    inner = member.type._replace(shape=None) if member.bits else member.type
                    yield from _scalars_at(inner, offset, start + member.offset, (*path, member))
        case HostArray(element, _) if element.size:
            yield from _scalars_at(element, offset, offset - (offset - start) % element.size, path)
        case None | HostArray():
            yield _Scalar(path, offset, None)
        case _:
            for at, scalar in host.scalars(start):
                if at <= offset < at + scalar.size:
                    yield _Scalar(path, at, scalar)


def _end_before(member: HostMember, members: tuple[HostMember, ...]) -> int:
    return max((one.end for one in members[: members.index(member)]), default=0)
