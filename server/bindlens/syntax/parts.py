"""Taking one node of a tree apart: its words, its annotations, and the variable that they make."""

from tree_sitter import Node

from bindlens.syntax.misreading import holds_declaration
from bindlens.syntax.records import Annotation, Fragment, TypeSyntax, VariableRecord
from bindlens.syntax.words import (
    Declared,
    Word,
    WordKind,
    name_words,
    sort_words,
    split_generics,
    suffixes,
)

_WORD_KINDS = {
    "brackets": WordKind.BRACKETS,
    "attributes": WordKind.ATTRIBUTES,
    "qualifier": WordKind.LAYOUT,
    "*": WordKind.POINTER,
}
# The words before one of these are kept apart from the words after it.
DIVIDERS = frozenset(
    {"struct", "class", "interface", "extension", "__extension", "enum"}
    | {"namespace", "property", "parameters"}
)


class Parts:
    """A node's children, by what they are."""

    __slots__ = ("annotations", "before", "nodes", "words")

    def __init__(self) -> None:
        self.before: list[Word] = []  # the words before a keyword or a parameter list
        self.words: list[Word] = []
        self.annotations: list[Node] = []
        self.nodes: dict[str, list[Node]] = {}

    def one(self, kind: str) -> Node | None:
        return self.nodes[kind][0] if kind in self.nodes else None


class PartReader:
    def __init__(self, text: str, origin: int) -> None:
        self._text = text
        self._origin = origin  # the offset, in records, of the start of the text

    def fragment(self, node: Node) -> Fragment:
        start = node.start_byte
        return Fragment(self._text[start : node.end_byte], start + self._origin)

    def _parts(self, node: Node) -> Parts:
        parts = Parts()
        for child in node.children:
            kind = child.type
            if kind == "name" or kind == "string":
                parts.words += name_words(*self.fragment(child))
            elif word_kind := _WORD_KINDS.get(kind):
                parts.words.append(self._word(child, word_kind))
            elif kind == "annotation":
                parts.annotations.append(child)
            elif kind != ";":
                parts.nodes.setdefault(kind, []).append(child)
                if kind in DIVIDERS and not parts.before:
                    parts.before, parts.words = parts.words, []
        return parts

    def _word(self, node: Node, kind: WordKind) -> Word:
        text, start = self.fragment(node)
        if text == "layout":  # without arguments, it is a name
            return Word(WordKind.NAME, text, start)
        if kind is WordKind.LAYOUT:
            if not (text.startswith("layout") and node.named_children):
                return Word(kind, text, start, (Fragment(text, start),))
            node = node.named_children[0]
        return Word(kind, text, start, tuple(map(self.fragment, node.named_children)))

    def _annotation(self, node: Node) -> Annotation:
        first, *rest = node.named_children
        arguments = None
        if rest and rest[-1].type == "arguments":
            arguments = tuple(map(self.fragment, rest[-1].named_children))
        return Annotation(self.fragment(first), arguments, node.end_byte + self._origin)

    def _initializer(self, parts: Parts) -> Fragment | None:
        node = parts.one("initializer")
        return self.fragment(node.children[1]) if node else None

    def _variable(self, parts: Parts, words: Declared, start: int) -> VariableRecord:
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

    def parameter(self, node: Node) -> VariableRecord:
        parts = self._parts(node)
        parts.words[:0] = parts.before
        words = sort_words(parts.words)
        record = self._variable(parts, words, node.start_byte + self._origin)
        swallows = record.initializer is not None and holds_declaration(record.initializer.text)
        has_extras = bool(words.strays) or "arguments" in parts.nodes
        record.malformed = swallows or (has_extras and "->" not in parts.nodes)  # not a `functype`
        return record
