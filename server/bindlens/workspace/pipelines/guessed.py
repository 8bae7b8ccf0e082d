"""The pipelines that a shader seems to be in."""

import os
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from bindlens.workspace.analyser import Analyser
from bindlens.workspace.model import Command, View
from bindlens.workspace.pipelines.naming import Folder
from bindlens.workspace.pipelines.parts import (
    Chain,
    Part,
    as_pipeline,
    chains,
    entry_names,
    has_choice,
    may_meet,
    parts_of,
    stem,
)
from bindlens.workspace.pipelines.stage_switches import stage_macros, views_by_stage
from bindlens.workspace.pipelines.stages import Stages
from bindlens.workspace.pipelines.variants import for_same_target
from bindlens.workspace.planner import Planner
from bindlens.workspace.switch_names import may_have_switches

_PER_KEYSTROKE = 1  # A shader with more guessed partners than this needs a complete report.


class Pairing(NamedTuple):
    shader: str
    folder: Folder
    stages: Stages
    planner: Planner
    analyser: Analyser
    complete: bool
    puts_off: Callable[[Command], bool]  # whether costly pairing waits for a complete report

    def chains(self, view: View) -> Iterable[Chain]:
        """Among the entry points of one file, and of files that differ only in the stage's name."""
        shader, like = self.shader, view.command
        anchors = parts_of(shader, [view])
        if not anchors and any(entry.stage for entry in view.layout.entry_points):
            return ()
        built = for_same_target(self.stages.commands(shader), like)
        named = {(one.name, one.stage) for command in built for one in command.invocation.entries}
        named |= {(part.entry.name, part.stage) for part in anchors}
        has_several = has_choice(stage for _, stage in named)
        if has_several and self.puts_off(like):
            return ()
        others = [one for one in self.stages.companions(shader, shader, like) if one is not like]
        if not others and len(anchors) < 2:
            known = {part.stage for part in anchors}
            anchors += [part for part in self._behind_switches(view) if part.stage not in known]
        if not anchors:
            return ()
        stems = {stem(part.entry.name) for part in anchors}
        if has_several:  # Lay out only what names may pair.
            others = [one for one in others if not stems.isdisjoint(map(stem, entry_names(one)))]
        pool = anchors + self.stages.parts(shader, others)
        namesakes = self._namesakes(pool, like)
        pool += (part for part in namesakes if not has_several or stem(part.entry.name) in stems)
        own = {id(part) for part in anchors}
        found = (chain for chain in chains(pool) if not own.isdisjoint(map(id, chain)))
        return {as_pipeline(chain, guessed=True): chain for chain in found}.values()

    def _behind_switches(self, view: View) -> list[Part]:
        is_open = self.complete and may_have_switches(view.command, view.analysis)
        if not (is_open and stage_macros(view)):
            return []
        explored = self.stages.with_permutations(self.shader, view)
        return parts_of(self.shader, views_by_stage(explored, self.analyser))

    def _namesakes(self, own: Sequence[Part], like: Command) -> list[Part]:
        """The stages that the shader lacks, from files that are named like it."""
        directory, name = os.path.split(self.shader)
        named, present = self.folder.stage(name), {part.stage for part in own}
        if named is None or named not in present:
            return []
        wanted = {
            os.path.join(directory, other): stage
            for other, stage in self.folder.namesakes(name).items()
            if stage not in present and may_meet(named, stage)
        }
        if len(wanted) > _PER_KEYSTROKE and self.puts_off(like):
            return []
        return [
            part
            for path, stage in wanted.items()
            # A shader with a command line is not paired with one whose flags are a guess.
            if not like.source or self.planner.is_configured_like(self.shader, path)
            for part in self.stages.parts(path, self.stages.companions(path, self.shader, like))
            if part.stage is stage
        ]
