"""What the permutations of a shader add to its report: doubts, other values and findings."""

import re
from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Iterator, Sequence, Set
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import NamedTuple

from cachetools import LRUCache

from bindlens import checks, limits
from bindlens.doubts import DoubtKind
from bindlens.findings import SERIOUS, Doubt, Finding, Severity
from bindlens.layout.doubting import doubt_unknowns, mark_differences
from bindlens.layout.model import Layout
from bindlens.source.branches import Values
from bindlens.source.files import Files
from bindlens.workspace.analyser import Analyser
from bindlens.workspace.model import Command, Monitor, View
from bindlens.workspace.planner import Planner
from bindlens.workspace.switch_names import (
    SHADER_MODEL,
    VULKAN,
    ProjectMacros,
    SwitchNames,
    may_have_switches,
)
from bindlens.workspace.switches import Permutation, Search, switched, variant_name
from bindlens.workspace.tree import Tree

_SETTING = re.compile(r"(\w+)=([0-9]{1,18})")
_TASK = "Trying switches"


class Explored(NamedTuple):
    view: View  # with its permutations, and a doubt on each number that one of them moves
    findings: list[Finding]  # of the permutations; each names its switches
    # If it is hardly built with every switch off, as when every entry point is behind one: the
    # identities of the warnings in the permutations that are built.
    built_warnings: Set[Hashable] | None = None
    other_models: tuple[View, ...] = ()  # the permutations of a guessed shader model


class Switches:
    def __init__(
        self,
        files: Files,
        tree: Tree,
        planner: Planner,
        analyser: Analyser,
        permuted: Analyser,
        monitor: Monitor,
    ) -> None:
        self._files = files
        self._planner = planner
        self._analyser = analyser
        self._permuted = permuted
        self._project = ProjectMacros(files, tree)
        self._monitor = monitor
        self._explored = LRUCache[Hashable, Explored](16)
        self._version = files.version  # for which those hold

    def forget(self) -> None:
        self._project.forget()
        self._explored.clear()

    def trim(self) -> None:
        self._permuted.trim()
        self._explored.clear()

    def chosen(self, commands: Sequence[Command], variant: str | None) -> Sequence[Command]:
        """The commands, with the switches set that the user chose as a variant, such as "FOG=1"."""
        if variant is None or any(command.variant == variant for command in commands):
            return commands
        found = [one for command in commands if (one := self._set(command, variant))]
        unset = (replace(one, variant=one.variant or "default", checked=False) for one in commands)
        return [*found, *unset] if found else commands

    def _set(self, command: Command, variant: str) -> Command | None:
        words = variant.removeprefix(command.variant).split()
        values = {match[1]: int(match[2]) for match in map(_SETTING.fullmatch, words) if match}
        result = replace(switched(command, values), checked=command.checked)
        if not command.invocation.guessed or result.variant != variant:
            return None
        conditions = self._analyser.analysis(command.invocation).program.conditions
        return result if any(values.keys() & one.macros.keys() for one in conditions) else None

    def explore(self, shader: str, view: View, device: checks.Device) -> Explored:
        """Lay out the view's permutations. May raise `Cancelled`."""
        if not may_have_switches(view.command, view.analysis):
            return Explored(view, [])
        if self._version != self._files.version:
            self._version = self._files.version
            self._explored.clear()
        command = view.command
        key = shader, command.invocation, command.model_is_guessed, command.checked, device
        if key not in self._explored:
            self._explored[key] = self._explore(shader, view, device)
        known = self._explored[key].view
        view = replace(view, analysis=known.analysis, permutations=known.permutations)
        return self._explored[key]._replace(view=view)

    def _explore(self, shader: str, view: View, device: checks.Device) -> Explored:
        command = view.command
        named = self._planner.host_macros(shader).keys()
        names = SwitchNames(command, named, partial(self._project.is_defined, shader))
        others, findings, doubted = list[View](), list[Finding](), None
        other_models = list[View]()
        warned: dict[bool, set[Hashable]] = {}  # by whether the permutation sets VULKAN
        search = Search(command, view.analysis, names, self._permuted)
        for done, one in enumerate(search.permutations()):
            self._monitor.step(_TASK, done, limits.PERMUTATIONS + 1)
            if one.analysis is None and done < limits.PERMUTATIONS:
                continue
            # The analysis that the analyser keeps must stay as it is.
            doubted = doubted or self._analyser.fresh(command.invocation)
            if one.analysis is None or done == limits.PERMUTATIONS:
                doubted.layout.doubts.append(Doubt(DoubtKind.TOO_MANY_SWITCHES, place=one.place))
                break
            if one.command.invocation.entries == command.invocation.entries:
                _doubt_moves(doubted.layout, one.analysis.layout, one)
            permuted = View(one.command, one.analysis, variant_name(one.values))
            if SHADER_MODEL in one.values:
                other_models.append(permuted)
            else:
                others.append(permuted)
                invocation = one.command.invocation
                found = self._permuted.findings(invocation, device) if command.checked else ()
                findings += _behind_switches(found, one.analysis.layout, one.values, named)
                if one.analysis.layout.entry_points:
                    loud = (it.identity for it in found if it.severity in SERIOUS)
                    warned.setdefault(VULKAN in one.values, set()).update(loud)
        for switch, analysis, place in islice(search.blind(), limits.PERMUTATIONS):
            doubted = doubted or self._analyser.fresh(command.invocation)
            doubt_unknowns(doubted.layout, analysis.layout, Doubt(DoubtKind.SWITCH, switch, place))
        self._monitor.step(_TASK, 1, 1)
        view = replace(view, analysis=doubted or view.analysis, permutations=tuple(others))
        built = warned.get(True, None if view.layout.entry_points else warned.get(False))
        explored = Explored(view, findings, built, tuple(other_models))
        return explored._replace(findings=only_built_overlaps(findings, explored))


