"""One translation unit: the stack of files being read, and the replay of those read before."""

import os
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial
from typing import NamedTuple
from weakref import proxy

from bindlens import limits
from bindlens.findings import Location
from bindlens.source.expansion import (
    Directive,
    Expansion,
    Piece,
    PragmaOnce,
    Settings,
    Trouble,
    TroubleKind,
)
from bindlens.source.file_cache import FileCache, PreprocessorCache
from bindlens.source.files import Files, Unreadable
from bindlens.source.inclusions import Cost, FileVersions, Inclusion, Inclusions, Output
from bindlens.source.macro_table import UNDEFINED, Macro, MacroTable
from bindlens.source.once import changes_its_own_conditions
from bindlens.source.pieces import UnwrittenPiece
from bindlens.source.reader import STEP_COST, Header, Include, Overflow, Reader, State
from bindlens.source.reuse import Assumptions
from bindlens.source.scan import SourceMap
from bindlens.source.text import Text
from bindlens.source.tokens import TooLarge, excerpt


class _Frame(NamedTuple):
    reader: Reader
    includes: Iterator[Include]
    entered_by: Include
    folders: tuple[str, ...]  # where its `#include "..."` looks before the include paths
    spent_before: Cost


class TranslationUnit:
    def __init__(self, files: Files, cache: PreprocessorCache, settings: Settings) -> None:
        self._files = files
        self._cache = cache
        self._settings: Settings = cache.shared_settings(replace(settings, defines=()))
        self._table = MacroTable(dict(cache.predefined(settings.defines, settings.feature_tests)))
        # Held weakly: a cycle would keep every version of an edited file until a collection.
        find = partial(TranslationUnit._find, proxy(self))
        self._state = State(self._settings, self._table, cache.definitions, find)
        self._stack: list[_Frame] = []
        self._reached_by: dict[str, Location] = {}

    def expand(self, path: str, macro: str | None) -> tuple[Expansion, FileVersions]:
        top = Location(path, 0, 0)
        try:
            main = Reader(
                self._cache.file(self._files.read(path), self._state.settings), self._state
            )
        except Unreadable as error:
            main = Reader(FileCache(Text(path, "")), self._state)
            main.output.report(_unreadable(error, os.path.basename(path), top))
        includes = main.read()
        entry = Include(Header(path, False), top)
        self._stack.append(_Frame(main, includes, entry, (os.path.dirname(path),), Cost(0, 0)))
        body = None
        try:
            self._read_all()
            body = self._body_of(macro, main) if macro else None
        except Overflow as overflow:
            self._give_up(overflow.trouble)
        return self._expansion(main, body), FileVersions(self._files, main.output.paths)

    def _read_all(self) -> None:
        while True:
            include = next(self._stack[-1].includes, None)
            if include:
                try:
                    self._include(include)
                except TooLarge as error:
                    raise Overflow(str(error), include.location) from None
            elif len(self._stack) > 1:
                self._leave()
            else:
                return

    def _find(self, header: Header) -> str | None:
        name, settings = header.name.replace("\\", "/"), self._settings
        for virtual, real in settings.include_aliases:
            prefix = virtual.replace("\\", "/").rstrip("/") + "/"
            rest = name[len(prefix) :].lstrip("/")  # as after `res://`
            if name.startswith(prefix) and (path := self._files.find(rest, (real,))):
                return path
        near, far = self._stack[-1].folders, settings.include_paths
        return self._files.find(name, far + near if header.angled else near + far)

    def _include(self, include: Include) -> None:
        output, name = self._stack[-1].reader.output, include.header.name
        self._state.charge(STEP_COST)
        path = self._find(include.header)
        if path is None:
            if name not in self._settings.builtin_headers:
                output.report(_missing(include))
            return
        output.paths.add(path)
        try:
            file = self._cache.file(self._files.read(path), self._state.settings)
            if not self._stack[-1].reader.is_defined(file.once_name):
                self._enter(file, include)
            elif self._settings.pragma_once is PragmaOnce.EITHER:
                self._doubt_once(file, include)
        except Unreadable as error:
            # A file can be found and yet be absent: it was just renamed, or is a dangling link.
            absent = error.absent
            output.report(
                _missing(include) if absent else _unreadable(error, name, include.location)
            )

    def _doubt_once(self, file: FileCache, include: Include) -> None:
        """Report a header that `#pragma once` skips, if a second reading might give other text."""
        reader, mark = self._stack[-1].reader, self._table.definitions[file.once_name]
        seen = mark.text[mark.body_start :].strip()  # It is empty until the first reading ends.
        if seen and (
            seen != reader.macros_seen_by(file.scan) or changes_its_own_conditions(file.scan)
        ):
            name = excerpt(include.header.name)
            cause = f"whether {name} is read again, since glslang ignores `#pragma once`"
            reader.output.report(Trouble(TroubleKind.MALFORMED, include.location, cause))

    def _enter(self, file: FileCache, include: Include) -> None:
        state, path = self._state, file.scan.text.path
        folders: tuple[str, ...] = (os.path.dirname(path),)
        if self._settings.search_includers:
            folders = tuple(dict.fromkeys(folders + self._stack[-1].folders))
        inclusions = self._inclusions(path, folders)
        left = limits.EXPANDED_CHARACTERS - state.characters, limits.MACRO_TOKENS - state.tokens
        if known := inclusions.fitting(self._table, Cost(*left), self._files.version):
            self._replay(known, inclusions, include)
        elif self._never_ends(path):
            self._break_cycle()
        elif len(self._stack) > limits.INCLUDE_DEPTH:
            raise TooLarge(f"includes nested more than {limits.INCLUDE_DEPTH} deep")
        else:
            reader = Reader(file, state)
            spent = Cost(state.characters, state.tokens)
            self._stack.append(_Frame(reader, reader.read(), include, folders, spent))

    def _inclusions(self, path: str, folders: tuple[str, ...]) -> Inclusions:
        known, key = self._cache.inclusions, (path, folders, self._settings)
        return known.get(key) or known.setdefault(key, Inclusions())

    def _leave(self) -> None:
        frame, state, table = self._stack.pop(), self._state, self._table
        output, traffic = frame.reader.output, frame.reader.traffic
        inclusions = self._inclusions(frame.reader.path, frame.folders)
        inclusions.take_in(traffic)
        spent = frame.spent_before
        inclusion = Inclusion(
            output,
            traffic.changes,
            traffic.on_entry(inclusions.words, table).definitions,
            Assumptions.about(traffic.expanded, traffic.on_entry(traffic.expanded, table).sites),
            Cost(state.characters - spent.characters, state.tokens - spent.tokens),
            FileVersions(self._files, output.paths),
        )
        if traffic.repeatable:
            inclusions.add(inclusion)
        else:
            self._stack[-1].reader.traffic.repeatable = False
        self._note_traffic(inclusion, inclusions, traffic.replaced)
        self._add_to_includer(output, frame.entered_by)

    def _replay(self, inclusion: Inclusion, header: Inclusions, include: Include) -> None:
        table = self._table
        self._state.charge(*inclusion.cost)
        replaced = {name: table.get(name) for name in table.changed_by(inclusion.changes)}
        table.update(inclusion.changes)
        self._note_traffic(inclusion, header, replaced)
        self._add_to_includer(inclusion.output, include)

    def _note_traffic(
        self, inclusion: Inclusion, header: Inclusions, replaced: Mapping[str, Macro]
    ) -> None:
        """What a header does with the macros, its includer does too."""
        if len(self._stack) == 1:  # The main file is never replayed.
            return
        traffic = self._stack[-1].reader.traffic
        for name, macro in replaced.items():
            traffic.note_replaced(name, macro)
        traffic.changes.update(inclusion.changes)
        traffic.headers.append(header)
        traffic.expanded.update(inclusion.sites.absent, inclusion.sites.present)

    def _add_to_includer(self, output: Output, include: Include) -> None:
        includer, via = self._stack[-1].reader.output, None
        if len(self._stack) == 1:
            via = include.location
            for path in output.texts:
                self._reached_by.setdefault(path, via)
        includer.extend(output)
        for trouble in output.troubles.values():
            includer.report(replace(trouble, via=via) if via else trouble)

    def _never_ends(self, path: str) -> bool:
        """Whether the file is being read already, and no macro has changed since it was entered."""
        depths = [depth for depth, frame in enumerate(self._stack) if frame.reader.path == path]
        if len(depths) < 2:  # once more, so that an include guard can do its work
            return False
        before = self._macros_before(depths[-1]).items()
        too_deep = len(self._stack) > limits.INCLUDE_DEPTH
        return too_deep or all(self._table.get(name) == macro for name, macro in before)

    def _break_cycle(self) -> None:
        """Undo all that was done since a file was first entered twice, and report that place."""
        paths = [frame.reader.path for frame in self._stack]
        depth = next(depth for depth, path in enumerate(paths) if path in paths[:depth])
        header, location = self._stack[depth].entered_by
        for name, macro in self._macros_before(depth).items():
            self._table.put(name, macro)
        undone = self._stack[depth:]
        del self._stack[depth:]
        reader = self._stack[-1].reader
        reader.traffic.repeatable = False
        reader.output.paths.update(*(frame.reader.output.paths for frame in undone))
        cause = f"{excerpt(header.name)}, which includes itself without end"
        reader.output.report(Trouble(TroubleKind.INCLUDE_CYCLE, location, cause))

    def _macros_before(self, depth: int) -> dict[str, Macro]:
        """The earlier values of the macros that have changed since this frame was entered."""
        before: dict[str, Macro] = {}
        for frame in reversed(self._stack[depth:]):
            before |= frame.reader.traffic.undoing()
        return before

    def _give_up(self, trouble: Trouble) -> None:
        self._stack[-1].reader.output.report(trouble)
        while True:
            self._stack[-1].reader.abandon()
            if len(self._stack) == 1:
                return
            frame = self._stack.pop()
            self._add_to_includer(frame.reader.output, frame.entered_by)

    def _body_of(self, name: str, main: Reader) -> Piece | None:
        """A macro's body, expanded as though it were ordinary text at the end of the unit."""
        definition, site = self._table.get(name)
        if definition is None:
            return None
        self._table.put(name, UNDEFINED)
        text = " " * definition.body_start + definition.text[definition.body_start :]
        home = main.output.texts[site.path] if site else main.scan.text
        reader = Reader(self._cache.file(home, self._state.settings), self._state)
        reader.add_text(text, site or SourceMap(main.path, (0, len(text)), (0,)))
        reader.end_piece()
        self._table.put(name, Macro(definition, site))
        pieces = [item for item in reader.output.items if not isinstance(item, Directive)]
        if site and pieces:
            return pieces[0]
        return UnwrittenPiece(main.path, "".join(piece.text for piece in pieces))

    def _expansion(self, main: Reader, body: Piece | None) -> Expansion:
        output = main.output
        pieces: list[Piece] = []
        directives = []
        for item in output.items:
            if isinstance(item, Directive):
                directives.append(Directive(item.name, item.text, item.location, len(pieces)))
            else:
                pieces.append(item)
        self._reached_by.pop(main.path, None)
        return Expansion(
            main.path,
            tuple(pieces),
            tuple(directives),
            tuple(output.troubles.values()),
            output.texts,
            self._reached_by,
            body,
            output.conditions,
        )


def _missing(include: Include) -> Trouble:
    name = include.header.name
    cause = f"{excerpt(name)}, which was not found"
    return Trouble(TroubleKind.MISSING_INCLUDE, include.location, cause, name=name)


def _unreadable(error: Unreadable, name: str, location: Location) -> Trouble:
    kind = TroubleKind.TOO_LARGE if error.too_large else TroubleKind.UNREADABLE
    return Trouble(kind, location, f"{excerpt(name)}, which {error.reason}")
