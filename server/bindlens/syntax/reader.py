"""From the nodes of an error-free tree to records."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial

from tree_sitter import Node

from bindlens.syntax import trees
from bindlens.syntax.lazy import Lazy
from bindlens.syntax.records import (
    AliasRecord,
    Annotation,
    BlockRecord,
    EnumRecord,
    Fragment,
    FunctionRecord,
    Head,
    ImportRecord,
    Malformed,
    NamespaceEnd,
    NamespaceStart,
    Record,
    StructRecord,
    TypeParameterRecord,
    TypeSyntax,
    UsingRecord,
    VariableRecord,
)
from bindlens.syntax.words import (
    MODIFIERS,
    NO_HEAD,
    Sort,
    Sorted,
    Word,
    head_of,
    name_words,
    sort_words,
    split_generics,
    suffixes,
    unfinished_lines,
)

_WORD_SORTS = {
    "brackets": Sort.BRACKETS,
    "attributes": Sort.ATTRIBUTES,
    "qualifier": Sort.LAYOUT,
    "*": Sort.POINTER,
}
_IMPORTS = frozenset({"import", "__import", "__include", "implementing"})
_ALIASES = frozenset({"typealias", "using"})
_TYPE_PARAMETERS = frozenset({"type_param", "__generic_value_param"})
_BINDS_NOTHING = frozenset(
    {"module", "precision", "associatedtype", "syntax", "attribute_syntax"}
    | {"semantic", "__constraint", "technique", "technique10", "technique11", "pass"}
)
_SPECIAL = _IMPORTS | _ALIASES | _TYPE_PARAMETERS | _BINDS_NOTHING | {"typedef"}
_UNTYPED_FUNCTIONS = frozenset({"func", "__associatedfunc", "attribute_syntax"})
_BUILTIN_FUNCTIONS = ("__init", "__subscript", "__require_capability")
_SCOPES = re.compile(r"\s*(?:::|\.)\s*")
_ANGLES = re.compile(r"<.*>", re.DOTALL)
_MORE_THAN_FIELDS = re.compile(r"\b(?:static|struct|class|typedef|enum|using)\b|\)\s*\{")


def read(node: Node, text: str) -> tuple[Record, ...]:
    """The records of one top-level node of the tree of `text`."""
    return tuple(_Reader(text, -node.start_byte).records(node))


def _read_again(part: Fragment, declaration: str) -> tuple["_Reader", list[Node]]:
    """The nodes in a part that has parsed before. `declaration` is it behind a short name."""
    tree = trees.parse(declaration)
    assert tree is not None
    return _Reader(declaration, part.start - 1), tree.root_node.children[0].children[
        1
    ].named_children


def _read_members(body: Fragment) -> list[Record]:
    reader, nodes = _read_again(body, f"_{body.text}")
    reader.in_members = True
    return [record for node in nodes for record in reader.records(node)]


def _read_parameters(parameters: Fragment) -> list[VariableRecord]:
    reader, nodes = _read_again(parameters, f"_{parameters.text};")
    return [reader.parameter(node) for node in nodes if reader.fragment(node).text != "void"]


class _Parts:
    """A node's children, by what they are."""

    __slots__ = ("annotations", "before", "nodes", "words")

    def __init__(self) -> None:
        self.before: list[Word] = []  # the words before a keyword or a parameter list
        self.words: list[Word] = []
        self.annotations: list[Node] = []
        self.nodes: dict[str, list[Node]] = {}

    def one(self, kind: str) -> Node | None:
        return self.nodes[kind][0] if kind in self.nodes else None


