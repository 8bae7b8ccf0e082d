"""Layouts for people: tables with a column for each target."""

import os
import shutil
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from bindlens.analysis import Analysis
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
from bindlens.layout import describe as words
from bindlens.layout.declaration import Declaration, EntryPoint
from bindlens.layout.model import Buffer, Layout, Role, Status, Why
from bindlens.workspace import Report, View

_TYPE_WIDTH = 40
_PIPE_WIDTH = 120
_DOUBTS = _SOURCES = 8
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
    group: Hashable = None  # Its rows stay together, even if the first target lacks some.


_Rows = Callable[[Analysis, str], Iterator[_Row]]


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
        alike = [view for first in firsts for view in by_entry[first.command.entry]]
        yield from (*_sources(alike, everything=everything), [])
        yield from body or (["  It binds nothing."], [])


def _heading(report: Report, views: Sequence[View]) -> Iterator[Line]:
    command = views[0].command
    entries = [
        f"{entry.path} ({entry.stage})" if entry.stage else entry.path
        for view in views
        for entry in view.layout.entry_points
    ]
    through = f" through {relative(report.includer)}" if report.includer else ""
    yield [Styled(relative(report.path), "bold"), through, f": {some(entries)}" if entries else ""]
    source = f"as {relative(command.source)} says" if command.source else "with guessed flags"
    if not command.source and any(one.origins for one in report.commands):
        source = "with flags that are partly guessed"
    note = f"{command.invocation.compiler}, {source}"
    if not all(one.checked for one in report.commands):
        checked = {one.invocation.target.label: None for one in report.commands if one.checked}
        note += f"; checked for {' and '.join(checked) or 'no target'}"
    variants = {one.variant for one in report.commands} - {""}
    if len(variants) > 1 and not command.variant:
        note += f'; {len(variants)} variants, such as --variant "{min(variants)}"'
    elif len(variants) > 1:
        note += f'; --variant "{command.variant}", one of {len(variants)}'
    yield [Styled(note, "dim")]


def _sources(views: Sequence[View], *, everything: bool) -> Iterator[Line]:
    """Where the flags come from, unless the heading has said all that there is to say."""
    targets = defaultdict(list)
    for view in views:
        for source in view.command.sources():
            targets[source].append(view.command.invocation.target.label)
    if len(targets) == 1 and views[0].command.source and not everything:
        return
    for source, labels in islice(targets.items(), None if everything else _SOURCES):
        only = f" ({', '.join(dict.fromkeys(labels))})" if len(labels) < len(views) else ""
        place = f"{relative(source.path)}:{source.line + 1}"
        yield [Styled(f"  {place}: {source.flag}{only}", "dim")]
    if len(targets) > _SOURCES and not everything:
        yield [Styled("  --all shows where the other flags come from.", "dim")]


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
    groups: dict[Hashable, dict[Hashable, list[list[_Row]]]] = defaultdict(dict)
    for column, view in enumerate(views):
        for row in rows_of(view.analysis, path):
            groups[row.group].setdefault(row.key, [[] for _ in views])[column].append(row)
    found = [columns for group in groups.values() for columns in group.values()]
    rows: list[list[Cell]] = [[Styled(text, "bold") for text in (title, "Type", *_titles(views))]]
    for columns in found:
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


def _resources(analysis: Analysis, path: str) -> Iterator[_Row]:
    layout = analysis.layout
    for binding in layout.held_bindings:
        slot = words.slot(binding, layout.invocation.target)
        is_unused = analysis.status(binding) is Status.UNUSED
        buffer = layout.buffer_of(binding)
        notes = (
            "unused" if is_unused else "",
            words.descriptor(binding, layout.invocation.target),
            _size(buffer) if buffer else "",
        )
        text = f"{slot} ({', '.join(filter(None, notes))})" if any(notes) else slot
        text += words.other_values(binding.doubt)
        value = Styled(text, _DOUBTFUL if binding.doubt else "dim" if is_unused else "green")
        is_declared = binding.type is not None and binding.role is Role.DECLARED
        yield _Row(
            (binding.id, binding.role),
            _name(binding.id.path, binding.entry, layout),
            _type(binding.type.name) if binding.type and is_declared else binding.role.value,
            value,
            is_here=binding.root is None or _is_in(path, binding.root, analysis),
            is_needed=not is_unused,
        )


def _size(buffer: Buffer) -> str:
    """A buffer that is all one runtime array has a stride, as a structured buffer has."""
    stride, only = buffer.stride, buffer.members[0].type if buffer.members else buffer.type
    if stride is None and not buffer.size and any(one.length is None for one in only.dimensions):
        stride = only.stride
    if stride is None:
        return f"{words.number(buffer.size, buffer.doubt)} bytes"
    return f"stride {words.number(stride, buffer.doubt)}"


def _name(name: str, entry: EntryPoint | None, layout: Layout) -> str:
    return f"{entry.path}: {name}" if entry and len(layout.entry_points) > 1 else name


def _offsets(analysis: Analysis, path: str) -> Iterator[_Row]:
    for buffer in analysis.layout.buffers:
        if not buffer.members:
            continue
        declarations = [member.declaration for member in buffer.members]
        if buffer.declaration and buffer.stride is None:
            declarations.append(buffer.declaration)
        is_here = any(_is_in(path, declaration, analysis) for declaration in declarations)
        name = _name(buffer.id.path, buffer.entry, analysis.layout)
        value = Styled(_size(buffer), _DOUBTFUL if buffer.doubt else "dim")
        yield _Row(buffer.id, name, _type(buffer.type.name), value, is_here)
        for visit in buffer.walk():
            member, names = visit.member, buffer.names(visit)
            text = words.number(visit.offset, member.doubt)
            text += f", stride {member.type.stride}" if member.type.stride else ""
            text += words.other_values(member.doubt)
            yield _Row(
                (buffer.id, *names),
                "  " * len(names) + names[-1],
                _type(member.type.name),
                Styled(text, _DOUBTFUL if member.doubt else "green"),
                is_here,
            )


def _varyings(analysis: Analysis, path: str) -> Iterator[_Row]:
    for varying in analysis.layout.varyings:
        if varying.index is not None or varying.doubt or varying.reason.why is Why.HOST:
            direction = varying.direction.removesuffix("put")
            yield _Row(
                (varying.entry.id, varying.direction, varying.rate, varying.name),
                _name(f"{direction} {varying.name}", varying.entry, analysis.layout),
                _type(varying.type.name) + (f" : {varying.semantic}" if varying.semantic else ""),
                Styled(
                    words.location(varying) + words.other_values(varying.doubt),
                    _DOUBTFUL if varying.doubt else "green",
                ),
                group=(varying.entry.id, varying.direction),
            )


def _doubts(views: Sequence[View], places: Places) -> Iterator[Line]:
    causes = {
        doubt.cause: doubt.place and view.analysis.locate(doubt.place)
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


def _is_in(path: str, declaration: Declaration, analysis: Analysis) -> bool:
    return analysis.locate(declaration.span).path == path


def _type(text: str) -> str:
    return text if len(text) <= _TYPE_WIDTH else f"{text[: _TYPE_WIDTH - 3]}..."


_SECTIONS: tuple[tuple[str, _Rows], ...] = (
    ("Resource", _resources),
    ("Byte offset", _offsets),
    ("Varying", _varyings),
)
