"""What a type consumes, and how the consumption of parts adds up to that of a whole."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from enum import Enum, StrEnum, auto
from typing import NamedTuple, TypeAlias

from bindlens.doubts import DoubtKind
from bindlens.findings import Doubt
from bindlens.layout.model import REGISTERS, Buffer, Fact, Kind, Role
from bindlens.layout.reflect import declared
from bindlens.program.resources import Traits
from bindlens.program.types import Length, Type, Variable


class NonSlot(StrEnum):
    """What is counted besides slots. Of all but spaces, only the presence matters."""

    SPACES = "spaces"
    DATA = "data"
    EXISTENTIAL = "existential"  # an interface, even in a structured buffer
    UNPLACED = "unplaced"  # takes no slot, yet makes slangc open a space for it


Counted: TypeAlias = Kind | NonSlot
PLACELESS = frozenset({NonSlot.DATA, NonSlot.EXISTENTIAL, NonSlot.UNPLACED})


class Nesting(Enum):
    """How a resource stands to the nearest parameter block that has a space."""

    NONE = auto()
    BLOCK = auto()  # it is the block's own buffer
    MEMBER = auto()
    EXPOSED = auto()  # a member, and a struct around the block has slots of the same kind


class Leaf(NamedTuple):
    """One resource's run of slots, relative to the type that holds it."""

    kind: Kind
    slots: int | None = 1
    offset: int | None = 0  # None if it has no slot
    space: int | None = None  # which of the type's own spaces; None for the run of its kind
    path: str = ""
    variable: Variable | None = None  # None for whichever variable has the type
    type: Type | None = None  # None for that variable's
    descriptors: Length = 1
    role: Role = Role.DECLARED
    doubt: Doubt | None = None
    nesting: Nesting = Nesting.NONE

    def within(self, holder: Variable | None, first: int) -> "Leaf":
        """With a space of its own, inside something whose slots of this kind start at `first`.

        slangc adds that start all the same. For a block's resource, only its code does.
        """
        if self.offset is None or self.nesting is Nesting.BLOCK:
            return self
        if self.nesting is Nesting.NONE:
            return self._replace(offset=self.offset + first)
        return self.disputed(holder) if first else self._replace(nesting=Nesting.EXPOSED)

    def disputed(self, holder: Variable | None) -> "Leaf":
        holder = holder or self.variable
        name, place = (holder.name, holder.span) if holder else ("", None)
        doubt = Doubt(DoubtKind.DISPUTED, name, place, "the slots nested in")
        return self._replace(doubt=self.doubt or doubt)


