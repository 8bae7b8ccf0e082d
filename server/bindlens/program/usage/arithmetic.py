"""Operators and the built-in functions without effects, on abstract values."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import reduce
from itertools import product

from bindlens.expressions.arithmetic import OPERATORS, TESTS, Number, Operators
from bindlens.program.types import Matrix, Scalar, Type, Vector
from bindlens.program.usage.bounds import COMPARISONS, Implied, compared, contradict
from bindlens.program.usage.values import (
    BOOL,
    FLOAT,
    INT,
    Value,
    compose,
    convert,
    element_type,
    fit,
    is_real,
    mix,
    part,
    part_types,
    scalar_of,
    split,
)

_ALL_TESTS: Operators = TESTS | {("^^", 2): lambda left, right: bool(left) != bool(right)}
_TESTS = frozenset(symbol for symbol, _ in _ALL_TESTS)
_AS_IN_PYTHON = "floor ceil trunc sqrt sin cos tan exp exp2 log log2 log10"
_FOLDS: Operators = {
    **OPERATORS,
    **_ALL_TESTS,
    ("<<", 2): lambda bits, count: bits << count % 32,
    (">>", 2): lambda bits, count: bits >> count % 32,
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
    **{(name, 1): getattr(math, name) for name in _AS_IN_PYTHON.split()},
}
_KEEP_ELEMENT = frozenset({"abs", "min", "max", "clamp", "mad", "NonUniformResourceIndex"})
_RETYPE = dict.fromkeys(("isnan", "isinf", "isfinite"), BOOL) | {
    **dict.fromkeys(("asint", "sign"), INT),
    **dict.fromkeys(
        ["asuint", "f32tof16", "countbits", "firstbithigh", "firstbitlow", "reversebits"],
        Scalar("uint", 4),
    ),
}
_NOT_FOLDED = """
    acos asin atan atan2 cosh sinh tanh rsqrt rcp degrees radians smoothstep ldexp fma asfloat
    f16tof32 ddx ddy ddx_fine ddy_fine ddx_coarse ddy_coarse fwidth
