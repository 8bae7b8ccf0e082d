"""The stages that a shader runs with: those that the project declares, or that it seems to."""

import os
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from bindlens import checks
from bindlens.analysis import Pipeline
from bindlens.findings import Finding, Severity
from bindlens.invocation import Compiler, Entry
from bindlens.program.effects import effect_of
from bindlens.source.text import Text
from bindlens.workspace.analyser import Analyser
from bindlens.workspace.configuration import Configuration
from bindlens.workspace.configuration.project import DeclaredPipeline, PipelineStage, Project
from bindlens.workspace.model import Command, Monitor, View
from bindlens.workspace.pipelines.naming import Folder
from bindlens.workspace.pipelines.parts import (
    Chain,
    Part,
    as_pipeline,
    chains,
    has_choice,
    may_meet,
    parts_of,
    stem,
)
from bindlens.workspace.pipelines.rivals import Boundary
from bindlens.workspace.pipelines.stage_switches import stage_macros, views_by_stage
from bindlens.workspace.pipelines.stages import Stages
from bindlens.workspace.pipelines.variants import for_same_target
from bindlens.workspace.planner import Planner
from bindlens.workspace.switch_effects import Switches
from bindlens.workspace.switch_names import may_have_switches
from bindlens.workspace.tree import Tree

_PER_KEYSTROKE = 1  # A shader with more guessed partners than this needs a complete report.


@dataclass(slots=True)
class Checked:
    """What the pipelines of one shader add to its report."""

    findings: dict[Command, list[Finding]]  # all of each command, its own among them
    texts: dict[str, Text] = field(default_factory=dict)  # of the other stages
    is_whole: bool = True  # False if only a complete report can tell whether a finding holds


class Pipelines:
    def __init__(
        self,
        tree: Tree,
        configuration: Configuration,
        planner: Planner,
        analyser: Analyser,
        switches: Switches,
        monitor: Monitor,
    ) -> None:
        self.tree = tree
        self.configuration = configuration
        self.planner = planner
        self.analyser = analyser
        self.switches = switches
        self.monitor = monitor
        # The commands and boundaries at which the last complete report had findings. A keystroke
        # does not search for new ones, but keeps these in view.
        self.faulty: set[Hashable] = set()

    def partners(self, path: str) -> list[str]:
        """The files that may be other stages of a shader's pipelines, judged by names alone."""
        declared = _declared_with(path, self.configuration.project(path))
        found = [stage.path for pipeline in declared for stage in pipeline.stages]
        if not declared:
            (directory, name), folder = os.path.split(path), self.folder_of(path)
            names = [*folder.namesakes(name)]
            names += (*folder.relatives(name), *folder.strays(name)) if folder.stage(name) else ()
            found = [os.path.join(directory, other) for other in names]
        return [other for other in dict.fromkeys(found) if other != path]

    def check(
        self,
        shader: str,
        commands: Sequence[Command],
        found: Iterable[tuple[View, list[Finding]]],
        *,
        complete: bool,
    ) -> Checked:
        """`found` has the findings of each checked view by itself. May raise `Cancelled`."""
        run, findings = _Run(self, shader, commands, complete=complete), {}
        for view, own in found:
            findings[view.command] = run.findings(view, own)
        return Checked(findings, run.texts, run.is_whole)

    def folder_of(self, path: str) -> Folder:
        is_file = os.path.isabs(path)
        return self.tree.summary(os.path.dirname(path), Folder) if is_file else Folder({})


