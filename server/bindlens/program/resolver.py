"""The meaning of names: look-up, generics, aliases, constants and enums."""

from collections.abc import Iterator, Sequence

from bindlens import limits
from bindlens.findings import Doubt, Place
from bindlens.invocation import Language
from bindlens.program.arithmetic import Specialized
from bindlens.program.builtins import INT, builtins
from bindlens.program.evaluator import Evaluator, Site, modified, quote
from bindlens.program.model import Request
from bindlens.program.outline import Item, Namespace, is_reference
from bindlens.program.scopes import (
    Aggregate,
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
from bindlens.program.types import Array, Open, Pointer, Type, Unknown, bulk, spell
from bindlens.source.expansion import TroubleKind
from bindlens.syntax import expressions
from bindlens.syntax.expressions import Name
from bindlens.syntax.records import (
    AliasRecord,
    EnumRecord,
    Fragment,
    StructRecord,
    TypeParameterRecord,
    TypeSyntax,
    VariableRecord,
)

_DEEPEST = 110  # definitions and subexpressions under evaluation at once; Python's stack is finite
_MOST_GENERICS = 5_000  # their instances can multiply without nesting deeply
_TRUTH = {"true": 1, "false": 0}
_SPECIALIZED = ("constant_id", "specializationconstant")
_TYPE_MODIFIERS = frozenset({"unsigned", "row_major", "column_major"})
Arguments = tuple[Value, ...] | None


class Resolver(Evaluator):
    """Good for as long as no definition changes. What it has worked out, it keeps."""

    def __init__(self, request: Request, index: Index, glsl_names: bool) -> None:
        self.request = request
        self.index = index
        self.token = object()  # stands for it on items, which must not keep it alive
        self.troubles: dict[tuple[TroubleKind, Place, str], None] = {}
        self._builtins = builtins(request.language, glsl_names)
        self._intrinsic_scopes = {
            tuple(parts[:length])
            for parts in (name.split("::") for name in request.intrinsics if "::" in name)
            for length in range(1, len(parts))
        }
        self._generics_left = _MOST_GENERICS
        self._scopes: dict[Item, Scope] = {}
        self._entities: dict[tuple[Named, Scope, Arguments], Value | None] = {}
        self._used: dict[Namespace, list[tuple[Namespace, str | None]]] = {}

    def trouble(self, kind: TroubleKind, doubt: Doubt) -> Doubt:
        if doubt.place:
            self.troubles[kind, doubt.place, doubt.cause] = None
        return doubt

    def deeper(self, site: Site) -> Doubt | None:
        if self.depth >= _DEEPEST:
            self._generics_left = 0
            return self.trouble(TroubleKind.TOO_LARGE, site.doubt("is nested too deeply"))
        self.depth += 1
        return None

    def within_limits(self, type_: Type, site: Site) -> Type:
        weight, depth = bulk(type_)
        if weight > limits.FLATTENED_MEMBERS:
            problem = f"has more than {limits.FLATTENED_MEMBERS:,} members when flattened"
        elif depth > limits.NESTING:
            problem = f"nests types more than {limits.NESTING} deep"
        else:
            return type_
        return Unknown(self.trouble(TroubleKind.TOO_LARGE, site.doubt(problem)))

    def scope_of(self, item: Item) -> Scope:
        if not item.defines:
            return Scope(item)
        return self._scopes.get(item) or self._scopes.setdefault(item, Scope(item))

    def written_type(self, syntax: TypeSyntax, modifiers: frozenset[str], scope: Scope) -> Value:
        base = syntax.base
        site = Site(base if isinstance(base, Fragment) else base.name, scope)
        suffixes = [suffix.text for suffix in syntax.suffixes]
        first = len(suffixes) - suffixes[::-1].index("*") if "*" in suffixes else 0
        value: Value
        if first:  # what it points to is not needed, and may contain it
            value = Pointer(quote(site.written.text))
        elif isinstance(base, Fragment):
            value = self.value(base, scope)
        else:
            value = self.entity(base, scope, None, site)
        for suffix in syntax.suffixes[first:]:
            length = self.value(suffix, scope) if suffix.text else None
            value = self.array(self.as_type(value, site), length, Site(suffix, scope))
        if isinstance(value, Array) and self.request.language is Language.SLANG:
            modifiers &= {"unsigned"}  # Slang ignores a matrix order that is written on an array
        if not (_TYPE_MODIFIERS.isdisjoint(modifiers) or isinstance(value, Instance)):
            value = modified(self.as_type(value, site), modifiers)
        return value

    def name(self, name: Name, site: Site) -> Value:
        if name.owner is None:
            found = self._unqualified(name, site)
        elif isinstance(owner := self.evaluate(name.owner, site), Doubt):
            return owner
        elif isinstance(owner, Unknown):
            return owner.doubt
        elif isinstance(owner, Qualifier):
            found = self._in_namespace(owner.path, name, site)
        elif isinstance(owner, Instance):
            found = self._member(owner, name, site)
        elif isinstance(owner, Open):
            return Open(f"{owner.name}.{name.name}")
        else:
            found = self.builtin_member(owner, name.name)
            if found is None:
                found = self._extended(owner, name, site)
        if found is None:
            written = Fragment(name.name, site.written.start + name.start)
            return Site(written, site.scope).doubt("is not defined")
        return found

    def _unqualified(self, name: Name, site: Site) -> Value | None:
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
                if (found := self._member(instance, name, site, extended=False)) is not None:
                    return found
            elif name.name in scope.members:
                return self.entity(
                    scope.members[name.name], scope, self._arguments(name, site), site
                )
            scope = scope.parent
        namespace = site.scope.item.namespace
        for length in range(len(namespace), -1, -1):
            if (found := self._in_namespace(namespace[:length], name, site)) is not None:
                return found
        if site.scope.instance and (found := self._extended(site.scope.instance, name, site)):
            return found
        return _TRUTH.get(name.name)

    def _in_namespace(self, namespace: Namespace, name: Name, site: Site) -> Value | None:
        word = name.name
        for path in self._reachable(namespace, word):
            if definition := self.index.find(path, word, site.scope.item.unit):
                arguments = self._arguments(name, site)
                if arguments is not None:
                    definition = self._specialization(definition, arguments, site)
                if isinstance(definition, Doubt):
                    return definition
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
                    if path in known or path[:-1] in known:
                        found.append((path, None) if path in known else (path[:-1], path[-1]))
                        break
        return self._used[namespace]

    def _specialization(
        self, primary: Definition, arguments: tuple[Value, ...], site: Site
    ) -> Definition | Doubt:
        """Of an HLSL template: the one written for these arguments, else the primary."""
        if not isinstance(primary.record, StructRecord):
            return primary
        partial = False
        for other in self.index.all(primary.item.namespace, primary.record.name.text):
            if isinstance(record := other.record, StructRecord) and record.specializes:
                if expressions.generic_parameters(record.generics or "<>"):
                    partial = True
                elif self._written_arguments(record, Scope(other.item)) == arguments:
                    return other
        return site.doubt("may be a partial specialisation") if partial else primary

    def _written_arguments(self, record: StructRecord, scope: Scope) -> tuple[Value, ...]:
        parts = expressions.split_arguments((record.specializes or "<>")[1:-1])
        return tuple(self.value(Fragment(part.text, record.name.start), scope) for part in parts)

    def _arguments(self, name: Name, site: Site) -> Arguments:
        if name.arguments is None:
            return None
        return tuple([self.evaluate(argument, site) for argument in name.arguments])

    def _member(
        self, instance: Instance, name: Name, site: Site, extended: bool = True
    ) -> Value | None:
        for owner in self._ancestry(instance):
            if name.name in owner.scope.bound:
                return owner.scope.bound[name.name]
            if record := owner.scope.members.get(name.name):
                return self.entity(record, owner.scope, self._arguments(name, site), site)
        return self._extended(instance, name, site) if extended else None

    def _ancestry(self, instance: Instance) -> Iterator[Instance]:
        line = [instance]
        for owner in line:
            yield owner
            bases = self.bases(owner)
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
            generics = {p.name for p in expressions.generic_parameters(record.generics or "<>")}
            parts = expressions.split_arguments((record.specializes or "<>")[1:-1])
            bound = {
                p.text: a for p, a in zip(parts, arguments, strict=False) if p.text in generics
            }
            outer = owner.scope if isinstance(owner, Instance) else None
            scope = Scope(item, outer, bound | {"This": owner}, members)
            if self._written_arguments(record, scope) == arguments:
                return self.entity(members[name.name], scope, self._arguments(name, site), site)
        return None

    def entity(self, record: Named, scope: Scope, arguments: Arguments, site: Site) -> Value:
        """What a definition stands for. `scope` is the one around it, `site` the use."""
        key = record, scope, arguments
        if key not in self._entities:
            self._generics_left -= bool(arguments)
            if arguments and self._generics_left < 0:
                return self.trouble(TroubleKind.TOO_LARGE, site.doubt("needs too many types"))
            self._entities[key] = None
            self._entities[key] = self._define(record, scope, arguments or (), site)
        if (value := self._entities[key]) is None:
            return self.trouble(TroubleKind.RECURSIVE_TYPE, site.doubt("is defined by itself"))
        return value

    def _define(
        self, record: Named, scope: Scope, arguments: tuple[Value, ...], site: Site
    ) -> Value:
        match record:
            case AliasRecord():
                scope = self.generic_scope(record.generics, arguments, Site(record.name, scope))
                return self.written_type(record.target, record.head.modifiers, scope)
            case StructRecord():
                return self.instance(record, scope, arguments)
            case EnumRecord():
                return self._enum(record, scope)
            case Enumerator(enum, name):
                instance = self.entity(enum, scope, None, site)
                values = instance.scope.bound if isinstance(instance, Instance) else {}
                return values.get(name, site.doubt("is not defined"))
            case TypeParameterRecord():
                position = self.index.type_parameters.index(record)
                for text in self.request.specializations[position : position + 1]:
                    return self.value(Fragment(text, record.name.start), scope)
                return Open(record.name.text)
        return self._constant(record, scope, site)

    def generic_scope(self, generics: str | None, arguments: Sequence[Value], site: Site) -> Scope:
        if generics is None:
            return site.scope
        bound: dict[str, Value] = {}
        scope = Scope(site.scope.item, site.scope, bound)
        for position, parameter in enumerate(expressions.generic_parameters(generics)):
            if parameter.pack:
                bound[parameter.name] = site.doubt("takes a pack of arguments")
            elif position < len(arguments):
                bound[parameter.name] = arguments[position]
            elif parameter.default:
                default = Fragment(parameter.default, site.written.start)
                bound[parameter.name] = self.value(default, scope)
            else:
                bound[parameter.name] = Open(parameter.name)
        return scope

    def instance(self, record: StructRecord, scope: Scope, arguments: tuple[Value, ...]) -> Value:
        site = Site(record.name, scope)
        scope = self.generic_scope(record.generics, arguments, site)
        if record.value:
            return self.value(record.value, scope)
        if record.members is None:
            is_extern = "extern" in record.head.modifiers
            return site.doubt("is chosen at link time" if is_extern else "has no definition")
        name = record.name.text
        if arguments:
            name += f"<{', '.join(quote(_title(argument)) for argument in arguments)}>"
        instance = Instance(record, name, arguments)
        members = dict(named(record.members()))
        instance.scope = Scope(scope.item, scope, members=members, instance=instance)
        return instance

    def _enum(self, record: EnumRecord, scope: Scope) -> Value:
        values: dict[str, Value] = {}
        instance = Instance(record, record.name.text, ())
        instance.scope = Scope(scope.item, scope, values, instance=instance)
        instance.type = self.type(record.base, scope) if record.base else INT
        flags = any(written.content.text == "Flags" for written in record.head.attributes)
        following: Value = int(flags)
        for enumerator in record.enumerators:
            name, equals, text = enumerator.text.partition("=")
            if equals:
                start = enumerator.end - len(text.lstrip())
                following = self.value(Fragment(text.lstrip(), start), instance.scope)
            values[name.strip()] = following
            if isinstance(following, int):
                following = max(2 * following % 2**64, 1) if flags else following + 1
        return instance

    def _constant(self, record: VariableRecord, scope: Scope, site: Site) -> Value:
        if is_reference(record):
            return Pointer(_reference_name(record))
        head, language = record.head, self.request.language
        here = Site(record.name, scope)
        marks = " ".join(mark.content.text for mark in (*head.attributes, *head.qualifiers)).lower()
        specialized = any(word in marks for word in _SPECIALIZED)
        if specialized and language is not Language.GLSL:
            return here.doubt("is a specialisation constant")
        if "uniform" in head.modifiers or (
            "static" not in head.modifiers and (language is Language.HLSL or scope.instance)
        ):
            return here.doubt("is not `static const`")
        if record.initializer is None:
            is_extern = "extern" in head.modifiers
            return here.doubt("is chosen at link time" if is_extern else "has no value")
        value = self.value(record.initializer, scope)
        if record.type is None:
            return value
        declared: Type = self.as_type(self.written_type(record.type, head.modifiers, scope), here)
        value = self.convert(value, declared, here)
        return Specialized(value) if specialized and isinstance(value, int) else value


def _reference_name(record: VariableRecord) -> str:
    base = record.type.base if record.type else record.name
    return (base if isinstance(base, Fragment) else base.name).text


def _title(value: Value) -> str:
    if isinstance(value, Instance):
        return value.name
    return "?" if isinstance(value, Qualifier | Aggregate | Doubt | float | str) else spell(value)
