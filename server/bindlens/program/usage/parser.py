"""The statements of a function body, for HLSL, Slang and GLSL alike."""

from collections.abc import Callable, Sequence

from bindlens.expressions import tree
from bindlens.expressions.parser import ASSIGNMENT, TYPE_MODIFIERS, Parser, Unparsed
from bindlens.expressions.tokens import is_name, split
from bindlens.expressions.tree import Expression, Local, Node
from bindlens.program.usage.statements import (
    Block,
    Case,
    Declare,
    If,
    Jump,
    Loop,
    Statement,
    Switch,
)

_LARGEST_CONSTANT = 128  # nodes, with the constant locals in it written out


def global_names(expression: Expression) -> set[str] | None:
    """The names in an expression that may be a constant. None if it reads a local variable."""
    names: set[str] = set()
    pending: list[Node] = [expression]
    for _ in range(_LARGEST_CONSTANT):
        if not pending:
            return names
        node = pending.pop()
        if isinstance(node, Local):
            if node.value is None:
                break
            pending.append(node.value)
        elif isinstance(node, tree.Name):
            names.add(node.name)
        pending += node.children()
    return None


class BodyParser(Parser):
    deepest = 200

    def __init__(self, text: str, parameters: Sequence[str]) -> None:
        super().__init__(*split(text))
        self.locals = {name: Local(slot) for slot, name in enumerate(parameters)}
        self._slots = len(parameters)

    def statement(self) -> Statement:
        while self.tokens[self.at] == "[":  # an attribute
            self.skip_brackets()
        if read := _KEYWORDS.get(self.tokens[self.at]):
            self.at += 1
            return read(self)
        node = self._declaration() or self.expression()
        self.expect(";")
        return node

    def _scoped(self, read: Callable[[], Statement]) -> Statement:
        outer = self.locals
        self.locals = dict(outer)
        node = read()
        self.locals = outer
        return node

    def _block(self) -> Statement:
        block = self._scoped(lambda: self._statements_until("}"))
        self.at += 1
        return block

    def _statements_until(self, *closers: str) -> Block:
        statements = []
        while self.tokens[self.at] not in closers:
            statements.append(self.statement())
        return Block(tuple(statements))

    def _declaration(self) -> Statement | None:
        """None, with nothing consumed, unless a type and a name come next."""
        tokens, start = self.tokens, self.at
        modifiers = self._modifiers()
        type_: Expression | None = None
        if "struct" in modifiers or tokens[self.at] in ("class", "enum"):
            self._skip_type_definition()
            return self._declarators(None, modifiers) if tokens[self.at] != ";" else Block(())
        if (is_name(first := tokens[self.at]) and first not in self.locals) or first == "::":
            type_ = self.type_name()
            while tokens[self.at] == "[":  # `float[2] pair`
                self.skip_brackets()
                type_ = None
            modifiers += self._modifiers()
            if is_name(tokens[self.at]):
                unsigned = type_ and "unsigned" in modifiers and tree.Unary("unsigned", type_)
                return self._declarators(unsigned or type_, modifiers)
        self.at = start
        return None

    def _modifiers(self) -> list[str]:
        tokens, start = self.tokens, self.at
        while tokens[self.at] in TYPE_MODIFIERS:
            if not is_name(tokens[self.at + 1]) and tokens[self.at + 1] not in ("::", "{"):
                break
            self.at += 1
        return tokens[start : self.at]

    def _skip_type_definition(self) -> None:
        while self.tokens[self.at] != "{":
            if self.take() == ";":
                raise self.unexpected()
        start = self.at
        self.skip_brackets()
        if "(" in self.tokens[start : self.at]:
            raise Unparsed("has a local type with methods")

    def _declarators(self, type_: Expression | None, modifiers: list[str]) -> Statement:
        declared = [self._declarator(type_, modifiers)]
        while self.accept(","):
            declared.append(self._declarator(type_, modifiers))
        return declared[0] if len(declared) == 1 else Block(tuple(declared))

    def _declarator(self, type_: Expression | None, modifiers: list[str]) -> Declare:
        name, lengths = self.take(), []
        while self.accept("["):
            lengths.append(None if self.tokens[self.at] == "]" else self.expression())
            self.expect("]")
        if self.accept(":"):  # a semantic, or the type of Slang's `let x : T`
            written = self.type_name()
            type_ = written if type_ in (tree.Name("let"), tree.Name("var")) else type_
        initializer = self.expression(ASSIGNMENT) if self.accept("=") else None
        is_const = "const" in modifiers
        is_constant = initializer and is_const and global_names(initializer) is not None
        local = Local(self._slots, type=type_, value=initializer if is_constant else None)
        self.locals[name] = local
        self._slots += 1
        return Declare(local, tuple(lengths), initializer, "static" in modifiers and not is_const)

    def _bracketed(self) -> Expression:
        self.expect("(")
        node = self.expression()
        self.expect(")")
        return node

    def _expression_until(self, closer: str) -> Expression | None:
        node = None if self.tokens[self.at] == closer else self.expression()
        self.expect(closer)
        return node

    def _if(self) -> Statement:
        condition, then = self._bracketed(), self._scoped(self.statement)
        return If(condition, then, self._scoped(self.statement) if self.accept("else") else None)

    def _for(self) -> Statement:
        self.expect("(")
        first = self.statement()
        condition, step = self._condition_until(";"), self._expression_until(")")
        return Block((first, _loop(condition, self.statement(), step)))

    def _while(self) -> Statement:
        self.expect("(")
        return _loop(self._condition_until(")"), self.statement(), None)

    def _condition_until(self, closer: str) -> Declare | Expression | None:
        """That of a loop may declare a variable, as in `while (bool more = next())`."""
        may_declare = self.tokens[self.at + 2 : self.at + 3] == ["="]
        if may_declare and isinstance(declared := self._declaration(), Declare):
            self.expect(closer)
            return declared
        return self._expression_until(closer)

    def _do(self) -> Statement:
        body = self._scoped(self.statement)
        self.expect("while")
        condition = self._bracketed()
        self.accept(";")
        return Loop(condition, body, None, tests_first=False)

    def _switch(self) -> Statement:
        selector, cases = self._bracketed(), []
        self.expect("{")
        while not self.accept("}"):
            if not self.accept("default"):
                self.expect("case")
            label = self._expression_until(":")
            cases.append(Case(label, self._statements_until("case", "default", "}")))
        return Switch(selector, tuple(cases))

    def _jump(self) -> Statement:
        return Jump(self.tokens[self.at - 1], self._expression_until(";"))

    def _skip(self) -> Statement:
        self.at -= 1
        while not self.accept(";"):
            self.skip_brackets()
        return Block(())


def _loop(
    condition: Declare | Expression | None, body: Statement, step: Expression | None
) -> Statement:
    if isinstance(condition, Declare):
        body = Block((condition, If(condition.local, body, Jump("break"))))
        return Loop(None, body, step, tests_first=True)
    return Loop(condition, body, step, tests_first=True)


_KEYWORDS: dict[str, Callable[[BodyParser], Statement]] = {
    "{": BodyParser._block,
    "if": BodyParser._if,
    "for": lambda parser: parser._scoped(parser._for),
    "while": lambda parser: parser._scoped(parser._while),
    "do": BodyParser._do,
    "switch": lambda parser: parser._scoped(parser._switch),
    **dict.fromkeys(("return", "break", "continue", "discard"), BodyParser._jump),
    **dict.fromkeys((";", "typedef", "using", "precision", "_Static_assert"), BodyParser._skip),
}
