"""Runs of expanded text to their declarations, doing as little as possible twice.

A section is a run that starts and ends between declarations: usually what a file has between two
includes. An unchanged section is found by its text, whichever shader it is in. A changed one is
parsed from the last tree of its file, and only declarations whose text changed are read again.
"""

from collections import OrderedDict
from dataclasses import dataclass
from typing import NamedTuple

from tree_sitter import Tree

from bindlens import limits
from bindlens.syntax import reader, repair, trees
from bindlens.syntax.records import Fragment, Malformed, Record

_CACHED_CHARACTERS = 4_000_000
_OVERHEAD = 200  # what an entry costs beyond its text, in characters
_EDITED_FILES = 8
_MENDED_STATEMENTS = limits.PARSER_STEPS // 20
_BROKEN_STATEMENTS = 500  # in a section with more, the rest is not worth reading

Records = tuple[Record, ...]


class Shape(NamedTuple):
    surplus: int  # of opening braces
    finished: bool  # its last declaration seems to be


@dataclass(frozen=True, slots=True, eq=False)
class Section:
    text: str
    shape: Shape
    starts: list[int]  # of each top-level declaration
    records: list[Records]  # the same object for the same text, from one edit to the next


class _Last(NamedTuple):
    """What is kept of the section of a file that was parsed last."""

    tree: tuple[Tree, str] | None  # of the last text without an error, and that text
    declarations: dict[str, Records]
    statements: dict[str, list[tuple[int, Records]]]  # if it had errors


class Sections:
    def __init__(self) -> None:
        self._by_text: OrderedDict[str, Section] = OrderedDict()
        self._characters = 0
        self._last: OrderedDict[str, _Last] = OrderedDict()

    def shape(self, text: str) -> Shape:
        """Enough to tell whether a run of text can be a section by itself."""
        return section.shape if (section := self._by_text.get(text)) else _shape(text)

    def read(self, text: str, path: str) -> Section:
        if section := self._by_text.get(text):
            self._by_text.move_to_end(text)
            return section
        try:
            section = self._parse(text, path)
        except trees.TooManyDeclarations:
            refused = Malformed(0, 0, too_large="a file that has too many declarations")
            section = Section(text, _shape(text), [0], [(refused,)])
        self._by_text[text] = section
        self._characters += len(text) + _OVERHEAD
        while self._characters > _CACHED_CHARACTERS and len(self._by_text) > 1:
            self.forget(next(iter(self._by_text.values())))
        return section

    def forget(self, section: Section) -> None:
        if self._by_text.pop(section.text, None):
            self._characters -= len(section.text) + _OVERHEAD

    def _parse(self, text: str, path: str) -> Section:
        last = self._last.pop(path, None) or _Last(None, {}, {})
        section, tree = Section(text, _shape(text), [], []), None
        if section.shape.surplus == 0:
            tree = trees.reparse(*last.tree, text) if last.tree else trees.parse(text)
        now = self._last[path] = _Last((tree, text) if tree else last.tree, {}, {})
        if len(self._last) > _EDITED_FILES:
            self._last.popitem(last=False)
        if tree is None:
            _read_mended(section, last, now)
            return section
        for node in tree.root_node.named_children:
            start = node.start_byte
            declaration = text[start : node.end_byte]
            records = last.declarations.get(declaration)
            if records is None:
                records = reader.read(node, text)
            now.declarations[declaration] = records
            section.starts.append(start)
            section.records.append(records)
        return section


def _shape(text: str) -> Shape:
    return Shape(repair.surplus(text), text.rstrip()[-1:] in (";", "}", ""))


def _read_mended(section: Section, last: _Last, now: _Last) -> None:
    broken = 0
    for statement, start in repair.statements(section.text):
        if len(section.starts) > _MENDED_STATEMENTS:
            raise trees.TooManyDeclarations
        found = last.statements.get(statement) or now.statements.get(statement)
        if statement in last.declarations:
            found = [(0, now.declarations.setdefault(statement, last.declarations[statement]))]
        elif found is None:
            found = [item for piece in repair.mend(statement) for item in _read_piece(piece)]
        now.statements[statement] = found
        for offset, records in found:
            section.starts.append(start + offset)
            section.records.append(records)
            broken += bool(records) and isinstance(records[0], Malformed)
        if broken > _BROKEN_STATEMENTS:
            break


def _read_piece(piece: Fragment) -> list[tuple[int, Records]]:
    tree = trees.parse(piece.text)
    nodes = tree.root_node.named_children if tree else ()
    return [(piece.start + node.start_byte, reader.read(node, piece.text)) for node in nodes]
