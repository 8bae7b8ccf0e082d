"""Whether some input makes a condition true.

An optimiser may remove code behind any condition that never holds, and it has far too many ways of
noticing for us to copy them. But no optimiser may remove code that some input reaches. So a
condition counts as possible once such an input, a witness, is found, and is in doubt if none is.
"""

from collections import deque
from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

from bindlens.caches import Caches
from bindlens.program.usage.solver import Step, solve
from bindlens.program.usage.terms import Term

# How many operations of a term are looked at. Whatever lies further back counts as an input.
_CONDITION, _OTHER = 16, 6
_NEAR = 5  # operations within which two conditions must meet to be searched together
_RELATED = 24  # earlier conditions that are searched together with a new one
_EFFORT = 400_000  # operations for a whole shader, after which nothing more is found


class _Window(NamedTuple):
    """The part of a condition that is looked at, by the keys of its terms."""

    operations: dict[int, None]  # the nearest first
    near: set[int]


class Witnesses:
    def __init__(self, caches: Caches) -> None:
        self._caches = caches
        self._windows: dict[int, _Window] = {}
        self._answers: dict[tuple[int, ...], tuple[bool, bool]] = {}
        self._effort = _EFFORT

    def outcomes(self, condition: Term, given: Sequence[Term]) -> Sequence[bool]:
        """Whether the condition was seen to be false, and to be true, while all `given` hold."""
        return self._solve(condition, given)

    def varies(self, number: Term) -> bool:
        """Whether a number was seen to take two values."""
        return all(self._solve(number, (), is_number=True))

    def _solve(self, term: Term, given: Sequence[Term], is_number: bool = False) -> Sequence[bool]:
        if self._effort < 0:
            return False, False
        goals = [term, *self._related(term, given)]
        if (key := (is_number, *(goal.key for goal in goals))) not in self._answers:
            made_false, made_true, effort = solve(
                self._caches, self._steps(goals, is_number), is_number
            )
            self._answers[key] = made_false, made_true
            self._effort -= effort
        return self._answers[key]

    def _steps(self, goals: Sequence[Term], is_number: bool) -> tuple[Step, ...]:
        """The goals without their keys, so that all of one shape share an answer."""
        operations = set() if is_number else set(self._window(goals[0]).operations)
        for goal in goals:
            operations.update(islice(self._window(goal).operations, _OTHER))
        queue, positions = list[Term](), dict[int, int]()

        def position(term: Term) -> int:
            if term.key not in positions:
                queue.append(term)
                positions[term.key] = len(queue)
            return positions[term.key]

        steps: list[Step] = [("", "", 0, tuple(map(position, goals)))]
        for term in queue:
            name, size = (term.type.name, term.type.size) if term.type else ("", 0)
            if term.number is not None:  # its class keeps 1 and 1.0 apart
                steps.append((term.number, type(term.number).__name__, 0, ()))
            elif term.key in operations:
                steps.append((term.operator, name, size, tuple(map(position, term.operands))))
            else:
                steps.append(("", name, size, ()))
        return tuple(steps)

    def _related(self, condition: Term, given: Sequence[Term]) -> list[Term]:
        """The latest of the given conditions that share a term with it, or with each other."""
        self._effort -= len(given)
        near, related = self._window(condition).near, dict[int, Term]()
        for _ in range(2):
            for other in reversed(given):
                theirs = self._window(other).near
                if len(related) < _RELATED and not near.isdisjoint(theirs):
                    related[other.key], near = other, near | theirs
            if not related:
                break
        return [*related.values()]

    def _window(self, root: Term) -> _Window:
        if (window := self._windows.get(root.key)) is None:
            operations, near = window = self._windows[root.key] = _Window({}, set())
            pending = deque([(root, 0)])
            while pending:
                term, depth = pending.popleft()
                if term.number is not None or term.key in operations:
                    continue
                if depth <= _NEAR:
                    near.add(term.key)
                if term.operator and len(operations) < _CONDITION:
                    operations[term.key] = None
                    pending += [(operand, depth + 1) for operand in term.operands]
        return window
