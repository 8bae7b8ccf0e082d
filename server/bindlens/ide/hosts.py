"""Host structs in the editor: their offsets beside the shader's, and the way across."""

import os
from collections.abc import Iterator, Sequence

from bindlens.checks.hosts import table
from bindlens.findings import Location
from bindlens.hosts import HostType
from bindlens.ide.hover import Hover
from bindlens.ide.page import Page
from bindlens.layout import describe
from bindlens.layout.types import StructShape
from bindlens.workspace.model import Paired

_MOST_TABLES = 3


def hover(pairs: Sequence[Paired], at: Location, below: Hover | None = None) -> Hover | None:
    """On the name of a paired struct or of a member. Other hovers are left to the host's tools."""
    tables: dict[tuple[tuple[str, ...], ...], list[Paired]] = {}
    place = None
    for one in pairs:
        if found := next((name for name in _host_names(one) if _holds(name, at)), None):
            tables.setdefault(tuple(_rows(one)), []).append(one)
            place = found
    if place is None:
        return below
    page = below.page if below else Page()
    for rows, alike in list(tables.items())[:_MOST_TABLES]:
        _, pair, comparison = alike[0]
        shaders = dict.fromkeys(
            os.path.basename(one.view.layout.invocation.files[0]) for one in alike
        )
        more = f" and {len(shaders) - 1} more" if len(shaders) > 1 else ""
        targets = ", ".join(dict.fromkeys(one.view.layout.invocation.target.label for one in alike))
        page.prose(
            f"`{pair.struct.name}` fills `{pair.part.name}` in `{next(iter(shaders))}`{more} "
            f"({targets}, {pair.part.buffer.packing}): {table.verdict(pair, comparison)}"
        )
        page.table(rows)
        page.prose(table.evidence(pair))
    return Hover(place, page)


def counterparts(pairs: Sequence[Paired], at: Location) -> list[Location]:
    """From a struct or a member on either side to the other."""
    found = (
        other
        for one in pairs
        for sides in _sides(one)
        for own, other in (sides, sides[::-1])
        if _holds(own, at) and own != other
    )
    return list(dict.fromkeys(found))


def _holds(name: Location, at: Location) -> bool:
    return name.path == at.path and name.start <= at.start <= name.end


def _host_names(paired: Paired) -> Iterator[Location]:
    struct = paired.pair.struct
    yield struct.place
    if isinstance(struct.layout, HostType):
        yield from (member.written.name_place for member in struct.layout.members)


def _sides(paired: Paired) -> Iterator[tuple[Location, Location]]:
    view, pair, comparison = paired
    part, shape, locate = pair.part, pair.part.type.shape, view.analysis.locate
    declaration = part.path[-1].declaration if part.path else part.buffer.declaration
    spans = (
        shape.span if isinstance(shape, StructShape) else None,
        declaration and declaration.span,
    )
    yield from ((pair.struct.place, locate(span)) for span in spans if span)
    for row in table.twins(pair, comparison):
        if row.host and row.host.written.name_place.path == pair.struct.place.path:
            yield row.host.written.name_place, locate(row.path[-1].declaration.span)


def _rows(paired: Paired) -> Iterator[tuple[str, ...]]:
    """Each of the host's members beside its twin, and then what only the shader has."""
    _, pair, comparison = paired
    if not isinstance(layout := pair.struct.layout, HostType):
        return
    twins = [row for row in table.twins(pair, comparison) if len(row.path) == 1]
    by_name = {row.host.name: row for row in twins if row.host}
    yield "", "host: offset  size", "shader: offset  size"
    for member in layout.members:
        own = _bytes(member.offset + comparison.start, member.size, member.doubt is not None, 12)
        name = f"{member.written.type} {member.name}"
        yield (
            (name, own, *_shader_cells(by_name[member.name]))
            if member.name in by_name
            else (name, own)
        )
    yield from ((row.path[0].name, "", *_shader_cells(row)) for row in twins if not row.host)
    size, stride = describe.number(layout.size, layout.doubt is not None), pair.part.stride
    yield "(size)", f"{size:>18}", f"{f'stride {stride}' if stride else pair.part.type.size:>20}"


def _shader_cells(row: table.Row) -> tuple[str, str]:
    member = row.path[-1]
    return _bytes(row.offset, member.size, member.doubt is not None, 14), "differs" * row.differs


def _bytes(offset: int, size: int, unsure: bool, width: int) -> str:
    return f"{describe.number(offset, unsure):>{width}}{describe.number(size, unsure):>6}"
