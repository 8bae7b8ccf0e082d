"""The pipelines that `bindlens.toml` or an effect declares."""

from collections.abc import Iterator
from dataclasses import replace

from bindlens.invocation import Compiler, Entry
from bindlens.program.effects import effect_of
from bindlens.workspace.configuration.project import DeclaredPipeline, PipelineStage, Project
from bindlens.workspace.model import Command, View
from bindlens.workspace.pipelines.parts import Chain, Part, entry_names
from bindlens.workspace.pipelines.stages import Stages


def declared_with(shader: str, project: Project) -> list[DeclaredPipeline]:
    return [one for one in project.pipelines if any(stage.path == shader for stage in one.stages)]


def passes(shader: str, view: View) -> list[DeclaredPipeline]:
    """Each pass of an effect declares a pipeline. Those with the same shaders count as one."""
    program = view.analysis.program
    is_fxc = view.command.invocation.compiler is Compiler.FXC
    passes = effect_of(program.caches, program.expansions).passes if is_fxc else ()
    names = {one.shaders: one.name for one in reversed(passes)}
    return [
        DeclaredPipeline(name, tuple(PipelineStage(shader, one.function) for one in shaders))
        for shaders, name in reversed(names.items())
    ]


def chain_of(pipeline: DeclaredPipeline, shader: str, like: Command, stages: Stages) -> Chain:
    """As it is built with one command of a shader. Empty if that is for another entry point."""
    entries = {stage.entry for stage in pipeline.stages if stage.path == shader}
    if like.entry and None not in entries and entries.isdisjoint(entry_names(like)):
        return ()
    return tuple(part for stage in pipeline.stages for part in _parts(stage, shader, like, stages))


def _parts(stage: PipelineStage, shader: str, like: Command, stages: Stages) -> Iterator[Part]:
    for command in stages.companions(stage.path, shader, like):
        if stage.entry and command.entry and stage.entry not in entry_names(command):
            continue
        parts = stages.parts(stage.path, [command])
        parts = [part for part in parts if stage.entry in (None, part.entry.name)]
        if stage.entry and not (parts or command.entry):  # The compiler must be told of it.
            told = replace(command.invocation, entries=(Entry(stage.entry),))
            parts = stages.parts(stage.path, [replace(command, invocation=told)])
        yield from parts
