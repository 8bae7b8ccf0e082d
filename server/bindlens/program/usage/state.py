"""What is known at one point of the code, and how two paths through it join."""

from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from functools import partial
from itertools import count, starmap, takewhile
from operator import is_

from bindlens.program.builtins import BOOL, UINT
from bindlens.program.usage import terms
from bindlens.program.usage.terms import Term
from bindlens.program.usage.values import (
    NOTHING,
    Choice,
    Value,
    alike,
    changes,
    choose,
    from_all,
    widened,
)

Store = dict[Hashable, Value]


@dataclass(slots=True)
class State:
    locals: Store
    statics: Store  # those that have been written
    guard: Value  # what decides whether control comes here
    certain: bool  # False if the optimiser may find that it never does
    path: tuple[Term, ...] = ()  # conditions that are true here, in the order of their tests

    def under(self, condition: Value = NOTHING, *, certain: bool = True) -> "State":
        """A copy, for code that also depends on this condition."""
        guard = from_all(None, (self.guard, condition))
        certain &= self.certain
        return State(dict(self.locals), dict(self.statics), guard, certain, self.path)

    def resume(self, before: "State") -> None:
        """All the ways through a statement have joined, so its conditions govern nothing more."""
        self.guard, self.certain, self.path = before.guard, before.certain, before.path


class Joiner:
    def __init__(self, initial: Store) -> None:
        self._initial = initial  # of every static that has been met
        self._inputs = count(1)

    def join(self, first: State | None, second: State | None, cause: Value) -> State | None:
        if first is None or second is None:
            return first or second
        shared = len([*takewhile(bool, map(is_, first.path, second.path))])
        path, rests = first.path[:shared], (first.path[shared:], second.path[shared:])
        if all(rests):
            takes_first, takes_second = map(terms.conjunction, rests)
            path += (terms.apply(terms.ANY, BOOL, takes_first, takes_second),)
        else:
            takes_first = Term(next(self._inputs), BOOL, traced=bool(cause.sure))
        choice = Choice(cause, takes_first, (first.certain, second.certain))
        joined = self._combine(first, second, lambda one, other: choose(one, other, choice))
        joined.path = path
        return joined

    def widen(self, before: State, after: State, counters: Iterable[int]) -> State:
        """Forget the numbers that a loop's pass changed. A counter may take any number of steps."""
        state = self._combine(before, after, lambda old, new: widened(old, new, after.guard))
        passes = Term(next(self._inputs), UINT, traced=bool(after.guard.sure))
        for slot in counters:
            value = state.locals.get(slot)
            if value and value.term and value is not (last := after.locals[slot]):
                apply = partial(terms.apply, is_vector=value.term.is_vector)
                step = apply("-", None, last.formula, before.locals[slot].formula)
                value.computed("+", last.formula, apply("*", None, step, passes))
        return state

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
        guard = from_all(None, (first.guard, second.guard))
        return State(locals_, statics, guard, first.certain or second.certain, second.path)


def carried(before: State, after: State) -> Value:
    """What a loop's pass hands on to the next."""
    stores = (before.locals, after.locals), (before.statics, after.statics)
    pairs = ((old.get(key, NOTHING), value) for old, new in stores for key, value in new.items())
    return from_all(None, starmap(changes, pairs))


def settled(before: State, after: State) -> bool:
    """Whether another pass through a loop would find nothing new."""
    return alike(before.guard, after.guard) and all(
        key in old and alike(old[key], value)
        for old, new in ((before.locals, after.locals), (before.statics, after.statics))
        for key, value in new.items()
    )
