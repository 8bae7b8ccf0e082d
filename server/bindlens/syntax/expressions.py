"""A parser for what the grammar leaves as text: constant expressions, types and attributes."""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple, TypeAlias

from bindlens import limits
from bindlens.syntax.records import Fragment


@dataclass(frozen=True, slots=True)
class Literal:
    text: str  # a number, or adjacent strings with their quotes


@dataclass(frozen=True, slots=True)
class Name:
    """`name`, `owner::name` or `owner.name`, perhaps with generic arguments."""

    name: str
    start: int
    owner: "Expression | None" = None
    arguments: "tuple[Expression, ...] | None" = None


@dataclass(frozen=True, slots=True)
class Call:
    callee: "Expression"
    arguments: "tuple[Expression, ...]"


@dataclass(frozen=True, slots=True)
class Operation:
    """Also `?:`, `[]`, `{}`, a pointer's postfix `*`, and a type's modifier such as `unsigned`."""

    operator: str
    operands: "tuple[Expression, ...]"


Expression: TypeAlias = Literal | Name | Call | Operation


class GenericParameter(NamedTuple):
    name: str
    default: str | None
    pack: bool


_LEVELS = ("=", "?", "||", "&&", "|", "^", "&", "== !=", "< > <= >=", "<< >>", "+ -", "* / %")
_PRECEDENCE = {
    operator: level for level, operators in enumerate(_LEVELS, 1) for operator in operators.split()
}
_UNARY = max(_PRECEDENCE.values()) + 1
_TYPE_MODIFIERS = frozenset(
    {"const", "unsigned", "signed", "row_major", "column_major", "unorm", "snorm", "typename"}
    | {"no_diff", "struct", "dyn", "some", "precise", "globallycoherent", "long"}
)
# `>` is always one token, so that `A<B<C>>` closes twice.
_TOKENS = re.compile(
    r"""(?:"(?:[^"\\]|\\.)*+"\s*+)++|\.?\d(?:[eEpP][-+]|[\w.])*+|[\w$]++|::|<<|[<=!]=|&&|\|\||\S"""
)
_MOST_TOKENS = 20_000


class _Mismatch(Exception):
    pass


@lru_cache(maxsize=8192)
def parse(text: str) -> Expression | None:
    """None if the text is not an expression of the kind that a layout can depend on."""
    if text.isidentifier():
        return Name(text, 0)
    try:
        return _Parser(text).whole()
    except _Mismatch:
        return None


def split_arguments(text: str) -> list[Fragment]:
    """The parts of a text between commas that are outside all brackets."""
    parts, depth, start = [], 0, 0
    for token in _TOKENS.finditer(text + ","):
        depth += (token[0] in ("(", "[", "{", "<")) - (token[0] in (")", "]", "}", ">"))
        if token[0] == "," and (depth <= 0 or token.start() == len(text)):
            part = text[start : token.start()].lstrip()
            parts.append(Fragment(part.rstrip(), token.start() - len(part)))
            start = token.end()
    return [part for part in parts if part.text]


@lru_cache(maxsize=1024)
def generic_parameters(text: str) -> tuple[GenericParameter, ...]:
    """Of `<T : IShape = Box, let N : int, typename U, uint M = 2>`."""
    found = []
    for part in split_arguments(text.strip()[1:-1]):
        declared, _, default = part.text.partition("=")
        words = re.findall(r"\w+|\.\.\.", re.split(r"(?<!:):(?!:)", declared)[0]) or [""]
        pack = "each" in words or "..." in words
        found.append(GenericParameter(words[-1], default.strip() or None, pack))
    return tuple(found)


