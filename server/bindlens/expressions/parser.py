"""The expression parser of HLSL, Slang, GLSL and `#if`. It does not know which names are types."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from bindlens import limits
from bindlens.expressions import tree
from bindlens.expressions.arithmetic import literal
from bindlens.expressions.tokens import is_name, split
from bindlens.expressions.tree import Expression, Literal, Local, Member, Name

_LEVELS = (  # from the loosest to the tightest
    ",",
    "? = += -= *= /= %= &= |= ^= <<= >>=",
    *("||", "^^", "&&", "|", "^", "&", "== !=", "< > <= >=", "<< >>", "+ -", "* / %"),
)
_PRECEDENCE = {symbol: rank for rank, level in enumerate(_LEVELS, 1) for symbol in level.split()}
ASSIGNMENT, _UNARY = _PRECEDENCE["="], len(_LEVELS) + 1
_SIGNS = frozenset({"-", "+", "!", "~"})
_STEPS = frozenset({"++", "--"})
_POSTFIX = frozenset({".", "::", "(", "[", "*", *_STEPS})
_AFTER_POINTER = frozenset({"", ",", ">", ">>", ")", "*", "["})
_IN_NO_TYPE = frozenset({"&&", "||", "?", "=", "."})
_CHANGE_TYPE = frozenset({"unsigned", "row_major", "column_major"})
_LEAVE_TYPE = """
    const static precise uniform volatile signed long snorm unorm typename struct no_diff dyn some
    globallycoherent reordercoherent nointerpolation linear coherent restrict readonly writeonly
    nonuniformEXT highp mediump lowp
