"""dxc to DXIL: the resources that a program declares, in the order in which dxc places them."""

from collections import Counter
from collections.abc import Sequence

from bindlens.compilers.dxc.allocator import GLOBALS, Allocator, is_data, overlapping
from bindlens.compilers.dxc.command import options_of
from bindlens.compilers.dxc.dxil_bytes import packers
from bindlens.compilers.dxc.dxil_registers import FIRST_FREE, Claim, Rank, assign
from bindlens.compilers.dxc.leaves import leaves, unknown_in
from bindlens.compilers.dxc.registers import Slot, packed_offset
from bindlens.compilers.dxc.varyings import interface
from bindlens.findings import Doubt
from bindlens.invocation import Invocation
from bindlens.layout import facts
from bindlens.layout.facts import Ignoring, Verdict
from bindlens.layout.model import Binding, Kind, Layout, Reason, Role, Why
from bindlens.layout.packing import ROW
from bindlens.program.model import Program
from bindlens.program.resources import ResourceClass
from bindlens.program.types import (
    Block,
    Resource,
    Struct,
    Variable,
    all_fields,
    element_count,
    innermost,
)
from bindlens.program.usage.sources import holds_resources

_KINDS = {class_: Kind(class_.value) for class_ in ResourceClass}


class DxilAllocator(Allocator):
    def __init__(self, invocation: Invocation, program: Program) -> None:
        self._rows, structured = packers(options_of(invocation).sixteen_bit)
        super().__init__(invocation, program, self._rows, structured)
        self._claims: list[Claim] = []

    def run(self) -> Layout:
        loose: dict[Variable, Sequence[Slot]] = {}
        for variable in self.variables():
            element = innermost(variable.type)
            if isinstance(element, Resource):
                self._declare(variable, element)
                if element.traits.strided and element.element:
                    self.add_buffer(variable.name, variable, element.element, self.storage)
            elif isinstance(element, Block):
                self._block(variable, element)
            elif is_data(element):
                loose[variable] = self._uniform(variable, variable, in_buffer=False)
        if loose:
            self._globals(loose)
        layout = self.layout
        layout.bindings += [claim.binding for claim in self._claims if claim.binding.count != 0]
        assign(self, self._claims)
        for entry in self.program.entry_points:
            layout.varyings += [port.varying for port in interface(self.program, entry)]
        if not self.options.library and "-Vd" not in self.options.flags:
            layout.facts.append(facts.Validated())
        return layout

    def _declare(self, variable: Variable, element: Resource | Block) -> None:
        length = 1 if element is variable.type else element_count(variable.type)
        count = 1 if isinstance(length, Doubt) else length
        kind = _KINDS[element.traits.resource_class]
        space = self.options.default_space or 0
        binding = Binding(
            variable.name, kind, space, None, count, variable.type, variable, variable, FIRST_FREE
        )
        binding.descriptors = length
        if isinstance(length, Doubt):
            binding.doubt = self.doubt(length)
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

    def _block(self, variable: Variable, block: Block) -> None:
        self._declare(variable, block)
        if not (variable.transparent and isinstance(block.element, Struct)):
            self.add_buffer(variable.name, variable, block.element, self._rows)
            if isinstance(block.element, Struct):
                self.note_fields(block.element)
                for field in all_fields(block.element):
                    self._nested(variable, field, f"{variable.name}.{field.name}", ())
            return
        members = [member for member in block.element.fields if is_data(innermost(member.type))]
        fixed = {}
        for member in members:
            self._uniform(variable, member, in_buffer=True)
            if (offset := packed_offset(member)) is not None:
                fixed[member] = offset
        extent = self._rows.buffer(members, self.order, fixed)
        self.add_members(variable.name, variable, extent, self._rows)
        # dxc looks only if every member is placed by hand, and misses two that start together.
        for first, second in overlapping(extent.members):
            refused = len(fixed) == len(members) and first.offset != second.offset
            verdict = Verdict.REFUSES if refused else Verdict.SILENT
            fact = facts.MemberOverlap(first.variable, second.variable, second.offset, verdict)
            self.layout.facts.append(fact)

    def _uniform(self, root: Variable, variable: Variable, *, in_buffer: bool) -> Sequence[Slot]:
        slots = self.registers(variable)
        if not isinstance(innermost(variable.type), Resource):
            self.note_data(variable, in_buffer=in_buffer)
        self._nested(root, variable, variable.name, slots)
        return slots

    def _nested(self, root: Variable, variable: Variable, name: str, slots: Sequence[Slot]) -> None:
        """Resources in a struct or a buffer. Each element is its own, and always in space 0."""
        if not holds_resources(variable.type) and not unknown_in(variable.type):
            return
        found, doubt = leaves(variable, name, split_arrays=True)
        if doubt:
            self._claims += self._stand_ins(root, self.doubt(doubt), slots)
        starts = {slot.letter: slot for slot in slots}
        seen: Counter[Kind] = Counter()
        for leaf in found:
            assert isinstance(leaf.type, Resource | Block)
            kind = _KINDS[leaf.type.traits.resource_class]
            binding = Binding(
                leaf.name, kind, 0, None, 1, leaf.type, leaf.variable, root, FIRST_FREE
            )
            if slot := starts.get(kind):
                why = Why.EXPLICIT if leaf.variable is variable else Why.INHERITED
                binding.index, binding.reason = slot.number + seen[kind], Reason(why, slot.span)
                binding.doubt = doubt
            seen[kind] += 1
            self._claims.append(Claim(binding, Rank.NESTED))
            if isinstance(leaf.type, Resource) and leaf.type.traits.strided and leaf.type.element:
                self.add_buffer(leaf.name, leaf.variable, leaf.type.element, self.storage)
        self.layout.facts += [
            facts.Ignored(variable, slot.span, Ignoring.ON_BUFFER_MEMBER)
            for slot in slots
            if slot.space and variable is not root
        ]

    def _stand_ins(self, root: Variable, doubt: Doubt, slots: Sequence[Slot]) -> list[Claim]:
        """An unknown type may take registers of any class, or of those written on it."""
        kinds = [kind for kind in _KINDS.values() if any(slot.letter == kind for slot in slots)]
        space = next((slot.space or 0 for slot in slots), self.options.default_space or 0)
        return [
            Claim(
                Binding(root.name, kind, space, None, 0, root.type, root, root, FIRST_FREE, doubt),
                Rank.UNKNOWN if kinds else Rank.PLAIN,
            )
            for kind in kinds or _KINDS.values()
        ]

    def _globals(self, loose: dict[Variable, Sequence[Slot]]) -> None:
        """Any register on a loose uniform is taken for a row, whatever its letter."""
        fixed = {variable: ROW * slots[-1].number for variable, slots in loose.items() if slots}
        extent = self._rows.buffer(list(loose), self.order, fixed)
        if not extent.size and not extent.doubt:
            return
        self.add_members(GLOBALS, None, extent, self._rows)
        binding = Binding(GLOBALS, Kind.B, 0, None, 1, None, None, None, FIRST_FREE)
        binding.role = Role.GLOBALS
        self._claims.insert(0, Claim(binding, Rank.PLAIN))
        self.layout.facts += [
            facts.MemberOverlap(first.variable, second.variable, second.offset, Verdict.SILENT)
            for first, second in overlapping(extent.members)
        ]
