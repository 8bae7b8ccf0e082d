"""The tables of a hover. Each takes what every view has of one thing."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice

from bindlens.ide import wording
from bindlens.ide.page import Page
from bindlens.layout import describe
from bindlens.layout.members import Visit
from bindlens.layout.model import Binding, Buffer, Role, Varying, Why
from bindlens.layout.types import TypeLayout
from bindlens.workspace import View

Rows = list[list[str]]
_MAX_MEMBERS = 2000  # that are compared between targets


def slots(held: Sequence[tuple[View, Sequence[Binding]]]) -> Rows:
    """For one resource, a row for each target. For several, a column for each."""
    names = dict.fromkeys(binding.id.path for _, bindings in held for binding in bindings)
    if len(names) == 1:
        return [row for view, bindings in held for row in _slot_rows(view, bindings)]
    cells: dict[str, list[list[Binding]]] = {name: [[] for _ in held] for name in names}
    for column, (_, bindings) in enumerate(held):
        for binding in bindings:
            cells[binding.id.path][column].append(binding)
    rows = [["", *(view.label for view, _ in held)]]
    for name, columns in cells.items():
        rows.append([name, *(_cell(view, c) for (view, _), c in zip(held, columns, strict=True))])
    return rows


def _slot_rows(view: View, bindings: Sequence[Binding]) -> Iterator[list[str]]:
    target = view.layout.invocation.target
    if not bindings:
        yield [view.label, "no slot of its own"]
    for at, binding in enumerate(bindings):
        note = "counter" if binding.role is Role.COUNTER else describe.descriptor(binding, target)
        unused = "unused" if wording.is_unused([binding], view.analysis) else ""
        slot = describe.slot(binding, target) + describe.other_values(binding.doubt)
        yield ["" if at else view.label, slot, note, unused]


def _cell(view: View, bindings: Sequence[Binding]) -> str:
    return wording.summary(bindings, view.analysis) if bindings else "-"


def varyings(found: Sequence[tuple[View, Sequence[Varying]]]) -> Rows:
    """With a column for each target that numbers them."""
    numbered = [(view, own) for view, own in found if any(map(_is_placed, own))]
    rows: dict[tuple[str, ...], list[str]] = {}
    for view, own in found:
        for one in own:
            declaration = _declaration(one.type, one.name, view)
            start = [one.direction.removesuffix("put"), declaration, one.semantic or ""]
            rows.setdefault(_key(one), start + ["-"] * len(numbered))
    for column, (_, own) in enumerate(numbered, 3):
        for one in own:
            if _is_placed(one) or one.doubt:
                rows[_key(one)][column] = describe.location(one) + describe.other_values(one.doubt)
    header = [["", "", "", *(view.label for view, _ in numbered)]] if numbered else []
    return header + list(rows.values())


def _is_placed(varying: Varying) -> bool:
    return varying.index is not None or varying.reason.why is Why.HOST


def _key(varying: Varying) -> tuple[str, ...]:
    return varying.entry.id, varying.direction, varying.rate, varying.name


def offsets(view: View, places: Sequence[tuple[Buffer, Visit]]) -> Iterator[list[str]]:
    """Where one member is, in each buffer that holds it."""
    for at, (buffer, visit) in enumerate(places):
        member = visit.member
        size = f"{describe.number(member.size, visit.unsure)} bytes"
        size += f", stride {member.type.stride}" if member.type.stride else ""
        size += f", then {visit.padding} of padding" if visit.padding else ""
        holder = view.layout.binding_of(buffer)
        slot = f" ({describe.slot(holder, view.layout.invocation.target)})" if holder else ""
        offset = f"offset {describe.number(visit.offset, visit.unsure)}"
        offset += describe.other_values(member.doubt)
        yield ["" if at else view.label, offset, size, f"in {buffer.id.path}{slot}"]


_Cells = dict[tuple[str, ...], str]  # by the path of a member


@dataclass(slots=True)
class _PackingColumn:
    """One packing of a buffer, and who uses it."""

    buffer: Buffer
    cells: _Cells
    labels: dict[str, None] = field(default_factory=dict)
    packings: dict[str, None] = field(default_factory=dict)


def add_bytes(page: Page, packed: Sequence[tuple[View, Sequence[Buffer]]]) -> bool:
    """The members, with a column for each way in which they are packed. False if there are none."""
    ways: dict[object, _PackingColumn] = {}
    names: _Cells = {}
    for view, buffers in packed:
        for buffer in buffers:
            cells: _Cells = {}
            for path, name, cell in _member_rows(buffer, view):
                names.setdefault(path, name)
                cells[path] = cell
            if cells or buffer.stride:
                way = ways.setdefault(
                    (_total(buffer), *cells.items()), _PackingColumn(buffer, cells)
                )
                way.labels[view.label] = way.packings[buffer.packing] = None
    columns = list(ways.values())
    if columns:
        page.table(_byte_rows(columns, names))
    for cause in dict.fromkeys(way.buffer.doubt.cause for way in columns if way.buffer.doubt):
        page.prose(f"the bytes depend on {cause}")
    return bool(columns)


def _member_rows(buffer: Buffer, view: View) -> Iterator[tuple[tuple[str, ...], str, str]]:
    for visit in sorted(islice(buffer.walk(), _MAX_MEMBERS), key=_by_offset):
        member, path = visit.member, visit.path
        if member.declaration.transparent:  # A base struct's members count as its heir's.
            continue
        indent = "  " * (len(path) - 1)
        offset, size = (describe.number(n, visit.unsure) for n in (visit.offset, member.size))
        name = indent + _declaration(member.type, member.name, view)
        yield path, name, f"{offset:>6}{size:>6}{visit.padding or '':>5}"
        if member.type.stride:
            yield (*path, "[]"), f"{indent}  (stride)", f"{member.type.stride:>12}"


def _by_offset(visit: Visit) -> list[int]:
    return [member.offset for member in (*visit.parents, visit.member)]


def _declaration(type_: TypeLayout, name: str, view: View) -> str:
    return describe.declaration(type_.name, type_.innermost.name, name, view.layout.language)


def _byte_rows(ways: Sequence[_PackingColumn], names: _Cells) -> Rows:
    # The totals lead, so that they survive when a long table is cut short.
    rows = [["", *(wording.labels(way.labels) for way in ways)]] if len(ways) > 1 else []
    rows.append(["packing", *(", ".join(way.packings) for way in ways)])
    rows.append(["size", *(_total(way.buffer) for way in ways)])
    if names:
        rows.append(["", *("offset  size  pad" for _ in ways)])
    return rows + [
        [name, *(way.cells.get(path, "") for way in ways)] for path, name in names.items()
    ]


def _total(buffer: Buffer) -> str:
    mark = "?" if buffer.doubt else ""
    stride = "" if buffer.stride is None else f", stride {buffer.stride}{mark}"
    return f"{buffer.size}{mark} bytes{stride}"
