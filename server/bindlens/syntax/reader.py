"""From the nodes of an error-free tree to records.

No text is dropped in silence: what is not understood gives a `Malformed` record, next to whatever
could be made of it.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial

from tree_sitter import Node

from bindlens.syntax import misreading, trees
from bindlens.syntax.lazy import Lazy
from bindlens.syntax.parts import DIVIDERS, PartReader, Parts
from bindlens.syntax.records import (
    AliasRecord,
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
    STORAGE,
    Word,
    WordKind,
    head_of,
    sort_words,
    split_generics,
    suffixes,
    unfinished_lines,
)

_IMPORTS = frozenset({"import", "__import", "__include", "implementing"})
_ALIASES = frozenset({"typealias", "using"})
_TYPE_PARAMETERS = frozenset({"type_param", "__generic_value_param"})
_BINDS_NOTHING = misreading.EFFECT_BLOCKS | frozenset(
    {"module", "precision", "associatedtype", "syntax", "attribute_syntax", "__constraint"}
)
_KEYWORDS = _IMPORTS | _ALIASES | _TYPE_PARAMETERS | _BINDS_NOTHING
_SCOPES = re.compile(r"\s*(?:::|\.)\s*")
_ANGLES = re.compile(r"<.*>", re.DOTALL)
_MORE_THAN_FIELDS = re.compile(r"\b(?:static|struct|class|typedef|enum|using)\b|\)\s*\{")


def read(node: Node, text: str) -> tuple[Record, ...]:
    """The records of one top-level node of the tree of `text`."""
    return tuple(_Reader(text, -node.start_byte).records(node))


def _read_again(part: Fragment, declaration: str) -> tuple["_Reader", list[Node]]:
    """The nodes in a list of members or parameters. `declaration` is that list behind a name."""
    tree = trees.parse(declaration)
    assert tree is not None
    bracketed = tree.root_node.children[0].children[1]
    return _Reader(declaration, part.start - 1), bracketed.named_children


def _read_members(body: Fragment) -> list[Record]:
    reader, nodes = _read_again(body, f"_{body.text}")
    reader.in_members = True
    return [record for node in nodes for record in reader.records(node)]


def _read_parameters(parameters: Fragment) -> list[VariableRecord]:
    reader, nodes = _read_again(parameters, f"_{parameters.text};")
    return [reader.parameter(node) for node in nodes if reader.fragment(node).text != "void"]


class _Reader(PartReader):
    in_members = False

    def records(self, node: Node) -> Iterator[Record]:
        return _READERS[node.type](self, node)

    def _cut_unfinished(self, words: list[Word]) -> Iterator[Record]:
        """Take off the front of `words` what belongs to half-typed lines before them."""
        start = 0
        for end in unfinished_lines(words, self._text, self._origin) if len(words) > 2 else ():
            line = Parts()
            line.words = words[start:end]
            if sum(word.kind is WordKind.NAME for word in line.words) > 1:
                yield from self._declared(line)
                yield Malformed(line.words[0].start, line.words[-1].end)
                start = end
        del words[:start]

    def _declaration(self, node: Node) -> Iterator[Record]:
        parts = self._parts(node)
        yield from self._cut_unfinished(parts.words)
        yield from self._declared(parts)

    def _declared(self, parts: Parts) -> Iterator[Record]:
        if not parts.words:
            return
        is_field = self.in_members and not (parts.annotations or "initializer" in parts.nodes)
        words = sort_words(parts.words, needs_type=is_field)
        first = self._variable(parts, words, parts.words[0].start)
        modifiers, has_others = words.head.modifiers, "declarator" in parts.nodes
        malformed = Malformed(first.start, first.end)
        if modifiers & _KEYWORDS and "typedef" not in modifiers:
            has_block = "members" in parts.nodes
            if not has_others and misreading.is_keyword_statement(
                words, has_block=has_block, is_member=self.in_members
            ):
                yield from _keyword_statement(first, split_generics(words.name.text)[1])
                yield from _swallowed(first.initializer)
                return
            yield malformed
        yield from _strays(words.strays)
        if first.type:
            base = TypeSyntax(first.type.base, words.type.suffixes if words.type else ())
            yield from self._declarators(parts, words.head, base, first.start, [first])
            return
        is_default = words.name.text in MODIFIERS or not (words.name.text or words.head.attributes)
        is_bare_keyword = words.name.text in _KEYWORDS and "members" not in parts.nodes  # `import;`
        if is_default and not (is_bare_keyword or has_others or first.initializer):
            # It only sets defaults, as `layout(std430) buffer;` does.
            first.head = words.head._replace(modifiers=modifiers | {words.name.text})
            first.name = Fragment("", words.name.start)
            if words.name.text in ("uniform", "buffer"):  # The others place nothing.
                yield from _macro_qualifiers(words.head)
            yield first
        elif words.name.text and misreading.needs_no_type(first, has_others=has_others):
            yield first
            yield from _swallowed(first.initializer)
        else:
            yield malformed

    def _declarators(
        self, parts: Parts, head: Head, base: TypeSyntax, start: int, found: list[VariableRecord]
    ) -> Iterator[Record]:
        """The variables that were already found, and one for each declarator node."""
        yield from _macro_qualifiers(head)
        shared = TypeSyntax(base.base, tuple(s for s in base.suffixes if s.text != "*"))
        for node in parts.nodes.get("declarator", ()):
            own = self._parts(node)
            words = sort_words(own.words)
            if words.type or words.strays or not words.name.text:  # A comma ends a declaration.
                yield self._malformed(node)
            found.append(
                self._variable(own, words._replace(head=head, type=words.type or shared), start)
            )
        for record in found:
            record.shared = len(found) > 1
            if "typedef" in head.modifiers and record.type:
                yield AliasRecord(head, record.name, None, record.type)
            else:
                yield record
            yield from _swallowed(record.initializer)

    def _malformed(self, node: Node) -> Malformed:
        return Malformed(node.start_byte + self._origin, node.end_byte + self._origin)

    def _head(self, words: list[Word]) -> tuple[list[Record], Head]:
        """The records of a half-typed line among the words before a keyword, and the head."""
        head, strays = head_of(words)
        if not strays:
            return [], head
        line = Parts()
        line.words = words[: words.index(strays[-1]) + 1]
        unfinished = [*self._declared(line), Malformed(line.words[0].start, line.words[-1].end)]
        return unfinished, head_of(words[len(line.words) :])[0]

    def _clauses(self, parts: Parts) -> Iterator[Malformed]:
        """What a type's or a function's bases, constraints or value have swallowed."""
        for kind in ("bases", "constraints", "initializer"):
            if node := parts.one(kind):
                yield from _swallowed(self.fragment(node))

    def _defined_type(self, node: Node) -> Iterator[Record]:
        parts = self._parts(node)
        unfinished, head = self._head(parts.before)
        yield from unfinished
        start = node.start_byte + self._origin
        names = [
            word for word in parts.words if word.kind is WordKind.NAME and word.text != "final"
        ]
        own_head = head_of(parts.words[: parts.words.index(names[0])] if names else parts.words)[0]
        own_head = head._replace(attributes=head.attributes + own_head.attributes)
        name = names[0].fragment if names else Fragment("", start)
        if len(names) > 1 and "members" not in parts.nodes:  # C's `struct S s;`
            parts.words[:0] = parts.before
            yield from self._declared(parts)
            return
        if len(names) > 1:
            yield Malformed(names[0].start, names[-1].end)
        elif head.modifiers & STORAGE and "declarator" not in parts.nodes:  # `uniform struct S {};`
            yield Malformed(start, name.end)
        yield from self._clauses(parts)
        make = self._enum if node.type == "enum" else self._struct
        yield (record := make(parts, own_head, name))
        yield from self._declarators(parts, head, TypeSyntax(record), start, [])

    def _bases(self, parts: Parts) -> tuple[Fragment, ...]:
        names = parts.nodes["bases"][0].named_children if "bases" in parts.nodes else ()
        return tuple(base for base in map(self.fragment, names) if base.text not in MODIFIERS)

    def _members(self, parts: Parts) -> Callable[[], Sequence[Record]] | None:
        node = parts.one("members")
        return Lazy(partial(_read_members, self.fragment(node))) if node else None

    def _struct(self, parts: Parts, head: Head, name: Fragment) -> StructRecord:
        keyword = next(kind for kind in parts.nodes if kind in DIVIDERS).lstrip("_")
        bare, generics = split_generics(name.text)
        specializes = None
        if head.generics or keyword == "extension":
            leading = parts.one("generic_arguments")
            specializes = generics
            generics = self.fragment(leading).text if leading else head.generics
        name, bases = Fragment(bare, name.start), self._bases(parts)
        members, value = self._members(parts), self._initializer(parts)
        return StructRecord(head, keyword, name, generics, bases, members, value, specializes)

    def _enum(self, parts: Parts, head: Head, name: Fragment) -> EnumRecord:
        body = parts.one("enumerators")
        enumerators = tuple(map(self.fragment, body.named_children)) if body else ()
        scoped = "class" in parts.nodes or "struct" in parts.nodes
        base = self._bases(parts)
        return EnumRecord(head, name, base[-1] if base else None, enumerators, scoped)

    def _block(self, node: Node) -> Iterator[Record]:
        parts = self._parts(node)
        yield from self._cut_unfinished(parts.words)
        words, start = sort_words(parts.words), node.start_byte + self._origin
        start = parts.words[0].start if parts.words else start
        if words.name.text in ("cbuffer", "tbuffer"):  # it has no name
            head = words.head._replace(modifiers=words.head.modifiers | {words.name.text})
            words = words._replace(head=head, name=Fragment("_", words.name.start))
            semantics = (
                one for one in map(self._annotation, parts.annotations) if not one.arguments
            )
            yield from (Malformed(one.name.start, one.end) for one in semantics)  # `cbuffer : C`
        if words.type and isinstance(word := words.type.base, Fragment) and word.text in MODIFIERS:
            words = words._replace(head=head_of(parts.words[:-1])[0], type=None)
        body = self.fragment(parts.nodes["members"][0])
        has_storage = not words.head.modifiers.isdisjoint(STORAGE)
        if not has_storage and {words.name.text, *words.head.modifiers} & misreading.EFFECT_BLOCKS:
            yield from self._declared(parts)
            return
        if words.type:  # an effect's state block
            yield from self._declared(parts)
            yield from _swallowed(Fragment(body.text[1:], body.start + 1))
            return
        if not has_storage:
            yield Malformed(start, words.name.end)
            return
        yield from _strays(words.strays)
        struct = StructRecord(NO_HEAD, "struct", words.name, None, (), self._members(parts))
        base = TypeSyntax(struct)
        declares = bool(_MORE_THAN_FIELDS.search(body.text))
        is_named = "declarator" in parts.nodes
        own = [] if is_named else [self._variable(parts, words._replace(type=base), start)]
        for variable in self._declarators(parts, words.head, base, start, own):
            if isinstance(variable, VariableRecord):
                yield BlockRecord(variable, struct, is_named, declares)
            elif isinstance(variable, Malformed):
                yield variable

    def _function(self, node: Node) -> Iterator[Record]:
        parts = self._parts(node)
        trailer, parts.words = parts.words, parts.before
        if not parts.words:
            yield self._malformed(node)
            return
        yield from self._cut_unfinished(parts.words)
        words, body = sort_words(parts.words), parts.one("body")
        has_arrow = "->" in parts.nodes
        may_be_constructor = bool(body) and (self.in_members or "::" in words.name.text)
        if has_arrow and trailer:
            written = [word for word in trailer if word.text not in MODIFIERS] or trailer
            words = words._replace(type=TypeSyntax(written[0].fragment, suffixes(written)))
        elif not (
            words.type or misreading.needs_no_result(words, may_be_constructor=may_be_constructor)
        ):
            yield Malformed(words.name.start, words.name.end, words.name.text)
            if body is None:
                return
        if not misreading.is_function_trailer(trailer, has_arrow=has_arrow):
            yield Malformed(trailer[0].start, trailer[-1].end)
        elif words.head.modifiers & {"cbuffer", "uniform"}:  # `cbuffer C register(b0) {}`
            yield Malformed(words.name.start, words.name.end)
        yield from self._clauses(parts)
        if words.type is None:
            words = words._replace(type=TypeSyntax(Fragment("void", words.name.start)))
        yield from _strays(stray for stray in words.strays if stray.text != "operator")
        result = self._variable(parts, words, parts.words[0].start)
        if body is None and misreading.is_placed(result):  # `Texture2D NAME(a) : register(t0);`
            yield Malformed(words.name.start, words.name.end, words.name.text)
        owner, result.name, generics = _function_name(words.name)
        generics = words.head.generics or generics
        parameters = Lazy(partial(_read_parameters, self.fragment(parts.nodes["parameters"][0])))
        yield FunctionRecord(result, owner, generics, parameters, body and self.fragment(body))

    def _property(self, node: Node) -> Iterator[Record]:
        parts = self._parts(node)
        unfinished, _ = self._head(parts.before)
        words, body = sort_words(parts.words), parts.one("body")
        yield from (*unfinished, *_strays(words.strays))
        # Only an interface has properties without a body, and its members take no place.
        if body is None or any(word.text in ("cbuffer", "uniform") for word in parts.words):
            yield self._malformed(node)
        result = self._variable(parts, words, node.start_byte + self._origin)
        yield FunctionRecord(result, (), None, tuple, body and self.fragment(body))

    def _using(self, node: Node) -> Iterator[Record]:
        parts = self._parts(node)
        unfinished, head = self._head(parts.before)
        yield from unfinished
        yield (
            UsingRecord(parts.words[-1].fragment)
            if "using" in head.modifiers
            else self._malformed(node)
        )

    def _ignored(self, node: Node) -> Iterator[Record]:
        yield from self._head(self._parts(node).words)[0]

    def _namespace_start(self, node: Node) -> Iterator[Record]:
        parts = self._parts(node)
        yield from self._head(parts.before)[0]
        names = tuple(_SCOPES.split(parts.words[0].text)) if parts.words else ()
        yield NamespaceStart(names, node.end_byte - node.start_byte)

    def _namespace_end(self, _: Node) -> Iterator[Record]:
        yield NamespaceEnd()


def _function_name(written: Fragment) -> tuple[tuple[str, ...], Fragment, str | None]:
    """The owner, the name and the generic parameters in `A::f<T>` or `A::operator <`."""
    path, operator, symbol = written.text.partition("operator")
    if not operator or symbol[:1].isalnum() or symbol[:1] == "_" or path[-1:].isalnum():
        path, operator, symbol = written.text, "", ""
    *owner, name = _SCOPES.split(_ANGLES.sub("", path).strip())
    name += operator + "".join(symbol.split())
    start = written.start + max(written.text.rfind(name), 0)
    return tuple(owner), Fragment(name, start), split_generics(path)[1]


def _strays(words: Iterable[Word]) -> Iterator[Malformed]:
    for word in words:
        yield Malformed(word.start, word.end, word.text if word.kind is WordKind.NAME else None)


def _macro_qualifiers(head: Head) -> Iterator[Malformed]:
    for name in misreading.macros_among_qualifiers(head):
        yield Malformed(name.start, name.end, name.text)


def _swallowed(part: Fragment | None) -> Iterator[Malformed]:
    if part and misreading.holds_declaration(part.text):
        yield Malformed(part.start, part.end)


def _keyword_statement(record: VariableRecord, generics: str | None) -> Iterator[Record]:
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


_READERS: dict[str, Callable[[_Reader, Node], Iterator[Record]]] = {
    "declaration": _Reader._declaration,
    "function": _Reader._function,
    "property": _Reader._property,
    "record": _Reader._defined_type,
    "enum": _Reader._defined_type,
    "block": _Reader._block,
    "using": _Reader._using,
    "ignored": _Reader._ignored,
    "namespace_start": _Reader._namespace_start,
    "namespace_end": _Reader._namespace_end,
}
