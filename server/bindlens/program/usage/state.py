"""What is known at one point of the code, and how two paths through it join."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from itertools import starmap

from bindlens.program.usage.bounds import Bounds, compared, contradict
from bindlens.program.usage.values import NOTHING, Value, alike, changes, choose, forget, mix

Store = dict[Hashable, Value]


@dataclass(slots=True)
class State:
    locals: Store
    statics: Store  # those that have been written
    guard: Value  # what decides whether control comes here
    certain: bool  # False if the optimiser may find that it never does
    outcomes: Bounds = frozenset()  # of the tests on the way here

    def under(self, condition: Value, *, certain: bool) -> "State":
        guard = mix(None, (self.guard, condition))
        certain &= self.certain
        return State(dict(self.locals), dict(self.statics), guard, certain, self.outcomes)

    def branch(self, condition: Value, *, outcome: bool) -> "State":
        """An arm that contradicts an earlier test may be dead, and so may any with a known test."""
        truth = compared(condition.mark, "!=", 0)
        state = self.under(condition, certain=bool(condition.sure))
        state.assume(truth[outcome] | condition.implied[outcome])
        return state

    def assume(self, bounds: Bounds) -> None:
        self.outcomes |= bounds
        marks = {bound.mark for bound in bounds}
        self.certain &= not contradict(bound for bound in self.outcomes if bound.mark in marks)


class Joiner:
    def __init__(self, initial: Store) -> None:
        self._initial = initial  # of every static that has been met

    def join(self, first: State | None, second: State | None, choice: Value) -> State | None:
        if first is None or second is None:
            return first or second
        trust = first.certain, second.certain
        return self._combine(first, second, lambda one, other: choose(one, other, choice, trust))

    def widen(self, before: State, after: State) -> State:
        """Forget the numbers that a loop's first pass changed."""
        return self._combine(before, after, lambda old, new: forget(old, new, after.guard))

    def _combine(
        self, first: State, second: State, merge: Callable[[Value, Value], Value]
    ) -> State:
        others, initial = second.locals, self._initial
        locals_ = {
            key: value if value is others[key] else merge(value, others[key])
            for key, value in first.locals.items()
            if key in others
        }
        statics = {
            key: merge(first.statics.get(key, initial[key]), second.statics.get(key, initial[key]))
            for key in first.statics.keys() | second.statics.keys()
        }
        guard = mix(None, (first.guard, second.guard))
        return State(
            locals_,
            statics,
            guard,
            first.certain or second.certain,
            first.outcomes & second.outcomes,
        )


def carried(before: State, after: State) -> Value:
    """What a loop's pass hands on to the next."""
    stores = (before.locals, after.locals), (before.statics, after.statics)
    pairs = ((old.get(key, NOTHING), value) for old, new in stores for key, value in new.items())
    return mix(None, starmap(changes, pairs))


def settled(before: State, after: State) -> bool:
    """Whether another pass through a loop would find nothing new."""
    return alike(before.guard, after.guard) and all(
        key in old and alike(old[key], value)
        for old, new in ((before.locals, after.locals), (before.statics, after.statics))
        for key, value in new.items()
    )
