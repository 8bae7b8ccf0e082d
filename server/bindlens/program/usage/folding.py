"""Operators and built-in functions on known numbers."""

import math
import struct
from collections.abc import Sequence

from bindlens.expressions.arithmetic import OPERATORS, Number, Operators, wrap
from bindlens.program.types import Matrix, Scalar, Type, Vector


def scalar_of(type_: Type | None) -> Scalar | None:
    if isinstance(type_, Scalar):
        return type_
    return type_.element if isinstance(type_, Vector | Matrix) else None


def is_real(scalar: Scalar) -> bool:
    return "int" not in scalar.name and scalar.name not in ("bool", "dword")


def fit(number: Number | None, type_: Type | None) -> Number | None:
    """The number as this type holds it. None if it is too large to follow."""
    if number is None or not abs(number) < 2**128:
        return None
    if (scalar := scalar_of(type_)) is None:
        return number
    if scalar.name == "bool":
        return bool(number)
    if is_real(scalar):
        return float(number)
    return wrap(int(number), 8 * scalar.size, unsigned="uint" in scalar.name)


def fold(name: str, operands: Sequence[Number | None], type_: Type | None) -> Number:
    """One of FOLDS, before its result is fitted to `type_`. A shift's count wraps at the width."""
    if name in ("<<", ">>") and isinstance(count := operands[1], int):
        scalar = scalar_of(type_)
        operands = operands[0], count % (64 if scalar and scalar.size == 8 else 32)
    result: Number = FOLDS[name, len(operands)](*operands)
    return result


def reinterpreted(number: Number) -> Number:
    """The bits of a float, or the float that has these bits."""
    if isinstance(number, float):
        return int.from_bytes(struct.pack(">f", max(-3e38, min(number, 3e38))))
    return float(struct.unpack(">f", (number % 2**32).to_bytes(4))[0])


def _as_bits(number: Number) -> Number:
    return reinterpreted(number) if isinstance(number, float) else number


_AS_IN_PYTHON = "floor ceil trunc sqrt sin cos tan exp exp2 log log2 log10 degrees radians"
FOLDS: Operators = OPERATORS | {
    ("^^", 2): lambda left, right: bool(left) != bool(right),
    ("abs", 1): abs,
    ("min", 2): min,
    ("max", 2): max,
    ("clamp", 3): lambda x, low, high: min(max(x, low), high),
    ("saturate", 1): lambda x: min(max(x, 0.0), 1.0),
    ("lerp", 3): lambda x, y, share: x + (y - x) * share,
    ("mad", 3): lambda x, y, z: x * y + z,
    ("step", 2): lambda edge, x: float(x >= edge),
    ("sign", 1): lambda x: (x > 0) - (x < 0),
    ("frac", 1): lambda x: x - math.floor(x),
    ("round", 1): round,
    ("pow", 2): math.pow,
    ("fmod", 2): math.fmod,
    ("ldexp", 2): lambda x, power: x * 2.0**power,
    ("countbits", 1): lambda bits: (int(bits) % 2**32).bit_count(),
    ("asint", 1): _as_bits,
    ("asuint", 1): _as_bits,
    ("asfloat", 1): lambda x: x if isinstance(x, float) else reinterpreted(x),
    ("NonUniformResourceIndex", 1): lambda x: x,
    **{(name, 1): getattr(math, name) for name in _AS_IN_PYTHON.split()},
}
