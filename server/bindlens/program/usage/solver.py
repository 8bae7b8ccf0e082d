"""A local search for inputs that make some formulas true."""

import math
from collections.abc import Sequence
from random import Random
from typing import NamedTuple, TypeAlias, TypeVar

from bindlens.caches import cached
from bindlens.expressions.arithmetic import COMPARISONS, Number
from bindlens.program.types import Scalar
from bindlens.program.usage import terms
from bindlens.program.usage.folding import fit, fold, is_real, reinterpreted

# An operator, a constant, or nothing for an input; the name and size of its type, if that is known;
# and the positions of its operands.
Step: TypeAlias = tuple[str | Number, str, int, tuple[int, ...]]

_T = TypeVar("_T")
_ROUNDS = 40  # for one outcome
_RESTART = 10  # rounds after which the search starts from other inputs
# Numbers that differ by rounding alone are equal, since the optimiser may regroup arithmetic.
_ROUNDING = 1e-6
_OVERFLOWS = frozenset("+-*/")  # which the optimiser assumes never to happen to signed integers
_LOGICAL = frozenset({terms.ALL, terms.ANY, "&&", "||", "!"})


class _Node(NamedTuple):
    operator: str
    type: Scalar | None
    operands: tuple[int, ...]
    number: Number | None


@cached(8192)
def solve(steps: tuple[Step, ...], is_number: bool) -> tuple[bool, bool, int]:
    """Whether a condition was made false, whether it was made true, and the effort spent.

    The first step lists the condition, and then the formulas that must be true as well. If the
    condition `is_number`, it counts as false at the first value that it takes, and true at others.
    """
    search = _Search(steps, is_number)
    return search.finds(outcome=False), search.finds(outcome=True), search.effort


class _Search:
    """Each round takes a formula that is not as wanted, and changes one input so as to mend it."""

    def __init__(self, steps: Sequence[Step], is_number: bool) -> None:
        self._nodes = [
            _Node(what, Scalar(name, size) if name else None, operands, None)
            if isinstance(what, str)
            else _Node("", None, (), what)
            for what, name, size, operands in steps
        ]
        self._condition, *self._given = steps[0][-1]
        self._false: Number | None = None if is_number else 0
        self._random = Random(0)
        self._inputs: dict[int, Number] = {}
        self._values: dict[int, Number | None] = {}  # of the operations, for these inputs
        self._scale = 16  # of whole inputs; it grows, so that high bits get their turn
        self._found: set[bool] = set()
        self.effort = len(steps)

    def finds(self, *, outcome: bool) -> bool:
        self._scale = 16
        for round_ in range(1, _ROUNDS):
            if outcome in self._found:
                break
            if round_ % _RESTART == 0:
                self._inputs.clear()
                self._scale *= 16
            self._values.clear()
            value = self._value(self._condition)
            self._false = value if self._false is None else self._false
            unmet = [(at, True) for at in self._given if not self._value(at)]
            if value is not None and not unmet:
                self._found.add(value != self._false)
            if value is None or (value != self._false) != outcome:
                unmet.append((self._condition, outcome))
            if unmet:
                at, truth = self._random.choice(unmet)
                self._steer(at, truth if at != self._condition or not self._false else 0)
            self.effort += len(self._values)
        return outcome in self._found

    def _value(self, at: int) -> Number | None:
        """None where the result is undefined."""
        node = self._nodes[at]
        if node.operands:
            if at not in self._values:
                self._values[at] = _compute(node, [*map(self._value, node.operands)])
            return self._values[at]
        if node.number is not None:
            return node.number
        if at not in self._inputs:
            scale = (
                1 if node.type and (is_real(node.type) or node.type.name == "bool") else self._scale
            )
            self._inputs[at] = _as_input(scale * self._any_number(), node)
        return self._inputs[at]

    def _any_number(self) -> Number:
        share = self._random.random()
        return share * 2 if share < 0.5 else 2 ** (share * 16 - 8)

    def _steer(self, at: int, wanted: Number) -> None:
        """Walk down to an input, choosing at each operation an operand and a value for that."""
        while (node := self._nodes[at]).operands:
            places = range(len(node.operands))
            if not (free := [n for n in places if self._nodes[node.operands[n]].number is None]):
                return
            place, wanted = self._mend(at, self._rotated(free), wanted)
            at = node.operands[place]
        self._inputs[at] = _as_input(wanted, node)

    def _rotated(self, items: list[_T]) -> list[_T]:
        start = int(self._random.random() * len(items))
        return items[start:] + items[:start]

    def _mend(self, at: int, free: list[int], wanted: Number) -> tuple[int, Number]:
        """An operand's place and a value for it that give the wanted result, or else a guess."""
        node = self._nodes[at]
        values = [*map(self._value, node.operands)]
        if undefined := [place for place in free if values[place] is None]:
            return undefined[0], self._any_number()
        if node.operator == terms.PICK:
            choices, chosen = range(1, len(values)), 1 + int(values[0] or 0)
            fitting = [place for place in choices if values[place] == wanted]
            if chosen in free and self._random.random() < (0.3 if fitting else 0.8):
                return chosen, wanted
            return 0, self._random.choice(fitting or [*filter(None, free)] or choices) - 1
        if node.operator in _LOGICAL:
            truth = bool(wanted) != (node.operator == "!")
            wrong = [place for place in free if bool(values[place]) != truth]
            return (wrong or free)[0], self._random.choice((1, 1, 2, -1)) if truth else 0
        for place in free:
            operand, current, other = node.operands[place], values[place], values[place - 1]
            for candidate in self._candidates(at, wanted, current or 0, other or 0):
                self.effort += 1
                held = fit(candidate, self._nodes[operand].type) or 0
                pairs = zip(node.operands, values, strict=True)
                trial = [held if each == operand else value for each, value in pairs]
                if _is_close(_compute(node, trial), wanted):
                    return place, held
        if node.operator == "&" and len(free) == 2:  # both operands lack a bit
            return free[0], int(values[free[0]] or 0) | int(wanted)
        guess = self._any_number()
        return free[0], self._random.choice((wanted, wanted, guess, -guess, -1, 0))

    def _candidates(self, at: int, wanted: Number, current: Number, other: Number) -> list[Number]:
        """Values for one operand that may give the wanted result, given the `other` operand."""
        operator = self._nodes[at].operator
        found = [wanted]
        if (operator, 2) in COMPARISONS or operator == "step":
            near, far = 1 + self._random.random() ** 4, self._any_number()
            found = [other, other + 1, other - 1, other * near, other / near, other + far, -far, 0]
        elif operator in ("+", "-"):
            found = [wanted - other, wanted + other, other - wanted, -wanted]
        elif operator in ("*", "/", "pow"):
            found = [wanted * other, math.sqrt(abs(wanted))]
            found += [wanted / other, other / wanted] if wanted and other else [0]
        elif operator in ("&", "|", "^", "~", "<<", ">>"):
            bits, result, mask = int(current), int(self._value(at) or 0), int(other)
            flipped = int(wanted) ^ result
            found = [bits ^ flipped, bits ^ flipped << mask % 32, int(wanted) >> mask % 32]
            found += [int(wanted).bit_length() - 1]
        elif operator.startswith("as"):
            found = [wanted, reinterpreted(wanted)]
        return self._rotated(found)


