"""Decides how a file is compiled: by which commands, and for a header, through which shader."""

import os
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from bindlens.invocation import Language
from bindlens.source.files import Files
from bindlens.workspace.analyser import Analyser
from bindlens.workspace.configuration import Configuration
from bindlens.workspace.configuration.additions import Addition, extended
from bindlens.workspace.configuration.templates import PartialCommand
from bindlens.workspace.inference.guesser import Guesser
from bindlens.workspace.inference.includers import Includers, by_likeness
from bindlens.workspace.inference.names import Sort, sort_of
from bindlens.workspace.labels import named_variants
from bindlens.workspace.model import Choice, Command, Monitor, Settings
from bindlens.workspace.tree import Tree

_TRIES = 12  # of shaders whose text mentions a header, until one really includes it
_NO_CHOICE = Choice()


class Plan(NamedTuple):
    shader: str  # the file itself, or its includer
    commands: tuple[Command, ...]
    alone: bool = False  # not to be checked against other stages


class Planner:
    def __init__(
        self,
        files: Files,
        tree: Tree,
        configuration: Configuration,
        analyser: Analyser,
        monitor: Monitor,
    ) -> None:
        self.settings = Settings()
        self._configuration = configuration
        self._analyser = analyser
        self._guesser = Guesser(files, tree, lambda one: analyser.analysis(one).program)
        self._includers = Includers(files, tree, configuration, monitor)
        self._found_includers: dict[str, str | None] = {}

    def forget(self) -> None:
        """Drop what was inferred, since the files or settings behind it have changed."""
        self._guesser.forget()
        self._found_includers.clear()

    def orphans_named_in(self, path: str) -> list[str]:
        """The headers that had no includer, and that this file may now include."""
        orphans = [header for header, shader in self._found_includers.items() if shader is None]
        if not orphans:
            return []
        names = {_name(reference) for reference in self._guesser.clues(path).references}
        adopted = [header for header in orphans if _name(header) in names]
        for header in adopted:
            del self._found_includers[header]
        return adopted

    def plan(self, path: str, choice: Choice) -> Plan:
        if choice.includer and (plan := self._through(choice.includer, path, choice)):
            return plan
        if choice.includer != path and self._is_included(path, choice):
            if path not in self._found_includers or not self._is_still_includer(path, choice):
                self._found_includers[path] = self._find_includer(path)
            includer = self._found_includers[path]
            if includer and (plan := self._through(includer, path, choice)):
                return plan
        return Plan(path, self.commands(path, choice))

    def commands(self, path: str, choice: Choice = _NO_CHOICE) -> tuple[Command, ...]:
        """Of the file on its own."""
        commands = self._configured(path)
        if not commands:
            partials = self._configuration.partial_commands(path, self.settings)
            partials = extended(partials, self._additions(path))
            return _with_variant_defines(
                self._guesser.from_partial_commands(path, partials, choice)
            )
        if not any(_is_chosen(command, choice) for command in commands):
            like = min(commands, key=choice.distance)
            commands += self._borrowed(path, like, choice)
        return _with_variant_defines(commands)

    def includers(self, path: str) -> Iterator[str]:
        """Shaders with a command line first, since theirs is the true answer."""
        listed = self._listed_near(path)
        yield from self._includers.among(listed, path)
        known = set(listed)
        others = (shader for shader in self._includers.nearby_shaders(path) if shader not in known)
        yield from self._includers.among(others, path)

    def is_configured(self, path: str) -> bool:
        configuration = self._configuration
        return self.has_templates(path) or bool(configuration.database_templates(path))

    def reads_as_shader(self, path: str) -> bool:
        return self._guesser.clues(path).language is not None

    def looks_included(self, path: str) -> bool:
        """Whether it is probably a header or a module, judged without building it."""
        if self._configuration.database_templates(path):
            return False
        found = self._guesser.clues(path)
        is_module = found.language is Language.SLANG and not found.may_have_entry
        return sort_of(path) in (Sort.HEADER, Sort.SHARED) or found.is_part or is_module

    def has_templates(self, path: str) -> bool:
        """A pattern such as `shaders/` is not meant to make shaders of the headers there."""
        is_unit = sort_of(path) not in (Sort.HEADER, Sort.SHARED)
        described = is_unit and self._configuration.project(path).describes(path)
        return described and not self._guesser.clues(path).is_part

    def _configured(self, path: str) -> list[Command]:
        if self.has_templates(path):
            templates = list(self._configuration.project(path).templates(path))
        else:
            templates = self._configuration.database_templates(path)
        commands = self._guesser.from_templates(path, extended(templates, self._additions(path)))
        return named_variants(commands) if len(commands) > 1 else commands

    def _additions(self, path: str) -> list[Addition]:
        given = self.settings if self.settings.overrides else Settings()
        last = Addition(Settings(given.defines, given.include_paths))
        return self._configuration.project(path).additions(path, last)

    def _borrowed(self, path: str, like: Command, choice: Choice) -> list[Command]:
        """For a target or compiler that the build does not use, with the build's defines."""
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

    def _is_included(self, path: str, choice: Choice) -> bool:
        if not os.path.isabs(path) or self._configuration.database_templates(path):
            return False
        if self.looks_included(path):
            return True
        commands = self.commands(path, choice)
        return (
            bool(commands) and commands[0].invocation.guessed and not self._has_entry(commands[0])
        )

    def _has_entry(self, command: Command) -> bool:
        return bool(self._analyser.analysis(command.invocation).program.entry_points)

    def _is_still_includer(self, header: str, choice: Choice) -> bool:
        includer = self._found_includers[header]
        return includer is None or self._through(includer, header, choice) is not None

    def _find_includer(self, header: str) -> str | None:
        """The first that has an entry point, else the first of all."""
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
            sort_of(path) is Sort.SHADER and found.language is Language.SLANG and not found.is_part
        )

    def _listed_near(self, header: str) -> list[str]:
        return by_likeness(set(self._configuration.listed_files(header)), header)

    def _through(self, includer: str, header: str, choice: Choice) -> Plan | None:
        """None if no command of the includer reads the header."""
        commands = self.commands(includer, choice)
        tried = [command for command in commands if command.checked] or commands[:1]
        for command in tried[:_TRIES]:
            if header in self._analyser.analysis(command.invocation).program.texts:
                return Plan(includer, tuple(dict.fromkeys((command, *commands))))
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


def _name(path: str) -> str:
    return os.path.basename(path.replace("\\", "/")).casefold()
