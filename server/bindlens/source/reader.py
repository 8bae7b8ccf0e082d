"""Reading one file from top to bottom: obeying its directives and expanding the lines between."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from bindlens import limits
from bindlens.findings import Location
from bindlens.source import characters, godot, once
from bindlens.source.blocks import Block, Pragma, expand_block
from bindlens.source.conditions import evaluate
from bindlens.source.definitions import DefinitionPool, Kind
from bindlens.source.expansion import (
    Condition,
    Directive,
    PragmaOnce,
    Settings,
    Trouble,
    TroubleKind,
)
from bindlens.source.file_cache import FileCache
from bindlens.source.inclusions import MacroTraffic, Output
from bindlens.source.macro_table import UNDEFINED, Macro, MacroTable
from bindlens.source.macros import Expander, MacroUse
from bindlens.source.pieces import PlacedText
from bindlens.source.reuse import add_variant
from bindlens.source.scan import BRANCHES, OPENERS, Line, Scan, SourceMap
from bindlens.source.tokens import TOO_MANY_TOKENS, Malformed, Token, TooLarge, excerpt, quoted

_DIRECTIVE_COST = 64  # characters charged for a directive, besides its own
STEP_COST = 1024  # and for each block of lines and each include, even an empty one
_FREE_TEXT = frozenset({"pragma", "warning", "warn", "error", "line"})
_HEADER = re.compile(r'"([^"]+)"|<([^>]+)>')
_LINE_NUMBER = re.compile(r'(\d{1,10})\s*("[^"]*")?')


class Header(NamedTuple):
    name: str
    angled: bool


class Include(NamedTuple):
    header: Header
    location: Location


class Overflow(Exception):
    """A limit was passed, and the translation unit ends here."""

    def __init__(self, cause: str, location: Location) -> None:
        self.trouble = Trouble(TroubleKind.TOO_LARGE, location, cause, ends_unit=True)


@dataclass(slots=True)
class State:
    """What the files of a translation unit share."""

    settings: Settings
    table: MacroTable
    pool: DefinitionPool
    find: Callable[[Header], str | None]
    characters: int = 0
    tokens: int = 0
    counter: int = 0

    def charge(self, characters: int, tokens: int = 0) -> None:
        self.characters += characters
        self.tokens += tokens
        if self.tokens > limits.MACRO_TOKENS:
            raise TooLarge(TOO_MANY_TOKENS)
        if self.characters > limits.EXPANDED_CHARACTERS:
            raise TooLarge(f"more than {limits.EXPANDED_CHARACTERS >> 20} MB of included text")


class Reader:
    def __init__(self, file: FileCache, state: State) -> None:
        self.scan = file.scan
        self.path = file.scan.text.path
        self.output = Output(texts={self.path: self.scan.text}, paths={self.path})
        self._tested: set[str] = set()
        self.traffic = MacroTraffic([self._tested])
        self._file = file
        self._state = state
        self._expander = Expander(
            state.table.definitions, file.uses, state.settings.expand_before_paste
        )
        self._slices: list[tuple[int, int]] = []  # of active lines that wait to be expanded
        self._parts: list[PlacedText] = []  # of the piece in the making
        self._marked_once = False
        self._line_shift = 0  # by `#line`
        self._file_name = quoted(self.path)

    def read(self) -> Iterator[Include]:
        """Pauses at each `#include`, for the caller to carry it out. Raises `Overflow`."""
        self._check_scan()
        lines = self.scan.lines
        index = position = 0
        while index < len(lines):
            if position < lines[index].start:
                self._take(position, lines[index].start)
            line = lines[index]
            try:
                self._state.charge(len(line.text) + _DIRECTIVE_COST)
                if line.name not in _FREE_TEXT:
                    self._check_characters(line.start, line.end)
                if line.name in OPENERS or (line.name in BRANCHES and not line.stray):
                    index = self._branch(index)
                elif line.name == "include":
                    self.end_piece()
                    yield self._include(line)
                elif godot.section_of(line) is not None and self.is_defined(godot.STAGE_MACRO):
                    index = self._section(index)
                else:
                    self._obey(line)
            except Malformed as error:
                self._report_malformed(line, error)
            except TooLarge as error:
                raise Overflow(str(error), self.scan.locate_line(line)) from None
            position = lines[index].end if index < len(lines) else len(self.scan.code)
            index += 1
        if position < len(self.scan.code):
            self._take(position, len(self.scan.code))
        self.end_piece()
        if self._marked_once and self._state.settings.pragma_once is PragmaOnce.EITHER:
            self._mark_once(self.macros_seen_by(self.scan))

    def _take(self, start: int, end: int) -> None:
        self._slices.append((start, end))
        self._check_characters(start, end)

    def _set_macro(self, name: str, macro: Macro) -> None:
        table = self._state.table
        if name in table.definitions:
            self.traffic.note_replaced(name, table.get(name))
        self.traffic.changes.put(name, macro)
        table.put(name, macro)

    def is_defined(self, name: str) -> bool:
        self._tested.add(name)
        return name in self._state.table.definitions

    def macros_seen_by(self, scan: Scan) -> str:
        self._tested.update(once.names_in(scan))
        return once.macros_seen_by(scan, self._state.table.definitions)

    # Conditionals

    def _branch(self, index: int) -> int:
        """Choose a branch of a conditional, and give the index of the directive that starts it."""
        lines = self.scan.lines
        line = lines[index]
        if line.name in BRANCHES:  # the branch before it was taken
            while lines[index].name != "endif":
                if (following := lines[index].following) is None:
                    return len(lines)
                index = following
            return index
        # The last branch of a conditional that has no `#endif` yet is kept, so as not to lose it.
        while line.following is not None and not self._holds(index):
            index = line.following
            line = lines[index]
            self._check_characters(line.start, line.end)
        return index

    def _holds(self, index: int) -> bool:
        line = self.scan.lines[index]
        if line.name == "else":
            return True
        try:
            is_test_of_name = line.name in ("ifdef", "ifndef")
            use = None if is_test_of_name else self._expand_directive(line, condition=True)
            condition = self._known_condition(index, use) or self._evaluate(index, use)
        except Malformed as error:
            self._report_malformed(line, error)
            return True
        self._tested.update(condition.macros)
        self.output.conditions.append(condition)
        return condition.holds

    def _known_condition(self, index: int, use: MacroUse | None) -> Condition | None:
        settings, definitions = self._state.settings, self._state.table.definitions
        for known_use, known in self._file.conditions[index]:
            is_candidate = known_use is use and known.settings is settings
            if is_candidate and [*map(definitions.get, known.macros)] == [*known.macros.values()]:
                return known
        return None

    def _evaluate(self, index: int, use: MacroUse | None) -> Condition:
        """`use` is the expanded text of an `#if` or `#elif`."""
        line, state = self.scan.lines[index], self._state
        context = _ConditionContext(state, set(use.assumptions.present if use else ()))
        try:
            if use:
                holds = evaluate(use.tokens, context, state.settings)
            else:
                holds = context.is_defined(_macro_name(line)) != (line.name == "ifndef")
        finally:
            self._tested.update(context.names)
        macros = {name: state.table.definitions.get(name) for name in context.names}
        condition = Condition(self.scan, index, holds, macros, state.settings)
        # `__LINE__`, `__has_include` and their like depend on more than the macros.
        if all(macro is None or macro.kind is Kind.WRITTEN for macro in macros.values()):
            add_variant(self._file.conditions[index], (use, condition))
        return condition

    def _section(self, index: int) -> int:
        """Give the index of the next marker of the stage that is compiled, from this one on."""
        lines, macro = self.scan.lines, self._state.table.definitions[godot.STAGE_MACRO]
        for at in range(index, len(lines)):
            name = godot.section_of(lines[at])
            if name is not None and name not in godot.SECTIONS:
                self._report_malformed(lines[at], Malformed("is no section that Godot knows"))
            elif name and godot.STAGES.get(name) == macro.text[macro.body_start :].strip():
                self._expand_slices()
                nothing = self._state.pool.parse(godot.VERSION_DEFINES)
                self._set_macro(nothing.name, Macro(nothing))
                return at
        return len(lines)

    # Other directives

    def _obey(self, line: Line) -> None:
        match line.name:
            case _ if line.stray:
                raise Malformed("belongs to no `#if`")
            case "define":
                name, macro = self._file.defined_by(line, self._state.pool)
                self._expand_slices()
                self._set_macro(name, macro)
            case "undef":
                self._expand_slices()
                self._set_macro(_macro_name(line), UNDEFINED)
            case "pragma":
                self._expand_slices()
                self._pragma(line.text, self.scan.locate_line(line))
            case "version" | "extension" | "language" | "lang":
                name = "language" if line.name == "lang" else line.name
                self._keep(name, line.text, self.scan.locate_line(line))
                if name == "version" and (defines := self._state.settings.version_defines):
                    for name, value in self._state.pool.parse_defines(defines(line.text)).items():
                        self._set_macro(name, Macro(value))
            case "error":
                cause = f"{excerpt('#error ' + line.text)}, which stops the compiler"
                self._report(TroubleKind.ERROR_DIRECTIVE, self.scan.locate_line(line), cause)
            case "line":
                self._renumber(line)
            case "endif" | "warning" | "warn" | "ident":
                pass
            case godot.VERSION_DEFINES if self.is_defined(godot.VERSION_DEFINES):
                pass
            case name if name in godot.PLACEHOLDERS and self.is_defined(godot.VERSION_DEFINES):
                raise Malformed("Godot replaces with the code of a material")
            case _ if not line.name.isdigit() and (line.name or line.text):
                raise Malformed("is not a directive")

    def _include(self, line: Line) -> Include:
        if match := _HEADER.match(line.text):
            location = self.scan.locate(line.text_start, line.text_start + match.end())
            return Include(_header(line.text), location)
        location = self.scan.locate(line.text_start, line.text_start + len(line.text))
        return Include(_header(_as_written(self._expand_directive(line).tokens)), location)

    def _pragma(self, text: str, location: Location) -> None:
        if text != "once":
            self._keep("pragma", text, location)
        elif self._state.settings.pragma_once is not PragmaOnce.IGNORED:
            self._mark_once("")

    def _mark_once(self, macros_seen: str) -> None:
        self._marked_once = True
        self._set_macro(self._file.once_name, Macro(self._state.pool.parse(f"once {macros_seen}")))

    def _keep(self, name: str, text: str, location: Location) -> None:
        self.end_piece()
        self.output.items.append(Directive(name, text, location, before=0))

    def _renumber(self, line: Line) -> None:
        self._expand_slices()
        if match := _LINE_NUMBER.match(self._expand_directive(line).text):
            following = self.scan.text.position(self.scan.locate_line(line).end)[0] + 2
            self._line_shift = int(match[1]) - following
            self._file_name = match[2] or self._file_name

    def _expand_directive(self, line: Line, condition: bool = False) -> MacroUse:
        compute = partial(self._compute, self.scan.locate, line.text_start)
        use = self._expander.expand(line.text, compute, condition)
        self._tested.update(use.assumptions.present, use.assumptions.absent)
        self._state.charge(0, use.cost)
        if use.error:
            raise use.error.with_traceback(None)
        return use

    def _compute(self, locate: Callable[[int, int], Location], offset: int, name: str) -> str:
        if name == "__FILE__":
            return self._file_name
        if name == "__LINE__":
            line, _ = self.scan.text.position(locate(offset, offset).start)
            return str(line + 1 + self._line_shift)
        self._expand_slices()  # the lines above a directive count first
        self.traffic.repeatable = False
        self._state.counter += 1
        return str(self._state.counter - 1)

    # Ordinary lines

    def end_piece(self) -> None:
        self._expand_slices()
        if self._parts:
            self.output.items.append(self._file.piece(self._parts))
            self._parts = []

    def abandon(self) -> None:
        """Keep the lines before an overflow, as far as the limits still allow."""
        with suppress(Overflow):
            self._expand_slices()
        self.end_piece()

    def _expand_slices(self) -> None:
        """Expand the waiting lines as one text, because a macro call may span an `#if`."""
        slices, self._slices = self._slices, []
        text = "".join([self.scan.code[start:end] for start, end in slices])
        if text and not text.isspace():
            self.add_text(text, self.scan.source_map(slices))

    def add_text(self, text: str, written: SourceMap) -> None:
        try:
            self._state.charge(len(text) + STEP_COST)
        except TooLarge as error:
            raise Overflow(str(error), written.locate(0, 0)) from None
        block = self._block(text, written)
        macros, table = block.assumptions.present.keys(), self._state.table
        self.traffic.words.append(block.assumptions.absent)
        self._tested.update(macros)
        self.traffic.expanded.update(macros)
        self._state.tokens += block.cost
        sites = {name: table.sites[name] for name in macros if name in table.sites}
        for part in block.parts:
            if isinstance(part, Pragma):
                self._pragma(part.text.strip(), written.locate(part.start, part.end))
            elif part.text and (self._parts or not part.text.isspace()):
                self._parts.append(PlacedText(part, written, sites))
        for cause, start, end in block.malformed:
            self._report(TroubleKind.MALFORMED, written.locate(start, end), cause)
        if block.too_large:
            cause, start, end = block.too_large
            raise Overflow(cause, written.locate(start, end))

    def _block(self, text: str, written: SourceMap) -> Block:
        expander = self._expander
        key = (text, expander.expand_before_paste)
        budget = limits.MACRO_TOKENS - self._state.tokens
        for block in self._file.blocks.variants(key):
            if block.cost <= budget and block.assumptions.hold(expander.definitions):
                return block
        block = expand_block(text, expander, partial(self._compute, written.locate), budget)
        return block if block.computed or block.too_large else self._file.blocks.add(key, block)

    # Troubles

    def _report(self, kind: TroubleKind, location: Location, cause: str) -> None:
        self.output.report(Trouble(kind, location, cause))

    def _report_malformed(self, line: Line, error: Exception) -> None:
        cause = f"{excerpt('#' + f'{line.name} {line.text}'.strip())}, which {error}"
        self._report(TroubleKind.MALFORMED, self.scan.locate_line(line), cause)

    def _check_characters(self, start: int, end: int) -> None:
        """Report the first odd character in some code that the compiler would not accept."""
        odd, settings = self.scan.odd_characters, self._state.settings
        if not odd:
            return
        for offset, character in odd[bisect_left(odd, (start,)) : bisect_left(odd, (end,))]:
            if not characters.is_accepted(
                character,
                unicode_spaces=settings.unicode_spaces,
                symbols_in_names=settings.symbols_in_names,
            ):
                cause = f"{characters.describe(character)}, which the compiler does not accept"
                self._report(TroubleKind.MALFORMED, self.scan.locate(offset, offset + 1), cause)
                return

    def _check_scan(self) -> None:
        if self.scan.too_large:
            cause = "a file with too many directives, continued lines, comments or strings"
            raise Overflow(cause, Location(self.path, 0, 0))
        for line in self.scan.unclosed:
            self._report_malformed(line, Malformed("has no `#endif`"))
        if (start := self.scan.open_comment) is not None:
            location = self.scan.locate(start, start + 2)
            self._report(TroubleKind.MALFORMED, location, "a comment that is not closed")


class _ConditionContext(NamedTuple):
    """Answers the questions of one conditional."""

    state: State
    names: set[str]  # that it has looked up

    def is_defined(self, name: str) -> bool:
        self.names.add(name)
        return name in self.state.table.definitions

    def value_of(self, name: str) -> int:
        if name in ("true", "false") and self.state.settings.boolean_literals:
            return int(name == "true")
        if name in self.state.settings.feature_tests:
            raise Malformed(f"depends on {excerpt(name)}, which is not modelled")
        self.names.add(name)
        return 0

    def test(self, name: str, operand: Sequence[Token]) -> bool:
        if name == "__has_include":
            header = _header(_as_written(operand))
            return header.name in self.state.settings.builtin_headers or bool(
                self.state.find(header)
            )
        if (holds_for := dict(self.state.settings.features).get(name)) is not None:
            return _as_written(operand) in holds_for
        if name in self.state.settings.feature_tests:
            raise Malformed(f"depends on {excerpt(name)}, which is not modelled")
        raise Malformed(f"calls {excerpt(name)}, and there is no such macro")


def _as_written(tokens: Sequence[Token]) -> str:
    return "".join(token.space + token.text for token in tokens).strip()


def _header(text: str) -> Header:
    match = _HEADER.match(text)
    if not match:
        raise Malformed("names no file")
    return Header(match[1] or match[2], angled=match[1] is None)


def _macro_name(line: Line) -> str:
    if name := line.macro:
        return name
    raise Malformed("names no macro")
