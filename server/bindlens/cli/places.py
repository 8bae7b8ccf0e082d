"""Locations as file names, lines and columns, the last two counted from 1."""

import os
from typing import NamedTuple

from bindlens.findings import Location
from bindlens.source.files import Files, Unreadable
from bindlens.source.text import Text
from bindlens.workspace.tree import ancestors, is_within


class Region(NamedTuple):
    file: str  # relative to the base folder if it is below it, else absolute
    line: int
    column: int  # in code points
    end_line: int
    end_column: int  # of the first character after the region

    def __str__(self) -> str:
        return f"{self.file}:{self.line}:{self.column}"


class Places:
    def __init__(self, files: Files, base: str | None = None) -> None:
        """Names count from `base`, or else from the current folder."""
        self._files = files
        self.base = base or os.getcwd()

    def text(self, path: str) -> Text:
        try:
            return self._files.read(path)
        except Unreadable:
            return Text(path, "")

    def name(self, path: str) -> str:
        """A path that reaches the base folder through a link also counts as below it."""
        for spelling in (str, os.path.realpath):
            file, base = spelling(path), spelling(self.base)
            if is_within(file, base):
                return os.path.relpath(file, base)
        return path

    def region(self, location: Location) -> Region:
        text = self.text(location.path)
        numbers = (*text.position(location.start), *text.position(location.end))
        return Region(self.name(location.path), *(number + 1 for number in numbers))


def repository_top(path: str) -> str:
    """The folder that a code host would count this path from.

    That is the top of the current repository if the path is in it, even within a submodule.
    Otherwise it is the top of the path's own repository, or failing that the current folder.
    """
    here, path = os.getcwd(), os.path.realpath(path)
    for start in (here, path):
        for folder in (start, *ancestors(start)):
            if os.path.lexists(os.path.join(folder, ".git")) and is_within(path, folder):
                return folder
    return here
