"""Expressions as trees. A type is an expression too, since generic arguments mix the two.

No node changes once it is parsed. Names and literals compare by value, so they can be keys.
"""

from collections.abc import Iterator
from dataclasses import KW_ONLY, dataclass, field
from typing import ClassVar, TypeAlias

from bindlens.expressions.arithmetic import Number


class Node:
    __slots__ = ()
    __match_args__: ClassVar[tuple[str, ...]] = ()

    def children(self) -> "list[Node]":
        """The nodes directly within it, in the order of its fields."""
        found = []
        for name in self.__match_args__:
            if isinstance(value := getattr(self, name), Node):
                found.append(value)
            elif isinstance(value, tuple):
                found += filter(None, value)
        return found

    def walk(self) -> "Iterator[Node]":
        """It and every node within it, each before its children."""
        pending = [self]
        while pending:
            yield (node := pending.pop())
            pending += reversed(node.children())


@dataclass(slots=True, unsafe_hash=True)
class Literal(Node):
    text: str  # adjacent strings are one literal, and keep their quotes
    value: Number | None  # None for a string, or for a number in a form that is not modelled


@dataclass(slots=True, unsafe_hash=True)
class Name(Node):
    """`name` or `owner::name`, perhaps with generic arguments."""

    name: str
    owner: "Expression | None" = None  # a leading `::` is an owner whose name is empty
    arguments: "tuple[Expression, ...] | None" = None
    start: int = field(default=0, compare=False)  # the offset of `name` in the parsed text


class Member(Name):
    """`owner.name`. Slang also writes this for a name in a type or a namespace."""

    __slots__ = ()
    owner: "Expression"


@dataclass(slots=True, eq=False)
class Local(Node):
    """A parameter or a local variable. All its uses share one node."""

    slot: int  # the parameters come first
    _: KW_ONLY  # which keeps the rest from being children
    type: "Expression | None" = None  # as declared in the body
    value: "Expression | None" = None  # if it is a constant that reads no other variable


@dataclass(slots=True, eq=False)
class Index(Node):
    base: "Expression"
    index: "Expression | None"  # None in `T[]`


@dataclass(slots=True, eq=False)
class Call(Node):
    callee: "Expression"
    arguments: "tuple[Expression, ...]"


@dataclass(slots=True, eq=False)
class Unary(Node):
    operator: str  # also `unsigned`, a matrix's order, or the `*` after a pointer's type
    operand: "Expression"


@dataclass(slots=True, eq=False)
class Binary(Node):
    operator: str
    left: "Expression"
    right: "Expression"

    def chain(self) -> "list[Binary]":
        """The steps of `a + b + c`, innermost first. A long sum is too deep for recursion."""
        steps = [self]
        while isinstance(left := steps[-1].left, Binary):
            steps.append(left)
        return steps[::-1]


@dataclass(slots=True, eq=False)
class Assign(Node):
    operator: str  # the `+` of `+=` and `++`; empty for `=`
    target: "Expression"
    value: "Expression"
    postfix: bool = False


@dataclass(slots=True, eq=False)
class Conditional(Node):
    condition: "Expression"
    then: "Expression"
    otherwise: "Expression"


@dataclass(slots=True, eq=False)
class Cast(Node):
    type: "Expression"
    operand: "Expression"


@dataclass(slots=True, eq=False)
class Braces(Node):
    items: "tuple[Expression, ...]"


Expression: TypeAlias = (
    Literal | Name | Local | Index | Call | Unary | Binary | Assign | Conditional | Cast | Braces
)
