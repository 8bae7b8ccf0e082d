"""The stages that a shader runs with: those that the project declares, or that it seems to."""

import os
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, field

from bindlens import checks
from bindlens.analysis import Pipeline
from bindlens.findings import Finding, Severity
from bindlens.source.text import Text
from bindlens.workspace.analyser import Analyser
from bindlens.workspace.configuration import Configuration
from bindlens.workspace.configuration.project import DeclaredPipeline
from bindlens.workspace.model import Command, Monitor, View
from bindlens.workspace.pipelines.declared import chain_of, declared_with, passes
from bindlens.workspace.pipelines.guessed import Pairing
from bindlens.workspace.pipelines.naming import Folder
from bindlens.workspace.pipelines.parts import Chain, as_pipeline, parts_of
from bindlens.workspace.pipelines.rivals import Boundary
from bindlens.workspace.pipelines.stages import Stages
from bindlens.workspace.planner import Planner
from bindlens.workspace.switch_effects import Switches
from bindlens.workspace.tree import Tree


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
        declared = declared_with(path, self.configuration.project(path))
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
        declared = declared_with(self._shader, self._project) or passes(self._shader, view)
        found = [
            finding
            for pipeline in declared
            for finding in self._check_declared(pipeline, view.command)
        ]
        stage_count = len(parts_of(self._shader, [view]))
        for chain in () if declared else self._pairing().chains(view):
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

    def _check_declared(self, pipeline: DeclaredPipeline, like: Command) -> list[Finding]:
        chain = chain_of(pipeline, self._shader, like, self._stages)
        return self._check(as_pipeline(chain, guessed=False))

    def _pairing(self) -> Pairing:
        planner, analyser = self._owner.planner, self._owner.analyser
        return Pairing(
            self._shader,
            self._folder,
            self._stages,
            planner,
            analyser,
            self._complete,
            self._puts_off,
        )

    def _puts_off(self, like: Command) -> bool:
        """Leave costly pairing to a complete report, unless the last one found a fault."""
        can_wait = not self._complete and (self._shader, like.key) not in self._owner.faulty
        self.is_whole &= not can_wait
        return can_wait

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
