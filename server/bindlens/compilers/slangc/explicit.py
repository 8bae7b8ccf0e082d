"""Bindings that the source gives: which of them the target obeys, and what they reserve."""

from dataclasses import replace

from bindlens.compilers.slangc import annotations
from bindlens.compilers.slangc.annotations import Written
from bindlens.compilers.slangc.footprint import Counted, Leaf, NonSlot
from bindlens.compilers.slangc.parameters import Parameter, Place
from bindlens.compilers.slangc.rules import Rules
from bindlens.compilers.slangc.slots import Claim, SlotAllocator
from bindlens.doubts import DoubtKind
from bindlens.findings import Doubt, Span
from bindlens.layout.facts import (
    Conflict,
    Ignore,
    Ignored,
    Malformation,
    Malformed,
    Verdict,
    WholeSpace,
)
from bindlens.layout.model import REGISTERS, UNBOUND, Fact, Kind, Reason, Why
from bindlens.layout.reflect import declared
from bindlens.program.annotations import Register
from bindlens.program.types import Block, BlockKind, Resource, Struct, Unknown, innermost


class Explicit:
    def __init__(self, rules: Rules, slots: SlotAllocator, facts: list[Fact]) -> None:
        self._rules = rules
        self._platform = rules.platform
        self._slots = slots
        self._facts = facts
        # Parameters whose `register` is dropped because its space has no shift, with that space.
        self.unshifted: dict[Parameter, tuple[Kind, int]] = {}

    def read_global(self, parameter: Parameter) -> None:
        variable = parameter.variable
        written = variable.annotations
        obeyed = False
        if written.attributes or written.qualifiers:
            obeyed = self._numbers(parameter) | self.read_binding(parameter)
        for position, register in enumerate(written.registers):
            self._register(parameter, register, is_fallback=not (obeyed or position))
        if written.semantic and parameter.footprint.leaves and not parameter.places:
            self._ignore(parameter, written.semantic.span, Ignore.SEMANTIC)

    def read_binding(self, parameter: Parameter) -> bool:
        """Obey a `vk::binding`, if there is one and anything for it to place."""
        written = annotations.binding(parameter.variable.annotations)
        if written is None or not self._platform.descriptor_sets:
            return False
        counts = parameter.footprint.counts
        if Kind.BINDING in counts or _unknown_type(parameter):
            self._claim(parameter, Kind.BINDING, written)
            return True
        if NonSlot.SPACES in counts:
            if isinstance(written.number, int) and written.number:
                self._facts.append(
                    WholeSpace(declared(parameter.variable), written.span, Verdict.REFUSES)
                )
            self._claim(parameter, NonSlot.SPACES, Written(written.space, 0, written.span))
            return True
        if counts.keys() & REGISTERS:
            self._ignore(parameter, written.span, Ignore.UNDER_SHIFT)
        elif NonSlot.DATA in counts:
            self._ignore(parameter, written.span, Ignore.ON_PLAIN_DATA)
        return False

    def read_attachment(self, parameter: Parameter) -> bool:
        return self._number(parameter, Kind.INPUT_ATTACHMENT, "input_attachment_index")

    def _numbers(self, parameter: Parameter) -> bool:
        constant = self._number(parameter, Kind.CONSTANT_ID, "constant_id")
        attachment = self.read_attachment(parameter) and self._platform.descriptor_sets
        return attachment or constant

    def _number(self, parameter: Parameter, kind: Kind, name: str) -> bool:
        if kind in parameter.footprint.counts and (
            attribute := annotations.numbered(parameter.variable.annotations, name)
        ):
            count = None if self._platform.descriptor_sets else 1  # even for an array
            self._claim(parameter, kind, Written(attribute.number(), 0, attribute.span), count)
            return True
        return False

    def _register(self, parameter: Parameter, register: Register, *, is_fallback: bool) -> None:
        """Only the first is translated, and only if nothing else has bound the parameter."""
        is_native = not self._platform.descriptor_sets
        is_read = is_native or is_fallback
        if mistake := annotations.mistake(parameter.variable, register, is_read=is_read):
            self._facts.append(mistake)
            if not isinstance(mistake, Malformed) or mistake.how is Malformation.UNSUPPORTED:
                return
        if (slot := annotations.register_slot(register)) is None:
            return
        counted, written = slot
        if is_native:
            self._native(parameter, counted, written)
        if is_fallback and self._platform.translates_registers and isinstance(counted, Kind):
            self._translated(parameter, counted, written)

    def _native(self, parameter: Parameter, counted: Counted, written: Written) -> None:
        """On Direct3D or Metal. Even a `register` that places nothing takes its space."""
        counts = parameter.footprint.counts
        if self._platform.raw_buffers and counted in (Kind.T, Kind.U) and counted not in counts:
            counted = self._platform.raw_buffers
        self._claim(parameter, counted, written)
        if counted in counts or parameter.footprint.doubts:
            return
        if _is_parameter_block(parameter) and NonSlot.SPACES in counts:
            self._ignore(parameter, written.span, Ignore.ON_PARAMETER_BLOCK)
        elif counts.keys() == {NonSlot.DATA}:
            self._ignore(parameter, written.span, Ignore.ON_PLAIN_DATA)

    def _translated(self, parameter: Parameter, kind: Kind, written: Written) -> None:
        """Without shifts a `register` is one binding; with them, a slot of its class."""
        variable, rules = parameter.variable, self._rules
        space = written.space if isinstance(written.space, int) else 0
        matters = self._platform.descriptor_sets
        # slangc falls back on a binding where it would warn of a missing `vk::binding`.
        is_unbound = _is_unbound_buffer(parameter)
        is_bound = annotations.binding(variable.annotations) is not None
        if isinstance(variable.type, Resource) and variable.type.traits.combined:
            if matters:
                self._ignore(parameter, written.span, Ignore.ON_COMBINED_SAMPLER)
        elif not rules.shifted and (is_unbound or not is_bound):
            self._claim(parameter, Kind.BINDING, written, 1, Why.TRANSLATED)
            if matters:
                self._note_idle_binding(parameter, written.span)
        elif is_bound or is_unbound or rules.options.shift(kind, space):
            self._claim(parameter, kind, written, why=Why.TRANSLATED)
            if kind not in parameter.footprint.counts:
                _add_phantom(parameter, Leaf(kind, slots=0))
        elif matters and kind in rules.shifted:
            self.unshifted[parameter] = kind, space
        elif matters:
            self._ignore(parameter, written.span, Ignore.UNDER_SHIFT)

    def _note_idle_binding(self, parameter: Parameter, register: Span) -> None:
        """A `register` reserves its binding even if nothing of the parameter goes there."""
        footprint = parameter.footprint
        if _is_parameter_block(parameter):
            self._ignore(parameter, register, Ignore.ON_PARAMETER_BLOCK)
            doubt = Doubt(
                DoubtKind.DISPUTED, parameter.variable.name, register, "the `register` of"
            )
            leaves = [leaf._replace(doubt=doubt) for leaf in footprint.leaves]
            parameter.footprint = replace(footprint, only=None, leaves=leaves)
        elif footprint.counts.keys() == {NonSlot.DATA}:
            self._ignore(parameter, register, Ignore.ON_PLAIN_DATA)
            _add_phantom(parameter, Leaf(Kind.BINDING))

    def _claim(
        self,
        parameter: Parameter,
        counted: Counted,
        written: Written,
        count: int | None = None,
        why: Why = Why.EXPLICIT,
    ) -> None:
        index, space, span = written.within_range()
        reason = Reason(why, span)
        if isinstance(index, Doubt):
            place = Place(space if isinstance(space, int) else 0, None, reason, index)
        elif isinstance(space, Doubt):
            place = Place(0, None, reason, space)
        else:
            place = Place(space, index, reason)
        if isinstance(counted, Kind) and (doubt := _unknown_type(parameter)):
            _assume_one_slot(parameter, counted, doubt)
        count = count or parameter.footprint.counts.get(counted, 0)
        if (earlier := parameter.places.get(counted)) is None:
            if count != 0:
                parameter.places[counted] = place
            self._slots.claim(Claim(parameter, counted, place, count))
        elif earlier[:2] != place[:2] and (first := earlier.reason.annotation):
            self._facts.append(Conflict(declared(parameter.variable), first, span, Verdict.REFUSES))

    def _ignore(self, parameter: Parameter, annotation: Span, how: Ignore) -> None:
        self._facts.append(Ignored(declared(parameter.variable), annotation, how))


