"""dxc to SPIR-V: the variables that a program declares, in the order in which dxc creates them."""

from collections.abc import Sequence
from dataclasses import replace

from bindlens.analysis import Analysis
from bindlens.compilers.dxc.allocator import Allocator, is_data
from bindlens.compilers.dxc.attributes import vk_attribute
from bindlens.compilers.dxc.command_line import options_of
from bindlens.compilers.dxc.locations import locate
from bindlens.compilers.dxc.spirv_bindings import Binder, Item
from bindlens.compilers.dxc.spirv_bytes import SpirvPacker, packers
from bindlens.compilers.dxc.spirv_uses import (
    COUNTER_HEAP,
    RESOURCE_HEAP,
    SAMPLER_HEAP,
    Uses,
    find_uses,
)
from bindlens.compilers.hlsl.allocator import globals_binding, leaf_binding
from bindlens.compilers.hlsl.leaves import holds_only_resources, leaves, unknown_in
from bindlens.compilers.hlsl.registers import Slot
from bindlens.doubts import DoubtKind
from bindlens.findings import Doubt
from bindlens.invocation import Invocation
from bindlens.layout import facts
from bindlens.layout.facts import Ignore, Verdict
from bindlens.layout.model import UNBOUND, Binding, Buffer, Kind, Reason, Role, Why
from bindlens.layout.packing import ROW, body_of
from bindlens.layout.pointees import pointees
from bindlens.layout.ranges import overlapping_bindings, overlapping_members
from bindlens.layout.reflect import declared, new_binding, resource_type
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
    element_count,
    innermost,
    struct_of,
)
from bindlens.program.usage import Certainty

_UNBOUND_KINDS = {
    "vk::constant_id": Kind.CONSTANT_ID,
    "vk::push_constant": Kind.PUSH_CONSTANT,
    "vk::shader_record_ext": Kind.SHADER_RECORD,
    "vk::shader_record_nv": Kind.SHADER_RECORD,
}
_NOT_UNIFORM = ("vk::ext_storage_class", "vk::ext_builtin_input", "vk::ext_builtin_output")
_PLACING_DECORATIONS = (1, 33, 34, 35, 43)  # SpecId, Binding, DescriptorSet, Offset, attachment
_HEAP_FLAGS = {
    RESOURCE_HEAP: "resource-heap",
    SAMPLER_HEAP: "sampler-heap",
    COUNTER_HEAP: "counter-heap",
}


