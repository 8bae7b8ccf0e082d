"""What the declaration of a type says by itself, before any name in it is looked up."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from bindlens.findings import Doubt
from bindlens.hosts.csharp.names import Item
from bindlens.hosts.trees import Node, children


def is_struct(node: Node) -> bool:
    return any(each.type == "struct" for each in node.children)


class Field(NamedTuple):
    statement: Node
    name: Node
    type: Node
    length: Node | None = None  # of a `fixed` buffer
    shares_statement: bool = False


def fields(item: Item) -> Iterator[Field]:
    """Fields, and the properties and record parameters for which the compiler makes one."""
    file, node = item
    listed = next(children(node, "parameter_list"), None)
    parameters = list(children(listed)) if node.type == "record_declaration" else []
    members = list(children(node.child_by_field_name("body")))
    declared = {file.of(each.child_by_field_name("name")) for each in members}
    parameters = [p for p in parameters if file.of(p.child_by_field_name("name")) not in declared]
    for member in (*parameters, *members):
        if file.modifiers(member) & {"static", "const"}:
            continue
        name, kind = member.child_by_field_name("name"), member.child_by_field_name("type")
        if name and kind and (member.type == "parameter" or _has_storage(member, file.of(member))):
            yield Field(member, name, kind)
        for declaration in children(member, "variable_declaration"):
            kind = declaration.child_by_field_name("type")
            declarators = list(children(declaration, "variable_declarator"))
            for each in declarators:
                length = next(children(next(children(each, "bracketed_argument_list"), None)), None)
                if kind and (name := each.child_by_field_name("name")):
                    yield Field(member, name, kind, length, len(declarators) > 1)


def _has_storage(member: Node, code: str) -> bool:
    accessors = children(member.child_by_field_name("accessors"))
    is_automatic = any(not each.child_by_field_name("body") for each in accessors)
    uses_field = re.search(r"(=>|return|[{;])\s*field\b", code)
    return member.type == "property_declaration" and (is_automatic or bool(uses_field))


def field_names(item: Item) -> tuple[str, ...]:
    return tuple(item.file.of(field.name).lstrip("@") for field in fields(item))


def type_parameters(item: Item) -> list[str]:
    listed = next(children(item.node, "type_parameter_list"), None)
    return [item.file.of(each.child_by_field_name("name")) for each in children(listed)]


def first_condition(item: Item) -> Doubt | None:
    """The first `#if` of a type that is not within a method's body."""
    file, node = item
    members = children(node.child_by_field_name("body"))
    bodies = filter(None, (member.child_by_field_name("body") for member in members))
    edges = [node.start_byte, *(edge for body in bodies for edge in body.byte_range), node.end_byte]
    return next(filter(None, map(file.condition, edges[::2], edges[1::2])), None)
