"""Lists that the grammar leaves as text: an attribute's arguments and generic parameters."""

import re
from typing import NamedTuple

from bindlens.expressions.tokens import split
from bindlens.syntax.records import Fragment

_BRACKETS = {"(": 1, "[": 1, "{": 1, ")": -1, "]": -1, "}": -1}
_ANGLES = {"<": 1, ">": -1, ">>": -2}


class GenericParameter(NamedTuple):
    name: str
    default: str | None
    pack: bool


def split_arguments(text: str) -> list[Fragment]:
    """The parts of a text between commas that are outside all brackets."""
    commas, depth, angles = [], 0, 0
    for token, at in zip(*split(text), strict=True):
        depth += _BRACKETS.get(token, 0)
        if depth <= 0:  # Within other brackets, these may as well compare or shift.
            angles = max(angles + _ANGLES.get(token, 0), 0)
        if token == "," and depth <= 0 and not angles:
            commas.append(at)
    parts = []
    for comma, end in zip((-1, *commas), (*commas, len(text)), strict=True):
        if part := text[comma + 1 : end].lstrip():
            parts.append(Fragment(part.rstrip(), end - len(part)))
    return parts


def generic_parameters(text: str) -> tuple[GenericParameter, ...]:
    """The parameters in a list such as `<T : IShape = Box, let N : int, typename U>`."""
    found = []
    for part in split_arguments(text.strip()[1:-1]):
        declared, _, default = part.text.partition("=")
        words = re.findall(r"\w+|\.\.\.", re.split(r"(?<!:):(?!:)", declared)[0]) or [""]
        pack = "each" in words or "..." in words
        found.append(GenericParameter(words[-1], default.strip() or None, pack))
    return tuple(found)
