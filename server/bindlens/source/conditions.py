"""The value of the expression in an `#if` or `#elif`."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from bindlens.expressions import tree
from bindlens.expressions.arithmetic import OPERATORS, TESTS, wrap
from bindlens.expressions.parser import Parser, Unparsed
from bindlens.expressions.tokens import is_name
from bindlens.source.expansion import Settings
from bindlens.source.tokens import Malformed, Token, excerpt


class Context(Protocol):
    def is_defined(self, name: str) -> bool: ...

    def value_of(self, name: str) -> int:
        """The value of a name that is left after macros are expanded."""

    def test(self, name: str, operand: Sequence[Token]) -> bool:
        """The answer to `__has_include(...)`, `__has_feature(...)` and the like."""


class _Value(NamedTuple):
    number: int
    unsigned: bool = False


def evaluate(tokens: Sequence[Token], context: Context, settings: Settings) -> bool:
    """Whether the condition holds. Raises `Malformed`."""
    condition = _Condition(tokens, context, settings)
    try:
        return condition.value(condition.whole(), live=True).number != 0
    except Unparsed as error:
        raise Malformed(str(error)) from None


class _Condition(Parser):
    def __init__(self, tokens: Sequence[Token], context: Context, settings: Settings) -> None:
        super().__init__([token.text for token in tokens], [token.start for token in tokens])
        self._written = tokens
        self._context = context
        self._settings = settings
        self._tests: dict[tree.Expression, tuple[str, Sequence[Token]]] = {}

    def word(self) -> tree.Expression:
        """A name becomes its number at once. A test waits, since it may be in a skipped operand."""
        if not is_name(self.tokens[self.at]):
            raise self.unexpected()
        name = self.take()
        if name == "defined":
            number = int(self._defined())
        elif self.tokens[start := self.at] == "(":
            self.skip_brackets()
            test = tree.Call(tree.Name(name), ())
            self._tests[test] = name, self._written[start + 1 : self.at - 1]
            return test
        else:
            number = self._context.value_of(name)
        return tree.Literal(str(number), number)

    def _defined(self) -> bool:
        bracketed = self.accept("(")
        if not is_name(name := self.take()):
            raise Malformed("gives `defined` no name")
        if bracketed:
            self.expect(")")
        return self._context.is_defined(name)

    def value(self, node: tree.Expression, live: bool) -> _Value:
        """An operand that is not `live`, like the right of `0 &&`, is read but cannot fail."""
        match node:
            case tree.Literal():
                return self._integer(node)
            case tree.Call() if node in self._tests:
                return _Value(int(live and self._context.test(*self._tests[node])))
            case tree.Unary(symbol, operand):
                return self._apply(symbol, [self.value(operand, live)], live)
            case tree.Binary():
                steps = node.chain()
                left = self.value(steps[0].left, live)
                for step in steps:
                    decided = step.operator == ("||" if left.number else "&&")
                    right = self.value(step.right, live and not decided)
                    left = self._apply(step.operator, [left, right], live)
                return left
            case tree.Conditional(condition, then, otherwise):
                holds = self.value(condition, live).number != 0
                yes, no = (
                    self.value(then, live and holds),
                    self.value(otherwise, live and not holds),
                )
                return self._wrap((yes if holds else no).number, yes.unsigned or no.unsigned)
        raise Malformed("has an operator that the preprocessor does not know")

    def _apply(self, symbol: str, operands: list[_Value], live: bool) -> _Value:
        key, shifts = (symbol, len(operands)), symbol in ("<<", ">>")
        if key not in OPERATORS:
            raise Malformed(f"has an unexpected {excerpt(symbol)}")
        unsigned = operands[0].unsigned or (operands[-1].unsigned and not shifts)
        numbers = [self._wrap(each.number, unsigned).number for each in operands]
        too_far = shifts and not 0 <= numbers[1] < self._settings.integer_bits
        if too_far or (symbol in ("/", "%") and numbers[1] == 0):
            if live:
                raise Malformed(f"shifts by {numbers[1]} bits" if shifts else "divides by zero")
            return _Value(0, unsigned)
        return self._wrap(OPERATORS[key](*numbers), unsigned and key not in TESTS)

    def _integer(self, literal: tree.Literal) -> _Value:
        text, number = literal.text, literal.value
        if not isinstance(number, int):
            raise Malformed(f"has an unexpected {excerpt(text)}")
        if text[0] == "'":
            return _Value(number)
        if not self._settings.plain_integers:
            return self._wrap(number, "u" in text.lower() or number >> 63 != 0)
        if not text.startswith("0x"):  # there is no octal or binary
            digits = text.rstrip("uUlL")
            number = int(digits) if digits.isdigit() else 0
        return self._wrap(number, unsigned=False)

    def _wrap(self, number: int, unsigned: bool) -> _Value:
        unsigned = unsigned or self._settings.unsigned_integers
        return _Value(wrap(number, self._settings.integer_bits, unsigned=unsigned), unsigned)
