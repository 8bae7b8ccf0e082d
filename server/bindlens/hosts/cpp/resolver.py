"""From the names and expressions of a translation unit to types and numbers, under one ABI."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import TypeVar

from bindlens.findings import Doubt
from bindlens.hosts.cpp import brackets, glm, library, syntax
from bindlens.hosts.cpp.abi import Abi, Alignment, CppType
from bindlens.hosts.cpp.names import Context, Entity, Found, Names, parts_of
from bindlens.hosts.cpp.outline import Declared, Kind, enumerators, template_parameters
from bindlens.hosts.cpp.unit import Unit
from bindlens.hosts.library import SCALARS
from bindlens.hosts.model import HostType
from bindlens.hosts.placing import (
    POINTER,
    Budget,
    Unresolved,
    array,
    checked_alignment,
    not_modelled,
    undefined,
)
from bindlens.hosts.trees import Constants, Node, child, children, text_of

_Result = TypeVar("_Result")
_TEMPLATES = frozenset({"std::array", "glm::vec", "glm::mat", "glm::qua"})
_ALIGNED = re.compile(r"\b_*align(?:ed)?_*\s*\(")
_OTHER_LAYOUT = re.compile(r"\w*(vector|mode|no_unique_address|_struct|empty_bases|align)\w*")
_TAGS = ("struct_specifier", "class_specifier", "union_specifier", "enum_specifier")
_QUALIFIERS = ("const", "volatile")


class Resolver:
    """Methods raise `Unresolved`. `lay_out` is given, since classes and their members recur."""

    def __init__(
        self,
        unit: Unit,
        abi: Abi,
        added: Mapping[str, HostType],
        lay_out: Callable[["Resolver", Entity], CppType],
    ) -> None:
        self.unit = unit
        self.abi = abi
        self.met_glm = False
        self.met_base = False
        self.names = Names(unit, self._in_library, self.known_bases, self.record_of)
        self._added = added
        self._lay_out = lay_out
        self._budget = Budget()
        self._types: dict[Entity, CppType] = {}
        self._values: dict[Entity, int] = {}
        self._bases: dict[Entity, list[Entity]] = {}

    def _once(
        self, known: dict[Entity, _Result], entity: Entity, make: Callable[[Entity], _Result]
    ) -> _Result:
        if entity not in known:
            with self._budget.entering(entity):
                known[entity] = make(entity)
        return known[entity]

    def type_of(self, entity: Entity) -> CppType:
        return self._once(self._types, entity, self._type_of)

    def value_of(self, entity: Entity) -> int:
        return self._once(self._values, entity, self._value_of)

    def _type_of(self, entity: Entity) -> CppType:
        declared = entity.declared
        if declared.kind is Kind.RECORD:
            return self._lay_out(self, entity)
        self._check_settled(declared)
        if declared.kind is Kind.ENUM:
            return self._enum(entity)
        if declared.kind is Kind.ALIAS:
            each, part = self._declarator(declared)
            kind = self.declared_type(each, part, entity.context)
            asked = self.alignment(each.attributes_of(part), entity.context).at_least
            if each.inline and asked <= kind.host.alignment:
                return kind  # The record has taken a leading `__declspec` already.
            if 0 < asked < kind.host.alignment:  # GCC lowers the alignment, and MSVC does not.
                raise Unresolved(not_modelled(f"the alignment of {declared.name}"))
            host = kind.host._replace(alignment=asked or kind.host.alignment)
            return kind._replace(host=host, required=max(kind.required, asked))
        argument = dict(entity.arguments).get(declared.name)
        if declared.kind is Kind.PARAMETER and isinstance(argument, CppType):
            return argument
        raise undefined(declared.name)

    def _value_of(self, entity: Entity) -> int:
        declared = entity.declared
        argument = dict(entity.arguments).get(declared.name)
        if declared.kind is Kind.PARAMETER and isinstance(argument, int):
            return argument
        self._check_settled(declared)
        if declared.kind is Kind.ENUMERATOR and (enum := self.unit.type_at(declared.end)):
            steps, listed = 0, self._enumerators(enum)
            names = [name for name, _ in listed]
            for _, value in reversed(listed[: names.index(declared.name) + 1]):
                if value:
                    context = Context(enum.inside, enum.end, entity.arguments)
                    return self.evaluate(value, context) + steps
                steps += 1
            return steps - 1
        if declared.kind is Kind.CONSTANT:
            each, part = self._declarator(declared)
            code = Code(self, each.text, entity.context)
            if part.value and each.type and text_of(each.type, each.text) == "auto":
                return code.value(part.value)
            if part.value:
                return code.cast(part.value, self.declared_type(each, part, entity.context).host)
        raise undefined(declared.name)

    def _check_settled(self, declared: Declared) -> None:
        end = declared.end
        if enum := self.unit.type_at(end) if declared.kind is Kind.ENUMERATOR else None:
            end = self.unit.closing_brace(enum) or end
        has_body = "{" in self.unit.text(declared.start, end) and declared.kind is Kind.ALIAS
        if doubt := self.unsettled(declared.name, declared.start, end, parts=not has_body):
            raise Unresolved(doubt)

    def unsettled(self, name: str, start: int, end: int, *, parts: bool = True) -> Doubt | None:
        """Whether the build might make another definition of the one in this range."""
        unsettled, place = self.unit.unsettled, self.unit.origin(start, end).location
        doubt = unsettled.of_definition(name, place)
        return doubt or (unsettled.of_parts(*place) or unsettled.of_words(place) if parts else None)

    def _declarator(self, declared: Declared) -> tuple[syntax.Statement, syntax.Declarator]:
        each = syntax.statement(self.unit, declared.start, declared.end)
        for part in each.declarators:
            if syntax.name_of(each, part) == declared.name:
                return each, part
        raise undefined(declared.name)

    def _enumerators(self, enum: Declared) -> list[tuple[str, str]]:
        return enumerators(self.unit.text(enum.end + 1, self.unit.closing_brace(enum) or enum.end))

    def _enum(self, entity: Entity) -> CppType:
        declared = entity.declared
        head = syntax.head(self.unit, declared)
        if head.unknown_macro or self.alignment(head.attributes, entity.context) != Alignment():
            raise Unresolved(not_modelled(f"the attributes of {declared.name}"))
        if head.bases:
            return self.parse_type(head.bases[0], entity.context)
        if head.keyword == "enum" and not self.abi.windows:  # It grows to hold its values.
            context, values = Context(declared.inside, declared.end, entity.arguments), [0]
            for _, value in self._enumerators(declared):
                try:
                    values.append(self.evaluate(value, context) if value else values[-1] + 1)
                except Unresolved:
                    values.append(0)
                if re.search(r"[-~].*\d[uU]?[lL]|64_MAX", value):
                    values.append(2**63)
            if min(values) < -(2**31) or max(values) >= 2 ** (31 if min(values) < 0 else 32):
                return CppType(SCALARS["int64_t"])
        return CppType(SCALARS["int"])

    def declared_type(
        self, each: syntax.Statement, part: syntax.Declarator, context: Context
    ) -> CppType:
        if each.inline and all("array" in step.type for step in part.steps):
            inline = self.type_of(Entity(each.inline, context.arguments))
            return Code(self, each.text, context).derived(inline, part.steps)
        assert each.type, "a statement that was not parsed has no declarators"
        return Code(self, each.text, context).declared(each.type, part.steps)

    def parse_type(self, code: str, context: Context) -> CppType:
        text, node = syntax.fragment(self.unit, code, is_type=True)
        if not node:
            raise undefined(code.strip())
        return Code(self, text, context).cpp_type(node)

    def evaluate(self, code: str, context: Context) -> int:
        text, node = syntax.fragment(self.unit, code, is_type=False)
        if not node:
            raise undefined(code.strip())
        return Code(self, text, context).value(node)

    def alignment(self, attributes: Sequence[brackets.Attribute], context: Context) -> Alignment:
        values, packed = [0], False
        for _, keyword, content in attributes:
            operands = [content] if keyword.lower().endswith("alignas") else []
            content = "" if operands else re.sub(r'"[^"]*"', "", content)
            while match := _ALIGNED.search(content):
                end = brackets.closing(content, match.end() - 1)
                operands.append(content[match.end() : end - 1])
                content = brackets.blanked(content, match.start(), end)
            if other := _OTHER_LAYOUT.search(content):
                raise Unresolved(not_modelled(other[0]))
            packed = packed or bool(re.search(r"\b_*packed_*\b", content))
            values += [self._alignment_of(operand, context) for operand in operands]
        return Alignment(max(values), packed)

    def _alignment_of(self, operand: str, context: Context) -> int:
        try:
            value = self.evaluate(operand, context)
        except Unresolved:
            kind = self.parse_type(operand, context).host
            if kind.doubt:
                raise Unresolved(kind.doubt) from None
            value = kind.alignment
        return value and checked_alignment(value)

    def base_names(self, entity: Entity) -> tuple[list[str], Context]:
        """The bases as they are written, and where those names are looked up."""
        declared = entity.declared
        bases = syntax.head(self.unit, declared).bases if declared.kind is Kind.RECORD else []
        names = [re.sub(r"\b(public|private|protected)\b", "", base).strip() for base in bases]
        return names, Context(declared.inside, declared.start + 1, entity.arguments)

    def known_bases(self, entity: Entity) -> list[Entity]:
        if entity not in self._bases:
            self._bases[entity] = []  # The names of its bases are not looked for in its bases.
            names, context = self.base_names(entity)
            found = (self._record_named(name.removeprefix("virtual"), context) for name in names)
            self._bases[entity] = [base for base in found if base]
        return self._bases[entity]

    def record_of(self, entity: Entity) -> Entity | None:
        """The record or enum that this is, or is an alias of."""
        declared = entity.declared
        if declared.kind is not Kind.ALIAS:
            return entity if declared.kind in (Kind.RECORD, Kind.ENUM) else None
        each = syntax.statement(self.unit, declared.start, declared.end)
        if each.inline:
            return Entity(each.inline, entity.arguments)
        context = entity.context._replace(offset=declared.start)
        if self.unsettled(declared.name, declared.start, declared.end):
            return None
        return self._record_named(text_of(each.type, each.text), context)

    def _record_named(self, code: str, context: Context) -> Entity | None:
        text, node = syntax.fragment(self.unit, code, is_type=True)
        try:
            with self._budget.entering((code, context)):
                found = node and Code(self, text, context).entity(child(node, "type"))[0]
                return self.record_of(found) if isinstance(found, Entity) else None
        except Unresolved:
            return None

    def _in_library(self, name: str) -> bool:
        is_glm = name.startswith("glm::") and glm.named(name.removeprefix("glm::"), aligned=False)
        return bool(is_glm or name in library.TYPES or name in _TEMPLATES or name in self._added)

    def added_type(self, *names: str) -> CppType | None:
        """A project's own word comes before what its source says."""
        host = next((self._added[name] for name in names if name in self._added), None)
        return _library_class(host) if host else None

    def library_type(self, name: str) -> CppType | None:
        if name.startswith("glm::"):
            self.met_glm = True
            host = glm.named(name.removeprefix("glm::"), aligned=self.abi.glm_aligned)
        else:
            host = library.TYPES.get(name)
        return self.added_type(name) or (_library_class(host) if host else None)


