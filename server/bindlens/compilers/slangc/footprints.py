"""The footprint of each kind of type under one set of rules, computed once."""

from collections.abc import Iterator
from dataclasses import replace

from bindlens.caches import cached
from bindlens.compilers.slangc import core_module
from bindlens.compilers.slangc.annotations import on_field
from bindlens.compilers.slangc.footprint import Counted, Footprint, Leaf, Nesting, NonSlot
from bindlens.compilers.slangc.platforms import Blocks
from bindlens.compilers.slangc.rules import Rules
from bindlens.findings import Doubt
from bindlens.layout.facts import MemberOverlap, Verdict
from bindlens.layout.model import Kind, Role
from bindlens.layout.packing import Packing
from bindlens.layout.ranges import overlapping_members
from bindlens.program.resources import Counter, ResourceClass, Special, Traits
from bindlens.program.types import (
    Array,
    Block,
    BlockKind,
    Interface,
    Intrinsic,
    Open,
    Pointer,
    Resource,
    Struct,
    Type,
    Unknown,
)

_CACHED_TYPES = 1024
_NOTHING = Footprint()
_DATA = Footprint({NonSlot.DATA: 1})


class Footprints:
    """A few things count differently inside a block; `outside` is given to the one for there."""

    def __init__(self, rules: Rules, outside: "Footprints | None" = None) -> None:
        self.rules = rules
        self._platform = platform = rules.platform
        self._argument_buffer = outside is not None and platform.blocks is Blocks.ARGUMENT_BUFFER
        self._splits_samplers = platform.splits_samplers and outside is None
        self._in_block = self if outside else Footprints(rules, self)
        # A constant buffer's contents are never part of the argument buffer around it.
        self._in_buffer = outside if outside and self._argument_buffer else self
        self._by_traits: dict[Traits, Footprint] = {}
        self._by_type: dict[Type, Footprint] = {}

    def of(self, type_: Type) -> Footprint:
        if type(type_) is Resource and not type_.traits.strided:
            return self._by_traits.get(type_.traits) or self._resource(type_.traits)
        if (footprint := self._by_type.get(type_)) is None:
            if len(self._by_type) >= _CACHED_TYPES:
                self._by_type.clear()
            footprint = self._by_type[type_] = self._measure(type_)
            footprint.only = self._only(footprint)
        return footprint

    def block(
        self, block: Block, kind: Kind | None = None, packing: Packing | None = None
    ) -> Footprint:
        """A buffer's own slot, of `kind` if given, and then the resources among its members."""
        rules, packings = self.rules, self.rules.packings
        default = packings.texture if block.kind is BlockKind.TEXTURE else packings.constant
        packing = rules.packing(block.packing, packing or default)
        is_parameter = block.kind is BlockKind.PARAMETER
        plain = block.kind is BlockKind.CONSTANT and kind is None
        hidden = is_parameter and self._platform.blocks is Blocks.ARGUMENT_BUFFER
        nested = hidden or (self._platform.descriptor_sets and not plain)
        element = (self._in_block if nested else self._in_buffer).of(block.element)

        footprint = self._container(kind or rules.counted[block.traits.resource_class], element)
        if not hidden and element.may_have_data:
            self._add_buffer(footprint, block.element, packing)
        if self._mixes_classes(footprint, element):
            footprint.leaves[0] = footprint.leaves[0].disputed(element.leaves[0].variable)
        footprint.append(element, None, block.element, is_field=False)
        footprint.counts.pop(NonSlot.DATA, None)
        footprint.doubts.pop(NonSlot.DATA, None)
        if hidden:  # slots that leak out of an argument buffer stay taken, by nothing
            footprint.leaves[1:] = [leaf._replace(offset=None) for leaf in footprint.leaves[1:]]
            footprint.buffers[:] = [buffer for buffer in footprint.buffers if buffer.stride]
        if is_parameter and self._platform.blocks is Blocks.SPACE:
            return _in_own_space(footprint, element)
        return footprint

    def _only(self, footprint: Footprint) -> Leaf | None:
        if len(footprint.leaves) != 1 or footprint.doubts or footprint.facts:
            return None
        (leaf,) = footprint.leaves
        if leaf.kind in self.rules.shifted or leaf.kind not in self._platform.shown:
            return None
        is_counted = leaf.slots and footprint.counts == {leaf.kind: leaf.slots}
        is_ordinary = leaf == Leaf(leaf.kind, leaf.slots, descriptors=leaf.descriptors)
        return (
            leaf if is_counted and is_ordinary and not isinstance(leaf.descriptors, Doubt) else None
        )

    def _mixes_classes(self, container: Footprint, element: Footprint) -> bool:
        """Under shifts, slangc's code may give a buffer the number of a resource within it."""
        if not (self.rules.shifted and self._platform.descriptor_sets and container.leaves):
            return False
        return bool(element.counts.keys() & self.rules.descriptor_kinds - container.counts.keys())

    def _container(self, kind: Kind, element: Footprint) -> Footprint:
        """The slot of a buffer itself. On most targets, one without data has none."""
        if self._argument_buffer:
            return Footprint(leaves=[Leaf(kind, offset=None)])
        always = self._platform.blocks is Blocks.ARGUMENT_BUFFER
        if always or NonSlot.DATA in element.counts or NonSlot.EXISTENTIAL in element.counts:
            return Footprint({kind: 1}, [Leaf(kind)])
        if doubt := element.doubts.get(NonSlot.DATA):
            return Footprint({kind: 1}, [Leaf(kind, doubt=doubt)], {kind: doubt})
        return Footprint()

    def _measure(self, type_: Type) -> Footprint:
        match type_:
            case Struct():
                return self._struct(type_)
            case Array():
                return self._array(type_)
            case Resource(traits=traits, element=element, packing=packing):
                return self._storage(traits, element, packing)
            case Block(BlockKind.STORAGE, traits, element, packing):
                return self._storage(traits, element, packing)
            case Block():
                return self.block(type_)
            case Intrinsic():
                return self._intrinsic(type_)
            case Interface():
                return Footprint({NonSlot.DATA: 1, NonSlot.EXISTENTIAL: 1})
            case Open():
                return Footprint({NonSlot.UNPLACED: 1}, [Leaf(self.rules.buffer_kind, offset=None)])
            case Unknown(doubt):
                anything: list[Counted] = [
                    *self.rules.counted.values(),
                    NonSlot.SPACES,
                    NonSlot.DATA,
                ]
                return Footprint(doubts=dict.fromkeys(anything, doubt))
            case Pointer() if not self._platform.pointers_in_constants:
                return _NOTHING
        return _DATA

    def _array(self, array: Array) -> Footprint:
        rules, element = self.rules, self.of(array.element)
        sets = self._platform.descriptor_sets
        footprint = element.repeated(array.length, rules.descriptor_kinds, sets=sets)
        if array.length is None and rules.measure(array, rules.packings.constant).size:
            footprint.add(NonSlot.DATA, 1)
        return footprint

    def _resource(self, traits: Traits) -> Footprint:
        if footprint := self._by_traits.get(traits):
            return footprint
        footprint = self._by_traits[traits] = Footprint()
        for leaf in self._leaves(traits):
            if self._argument_buffer:
                footprint.add(leaf.kind, int(leaf.role is Role.COUNTER))
                footprint.leaves.append(leaf._replace(offset=None))
            else:
                footprint.add(leaf.kind, leaf.slots)
                footprint.leaves.append(leaf)
        footprint.only = self._only(footprint)
        return footprint

    def _leaves(self, traits: Traits) -> Iterator[Leaf]:
        counted, platform = self.rules.counted, self._platform
        kind = counted[traits.resource_class]
        if platform.raw_buffers and (
            traits.raw or traits.special is Special.ACCELERATION_STRUCTURE
        ):
            kind = platform.raw_buffers
        if traits.special in (Special.DYNAMIC, Special.ATOMIC_COUNTER):
            yield Leaf(Kind.BINDING)
        elif traits.combined and platform.descriptor_sets:  # of no class, so never shifted
            yield Leaf(Kind.BINDING, 2 if self._splits_samplers else 1)
        else:
            yield Leaf(kind)
            if traits.combined:
                yield Leaf(counted[ResourceClass.SAMPLER])
        if traits.special is Special.SUBPASS_INPUT:
            yield Leaf(Kind.INPUT_ATTACHMENT)
        if traits.counter is Counter.ALWAYS and platform.counter_slots:
            yield Leaf(kind, platform.counter_slots, offset=1, role=Role.COUNTER)

    def _storage(self, traits: Traits, element: Type | None, packing: str | None) -> Footprint:
        """A structured buffer or GLSL storage block. Resources among its members take no slot."""
        slots = self._resource(traits)
        if element is None:
            return slots
        contents = self.of(element)
        footprint = replace(
            slots, counts=dict(slots.counts), buffers=[], facts=[], handles=contents.handles
        )
        footprint.add(NonSlot.EXISTENTIAL, contents.counts.get(NonSlot.EXISTENTIAL, 0))
        chosen = self.rules.packing(packing, self.rules.packings.storage)
        self._add_buffer(footprint, element, chosen, strided=traits.strided)
        return footprint

    def _add_buffer(
        self, footprint: Footprint, held: Type, packing: Packing, *, strided: bool = False
    ) -> None:
        if isinstance(held, Interface):  # It has no members, and no size until it is linked.
            return
        footprint.buffers.append(buffer := self.rules.buffer(held, packing, strided=strided))
        pairs = overlapping_members(buffer.members)
        footprint.facts += (MemberOverlap(*pair, Verdict.SILENT) for pair in pairs)

    def _struct(self, struct: Struct) -> Footprint:
        footprint = Footprint()
        for base in struct.bases:
            footprint.append(self.of(base), None, base)
        for field in struct.fields:
            inner = self.of(field.type)
            if inner is _DATA:
                footprint.counts[NonSlot.DATA] = 1
            else:
                footprint.append(inner, field if field.name else None, field.type)
            footprint.facts += on_field(field, self._platform)
        return footprint

    def _intrinsic(self, type_: Intrinsic) -> Footprint:
        footprint = Footprint()
        if lowered := core_module.lower(type_, self.rules.handle):
            footprint.append(self.of(lowered), None, lowered)
        match type_:
            case Intrinsic(core_module.HANDLE, (Resource(traits=traits) | Block(traits=traits),)):
                footprint.handles = frozenset({traits})
        return footprint


footprints_for = cached(16)(Footprints)


def _in_own_space(contents: Footprint, element: Footprint) -> Footprint:
    """A block that holds anything but other blocks keeps it in a space of its own."""
    doubt = contents.doubts.get(NonSlot.SPACES)
    if not doubt and element.counts.keys() <= {NonSlot.SPACES}:
        return contents
    block = replace(contents, counts={NonSlot.SPACES: contents.spaces + 1}, leaves=[], doubts={})
    if doubt:
        block.doubts[NonSlot.SPACES] = doubt
    own = contents.leaves[0] if len(contents.leaves) > len(element.leaves) else None
    for leaf in contents.leaves:
        # An unbounded array's space is counted after the block's, but numbered from it.
        space = 0 if leaf.space is None else leaf.space + (leaf.nesting is not Nesting.NONE)
        nesting = Nesting.BLOCK if leaf is own or leaf.nesting is Nesting.BLOCK else Nesting.MEMBER
        block.leaves.append(leaf._replace(space=space, nesting=nesting))
    return block
