"""Expanding a block of ordinary lines: macro uses are replaced, and all else is copied."""

import heapq
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from bindlens.source.macros import Expander, MacroUse
from bindlens.source.reuse import Assumptions
from bindlens.source.scan import without_literals
from bindlens.source.tokens import TOO_MANY_TOKENS, Malformed, TooLarge, excerpt, separator

_WORD = re.compile(r"[\w$]+")
_WORD_CHARACTER = re.compile(r"[\w$]")
_NUMBER_BEFORE = re.compile(r"(?<![\w$.])\.?\d[\w.]*\Z")
_OPENING = re.compile(r"\s*+\(")
_PARENTHESIS = re.compile(r"[()]")
_WORD_BYTES = bytes(
    code if code > 127 or _WORD_CHARACTER.match(chr(code)) else ord(" ") for code in range(256)
)
_FEW_NAMES = 24  # up to here, a search for each name beats one look at every word


class Replacement(NamedTuple):
    start: int  # in the expanded text
    end: int
    written_start: int  # in the block
    written_end: int
    use: MacroUse


@dataclass(frozen=True, slots=True, eq=False)
class ExpandedText:
    """The expanded text of a block, or of as much of it as lies between uses of `_Pragma`."""

    text: str
    written_start: int
    replacements: Sequence[Replacement]


class Pragma(NamedTuple):
    text: str
    start: int
    end: int


class Failure(NamedTuple):
    cause: str
    start: int
    end: int


@dataclass(frozen=True, slots=True)
class Block:
    """The expansion of some lines. It can be reused wherever they and their macros move to."""

    parts: Sequence[ExpandedText | Pragma]
    assumptions: Assumptions
    cost: int = 0  # in tokens
    malformed: Sequence[Failure] = ()
    too_large: Failure | None = None  # the parts stop here
    computed: bool = False


def expand_block(
    text: str, expander: Expander, compute: Callable[[int, str], str], budget: int
) -> Block:
    """`compute` gives the text of `__LINE__` and the like at an offset."""
    names = words_of(text)
    assumptions = Assumptions.about(names, expander.definitions)
    if not assumptions.present:
        return Block([ExpandedText(text, 0, ())], assumptions)
    return _Replacer(text, expander, compute, budget).block(names, assumptions.present.keys())


class _Replacer:
    def __init__(
        self, text: str, expander: Expander, compute: Callable[[int, str], str], budget: int
    ) -> None:
        self._text = text
        self._code = without_literals(text)
        self._expander = expander
        self._compute = compute
        self._budget = budget
        self._cost = 0
        self._uses: set[MacroUse] = set()
        self._parts: list[ExpandedText | Pragma] = []
        self._copied = 0
        self._begin_text()

    def block(self, names: set[str], macros: Iterable[str]) -> Block:
        malformed, too_large = [], None
        for start, end in _mentions(self._code, set(macros)):
            if start < self._copied:
                continue
            try:
                self._replace(start, *self._use(start, end))
            except Malformed as error:
                cause = f"a use of {excerpt(self._text[start:end])}, which {error}"
                malformed.append(Failure(cause, start, end))
            except TooLarge as error:
                too_large = Failure(str(error), start, end)
                break
        self._end_text(too_large.start if too_large else len(self._text))
        for use in self._uses:
            names.update(use.assumptions.present, use.assumptions.absent)
        assumptions = Assumptions.about(names, self._expander.definitions)
        computed = any(use.computed for use in self._uses)
        return Block(self._parts, assumptions, self._cost, malformed, too_large, computed)

    def _use(self, start: int, end: int) -> tuple[int, MacroUse]:
        """Expand the macro at `start`, and give the offset at which its arguments end."""
        while True:
            use = self._expander.expand(self._text[start:end], partial(self._compute, start))
            self._uses.add(use)
            self._charge(use.cost)
            if use.wants == "(" and (opening := _OPENING.match(self._code, end)):
                end = self._after_closing(opening.end())
            elif use.wants == ")":
                end = self._after_closing(end)
            elif use.error:
                raise use.error.with_traceback(None)
            else:
                return end, use

    def _after_closing(self, start: int) -> int:
        depth = 1
        for match in _PARENTHESIS.finditer(self._code, start):
            self._charge(1)
            depth += 1 if match[0] == "(" else -1
            if depth == 0:
                return match.end()
        raise Malformed("has no closing `)`")

    def _charge(self, tokens: int) -> None:
        self._cost += tokens
        if self._cost > self._budget:
            raise TooLarge(TOO_MANY_TOKENS)

    def _replace(self, start: int, end: int, use: MacroUse) -> None:
        if use.pragmas:
            self._end_text(start)
            self._parts += (Pragma(text, start, end) for text in use.pragmas)
            self._begin_text()
        elif use.text == self._text[start:end]:
            return
        self._copy(start)
        self._append(separator(self._last, use.text))
        first = self._size
        self._append(use.text)
        self._append(separator(self._last, self._text[end : end + 1]))
        self._replacements.append(Replacement(first, self._size, start, end, use))
        self._copied = end

    def _copy(self, end: int) -> None:
        self._append(self._text[self._copied : end])
        self._copied = end

    def _append(self, text: str) -> None:
        if text:
            self._output.append(text)
            self._size += len(text)
            self._last = text

    def _begin_text(self) -> None:
        self._start = self._copied
        self._output: list[str] = []
        self._replacements: list[Replacement] = []
        self._size = 0
        self._last = ""

    def _end_text(self, end: int) -> None:
        self._copy(end)
        self._parts.append(ExpandedText("".join(self._output), self._start, self._replacements))


def words_of(text: str) -> set[str]:
    """Every word, several times faster than a regular expression finds them."""
    spaced = text.encode("utf-8", "surrogatepass").translate(_WORD_BYTES)
    return set(spaced.decode("utf-8", "surrogatepass").split())


def _mentions(code: str, names: set[str]) -> Iterator[tuple[int, int]]:
    found: Iterable[tuple[int, int]]
    if len(names) > _FEW_NAMES:
        found = (match.span() for match in _WORD.finditer(code) if match[0] in names)
    else:
        found = heapq.merge(*(_mentions_of(code, name) for name in names))
    for start, end in found:
        # The `f` of `1.f` is part of the number.
        if code[start - 1] != "." or not _NUMBER_BEFORE.search(code, max(0, start - 32), start):
            yield start, end


def _mentions_of(code: str, name: str) -> Iterator[tuple[int, int]]:
    end = 0
    while (start := code.find(name, end)) >= 0:
        end = start + len(name)
        if not (
            _WORD_CHARACTER.match(code, end) or (start and _WORD_CHARACTER.match(code, start - 1))
        ):
            yield start, end