def _as_input(number: Number, node: _Node) -> Number:
    """An input of unknown type takes only values that every numeric type has."""
    if node.type is None:
        return int(min(abs(fit(number, None) or 0), 2**31 - 1))
    return number >= 1 if node.type.name == "bool" else fit(number, node.type) or 0


def _is_close(first: Number | None, second: Number) -> bool:
    if isinstance(first, float) or (isinstance(second, float) and first is not None):
        return math.isclose(first, second, rel_tol=_ROUNDING)
    return first == second


def _compute(node: _Node, operands: Sequence[Number | None]) -> Number | None:
    operator, first, last = node.operator, operands[0], operands[-1]
    if operator == terms.PICK:
        is_inside = first is not None and 0 <= first < len(operands) - 1
        return operands[1 + int(first or 0)] if is_inside else None
    if operator in (terms.ANY, "||") and any(operands):
        return True
    if operator in (terms.ALL, "&&") and 0 in operands:
        return False
    if first is None or last is None or None in operands:
        return None
    if operator in (terms.ALL, terms.ANY):
        return operator == terms.ALL
    key = operator, len(operands)
    if key in COMPARISONS or key == ("-", 2):
        operands = (first, first) if _is_close(first, last) else operands
    elif key == ("+", 2) and _is_close(first, -last):
        return fit(0, node.type)
    try:
        exact: Number = first if operator == terms.CONVERT else fold(operator, operands, node.type)
    except (ArithmeticError, TypeError, ValueError):
        return None
    if (held := fit(exact, node.type)) is None:
        return None
    if node.type and held != exact and not is_real(node.type) and node.type.name != "bool":
        is_signed_overflow = operator in _OVERFLOWS and "uint" not in node.type.name
        if is_signed_overflow or (isinstance(exact, float) and held != int(exact)):
            return None
    return held
