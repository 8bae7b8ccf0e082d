"""Finds the folders that a shader's includes and imports are relative to."""

import os
import re

from bindlens.program.model import Program
from bindlens.source.expansion import TroubleKind
from bindlens.source.files import Files
from bindlens.workspace.inference.clues import module_file
from bindlens.workspace.tree import Tree

_NAME = re.compile(r"`([^`]+)`")


def missing_roots(program: Program, files: Files, tree: Tree) -> list[str]:
    """The folders in which the includes and modules that were not found do exist."""
    roots: list[str] = []
    for trouble in program.troubles:
        is_module = trouble.kind is TroubleKind.MISSING_MODULE
        written = _NAME.search(trouble.cause)
        if written and (is_module or trouble.kind is TroubleKind.MISSING_INCLUDE):
            name = module_file(written[1]) if is_module else written[1]
            for spelling in (name, name.replace("_", "-")) if is_module else (name,):
                if files.find(spelling, roots):
                    break
                if root := root_for(spelling, trouble.location.path, files, tree):
                    roots.append(root)
    return roots


def root_for(name: str, includer: str, files: Files, tree: Tree) -> str | None:
    """A folder above the includer, else the nearest one. None if several are as near."""
    if not os.path.isabs(includer) or os.path.isabs(name):
        return None
    for folder in tree.folders_above(includer):
        if files.find(name, [folder]):
            return folder
    matches = tree.ending_with(name, tree.root_of(includer))
    nearness = {path: len(os.path.commonpath([path, includer])) for path in matches}
    nearest = [path for path in matches if nearness[path] == max(nearness.values())]
    if len(nearest) != 1:
        return None
    depth = os.path.normpath(name.replace("\\", "/")).count(os.sep) + 1
    return os.path.normpath(os.path.join(nearest[0], *[os.pardir] * depth))
