"""The shader needs more than the API, or your device, provides.

The pipeline then fails to be created, perhaps only on other people's hardware.

```glsl
// glslang -V draw.vert
#version 450
layout(push_constant) uniform Draw { mat4 clipFromWorld; mat4 worldFromMesh; vec4 at; } draw;
void main() { gl_Position = draw.clipFromWorld * draw.worldFromMesh * draw.at; }
```

Use less, or state what your devices have in the configuration.

| API | Limit | Specification |
|---|---|---|
| Vulkan | 128 bytes of push constants | Required Limits: `maxPushConstantsSize` |
| Vulkan | 4 sets; 16384 bytes in a uniform buffer (hints) | Required Limits: `maxBoundDescriptorSets`, `maxUniformBufferRange` |
| WebGPU | 4 groups; 65536 bytes in a uniform buffer (hints) | Limits: `maxBindGroups`, `maxUniformBufferBindingSize` |
| Direct3D | 65536 bytes in a constant buffer | `D3D12_REQ_CONSTANT_BUFFER_ELEMENT_COUNT`, of 16 bytes each |
| Direct3D | 2048 bytes in a structured element | `D3D12_REQ_MULTI_ELEMENT_STRUCTURE_SIZE_IN_BYTES` |
| Direct3D 12 | 64 DWORDs in a root signature | Root Signature Limits |
| Direct3D 11 | 14 `b`, 128 `t`, 16 `s` and 64 `u` registers | Resource Limits (Direct3D 11); `D3D11_1_UAV_SLOT_COUNT` |
| Metal | 31 buffers, 128 textures and 16 samplers | Metal Feature Set Tables: argument tables |

A configured device replaces the Vulkan and WebGPU figures and makes the hints warnings. Without one,
the hints are given only for a command line that you wrote, and descriptors for each stage are not
counted.
"""  # noqa: E501

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from bindlens.checks.rule import on_layout
from bindlens.checks.subject import Subject, is_placed, title
from bindlens.findings import Finding, Severity
from bindlens.invocation import Target
from bindlens.layout import describe
from bindlens.layout.describe import Descriptor
from bindlens.layout.model import Binding, Buffer, Kind, Use
from bindlens.program.model import EntryPoint


class _Limit(NamedTuple):
    most: int
    source: str  # completes "but ... 128"
    severity: Severity = Severity.WARNING


def _promise(api: str, most: int, name: str, severity: Severity = Severity.HINT) -> _Limit:
    return _Limit(most, f"{api}'s `{name}` is only sure to be", severity)


_PUSH_CONSTANTS = _promise("Vulkan", 128, "maxPushConstantsSize", Severity.WARNING)
_SETS = {
    Target.VULKAN: _promise("Vulkan", 4, "maxBoundDescriptorSets"),
    Target.WEBGPU: _promise("WebGPU", 4, "maxBindGroups"),
}
_UNIFORM_BYTES = {
    Target.VULKAN: _promise("Vulkan", 16384, "maxUniformBufferRange"),
    Target.WEBGPU: _promise("WebGPU", 65536, "maxUniformBufferBindingSize"),
}
_D3D_CONSTANT_BYTES = _Limit(65536, "Direct3D's limit (`REQ_CONSTANT_BUFFER_ELEMENT_COUNT`) is")
_D3D_STRIDE = _Limit(2048, "Direct3D's limit (`REQ_MULTI_ELEMENT_STRUCTURE_SIZE_IN_BYTES`) is")
_ROOT_DWORDS = 64
_SLOTS = {
    Target.D3D11: ("Resource Limits", {Kind.B: 14, Kind.T: 128, Kind.S: 16, Kind.U: 64}),
    Target.METAL: ("Feature Set Tables", {Kind.BUFFER: 31, Kind.TEXTURE: 128, Kind.SAMPLER: 16}),
}
# Which descriptor types count towards each of a device's limits.
_PER_STAGE = {
    "samplers": (Descriptor.SAMPLER, Descriptor.COMBINED),
    "sampled_images": (
        Descriptor.SAMPLED_IMAGE,
        Descriptor.COMBINED,
        Descriptor.UNIFORM_TEXEL_BUFFER,
    ),
    "storage_images": (Descriptor.STORAGE_IMAGE, Descriptor.STORAGE_TEXEL_BUFFER),
    "uniform_buffers": (Descriptor.UNIFORM_BUFFER,),
    "storage_buffers": (Descriptor.STORAGE_BUFFER,),
}


