"""Look-ups in a file as it is written, whatever the preprocessor makes of it."""

import re
from typing import NamedTuple

from bindlens.caches import cached_on_owner
from bindlens.findings import Location
from bindlens.source.text import Text

_DEFINE = re.compile(r"^[ \t]*#[ \t]*define[ \t]+(\w+)[ \t]+(\w+)", re.MULTILINE)
_SEMICOLON = re.compile(r"(\s*;)(?:[ \t]*(?://[^\r\n]*)?(\r\n?|\n))?")


class Define(NamedTuple):
    name: str
    first_word: str  # of its body
    place: Location  # of its name


def defines(text: Text) -> list[Define]:
    """Each `#define` without parameters whose body starts with a word, under any condition."""
    matches = _DEFINE.finditer(text.content)
    return [Define(match[1], match[2], Location(text.path, *match.span(1))) for match in matches]


@cached_on_owner
def defines_starting(text: Text, prefix: str) -> list[Define]:
    """Those of `defines` whose names have a prefix that few files hold."""
    found = defines(text) if prefix in text.content else ()
    return [define for define in found if define.name.startswith(prefix)]


class StatementEnd(NamedTuple):
    after_semicolon: int
    next_line: int  # where that starts, if there is a `newline`
    newline: str | None  # None if more code follows on the line


def statement_end(text: Text, offset: int) -> StatementEnd | None:
    """None unless a `;` is the next thing after this offset."""
    match = _SEMICOLON.match(text.content, offset)
    return StatementEnd(match.end(1), match.end(), match[2]) if match else None
