"""What the command line asks about: paths, one compiler run, or a database of them."""

import os
from argparse import Namespace
from typing import NamedTuple

from bindlens import compilers
from bindlens.cli.terminal import Failure, relative
from bindlens.invocation import CommandError, Invocation, Target
from bindlens.source.files import Files
from bindlens.source.store import Store, as_stored
from bindlens.source.text import Text
from bindlens.workspace import Settings, Workspace
from bindlens.workspace.configuration import compile_commands, response_files
from bindlens.workspace.configuration.mistakes import Mistake
from bindlens.workspace.tree import project_root

NO_SHADER = "this is not a shader, and no shader includes it"
UNLISTED = "this folder may not be read; allow that, or `exclude` it in bindlens.toml"

Row = compile_commands.Row


class Setup(NamedTuple):
    """All that is needed to make a workspace, in this process or in a worker."""

    roots: tuple[str, ...]
    settings: Settings

    def workspace(self, store: Store | None = None) -> Workspace:
        workspace = Workspace(self.roots, store=store)
        workspace.set_settings(self.settings)
        return workspace


def absolute(path: str) -> str:
    """A path that the user typed, in the letter case that the disk has."""
    return as_stored(os.path.abspath(path))


def setup(options: Namespace) -> Setup:
    named = [path for path in getattr(options, "paths", ()) if os.path.isdir(path)]
    folders = [absolute(folder) for folder in (os.curdir, *named)]
    settings = Settings(
        defines=tuple(options.defines),
        include_paths=tuple(map(absolute, options.include_paths)),
        targets=tuple(map(Target, options.targets)),
        overrides=True,
    )
    return Setup(tuple(dict.fromkeys(map(project_root, folders))), settings)


def runs(options: Namespace) -> list[Row] | None:
    """The compiler runs that were asked for, or None if paths were given instead."""
    sources = (options.paths, options.compile_commands, options.command_line is not None)
    if sum(map(bool, sources)) > 1:
        raise Failure("give paths, --compile-commands or a command line after `--`, not several")
    if options.command_line is None and not options.compile_commands:
        return None
    if options.defines or options.include_paths or options.targets:
        raise Failure("-D, -I and --target do not change a command line; put them in it")
    if getattr(options, "variant", None) or getattr(options, "includer", None):
        raise Failure("--variant and --includer choose among a file's commands; give a path")
    if options.command_line is not None:
        return [Row(_invocation(options.command_line), for_shader=True)]
    return _database(absolute(options.compile_commands))


def files(options: Namespace, workspace: Workspace) -> list[str]:
    """The files that were named, and the shaders in the folders that were."""
    found: list[str] = []
    for written in options.paths or [os.curdir]:
        path = absolute(written)
        if not os.path.exists(path):
            raise Failure(f"`{written}` was not found")
        found += sorted(workspace.shaders_in(path)) if os.path.isdir(path) else [path]
    return list(dict.fromkeys(found))


def unlisted_folders(workspace: Workspace) -> list[str]:
    """The folders that `files` could not search. Ask before anything else has searched."""
    return sorted(filter(os.path.lexists, workspace.unlisted_folders()))


def named(options: Namespace, rows: list[Row] | None) -> list[str]:
    """The files and folders that the command line itself names."""
    if rows and options.command_line and isinstance(invocation := rows[0].result, Invocation):
        return list(invocation.files)
    return [absolute(path) for path in options.paths or [os.curdir]]


def _invocation(arguments: list[str]) -> Invocation:
    try:
        words, _ = response_files.expand(arguments, absolute(os.curdir), Files().read)
        invocation = compilers.parse_command(words, absolute(os.curdir))
    except CommandError as error:
        raise Failure(str(error)) from None
    for path in invocation.files:
        if not os.path.exists(path):
            raise Failure(f"`{relative(path)}` was not found")
    return invocation


def _database(path: str) -> list[Row]:
    """The workspace cannot read it, since it may be a pipe or larger than a shader may be."""
    try:
        with open(path, encoding="utf-8-sig", errors="surrogateescape") as file:
            return list(compile_commands.rows(Text(path, file.read()), Files().read))
    except OSError as error:
        raise Failure(f"`{relative(path)}` cannot be read: {error.strerror}") from None
    except Mistake as mistake:
        raise Failure(f"{relative(path)}:{mistake.line + 1}: {mistake}") from None
