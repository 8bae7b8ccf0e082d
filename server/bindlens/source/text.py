"""One version of a file's characters, and the lines that they form."""

import re
from bisect import bisect_right
from functools import cached_property
from typing import Any

# Not `str.splitlines`, which also splits at form feeds and U+2028. Editors do not.
_LINE_END = re.compile(r"\r\n?|\n")
_LINE_FEED = re.compile(r"\n")  # several times faster to search for


class Text:
    """Immutable. Lines and columns count from 0, and columns count code points."""

    def __init__(self, path: str, content: str) -> None:
        self.path = path
        self.content = content
        self.derived: dict[object, Any] = {}  # for `caches.cached_on_owner`

    def __repr__(self) -> str:
        return f"Text({self.path!r}, {len(self.content)} characters)"

    @cached_property
    def _starts(self) -> list[int]:
        ends = _LINE_END if "\r" in self.content else _LINE_FEED
        return [0, *map(re.Match.end, ends.finditer(self.content))]

    @property
    def line_count(self) -> int:
        return len(self._starts)

    def position(self, offset: int) -> tuple[int, int]:
        """The line and column of an offset, which is clamped to the text."""
        offset = max(0, min(offset, len(self.content)))
        line = bisect_right(self._starts, offset) - 1
        return line, offset - self._starts[line]

    def offset(self, line: int, column: int) -> int:
        """The offset of a position. One past the end of its line, or of the text, is that end."""
        if line < 0:
            return 0
        if line >= self.line_count:
            return len(self.content)
        return self._starts[line] + max(0, min(column, len(self.line(line))))

    def line(self, number: int) -> str:
        """A line without its line end. Lines that the text does not have are empty."""
        if not 0 <= number < self.line_count:
            return ""
        end = self._starts[number + 1] if number + 1 < self.line_count else None
        return self.content[self._starts[number] : end].rstrip("\r\n")
