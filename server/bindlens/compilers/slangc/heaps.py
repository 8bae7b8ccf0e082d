"""The hidden set through which Vulkan and WebGPU reach descriptor handles."""

import re
from collections.abc import Iterable, Iterator
from weakref import WeakKeyDictionary

from bindlens.compilers.slangc.board import Board
from bindlens.compilers.slangc.footprint import Other
from bindlens.compilers.slangc.platforms import Heaps
from bindlens.compilers.slangc.rules import Rules
from bindlens.layout.describe import Descriptor, descriptor
from bindlens.layout.model import Binding, Kind, Reason, Role, Why
from bindlens.program.model import Program
from bindlens.program.resources import HLSL_RESOURCES, SAMPLER, Traits
from bindlens.program.types import Block, Resource
from bindlens.source.text import Text

_WITHOUT_SET = frozenset({"spvDescriptorHeapEXT", "spvBindlessTextureNV"})
_MUTABLE = {Descriptor.SAMPLER: 0, Descriptor.COMBINED: 1}
_OTHERS = 2
# With `BindlessDescriptorOptions.None`, every descriptor type has its own binding.
_TYPED = _MUTABLE | {
    Descriptor.SAMPLED_IMAGE: 2,
    Descriptor.STORAGE_IMAGE: 3,
    Descriptor.UNIFORM_TEXEL_BUFFER: 4,
    Descriptor.STORAGE_TEXEL_BUFFER: 5,
    Descriptor.UNIFORM_BUFFER: 6,
    Descriptor.STORAGE_BUFFER: 7,
}
_MENTIONS: WeakKeyDictionary[Text, bool] = WeakKeyDictionary()
_HEAPS = {"Resource": HLSL_RESOURCES["Texture2D"], "Sampler": SAMPLER}
_MENTION = re.compile(
    r"\b(?:(Resource|Sampler)DescriptorHeap\b|DescriptorHandle\s*<\s*(\w+)"
    r"|(\w+)\s*(?:<[^;(){}]{0,200}>\s*)?(?:\.|::)\s*Handle\b)"
)


def heap_bindings(
    program: Program, handles: Iterable[Traits], rules: Rules, board: Board
) -> list[Binding]:
    """The set is the first that nothing else has, so this comes last."""
    heaps, options = rules.platform.heaps, rules.options
    if heaps in (Heaps.BUILT_IN, Heaps.INLINE) or options.capabilities & _WITHOUT_SET:
        return []
    held = {_descriptor(traits) for traits in (*handles, *_mentioned(program))}
    held.discard(Descriptor.ACCELERATION_STRUCTURE)  # its handle is its address
    if not held or (numbers := _numbers(program)) is None:
        return []
    indices: dict[int, bool] = {}
    for kind in held:
        index = numbers.get(kind, _OTHERS) if kind and heaps is Heaps.BINDING_PER_KIND else 0
        indices[index] = indices.get(index, True) and kind is Descriptor.SAMPLER
    asked = options.heap_from
    _, space, _, doubt = board.first_fit(Other.SPACES, 1, "", max(asked.space, 0) if asked else 0)
    reason = Reason(Why.NEW_SPACE, flag=asked.flag if asked else None)
    return [
        Binding(
            "SamplerDescriptorHeap" if only_samplers else "ResourceDescriptorHeap",
            *(Kind.BINDING, space or 0, index, 1, None, None, None, reason, doubt, Role.HEAP),
            descriptors=None,
        )
        for index, only_samplers in sorted(indices.items())
    ]


def _numbers(program: Program) -> dict[Descriptor, int] | None:
    """None if the program turns handles into descriptors itself, through arrays of its own."""
    for function in program.names.functions("getDescriptorFromHandle"):
        if function.body and "export" in function.modifiers:
            if "defaultGetDescriptorFromHandle" not in function.body:
                return None
            return _TYPED if re.search(r"\bNone\b", function.body) else _MUTABLE
    return _MUTABLE


def _mentioned(program: Program) -> Iterator[Traits]:
    """What function bodies take from a heap, or make handles of."""
    if not any(map(_may_mention, program.texts.values())):
        return
    containing = program.names.functions_containing
    for function in (*containing("Handle"), *containing("DescriptorHeap")):
        for heap, argument, owner in _MENTION.findall(function.body or ""):
            if heap:
                yield _HEAPS[heap]
            elif isinstance(type_ := program.names.type(argument or owner), Resource | Block):
                yield type_.traits


def _may_mention(text: Text) -> bool:
    if (known := _MENTIONS.get(text)) is None:
        words = "DescriptorH", ".Handle", "::Handle"
        known = _MENTIONS[text] = any(word in text.content for word in words)
    return known


def _descriptor(traits: Traits) -> Descriptor | None:
    type_ = Resource("", traits)
    return descriptor(Binding("", Kind.BINDING, 0, 0, 1, type_, None, None, Reason(Why.UNBOUND)))
