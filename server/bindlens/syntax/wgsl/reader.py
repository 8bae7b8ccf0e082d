"""From the nodes of an error-free WGSL tree to records.

An attribute is recorded without its `@`. A variable's keyword, address space and access mode are
its modifiers.
"""

import re
from collections.abc import Iterator

from tree_sitter import Node

from bindlens.syntax.records import (
    AliasRecord,
    Bracketed,
    Fragment,
    FunctionRecord,
    Head,
    Malformed,
    Record,
    StructRecord,
    TypeSyntax,
    VariableRecord,
)

# Types and constant expressions can name what is `const`, and the host supplies nothing `static`.
_MODIFIERS = {"const": ("static", "const"), "override": ("override", "const"), "var": ("var",)}
_WORD = re.compile(r"\w+")


def read(node: Node, text: str) -> tuple[Record, ...]:
    """The records of one top-level node of the tree of `text`."""
    reader = _Reader(text, node.start_byte)
    return (*reader.declared(node), *reader.malformed)


class _Reader:
    def __init__(self, text: str, origin: int) -> None:
        self._text = text
        self._origin = origin
        self.malformed: list[Malformed] = []

    def declared(self, node: Node) -> Iterator[Record]:
        parts = _parts(node)
        match node.type:
            case "variable":
                keyword = next(kind for kind in parts if kind in _MODIFIERS)
                template = self._fragment(parts["template"]).text if "template" in parts else ""
                yield self._variable(node, *_MODIFIERS[keyword], *_WORD.findall(template))
            case "alias":
                name, target = self._fragment(parts["identifier"]), self._fragment(parts["type"])
                yield AliasRecord(self._head(node), name, None, TypeSyntax(target))
            case "struct":
                name, members = self._fragment(parts["identifier"]), self._members(node)
                yield StructRecord(self._head(node), "struct", name, None, (), members.copy)
            case "function":
                yield self._function(node, parts)
            case "lost":
                yield self._lost(node)

    def _fragment(self, node: Node) -> Fragment:
        return Fragment(self._text[node.start_byte : node.end_byte], node.start_byte - self._origin)

    def _lost(self, node: Node) -> Malformed:
        return Malformed(node.start_byte - self._origin, node.end_byte - self._origin)

    def _head(self, *nodes: Node, modifiers: tuple[str, ...] = ()) -> Head:
        """An attribute that is repeated was left by a half-typed line above, so the last counts."""
        found: dict[str, Bracketed] = {}
        for node in (child for one in nodes for child in one.children if child.type == "attribute"):
            name, whole = self._fragment(node.children[1]), self._fragment(node)
            if (earlier := found.get(name.text)) and name.text != "diagnostic":
                self.malformed.append(Malformed(earlier.start, earlier.end))
            content = Fragment(whole.text[name.start - whole.start :], name.start)
            found[name.text] = Bracketed(content, whole.start, whole.end)
        return Head(frozenset(modifiers), tuple(found.values()))

    def _variable(self, node: Node, *modifiers: str) -> VariableRecord:
        parts = _parts(node)
        name = self._fragment(parts["identifier"])
        type_ = self._fragment(parts["type"]) if "type" in parts else None
        return VariableRecord(
            self._head(node, modifiers=modifiers),
            type_ and TypeSyntax(type_),
            name,
            (),
            self._fragment(parts["expression"]) if "expression" in parts else None,
            node.start_byte - self._origin,
            (type_ or name).end,
        )

    def _members(self, node: Node) -> list[Record]:
        return [
            self._lost(child) if child.children[-1].type == "lost" else self._variable(child)
            for child in node.children
            if child.type == "member"
        ]

    def _function(self, node: Node, parts: dict[str, Node]) -> FunctionRecord:
        """Its result has the attributes of both the function and the returned value."""
        name, members = self._fragment(parts["identifier"]), self._members(node)
        arrow = [parts["result"]] if "result" in parts else []
        type_ = self._fragment(arrow[0].children[-1]) if arrow else None
        head, end = self._head(node, *arrow), (type_ or name).end
        start = self._fragment(arrow[0].children[1]).start if arrow else name.start
        result = VariableRecord(head, type_ and TypeSyntax(type_), name, (), None, start, end)
        self.malformed += (one for one in members if isinstance(one, Malformed))
        parameters = [one for one in members if isinstance(one, VariableRecord)]
        return FunctionRecord(result, (), None, parameters.copy, self._fragment(parts["body"]))


def _parts(node: Node) -> dict[str, Node]:
    """The last child of each kind."""
    return {child.type: child for child in node.children}
