"""A parsed function body or initialiser, with the list of the names that it mentions."""

from collections.abc import Callable
from enum import IntEnum, auto
from typing import Any, NamedTuple, TypeAlias

from bindlens.caches import cached
from bindlens.expressions import tree
from bindlens.expressions.parser import Unparsed
from bindlens.expressions.tree import Expression, Name, Node
from bindlens.program.usage import statements
from bindlens.program.usage.parser import BodyParser, global_names

HEAPS = ("ResourceDescriptorHeap", "SamplerDescriptorHeap")

# Each enclosing condition that may be a constant, with the outcome that leads here.
Conditions: TypeAlias = tuple[tuple[Expression, bool], ...]


class Form(IntEnum):
    VARIABLE = auto()
    CALL = auto()
    METHOD = auto()


class Mention(NamedTuple):
    """A use of a name that is not a local."""

    name: Name
    form: Form
    conditions: Conditions
    arity: int | None = 0  # of a call; None in a language that has no overloads
    subscripts: int = 0  # that follow a variable
    member: str | None = None  # that follows the subscripts
    heap_at: int | None = None  # the offset of a heap's name, since each read has its own type


class Body(NamedTuple):
    code: statements.Statement
    mentions: tuple[Mention, ...]  # each once, in the order in which a compiler meets them
    fields: tuple[str, ...]  # the names after a `.` that are not called


@cached(128)
def parse_body(text: str, parameters: tuple[str, ...] | None) -> Body | None:
    """None if the text cannot be read. Without `parameters`, the text is an expression."""
    parser, collector = BodyParser(text, parameters or ()), _Collector()
    try:
        code = parser.expression() if parameters is None else parser.statement()
        parser.expect_end()
        collector.visit(code, ())
    except (Unparsed, RecursionError):
        return None
    return Body(code, tuple(collector.mentions), tuple(sorted(collector.fields)))


class _Collector:
    def __init__(self) -> None:
        self.mentions: dict[Mention, None] = {}
        self.fields: set[str] = set()

    def visit(self, node: Node | None, conditions: Conditions) -> None:
        if visit := _VISITS.get(type(node), _Collector._children):
            visit(self, node, conditions)

    def _children(self, node: Node, conditions: Conditions) -> None:
        for child in node.children():
            self.visit(child, conditions)

    def _binary(self, node: tree.Binary, conditions: Conditions) -> None:
        steps = node.chain()
        self.visit(steps[0].left, conditions)
        for step in steps:
            self.visit(step.right, conditions)

    def _branch(self, node: tree.Conditional | statements.If, conditions: Conditions) -> None:
        self.visit(test := node.condition, conditions)
        is_global = global_names(test) is not None
        for outcome, arm in ((True, node.then), (False, node.otherwise)):
            self.visit(arm, (*conditions, (test, outcome)) if is_global else conditions)

    def _loop(self, node: statements.Loop, conditions: Conditions) -> None:
        for child in node.children()[:: 1 if node.tests_first else -1]:
            self.visit(child, conditions)

    def _access(self, node: Expression, conditions: Conditions, member: str | None = None) -> None:
        """Something with any number of subscripts, before the `member` that follows them."""
        indices = []
        while isinstance(node, tree.Index):
            indices.append(node.index)
            node = node.base
        if isinstance(node, tree.Member):
            self._access(node.owner, conditions, node.name)
            self.fields.add(node.name)
        elif not isinstance(node, Name):
            self.visit(node, conditions)
        for index in reversed(indices):
            self.visit(index, conditions)
        if type(node) is Name:
            heap_at = node.start if node.name in HEAPS else None
            mention = Mention(node, Form.VARIABLE, conditions, 0, len(indices), member, heap_at)
            self.mentions[mention] = None

    def _call(self, call: tree.Call, conditions: Conditions) -> None:
        callee, form = call.callee, Form.CALL
        if isinstance(callee, tree.Member):
            self._access(callee.owner, conditions, callee.name)
            callee, form = Name(callee.name), Form.METHOD
        elif not isinstance(callee, Name):
            self.visit(callee, conditions)
        elif callee.name == "sizeof":
            return
        for argument in call.arguments:
            self.visit(argument, conditions)
        if isinstance(callee, Name):
            self.mentions[Mention(callee, form, conditions, len(call.arguments))] = None


_VISITS: dict[type, Callable[[_Collector, Any, Conditions], None] | None] = {
    **dict.fromkeys((tree.Local, tree.Literal, type(None))),
    **dict.fromkeys((Name, tree.Member, tree.Index), _Collector._access),
    **dict.fromkeys((tree.Conditional, statements.If), _Collector._branch),
    tree.Binary: _Collector._binary,
    tree.Call: _Collector._call,
    tree.Cast: lambda collector, cast, conditions: collector.visit(cast.operand, conditions),
    statements.Loop: _Collector._loop,
}
