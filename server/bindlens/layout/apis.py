"""What differs between graphics APIs, and between languages, for those who read a layout.

Rules and editor features ask these tables, and never name a target or a language themselves.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple, TypeAlias

from bindlens.invocation import Invocation, Language, Target
from bindlens.layout.model import Kind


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
    allows_shorter_inputs: bool = False  # an input may have fewer components than its output
    sets: Limit | None = None
    push_constant_bytes: Limit | None = None
    uniform_buffer_bytes: Limit | None = None
    structured_element_bytes: Limit | None = None
    slots: Mapping[Kind, Limit] = field(default_factory=dict)


def _slots(source: str, counts: Mapping[Kind, int]) -> dict[Kind, Limit]:
    return {kind: Limit(most, source) for kind, most in counts.items()}


_D3D_CONSTANT_BYTES = Limit(65536, "REQ_CONSTANT_BUFFER_ELEMENT_COUNT")
_D3D_ELEMENT_BYTES = Limit(2048, "REQ_MULTI_ELEMENT_STRUCTURE_SIZE_IN_BYTES")

APIS = {
    Target.D3D11: Api(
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
        slots=_slots("Feature Set Tables", {Kind.BUFFER: 31, Kind.TEXTURE: 128, Kind.SAMPLER: 16}),
    ),
    Target.WEBGPU: Api(
        space_noun="group",
        has_sets=True,
        links_by_location=True,
        sets=Limit(4, "maxBindGroups", by_device=True),
        uniform_buffer_bytes=Limit(65536, "maxUniformBufferBindingSize", by_device=True),
    ),
    Target.OPENGL: Api(
        links_by_location=True,
        has_units=True,
        uniform_buffer_bytes=Limit(16384, "GL_MAX_UNIFORM_BLOCK_SIZE", by_device=True),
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


Spelling: TypeAlias = Literal["hlsl", "glsl"]


class Dialect(NamedTuple):
    spelling: Spelling  # of types, and the language of a code block
    has_qualifiers: bool = False  # slots are written in `layout(...)`, not in `register(...)`
    has_views: bool = True  # its users speak of SRVs and UAVs
    per_primitive: str = ""  # what marks a fragment input as such, if anything can


DIALECTS = {
    Language.HLSL: Dialect("hlsl", per_primitive="[[vk::ext_decorate(5271)]]"),
    Language.SLANG: Dialect("hlsl"),
    Language.GLSL: Dialect(
        "glsl", has_qualifiers=True, has_views=False, per_primitive="perprimitiveEXT"
    ),
}