class _Reader:
    in_members = False

    def __init__(self, text: str, origin: int) -> None:
        self._text = text
        self._origin = origin  # the offset, in records, of the start of the text

    def records(self, node: Node) -> Iterator[Record]:
        return _READERS[node.type](self, node) if node.type in _READERS else iter(())

    def fragment(self, node: Node) -> Fragment:
        start = node.start_byte
        return Fragment(self._text[start : node.end_byte], start + self._origin)

    def _parts(self, node: Node) -> _Parts:
        parts = _Parts()
        for child in node.children:
            kind = child.type
            if kind == "name" or kind == "string":
                parts.words += name_words(*self.fragment(child))
            elif sort := _WORD_SORTS.get(kind):
                parts.words.append(self._word(child, sort))
            elif kind == "annotation":
                parts.annotations.append(child)
            elif kind != ";":
                parts.nodes.setdefault(kind, []).append(child)
                if kind in _DIVIDERS and not parts.before:
                    parts.before, parts.words = parts.words, []
        return parts

    def _word(self, node: Node, sort: Sort) -> Word:
        text, start = self.fragment(node)
        if text == "layout":  # without arguments, it is a name
            return Word(Sort.NAME, text, start)
        if sort is Sort.LAYOUT:
            if not (text.startswith("layout") and node.named_children):
                return Word(sort, text, start, (Fragment(text, start),))
            node = node.named_children[0]
        return Word(sort, text, start, tuple(map(self.fragment, node.named_children)))

    def _annotation(self, node: Node) -> Annotation:
        first, *rest = node.named_children
        arguments = None
        if rest and rest[-1].type == "arguments":
            arguments = tuple(map(self.fragment, rest[-1].named_children))
        return Annotation(self.fragment(first), arguments, node.end_byte + self._origin)

    def _initializer(self, parts: _Parts) -> Fragment | None:
        node = parts.one("initializer")
        return self.fragment(node.children[1]) if node else None

    def _cut_unfinished(self, words: list[Word]) -> Iterator[Record]:
        """Take off the front of `words` what belongs to half-typed lines before them."""
        start = 0
        for end in unfinished_lines(words, self._text, self._origin) if len(words) > 2 else ():
            line = _Parts()
            line.words = words[start:end]
            if sum(word.sort is Sort.NAME for word in line.words) > 1:
                yield from self._declared(line)
                yield Malformed(line.words[0].start, line.words[-1].end)
                start = end
        del words[:start]

    def _variable(self, parts: _Parts, words: Sorted, start: int) -> VariableRecord:
        type_, annotations = words.type, parts.annotations
        end = parts.words[-1].end if parts.words else start
        if annotations:
            end = annotations[-1].end_byte + self._origin
            if type_ is None and annotations[0].children[1].type == "number":  # `int : 8`
                type_, words = TypeSyntax(words.name), words._replace(name=Fragment("", start))
            elif type_ is None:  # Slang's `name : Type`
                written = self._parts(annotations[0]).words
                annotations = annotations[1:]
                type_ = TypeSyntax(written[0].fragment, suffixes(written)) if written else None
        if type_ and words.suffixes:
            type_ = TypeSyntax(type_.base, type_.suffixes + words.suffixes)
        name = words.name
        if "<" in name.text:  # an effect's annotations, or the parameters of a generic
            name = Fragment(split_generics(name.text)[0], name.start)
        written_after = tuple(map(self._annotation, annotations)) if annotations else ()
        initializer = self._initializer(parts) if parts.nodes else None
        return VariableRecord(words.head, type_, name, written_after, initializer, start, end)

    def _declaration(self, node: Node) -> Iterator[Record]:
        parts = self._parts(node)
        yield from self._cut_unfinished(parts.words)
        yield from self._declared(parts)

    def _declared(self, parts: _Parts) -> Iterator[Record]:
        if not parts.words:
            return
        is_field = self.in_members and not (parts.annotations or "initializer" in parts.nodes)
        words = sort_words(parts.words, needs_type=is_field)
        first = self._variable(parts, words, parts.words[0].start)
        modifiers = words.head.modifiers
        if modifiers & _SPECIAL and "typedef" not in modifiers:
            yield from _special(first, split_generics(words.name.text)[1])
            return
        yield from _strays(words.strays)
        if first.type:
            base = TypeSyntax(first.type.base, words.type.suffixes if words.type else ())
            yield from self._declarators(parts, words.head, base, first.start, [first])
        elif not words.name.text and words.head.attributes:
            yield Malformed(first.start, first.end)
        elif words.name.text in MODIFIERS or not words.name.text:  # `layout(std430) buffer;`
            first.head = words.head._replace(modifiers=modifiers | {words.name.text})
            first.name = Fragment("", words.name.start)
            yield first
        elif modifiers or words.head.qualifiers:
            yield first
        else:
            yield Malformed(first.start, first.end)

    def _declarators(
        self, parts: _Parts, head: Head, base: TypeSyntax, start: int, found: list[VariableRecord]
    ) -> Iterator[VariableRecord | AliasRecord]:
        """Those already found, and one record for each declarator node."""
        for node in parts.nodes.get("declarator", ()):
            own = self._parts(node)
            words = sort_words(own.words)
            type_ = TypeSyntax(base.base, tuple(s for s in base.suffixes if s.text != "*"))
            found.append(self._variable(own, words._replace(head=head, type=type_), start))
        for record in found:
            record.shared = len(found) > 1
            if "typedef" in head.modifiers and record.type:
                yield AliasRecord(head, record.name, None, record.type)
            else:
                yield record

    def _head(self, words: list[Word]) -> Iterator[Record | Head]:
        """The records of half-typed lines among the words before a keyword, then the head."""
        head, strays = head_of(words)
        if strays:
            line = _Parts()
            line.words = words[: words.index(strays[-1]) + 1]
            yield from self._declared(line)
            head = head_of(words[len(line.words) :])[0]
        yield head

    def _defined_type(self, node: Node) -> Iterator[Record]:
        parts = self._parts(node)
        *unfinished, head = self._head(parts.before)
        assert isinstance(head, Head)
        yield from (record for record in unfinished if not isinstance(record, Head))
        start = node.start_byte + self._origin
        names = [word for word in parts.words if word.sort is Sort.NAME and word.text != "final"]
        own_head = head_of(parts.words[: parts.words.index(names[0])] if names else parts.words)[0]
        own_head = head._replace(attributes=head.attributes + own_head.attributes)
        name = names[0].fragment if names else Fragment("", start)
        if len(names) > 1 and "members" not in parts.nodes:  # C's `struct S s;`
            parts.words[:0] = parts.before
            yield from self._declared(parts)
            return
        make = self._enum if node.type == "enum" else self._struct
        yield (record := make(parts, own_head, name))
        yield from self._declarators(parts, head, TypeSyntax(record), start, [])

    def _bases(self, parts: _Parts) -> tuple[Fragment, ...]:
        names = parts.nodes["bases"][0].named_children if "bases" in parts.nodes else ()
        return tuple(base for base in map(self.fragment, names) if base.text not in MODIFIERS)

    def _members(self, parts: _Parts) -> Callable[[], Sequence[Record]] | None:
        node = parts.one("members")
        return Lazy(partial(_read_members, self.fragment(node))) if node else None

    def _struct(self, parts: _Parts, head: Head, name: Fragment) -> StructRecord:
        keyword = next(kind for kind in parts.nodes if kind in _DIVIDERS).lstrip("_")
        bare, generics = split_generics(name.text)
        specializes = None
        if head.generics or keyword == "extension":
            leading = parts.one("generic_arguments")
            specializes = generics
            generics = self.fragment(leading).text if leading else head.generics
        name, bases = Fragment(bare, name.start), self._bases(parts)
        members, value = self._members(parts), self._initializer(parts)
        return StructRecord(head, keyword, name, generics, bases, members, value, specializes)

    def _enum(self, parts: _Parts, head: Head, name: Fragment) -> EnumRecord:
        body = parts.one("enumerators")
        enumerators = tuple(map(self.fragment, body.named_children)) if body else ()
        scoped = "class" in parts.nodes or "struct" in parts.nodes
        base = self._bases(parts)
        return EnumRecord(head, name, base[-1] if base else None, enumerators, scoped)

    def _block(self, node: Node) -> Iterator[Record]:
        parts = self._parts(node)
        yield from self._cut_unfinished(parts.words)
        words, start = sort_words(parts.words), parts.words[0].start
        if words.name.text in ("cbuffer", "tbuffer"):  # it has no name
            head = words.head._replace(modifiers=words.head.modifiers | {words.name.text})
            words = words._replace(head=head, name=Fragment("_", words.name.start))
        if words.type and isinstance(word := words.type.base, Fragment) and word.text in MODIFIERS:
            words = words._replace(head=head_of(parts.words[:-1])[0], type=None)
        if words.type or words.head.modifiers & _BINDS_NOTHING or not words.head.modifiers:
            yield from self._declared(parts)  # an effect's state block
            return
        yield from _strays(words.strays)
        struct = StructRecord(NO_HEAD, "struct", words.name, None, (), self._members(parts))
        base = TypeSyntax(struct)
        declares = bool(_MORE_THAN_FIELDS.search(self.fragment(parts.nodes["members"][0]).text))
        instances = list(self._declarators(parts, words.head, base, start, []))
        for variable in instances or [self._variable(parts, words._replace(type=base), start)]:
            if isinstance(variable, VariableRecord):
                yield BlockRecord(variable, struct, bool(instances), declares)

    def _function(self, node: Node) -> Iterator[Record]:
        parts = self._parts(node)
        trailer, parts.words = parts.words, parts.before
        if not parts.words:
            return
        yield from self._cut_unfinished(parts.words)
        words, body = sort_words(parts.words), parts.one("body")
        if "->" in parts.nodes and trailer:
            written = [word for word in trailer if word.text not in MODIFIERS] or trailer
            words = words._replace(type=TypeSyntax(written[0].fragment, suffixes(written)))
        elif not (words.type or body or words.head.modifiers & _UNTYPED_FUNCTIONS):
            if not words.name.text.startswith(_BUILTIN_FUNCTIONS):  # perhaps an undefined macro
                yield Malformed(words.name.start, words.name.end, words.name.text)
            return
        if words.type is None:
            words = words._replace(type=TypeSyntax(Fragment("void", words.name.start)))
        yield from _strays(stray for stray in words.strays if stray.text != "operator")
        result = self._variable(parts, words, parts.words[0].start)
        path, operator, symbol = words.name.text.partition("operator")
        if not operator or symbol[:1].isalnum() or symbol[:1] == "_" or path[-1:].isalnum():
            path, operator, symbol = words.name.text, "", ""
        *owner, name = _SCOPES.split(_ANGLES.sub("", path).strip())
        name += operator + "".join(symbol.split())
        result.name = Fragment(name, words.name.start + max(words.name.text.rfind(name), 0))
        generics = words.head.generics or split_generics(path)[1]
        parameters = Lazy(partial(_read_parameters, self.fragment(parts.nodes["parameters"][0])))
        yield FunctionRecord(
            result, tuple(owner), generics, parameters, body and self.fragment(body)
        )

    def parameter(self, node: Node) -> VariableRecord:
        parts = self._parts(node)
        parts.words[:0] = parts.before
        return self._variable(parts, sort_words(parts.words), node.start_byte + self._origin)

    def _property(self, node: Node) -> Iterator[Record]:
        parts = self._parts(node)
        result = self._variable(parts, sort_words(parts.words), node.start_byte + self._origin)
        body = parts.one("body")
        yield FunctionRecord(result, (), None, tuple, body and self.fragment(body))

    def _using(self, node: Node) -> Iterator[Record]:
        yield UsingRecord(self._parts(node).words[-1].fragment)

    def _namespace_start(self, node: Node) -> Iterator[Record]:
        parts = self._parts(node)
        yield from (record for record in self._head(parts.before) if not isinstance(record, Head))
        names = tuple(_SCOPES.split(parts.words[0].text)) if parts.words else ()
        yield NamespaceStart(names, node.end_byte - node.start_byte)

    def _namespace_end(self, _: Node) -> Iterator[Record]:
        yield NamespaceEnd()