@on_layout
def _bytes(subject: Subject) -> Iterator[Finding]:
    layout, push = subject.layout, Kind.PUSH_CONSTANT
    pushed = {binding.name for binding in layout.bindings if binding.kind is push}
    least = min(_D3D_STRIDE.most, subject.device.uniform_buffer_bytes or _D3D_STRIDE.most)
    for buffer in [
        b for b in layout.buffers if (b.size > least or b.name in pushed) and not b.doubt
    ]:
        binding = subject.holder(buffer)
        if binding is None or (limit := _byte_limit(subject, binding, buffer)) is None:
            continue
        size = buffer.stride or buffer.size
        if size > limit.most and (severity := _weigh(subject, binding, limit)):
            what = f"{'an element of ' * bool(buffer.stride)}`{buffer.name}`"
            need = f"{what} takes {size} bytes, but {limit.source} {limit.most}"
            yield _report(subject, binding, severity, f"{need}; move some of it to another buffer")


def _weigh(subject: Subject, binding: Binding, limit: _Limit) -> Severity | None:
    if limit.severity is Severity.HINT:  # not worth the time that usage takes
        return None if subject.guessed else Severity.HINT
    if subject.use(binding) is Use.NO:
        return None
    if binding.kind in describe.REGISTERS and subject.layout.usage.of(binding) is Use.YES:
        return subject.severity(subject.validation)
    return Severity.WARNING


def _byte_limit(subject: Subject, binding: Binding, buffer: Buffer) -> _Limit | None:
    if binding.kind is Kind.PUSH_CONSTANT:
        return _configured(subject.device.push_constant_bytes) or _PUSH_CONSTANTS
    if binding.kind is Kind.B:
        return _D3D_CONSTANT_BYTES
    if binding.kind in describe.REGISTERS:
        return _D3D_STRIDE if buffer.stride else None
    if describe.descriptor(binding) is Descriptor.UNIFORM_BUFFER:
        return _configured(subject.device.uniform_buffer_bytes) or _UNIFORM_BYTES[subject.target]
    return None


@on_layout
def _sets(subject: Subject) -> Iterator[Finding]:
    if subject.target not in _SETS:
        return
    limit = _configured(subject.device.descriptor_sets) or _SETS[subject.target]
    most, source, _ = limit
    for binding in [b for b in subject.layout.bindings if b.space >= most and is_placed(b)]:
        if severity := _weigh(subject, binding, limit):
            space = describe.space_name(binding.space, subject.target)
            noun = describe.space_noun(subject.target)
            need = f"{title(binding)} is in {space}, which makes {binding.space + 1} {noun}s"
            yield _report(
                subject, binding, severity, f"{need}, but {source} {most}; use a lower one"
            )
            return


@on_layout
def _slots(subject: Subject) -> Iterator[Finding]:
    if subject.target not in _SLOTS:
        return
    document, counts = _SLOTS[subject.target]
    left = dict(counts)
    for binding in subject.layout.bindings:
        most = left.get(binding.kind)
        if most is None or (binding.index or 0) + (binding.count or 0) <= most:
            continue
        if is_placed(binding) and subject.use(binding) is not Use.NO:
            del left[binding.kind]
            message = (
                f"{title(binding)} is at {subject.slot(binding)}, but {subject.target.label} has "
                f"only {most} such slots ({document}); use fewer or lower ones"
            )
            yield _report(subject, binding, Severity.WARNING, message)


@on_layout
def _root_signature(subject: Subject) -> Iterator[Finding]:
    for coverage in subject.coverages:
        if (dwords := coverage.signature.dwords) > _ROOT_DWORDS:
            yield subject.report(
                coverage.signature.span,
                Severity.WARNING,
                f"the root signature takes {dwords} DWORDs, but Direct3D 12 allows {_ROOT_DWORDS} "
                "(Root Signature Limits); turn constants into a `CBV`, or descriptors into a table",
            )


@on_layout
def _per_stage(subject: Subject) -> Iterator[Finding]:
    limits = {
        name: most for name in _PER_STAGE if (most := getattr(subject.device, name)) is not None
    }
    if limits and subject.target in _SETS:
        for entry in subject.program.entry_points:
            yield from _count(subject, entry, limits)


def _count(subject: Subject, entry: EntryPoint, limits: dict[str, int]) -> Iterator[Finding]:
    counts: Counter[Descriptor | None] = Counter()
    seen = set()  # aliases are one descriptor
    for binding in subject.layout.bindings:
        kind = describe.descriptor(binding)
        slot, length = (binding.space, binding.index, kind), binding.descriptors
        if isinstance(length, int) and slot not in seen and subject.use(binding, entry) is Use.YES:
            seen.add(slot)
            counts[kind] += length
    for name, most in limits.items():
        if (total := sum(counts[kind] for kind in _PER_STAGE[name])) > most:
            yield subject.report(
                entry.function.span,
                Severity.WARNING,
                f"`{entry.name}` uses {total} {name.replace('_', ' ')}, but the configured device "
                f"allows a stage {most}; use fewer",
            )


def _configured(most: int | None) -> _Limit | None:
    return None if most is None else _Limit(most, "the configured device allows")


def _report(subject: Subject, binding: Binding, severity: Severity, message: str) -> Finding:
    place = subject.name_place(binding)
    return subject.report(place, severity, message, on=subject.declarer(binding))
