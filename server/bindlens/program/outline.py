"""One translation unit as a list of items, and the way back from an item to what was written."""

import re
import sys
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import cached_property
from itertools import accumulate
from typing import Any, NamedTuple
from weakref import WeakValueDictionary

from bindlens import limits
from bindlens.findings import Anchor, Origin, Span
from bindlens.program.types import Order, Variable
from bindlens.source.expansion import Expansion, Piece
from bindlens.syntax.records import (
    BlockRecord,
    FunctionRecord,
    ImportRecord,
    Malformed,
    NamespaceEnd,
    NamespaceStart,
    Record,
    VariableRecord,
)
from bindlens.syntax.sections import Records, Section, Sections

Namespace = tuple[str, ...]
MAIN = ""  # the unit of a program's first file, whichever file that is
CONSTANT = frozenset({"const", "constexpr", "let"})
_MOST_FAILED_SEARCHES = 8  # for a closing brace; each goes on to the end of the unit
_WORD = re.compile(r"\w+")
_PACK_MATRIX = re.compile(r"\s*pack_matrix\s*\(\s*(row_major|column_major)\s*\)")


class Item:
    """A top-level declaration, from which spans count.

    It outlives edits that do not touch it, and the shaders that include its file share it.
    """

    __slots__ = (
        "__weakref__",
        "_words",
        "anchor",
        "defines",
        "derived",
        "lowered_by",
        "meanings",
        "members",
        "namespace",
        "plain",
        "records",
        "text",
        "unit",
        "variables",
    )

    def __init__(self, records: Records, namespace: Namespace, unit: str, text: str = "") -> None:
        self.records = records
        self.namespace = namespace
        self.unit = unit  # the first file of its translation unit, or MAIN
        self.text = text
        self.anchor = Anchor(unit)
        self._words: tuple[str, ...] | None = None
        # Whether the meaning of other items can depend on this one.
        self.defines = any(map(defines_name, records))
        # Whether it holds nothing but variables and definitions.
        self.plain = not any(isinstance(record, _STRUCTURAL) for record in records)
        self.derived: dict[object, Any] = {}  # for `caches.cached_on_owner`
        self.meanings: tuple[Any, ...] = ()  # see meanings.py
        # The globals that the resolver `lowered_by` found in it. Every keystroke asks for them all.
        self.lowered_by: object = None
        self.variables: tuple[Variable, ...] = ()
        self.members = 0  # of those variables, with nested structs written out

    @property
    def words(self) -> tuple[str, ...]:
        if self._words is None:
            self._words = interned_words(self.text)
        return self._words

    def span(self, start: int, end: int) -> Span:
        return Span(self.anchor, start, end)


_TOO_DEEP = (Malformed(0, 1, too_large=f"namespaces nested more than {limits.NESTING} deep"),)
_STRUCTURAL = (FunctionRecord, ImportRecord, Malformed, NamespaceStart, NamespaceEnd)


def interned_words(text: str) -> tuple[str, ...]:
    """Each word once, in a form that takes little memory."""
    return tuple(map(sys.intern, dict.fromkeys(_WORD.findall(text))))


def defines_name(record: Record) -> bool:
    if isinstance(record, VariableRecord):
        return not CONSTANT.isdisjoint(record.head.modifiers) or record.is_reference
    if isinstance(record, BlockRecord):
        return record.declares_names or record.variable.is_reference
    return not isinstance(record, _STRUCTURAL)


_ItemFor = Callable[[str, Records, Namespace], Item]


class SectionItems:
    """The top-level declarations of one section, by kind. Edits elsewhere leave it valid."""

    def __init__(self, section: Section, opened: tuple[Namespace, ...], item_for: _ItemFor) -> None:
        self.derived: dict[object, Any] = {}  # for `caches.cached_on_owner`
        self._starts = section.starts
        self.items: list[Item] = []
        self.declaring: list[Item] = []  # those that may declare globals, or open or close a scope
        self.functions: list[tuple[Item, FunctionRecord]] = []
        self.imports: list[tuple[Item, ImportRecord]] = []
        self.malformed: list[tuple[Item, Malformed]] = []
        self.opened_after = opened  # the full name of each open namespace
        namespace = opened[-1] if opened else ()
        too_deep = False
        for text, records in zip(section.texts, section.records, strict=True):
            item = item_for("", _TOO_DEEP, ()) if too_deep else item_for(text, records, namespace)
            self.items.append(item)
            if item.plain:
                self.declaring.append(item)
            else:
                self._sort(item)
                namespace = self.opened_after[-1] if self.opened_after else ()
                if too_deep:
                    break
                too_deep = max(len(namespace), len(self.opened_after)) > limits.NESTING
        self.definitions = tuple(item for item in self.items if item.defines)

    def _sort(self, item: Item) -> None:
        if len(item.records) > 1 or not isinstance(item.records[0], FunctionRecord):
            self.declaring.append(item)
        for record in item.records:
            if isinstance(record, FunctionRecord):
                self.functions.append((item, record))
            elif isinstance(record, ImportRecord):
                self.imports.append((item, record))
            elif isinstance(record, Malformed):
                self.malformed.append((item, record))
            elif isinstance(record, NamespaceStart):
                self.opened_after += (item.namespace + record.names,)
            elif isinstance(record, NamespaceEnd):
                if not self.opened_after:
                    self.malformed.append((item, Malformed(0, 1)))
                self.opened_after = self.opened_after[:-1]

    @cached_property
    def starts(self) -> dict[object, int]:
        """Where each item starts in the section, by its anchor."""
        return dict(zip([item.anchor for item in self.items], self._starts, strict=False))


