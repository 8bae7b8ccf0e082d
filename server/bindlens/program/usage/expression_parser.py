"""Expressions, read without knowing which names are types."""

import re
from collections.abc import Callable
from typing import TypeVar

from bindlens.program.usage import tree
from bindlens.program.usage.tree import HEAPS, Expression, Form, Mention, Name


class Unparsed(Exception):
    """The text is half typed, or uses syntax that is not modelled."""


_TOKEN = re.compile(
    r"""[^\W\d]\w*|0[xX]\w+|(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+|\#INF)?\w*
    |"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])'|::|\+\+|--|&&|\|\||\^\^|<<=?|>>=?|[-+*/%&|^<>=!]=|\S""",
    re.VERBOSE,
)
_INTEGER = re.compile(r"(0[xX][0-9a-fA-F]{1,16}|0[0-7]{0,22}|[1-9]\d{0,19})[uUlLsS]*")
_FLOAT = re.compile(r"((?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)[fFhHlL]*")
_NUMERIC_TYPE = re.compile(r"(?:bool|u?int|half|float|double|dword|min1\d\w+?)[\dx]*(?:_t\d?)?")
_LEVELS = ("||", "^^", "&&", "|", "^", "&", "== !=", "< > <= >=", "<< >>", "+ -", "* / %")
_PRECEDENCE = {symbol: rank for rank, level in enumerate(_LEVELS, 1) for symbol in level.split()}
_ASSIGNMENTS = {f"{symbol}=": symbol for symbol in ("", "<<", ">>", *"+-*/%&|^")}
_NOT_IN_ARGUMENTS = frozenset({"", ";", "{", "}", "&&", "||", "?", "=", "."})
_LONGEST_ARGUMENTS = 64  # tokens; it keeps a run of comparisons linear
_LONGEST_CONDITION = 200  # characters
_T = TypeVar("_T")
_NESTS = {"(": 1, "[": 1, "{": 1, ")": -1, "]": -1, "}": -1}
_ANGLES = {"<": 1, ">": -1, ">>": -2}
_QUALIFIERS = """
    const static precise uniform volatile row_major column_major snorm unorm unsigned typename
    globallycoherent reordercoherent nointerpolation linear coherent restrict readonly writeonly
    nonuniformEXT highp mediump lowp
"""
TYPE_PREFIXES = frozenset(_QUALIFIERS.split())


def is_name(token: str) -> bool:
    return token.isidentifier()


