"""dxc to DXIL: the resources that a program declares, in the order in which dxc places them."""

from collections.abc import Sequence

from bindlens.analysis import Analysis
from bindlens.compilers import signatures
from bindlens.compilers.dxc.allocator import Allocator, is_data
from bindlens.compilers.dxc.command_line import options_of
from bindlens.compilers.dxc.dxil_bytes import packers, unordered
from bindlens.compilers.dxc.dxil_nested import Nested, NumberedBuffer, stand_ins
from bindlens.compilers.dxc.dxil_registers import Rank, assign
from bindlens.compilers.hlsl.allocator import globals_binding
from bindlens.compilers.hlsl.assigner import KINDS, Claim
from bindlens.compilers.hlsl.leaves import unknown_in
from bindlens.compilers.hlsl.packing import pack_cbuffer
from bindlens.compilers.hlsl.registers import Slot, packed_offset
from bindlens.findings import Doubt
from bindlens.invocation import Invocation
from bindlens.layout import facts
from bindlens.layout.facts import Verdict
from bindlens.layout.model import FIRST_FREE, Binding, Kind, Reason, Why
from bindlens.layout.packing import ROW
from bindlens.layout.ranges import overlapping_members
from bindlens.layout.reflect import new_binding
from bindlens.program.model import Program
from bindlens.program.types import (
    Array,
    Block,
    Matrix,
    Order,
    Resource,
    Struct,
    Type,
    Unknown,
    Variable,
    all_fields,
    element_count,
    innermost,
)
from bindlens.program.usage.sources import holds_resources


