"""Decides how a file is compiled: by which commands, and for a header, through which shader."""

import os
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from itertools import islice
from typing import NamedTuple

from bindlens.checks.device import HostHabit
from bindlens.invocation import FlagOrigin, Language
from bindlens.source.files import Files
from bindlens.workspace.analyser import Analyser
from bindlens.workspace.builds import Builds
from bindlens.workspace.configuration import Configuration, response_files
from bindlens.workspace.configuration.additions import Addition, extended
from bindlens.workspace.configuration.templates import CommandTemplate, PartialCommand
from bindlens.workspace.inference.clues import FIRST_OF_DXC
from bindlens.workspace.inference.guesser import Guesser
from bindlens.workspace.inference.includers import Includers, by_likeness
from bindlens.workspace.inference.names import FileKind, kind_of
from bindlens.workspace.inference.targets import api_targets
from bindlens.workspace.labels import named_variants
from bindlens.workspace.model import Choice, Command, Monitor, Settings
from bindlens.workspace.tree import Tree

_TRIES = 12  # This many shaders that mention a header are built, to find one that includes it.
_NO_CHOICE = Choice()


class Plan(NamedTuple):
    shader: str  # the file itself, or its includer
    commands: tuple[Command, ...]
    alone: bool = False  # not to be checked against other stages
    habits: HostHabit = HostHabit.NONE


