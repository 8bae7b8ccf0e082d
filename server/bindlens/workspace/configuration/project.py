"""What a `bindlens.toml` says about the files below it. `project_file.py` reads one."""

import os
from collections.abc import Iterator, Mapping
from types import MappingProxyType
from typing import NamedTuple

from bindlens import checks
from bindlens.findings import Severity
from bindlens.source.text import Text
from bindlens.workspace.configuration.mistakes import Mistake
from bindlens.workspace.configuration.patterns import Patterns
from bindlens.workspace.configuration.templates import CommandTemplate, variants
from bindlens.workspace.model import Settings

VERSION = 1
_FILE = "{file}"


class PipelineStage(NamedTuple):
    path: str
    entry: str | None


class DeclaredPipeline(NamedTuple):
    name: str
    stages: tuple[PipelineStage, ...]


class WrittenCommand(NamedTuple):
    """A command line as the file has it: without the shader, and with `{a,b}` not expanded."""

    arguments: tuple[str, ...]
    line: int


class Group(NamedTuple):
    """One `[[shaders]]` table."""

    files: Patterns
    commands: tuple[WrittenCommand, ...]


class Project(NamedTuple):
    """The default is what holds where there is no `bindlens.toml`."""

    path: str = ""
    exclude: Patterns = Patterns((), "")
    settings: Settings = Settings()
    groups: tuple[Group, ...] = ()
    pipelines: tuple[DeclaredPipeline, ...] = ()
    device: checks.Device = checks.Device()
    severities: Mapping[str, Severity | None] = MappingProxyType({})  # None is off

    def describes(self, path: str) -> bool:
        return any(group.files.matches(path) for group in self.groups)

    def templates(self, path: str) -> Iterator[CommandTemplate]:
        """From the last group that matches, so that special cases can follow a general one."""
        group = next((group for group in self.groups[::-1] if group.files.matches(path)), None)
        folder = os.path.dirname(self.path)
        for command in group.commands if group else ():
            for variant, arguments in variants(command.arguments):
                words = with_file(arguments, path)
                yield CommandTemplate(words, folder, self.path, variant, line=command.line)


def read(text: Text, mistakes: list[Mistake]) -> Project:
    """Raises Mistake. Those that spoil nothing else are added to `mistakes` instead."""
    # Most projects have no such file, and should not wait for msgspec to load.
    from bindlens.workspace.configuration.project_file import Reader

    return Reader(text, mistakes).project()


def with_file(arguments: tuple[str, ...], path: str) -> tuple[str, ...]:
    """By default the file goes first, since slangc's `-entry` looks in the file before it."""
    if _FILE in arguments:
        return tuple(path if argument == _FILE else argument for argument in arguments)
    return (arguments[0], path, *arguments[1:]) if arguments else ()