class ItemPool:
    """Gives the same item for the same declaration of a file, for as long as anything has it."""

    def __init__(self, sections: Sections) -> None:
        self.sections = sections
        self._items = WeakValueDictionary[Hashable, Item]()

    def items_of(
        self, section: Section, unit: str, path: str, opened: tuple[Namespace, ...], seen: set[Item]
    ) -> SectionItems:
        """They are added to `seen`. What is written twice in a unit has two items."""

        def item_for(text: str, records: Records, namespace: Namespace) -> Item:
            item = self._items.get(key := (text, namespace, path, unit))
            if item is None and text:
                item = self._items[key] = Item(records, namespace, unit, text)
            elif item is None or item in seen:
                item = Item(records, namespace, unit, text)
            seen.add(item)
            return item

        known: list[SectionItems] = section.derived.setdefault((unit, path, opened), [])
        for run in known:
            if seen.isdisjoint(run.items):
                seen.update(run.items)
                return run
        known.append(SectionItems(section, opened, item_for))
        return known[-1]


class _Extent(NamedTuple):
    """The pieces of an expansion that make one section."""

    section: Section
    run: SectionItems
    first: int
    pieces: Sequence[Piece]


class Outline:
    def __init__(self, expansion: Expansion, unit: str, pool: ItemPool) -> None:
        self.expansion = expansion
        self.unit = unit
        self._extents: list[_Extent] = []
        opened: tuple[Namespace, ...] = ()
        seen: set[Item] = set()
        for first, group in _groups(expansion.pieces, pool.sections):
            path = group[0].path
            section = pool.sections.read("".join(piece.text for piece in group), path)
            run = pool.items_of(section, unit, path, opened, seen)
            self._extents.append(_Extent(section, run, first, group))
            opened = run.opened_after
        self.sections = [extent.section for extent in self._extents]
        self.runs: list[SectionItems] = [extent.run for extent in self._extents]
        self.imports = [found for run in self.runs for found in run.imports]
        self.malformed = [found for run in self.runs for found in run.malformed]
        if opened:  # an unclosed body has taken its brace, and perhaps declarations with it
            last = next(run.items[-1] for run in reversed(self.runs) if run.items)
            self.malformed.append((last, Malformed(0, 1)))
        self.definitions = tuple(item for run in self.runs for item in run.definitions)
        self._orders = [
            (directive.before, Order(match[1]))
            for directive in expansion.directives
            if directive.name == "pragma" and (match := _PACK_MATRIX.match(directive.text))
        ]

    @property
    def sets_matrix_order(self) -> bool:
        return bool(self._orders)

    def order_at(self, span: Span) -> Order | None:
        """What `#pragma pack_matrix` says at this place."""
        if found := self._find(span):
            piece = found[0]
            return next((order for at, order in reversed(self._orders) if at <= piece), None)
        return None

    def before_orders(self) -> Iterator[tuple[list[Item], int]]:
        """For each `#pragma pack_matrix`, the items that start before it.

        If it stands within the last of them, the number is that of the item's words before it.
        """
        for at, _ in self._orders:
            items, words = list[Item](), 0
            for section, run, first, pieces in self._extents:
                if at >= first + len(pieces):
                    items += run.items
                elif at > first:
                    offset = sum(len(piece.text) for piece in pieces[: at - first])
                    if count := bisect_left(section.starts, offset):
                        items += run.items[:count]
                        words = len(_WORD.findall(section.text, section.starts[count - 1], offset))
            yield items, words

    def precedes(self, one: Item, other: Item) -> bool:
        first, second = self._find(one.span(0, 1)), self._find(other.span(0, 1))
        return bool(first and second and first < second)

    def origin(self, span: Span) -> Origin | None:
        if (found := self._find(span)) is None:
            return None
        piece, start = self.expansion.pieces[found[0]], min(found[1], len(self._text(found[0])))
        end = start + span.end - span.start
        origin = piece.origin(start, min(end, len(piece.text)))
        return origin if end <= len(piece.text) else origin._replace(editable=False)

    def own_functions(self) -> set[str]:
        """The names of the free functions that its main file has, and not its includes."""
        own = (one.run for one in self._extents if one.pieces[0].path == self.expansion.path)
        return {record.result.name.text for run in own for _, record in run.functions}

    def expanded(self, span: Span) -> str:
        for section, run, _, _ in self._extents:
            if (start := run.starts.get(span.anchor)) is not None:
                return section.text[start + span.start : start + span.end]
        return ""

    def _text(self, piece: int) -> str:
        return self.expansion.pieces[piece].text

    def _find(self, span: Span) -> tuple[int, int] | None:
        """The piece in which a span starts, and the offset there."""
        for _, run, first, pieces in self._extents:
            if span.anchor in run.starts:
                offset = run.starts[span.anchor] + span.start
                ends = list(accumulate(len(piece.text) for piece in pieces))
                search = bisect_right if span.end > span.start else bisect_left
                at = min(search(ends, offset), len(pieces) - 1)
                return first + at, offset - (ends[at - 1] if at else 0)
        return None


def _groups(pieces: Sequence[Piece], sections: Sections) -> Iterator[tuple[int, Sequence[Piece]]]:
    """Group pieces into sections. A piece that ends within a declaration joins those after it."""
    balances = [sections.balance(piece.text) for piece in pieces]
    first = failed_searches = 0
    while first < len(pieces):
        last, depth = first, 0
        if failed_searches < _MOST_FAILED_SEARCHES:
            for last in range(first, len(pieces)):
                depth += balances[last].open_braces
                if depth <= 0 and balances[last].finished:
                    break
            if depth > 0:  # a brace is missing: keep the damage to this piece
                last, failed_searches = first, failed_searches + 1
        yield first, pieces[first : last + 1]
        first = last + 1
