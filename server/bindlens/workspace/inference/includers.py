"""Finds the shaders that include a header, by their text alone: conditions are not evaluated."""

import os
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import islice, takewhile

from bindlens.source.files import Files, Unreadable
from bindlens.workspace.configuration import Configuration
from bindlens.workspace.inference.clues import clues
from bindlens.workspace.inference.names import FileKind, kind_of
from bindlens.workspace.model import Monitor
from bindlens.workspace.tree import Tree

_NEAREST_SHADERS = 5000  # more than whole engines have; it keeps a search of a home folder short
_SEARCHING = "Looking for includers"


class Includers:
    def __init__(
        self, files: Files, tree: Tree, configuration: Configuration, monitor: Monitor
    ) -> None:
        self._files = files
        self._tree = tree
        self._configuration = configuration
        self._monitor = monitor

    def nearby_shaders(self, header: str) -> Iterator[str]:
        """Yield the shaders in the header's folder, and then those in each folder above it."""
        return islice(self._outward(header), _NEAREST_SHADERS)

    def among(self, shaders: Iterable[str], header: str) -> Iterator[str]:
        """Yield those shaders that may include the header. Most callers stop at the first."""
        dead_ends: set[str] = set()  # files known not to lead to the header
        for done, shader in enumerate(shaders):
            self._monitor.step(_SEARCHING, done, max(_NEAREST_SHADERS, done + 1))
            if shader != header and self._leads_to(header, shader, dead_ends):
                self._monitor.step(_SEARCHING, 1, 1)
                yield shader
        self._monitor.step(_SEARCHING, 1, 1)

    def _outward(self, header: str) -> Iterator[str]:
        searched = None
        for folder in self._tree.folders_above(header):
            paths = self._tree.walk(folder, partial(self._enter, searched=searched))
            shaders = [path for path in paths if kind_of(path) is FileKind.SHADER]
            for shader in by_likeness(shaders, header):
                if not self._configuration.is_excluded(shader):
                    yield shader
            searched = folder

    def _enter(self, folder: str, searched: str | None) -> bool:
        return folder != searched and not self._configuration.is_excluded(folder, is_folder=True)

    def _leads_to(self, header: str, shader: str, dead_ends: set[str]) -> bool:
        seen, pending, root = {shader}, [shader], self._tree.root_of(header)
        while pending:
            for path in referred_to(pending.pop(), root, self._files, self._tree):
                if path == header:
                    return True
                if path not in seen and path not in dead_ends:
                    seen.add(path)
                    pending.append(path)
        dead_ends |= seen
        return False


def referred_to(path: str, root: str, files: Files, tree: Tree) -> Iterator[str]:
    """The files that this one may include or import: those beside it, else any below `root`."""
    try:
        references = clues(files.read(path)).references
    except Unreadable:
        return
    for name in references:
        if beside := files.find(name, [os.path.dirname(path)]):
            yield beside
        elif "." in name:  # not <vector>
            yield from tree.ending_with(name, root)


def by_likeness(shaders: Iterable[str], header: str) -> list[str]:
    """Sort first the shaders whose paths start most like the header's.

    `bloomCS.hlsl` is a better way to see `bloom.hlsli` than `ambientCS.hlsl` is.
    """

    def shared_start(path: str) -> int:
        return sum(takewhile(bool, map(str.__eq__, path, header)))

    return sorted(shaders, key=lambda path: (-shared_start(path), path))
