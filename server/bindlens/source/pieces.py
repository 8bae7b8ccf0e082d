"""Expanded text that can say where each of its characters was written."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate, islice
from operator import attrgetter
from typing import NamedTuple

from bindlens.findings import Location, Origin
from bindlens.source.blocks import ExpandedText, Replacement
from bindlens.source.macros import MacroUse
from bindlens.source.scan import SourceMap
from bindlens.source.tokens import Token

_START = attrgetter("start")
_END = attrgetter("end")


class PlacedText(NamedTuple):
    """Expanded text, with the place in a file where it was written."""

    expanded: ExpandedText
    written: SourceMap  # of its block
    sites: Mapping[str, SourceMap]  # of the macros that it uses, unless a command line gave them

    def start(self, offset: int) -> int:
        """Where the character at `offset`, or the macro use that gave it, begins in the file."""
        replacements = self.expanded.replacements
        index = bisect_right(replacements, offset, key=_START)
        if index and offset < replacements[index - 1].end:
            return self.written.start(replacements[index - 1].written_start)
        return self.written.start(self._in_block(offset, index))

    def end(self, offset: int) -> int:
        replacements = self.expanded.replacements
        index = bisect_left(replacements, offset, key=_START)
        if index and offset <= replacements[index - 1].end:
            return self.written.end(replacements[index - 1].written_end)
        return self.written.end(self._in_block(offset, index))

    def _in_block(self, offset: int, replacements_before: int) -> int:
        replacements = self.expanded.replacements
        if replacements_before:
            previous = replacements[replacements_before - 1]
            offset += previous.written_end - previous.end
        else:
            offset += self.expanded.written_start
        if replacements_before < len(replacements):  # a space may have been put before the next
            return min(offset, replacements[replacements_before].written_start)
        return offset

    def replacements(self, start: int, end: int) -> Iterator[Replacement]:
        replacements = self.expanded.replacements
        first = bisect_right(replacements, start, key=_END)
        last = bisect_left(replacements, end, key=_START)
        return (replacements[index] for index in range(first, last))

    def definition(self, tokens: Sequence[Token]) -> Location | None:
        """Where these tokens stand in the body of the first macro that gave any of them."""
        macro = next((token.macro for token in tokens if token.macro in self.sites), None)
        if macro is None:
            return None
        own = [token for token in tokens if token.macro == macro]
        return self.sites[macro].locate(min(map(_START, own)), max(map(_END, own)))


class ExpandedPiece:
    def __init__(self, path: str, parts: Sequence[PlacedText], text: str) -> None:
        self.path = path
        self.parts = parts
        self.text = text
        self._starts = list(accumulate((len(part.expanded.text) for part in parts), initial=0))

    def __repr__(self) -> str:
        return f"ExpandedPiece({self.path!r}, {self.text[:40]!r})"

    def covers(self, written: int) -> bool:
        return any(part.written.covers(written) for part in self.parts)

    def origin(self, start: int, end: int) -> Origin:
        start = max(0, min(start, len(self.text)))
        end = max(start, min(end, len(self.text)))
        first = bisect_right(self._starts, start, 1, len(self.parts)) - 1
        last = max(first, bisect_left(self._starts, end, 1, len(self.parts)) - 1)
        begin = self.parts[first].start(start - self._starts[first])
        finish = self.parts[last].end(end - self._starts[last]) if start < end else begin
        location = Location(self.path, begin, max(begin, finish))
        untouched = True
        for index in range(first, last + 1):
            part, base = self.parts[index], self._starts[index]
            for replacement in part.replacements(start - base, end - base):
                untouched = False
                offset = base + replacement.start
                tokens = _tokens(replacement.use, start - offset, end - offset)
                if definition := part.definition(tokens):
                    return Origin(location, definition, editable=False)
                if offset <= start and end <= base + replacement.end and _are_arguments(tokens):
                    at = replacement.written_start
                    written = part.written.locate(at + tokens[0].start, at + tokens[-1].end)
                    return Origin(written, editable=False)
        return Origin(location, editable=untouched and finish - begin == end - start)


class UnwrittenPiece(NamedTuple):
    """Text that a command line gave."""

    path: str
    text: str

    def covers(self, written: int) -> bool:
        return False

    def origin(self, start: int, end: int) -> Origin:
        return Origin(Location(self.path, 0, 0), editable=False)


def _are_arguments(tokens: Sequence[Token]) -> bool:
    """Whether the tokens stand in the macro's use, and in this order."""
    return (
        bool(tokens)
        and all(token.macro is None for token in tokens)
        and tokens[0].start <= tokens[-1].start
    )


def _tokens(use: MacroUse, start: int, end: int) -> list[Token]:
    """The tokens of `use.text[start:end]`, with the outer ones cut to fit where that is exact."""
    ends = use.token_ends
    first = bisect_right(ends, start)
    tokens = []
    for token, token_end in islice(zip(use.tokens, ends, strict=True), first, None):
        token_start = token_end - len(token.text)
        if token_start >= end:
            break
        if token.end - token.start == len(token.text):
            before, after = max(0, start - token_start), max(0, token_end - end)
            token = token._replace(start=token.start + before, end=token.end - after)
        tokens.append(token)
    return tokens
