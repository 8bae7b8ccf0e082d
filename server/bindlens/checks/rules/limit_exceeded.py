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
| Vulkan 1.4, if the command line asks for it | 256 bytes of push constants; 7 sets and 65536 bytes (hints) | the same |
| WebGPU | 4 groups; 65536 bytes in a uniform buffer (hints) | Limits: `maxBindGroups`, `maxUniformBufferBindingSize` |
| WebGPU | 1000 bindings in a group; in a stage, 16 samplers, 16 sampled and 4 storage textures, 12 uniform and 8 storage buffers (hints) | `maxBindingsPerBindGroup`, `max…PerShaderStage` |
| WebGPU | 16 locations into and between stages, and 8 out (hints) | `maxVertexAttributes`, `maxInterStageShaderVariables`, `maxColorAttachments` |
| WebGPU, in WGSL | a workgroup of 256 invocations, at most 256 by 256 by 64, and of 16384 bytes (hints) | `maxCompute…` |
| Tint | `@id` 65535 | the language's own |
| Direct3D | 65536 bytes in a constant buffer | `D3D12_REQ_CONSTANT_BUFFER_ELEMENT_COUNT`, of 16 bytes each |
| Direct3D | 2048 bytes in a structured element | `D3D12_REQ_MULTI_ELEMENT_STRUCTURE_SIZE_IN_BYTES` |
| Direct3D 12 | 64 DWORDs in a root signature that is not local | Root Signature Limits |
| Direct3D 11 | 14 `b`, 128 `t`, 16 `s` and 64 `u` registers | Resource Limits (Direct3D 11); `D3D11_1_UAV_SLOT_COUNT` |
| Metal | 31 buffers, 128 textures and 16 samplers | Metal Feature Set Tables: argument tables |
| fxc | one `u` register in shader model 4; a written `b` register counts even if it is unused | the compiler's own |
| OpenGL 4.6 | 80 texture units and 8 image units; 84 uniform block, 8 storage block and 1 atomic counter binding; 16384 bytes in a uniform block (hints) | Implementation Dependent Values: `GL_MAX_IMAGE_UNITS` and its like |
| glslang | set 62, binding 65534 and location 4094 | the compiler's own; `--relax-set-binding-limits` lifts the first two |