class _Parser:
    def __init__(self, text: str) -> None:
        self._tokens: list[Fragment] = []
        for token in _TOKENS.finditer(text):
            self._tokens.append(Fragment(token[0].rstrip(), token.start()))
            if len(self._tokens) > _MOST_TOKENS:
                raise _Mismatch
        self._tokens += [Fragment("", len(text))] * 2
        self._at = self._depth = 0
        self._not_generic: set[int] = set()  # so that nested `<` are tried once each

    def whole(self) -> Expression:
        expression = self._expression()
        self._expect("")
        return expression

    def _peek(self, ahead: int = 0) -> str:
        return self._tokens[min(self._at + ahead, len(self._tokens) - 1)].text

    def _take(self, text: str) -> bool:
        found = self._peek() == text
        self._at += found
        return found

    def _expect(self, text: str) -> None:
        if not self._take(text):
            raise _Mismatch

    def _operator(self, in_angles: bool) -> tuple[str, int]:
        """The binary operator that comes next, and its length in tokens."""
        operator = self._peek()
        if operator != ">":
            return operator, 1
        if in_angles:
            return "", 0
        following = self._tokens[self._at + 1]
        if following.text in (">", "=") and following.start == self._tokens[self._at].end:
            return operator + following.text, 2
        return operator, 1

    def _expression(self, least: int = 1, in_angles: bool = False) -> Expression:
        depth = self._depth
        self._deeper()
        left = self._operand(in_angles)
        while _PRECEDENCE.get((found := self._operator(in_angles))[0], 0) >= least:
            operator, level = found[0], _PRECEDENCE[found[0]]
            self._at += found[1]
            self._deeper()
            if operator == "?":
                chosen = self._expression()
                self._expect(":")
                left = Operation("?", (left, chosen, self._expression(level, in_angles)))
            else:
                left = Operation(operator, (left, self._expression(level + 1, in_angles)))
        self._depth = depth
        return left

    def _deeper(self) -> None:
        self._depth += 1
        if self._depth > limits.NESTING:
            raise _Mismatch

    def _operand(self, in_angles: bool) -> Expression:
        token = self._peek()
        if token in ("-", "+", "!", "~") or (token in _TYPE_MODIFIERS and _is_word(self._peek(1))):
            self._at += 1
            return Operation(token, (self._expression(_UNARY, in_angles),))
        if self._take("{"):
            return Operation("{}", self._list("}"))
        if self._take("("):
            inner = self._expression()
            self._expect(")")
            if isinstance(inner, Name | Operation) and _starts_operand(self._peek()):
                return Call(inner, (self._expression(_UNARY, in_angles),))  # a cast
            return self._postfix(inner)
        if token[:1] == '"' or token.lstrip(".")[:1].isdigit():
            self._at += 1
            return Literal(token)
        return self._postfix(self._name(Name("", 0) if self._take("::") else None))

    def _name(self, owner: Expression | None) -> Name:
        if self._peek() == "template":
            self._at += 1
        if not _is_word(self._peek()):
            raise _Mismatch
        name, start = self._tokens[self._at]
        self._at += 1
        at, depth = self._at, self._depth
        if at not in self._not_generic and self._take("<"):
            try:
                arguments = self._list(">")
                if not _starts_operand(self._peek()) or self._peek() == "(":
                    return Name(name, start, owner, arguments)
            except _Mismatch:
                pass
            self._not_generic.add(at)
            self._at, self._depth = at, depth
        return Name(name, start, owner)

    def _postfix(self, operand: Expression) -> Expression:
        while True:
            if self._take(".") or self._take("::"):
                operand = self._name(operand)
            elif self._take("("):
                operand = Call(operand, self._list(")"))
            elif self._take("["):
                operand = Operation("[]", (operand, *self._list("]")))
            elif self._peek() == "*" and self._peek(1) in ("", ",", ">", ")", "*", "["):
                self._at += 1
                operand = Operation("*", (operand,))
            else:
                return operand
            self._deeper()

    def _list(self, closer: str) -> tuple[Expression, ...]:
        items = []
        while not self._take(closer):
            items.append(self._expression(in_angles=closer == ">"))
            if self._peek() != closer:
                self._expect(",")
        return tuple(items)


def _is_word(token: str) -> bool:
    return token[:1].isalpha() or token[:1] in ("_", "$")


def _starts_operand(token: str) -> bool:
    return _is_word(token) or token[:1].isdigit() or token in ("(", "~", "!")
