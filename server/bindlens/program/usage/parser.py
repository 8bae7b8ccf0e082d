"""The statements of a function body, for HLSL, Slang and GLSL alike."""

from collections.abc import Callable
from functools import lru_cache

from bindlens.program.usage import tree
from bindlens.program.usage.expression_parser import (
    TYPE_PREFIXES,
    ExpressionParser,
    Unparsed,
    is_name,
)
from bindlens.program.usage.tree import Body, Expression, Statement


@lru_cache(maxsize=8192)
def parse_body(text: str, parameters: tuple[str, ...] = ()) -> Body | None:
    """None if it cannot be read."""
    parser = _Parser(text, parameters)
    try:
        code = parser.statement()
    except (Unparsed, RecursionError):
        return None
    return None if parser.tokens[parser.at] else Body(code, tuple(parser.mentions))


@lru_cache(maxsize=8192)
def parse_expression(text: str) -> tuple[Expression, tuple[tree.Mention, ...]] | None:
    """An initialiser or a default argument. None if it cannot be read."""
    parser = ExpressionParser(text, ())
    try:
        code = parser.expression()
    except (Unparsed, RecursionError):
        return None
    return None if parser.tokens[parser.at] else (code, tuple(parser.mentions))


class _Parser(ExpressionParser):
    def __init__(self, text: str, parameters: tuple[str, ...]) -> None:
        super().__init__(text, parameters)
        self._slots = len(parameters)

    def statement(self) -> Statement:
        while self.tokens[self.at] == "[":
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
        return self._scoped(lambda: self._statements_until("}", take=True))

    def _statements_until(self, *closers: str, take: bool = False) -> tree.Block:
        statements = []
        while self.tokens[self.at] not in closers:
            statements.append(self.statement())
        self.at += take
        return tree.Block(statements)

    def _declaration(self) -> Statement | None:
        tokens, start = self.tokens, self.at
        while tokens[start] in TYPE_PREFIXES and tokens[start] not in self.locals:
            start += 1
        prefixes = tokens[self.at : start]
        if tokens[start] in ("struct", "class", "enum"):
            self.at = start
            self._skip_type_definition()
            return self._declarators("", prefixes) if tokens[self.at] != ";" else tree.Block([])
        if tokens[start] in self.locals or (end := self.type_end(start)) is None:
            return None
        type_ = " ".join(tokens[start:end])
        while tokens[end] == "[" and "]" in tokens[end + 1 : end + 3]:  # `float[2] pair`
            end, type_ = tokens.index("]", end) + 1, ""
        while tokens[end] in TYPE_PREFIXES and is_name(tokens[end + 1]):
            end += 1
        if not is_name(tokens[end]):
            return None
        self.at = end
        return self._declarators(type_, prefixes)

    def _skip_type_definition(self) -> None:
        while self.tokens[self.at] != "{":
            if self.take() == ";":
                raise Unparsed
        start = self.at
        self.skip_brackets()
        if "(" in self.tokens[start : self.at]:  # its methods would go unseen
            raise Unparsed

    def _declarators(self, type_: str, prefixes: list[str]) -> Statement:
        declared: list[Statement] = [self._declarator(type_, prefixes)]
        while self.accept(","):
            declared.append(self._declarator(type_, prefixes))
        return declared[0] if len(declared) == 1 else tree.Block(declared)

    def _declarator(self, type_: str, prefixes: list[str]) -> tree.Declare:
        name, slot = self.take(), self._slots
        self._slots += 1
        lengths: list[Expression | None] = []
        while self.accept("["):
            lengths.append(None if self.tokens[self.at] == "]" else self.expression())
            self.expect("]")
        if self.accept(":"):  # a semantic, or in Slang the type
            self.at = self.type_end(self.at) or self.at
        start = self.at + 1
        self.types[slot], self.receiver = type_, (start, type_)
        initializer = self.assignment() if self.accept("=") else None
        if initializer and "const" in prefixes and (text := self.global_text(start)):
            self.constants[slot] = f"({text})"
        self.locals[name] = slot
        lasting = "static" in prefixes and "const" not in prefixes
        return tree.Declare(slot, type_, lengths, initializer, lasting)

    def _bracketed(self) -> Expression:
        self.expect("(")
        node = self.expression()
        self.expect(")")
        return node

    def _if(self) -> Statement:
        start = self.at
        condition = self._bracketed()
        text = self.global_text(start)
        then = self._arm(text, taken=True)
        otherwise = self._arm(text, taken=False) if self.accept("else") else None
        return tree.If(condition, then, otherwise)

    def _arm(self, condition: str | None, *, taken: bool) -> Statement:
        return self.under(condition, lambda: self._scoped(self.statement), taken=taken)

    def _for(self) -> Statement:
        return self._scoped(self._for_parts)

    def _for_parts(self) -> Statement:
        self.expect("(")
        first = self.statement()
        condition = None if self.tokens[self.at] == ";" else self.expression()
        self.expect(";")
        step = None if self.tokens[self.at] == ")" else self.expression()
        self.expect(")")
        return tree.Block([first, tree.Loop(condition, step, self.statement(), tests_first=True)])

    def _while(self) -> Statement:
        condition = self._bracketed()
        return tree.Loop(condition, None, self._scoped(self.statement), tests_first=True)

    def _do(self) -> Statement:
        body = self._scoped(self.statement)
        self.expect("while")
        return tree.Loop(self._bracketed(), None, body, tests_first=False)

    def _switch(self) -> Statement:
        return self._scoped(self._cases)

    def _cases(self) -> Statement:
        selector = self._bracketed()
        self.expect("{")
        cases: list[tuple[Expression | None, tree.Block]] = []
        while not self.accept("}"):
            label = None
            if not self.accept("default"):
                self.expect("case")
                label = self.assignment()
            self.expect(":")
            cases.append((label, self._statements_until("case", "default", "}")))
        return tree.Switch(selector, cases)

    def _jump(self) -> Statement:
        keyword = self.tokens[self.at - 1]
        self.receiver = self.at, tree.RETURNED
        value = None if self.tokens[self.at] == ";" else self.expression()
        self.expect(";")
        return tree.Jump(keyword, value)

    def _skip(self) -> Statement:
        self.at -= 1
        while not self.accept(";"):
            self.skip_brackets()
        return tree.Block([])


_KEYWORDS: dict[str, Callable[[_Parser], Statement]] = {
    "{": _Parser._block,
    "if": _Parser._if,
    "for": _Parser._for,
    "while": _Parser._while,
    "do": _Parser._do,
    "switch": _Parser._switch,
    **dict.fromkeys(("return", "break", "continue", "discard"), _Parser._jump),
    **dict.fromkeys((";", "typedef", "using", "precision", "_Static_assert"), _Parser._skip),
}
