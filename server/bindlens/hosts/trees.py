"""Parsing with tree-sitter, and the integer constants that all three grammars write alike."""

import re
from abc import ABC, abstractmethod
from collections.abc import Container, Iterator

from tree_sitter import Language, Node, Parser

from bindlens.doubts import DoubtKind
from bindlens.expressions.arithmetic import OPERATORS
from bindlens.findings import Doubt, Location
from bindlens.hosts.model import HostType
from bindlens.hosts.placing import Unresolved
from bindlens.layout.types import ScalarShape
from bindlens.source.text import Text
from bindlens.source.tokens import excerpt

__all__ = ["Constants", "Node", "ParsedFile", "ancestors", "child", "children", "parse", "text_of"]

_NOT_ASCII = re.compile(r"[^\0-\x7f]")
_INTEGER = re.compile(r"(0x[\da-f]{1,32}|0b[01]{1,64}|0o?[0-7]{1,24}|\d{1,20})([iu]\w*|[ulz]*)")
_BRACKETED = ("parenthesized_expression", "initializer_list", "block", "argument")
_CASTS = ("cast_expression", "type_cast_expression")


def parse(grammar: object, text: str) -> Node:
    """Offsets in the tree count characters, because each that is not ASCII becomes one byte."""
    if not text.isascii():
        text = _NOT_ASCII.sub(lambda match: " " if match[0].isspace() else "_", text)
    text = re.sub(r"\r(?!\n)", "\n", text)
    return Parser(Language(grammar)).parse(text.encode()).root_node


def text_of(node: Node | None, text: str) -> str:
    return text[node.start_byte : node.end_byte] if node else ""


def child(node: Node, field: str) -> Node:
    """A part that the grammar requires, and that only broken code lacks."""
    found = node.child_by_field_name(field)
    if found is None:
        raise Unresolved(Doubt(DoubtKind.UNREAD, detail="a declaration that could not be parsed"))
    return found


def children(node: Node | None, *types: str) -> Iterator[Node]:
    """The named children of these types, or else all of them but comments."""
    for each in node.named_children if node else ():
        if each.type in types if types else not each.type.endswith("comment"):
            yield each


class Constants(ABC):
    """Evaluates the expressions of one text. Each method raises `Unresolved`."""

    text: str
    has_octal = False  # A leading zero makes a number octal.
    has_bitwise_not = False  # `!` inverts every bit.

    @abstractmethod
    def type(self, node: Node) -> HostType: ...

    @abstractmethod
    def operand(self, node: Node) -> int:
        """The value of a name, or of a form that only this language has."""

    def value(self, node: Node) -> int:
        parts = list(children(node))
        if node.type in ("number_literal", "integer_literal"):
            return self._literal(node)
        if node.type in _BRACKETED and len(parts) == 1:
            return self.value(parts[0])
        if node.type in _CASTS:
            return self.cast(child(node, "value"), self.type(child(node, "type")))
        if node.type == "conditional_expression" and len(parts) == 3:
            return self.value(parts[1 if self.value(parts[0]) else 2])
        if node.type in ("binary_expression", "unary_expression", "prefix_unary_expression"):
            return self._apply(node, [self.value(part) for part in parts])
        return self.operand(node)

    def cast(self, node: Node, target: HostType) -> int:
        """Only a cast that keeps the value is followed."""
        value, shape = self.value(node), target.shape
        if (
            isinstance(shape, ScalarShape)
            and "int" in shape.name
            and 0 <= value < 1 << 8 * target.size - 1
        ):
            return value
        raise self.not_evaluated(node)

    def not_evaluated(self, node: Node) -> Unresolved:
        name = excerpt(text_of(node, self.text)).strip("`")
        return Unresolved(Doubt(DoubtKind.NOT_EVALUATED, name, detail="is no known constant"))

    def _literal(self, node: Node) -> int:
        written = re.sub(r"['_+]", "", text_of(node, self.text).lower())
        match = _INTEGER.fullmatch(written.removeprefix("-"))
        if not match:
            raise self.not_evaluated(node)
        digits, sign = match[1], -1 if written[0] == "-" else 1
        octal = self.has_octal and re.fullmatch(r"0[0-7]+", digits)
        return sign * int(digits, 8 if octal else 10 if digits.isdigit() else 0)

    def _apply(self, node: Node, operands: list[int]) -> int:
        symbol = next((each.type for each in node.children if not each.is_named), "")
        if symbol == "!" and self.has_bitwise_not:
            symbol = "~"
        function = OPERATORS.get((symbol, len(operands)))
        # These depend on the width and the signedness of a negative operand, which are not kept.
        typed = symbol in ("/", "%", "<<", ">>", "<", ">", "<=", ">=") and min(operands) < 0
        too_far = symbol in ("<<", ">>") and operands[1] > 63
        if not function or typed or too_far or (symbol in ("/", "%") and not operands[1]):
            raise self.not_evaluated(node)
        if abs(result := int(function(*operands))) >> 64:
            raise self.not_evaluated(node)
        return result


class ParsedFile:
    """A whole file's tree. It holds no `Text`, so that it can be kept on one."""

    def __init__(self, grammar: object, text: Text) -> None:
        self.path = text.path
        self.content = text.content
        self.root = parse(grammar, text.content)

    def of(self, node: Node | None) -> str:
        return text_of(node, self.content)

    def locate(self, first: Node, last: Node | None = None) -> Location:
        return Location(self.path, first.start_byte, (last or first).end_byte)

    def definitions(self, keywords: str, types: Container[str]) -> Iterator[Node]:
        """The nodes of these types. Searching for their keywords is quicker than a walk."""
        for match in re.finditer(rf"\b(?:{keywords})\b", self.content):
            token = self.root.descendant_for_byte_range(*match.span())
            if token and not token.is_named and token.parent and token.parent.type in types:
                yield token.parent

    def unparsed(self, node: Node) -> Doubt:
        cause = f"{excerpt(self.of(node))}, which could not be parsed"
        return Doubt(DoubtKind.UNREAD, "", self.locate(node), cause)


def ancestors(node: Node) -> Iterator[Node]:
    """The innermost first."""
    while node.parent:
        yield (node := node.parent)
