"""Which of a project's files are near enough to a shader to speak for it."""

from collections.abc import Callable, Collection, Iterable
from typing import TypeVar

from bindlens.workspace.tree import ancestors

_T = TypeVar("_T")


class Proximity:
    def __init__(self, shader: str, shader_folders: Collection[str]) -> None:
        """`shader_folders` are those with any shader anywhere below them."""
        self._shader_folders = shader_folders
        self._steps_up = {folder: steps for steps, folder in enumerate(ancestors(shader))}

    def is_above(self, folder: str) -> bool:
        return folder in self._steps_up

    def has_shaders(self, folder: str) -> bool:
        return folder in self._shader_folders

    def serves(self, file: str) -> bool:
        """A file serves the shaders of the nearest folder at or above it that has any."""
        found = (one for one in ancestors(file) if self.is_above(one) or self.has_shaders(one))
        return self.is_above(next(found, ""))

    def nearest(self, things: Iterable[_T], file_of: Callable[[_T], str]) -> list[_T]:
        """Those whose files have the deepest folder in common with the shader."""
        measured = [(self._distance(file_of(thing)), thing) for thing in things]
        least = min((distance for distance, _ in measured), default=0)
        return [thing for distance, thing in measured if distance == least]

    def _distance(self, file: str) -> int:
        shared = filter(self.is_above, ancestors(file))
        return self._steps_up.get(next(shared, ""), len(self._steps_up))
