"""Between the protocol's lines and columns, and our offsets into a text."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from lsprotocol import types

from bindlens.findings import Location
from bindlens.lsp.uris import uri_of
from bindlens.source.text import Text

# The codec of each position encoding, and the bytes in its unit.
_UNITS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}


class Columns:
    """Counts columns in the units that the client has chosen: UTF-8, UTF-16 or UTF-32."""

    def __init__(self, encoding: str = "utf-16") -> None:
        self._codec, self._unit = _UNITS[encoding]

    def offset(self, text: Text, position: types.Position) -> int:
        line, column = text.line(position.line), position.character
        if not line.isascii():
            column, units = 0, 0
            while column < len(line) and units < position.character:
                units += self._length(line[column])
                column += 1
        return text.offset(position.line, column)

    def position(self, text: Text, offset: int) -> types.Position:
        line, column = text.position(offset)
        return types.Position(line, self._length(text.line(line)[:column]))

    def edit(self, text: Text, change: types.TextDocumentContentChangeEvent) -> Text:
        if isinstance(change, types.TextDocumentContentChangeWholeDocument):
            return Text(text.path, change.text)
        start, end = sorted(self.offset(text, at) for at in (change.range.start, change.range.end))
        return Text(text.path, text.content[:start] + change.text + text.content[end:])

    def _length(self, characters: str) -> int:
        if characters.isascii():
            return len(characters)
        return len(characters.encode(self._codec, "surrogatepass")) // self._unit


@dataclass(frozen=True, slots=True)
class Document:
    uri: str  # as the client spells it
    version: int
    text: Text


@dataclass(frozen=True, slots=True)
class Locator:
    """Turns the locations of one analysis into the URIs and ranges that the client expects."""

    columns: Columns
    documents: Mapping[str, Document]  # by path
    texts: Sequence[Mapping[str, Text]]  # the other files, as the analysis saw them

    def uri(self, path: str) -> str:
        document = self.documents.get(path)
        return document.uri if document else uri_of(path)

    def position(self, path: str, offset: int) -> types.Position:
        document = self.documents.get(path)
        text = document.text if document else next((t[path] for t in self.texts if path in t), None)
        return self.columns.position(text, offset) if text else types.Position(0, 0)

    def range(self, location: Location) -> types.Range:
        path, start, end = location
        return types.Range(self.position(path, start), self.position(path, end))

    def location(self, location: Location) -> types.Location:
        return types.Location(self.uri(location.path), self.range(location))
