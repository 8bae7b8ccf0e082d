"""Writing placed parameters into the layout, in the target's own terms and with shifts added."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from bindlens.compilers.slangc.board import Board
from bindlens.compilers.slangc.clashes import UNNUMBERED
from bindlens.compilers.slangc.footprint import Leaf, Other
from bindlens.compilers.slangc.parameters import Parameter, Place
from bindlens.compilers.slangc.rules import Rules
from bindlens.findings import Doubt
from bindlens.layout.facts import Unshifted
from bindlens.layout.model import Binding, Fact, Kind, Layout, Reason, Role, Why
from bindlens.program.types import Variable

_NO_PLACE = Place(0, None, Reason(Why.UNBOUND))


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
        self.homeless: list[Binding] = []
        self.unnumbered: list[Binding] = []
        self.has_unbounded = False

    def add(self, parameter: Parameter) -> None:
        root, footprint, places = parameter.variable, parameter.footprint, parameter.places
        name = "::".join((*root.namespace, root.name)) if root.namespace else root.name
        below: dict[tuple[Kind, int | None], str] = {}
        for leaf in footprint.leaves:
            kind, count, offset, own_space, path, variable, type_, descriptors, role, doubt, _ = (
                leaf
            )
            if (shown := self._shown.get(kind)) is None:
                continue
            place = (
                _NO_PLACE if offset is None else places[kind if own_space is None else Other.SPACES]
            )
            space, index, reason, place_doubt = place
            if own_space is not None and index is not None:
                space, index = index + own_space, offset
            elif offset and index is not None:
                index += offset
            if len(footprint.leaves) > 1 or path:
                reason = _within(reason, leaf, below.get((kind, own_space)))
                below[kind, own_space] = name + path
            variable = variable or root
            binding = Binding(
                *(name + path, shown, space, index, count, type_ or variable.type, variable, root),
                *(reason, doubt or place_doubt, role, parameter.entry, descriptors),
            )
            self._layout.bindings.append(binding)
            self._note(
                binding, kind, offset is not None, shifts=own_space is None and not parameter.entry
            )
        for buffer in footprint.buffers:
            owner = buffer.variable or root
            named = replace(buffer, name=name + buffer.name, variable=owner, entry=parameter.entry)
            self._layout.buffers.append(named)
        if footprint.doubts:
            self._doubts |= dict.fromkeys(footprint.doubts.values())
        if footprint.facts:
            self._facts |= dict.fromkeys(footprint.facts)

    def add_loose(
        self,
        role: Role,
        kind: Kind,
        place: Place,
        variables: list[Variable],
        entry: str | None = None,
    ) -> None:
        """`$Globals` or `$Params`."""
        packings = self._rules.packings
        name, packing = ("$Params", packings.entry) if entry else ("$Globals", packings.constant)
        space, index, reason, doubt = place
        binding = Binding(name, self._shown[kind], space, index, 1, None, None, None, reason, doubt)
        binding.role, binding.entry = role, entry
        self._layout.bindings.append(binding)
        self._layout.buffers.append(self._rules.loose_buffer(name, variables, packing, entry))
        if reason.why is not Why.FLAG or not self._has_spaces:
            self._note(binding, kind, True, shifts=not entry and reason.why is not Why.FLAG)

    def _note(self, binding: Binding, kind: Kind, needs_slot: bool, *, shifts: bool) -> None:
        if doubt := binding.doubt or (
            isinstance(binding.descriptors, Doubt) and binding.descriptors
        ):
            self._doubts[doubt] = None
        if binding.index is None:
            if needs_slot and not binding.doubt:
                self.homeless.append(binding)
        elif kind in self._rules.shifted and binding.count != 0:
            self._shift(binding, kind, shifts)
        elif kind in UNNUMBERED:
            binding.index = 0
            self.unnumbered.append(binding)
        self.has_unbounded |= binding.count is None
        if not self._has_spaces:
            binding.space = 0

    def _shift(self, binding: Binding, kind: Kind, applies: bool) -> None:
        shift = self._rules.options.shift(kind, binding.space) if applies else None
        if shift and binding.index is not None:
            binding.index += shift.amount
            binding.reason = binding.reason._replace(flag=shift.flag, shift=shift.amount)
        elif applies and self._rules.platform.descriptor_sets:
            self._missed[binding] = kind
        if applies and binding.root:
            self._shifted.append(binding)

    def shifted_onto(self, board: Board) -> set[Binding]:
        """Bindings counted by class that land on one counted as a binding, which slangc refuses."""
        return {
            binding
            for binding in self._shifted
            if binding.variable is binding.root
            and board.holds(Kind.BINDING, binding.space, binding.index)
        }

    def unshifted(self, dropped: Mapping[Parameter, tuple[Kind, int]]) -> Iterator[Fact]:
        """`dropped` has the parameters whose `register` names a space without a shift."""
        by_root = {parameter.variable: asked for parameter, asked in dropped.items()}
        for binding in self._layout.bindings if by_root or self._missed else ():
            if binding.root and binding.root in by_root:
                yield Unshifted(binding, *by_root.pop(binding.root))
                self._missed.pop(binding, None)
            elif binding in self._missed:
                yield Unshifted(binding, self._missed[binding], binding.space)

    def finish(self) -> Layout:
        layout = self._layout
        doubts = [*self._doubts, *(buffer.doubt for buffer in layout.buffers)]
        doubts += (varying.doubt for varying in layout.varyings)
        layout.doubts += dict.fromkeys(filter(None, doubts))
        layout.facts += self._facts
        return layout


def _within(reason: Reason, leaf: Leaf, below: str | None) -> Reason:
    """The reason for one resource of several that are placed together."""
    if reason.automatic:
        return Reason(reason.why, None, below) if below else reason
    if reason.why is not Why.UNBOUND and (leaf.path or below):
        return Reason(Why.INHERITED, reason.annotation, below)
    return reason
