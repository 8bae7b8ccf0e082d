"""What definitions stand for: aliases, generics, constants and enums."""

import re
from abc import ABC
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace

from bindlens import limits
from bindlens.caches import Caches
from bindlens.doubts import DoubtKind
from bindlens.expressions.tree import Expression
from bindlens.findings import Doubt, Place
from bindlens.invocation import Language
from bindlens.program.arithmetic import Specialized
from bindlens.program.builtins import INT
from bindlens.program.evaluator import Evaluator, Site, modified, parsed, quote
from bindlens.program.meanings import Context, Meanings
from bindlens.program.model import Request
from bindlens.program.outline import Item, Outline
from bindlens.program.scopes import (
    Aggregate,
    Enumerator,
    Index,
    Instance,
    Named,
    Qualifier,
    Scope,
    Value,
    named,
)
from bindlens.program.types import (
    Array,
    Matrix,
    Open,
    Order,
    Pointer,
    Resource,
    Scalar,
    Type,
    Unknown,
    flattened_size,
    spell,
)
from bindlens.source.expansion import TroubleKind
from bindlens.syntax.arguments import generic_parameters
from bindlens.syntax.misreading import holds_declaration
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
# A generic gains a result for each version of its arguments. Past this many, it starts afresh.
_SHARED_RESULTS = 250
_SPECIALIZED = ("constant_id", "specializationconstant")
_TYPE_MODIFIERS = frozenset({"unsigned", "row_major", "column_major"})
Arguments = tuple[Value, ...] | None