"""
TYPE_MODIFIERS = _CHANGE_TYPE.union(_LEAVE_TYPE.split())
_NUMERIC_TYPE = re.compile(r"(?:bool|u?int|half|float|double|dword|min1\d\w+?)[\dx]*(?:_t\d?)?")
_TRUTHS = {"true": Literal("true", value=True), "false": Literal("false", value=False)}
_ONE = Literal("1", 1)
_MOST_TOKENS = 20_000  # of a constant or a type


class Unparsed(Exception):
    """The text is half typed, or uses syntax that is not modelled.

    The message completes "..., which".
    """


def parse(text: str) -> Expression | None:
    """A constant or a type, or None if the text is not one expression."""
    if text.isidentifier():
        return _TRUTHS.get(text) or Name(text)
    tokens, starts = split(text, _MOST_TOKENS + 1)
    try:
        return Parser(tokens, starts).whole() if len(tokens) <= _MOST_TOKENS else None
    except Unparsed:
        return None


class _Angles(NamedTuple):
    """A `<` that some `>` would close."""

    close: int  # the index of that token
    like_a_type: bool  # nothing between the two suggests a pair of comparisons


class Parser:
    """Precedence climbing over a list of tokens. Its methods raise `Unparsed`."""

    deepest = limits.NESTING

    def __init__(self, tokens: Sequence[str], starts: Sequence[int]) -> None:
        self.tokens = [*tokens, "", ""]  # so that looking ahead needs no test
        self.at = 0
        self.locals: dict[str, Local] = {}  # the variables in scope, which are never types
        self._starts = starts
        self._depth = 0
        self._angles: dict[int, _Angles | None] = {}  # for each `<` that has been looked at
        self._close = -1  # the `>` of the generic arguments that are being read

    def whole(self) -> Expression:
        node = self.expression()
        self.expect_end()
        return node

    def take(self) -> str:
        if not (token := self.tokens[self.at]):
            raise self.unexpected()
        self.at += 1
        return token

    def accept(self, token: str) -> bool:
        if found := self.tokens[self.at] == token:
            self.at += 1
        return found

    def expect(self, token: str) -> None:
        if not self.accept(token):
            raise Unparsed(f"lacks a `{token}`")

    def expect_end(self) -> None:
        if self.tokens[self.at]:
            raise self.unexpected()

    def unexpected(self) -> Unparsed:
        token = self.tokens[self.at]
        return Unparsed(f"has an unexpected `{token[:40]}`" if token else "is incomplete")

    def skip_brackets(self) -> None:
        """Pass one token, and if it opens a bracket, everything up to the end of that."""
        depth = 0
        while True:
            token = self.take()
            depth += (token in ("(", "[", "{")) - (token in (")", "]", "}"))
            if depth <= 0:
                return

    def expression(self, loosest: int = 1) -> Expression:
        """An operand with all the operators that bind at least as tightly as `loosest`."""
        depth, tokens = self._depth, self.tokens
        self._nest()
        node = self._operand()
        while (rank := _PRECEDENCE.get(tokens[self.at], 0)) >= loosest and self.at != self._close:
            symbol = tokens[self.at]
            self.at += 1
            if rank != ASSIGNMENT:
                node = tree.Binary(symbol, node, self.expression(rank + 1))
            elif symbol == "?":
                then = self.expression()
                self.expect(":")
                node = tree.Conditional(node, then, self.expression(rank))
            else:
                node = tree.Assign(symbol[:-1], node, self.expression(rank))
        self._depth = depth
        return node

    def _nest(self) -> None:
        self._depth += 1
        if self._depth > self.deepest:
            raise Unparsed(f"is nested more than {self.deepest} deep")

    def _operand(self) -> Expression:
        tokens = self.tokens
        token = tokens[self.at]
        node: Expression
        if token in self.locals and tokens[self.at + 1] != "::":
            self.at += 1
            node = self.locals[token]
        elif token in _SIGNS or (token in TYPE_MODIFIERS and is_name(tokens[self.at + 1])):
            self.at += 1
            node = self.expression(_UNARY)
            return tree.Unary(token, node) if token in _SIGNS or token in _CHANGE_TYPE else node
        elif is_name(token) or token == "::":
            node = self.word()
        elif self.accept("("):
            node = self.expression()
            self.expect(")")
            if _is_cast(node, tokens[self.at]):
                return tree.Cast(node, self.expression(_UNARY))
        elif token in _STEPS:
            return tree.Assign(self.take()[0], self.expression(_UNARY), _ONE)
        elif self.accept("{"):
            return tree.Braces(self._list("}"))
        else:
            node = self._literal()
        return self._postfix(node) if tokens[self.at] in _POSTFIX else node

    def word(self) -> Expression:
        """An operand that starts with a name."""
        if self.tokens[self.at] in _TRUTHS:
            return _TRUTHS[self.take()]
        return self._name(Name, Name("") if self.accept("::") else None)

    def type_name(self) -> Name:
        """A qualified name in a place where `<` cannot be a comparison."""
        depth = self._depth
        name = self._name(Name, Name("") if self.accept("::") else None, is_type=True)
        while self.tokens[self.at] in ("::", "."):
            self._nest()
            name = self._name(Member if self.take() == "." else Name, name, is_type=True)
        self._depth = depth
        return name

    def type_at(self, at: int) -> Name:
        """Start afresh at some token, and read a `type_name`."""
        self.at, self._depth, self._close = at, 0, -1
        return self.type_name()

    def _literal(self) -> Expression:
        token = self.tokens[self.at]
        if not _is_literal(token):
            raise self.unexpected()
        start = self.at
        self.at += 1
        if token[-1] == '"':
            while self.tokens[self.at].endswith('"'):
                self.at += 1
            return Literal(" ".join(self.tokens[start : self.at]), None)
        if self.accept("#"):  # `1.#INF`
            return Literal(f"{token}#{self.take()}", None)
        value = literal(token)
        number, _, swizzle = token.rpartition(".")
        if value is None and number and swizzle.isidentifier():  # `0.xxx` is a single token
            return Member(swizzle, Literal(number, literal(number)), None, self._starts[start])
        return Literal(token, value)

    def _postfix(self, node: Expression) -> Expression:
        tokens = self.tokens
        while (token := tokens[self.at]) in _POSTFIX:
            if token == "*" and tokens[self.at + 1] not in _AFTER_POINTER:
                break
            self.at += 1
            self._nest()
            if token in (".", "::"):
                is_member = token == "." or type(node) is not Name
                node = self._name(Member if is_member else Name, node)
            elif token == "(":
                node = tree.Call(node, self._list(")"))
            elif token == "[":
                node = tree.Index(node, None if tokens[self.at] == "]" else self.expression())
                self.expect("]")
            elif token == "*":
                node = tree.Unary(token, node)
            else:
                node = tree.Assign(token[0], node, _ONE, postfix=True)
        return node

    def _list(self, closer: str) -> tuple[Expression, ...]:
        tokens, items = self.tokens, []
        while tokens[self.at] != closer:
            items.append(self.expression(ASSIGNMENT))
            if tokens[self.at] != closer:
                self.expect(",")
        self.at += 1
        return tuple(items)

    def _name(self, kind: type[Name], owner: Expression | None, *, is_type: bool = False) -> Name:
        at = self.at + (self.tokens[self.at] == "template")
        if not is_name(name := self.tokens[at]):
            raise self.unexpected()
        self.at = at + 1
        arguments = self._generic_arguments(is_type) if self.tokens[at + 1] == "<" else None
        return kind(name, owner, arguments, self._starts[at])

    def _generic_arguments(self, is_type: bool) -> tuple[Expression, ...] | None:
        """None if the `<` that comes next is a comparison. What follows its `>` decides."""
        if self.at not in self._angles:
            self._match_angles()
        if (angles := self._angles[self.at]) is None:
            return None
        outer, following = self._close, self.tokens[angles.close + 1]
        if not is_type and angles.close != outer:
            is_ambiguous = following in ("(", "::")
            if not angles.like_a_type if is_ambiguous else _starts_operand(following):
                return None
        self.at += 1
        self._close, items = angles.close, []
        while self.at != angles.close:
            items.append(self.expression(ASSIGNMENT))
            if self.at != angles.close:
                self.expect(",")
        self._close = outer
        if angles.close != outer:  # a `>>` closes two lists, and the outer one takes it
            self.at += 1
        return tuple(items)

    def _match_angles(self) -> None:
        """Pair the next `<`, and every one within it, so that no token is scanned twice."""
        tokens, unlike_types = self.tokens, set[int]()
        levels: list[list[int]] = [[]]  # the open `<` within each open bracket
        for at in range(self.at, len(tokens)):
            token, opened = tokens[at], levels[-1]
            if token == "<" and is_name(tokens[at - 1]):
                opened.append(at)
                self._angles[at] = None
            elif token in (">", ">>") and len(opened) >= len(token):
                closed = [opened.pop() for _ in token]
                self._angles |= dict.fromkeys(closed, _Angles(at, closed[-1] not in unlike_types))
            elif token in ("(", "["):
                levels.append([])
            elif token in (")", "]"):
                levels.pop()
            elif token in _IN_NO_TYPE:
                unlike_types.update(opened[-self.deepest :])
            if not levels or not levels[0] or token in (";", "{", "}"):
                return


def _is_literal(token: str) -> bool:
    return (len(token) > 1 and token[-1] in "\"'") or token.lstrip(".")[:1].isdigit()


def _starts_operand(token: str) -> bool:
    return is_name(token) or _is_literal(token) or token in _SIGNS or token in _STEPS


def _is_cast(inner: Expression, following: str) -> bool:
    """`(T)x` is a cast, and so is `(int)-x`, but `(T)-x` is a subtraction."""
    while isinstance(inner, tree.Index | tree.Unary | Member):
        if isinstance(inner, tree.Unary) and inner.operator in _SIGNS:
            return False
        inner = inner.children()[0]  # type: ignore[assignment]
    if not isinstance(inner, Name):
        return False
    if following in ("-", "+", *_STEPS):
        return _NUMERIC_TYPE.fullmatch(inner.name) is not None
    return following in ("(", "::") or _starts_operand(following)
