"""A file's outline: its resources, buffers and entry points, each with its slots."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from enum import Enum, auto
from typing import NamedTuple

from bindlens.analysis import Analysis
from bindlens.findings import Location
from bindlens.ide import members, wording
from bindlens.layout import describe
from bindlens.layout.declaration import Declaration
from bindlens.layout.model import Binding
from bindlens.layout.reflect import declared
from bindlens.program.types import Variable, struct_of


class SymbolKind(Enum):
    VARIABLE = auto()
    BUFFER = auto()
    MEMBER = auto()
    ENTRY_POINT = auto()


class Symbol(NamedTuple):
    name: str
    kind: SymbolKind
    detail: str
    location: Location  # of the name
    extent: Location  # holds the name, and every child
    children: tuple["Symbol", ...] = ()


def symbols(analysis: Analysis, path: str) -> list[Symbol]:
    program, details = analysis.program, _details(analysis)

    def symbol(
        name: str, kind: SymbolKind, detail: str, at: Location, inner: Iterable[Variable]
    ) -> Symbol:
        children = tuple(of_variables(inner, SymbolKind.MEMBER))
        start = min([at.start, *(child.extent.start for child in children)])
        end = max([at.end, *(child.extent.end for child in children)])
        return Symbol(name, kind, detail, at, Location(path, start, end), children)

    def of_variables(variables: Iterable[Variable], kind: SymbolKind) -> Iterator[Symbol]:
        for variable in variables:
            # GLSL's `layout(local_size_x_id = 0) in;` has no name, which editors refuse.
            detail = details.get(declared(variable)) if variable.name else None
            if detail is not None and (at := program.locate(variable.span)).path == path:
                struct = struct_of(variable.type) if variable.transparent else None
                own_kind = SymbolKind.BUFFER if struct else kind
                yield symbol(variable.name, own_kind, detail, at, struct.fields if struct else ())

    found = list(of_variables(program.globals, SymbolKind.VARIABLE))
    for entry in program.entry_points:
        if (at := program.locate(entry.function.span)).path == path:
            found.append(
                symbol(entry.name, SymbolKind.ENTRY_POINT, entry.stage or "", at, entry.parameters)
            )
    return sorted(found, key=lambda one: one.location)


def _details(analysis: Analysis) -> dict[Declaration, str]:
    layout = analysis.layout
    details = {
        member.declaration: f"offset {describe.number(member.offset, member.doubt)}"
        for buffer in members.distinct_buffers(layout)
        for member in buffer.members
    }
    details |= {varying.declaration: describe.location(varying) for varying in layout.varyings}
    held: dict[Declaration, list[Binding]] = defaultdict(list)
    for binding in layout.held_bindings:
        for variable in {binding.root, binding.declaration}:
            if variable:
                held[variable].append(binding)
    for variable, bindings in held.items():
        details[variable] = wording.summary(bindings, analysis)
    return details
