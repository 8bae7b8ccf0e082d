"""The tokens of a root signature, and its numbers, spelt as dxc allows."""

import re
from typing import NamedTuple

from bindlens.findings import Span

LAST = 2**32 - 1  # as a count it means `unbounded`, and as an offset it means "append"
_LARGEST_FLOAT = 3.4028234663852886e38
# A string literal with the blanks after it, or other text: a macro's value needs no quotes.
_PIECE = re.compile(r'"((?:\\.|[^"\\])*)"?\s*|[^"]+', re.DOTALL)
_SPACE = re.compile(r"\\(?:x0*20(?![0-9a-fA-F])|040|40(?![0-7]))")  # written as an escape
_END = re.compile(r"\\0{1,3}(?![0-7])")  # dxc reads no further than a NUL
_REAL = r"[-+]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?[fF]?"
# A number that runs on, as `0x10` or `4u`, is one token here so that a fault covers all of it.
_TOKEN = re.compile(rf"{_REAL}\w*|\w+|\\.|[^ ]", re.DOTALL)
_REGISTER = re.compile(r"([btus])0*([0-9]{1,10})(?![0-9])\w*", re.ASCII)  # the rest is ignored
_WHOLE = re.compile(r"\+?0*([0-9]{1,10})")


class Token(NamedTuple):
    text: str  # empty at the end
    word: str  # the same in upper case
    span: Span


def tokenize(text: str) -> list[Token]:
    """A token may run across literals, as in `"CBV(b" "0)"`."""
    contents, offsets = [], list[int]()
    for piece in _PIECE.finditer(text):
        is_literal = piece[1] is not None
        contents.append(piece[1] if is_literal else re.sub(r"\s", " ", piece[0]))
        offsets += range(*piece.span(1 if is_literal else 0))
    content = _END.split(_SPACE.sub(lambda escape: " " * len(escape[0]), "".join(contents)))[0]
    tokens = [
        Token(match[0], match[0].upper(), Span(None, offsets[start], offsets[end - 1] + 1))
        for match in _TOKEN.finditer(content)
        for start, end in [match.span()]
    ]
    return [*tokens, Token("", "", Span(None, max(len(text) - 1, 0), len(text)))]


def read_number(text: str, type_: type[int] | type[float] | None) -> float | None:
    """None unless the text is a number of this type, and within its range."""
    if type_ is int and (match := _WHOLE.fullmatch(text)):
        return whole if (whole := int(match[1])) <= LAST else None
    if type_ is float and re.fullmatch(_REAL, text):
        real = float(text.rstrip("fF"))
        is_whole = text.lstrip("+-").isdigit()  # dxc reads that as a 32-bit integer first
        fits = -(2**31) <= real <= LAST if is_whole else abs(real) <= _LARGEST_FLOAT
        return real if fits else None
    return None


def read_register(text: str, letter: str) -> int | None:
    """The number of a register of this class, such as `t3`. A capital letter makes no register."""
    match = _REGISTER.fullmatch(text)
    return int(match[2]) if match and match[1] == letter and int(match[2]) <= LAST else None
