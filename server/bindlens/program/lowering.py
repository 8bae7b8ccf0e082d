"""Turns records into variables and struct types, and evaluates their annotations."""

import re
from collections.abc import Iterable, Iterator, Sequence

from bindlens.doubts import DoubtKind
from bindlens.expressions.arithmetic import Unsigned
from bindlens.expressions.parser import parse
from bindlens.expressions.tree import Braces, Call, Cast, Expression, Literal, Name, Unary
from bindlens.findings import Doubt, Span
from bindlens.invocation import Language
from bindlens.program.annotations import (
    UNANNOTATED,
    Annotations,
    Argument,
    Attribute,
    Register,
    Semantic,
    Word,
)
from bindlens.program.builtins import BLOCK_KEYWORDS, BLOCKS, BOOL, FLOAT, INT, UINT
from bindlens.program.evaluator import Site, quote
from bindlens.program.model import Signature
from bindlens.program.outline import Item
from bindlens.program.resolver import Resolver
from bindlens.program.scopes import Instance, Scope, Value
from bindlens.program.size_limit import members_of
from bindlens.program.types import (
    VOID,
    Array,
    Block,
    FlattenedSize,
    Interface,
    Intrinsic,
    Resource,
    Scalar,
    Struct,
    Type,
    Unknown,
    Variable,
    Vector,
    innermost,
    spell,
)
from bindlens.source.expansion import TroubleKind
from bindlens.syntax.arguments import split_arguments
from bindlens.syntax.records import (
    Annotation,
    BlockRecord,
    Bracketed,
    Fragment,
    FunctionRecord,
    Head,
    Malformed,
    Record,
    StructRecord,
    VariableRecord,
)
from bindlens.syntax.words import STORAGE

PRIVATE = frozenset({"static", "groupshared", "__global"})
_ATTRIBUTE = re.compile(r"(?:::)?\s*([\w\s:.]*\w)\s*(?:\((.*)\)|=(.*))?\s*", re.DOTALL)
_PREFIX = re.compile(r"^(vk|gl)(?:_|\.)")
_BUILTIN_INTERFACE = re.compile(r"I[A-Z]\w*|__\w+")
_PAYLOAD_ACCESS = ("read", "write")


def attribute_name(text: str) -> str:
    match = _ATTRIBUTE.match(text)
    return _PREFIX.sub(r"\1::", "".join(match[1].split()).lower()) if match else ""


def malformed_doubt(record: Malformed, item: Item) -> Doubt:
    span = item.span(record.start, record.end)
    if record.word:
        return Doubt(DoubtKind.UNDEFINED, quote(record.word), span)
    return Doubt(
        DoubtKind.UNREAD, "", span, record.too_large or "a declaration that cannot be read"
    )


