"""Integer literals that have no type of their own. dxc folds them in 64 bits, and fxc in 32."""

from collections.abc import Sequence

from bindlens.expressions import tree
from bindlens.expressions.arithmetic import OPERATORS, TESTS
from bindlens.program.builtins import BOOL, INT
from bindlens.program.usage.folding import is_real, scalar_of
from bindlens.program.usage.values import RUNTIME, Value

_SHIFTS = ("<<", ">>")
_MODULAR = frozenset({"+", "-", "*", "&", "|", "^", "~", "<<"})  # The low bits need no others.
_Operation = tree.Unary | tree.Binary


def suffix(node: tree.Literal) -> str:
    return node.text[len(node.text.rstrip("uUlL")) :].lower()


def beyond_32_bits(node: _Operation, operands: Sequence[Value]) -> Value | None:
    """The result if an `int` is too small for the operation. It has no number if widths differ."""
    numbers = [one.number for one in operands if isinstance(one.number, int)]
    name = node.operator
    if len(numbers) < len(operands) or (operator := OPERATORS.get((name, len(numbers)))) is None:
        return None
    is_test = (name, len(numbers)) in TESTS
    undecided = Value(BOOL if is_test else INT, maybe=RUNTIME, digest=hash((name, *numbers)))
    nodes = (node.left, node.right) if isinstance(node, tree.Binary) else (node.operand,)
    if name in _SHIFTS:
        width = 32 if _is_narrow(operands[0]) or _is_untyped(nodes[0]) else 64
        if not 0 <= numbers[1] < width:  # dxc's front end caps the count, and fxc wraps it.
            return undecided.derived(operands[0].type)
    if name in ("/", "%") and not numbers[1]:
        return None
    exact = operator(*numbers)
    if all(map(_is_int, (exact, *numbers))):
        return None
    given = list(zip(nodes, numbers, strict=True))[: 1 if name in _SHIFTS else None]
    if not all(_is_untyped(one) for one, _ in given):
        is_cut = any(number >= 2**32 and _is_untyped(one) for one, number in given)
        return undecided if is_cut and any(map(_is_narrow, operands)) else None
    # fxc takes `0xFFFFFFFF` for unsigned, and `4294967295` for -1.
    is_unsigned = all(n >= 0 and (_is_int(n) or _is_hexadecimal(one)) for one, n in given)
    if all(abs(number) < 2**32 for number in (exact, *numbers)) and (
        name in _MODULAR or is_unsigned
    ):
        return Value(undecided.type, number=exact)
    return undecided


def _is_int(number: int) -> bool:
    return -(2**31) <= number < 2**31


def _is_narrow(value: Value) -> bool:
    scalar = scalar_of(value.type)
    return scalar is not None and scalar.size < 8 and not is_real(scalar)


def _is_hexadecimal(node: tree.Expression) -> bool:
    return isinstance(node, tree.Literal) and "x" in node.text.lower()


def _is_untyped(node: tree.Expression) -> bool:
    match node:
        case tree.Literal():
            return type(node.value) is int and not suffix(node)
        case tree.Unary():
            return node.operator != "!" and _is_untyped(node.operand)
        case tree.Binary() if (node.operator, 2) not in TESTS:
            return (node.operator in _SHIFTS or _is_untyped(node.right)) and _is_untyped(node.left)
    return False
