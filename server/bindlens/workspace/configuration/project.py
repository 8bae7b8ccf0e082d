"""What a `bindlens.toml` says about the files below it. `project_file.py` reads one."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from types import MappingProxyType
from typing import NamedTuple

from bindlens import checks
from bindlens.checks.pipeline_layout import PipelineLayout
from bindlens.compilers.options import absolute
from bindlens.findings import Severity
from bindlens.generate.options import OutputLanguage, Style
from bindlens.hosts import HostOptions
from bindlens.invocation import Target
from bindlens.source.text import Text
from bindlens.workspace.configuration.additions import Addition, combinations
from bindlens.workspace.configuration.mistakes import Mistake
from bindlens.workspace.configuration.patterns import Patterns
from bindlens.workspace.configuration.templates import CommandTemplate, variants
from bindlens.workspace.model import Settings

VERSION = 1
_FILE = "{file}"

Severities = Mapping[str, Severity | None]  # by rule; None is off


class PipelineStage(NamedTuple):
    path: str
    entry: str | None
    written: str = ""  # as bindlens.toml has it, on this line
    line: int = 0


class DeclaredPipeline(NamedTuple):
    name: str
    stages: tuple[PipelineStage, ...]


class DeclaredPair(NamedTuple):
    host: str
    struct: str
    shader: str  # or a header; empty, like `buffer`, for every one
    buffer: str
    paired: bool
    written_in: str
    line: int


class HostSettings(NamedTuple):
    options: HostOptions = HostOptions()
    pairs: tuple[DeclaredPair, ...] = ()


class DeclaredOutput(NamedTuple):
    path: str
    files: Patterns
    language: OutputLanguage
    namespace: str
    targets: tuple[Target, ...]
    variant: str | None
    pipeline_layouts: bool


class WrittenCommand(NamedTuple):
    """A command line as the file has it: without the shader, and with `{a,b}` not expanded."""

    arguments: tuple[str, ...]
    line: int


class Group(NamedTuple):
    """One `[[shaders]]` table. What it leaves as None or empty comes from the other groups."""

    files: Patterns
    commands: tuple[WrittenCommand, ...] | None
    additions: tuple[Addition, ...]  # one for each variant that its `{a,b}` make
    variant_sets: tuple[str, ...]
    severities: Severities
    excluded: bool | None
    pipeline_layout: PipelineLayout | None


class Project(NamedTuple):
    """The default is what holds where there is no `bindlens.toml`."""

    path: str = ""
    exclude: Patterns = Patterns((), "")
    settings: Settings = Settings()  # for shaders that have no command line
    common: Addition = Addition()  # for every shader
    groups: tuple[Group, ...] = ()
    patterns: tuple[tuple[str, int], ...] = ()  # that select files for a group, with their lines
    variant_sets: Mapping[str, tuple[Addition, ...]] = MappingProxyType({})
    pipelines: tuple[DeclaredPipeline, ...] = ()
    device: checks.Device = checks.Device()
    severities: Severities = MappingProxyType({})
    host: HostSettings = HostSettings()
    outputs: tuple[DeclaredOutput, ...] = ()
    styles: Mapping[OutputLanguage, Style] = MappingProxyType({})

    def describes(self, path: str) -> bool:
        """Whether it gives a file's command lines, and does not only add to them."""
        return bool(self._commands(path))

    def templates(self, path: str) -> Iterator[CommandTemplate]:
        folder = os.path.dirname(self.path)
        for command in self._commands(path):
            for variant, arguments in variants(command.arguments):
                words = with_file(arguments, path)
                yield CommandTemplate(words, folder, self.path, variant, line=command.line)

    def additions(self, path: str, last: Addition) -> list[Addition]:
        """What every matching group adds, and then `last`, for each variant that they make."""
        choices: dict[int | str, Sequence[Addition]] = {}  # a set counts once, whoever names it
        for number, group in enumerate(self._groups(path)):
            choices[number] = group.additions
            choices |= {name: self.variant_sets[name] for name in group.variant_sets}
        return combinations([[self.common], *choices.values(), [last]])

    def named_files(self) -> Iterator[tuple[str, str, int]]:
        """The path, the written name and the line of each file that it names."""
        for stage in (stage for pipeline in self.pipelines for stage in pipeline.stages):
            yield stage.path, stage.written, stage.line
        for pair in self.host.pairs:
            for path in filter(None, (pair.host, pair.shader)):
                yield path, os.path.basename(path), pair.line
        for words, line in (command for group in self.groups for command in group.commands or ()):
            for name in (word[1:] for word in words if word.startswith("@") and "{" not in word):
                yield absolute(name, os.path.dirname(self.path)), name, line

    def device_for(self, path: str) -> checks.Device:
        """With the pipeline layout of the last matching group that has one."""
        for group in self.groups[::-1]:
            if group.pipeline_layout and group.files.matches(path):
                return replace(self.device, pipeline_layout=group.pipeline_layout)
        return self.device

    def severities_in(self, path: str) -> Severities:
        """For the findings that lie in a file, which may be a header."""
        if self.excludes_wholly(path):
            return dict.fromkeys(checks.RULES)
        levels = (self.severities, *(group.severities for group in self._groups(path)))
        return {rule: severity for table in levels for rule, severity in table.items()}

    def excludes_wholly(self, path: str) -> bool:
        """Whether a group says `exclude = true`, which also holds if the file is named or open."""
        groups = (group for group in self.groups[::-1] if group.excluded is not None)
        return next((bool(one.excluded) for one in groups if one.files.matches(path)), False)

    def _commands(self, path: str) -> tuple[WrittenCommand, ...]:
        """From the last group that has any, so that special cases can follow a general one."""
        groups = (group for group in self.groups[::-1] if group.commands is not None)
        return next((one.commands or () for one in groups if one.files.matches(path)), ())

    def _groups(self, path: str) -> Iterator[Group]:
        return (group for group in self.groups if group.files.matches(path))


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
