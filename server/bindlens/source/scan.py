"""What can be known about a file without any macro: its comments and its directive lines."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import accumulate, islice
from typing import Any, NamedTuple

from bindlens import limits
from bindlens.caches import cached_on_owner
from bindlens.expressions.tokens import LITERAL
from bindlens.findings import Location
from bindlens.source.characters import blank_odd_characters
from bindlens.source.text import Text

_MAX_DIRECTIVES = limits.EXPANDED_CHARACTERS // 512  # in one file; and as many continued lines
_MAX_MARKS = limits.FILE_BYTES // 8  # quotes and slashes, each of which costs a step

_CONTINUATION = re.compile(r"(\\[ \t]*+(?:\r\n?|\n))")
_STRICT_CONTINUATION = re.compile(r"(\\(?:\r\n?|\n))")
LOOSE_CONTINUATION = re.compile(r"\\[ \t]++[\r\n]")  # compilers differ on it
_COMMENT = re.compile(rf"//[^\n]*+|/\*(?s:.*?)(?:\*/|\Z)|{LITERAL}")
_ONE_LINE_COMMENT = re.compile(rf"//[^\n]*+|/\*[^\n]*+|{LITERAL}")
_NAME = re.compile(r"(?!\d)[\w$]+")
_NOT_DEFINED = re.compile(r"!\s*defined\b[\s(]*([\w$]+)[\s)]*")
_LITERAL = re.compile(LITERAL)
_DIRECTIVE = re.compile(r"\n[^\S\n]*+(#)[^\S\n]*+(\w*+)[^\S\n]*+([^\n]*+)")

OPENERS = frozenset({"if", "ifdef", "ifndef"})
BRANCHES = frozenset({"elif", "else"})


class SourceMap(NamedTuple):
    """Where a text made of slices of one file was written."""

    path: str
    starts: tuple[int, ...]  # of each slice in the text, and then the text's end
    written: tuple[int, ...]  # of each slice in the file

    def start(self, offset: int) -> int:
        index = bisect_right(self.starts, offset, 1, len(self.written)) - 1
        return self.written[index] + offset - self.starts[index]

    def end(self, offset: int) -> int:
        index = bisect_left(self.starts, offset, 1, len(self.written)) - 1
        return self.written[index] + offset - self.starts[index]

    def locate(self, start: int, end: int) -> Location:
        first = self.start(start)
        return Location(self.path, first, max(first, self.end(end)))

    def covers(self, written: int) -> bool:
        index = bisect_right(self.written, written) - 1
        return index >= 0 and written - self.written[index] < self._length(index)

    def _length(self, index: int) -> int:
        return self.starts[index + 1] - self.starts[index]


@dataclass(slots=True)
class Line:
    """A directive. Offsets count in `Scan.code`."""

    name: str
    text: str  # what follows the name
    start: int  # of the line
    hash_start: int
    text_start: int
    end: int  # of the line, after its line end
    following: int | None = None  # the index of a conditional's next branch, or of its `#endif`
    stray: bool = False  # a branch or `#endif` that belongs to no `#if`

    @property
    def macro(self) -> str:
        """The name that the text starts with, or "" if it starts otherwise."""
        return match[0] if (match := _NAME.match(self.text)) else ""


class Scan:
    """A file with continued lines joined, comments blanked, and every line ending in `\\n`."""

    continues_lines = True

    def __init__(self, text: Text, *, strict: bool = False) -> None:
        self.text = text
        continuation = _STRICT_CONTINUATION if strict else _CONTINUATION
        spliced, self._map = _splice(text, continuation if self.continues_lines else None)
        self.open_comment: int | None = None  # where a `/*` stands that nothing closes
        crowded = sum(map(spliced.count, "\"'/")) > _MAX_MARKS
        self.code = "" if crowded else self._without_comments(spliced)
        self.odd_characters: list[tuple[int, str]] = []  # with their offsets in `code`
        if not self.code.isascii():
            self.code, self.odd_characters = blank_odd_characters(self.code)
        self.derived: dict[object, Any] = {}  # for `caches.cached_on_owner`
        self.lines = list(islice(self._find_lines(), _MAX_DIRECTIVES))
        self.too_large = crowded or _MAX_DIRECTIVES in (len(self.lines), len(self._map.written) - 1)
        self.unclosed = _pair_conditionals(self.lines)

    def _without_comments(self, code: str) -> str:
        return _COMMENT.sub(self._blank, code)

    def _find_lines(self) -> Iterator[Line]:
        return _directives(self.code)

    def _blank(self, match: re.Match[str]) -> str:
        if _is_open_comment(match[0]):
            self.open_comment = match.start()
            return _ONE_LINE_COMMENT.sub(_blank_comment, match[0])
        return _blank_comment(match)

    def gives_default(self, index: int) -> bool:
        """Whether this directive is an `#ifndef N` that `#define N` follows, as in a guard."""
        line, following = self.lines[index], self.lines[index + 1 : index + 2]
        match = _NOT_DEFINED.fullmatch(line.text) if line.name == "if" else None
        name = line.macro if line.name == "ifndef" else match and match[1]
        return any(other.name == "define" and other.macro == name for other in following)

    def locate(self, start: int, end: int) -> Location:
        return self._map.locate(start, end)

    def locate_line(self, line: Line) -> Location:
        end = line.text_start + len(line.text)
        return self.locate(
            line.hash_start, line.hash_start + len(self.code[line.hash_start : end].rstrip())
        )

    def source_map(self, slices: Iterable[tuple[int, int]]) -> SourceMap:
        """Where the text that results from joining these slices of `code` was written."""
        joints = self._map.starts
        starts, written = [0], []
        for start, end in slices:
            for cut in (*joints[bisect_right(joints, start) : bisect_left(joints, end)], end):
                written.append(self._map.start(start))
                starts.append(starts[-1] + cut - start)
                start = cut
        return SourceMap(self.text.path, tuple(starts), tuple(written))


def in_comment(text: Text, offset: int) -> bool:
    return bisect_right(_comment_edges(text), offset) % 2 == 1


def without_literals(code: str) -> str:
    """The same number of characters, with every string and character literal made of quotes."""
    if '"' not in code and "'" not in code:
        return code
    return _LITERAL.sub(lambda match: '"' * len(match[0]), code)


@cached_on_owner
def _comment_edges(text: Text) -> list[int]:
    spliced, source_map = _splice(text, _CONTINUATION)
    matches = list(_COMMENT.finditer(spliced))
    if matches and _is_open_comment(matches[-1][0]):
        matches[-1:] = _ONE_LINE_COMMENT.finditer(spliced, matches[-1].start())
    comments = (source_map.locate(*match.span()) for match in matches if match[0][0] == "/")
    return [edge for comment in comments for edge in (comment.start, comment.end)]


def _is_open_comment(text: str) -> bool:
    return text.startswith("/*") and not text.endswith("*/", 2)


def _blank_comment(match: re.Match[str]) -> str:
    # Line ends go too: a comment is one space, so a directive goes on after it.
    text = match[0]
    return " " * len(text) if text[0] == "/" else text


def _splice(text: Text, continuation: re.Pattern[str] | None) -> tuple[str, SourceMap]:
    parts = (
        continuation.split(text.content, _MAX_DIRECTIVES)
        if continuation and "\\" in text.content
        else [text.content]
    )
    kept = parts[::2]
    written = tuple(accumulate(map(len, parts), initial=0))[::2]
    source_map = SourceMap(text.path, tuple(accumulate(map(len, kept), initial=0)), written)
    spliced = "".join(kept)
    if "\r" in spliced:
        spliced = spliced.replace("\r\n", " \n").replace("\r", "\n")
    return spliced, source_map


def _directives(code: str) -> Iterator[Line]:
    if "#" not in code:
        return
    # Only a raw string can hold a line that merely looks like a directive.
    searched = "\n" + (without_literals(code) if 'R"' in code else code)
    for match in _DIRECTIVE.finditer(searched):
        text_start, end = match.start(3) - 1, match.end()
        text = code[text_start : end - 1].rstrip()
        yield Line(
            match[2], text, match.start(), match.start(1) - 1, text_start, min(end, len(code))
        )


def _pair_conditionals(lines: list[Line]) -> list[Line]:
    """Link each branch to the next, and give the conditionals that have no `#endif`."""
    unclosed = _link(lines, range(len(lines)))
    if unclosed and unclosed[0] is lines[0] and _looks_guarded(lines):
        # A half-typed `#if` has taken the include guard's `#endif`. Give it back.
        unclosed = _link(lines, range(1, len(lines) - 1))
        lines[0].following = len(lines) - 1
    return unclosed


def _looks_guarded(lines: list[Line]) -> bool:
    return (
        len(lines) > 3
        and (lines[0].name, lines[1].name, lines[-1].name) == ("ifndef", "define", "endif")
        and lines[1].text.split()[:1] == [lines[0].text]
    )


def _link(lines: list[Line], indices: range) -> list[Line]:
    opened: list[tuple[Line, Line]] = []  # each open conditional, and its latest branch
    for index in indices:
        line = lines[index]
        line.following = None
        if line.name in OPENERS:
            opened.append((line, line))
        elif line.name == "endif" or line.name in BRANCHES:
            line.stray = not opened or (line.name != "endif" and opened[-1][1].name == "else")
            if not line.stray:
                opener, branch = opened.pop()
                branch.following = index
                if line.name != "endif":
                    opened.append((opener, line))
    return [opener for opener, _ in opened]
