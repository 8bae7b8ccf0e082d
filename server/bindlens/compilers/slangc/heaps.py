"""The hidden set through which Vulkan and WebGPU reach descriptor handles."""

from collections.abc import Iterable, Iterator

from bindlens.compilers.slangc.footprint import NonSlot
from bindlens.compilers.slangc.platforms import Heaps
from bindlens.compilers.slangc.rules import Rules
from bindlens.compilers.slangc.slots import SlotAllocator
from bindlens.doubts import DoubtKind
from bindlens.findings import Doubt
from bindlens.layout.descriptors import Descriptor, descriptor_of
from bindlens.layout.facts import ReadsHeaps
from bindlens.layout.model import Binding, Kind, Reason, Role, Why
from bindlens.program.model import Program
from bindlens.program.resources import HLSL_RESOURCES, SAMPLER, ResourceClass, Traits
from bindlens.program.types import Block, Resource
from bindlens.program.usage import HEAPS, CodeSearch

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
# By the value of a `BindlessDescriptorOptions`.
_BY_OPTION: dict[int | None, dict[Descriptor, int]] = {0: _TYPED, 1: _MUTABLE}
_DEFAULT = "defaultGetDescriptorFromHandle"
_HEAPS = dict(zip(HEAPS, (HLSL_RESOURCES["Texture2D"], SAMPLER), strict=True))


def heap_bindings(
    program: Program, handles: Iterable[Traits], rules: Rules, slots: SlotAllocator
) -> list[Binding]:
    """The set is the first that nothing else has, so this comes last."""
    heaps, options = rules.platform.heaps, rules.options
    if heaps in (Heaps.BUILT_IN, Heaps.INLINE) or options.capabilities & _WITHOUT_SET:
        return []
    search = CodeSearch(program)
    held = {descriptor_of(traits) for traits in (*handles, *_mentioned(search))}
    held.discard(Descriptor.ACCELERATION_STRUCTURE)  # its handle is its address
    if not held or not (chosen := _bindless_options(program, search)):
        return []
    known = _BY_OPTION.get(chosen.pop()) if len(chosen) == 1 else None
    numbers = known or _MUTABLE
    indices: dict[int, bool] = {}
    for kind in held:
        index = numbers.get(kind, _OTHERS) if kind and heaps is Heaps.BINDING_PER_KIND else 0
        indices[index] = indices.get(index, True) and kind is Descriptor.SAMPLER
    asked = options.heap_from
    _, space, _, doubt = slots.first_fit(NonSlot.SPACES, 1, "", max(asked.space, 0) if asked else 0)
    if known is None and heaps is Heaps.BINDING_PER_KIND:
        detail = "is not given one constant `BindlessDescriptorOptions`"
        doubt = doubt or Doubt(
            DoubtKind.NOT_EVALUATED, _DEFAULT, search.first_builtin_use(_DEFAULT), detail
        )
    reason = Reason(Why.NEW_SPACE, flag=asked.flag if asked else None)
    return [
        Binding(
            "SamplerDescriptorHeap" if only_samplers else "ResourceDescriptorHeap",
            *(Kind.BINDING, space or 0, index, 1, None, None, None, reason, doubt, Role.HEAP),
            descriptors=None,
        )
        for index, only_samplers in sorted(indices.items())
    ]


def built_in_heaps(program: Program, handles: Iterable[Traits], rules: Rules) -> list[ReadsHeaps]:
    if rules.platform.heaps is not Heaps.BUILT_IN:
        return []
    held = [*handles, *_handled(CodeSearch(program))]
    samplers = [traits.resource_class is ResourceClass.SAMPLER for traits in held]
    needed = not all(samplers), any(samplers) or any(traits.combined for traits in held)
    return [ReadsHeaps(heap) for heap, is_needed in zip(HEAPS, needed, strict=True) if is_needed]


def _bindless_options(program: Program, search: CodeSearch) -> set[int | None]:
    """There are none if the program turns handles into descriptors through arrays of its own."""
    overrides = program.names.functions("getDescriptorFromHandle")
    if any(function.body and "export" in function.modifiers for function in overrides):
        return search.constant_arguments(_DEFAULT, position=1, default=1)
    return {1}


def _mentioned(search: CodeSearch) -> Iterator[Traits]:
    """What function bodies take from a heap, or make handles of."""
    yield from (traits for heap, traits in _HEAPS.items() if search.first_builtin_use(heap))
    yield from _handled(search)


def _handled(search: CodeSearch) -> Iterator[Traits]:
    return (each.traits for each in search.handle_types() if isinstance(each, Resource | Block))
