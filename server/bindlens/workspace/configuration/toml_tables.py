"""Typed access to a TOML document, with each mistake placed on its line."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from typing import Any, TypeVar

from bindlens.source.text import Text
from bindlens.workspace.configuration.mistakes import Mistake

_T = TypeVar("_T")
_KINDS = {list: "a list", dict: "a table", str: "a string", int: "a whole number"}
_HEADER = re.compile(r"\s*\[(\[?)\s*([\w-]+)\s*\]")


class Table:
    """A table, of which only these keys are known."""

    def __init__(
        self, text: Text, values: Mapping[str, Any], keys: Collection[str], line: int = 0
    ) -> None:
        self._text, self._values, self._line = text, values, line
        for key in values:
            if key not in keys:
                raise self.mistake(key, f"`{key}` is not known here{suggestion(key, keys)}")

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def get(self, key: str, kind: type[_T]) -> _T:
        """The value, or an empty one."""
        value: _T = self._values.get(key, kind())
        if type(value) is not kind:
            raise self.mistake(key, f"`{key}` must be {_KINDS[kind]}")
        return value

    def strings(self, key: str, *, required: bool = False) -> tuple[str, ...]:
        values = self.get(key, list)
        if not all(isinstance(value, str) for value in values):
            raise self.mistake(key, f"`{key}` must be a list of strings")
        if required and not values:
            raise self.mistake(key, f"`{key}` is needed here, and may not be empty")
        return tuple(values)

    def table(self, key: str, keys: Collection[str]) -> "Table":
        return Table(self._text, self.get(key, dict), keys, self._line_of(key))

    def tables(self, key: str, keys: Collection[str]) -> Iterator["Table"]:
        values = self._values.get(key, [])
        if not isinstance(values, list) or not all(isinstance(value, dict) for value in values):
            raise self.mistake(key, f"`{key}` must be a list of tables: write `[[{key}]]`")
        headers = {(name, index): line for name, index, line in self._headers()}
        for index, value in enumerate(values):
            yield Table(self._text, value, keys, headers.get((key, index)) or self._line_of(key))

    def mistake(self, key: str, message: str, item: str | None = None) -> Mistake:
        """At the key, or at one item of its list."""
        line = self._line_of(key)
        if item is not None:
            line = self._search(rf"[\"']{re.escape(item)}[\"']", line)
        return Mistake(message, line)

    def _line_of(self, key: str) -> int:
        """`tomllib` keeps no positions, so look for the key from this table's header on."""
        name = rf"[\"']?{re.escape(key)}[\"']?"
        return self._search(rf"^\s*\[+\s*{name}\s*[\].]|(?:^|[{{,.])\s*{name}\s*[=.]", self._line)

    def _search(self, pattern: str, start: int) -> int:
        lines = ((n, self._text.line(n)) for n in range(start, self._text.line_count))
        found = (n for n, line in lines if re.search(pattern, line) and line.lstrip()[0] != "#")
        return next(found, start)

    def _headers(self) -> Iterator[tuple[str, int, int]]:
        seen: Counter[str] = Counter()
        for line in range(self._text.line_count):
            if (header := _HEADER.match(self._text.line(line))) and header[1]:
                yield header[2], seen[header[2]], line
                seen[header[2]] += 1


def decode(text: Text) -> dict[str, Any]:
    import tomllib

    try:
        return tomllib.loads(text.content)
    except (ValueError, RecursionError) as error:
        message, _, where = str(error).partition(" (at ")
        number = re.match(r"line (\d+)", where)
        last = text.position(len(text.content.rstrip()))[0]
        if "scape" in message or "hex" in message:
            message += "; write paths with `/`, or in 'single quotes'"
        line = int(number[1]) - 1 if number else last
        raise Mistake(f"this is not TOML: {message}", line) from None


def suggestion(word: str, known: Collection[str]) -> str:
    """The end of a message about a word that is not one of `known`."""
    from difflib import get_close_matches

    if close := get_close_matches(word, known, 1):
        return f"; did you mean `{close[0]}`?"
    return f"; use one of {', '.join(f'`{name}`' for name in known)}" if len(known) < 10 else ""