class DxilAllocator(Allocator):
    def __init__(self, invocation: Invocation, program: Program) -> None:
        options = options_of(invocation)
        self._rows, structured = packers(program.caches, options.sixteen_bit, options.order)
        super().__init__(invocation, program, self._rows, structured)
        self._claims: list[Claim] = []
        self._buffers: list[NumberedBuffer] = []

    def run(self) -> Analysis:
        loose: dict[Variable, Sequence[Slot]] = {}
        for variable in self.program.globals:
            element = variable.type
            if isinstance(element, Array):
                element = innermost(element)
            if isinstance(element, Resource):
                binding = self._declare(variable, element)
                if element.traits.strided and element.element:
                    self._structured(binding, element.element)
            elif isinstance(element, Block):
                self._block(variable, element)
            elif is_data(element):
                loose[variable] = self._uniform(variable, in_buffer=False)
                if isinstance(element, Unknown):
                    self._claims += stand_ins(self, variable, element.doubt, loose[variable])
        if loose:
            self._globals(loose)
        nested = Nested(self, [NumberedBuffer(None, list(loose)), *self._buffers])
        self._claims += nested.claims()
        layout = self.layout
        layout.bindings += [claim.binding for claim in self._claims if claim.binding.count != 0]
        nested.place_written(layout.bindings)
        assign(self, self._claims)
        self._add_signatures()
        self._note_validation()
        return self.analysis()

    def _add_signatures(self) -> None:
        flags = self.options.flags
        rules = signatures.Rules(
            self.order,
            self.options.sixteen_bit,
            optimized="-pack-optimized" in flags,
            direct3d_9="-Gec" in flags,
        )
        for entry in self.program.entry_points:
            self.add_varyings(signatures.lay_out(self.program, entry, entry.parameters, rules))

    def _note_validation(self) -> None:
        options = self.options
        validates = not options.library and options.flags.isdisjoint(("-Vd", "-fcgl"))
        if validates:
            self.layout.facts.append(facts.Validated())
        self.layout.facts.append(
            facts.CompilesRootSignatures(
                options.root_signature_minor,
                options.root_signature,
                options.profile.kind == "rootsig",
                options.exports,
                checks_coverage=validates and "-Qstrip_rootsignature" not in options.flags,
            )
        )

    def _declare(self, variable: Variable, element: Resource | Block) -> Binding:
        length = 1 if element is variable.type else element_count(variable.type)
        kind = KINDS[element.traits.resource_class]
        binding = new_binding(variable, kind, FIRST_FREE)
        binding.space, binding.descriptors = self.options.default_space or 0, length
        if isinstance(length, Doubt):
            binding.doubt = self.doubt(length)
        else:
            binding.count = length
        for slot in self.registers(variable):
            if slot.letter:
                binding.index, binding.space = slot.number, slot.space or 0
                binding.reason = Reason(Why.EXPLICIT, slot.span)
            else:
                binding.space = slot.space or 0
                binding.reason = binding.reason._replace(annotation=slot.span)
        is_texture_buffer = kind is Kind.T and isinstance(element, Block)
        self._claims.append(
            Claim(binding, Rank.TEXTURE_BUFFER if is_texture_buffer else Rank.PLAIN)
        )
        return binding

    def _structured(self, binding: Binding, element: Type) -> None:
        self.add_contents(binding, unordered(element), self.storage)
        matrix = innermost(element)
        if not isinstance(matrix, Matrix) or 1 in (matrix.rows, matrix.columns):
            return
        if matrix.order not in (None, self.order):
            fact = facts.IgnoredMatrixOrder(binding, matrix.order is Order.ROW_MAJOR)
            self.layout.facts.append(fact)

    def _block(self, variable: Variable, block: Block) -> None:
        if not (variable.transparent and isinstance(block.element, Struct)):
            self.add_contents(self._declare(variable, block), block.element, self._rows)
            fields: Sequence[Variable] = ()
            if isinstance(struct := block.element, Struct):
                self.note_fields(struct)
                fields = all_fields(struct) if holds_resources(struct) or unknown_in(struct) else ()
            self._buffers.append(NumberedBuffer(variable, fields))
            return
        fields = block.element.fields
        for inner in fields:  # a cbuffer counts from where it closes, so those inside come first
            if inner.transparent and isinstance(inner.type, Block):
                self._block(inner, inner.type)
        binding = self._declare(variable, block)
        members = [m for m in fields if not m.transparent and is_data(innermost(m.type))]
        self._cbuffer(binding, variable, members)

    def _cbuffer(self, binding: Binding, variable: Variable, members: Sequence[Variable]) -> None:
        self._buffers.append(NumberedBuffer(variable, members))
        fixed = {}
        for member in members:
            self._uniform(member, in_buffer=True)
            if (offset := packed_offset(member)) is not None:
                fixed[member] = offset
        body = pack_cbuffer(variable, self._rows, members, self.order, fixed)
        buffer = self.add_buffer(binding, body, self._rows)
        # dxc looks only if every member is placed by hand, and misses two that start together.
        for first, second in overlapping_members(buffer.members):
            refused = len(fixed) == len(members) and first.offset != second.offset
            verdict = Verdict.REFUSES if refused else Verdict.SILENT
            self.layout.facts.append(facts.MemberOverlap(first, second, verdict))

    def _uniform(self, variable: Variable, *, in_buffer: bool) -> Sequence[Slot]:
        if not isinstance(innermost(variable.type), Resource):
            self.note_data(variable, in_buffer=in_buffer)
        return self.registers(variable)

    def _globals(self, loose: dict[Variable, Sequence[Slot]]) -> None:
        """Any register on a loose uniform is taken for a row, whatever its letter."""
        fixed = {variable: ROW * slots[-1].number for variable, slots in loose.items() if slots}
        body = self._rows.buffer(list(loose), self.order, fixed)
        if not any(member.size or member.doubt for member in body.members):
            return
        binding = globals_binding(Kind.B, FIRST_FREE)
        self.add_buffer(binding, body, self._rows)
        self._claims.insert(0, Claim(binding, Rank.PLAIN))
        self.layout.facts += [
            facts.MemberOverlap(first, second, Verdict.SILENT)
            for first, second in overlapping_members(body.members)
        ]
