"""The record of what reading one file needed and did, from which it can be replayed."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from bindlens.findings import Location
from bindlens.source.definitions import Definition
from bindlens.source.expansion import Condition, Directive, Piece, Trouble
from bindlens.source.files import Files
from bindlens.source.reuse import Assumptions, add_variant
from bindlens.source.scan import SourceMap
from bindlens.source.text import Text

_INCLUSIONS = 24  # of one header; each switch that it tests may make one
_MAX_TROUBLES = 100  # more tell the user nothing new


class Macro(NamedTuple):
    definition: Definition | None
    site: SourceMap | None = None  # of `definition.text`; None unless a file holds it


UNDEFINED = Macro(None)


class MacroTable:
    """The macros in force. What a macro says is kept apart from where it was defined.

    Most edits only move a `#define`, and few results depend on where it stands.
    """

    def __init__(self, definitions: dict[str, Definition]) -> None:
        self.definitions = definitions
        self.sites: dict[str, SourceMap] = {}

    def get(self, name: str) -> Macro:
        return Macro(self.definitions.get(name), self.sites.get(name))

    def update(self, macros: dict[str, Macro]) -> None:
        for name, (definition, site) in macros.items():
            if definition:
                self.definitions[name] = definition
            else:
                self.definitions.pop(name, None)
            if site:
                self.sites[name] = site
            else:
                self.sites.pop(name, None)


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
        if len(self.troubles) < _MAX_TROUBLES:
            self.troubles.setdefault((trouble.location, trouble.cause), trouble)

    def extend(self, other: "Output") -> None:
        self.items += other.items
        self.texts |= other.texts
        self.paths |= other.paths
        self.conditions += other.conditions


@dataclass(slots=True)
class Lookups:
    """The macros that a file looked up, and the earlier values of those that it changed."""

    names: list[set[str]] = field(default_factory=list)  # united only if they are remembered
    expanded: set[str] = field(default_factory=set)  # macros whose sites the output holds
    before: dict[str, Macro] = field(default_factory=dict)
    repeatable: bool = True  # False if `__COUNTER__` or an include cycle had an effect

    def definitions_before(self, names: set[str], table: MacroTable) -> dict[str, object]:
        """Those that these names had when the file was entered."""
        before = {name: macro.definition for name, macro in self.before.items()}
        return _earlier(names, table.definitions, before)

    def sites_before(self, table: MacroTable) -> Assumptions:
        before = {name: macro.site for name, macro in self.before.items()}
        return Assumptions.about(self.expanded, _earlier(self.expanded, table.sites, before))


def _earlier(
    names: set[str], now: Mapping[str, object], before: Mapping[str, object | None]
) -> dict[str, object]:
    earlier = {name: now[name] for name in now.keys() & names}
    earlier |= {name: before[name] for name in before.keys() & names}
    return {name: value for name, value in earlier.items() if value}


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
    macros: dict[str, Macro]  # that it defined or undefined
    definitions: Mapping[str, object]  # that its header's `names` had when it was entered
    sites: Assumptions
    cost: Cost
    versions: FileVersions


class Inclusions:
    """Those of one header, under different macros."""

    def __init__(self) -> None:
        # Every word that any of them looked up. They share one set, since it has thousands.
        self.names: set[str] = set()
        self._known: list[Inclusion] = []

    def add(self, inclusion: Inclusion) -> None:
        add_variant(self._known, inclusion, _INCLUSIONS)

    def fitting(self, table: MacroTable, most: Cost) -> Inclusion | None:
        self._known = [known for known in self._known if known.versions.holds()]
        if not self._known:
            self.names = set()
        defined = len(table.definitions.keys() & self.names)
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