def is_moved_by_switches(layout: Layout) -> bool:
    return any(doubt.kind in (DoubtKind.SWITCH, DoubtKind.SHADER_MODEL) for doubt in layout.doubts)


def _doubt_moves(layout: Layout, other: Layout, permutation: Permutation) -> None:
    values, moved = permutation.values, False
    switches = " and ".join(_words(name, value) for name, value in values.items())
    name = [*values][-1]

    def doubt_for(before: Doubt | None, value: str | None) -> Doubt | None:
        nonlocal moved
        if value is None or (before and before.kind is not DoubtKind.MOVED_BY_SWITCH):
            return before
        doubt = before or Doubt(DoubtKind.MOVED_BY_SWITCH, name, permutation.place)
        if len(values) > 1 and value in dict(doubt.other_values):
            return before  # Fewer switches already give this value.
        moved = True
        return replace(doubt, other_values=(*doubt.other_values, (value, switches)))

    mark_differences(layout, other, doubt_for)
    # The user never chose the shader model, so even a resource that it only adds is a surprise.
    if moved or (SHADER_MODEL in values and _resources(layout) != _resources(other)):
        kind = DoubtKind.SHADER_MODEL if name == SHADER_MODEL else DoubtKind.SWITCH
        if not any(doubt.kind is kind and doubt.name == name for doubt in layout.doubts):
            layout.doubts.append(Doubt(kind, name, permutation.place))


def _resources(layout: Layout) -> set[str]:
    return {binding.name for binding in layout.bindings if not binding.dropped}


def _words(name: str, value: int) -> str:
    if name == SHADER_MODEL:
        return f"shader model 6.{value}"
    return f"`{name}`" if value == 1 else f"`{name}={value}`"


def _behind_switches(
    findings: Iterable[Finding], layout: Layout, values: Values, named: Collection[str]
) -> Iterator[Finding]:
    """A permutation that nothing is seen to build gives no warning, and none gives a safe fix."""
    # What a permutation could not read says more about the guess than about the shader.
    unread = {trouble.location for trouble in layout.troubles}
    is_named = all(name in named for name in values)
    for finding in findings:
        if finding.rule != "unknown-layout" and finding.location not in unread:
            loud = Severity.WARNING if is_named else Severity.INFO
            yield replace(
                finding,
                severity=loud if finding.severity in SERIOUS else finding.severity,
                fixes=tuple(replace(fix, safe=False) for fix in finding.fixes),
                holds_for=(variant_name(values),),
            )


def only_built_overlaps(findings: Sequence[Finding], explored: Explored) -> list[Finding]:
    """Drops the overlaps that no permutation has which is likely to be built."""
    if (warned := explored.built_warnings) is None:
        return list(findings)
    return [one for one in findings if one.rule != "binding-overlap" or one.identity in warned]


def only_new(explored: Sequence[Explored], known: Iterable[Finding]) -> list[Finding]:
    """The permutations' findings that are new or louder, each for the first switches to give it."""
    loudest = {it.identity: it for it in sorted(known, key=lambda it: -it.severity.rank)}
    by_target: dict[Hashable, dict[str, Finding]] = defaultdict(dict)
    for one in explored:
        target = one.view.command.invocation.target.label
        for finding in sorted(one.findings, key=lambda it: it.severity is not Severity.WARNING):
            like = loudest.get(finding.identity)
            if like is None or finding.severity.rank < like.severity.rank:
                apart = replace(finding, about=(*finding.about, "switch"))  # from the quieter one
                by_target[finding.identity].setdefault(target, apart)
    targets = {one.view.command.invocation.target for one in explored if one.view.command.checked}
    merged = []
    for found in by_target.values():
        first = next(iter(found.values()))
        labels = tuple(f"{target}, {finding.holds_for[0]}" for target, finding in found.items())
        merged.append(first if len(found) == len(targets) else replace(first, holds_for=labels))
    return merged
