"""`bindlens init`: writes down what is guessed, for the user to correct."""

import json
import os
import re
import shlex
from argparse import Namespace
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import filterfalse
from pathlib import Path
from typing import NamedTuple

from bindlens.cli import parallel
from bindlens.cli.selection import Setup
from bindlens.cli.terminal import Failure, counted, relative, show
from bindlens.workspace import Settings
from bindlens.workspace.configuration import PROJECT_FILE
from bindlens.workspace.configuration.project import VERSION
from bindlens.workspace.inference.dialects import DIALECTS
from bindlens.workspace.tree import project_root

_SHARED_ROOTS = 4  # so few are one project's, and may be given to all of its shaders
_HEAD = f"""\
# How this project's shaders are compiled. The commands below are guesses: give them
# the flags of your build, above all -D, -I and the -fvk-* options. They are never run.
version = {VERSION}
"""
_TAIL = """
# Variants are written as in "dxc -D SHADOWS={0,1}".

# Stages that run together:
# [[pipelines]]
# name = "forward"
# stages = ["shaders/mesh.hlsl:vertexMain", "shaders/lit.hlsl:pixelMain"]

# The limits of the smallest device that you support:
# [device]
# push-constant-bytes = 256

# "error", "warning", "info", "hint" or "off"; `bindlens explain` lists the rules.
# [rules]
# hidden-binding = "off"
"""


class _Build(NamedTuple):
    commands: tuple[str, ...]  # without include folders
    roots: tuple[str, ...]


class _Guessed(NamedTuple):
    build: _Build | None  # None: configured elsewhere, or not built for any target
    read: frozenset[str]


class _Guesser:
    def __init__(self, setup: Setup) -> None:
        self._setup, self.workspace = setup, setup.workspace()

    def __reduce__(self) -> tuple[type["_Guesser"], tuple[Setup]]:
        return _Guesser, (self._setup,)

    def __call__(self, path: str) -> _Guessed:
        report = self.workspace.own_report(path)
        guessed = [one.invocation for one in report.commands if one.checked and not one.source]
        if not guessed:
            return _Guessed(None, frozenset(report.texts))
        lines = (f"{one.compiler} {DIALECTS[one.compiler].targets[one.target]}" for one in guessed)
        build = _Build(tuple(dict.fromkeys(map(str.strip, lines))), guessed[0].include_paths)
        return _Guessed(build, frozenset(report.texts))


def run(options: Namespace) -> int:
    folder = os.path.abspath(options.folder)
    path = os.path.join(folder, PROJECT_FILE)
    if not os.path.isdir(folder):
        raise Failure(f"`{options.folder}` is not a folder")
    if os.path.lexists(path):
        raise Failure(f"`{relative(path)}` already exists")
    guesser = _Guesser(Setup((project_root(folder),), Settings()))
    shaders = filterfalse(guesser.workspace.looks_included, guesser.workspace.shaders_in(folder))
    results = parallel.run_on_files("Reading", guesser, sorted(shaders), guesser.workspace)
    builds = _with_shared_roots({shader: result.build for shader, result in results.items()})
    try:
        with open(path, "x", encoding="utf-8") as file:
            file.write("".join((_HEAD, *_sections(builds, folder), _TAIL)))
    except OSError as error:
        raise Failure(f"`{relative(path)}` cannot be written: {error.strerror}") from None
    described = counted(sum(map(bool, builds.values())), "shader")
    show(
        [[f"Wrote {relative(path)}, for {described}. Its commands are guesses: please read them."]]
    )
    return 0


def _with_shared_roots(builds: Mapping[str, _Build | None]) -> dict[str, _Build | None]:
    roots = sorted({root for build in builds.values() if build for root in build.roots})
    if len(roots) > _SHARED_ROOTS:
        return dict(builds)
    shared = tuple(sorted(roots, key=len, reverse=True))
    return {shader: build and build._replace(roots=shared) for shader, build in builds.items()}


def _sections(builds: Mapping[str, _Build | None], folder: str) -> Iterator[str]:
    by_extension: dict[str, dict[tuple[str, ...], _Build | None]] = defaultdict(dict)
    for shader, build in builds.items():
        parts = Path(shader).relative_to(folder).parts
        by_extension[os.path.splitext(shader)[1]][tuple(map(_literal, parts))] = build
    patterns = defaultdict(list)
    for extension, shaders in sorted(by_extension.items()):
        for build, pattern in _cover(shaders, _literal(extension), 0):
            patterns[build].append(pattern)
    for build, listed in patterns.items():
        if build:
            roots = [os.path.relpath(root, folder).replace(os.sep, "/") for root in build.roots]
            flags = "".join(f" -I {shlex.quote(root)}" for root in roots)
            commands = [command + flags for command in build.commands]
            yield f"\n[[shaders]]\nfiles = {_array(listed)}\ncommands = {_array(commands)}\n"


def _cover(
    shaders: Mapping[tuple[str, ...], _Build | None], extension: str, depth: int
) -> Iterator[tuple[_Build | None, str]]:
    """Patterns for shaders whose paths agree in `depth` parts: one, if they are built alike."""
    first = next(iter(shaders))
    if len(set(shaders.values())) == 1:
        shared = os.path.commonpath([os.path.join(os.curdir, *parts[:-1]) for parts in shaders])
        pattern = Path(shared, "**", f"*{extension}").as_posix()
        yield shaders[first], "/" + "/".join(first) if len(first) == depth else pattern
        return
    below: dict[str, dict[tuple[str, ...], _Build | None]] = defaultdict(dict)
    for parts, build in shaders.items():
        below[parts[depth]][parts] = build
    for group in below.values():
        yield from _cover(group, extension, depth + 1)


def _literal(name: str) -> str:
    """As a pattern that matches itself, also if it has bytes that TOML cannot hold."""
    return re.sub(r"^[!#]|[\[\]*\\\udc80-\udcff]", "?", name)


def _array(items: Sequence[str]) -> str:
    quoted = [json.dumps(item, ensure_ascii=False) for item in items]
    if len(line := ", ".join(quoted)) < 80:
        return f"[{line}]"
    return "[\n" + "".join(f"    {item},\n" for item in quoted) + "]"
