"""The slots and spaces that are taken so far, and how far doubt about them reaches."""

from collections import defaultdict
from typing import NamedTuple

from bindlens.compilers.slangc.footprint import Counted, Other
from bindlens.compilers.slangc.parameters import Parameter, Place
from bindlens.findings import Doubt
from bindlens.layout.model import Kind, Reason, Why
from bindlens.layout.ranges import Ranges


class Claim(NamedTuple):
    """The run that an annotation reserves, which may be shorter than what the parameter holds."""

    parameter: Parameter
    counted: Counted
    place: Place
    slots: int | None


class Board:
    def __init__(self) -> None:
        self.claims: list[Claim] = []
        self.collided = False  # two claims share a slot
        self._ranges: dict[tuple[Counted, int], Ranges] = defaultdict(Ranges)
        # From which index on an automatic place may be wrong. Automatic runs are in space 0.
        self._doubts: dict[Counted, tuple[int, Doubt]] = {}

    def claim(self, claim: Claim) -> None:
        parameter, counted, (space, index, _, doubt), count = claim
        self.claims.append(claim)
        if doubt:
            self.doubt(counted, doubt)
            self.doubt(Other.SPACES, doubt)
        if index is None:
            return
        if counted is Other.SPACES:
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
        spaces = self._ranges[Other.SPACES, 0]
        if space not in spaces:
            spaces.claim(space, 1, "")

    def holds(self, counted: Counted, space: int, index: int | None) -> bool:
        return index is not None and index in self._ranges[counted, space]

    def doubt(self, counted: Counted, doubt: Doubt, lowest: int = 0) -> None:
        """A run of unknown length starts here, so automatic ones from here on may move."""
        if counted not in self._doubts or lowest < self._doubts[counted][0]:
            self._doubts[counted] = lowest, doubt

    def has_room_in_a_row(self, kind: Kind, count: int) -> bool:
        """Whether so many single slots, taken one by one, would surely follow each other."""
        ranges = self._ranges[kind, 0]
        first = ranges.first_fit(1)
        return kind not in self._doubts and first is not None and first == ranges.first_fit(count)

    def first_fit(self, counted: Counted, count: int, owner: str, lowest: int = 0) -> Place:
        """Take the first free run of the default space, or the first free spaces."""
        ranges = self._ranges[counted, 0]
        index = ranges.first_fit(count, lowest)
        if index is None:
            return Place(0, None, _UNBOUND)
        reason = _NEW_SPACE
        if counted is not Other.SPACES:
            reason = Reason(_FIRST_FREE, None, ranges.owner_below(index))
        ranges.claim(index, count, owner)
        if self._doubts and counted in self._doubts and index + count > self._doubts[counted][0]:
            return Place(0, index, reason, self._doubts[counted][1])
        return Place(0, index, reason)


_FIRST_FREE = Why.FIRST_FREE
_NEW_SPACE = Reason(Why.NEW_SPACE)
_UNBOUND = Reason(Why.UNBOUND)
