"""The parts of a program's text that its layout can depend on, found without resolving a name.

Most switches of an engine's shared headers change only functions and constants that a given shader
never names. Two digests show that at a small part of the cost of laying the shader out again.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence, Set
from typing import NamedTuple

from bindlens.caches import cached_on_owner
from bindlens.program.model import Request
from bindlens.program.modules import ModuleGraph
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
from bindlens.syntax.sections import Section

_ENTRY_MARKS = frozenset({"shader", "numthreads", "export", "main"})


class Digest(NamedTuple):
    # The globals and the entry points' signatures, with all that they name, and the pragmas.
    declarations: Sequence[str]
    code: Sequence[str]  # all that the entry points may reach
    mentioned: Set[str]  # the globals, and members of blocks, that this code names
    functions: Set[str]  # those in the shader's own file, of which any may be an entry point
    conditions: Sequence[Condition]
    texts: Sequence[Text]
    troubles: Sequence[Trouble]  # only those of the preprocessor and of imports


class _Declaration(NamedTuple):
    text: str
    words: Set[str]
    interface: str  # its text without a function's body
    interface_words: Set[str]
    declares_global: bool


class _Summary:
    """The top-level declarations of a section. The lists of numbers index `declarations`."""

    def __init__(self, section: Section) -> None:
        self.declarations: list[_Declaration] = []
        self.by_name: dict[str, list[int]] = defaultdict(list)
        self.roots: list[int] = []  # those that matter whether or not anything names them
        self.globals: set[str] = set()
        for number, (text, records) in enumerate(zip(section.texts, section.records, strict=True)):
            last = records[-1] if records else None
            body = last.body if isinstance(last, FunctionRecord) else None
            interface = text[: body.start] if body else text
            words = words_of(text)
            interface_words = words_of(interface) if body else words
            own = set(_globals(records))
            self.declarations.append(
                _Declaration(text, words, interface, interface_words, bool(own))
            )
            names = [_names(record, words) for record in records]
            # In WGSL, few functions but entry points have an attribute.
            is_marked = "@" in interface or not _ENTRY_MARKS.isdisjoint(interface_words)
            if None in names or is_marked:
                self.roots.append(number)
            for name in set[str]().union(*filter(None, names)):
                self.by_name[name].append(number)
            self.globals |= own


def _names(record: Record, words: Set[str]) -> Iterable[str] | None:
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


_summary = cached_on_owner(_Summary)


def digest(request: Request, graph: ModuleGraph) -> Digest:
    outlines = graph.outlines.values()
    expansions = [outline.expansion for outline in outlines]
    summaries = [_summary(section) for outline in outlines for section in outline.sections]
    given = [*request.specializations]
    for entry in request.entries:
        given += entry.name, *entry.specializations
    entries = words_of(" ".join(given))
    interface = _reached(summaries, entries, lambda one: one.interface_words)
    code = _reached(summaries, entries, lambda one: one.words)
    declarations = [one.interface for one in interface]
    for expansion in expansions:
        declarations += (f"#{line.name} {line.text}" for line in expansion.directives)
        declarations += [expansion.macro.text] if expansion.macro else []
    names = set[str]().union(*(summary.globals for summary in summaries))
    bodies = (one.words for one in code if not one.declares_global)
    return Digest(
        declarations,
        [one.text for one in code],
        names & set[str]().union(*bodies),
        next(iter(outlines)).own_functions(),
        [condition for expansion in expansions for condition in expansion.conditions],
        [text for expansion in expansions for text in expansion.texts.values()],
        graph.troubles,
    )


def _reached(
    summaries: Sequence[_Summary], names: Set[str], words: Callable[[_Declaration], Set[str]]
) -> list[_Declaration]:
    """The roots, and whatever they or `names` lead to, in the order in which they are written."""
    found = [set(summary.roots) for summary in summaries]
    roots = (words(one.declarations[number]) for one in summaries for number in one.roots)
    seen: set[str] = set()
    wanted = set(names).union(*roots)
    while wanted:
        seen |= wanted
        further: set[str] = set()
        for summary, numbers in zip(summaries, found, strict=True):
            for name in summary.by_name.keys() & wanted:
                numbers.update(summary.by_name[name])
                further.update(*(words(summary.declarations[at]) for at in summary.by_name[name]))
        wanted = further - seen
    pairs = zip(summaries, found, strict=True)
    return [summary.declarations[at] for summary, numbers in pairs for at in sorted(numbers)]
