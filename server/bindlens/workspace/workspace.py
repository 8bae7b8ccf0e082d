"""The one object that the editor features and the command line talk to."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace

from bindlens import garbage, limits
from bindlens.analysis import Analysis
from bindlens.checks import Device
from bindlens.findings import Edit, Finding, Location, Severity
from bindlens.invocation import CommandError, Compiler, Invocation, Target
from bindlens.pace import Patience
from bindlens.program.modules import Readings
from bindlens.source.files import Files
from bindlens.source.store import Disk, Store
from bindlens.source.text import Text
from bindlens.workspace import hosts, labels
from bindlens.workspace.analyser import Analyser, internal_error
from bindlens.workspace.builds import Builds
from bindlens.workspace.choices import with_chosen_target
from bindlens.workspace.configuration import PROJECT_FILE, Configuration
from bindlens.workspace.configuration.project import Project
from bindlens.workspace.inference.includers import referred_to
from bindlens.workspace.inference.names import FileKind, extension, kind_of
from bindlens.workspace.inference.unreadable import is_unreadable_shader
from bindlens.workspace.model import (
    Choice,
    Command,
    Inputs,
    Monitor,
    Paired,
    Report,
    Settings,
    View,
)
from bindlens.workspace.open_file import OpenFile
from bindlens.workspace.pipelines import Pipelines
from bindlens.workspace.planner import Plan, Planner
from bindlens.workspace.reporter import Reporter
from bindlens.workspace.switch_effects import Switches, is_moved_by_switches
from bindlens.workspace.tree import Tree

# A build writes these all the time, and none can change a guess.
_BUILD_OUTPUT = frozenset({"spv", "cso", "dxil", "dxbc", "o", "obj", "d", "pdb", "pch", "ilk"})
_BUILD_OUTPUT |= {"a", "lib", "so", "dll", "exe", "log", "tlog", "tmp", "swp"}


class Workspace:
    """Turns files and configuration into reports. Only one thread may use it at a time.

    Paths are absolute and normalised; a document that is not a file has its URI as its path.
    """

    def __init__(
        self,
        roots: Sequence[str] = (),
        monitor: Monitor | None = None,
        store: Store | None = None,
        *,
        for_keystrokes: bool = False,
    ) -> None:
        """`store` stands in for the disk. `for_keystrokes` spends memory to answer edits sooner."""
        store, monitor = store or Disk(), monitor or Monitor()
        self._store = store
        self._for_keystrokes = for_keystrokes
        self._allowance = garbage.Allowance()
        self.generation = 0  # grows whenever any file may be compiled in another way
        self.files = Files(store)
        self.files.pace.on_step = monitor.step
        self.tree = Tree(store, monitor)
        self.tree.roots = tuple(roots)
        self._configuration = Configuration(self.files, self.tree)
        readings, of_permutations = self._new_readings()
        self._analyser = analyser = Analyser(self.files, readings)
        self._permuted = Analyser(self.files, of_permutations, for_permutations=True)
        self._builds = Builds(store, self.files, self.tree, self._configuration, monitor)
        self._planner = Planner(
            self.files, self.tree, self._configuration, self._builds, analyser, monitor
        )
        self._switches = Switches(
            self.files, self.tree, self._planner, analyser, self._permuted, monitor
        )
        self._pipelines = Pipelines(
            self.tree, self._configuration, self._planner, analyser, self._switches, monitor
        )
        self._reporter = Reporter(analyser, self._pipelines, self._switches, monitor)
        self._hosts = hosts.HostCheck(self.files, self.tree, self._configuration, monitor)
        self._open: dict[str, OpenFile] = {}  # the one that was edited last comes last
        self._choices: dict[str, Choice] = {}
        self.target: Target | None = None  # chosen for the open files that have none of their own

    def set_roots(self, roots: Sequence[str]) -> None:
        """Set the folders to search for includes and includers. Every report becomes stale."""
        self.tree.roots = tuple(roots)
        self._builds.start_over()
        self.generation += 1
        self._start_over()

    def set_settings(self, settings: Settings) -> None:
        """Set what the editor or the command line adds. Every report becomes stale."""
        self._planner.settings = settings
        self.generation += 1
        self._start_over()

    @property
    def inputs(self) -> Inputs:
        contents = {path: file.content for path, file in self._open.items()}
        return Inputs(self.tree.roots, self._planner.settings, contents, self.target)

    def adopt(self, inputs: Inputs) -> None:
        """Take on what another workspace was told."""
        own = self.inputs
        if inputs.roots != own.roots:
            self.set_roots(inputs.roots)
        if inputs.settings != own.settings:
            self.set_settings(inputs.settings)
        self.choose_target(inputs.target)
        for path in {**own.contents, **inputs.contents}:
            if (content := inputs.contents.get(path)) != own.contents.get(path):
                self.overlay(path, content)

    def choose(self, path: str, choice: Choice) -> None:
        """Any target or compiler may be chosen, also one that is not among the commands."""
        self._choices[path] = choice
        if path in self._open:
            self._open[path].outdate()

    def choose_target(self, target: Target | None) -> list[str]:
        """For the whole workspace. Returns the open files that this may affect."""
        affected = list(self._open) if target is not self.target else []
        self.target = target
        for path in affected:
            self._open[path].outdate()
        return affected

    def choice(self, path: str) -> Choice:
        return self._choices.get(path) or Choice()

    def overlay(self, path: str, content: str | None) -> list[str]:
        """Open or edit a file, or with None close it. Returns the open files that this affects."""
        version, search_version = self.files.version, self.files.search_version
        self.files.overlay(path, content)
        file = self._open.pop(path, None)
        if content is not None:
            self._open[path] = replace(file, content=content) if file else OpenFile(content)
        affected = self._affected_since(version, search_version)
        return [other for other in dict.fromkeys((path, *affected)) if other in self._open]

    def hurry(self, patience: Patience = Patience.TYPING) -> None:
        """Until `stop_hurrying`, put off slow work, and doubt the numbers that depend on it."""
        self.files.pace.patience = patience

    def stop_hurrying(self) -> list[str]:
        """Returns the open files whose reports may have lacked some work."""
        files = self.files
        version, files.pace.patience = files.version, Patience.ENDLESS
        while files.pace.put_off:
            files.note_change(files.pace.put_off.pop())
        return (
            self._affected_since(version, files.search_version) if files.version > version else []
        )

    def poll(self) -> list[str]:
        """Look for changes on disk. Returns the open files that they may affect."""
        version, search_version = self.files.version, self.files.search_version
        self.files.refresh()
        came_or_went = {p for p in self.tree.refresh() if extension(p) not in _BUILD_OUTPUT}
        affected = self._affected_since(version, search_version)
        has_new_configuration = self._configuration.outdate(came_or_went)
        has_new_build = self._builds.refresh(came_or_went)
        self.generation += has_new_configuration or has_new_build
        return self._start_over() if came_or_went or has_new_build else affected

    def report(self, path: str, *, complete: bool = False) -> Report:
        """Unless `complete`, it has only the active one of many variants. May raise `Cancelled`."""
        file = self._open.get(path)
        if file is None:
            return self._report(path, self.choice(path), complete=complete)
        return self._report_of_open(path, file, complete=complete)

    def unreviewed(self) -> list[str]:
        """The open files that `review` has not seen since something changed for them."""
        return [path for path, file in self._open.items() if not file.is_reviewed]

    def review(self, path: str) -> bool:
        """Report on an open file as a new workspace would. Returns whether that made a difference.

        To answer a keystroke quickly, `report` starts from what was inferred before, such as the
        include folders and a header's includer. That stays valid, but need not stay the best guess.
        """
        self._planner.forget()
        before, after = self._open[path], OpenFile(self._open[path].content, is_reviewed=True)
        self._report_of_open(path, after, complete=False)
        self._open[path] = after
        return not after.confirm(before)

    def report_on(self, run: Invocation | Command) -> Report:
        """The report of exactly this compiler run. It has no view if bindlens failed on it."""
        command = run if isinstance(run, Command) else Command(run, source="the command line")
        command = replace(command, variant="", variant_defines=(), checked=True)
        path = next(iter(command.invocation.files), command.invocation.directory)
        plan = Plan(path, (command,), alone=True)
        return self._report(path, Choice(), complete=True, plan=plan)

    def own_report(self, path: str) -> Report:
        """The complete report of a file on its own, even if it is a header."""
        return self._report(path, replace(self.choice(path), includer=path), complete=True)

    def views(self, path: str, report: Report | None = None) -> tuple[View, ...]:
        """The active variant's layouts for every target and entry point, checked or not."""
        report = report or self.report(path)
        if not report.views:
            return ()
        known = {view.command: view for view in report.views}
        views = []
        for command, facets in zip(report.commands, labels.facets(report.commands), strict=True):
            if command.variant in ("", report.views[0].command.variant):
                try:
                    views.append(known.get(command) or self._shown(report, command, facets))
                except Exception as error:
                    internal_error(path, error)
        return tuple(views)

    def _shown(self, report: Report, command: Command, facets: labels.Facets) -> View:
        """A target that is only shown has its switches tried if they move the active one."""
        view, shader = self._reporter.view(command, facets), report.includer or report.path
        if not is_moved_by_switches(report.views[0].layout):
            return view
        device = self._configuration.project(shader).device_for(shader)
        return self._switches.explore(shader, view, device).view

    def analysis(self, path: str) -> Analysis | None:
        """Of a file's first command, for a caller that goes through many files."""
        self._trim()
        with suppress(CommandError):
            for command in self._planner.plan(path, Choice()).commands[:1]:
                return self._analyser.analysis(command.invocation)
        return None

    def view(self, command: Command) -> View:
        """No rule runs, and no switch is tried."""
        return self._reporter.view(command, ())

    def layouts(
        self, path: str, target: Target | None = None, choice: Choice | None = None
    ) -> list[View]:
        """Of all checked commands, or all for one target, with every permutation. No rule runs."""
        self._trim()
        plan, views = self._planner.plan(path, choice or Choice()), []
        for command in self._switches.chosen(plan.commands, choice.variant if choice else None):
            if command.invocation.target is target or (command.checked and not target):
                view = self.view(replace(command, checked=False))
                explored = self._switches.explore(plan.shader, view, Device())
                permutations = explored.view.permutations + explored.other_models
                views.append(replace(explored.view, permutations=permutations))
        return views

    def project(self, path: str) -> Project:
        """What the nearest `bindlens.toml` says."""
        return self._configuration.project(path)

    def host_pairs(self, views: Iterable[View]) -> tuple[Paired, ...]:
        """The host structs that fill their buffers. A complete report has those of its own."""
        return self._hosts.pairs(views)

    def partners(self, path: str) -> list[str]:
        """The files that may be other stages of a shader's pipelines."""
        return self._pipelines.partners(path)

    def includers(self, path: str) -> list[str]:
        """The shaders whose text includes or imports a file, best first. Scans the workspace."""
        return list(self._planner.includers(path))

    def references(self, path: str) -> list[str]:
        """The files that one file's text may include or import, under any condition."""
        return list(referred_to(path, self.tree.root_of(path), self.files, self.tree))

    def shaders_in(self, folder: str) -> list[str]:
        """The shaders below a folder, except those that `exclude` or a `.gitignore` names."""
        listed = set(self._configuration.listed_files(os.path.join(folder, "*")))
        return [
            path
            for path in self.files_in(folder)
            if (path in listed or self._may_be_shader(path)) and not self.is_excluded(path)
        ]

    def files_in(self, folder: str) -> Iterator[str]:
        """Every file below a folder, outside the folders that are hidden or excluded."""
        return self.tree.walk(folder, lambda below: not self.is_excluded(below, is_folder=True))

    def unlisted_folders(self) -> list[str]:
        """The folders that a search has come to and could not list."""
        return self.tree.unlisted()

    def is_excluded(self, path: str, *, is_folder: bool = False) -> bool:
        """Whether `exclude` or a `.gitignore` names it."""
        return self._configuration.is_excluded(path, is_folder=is_folder)

    def looks_included(self, path: str) -> bool:
        """Whether a file is probably a header or a module, judged without analysing it."""
        return self._planner.looks_included(path)

    def configuration_report(self, *, of_open_files: bool = False) -> Report:
        """The mistakes in all the configuration that was read, or in what open files depend on."""
        report = self._configuration.report()
        findings = {
            path: found
            for path, found in report.findings.items()
            if not of_open_files or any(path in file.consulted for file in self._open.values())
        }
        return replace(report, findings=findings)

    def try_edits(self, path: str, edits: Iterable[Edit]) -> tuple[View, ...]:
        """`views` as they would be after the edits. Nothing is kept."""
        with self.trial(edits):
            return self.views(path)

    @contextmanager
    def trial(self, edits: Iterable[Edit]) -> Iterator[None]:
        """Inside this context, the files are as the edits would leave them."""
        contents = edited(edits, self.files)
        real, self._open = self._open, {p: OpenFile(f.content) for p, f in self._open.items()}
        try:
            for path, content in contents.items():
                self.files.overlay(path, content)
            yield
        finally:
            for path in contents:
                self.files.overlay(path, real[path].content if path in real else None)
            self._open = real

    def _report_of_open(self, path: str, file: OpenFile, *, complete: bool) -> Report:
        if file.report and (file.report.complete or not complete):
            return file.report
        self.files.consulted = file.consulted
        self._builds.may_put_off, self._builds.has_put_off = not complete, False
        try:
            report = hosts.in_both_files(self._report(path, self.choice(path), complete=complete))
            if self._builds.has_put_off:
                report = replace(report, complete=False)
            is_hurried = not self.files.pace.put_off.isdisjoint(report.texts)
            return file.keep(report, is_hurried=is_hurried)
        finally:
            self._builds.may_put_off = False
            self.files.consulted = set()

    def _report(
        self, path: str, choice: Choice, *, complete: bool, plan: Plan | None = None
    ) -> Report:
        if not self._open:
            self._trim()
        if os.path.basename(path) == PROJECT_FILE:  # Editors send it, and it may quote shader code.
            plan = plan or Plan(path, ())
        try:
            plan = plan or self._planner.plan(path, choice)
            if not plan.commands and self._is_unreadable_shader(path):
                # Its language is unknown, but any compiler's layout will say what is wrong.
                plan = self._planner.plan(path, replace(choice, compiler=Compiler.DXC))
            if path in self._open:
                plan, choice = with_chosen_target(plan, choice, self.target)
            project = self._configuration.project(path)
            report = self._reporter.report(path, plan, choice, project, complete=complete)
            return self._with_hosts(report, complete=complete)
        except CommandError as error:
            message = f"the command line for this file cannot be read: {error}"
            finding = Finding(
                "invalid-configuration", Severity.ERROR, Location(path, 0, 0), message
            )
        except Exception as error:
            finding = internal_error(path, error)
        text = Text(path, self._open[path].content if path in self._open else "")
        return Report(path, findings={path: (finding,)}, texts={path: text})

    def _with_hosts(self, report: Report, *, complete: bool) -> Report:
        if not self._hosts.is_due(report):
            return report
        if not complete:
            return replace(report, complete=False)
        path, is_open = report.path, report.path in self._open
        if report.views:
            report = self._hosts.added_to(report)
            # Another shader that includes a shared header may read other members.
            is_shared = report.includer and not is_open and self._hosts.is_included(path)
            shaders = self.includers(path) if is_shared else []
        else:
            shaders = self._hosts.shaders_meeting(path)[: limits.HOST_SHADERS if is_open else None]
        others = (self._report(one, Choice(), complete=True) for one in shaders if one != path)
        return hosts.with_shaders(report, others)

    def _trim(self) -> None:
        self._analyser.trim()
        self._switches.trim()
        self._allowance.keep_within(self._clear_caches, self._hosts.trim)

    def _clear_caches(self) -> None:
        readings, of_permutations = self._new_readings()
        self._analyser.start_over(readings)
        self._permuted.start_over(of_permutations)
        self.files.caches.by_function.clear()

    def _new_readings(self) -> tuple[Readings, Readings]:
        """For shaders, and for their permutations, which must not evict what a keystroke needs."""
        readings = Readings(self.files.caches)
        return readings, Readings(self.files.caches) if self._for_keystrokes else readings

    def _may_be_shader(self, path: str) -> bool:
        kind = kind_of(path)
        if kind is FileKind.AMBIGUOUS or (
            kind is FileKind.OTHER and self._planner.has_templates(path)
        ):
            return self._planner.reads_as_shader(path) or self._is_unreadable_shader(path)
        return kind in (FileKind.SHADER, FileKind.HEADER)

    def _is_unreadable_shader(self, path: str) -> bool:
        return is_unreadable_shader(path, self.files, self._store)

    def _affected_since(self, version: int, search_version: int) -> list[str]:
        """Outdate the open files whose reports the latest changes could alter, and return them."""
        changed = self.files.changed_since(version)
        if is_configuration := self._configuration.outdate(changed):
            self._builds.start_over()
            self.generation += 1
        if is_configuration or search_version != self.files.search_version:
            return self._start_over()
        affected = [p for p, file in self._open.items() if p in changed or file.rests_on(changed)]
        if self._hosts.rests_on(changed):
            affected = list(self._open)
        for path in affected:
            self._open[path].outdate()
        return affected

    def _start_over(self) -> list[str]:
        self._planner.forget()
        self._switches.forget()
        self._hosts.forget()
        for file in self._open.values():
            file.outdate()
        return list(self._open)


def edited(edits: Iterable[Edit], files: Files) -> dict[str, str]:
    """The new content of each file that the edits touch. They must not overlap."""
    by_path = defaultdict(list)
    for edit in edits:
        by_path[edit.location.path].append(edit)
    contents = {}
    for path, own in by_path.items():
        content, pieces, at = files.read(path).content, list[str](), 0
        for (_, start, end), text in sorted(own, key=lambda edit: edit.location):
            pieces += content[at:start], text
            at = end
        contents[path] = "".join((*pieces, content[at:]))
    return contents
