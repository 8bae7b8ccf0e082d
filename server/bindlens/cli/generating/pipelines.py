"""Puts the entry points of the selected shaders into pipelines."""

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence

from bindlens.cli.terminal import Failure
from bindlens.generate.layouts.pipelines import DESCRIBED
from bindlens.generate.layouts.stages import Part, Pipeline
from bindlens.generate.shader import Shader, short_names
from bindlens.invocation import GRAPHICS_STAGES, RAY_STAGES
from bindlens.workspace import Workspace
from bindlens.workspace.configuration.project import DeclaredPipeline, PipelineStage
from bindlens.workspace.inference.names import split_stage


def among(shaders: Sequence[Shader], workspace: Workspace) -> list[Pipeline]:
    """Those that `bindlens.toml` declares. The other stages go by their names."""
    parts = [
        Part(shader, entry, entry.stage)
        for shader in shaders
        for entry in shader.layout.entry_points
        if entry.stage and shader.target in DESCRIBED and not shader.is_header
    ]
    if not parts:
        raise Failure("pipeline layouts need an entry point for Vulkan, Direct3D 12 or WebGPU")
    projects = {one.path: one for one in (workspace.project(part.shader.path) for part in parts)}
    declared = [pipeline for project in projects.values() for pipeline in project.pipelines]
    found = [whole for one in declared if (whole := _whole(one, parts))]
    placed = {part for pipeline in found for part in pipeline.parts}
    rest = [part for part in parts if part not in placed]
    for pipeline in declared:
        if any(_is_stage(part, stage) for stage in pipeline.stages for part in rest):
            absent = (s for s in pipeline.stages if not any(_is_stage(p, s) for p in parts))
            raise Failure(f"`{pipeline.name}` needs `{next(absent).written}`; select that too")
    return [*found, *(one for one in _by_name(parts) if not placed.issuperset(one.parts))]


def _is_stage(part: Part, stage: PipelineStage) -> bool:
    return part.shader.path == stage.path and stage.entry in (None, part.entry.name)


def _whole(declared: DeclaredPipeline, parts: Sequence[Part]) -> Pipeline | None:
    stages = [[part for part in parts if _is_stage(part, stage)] for stage in declared.stages]
    return Pipeline(declared.name, tuple(p for own in stages for p in own)) if all(stages) else None


def _by_name(parts: Sequence[Part]) -> Iterator[Pipeline]:
    """Files that differ only in their stage draw together. So do a folder's ray stages."""
    drawing = [part for part in parts if part.stage in GRAPHICS_STAGES]
    entries = {(part.shader.path, part.entry.name, part.stage) for part in drawing}
    # Where no stage comes twice, the user has named one pipeline, whatever its files are called.
    is_one = len(entries) == len({part.stage for part in drawing})
    last = max(drawing, key=lambda part: GRAPHICS_STAGES.index(part.stage), default=None)
    groups: dict[str, list[Part]] = defaultdict(list)
    for part in parts:
        namer = last if last and is_one and part.stage in GRAPHICS_STAGES else part
        folder, file = os.path.split(namer.shader.path)
        if part.stage in RAY_STAGES:
            name = "ray tracing"
        elif part.stage in GRAPHICS_STAGES:
            name = _stem(file)
        else:
            name = file if part.entry.name == "main" else f"{file} {part.entry.name}"
        groups[os.path.join(folder, name)].append(part)
    names = short_names(list(groups))
    return (Pipeline(names[key], tuple(own)) for key, own in groups.items())


def _stem(file: str) -> str:
    """Without the stage and the language's extension."""
    return split_stage(file)[0].removesuffix(os.path.splitext(file)[1].lower())
