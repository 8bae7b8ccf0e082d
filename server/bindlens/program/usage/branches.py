"""Which outcomes of a condition the optimiser must keep: those that some input leads to."""

from collections.abc import Iterator, Sequence
from itertools import permutations

from bindlens.caches import Caches
from bindlens.expressions.arithmetic import TESTS
from bindlens.program.builtins import BOOL
from bindlens.program.types import Vector
from bindlens.program.usage import terms
from bindlens.program.usage.folding import is_real
from bindlens.program.usage.state import State
from bindlens.program.usage.terms import Term
from bindlens.program.usage.values import Value, compose, from_all
from bindlens.program.usage.witness import Witnesses

_TESTS = frozenset({"step", *(symbol for symbol, _ in TESTS)})
# These may turn a number that is itself computed into a constant, as in `(x & 1) >> 1`.
_NARROWING = frozenset({"&", "|", "<<", ">>", "/", "%"})


class Branches:
    def __init__(self, caches: Caches) -> None:
        self._witnesses = Witnesses(caches)
        self._path: Sequence[Term] = ()  # the one that `_pinned` was worked out for
        self._pinned: dict[int, Term] = {}

    def enter(
        self, state: State, condition: Value, *, outcome: bool, is_possible: bool = False
    ) -> State | None:
        """The state after a test, or None if the condition is a constant with the other outcome.

        The state is not `certain` unless the outcome `is_possible`, or an input leads to it.
        """
        if condition.number is not None:
            return state.under() if bool(condition.number) == outcome else None
        term = condition.formula
        if state.certain and not is_possible and (condition.sure or term.traced):
            is_possible = self._witnesses.outcomes(term, state.path)[outcome]
        entered = state.under(condition, certain=is_possible)
        entered.path += (term if outcome else terms.negation(term),)
        return entered

    def pinned(self, value: Value, state: State) -> Value:
        """Within `if (x == 2)`, the optimiser may put 2 in the place of `x`."""
        if state.path is not self._path:
            self._path = state.path
            self._pinned = dict(pin for term in state.path for pin in _pins(term, holds=True))
        if self._pinned and value.sure and (number := self._pinned.get(value.formula.key)):
            value = value.weakened()
            value.term = number
        return value

    def checked(self, value: Value, state: State) -> Value:
        """A new result, which needs none of its sources if it may always be the same."""
        if not (value.sure and state.certain):
            return value
        if value.parts:
            parts = [self.checked(each, state) for each in value.parts]
            return value if tuple(parts) == value.parts else compose(value.type, parts)
        if (term := value.term) is None:
            return value
        lanes = range(value.type.length if isinstance(value.type, Vector) else 1)
        if term.type == BOOL or term.operator in _TESTS:
            seen = [self._witnesses.outcomes(term.component(at), state.path) for at in lanes]
            if all(map(all, seen)):
                return value
            value = value.weakened()
            if len(lanes) == 1 and any(seen[0]) and term.traced:
                value.term = terms.converted(terms.constant(seen[0][True]), term.type)
            return value
        narrows = term.operator in _NARROWING and not (term.type and is_real(term.type))
        if narrows and not all(self._witnesses.varies(term.component(at)) for at in lanes):
            return value.weakened()
        return value


def _pins(term: Term, *, holds: bool) -> Iterator[tuple[int, Term]]:
    """The key of each term that must equal a constant if a condition has this outcome."""
    if term.operator == "!" or term.operator == ("&&" if holds else "||"):
        for operand in term.operands:
            yield from _pins(operand, holds=holds != (term.operator == "!"))
    elif term.operator == ("==" if holds else "!="):
        for one, other in permutations(term.operands):
            if other.number is not None:
                yield one.key, other


def any_of(tests: Sequence[Value]) -> Value:
    """Whether any of these is true."""
    if any(test.number for test in tests):
        return Value(BOOL, number=True)
    if not (undecided := [test for test in tests if test.number is None]):
        return Value(BOOL, number=False)
    return from_all(BOOL, undecided).computed(terms.ANY, *[test.formula for test in undecided])