@dataclass(slots=True, eq=False)
class Footprint:
    """Footprints are cached and shared, so only the function that makes one may change it."""

    counts: dict[Counted, int | None] = field(default_factory=dict)  # None is unbounded
    leaves: list[Leaf] = field(default_factory=list)
    doubts: dict[Counted, Doubt] = field(default_factory=dict)  # of counts, absent ones too
    buffers: list[Buffer] = field(default_factory=list)  # named by their paths
    handles: frozenset[Traits] = frozenset()  # what its descriptor handles refer to
    facts: list[Fact] = field(default_factory=list)
    only: Leaf | None = None  # if it is one ordinary run of slots, with nothing to remark on

    @property
    def spaces(self) -> int:
        return self.counts.get(NonSlot.SPACES) or 0

    @property
    def may_have_data(self) -> bool:
        return NonSlot.DATA in self.counts or NonSlot.DATA in self.doubts

    def add(self, counted: Counted, count: int | None) -> None:
        if count != 0:
            before = self.counts.get(counted, 0)
            self.counts[counted] = None if before is None or count is None else before + count

    def append(
        self, inner: "Footprint", variable: Variable | None, type_: Type, *, is_field: bool = True
    ) -> None:
        """Put a field, or without `variable` a nameless part, after what is here already."""
        prefix = f".{variable.name}" if variable else ""
        spilled: dict[Kind, int] = {}
        for kind, count in inner.counts.items():
            if count is None and isinstance(kind, Kind):
                spilled[kind] = self.spaces + inner.spaces + len(spilled)
        for leaf in inner.leaves:
            if leaf.variable is None:
                own_type = leaf.type or (None if variable else type_)
                leaf = leaf._replace(variable=variable, type=own_type)
            is_exposed = leaf.kind in inner.counts if is_field else leaf.nesting is Nesting.EXPOSED
            if leaf.space is not None and is_exposed:
                leaf = leaf.within(variable, self.counts.get(leaf.kind) or 0)
            self.leaves.append(self._moved(leaf, spilled)._replace(path=prefix + leaf.path))
        for buffer in inner.buffers:
            owner = buffer.declaration or (declared(variable) if variable else None)
            self.buffers.append(replace(buffer, name=prefix + buffer.name, declaration=owner))
        for counted, count in inner.counts.items():
            if counted not in spilled:
                self.add(counted, count)
        self.add(NonSlot.SPACES, len(spilled))
        self.doubts = inner.doubts | self.doubts
        self.handles |= inner.handles
        self.facts += inner.facts

    def _moved(self, leaf: Leaf, spilled: dict[Kind, int]) -> Leaf:
        """An unbounded field would leave no room for the next, so it spills into its own space."""
        if leaf.offset is None:
            return leaf
        if leaf.space is None and leaf.kind not in spilled:
            offset = leaf.offset + (self.counts.get(leaf.kind) or 0)
            return leaf._replace(offset=offset, doubt=leaf.doubt or self.doubts.get(leaf.kind))
        space = spilled[leaf.kind] if leaf.space is None else leaf.space + self.spaces
        return leaf._replace(space=space, doubt=leaf.doubt or self.doubts.get(NonSlot.SPACES))

    def repeated(self, length: Length, descriptors: frozenset[Kind], *, sets: bool) -> "Footprint":
        """An array of this. Structs go field by field. An unknown length counts as 1."""
        times = 1 if isinstance(length, Doubt) else length
        array = replace(self, only=None, counts={}, leaves=[], doubts=dict(self.doubts))
        # In an unbounded array of structs, each field's registers get a space to themselves.
        spaces: dict[str, int] = {}
        for leaf in self.leaves:
            # Where there are no sets, a shift flag only makes slangc reserve too little.
            is_descriptor = leaf.kind in descriptors and (sets or not leaf.path)
            if times is None and leaf.path and leaf.kind in REGISTERS and leaf.space is None:
                leaf = leaf._replace(offset=0, space=spaces.setdefault(leaf.path, len(spaces)))
            elif leaf.offset and leaf.kind in REGISTERS and (leaf.path or not is_descriptor):
                leaf = leaf._replace(offset=leaf.offset * (times or 0))
            if not is_descriptor and leaf.offset is not None:
                doubt = leaf.doubt or (length if isinstance(length, Doubt) else None)
                leaf = leaf._replace(slots=_times(leaf.slots, times), doubt=doubt)
            if leaf.slots != 0:
                array.leaves.append(leaf._replace(descriptors=_product(leaf.descriptors, length)))
        for counted, count in self.counts.items():
            if isinstance(counted, NonSlot):
                array.add(counted, 0 if times == 0 else count)
            elif counted in descriptors:
                array.add(counted, count)
            elif not (spaces and counted in REGISTERS):
                array.add(counted, _times(count, times))
                if isinstance(length, Doubt):
                    array.doubts.setdefault(counted, length)
        array.add(NonSlot.SPACES, len(spaces))
        return array


def doubt_of_data(footprints: Collection[Footprint]) -> Doubt | None:
    """Why it is not known whether any of these holds plain data."""
    if any(NonSlot.DATA in footprint.counts for footprint in footprints):
        return None
    return next(
        filter(None, (footprint.doubts.get(NonSlot.DATA) for footprint in footprints)), None
    )


def _times(first: int | None, second: int | None) -> int | None:
    return None if first is None or second is None else first * second


def _product(inner: Length, outer: Length) -> Length:
    if isinstance(inner, Doubt):
        return inner
    return outer if isinstance(outer, Doubt) else _times(inner, outer)
