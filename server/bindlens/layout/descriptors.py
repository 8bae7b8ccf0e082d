"""What kind of resource a slot holds."""

from enum import StrEnum
from typing import NamedTuple

from bindlens.program.resources import ResourceClass, Special, Traits


class ResourceType(NamedTuple):
    name: str  # as a user would write it, with its array dimensions
    element: str  # the same without them
    traits: Traits | None = None  # None for a constant, or for a type that is not known
    # What the format of a texture or typed buffer must fit: "float", "int" or "uint" if it is only
    # read, else its whole element.
    texel: str = ""
    compares: bool = False  # a comparison or shadow sampler, or a depth texture
    format: str = ""  # that is written on it, such as `rgba8`
    is_generic: bool = False  # a type parameter that nothing has specialised


class Descriptor(StrEnum):
    """Vulkan's descriptor types."""

    SAMPLER = "sampler"
    COMBINED = "combined_image_sampler"
    SAMPLED_IMAGE = "sampled_image"
    STORAGE_IMAGE = "storage_image"
    UNIFORM_TEXEL_BUFFER = "uniform_texel_buffer"
    STORAGE_TEXEL_BUFFER = "storage_texel_buffer"
    UNIFORM_BUFFER = "uniform_buffer"
    STORAGE_BUFFER = "storage_buffer"
    INPUT_ATTACHMENT = "input_attachment"
    ACCELERATION_STRUCTURE = "acceleration_structure"
    TENSOR = "tensor"

    @property
    def label(self) -> str:
        return self.replace("_", " ")


# A combined image sampler serves any of these, so they may share a binding.
COMBINABLE = frozenset({Descriptor.SAMPLER, Descriptor.SAMPLED_IMAGE, Descriptor.COMBINED})
_SPECIAL_DESCRIPTORS = {
    Special.ACCELERATION_STRUCTURE: Descriptor.ACCELERATION_STRUCTURE,
    Special.SUBPASS_INPUT: Descriptor.INPUT_ATTACHMENT,
    Special.ATOMIC_COUNTER: Descriptor.STORAGE_BUFFER,
    Special.TENSOR: Descriptor.TENSOR,
}


def descriptor_of(traits: Traits) -> Descriptor | None:
    """None for a resource whose uses choose its type."""
    if traits.special:
        return _SPECIAL_DESCRIPTORS.get(traits.special)
    if traits.resource_class is ResourceClass.SAMPLER:
        return Descriptor.COMBINED if traits.combined else Descriptor.SAMPLER
    if traits.resource_class is ResourceClass.CBV:
        return Descriptor.UNIFORM_BUFFER
    if traits.raw or traits.row_layout:
        return Descriptor.STORAGE_BUFFER
    writable = traits.resource_class is ResourceClass.UAV
    if traits.dimension is None:
        return Descriptor.STORAGE_TEXEL_BUFFER if writable else Descriptor.UNIFORM_TEXEL_BUFFER
    if writable:
        return Descriptor.STORAGE_IMAGE
    return Descriptor.COMBINED if traits.combined else Descriptor.SAMPLED_IMAGE
