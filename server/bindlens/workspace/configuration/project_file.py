"""Reads `bindlens.toml`, and checks what its schema cannot express."""

import os
from collections.abc import Iterator, Mapping, Sequence

import msgspec
from msgspec import UNSET

from bindlens import checks, compilers
from bindlens.compilers.options import absolute
from bindlens.findings import Severity
from bindlens.invocation import CommandError, FlagOrigin
from bindlens.source.text import Text
from bindlens.workspace.configuration import schema
from bindlens.workspace.configuration.mistakes import Mistake, suggestion
from bindlens.workspace.configuration.patterns import Patterns
from bindlens.workspace.configuration.project import (
    VERSION,
    DeclaredPipeline,
    Group,
    PipelineStage,
    Project,
    WrittenCommand,
    with_file,
)
from bindlens.workspace.configuration.shell import split_command
from bindlens.workspace.configuration.templates import variants
from bindlens.workspace.configuration.toml_document import Document, Keys
from bindlens.workspace.model import Settings


class Reader:
    """Each method takes a value, and the keys that lead to it in case it has a mistake."""

    def __init__(self, text: Text, mistakes: list[Mistake]) -> None:
        self._document = Document(text)
        self._mistakes = mistakes
        self._path, self._folder = text.path, os.path.dirname(text.path)

    def project(self) -> Project:
        self._check_version()
        top = self._document.convert(schema.ProjectFile, self._mistakes)
        limits = msgspec.structs.asdict(top.device).items()
        return Project(
            path=self._path,
            exclude=self._patterns(top.exclude, ("exclude",)),
            settings=self._settings(top, ()) | Settings(targets=top.targets),
            groups=tuple(self._group(one, ("shaders", n)) for n, one in enumerate(top.shaders)),
            pipelines=tuple(
                self._pipeline(one, ("pipelines", n)) for n, one in enumerate(top.pipelines)
            ),
            device=checks.Device(**{name: limit for name, limit in limits if limit is not UNSET}),
            severities=self._severities(top.rules, ("rules",)),
        )

    def _check_version(self) -> None:
        """This comes first, since a later version may have any keys."""
        if (version := self._document.values.get("version")) is None:
            raise Mistake(f"start this file with `version = {VERSION}`")
        if type(version) is not int or version != VERSION:
            message = f"this bindlens reads version {VERSION} of the format, not {version!r}"
            raise self._document.mistake(("version",), message)

    def _settings(self, table: schema.ProjectFile, keys: Keys) -> Settings:
        folders = tuple(absolute(path, self._folder) for path in table.include_paths)
        origins = (
            *self._origins("-D", table.defines, (*keys, "defines")),
            *self._origins("-I", folders, (*keys, "include-paths")),
        )
        return Settings(table.defines, folders, origins=origins)

    def _origins(self, flag: str, values: Sequence[str], keys: Keys) -> Iterator[FlagOrigin]:
        for n, value in enumerate(values):
            yield FlagOrigin(flag + value, self._path, self._document.line((*keys, n)))

    def _patterns(self, written: Sequence[str], keys: Keys) -> Patterns:
        lines = [line.replace("\\", "/") for line in written]
        for n, line in enumerate(lines):
            if line.startswith("../"):
                message = "a pattern cannot reach above this file's folder"
                raise self._document.mistake((*keys, n), message)
        try:
            return Patterns([ln[1:] if ln.startswith("./") else ln for ln in lines], self._folder)
        except ValueError as error:
            raise self._document.mistake(keys, str(error)) from None

    def _group(self, table: schema.Shaders, keys: Keys) -> Group:
        commands = (
            self._command(line, (*keys, "commands", n)) for n, line in enumerate(table.commands)
        )
        return Group(self._patterns(table.files, (*keys, "files")), tuple(commands))

    def _command(self, line: str, keys: Keys) -> WrittenCommand:
        try:
            arguments = tuple(split_command(line))
            _, first = next(variants(arguments))
            if not any(word.startswith("@") for word in first):
                compilers.parse_command(with_file(first, "shader.frag"), self._folder)
        except CommandError as error:
            raise self._document.mistake(keys, str(error)) from None
        return WrittenCommand(arguments, self._document.line(keys))

    def _pipeline(self, table: schema.Pipeline, keys: Keys) -> DeclaredPipeline:
        stages = []
        for n, written in enumerate(table.stages):
            file, colon, entry = written.rpartition(":")
            named = bool(colon) and entry.isidentifier()
            path = absolute(file if named else written, self._folder)
            stages.append(PipelineStage(path, entry if named else None))
            if not os.path.isfile(path):
                self._warn((*keys, "stages", n), f"`{written}` was not found")
        return DeclaredPipeline(table.name or " + ".join(table.stages), tuple(stages))

    def _severities(self, levels: Mapping[str, str], keys: Keys) -> dict[str, Severity | None]:
        for rule in levels:
            if rule not in checks.RULES:
                message = f"`{rule}` is no rule{suggestion(rule, checks.RULES)}"
                raise self._document.mistake((*keys, rule), message)
        return {rule: None if level == "off" else Severity(level) for rule, level in levels.items()}

    def _warn(self, keys: Keys, message: str) -> None:
        self._mistakes.append(self._document.mistake(keys, message))
