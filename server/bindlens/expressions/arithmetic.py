"""The numbers and operators that the preprocessor and all three languages take from C.

Operators give exact results. Each caller wraps them to its own width, and has its own rule for a
shift that is too long.
"""

import operator
import re
from collections.abc import Callable
from typing import Any, TypeAlias

Number: TypeAlias = int | float


class Unsigned(int):
    """A 32-bit unsigned value."""


_INTEGER = re.compile(r"(0x[\da-f]{1,32}|0b[01]{1,128}|(0[0-7]{0,64})|[1-9]\d{0,40})([ulsz]{0,3})")
_REAL = re.compile(r"((?:\d++\.?\d*+|\.\d++)(?:e[-+]?\d++)?)[fhl]*+")
_ESCAPES = {r"\n": 10, r"\t": 9, r"\r": 13, r"\0": 0, r"\\": 92, r"\'": 39, r"\"": 34}


def literal(token: str) -> Number | None:
    """The value of a number or a character, or None if the token is neither."""
    lowered = token.lower()
    if match := _INTEGER.fullmatch(lowered):
        digits, octal, suffix = match.groups()
        value = int(digits, 8 if octal else 0)
        return Unsigned(value) if suffix == "u" and value < 2**32 else value
    if match := _REAL.fullmatch(lowered):
        return float(match[1])
    if token[0] == "'":
        return ord(token[1]) if len(token) == 3 else _ESCAPES.get(token[1:-1])
    return None


def wrap(number: int, bits: int, *, unsigned: bool) -> int:
    """The number as an integer of this width holds it."""
    lowest = 0 if unsigned else -(1 << bits - 1)
    return (number - lowest) % (1 << bits) + lowest


def _divide(left: Number, right: Number) -> Number:
    """An integer quotient is rounded towards zero."""
    if isinstance(left, float) or isinstance(right, float):
        return left / right
    return abs(left) // abs(right) * (1 if (left < 0) == (right < 0) else -1)


def _remainder(left: Number, right: Number) -> Number:
    return left - right * int(_divide(left, right))


# Functions by their symbol and their number of operands.
Operators: TypeAlias = dict[tuple[str, int], Callable[..., Any]]
COMPARISONS: Operators = {
    ("==", 2): operator.eq,
    ("!=", 2): operator.ne,
    ("<", 2): operator.lt,
    (">", 2): operator.gt,
    ("<=", 2): operator.le,
    (">=", 2): operator.ge,
}
TESTS: Operators = COMPARISONS | {
    ("!", 1): operator.not_,
    ("&&", 2): lambda left, right: bool(left and right),
    ("||", 2): lambda left, right: bool(left or right),
}
OPERATORS: Operators = TESTS | {
    ("+", 1): operator.pos,
    ("-", 1): operator.neg,
    ("~", 1): lambda bits: ~operator.index(+bits),
    ("+", 2): operator.add,
    ("-", 2): operator.sub,
    ("*", 2): operator.mul,
    ("/", 2): _divide,
    ("%", 2): _remainder,
    ("<<", 2): operator.lshift,
    (">>", 2): operator.rshift,
    ("&", 2): operator.and_,
    ("|", 2): operator.or_,
    ("^", 2): operator.xor,
}
