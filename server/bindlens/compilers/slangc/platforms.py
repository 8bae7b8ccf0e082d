"""All that differs between slangc's targets. Another target is another row."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from typing import NamedTuple

from bindlens.invocation import Target
from bindlens.layout.model import Kind
from bindlens.layout.packing import D3D_ROWS, SCALAR, STD140, STD430, Packing
from bindlens.program.resources import ResourceClass


class Blocks(Enum):
    """What a `ParameterBlock` becomes."""

    SPACE = auto()
    CONSTANT_BUFFER = auto()
    ARGUMENT_BUFFER = auto()


class Locations(Enum):
    NONE = auto()  # varyings link by semantic
    CHECKED = auto()  # the same, but `vk::location` must still make sense
    IN_ORDER = auto()
    BY_SEMANTIC_INDEX = auto()


class Offsets(Enum):
    """Which written offsets reach the emitted code."""

    NONE = auto()
    PACKOFFSET = auto()  # and members without one follow the highest
    BOTH = auto()  # `vk::offset` moves what follows, `packoffset` only its own member


class Heaps(Enum):
    """Where descriptor handles point."""

    BUILT_IN = auto()
    BINDING_PER_KIND = auto()
    ONE_BINDING = auto()
    INLINE = auto()  # a handle is the resource itself


class Packings(NamedTuple):
    constant: Packing
    storage: Packing
    push: Packing
    texture: Packing
    entry: Packing  # of entry-point uniforms


@dataclass(frozen=True, slots=True, eq=False)
class Platform:
    # slangc counts in register classes or in bindings. `shown` is the API's name for each count.
    counted: Mapping[ResourceClass, Kind]
    shown: Mapping[Kind, Kind]
    blocks: Blocks
    packings: Packings
    offsets: Offsets
    locations: Locations
    heaps: Heaps
    # Whether `vk::binding`, push constants and shader records exist. If not, `register` is native.
    descriptor_sets: bool = False
    translates_registers: bool = True  # into bindings; on Metal as well, where none is used
    spaces: bool = True
    constant_ids: bool = True
    raw_buffers: Kind | None = None  # if they do not count with their class
    splits_samplers: bool = True  # a combined sampler takes a second slot
    counter_slots: int = 0  # after an Append or Consume buffer
    pushes_entry_data: bool = False
    render_targets_take_u: bool = False
    has_nvapi: bool = False
    pointers_in_constants: bool = True
    unbounded_data_is_pointer: bool = False  # with a length, in place of the elements
    flag_packings: Mapping[str, Packings] = field(default_factory=dict)  # the first given wins
    named_packings: Mapping[str, Packing] = field(default_factory=dict)
    pointee_packing: Packing | None = None  # None where emitted code can have no pointer


def _everywhere(packing: Packing) -> Packings:
    return Packings(packing, packing, packing, packing, packing)


# slangc leaves no padding after the last member or element, where other compilers do.
_SCALAR = replace(SCALAR, padded_arrays=False, padded_structs=False)
_C = Packing("C", scalar_sizes={"bool": 1})
_METAL = replace(_C, name="Metal", aligned_vectors=True, padded_vectors=True)
_METAL_PACKED = replace(_C, name="Metal packed")
_KHRONOS = Packings(STD140, STD430, push=STD430, texture=STD430, entry=STD430)
_NAMED_PACKINGS = {
    "Std140DataLayout": STD140,
    "Std430DataLayout": STD430,
    "ScalarDataLayout": _SCALAR,
    "CDataLayout": _C,
}
_REGISTER_KINDS = {class_: Kind(class_.value) for class_ in ResourceClass}

_D3D12 = Platform(
    counted=_REGISTER_KINDS,
    shown={kind: kind for kind in (*_REGISTER_KINDS.values(), Kind.INPUT_ATTACHMENT)},
    blocks=Blocks.SPACE,
    packings=_everywhere(D3D_ROWS)._replace(storage=_SCALAR),
    offsets=Offsets.PACKOFFSET,
    locations=Locations.NONE,
    heaps=Heaps.BUILT_IN,
    translates_registers=False,
    constant_ids=False,
    has_nvapi=True,
    pointers_in_constants=False,
)
_VULKAN = Platform(
    counted=dict.fromkeys(ResourceClass, Kind.BINDING),
    shown={kind: kind for kind in Kind} | dict.fromkeys(_REGISTER_KINDS.values(), Kind.BINDING),
    blocks=Blocks.SPACE,
    packings=_KHRONOS,
    offsets=Offsets.BOTH,
    locations=Locations.IN_ORDER,
    heaps=Heaps.BINDING_PER_KIND,
    descriptor_sets=True,
    splits_samplers=False,
    counter_slots=1,
    pushes_entry_data=True,
    flag_packings={
        "scalar": _everywhere(_SCALAR),
        "c": _everywhere(_C),
        "dx": _everywhere(D3D_ROWS)._replace(storage=_SCALAR, entry=STD430),
    },
    named_packings=_NAMED_PACKINGS,
    pointee_packing=_SCALAR,
)

PLATFORMS = {
    Target.D3D12: _D3D12,
    Target.D3D11: replace(_D3D12, blocks=Blocks.CONSTANT_BUFFER, render_targets_take_u=True),
    Target.VULKAN: _VULKAN,
    Target.WEBGPU: replace(
        _VULKAN,
        packings=_KHRONOS._replace(entry=STD140),
        offsets=Offsets.NONE,
        locations=Locations.BY_SEMANTIC_INDEX,
        heaps=Heaps.ONE_BINDING,
        splits_samplers=True,
        pushes_entry_data=False,
        flag_packings={},
        named_packings={},
        pointee_packing=None,
    ),
    Target.METAL: Platform(
        counted=_REGISTER_KINDS | {ResourceClass.UAV: Kind.T},
        shown={Kind.B: Kind.BUFFER, Kind.T: Kind.TEXTURE, Kind.S: Kind.SAMPLER},
        blocks=Blocks.ARGUMENT_BUFFER,
        packings=_everywhere(_METAL)._replace(storage=_METAL_PACKED),
        offsets=Offsets.NONE,
        locations=Locations.CHECKED,
        heaps=Heaps.INLINE,
        spaces=False,
        raw_buffers=Kind.B,
        counter_slots=2,
        unbounded_data_is_pointer=True,
        pointee_packing=_METAL_PACKED,
    ),
}
