"""The slots and spaces that are taken so far, and how far doubt about them reaches."""

from collections import defaultdict
from dataclasses import dataclass
from typing import NamedTuple

from bindlens.compilers.slangc.footprint import PLACELESS, Counted, Footprint, NonSlot
from bindlens.compilers.slangc.parameters import Parameter, Place
from bindlens.findings import Doubt
from bindlens.layout.model import UNBOUND, Kind, Reason, Why
from bindlens.layout.ranges import Ranges


class Claim(NamedTuple):
    """The run that an annotation reserves, which may be shorter than what the parameter holds."""

    parameter: Parameter
    counted: Counted
    place: Place
    slots: int | None


@dataclass(slots=True)
class NextFree:
    """Where the next automatic run starts, once the default space has no gaps of its kind left."""

    index: int
    after: str  # the owner of the slot below


class SlotAllocator:
    """The slots that slangc has assigned so far, by kind and space.

    Callers must claim and reserve every written slot before they ask for the first free one.
    """

    def __init__(self) -> None:
        self.claims: list[Claim] = []
        self.collided = False  # two claims share a slot
        self._ranges: dict[tuple[Counted, int], Ranges] = defaultdict(Ranges)
        self._next_free: dict[Counted, NextFree] = {}
        # From which index on an automatic place may be wrong. Automatic runs are in space 0.
        self._doubts: dict[Counted, tuple[int, Doubt]] = {}

    def claim(self, claim: Claim) -> None:
        parameter, counted, (space, index, _, doubt), count = claim
        self.claims.append(claim)
        if doubt:
            self.doubt(counted, doubt)
            self.doubt(NonSlot.SPACES, doubt)
        if index is None:
            return
        if counted is NonSlot.SPACES:
            self.take_space(index)  # only the first, however many it needs
            return
        if counted is not Kind.INPUT_ATTACHMENT:
            self.take_space(space)
        ranges = self._ranges[counted, space]
        self.collided |= index < ranges.top and (
            not count or ranges.first_fit(count, index) != index
        )
        ranges.claim(index, count, parameter.variable.name)
        if space == 0 and (length_doubt := parameter.footprint.doubts.get(counted)):
            self.doubt(counted, length_doubt, index)

    def reserve(self, kind: Kind, space: int, index: int, owner: str) -> None:
        self._ranges[kind, space].claim(index, 1, owner)

    def take_space(self, space: int) -> None:
        spaces = self._ranges[NonSlot.SPACES, 0]
        if space not in spaces:
            spaces.claim(space, 1, "")

    def holds(self, counted: Counted, space: int, index: int | None) -> bool:
        if index is not None and space == 0 and counted in self._next_free:
            return index < self._next_free[counted].index
        return index is not None and index in self._ranges[counted, space]

    def doubt(self, counted: Counted, doubt: Doubt, lowest: int = 0) -> None:
        """A run of unknown length starts here, so automatic ones from here on may move."""
        if counted not in self._doubts or lowest < self._doubts[counted][0]:
            self._doubts[counted] = lowest, doubt

    def complete(self, owner: str, footprint: Footprint, places: dict[Counted, Place]) -> None:
        """Give a place to each count that has none. An unbounded one gets a space."""
        spaces: dict[Counted, int] = {}
        for counted, count in footprint.counts.items():
            if counted in places or counted in PLACELESS:
                continue
            if count is None or counted is NonSlot.SPACES:
                spaces[counted] = count or 1
            else:
                places[counted] = self.first_fit(counted, count, owner)
        if spaces:  # all in a row
            start = self.first_fit(NonSlot.SPACES, sum(spaces.values()), owner)
            for counted, count in spaces.items():
                in_space = start._replace(space=start.first or 0, first=0)
                places[counted] = start if counted is NonSlot.SPACES else in_space
                start = start.after(count, owner)
        if footprint.doubts:
            self._spread_doubts(footprint, places)

    def _spread_doubts(self, footprint: Footprint, places: dict[Counted, Place]) -> None:
        for counted, doubt in footprint.doubts.items():
            place = places.get(counted)
            if place is None:
                self.doubt(counted, doubt)
            elif place.reason.automatic:
                self.doubt(counted, doubt, first := place.first or 0)
                # A run that was fitted into a gap may really be too long for it.
                if self._ranges[counted, 0].top > first + (footprint.counts[counted] or 0):
                    places[counted] = place._replace(doubt=place.doubt or doubt)

    def next_free(self, counted: Counted) -> NextFree | None:
        """None while gaps remain, or if the number is in doubt."""
        return None if counted in self._doubts else self._next_free.get(counted)

    def first_fit(self, counted: Counted, count: int, owner: str, lowest: int = 0) -> Place:
        """Take the first free run of the default space, or the first free spaces."""
        if free := self._next_free.get(counted):
            index, reason = free.index, Reason(Why.FIRST_FREE, None, free.after)
            free.index, free.after = index + count, owner
        else:
            ranges = self._ranges[counted, 0]
            if (found := ranges.first_fit(count, lowest)) is None:
                return Place(0, None, UNBOUND)
            index, reason = found, Reason(Why.FIRST_FREE, None, ranges.owner_below(found))
            ranges.claim(index, count, owner)
            if counted is NonSlot.SPACES:
                reason = _NEW_SPACE
            elif ranges.first_fit(1) == index + count == ranges.top:
                self._next_free[counted] = NextFree(index + count, owner)
        doubted_from, doubt = self._doubts.get(counted, (0, None))
        return Place(0, index, reason, doubt if index + count > doubted_from else None)


_NEW_SPACE = Reason(Why.NEW_SPACE)
