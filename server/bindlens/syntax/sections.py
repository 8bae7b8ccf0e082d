"""Runs of expanded text to their declarations, doing as little as possible twice.

A section is a run that starts and ends between declarations: usually what a file has between two
includes. An unchanged section is found by its text, whichever shader it is in. A changed one is
parsed from the last tree of its file, and only declarations whose text changed are read again.
"""

from collections import OrderedDict
from dataclasses import dataclass
from typing import NamedTuple

from tree_sitter import Tree

from bindlens.syntax import reader, repair, trees
from bindlens.syntax.records import Fragment, Malformed, Record

_CACHED_CHARACTERS = 4_000_000
_EDITED_FILES = 8
_BROKEN_STATEMENTS = 500  # in a section with more, the rest is not worth reading

Records = tuple[Record, ...]


@dataclass(frozen=True, slots=True, eq=False)
class Section:
    starts: list[int]  # of each top-level declaration
    records: list[Records]  # the same object for the same text, from one edit to the next


class Shape(NamedTuple):
    surplus: int  # of opening braces
    finished: bool  # its last declaration seems to be


class _Last(NamedTuple):
    """What is kept of the section of a file that was parsed last."""

    text: str
    tree: Tree
    declarations: dict[str, Records]
    statements: dict[str, list[tuple[int, Records]]]  # if it had errors


class Sections:
    def __init__(self) -> None:
        self._by_text: OrderedDict[str, Section] = OrderedDict()
        self._characters = 0
        self._shapes: dict[str, Shape] = {}
        self._last: OrderedDict[str, _Last] = OrderedDict()

    def shape(self, text: str) -> Shape:
        """Enough to tell whether a run of text can be a section by itself."""
        if (shape := self._shapes.get(text)) is None:
            shape = Shape(repair.surplus(text), text.rstrip()[-1:] in (";", "}", ""))
        return shape

    def read(self, text: str, path: str) -> Section:
        if section := self._by_text.get(text):
            self._by_text.move_to_end(text)
            return section
        section = self._by_text[text] = self._parse(text, path)
        self._shapes[text] = self.shape(text)
        self._characters += len(text) + _OVERHEAD
        while self._characters > _CACHED_CHARACTERS and len(self._by_text) > 1:
            oldest = self._by_text.popitem(last=False)[0]
            del self._shapes[oldest]
            self._characters -= len(oldest) + _OVERHEAD
        return section

    def _parse(self, text: str, path: str) -> Section:
        last = self._last.pop(path, None)
        tree = trees.reparse(last.tree, last.text, text) if last else trees.parse(text)
        now = self._last[path] = _Last(text, tree, {}, {})
        if len(self._last) > _EDITED_FILES:
            self._last.popitem(last=False)
        known = last.declarations if last else {}
        if tree.root_node.has_error or repair.surplus(text):
            return _mended(text, known, last.statements if last else {}, now)
        section = Section([], [])
        for node in tree.root_node.named_children:
            start = node.start_byte
            declaration = text[start : node.end_byte]
            records = known.get(declaration)
            if records is None:
                records = reader.read(node, text)
            now.declarations[declaration] = records
            section.starts.append(start)
            section.records.append(records)
        return section


_OVERHEAD = 200  # what an entry costs beyond its text, in characters


def _mended(
    text: str, known: dict[str, Records], mended: dict[str, list[tuple[int, Records]]], now: _Last
) -> Section:
    section, broken = Section([], []), 0
    for statement, start in repair.statements(text):
        if (records := known.get(statement)) is not None:
            now.declarations[statement] = records
            section.starts.append(start)
            section.records.append(records)
            continue
        found = mended.get(statement) or now.statements.get(statement)
        if found is None:
            found = [item for piece in repair.mend(statement) for item in _read_piece(piece)]
        now.statements[statement] = found
        for offset, records in found:
            section.starts.append(start + offset)
            section.records.append(records)
            broken += bool(records) and isinstance(records[0], Malformed)
        if broken > _BROKEN_STATEMENTS:
            break
    return section


def _read_piece(piece: Fragment) -> list[tuple[int, Records]]:
    nodes = trees.parse(piece.text).root_node.named_children
    return [(piece.start + node.start_byte, reader.read(node, piece.text)) for node in nodes]
