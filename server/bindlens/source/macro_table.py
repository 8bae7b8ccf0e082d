"""The macros in force, and what reading a file does to them."""

from dataclasses import dataclass, field
from typing import NamedTuple

from bindlens.source.definitions import Definition
from bindlens.source.scan import SourceMap


class Macro(NamedTuple):
    definition: Definition | None
    site: SourceMap | None = None  # of `definition.text`; None unless a file holds it


UNDEFINED = Macro(None)


@dataclass(slots=True, eq=False)
class MacroTable:
    """What a macro says is kept apart from where it was defined.

    Most edits only move a `#define`, and few results depend on where it stands. A table that starts
    empty records some changes, which `update` then makes to another.
    """

    definitions: dict[str, Definition] = field(default_factory=dict)
    sites: dict[str, SourceMap] = field(default_factory=dict)
    undefined: set[str] = field(default_factory=set)  # at some time; it may be defined again

    def get(self, name: str) -> Macro:
        return Macro(self.definitions.get(name), self.sites.get(name))

    def put(self, name: str, macro: Macro) -> None:
        if macro.definition:
            self.definitions[name] = macro.definition
        else:
            self.definitions.pop(name, None)
            self.undefined.add(name)
        if macro.site:
            self.sites[name] = macro.site
        else:
            self.sites.pop(name, None)

    def update(self, changes: "MacroTable") -> None:
        for name in self.changed_by(changes):
            del self.definitions[name]
            self.sites.pop(name, None)
        self.definitions |= changes.definitions
        self.sites |= changes.sites
        self.undefined |= changes.undefined

    def changed_by(self, changes: "MacroTable") -> set[str]:
        """The macros that are defined here, and that `update` would replace or remove."""
        names = self.definitions.keys()
        return (names & changes.definitions.keys()) | (names & changes.undefined)

    def mentions(self, name: str) -> bool:
        return name in self.definitions or name in self.undefined
