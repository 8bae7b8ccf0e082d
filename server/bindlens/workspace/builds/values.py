"""Text from a build file, with its variables filled in as far as they are literal.

Whatever is not literal becomes a *hole*: a run of private-use characters that no shell treats
specially. A line with holes can therefore be split into words like any other.
"""

import re
import string
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, product
from math import prod
from typing import NamedTuple

from bindlens.source.text import Text

_OPEN, _CLOSE, _CHOICE = "\ue000", "\ue001", "\ue002"
_MASKED = 0xE100  # a masked character is this far from the real one
_MASK_FOR_SHELL = {ord(c): _MASKED + ord(c) for c in string.whitespace + "\"';&|<>()^\\\xa0"}
_MASK_IN_HOLE = _MASK_FOR_SHELL | {ord(c): _MASKED + ord(c) for c in string.punctuation}
_UNMASK = {masked: real for real, masked in _MASK_IN_HOLE.items()}
_HOLE = re.compile(f"{_OPEN}([^{_CHOICE}{_CLOSE}]*)([^{_CLOSE}]*){_CLOSE}")

# Past these, text counts as unknown. They keep a file that multiplies its variables cheap.
MOST_ALTERNATIVES = 256
_MOST_PIECES = 2000
_MOST_CHARACTERS = 100_000


class Piece(NamedTuple):
    """Text from one line of a file."""

    text: str
    path: str
    line: int


Value = tuple[Piece, ...]
Alternatives = tuple[Value, ...]  # one value for each way through a file's conditions
EMPTY: Alternatives = ((),)


def literal(text: str, path: str, line: int) -> Alternatives:
    return ((Piece(text, path, line),),)


def literal_at(source: Text, offset: int, text: str) -> Alternatives:
    """Text that starts at an offset of a file, and may go on over several lines."""
    first = source.position(offset)[0]
    lines = enumerate(text.splitlines(keepends=True), first)
    return (tuple(Piece(part, source.path, number) for number, part in lines),)


def text_of(value: Value) -> str:
    return "".join([piece.text for piece in value])


def joined(parts: Iterable[Alternatives]) -> Alternatives:
    """Every way to put the parts one after another."""
    parts = list(parts)
    while prod(map(len, parts)) > MOST_ALTERNATIVES:
        widest = max(range(len(parts)), key=lambda at: len(parts[at]))
        parts[widest] = _given_up(parts[widest])
    return bounded(tuple(tuple(chain.from_iterable(picked)) for picked in product(*parts)))


def bounded(values: Alternatives) -> Alternatives:
    is_long = any(len(one) > _MOST_PIECES or len(text_of(one)) > _MOST_CHARACTERS for one in values)
    return _given_up(values) if is_long else values


def either(*options: Alternatives) -> Alternatives:
    """The values of all the options, each text once."""
    by_text: dict[str, Value] = {}
    for value in chain.from_iterable(options):
        by_text.setdefault(text_of(value), value)
    values = tuple(by_text.values())
    return values if len(values) <= MOST_ALTERNATIVES else _given_up(values)


def translated(values: Alternatives, table: Mapping[int, int]) -> Alternatives:
    return tuple(
        tuple(piece._replace(text=piece.text.translate(table)) for piece in value)
        for value in values
    )


def as_one_word(values: Alternatives) -> Alternatives:
    return translated(values, _MASK_FOR_SHELL)


def _given_up(values: Alternatives) -> Alternatives:
    first = next(chain.from_iterable(values))
    return literal(hole("flags that vary"), first.path, first.line)


def mask(word: str) -> str:
    """Hides the characters that would make a shell split or change a word."""
    return word.translate(_MASK_FOR_SHELL)


def mask_path(path: str) -> str:
    return mask(path.replace("\\", "/"))


def hole(written: str, choices: Iterable[str] = ()) -> str:
    """Stands for what the file writes as `written`, which may be known to be one of `choices`."""
    parts = (written, *(_HOLE.sub("*", choice) for choice in choices))
    return _OPEN + _CHOICE.join(readable(part).translate(_MASK_IN_HOLE) for part in parts) + _CLOSE


def has_hole(text: str) -> bool:
    return _OPEN in text


def is_hole(text: str) -> bool:
    return bool(_HOLE.fullmatch(text))


def readable(text: str) -> str:
    """Without masks, and with each hole as its file writes it."""
    return text if text.isascii() else _HOLE.sub(r"\1", text).translate(_UNMASK)


def unmasked(text: str) -> str:
    """Without masks, but with its holes."""
    parts = re.split(f"({_OPEN}[^{_CLOSE}]*{_CLOSE})", text)
    return "".join(part if is_hole(part) else part.translate(_UNMASK) for part in parts)


def filled(text: str, filling: str) -> str:
    """Without masks, and with the same filling in every hole."""
    return _HOLE.sub(filling, text).translate(_UNMASK)


def globs(path: str) -> Iterator[str]:
    """Patterns for what a path with holes may be. A hole can be any text, which is `**`."""
    parts = _HOLE.split(path)
    options: list[Sequence[str]] = [[parts[0]]]
    for choices, after in zip(parts[2::3], parts[3::3], strict=True):
        options += choices.split(_CHOICE)[1:] or ["**"], [after]
    if prod(map(len, options)) > _MOST_PIECES:
        options = [one if len(one) == 1 else ["**"] for one in options]
    return (readable("".join(picked)).replace("\\", "/") for picked in product(*options))