class SpirvAllocator(Allocator):
    def __init__(self, invocation: Invocation, program: Program) -> None:
        self._uniform, self._storage = packers(program.caches, options_of(invocation))
        super().__init__(invocation, program, self._uniform, self._storage)
        self._items: list[Item] = []
        self._loose: dict[Variable, Sequence[Slot]] = {}
        self._countable: dict[Variable, Item] = {}
        self._push_constant: Binding | None = None
        self._has_composite = False
        self._globals_binding = globals_binding(Kind.BINDING, UNBOUND)

    def run(self) -> Analysis:
        layout = self.layout
        for variable in self.program.globals:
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
        layout.facts += [
            facts.Overlap(*pair, Verdict.SILENT) for pair in overlapping_bindings(clashing)
        ]
        for entry in self.program.entry_points:
            locate(self, entry)
        layout.buffers += pointees(self.program, self._pointee)
        return self.analysis()

    def _pointee(self, struct: Struct, _: str | None) -> Buffer:
        """A `vk::BufferPointer` has the rules of a storage buffer, and no arithmetic."""
        type_ = self._storage.measure(struct, self.order)
        if type_.doubt:
            self.doubt(type_.doubt)
        return Buffer.unnamed(type_, self._storage.packing.name)

    def _declare(self, variable: Variable) -> None:
        element = innermost(variable.type)
        attributes = variable.annotations.attributes
        for attribute in attributes:
            if attribute.name == "vk::ext_decorate" and attribute.number() in _PLACING_DECORATIONS:
                self.doubt(Doubt(DoubtKind.NOT_MODELLED, attribute.name, attribute.span))
        if attributes and (special := vk_attribute(variable.annotations, *_UNBOUND_KINDS)):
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
        binding = new_binding(variable, Kind.BINDING, UNBOUND)
        binding.root, binding.descriptors = declared(root), element_count(variable.type)
        binding.steps = () if root is variable else (variable.name,)
        item = self._add(Item([binding], variable, slots[0] if slots else None))
        if item.attribute("vk::combinedimagesampler") and binding.type and binding.traits:
            binding.type = binding.type._replace(traits=replace(binding.traits, combined=True))
        element = innermost(variable.type)
        self._contents(binding, element)
        if attachment := item.attribute("vk::input_attachment_index"):
            self._numbered(variable, Kind.INPUT_ATTACHMENT, attachment)
        if isinstance(element, Resource):
            if element.traits.counter is Counter.ALWAYS:
                self._counter(item, None)
            elif element.traits.counter is Counter.OPTIONAL:
                self._countable[variable] = item
        return item

    def _contents(self, owner: Binding, element: Type) -> None:
        if isinstance(element, Block):
            self._held(owner, element.element, self._packer(element))
        elif isinstance(element, Resource) and element.traits.strided and element.element:
            self._held(owner, element.element, self._storage)

    def _held(self, owner: Binding, held: Type, packer: SpirvPacker) -> None:
        buffer = self.add_contents(owner, held, packer)
        if isinstance(held, Struct):
            self.note_fields(held)
            self._note_overlaps(buffer)

    def _packer(self, block: Block) -> SpirvPacker:
        """A `tbuffer` is a storage buffer, but keeps its rows under Direct3D's layout."""
        has_rows = block.kind is BlockKind.CONSTANT or not self._uniform.packing.padded_arrays
        return self._uniform if has_rows else self._storage

    def _counter(self, buffer: Item, doubt: Doubt | None) -> None:
        owner = buffer.bindings[0]
        binding = replace(owner, role=Role.COUNTER, doubt=doubt)
        self._add(Item([binding], buffer.variable, buffer.register, doubt, Role.COUNTER))

    def _if_reached(self, name: str, certainty: Certainty) -> Doubt | None:
        if certainty is Certainty.YES:
            return None
        return self.doubt(Doubt(DoubtKind.MAYBE_USED, name))

    def _cbuffer(self, variable: Variable, block: Block, unnumbered: Binding | None = None) -> None:
        """Its resources stand before it. Push constants and shader records bring their binding."""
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
        binding = unnumbered or new_binding(variable, Kind.BINDING, UNBOUND)
        if not unnumbered:
            self._add(Item([binding], variable, slots[0] if slots else None))
        packer = self._storage if unnumbered else self._packer(block)
        body = body_of(struct_of(block), packer.buffer(members, self.order, {}))
        self._note_overlaps(self.add_buffer(binding, body, packer))

    def _composite(self, variable: Variable, struct: Struct) -> None:
        self._has_composite = True
        self.note_fields(struct)
        found, doubt = leaves(variable, variable.name, split_arrays=False)
        bindings = [leaf_binding(leaf, variable, Kind.BINDING, UNBOUND) for leaf in found]
        for binding, leaf in zip(bindings, found, strict=True):
            binding.descriptors, binding.steps = element_count(leaf.type), leaf.steps
            self._contents(binding, innermost(leaf.type))
        slots = self.registers(variable)
        self._add(
            Item(bindings, variable, slots[0] if slots else None, doubt and self.doubt(doubt))
        )

    def _data(self, variable: Variable, *, in_buffer: bool) -> Sequence[Slot]:
        self.note_data(variable, in_buffer=in_buffer)
        if attribute := variable.annotations.attribute("vk::binding"):
            how = Ignore.ON_BUFFER_MEMBER if in_buffer else Ignore.ON_PLAIN_DATA
            verdict = Verdict.SILENT if in_buffer else Verdict.REFUSES
            self.layout.facts.append(
                facts.Ignored(declared(variable), attribute.span, how, verdict)
            )
        if doubt := unknown_in(variable.type):  # it may be a resource
            self._items.append(Item([], None, None, self.doubt(doubt)))
        return self.registers(variable)

    def _loose_data(self, variable: Variable) -> None:
        slots = self._data(variable, in_buffer=False)
        if not self._loose:
            self._add(Item([self._globals_binding], None, None, role=Role.GLOBALS))
        self._loose[variable] = slots

    def _globals(self) -> None:
        """`register(c2)` names a row, but `register(C2)` does not."""
        fixed = {
            variable: ROW * slots[0].number
            for variable, slots in self._loose.items()
            if slots and slots[0].word.letters == "c"
        }
        body = self._uniform.buffer(list(self._loose), self.order, fixed)
        self._note_overlaps(self.add_buffer(self._globals_binding, body, self._uniform))

    def _note_overlaps(self, buffer: Buffer) -> None:
        for first, second in overlapping_members(buffer.members):
            annotations = second.declaration.annotations
            checked = second.explicit and not annotations.attribute("vk::offset")
            verdict = Verdict.REFUSES if checked else Verdict.SILENT
            self.layout.facts.append(facts.MemberOverlap(first, second, verdict))

    def _unbound(self, variable: Variable, attribute: Attribute) -> None:
        """A specialisation constant, the push constants or a shader record."""
        kind, type_ = _UNBOUND_KINDS[attribute.name], variable.type
        if kind is Kind.CONSTANT_ID:
            self._numbered(variable, kind, attribute)
            return
        binding = new_binding(variable, kind, Reason(Why.EXPLICIT, attribute.span), 0)
        self.layout.bindings.append(binding)
        if variable.transparent and isinstance(type_, Block):
            self._cbuffer(variable, type_, binding)
        else:
            self.registers(variable)
            held = type_.element if isinstance(type_, Block) else type_
            self._held(binding, held, self._storage)
        if kind is Kind.PUSH_CONSTANT:
            if self._push_constant:
                self.layout.facts.append(
                    facts.Repeated(self._push_constant, binding, Verdict.REFUSES)
                )
            self._push_constant = self._push_constant or binding

    def _numbered(self, variable: Variable, kind: Kind, attribute: Attribute) -> None:
        number, reason = attribute.number(), Reason(Why.EXPLICIT, attribute.span)
        binding = new_binding(variable, kind, reason)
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
            binding = _heap(RESOURCE_HEAP if heap == COUNTER_HEAP else heap)
            binding.role = Role.COUNTER if heap == COUNTER_HEAP else Role.HEAP
            binding.doubt = self._if_reached(binding.name, certainty)
            binder.bind_heap(binding, flag)
            self.layout.bindings.append(binding)
        if uses.heaps.get(COUNTER_HEAP) is Certainty.MAYBE:
            self.doubt(Doubt(DoubtKind.HEAP_COUNTER, RESOURCE_HEAP))
        for type_ in uses.heap_types:
            self._contents(replace(_heap(RESOURCE_HEAP), type=resource_type(type_)), type_)


def _heap(name: str) -> Binding:
    return Binding(name, Kind.BINDING, 0, None, 1, None, None, None, UNBOUND, descriptors=None)
