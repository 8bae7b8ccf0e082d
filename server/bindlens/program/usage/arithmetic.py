"""Operators and the built-in functions without effects, on abstract values."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import reduce
from itertools import islice

from bindlens.expressions.arithmetic import TESTS, Number
from bindlens.program.builtins import BOOL, FLOAT, INT, UINT
from bindlens.program.types import Matrix, Scalar, Type, Vector
from bindlens.program.usage import terms
from bindlens.program.usage.folding import FOLDS, fit, fold, is_real, scalar_of
from bindlens.program.usage.terms import Term
from bindlens.program.usage.values import (
    RUNTIME,
    Value,
    compose,
    convert,
    element_type,
    from_all,
    part,
    part_types,
    split,
)

_TESTS = frozenset({"^^", *(symbol for symbol, _ in TESTS)})
_UNCONVERTED = frozenset({"!", "&&", "||", "^^", "<<", ">>"})  # their operands keep their types
# On real numbers dxc writes these out as arithmetic. It looks into no other function of them: it
# keeps the code behind `saturate(x) > 2`. So the result of any other counts as an input.
_WRITTEN_OUT = frozenset(
    {"step", "sign", "lerp", "mad", "degrees", "radians", "ldexp", "asint", "asuint", "asfloat"}
)
_KEEP_ELEMENT = frozenset({"abs", "min", "max", "clamp", "mad", "NonUniformResourceIndex"})
_RETYPE = dict.fromkeys(("isnan", "isinf", "isfinite"), BOOL) | {
    **dict.fromkeys(("asint", "sign"), INT),
    **dict.fromkeys(
        ["asuint", "f32tof16", "countbits", "firstbithigh", "firstbitlow", "reversebits"],
        UINT,
    ),
}
_NOT_FOLDED = """
    acos asin atan atan2 cosh sinh tanh rsqrt rcp smoothstep fma
    f16tof32 ddx ddy ddx_fine ddy_fine ddx_coarse ddy_coarse fwidth
