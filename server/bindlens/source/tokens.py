"""Preprocessing tokens. Only macro uses and directives are ever split into them."""

import re
from collections.abc import Iterable
from itertools import islice
from typing import NamedTuple

from bindlens import limits
from bindlens.expressions.tokens import TOKEN

_JOINING = re.compile(r"[\w$][\w$\"']|\.[\d.]|\d\.|([-+&|<>:#/])\1|[-+*/%&|^<>=!]=|->|/\*")


class Malformed(Exception):
    """A directive or macro call that cannot be read. The message completes "..., which"."""


class TooLarge(Exception):
    """Input past one of the limits. The message is worded like `Trouble.cause`."""


TOO_MANY_TOKENS = f"macros that expand to more than {limits.MACRO_TOKENS:,} tokens"


class Token(NamedTuple):
    text: str
    space: str  # what stands before it
    macro: str | None  # whose definition `start` and `end` count in; None for the text in hand
    start: int
    end: int
    frozen: bool = False  # named a macro within that macro's own expansion, so never expands

    def after(self, space: str) -> "Token":
        return self if space == self.space else Token(self.text, space, *self[2:])


def tokenize(text: str, start: int = 0, macro: str | None = None) -> list[Token]:
    matches = islice(TOKEN.finditer(text.rstrip(), start), limits.MACRO_TOKENS + 1)
    tokens = [Token(match[2], match[1], macro, *match.span(2)) for match in matches]
    if len(tokens) > limits.MACRO_TOKENS:
        raise TooLarge(TOO_MANY_TOKENS)
    return tokens


def separator(left: str, right: str) -> str:
    """A space if the two texts would otherwise run together into other tokens, or else nothing."""
    return " " if _JOINING.match(left[-1:] + right[:1]) else ""


def spellings(tokens: Iterable[Token]) -> list[str]:
    """Each token with the space that goes before it."""
    spelled: list[str] = []
    previous = ""
    for token in tokens:
        text = token.text
        spelled.append((token.space or separator(previous, text)) + text)
        previous = text
    return spelled


def quoted(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'


def stringized(tokens: Iterable[Token]) -> str:
    words = (
        (" " if token.space else "")
        + (quoted(token.text)[1:-1] if token.text[-1] in "\"'" else token.text)
        for token in tokens
    )
    return '"' + "".join(words).lstrip() + '"'


def excerpt(text: str) -> str:
    """Some of the user's text, in backticks and on one short line, for a message."""
    line = " ".join(text[:400].split())
    return f"`{line}`" if len(line) <= 120 else f"`{line[:117]}...`"
