"""Parses expanded text into declarations, and reuses all that an edit has not changed.

A section is text that starts and ends between declarations: usually what a file has between two
includes. An unchanged section is found by its text, whichever shader it is in. A changed one is
parsed from the last tree of its file, and only declarations whose text changed are read again.
"""

from bisect import bisect_right
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any, NamedTuple

from cachetools import LRUCache
from tree_sitter import Node, Tree

from bindlens import limits
from bindlens.caches import Caches
from bindlens.syntax import reader, repair, trees
from bindlens.syntax.records import Fragment, Malformed, Record

_CACHED_CHARACTERS = 4_000_000
_OVERHEAD = 200  # what an entry costs beyond its text, in characters
_HISTORIES = 32
_WINDOW = 64  # declarations
_REPAIRED_STATEMENTS = limits.PARSER_STEPS // 20
_BROKEN_STATEMENTS = 500  # in a section with more, the rest is not worth reading

Records = tuple[Record, ...]
_Declaration = tuple[int, str, Records]  # with its offset and its text


class Grammar(NamedTuple):
    """A parser, with the ways to read its trees and to repair what it refuses."""

    name: str
    read: Callable[[Node, str], Records]
    statements: Callable[[str], Iterator[Fragment]]
    repaired: Callable[[Caches, str], list[Fragment]]


C_LIKE = Grammar("shader", reader.read, repair.statements, repair.repaired)


class Balance(NamedTuple):
    open_braces: int  # negative if it closes more than it opens
    finished: bool  # it ends as a declaration does


@dataclass(frozen=True, slots=True, eq=False)
class Section:
    text: str
    balance: Balance
    starts: list[int]  # of each top-level declaration
    texts: list[str]  # of each, as it was parsed, which may be after a repair
    records: list[Records]
    derived: dict[object, Any] = field(default_factory=dict)  # see caches.py


_EMPTY = Section("", Balance(0, finished=True), [], [], [])


@dataclass(slots=True, eq=False)
class _History:
    """What is kept of a section that was parsed lately, in case it is being edited."""

    path: str
    text: str
    last_valid: Section  # its last version without an error
    tree: tuple[Tree, str] | None = None  # of the window around the last edit, and its text
    statements: dict[str, list[_Declaration]] = field(default_factory=dict)  # if repaired


class Sections:
    def __init__(self, caches: Caches, grammar: Grammar = C_LIKE) -> None:
        self._caches = caches
        self._grammar = grammar
        self._by_text = LRUCache[str, Section](_CACHED_CHARACTERS, _cost)
        self._histories: deque[_History] = deque(maxlen=_HISTORIES)

    def balance(self, text: str) -> Balance:
        """What tells whether some text can be a section by itself, without parsing it."""
        return section.balance if (section := self._by_text.get(text)) else _balance(text)

    def read(self, text: str, path: str) -> Section:
        if section := self._by_text.get(text):
            return section
        try:
            section = self._parse(text, path)
        except trees.TooManyDeclarations:
            refused = Malformed(0, 0, too_large="a file that has too many declarations")
            section = Section(text, _balance(text), [0], [""], [(refused,)])
        self._by_text[text] = section
        return section

    def forget(self, section: Section) -> None:
        self._by_text.pop(section.text, None)

    def _parse(self, text: str, path: str) -> Section:
        history = self._history(text, path)
        section = Section(text, _balance(text), [], [], [])
        if section.balance.open_braces == 0 and _read_window(section, history, self._grammar):
            history.last_valid, history.statements = section, {}
        else:
            _read_repaired(section, history, self._grammar, self._caches)
        return section

    def _history(self, text: str, path: str) -> _History:
        """The history of the file's section that this text most resembles, or else a new one."""
        alike = {h: _similarity(h.text, text) for h in self._histories if h.path == path}
        history = max(alike, key=alike.__getitem__, default=None)
        if history and alike[history] > 0.5:
            self._histories.remove(history)
        else:  # The text may still have declarations in common with that section.
            history = _History(path, text, history.last_valid if history else _EMPTY)
        history.text = text
        self._histories.append(history)
        return history


