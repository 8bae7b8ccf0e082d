"""A buffer's bytes as consecutive runs, each a value or padding."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from bindlens.findings import Location
from bindlens.ide import wording
from bindlens.layout.model import Buffer, Layout, Member
from bindlens.program.types import Array, Scalar, Type, Vector

_ELEMENTS = 4  # of an array that are drawn one by one
_MAX_RUNS = 1000


@dataclass(frozen=True, slots=True)
class Run:
    name: str | None  # None for padding
    type: str
    offset: int
    size: int
    unsure: bool = False
    location: Location | None = None


@dataclass(frozen=True, slots=True)
class Bytes:
    name: str
    packing: str
    size: int
    stride: int | None
    runs: tuple[Run, ...]
    location: Location | None


def bytes_of(buffer: Buffer, layout: Layout) -> Bytes:
    values = list(islice(_values(buffer.members, "", 0, layout), _MAX_RUNS))
    runs, end = [], 0
    for value in sorted(values, key=lambda run: run.offset):
        if value.offset > end and not value.unsure:
            runs.append(Run(None, "", end, value.offset - end))
        runs.append(value)
        end = max(end, value.offset + value.size)
    total = buffer.stride or buffer.size
    if total > end and not buffer.doubt:
        rest = Run(None if len(values) < _MAX_RUNS else "…", "", end, total - end)
        runs.append(rest)
    location = layout.program.locate(buffer.variable.span) if buffer.variable else None
    return Bytes(buffer.name, buffer.packing, buffer.size, buffer.stride, tuple(runs), location)


def _values(members: Sequence[Member], path: str, base: int, layout: Layout) -> Iterator[Run]:
    for member in members:
        name, offset, type_ = (
            path + member.variable.name,
            base + member.offset,
            member.variable.type,
        )
        if isinstance(type_, Array) and member.stride and not isinstance(type_.element, Array):
            yield from _elements(member, type_, name, offset, layout)
        elif member.members and not isinstance(type_, Array):
            inner = path if member.variable.transparent else f"{name}."
            yield from _values(member.members, inner, offset, layout)
        else:
            yield _value(member, name, type_, offset, member.size, layout)


def _elements(
    member: Member, array: Array, name: str, offset: int, layout: Layout
) -> Iterator[Run]:
    """The first elements one by one, to show their padding, and the rest as one run."""
    stride, element = member.stride or 0, array.element
    length = array.length if isinstance(array.length, int) else 1
    shown = length if length <= (2 if member.members else _ELEMENTS) else 1
    for at in range(shown):
        start = offset + at * stride
        if member.members:
            yield from _values(member.members, f"{name}[{at}].", start, layout)
        else:
            last = member.size - (length - 1) * stride if member.size else stride
            yield _value(member, f"{name}[{at}]", element, start, _size(element, last), layout)
    if shown < length:
        yield _value(
            member,
            f"{name}[1-{length - 1}]",
            element,
            offset + stride,
            member.size - stride,
            layout,
        )


def _size(element: Type, at_most: int) -> int:
    """A layout gives an array's stride, but not how much of it an element fills."""
    scalar, count = (
        (element.element, element.length) if isinstance(element, Vector) else (element, 1)
    )
    if isinstance(scalar, Scalar) and scalar.size >= 4:  # smaller ones may be stored more widely
        return min(scalar.size * count, at_most)
    return at_most


def _value(member: Member, name: str, type_: Type, offset: int, size: int, layout: Layout) -> Run:
    location = layout.program.locate(member.variable.span)
    return Run(name, wording.type_name(type_, layout), offset, size, bool(member.doubt), location)
