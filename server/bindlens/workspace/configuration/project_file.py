"""Reads `bindlens.toml`, and checks what its schema cannot express."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise

import msgspec
from msgspec import UNSET

from bindlens import checks
from bindlens.checks.pipeline_layout import PipelineLayout
from bindlens.compilers.options import absolute
from bindlens.findings import Severity
from bindlens.invocation import CommandError, FlagOrigin
from bindlens.source.store import as_stored
from bindlens.source.text import Text
from bindlens.workspace.configuration import generate_table, host_table, layout_table, schema
from bindlens.workspace.configuration.additions import Addition, combinations
from bindlens.workspace.configuration.mistakes import Mistake, UnusedCommand, suggestion
from bindlens.workspace.configuration.patterns import Patterns
from bindlens.workspace.configuration.project import (
    VERSION,
    DeclaredPipeline,
    Group,
    PipelineStage,
    Project,
    WrittenCommand,
)
from bindlens.workspace.configuration.shell import split_command
from bindlens.workspace.configuration.slips import slips_in
from bindlens.workspace.configuration.templates import variants
from bindlens.workspace.configuration.toml_document import Document, Keys
from bindlens.workspace.model import Settings

_PATH_ARGUMENT = re.compile(r"([-/]I)(.+)")
# What a group's flags are tried on, since the real command is not known yet.
_BARE_COMMANDS = {
    "dxc": ("dxc", "-spirv"),
    "fxc": ("fxc",),
    "slangc": ("slangc", "-target", "spirv"),
    "glslang": ("glslang", "-V"),
    "glslc": ("glslc",),
}


class Reader:
    """Each method takes a value, and the keys that lead to it in case it has a mistake."""

    def __init__(self, text: Text, mistakes: list[Mistake]) -> None:
        self._document = Document(text)
        self._mistakes = mistakes
        self._path, self._folder = text.path, os.path.dirname(text.path)

    def project(self) -> Project:
        self._check_version()
        top = self._document.convert(schema.ProjectFile, self._mistakes)
        settings = self._settings(top.defines, top.include_paths, ())
        aliases = tuple((name, self._absolute(real)) for name, real in top.virtual_folders.items())
        sets = {name: self._variant_set(name, one) for name, one in top.variants.items()}
        return Project(
            path=self._path,
            exclude=self._patterns(top.exclude, ("exclude",)),
            settings=settings | Settings(targets=top.targets),
            common=Addition(Settings(include_aliases=aliases)),
            groups=tuple(
                self._group(one, ("shaders", n), sets) for n, one in enumerate(top.shaders)
            ),
            patterns=tuple(
                (_pattern(written), self._document.line(("shaders", n, "files", at)))
                for n, group in enumerate(top.shaders)
                for at, written in enumerate(group.files)
                if not written.startswith(("!", "#"))
            ),
            variant_sets=sets,
            pipelines=tuple(
                self._pipeline(one, ("pipelines", n)) for n, one in enumerate(top.pipelines)
            ),
            device=self._device(top),
            severities=self._severities(top.rules, ("rules",)),
            host=host_table.read(top.host, self._document, self._path),
            outputs=tuple(generate_table.outputs(top.generate, self._document, self._patterns)),
            styles=generate_table.styles(top.host, self._document),
        )

    def _check_version(self) -> None:
        """This comes first, since a later version may have any keys."""
        if (version := self._document.values.get("version")) is None:
            raise Mistake(f"start this file with `version = {VERSION}`")
        if type(version) is not int or version != VERSION:
            message = f"this bindlens reads version {VERSION} of the format, not {version!r}"
            raise self._document.mistake(("version",), message)

    def _device(self, top: schema.ProjectFile) -> checks.Device:
        limits = msgspec.structs.asdict(top.device).items()
        given = {name: limit for name, limit in limits if limit is not UNSET}
        return checks.Device(pipeline_layout=self._pipeline_layout(top, ()), **given)

    def _pipeline_layout(
        self, holder: schema.ProjectFile | schema.Shaders, keys: Keys
    ) -> PipelineLayout | None:
        if holder.pipeline_layout is UNSET:
            return None
        return layout_table.read(holder.pipeline_layout, self._document, (*keys, "pipeline-layout"))

    def _settings(self, defines: tuple[str, ...], paths: Sequence[str], keys: Keys) -> Settings:
        folders = tuple(map(self._absolute, paths))
        origins = (
            *self._origins("-D", defines, (*keys, "defines")),
            *self._origins("-I", folders, (*keys, "include-paths")),
        )
        return Settings(defines, folders, origins=origins)

    def _origins(self, flag: str, values: Sequence[str], keys: Keys) -> Iterator[FlagOrigin]:
        for n, value in enumerate(values):
            yield FlagOrigin(flag + value, self._path, self._document.line((*keys, n)))

    def _patterns(self, written: Sequence[str], keys: Keys) -> Patterns:
        lines = list(map(_pattern, written))
        for n, line in enumerate(lines):
            if line.startswith("../"):
                message = "a pattern cannot reach above this file's folder"
                raise self._document.mistake((*keys, n), message)
        try:
            return Patterns(lines, self._folder)
        except ValueError as error:
            raise self._document.mistake(keys, str(error)) from None

    def _group(
        self, table: schema.Shaders, keys: Keys, sets: Mapping[str, Sequence[Addition]]
    ) -> Group:
        if table == schema.Shaders(files=table.files):
            message = "`commands` is needed here, or another key that says what holds for `files`"
            raise self._document.mistake(keys, message)
        for n, name in enumerate(table.variants):
            if name not in sets:
                message = f"there is no `[variants.{name}]`{suggestion(name, sets)}"
                raise self._document.mistake((*keys, "variants", n), message)
        targets = Addition(Settings(targets=table.targets))
        return Group(
            files=self._patterns(table.files, (*keys, "files")),
            commands=None if table.commands is UNSET else self._commands(table.commands, keys),
            additions=tuple(one | targets for one in self._additions(table, keys)),
            variant_sets=table.variants,
            severities=self._severities(table.rules, (*keys, "rules")),
            excluded=None if table.exclude is UNSET else table.exclude,
            pipeline_layout=self._pipeline_layout(table, keys),
        )

    def _commands(self, lines: Sequence[str], group: Keys) -> tuple[WrittenCommand, ...]:
        places = [(*group, "commands", n) for n in range(len(lines))]
        return tuple(
            WrittenCommand(words, self._document.line(keys))
            for line, keys in zip(lines, places, strict=True)
            if (words := self._words(line, keys))
        )

    def _words(self, line: str, keys: Keys, start: tuple[str, ...] = ()) -> tuple[str, ...]:
        """Of a command line, or of flags that follow `start`. Empty if it cannot be read."""
        try:
            words = tuple(split_command(line))
            if start and any(word.startswith("@") for word in words):
                raise CommandError("a response file may stand in `commands`, but not in `flags`")
            slips = list(slips_in((*start, *words), self._folder))
        except CommandError as error:
            message = f"{error}, so it is not used"
            self._mistakes.append(UnusedCommand(message, self._document.line(keys)))
            return ()
        for flag, message, severity in slips:
            self._mistakes.append(Mistake(message, self._document.line(keys, flag), severity))
        return words

    def _variant_set(self, name: str, members: schema.VariantSet) -> tuple[Addition, ...]:
        additions = []
        for label, member in members.items():
            table = schema.Additions(defines=member) if isinstance(member, tuple) else member
            named = Addition(variant=f"{name}={label}")
            additions += [named | one for one in self._additions(table, ("variants", name, label))]
        return tuple(additions)

    def _additions(self, table: schema.Additions, keys: Keys) -> list[Addition]:
        """One for each variant that the table's `{a,b}` make."""
        try:
            choices = [
                [
                    Addition(self._settings(defines, table.include_paths, keys), variant=name)
                    for name, defines in variants(table.defines)
                ]
            ]
            for program, line in msgspec.structs.asdict(table.flags).items():
                choices += [self._flags(program, line, (*keys, "flags", program))] if line else []
            return combinations(choices)
        except CommandError as error:
            raise self._document.mistake(keys, str(error)) from None

    def _flags(self, program: str, line: str, keys: Keys) -> list[Addition]:
        additions = []
        for name, written in variants(self._words(line, keys, _BARE_COMMANDS[program])):
            words = list(self._with_absolute_paths(written))
            origin = FlagOrigin(" ".join(words), self._path, self._document.line(keys))
            arguments = tuple((program, word) for word in words)
            additions.append(Addition(Settings(origins=(origin,)), arguments, name))
        return additions

    def _with_absolute_paths(self, words: Sequence[str]) -> Iterator[str]:
        """The command that flags are added to may run in another folder."""
        for before, word in pairwise(("", *words)):
            if before in ("-I", "/I"):
                yield self._absolute(word)
            elif path := _PATH_ARGUMENT.fullmatch(word):
                yield path[1] + self._absolute(path[2])
            else:
                yield word

    def _pipeline(self, table: schema.Pipeline, keys: Keys) -> DeclaredPipeline:
        stages = []
        for n, written in enumerate(table.stages):
            file, colon, entry = written.rpartition(":")
            named = bool(colon) and entry.isidentifier()
            path = as_stored(self._absolute(file if named else written))
            line = self._document.line((*keys, "stages", n))
            stages.append(PipelineStage(path, entry if named else None, written, line))
        return DeclaredPipeline(table.name or " + ".join(table.stages), tuple(stages))

    def _severities(self, levels: Mapping[str, str], keys: Keys) -> dict[str, Severity | None]:
        for rule in levels:
            if rule not in checks.RULES:
                message = f"`{rule}` is no rule{suggestion(rule, checks.RULES)}"
                raise self._document.mistake((*keys, rule), message)
        return {rule: None if level == "off" else Severity(level) for rule, level in levels.items()}

    def _absolute(self, path: str) -> str:
        return absolute(path, self._folder)


def _pattern(written: str) -> str:
    """People write `.\\shaders` where a `.gitignore` has `/shaders`."""
    return re.sub(r"^\./", "/", written.replace("\\", "/"))
