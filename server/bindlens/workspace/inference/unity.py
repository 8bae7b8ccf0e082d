"""What a compute shader for Unity says of its own command lines: its kernels and its keywords."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from bindlens import limits
from bindlens.caches import cached_on_owner
from bindlens.invocation import Compiler, Entry, Stage, Target
from bindlens.source.files import Files, Unreadable
from bindlens.source.scan import Scan
from bindlens.source.text import Text
from bindlens.workspace.configuration.templates import PartialCommand
from bindlens.workspace.inference.names import extension
from bindlens.workspace.model import Settings
from bindlens.workspace.tree import Tree, ancestors

_PRAGMA = re.compile(
    r"^[ \t]*#[ \t]*pragma[ \t]+(kernel|multi_compile|shader_feature)\w*[ \t]+(\w.*)", re.MULTILINE
)
_DEFINE = re.compile(r"[A-Za-z_]\w*(?:=.*)?", re.ASCII)
_PACKAGE_NAME = re.compile(r'"name"\s*:\s*"([\w.-]+)"')
_PACKAGE_FOLDERS = ("Packages", os.path.join("Library", "PackageCache"))


class Pragmas(NamedTuple):
    kernels: tuple[tuple[str, tuple[str, ...]], ...] = ()  # each name, with its defines
    choices: tuple[tuple[str, ...], ...] = ()  # sets of keywords of which one is always on
    switches: tuple[str, ...] = ()  # the keywords of the sets that may all be off


@cached_on_owner
def pragmas(text: Text) -> Pragmas:
    if extension(text.path) != "compute":
        return Pragmas()
    kernels: dict[str, tuple[str, ...]] = {}
    choices, switches = [], []
    for kind, rest in _PRAGMA.findall(Scan(text).code):
        words = [word for word in rest.split() if _DEFINE.fullmatch(word)]
        keywords = [word for word in words if word.strip("_")]
        if kind == "kernel":
            kernels |= {name: tuple(words[1:]) for name in words[:1]}
        elif keywords == words and (len(words) > 1 or kind == "multi_compile"):
            choices += [tuple(words)] if words else []
        else:
            switches += keywords
    return Pragmas(tuple(kernels.items()), tuple(choices), tuple(switches))


def with_kernels(
    partial: PartialCommand, path: str, files: Files, tree: Tree
) -> list[PartialCommand]:
    """One for each kernel; and then again for each keyword that takes the place of a default."""
    found = pragmas(files.read(path))
    known = _package(path, files) | _project(path, tree) | partial.settings
    variants = (
        PartialCommand(
            Settings((*keywords, *defines), known.include_paths, known.include_aliases)
            | Settings(known.defines, targets=(Target.D3D11,), origins=known.origins),
            Entry(name, Stage.COMPUTE),
            arguments=partial.arguments,
            variant=f"{partial.variant} {variant}".strip(),
            compiler=Compiler.FXC,
        )
        for variant, keywords in _keyword_sets(found.choices)
        for name, defines in found.kernels
    )
    return list(islice(variants, limits.VARIANTS))


def _keyword_sets(choices: Sequence[Sequence[str]]) -> Iterator[tuple[str, list[str]]]:
    """The defaults, which are the first of each set, and then one other keyword at a time."""
    defaults = [choice[0] for choice in choices]
    yield " ".join(choice[0] for choice in choices if len(choice) > 1), defaults
    for at, choice in enumerate(choices):
        for keyword in choice[1:]:
            yield keyword, [*defaults[:at], keyword, *defaults[at + 1 :]]


def _package(path: str, files: Files) -> Settings:
    """A package includes its own files as `Packages/NAME`, wherever it is kept."""
    for folder in ancestors(path) if os.path.isabs(path) else ():
        if manifest := files.find("package.json", (folder,)):
            with suppress(Unreadable):
                if name := _PACKAGE_NAME.search(files.read(manifest).content):
                    return Settings(include_aliases=((f"Packages/{name[1]}", folder),))
    return Settings()


def _project(path: str, tree: Tree) -> Settings:
    """Includes start at the project, and `Packages/NAME` is wherever Unity keeps that package."""
    above = ancestors(path) if os.path.isabs(path) else ()
    root = next((one for one in above if tree.listing(one).get("Assets")), None)
    if root is None:
        return Settings()
    aliases = (
        (f"Packages/{name.partition('@')[0]}", os.path.join(root, folder, name))
        for folder in _PACKAGE_FOLDERS
        if os.path.isdir(os.path.join(root, folder))
        for name, is_folder in sorted(tree.listing(os.path.join(root, folder)).items())
        if is_folder
    )
    return Settings(include_paths=(root,), include_aliases=tuple(aliases))
