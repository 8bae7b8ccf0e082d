"""C++'s name lookup, as far as types and constants need it."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple, TypeAlias

from bindlens.hosts.cpp.abi import CppType
from bindlens.hosts.cpp.outline import Declared, Kind, Scope
from bindlens.hosts.cpp.unit import Unit

# The arguments of the templates that are being instantiated, by their parameters' names.
Arguments: TypeAlias = tuple[tuple[str, CppType | int], ...]


class Context(NamedTuple):
    """Where a name is written."""

    scope: Scope
    offset: int  # Only what is declared before this can be meant.
    arguments: Arguments = ()


class Entity(NamedTuple):
    declared: Declared
    arguments: Arguments = ()

    @property
    def context(self) -> Context:
        """That of the names in its statement."""
        return Context(self.declared.inside, self.declared.end, self.arguments)


# A string is the qualified name of a library's type.
Found: TypeAlias = Entity | str | None


def parts_of(name: str) -> tuple[str, ...]:
    """A leading `::` gives an empty first part."""
    return tuple(re.sub(r"\s", "", name).split("::"))


class Names:
    def __init__(
        self,
        unit: Unit,
        in_library: Callable[[str], bool],
        bases: Callable[[Entity], list[Entity]],
        aliased: Callable[[Entity], Entity | None],
    ) -> None:
        self._unit = unit
        self._in_library = in_library
        self._bases = bases
        self._aliased = aliased
        self._used: dict[Declared, list[Scope]] = {}
        self._following: set[Declared] = set()

    def find(self, parts: tuple[str, ...], context: Context, *, tag: bool = False) -> Found:
        """A `tag` follows `struct` or `enum`, and so is not a typedef."""
        if not parts[0]:
            return self.within((), parts[1:], context, tag=tag)
        for depth in range(len(context.scope), -1, -1):
            if found := self.within(context.scope[:depth], parts, context, tag=tag):
                return found
        return None

    def within(
        self, scope: Scope, parts: tuple[str, ...], context: Context, *, tag: bool = False
    ) -> Found:
        return next(filter(None, self._candidates(scope, parts, context, tag, set())), None)

    def _candidates(
        self, scope: Scope, parts: tuple[str, ...], context: Context, tag: bool, seen: set[Scope]
    ) -> Iterator[Found]:
        if scope in seen:  # Namespaces may use each other.
            return
        seen.add(scope)
        name, rest = parts[0], parts[1:]
        visible = [each for each in self._unit.declared(name, scope) if each.start < context.offset]
        types = [each for each in visible if each.kind in (Kind.RECORD, Kind.ENUM)]
        if declared := next(iter(types if types or (tag and not rest) else visible), None):
            entity = Entity(declared, context.arguments)
            # A name that is declared here hides all others, even if what it leads to is unknown.
            yield self._follow(entity, rest, context) or "::".join(("", *parts))
        elif self._in_library(qualified := "::".join((*scope, *parts))):
            yield qualified
        elif rest:
            yield self.within((*scope, name), rest, context, tag=tag)
        for directive in self._unit.declared("", scope):
            for used in self._namespaces(directive) if directive.start < context.offset else ():
                yield from self._candidates(used, parts, context, tag, seen)
        for owner in self._unit.declared(scope[-1], scope[:-1]) if scope else ():
            for base in self._bases(Entity(owner, context.arguments)):
                inherited = context._replace(arguments=base.arguments)
                yield from self._candidates(base.declared.inside, parts, inherited, tag, seen)

    def _namespaces(self, directive: Declared) -> list[Scope]:
        """All that a `using namespace` may name. Those that do not exist hold nothing."""
        if directive not in self._used:
            scope, parts = directive.scope, self._target(directive)
            # It may name one that an earlier directive brought in, as after `using namespace A`.
            outer = [scope[:depth] for depth in range(len(scope), -1, -1)]
            earlier = [d for each in outer for d in self._unit.declared("", each)]
            outer += [self._target(each) for each in earlier if each.start < directive.start]
            found = [(*each, *parts) for each in outer]
            for each in outer:
                aliases = self._unit.declared(parts[0], each) if parts else []
                found += [
                    (*self._target(a), *parts[1:]) for a in aliases if a.kind is Kind.OTHER_NAME
                ]
            self._used[directive] = list(dict.fromkeys(found))
        return self._used[directive]

    def _target(self, declared: Declared) -> Scope:
        return tuple(filter(None, parts_of(self._unit.text(declared.start, declared.end))))

    def _follow(self, entity: Entity, rest: tuple[str, ...], context: Context) -> Found:
        declared = entity.declared
        if declared.kind is Kind.OTHER_NAME:
            if declared in self._following:
                return None
            target = parts_of(self._unit.text(declared.start, declared.end))
            self._following.add(declared)
            try:
                return self.find((*target, *rest), Context(declared.scope, context.offset))
            finally:
                self._following.remove(declared)
        if not rest:
            return entity
        owner = self._aliased(entity)
        inner = context._replace(arguments=owner.arguments) if owner else context
        return owner and self.within(owner.declared.inside, rest, inner)