"""
COMPONENTWISE = frozenset(
    {name for name, _ in FOLDS if name.isidentifier()}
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
    "ldexp": [(0, 0, (1,))],
    "lerp": [(2, 0, (1,)), (2, 1, (0,))],
}
_NEUTRAL = {"+": [(0, 0), (1, 0)], "-": [(1, 0)], "*": [(0, 1), (1, 1)], "/": [(1, 1)]}
_CANCELS = frozenset({"-", "/", "%", "^", "lerp"})
# An operator, and those whose work it may undo, as in `(a + b) - b`.
_UNDOES = {"-": ("+", "-"), "^": ("^",), "/": ("*",)}
_LONGEST_SUM = 8
# Functions whose results are never negative, or lie between -1 and 1, and the bounds of those.
_BOUNDED = frozenset(
    {"abs", "sqrt", "exp", "exp2", "saturate", "frac", "step", "sign", "sin", "cos"}
)
_WINS: dict[str, Callable[[Number], bool]] = {"min": lambda n: n <= 0, "max": lambda n: n >= 1}


def componentwise(name: str, operands: Sequence[Value], knows_ranges: bool = False) -> Value:
    """An operator, or one of COMPONENTWISE. See `Optimiser` for `knows_ranges`."""
    common = _common_type(name, operands)
    type_ = _result_type(name, common)
    if not any(operand.parts for operand in operands):
        scalar = None if name in _UNCONVERTED else scalar_of(common)
        return _leaf(name, operands, scalar, type_, knows_ranges)
    shaped = [len(operand.parts) for operand in operands if operand.parts]
    count = len(part_types(type_)) or min(shaped)
    parts = [
        componentwise(name, [_component(each, at) for each in operands], knows_ranges)
        for at in range(count)
    ]
    return compose(type_ or next(operand.type for operand in operands if operand.parts), parts)


def _component(value: Value, at: int) -> Value:
    if isinstance(value.type, Scalar):
        return value
    return part(value, at if len(value.parts) != 1 else 0)


def _leaf(
    name: str,
    operands: Sequence[Value],
    common: Scalar | None,
    type_: Type | None,
    knows_ranges: bool,
) -> Value:
    """The operands are converted to `common`, and the result to `type_`."""
    numbers = [operand.number for operand in operands]
    key = name, len(operands)
    if None not in numbers:
        try:
            exact = fold(name, [fit(number, common) for number in numbers], type_)
            return Value(type_, number=fit(exact, type_))
        except (KeyError, ArithmeticError, TypeError, ValueError):
            return Value(type_, digest=from_all(None, operands, name).digest)
    if name in ("&&", "||") and any(n is not None and bool(n) == (name == "||") for n in numbers):
        return Value(type_, number=name == "||")
    if name in ("*", "&") and 0 in numbers:
        return Value(type_, number=fit(0, type_))
    if len(operands) == 2:
        for at, neutral in _NEUTRAL.get(name, ()):
            if numbers[at] == neutral:
                return convert(operands[1 - at], type_)
    result = from_all(type_, operands, name)
    # Operands that need no source may be constants, and the optimiser folds any function of those.
    may_fold = not result.sure and all(each.formula.traced for each in operands)
    if key in FOLDS and (may_fold or knows_ranges or _is_transparent(name, numbers, type_)):
        result.computed(name, *[terms.converted(operand.formula, common) for operand in operands])
    if name in _TESTS:  # A test of constants that were not computed must be `may_be_constant`.
        result.maybe |= RUNTIME
    if any(operand.undefined for operand in operands):
        return result.weakened()
    if knows_ranges and _may_be_out_of_range(name, operands):
        return result.weakened()
    if lost := _absorbed(name, operands):
        result.sure = from_all(
            None, [each for at, each in enumerate(operands) if at not in lost]
        ).sure
    elif name in _UNDOES and len(operands) == 2:
        for whole, piece in (operands, operands[::-1]):
            if whole.sure & piece.sure and _holds(whole.term, _UNDOES[name], piece.formula):
                result.sure &= ~piece.sure | RUNTIME
    return result


def _may_be_out_of_range(name: str, operands: Sequence[Value]) -> bool:
    """Whether a constant may always win, as it does in `min(0, abs(x))`."""
    wins = _WINS.get(name)
    is_bounded = any(one.term and one.term.operator in _BOUNDED for one in operands)
    numbers = (one.number for one in operands if one.number is not None)
    return wins is not None and is_bounded and any(map(wins, numbers))


def _is_transparent(name: str, numbers: Sequence[Number | None], type_: Type | None) -> bool:
    if not name.isidentifier() or name in _WRITTEN_OUT or (name, numbers[-1]) == ("pow", 2):
        return True
    scalar = scalar_of(type_)
    return name in _KEEP_ELEMENT and not (scalar and is_real(scalar))


def _holds(whole: Term | None, operators: Sequence[str], piece: Term) -> bool:
    """Whether a chain of these operators has this operand, as `a + b + c` has `b`."""
    pending = [whole] if whole else []
    for term in islice(pending, _LONGEST_SUM):
        if term.operator in operators:
            pending += term.operands
    return any(term.key == piece.key for term in pending)


def _absorbed(name: str, operands: Sequence[Value]) -> tuple[int, ...]:
    if len(operands) < 2:
        return ()
    if name in _CANCELS and operands[0].resembles(operands[1]):
        return (2,) if name == "lerp" else (0, 1)
    for at, number, lost in _ABSORBS.get(name, ()):
        applies = number is not True or scalar_of(operands[lost[0]].type) == BOOL
        if applies and at < len(operands) and operands[at].number == number:
            return lost
    if name in ("&&", "||") and not all(each.sure or each.formula.traced for each in operands):
        return (0, 1)
    if name in ("*", "&") and any(_may_become(each, 0) for each in operands):
        return (0, 1)
    rows = (row for row in _ABSORBS.get(name, ()) if row[0] < len(operands))
    return tuple(one for at, n, lost in rows if _may_become(operands[at], n) for one in lost)


def _may_become(value: Value, number: Number) -> bool:
    """Whether the optimiser may find that a value is always this number."""
    return value.may_be_constant and value.formula.number in (None, number)


def _common_type(name: str, operands: Sequence[Value]) -> Type | None:
    type_ = first = operands[0].type
    for operand in operands[1:]:
        if operand.type is not type_:
            type_ = _common(type_, operand.type)
    shifted = scalar_of(first) if name in ("<<", ">>") else None
    return with_element(type_, shifted) if shifted else type_


def _result_type(name: str, type_: Type | None) -> Type | None:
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
    scalar = scalar_of(value.type) or FLOAT
    if value.type is scalar:
        return value
    is_opaque = value.number is None and is_real(scalar)  # dxc does not look into a real `dot`
    if not (parts := value.parts or (() if is_opaque else split(value))):
        return value.derived(scalar)
    folded = [_fold_components(name, each) for each in parts]
    return reduce(lambda left, right: componentwise(name, (left, right)), folded)


def _truth(value: Value) -> Value:
    is_bool = scalar_of(value.type) == BOOL
    return value if is_bool else componentwise("!=", (value, Value(INT, number=0)))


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
    return (
        Value(type_, number=0)
        if 0 in (left.number, right.number)
        else from_all(type_, (left, right))
    )


def _transpose(value: Value) -> Value:
    if not isinstance(matrix := value.type, Matrix):
        return from_all(None, (value,))
    type_ = Matrix(matrix.element, matrix.columns, matrix.rows)
    if not value.parts:
        return value.derived(type_)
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
    return from_all(operands[0].type, operands)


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
        [("length", 1), ("distance", 2), ("determinant", 1)],
        lambda *operands: from_all(FLOAT, operands),
    ),
    **dict.fromkeys(
        [("normalize", 1), ("reflect", 2), ("refract", 3), ("faceforward", 3)], _first_shaped
    ),
}