class Definitions(Evaluator, Meanings, ABC):
    """Evaluates each definition once. It must be replaced when any definition changes."""

    outlines: Mapping[str, Outline] = {}  # by unit, in a language where position matters

    def __init__(self, request: Request, index: Index, caches: Caches, context: Context) -> None:
        super().__init__(context, index)
        self.caches = caches
        self.request = request
        self.index = index
        self.token = object()  # Items hold this instead of the resolver, which they outlive.
        self.troubles: dict[tuple[TroubleKind, Place, str], None] = {}
        self._generics_left = _MOST_GENERICS

    def trouble(self, kind: TroubleKind, doubt: Doubt) -> Doubt:
        self.context.is_spoilt = True
        if doubt.place:
            self.troubles[kind, doubt.place, doubt.cause] = None
        return doubt

    def pointer(
        self, name: str, target: Expression | None, site: Site, packing: str | None = None
    ) -> Pointer:
        """A pointer holds on to its resolver, which other programs must not keep alive."""
        self.context.has_pointers = self.meaning(site.scope.item).is_private = True
        return super().pointer(name, target, site, packing)

    def deeper(self, site: Site) -> Doubt | None:
        if self.depth >= _DEEPEST:
            self._generics_left = 0
            return self.trouble(TroubleKind.TOO_LARGE, site.doubt("is nested too deeply"))
        self.depth += 1
        return None

    def within_limits(self, type_: Type, site: Site) -> Type:
        members, depth, _ = flattened_size(type_)
        if members > limits.FLATTENED_MEMBERS:
            problem = f"has more than {limits.FLATTENED_MEMBERS:,} members when flattened"
        elif depth > limits.NESTING:
            problem = f"nests types more than {limits.NESTING} deep"
        else:
            return type_
        return Unknown(self.trouble(TroubleKind.TOO_LARGE, site.doubt(problem)))

    def scope_of(self, item: Item) -> Scope:
        if not item.defines:
            return Scope(item)
        scopes = self.meaning(item).results
        scope: Scope = scopes.get(item) or scopes.setdefault(item, Scope(item))
        return scope

    def written_type(self, syntax: TypeSyntax, modifiers: frozenset[str], scope: Scope) -> Value:
        base = syntax.base
        site = Site(base if isinstance(base, Fragment) else base.name, scope)
        suffixes = [suffix.text for suffix in syntax.suffixes]
        first = len(suffixes) - suffixes[::-1].index("*") if "*" in suffixes else 0
        value: Value
        if first:
            target = parsed(self.caches, site.written.text)
            value = self.pointer(quote(site.written.text), target, site)
        elif isinstance(base, Fragment):
            value = self.value(base, scope)
            if isinstance(value, Matrix | Resource) and self.outlines:
                value = modified(value, frozenset(), self._order_by_pragma(site))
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

    def _order_by_pragma(self, site: Site) -> Order | None:
        """`#pragma pack_matrix` misses a type that depends on a template's parameter."""
        outline = self.outlines.get(site.scope.item.unit)
        if not (outline and outline.sets_matrix_order):
            return None
        words = re.findall(r"\w+", site.written.text)
        scope: Scope | None = site.scope
        while scope and scope.bound.keys().isdisjoint(words):
            scope = scope.parent
        return None if scope else outline.order_at(site.span) or self.request.first_order

    def entity(self, record: Named, scope: Scope, arguments: Arguments, site: Site) -> Value:
        """What a definition stands for. `scope` is the one around it, `site` the use."""
        meaning, key = self.meaning(scope.item), (record, scope, arguments)
        entities: dict[Hashable, Value | None] = meaning.results
        if key not in entities:
            self._generics_left -= bool(arguments)
            if arguments and self._generics_left < 0:
                return self.trouble(TroubleKind.TOO_LARGE, site.doubt("needs too many types"))
            meaning.is_private |= len(entities) > _SHARED_RESULTS
            entities[key] = None
            entities[key] = self._define(record, scope, arguments or (), site)
        if (value := entities[key]) is None:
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
                return values.get(name, site.undefined())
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
        for position, parameter in enumerate(generic_parameters(generics)):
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
            name += f"<{', '.join(quote(_argument_name(argument)) for argument in arguments)}>"
        instance = Instance(record, name, arguments)
        members = dict(named(record.members()))
        instance.scope = Scope(scope.item, scope, members=members, instance=instance)
        return instance

    def _enum(self, record: EnumRecord, scope: Scope) -> Value:
        values: dict[str, Value] = {}
        instance = Instance(record, record.name.text, ())
        instance.scope = Scope(scope.item, scope, values, instance=instance)
        instance.type = self.type(record.base, scope) if record.base else INT
        if self.request.int_enums and isinstance(instance.type, Scalar) and instance.type.size != 4:
            instance.type = INT
        flags = is_marked(record, "Flags")
        following: Value = int(flags)
        for enumerator in record.enumerators:
            name, equals, text = enumerator.text.partition("=")
            if holds_declaration(enumerator.text):  # A comma is missing.
                following = Site(enumerator, scope).doubt("bindlens cannot read")
            elif equals:
                start = enumerator.end - len(text.lstrip())
                following = self.value(Fragment(text.lstrip(), start), instance.scope)
            values[name.strip()] = following
            if isinstance(following, int):
                following = max(2 * following % 2**64, 1) if flags else following + 1
        return instance

    def _constant(self, record: VariableRecord, scope: Scope, site: Site) -> Value:
        if record.is_reference:
            return self.pointer(_reference_name(record), None, site)
        head, language = record.head, self.request.language
        here = Site(record.name, scope)
        marks = " ".join(mark.content.text for mark in (*head.attributes, *head.qualifiers)).lower()
        specialized = any(word in marks for word in _SPECIALIZED)
        if specialized and language is not Language.GLSL:
            return here.doubt("is a specialisation constant", DoubtKind.OVERRIDABLE)
        if "uniform" in head.modifiers or (
            "static" not in head.modifiers and (language is Language.HLSL or scope.instance)
        ):
            return here.doubt("is not `static const`")
        if record.initializer is None and scope.instance:
            path = f"{scope.instance.record.name.text}::{record.name.text}"
            for outside, item in self.index.all(scope.item.namespace, path):
                if isinstance(outside, VariableRecord) and outside.initializer:
                    inside = Scope(item, scope)
                    return self._constant(replace(outside, head=head), inside, site)
        if record.initializer is None:
            is_extern = "extern" in head.modifiers
            return here.doubt("is chosen at link time" if is_extern else "has no value")
        value = self.value(record.initializer, scope)
        if record.type is None:
            return value
        declared: Type = self.as_type(self.written_type(record.type, head.modifiers, scope), here)
        value = self.convert(value, declared, here)
        return Specialized(value) if specialized and isinstance(value, int) else value


def is_marked(enum: EnumRecord, attribute: str) -> bool:
    return any(written.content.text == attribute for written in enum.head.attributes)


def _reference_name(record: VariableRecord) -> str:
    base = record.type.base if record.type else record.name
    return (base if isinstance(base, Fragment) else base.name).text


def _argument_name(value: Value) -> str:
    if isinstance(value, Instance):
        return value.name
    return "?" if isinstance(value, Qualifier | Aggregate | Doubt | float | str) else spell(value)
