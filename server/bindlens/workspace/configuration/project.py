"""`bindlens.toml`. `bindlens.schema.json`, beside this file, describes the same format."""

import os
from collections.abc import Iterator, Mapping
from dataclasses import fields
from types import MappingProxyType
from typing import NamedTuple

from bindlens import checks, compilers
from bindlens.compilers.options import absolute
from bindlens.findings import Severity
from bindlens.invocation import CommandError, Target
from bindlens.source.text import Text
from bindlens.workspace.configuration.mistakes import Mistake
from bindlens.workspace.configuration.patterns import Patterns
from bindlens.workspace.configuration.shell import split_command
from bindlens.workspace.configuration.templates import CommandTemplate, variants
from bindlens.workspace.configuration.toml_tables import Table, decode, suggestion
from bindlens.workspace.model import Settings

VERSION = 1
_KEYS = (
    *("version", "exclude", "defines", "include-paths", "targets"),
    *("shaders", "pipelines", "device", "rules"),
)
_DEVICE_KEYS = {limit.name.replace("_", "-"): limit.name for limit in fields(checks.Device)}
_LEVELS: dict[str, Severity | None] = {**{level.value: level for level in Severity}, "off": None}
_FILE = "{file}"


class PipelineStage(NamedTuple):
    path: str
    entry: str | None


class DeclaredPipeline(NamedTuple):
    name: str
    stages: tuple[PipelineStage, ...]


class _Group(NamedTuple):
    files: Patterns
    commands: tuple[tuple[str, ...], ...]


class Project(NamedTuple):
    """The default is what holds where there is no `bindlens.toml`."""

    path: str = ""
    exclude: Patterns = Patterns((), "")
    settings: Settings = Settings()
    groups: tuple[_Group, ...] = ()
    pipelines: tuple[DeclaredPipeline, ...] = ()
    device: checks.Device = checks.Device()
    severities: Mapping[str, Severity | None] = MappingProxyType({})  # None is off

    def describes(self, path: str) -> bool:
        return any(group.files.verdict(path) for group in self.groups)

    def templates(self, path: str) -> Iterator[CommandTemplate]:
        """From the last group that matches, so that special cases can follow a general one."""
        group = next((group for group in self.groups[::-1] if group.files.verdict(path)), None)
        folder = os.path.dirname(self.path)
        for command in group.commands if group else ():
            for variant, arguments in variants(command):
                yield CommandTemplate(_with_file(arguments, path), folder, self.path, variant)


def read(text: Text, mistakes: list[Mistake]) -> Project:
    """Raises Mistake. Those that spoil nothing else are added to `mistakes` instead."""
    values, folder = decode(text), os.path.dirname(text.path)
    _check_version(Table(text, values, values))
    top = Table(text, values, _KEYS)
    return Project(
        path=text.path,
        exclude=_patterns(top, "exclude", folder),
        settings=_settings(top, folder),
        groups=tuple(_group(each, folder) for each in top.tables("shaders", ("files", "commands"))),
        pipelines=tuple(
            _pipeline(each, folder, mistakes)
            for each in top.tables("pipelines", ("name", "stages"))
        ),
        device=_device(top.table("device", _DEVICE_KEYS)),
        severities=_severities(top.table("rules", checks.RULES)) if "rules" in top else {},
    )


def _check_version(top: Table) -> None:
    if "version" not in top:
        raise Mistake(f"start this file with `version = {VERSION}`")
    if (version := top.get("version", int)) != VERSION:
        message = f"this bindlens reads version {VERSION} of the format, not {version}"
        raise top.mistake("version", message)


def _settings(top: Table, folder: str) -> Settings:
    known = [target.value for target in Target]
    for name in top.strings("targets"):
        if name not in known:
            raise top.mistake("targets", f"`{name}` is no target{suggestion(name, known)}", name)
    return Settings(
        defines=top.strings("defines"),
        include_paths=tuple(absolute(path, folder) for path in top.strings("include-paths")),
        targets=tuple(map(Target, top.strings("targets"))),
    )


def _patterns(table: Table, key: str, folder: str, *, required: bool = False) -> Patterns:
    written = table.strings(key, required=required)
    lines = [line.replace("\\", "/") for line in written]
    for line, item in zip(lines, written, strict=True):
        if line.startswith("../"):
            raise table.mistake(key, "a pattern cannot reach above this file's folder", item)
    try:
        return Patterns([line[1:] if line.startswith("./") else line for line in lines], folder)
    except ValueError as error:
        raise table.mistake(key, str(error)) from None


def _group(table: Table, folder: str) -> _Group:
    files = _patterns(table, "files", folder, required=True)
    commands = []
    for line in table.strings("commands", required=True):
        try:
            commands.append(tuple(split_command(line)))
            _, first = next(variants(commands[-1]))
            compilers.parse_command(_with_file(first, "shader.frag") if first else (), folder)
        except CommandError as error:
            raise table.mistake("commands", str(error), line) from None
    return _Group(files, tuple(commands))


def _with_file(arguments: tuple[str, ...], path: str) -> tuple[str, ...]:
    """By default the file goes first, since slangc's `-entry` looks in the file before it."""
    if _FILE in arguments:
        return tuple(path if argument == _FILE else argument for argument in arguments)
    return (arguments[0], path, *arguments[1:])


def _pipeline(table: Table, folder: str, mistakes: list[Mistake]) -> DeclaredPipeline:
    stages = []
    for written in table.strings("stages", required=True):
        file, colon, entry = written.rpartition(":")
        named = bool(colon) and entry.isidentifier()
        path = absolute(file if named else written, folder)
        stages.append(PipelineStage(path, entry if named else None))
        if not os.path.isfile(path):
            mistakes.append(table.mistake("stages", f"`{written}` was not found", written))
    name = table.get("name", str) or " + ".join(table.strings("stages"))
    return DeclaredPipeline(name, tuple(stages))


def _device(table: Table) -> checks.Device:
    for key in table:
        if table.get(key, int) < 1:
            raise table.mistake(key, f"`{key}` must be at least 1")
    return checks.Device(**{_DEVICE_KEYS[key]: table.get(key, int) for key in table})


def _severities(table: Table) -> dict[str, Severity | None]:
    for rule in table:
        if (level := table.get(rule, str)) not in _LEVELS:
            raise table.mistake(rule, f"`{level}` is no severity{suggestion(level, _LEVELS)}")
    return {rule: _LEVELS[table.get(rule, str)] for rule in table}
