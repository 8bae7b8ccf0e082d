"""The numbers of WGSL's constant expressions.

A plain `int` or `float` is abstract: it is as precise as Python's, and takes the type of whatever
it meets. The classes here, and `Unsigned`, are the concrete types.
"""

import math
import re
import struct
from collections.abc import Callable, Sequence

from bindlens.expressions.arithmetic import TESTS, Number, Operators, Unsigned, wrap
from bindlens.program import arithmetic


class Signed(int):
    """An `i32`."""


class Single(float):
    """An `f32`."""


class Half(float):
    """An `f16`."""


Kind = type[int] | type[float]
KINDS: dict[str, Kind] = {"int": Signed, "uint": Unsigned, "float": Single, "float16_t": Half}
_RANKS: tuple[Kind, ...] = (int, float, Signed, Unsigned, Single, Half)
_SUFFIXES: dict[str, Kind] = {"i": Signed, "u": Unsigned, "f": Single, "h": Half}
_INTEGER = re.compile(r"(0[xX][\da-fA-F]{1,16}|0|[1-9]\d{0,19})([iu]?)", re.ASCII)
_DECIMAL = re.compile(r"((?:\d++\.?\d*+|\.\d++)(?:[eE][-+]?\d++)?)([fh]?)", re.ASCII)
_HEXADECIMAL = re.compile(r"(0[xX][\da-fA-F.]++(?:[pP][-+]?\d{1,4})?)([fh]?)", re.ASCII)

_OPERATIONS: Operators = {
    ("select", 3): lambda no, yes, condition: yes if condition else no,
    ("trunc", 1): math.trunc,
    ("round", 1): round,
    ("sign", 1): lambda x: (x > 0) - (x < 0),
    ("sqrt", 1): math.sqrt,
    ("countOneBits", 1): lambda bits: int.bit_count(bits % 2**32),
    ("countLeadingZeros", 1): lambda bits: 32 - int.bit_length(bits % 2**32),
    ("countTrailingZeros", 1): lambda bits: int.bit_length((bits | 2**32) & -(bits | 2**32)) - 1,
}
# The precision of `pow` is left to the implementation.
FUNCTIONS = arithmetic.FUNCTIONS - {"pow"} | {name for name, _ in _OPERATIONS}
_OF_FLOATS = frozenset({"trunc", "round", "sqrt", "ceil", "floor"})
_READERS: tuple[tuple[re.Pattern[str], Callable[[str], Number]], ...] = (
    (_INTEGER, lambda digits: int(digits, 0)),
    (_DECIMAL, float),
    (_HEXADECIMAL, float.fromhex),
)


def literal(text: str) -> Number | None:
    if text in ("true", "false"):
        return int(text == "true")
    for pattern, read in _READERS:
        if match := pattern.fullmatch(text):
            try:
                value = read(match[1])
            except (ValueError, OverflowError):
                return None
            return convert(value, _SUFFIXES.get(match[2], type(value)))
    return None


def convert(value: Number, to: Kind) -> Number | None:
    """An integer wraps, and a float is clamped to an integer's range. None if it is not finite."""
    try:
        if to in (Single, Half):
            code = "f" if to is Single else "e"
            value = struct.unpack(f"<{code}", struct.pack(f"<{code}", value))[0]
        elif to in (Signed, Unsigned):
            lowest = 0 if to is Unsigned else -(2**31)
            if isinstance(value, float):
                value = min(max(int(value), lowest), lowest + 2**32 - 1)
            value = wrap(value, 32, unsigned=to is Unsigned)
        return to(value) if math.isfinite(value) else None
    except (OverflowError, ValueError):
        return None


def common_kind(numbers: Sequence[Number]) -> Kind:
    return max(map(type, numbers), key=_RANKS.index, default=int)


def apply(name: str, operands: Sequence[Number]) -> Number | None:
    """An operator or one of FUNCTIONS. None where WGSL gives no value."""
    key = name, len(operands)
    typed = {"<<": 1, ">>": 1, "select": 2}.get(name, len(operands))  # how many share a type
    kind = common_kind(operands[:typed])
    if kind is int and name in _OF_FLOATS:
        kind = float
    converted = [one for value in operands[:typed] if (one := convert(value, kind)) is not None]
    if len(converted) < len(operands[:typed]):
        return None
    operands = [*converted, *operands[typed:]]
    try:
        result = _OPERATIONS[key](*operands) if key in _OPERATIONS else None
    except (ArithmeticError, TypeError, ValueError):
        return None
    if result is None:
        result = arithmetic.apply(name, operands)
    return result if result is None or key in TESTS else convert(result, kind)
