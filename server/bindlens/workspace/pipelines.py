"""The stages that a shader runs with: those that the project declares, or that it seems to."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import replace

from bindlens.analysis import Analysis, Pipeline
from bindlens.invocation import Entry, Invocation, Stage
from bindlens.workspace.analyser import Analyser
from bindlens.workspace.configuration.project import DeclaredPipeline, PipelineStage, Project
from bindlens.workspace.inference.names import has_rival, has_stray_stage, partners, stage_of_file
from bindlens.workspace.model import Command, View
from bindlens.workspace.planner import Planner
from bindlens.workspace.tree import Tree

_ENDS = frozenset({Stage.VERTEX, Stage.FRAGMENT})


class Pipelines:
    def __init__(self, tree: Tree, planner: Planner, analyser: Analyser) -> None:
        self._tree = tree
        self._planner = planner
        self._analyser = analyser

    def of(
        self, shader: str, view: View, views: Sequence[View], project: Project
    ) -> Iterator[Pipeline]:
        """The pipelines of which `view`, one of the shader's `views`, is a stage."""
        declared = [
            pipeline
            for pipeline in project.pipelines
            if any(stage.path == shader for stage in pipeline.stages)
        ]
        for pipeline in declared:
            if analyses := self._declared(pipeline, shader, view.command):
                yield Pipeline(pipeline.name, analyses)
        if not declared and _stage(view.analysis) in _ENDS:
            analyses = self._guessed(shader, view, views)
            stages = [_stage(analysis) for analysis in analyses]
            if len(set(stages)) == len(stages) and _ENDS.issubset(stages):
                yield Pipeline(_name(analyses), analyses, guessed=True)

    def _declared(
        self, pipeline: DeclaredPipeline, shader: str, like: Command
    ) -> tuple[Analysis, ...]:
        entries = {stage.entry for stage in pipeline.stages if stage.path == shader}
        if like.entry and None not in entries and not entries & _entry_names(like):
            return ()
        invocations = (one for stage in pipeline.stages for one in self._matching(stage, like))
        return tuple(map(self._analyser.analysis, dict.fromkeys(invocations)))

    def _guessed(self, shader: str, view: View, views: Sequence[View]) -> tuple[Analysis, ...]:
        """The entry points of one file, or of files that differ only in the stage's name."""
        own = [other.analysis for other in views if _fits(other.command, view.command)]
        if len(own) > 1:
            return tuple(analysis for analysis in own if _stage(analysis) is not Stage.COMPUTE)
        for path in self._partners(shader, view):
            invocations = self._matching(PipelineStage(path, None), view.command)
            own += map(self._analyser.analysis, invocations)
        return tuple(own)

    def _partners(self, shader: str, view: View) -> list[str]:
        """A shader with a command line is not paired with one whose flags are a guess."""
        named = partners(shader)
        folder = os.path.dirname(shader)
        beside = self._tree.listing(folder) if named else {}
        found = [path for path in named if os.path.basename(path) in beside]
        if view.command.source:
            found = [path for path in found if self._planner.is_configured_like(shader, path)]
        has_other_end = any(stage_of_file(path) in _ENDS for path in found)
        if not has_other_end or self._tree.summary(folder, has_stray_stage):
            return []
        return [] if has_rival([shader, *found], self._tree.summary(folder, sorted)) else found

    def _matching(self, stage: PipelineStage, like: Command) -> list[Invocation]:
        """For each entry point of a stage, its first command that goes with `like`."""
        by_entry: dict[str, Invocation] = {}
        for command in self._planner.commands(stage.path):
            if not command.checked or not _fits(command, like):
                continue
            if stage.entry is None or stage.entry in _entry_names(command):
                by_entry.setdefault(command.entry, command.invocation)
            elif not command.entry:
                by_entry.setdefault("", replace(command.invocation, entries=(Entry(stage.entry),)))
        return list(by_entry.values())


def _fits(command: Command, like: Command) -> bool:
    """One target and compiler, and no define that the two variants set differently."""
    one, other = command.invocation, like.invocation
    if (one.compiler, one.target) != (other.compiler, other.target):
        return False
    if one.files == other.files:
        return command.variant == like.variant
    theirs = dict(like.variant_defines)
    return all(theirs.get(name, value) == value for name, value in command.variant_defines)


def _entry_names(command: Command) -> set[str]:
    return {entry.name for entry in command.invocation.entries}


def _stage(analysis: Analysis) -> Stage | None:
    entry_points = analysis.layout.entry_points
    return entry_points[0].stage if len(entry_points) == 1 else None


def _name(analyses: Sequence[Analysis]) -> str:
    return " + ".join(
        sorted({os.path.basename(one.layout.invocation.files[0]) for one in analyses})
    )
