"""The integer arithmetic of `#if`."""

import operator
import re
from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol

from bindlens import limits
from bindlens.source.expansion import Settings
from bindlens.source.tokens import Malformed, Token, excerpt, is_name

_LEVELS = ("||", "&&", "|", "^", "&", "== !=", "< > <= >=", "<< >>", "+ -", "* / %")
_PRECEDENCE = {sign: level for level, signs in enumerate(_LEVELS) for sign in signs.split()}
_COMPARISONS: dict[str, Callable[[int, int], bool]] = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    ">": operator.gt,
    "<=": operator.le,
    ">=": operator.ge,
}
_ARITHMETIC: dict[str, Callable[[int, int], int]] = {
    "|": operator.or_,
    "^": operator.xor,
    "&": operator.and_,
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": lambda a, b: abs(a) // abs(b) * (-1 if (a < 0) != (b < 0) else 1),
    "%": lambda a, b: abs(a) % abs(b) * (-1 if a < 0 else 1),
    "<<": operator.lshift,
    ">>": operator.rshift,
}
_UNARY: dict[str, Callable[[int], int]] = {"+": operator.pos, "-": operator.neg, "~": operator.inv}
_INTEGER = re.compile(r"(0x[\da-f]{1,32}|0b[01]{1,128}|0[0-7]{0,64}|[1-9]\d{0,40})([ul]{0,3})")
_ESCAPES = {"n": 10, "t": 9, "r": 13, "0": 0, "\\": 92, "'": 39, '"': 34}


class Context(Protocol):
    def is_defined(self, name: str) -> bool: ...

    def value_of(self, name: str) -> int:
        """Of a name that is left after expansion."""

    def test(self, name: str, operand: Sequence[Token]) -> bool:
        """The answer to `__has_include(...)`, `__has_feature(...)` and the like."""


class _Value(NamedTuple):
    number: int
    unsigned: bool = False


def evaluate(tokens: Sequence[Token], context: Context, settings: Settings) -> bool:
    """Raises `Malformed`."""
    return _Evaluator(tokens, context, settings).all()


class _Evaluator:
    """Operands that are not `live`, like the right of `0 &&`, are read but cannot fail."""

    def __init__(self, tokens: Sequence[Token], context: Context, settings: Settings) -> None:
        self._pending = list(reversed(tokens))
        self._context = context
        self._bits = settings.integer_bits
        self._plain = settings.plain_integers
        self._depth = 0

    def all(self) -> bool:
        value = self._conditional(live=True)
        if self._pending:
            raise Malformed(f"has an unexpected {excerpt(self._peek())}")
        return value.number != 0

    def _peek(self) -> str:
        return self._pending[-1].text if self._pending else ""

    def _next(self) -> Token:
        if not self._pending:
            raise Malformed("is incomplete")
        return self._pending.pop()

    def _accept(self, text: str) -> bool:
        return self._peek() == text and bool(self._pending.pop())

    def _expect(self, text: str) -> None:
        if not self._accept(text):
            raise Malformed(f"lacks a `{text}`")

    def _nest(self, levels: int) -> None:
        self._depth += levels
        if self._depth > limits.NESTING:
            raise Malformed(f"is nested more than {limits.NESTING} deep")

    def _wrap(self, number: int, unsigned: bool) -> _Value:
        number &= (1 << self._bits) - 1
        if not unsigned and number >> (self._bits - 1):
            number -= 1 << self._bits
        return _Value(number, unsigned)

    def _conditional(self, live: bool) -> _Value:
        self._nest(1)
        value = self._binary(0, live)
        if self._accept("?"):
            chosen = value.number != 0
            yes = self._conditional(live and chosen)
            self._expect(":")
            no = self._conditional(live and not chosen)
            value = self._wrap((yes if chosen else no).number, yes.unsigned or no.unsigned)
        self._nest(-1)
        return value

    def _binary(self, lowest: int, live: bool) -> _Value:
        left = self._unary(live)
        while (level := _PRECEDENCE.get(self._peek(), -1)) >= lowest:
            sign = self._next().text
            decided = sign == ("||" if left.number else "&&")
            self._nest(1)
            right = self._binary(level + 1, live and not decided)
            self._nest(-1)
            if sign in ("&&", "||"):
                left = _Value(int((left if decided else right).number != 0))
            else:
                left = self._apply(sign, left, right, live)
        return left

    def _apply(self, sign: str, left: _Value, right: _Value, live: bool) -> _Value:
        shifts = sign in ("<<", ">>")
        unsigned = left.unsigned or (right.unsigned and not shifts)
        a, b = self._wrap(left.number, unsigned).number, self._wrap(right.number, unsigned).number
        if sign in _COMPARISONS:
            return _Value(int(_COMPARISONS[sign](a, b)))
        if (shifts and not 0 <= b < self._bits) or (sign in ("/", "%") and b == 0):
            if live:
                raise Malformed(f"shifts by {b} bits" if shifts else "divides by zero")
            return _Value(0, unsigned)
        return self._wrap(_ARITHMETIC[sign](a, b), unsigned)

    def _unary(self, live: bool) -> _Value:
        signs = []
        while self._peek() in _UNARY or self._peek() == "!":
            signs.append(self._next().text)
        value = self._primary(live)
        for sign in reversed(signs):
            if sign == "!":
                value = _Value(int(not value.number))
            else:
                value = self._wrap(_UNARY[sign](value.number), value.unsigned)
        return value

    def _primary(self, live: bool) -> _Value:
        text = self._next().text
        if text == "(":
            value = self._conditional(live)
            self._expect(")")
            return value
        if text == "defined":
            return _Value(int(self._defined()))
        if not is_name(text):
            return self._literal(text)
        if self._accept("("):
            operand = self._operand()
            return _Value(int(live and self._context.test(text, operand)))
        return _Value(self._context.value_of(text))

    def _defined(self) -> bool:
        bracketed = self._accept("(")
        name = self._next().text
        if not is_name(name):
            raise Malformed("gives `defined` no name")
        if bracketed:
            self._expect(")")
        return self._context.is_defined(name)

    def _operand(self) -> list[Token]:
        tokens, depth = [], 0
        while depth or not self._accept(")"):
            tokens.append(self._next())
            depth += (tokens[-1].text == "(") - (tokens[-1].text == ")")
        return tokens

    def _literal(self, text: str) -> _Value:
        if match := _INTEGER.fullmatch(text.lower()):
            digits, suffix = match.groups()
            if self._plain:
                number = int(digits) if digits.isdigit() else int(digits, 0) * text.startswith("0x")
                return self._wrap(number, unsigned=False)
            number = int(digits, 8 if digits.isdigit() and digits[0] == "0" else 0)
            return self._wrap(number, "u" in suffix or number >> 63 != 0)
        if len(text) == 3 and text[0] == "'":
            return _Value(ord(text[1]))
        if len(text) == 4 and text.startswith("'\\") and text[2] in _ESCAPES:
            return _Value(_ESCAPES[text[2]])
        raise Malformed(f"has an unexpected {excerpt(text)}")
