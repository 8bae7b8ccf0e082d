"""Writing placed parameters into the layout, in the target's own terms and with shifts added."""

from collections.abc import Iterator, Mapping
from functools import partial

from bindlens.compilers.slangc.footprint import Counted, Leaf, Nesting, NonSlot
from bindlens.compilers.slangc.parameters import Parameter, Place
from bindlens.compilers.slangc.rules import Rules
from bindlens.compilers.slangc.slots import NextFree, SlotAllocator
from bindlens.findings import Doubt
from bindlens.layout.declaration import Declaration, EntryPoint
from bindlens.layout.facts import Unshifted
from bindlens.layout.model import (
    UNBOUND,
    UNNUMBERED,
    Binding,
    Buffer,
    Fact,
    Kind,
    Layout,
    Reason,
    Role,
    Why,
)
from bindlens.layout.reflect import declared, resource_type, type_of
from bindlens.program.types import Variable

_NO_PLACE = Place(0, None, UNBOUND)
_FIRST_FREE = Why.FIRST_FREE  # Looking up an enum's member for each global takes too long.
_reason = partial(tuple.__new__, Reason)  # a third of the time of `Reason(...)`


class Recorder:
    def __init__(self, layout: Layout, rules: Rules) -> None:
        self._layout = layout
        self._rules = rules
        self._shown = rules.platform.shown
        self._has_spaces = rules.platform.spaces
        self._doubts: dict[Doubt, None] = {}
        self._facts: dict[Fact, None] = {}
        self._shifted: list[Binding] = []  # of a class that has a shift, where slangc applies one
        self._missed: dict[Binding, Kind] = {}  # of such a class, and left where they are
        self._globals: Binding | None = None
        self.unplaced: list[Binding] = []
        self.unnumbered: list[Binding] = []
        self.has_unbounded = False

    def add(self, parameter: Parameter, scope: Mapping[Counted, Place] | None = None) -> None:
        """`scope` has the places of the entry point's parameters as a whole."""
        root, footprint = parameter.variable, parameter.footprint
        name = "::".join((*root.namespace, root.name)) if root.namespace else root.name
        in_globals = NonSlot.DATA in footprint.counts and not parameter.entry
        below: dict[tuple[Kind, int | None], str] = {}
        for leaf in footprint.leaves:
            if leaf.kind not in self._shown:
                continue
            if leaf.space is not None and (around := (scope or parameter.places).get(leaf.kind)):
                leaf = self._beside(leaf, parameter, around)
            if in_globals and self._follows_globals(leaf):
                leaf = leaf.disputed(root)
            binding = self._binding(name + leaf.path, leaf, parameter)
            if leaf.path or below:
                binding.reason = _within(binding.reason, below.get((leaf.kind, leaf.space)))
            below[leaf.kind, leaf.space] = binding.name
            self._add(binding, leaf.kind, shifts=leaf.space is None and not parameter.entry)
            if binding.index is None and leaf.offset is not None and not binding.doubt:
                self.unplaced.append(binding)
        for buffer in footprint.buffers:
            self._layout.buffers.append(_named(buffer, name, declared(root), parameter.entry))
        if footprint.doubts:
            self._doubts |= dict.fromkeys(footprint.doubts.values())
        if footprint.facts:
            self._facts |= dict.fromkeys(footprint.facts)

    def add_at_next_free(
        self, root: Variable, leaf: Leaf, buffers: list[Buffer], free: NextFree
    ) -> None:
        """What placing and `add` come to for most globals, in a quarter of the time."""
        name, index, count = root.name, free.index, leaf.slots
        reason = _reason((_FIRST_FREE, None, free.after, None, 0))
        own, kind = declared(root), self._shown[leaf.kind]
        binding = Binding(name, kind, 0, index, count, type_of(root), own, own, reason)
        binding.descriptors = leaf.descriptors
        self._layout.bindings.append(binding)
        free.index, free.after = index + (count or 0), name
        for buffer in buffers:
            self._layout.buffers.append(_named(buffer, name, own, None))

    def add_loose(
        self, kind: Kind, place: Place, variables: list[Variable], entry: EntryPoint | None = None
    ) -> None:
        """`$Globals`, or an entry point's `$Params`."""
        packings = self._rules.packings
        name, packing = ("$Params", packings.entry) if entry else ("$Globals", packings.constant)
        space, index, reason, doubt = place
        binding = Binding(name, self._shown[kind], space, index, 1, None, None, None, reason, doubt)
        binding.role, binding.entry = Role.PARAMS if entry else Role.GLOBALS, entry
        self._add(binding, kind, shifts=not entry and reason.why is not Why.FLAG)
        self._globals = self._globals if entry else binding
        self._layout.buffers.append(self._rules.loose_buffer(name, variables, packing, entry))

    def _beside(self, leaf: Leaf, parameter: Parameter, around: Place) -> Leaf:
        """A leaf with a space of its own, when the parameter has other slots of its kind."""
        shift = None if parameter.entry else self._rules.options.shift(leaf.kind, around.space)
        leaf = leaf.within(parameter.variable, (around.first or 0) + (shift.amount if shift else 0))
        if around.space and leaf.nesting is not Nesting.BLOCK:
            return leaf.disputed(parameter.variable)
        return leaf

    def _follows_globals(self, leaf: Leaf) -> bool:
        """slangc's code adds the slot of `$Globals` to the resources of a global that has data."""
        if leaf.kind is not self._rules.buffer_kind or not self._globals or not leaf.path:
            return False
        if leaf.space is None:
            return bool(self._globals.index or self._globals.space)
        return leaf.nesting is not Nesting.BLOCK

    def _binding(self, name: str, leaf: Leaf, parameter: Parameter) -> Binding:
        kind, count, offset, own_space, _, variable, type_, descriptors, role, doubt, _ = leaf
        if offset is None:
            space, index, reason, place_doubt = _NO_PLACE
        elif own_space is None:
            space, first, reason, place_doubt = parameter.places[kind]
            index = None if first is None else first + offset
        else:
            _, first, reason, place_doubt = parameter.places[NonSlot.SPACES]
            space, index = (0, None) if first is None else (first + own_space, offset)
        root = parameter.variable
        variable = variable or root
        held = type_of(variable)
        if type_:  # It is a nameless part of the variable, such as what a handle refers to.
            held = resource_type(type_)._replace(name=held.name, element=held.element)
        what = held, declared(variable), declared(root)
        where = self._shown[kind], space, index, count
        return Binding(
            name, *where, *what, reason, doubt or place_doubt, role, parameter.entry, descriptors
        )

    def _add(self, binding: Binding, kind: Kind, *, shifts: bool) -> None:
        self._layout.bindings.append(binding)
        if binding.doubt:
            self._doubts[binding.doubt] = None
        if type(binding.descriptors) is Doubt:
            self._doubts[binding.descriptors] = None
        if binding.count is None:
            self.has_unbounded = True
        if kind in UNNUMBERED:
            binding.index = 0
            self.unnumbered.append(binding)
        elif shifts and kind in self._rules.shifted and binding.count != 0:
            self._shift(binding, kind)
        if not self._has_spaces:
            binding.space = 0

    def _shift(self, binding: Binding, kind: Kind) -> None:
        if binding.index is None:
            return
        if shift := self._rules.options.shift(kind, binding.space):
            binding.index += shift.amount
            binding.reason = binding.reason._replace(flag=shift.flag, shift=shift.amount)
        elif self._rules.platform.descriptor_sets:
            self._missed[binding] = kind
        if binding.root:
            self._shifted.append(binding)

    def shifted_onto(self, slots: SlotAllocator) -> set[Binding]:
        """Bindings counted by class that land on one counted as a binding, which slangc refuses."""
        return {
            binding
            for binding in self._shifted
            if binding.declaration is binding.root
            and slots.holds(Kind.BINDING, binding.space, binding.index)
        }

    def unshifted(self, dropped: Mapping[Parameter, tuple[Kind, int]]) -> Iterator[Fact]:
        """`dropped` has the parameters whose `register` names a space without a shift."""
        by_root = {declared(parameter.variable): asked for parameter, asked in dropped.items()}
        for binding in self._layout.bindings if by_root or self._missed else ():
            if binding.root and binding.root in by_root:
                yield Unshifted(binding, *by_root.pop(binding.root))
                self._missed.pop(binding, None)
            elif binding in self._missed:
                yield Unshifted(binding, self._missed[binding], binding.space)

    def finish(self) -> None:
        layout = self._layout
        doubts = [*self._doubts, *(buffer.doubt for buffer in layout.buffers)]
        doubts += (varying.doubt for varying in layout.varyings)
        layout.doubts += dict.fromkeys(filter(None, doubts))
        layout.facts += self._facts


def _within(reason: Reason, below: str | None) -> Reason:
    """The reason for one resource of several that are placed together."""
    if reason.automatic:
        return Reason(reason.why, None, below) if below else reason
    return reason if reason.why is Why.UNBOUND else Reason(Why.INHERITED, reason.annotation, below)


def _named(buffer: Buffer, name: str, root: Declaration, entry: EntryPoint | None) -> Buffer:
    """`dataclasses.replace` would take longer than placing the buffer did."""
    own = buffer.declaration or root
    return Buffer(name + buffer.name, own, root, buffer.type, buffer.packing, buffer.stride, entry)
