"""The statements of a function body, as trees."""

from dataclasses import dataclass
from typing import TypeAlias

from bindlens.expressions.tree import Expression, Local, Node


@dataclass(slots=True, eq=False)
class Declare(Node):
    local: Local
    lengths: tuple[Expression | None, ...]  # None for `[]`
    initializer: Expression | None
    is_static: bool  # it is static and not const, so it keeps its value between calls


@dataclass(slots=True, eq=False)
class Block(Node):
    statements: "tuple[Statement, ...]"


@dataclass(slots=True, eq=False)
class If(Node):
    condition: Expression
    then: "Statement"
    otherwise: "Statement | None"


@dataclass(slots=True, eq=False)
class Loop(Node):
    condition: Expression | None
    body: "Statement"
    step: Expression | None
    tests_first: bool


@dataclass(slots=True, eq=False)
class Case(Node):
    label: Expression | None  # None for `default`
    body: Block


@dataclass(slots=True, eq=False)
class Switch(Node):
    selector: Expression
    cases: tuple[Case, ...]


@dataclass(slots=True, eq=False)
class Jump(Node):
    keyword: str  # return, break, continue or discard
    value: Expression | None = None


Statement: TypeAlias = Declare | Block | If | Loop | Switch | Jump | Expression
