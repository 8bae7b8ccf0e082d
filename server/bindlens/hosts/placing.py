"""Placing fields one after another, as C does, and as Rust and C# do when they are asked to."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from bindlens import limits
from bindlens.doubts import DoubtKind
from bindlens.findings import Doubt, Location
from bindlens.hosts.model import HostArray, HostMember, HostRecord, HostType, Written
from bindlens.layout.packing import round_up
from bindlens.layout.types import PointerShape
from bindlens.source.tokens import excerpt

POINTER = HostType(8, 8, PointerShape(""))
_TOO_LARGE = Doubt(DoubtKind.UNREAD, detail="a type that holds itself, or is past the limits")


class Unresolved(Exception):
    """A type or a constant cannot be known."""

    def __init__(self, doubt: Doubt) -> None:
        self.doubt = doubt

    def at(self, place: Location) -> Doubt:
        return self.doubt if self.doubt.place else replace(self.doubt, place=place)


def undefined(name: str) -> Unresolved:
    return Unresolved(Doubt(DoubtKind.UNDEFINED, excerpt(name).strip("`")))


def not_modelled(name: str, place: Location | None = None) -> Doubt:
    return Doubt(DoubtKind.NOT_MODELLED, name, place)


def unknown(doubt: Doubt) -> HostType:
    return HostType(0, doubt=doubt)


def checked_alignment(value: int) -> int:
    if value <= 0 or value & value - 1:
        raise Unresolved(not_modelled(f"an alignment of {value}"))
    return value


def array(element: HostType, length: int) -> HostType:
    if not 0 <= length < 2**32 or element.size % element.alignment:
        raise Unresolved(not_modelled(f"an array of {length} elements of {element.size} bytes"))
    shape = HostArray(element, length)
    return HostType(element.size * length, element.alignment, shape, element.doubt)


class Budget:
    """Bounds the work on one struct, whose types may nest without end."""

    def __init__(self) -> None:
        self._open: list[object] = []
        self._steps = 0

    @contextmanager
    def entering(self, definition: object) -> Iterator[None]:
        self._steps = self._steps + 1 if self._open else 0
        spent = len(self._open) >= limits.NESTING or self._steps > limits.HOST_DEFINITIONS
        if spent or definition in self._open:
            raise Unresolved(_TOO_LARGE)
        self._open.append(definition)
        try:
            yield
        finally:
            self._open.pop()


class Placer:
    """Collects the members of one record. A doubt stays from the member that brings it."""

    def __init__(self, *, union: bool = False, doubt: Doubt | None = None) -> None:
        self.union = union
        self.doubt = doubt
        self.members: list[HostMember] = []
        self.end = 0  # of all that is placed so far
        self.alignment = 1

    def suspect(self, doubt: Doubt | None) -> None:
        self.doubt = self.doubt or doubt

    def reserve(self, size: int, alignment: int, offset: int | None = None) -> int:
        """Take room at `offset`, or else at the next one with this alignment."""
        if offset is None:
            offset = 0 if self.union else round_up(self.end, alignment)
        self.end = max(self.end, offset + size)
        self.alignment = max(self.alignment, alignment)
        return offset

    def add(
        self,
        name: str,
        offset: int,
        kind: HostType,
        written: Written,
        bits: tuple[int, int] | None = None,
    ) -> None:
        # A record's alignment is as doubtful as its last member, but any alignment fits offset 0.
        if offset or not kind.members:
            self.suspect(kind.doubt)
        self.members.append(HostMember(name, offset, kind, written, self.doubt, bits))
        self.suspect(kind.doubt)

    def inline(self, offset: int, record: HostType) -> None:
        """List the members of a base, or of an anonymous record, as this record's own."""
        self.suspect(record.doubt if offset else None)
        for member in record.members:
            self.suspect(member.doubt)
            self.members.append(member._replace(offset=offset + member.offset, doubt=self.doubt))
        self.suspect(record.doubt)

    def finish(self, size: int | None = None) -> HostType:
        flattened = sum(1 + _flattened(member.type) for member in self.members)
        if flattened > limits.FLATTENED_MEMBERS:
            return unknown(_TOO_LARGE)
        size = round_up(self.end, self.alignment) if size is None else size
        shape = HostRecord(tuple(self.members), flattened)
        return HostType(size, self.alignment, shape, self.doubt)


def _flattened(kind: HostType) -> int:
    if isinstance(kind.shape, HostArray):
        return _flattened(kind.shape.element)
    return kind.shape.flattened if isinstance(kind.shape, HostRecord) else 0


def agreed(one: HostType, other: HostType, kind: DoubtKind, name: str) -> HostType:
    """The first layout, with a doubt from the first member that the other places differently."""
    if one == other:
        return one
    if isinstance(one.shape, HostArray) and isinstance(other.shape, HostArray):
        element = agreed(one.shape.element, other.shape.element, kind, name)
        doubt = one.doubt or other.doubt or element.doubt
        if one.size != other.size:
            doubt = doubt or Doubt(kind, name)
        return one._replace(shape=one.shape._replace(element=element), doubt=doubt)
    if not isinstance(one.shape, HostRecord) or not isinstance(other.shape, HostRecord):
        alike = (one.size, one.shape) == (other.size, other.shape)
        return one._replace(
            doubt=one.doubt or other.doubt or (None if alike else Doubt(kind, name))
        )
    members, doubt = [], None
    for index, member in enumerate(one.members):
        twin = other.members[index] if index < len(other.members) else None
        differs = Doubt(kind, member.name, member.written.name_place)
        doubt = doubt or member.doubt or (twin.doubt if twin else None)
        if not twin or (twin[:2], twin.bits) != (member[:2], member.bits):
            doubt = doubt or differs
        inner = agreed(member.type, twin.type, kind, member.name) if twin else member.type
        doubt = doubt or (None if inner.members else inner.doubt)
        members.append(member._replace(type=inner, doubt=doubt))
        doubt = doubt or inner.doubt
    doubt = doubt or one.doubt or other.doubt
    if (one.size, len(one.members)) != (other.size, len(other.members)):
        doubt = doubt or Doubt(kind, name)
    return one._replace(shape=one.shape._replace(members=tuple(members)), doubt=doubt)
