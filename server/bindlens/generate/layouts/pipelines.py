"""Writes down the layout of each pipeline, for each target and variant."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial

from bindlens.generate.layouts import d3d12, vulkan, webgpu
from bindlens.generate.layouts.model import PipelineLayout, RootSignature, SetLayouts
from bindlens.generate.layouts.stages import Part, Pipeline
from bindlens.generate.layouts.vulkan import RecordsOf
from bindlens.generate.model import Constant, Scope
from bindlens.generate.refusal import Refusal
from bindlens.generate.shader import Shader
from bindlens.invocation import GRAPHICS_STAGES, Stage, Target

DESCRIBED = (Target.VULKAN, Target.D3D12, Target.WEBGPU)


def scopes(
    pipeline: Pipeline, records_of: RecordsOf, file_names: Mapping[str, str]
) -> Iterator[Scope]:
    targets = [t for t in DESCRIBED if any(part.shader.target is t for part in pipeline.parts)]
    for target in targets:
        parts = [part for part in pipeline.parts if part.shader.target is target]
        layouts = {
            variant: _certain_layout(own, records_of) for variant, own in _variants(parts).items()
        }
        first, *others = layouts.values()
        if all(layout == first for layout in others):
            layouts = {"": first}
        stages = dict.fromkeys(f"{file_names[p.shader.path]}:{p.entry.name}" for p in parts)
        remark = "without its vertex stage" if _lacks_a_start(parts) else ""
        for variant, layout in layouts.items():
            words = pipeline.name, "pipeline", target if len(targets) > 1 else "", variant
            note = ", ".join(filter(None, (" + ".join(stages), target.label, variant, remark)))
            if layout:
                yield Scope(" ".join(words), note, tuple(_constants(layout)), layout)


def _lacks_a_start(parts: Sequence[Part]) -> bool:
    stages = {part.stage for part in parts}
    return stages.issubset(GRAPHICS_STAGES) and stages.isdisjoint((Stage.VERTEX, Stage.MESH))


def _variants(parts: Sequence[Part]) -> dict[str, list[Part]]:
    """A file that lacks a variant joins it with all that it has."""
    offered: dict[str, set[str]] = {}
    for part in parts:
        offered.setdefault(part.shader.path, set()).add(part.shader.variant)
    variants = dict.fromkeys(part.shader.variant for part in parts if part.shader.variant) or [""]
    return {
        variant: [
            part
            for part in parts
            if part.shader.variant == variant or variant not in offered[part.shader.path]
        ]
        for variant in variants
    }


def _certain_layout(parts: Sequence[Part], records_of: RecordsOf) -> PipelineLayout | None:
    """A switch that only adds a resource, or a use, moves nothing but still changes this."""
    what, layout = "its pipeline's layout", _layout(parts, records_of)

    def with_part_from(at: int, other: Shader) -> dict[str, object]:
        entry = next((e for e in other.layout.entry_points if e.id == parts[at].entry.id), None)
        if entry is None:
            return {}
        if not other.layout.certain:  # Its slots are not known, but what it adds is.
            added = _resources(other) - _resources(parts[at].shader)
            return {what: added} if added else {}
        changed = [*parts[:at], Part(other, entry, parts[at].stage), *parts[at + 1 :]]
        try:
            return {what: _layout(changed, records_of)}
        except Refusal as refusal:
            return {what: refusal}

    for at, part in enumerate(parts):
        part.shader.require_unswitched({what: layout}, partial(with_part_from, at))
    return layout


def _resources(shader: Shader) -> set[object]:
    return {(one.id, one.descriptor, one.descriptors, one.count) for one in shader.bindings}


def _layout(parts: Sequence[Part], records_of: RecordsOf) -> PipelineLayout | None:
    match parts[0].shader.target:
        case Target.VULKAN:
            return vulkan.set_layouts(parts, records_of)
        case Target.D3D12:
            return d3d12.root_signature(parts)
    return webgpu.bind_groups(parts)


def _constants(layout: PipelineLayout) -> Iterator[Constant]:
    if isinstance(layout, RootSignature):
        yield from d3d12.constants(layout)
    elif isinstance(layout, SetLayouts):
        yield Constant("set_count", max(layout.sets, default=-1) + 1)
    else:
        yield Constant("group_count", max(layout.groups, default=-1) + 1)