class Planner:
    def __init__(
        self,
        files: Files,
        tree: Tree,
        configuration: Configuration,
        builds: Builds,
        analyser: Analyser,
        monitor: Monitor,
    ) -> None:
        self.settings = Settings()
        self._files = files
        self._configuration = configuration
        self._builds = builds
        self._analyser = analyser
        self._guesser = Guesser(files, tree, lambda one: analyser.analysis(one).program)
        self._includers = Includers(files, tree, configuration, monitor)
        self._found_includers: dict[str, str | None] = {}

    def forget(self) -> None:
        """Drop what was inferred, since the files or settings behind it have changed."""
        self._guesser.forget()
        self._found_includers.clear()

    def plan(self, path: str, choice: Choice) -> Plan:
        if choice.includer and (plan := self._through(choice.includer, path, choice)):
            return plan
        own_commands = cache(lambda: self.commands(path, choice))
        if choice.includer != path and self._is_included(path, own_commands):
            if path not in self._found_includers or not self._is_still_includer(path, choice):
                self._found_includers[path] = self._find_includer(path)
            includer = self._found_includers[path]
            if includer and (plan := self._through(includer, path, choice)):
                return plan
        return self._plan(path, own_commands())

    def commands(self, path: str, choice: Choice = _NO_CHOICE) -> tuple[Command, ...]:
        """The commands of a file on its own, from the first source that has any."""
        commands = self._configured(path) or self._built(path)
        if not commands:
            return _with_variant_defines(self._guessed(path, choice))
        if not any(_is_chosen(command, choice) for command in commands):
            like = min(commands, key=choice.distance)
            commands += self._borrowed(path, like, choice)
        return _with_variant_defines(commands)

    def host_macros(self, shader: str) -> Mapping[str, FlagOrigin]:
        """The macros that the build or the host may define, each with a place that names it."""
        return self._builds.macros(shader)

    def includers(self, path: str) -> Iterator[str]:
        """The shaders that include a file. Those with a command line come first."""
        listed = self._listed_near(path)
        yield from self._includers.among(listed, path)
        known = set(listed)
        others = (shader for shader in self._includers.nearby_shaders(path) if shader not in known)
        yield from self._includers.among(others, path)

    def is_configured_like(self, shader: str, other: str) -> bool:
        """Whether another file has a command line too. It reads no build that `shader` did not."""
        if self._is_configured(other):
            return True
        return not self._is_configured(shader) and bool(self._whole_commands(other))

    def reads_as_shader(self, path: str) -> bool:
        return self._guesser.clues(path).language is not None

    def looks_included(self, path: str) -> bool:
        """Whether it is probably a header or a module, judged without building it."""
        found = self._guesser.clues(path)
        is_module = found.language is Language.SLANG and not found.may_have_entry
        is_likely = kind_of(path) in (FileKind.HEADER, FileKind.CPP) or found.is_part or is_module
        return is_likely and not self._is_listed(path)

    def has_templates(self, path: str) -> bool:
        """Whether `bindlens.toml` gives it commands. A pattern never makes a header a shader."""
        is_unit = kind_of(path) not in (FileKind.HEADER, FileKind.CPP)
        described = is_unit and self._configuration.project(path).describes(path)
        return described and not self._guesser.clues(path).is_part

    def _plan(self, shader: str, commands: tuple[Command, ...]) -> Plan:
        has_read_build = bool(commands) and not self._is_configured(shader)
        habits = self._builds.habits(shader) if has_read_build else HostHabit.NONE
        return Plan(shader, commands, habits=habits)

    def _is_configured(self, path: str) -> bool:
        return self.has_templates(path) or bool(self._configuration.database_templates(path))

    def _is_listed(self, path: str) -> bool:
        """Whether a build gives the file a whole command line."""
        return bool(self._configuration.database_templates(path) or self._whole_commands(path))

    def _whole_commands(self, path: str) -> list[CommandTemplate]:
        is_header = kind_of(path) in (FileKind.HEADER, FileKind.CPP)
        return [] if is_header else self._builds.whole_commands(path)

    def _configured(self, path: str) -> list[Command]:
        """From `bindlens.toml`, or else from `compile_commands.json`."""
        if self.has_templates(path):
            written = self._configuration.project(path).templates(path)
            return self._from_templates(path, list(map(self._with_response_files, written)))
        return self._from_templates(path, self._configuration.database_templates(path))

    def _built(self, path: str) -> list[Command]:
        """From Ninja or MSBuild. The settings apply to these as they do to a guess."""
        if not (templates := self._whole_commands(path)):
            return []
        settings = self.settings | self._configuration.project(path).settings
        commands = self._from_templates(path, extended(templates, [Addition(settings)]))
        compiler, built = commands[0].invocation.compiler, {c.invocation.target for c in commands}
        used = api_targets(compiler, self._builds.apis(path), FIRST_OF_DXC)
        wanted = {*settings.targets} or built | used
        others = self._guessed(path, _NO_CHOICE) if wanted - built else []
        commands += [
            one for one in others if one.checked and one.invocation.target in wanted - built
        ]
        if not any(command.invocation.target in wanted for command in commands):
            return commands
        marked = (replace(one, checked=one.invocation.target in wanted) for one in commands)
        return sorted(marked, key=lambda command: not command.checked)

    def _guessed(self, path: str, choice: Choice) -> list[Command]:
        language = self._guesser.clues(path).language
        if language is None and choice.compiler is None:
            return []
        partials = self._builds.partial_commands(path, language, self.settings)
        partials = extended(partials, self._additions(path))
        commands = self._guesser.from_partial_commands(path, partials, choice)
        return named_variants(commands) if any(one.only_for for one in partials) else commands

    def _from_templates(self, path: str, templates: Sequence[CommandTemplate]) -> list[Command]:
        commands = self._guesser.from_templates(path, extended(templates, self._additions(path)))
        return named_variants(commands) if len(commands) > 1 else commands

    def _with_response_files(self, template: CommandTemplate) -> CommandTemplate:
        words, origins = response_files.expand(
            template.arguments, template.directory, self._files.read
        )
        return template._replace(arguments=words, origins=origins + template.origins)

    def _additions(self, path: str) -> list[Addition]:
        given = self.settings if self.settings.overrides else Settings()
        last = Addition(Settings(given.defines, given.include_paths))
        return self._configuration.project(path).additions(path, last)

    def _borrowed(self, path: str, like: Command, choice: Choice) -> list[Command]:
        """Commands with the build's defines, for a target or compiler that it does not use."""
        built = like.invocation
        defines = tuple(f"{name}={value}" for name, value in built.defines if value is not None)
        settings = Settings(defines, built.include_paths, built.include_aliases)
        partial = PartialCommand(settings, next(iter(built.entries), None), variant=like.variant)
        wanted = Choice(choice.compiler or built.compiler, choice.target or built.target)
        return [
            replace(command, checked=False)
            for command in self._guesser.from_partial_commands(path, [partial], wanted)
            if command.invocation.target is wanted.target
        ]

    def _is_included(self, path: str, own_commands: Callable[[], Sequence[Command]]) -> bool:
        if not os.path.isabs(path) or self._configuration.database_templates(path):
            return False
        if self.looks_included(path):
            return True
        commands = own_commands()
        return (
            bool(commands) and commands[0].invocation.guessed and not self._has_entry(commands[0])
        )

    def _has_entry(self, command: Command) -> bool:
        return bool(self._analyser.analysis(command.invocation).program.entry_points)

    def _is_still_includer(self, header: str, choice: Choice) -> bool:
        includer = self._found_includers[header]
        return includer is None or self._through(includer, header, choice) is not None

    def _find_includer(self, header: str) -> str | None:
        """The first includer that has an entry point, or else the first of all."""
        candidates = self.includers(header)
        if self._is_whole_module(header):
            # A guessed importer knows no more than the module does, and would move its slots.
            described = self._configuration.project(header).groups
            nearby = self._includers.nearby_shaders(header) if described else ()
            shaders = [*self._listed_near(header), *filter(self.has_templates, nearby)]
            candidates = self._includers.among(shaders, header)
        fallback = None
        for shader in islice(candidates, _TRIES):
            if plan := self._through(shader, header, _NO_CHOICE):
                if self._has_entry(plan.commands[0]):
                    return shader
                fallback = fallback or shader
        return fallback

    def _is_whole_module(self, path: str) -> bool:
        found = self._guesser.clues(path)
        return (
            kind_of(path) is FileKind.SHADER
            and found.language is Language.SLANG
            and not found.is_part
        )

    def _listed_near(self, header: str) -> list[str]:
        return by_likeness(set(self._configuration.listed_files(header)), header)

    def _through(self, includer: str, header: str, choice: Choice) -> Plan | None:
        """The plan to see a header through a shader; None if none of its commands reads it."""
        commands = self.commands(includer, choice)
        tried = [command for command in commands if command.checked] or commands[:1]
        for command in tried[:_TRIES]:
            if header in self._analyser.analysis(command.invocation).program.texts:
                return self._plan(includer, tuple(dict.fromkeys((command, *commands))))
        return None


def _with_variant_defines(commands: Sequence[Command]) -> tuple[Command, ...]:
    """Gives each variant the defines that not all variants of its target and entry point have."""
    if not any(command.variant for command in commands):
        return tuple(commands)

    def group(command: Command) -> Hashable:
        return command.invocation.compiler, command.invocation.target, command.entry

    shared: dict[Hashable, set[tuple[str, str | None]]] = {}
    for command in commands:
        defines = command.invocation.defines
        shared.setdefault(group(command), set(defines)).intersection_update(defines)
    return tuple(
        replace(
            command,
            variant_defines=tuple(
                one for one in command.invocation.defines if one not in shared[group(command)]
            ),
        )
        for command in commands
    )


def _is_chosen(command: Command, choice: Choice) -> bool:
    invocation = command.invocation
    right_compiler = choice.compiler in (None, invocation.compiler)
    return right_compiler and choice.target in (None, invocation.target)
