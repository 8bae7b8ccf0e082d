"""What differs between graphics APIs, and between languages, for those who read a layout.

Rules and editor features ask these tables, and never name a target or a language themselves.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple, TypeAlias

from bindlens.invocation import Invocation, Language, Stage, Target
from bindlens.layout.model import Direction, Kind


class Limit(NamedTuple):
    most: int
    name: str  # in the API's specification
    by_device: bool = False  # `most` is what every device has, and many have more


@dataclass(frozen=True, slots=True)
class Api:
    space_noun: str = "space"
    has_registers: bool = False  # slots are written as `register(t0)`
    has_register_spaces: bool = False  # and may be put in another space
    has_root_signatures: bool = False
    has_sets: bool = False  # slots are numbered bindings in sets, which all stages share
    has_units: bool = False  # each kind of slot counts on its own, and all stages share it
    has_descriptor_types: bool = False  # the host describes each binding by a `Descriptor`
    allows_aliases: bool = False  # several declarations may read one descriptor
    runs_spirv: bool = False
    links_by_location: bool = False
    links_by_semantic: bool = False  # by semantic alone, in any order
    lacks_stages: frozenset[Stage] = frozenset()  # among those that draw
    allows_shorter_inputs: bool = False  # an input may have fewer components than its output
    sets: Limit | None = None
    push_constant_bytes: Limit | None = None
    uniform_buffer_bytes: Limit | None = None
    structured_element_bytes: Limit | None = None
    slots: Mapping[Kind, Limit] = field(default_factory=dict)
    has_automatic_layouts: bool = False  # the host can have its layout made from the shader
    # A device has no more than these limits unless the host asks, so they always matter.
    has_default_limits: bool = False
    bindings_in_set: Limit | None = None
    per_stage: Mapping[str, Limit] = field(default_factory=dict)  # by the fields of `Device`
    locations: Mapping[tuple[Stage, Direction], Limit] = field(default_factory=dict)
    workgroup: Mapping[str, Limit] = field(default_factory=dict)


def _slots(source: str, counts: Mapping[Kind, int]) -> dict[Kind, Limit]:
    return {kind: Limit(most, source) for kind, most in counts.items()}


_MESH_STAGES = frozenset({Stage.AMPLIFICATION, Stage.MESH})
_PRIMITIVE_STAGES = frozenset({Stage.HULL, Stage.DOMAIN, Stage.GEOMETRY})
_WEBGPU_BETWEEN_STAGES = Limit(16, "maxInterStageShaderVariables", by_device=True)
_D3D_CONSTANT_BYTES = Limit(65536, "REQ_CONSTANT_BUFFER_ELEMENT_COUNT")
_D3D_ELEMENT_BYTES = Limit(2048, "REQ_MULTI_ELEMENT_STRUCTURE_SIZE_IN_BYTES")

APIS = {
    Target.D3D11: Api(
        lacks_stages=_MESH_STAGES,
        has_registers=True,
        uniform_buffer_bytes=_D3D_CONSTANT_BYTES,
        structured_element_bytes=_D3D_ELEMENT_BYTES,
        slots=_slots("Resource Limits", {Kind.B: 14, Kind.T: 128, Kind.S: 16, Kind.U: 64}),
    ),
    Target.D3D12: Api(
        has_registers=True,
        has_register_spaces=True,
        has_root_signatures=True,
        uniform_buffer_bytes=_D3D_CONSTANT_BYTES,
        structured_element_bytes=_D3D_ELEMENT_BYTES,
    ),
    Target.VULKAN: Api(
        space_noun="set",
        has_sets=True,
        has_descriptor_types=True,
        allows_aliases=True,
        runs_spirv=True,
        links_by_location=True,
        allows_shorter_inputs=True,
        sets=Limit(4, "maxBoundDescriptorSets", by_device=True),
        push_constant_bytes=Limit(128, "maxPushConstantsSize", by_device=True),
        uniform_buffer_bytes=Limit(16384, "maxUniformBufferRange", by_device=True),
    ),
    Target.METAL: Api(
        links_by_semantic=True,
        lacks_stages=_PRIMITIVE_STAGES,
        slots=_slots("Feature Set Tables", {Kind.BUFFER: 31, Kind.TEXTURE: 128, Kind.SAMPLER: 16}),
    ),
    Target.WEBGPU: Api(
        space_noun="group",
        lacks_stages=_MESH_STAGES | _PRIMITIVE_STAGES,
        has_sets=True,
        links_by_location=True,
        sets=Limit(4, "maxBindGroups", by_device=True),
        uniform_buffer_bytes=Limit(65536, "maxUniformBufferBindingSize", by_device=True),
        has_automatic_layouts=True,
        has_default_limits=True,
        bindings_in_set=Limit(1000, "maxBindingsPerBindGroup", by_device=True),
        per_stage={
            "samplers": Limit(16, "maxSamplersPerShaderStage", by_device=True),
            "sampled_images": Limit(16, "maxSampledTexturesPerShaderStage", by_device=True),
            "storage_images": Limit(4, "maxStorageTexturesPerShaderStage", by_device=True),
            "uniform_buffers": Limit(12, "maxUniformBuffersPerShaderStage", by_device=True),
            "storage_buffers": Limit(8, "maxStorageBuffersPerShaderStage", by_device=True),
        },
        locations={
            (Stage.VERTEX, Direction.INPUT): Limit(16, "maxVertexAttributes", by_device=True),
            (Stage.VERTEX, Direction.OUTPUT): _WEBGPU_BETWEEN_STAGES,
            (Stage.FRAGMENT, Direction.INPUT): _WEBGPU_BETWEEN_STAGES,
            (Stage.FRAGMENT, Direction.OUTPUT): Limit(8, "maxColorAttachments", by_device=True),
        },
        workgroup={
            "invocations along x": Limit(256, "maxComputeWorkgroupSizeX", by_device=True),
            "invocations along y": Limit(256, "maxComputeWorkgroupSizeY", by_device=True),
            "invocations along z": Limit(64, "maxComputeWorkgroupSizeZ", by_device=True),
            "invocations": Limit(256, "maxComputeInvocationsPerWorkgroup", by_device=True),
            "bytes": Limit(16384, "maxComputeWorkgroupStorageSize", by_device=True),
        },
    ),
    Target.OPENGL: Api(
        links_by_location=True,
        has_units=True,
        uniform_buffer_bytes=Limit(16384, "GL_MAX_UNIFORM_BLOCK_SIZE", by_device=True),
        slots={
            Kind.UNIFORM_BLOCK: Limit(84, "GL_MAX_UNIFORM_BUFFER_BINDINGS", by_device=True),
            Kind.STORAGE_BLOCK: Limit(8, "GL_MAX_SHADER_STORAGE_BUFFER_BINDINGS", by_device=True),
            Kind.TEXTURE_UNIT: Limit(80, "GL_MAX_COMBINED_TEXTURE_IMAGE_UNITS", by_device=True),
            Kind.IMAGE_UNIT: Limit(8, "GL_MAX_IMAGE_UNITS", by_device=True),
            Kind.ATOMIC_COUNTER: Limit(1, "GL_MAX_ATOMIC_COUNTER_BUFFER_BINDINGS", by_device=True),
        },
    ),
}
_VULKAN_1_4 = replace(
    APIS[Target.VULKAN],
    sets=Limit(7, "maxBoundDescriptorSets", by_device=True),
    push_constant_bytes=Limit(256, "maxPushConstantsSize", by_device=True),
    uniform_buffer_bytes=Limit(65536, "maxUniformBufferRange", by_device=True),
)


def api_of(invocation: Invocation) -> Api:
    """The target's API, with the limits of the version that the command line asks for."""
    if invocation.target is Target.VULKAN and (invocation.vulkan_version or (1, 0)) >= (1, 4):
        return _VULKAN_1_4
    return APIS[invocation.target]


Spelling: TypeAlias = Literal["hlsl", "glsl", "wgsl"]


class Dialect(NamedTuple):
    spelling: Spelling  # of types, and the language of a code block
    has_qualifiers: bool = False  # slots are written in `layout(...)`, not in `register(...)`
    has_views: bool = True  # its users speak of SRVs and UAVs
    per_primitive: str = ""  # what marks a fragment input as such, if anything can
    names_agree: bool = False  # its users give an output and its input the same name
    # Slots are written as `@binding(0)`, and never automatic; a type follows its variable's name.
    has_at_attributes: bool = False


DIALECTS = {
    Language.HLSL: Dialect("hlsl", per_primitive="[[vk::ext_decorate(5271)]]"),
    Language.SLANG: Dialect("hlsl"),
    Language.WGSL: Dialect("wgsl", has_views=False, has_at_attributes=True, names_agree=True),
    Language.GLSL: Dialect(
        "glsl", has_qualifiers=True, has_views=False, per_primitive="perprimitiveEXT"
    ),
}
