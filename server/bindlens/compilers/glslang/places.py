"""Counting locations, for varyings and for loose uniforms alike."""

from collections.abc import Sequence
from typing import NamedTuple

from bindlens.compilers.glslang.declarations import number
from bindlens.findings import Doubt
from bindlens.layout.model import Reason, Why
from bindlens.program.types import Variable


class Size(NamedTuple):
    locations: int
    doubt: Doubt | None = None


def total(sizes: Sequence[Size]) -> Size:
    doubt = next((size.doubt for size in sizes if size.doubt), None)
    return Size(sum(size.locations for size in sizes), doubt)


class Place(NamedTuple):
    location: int | None
    reason: Reason
    doubt: Doubt | None = None

    def after(self, size: Size) -> "Place":
        location = None if self.location is None else self.location + size.locations
        return Place(location, self.reason, self.doubt or size.doubt)

    def inherited(self) -> "Place":
        """The same place, for a member of what is there."""
        if self.reason.why is not Why.EXPLICIT:
            return self
        return self._replace(reason=self.reason._replace(why=Why.INHERITED))


def written_place(variable: Variable) -> Place | None:
    if (qualifier := variable.annotations.qualifier("location")) is None:
        return None
    location, reason = number(variable, "location"), Reason(Why.EXPLICIT, qualifier.span)
    return Place(None, reason, location) if isinstance(location, Doubt) else Place(location, reason)
