"""The words for slots, locations and kinds of resource, the same wherever they are shown."""

from enum import StrEnum

from bindlens.doubts import DoubtKind
from bindlens.invocation import Target
from bindlens.layout.model import Binding, Kind, Role, Varying
from bindlens.program.resources import Counter, Dimension, ResourceClass, Special, Traits
from bindlens.program.types import Block, Resource, innermost

REGISTERS = frozenset({Kind.B, Kind.T, Kind.U, Kind.S})
UNNUMBERED = frozenset({Kind.PUSH_CONSTANT, Kind.SHADER_RECORD})
_OF_USAGE = (DoubtKind.NO_ENTRY_POINT, DoubtKind.MAYBE_USED)


class Descriptor(StrEnum):
    """Vulkan's descriptor types."""

    SAMPLER = "sampler"
    COMBINED = "combined image sampler"
    SAMPLED_IMAGE = "sampled image"
    STORAGE_IMAGE = "storage image"
    UNIFORM_TEXEL_BUFFER = "uniform texel buffer"
    STORAGE_TEXEL_BUFFER = "storage texel buffer"
    UNIFORM_BUFFER = "uniform buffer"
    STORAGE_BUFFER = "storage buffer"
    INPUT_ATTACHMENT = "input attachment"
    ACCELERATION_STRUCTURE = "acceleration structure"
    TENSOR = "tensor"


def slot(binding: Binding, target: Target) -> str:
    """As in "t0, space1" or "set 1, binding 1"; in doubt, with "or later", "or earlier" or "?"."""
    if binding.kind in UNNUMBERED:
        return slot_at(binding.kind, 0, 0, 1, target)
    if binding.index is None:
        return "unknown" if binding.doubt else "no slot"
    if binding.doubt is None:
        return slot_at(binding.kind, binding.space, binding.index, binding.count, target)
    first = slot_at(binding.kind, binding.space, binding.index, 1, target)
    if not binding.reason.automatic:
        return f"{first}?"
    return f"{first} or {'earlier' if binding.doubt.kind in _OF_USAGE else 'later'}"


def slot_at(kind: Kind, space: int, index: int, count: int | None, target: Target) -> str:
    """A run of slots: "t1-t4", "t2 and up, space1", "group 0, binding 3", "buffer(2)"."""
    if kind in UNNUMBERED:
        return kind.replace("_", " ")
    if kind in REGISTERS:
        run = _run(index, count, kind)
        return f"{run}, space{space}" if space else run
    if kind is Kind.BINDING:
        noun = "binding" if count in (0, 1) else "bindings"
        return f"{space_name(space, target)}, {noun} {_run(index, count)}"
    if kind in (Kind.CONSTANT_ID, Kind.INPUT_ATTACHMENT):
        return f"{kind.replace('_', ' ')} {_run(index, count)}"
    return f"{kind}({_run(index, count)})"


def space_noun(target: Target) -> str:
    return {Target.VULKAN: "set", Target.WEBGPU: "group"}.get(target, "space")


def space_name(space: int, target: Target) -> str:
    """As in "space1", "set 1" or "group 1"."""
    noun = space_noun(target)
    return f"space{space}" if noun == "space" else f"{noun} {space}"


def location(varying: Varying) -> str:
    """As in "location 2" or "locations 2-4"; the semantic, for one that has no location."""
    if varying.index is None:
        return "unknown" if varying.doubt else varying.semantic or "no location"
    text = f"location{'s' * (varying.count > 1)} {_run(varying.index, varying.count)}"
    if varying.component:
        text += f", component {varying.component}"
    return f"{text}?" if varying.doubt else text


def traits_of(binding: Binding) -> Traits | None:
    """None for a slot that holds no declared resource or buffer."""
    type_ = innermost(binding.type) if binding.type else None
    return type_.traits if isinstance(type_, Resource | Block) else None


def descriptor(binding: Binding) -> Descriptor | None:
    """The Vulkan descriptor type. None if it has none, or if its uses choose one."""
    if binding.kind is not Kind.BINDING or binding.role is Role.HEAP:
        return None
    if binding.role is Role.COUNTER:
        return Descriptor.STORAGE_BUFFER
    if binding.role is not Role.DECLARED:
        return Descriptor.UNIFORM_BUFFER
    traits = traits_of(binding)
    return _descriptor(traits) if traits else None


def resource(traits: Traits) -> str:
    """As in "read-only 2D texture (SRV)"."""
    if traits.special:
        return _SPECIAL_NAMES[traits.special]
    if traits.resource_class is ResourceClass.SAMPLER:
        return "sampler"
    if traits.resource_class is ResourceClass.CBV:
        return "constant buffer (CBV)"
    access = "read-only" if traits.resource_class is ResourceClass.SRV else "writable"
    if traits.rov or traits.feedback:
        access = "rasterizer-ordered" if traits.rov else "sampler-feedback"
    if traits.combined:
        return f"{access} {_shape(traits)} with its sampler"
    return f"{access} {_shape(traits)} ({traits.resource_class.name})"


def _run(index: int, count: int | None, letter: str = "") -> str:
    if count is None:
        return f"{letter}{index} and up"
    return f"{letter}{index}" + (f"-{letter}{index + count - 1}" if count > 1 else "")


def _descriptor(traits: Traits) -> Descriptor | None:
    if traits.special:
        return _SPECIAL_DESCRIPTORS.get(traits.special)
    if traits.resource_class is ResourceClass.SAMPLER:
        return Descriptor.SAMPLER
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


def _shape(traits: Traits) -> str:
    if traits.dimension:
        dimension = "cube" if traits.dimension is Dimension.CUBE else traits.dimension
        return f"{'multisampled ' * traits.multisample}{dimension} texture{' array' * traits.array}"
    if traits.counter is Counter.ALWAYS:
        return "structured buffer with a counter"
    if traits.raw:
        return "structured buffer" if traits.strided else "raw buffer"
    return "texture buffer" if traits.row_layout else "typed buffer"


_SPECIAL_DESCRIPTORS = {
    Special.ACCELERATION_STRUCTURE: Descriptor.ACCELERATION_STRUCTURE,
    Special.SUBPASS_INPUT: Descriptor.INPUT_ATTACHMENT,
    Special.ATOMIC_COUNTER: Descriptor.STORAGE_BUFFER,
    Special.TENSOR: Descriptor.TENSOR,
}
_SPECIAL_NAMES = {
    Special.ACCELERATION_STRUCTURE: "acceleration structure (SRV)",
    Special.SUBPASS_INPUT: "input attachment",
    Special.ATOMIC_COUNTER: "atomic counter",
    Special.DYNAMIC: "resource whose type is chosen where it is read",
    Special.TENSOR: "tensor",
}
