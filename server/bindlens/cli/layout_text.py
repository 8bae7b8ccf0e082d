"""Layouts for people: tables with a column for each target."""

import os
import shutil
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import NamedTuple

from bindlens.cli.places import Places
from bindlens.cli.terminal import (
    Cell,
    Line,
    Styled,
    code,
    column_widths,
    counted,
    relative,
    some,
    table,
)
from bindlens.invocation import Compiler, Language
from bindlens.layout import describe as words
from bindlens.layout.model import Binding, Layout, Member, Role, Use
from bindlens.program.types import Type, Variable, spell
from bindlens.workspace import Report, View

_TYPE_WIDTH = 40
_PIPE_WIDTH = 120
_DOUBTS = 8
_DOUBTFUL = "yellow"
_ABSENT = Styled("-", "dim")
_TYPE = 1  # the column between the names and the targets


class _Row(NamedTuple):
    key: Hashable  # the same for every target
    name: str
    type: str
    value: Styled
    is_here: bool = True  # declared in the file that was asked about
    is_needed: bool = False  # shown wherever it is declared, if its target is checked


_Rows = Callable[[Layout, str], Iterator[_Row]]


def describe(
    report: Report, views: Sequence[View], places: Places, *, everything: bool
) -> Iterator[Line]:
    """Entry points that are laid out alike share their tables."""
    by_entry = defaultdict(list)
    for view in views:
        by_entry[view.command.entry].append(view)
    by_body = defaultdict(list)
    for group in by_entry.values():
        by_body[tuple(map(tuple, _body(group, report.path, places, everything)))].append(group[0])
    for body, firsts in by_body.items():
        yield from _heading(report, firsts)
        yield from body or (["  It binds nothing."], [])


def _heading(report: Report, views: Sequence[View]) -> Iterator[Line]:
    command = views[0].command
    entries = [
        f"{entry.name} ({entry.stage})" if entry.stage else entry.name
        for view in views
        for entry in view.layout.program.entry_points
    ]
    through = f" through {relative(report.includer)}" if report.includer else ""
    yield [Styled(relative(report.path), "bold"), through, f": {some(entries)}" if entries else ""]
    source = f"as {relative(command.source)} says" if command.source else "with guessed flags"
    note = f"{command.invocation.compiler}, {source}"
    if not all(one.checked for one in report.commands):
        checked = {one.invocation.target.label: None for one in report.commands if one.checked}
        note += f"; checked for {' and '.join(checked) or 'no target'}"
    if len(variants := {one.variant for one in report.commands} - {""}) > 1:
        note += f'; --variant "{command.variant}", one of {len(variants)}'
    yield from ([Styled(note, "dim")], [])


def _body(views: Sequence[View], path: str, places: Places, everything: bool) -> Iterator[Line]:
    tables = [_table(title, rows, views, path, everything) for title, rows in _SECTIONS]
    columns = _fitting(views, tables[0][0])
    for rows, left_out in tables:
        filled = [at for at in columns if any(row[at] != _ABSENT for row in rows[1:])]
        if filled and filled[-1] > _TYPE:
            yield from table([[row[at] for at in filled] for row in rows])
            yield from ([Styled(f"  {left_out}", "dim")], []) if left_out else ([],)
        elif left_out:
            yield from ([Styled(f"  {left_out}", "dim")], [])
    shown = columns[-1] - _TYPE
    if others := [view.command.invocation.target.value for view in views[shown:]]:
        yield from ([Styled(f"  --target shows {', '.join(others)}", "dim")], [])
    yield from _doubts(views[:shown], places)


def _table(
    title: str, rows_of: _Rows, views: Sequence[View], path: str, everything: bool
) -> tuple[list[list[Cell]], str]:
    """Its rows, the header first, and a note on those left out."""
    found: dict[Hashable, list[list[_Row]]] = defaultdict(lambda: [[] for _ in views])
    for column, view in enumerate(views):
        for row in rows_of(view.layout, path):
            found[row.key][column].append(row)
    rows: list[list[Cell]] = [[Styled(text, "bold") for text in (title, "Type", *_titles(views))]]
    for columns in found.values():
        first = next(row for column in columns for row in column)
        checked = [c for c, view in zip(columns, views, strict=True) if view.command.checked]
        wanted = any(row.is_needed for column in checked or columns for row in column)
        if everything or wanted or first.is_here:
            rows.append([first.name, Styled(first.type, "dim"), *map(_cell, columns)])
    left_out = len(found) + 1 - len(rows)
    noun = "further resource" if rows_of is _resources else "offset"
    return rows, f"--all shows {counted(left_out, noun)} from other files" if left_out else ""


def _titles(views: Sequence[View]) -> list[str]:
    titles = [view.command.invocation.target.label for view in views]
    return titles if len(set(titles)) == len(titles) else [view.label for view in views]


def _cell(rows: Sequence[_Row]) -> Styled:
    if not rows:
        return _ABSENT
    return Styled(" + ".join(row.value.text for row in rows), rows[0].value.style)