def _cost(section: Section) -> int:
    """A section that is larger than the whole cache has the cache to itself."""
    return min(len(section.text) + _OVERHEAD, _CACHED_CHARACTERS)


def _similarity(before: str, after: str) -> float:
    start, _, end = trees.difference(before, after)
    return (len(after) - (end - start)) / max(len(before), len(after), 1)


def _read_window(section: Section, history: _History, grammar: Grammar) -> bool:
    """Parse the declarations around an edit, and take the others from the version before.

    tree-sitter steps over each top-level node to reuse it, so the tree is of a window alone.
    """
    text, before = section.text, history.last_valid
    start, old_end, new_end = trees.difference(before.text, text)
    count, shift = len(before.starts), new_end - old_end
    # A window's edges are round numbers, so that the next edit nearby has the same one.
    first = max(bisect_right(before.starts, start) - 3, 0) // _WINDOW * _WINDOW
    stop = ((bisect_right(before.starts, old_end) + 2) // _WINDOW + 1) * _WINDOW
    begin = before.starts[first] if first else 0
    window = text[begin : before.starts[stop] + shift if stop < count else None]
    if len(window) < len(text) and repair.open_braces(window):
        first, stop, begin, window = 0, count, 0, text
    if history.tree:
        tree = trees.reparse(*history.tree, window, grammar.name)
    else:
        tree = trees.parse(window, grammar=grammar.name)
    if tree is None:
        return False
    history.tree = tree, window
    known = dict(zip(before.texts[first:stop], before.records[first:stop], strict=True))
    nodes = tree.root_node.named_children
    starts = [node.start_byte for node in nodes]
    texts = _cut(window, starts)
    records = [
        known.get(own) or grammar.read(node, window) for node, own in zip(nodes, texts, strict=True)
    ]
    section.starts.extend([*before.starts[:first], *(begin + at for at in starts)])
    section.starts.extend([at + shift for at in before.starts[stop:]])
    section.texts.extend(before.texts[:first] + texts + before.texts[stop:])
    section.records.extend(before.records[:first] + records + before.records[stop:])
    return True


def _cut(text: str, starts: list[int]) -> list[str]:
    return [text[start:end].rstrip() for start, end in pairwise([*starts, None])]


def _balance(text: str) -> Balance:
    return Balance(repair.open_braces(text), text.rstrip()[-1:] in (";", "}", ""))


def _read_repaired(section: Section, history: _History, grammar: Grammar, caches: Caches) -> None:
    valid = zip(history.last_valid.texts, history.last_valid.records, strict=True)
    known = history.statements or {text: [(0, text, records)] for text, records in valid}
    history.statements, broken = {}, 0
    for statement, start in grammar.statements(section.text):
        if len(section.starts) > _REPAIRED_STATEMENTS:
            raise trees.TooManyDeclarations
        found = known.get(statement) or history.statements.get(statement)
        if found is None:
            pieces = grammar.repaired(caches, statement)
            found = [item for piece in pieces for item in _read_piece(piece, grammar)]
        history.statements[statement] = found
        for offset, text, records in found:
            section.starts.append(start + offset)
            section.texts.append(text)
            section.records.append(records)
            broken += bool(records) and isinstance(records[0], Malformed)
        if broken > _BROKEN_STATEMENTS:
            break


def _read_piece(piece: Fragment, grammar: Grammar) -> list[_Declaration]:
    tree = trees.parse(piece.text, grammar=grammar.name)
    nodes = tree.root_node.named_children if tree else []
    texts = _cut(piece.text, [node.start_byte for node in nodes])
    return [
        (piece.start + node.start_byte, text, grammar.read(node, piece.text))
        for node, text in zip(nodes, texts, strict=True)
    ]
