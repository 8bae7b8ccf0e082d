"""Which declaration a name refers to. Nothing is evaluated here."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

from bindlens.caches import cached_on_owner
from bindlens.findings import Doubt
from bindlens.program.outline import Item, Namespace, defines_name, interned_words
from bindlens.program.types import Type
from bindlens.syntax.records import (
    AliasRecord,
    BlockRecord,
    EnumRecord,
    Record,
    StructRecord,
    TypeParameterRecord,
    UsingRecord,
    VariableRecord,
)

PRELUDE = "<prelude>"  # the unit of what a compiler declares itself
_TYPED_ENUM = re.compile(r"\benum\b[^{;:]*+:")


class Enumerator(NamedTuple):
    """A case of an enum that is not scoped, as seen from outside the enum."""

    enum: EnumRecord
    name: str


Named: TypeAlias = (
    StructRecord | EnumRecord | AliasRecord | VariableRecord | TypeParameterRecord | Enumerator
)


class Definition(NamedTuple):
    record: Named
    item: Item


@dataclass(frozen=True, slots=True, eq=False)
class Scope:
    item: Item
    parent: "Scope | None" = None
    bound: Mapping[str, "Value"] = field(default_factory=dict)  # generic arguments, enumerators
    members: Mapping[str, Named] = field(default_factory=dict)
    instance: "Instance | None" = None


@dataclass(slots=True, eq=False)
class Instance:
    """A struct, interface or enum with its generic arguments.

    It is not yet a type: naming one of its constants must not need the types of its fields.
    """

    record: StructRecord | EnumRecord
    name: str
    arguments: tuple["Value", ...]
    scope: Scope = field(init=False)  # the one inside it
    type: Type | None = None
    resolving: int | None = None  # while it is being resolved, how many references led to it
    bases: "list[Value] | None" = None


@dataclass(frozen=True, slots=True)
class Qualifier:
    """A namespace, as the left side of `::`."""

    path: Namespace


@dataclass(frozen=True, slots=True)
class Aggregate:
    """The value of a constant vector or array."""

    values: tuple["Value", ...]


Value: TypeAlias = Type | Instance | Qualifier | Aggregate | Doubt | int | float | str


def named(records: Iterable[Record]) -> Iterator[tuple[str, Named]]:
    """What these records make nameable in a type or a constant expression."""
    for record in filter(defines_name, records):
        if isinstance(record, BlockRecord):
            if record.variable.is_reference:
                yield record.struct.name.text, record.variable
            elif record.struct.members:
                yield from named(record.struct.members())
        elif isinstance(record, StructRecord):
            if record.keyword != "extension":
                yield record.name.text, record
        elif isinstance(record, EnumRecord):
            yield record.name.text, record
            for enumerator in () if record.scoped else record.enumerators:
                name = enumerator.text.partition("=")[0].strip()
                yield name, Enumerator(record, name)
        elif isinstance(record, AliasRecord | VariableRecord | TypeParameterRecord):
            yield record.name.text, record


@cached_on_owner
def _defined(item: Item) -> tuple[Sequence[tuple[str, Named]], Sequence[str]]:
    """What an item makes nameable, and the words of that and of what its extensions add."""
    own, added = tuple(named(item.records)), list[tuple[str, Named]]()
    for record in item.records:
        if isinstance(record, StructRecord) and record.keyword == "extension" and record.members:
            added += named(record.members())
    return own, interned_words(" ".join(name for name, _ in (*own, *added)))


class Index:
    """The definitions at namespace level in all the modules of a program."""

    def __init__(
        self,
        items: Sequence[Item],
        module_of: Mapping[str, str],
        imports: Mapping[str, Sequence[tuple[str, bool]]],
    ) -> None:
        self.items = items
        self._module_of = module_of  # by unit
        self._imports = imports  # of each module: another, and whether it is exported again
        self._definitions: dict[tuple[Namespace, str], list[Definition]] = defaultdict(list)
        self.namespaces: set[Namespace] = set()
        self.usings: dict[Namespace, list[tuple[UsingRecord, Item]]] = defaultdict(list)
        self.extensions: dict[str, list[tuple[StructRecord, Item]]] = defaultdict(list)
        self.type_parameters: list[TypeParameterRecord] = []
        # The items that a look-up of each word can come to, in any namespace.
        self.by_word: dict[str, list[Item]] = defaultdict(list)
        for item in items:
            self._add(item)

    def _add(self, item: Item) -> None:
        if item.namespace not in self.namespaces:
            self.namespaces.update(item.namespace[: n + 1] for n in range(len(item.namespace)))
        names, words = _defined(item)
        for name, record in names:
            self._definitions[item.namespace, name].append(Definition(record, item))
        for word in words:
            self.by_word[word].append(item)
        for other in item.records:
            if isinstance(other, UsingRecord):
                self.usings[item.namespace].append((other, item))
            elif isinstance(other, TypeParameterRecord):
                self.type_parameters.append(other)
            elif isinstance(other, StructRecord) and other.keyword == "extension":
                name = other.name.text.replace("::", ".").rpartition(".")[2]
                self.extensions[name].append((other, item))

    @property
    def shape(self) -> Hashable:
        """All that it knows, apart from the definitions that each name has."""
        usings = tuple(using for group in self.usings.values() for using in group)
        modules = frozenset(self._module_of.items()), frozenset(self._imports.items())
        return modules, frozenset(self.namespaces), usings, tuple(self.type_parameters)

    @property
    def has_typed_enum(self) -> bool:
        """Whether any enum, even one in a struct, may name its underlying type."""
        return any(_TYPED_ENUM.search(item.text) for item in self.items if "enum" in item.text)

    def all(self, namespace: Namespace, name: str) -> Sequence[Definition]:
        return self._definitions.get((namespace, name), ())

    def is_shadowing(self, item: Item, name: str) -> bool:
        """Whether a namespace around the item's defines the name too."""
        return any(self.all(item.namespace[:n], name) for n in range(len(item.namespace)))

    def anywhere(self, name: str) -> Iterator[Definition]:
        for namespace in ((), *sorted(self.namespaces)):
            yield from self.all(namespace, name)

    def find(self, namespace: Namespace, name: str, unit: str) -> Definition | None:
        """The definition that code in this unit means by the name, if several modules have one."""
        found = self.all(namespace, name)
        if len(found) < 2:
            return found[0] if found else None
        module = self._module_of.get(unit, "")
        visible = self._visible(module)

        def rank(definition: Definition) -> tuple[bool, ...]:
            record, home = definition.record, self._module_of.get(definition.item.unit)
            is_struct = isinstance(record, StructRecord)
            return (
                isinstance(record, Enumerator),
                home != module,
                home not in visible,
                definition.item.unit == PRELUDE,
                is_struct and _is_incomplete(record),
            )

        best = min(found, key=rank)
        if _has_modifier(best.record, "extern"):  # linking replaces it
            return next((d for d in found if _has_modifier(d.record, "export")), best)
        return best

    def _visible(self, module: str) -> set[str]:
        waiting = [imported for imported, _ in self._imports.get(module, ())]
        visible = set(waiting)
        while waiting:
            for imported, exported in self._imports.get(waiting.pop(), ()):
                if exported and imported not in visible:
                    visible.add(imported)
                    waiting.append(imported)
        return visible


def _is_incomplete(record: Named) -> bool:
    """A forward declaration, or a template's specialisation."""
    return isinstance(record, StructRecord) and (
        record.specializes is not None or not (record.members or record.value)
    )


def _has_modifier(record: Named, modifier: str) -> bool:
    return not isinstance(record, Enumerator | TypeParameterRecord) and (
        modifier in record.head.modifiers
    )
