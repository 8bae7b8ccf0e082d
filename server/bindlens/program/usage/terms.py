"""Formulas that say how a number is computed from inputs, so that it can be computed for some."""

from collections.abc import Sequence

from bindlens.expressions.arithmetic import Number
from bindlens.program.builtins import BOOL
from bindlens.program.types import Scalar
from bindlens.program.usage.folding import fit, is_real

# Operators that no source code spells.
ALL, ANY = "<all>", "<any>"
CONVERT = "<convert>"
PICK = "<pick>"  # the first operand is an index among the others
SWIZZLE = "<swizzle>"  # a vector with one operand for each component


class Term:
    """A constant, an input that may take any value of its type, or an operation on other terms."""

    __slots__ = ("_lane", "_operands", "is_vector", "key", "number", "operator", "traced", "type")

    def __init__(
        self,
        key: int,
        type_: Scalar | None,
        *,
        traced: bool,
        is_vector: bool = False,
        operator: str = "",
        operands: "Sequence[Term]" = (),
        number: Number | None = None,
    ) -> None:
        self.key = key  # equal for terms that are computed in the same way
        self.type = type_  # of each component
        self.traced = traced  # every input is one that no compiler can know
        self.is_vector = is_vector
        self.operator = operator
        self.number = number
        self._operands = operands
        self._lane: int | None = None  # the component that is yet to be taken of each operand

    @property
    def operands(self) -> "Sequence[Term]":
        if self._lane is not None:
            self._operands = [operand.component(self._lane) for operand in self._operands]
            self._lane = None
        return self._operands

    def component(self, at: int) -> "Term":
        """One component of a vector. Its operands are split only if somebody looks at them."""
        if not self.is_vector:
            return self
        if self.operator == SWIZZLE:
            return self._operands[at % len(self._operands)]
        key, operator, operands = hash((self.key, at)), self.operator, self._operands
        term = Term(key, self.type, traced=self.traced, operator=operator, operands=operands)
        term._lane = at
        return term


def constant(number: Number) -> Term:
    return Term(hash(str(number)), None, traced=True, number=number)


def apply(operator: str, type_: Scalar | None, *operands: Term, is_vector: bool = False) -> Term:
    key, traced = hash((operator, type_ and type_.name)), True
    if not is_vector:  # where the shape of a result is unknown, one component stands for all
        operands = tuple([operand.component(0) for operand in operands])
    for operand in operands:
        key, traced = hash((key, operand.key)), traced and operand.traced
    return Term(
        key, type_, traced=traced, is_vector=is_vector, operator=operator, operands=operands
    )


def converted(term: Term, to: Scalar | None) -> Term:
    """All real types count as one."""
    if to is None or term.type is to or (term.type and is_real(term.type) and is_real(to)):
        return term
    if (number := fit(term.number, to)) is not None:
        return constant(number)
    return term if term.type == to else apply(CONVERT, to, term, is_vector=term.is_vector)


def negation(term: Term) -> Term:
    return term.operands[0] if term.operator == "!" else apply("!", BOOL, term)


def conjunction(terms: Sequence[Term]) -> Term:
    return terms[0] if len(terms) == 1 else apply(ALL, BOOL, *terms)
