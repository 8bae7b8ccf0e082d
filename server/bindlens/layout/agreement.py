"""Where two declarations of the same bytes disagree.

Bytes are compared, not spellings: one declaration may stop early, rename a member, or write a
vector as its components.
"""

from collections.abc import Iterator, Sequence
from enum import Enum, auto
from typing import NamedTuple

from bindlens.layout.declaration import Declaration
from bindlens.layout.members import walk
from bindlens.layout.ranges import overlaps
from bindlens.layout.types import MatrixShape, TypeLayout


class Value(NamedTuple):
    """A member other than a single struct. Within an array of structs, it is that of element 0."""

    declaration: Declaration
    path: tuple[str, ...]
    type: TypeLayout
    start: int

    @property
    def end(self) -> int:
        """An array without a length counts one element."""
        return self.start + (self.type.size or self.type.stride or 0)

    @property
    def scalar(self) -> str:
        """With those that the host writes alike under one name."""
        name = (self.type.scalar or self.type.innermost).name
        return "int" if name in ("uint", "bool") else name


class Disagreement(Enum):
    OFFSET = auto()  # These four are between members of one name.
    TYPE = auto()
    STRIDE = auto()
    ORDER = auto()  # of a matrix
    OVERLAP = auto()  # Members of different names share bytes, and cannot be the same thing.


class Conflict(NamedTuple):
    kind: Disagreement
    first: Value
    second: Value


def values(type_: TypeLayout) -> Iterator[Value]:
    """Without those whose place is in doubt."""
    for visit in walk(type_):
        if not (visit.unsure or visit.member.is_struct()):
            yield Value(visit.member.declaration, visit.path, visit.member.type, visit.offset)


def conflicts(first: TypeLayout, second: TypeLayout) -> Iterator[Conflict]:
    """Those between members of one name come first, since they tell the most."""
    if _are_alike(first, second):
        return
    theirs, ours = list(values(first)), list(values(second))
    by_path = {value.path: value for value in theirs}
    for value in ours:
        if (namesake := by_path.get(value.path)) and (kind := _between_namesakes(namesake, value)):
            yield Conflict(kind, namesake, value)
    sides = [[value for value in side if value.type.scalar] for side in (theirs, ours)]
    edges = [_edges(side) for side in sides]
    runs = (
        (value.start, value.end - value.start, (at, value))
        for at, side in enumerate(sides)
        for value in side
    )
    for pair in overlaps(runs):
        (at, one), (other_at, other) = sorted(pair, key=lambda run: run[0])
        if at == other_at or one.path == other.path:
            continue
        is_split = edges[1] >= {one.start, one.end} or edges[0] >= {other.start, other.end}
        if one.scalar != other.scalar or not (is_split or _is_same_run(one, other)):
            yield Conflict(Disagreement.OVERLAP, one, other)


def _are_alike(one: TypeLayout, other: TypeLayout) -> bool:
    """The usual case of a shared header, decided without a walk."""
    if one is other:
        return True
    if not (one.members or other.members):
        return one == other
    return (one.stride, len(one.members)) == (other.stride, len(other.members)) and all(
        (a.name, a.offset) == (b.name, b.offset) and _are_alike(a.type, b.type)
        for a, b in zip(one.members, other.members, strict=True)
    )


def _between_namesakes(one: Value, other: Value) -> Disagreement | None:
    if one.start != other.start:
        return Disagreement.OFFSET
    if one.type.scalar and other.type.scalar and one.scalar != other.scalar:
        return Disagreement.TYPE
    if one.type.stride and other.type.stride and one.type.stride != other.type.stride:
        return Disagreement.STRIDE
    a, b = one.type.innermost.shape, other.type.innermost.shape
    if isinstance(a, MatrixShape) and isinstance(b, MatrixShape):
        if a.row_major != b.row_major:
            return Disagreement.ORDER
        return Disagreement.TYPE if a.stride != b.stride else None
    return None


def _edges(side: Sequence[Value]) -> set[int]:
    """The bytes at which a value starts or ends."""
    return {edge for value in side for edge in (value.start, value.end)}


def _is_same_run(one: Value, other: Value) -> bool:
    """Arrays that start together with one stride differ only in how many elements they name."""
    return one.start == other.start and one.type.stride == other.type.stride is not None
