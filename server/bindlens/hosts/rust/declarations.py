"""What the declaration of a type says by itself, before any name in it is looked up."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from bindlens.doubts import DoubtKind
from bindlens.findings import Doubt
from bindlens.hosts.rust.names import Item, RustFile
from bindlens.hosts.trees import Node, children

RECORDS = ("struct_item", "union_item")
_REPR = re.compile(r"\brepr\s*\(((?:[^()]|\([^()]*\))*)\)")
_REPR_WORD = re.compile(r"(\w+)\s*(?:\(\s*(\w+)\s*\))?")
_CONDITION = re.compile(r"#\[\s*cfg\s*\(|#\[\s*cfg_attr\b(?s:.*)\brepr\b")


class Field(NamedTuple):
    name: str
    node: Node
    type: Node


def fields(item: Item) -> Iterator[Field]:
    body = item.node.child_by_field_name("body")
    for node in children(body, "field_declaration"):
        name, kind = node.child_by_field_name("name"), node.child_by_field_name("type")
        if name and kind:
            yield Field(item.file.of(name).removeprefix("r#"), node, kind)
    for index, node in enumerate(body.children_by_field_name("type") if body else ()):
        yield Field(str(index), node, node)


def field_names(item: Item) -> tuple[str, ...]:
    return tuple(field.name for field in fields(item))


def attributes(item: Item) -> str:
    return " ".join(map(item.file.of, item.file.attributes(item.node)))


def repr_words(item: Item) -> list[tuple[str, str]]:
    """Each word of its `repr`s, with that word's number if it has one."""
    return _REPR_WORD.findall(",".join(_REPR.findall(attributes(item))))


def condition(file: RustFile, node: Node, *, of_repr: bool = False) -> Doubt | None:
    """A `cfg` on a field, or a `cfg_attr` that gives a `repr`."""
    for each in file.attributes(node):
        if (match := _CONDITION.match(file.of(each))) and ("cfg_attr" in match[0]) == of_repr:
            name = " ".join(file.of(each)[2:-1].split())[:120]
            return Doubt(DoubtKind.HOST_SWITCH, name, file.locate(each))
    return None


def type_parameters(item: Item) -> list[Node]:
    listed = item.node.child_by_field_name("type_parameters")
    return list(children(listed, "type_parameter", "const_parameter"))