class Lowering(Resolver):
    _indirections = 0  # references followed on the way to the struct being resolved

    def globals_of(self, item: Item) -> tuple[Variable, ...]:
        if item.lowered_by is not self.token:
            results = self.meaning(item).results
            if (key := (item, Variable)) not in results:
                results[key] = self._globals(item)
            (item.variables, item.members), item.lowered_by = results[key], self.token
        return item.variables

    def _globals(self, item: Item) -> tuple[tuple[Variable, ...], int]:
        variables = tuple(self._variables(item.records, self.scope_of(item)))
        if self.request.language is Language.GLSL:
            for variable in filter(_is_incomplete, variables):
                _, start, end = variable.declaration
                self._not_understood(start, end, item)
        return variables, members_of(variables, self.request.language)

    def _variables(self, records: Iterable[Record], scope: Scope) -> Iterator[Variable]:
        for record in records:
            variable = record.variable if isinstance(record, BlockRecord) else record
            if isinstance(variable, VariableRecord):
                modifiers = variable.head.modifiers
                if "static" in modifiers or not (scope.instance or PRIVATE.isdisjoint(modifiers)):
                    continue
                if isinstance(record, BlockRecord):
                    yield self._block(record, scope)
                elif not (variable.is_reference or "::" in variable.name.text):
                    # Neither `buffer Node;` nor `int S::count = 1;` declares a global.
                    yield self.variable(variable, scope)
            elif isinstance(record, Malformed) and scope.instance:
                yield _unknown_field(malformed_doubt(record, scope.item), scope.item)

    def variable(self, record: VariableRecord, scope: Scope, type_: Type | None = None) -> Variable:
        item, head, initializer = scope.item, record.head, record.initializer
        span = item.span(record.name.start, record.name.end)
        type_ = type_ or self._declared_type(record, scope)
        variable = Variable(
            record.name.text,
            type_,
            span,
            item.span(record.start, record.end),
            item.span(record.end, record.end),
            head.modifiers,
            self.annotations(head, record.annotations, scope),
            item.namespace,
            initializer and item.span(initializer.start, initializer.end),
            shares_declaration=record.shared,
        )
        if initializer and isinstance(type_, Intrinsic) and initializer.text.startswith("{"):
            variable.items = tuple(
                self.argument(Fragment(part.text, initializer.start + 1 + part.start), scope)
                for part in split_arguments(initializer.text[1:-1])
                if part.text
            )
        for annotation in record.annotations:
            if _is_width(annotation):
                site = Site(annotation.name, scope)
                variable.bits = self.as_integer(self.value(*site), site)
        return variable

    def _declared_type(self, record: VariableRecord, scope: Scope) -> Type:
        site = Site(record.name, scope)
        if record.type:
            type_ = self.as_type(self.written_type(record.type, record.head.modifiers, scope), site)
            if record.initializer and isinstance(type_, Array) and type_.length is None:
                return Array(
                    type_.element,
                    _initializer_length(type_.element, Site(record.initializer, scope)),
                )
            return type_
        if record.initializer is None:
            return VOID
        expression = parse(record.initializer.text)
        site = Site(record.initializer, scope)
        match expression:
            case Call(written) | Cast(written):
                return self.as_type(self.evaluate(written, site), site)
        if record.initializer.text in ("true", "false"):
            return BOOL
        inferred = {int: INT, Unsigned: UINT, float: FLOAT}.get(type(self.value(*site)))
        return inferred or Unknown(site.doubt("has a type that bindlens does not infer"))

    def _block(self, record: BlockRecord, scope: Scope) -> Variable:
        written, site = record.variable, Site(record.struct.name, scope)
        type_ = self.as_type(self.instance(record.struct, scope, ()), site)
        for keyword, like in BLOCK_KEYWORDS.items():
            if keyword in written.head.modifiers:
                type_ = Block(*BLOCKS[like], type_)
                break
        for suffix in written.type.suffixes if written.type else ():
            length = self.value(suffix, scope) if suffix.text else None
            type_ = self.array(type_, length, Site(suffix, scope))
        variable = self.variable(written, scope, type_)
        variable.transparent = not record.has_instance
        return variable

    def signature(
        self, record: FunctionRecord, scope: Scope, specializations: Sequence[str] = ()
    ) -> Signature:
        name = record.result.name
        arguments = [self.value(Fragment(text, name.start), scope) for text in specializations]
        scope = self.generic_scope(record.generics, arguments, Site(name, scope))
        result = self.variable(record.result, scope)
        result.name = "$Result"
        return Signature(tuple(self.variable(p, scope) for p in record.parameters()), result)

    def check_parameters(self, entry_point: FunctionRecord, item: Item) -> None:
        for parameter in entry_point.parameters():
            if parameter.malformed or parameter.type is None:
                self._not_understood(parameter.start, parameter.end, item)

    def _not_understood(self, start: int, end: int, item: Item) -> None:
        self.trouble(TroubleKind.MALFORMED, malformed_doubt(Malformed(start, end), item))

    def instance_type(self, instance: Instance, site: Site, indirect: bool) -> Type:
        if instance.type is not None:
            return instance.type
        record = instance.record
        assert isinstance(record, StructRecord)  # an enum has its type from the start
        if instance.resolving is not None:
            doubt = Doubt(
                DoubtKind.NOT_EVALUATED, quote(instance.name), site.span, "contains itself"
            )
            if not indirect and instance.resolving == self._indirections:
                self.trouble(TroubleKind.RECURSIVE_TYPE, doubt)
            self.context.is_spoilt = True  # Where a cycle is cut depends on where it was entered.
            return Unknown(doubt)
        if too_deep := self.deeper(site):
            return Unknown(too_deep)
        self._indirections += indirect
        instance.resolving = self._indirections
        try:
            instance.type = self._struct_type(instance, record)
        finally:
            self._indirections -= indirect
            self.depth -= 1
            instance.resolving = None
        return instance.type

    def _struct_type(self, instance: Instance, record: StructRecord) -> Type:
        scope = instance.scope
        site = Site(record.name, scope)
        annotations = self.annotations(record.head, (), scope)
        if record.keyword == "interface":
            return Interface(instance.name, annotations)
        bases, fields = [], []
        for written, value in zip(record.bases, self.bases(instance), strict=False):
            base = self.as_type(value, Site(written, scope))
            if isinstance(base, Struct):
                bases.append(base)
            elif isinstance(base, Unknown) and self._may_be_struct(written, record):
                fields.append(_unknown_field(base.doubt, scope.item))
        fields += self._variables(record.members() if record.members else (), scope)
        size = FlattenedSize.of_parts([*bases, *(field.type for field in fields)])
        struct = Struct(instance.name, site.span, tuple(fields), tuple(bases), annotations, size)
        return self.within_limits(struct, site)

    def _may_be_struct(self, base: Fragment, record: StructRecord) -> bool:
        """Whether an unknown base may have fields. In Slang, all but the first are interfaces."""
        if self.request.language is not Language.SLANG:
            return True
        return base == record.bases[0] and not _BUILTIN_INTERFACE.match(base.text)

    def annotations(self, head: Head, after: Sequence[Annotation], scope: Scope) -> Annotations:
        if not (after or head.attributes or head.qualifiers):
            return UNANNOTATED
        item, qualifiers = scope.item, list(head.qualifiers)
        registers, packoffset, semantic = [], None, None
        for annotation in after:
            name, arguments, end = annotation
            span = item.span(name.start, end)
            if arguments is None:
                if not _is_width(annotation):
                    semantic = semantic or Semantic(name.text, span)
                continue
            words = tuple(Word.of(a.text, item.span(a.start, a.end)) for a in arguments)
            if name.text == "register":
                registers.append(Register(words, span))
            elif name.text == "packoffset":
                packoffset = Register(words, span)
            elif name.text == "layout":
                qualifiers += (Bracketed(argument, name.start, end) for argument in arguments)
            elif name.text not in _PAYLOAD_ACCESS:  # a macro that might have given a register
                self.trouble(TroubleKind.MALFORMED, Site(name, scope).undefined())
        return Annotations(
            tuple(self._attribute(written, scope) for written in head.attributes),
            tuple(self._attribute(written, scope) for written in qualifiers),
            tuple(registers),
            packoffset,
            semantic,
        )

    def _attribute(self, written: Bracketed, scope: Scope) -> Attribute:
        (text, start), item = written.content, scope.item
        arguments: list[Fragment] = []
        if (match := _ATTRIBUTE.fullmatch(text)) and (group := match.lastindex or 1) > 1:
            start += match.start(group)
            parts = split_arguments(match[group])
            arguments = [Fragment(part.text, start + part.start) for part in parts]
        return Attribute(
            self._known_as(text),
            tuple(self.argument(argument, scope) for argument in arguments),
            item.span(written.content.start, written.content.end),
            item.span(written.start, written.end),
        )

    def _known_as(self, attribute: str) -> str:
        """An attribute's usual name. A spelling that the language lacks is left as it is."""
        name, spelt = attribute_name(attribute), "".join(attribute.partition("(")[0].split())
        if name.startswith(("vk::", "gl::")):
            is_slang = self.request.language is Language.SLANG
            if (spelt != spelt.lower()) if is_slang else ("::" not in spelt):
                return spelt if is_slang else spelt.lower()
        return name

    def argument(self, written: Fragment, scope: Scope) -> Argument:
        site = Site(written, scope)
        value: Value = self.value(written, scope)
        known = value if isinstance(value, str) else self.as_integer(value, site)
        return Argument(written.text, site.span, known)