class ExpressionParser:
    def __init__(self, text: str, parameters: tuple[str, ...]) -> None:
        self.tokens: list[str] = [*_TOKEN.findall(text), "", "", ""]
        self.at = 0
        self.locals = {name: slot for slot, name in enumerate(parameters)}
        self.types: dict[int, str] = {}  # of the locals
        self.constants: dict[int, str] = {}  # the text of each const local that reads no other
        self.receiver = -1, ""  # the token at which a value of a known type starts
        self.conditions: tuple[tuple[str, bool], ...] = ()
        self.mentions: dict[Mention, None] = {}

    def take(self) -> str:
        if not (token := self.tokens[self.at]):
            raise Unparsed
        self.at += 1
        return token

    def accept(self, token: str) -> bool:
        if found := self.tokens[self.at] == token:
            self.at += 1
        return found

    def expect(self, token: str) -> None:
        if not self.accept(token):
            raise Unparsed

    def skip_brackets(self) -> None:
        depth = _NESTS.get(self.take(), 0)
        while depth > 0:
            depth += _NESTS.get(self.take(), 0)

    def type_end(self, at: int) -> int | None:
        """Where a type that starts at this token would end."""
        tokens = self.tokens
        at += tokens[at] == "::"
        while is_name(tokens[at]):
            at += 1
            if tokens[at] == "<":
                at = self._arguments_end(at) or at
            if tokens[at] != "::":
                return at
            at += 1
        return None

    def global_text(self, start: int) -> str | None:
        """The tokens since `start`, if they can be written without naming a local."""
        words = []
        for token in self.tokens[start : self.at]:
            word = self.constants.get(self.locals[token]) if token in self.locals else token
            if word is None:
                return None
            words.append(word)
        text = " ".join(words)
        return text if len(text) <= _LONGEST_CONDITION else None

    def under(self, condition: str | None, read: Callable[[], _T], *, taken: bool) -> _T:
        outer = self.conditions
        if condition:
            self.conditions = (*outer, (condition, taken))
        node = read()
        self.conditions = outer
        return node

    def expression(self) -> Expression:
        node = self.assignment()
        while self.accept(","):
            node = tree.Binary(",", node, self.assignment())
        return node

    def assignment(self) -> Expression:
        start = self.at
        node = self._binary(1)
        token = self.tokens[self.at]
        if token == "?":
            text = self.global_text(start)
            self.at += 1
            then = self.under(text, self.expression, taken=True)
            self.expect(":")
            return tree.Conditional(node, then, self.under(text, self.assignment, taken=False))
        if token in _ASSIGNMENTS:
            self.at += 1
            if isinstance(node, tree.Local):
                self.receiver = self.at, self.types.get(node.slot, "")
            return tree.Assign(_ASSIGNMENTS[token], node, self.assignment())
        return node

    def _binary(self, lowest: int) -> Expression:
        node = self._unary()
        while (rank := _PRECEDENCE.get(self.tokens[self.at], 0)) >= lowest:
            node = tree.Binary(self.take(), node, self._binary(rank + 1))
        return node

    def _unary(self) -> Expression:
        token = self.tokens[self.at]
        if token in ("-", "+", "!", "~"):
            return tree.Unary(self.take(), self._unary())
        if token in ("++", "--"):
            return tree.Assign(self.take()[0], self._unary(), tree.Literal(1))
        if token == "(" and (type_ := self._cast()):
            self.receiver = self.at, type_
            return tree.Cast(type_, self._unary())
        node = self._primary()
        return self._postfix(
            self._mentioned(node) if isinstance(node, Name) and token != "(" else node
        )

    def _cast(self) -> str | None:
        tokens, start = self.tokens, self.at + 1
        while tokens[start] in TYPE_PREFIXES:
            start += 1
        if tokens[start] in self.locals or (end := self.type_end(start)) is None:
            return None
        while tokens[end] == "[" and tokens[end + 2] == "]":
            end += 3
        if tokens[end] != ")":
            return None
        after = tokens[end + 1]
        starts_operand = after[:1].isalnum() or after[:1] == "_" or after in ("(", "!", "~", "::")
        if not starts_operand and not _NUMERIC_TYPE.fullmatch(tokens[start]):
            return None
        self.at = end + 1
        return " ".join(tokens[start:end])

    def _primary(self) -> Expression:
        token = self.take()
        if token in self.locals and self.tokens[self.at] != "::":
            return tree.Local(self.locals[token])
        if token in ("true", "false"):
            return tree.Literal(token == "true")
        if token == "sizeof":
            self.skip_brackets()
            return tree.Literal(None)
        if is_name(token) or token == "::":
            self.at -= 1
            return self._name()
        if token == "(":
            node = self.expression()
            self.expect(")")
            return node
        if token == "{":
            return tree.Braces(self._list("}"))
        return _literal(token)

    def _name(self) -> Name:
        parts = [""] if self.accept("::") else []
        while True:
            self.accept("template")
            parts.append(self.take())
            arguments = self._template_arguments()
            if not self.accept("::"):
                return Name(parts[-1], tuple(parts[:-1]), arguments)

    def _template_arguments(self) -> str:
        start = self.at
        if self.tokens[start] != "<" or (end := self._arguments_end(start)) is None:
            return ""
        if self.tokens[end] not in ("(", "::"):
            return ""
        self.at = end
        return " ".join(self.tokens[start:end])

    def _arguments_end(self, start: int) -> int | None:
        angles = brackets = 0
        for at, token in enumerate(self.tokens[start : start + _LONGEST_ARGUMENTS], start):
            brackets += _NESTS.get(token, 0)
            if brackets < 0 or token in _NOT_IN_ARGUMENTS:
                break
            angles += 0 if brackets else _ANGLES.get(token, 0)
            if angles <= 0:
                return at + 1 if angles == 0 else None
        return None

    def _postfix(self, node: Expression) -> Expression:
        while True:
            token = self.tokens[self.at]
            if token == ".":
                node = self._member(node)
            elif token == "[":
                node = self._index(node)
            elif token == "(":
                self.at += 1
                node = tree.Call(node, self._list(")"))
            elif token in ("++", "--"):
                node = tree.Assign(self.take()[0], node, tree.Literal(1), postfix=True)
            else:
                return node

    def _mentioned(self, name: Name) -> Expression:
        """Read the call or the subscripts that follow a name, and note the mention."""
        if self.accept("("):
            arguments = self._list(")")
            self.mentions[Mention(name, Form.CALL, self.conditions, len(arguments))] = None
            return tree.Call(name, arguments)
        node: Expression = name
        subscripts = 0
        into = self.receiver[1] if name.name in HEAPS and self.receiver[0] == self.at - 1 else ""
        while self.tokens[self.at] == "[":
            node, subscripts = self._index(node), subscripts + 1
        member = self.tokens[self.at + 1] if self.tokens[self.at] == "." else None
        mention = Mention(name, Form.VARIABLE, self.conditions, 0, subscripts, member, into)
        self.mentions[mention] = None
        return node

    def _index(self, base: Expression) -> Expression:
        self.at += 1
        if self.accept("]"):  # GLSL's `float[](1, 2)`
            return base
        index = self.expression()
        self.expect("]")
        return tree.Index(base, index)

    def _member(self, base: Expression) -> Expression:
        self.at += 1
        name = self._name()
        if not is_name(name.name):
            raise Unparsed
        member = tree.Member(base, name.name)
        if not self.accept("("):
            self.mentions[Mention(Name(name.name), Form.FIELD, ())] = None
            return member
        arguments = self._list(")")
        self.mentions[Mention(name, Form.METHOD, self.conditions, len(arguments))] = None
        return tree.Call(member, arguments)

    def _list(self, closer: str) -> list[Expression]:
        items = []
        while not self.accept(closer):
            items.append(self.assignment())
            if self.tokens[self.at] != closer:
                self.expect(",")
        return items


def _literal(token: str) -> tree.Literal:
    if match := _INTEGER.fullmatch(token):
        digits = match[1]
        base = 16 if digits[1:2] in ("x", "X") else 8 if digits[0] == "0" else 10
        return tree.Literal(int(digits, base))
    if match := _FLOAT.fullmatch(token):
        return tree.Literal(float(match[1]))
    if len(token) > 1 and (token[0] in "\"'" or token.lstrip(".")[:1].isdigit()):
        return tree.Literal(None)
    raise Unparsed