def _add_phantom(parameter: Parameter, leaf: Leaf) -> None:
    """Reflection lists a slot that the code never uses, unless the type has parts."""
    footprint = parameter.footprint
    if not isinstance(innermost(parameter.variable.type), Struct | Block):
        parameter.places.setdefault(leaf.kind, Place(0, 0, UNBOUND))
        parameter.footprint = replace(footprint, only=None, leaves=[*footprint.leaves, leaf])


def _unknown_type(parameter: Parameter) -> Doubt | None:
    type_ = innermost(parameter.variable.type)
    return type_.doubt if isinstance(type_, Unknown) else None


def _assume_one_slot(parameter: Parameter, kind: Kind, doubt: Doubt) -> None:
    """Whatever its type is, it most likely takes the slot written on it."""
    if not parameter.footprint.leaves:
        leaves = [Leaf(kind, doubt=doubt)]
        parameter.footprint = replace(
            parameter.footprint, only=None, counts={kind: 1}, leaves=leaves
        )


def _is_parameter_block(parameter: Parameter) -> bool:
    type_ = parameter.variable.type
    return isinstance(type_, Block) and type_.kind is BlockKind.PARAMETER


def _is_unbound_buffer(parameter: Parameter) -> bool:
    written = parameter.variable.annotations
    return annotations.is_push_constant(written) or annotations.is_shader_record(written)