class _Run:
    """Checks the pipelines of one shader, for one report."""

    def __init__(
        self, owner: Pipelines, shader: str, commands: Sequence[Command], *, complete: bool
    ) -> None:
        self.texts: dict[str, Text] = {}
        self.is_whole = True
        self._owner, self._shader, self._complete = owner, shader, complete
        self._project = owner.configuration.project(shader)
        self._stages = Stages(
            owner.configuration, owner.planner, owner.analyser, owner.switches, {shader: commands}
        )
        self._folder = owner.folder_of(shader)
        self._checked: dict[Pipeline, list[Finding]] = {}

    def findings(self, view: View, own: list[Finding]) -> list[Finding]:
        """Its own findings, and those of the pipelines that it is in."""
        declared = _declared_with(self._shader, self._project) or _passes(self._shader, view)
        found = [
            finding
            for pipeline in declared
            for finding in self._check(self._declared(pipeline, view.command))
        ]
        stage_count = len(parts_of(self._shader, [view]))
        for chain in () if declared else self._guessed(view):
            is_one_compile = all(part.view.analysis is view.analysis for part in chain)
            if is_one_compile and len(chain) == stage_count:
                # Its own findings cover these stages, so they can only be taken back.
                if any(finding.rule in checks.STAGE_RULES for finding in own):
                    excused = self._excused(chain, guessed=False)
                    own = [finding for finding in own if finding not in excused]
            elif between := self._check(as_pipeline(chain, guessed=True)):
                excused = self._excused(chain, guessed=True)
                found += (finding for finding in between if finding not in excused)
        self._remember((self._shader, view.command.key), is_faulty=bool(found))
        return own + found

    def _remember(self, key: Hashable, *, is_faulty: bool) -> None:
        if self._complete:
            (self._owner.faulty.add if is_faulty else self._owner.faulty.discard)(key)

    def _check(self, pipeline: Pipeline) -> list[Finding]:
        if pipeline not in self._checked:
            self._checked[pipeline] = checks.check_pipeline(pipeline, self._project.device)
            for analysis in pipeline.stages:
                self.texts |= analysis.texts
        return self._checked[pipeline]

    # Declared pipelines

    def _declared(self, pipeline: DeclaredPipeline, like: Command) -> Pipeline:
        entries = {stage.entry for stage in pipeline.stages if stage.path == self._shader}
        is_in_it = not like.entry or None in entries or bool(entries & _entry_names(like))
        stages = pipeline.stages if is_in_it else ()
        parts = (part for stage in stages for part in self._declared_stage(stage, like))
        return as_pipeline(tuple(parts), guessed=False)

    def _declared_stage(self, stage: PipelineStage, like: Command) -> Iterator[Part]:
        for command in self._stages.companions(stage.path, self._shader, like):
            if stage.entry and command.entry and stage.entry not in _entry_names(command):
                continue
            parts = self._stages.parts(stage.path, [command])
            parts = [part for part in parts if stage.entry in (None, part.entry.name)]
            if stage.entry and not (parts or command.entry):  # The compiler must be told of it.
                told = replace(command.invocation, entries=(Entry(stage.entry),))
                parts = self._stages.parts(stage.path, [replace(command, invocation=told)])
            yield from parts

    # Guessed pipelines

    def _guessed(self, view: View) -> Iterable[Chain]:
        """Among the entry points of one file, and of files that differ only in the stage's name."""
        shader, like = self._shader, view.command
        anchors = parts_of(shader, [view])
        if not anchors and any(entry.stage for entry in view.layout.entry_points):
            return ()
        built = for_same_target(self._stages.commands(shader), like)
        named = {(one.name, one.stage) for command in built for one in command.invocation.entries}
        named |= {(part.entry.name, part.stage) for part in anchors}
        has_several = has_choice(stage for _, stage in named)
        if has_several and self._puts_off(like):
            return ()
        others = [one for one in self._stages.companions(shader, shader, like) if one is not like]
        if not others and len(anchors) < 2:
            known = {part.stage for part in anchors}
            anchors += [part for part in self._behind_switches(view) if part.stage not in known]
        if not anchors:
            return ()
        stems = {stem(part.entry.name) for part in anchors}
        if has_several:  # Lay out only what names may pair.
            others = [one for one in others if not stems.isdisjoint(map(stem, _entry_names(one)))]
        pool = anchors + self._stages.parts(shader, others)
        namesakes = self._namesakes(pool, like)
        pool += (part for part in namesakes if not has_several or stem(part.entry.name) in stems)
        own = {id(part) for part in anchors}
        found = (chain for chain in chains(pool) if not own.isdisjoint(map(id, chain)))
        return {as_pipeline(chain, guessed=True): chain for chain in found}.values()

    def _puts_off(self, like: Command) -> bool:
        """Leave costly pairing to a complete report, unless the last one found a fault."""
        can_wait = not self._complete and (self._shader, like.key) not in self._owner.faulty
        self.is_whole &= not can_wait
        return can_wait

    def _behind_switches(self, view: View) -> list[Part]:
        is_open = self._complete and may_have_switches(view.command, view.analysis)
        if not (is_open and stage_macros(view)):
            return []
        explored = self._stages.with_permutations(self._shader, view)
        return parts_of(self._shader, views_by_stage(explored, self._owner.analyser))

    def _namesakes(self, own: Sequence[Part], like: Command) -> list[Part]:
        """The stages that the shader lacks, from files that are named like it."""
        directory, name = os.path.split(self._shader)
        named, present = self._folder.stage(name), {part.stage for part in own}
        if named is None or named not in present:
            return []
        wanted = {
            os.path.join(directory, other): stage
            for other, stage in self._folder.namesakes(name).items()
            if stage not in present and may_meet(named, stage)
        }
        if len(wanted) > _PER_KEYSTROKE and self._puts_off(like):
            return []
        return [
            part
            for path, stage in wanted.items()
            # A shader with a command line is not paired with one whose flags are a guess.
            if not like.source or self._owner.planner.is_configured_like(self._shader, path)
            for part in self._stages.parts(path, self._stages.companions(path, self._shader, like))
            if part.stage is stage
        ]

    def _excused(self, chain: Chain, *, guessed: bool) -> set[Finding]:
        """The findings that would go away if some stage were meant to follow another shader."""

        def check(parts: Chain) -> set[Finding]:
            return set(self._check(as_pipeline(parts, guessed=guessed)))

        excused, start = set[Finding](), 0
        for at in range(1, len(chain)):
            added = check(chain[start : at + 1]) - check(chain[start:at])
            faults = [one.severity.rank for one in added if one.severity is not Severity.INFO]
            if not faults:
                continue
            boundary = Boundary(chain, at, min(faults), self._stages, self._folder)
            if (guessed and boundary.is_depth_only()) or self._has_rival(boundary):
                start = at
                excused = check(chain) - check(chain[start:]) - (check(chain[:at]) - excused)
        return excused

    def _has_rival(self, boundary: Boundary) -> bool:
        if boundary.has_rival_at_hand():
            return True
        if not boundary.needs_search():
            return False
        if not self._complete:
            self.is_whole = False
            return boundary.key not in self._owner.faulty
        has_rival = boundary.search(self._owner.monitor)
        self._remember(boundary.key, is_faulty=not has_rival)
        return has_rival


def _passes(shader: str, view: View) -> list[DeclaredPipeline]:
    """Each pass of an effect declares a pipeline. Those with the same shaders count as one."""
    program = view.analysis.program
    is_fxc = view.command.invocation.compiler is Compiler.FXC
    passes = effect_of(program.caches, program.expansions).passes if is_fxc else ()
    names = {one.shaders: one.name for one in reversed(passes)}
    return [
        DeclaredPipeline(name, tuple(PipelineStage(shader, one.function) for one in shaders))
        for shaders, name in reversed(names.items())
    ]


def _declared_with(shader: str, project: Project) -> list[DeclaredPipeline]:
    return [one for one in project.pipelines if any(stage.path == shader for stage in one.stages)]


def _entry_names(command: Command) -> set[str]:
    return {entry.name for entry in command.invocation.entries}
