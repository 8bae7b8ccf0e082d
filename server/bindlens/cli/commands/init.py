"""`bindlens init`: writes down what could not be inferred, for the user to settle.

Whatever was inferred stays out of the file, so that it goes on following the build.
"""

import os
import textwrap
from argparse import Namespace
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from itertools import filterfalse
from typing import NamedTuple

from bindlens.cli import parallel
from bindlens.cli.selection import Setup
from bindlens.cli.terminal import Failure, counted, relative, show
from bindlens.doubts import DoubtKind
from bindlens.invocation import Compiler, Target
from bindlens.source.expansion import TroubleKind
from bindlens.workspace import Settings
from bindlens.workspace.configuration import PROJECT_FILE
from bindlens.workspace.configuration.project import VERSION
from bindlens.workspace.tree import project_root

_WIDTH = 100
_NOT_FOUND = (TroubleKind.MISSING_INCLUDE, TroubleKind.MISSING_MODULE)


class _Unsettled(NamedTuple):
    """What is not known about one shader."""

    read: frozenset[str]
    guessed_targets: frozenset[Target]  # empty if it has a command line
    switches: frozenset[str]
    undefined: frozenset[str]  # macros that a number needs
    not_found: frozenset[str]  # includes and modules
    flags: frozenset[tuple[Compiler, str]]  # that the build may pass, each with its place


class _Reader:
    def __init__(self, setup: Setup) -> None:
        self._setup, self.workspace = setup, setup.workspace()

    def __reduce__(self) -> tuple[type["_Reader"], tuple[Setup]]:
        """A worker that is not forked makes its own workspace."""
        return _Reader, (self._setup,)

    def __call__(self, path: str) -> _Unsettled:
        report = self.workspace.own_report(path)
        views = [view for view in report.views if view.command.checked]
        doubts = [(view.layout.invocation, one) for view in views for one in view.layout.doubts]
        troubles = [trouble for view in views for trouble in view.layout.troubles]
        return _Unsettled(
            frozenset(report.texts),
            frozenset(view.layout.invocation.target for view in views if not view.command.source),
            frozenset(one.name for _, one in doubts if one.kind is DoubtKind.SWITCH),
            frozenset(one.name for _, one in doubts if one.kind is DoubtKind.UNDEFINED),
            frozenset(trouble.name for trouble in troubles if trouble.kind in _NOT_FOUND),
            frozenset(
                (invocation.compiler, f"{one.name} ({one.detail})")
                for invocation, one in doubts
                if one.kind is DoubtKind.UNCERTAIN_FLAG
            ),
        )


def run(options: Namespace) -> int:
    folder = os.path.abspath(options.folder)
    path = os.path.join(folder, PROJECT_FILE)
    if not os.path.isdir(folder):
        raise Failure(f"`{options.folder}` is not a folder")
    if os.path.lexists(path):
        raise Failure(f"`{relative(path)}` already exists")
    reader = _Reader(Setup((project_root(folder),), Settings()))
    shaders = filterfalse(reader.workspace.looks_included, reader.workspace.shaders_in(folder))
    results = parallel.run("Reading", reader, sorted(shaders)).values()
    sections = [list(section(results)) for section in (_targets, _macros, _folders, _flags)]
    lines = [
        "# What bindlens could not infer. To settle a point, fill in its key and remove the `#`.",
        f"version = {VERSION}",
        *(line for section in sections if section for line in ("", *section)),
    ]
    try:
        with open(path, "x", encoding="utf-8") as file:
            file.writelines(f"{line}\n" for line in lines)
    except OSError as error:
        raise Failure(f"`{relative(path)}` cannot be written: {error.strerror}") from None
    state = "Its comments say what is left open" if any(sections) else "Nothing is left open"
    show([[f"Wrote {relative(path)}, for {counted(len(results), 'shader')}. {state}."]])
    return 0


def _targets(shaders: Collection[_Unsettled]) -> Iterator[str]:
    counts = Counter(target for shader in shaders for target in shader.guessed_targets)
    if targets := sorted(counts):
        checked = " and ".join(f"{counts[target]} for {target.label}" for target in targets)
        yield f"# Of the shaders that have no command line, bindlens checks {checked}."
        names = ", ".join(f'"{target}"' for target in targets)
        yield f"# targets = [{names}]"


def _macros(shaders: Collection[_Unsettled]) -> Iterator[str]:
    switches = _commonest(shader.switches for shader in shaders)
    undefined = _commonest(shader.undefined.difference(switches) for shader in shaders)
    yield from _listed("Open switches that move a slot or an offset", switches, lines=5)
    yield from _listed("Names that a slot or an offset needs, and nothing defines", undefined)
    if switches or undefined:
        yield '# defines = []  # as in "NAME=1"'


def _folders(shaders: Collection[_Unsettled]) -> Iterator[str]:
    if names := _commonest(shader.not_found for shader in shaders):
        yield from _listed("Includes and modules that were not found", names)
        yield "# include-paths = []"


def _flags(shaders: Collection[_Unsettled]) -> Iterator[str]:
    """The group comes last, since every key below its header belongs to it."""
    if flags := _commonest({flag for _, flag in shader.flags} for shader in shaders):
        yield from _listed("Flags that the build may pass, or whose values it computes", flags)
        yield from ("# [[shaders]]", '# files = ["*"]')
        compilers = {compiler for shader in shaders for compiler, _ in shader.flags}
        yield "# flags = { " + ", ".join(f'{name} = ""' for name in sorted(compilers)) + " }"


def _commonest(groups: Iterable[Iterable[str]]) -> list[str]:
    counts = Counter(name for group in groups for name in group)
    return sorted(counts, key=lambda name: (-counts[name], name))


def _listed(title: str, names: Collection[str], lines: int = 2) -> Iterator[str]:
    """A comment with the title, and as many of the names as fit in so many lines."""
    if names:
        yield f"# {title} ({len(names)}, the commonest first):"
        # A TOML comment may hold neither control characters nor bytes that are not UTF-8.
        text = "".join(char if char.isprintable() else "?" for char in ", ".join(names))
        for line in textwrap.wrap(
            text, _WIDTH - 4, max_lines=lines, placeholder=" ...", break_on_hyphens=False
        ):
            yield f"#   {line}"
