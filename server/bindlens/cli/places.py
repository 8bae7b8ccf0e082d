"""Locations as lines and columns, counted from 1."""

from typing import NamedTuple

from bindlens.cli.terminal import relative
from bindlens.findings import Location
from bindlens.source.files import Files, Unreadable
from bindlens.source.text import Text


class Region(NamedTuple):
    file: str  # from the current folder, if it is below it
    line: int
    column: int  # in code points
    end_line: int
    end_column: int  # of the first character after it

    def __str__(self) -> str:
        return f"{self.file}:{self.line}:{self.column}"


class Places:
    def __init__(self, files: Files) -> None:
        self._files = files

    def text(self, path: str) -> Text:
        try:
            return self._files.read(path)
        except Unreadable:
            return Text(path, "")

    def region(self, location: Location) -> Region:
        text = self.text(location.path)
        numbers = (*text.position(location.start), *text.position(location.end))
        return Region(relative(location.path), *(number + 1 for number in numbers))
