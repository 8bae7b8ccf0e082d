"""The walk over the members of a buffer or a struct."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from bindlens.layout.types import (
    ArrayShape,
    MatrixShape,
    Member,
    StructShape,
    TypeLayout,
    VectorShape,
)


class Visit(NamedTuple):
    """A member, as the walk reaches it. Within an array, this is the member of element 0."""

    member: Member
    parents: tuple[Member, ...]  # the members that hold it, the outermost first
    offset: int  # from where the walk began
    padding: int  # between it and the next member, or the end of its struct

    @property
    def path(self) -> tuple[str, ...]:
        """The names by which code reaches it, which leave out a base struct."""
        members = *self.parents, self.member
        return tuple(member.name for member in members if not member.declaration.transparent)

    @property
    def unsure(self) -> bool:
        return any(member.doubt for member in (*self.parents, self.member))


def walk(
    type_: TypeLayout, end: int = 0, enter: Callable[[Member], bool] | None = None
) -> Iterator[Visit]:
    """Every member at every depth in the order of declaration, each struct before its fields.

    Padding after the last member is counted up to `end`. If `enter` is given, it chooses the
    members whose own members are visited.
    """

    def visit(own: TypeLayout, end: int, parents: tuple[Member, ...], base: int) -> Iterator[Visit]:
        padding = _padding(own.members, end)
        for member in own.members:
            offset, inner = base + member.offset, member.type
            yield Visit(member, parents, offset, padding[member])
            if inner.members and (enter is None or enter(member)):
                yield from visit(inner, _element_bytes(inner), (*parents, member), offset)

    return visit(type_, end, (), 0)


class DataBytes:
    """Counts the bytes of a type that are not padding. A runtime array has none."""

    def __init__(self) -> None:
        self._known: dict[Member, int] = {}  # Without this, nested structs take exponential time.

    def __call__(self, type_: TypeLayout) -> int:
        match type_.shape:
            case VectorShape(scalar, length):
                return scalar.size * length
            case MatrixShape(scalar, rows, columns):
                return scalar.size * rows * columns
            case ArrayShape(element, length):
                return self(element) * length if isinstance(length, int) else 0
            case StructShape(members):
                return self._of_members(members)
        return type_.size

    def _of_members(self, members: Sequence[Member]) -> int:
        """Bytes that members share, as bit-fields do, count once."""
        total = end = 0
        for member in sorted(members, key=lambda member: member.offset):
            if member not in self._known:
                self._known[member] = self(member.type)
            total += min(self._known[member], max(member.end - end, 0))
            end = max(end, member.end)
        return total


def _element_bytes(type_: TypeLayout) -> int:
    """The room that one struct has, in an array of any number of dimensions or by itself."""
    return type_.dimensions[-1].stride if type_.dimensions else type_.size


def _padding(members: Sequence[Member], end: int) -> dict[Member, int]:
    """Padding that is in doubt counts as none."""
    padding, unsure = {}, False
    for member in sorted(members, key=lambda member: member.offset)[::-1]:
        padding[member] = 0 if unsure or member.doubt else max(end - member.end, 0)
        end, unsure = member.offset, member.doubt is not None
    return padding
