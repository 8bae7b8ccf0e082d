"""Looking a name up, by the rules of each language."""

import re
from abc import ABC
from collections.abc import Iterator, Mapping
from dataclasses import replace

from bindlens.caches import Caches
from bindlens.expressions.tree import Name
from bindlens.findings import Doubt
from bindlens.invocation import Language
from bindlens.program.builtins import Builtin, builtins
from bindlens.program.definitions import Arguments, Definitions, is_marked
from bindlens.program.evaluator import Site
from bindlens.program.meanings import Context
from bindlens.program.model import Request
from bindlens.program.outline import Item, Namespace
from bindlens.program.scopes import (
    Definition,
    Enumerator,
    Index,
    Instance,
    Named,
    Qualifier,
    Scope,
    Value,
    named,
)
from bindlens.program.types import Matrix, Open, Unknown, spell
from bindlens.syntax.arguments import generic_parameters, split_arguments
from bindlens.syntax.records import EnumRecord, Fragment, StructRecord


class Resolver(Definitions, ABC):
    def __init__(
        self, request: Request, index: Index, caches: Caches, context: Context, glsl_names: bool
    ) -> None:
        super().__init__(request, index, caches, context)
        self._builtins = self.builtin_names(glsl_names)
        self._intrinsic_scopes = {
            tuple(parts[:length])
            for parts in (name.split("::") for name in request.intrinsics if "::" in name)
            for length in range(1, len(parts))
        }
        self._used: dict[Namespace, list[tuple[Namespace, str | None]]] = {}

    def builtin_names(self, glsl_names: bool) -> Mapping[str, Builtin]:
        return builtins(self.request.language, glsl_names)

    def name(self, name: Name, site: Site) -> Value:
        if name.owner is None:
            found = self._unqualified(name, site, strict=True)
            if found is None:
                found = self._unqualified(name, site, strict=False)
        elif isinstance(owner := self.evaluate(name.owner, site), Doubt):
            return owner
        elif isinstance(owner, Unknown):
            return owner.doubt
        elif isinstance(owner, Qualifier):
            found = self._in_namespace(owner.path, name, site)
        elif isinstance(owner, Instance):
            found = self._member(owner, name, site, strict=False)
            if found is None:
                found = self._extended(owner, name, site)
        elif isinstance(owner, Open):
            return Open(f"{owner.name}.{name.name}")
        else:
            found = self.builtin_member(owner, name.name)
            if found is None:
                found = self._extended(owner, name, site)
        if found is None:
            written = Fragment(name.name, site.written.start + name.start)
            return Site(written, site.scope).undefined()
        return found

    def _unqualified(self, name: Name, site: Site, *, strict: bool) -> Value | None:
        """If `strict`, a definition that cannot be seen from the site hides no outer one."""
        if not name.name:
            return Qualifier(())
        scope: Scope | None = site.scope
        while scope:
            if name.name in scope.bound:
                return scope.bound[name.name]
            if instance := scope.instance:
                record = instance.record
                is_generic = isinstance(record, StructRecord) and record.generics
                own_name = is_generic and name.name == record.name.text and name.arguments is None
                if own_name or name.name == "This":
                    return instance
                if (found := self._member(instance, name, site, strict=strict)) is not None:
                    return found
            elif name.name in scope.members:
                return self.entity(
                    scope.members[name.name], scope, self._arguments(name, site), site
                )
            scope = scope.parent
        namespace = site.scope.item.namespace
        for length in range(len(namespace), -1, -1):
            if (found := self._in_namespace(namespace[:length], name, site, strict)) is not None:
                return found
        if site.scope.instance and (found := self._extended(site.scope.instance, name, site)):
            return found
        return None

    def _out_of_sight(self, record: Named, item: Item, site: Site) -> bool:
        """HLSL sees only what is above; a Slang enum keeps its cases to itself."""
        if self.request.language is Language.SLANG:
            by_default = self.request.unscoped_enums
            return isinstance(record, Enumerator) and not _is_unscoped(record.enum, by_default)
        name = record.enum.name if isinstance(record, Enumerator) else record.name
        if item is site.scope.item:
            return name.start > site.written.start
        outline = self.outlines.get(item.unit)
        if not (outline and item.namespace and self.index.is_shadowing(item, _word(record))):
            return False
        self.context.is_spoilt = True  # The answer holds only for this order of declarations.
        return outline.precedes(site.scope.item, item)

    def _in_namespace(
        self, namespace: Namespace, name: Name, site: Site, strict: bool = False
    ) -> Value | None:
        word = name.name
        for path in self._reachable(namespace, word):
            definition = self.index.find(path, word, site.scope.item.unit)
            if definition and not (strict and self._out_of_sight(*definition, site)):
                arguments = self._arguments(name, site)
                if arguments is not None:
                    chosen = self._specialization(definition, arguments, site)
                    if isinstance(chosen, Doubt):
                        return chosen
                    definition = chosen
                return self.entity(
                    definition.record, self.scope_of(definition.item), arguments, site
                )
            if (full_name := "::".join((*path, word))) in self.request.intrinsics:
                return self.intrinsic(full_name, name, site)
            if builtin := self._builtins.get(full_name):
                return self.builtin(builtin, name, site)
            if (*path, word) in self.index.namespaces or (*path, word) in self._intrinsic_scopes:
                return Qualifier((*path, word))
        return None

    def _reachable(self, namespace: Namespace, word: str) -> list[Namespace]:
        """The namespace, and those from which its `using` lines bring this name."""
        reached = [namespace]
        for path in reached if self.index.usings else ():
            for other, only in self._usings(path):
                if only in (None, word) and other not in reached:
                    reached.append(other)
        return reached

    def _usings(self, namespace: Namespace) -> list[tuple[Namespace, str | None]]:
        if namespace not in self._used:
            found = self._used[namespace] = []
            for record, _ in self.index.usings.get(namespace, ()):
                parts = tuple(record.name.text.replace("::", " ").replace(".", " ").split())
                known = self.index.namespaces | self._intrinsic_scopes
                for length in range(len(namespace), -1, -1):
                    path = namespace[:length] + parts
                    if path in known or (len(parts) > 1 and path[:-1] in known):
                        found.append((path, None) if path in known else (path[:-1], path[-1]))
                        break
        return self._used[namespace]

    def _specialization(
        self, primary: Definition, arguments: tuple[Value, ...], site: Site
    ) -> Definition | Doubt:
        """The specialisation of an HLSL template for these arguments, or else the template."""
        if not isinstance(primary.record, StructRecord):
            return primary
        partial, generics = False, primary.record.generics
        home = Site(primary.record.name, self.scope_of(primary.item))
        for other in self.index.all(primary.item.namespace, primary.record.name.text):
            if isinstance(record := other.record, StructRecord) and record.specializes:
                if generic_parameters(record.generics or "<>"):
                    partial = True
                    continue
                pair = arguments, self._written_arguments(record, Scope(other.item))
                ours, its = (self.generic_scope(generics, given, home).bound for given in pair)
                if ours == its:  # with the defaults filled in
                    return other
        return site.doubt("may be a partial specialisation") if partial else primary

    def _written_arguments(self, record: StructRecord, scope: Scope) -> tuple[Value, ...]:
        parts = split_arguments((record.specializes or "<>")[1:-1])
        return tuple(self.value(Fragment(part.text, record.name.start), scope) for part in parts)

    def _arguments(self, name: Name, site: Site) -> Arguments:
        if name.arguments is None:
            return None
        values = [self.evaluate(argument, site) for argument in name.arguments]
        return tuple(map(_unordered, values) if self.request.language is Language.HLSL else values)

    def _member(self, instance: Instance, name: Name, site: Site, *, strict: bool) -> Value | None:
        for owner in self._ancestry(instance, strict):
            if name.name in owner.scope.bound:
                return owner.scope.bound[name.name]
            record = owner.scope.members.get(name.name)
            if record and not (strict and self._out_of_sight(record, owner.scope.item, site)):
                return self.entity(record, owner.scope, self._arguments(name, site), site)
        return None

    def _ancestry(self, instance: Instance, strict: bool) -> Iterator[Instance]:
        line = [instance]
        for owner in line:
            yield owner
            bases = self.bases(owner)
            if strict and owner is instance and self.request.language is Language.HLSL:
                bases = _independent(instance.record, bases)
            line += [base for base in bases if isinstance(base, Instance) and base not in line]

    def bases(self, instance: Instance) -> list[Value]:
        if instance.bases is None:
            instance.bases = []  # while they are looked up, they are not searched
            if isinstance(record := instance.record, StructRecord):
                instance.bases = [self.value(base, instance.scope) for base in record.bases]
        return instance.bases

    def _extended(self, owner: Value, name: Name, site: Site) -> Value | None:
        """A member that a Slang `extension` adds."""
        if isinstance(owner, Instance):
            title, arguments = owner.record.name.text, owner.arguments
        elif isinstance(type_ := self.as_type(owner, site), Unknown):
            return None
        else:
            title, arguments = spell(type_), ()
        for record, item in self.index.extensions.get(title, ()):
            members = dict(named(record.members() if record.members else ()))
            if name.name not in members:
                continue
            generics = {p.name for p in generic_parameters(record.generics or "<>")}
            parts = split_arguments((record.specializes or "<>")[1:-1])
            bound = {
                p.text: a for p, a in zip(parts, arguments, strict=False) if p.text in generics
            }
            outer = owner.scope if isinstance(owner, Instance) else None
            scope = Scope(item, outer, bound | {"This": owner}, members)
            if self._written_arguments(record, scope) == arguments:
                return self.entity(members[name.name], scope, self._arguments(name, site), site)
        return None


def _word(record: Named) -> str:
    return record.name if isinstance(record, Enumerator) else record.name.text


def _is_unscoped(enum: EnumRecord, by_default: bool) -> bool:
    return (by_default and not enum.scoped) or not enum.name.text or is_marked(enum, "UnscopedEnum")


def _unordered(value: Value) -> Value:
    """A matrix order is no part of a type in HLSL, so a template's argument loses it."""
    return replace(value, order=None) if isinstance(value, Matrix) else value


def _independent(record: StructRecord | EnumRecord, bases: list[Value]) -> list[Value]:
    """An unqualified name in a template is not sought in a base that depends on its parameters."""
    if not (isinstance(record, StructRecord) and record.generics):
        return bases
    parameters = {parameter.name for parameter in generic_parameters(record.generics)}
    pairs = zip(record.bases, bases, strict=False)
    return [
        base for written, base in pairs if parameters.isdisjoint(re.findall(r"\w+", written.text))
    ]
