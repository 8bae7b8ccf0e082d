"""Numbers in constant expressions, with the wrapping and truncation of the shading languages."""

import math
import operator
import re
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

from bindlens.program.types import Array, Matrix, Pointer, Scalar, Struct, Type, Vector, all_fields


class Unsigned(int):
    """A 32-bit unsigned value. Every other integer is signed, and as wide as it needs to be."""


class Specialized(int):
    """The default of a GLSL specialisation constant. It sizes an array only if used bare."""


Number: TypeAlias = int | float
_INTEGER = re.compile(r"(0[xX][\da-fA-F]{1,40}|0[bB][01]{1,80}|\d{1,40})([uUlLsSzZ]*)")
_REAL = re.compile(r"((?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)[fFhHlL]*")
_WIDEST = 2**64


def literal(text: str) -> Number | None:
    if match := _INTEGER.fullmatch(text):
        digits, suffix = match[1], match[2].lower()
        octal = re.fullmatch(r"0[0-7]+", digits)
        value = int(digits, 8 if octal else 10 if digits.isdigit() else 0)
        return Unsigned(value) if suffix == "u" and value < 2**32 else value
    match = _REAL.fullmatch(text)
    return float(match[1]) if match else None


def convert(value: Number, to: Scalar) -> Number | None:
    if to.name == "bool":
        return int(bool(value))
    if "int" not in to.name:
        return float(value)
    if not math.isfinite(value):
        return None
    span = 1 << 8 * to.size
    if "uint" not in to.name:
        return (int(value) + span // 2) % span - span // 2
    return Unsigned(int(value) % span) if to.size == 4 else int(value) % span


def _divide(a: Number, b: Number) -> Number:
    if isinstance(a, float) or isinstance(b, float):
        return a / b
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


def _shift_left(a: int, b: int) -> int:
    if b >= 64:
        raise OverflowError
    return a << b


_TESTS: dict[tuple[str, int], Callable[..., Any]] = {
    ("!", 1): operator.not_,
    ("&&", 2): lambda a, b: bool(a and b),
    ("||", 2): lambda a, b: bool(a or b),
    ("==", 2): operator.eq,
    ("!=", 2): operator.ne,
    ("<", 2): operator.lt,
    (">", 2): operator.gt,
    ("<=", 2): operator.le,
    (">=", 2): operator.ge,
}
_OPERATIONS: dict[tuple[str, int], Callable[..., Any]] = _TESTS | {
    ("-", 1): operator.neg,
    ("+", 1): operator.pos,
    ("~", 1): operator.invert,
    ("+", 2): operator.add,
    ("-", 2): operator.sub,
    ("*", 2): operator.mul,
    ("/", 2): _divide,
    ("%", 2): lambda a, b: operator.index(a) - b * _divide(a, operator.index(b)),
    ("<<", 2): _shift_left,
    (">>", 2): operator.rshift,
    ("&", 2): operator.and_,
    ("|", 2): operator.or_,
    ("^", 2): operator.xor,
    ("min", 2): min,
    ("max", 2): max,
    ("abs", 1): abs,
    ("ceil", 1): lambda x: float(math.ceil(x)),
    ("floor", 1): lambda x: float(math.floor(x)),
    ("pow", 2): math.pow,
    ("clamp", 3): lambda x, low, high: min(max(x, low), high),
}
FUNCTIONS = frozenset(name for name, _ in _OPERATIONS if name.isalpha())


def apply(name: str, operands: Sequence[Number]) -> Number | None:
    """None where the languages give no value: a division by zero, a shift past the width."""
    key = name, len(operands)
    typed = operands[:1] if name in ("<<", ">>") else operands
    narrow = all(isinstance(value, int) and -(2**31) <= value < 2**32 for value in typed)
    unsigned = narrow and any(isinstance(value, Unsigned) for value in typed)
    if unsigned:
        operands = [value % 2**32 for value in operands]
    try:
        result: Number = _OPERATIONS[key](*operands)
    except (KeyError, ArithmeticError, TypeError, ValueError):
        return None
    if key in _TESTS:
        return int(result)
    if unsigned:
        return Unsigned(result % 2**32)
    return result if abs(result) < _WIDEST else None


def size_of(type_: Type) -> tuple[int, int] | None:
    """The size and alignment that `sizeof` gives, where every compiler gives the same."""
    match type_:
        case Scalar(name, size) if name not in ("half", "bool") and not name.startswith("min"):
            return size, size
        case Pointer():
            return 8, 8
        case Vector(element, count) | Array(element, int(count)):
            inner = size_of(element)
            return inner and (inner[0] * count, inner[1])
        case Matrix(element, rows, columns):
            return size_of(Vector(element, rows * columns))
        case Struct():
            end, widest = 0, 1
            for field in all_fields(type_):
                if field.bits is not None or (inner := size_of(field.type)) is None:
                    return None
                end, widest = end + -end % inner[1] + inner[0], max(widest, inner[1])
            return (end, widest) if end % widest == 0 else None
    return None
