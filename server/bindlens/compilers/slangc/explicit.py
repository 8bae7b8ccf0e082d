"""Bindings that the source gives: which of them the target obeys, and what they reserve."""

from dataclasses import replace

from bindlens.compilers.slangc import annotations
from bindlens.compilers.slangc.annotations import Written
from bindlens.compilers.slangc.board import Board, Claim
from bindlens.compilers.slangc.footprint import CLASSES, Counted, Leaf, Other
from bindlens.compilers.slangc.parameters import Parameter, Place
from bindlens.compilers.slangc.rules import Rules
from bindlens.findings import Doubt, Span
from bindlens.layout.facts import Conflict, Ignored, Ignoring, Verdict, WholeSpace
from bindlens.layout.model import Fact, Kind, Reason, Why
from bindlens.program.annotations import Register
from bindlens.program.types import Block, BlockKind, Resource, Struct, innermost


class Explicit:
    def __init__(self, rules: Rules, board: Board, facts: list[Fact]) -> None:
        self._rules = rules
        self._platform = rules.platform
        self._board = board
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
            is_read = not self._platform.descriptor_sets or not (obeyed or position)
            if mistake := annotations.mistake(variable, register, is_read=is_read):
                self._facts.append(mistake)
            elif is_read and self._platform.descriptor_sets:
                self._translated(parameter, register)
            elif is_read:
                self._native(parameter, register)
        if written.semantic and parameter.footprint.leaves and not parameter.places:
            self._ignore(parameter, written.semantic.span, Ignoring.SEMANTIC)

    def read_binding(self, parameter: Parameter) -> bool:
        """Obey a `vk::binding`, if there is one and anything for it to place."""
        written = annotations.binding(parameter.variable.annotations)
        if written is None or not self._platform.descriptor_sets:
            return False
        counts = parameter.footprint.counts
        if Kind.BINDING in counts:
            self._claim(parameter, Kind.BINDING, written)
            return True
        if Other.SPACES in counts:
            if isinstance(written.number, int) and written.number:
                self._facts.append(WholeSpace(parameter.variable, written.span, Verdict.REFUSES))
            self._claim(parameter, Other.SPACES, Written(written.space, 0, written.span))
            return True
        if parameter.footprint.doubts:  # of an unknown type; most likely it takes this binding
            self._claim(parameter, Kind.BINDING, written, 1)
            return True
        if counts.keys() & CLASSES:
            self._ignore(parameter, written.span, Ignoring.UNDER_SHIFT)
        elif Other.DATA in counts:
            self._ignore(parameter, written.span, Ignoring.ON_PLAIN_DATA)
        return False

    def read_attachment(self, parameter: Parameter) -> bool:
        return self._number(parameter, Kind.INPUT_ATTACHMENT, "input_attachment_index")

    def _numbers(self, parameter: Parameter) -> bool:
        constant = self._number(parameter, Kind.CONSTANT_ID, "constant_id")
        return self.read_attachment(parameter) or constant

    def _number(self, parameter: Parameter, kind: Kind, name: str) -> bool:
        if kind in parameter.footprint.counts and (
            attribute := annotations.numbered(parameter.variable.annotations, name)
        ):
            self._claim(parameter, kind, Written(attribute.number(), 0, attribute.span))
            return True
        return False

    def _native(self, parameter: Parameter, register: Register) -> None:
        """A `register` on Direct3D or Metal. Even one that places nothing takes its space."""
        if (slot := annotations.register_slot(register)) is None:
            return
        counted, written = slot
        counts = parameter.footprint.counts
        if self._platform.raw_buffers and counted in (Kind.T, Kind.U) and counted not in counts:
            counted = self._platform.raw_buffers
        self._claim(parameter, counted, written)
        if counted in counts or parameter.footprint.doubts:
            return
        if _is_parameter_block(parameter) and Other.SPACES in counts:
            self._ignore(parameter, register.span, Ignoring.ON_PARAMETER_BLOCK)
        elif counts.keys() == {Other.DATA}:
            self._ignore(parameter, register.span, Ignoring.ON_PLAIN_DATA)

    def _translated(self, parameter: Parameter, register: Register) -> None:
        """A `register` on Vulkan or WebGPU: a binding, or under shifts a slot of its class."""
        slot = annotations.register_slot(register)
        if slot is None or not isinstance(slot[0], Kind):
            return
        (kind, written), variable = slot, parameter.variable
        assert isinstance(kind, Kind) and isinstance(written.space, int)
        if isinstance(variable.type, Resource) and variable.type.traits.combined:
            self._ignore(parameter, register.span, Ignoring.ON_COMBINED_SAMPLER)
        elif annotations.binding(variable.annotations) and not _is_unbound_buffer(parameter):
            self._claim(parameter, kind, written, why=Why.TRANSLATED)
        elif not self._rules.shifted:
            self._one_binding(parameter, written)
        elif self._rules.options.shift(kind, written.space) or _is_unbound_buffer(parameter):
            self._claim(parameter, kind, written, why=Why.TRANSLATED)
        elif kind in self._rules.shifted:
            self.unshifted[parameter] = kind, written.space
        else:
            self._ignore(parameter, register.span, Ignoring.UNDER_SHIFT)

    def _one_binding(self, parameter: Parameter, written: Written) -> None:
        """Whatever the letter and the type, exactly one binding is reserved."""
        footprint = parameter.footprint
        self._claim(parameter, Kind.BINDING, written, 1, Why.TRANSLATED)
        if _is_parameter_block(parameter):
            self._ignore(parameter, written.span, Ignoring.ON_PARAMETER_BLOCK)
            cause = "a `register` on a block, which slangc's reflection and code disagree on"
            doubt = Doubt(cause, written.span)
            leaves = [leaf._replace(doubt=doubt) for leaf in footprint.leaves]
            parameter.footprint = replace(footprint, leaves=leaves)
        elif footprint.counts.keys() == {Other.DATA}:
            self._ignore(parameter, written.span, Ignoring.ON_PLAIN_DATA)
            if not isinstance(innermost(parameter.variable.type), Struct):  # reflection lists it
                parameter.footprint = replace(footprint, leaves=[Leaf(Kind.BINDING)])

    def _claim(
        self,
        parameter: Parameter,
        counted: Counted,
        written: Written,
        count: int | None = None,
        why: Why = Why.EXPLICIT,
    ) -> None:
        index, space, span = written
        reason = Reason(why, span)
        if isinstance(index, Doubt):
            place = Place(space if isinstance(space, int) else 0, None, reason, index)
        elif isinstance(space, Doubt):
            place = Place(0, None, reason, space)
        else:
            place = Place(space, index, reason)
        count = count or parameter.footprint.counts.get(counted, 0)
        if (earlier := parameter.places.get(counted)) is None:
            if count != 0:
                parameter.places[counted] = place
            self._board.claim(Claim(parameter, counted, place, count))
        elif earlier[:2] != place[:2] and (first := earlier.reason.annotation):
            self._facts.append(Conflict(parameter.variable, first, span, Verdict.REFUSES))

    def _ignore(self, parameter: Parameter, annotation: Span, how: Ignoring) -> None:
        self._facts.append(Ignored(parameter.variable, annotation, how))


def _is_parameter_block(parameter: Parameter) -> bool:
    type_ = parameter.variable.type
    return isinstance(type_, Block) and type_.kind is BlockKind.PARAMETER


def _is_unbound_buffer(parameter: Parameter) -> bool:
    written = parameter.variable.annotations
    return annotations.is_push_constant(written) or annotations.is_shader_record(written)
