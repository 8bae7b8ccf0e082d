"""Numbers in constant expressions, with the wrapping and truncation of the shading languages."""

import math
from collections.abc import Sequence

from bindlens.expressions.arithmetic import OPERATORS, TESTS, Number, Operators, Unsigned, wrap
from bindlens.program.types import Array, Matrix, Pointer, Scalar, Struct, Type, Vector, all_fields


class Specialized(int):
    """The default of a GLSL specialisation constant. It sizes an array only if used bare."""


_WIDEST = 2**64


def convert(value: Number, to: Scalar) -> Number | None:
    if to.name == "bool":
        return int(bool(value))
    if "int" not in to.name:
        return float(value)
    if not math.isfinite(value):
        return None
    wrapped = wrap(int(value), 8 * to.size, unsigned="uint" in to.name)
    return Unsigned(wrapped) if "uint" in to.name and to.size == 4 else wrapped


_OPERATIONS: Operators = OPERATORS | {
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
    """An operator or one of FUNCTIONS. Only `Unsigned` wraps; other integers are as wide as needed.

    None where the languages give no value, as for a division by zero or a shift past the width.
    """
    key = name, len(operands)
    typed = operands[:1] if name in ("<<", ">>") else operands
    narrow = all(isinstance(value, int) and -(2**31) <= value < 2**32 for value in typed)
    unsigned = narrow and any(isinstance(value, Unsigned) for value in typed)
    if unsigned:
        operands = [value % 2**32 for value in operands]
    if name == "<<" and operands[1] >= 64:
        return None
    try:
        result: Number = _OPERATIONS[key](*operands)
    except (KeyError, ArithmeticError, TypeError, ValueError):
        return None
    if key in TESTS:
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