A configured device replaces the Vulkan and WebGPU figures and makes the hints warnings. Without one,
Vulkan's hints are given only for a command line that you wrote, and its descriptors for each stage
are not counted. WebGPU's are always given, since a device has no more unless the host asks.
A host that requires Vulkan 1.4 gets 256 bytes of push constants, whatever the command line says.
"""  # noqa: E501

from collections import Counter
from collections.abc import Iterator
from math import prod
from typing import NamedTuple

from bindlens.checks.context import RuleContext
from bindlens.checks.device import HostHabit
from bindlens.checks.rule import on_fact, on_layout
from bindlens.findings import Finding, Severity
from bindlens.layout import describe
from bindlens.layout.apis import Limit
from bindlens.layout.declaration import EntryPoint
from bindlens.layout.describe import title
from bindlens.layout.descriptors import Descriptor
from bindlens.layout.facts import PastCompilerLimit, Verdict, Workgroup
from bindlens.layout.model import REGISTERS, Binding, Kind, Status


class _Limit(NamedTuple):
    most: int
    source: str  # completes "but ... 128"
    severity: Severity = Severity.WARNING


_CONSTANTS = (Kind.B, Kind.UNIFORM_BLOCK)
_ROOT_DWORDS = 64
_COMMON_PUSH_CONSTANT_BYTES = 256  # a host that asks for more than 128 usually gets this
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


def _limit(
    context: RuleContext, limit: Limit | None, configured: int | None, severity: Severity
) -> _Limit | None:
    """`severity` is that of passing what every device has, when no device is configured."""
    if limit is None:
        return None
    label = context.target.label
    if not limit.by_device:
        return _Limit(limit.most, f"{label}'s limit (`{limit.name}`) is")
    if configured is not None:
        return _Limit(configured, "the configured device allows")
    return _Limit(limit.most, f"{label}'s `{limit.name}` is only sure to be", severity)


@on_layout
def _bytes(context: RuleContext) -> Iterator[Finding]:
    api, device = context.api, context.device
    pushed = _limit(context, api.push_constant_bytes, device.push_constant_bytes, Severity.WARNING)
    uniform = _limit(context, api.uniform_buffer_bytes, device.uniform_buffer_bytes, Severity.HINT)
    element = _limit(context, api.structured_element_bytes, None, Severity.WARNING)
    least = min((limit.most for limit in (pushed, uniform, element) if limit), default=None)
    for buffer in context.layout.buffers if least is not None else ():
        if buffer.type.size <= (least or 0) or buffer.doubt:
            continue
        if (binding := context.layout.binding_of(buffer)) is None:
            continue
        limit = element if buffer.stride else None
        if binding.kind is Kind.PUSH_CONSTANT:
            limit = pushed
        elif binding.kind in _CONSTANTS or binding.descriptor is Descriptor.UNIFORM_BUFFER:
            limit = uniform
        size = buffer.stride or buffer.size
        is_checked = HostHabit.CHECKS_PUSH_CONSTANTS in device.habits
        is_asked_for = is_checked and device.push_constant_bytes is None
        if limit and limit is pushed and is_asked_for and size <= _COMMON_PUSH_CONSTANT_BYTES:
            continue
        if limit and size > limit.most and (severity := _weigh(context, binding, limit)):
            what = f"an element of {title(binding)}" if buffer.stride else title(binding)
            need = f"{what} takes {size} bytes, but {limit.source} {limit.most}"
            yield _report(context, binding, severity, f"{need}; move some of it to another buffer")


def _weigh(context: RuleContext, binding: Binding, limit: _Limit) -> Severity | None:
    if limit.severity is Severity.HINT:  # not worth the time that usage takes
        return None if context.guessed and not context.api.has_default_limits else Severity.HINT
    if not context.may_use(binding):
        return None
    if binding.kind in REGISTERS and context.analysis.status(binding) is Status.USED:
        return context.severity(context.validation)
    return Severity.WARNING


@on_layout
def _sets(context: RuleContext) -> Iterator[Finding]:
    limit = _limit(context, context.api.sets, context.device.descriptor_sets, Severity.HINT)
    if limit is None:
        return
    most, source, _ = limit
    for binding in [b for b in context.layout.bindings if b.space >= most and b.is_placed]:
        if severity := _weigh(context, binding, limit):
            space = describe.space_name(binding.space, context.target)
            noun = context.api.space_noun
            need = f"{title(binding)} is in {space}, which makes {binding.space + 1} {noun}s"
            yield _report(
                context, binding, severity, f"{need}, but {source} {most}; use a lower one"
            )
            return


@on_layout
def _slots(context: RuleContext) -> Iterator[Finding]:
    left = dict(context.api.slots)
    for binding in context.layout.bindings if left else ():
        limit = left.get(binding.kind)
        if limit is None or (binding.index or 0) + (binding.count or 0) <= limit.most:
            continue
        if limit.by_device:
            if binding.is_placed and not context.guessed:
                del left[binding.kind]
                message = (
                    f"{title(binding)} is at {context.slot(binding)}, but {context.target.label}'s "
                    f"`{limit.name}` is only sure to be {limit.most}; use fewer or lower ones"
                )
                yield _report(context, binding, Severity.HINT, message)
        elif binding.is_placed and context.may_use(binding):
            del left[binding.kind]
            message = (
                f"{title(binding)} is at {context.slot(binding)}, but {context.target.label} has "
                f"only {limit.most} such slots ({limit.name}); use fewer or lower ones"
            )
            is_sure = binding.count == 1 and context.analysis.status(binding) is Status.USED
            verdict = context.validation if is_sure else Verdict.SILENT
            yield _report(context, binding, context.severity(verdict), message)


@on_fact(PastCompilerLimit)
def _past_compiler_limit(context: RuleContext, fact: PastCompilerLimit) -> Iterator[Finding]:
    yield context.report(
        fact.place,
        context.severity(Verdict.REFUSES),
        f"`{fact.declaration.name}` gets {fact.what} {fact.number}, but the largest that "
        f"{context.layout.invocation.compiler} takes is {fact.most}; use a lower one",
        on=fact.declaration,
        about=[fact.what],
    )


@on_layout
def _root_signature(context: RuleContext) -> Iterator[Finding]:
    for signature in context.analysis.signature_sources.written:
        if (dwords := signature.dwords) > _ROOT_DWORDS and not signature.is_local:
            yield context.report(
                signature.span,
                Severity.WARNING,
                f"the root signature takes {dwords} DWORDs, but Direct3D 12 allows {_ROOT_DWORDS} "
                "(Root Signature Limits); turn constants into a `CBV`, or descriptors into a table",
            )


@on_layout
def _per_stage(context: RuleContext) -> Iterator[Finding]:
    limits = {}
    for name in _PER_STAGE:
        if (most := getattr(context.device, name)) is not None:
            limits[name] = _Limit(most, "the configured device allows a stage")
        elif limit := _limit(context, context.api.per_stage.get(name), None, Severity.HINT):
            # Usage takes time, so it is asked for only if the limit may be passed.
            held = (b for b in context.layout.bindings if b.descriptor in _PER_STAGE[name])
            if sum(b.descriptors for b in held if isinstance(b.descriptors, int)) > limit.most:
                limits[name] = limit
    if limits and context.api.has_sets:
        for entry in context.layout.entry_points:
            yield from _count(context, entry, limits)


def _count(context: RuleContext, entry: EntryPoint, limits: dict[str, _Limit]) -> Iterator[Finding]:
    counts: Counter[Descriptor | None] = Counter()
    seen = set()  # aliases are one descriptor
    for binding in context.layout.bindings:
        kind = binding.descriptor
        slot, length = (binding.space, binding.index, kind), binding.descriptors
        if not isinstance(length, int) or slot in seen:
            continue
        if context.analysis.status(binding, entry) is Status.USED:
            seen.add(slot)
            counts[kind] += length
    for name, (most, source, severity) in limits.items():
        if (total := sum(counts[kind] for kind in _PER_STAGE[name])) > most:
            yield context.report(
                entry.span or context.top,
                severity,
                f"`{entry.name}` uses {total} {name.replace('_', ' ')}, but {source} {most}; "
                "use fewer",
            )


@on_layout
def _binding_numbers(context: RuleContext) -> Iterator[Finding]:
    if (limit := _limit(context, context.api.bindings_in_set, None, Severity.HINT)) is None:
        return
    most, source, severity = limit
    for binding in context.layout.bindings:
        if binding.kind is Kind.BINDING and binding.is_placed and (binding.index or 0) >= most:
            need = f"{title(binding)} is at {context.slot(binding)}, but {source} {most}"
            yield _report(context, binding, severity, f"{need}; use a lower binding")
            return


@on_layout
def _locations(context: RuleContext) -> Iterator[Finding]:
    limits = context.api.locations
    for varying in context.layout.varyings if limits else ():
        stage = varying.entry.stage
        default = limits.get((stage, varying.direction)) if stage else None
        limit = _limit(context, default, None, Severity.HINT)
        if limit and not varying.doubt and (varying.index or 0) + varying.count > limit.most:
            yield context.report(
                varying.declaration.span,
                limit.severity,
                f"`{varying.name}` is at {describe.location(varying)}, but {limit.source} "
                f"{limit.most}; use a lower location",
                on=varying.declaration,
            )
            break


@on_fact(Workgroup)
def _workgroup(context: RuleContext, fact: Workgroup) -> Iterator[Finding]:
    """The needs are in the order of the API's limits."""
    needs = (*fact.size, prod(fact.size), fact.shared_bytes)
    for need, (what, default) in zip(needs, context.api.workgroup.items(), strict=False):
        if (limit := _limit(context, default, None, Severity.HINT)) and need > limit.most:
            yield context.report(
                fact.annotation,
                limit.severity,
                f"a workgroup of `{fact.entry.name}` has {need} {what}, but {limit.source} "
                f"{limit.most}; use fewer, or ask the device for more",
            )
            return


def _report(context: RuleContext, binding: Binding, severity: Severity, message: str) -> Finding:
    place = context.name_place(binding)
    return context.report(place, severity, message, on=context.declarer(binding))
