"""The parts of a program's text that its layout can depend on, found without resolving a name.

Most switches of an engine's shared headers change only functions and constants that a given shader
never names. Two digests show that at a small part of the cost of laying the shader out again.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence, Set
from itertools import chain
from operator import attrgetter
from typing import NamedTuple

from bindlens.caches import cached_on_owner
from bindlens.program.model import Request
from bindlens.program.modules import ModuleGraph
from bindlens.program.outline import Item, SectionItems, interned_words
from bindlens.source.blocks import words_of
from bindlens.source.expansion import Condition, Trouble
from bindlens.source.text import Text
from bindlens.syntax.records import (
    AliasRecord,
    BlockRecord,
    EnumRecord,
    FunctionRecord,
    Record,
    StructRecord,
    VariableRecord,
)

_ENTRY_MARKS = frozenset({"shader", "numthreads", "export", "main"})
_REMEMBERED = 6  # answers of each section

_Words = Callable[["_Declaration"], Sequence[str]]
_INTERFACE_WORDS: _Words = attrgetter("interface_words")
_ALL_WORDS: _Words = attrgetter("words")


class Digest(NamedTuple):
    reached: "Reached"
    directives: Sequence[str]  # the pragmas, and the macro that the command line asks for
    functions: Set[str]  # those in the shader's own file, of which any may be an entry point
    conditions: Sequence[Condition]
    texts: Sequence[Text]
    troubles: Sequence[Trouble]  # only those of the preprocessor and of imports
    # For each `#pragma pack_matrix`, how many declarations, and words of the last, precede it.
    order_positions: Sequence[tuple[int, int]]

    def declares_alike(self, other: "Digest") -> bool:
        is_alike = self.reached.declarations == other.reached.declarations
        is_alike = is_alike and self.order_positions == other.order_positions
        return is_alike and self.directives == other.directives


class _Declaration:
    """An item, as far as a digest looks at it."""

    __slots__ = ("globals", "interface", "interface_words", "is_root", "names", "text", "words")

    def __init__(self, item: Item) -> None:
        last = item.records[-1] if item.records else None
        body = last.body if isinstance(last, FunctionRecord) else None
        self.text, self.words = item.text, item.words
        self.interface = item.text[: body.start] if body else item.text  # without a body
        self.interface_words = interned_words(self.interface) if body else item.words
        self.globals = tuple(_globals(item.records))
        names = [_names(record, item.words) for record in item.records]
        self.names = tuple(set[str]().union(*filter(None, names)))
        # In WGSL, few functions but entry points have an attribute.
        is_marked = "@" in self.interface or not _ENTRY_MARKS.isdisjoint(self.interface_words)
        self.is_root = None in names or is_marked  # It matters even if nothing names it.


class _Part(NamedTuple):
    """The part of a section that its roots and some names lead to."""

    declarations: Sequence[_Declaration]  # in the order in which they are written
    names: Set[str]  # of the section's own, those that were followed
    words: Sequence[str]


class _Summary:
    def __init__(self, run: SectionItems) -> None:
        self._declarations = list(map(_declaration, run.items))
        self.by_name: dict[str, list[_Declaration]] = defaultdict(list)
        for one in self._declarations:
            for name in one.names:
                self.by_name[name].append(one)
        self._latest: dict[tuple[frozenset[str], _Words], _Part] = {}

    def reached(self, names: Set[str], words: _Words) -> _Part:
        key = frozenset(names), words
        known = self._latest.pop(key, None)
        self._latest[key] = known or self._follow(names, words)
        if len(self._latest) > _REMEMBERED:
            del self._latest[next(iter(self._latest))]
        return self._latest[key]

    def _follow(self, names: Set[str], words: _Words) -> _Part:
        found = {one for one in self._declarations if one.is_root}
        seen, followed = set(names).union(*map(words, found)), set[str]()
        while wanted := (self.by_name.keys() & seen) - followed:
            followed |= wanted
            new = {one for name in wanted for one in self.by_name[name]} - found
            found |= new
            seen.update(*map(words, new))
        return _Part([one for one in self._declarations if one in found], followed, tuple(seen))


def _names(record: Record, words: Sequence[str]) -> Iterable[str] | None:
    """The names through which a record matters. None if it matters in any case."""
    match record:
        case FunctionRecord() if record.result.name.text.isidentifier():
            return [record.result.name.text]
        case VariableRecord() if _is_private(record):
            return words_of(record.name.text)
        case StructRecord() | AliasRecord() if "extension" not in words:
            return [record.name.text]
        case EnumRecord():
            return words
    return None


def _is_private(record: VariableRecord) -> bool:
    return not record.head.modifiers.isdisjoint(("static", "groupshared"))


def _globals(records: Iterable[Record]) -> Iterator[str]:
    for record in records:
        if isinstance(record, BlockRecord):
            yield record.variable.name.text
            yield from _globals(record.struct.members() if record.struct.members else ())
        elif isinstance(record, VariableRecord) and not _is_private(record):
            yield record.name.text


_declaration = cached_on_owner(_Declaration)
_summary = cached_on_owner(_Summary)


class _Closure:
    """The roots, and whatever they or some names lead to."""

    def __init__(self, summaries: Sequence[_Summary], names: Set[str], words: _Words) -> None:
        self._start, self._words = names, words
        seen, size, found = set(names), -1, dict[_Summary, _Part]()
        while size < (size := len(seen)):
            for summary in reversed(summaries):  # Most code names only what stands before it.
                wanted = summary.by_name.keys() & seen
                if summary not in found or not wanted <= found[summary].names:
                    found[summary] = summary.reached(wanted, words)
                    seen.update(found[summary].words)
        self._seen, self._found = seen, found
        # They are in the order in which they are written.
        self.declarations = [one for summary in summaries for one in found[summary].declarations]

    def holds_for(self, summaries: Sequence[_Summary], names: Set[str]) -> bool:
        """Whether other sections give the same declarations. That needs no search."""
        declarations: list[_Declaration] = []
        for summary in summaries:
            found = self._found.get(summary)
            found = found or summary.reached(summary.by_name.keys() & self._seen, self._words)
            declarations += found.declarations
        return names == self._start and declarations == self.declarations


class Reached:
    """What the entry points reach. Permutations that differ only elsewhere share one."""

    def __init__(self, summaries: Sequence[_Summary], entries: Set[str]) -> None:
        interface = _Closure(summaries, entries, _INTERFACE_WORDS).declarations
        self.interface = frozenset(interface)
        self.closure = _Closure(summaries, entries, _ALL_WORDS)
        code = self.closure.declarations
        # The globals and the entry points' signatures, with all that they name.
        self.declarations = [one.interface for one in interface]
        self.code = [one.text for one in code]  # all that the entry points may reach
        names = {name for one in code for name in one.globals}
        # The globals, and members of blocks, that this code names.
        self.mentioned = names.intersection(
            chain.from_iterable(one.words for one in code if not one.globals)
        )


def digest(request: Request, graph: ModuleGraph, like: Digest | None) -> Digest:
    """It is quicker if `like` is the digest of a similar request."""
    outlines = graph.outlines.values()
    expansions = [outline.expansion for outline in outlines]
    summaries = [_summary(run) for outline in outlines for run in outline.runs]
    given = [*request.specializations]
    for entry in request.entries:
        given += entry.name, *entry.specializations
    entries = words_of(" ".join(given))
    is_alike = like and like.reached.closure.holds_for(summaries, entries)
    pragmas = [f"#{line.name} {line.text}" for one in expansions for line in one.directives]
    reached = like.reached if like and is_alike else Reached(summaries, entries)
    return Digest(
        reached,
        [*pragmas, *(one.macro.text for one in expansions if one.macro)],
        next(iter(outlines)).own_functions(),
        [*chain.from_iterable(one.conditions for one in expansions)],
        [text for one in expansions for text in one.texts.values()],
        graph.troubles,
        [
            (len(reached.interface.intersection(map(_declaration, items))), words)
            for outline in outlines
            for items, words in outline.before_orders()
        ],
    )