def _strays(words: "Iterator[Word] | Sequence[Word]") -> Iterator[Malformed]:
    return (Malformed(word.start, word.end, word.text) for word in words)


def _special(record: VariableRecord, generics: str | None) -> Iterator[Record]:
    """A declaration whose modifier makes it something other than a variable."""
    head, name = record.head, record.name
    if keywords := head.modifiers & _IMPORTS:
        yield ImportRecord(min(keywords).lstrip("_"), name, "__exported" in head.modifiers)
    elif head.modifiers & _TYPE_PARAMETERS:
        yield TypeParameterRecord(name)
    elif head.modifiers & _ALIASES and record.initializer:
        yield AliasRecord(head, name, generics or head.generics, TypeSyntax(record.initializer))
    elif "using" in head.modifiers:
        yield UsingRecord(name)


_DIVIDERS = frozenset(
    {"struct", "class", "interface", "extension", "__extension", "enum"}
    | {"namespace", "property", "parameters"}
)
_READERS: dict[str, Callable[[_Reader, Node], Iterator[Record]]] = {
    "declaration": _Reader._declaration,
    "function": _Reader._function,
    "property": _Reader._property,
    "record": _Reader._defined_type,
    "enum": _Reader._defined_type,
    "block": _Reader._block,
    "using": _Reader._using,
    "namespace_start": _Reader._namespace_start,
    "namespace_end": _Reader._namespace_end,
}
