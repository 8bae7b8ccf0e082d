"""The changes of many shaders, once for each declaration: as text, Markdown and JSON."""

import os
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from bindlens.cli.comparing.markdown import literal, prose, table_row
from bindlens.cli.terminal import Line, Record, Styled, code, counted, json_path, relative, table
from bindlens.layout.compare import Aspect
from bindlens.layout.declaration import Site
from bindlens.workspace.changes import Cause, Change, Kind

_STYLES = {Kind.MOVED: "red", Kind.CHANGED: "red", Kind.ADDED: "green", Kind.REMOVED: "yellow"}


class _Step(NamedTuple):
    target: str
    before: str | None
    after: str | None


@dataclass(slots=True)
class Entry:
    """What happened to one declaration."""

    kind: Kind
    aspect: Aspect
    name: str
    id: str
    site: Site
    shaders: dict[_Step, dict[str, None]] = field(default_factory=lambda: defaultdict(dict))
    causes: dict[Cause, None] = field(default_factory=dict)


def by_declaration(found: Mapping[str, Iterable[Change]]) -> list[Entry]:
    entries: dict[tuple[int, Site, Aspect, str], Entry] = {}
    edits: dict[tuple[Site | None, str], Cause] = {}  # one edit, by however many paths it is named
    for shader, changes in found.items():
        for change in changes:
            # A struct's member is one declaration, in however many buffers; a resource is not.
            name = change.id if change.aspect is Aspect.SLOT else ""
            key = list(Kind).index(change.kind), change.site, change.aspect, name
            if key not in entries:
                entries[key] = Entry(
                    change.kind, change.aspect, change.name, change.id, change.site
                )
            entries[key].shaders[_Step(change.target, change.before, change.after)][shader] = None
            for cause in change.causes:
                edit = cause.site, cause.event
                entries[key].causes[edits.setdefault(edit, cause)] = None
    return [entries[key] for key in sorted(entries)]


def text(entries: Sequence[Entry], revision: str, unsure: int) -> Iterator[Line]:
    for (kind, causes), group in _sections(entries).items():
        title = Styled(kind.capitalize(), f"bold {_STYLES[kind]}")
        if not causes:
            yield [title]
        for at, cause in enumerate(causes):
            site = cause.site
            start = ["  and "] if at else [title, " because "]
            yield [
                *start,
                *code(cause.message),
                Styled(f" ({_place(site)})" if site else "", "dim"),
            ]
        yield from table([row for entry in group for row in _text_rows(entry)])
        yield []
    yield [_summary(entries, revision, unsure)]


def markdown(entries: Sequence[Entry], revision: str, unsure: int) -> Iterator[Line]:
    yield [f"**{_summary(entries, literal(revision), unsure)}**"]
    for (kind, causes), group in _sections(entries).items():
        because = f" because {' and '.join(map(_markdown_cause, causes))}" if causes else ""
        yield from ([], [f"#### {kind.capitalize()}{because}"], [])
        yield ["| Name | Target | Before | After | In | Declared at |"]
        yield ["|---|---|---|---|---|---|"]
        for entry in group:
            for step, where in _commonest(entry, literal):
                words = (prose(word or "") for word in (step.before, step.after))
                cells = (literal(entry.id), step.target, *words)
                yield table_row((*cells, where, literal(_place(entry.site))))


def record(entries: Sequence[Entry], revision: str) -> Record:
    return {"version": 1, "revision": revision, "changes": list(map(_entry_record, entries))}


def _sections(entries: Iterable[Entry]) -> dict[tuple[Kind, tuple[Cause, ...]], list[Entry]]:
    sections = defaultdict(list)
    for entry in entries:
        sections[entry.kind, tuple(entry.causes)[:3]].append(entry)
    return sections


def _text_rows(entry: Entry) -> Iterator[Line]:
    for at, ((target, before, after), where) in enumerate(_commonest(entry, str)):
        yield [
            "" if at else entry.id,
            Styled(target, "dim"),
            Styled(" -> ".join(filter(None, (before, after))), _STYLES[entry.kind]),
            Styled(f"in {where}", "dim"),
            Styled("" if at else _place(entry.site), "dim"),
        ]


def _commonest(entry: Entry, quote: Callable[[str], str]) -> Iterator[tuple[_Step, str]]:
    """For each target, the numbers that most shaders have, and which shaders those are."""
    by_target = defaultdict(list)
    for step in entry.shaders:
        by_target[step.target].append(step)
    for steps in by_target.values():
        step = max(steps, key=lambda step: len(entry.shaders[step]))
        first, *more = entry.shaders[step]
        where = counted(1 + len(more), "shader") if more else quote(os.path.basename(first))
        others = {shader for other in steps if other != step for shader in entry.shaders[other]}
        yield step, f"{where} (other numbers in {len(others)})" if others else where


def _summary(entries: Sequence[Entry], revision: str, unsure: int) -> str:
    """`unsure` counts the files that could not be compared, and may hide a move."""
    counts = Counter(entry.kind for entry in entries)
    told = [f"{counts[kind]} {kind}" for kind in Kind if counts[kind]]
    if unsure:
        told.append(f"{counted(unsure, 'file')} could not be compared")
    elif not counts[Kind.MOVED]:
        told.insert(0, "nothing moved")
    return f"Since {revision}: {', '.join(told)}."


def _entry_record(entry: Entry) -> Record:
    return {
        "change": entry.kind,
        "what": entry.aspect,
        "name": entry.name,
        "id": entry.id,
        **_site_record(entry.site),
        "values": [
            {**step._asdict(), "shaders": list(map(json_path, shaders))}
            for step, shaders in entry.shaders.items()
        ],
        "causes": [
            {"message": cause.message, **(_site_record(cause.site) if cause.site else {})}
            for cause in entry.causes
        ],
    }


def _site_record(site: Site) -> Record:
    return {"file": json_path(site.path), "line": site.line, "column": site.column}


def _markdown_cause(cause: Cause) -> str:
    words = f"{literal(cause.name)} {cause.event}" if cause.name else prose(cause.event)
    return f"{words} ({literal(_place(cause.site))})" if cause.site else words


def _place(site: Site) -> str:
    return f"{relative(site.path)}:{site.line}"
