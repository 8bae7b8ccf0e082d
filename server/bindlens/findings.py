"""Places in source, and what bindlens has to say about them."""

from collections.abc import Hashable
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from bindlens.doubts import WORDS, DoubtKind
from bindlens.invocation import Target

_OTHER_VALUES = 6  # that are put into words


class Location(NamedTuple):
    """Characters of a file as the user wrote it."""

    path: str
    start: int
    end: int


@dataclass(slots=True, eq=False)
class Anchor:
    """Stands for one top-level declaration, without holding on to it."""

    unit: str  # its translation unit, as `Item.unit` names it


class Span(NamedTuple):
    """Characters of expanded text, counted from the start of a top-level declaration.

    An edit elsewhere leaves a span unchanged, so whatever holds one can be cached.
    `Program.locate` turns it into a location.
    """

    anchor: object
    start: int
    end: int

    def part(self, start: int, end: int) -> "Span":
        return Span(self.anchor, self.start + start, self.start + end)


Place = Location | Span


class Origin(NamedTuple):
    """Where expanded text came from."""

    location: Location  # what the user wrote: the text itself, or the outermost macro use
    definition: Location | None = None  # where the text stands in a macro's body, if it does
    editable: bool = True  # `location` holds exactly this text, and no macro touched it


@dataclass(frozen=True, slots=True)
class Doubt:
    """Why a number cannot be known."""

    kind: DoubtKind
    name: str = ""  # the macro, declaration, file or flag that it turns on
    place: Place | None = None
    detail: str = ""  # further words, for the kinds that cover many cases
    # What the number would be instead, and with which switches, as in ("t1", "`FOG`").
    other_values: tuple[tuple[str, str], ...] = ()

    @property
    def cause(self) -> str:
        """Words that complete "depends on ...", as in "`GRID_COUNT`, which is not defined"."""
        return WORDS[self.kind].format(name=self.name, detail=self.detail or self.alternatives)

    @property
    def alternatives(self) -> str:
        """The other values in words, as in "t1 with `FOG` or `RAIN`; t2 with `SNOW`"."""
        shown, more = self.other_values[:_OTHER_VALUES], len(self.other_values) - _OTHER_VALUES
        parts = [
            f"{value} with {' or '.join(switches for same, switches in shown if same == value)}"
            for value in dict(shown)
        ]
        return "; ".join([*parts, f"and {more} more"] if more > 0 else parts)


class Severity(StrEnum):
    ERROR = "error"  # this compiler refuses it
    WARNING = "warning"  # it compiles, and will likely misbehave
    INFO = "info"
    HINT = "hint"

    @property
    def rank(self) -> int:
        """Sorts the most severe first."""
        return list(Severity).index(self)


SERIOUS = (Severity.ERROR, Severity.WARNING)  # These fail a check, and are always shown.


class Edit(NamedTuple):
    location: Location
    text: str


class Claim(NamedTuple):
    """A run of slots that a global holds, or is to hold."""

    target: Target
    kind: str
    space: int
    first: int
    length: int | None  # None: unbounded
    owner: str  # the global's path

    def clashes_with(self, other: "Claim") -> bool:
        low, high = sorted((self, other), key=lambda claim: claim.first)
        overlap = low.length is None or high.first < low.first + low.length
        return overlap and self[:3] == other[:3] and self.owner != other.owner


@dataclass(frozen=True, slots=True)
class Fix:
    title: str
    edits: tuple[Edit, ...]
    safe: bool  # it moves no slot or offset, and deletes nothing that was written
    takes: Claim | None = None  # slots that it picked because they seemed free


class Related(NamedTuple):
    location: Location
    message: str


@dataclass(frozen=True, slots=True)
class Finding:
    rule: str
    severity: Severity
    location: Location
    message: str
    related: tuple[Related, ...] = ()
    fixes: tuple[Fix, ...] = ()
    holds_for: tuple[str, ...] = ()  # targets, variants or includers, unless it holds for all
    declaration: Location | None = None  # the one that it is on; an ignore comment may be there
    about: tuple[str, ...] = ()  # the names that tell it from others of its rule and place

    @property
    def identity(self) -> Hashable:
        """A message's slots differ between targets; its place and what it is about do not."""
        return self.rule, self.location, self.about
