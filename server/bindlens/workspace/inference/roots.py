"""Finds the folders that a shader's includes and imports are relative to."""

import os
from collections.abc import Iterable, Iterator

from bindlens.program.model import Program
from bindlens.source.expansion import TroubleKind
from bindlens.source.files import Files
from bindlens.syntax.clues import module_file
from bindlens.workspace.tree import Tree


def missing_names(program: Program) -> Iterator[tuple[str, str]]:
    """Each file that was not found, and the file that asked for it."""
    for trouble in program.troubles:
        if trouble.kind is TroubleKind.MISSING_INCLUDE:
            yield trouble.name, trouble.location.path
        elif trouble.kind is TroubleKind.MISSING_MODULE:
            yield module_file(trouble.name), trouble.location.path


def roots_for(
    wanted: Iterable[tuple[str, str]], known: Iterable[str], files: Files, tree: Tree
) -> tuple[str, ...]:
    """`known`, and the folders that hold the `wanted` files.

    They are in one order, so that shaders with the same roots share their parsed headers.
    """
    roots = list(known)
    for name, includer in wanted:
        # Slang reads `a_b` as `a-b` too.
        for spelling in (name, name.replace("_", "-")) if name.endswith(".slang") else (name,):
            if files.find(spelling, [os.path.dirname(includer), *roots]):
                break
            if root := _root_for(spelling, includer, files, tree):
                roots.append(root)
    return tuple(sorted(set(roots), key=lambda root: (-len(root), root)))


def _root_for(name: str, includer: str, files: Files, tree: Tree) -> str | None:
    """The folder that holds a file: one above its includer, or else the only nearest one."""
    if not os.path.isabs(includer) or os.path.isabs(name):
        return None
    for folder in tree.folders_above(includer):
        if files.find(name, [folder]):
            return folder
    matches = tree.ending_with(name, tree.root_of(includer))
    nearness = {path: len(os.path.commonpath([path, includer])) for path in matches}
    most = max(nearness.values(), default=0)
    nearest = [path for path in matches if nearness[path] == most]
    if len(nearest) != 1:
        return None
    depth = os.path.normpath(name.replace("\\", "/")).count(os.sep) + 1
    return os.path.normpath(os.path.join(nearest[0], *[os.pardir] * depth))
