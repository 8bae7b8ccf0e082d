"""A buffer's bytes as consecutive runs, each a value or padding."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from bindlens.analysis import Analysis
from bindlens.checks.hosts import table
from bindlens.findings import Location
from bindlens.layout import describe
from bindlens.layout.members import DataBytes, walk
from bindlens.layout.model import Buffer, Status
from bindlens.layout.types import (
    ArrayShape,
    MatrixShape,
    Member,
    ScalarShape,
    StructShape,
    TypeLayout,
    VectorShape,
)
from bindlens.workspace.model import Paired

_ELEMENTS = 4  # of an array that are drawn one by one
_MAX_RUNS = 1000

_Path = tuple[Member, ...]


@dataclass(frozen=True, slots=True)
class HostRun:
    """The member of a host struct that fills a run."""

    name: str
    type: str
    offset: int  # counted like the run's
    size: int
    differs: bool


@dataclass(frozen=True, slots=True)
class Host:
    """A struct that fills a buffer, or a part of it."""

    name: str
    location: Location
    verdict: str
    differs: bool


@dataclass(frozen=True, slots=True)
class Run:
    name: str | None  # None for padding
    type: str
    offset: int
    size: int
    unsure: bool = False
    location: Location | None = None
    padding: int = 0  # within the run
    # Of the vectors of a matrix, or of the elements that one run stands for.
    count: int = 1
    stride: int | None = None
    width: int | None = None  # the data in each of them, if it is all at the start
    pointee: str | None = None
    host: HostRun | None = None  # in an array, only for the first element


@dataclass(frozen=True, slots=True)
class Tail:
    """The runtime array that ends a buffer. The runs show its first element."""

    name: str
    offset: int
    stride: int
    padding: int  # in each element


@dataclass(frozen=True, slots=True)
class Bytes:
    name: str
    packing: str
    size: int
    stride: int | None
    runs: tuple[Run, ...]
    location: Location | None
    id: str
    entry: str
    slot: str
    unused: bool
    unsure: bool
    padding: int | None
    tail: Tail | None
    pointers: tuple[str, ...] | None
    hosts: tuple[Host, ...] = ()


def bytes_of(buffer: Buffer, analysis: Analysis, pairs: Sequence[Paired] = ()) -> Bytes:
    layout, data = analysis.layout, DataBytes()
    binding, tail = layout.binding_of(buffer), _tail(buffer, data)
    fixed = tail.offset if tail else buffer.stride or buffer.size
    # Of several structs for one part, the map has room for one: that which differs, if any does.
    own = sorted(
        (p for p in pairs if p.pair.part.buffer is buffer), key=lambda p: not p.comparison.agrees
    )
    own = list({one.pair.part.path: one for one in own}.values())
    twins = {
        (*pair.part.path, *row.path): row
        for _, pair, comparison in own
        for row in table.twins(pair, comparison)
    }
    values = _Values(analysis, data, twins).of(buffer.type, "", 0, ())
    return Bytes(
        buffer.id.path,
        buffer.packing,
        buffer.size,
        buffer.stride,
        _with_padding(values, 0 if buffer.doubt else fixed + (tail.stride if tail else 0)),
        analysis.locate(buffer.declaration.span) if buffer.declaration else None,
        id=str(buffer.id),
        entry=buffer.entry.path if buffer.entry else "",
        slot=describe.slot(binding, layout.invocation.target) if binding else "",
        unused=binding is not None and analysis.status(binding) is Status.UNUSED,
        unsure=buffer.doubt is not None,
        padding=None if buffer.doubt else max(fixed - data(buffer.type), 0),
        tail=tail,
        pointers=None if buffer.pointers is None else tuple(one.name for one in buffer.pointers),
        hosts=tuple(
            Host(p.struct.name, p.struct.place, table.verdict(p, c), not c.agrees)
            for _, p, c in own
        ),
    )


def _tail(buffer: Buffer, data: DataBytes) -> Tail | None:
    for visit in walk(buffer.type, enter=Member.is_struct):
        array = visit.member.type.shape
        if isinstance(array, ArrayShape) and array.length is None:
            padding = array.stride - data(array.element)
            return Tail(".".join(visit.path), visit.offset, array.stride, padding)
    return None


def _with_padding(all_values: Iterator[Run], total: int) -> tuple[Run, ...]:
    values = list(islice(all_values, _MAX_RUNS))
    runs, end = [], 0
    for value in sorted(values, key=lambda run: run.offset):
        if value.offset > end and not value.unsure:
            runs.append(Run(None, "", end, value.offset - end))
        runs.append(value)
        end = max(end, value.offset + value.size)
    if total > end:
        runs.append(Run(None if len(values) < _MAX_RUNS else "…", "", end, total - end))
    return tuple(runs)


@dataclass(frozen=True, slots=True)
class _Values:
    """Finds the runs that are not padding. `path` has the members that lead to each."""

    analysis: Analysis
    data: DataBytes
    twins: dict[_Path, table.Row]  # Each is taken out when its first run is made.

    def of(self, type_: TypeLayout, name: str, offset: int, path: _Path) -> Iterator[Run]:
        match type_.shape:
            case StructShape(members) if members:
                for member in members:
                    own = "" if member.declaration.transparent else member.name
                    inner = ".".join(filter(None, (name, own)))
                    yield from self.of(member.type, inner, offset + member.offset, (*path, member))
            case ArrayShape() as array:
                yield from self._elements(array, type_.size, name, offset, path)
            case MatrixShape(scalar, rows, columns, row_major, stride):
                count, length = (rows, columns) if row_major else (columns, rows)
                run = self._run(type_, name, offset, path)
                yield replace(run, count=count, stride=stride, width=length * scalar.size)
            case _:
                yield self._run(type_, name, offset, path)

    def _elements(
        self, array: ArrayShape, size: int, name: str, offset: int, path: _Path
    ) -> Iterator[Run]:
        """The first elements one by one, to show their padding, and the rest as one run."""
        element, stride = array.element, array.stride
        length = array.length if isinstance(array.length, int) else 1
        is_compound = isinstance(element.shape, StructShape | ArrayShape)
        shown = length if length <= (2 if is_compound else _ELEMENTS) else 1
        for at in range(shown):
            yield from self.of(element, f"{name}[{at}]", offset + at * stride, path)
        if shown < length:
            run = self._run(element, f"{name}[1-{length - 1}]", offset + stride, path)
            count, size = length - 1, size - stride
            padding = 0 if element.doubt else size - count * self.data(element)
            yield replace(run, size=size, padding=padding, count=count, stride=stride)

    def _run(self, type_: TypeLayout, name: str, offset: int, path: _Path) -> Run:
        location = self.analysis.locate(path[-1].declaration.span) if path else None
        unsure = any(member.doubt for member in path)
        data = type_.size if type_.doubt else self.data(type_)
        width = data if isinstance(type_.shape, ScalarShape | VectorShape) else None
        pointee = self.analysis.layout.pointee_of(path[-1].declaration) if path else None
        run = Run(name, type_.name, offset, type_.size, unsure, location, type_.size - data)
        run = replace(run, width=width, pointee=str(pointee.id) if pointee else None)
        row = self.twins.pop(
            tuple(m for m in path if not (m.declaration.transparent and m.is_struct())), None
        )
        if row and (twin := row.host) and not twin.doubt:
            start = offset + row.host_offset - row.offset
            return replace(
                run, host=HostRun(twin.name, twin.written.type, start, twin.size, row.differs)
            )
        return run
