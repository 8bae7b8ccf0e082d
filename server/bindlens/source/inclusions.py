"""The record of what reading one file needed and did, from which it can be replayed."""

from collections.abc import Collection, Mapping, Set
from dataclasses import dataclass, field
from itertools import chain
from typing import NamedTuple

from bindlens.findings import Location
from bindlens.source.expansion import Condition, Directive, Piece, Trouble
from bindlens.source.files import Files
from bindlens.source.macro_table import UNDEFINED, Macro, MacroTable
from bindlens.source.reuse import Assumptions, add_variant
from bindlens.source.text import Text

_INCLUSIONS = 24  # of one header; each switch that it tests may make one
_MAX_TROUBLES = 100  # more tell the user nothing new


@dataclass(slots=True)
class Output:
    """The result of reading a file and all that it includes."""

    items: list[Piece | Directive] = field(default_factory=list)
    troubles: dict[tuple[Location, str], Trouble] = field(default_factory=dict)
    texts: dict[str, Text] = field(default_factory=dict)
    paths: set[str] = field(default_factory=set)  # also of the files that could not be read
    conditions: list[Condition] = field(default_factory=list)

    def report(self, trouble: Trouble) -> None:
        """A trouble that is reached by two ways is reported once."""
        if len(self.troubles) < _MAX_TROUBLES or trouble.ends_unit:
            self.troubles.setdefault((trouble.location, trouble.cause), trouble)

    def extend(self, other: "Output") -> None:
        self.items += other.items
        self.texts |= other.texts
        self.paths |= other.paths
        self.conditions += other.conditions


@dataclass(slots=True)
class MacroTraffic:
    """What a file, with all that it includes, asked of the macros and did to them."""

    words: list[Collection[str]]  # that its own lines looked up
    headers: list["Inclusions"] = field(default_factory=list)  # which know the words of theirs
    expanded: set[str] = field(default_factory=set)  # macros whose sites the output holds
    changes: MacroTable = field(default_factory=MacroTable)
    replaced: dict[str, Macro] = field(default_factory=dict)  # as they were when it was entered
    repeatable: bool = True  # False if `__COUNTER__` or an include cycle had an effect

    def note_replaced(self, name: str, earlier: Macro) -> None:
        """Call this before the change is entered in `changes`."""
        if not self.changes.mentions(name):
            self.replaced[name] = earlier

    def undoing(self) -> dict[str, Macro]:
        """What each macro that it changed was when it was entered."""
        changed = (*self.changes.definitions, *self.changes.undefined)
        return dict.fromkeys(changed, UNDEFINED) | self.replaced

    def on_entry(self, names: Set[str], table: MacroTable) -> MacroTable:
        """The macros that had these names when it was entered, given the table that it has left."""
        entry = MacroTable()
        for name in (table.definitions.keys() & names).difference(self.changes.definitions):
            entry.put(name, table.get(name))
        for name in self.replaced.keys() & names:
            entry.put(name, self.replaced[name])
        return entry


class FileVersions:
    """Tells whether some files are still as they were when this object was made."""

    def __init__(self, files: Files, paths: set[str]) -> None:
        self._files = files
        self._paths = paths
        self._version = files.version
        self._search_version = files.search_version

    def holds(self) -> bool:
        files = self._files
        if files.version != self._version:
            changed = files.changed_since(self._version)
            if files.search_version != self._search_version or not changed.isdisjoint(self._paths):
                return False
            self._version = files.version
        return True


class Cost(NamedTuple):
    characters: int
    tokens: int


@dataclass(frozen=True, slots=True, eq=False)
class Inclusion:
    """The effect of one `#include`, which can be replayed while its assumptions hold."""

    output: Output
    changes: MacroTable
    definitions: Mapping[str, object]  # that its header's `words` had when it was entered
    sites: Assumptions
    cost: Cost
    versions: FileVersions


class Inclusions:
    """Those of one header, under different macros."""

    def __init__(self) -> None:
        self._known: list[Inclusion] = []
        self._version = 0  # of the files, at which all of those held
        # Every word that any of them looked up. They share these, since there are thousands, and a
        # dictionary holds them in less than half the room of a set.
        self._words: dict[str, None] = {}
        self._revision = 0  # grows whenever those change
        self._taken_in: dict[Inclusions, int] = {}  # the headers that it includes, by revision

    @property
    def words(self) -> Set[str]:
        return self._words.keys()

    def take_in(self, traffic: MacroTraffic) -> None:
        """Add the words of one more reading."""
        count = len(self._words)
        self._words |= dict.fromkeys(chain.from_iterable(traffic.words))
        for header in traffic.headers:
            if self._taken_in.get(header) != header._revision:
                self._taken_in[header] = header._revision
                self._words |= header._words
        self._revision += len(self._words) > count

    def add(self, inclusion: Inclusion) -> None:
        add_variant(self._known, inclusion, _INCLUSIONS)

    def fitting(self, table: MacroTable, most: Cost, files_version: int) -> Inclusion | None:
        if self._version != files_version:
            self._version = files_version
            self._known = [known for known in self._known if known.versions.holds()]
            if not self._known:
                self._words, self._taken_in = {}, {}
        defined = len(table.definitions.keys() & self.words)
        for known in self._known:
            if (
                len(known.definitions) == defined
                and known.definitions.items() <= table.definitions.items()
                and known.sites.hold(table.sites)
                and known.cost.characters <= most.characters
                and known.cost.tokens <= most.tokens
            ):
                self._known.remove(known)
                self.add(known)
                return known
        return None
