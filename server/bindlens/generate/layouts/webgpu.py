"""Bind group layouts."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from bindlens.generate.constants import is_split, resource_name
from bindlens.generate.layouts.model import BindGroups, GroupEntry
from bindlens.generate.layouts.stages import Need, Part, clash, needs, stages_of, undescribed
from bindlens.invocation import Stage
from bindlens.layout.apis import APIS
from bindlens.layout.descriptors import Descriptor, ResourceType
from bindlens.layout.model import Kind, Role
from bindlens.program.resources import SAMPLER, ResourceClass

STAGE_BITS = {Stage.VERTEX: 1, Stage.FRAGMENT: 2, Stage.COMPUTE: 4}
_ACCESS = {"read": "read-only", "write": "write-only", "read_write": "read-write"}
_FORMAT = re.compile(r"([rgba0-9]+)(unorm|snorm|uint|sint|ufloat|float)")
_SIZE = "minBindingSize"

_Properties = dict[str, str | int | bool]


def bind_groups(parts: Sequence[Part]) -> BindGroups:
    """What no stage uses is left out, as it is from an automatic layout."""
    at_slot = defaultdict(list)
    for need in needs(parts):
        if need.is_used and need.binding.kind is Kind.BINDING:
            for part in _halves(need):
                at_slot[part.slot].append(part)
    groups = defaultdict(list)
    for (group, index), sharing in sorted(at_slot.items()):
        resource, properties = _described(sharing[0])
        for need in sharing[1:]:
            other, theirs = _described(need)
            if _SIZE in properties and _SIZE in theirs:
                properties[_SIZE] = theirs[_SIZE] = max(int(properties[_SIZE]), int(theirs[_SIZE]))
            if (other, theirs) != (resource, properties):
                raise clash(sharing[0], need)
        name = ", ".join(dict.fromkeys(resource_name(need.binding) for need in sharing))
        groups[group].append(GroupEntry(name, index, stages_of(sharing), resource, properties))
    return BindGroups({group: tuple(entries) for group, entries in groups.items()})


def format_words(name: str) -> tuple[str, str]:
    """The channels and their kind: `rgba8` and `unorm`."""
    match = _FORMAT.fullmatch(name)
    return (match[1], match[2]) if match else ("", "")


def _halves(need: Need) -> Iterator[Need]:
    """A combined image sampler as its texture and its sampler; anything else as it is."""
    binding, type_ = need.binding, need.binding.type
    if not (type_ and type_.traits and is_split(binding, APIS[need.part.shader.target])):
        yield need
        return
    for index, traits in enumerate((replace(type_.traits, combined=False), SAMPLER), need.slot[1]):
        half = replace(binding, index=index, count=1, type=type_._replace(traits=traits))
        yield need._replace(binding=half)


def _described(need: Need) -> tuple[str, _Properties]:
    binding, descriptor = need.binding, need.binding.descriptor
    if binding.descriptors != 1 or binding.count != 1 or need.part.stage not in STAGE_BITS:
        raise undescribed(need, "WebGPU itself has no such binding")
    if descriptor in (Descriptor.UNIFORM_BUFFER, Descriptor.STORAGE_BUFFER):
        buffer, traits = need.part.shader.layout.buffer_of(binding), binding.traits
        is_written = binding.role is Role.COUNTER or (
            traits and traits.resource_class is ResourceClass.UAV
        )
        storage = "storage" if is_written else "read-only-storage"
        kind = "uniform" if descriptor is Descriptor.UNIFORM_BUFFER else storage
        return "buffer", {"type": kind, _SIZE: buffer.least_bound if buffer else 0}
    match descriptor, binding.type:
        case Descriptor.SAMPLER, ResourceType(compares=compares):
            return "sampler", {"type": "comparison" if compares else "filtering"}
        case Descriptor.SAMPLED_IMAGE, ResourceType(element="texture_external"):
            return "externalTexture", {}
        case Descriptor.SAMPLED_IMAGE, ResourceType() as type_:
            return "texture", _texture(type_)
        case Descriptor.STORAGE_IMAGE, ResourceType() as type_:
            format_, _, access = (word.strip() for word in type_.format.partition(","))
            if access not in _ACCESS or not _FORMAT.fullmatch(format_):
                raise undescribed(need, "its type gives no format and access that WebGPU has")
            shape = {"access": _ACCESS[access], "format": format_, "viewDimension": _view(type_)}
            return "storageTexture", {**shape}
    raise undescribed(need, "WebGPU itself has no such binding")


def _texture(type_: ResourceType) -> _Properties:
    multisampled = bool(type_.traits and type_.traits.multisample)
    floats = "unfilterable-float" if multisampled else "float"
    sample = "depth" if type_.compares else {"int": "sint", "uint": "uint"}.get(type_.texel, floats)
    return {"sampleType": sample, "viewDimension": _view(type_), "multisampled": multisampled}


def _view(type_: ResourceType) -> str:
    traits = type_.traits
    return f"{traits.dimension}{'-array' * traits.array}".lower() if traits else ""