"""
COMPONENTWISE = frozenset(
    {name for name, _ in _FOLDS if name.isidentifier()}
    | {*_KEEP_ELEMENT, *_RETYPE}
    | frozenset(_NOT_FOLDED.split())
)
# With this number as this operand, the result no longer depends on the operands listed.
_ABSORBS: dict[str, Sequence[tuple[int, Number, tuple[int, ...]]]] = {
    "|": [(at, ones, (1 - at,)) for at in (0, 1) for ones in (-1, 2**32 - 1, True)],
    "/": [(0, 0, (1,)), (1, 0, (0,))],
    "%": [(0, 0, (1,)), (1, 0, (0,)), (1, 1, (0,))],
    "<<": [(0, 0, (1,))],
    ">>": [(0, 0, (1,))],
    "mad": [(0, 0, (1,)), (1, 0, (0,))],
    "pow": [(1, 0, (0,)), (0, 0, (1,)), (0, 1, (1,))],
    "lerp": [(2, 0, (1,)), (2, 1, (0,))],
}
_NEUTRAL = {"+": [(0, 0), (1, 0)], "-": [(1, 0)], "*": [(0, 1), (1, 1)], "/": [(1, 1)]}
_UNSIGNED_ZERO = {"<": 1, ">=": 1, ">": 0, "<=": 0}  # where a 0 settles an unsigned comparison
_CANCELS = frozenset({"-", "/", "%", "^", "lerp", *_TESTS} - {"&&", "||"})


def componentwise(name: str, operands: Sequence[Value]) -> Value:
    """An operator, or one of COMPONENTWISE."""
    type_ = _result_type(name, operands)
    if not any(operand.parts for operand in operands):
        return _leaf(name, operands, type_)
    shaped = [len(operand.parts) for operand in operands if operand.parts]
    count = len(part_types(type_)) or min(shaped)
    parts = [
        componentwise(name, [_component(each, at) for each in operands]) for at in range(count)
    ]
    return compose(type_ or next(operand.type for operand in operands if operand.parts), parts)


def _component(value: Value, at: int) -> Value:
    if isinstance(value.type, Scalar):
        return value
    return part(value, at if len(value.parts) != 1 else 0)


def _leaf(name: str, operands: Sequence[Value], type_: Type | None) -> Value:
    numbers = [operand.number for operand in operands]
    if None not in numbers:
        try:
            return Value(type_, number=fit(_FOLDS[name, len(numbers)](*numbers), type_))
        except (KeyError, ArithmeticError, TypeError, ValueError):
            return Value(type_)
    result = mix(type_, operands, name)
    if name in ("&&", "||") and any(n is not None and bool(n) == (name == "||") for n in numbers):
        return Value(type_, number=name == "||")
    if name in ("*", "&") and 0 in numbers:
        return Value(type_, number=fit(0, type_))
    if len(operands) == 2:
        for at, neutral in _NEUTRAL.get(name, ()):
            if numbers[at] == neutral:
                return convert(operands[1 - at], type_)
    if name in _TESTS:
        result.implied = _implied(name, operands)
        if _always_alike(name, operands) or any(map(contradict, result.implied)):
            return result.weakened()
    if any(operand.undefined for operand in operands):
        return result.weakened()
    if lost := _absorbed(name, operands):
        kept = [operand for at, operand in enumerate(operands) if at not in lost]
        return Value(type_, mix(None, kept).sure, result.maybe, mark=result.mark)
    return result


def _implied(test: str, operands: Sequence[Value]) -> Implied:
    first, last = operands[0], operands[-1]
    if test == "!":
        return Implied(*reversed(first.implied))
    if test == "&&":
        return Implied(if_true=first.implied.if_true | last.implied.if_true)
    if test == "||":
        return Implied(if_false=first.implied.if_false | last.implied.if_false)
    value, limit = (first, last.number) if first.number is None else (last, first.number)
    if test not in COMPARISONS or limit is None or not value.mark:
        return Implied()
    is_whole = isinstance(value.type, Scalar) and not is_real(value.type)
    return compared(
        value.mark, test, limit if is_whole else float(limit), number_first=value is last
    )


def _always_alike(test: str, operands: Sequence[Value]) -> bool:
    """Whether a test has one outcome for all the numbers that its operands are chosen from."""
    cases = product(*(operand.choices for operand in operands))
    return len({_FOLDS[test, len(case)](*case) for case in cases}) == 1


def _absorbed(name: str, operands: Sequence[Value]) -> tuple[int, ...]:
    if len(operands) < 2:
        return ()
    if name in _CANCELS and operands[0].resembles(operands[1]):
        return (2,) if name == "lerp" else (0, 1)
    for at, number, lost in _ABSORBS.get(name, ()):
        applies = number is not True or scalar_of(operands[lost[0]].type) == BOOL
        if applies and at < len(operands) and operands[at].number == number:
            return lost
    if name in _UNSIGNED_ZERO and operands[zero := _UNSIGNED_ZERO[name]].number == 0:
        other = scalar_of(operands[1 - zero].type)
        return (0, 1) if other and "uint" in other.name else ()
    if name in ("&&", "||") and not all(each.sure or each.number is not None for each in operands):
        return (0, 1)
    if name in ("*", "&") and any(each.shaky for each in operands):
        return (0, 1)  # it may turn out to be zero
    return ()


def _result_type(name: str, operands: Sequence[Value]) -> Type | None:
    type_ = operands[0].type
    for operand in operands[1:]:
        if operand.type is not type_:
            type_ = _common(type_, operand.type)
    if (scalar := scalar_of(type_)) is None:
        return None
    if name in _TESTS:
        return with_element(type_, BOOL)
    if name in _RETYPE:
        return with_element(type_, _RETYPE[name])
    if name in COMPONENTWISE and name not in _KEEP_ELEMENT and not is_real(scalar):
        return with_element(type_, FLOAT)
    return with_element(type_, INT) if scalar.name == "bool" else type_


def _common(first: Type | None, second: Type | None) -> Type | None:
    one, other = scalar_of(first), scalar_of(second)
    if one is None or other is None:
        return None
    shape = first
    if isinstance(first, Scalar) or (
        isinstance(first, Vector)
        and isinstance(second, Vector)
        and (first.length == 1 or 1 < second.length < first.length)
    ):
        shape = second
    return with_element(shape, one if one is other else max(one, other, key=_rank))


def _rank(scalar: Scalar) -> tuple[bool, bool, int, bool]:
    return is_real(scalar), scalar.name != "bool", scalar.size, "uint" in scalar.name


def with_element(shape: Type | None, element: Scalar) -> Type | None:
    if isinstance(shape, Vector | Matrix):
        return shape if shape.element == element else replace(shape, element=element)
    return element if isinstance(shape, Scalar) else None


def _fold_components(name: str, value: Value) -> Value:
    parts = split(value) if value.parts or value.number is not None else ()
    if not parts:
        return value.like(scalar_of(value.type) or FLOAT)
    folded = [_fold_components(name, each) for each in parts]
    return reduce(lambda left, right: componentwise(name, (left, right)), folded)


def _truth(value: Value) -> Value:
    return componentwise("!=", (value, Value(INT, number=0)))


def _dot(left: Value, right: Value) -> Value:
    return _fold_components("+", componentwise("*", (left, right)))


def _mul(left: Value, right: Value) -> Value:
    type_: Type | None = None
    match left.type, right.type:
        case (Scalar(), _) | (_, Scalar()):
            return componentwise("*", (left, right))
        case Vector(), Vector():
            return _dot(left, right)
        case Matrix(element, rows), Vector():
            type_ = Vector(element, rows)
            if left.parts:
                return compose(type_, [_dot(row, right) for row in left.parts])
        case Vector(), Matrix():
            type_ = element_type(right.type)
            if right.parts:
                return compose(type_, [_dot(left, row) for row in split(_transpose(right))])
        case Matrix(element, rows), Matrix(_, _, columns):
            type_ = Matrix(element, rows, columns)
    return Value(type_, number=0) if 0 in (left.number, right.number) else mix(type_, (left, right))


def _transpose(value: Value) -> Value:
    if not isinstance(matrix := value.type, Matrix):
        return mix(None, (value,))
    type_ = Matrix(matrix.element, matrix.columns, matrix.rows)
    if not value.parts:
        return value.like(type_)
    columns = zip(*map(split, value.parts), strict=False)
    return compose(type_, [compose(element_type(type_), column) for column in columns])


def _cross(left: Value, right: Value) -> Value:
    if not (left.parts or right.parts):
        return componentwise("*", (left, right))

    def turned(value: Value, by: int) -> Value:
        return compose(value.type, [part(value, (at + by) % 3) for at in range(3)])

    products = [componentwise("*", (turned(left, by), turned(right, 3 - by))) for by in (1, 2)]
    return componentwise("-", products)


def _first_shaped(*operands: Value) -> Value:
    return mix(operands[0].type, operands)


# Built-in functions whose result's components each come from several, by name and arity.
MIXING: dict[tuple[str, int], Callable[..., Value]] = {
    ("dot", 2): _dot,
    ("mul", 2): _mul,
    ("cross", 2): _cross,
    ("transpose", 1): _transpose,
    ("any", 1): lambda value: _fold_components("||", _truth(value)),
    ("all", 1): lambda value: _fold_components("&&", _truth(value)),
    ("and", 2): lambda *operands: componentwise("&&", operands),
    ("or", 2): lambda *operands: componentwise("||", operands),
    **dict.fromkeys(
        [("length", 1), ("distance", 2), ("determinant", 1)], lambda *operands: mix(FLOAT, operands)
    ),
    **dict.fromkeys(
        [("normalize", 1), ("reflect", 2), ("refract", 3), ("faceforward", 3)], _first_shaped
    ),
}
