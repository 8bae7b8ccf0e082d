"""Descriptor set layouts and push-constant ranges."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence

from bindlens.generate.constants import push_constant_range, resource_name
from bindlens.generate.layouts.model import PushRange, SetBinding, SetLayouts
from bindlens.generate.layouts.stages import Need, Part, clash, needs, stages_of, undescribed
from bindlens.generate.model import Record
from bindlens.generate.shader import Shader
from bindlens.invocation import Stage
from bindlens.layout.descriptors import COMBINABLE, Descriptor
from bindlens.layout.model import Buffer, Kind

RecordsOf = Callable[[Shader], Mapping[Buffer, Record]]

# The values of `VkDescriptorType` and `VkShaderStageFlagBits`, and what their names end with.
TYPES = {
    Descriptor.SAMPLER: (0, "SAMPLER"),
    Descriptor.COMBINED: (1, "COMBINED_IMAGE_SAMPLER"),
    Descriptor.SAMPLED_IMAGE: (2, "SAMPLED_IMAGE"),
    Descriptor.STORAGE_IMAGE: (3, "STORAGE_IMAGE"),
    Descriptor.UNIFORM_TEXEL_BUFFER: (4, "UNIFORM_TEXEL_BUFFER"),
    Descriptor.STORAGE_TEXEL_BUFFER: (5, "STORAGE_TEXEL_BUFFER"),
    Descriptor.UNIFORM_BUFFER: (6, "UNIFORM_BUFFER"),
    Descriptor.STORAGE_BUFFER: (7, "STORAGE_BUFFER"),
    Descriptor.INPUT_ATTACHMENT: (10, "INPUT_ATTACHMENT"),
    Descriptor.ACCELERATION_STRUCTURE: (1000150000, "ACCELERATION_STRUCTURE_KHR"),
    Descriptor.TENSOR: (1000460000, "TENSOR_ARM"),
}
STAGES = {
    Stage.VERTEX: (0x1, "VERTEX_BIT"),
    Stage.HULL: (0x2, "TESSELLATION_CONTROL_BIT"),
    Stage.DOMAIN: (0x4, "TESSELLATION_EVALUATION_BIT"),
    Stage.GEOMETRY: (0x8, "GEOMETRY_BIT"),
    Stage.FRAGMENT: (0x10, "FRAGMENT_BIT"),
    Stage.COMPUTE: (0x20, "COMPUTE_BIT"),
    Stage.NODE: (0x20, "COMPUTE_BIT"),
    Stage.AMPLIFICATION: (0x40, "TASK_BIT_EXT"),
    Stage.MESH: (0x80, "MESH_BIT_EXT"),
    Stage.RAY_GENERATION: (0x100, "RAYGEN_BIT_KHR"),
    Stage.ANY_HIT: (0x200, "ANY_HIT_BIT_KHR"),
    Stage.CLOSEST_HIT: (0x400, "CLOSEST_HIT_BIT_KHR"),
    Stage.MISS: (0x800, "MISS_BIT_KHR"),
    Stage.INTERSECTION: (0x1000, "INTERSECTION_BIT_KHR"),
    Stage.CALLABLE: (0x2000, "CALLABLE_BIT_KHR"),
}


def set_layouts(parts: Sequence[Part], records_of: RecordsOf) -> SetLayouts:
    """A binding that no stage uses is kept, so that the host may still write to it."""
    declared = list(needs(parts))
    at_slot: dict[tuple[int, int], list[Need]] = defaultdict(list)
    for need in declared:
        if need.binding.kind is Kind.BINDING:
            for step in range(need.binding.count or 1):
                at_slot[need.slot[0], need.slot[1] + step].append(need)
    sets = defaultdict(list)
    for (space, index), sharing in sorted(at_slot.items()):
        first = sharing[0].binding.descriptor
        idle = [one for one in sharing if first and one.binding.descriptor is first]
        if wanting := [one for one in sharing if one.is_used] or idle:
            sets[space].append(_binding(index, wanting))
    pushed = [need for need in declared if need.binding.kind is Kind.PUSH_CONSTANT]
    ranges = _push_ranges([need for need in pushed if need.is_used] or pushed, records_of)
    return SetLayouts({space: tuple(own) for space, own in sets.items()}, tuple(ranges))


def values_of(one: SetBinding | PushRange) -> dict[str, str]:
    """By the names of the members of Vulkan's struct, for a language that lacks its constants."""
    flags = hex(sum({STAGES[stage][0] for stage in one.stages}))
    if isinstance(one, PushRange):
        return {"stageFlags": flags, "offset": str(one.offset), "size": str(one.size)}
    return {
        "binding": str(one.binding),
        "descriptorType": str(TYPES[one.descriptor][0]),
        "descriptorCount": one.written_count,
        "stageFlags": flags,
    }


def _binding(index: int, sharing: Sequence[Need]) -> SetBinding:
    first, descriptor = sharing[0], sharing[0].binding.descriptor
    for need in sharing:
        own = need.binding.descriptor
        if own is None or descriptor is None:
            raise undescribed(need, "its uses choose its descriptor type")
        if own is not descriptor and not COMBINABLE.issuperset((own, descriptor)):
            raise clash(first, need)
        descriptor = own if own is descriptor else Descriptor.COMBINED
    assert descriptor
    lengths = [need.binding.descriptors for need in sharing]
    count = None if None in lengths else max(n for n in lengths if isinstance(n, int))
    names = dict.fromkeys(resource_name(need.binding) for need in sharing)
    return SetBinding(", ".join(names), index, descriptor, count, stages_of(sharing))


def _push_ranges(pushed: Sequence[Need], records_of: RecordsOf) -> Iterator[PushRange]:
    """Vulkan allows a stage in one range only."""
    of_stage: dict[Stage, tuple[int, int]] = {}
    for binding, (shader, _, stage), _ in pushed:
        if buffer := shader.layout.buffer_of(binding):
            start, size = push_constant_range(buffer, records_of(shader).get(buffer))
            least, most = of_stage.get(stage, (start, start))
            of_stage[stage] = min(least, start), max(most, start + size)
    for start, end in sorted(set(of_stage.values())):
        if end > start:
            stages = tuple(stage for stage in Stage if of_stage.get(stage) == (start, end))
            yield PushRange(start, end - start, stages)
