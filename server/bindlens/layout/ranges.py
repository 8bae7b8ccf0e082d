"""Runs of slots that remember their owners: first fit, and who overlaps whom."""

import sys
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import TypeVar

from bindlens.findings import Doubt
from bindlens.layout.model import Binding, Kind, Varying
from bindlens.layout.types import Member

# Past any slot that can be written, and any sum of them.
END = sys.maxsize**4

_T = TypeVar("_T")


class Ranges:
    """The taken slots of one kind in one space. A count of None is unbounded."""

    __slots__ = ("_ends", "_owners", "_starts", "doubt")

    def __init__(self) -> None:
        # Touching runs are merged, so a dense space is searched in one step.
        self._starts: list[int] = []
        self._ends: list[int] = []
        self._owners: dict[int, str] = {}
        # Set once a run of unknown place or length is taken: later fits may be wrong.
        self.doubt: Doubt | None = None

    def __contains__(self, index: int) -> bool:
        at = bisect_right(self._starts, index)
        return at > 0 and index < self._ends[at - 1]

    @property
    def top(self) -> int:
        """One past the highest taken slot; END after an unbounded run."""
        return self._ends[-1] if self._ends else 0

    def owner_below(self, index: int) -> str | None:
        """Whose run ends just below this slot."""
        return self._owners.get(index)

    def claim(self, start: int, count: int | None, owner: str) -> None:
        """Take these slots, whether or not they are free."""
        if count == 0:
            return
        end = END if count is None else start + count
        self._owners.setdefault(end, owner)
        starts, ends = self._starts, self._ends
        if ends and ends[-1] == start:
            ends[-1] = end
            return
        first, last = bisect_right(ends, start - 1), bisect_right(starts, end)
        if first < last:
            start, end = min(start, starts[first]), max(end, ends[last - 1])
        starts[first:last] = [start]
        ends[first:last] = [end]

    def gaps(self) -> Iterator[tuple[int, int | None]]:
        """The start and the count of each free run."""
        for start, end in zip((0, *self._ends), (*self._starts, END), strict=True):
            if start < end:
                yield start, None if end == END else end - start

    def first_fit(self, count: int | None, lowest: int = 0) -> int | None:
        """The lowest free run that is long enough; None if an unbounded run leaves none."""
        starts, ends = self._starts, self._ends
        for at in range(bisect_right(ends, lowest), len(starts)):
            if count is not None and lowest + count <= starts[at]:
                break
            lowest = ends[at]
        return None if lowest == END else lowest


def overlaps(
    runs: Iterable[tuple[int, int | None, _T]], partners: int = 16
) -> Iterator[tuple[_T, _T]]:
    """The pairs of owners whose runs share a number, each pair in the order in which it was given.

    A run is a start, a count and an owner. To keep the work linear, each is paired with at most
    `partners` of those that start no later, one of which is the one that reaches furthest.
    """
    starts = [(start, order, count, owner) for order, (start, count, owner) in enumerate(runs)]
    reach = 0
    running: list[tuple[int, int, _T]] = []
    for start, order, count, owner in sorted(starts):
        if count == 0:
            continue
        end = END if count is None else start + count
        if start >= reach:
            reach, running = end, [(end, order, owner)]
            continue
        running = [run for run in running if run[0] > start]
        for _, other_order, other in running:
            yield (other, owner) if other_order < order else (owner, other)
        if len(running) < partners:
            running.append((end, order, owner))
        elif end > reach:
            running[-1] = (end, order, owner)
        reach = max(reach, end)


def overlapping_bindings(bindings: Iterable[Binding]) -> Iterator[tuple[Binding, Binding]]:
    groups: dict[tuple[Kind, int], list[tuple[int, int | None, Binding]]] = defaultdict(list)
    for binding in bindings:
        if binding.index is not None:
            groups[binding.kind, binding.space].append((binding.index, binding.count, binding))
    for group in groups.values():
        yield from overlaps(group)


def overlapping_members(members: Sequence[Member]) -> Iterator[tuple[Member, Member]]:
    """Only an offset that is written by hand can make members overlap."""
    if not any(member.explicit for member in members):
        return iter(())
    whole = (m for m in members if not m.doubt and m.declaration.bits is None)
    return overlaps(((member.offset, member.size, member) for member in whole), partners=1)


def overlapping_varyings(
    varyings: Iterable[Varying], partners: int = 1
) -> Iterator[tuple[Varying, Varying]]:
    return overlaps(((v.index, v.count, v) for v in varyings if v.index is not None), partners)
