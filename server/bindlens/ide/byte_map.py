"""A buffer's bytes as consecutive runs, each a value or padding."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from bindlens.analysis import Analysis
from bindlens.findings import Location
from bindlens.layout.members import walk
from bindlens.layout.model import Buffer
from bindlens.layout.types import ArrayShape, Member, TypeLayout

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


def bytes_of(buffer: Buffer, analysis: Analysis) -> Bytes:
    values = list(islice(_values(buffer.type, "", 0, analysis), _MAX_RUNS))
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
    location = analysis.locate(buffer.declaration.span) if buffer.declaration else None
    return Bytes(buffer.id.path, buffer.packing, buffer.size, buffer.stride, tuple(runs), location)


def _values(struct: TypeLayout, prefix: str, base: int, analysis: Analysis) -> Iterator[Run]:
    for visit in walk(struct, enter=Member.is_struct):
        member, type_ = visit.member, visit.member.type
        name, offset = prefix + ".".join(visit.path), base + visit.offset
        if isinstance(type_.shape, ArrayShape) and len(type_.dimensions) == 1:
            yield from _elements(member, type_.shape, name, offset, analysis)
        elif not (member.is_struct() and type_.members):
            yield _value(member, name, type_.name, offset, type_.size, analysis)


def _elements(
    member: Member, array: ArrayShape, name: str, offset: int, analysis: Analysis
) -> Iterator[Run]:
    """The first elements one by one, to show their padding, and the rest as one run."""
    element, stride = array.element, array.stride
    length = array.length if isinstance(array.length, int) else 1
    shown = length if length <= (2 if element.members else _ELEMENTS) else 1
    for at in range(shown):
        start = offset + at * stride
        if element.members:
            yield from _values(element, f"{name}[{at}].", start, analysis)
        else:
            yield _value(member, f"{name}[{at}]", element.name, start, element.size, analysis)
    if shown < length:
        rest = f"{name}[1-{length - 1}]"
        yield _value(member, rest, element.name, offset + stride, member.size - stride, analysis)


def _value(
    member: Member, name: str, type_: str, offset: int, size: int, analysis: Analysis
) -> Run:
    location = analysis.locate(member.declaration.span)
    return Run(name, type_, offset, size, bool(member.doubt), location)
