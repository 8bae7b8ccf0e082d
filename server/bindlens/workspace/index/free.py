"""The slots that nothing holds."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from bindlens.invocation import Target
from bindlens.layout import describe
from bindlens.layout.apis import APIS
from bindlens.layout.model import REGISTERS, Kind
from bindlens.layout.ranges import Ranges
from bindlens.workspace.index.holdings import Holding
from bindlens.workspace.index.query import Query


class FreeRun(NamedTuple):
    target: Target
    kind: Kind
    space: int
    first: int
    length: int | None  # None: this slot and all above it

    @property
    def slot(self) -> str:
        return describe.slot_at(self.kind, self.space, self.first, self.length, self.target)


def free_runs(held: Iterable[Holding], targets: Iterable[Target], query: Query) -> list[FreeRun]:
    """In the spaces that are in use or asked for, up to the number of slots that the API has."""
    taken: dict[tuple[Target, int, Kind], Ranges] = defaultdict(Ranges)
    for target in targets:
        api = APIS[target]
        space = (query.space or 0) if api.has_sets or api.has_register_spaces else 0
        for kind in REGISTERS if api.has_registers else api.slots or (Kind.BINDING,):
            taken[target, space, kind] = Ranges()
    for one in held:
        if one.first is not None:
            taken[one.target, one.space, one.kind].claim(one.first, one.length, one.name)
    return [
        FreeRun(target, kind, space, first, length)
        for (target, space, kind), ranges in sorted(taken.items())
        if query.covers(kind, space)
        for first, length in _within_limit(ranges, target, kind)
        if query.has_number_in(first, length)
    ]


def _within_limit(ranges: Ranges, target: Target, kind: Kind) -> Iterator[tuple[int, int | None]]:
    limit = APIS[target].slots.get(kind)
    for first, length in ranges.gaps():
        if limit is None:
            yield first, length
        elif first < limit.most:
            yield first, min(length or limit.most, limit.most - first)
