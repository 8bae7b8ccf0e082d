"""What tests against numbers say of a value, to notice code that contradicts the way to it."""

import operator
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

_HOLDS = {
    "<": operator.lt,
    ">=": operator.ge,
    ">": operator.gt,
    "<=": operator.le,
    "==": operator.eq,
    "!=": operator.ne,
}
_OPPOSITE = {"<": ">=", ">=": "<", ">": "<=", "<=": ">", "==": "!=", "!=": "=="}
_MIRRORED = {"<": ">", ">": "<", "<=": ">=", ">=": "<=", "==": "==", "!=": "!="}
COMPARISONS = frozenset(_HOLDS)
_MOST = 24  # on one value; a longer chain of `else if` is not searched


class Bound(NamedTuple):
    mark: int  # of the value
    test: str
    number: float  # an `int` if the value is whole


Bounds = frozenset[Bound]


class Implied(NamedTuple):
    """What follows from a condition, by its outcome: `implied[True]`."""

    if_false: Bounds = frozenset()
    if_true: Bounds = frozenset()


def compared(mark: int, test: str, number: float, *, number_first: bool = False) -> Implied:
    test = _MIRRORED[test] if number_first else test
    return Implied(*(frozenset({Bound(mark, each, number)}) for each in (_OPPOSITE[test], test)))


def contradict(bounds: Iterable[Bound]) -> bool:
    by_value: dict[int, list[Bound]] = defaultdict(list)
    for bound in bounds:
        by_value[bound.mark].append(bound)
    return not all(_can_hold(group) for group in by_value.values() if 1 < len(group) <= _MOST)


def _can_hold(bounds: list[Bound]) -> bool:
    """If any number meets them all, so does one at an edge, or just beside one."""
    edges = {bound.number for bound in bounds}
    step = 1 if all(isinstance(edge, int) for edge in edges) else 1e-9
    trials = (edge + side * step for edge in edges for side in (0, 1, -1))
    return any(all(_HOLDS[b.test](trial, b.number) for b in bounds) for trial in trials)