def _library_class(host: HostType) -> CppType:
    scalar = next(host.scalars(), (0, None))[1]
    asked = host.alignment > (scalar.size if scalar else 8) and host.alignment >= 8
    return CppType(host, host.alignment if asked else 1, is_plain=host.shape == scalar)


class Code(Constants):
    """The types and expressions of one parsed statement."""

    has_octal = True

    def __init__(self, resolver: Resolver, text: str, context: Context) -> None:
        self.text = text
        self._resolver = resolver
        self._unit = resolver.unit
        self._context = context

    def type(self, node: Node) -> HostType:
        kind = self.cpp_type(node).host
        if kind.doubt:
            raise Unresolved(kind.doubt)
        return kind

    def declared(self, node: Node, steps: Sequence[Node]) -> CppType:
        """What a pointer points to is not resolved."""
        pointers = [index for index, step in enumerate(steps) if "array" not in step.type]
        if not pointers:
            return self.derived(self.cpp_type(node), steps)
        if "function" in steps[pointers[-1]].type or "::*" in self.text.replace(" ", ""):
            raise Unresolved(not_modelled("a function, or a pointer to a member"))
        return self.derived(CppType(POINTER), steps[pointers[-1] + 1 :])

    def derived(self, kind: CppType, arrays: Sequence[Node]) -> CppType:
        for step in arrays:
            size = step.child_by_field_name("size")
            if not size or not (length := self.value(size)):
                raise Unresolved(not_modelled("an array without a length"))
            kind = kind._replace(host=array(kind.host, length))
        return kind

    def cpp_type(self, node: Node) -> CppType:
        resolver, written = self._resolver, text_of(node, self.text)
        if node.type == "type_descriptor":
            steps = syntax.declarator(node.child_by_field_name("declarator")).steps
            return self.declared(child(node, "type"), steps)
        if node.type == "parenthesized_expression":  # as the grammar reads `sizeof(T)`
            return resolver.parse_type(written[1:-1], self._context)
        words = [word for word in written.split() if word not in _QUALIFIERS]
        if host := library.built_in(words, windows=resolver.abi.windows):
            return CppType(host)
        if added := resolver.added_type("".join(words).removeprefix("::")):
            return added
        found, arguments = self.entity(node)
        if isinstance(found, Entity):
            name = "::".join(found.declared.inside)
            return resolver.added_type(name) or resolver.type_of(found)
        kind = None
        if found and arguments:
            kind = self._library_template(found, arguments)
        elif found:
            kind = resolver.library_type(found)
        if not kind:
            raise undefined(" ".join(words))
        return kind

    def entity(self, node: Node) -> tuple[Found, list[Node]]:
        """What a name refers to. A library's template comes with its arguments."""
        names, context = self._resolver.names, self._context
        tag = node.type in _TAGS
        rest: Node | None = child(node, "name") if tag else node
        parts: list[str] = []
        owner: Entity | None = None
        while rest:
            if rest.type == "dependent_type":
                rest = next(children(rest))
            part: Node | None = rest
            if rest.type == "qualified_identifier":
                part, rest = rest.child_by_field_name("scope"), child(rest, "name")
            else:
                rest = None
            listed = part.child_by_field_name("arguments") if part else None
            parts += parts_of(text_of(child(part, "name") if part and listed else part, self.text))
            if rest and not listed:
                continue
            if owner:
                inner = context._replace(arguments=owner.arguments)
                found = names.within(owner.declared.inside, tuple(parts), inner)
            else:
                found = names.find(tuple(parts), context, tag=tag)
            if not isinstance(found, Entity):
                return (None, []) if rest else (found, list(children(listed)))
            if listed:
                found = self._instance(found, list(children(listed)))
            if not rest:
                return found, []
            if not (owner := self._resolver.record_of(found)):
                break
            parts = []
        return None, []

    def _instance(self, template: Entity, given: Sequence[Node]) -> Entity:
        declared, resolver = template.declared, self._resolver
        parameters = template_parameters(self._unit.text(declared.start, declared.end)) or []
        rivals = self._unit.declared(declared.name, declared.scope)
        if len(given) > len(parameters) or any(r.kind is Kind.SPECIALIZATION for r in rivals):
            raise Unresolved(not_modelled(f"the template {declared.name}"))
        # Those of an enclosing template stay. Others go, so that equal instances are one.
        arguments = {
            name: value
            for name, value in template.arguments
            if any(
                each.kind is Kind.PARAMETER
                for depth in range(1, len(declared.scope) + 1)
                for each in self._unit.declared(name, declared.scope[:depth])
            )
        }
        for index, (name, is_type, default) in enumerate(parameters):
            if index < len(given):
                arguments[name] = (self.cpp_type if is_type else self.value)(given[index])
            else:
                context = Context(declared.inside, declared.end, tuple(arguments.items()))
                resolve = resolver.parse_type if is_type else resolver.evaluate
                arguments[name] = resolve(default or name, context)
        return Entity(declared, tuple(arguments.items()))

    def _library_template(self, name: str, given: Sequence[Node]) -> CppType | None:
        if name == "std::array" and len(given) == 2 and (length := self.value(given[1])):
            kind = self.cpp_type(given[0])
            return kind._replace(host=array(kind.host, length))
        count = {"glm::qua": 0, "glm::vec": 1, "glm::mat": 2}.get(name)
        if count is None or len(given) <= count:
            return None
        self._resolver.met_glm = True
        qualifier = text_of(given[count + 1], self.text) if given[count + 1 :] else "defaultp"
        lengths = [self.value(each) for each in given[:count]] or [4]
        is_known = re.search(r"(default|high|medium|low)p$", qualifier)
        if not is_known or not all(1 <= length <= 4 for length in lengths):
            return None
        default = self._resolver.abi.glm_aligned and "defaultp" in qualifier
        aligned = default or "aligned_" in qualifier
        return _library_class(glm.shaped(self.type(given[count]), lengths, aligned=aligned))

    def operand(self, node: Node) -> int:
        parts = list(children(node))
        if node.type in ("true", "false"):
            return int(node.type == "true")
        if node.type == "sizeof_expression":
            return self.type(parts[0]).size
        if node.type == "alignof_expression":
            return self.type(parts[0]).alignment
        if node.type == "call_expression" and len(operands := list(children(parts[1]))) == 1:
            target = parts[0]
            if text_of(target, self.text).startswith("static_cast"):
                target = next(children(child(target, "arguments")))
            return self.cast(operands[0], self.type(target))
        if node.type == "type_descriptor" and len(parts) == 1:  # a template's argument
            node = parts[0]
        if node.type.endswith("identifier") and isinstance(found := self.entity(node)[0], Entity):
            return self._resolver.value_of(found)
        raise self.not_evaluated(node)
