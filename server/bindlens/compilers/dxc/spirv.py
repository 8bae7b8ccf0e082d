"""dxc to SPIR-V: the variables that a program declares, in the order in which dxc creates them."""

from collections.abc import Sequence

from bindlens.compilers.dxc.allocator import GLOBALS, Allocator, is_data, overlapping
from bindlens.compilers.dxc.command import options_of
from bindlens.compilers.dxc.leaves import holds_only_resources, leaves, unknown_in
from bindlens.compilers.dxc.locations import locate
from bindlens.compilers.dxc.registers import Slot
from bindlens.compilers.dxc.spirv_bindings import Binder, Item, unplaced
from bindlens.compilers.dxc.spirv_bytes import SpirvPacker, packers
from bindlens.compilers.dxc.spirv_uses import COUNTER_HEAP, Uses, find_uses
from bindlens.doubts import DoubtKind
from bindlens.findings import Doubt
from bindlens.invocation import Invocation
from bindlens.layout import facts
from bindlens.layout.facts import Ignoring, Verdict
from bindlens.layout.model import Binding, Kind, Layout, Member, Reason, Role, Why
from bindlens.layout.packing import ROW
from bindlens.layout.ranges import overlaps
from bindlens.program.annotations import Attribute
from bindlens.program.model import Program
from bindlens.program.resources import Counter
from bindlens.program.types import (
    Block,
    BlockKind,
    Resource,
    Struct,
    Type,
    Unknown,
    Variable,
    innermost,
)
from bindlens.program.usage import HEAPS, Certainty

_UNBOUND_KINDS = {
    "vk::constant_id": Kind.CONSTANT_ID,
    "vk::push_constant": Kind.PUSH_CONSTANT,
    "vk::shader_record_ext": Kind.SHADER_RECORD,
    "vk::shader_record_nv": Kind.SHADER_RECORD,
}
_NOT_UNIFORM = ("vk::ext_storage_class", "vk::ext_builtin_input", "vk::ext_builtin_output")
_PLACING_DECORATIONS = (1, 33, 34, 35, 43)  # SpecId, Binding, DescriptorSet, Offset, attachment
_HEAP_FLAGS = {HEAPS[0]: "resource-heap", HEAPS[1]: "sampler-heap", COUNTER_HEAP: "counter-heap"}