def _initializer_length(element: Type, initializer: Site) -> int | Doubt:
    """The length of `x[] = {...}`. HLSL flattens the list, so only some forms can be counted."""
    whole = parse(initializer.written.text)
    if isinstance(whole, Call):  # GLSL's `float[](...)`
        return len(whole.arguments)
    parts = whole.items if isinstance(whole, Braces) else ()
    if parts and all(_is_one_element(element, part) for part in parts):
        return len(parts)
    return initializer.doubt("bindlens cannot count")


def _is_one_element(type_: Type, value: Expression) -> bool:
    match type_, value:
        case Scalar(), Literal() | Unary("-", Literal()):
            return True
        case Vector(element, length), Braces(parts):
            return len(parts) == length and all(_is_one_element(element, part) for part in parts)
        case _, Call(Name(name)) | Cast(Name(name)):
            return name == spell(type_)
    return False


def _is_incomplete(variable: Variable) -> bool:
    """Whether a GLSL global is meant for the host, but lacks its name or its `uniform` or `in`."""
    annotations = variable.annotations
    has_storage = variable.modifiers & STORAGE or annotations.qualifier("spirv_storage_class")
    if variable.name and has_storage:
        return False
    is_placed = annotations.qualifier("binding", "set", "location")
    return bool(is_placed) or isinstance(innermost(variable.type), Resource)


def _is_width(annotation: Annotation) -> bool:
    return annotation.name.text[0] in "0123456789("


def _unknown_field(doubt: Doubt, item: Item) -> Variable:
    """A stand-in for members that cannot be read, so that those after them are in doubt."""
    span = doubt.place if isinstance(doubt.place, Span) else item.span(0, 0)
    return Variable("?", Unknown(doubt), span, span, span, frozenset(), UNANNOTATED)
