"""Which shaders may read a file, judged by the text of their includes and imports alone."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import chain

from bindlens.source.files import Unreadable
from bindlens.workspace.inference.clues import clues
from bindlens.workspace.workspace import Workspace


class IncludeGraph:
    """It errs towards too many edges: conditions are ignored, and any namesake may be meant."""

    def __init__(self, shaders: Sequence[str], workspace: Workspace) -> None:
        self._shaders = dict.fromkeys(shaders)
        self._includes: dict[str, list[str]] = {}
        self._includers: dict[str, list[str]] = defaultdict(list)
        self._computing: list[str] = []  # These include what a macro names, so perhaps anything.
        pending = list(shaders)
        while pending:
            if (path := pending.pop()) not in self._includes:
                self._includes[path] = included = self._read(path, workspace)
                pending += included
                for other in included:
                    self._includers[other].append(path)

    def readers(self, path: str) -> list[str]:
        """In the order of their paths. A shader reads itself."""
        reached = _closure([path, *self._computing], self._includers.__getitem__)
        return sorted(reached & self._shaders.keys())

    def reach(self, shader: str) -> set[str]:
        """The shader, and all that it may include."""
        return _closure([shader], lambda path: self._includes.get(path, ()))

    def _read(self, path: str, workspace: Workspace) -> list[str]:
        try:
            found = clues(workspace.files.read(path))
        except Unreadable:
            return []
        if found.computes_an_include:
            self._computing.append(path)
        included = workspace.references(path)
        # A name that was not found may start with an alias of a folder, as in Unreal.
        known = {os.path.basename(other).casefold() for other in included}
        names = {name.replace("\\", "/").rpartition("/")[2].casefold() for name in found.references}
        root = workspace.tree.root_of(path)
        others = (workspace.tree.ending_with(name, root) for name in names - known if "." in name)
        return [*included, *chain.from_iterable(others)]


def _closure(starts: Iterable[str], neighbours: Callable[[str], Iterable[str]]) -> set[str]:
    seen = set(starts)
    pending = list(seen)
    while pending:
        new = set(neighbours(pending.pop())) - seen
        seen |= new
        pending += new
    return seen
