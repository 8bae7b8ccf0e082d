"""The stages that a shader runs with: those that the project declares, or that it seems to."""

import os
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice

from bindlens import checks, limits
from bindlens.analysis import Pipeline
from bindlens.findings import Finding, Severity
from bindlens.invocation import Entry, Stage
from bindlens.source.text import Text
from bindlens.workspace.analyser import Analyser
from bindlens.workspace.configuration import Configuration
from bindlens.workspace.configuration.project import DeclaredPipeline, PipelineStage, Project
from bindlens.workspace.model import Command, Monitor, View
from bindlens.workspace.pipelines.naming import Folder
from bindlens.workspace.pipelines.parts import Chain, Part, as_pipeline, chains_through, parts_of
from bindlens.workspace.pipelines.stage_switches import stage_macros, views_by_stage
from bindlens.workspace.pipelines.variants import companions, for_same_target, role
from bindlens.workspace.planner import Planner
from bindlens.workspace.switch_effects import Switches
from bindlens.workspace.switch_names import may_have_switches
from bindlens.workspace.tree import Tree

_TASK = "Looking for other stages"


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
        # The stages for which the last complete report found no better partner. A keystroke does
        # not search again, and their warnings stay in view meanwhile.
        self.confirmed: set[Hashable] = set()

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
        self._commands = {shader: commands}
        self._checked: dict[Pipeline, list[Finding]] = {}

    def findings(self, view: View, own: list[Finding]) -> list[Finding]:
        """Its own findings, and those of the pipelines that it is in."""
        declared = _declared_with(self._shader, self._project)
        found = [
            finding
            for pipeline in declared
            for finding in self._check(self._declared(pipeline, view.command))
        ]
        for chain in () if declared else self._guessed(view):
            is_one_compile = all(part.view.analysis is view.analysis for part in chain)
            if is_one_compile and len(chain) == len(parts_of(self._shader, [view])):
                # Its own findings cover these stages, so they can only be taken back.
                if any(finding.rule in checks.STAGE_RULES for finding in own):
                    excused = self._excused(chain, guessed=False)
                    own = [finding for finding in own if finding not in excused]
            elif between := self._check(as_pipeline(chain, guessed=True)):
                excused = self._excused(chain, guessed=True)
                found += (finding for finding in between if finding not in excused)
        return own + found

    def _check(self, pipeline: Pipeline) -> list[Finding]:
        if pipeline not in self._checked:
            self._checked[pipeline] = checks.check_pipeline(pipeline, self._project.device)
            for analysis in pipeline.stages:
                self.texts |= analysis.texts
        return self._checked[pipeline]

    # The commands of other stages

    def _commands_of(self, path: str) -> Sequence[Command]:
        if path not in self._commands:
            self._commands[path] = self._owner.planner.commands(path)
        return self._commands[path]

    def _companions(self, path: str, like: Command) -> list[Command]:
        found = companions(self._commands_of(path), like, self._commands[self._shader])
        if path != self._shader:
            return found
        return [like if role(one) == role(like) else one for one in found]

    def _parts(self, path: str, commands: Iterable[Command]) -> list[Part]:
        analysis = self._owner.analyser.analysis
        return parts_of(path, (View(one, analysis(one.invocation), "") for one in commands))

    # Declared pipelines

    def _declared(self, pipeline: DeclaredPipeline, like: Command) -> Pipeline:
        entries = {stage.entry for stage in pipeline.stages if stage.path == self._shader}
        is_in_it = not like.entry or None in entries or bool(entries & _entry_names(like))
        stages = pipeline.stages if is_in_it else ()
        commands = (one for stage in stages for one in self._declared_stage(stage, like))
        invocations = dict.fromkeys(command.invocation for command in commands)
        return Pipeline(pipeline.name, tuple(map(self._owner.analyser.analysis, invocations)))

    def _declared_stage(self, stage: PipelineStage, like: Command) -> Iterator[Command]:
        for command in self._companions(stage.path, like):
            if stage.entry is None or stage.entry in _entry_names(command):
                yield command
            elif not command.entry:
                narrowed = replace(command.invocation, entries=(Entry(stage.entry),))
                yield replace(command, invocation=narrowed)

    # Guessed pipelines

    def _guessed(self, view: View) -> Iterable[Chain]:
        """Among the entry points of one file, and of files that differ only in the stage's name."""
        shader, like = self._shader, view.command
        anchors = parts_of(shader, [view])
        if not anchors and any(entry.stage for entry in view.layout.entry_points):
            return ()
        others = [one for one in self._companions(shader, like) if one is not like]
        if not others and len(anchors) < 2:
            known = {part.stage for part in anchors}
            anchors += (part for part in self._behind_switches(view) if part.stage not in known)
        pool = anchors + self._parts(shader, others) if anchors else []
        own_stages, folder = {part.stage for part in pool}, self._owner.folder_of(shader)
        directory, name = os.path.split(shader)
        for other in folder.namesakes(name) if folder.stage(name) in own_stages else ():
            path, stage = os.path.join(directory, other), folder.stage(other)
            if stage not in own_stages and self._is_built_like(path, like):
                parts = self._parts(path, self._companions(path, like))
                pool += (part for part in parts if part.stage is stage)
        chains = (chain for part in anchors for chain in chains_through(part, pool))
        return {as_pipeline(chain, guessed=True): chain for chain in chains}.values()

    def _behind_switches(self, view: View) -> list[Part]:
        is_open = self._complete and may_have_switches(view.command, view.analysis)
        if not (is_open and stage_macros(view)):
            return []
        explored = self._explored(self._shader, view)
        return parts_of(self._shader, views_by_stage(explored, self._owner.analyser))

    def _explored(self, path: str, view: View) -> View:
        return self._owner.switches.explore(path, view, self._project.device_for(path)).view

    def _is_built_like(self, path: str, like: Command) -> bool:
        """A shader with a command line is not paired with one whose flags are a guess."""
        return not like.source or self._owner.planner.is_configured_like(self._shader, path)

    def _excused(self, chain: Chain, *, guessed: bool) -> set[Finding]:
        """The findings that would go away if some stage were meant to follow another shader."""

        def check(parts: Chain) -> set[Finding]:
            return set(self._check(as_pipeline(parts, guessed=guessed)))

        excused, start = set[Finding](), 0
        for at in range(1, len(chain)):
            added = check(chain[start : at + 1]) - check(chain[start:at])
            faults = [one.severity.rank for one in added if one.severity is not Severity.INFO]
            if faults and self._has_better_writer(chain, at, min(faults)):
                start = at
                excused = check(chain) - check(chain[start:]) - (check(chain[:at]) - excused)
        return excused

    def _has_better_writer(self, chain: Chain, at: int, rank: int) -> bool:
        """Whether a stage has no finding of this rank when it follows some other shader."""
        writer, reader = chain[at - 1], chain[at]

        def fits(other: Part) -> bool:
            found = checks.check_pipeline(as_pipeline((other, reader), guessed=True))
            return all(finding.severity.rank > rank for finding in found)

        def is_better(other: Part) -> bool:
            is_new = not any(_is_same(other, part) for part in chain)
            return is_new and other.feeds(reader) and fits(other)

        like, own_files = reader.view.command, dict.fromkeys(part.path for part in chain)
        directory, name = os.path.split(reader.path)
        folder = self._owner.folder_of(reader.path)
        skipping = [part for part in chain[: at - 1] if part.feeds(reader)]
        may_skip = skipping and folder.has_other_readers(os.path.basename(writer.path), name)
        if may_skip and any(map(fits, skipping)):
            return True
        names = folder.other_writers(name, reader.stage)
        paths = [path for one in names if (path := os.path.join(directory, one)) not in own_files]
        key, confirmed = (reader.path, reader.entry.id, like.key), self._owner.confirmed
        if not self._complete:
            has_others = any(self._other_commands(path, chain) for path in own_files)
            if paths or has_others or may_have_switches(writer.view.command, writer.view.analysis):
                self.is_whole = False
                return key not in confirmed
            return any(map(is_better, parts_of(writer.path, [writer.view])))
        # Past the limit, nothing proves that no other shader is meant.
        is_excused = len(paths) > limits.OTHER_STAGES or any(
            map(is_better, self._other_writers(chain, at, paths))
        )
        self._owner.monitor.step(_TASK, 1, 1)
        (confirmed.discard if is_excused else confirmed.add)(key)
        return is_excused

    def _other_commands(self, path: str, chain: Chain) -> list[Command]:
        """Those of a file that compile entry points or variants which the chain does not have."""
        used = {part.view.command.invocation for part in chain}
        commands = for_same_target(self._commands_of(path), chain[0].view.command)
        return [command for command in commands if command.invocation not in used]

    def _other_writers(self, chain: Chain, at: int, paths: Sequence[str]) -> Iterator[Part]:
        """The rest of the chain's files, these files, and last the writer with switches set."""
        writer, reader = chain[at - 1], chain[at]
        like = reader.view.command
        yield from parts_of(writer.path, [writer.view])
        for path in dict.fromkeys(part.path for part in chain):
            others = self._other_commands(path, chain)
            fitting = [one for one in others if self._may_go_with(one, path, reader)]
            for command in islice(fitting, limits.OTHER_STAGES):
                yield from self._parts(path, [command])
        for done, path in enumerate(paths):
            self._owner.monitor.step(_TASK, done, len(paths))
            beside = self._commands_of(reader.path)
            parts = self._parts(path, companions(self._commands_of(path), like, beside))
            if all(part.stage is not Stage.FRAGMENT for part in parts):  # or it has its own reader
                yield from parts
        yield from parts_of(writer.path, self._explored(writer.path, writer.view).permutations)

    def _may_go_with(self, command: Command, path: str, reader: Part) -> bool:
        """Whether the reader's variant is the one that this command would be built with."""
        theirs = companions(self._commands_of(reader.path), command, self._commands_of(path))
        wanted = reader.view.command
        return all(one.variant == wanted.variant for one in theirs if role(one) == role(wanted))


def _declared_with(shader: str, project: Project) -> list[DeclaredPipeline]:
    return [one for one in project.pipelines if any(stage.path == shader for stage in one.stages)]


def _entry_names(command: Command) -> set[str]:
    return {entry.name for entry in command.invocation.entries}


def _is_same(one: Part, other: Part) -> bool:
    invocations = one.view.command.invocation, other.view.command.invocation
    return invocations[0] == invocations[1] and one.entry.id == other.entry.id
