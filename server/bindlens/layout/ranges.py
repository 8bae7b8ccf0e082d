"""Runs of slots that remember their owners: first fit, and who overlaps whom."""

import sys
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator

from bindlens.findings import Doubt
from bindlens.layout.model import Binding, Kind

# Past any slot that can be written, and any sum of them.
END = sys.maxsize**4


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

    def first_fit(self, count: int | None, lowest: int = 0) -> int | None:
        """The lowest free run that is long enough; None if an unbounded run leaves none."""
        starts, ends = self._starts, self._ends
        for at in range(bisect_right(ends, lowest), len(starts)):
            if count is not None and lowest + count <= starts[at]:
                break
            lowest = ends[at]
        return None if lowest == END else lowest


def overlaps(bindings: Iterable[Binding]) -> Iterator[tuple[Binding, Binding]]:
    """Pairs that share a slot, the earlier of `bindings` first.

    To keep the work linear, each is paired with at most a few of those that it overlaps.
    """
    groups: dict[tuple[Kind, int], list[tuple[int, int, Binding]]] = defaultdict(list)
    for order, binding in enumerate(bindings):
        if binding.index is not None and binding.count != 0:
            groups[binding.kind, binding.space].append((binding.index, order, binding))
    for group in groups.values():
        group.sort()
        reach = 0
        running: list[tuple[int, int, Binding]] = []
        for start, order, binding in group:
            end = END if binding.count is None else start + binding.count
            if start >= reach:
                reach, running = end, [(end, order, binding)]
                continue
            running = [run for run in running if run[0] > start]
            for _, other_order, other in running:
                yield (other, binding) if other_order < order else (binding, other)
            if len(running) < _PARTNERS:
                running.append((end, order, binding))
            elif end > reach:
                running[-1] = (end, order, binding)
            reach = max(reach, end)


_PARTNERS = 16