class SpirvAllocator(Allocator):
    def __init__(self, invocation: Invocation, program: Program) -> None:
        self._uniform, self._storage = packers(options_of(invocation))
        super().__init__(invocation, program, self._uniform, self._storage)
        self._items: list[Item] = []
        self._loose: dict[Variable, Sequence[Slot]] = {}
        self._countable: dict[Variable, Item] = {}
        self._push_constant: Binding | None = None
        self._has_composite = False

    def run(self) -> Layout:
        layout = self.layout
        for variable in self.variables():
            self._declare(variable)
        if self._loose:
            self._globals()
        uses = find_uses(self.program, self.usage, self._countable)
        for variable, certainty in uses.counters.items():
            self._counter(self._countable[variable], self._if_reached(variable.name, certainty))
        binder = Binder(self, spread_arrays=self._has_composite)
        binder.bind(self._items)
        self._heaps(binder, uses)
        clashing = (
            b for b in layout.bindings if b.kind is Kind.BINDING or b.kind is Kind.CONSTANT_ID
        )
        layout.facts += [facts.Overlap(*pair, Verdict.SILENT) for pair in overlaps(clashing)]
        for entry in self.program.entry_points:
            locate(self, entry)
        return layout

    def _declare(self, variable: Variable) -> None:
        element = innermost(variable.type)
        attributes = variable.annotations.attributes
        for attribute in attributes:
            if attribute.name == "vk::ext_decorate" and attribute.number() in _PLACING_DECORATIONS:
                self.doubt(Doubt(DoubtKind.NOT_MODELLED, attribute.name, attribute.span))
        if attributes and (special := variable.annotations.attribute(*_UNBOUND_KINDS)):
            self._unbound(variable, special)
        elif attributes and variable.annotations.attribute(*_NOT_UNIFORM):
            if variable.annotations.attribute("vk::ext_storage_class"):  # whatever its type
                self._resource(variable, variable)
        elif variable.transparent and isinstance(element, Block):
            self._cbuffer(variable, element)
        elif isinstance(element, Resource | Block):
            self._resource(variable, variable)
        elif isinstance(element, Struct) and holds_only_resources(element):
            self._composite(variable, element)
        elif isinstance(element, Unknown) and self._looks_bound(variable):
            self._resource(variable, variable).doubt = self.doubt(element.doubt)
        elif is_data(element):
            self._loose_data(variable)

    def _looks_bound(self, variable: Variable) -> bool:
        annotations = variable.annotations
        return bool(annotations.registers or annotations.attribute("vk::binding"))

    def _add(self, item: Item) -> Item:
        self._items.append(item)
        self.layout.bindings += item.bindings
        return item

    def _resource(self, root: Variable, variable: Variable) -> Item:
        slots = self.registers(variable)
        binding = unplaced(variable.name, variable.type, variable, root)
        item = self._add(Item([binding], variable, slots[0] if slots else None))
        element = innermost(variable.type)
        self._contents(variable.name, variable, element)
        if attachment := item.attribute("vk::input_attachment_index"):
            self._numbered(variable, Kind.INPUT_ATTACHMENT, attachment)
        if isinstance(element, Resource):
            if element.traits.counter is Counter.ALWAYS:
                self._counter(item, None)
            elif element.traits.counter is Counter.OPTIONAL:
                self._countable[variable] = item
        return item

    def _contents(self, name: str, variable: Variable | None, element: Type) -> None:
        if isinstance(element, Block):
            packer = self._packer(element)
            self._held(name, variable, element.element, packer)
        elif isinstance(element, Resource) and element.traits.strided and element.element:
            self._held(name, variable, element.element, self._storage)

    def _held(self, name: str, variable: Variable | None, held: Type, packer: SpirvPacker) -> None:
        self.add_buffer(name, variable, held, packer)
        if isinstance(held, Struct):
            self.note_fields(held)
            self._note_overlaps(self.layout.buffers[-1].members)

    def _packer(self, block: Block) -> SpirvPacker:
        """A `tbuffer` is a storage buffer, but keeps its rows under Direct3D's layout."""
        has_rows = block.kind is BlockKind.CONSTANT or not self._uniform.packing.padded_arrays
        return self._uniform if has_rows else self._storage

    def _counter(self, buffer: Item, doubt: Doubt | None) -> None:
        owner = buffer.bindings[0]
        binding = unplaced(owner.name, owner.type, owner.variable, owner.root)
        binding.role, binding.doubt = Role.COUNTER, doubt
        self._add(Item([binding], buffer.variable, buffer.register, doubt, Role.COUNTER))

    def _if_reached(self, name: str, certainty: Certainty) -> Doubt | None:
        if certainty is Certainty.YES:
            return None
        return self.doubt(Doubt(DoubtKind.MAYBE_USED, name))

    def _cbuffer(self, variable: Variable, block: Block, packer: SpirvPacker | None = None) -> None:
        """Its resources stand before it. A shader record brings its packer and has no binding."""
        members = []
        for member in block.element.fields if isinstance(block.element, Struct) else ():
            if isinstance(innermost(member.type), Resource | Block):
                self._resource(variable, member)
            else:
                self._data(member, in_buffer=True)
                members.append(member)
        slots = self.registers(variable)
        if not members:
            return
        if packer is None:
            binding = unplaced(variable.name, variable.type, variable, variable)
            self._add(Item([binding], variable, slots[0] if slots else None))
        packer = packer or self._packer(block)
        extent = packer.buffer(members, self.order, {})
        self.add_members(variable.name, variable, extent, packer)
        self._note_overlaps(extent.members)

    def _composite(self, variable: Variable, struct: Struct) -> None:
        self._has_composite = True
        self.note_fields(struct)
        found, doubt = leaves(variable, variable.name, split_arrays=False)
        bindings = [unplaced(leaf.name, leaf.type, leaf.variable, variable) for leaf in found]
        slots = self.registers(variable)
        self._add(
            Item(bindings, variable, slots[0] if slots else None, doubt and self.doubt(doubt))
        )

    def _data(self, variable: Variable, *, in_buffer: bool) -> Sequence[Slot]:
        self.note_data(variable, in_buffer=in_buffer)
        if attribute := variable.annotations.attribute("vk::binding"):
            how = Ignoring.ON_BUFFER_MEMBER if in_buffer else Ignoring.ON_PLAIN_DATA
            verdict = Verdict.SILENT if in_buffer else Verdict.REFUSES
            self.layout.facts.append(facts.Ignored(variable, attribute.span, how, verdict))
        if doubt := unknown_in(variable.type):  # it may be a resource
            self._items.append(Item([], None, None, self.doubt(doubt)))
        return self.registers(variable)

    def _loose_data(self, variable: Variable) -> None:
        slots = self._data(variable, in_buffer=False)
        if not self._loose:
            binding = unplaced(GLOBALS, None, None, None)
            binding.role = Role.GLOBALS
            self._add(Item([binding], None, None, role=Role.GLOBALS))
        self._loose[variable] = slots

    def _globals(self) -> None:
        fixed = {v: ROW * s[0].number for v, s in self._loose.items() if s and s[0].letter == "c"}
        extent = self._uniform.buffer(list(self._loose), self.order, fixed)
        self.add_members(GLOBALS, None, extent, self._uniform)
        self._note_overlaps(extent.members)

    def _note_overlaps(self, members: Sequence[Member]) -> None:
        for first, second in overlapping(members):
            annotations = second.variable.annotations
            checked = second.explicit and not annotations.attribute("vk::offset")
            verdict = Verdict.REFUSES if checked else Verdict.SILENT
            fact = facts.MemberOverlap(first.variable, second.variable, second.offset, verdict)
            self.layout.facts.append(fact)

    def _unbound(self, variable: Variable, attribute: Attribute) -> None:
        """A specialisation constant, the push constants or a shader record."""
        kind, type_ = _UNBOUND_KINDS[attribute.name], variable.type
        if kind is Kind.CONSTANT_ID:
            self._numbered(variable, kind, attribute)
            return
        reason = Reason(Why.EXPLICIT, attribute.span)
        binding = Binding(variable.name, kind, 0, 0, 1, type_, variable, variable, reason)
        self.layout.bindings.append(binding)
        if variable.transparent and isinstance(type_, Block):
            self._cbuffer(variable, type_, self._storage)
        else:
            self.registers(variable)
            held = type_.element if isinstance(type_, Block) else type_
            self._held(variable.name, variable, held, self._storage)
        if kind is Kind.PUSH_CONSTANT:
            if self._push_constant:
                self.layout.facts.append(
                    facts.Repeated(self._push_constant, binding, Verdict.REFUSES)
                )
            self._push_constant = self._push_constant or binding

    def _numbered(self, variable: Variable, kind: Kind, attribute: Attribute) -> None:
        number, reason = attribute.number(), Reason(Why.EXPLICIT, attribute.span)
        binding = Binding(
            variable.name, kind, 0, None, 1, variable.type, variable, variable, reason
        )
        if isinstance(number, Doubt):
            binding.doubt = self.doubt(number)
        else:
            binding.index = number
        self.layout.bindings.append(binding)

    def _heaps(self, binder: Binder, uses: Uses) -> None:
        if "-fspv-use-descriptor-heap" in self.options.flags:
            return
        for heap, flag in _HEAP_FLAGS.items():
            certainty = uses.heaps.get(heap)
            if certainty is None or (heap == COUNTER_HEAP and certainty is Certainty.MAYBE):
                continue
            binding = unplaced(HEAPS[0] if heap == COUNTER_HEAP else heap, None, None, None)
            binding.role = Role.COUNTER if heap == COUNTER_HEAP else Role.HEAP
            binding.descriptors, binding.doubt = None, self._if_reached(binding.name, certainty)
            binder.bind_heap(binding, flag)
            self.layout.bindings.append(binding)
        if uses.heaps.get(COUNTER_HEAP) is Certainty.MAYBE:
            self.doubt(Doubt(DoubtKind.HEAP_COUNTER, HEAPS[0]))
        for type_ in uses.heap_types:
            self._contents(HEAPS[0], None, type_)