def _fitting(views: Sequence[View], rows: Sequence[Line]) -> list[int]:
    """The columns to show. Targets that are not built go first, but two are worth the types."""
    room = shutil.get_terminal_size((_PIPE_WIDTH, 0)).columns
    widths, columns = column_widths(rows), list(range(len(rows[0])))
    spare = [at for at, view in enumerate(views, _TYPE + 1) if not view.command.checked]
    spare = [at for at in reversed(spare) if at > _TYPE + 1]
    spare.insert(len(spare) - (_TYPE + 2 in spare), _TYPE)
    for column in spare:
        if sum(widths[at] + 2 for at in columns) > room:
            columns.remove(column)
    return columns


def _resources(layout: Layout, path: str) -> Iterator[_Row]:
    for binding in layout.bindings:
        if binding.count == 0:  # slangc lists some slots that take no room
            continue
        slot = words.slot(binding, layout.invocation.target)
        style = _DOUBTFUL if binding.doubt else "green"
        is_unused = _is_unused(binding, layout)
        namespace = binding.root.namespace if binding.root else ()  # dxc's names lack it
        yield _Row(
            (namespace, binding.name, binding.role, binding.entry),
            _name(binding, layout),
            _type(binding.type, layout) if binding.role is Role.DECLARED else binding.role.value,
            Styled(f"unused ({slot})", "dim") if is_unused else Styled(slot, style),
            is_here=_is_in(path, binding.root, layout) or binding.root is None,
            is_needed=not is_unused,
        )


def _is_unused(binding: Binding, layout: Layout) -> bool:
    """Under dxc, the host need not bind it. Other compilers leave it in the layout."""
    is_dxc = layout.invocation.compiler is Compiler.DXC
    return binding.dropped or (is_dxc and layout.usage.of(binding) is Use.NO)


def _name(binding: Binding, layout: Layout) -> str:
    several = len(layout.program.entry_points) > 1
    return f"{binding.entry}: {binding.name}" if binding.entry and several else binding.name


def _offsets(layout: Layout, path: str) -> Iterator[_Row]:
    for buffer in layout.buffers:
        variables = [member.variable for member in buffer.members]
        if buffer.variable and buffer.stride is None:
            variables.append(buffer.variable)
        is_here = any(_is_in(path, variable, layout) for variable in variables)
        size = f"{buffer.size} bytes" if buffer.stride is None else f"stride {buffer.stride}"
        value = Styled(f"{size}?", _DOUBTFUL) if buffer.doubt else Styled(size, "dim")
        key = buffer.name, buffer.entry
        if buffer.members:
            yield _Row(key, buffer.name, _type(buffer.type, layout), value, is_here)
            for row in _members(key, buffer.members, 0, 1, layout):
                yield row._replace(is_here=is_here)


def _members(
    key: Hashable, members: Sequence[Member], base: int, depth: int, layout: Layout
) -> Iterator[_Row]:
    for member in members:
        variable, offset = member.variable, base + member.offset
        text = f"{offset}{'?' * bool(member.doubt)}"
        text += f", stride {member.stride}" if member.stride else ""
        value = Styled(text, _DOUBTFUL if member.doubt else "green")
        own = key, variable.name
        yield _Row(own, "  " * depth + variable.name, _type(variable.type, layout), value)
        yield from _members(own, member.members, offset, depth + 1, layout)


def _varyings(layout: Layout, path: str) -> Iterator[_Row]:
    several = len(layout.program.entry_points) > 1
    for varying in layout.varyings:
        if varying.index is not None or varying.doubt:
            direction = varying.direction.removesuffix("put")
            yield _Row(
                (varying.entry, varying.direction, varying.name),
                f"{varying.entry}: " * several + f"{direction} {varying.name}",
                _type(varying.type, layout)
                + (f" : {varying.semantic}" if varying.semantic else ""),
                Styled(words.location(varying), _DOUBTFUL if varying.doubt else "green"),
            )


def _doubts(views: Sequence[View], places: Places) -> Iterator[Line]:
    causes = {
        doubt.cause: doubt.place and view.layout.program.locate(doubt.place)
        for view in views
        for doubt in view.layout.doubts
    }
    if causes:
        unsure = [view for view in views if not view.layout.certain]
        scope = f" for {' and '.join(_titles(unsure))}" if len(unsure) < len(views) else ""
        yield ["  ", Styled(f"Not certain{scope}.", f"bold {_DOUBTFUL}"), " The layout depends on"]
        for cause, location in list(causes.items())[:_DOUBTS]:
            where = location and places.region(location)
            at = f"  {os.path.basename(where.file)}:{where.line}" if where else ""
            yield ["    ", *code(cause), Styled(at, "dim")]
        if len(causes) > _DOUBTS:
            yield [f"    and {len(causes) - _DOUBTS} more"]
        yield []


def _is_in(path: str, variable: Variable | None, layout: Layout) -> bool:
    return variable is not None and layout.program.locate(variable.span).path == path


def _type(type_: Type | None, layout: Layout) -> str:
    if type_ is None:
        return ""
    text = spell(type_, "glsl" if layout.program.language is Language.GLSL else "hlsl")
    return text if len(text) <= _TYPE_WIDTH else f"{text[: _TYPE_WIDTH - 3]}..."


_SECTIONS: tuple[tuple[str, _Rows], ...] = (
    ("Resource", _resources),
    ("Byte offset", _offsets),
    ("Varying", _varyings),
)
