"""Macro expansion as the C standard gives it, for one use or one directive at a time."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate

from bindlens import limits
from bindlens.source.definitions import Definition, Kind, Operand
from bindlens.source.reuse import Assumptions, VersionCache
from bindlens.source.tokens import (
    TOO_MANY_TOKENS,
    Malformed,
    Token,
    TooLarge,
    spellings,
    stringized,
    tokenize,
)

_CHARACTERS_PER_TOKEN = limits.EXPANDED_CHARACTERS // limits.MACRO_TOKENS  # long ones cost more
_STEP_COST = 2  # tokens charged for each use and each substitution, even an empty one

Compute = Callable[[str], str]  # gives the text of `__LINE__` and the like


@dataclass(frozen=True, eq=False)
class MacroUse:
    """What a macro use or a directive expands to. It can be reused wherever that text moves to."""

    text: str
    tokens: Sequence[Token]
    assumptions: Assumptions
    cost: int  # in tokens
    pragmas: Sequence[str]
    wants: str  # "(" if it ends in a macro that could take arguments, ")" if it ends among them
    error: Malformed | TooLarge | None
    computed: bool  # it used `__LINE__` or the like, so it holds only here

    @cached_property
    def token_ends(self) -> list[int]:
        """The offset in `text` at which each token ends."""
        return list(accumulate(map(len, spellings(self.tokens))))


UseCache = VersionCache[tuple[str, bool, bool], MacroUse]


class Expander:
    """Expands text with the current content of `definitions`."""

    def __init__(
        self, definitions: Mapping[str, Definition], cache: UseCache, expand_before_paste: bool
    ) -> None:
        self.definitions = definitions
        self.expand_before_paste = expand_before_paste
        self._cache = cache

    def expand(self, text: str, compute: Compute, condition: bool = False) -> MacroUse:
        """In a `condition`, the operands of `defined` and of tests are left as they are."""
        key = (text, condition, self.expand_before_paste)
        for use in self._cache.variants(key):
            if use.assumptions.hold(self.definitions):
                return use
        use = _MacroExpansion(self, compute, condition).use(text)
        return use if use.computed else self._cache.add(key, use)


class _Unclosed(Malformed):
    pass


class _Input:
    """Tokens still to be read, and the macros whose expansions they belong to."""

    def __init__(self, tokens: Sequence[Token], active: set[str]) -> None:
        self.pending = list(reversed(tokens))
        self._active = active
        self._open: list[tuple[int, str]] = []  # how many tokens follow each expansion

    def push(self, macro: str, tokens: Sequence[Token]) -> None:
        self._open.append((len(self.pending), macro))
        self._active.add(macro)
        self.pending += reversed(tokens)

    def next(self) -> Token:
        self.leave_finished()
        token = self.pending.pop()
        return token._replace(frozen=True) if token.text in self._active else token

    def leave_finished(self) -> None:
        while self._open and self._open[-1][0] >= len(self.pending):
            self._active.remove(self._open.pop()[1])

    def at(self, text: str) -> bool:
        return bool(self.pending) and self.pending[-1].text == text


class _MacroExpansion:
    def __init__(self, expander: Expander, compute: Compute, condition: bool) -> None:
        self._definitions = expander.definitions
        self._expand_before_paste = expander.expand_before_paste
        self._compute = compute
        self._condition = condition
        self._active: set[str] = set()
        self._seen: set[str] = set()
        self._pragmas: list[str] = []
        self._cost = 0
        self._depth = 0
        self._wants = ""
        self._computed = False

    def use(self, text: str) -> MacroUse:
        error = None
        try:
            written = tokenize(text)
            self._charge(len(written) + _STEP_COST)
            tokens = self._expand(written)
            self._charge_characters(tokens)
        except (Malformed, TooLarge) as raised:
            tokens, error = [], raised.with_traceback(None)
            self._wants = ")" if isinstance(error, _Unclosed) and self._depth == 0 else ""
        return MacroUse(
            "".join(spellings(tokens)),
            tokens,
            Assumptions.about(self._seen, self._definitions),
            self._cost,
            self._pragmas,
            self._wants,
            error,
            self._computed,
        )

    def _charge(self, tokens: int) -> None:
        self._cost += tokens
        if self._cost > limits.MACRO_TOKENS:
            raise TooLarge(TOO_MANY_TOKENS)

    def _charge_characters(self, tokens: Sequence[Token]) -> None:
        size = sum([len(token.text) + len(token.space) for token in tokens])
        self._charge(size // _CHARACTERS_PER_TOKEN)

    def _expand(self, tokens: Sequence[Token]) -> list[Token]:
        source = _Input(tokens, self._active)
        output: list[Token] = []
        while source.pending:
            token = source.next()
            self._seen.add(token.text)
            definition = self._definitions.get(token.text)
            if definition is None or token.frozen:
                output.append(token)
                if self._condition and token.text == "defined":
                    output += _operand_of_defined(source)
            elif definition.kind is Kind.TEST:
                output.append(token)
                if self._condition:
                    output += _operand_of_test(source)
            elif definition.parameters is None or source.at("("):
                self._replace(token, definition, source)
            else:
                output.append(token)
                if self._depth == 0 and not source.pending:
                    self._wants = "("
        source.leave_finished()
        return output

    def _replace(self, name: Token, definition: Definition, source: _Input) -> None:
        arguments = [] if definition.parameters is None else _arguments(definition, source)
        if definition.kind is Kind.COMPUTED:
            self._computed = True
            tokens = [name._replace(text=self._compute(name.text))]
        elif definition.kind is Kind.PRAGMA:
            self._pragmas.append(_unquoted(self._expand_argument(arguments[0])))
            tokens = []
        else:
            tokens = self._substitute(definition.body, _Call(definition, arguments, {}))
        self._charge(_STEP_COST)
        if tokens:
            tokens[0] = tokens[0].after(name.space)
        elif source.pending:
            source.pending[-1] = source.pending[-1].after(source.pending[-1].space or name.space)
        source.push(definition.name, tokens)

    def _expand_argument(self, tokens: list[Token]) -> list[Token]:
        self._depth += 1
        if self._depth > limits.NESTING:
            raise TooLarge(f"macro calls nested more than {limits.NESTING} deep")
        self._charge(len(tokens))
        expanded = self._expand(tokens)
        self._depth -= 1
        return expanded

    def _substitute(self, body: Sequence[Operand], call: "_Call") -> list[Token]:
        output: list[Token] = []
        joinable = False  # what stands left of `##` is not empty
        self._charge(len(body))
        for operand in body:
            tokens = self._value(operand, call)
            if operand.joins_left and joinable and call.follows_comma(operand, output):
                # GNU's `, ## __VA_ARGS__` pastes nothing, and drops the comma if none are given.
                output[-1:] = [output[-1], *tokens] if tokens else []
            elif operand.joins_left and joinable and tokens:
                output[-1:] = *self._paste(output[-1], tokens[0], operand.token), *tokens[1:]
            elif tokens:
                output += tokens[0].after(operand.token.space), *tokens[1:]
            joinable = bool(output) and (bool(tokens) or (joinable and operand.joins_left))
        return output

    def _value(self, operand: Operand, call: "_Call") -> list[Token]:
        pasted = (operand.joins_left or operand.joins_right) and not self._expand_before_paste
        if operand.optional is not None:
            given = self._expanded(len(call.arguments) - 1, call)
            tokens = self._substitute(operand.optional, call) if given else []
        elif operand.parameter is None:
            return [operand.token]
        elif operand.stringized or pasted:
            tokens = call.arguments[operand.parameter]
        else:
            tokens = self._expanded(operand.parameter, call)
        self._charge(len(tokens))
        if operand.stringized:
            self._charge_characters(tokens)
            return [operand.token._replace(text=stringized(tokens))]
        return tokens

    def _expanded(self, parameter: int, call: "_Call") -> list[Token]:
        if parameter not in call.expanded:
            call.expanded[parameter] = self._expand_argument(call.arguments[parameter])
        return call.expanded[parameter]

    def _paste(self, left: Token, right: Token, site: Token) -> list[Token]:
        """Text that is not one token stays several, as it does in shader compilers."""
        self._charge_characters((left, right))
        start = min(left.start, site.start) if left.macro == site.macro else site.start
        tokens = tokenize(left.text + right.text)
        joined = [Token(token.text, "", site.macro, start, site.end) for token in tokens]
        return [joined[0].after(left.space), *joined[1:]]


@dataclass(frozen=True, slots=True)
class _Call:
    definition: Definition
    arguments: list[list[Token]]
    expanded: dict[int, list[Token]]

    def follows_comma(self, operand: Operand, output: list[Token]) -> bool:
        """Whether this operand is the variable arguments, and a comma precedes it."""
        is_last = operand.parameter == len(self.arguments) - 1
        return self.definition.variadic and is_last and output[-1].text == ","


def _arguments(definition: Definition, source: _Input) -> list[list[Token]]:
    count = len(definition.parameters or ())
    arguments: list[list[Token]] = [[]]
    source.next()
    depth = 0
    while source.pending:
        token = source.next()
        depth += (token.text == "(") - (token.text == ")")
        if depth < 0:
            break
        if (
            token.text == ","
            and depth == 0
            and not (definition.variadic and len(arguments) == count)
        ):
            arguments.append([])
        else:
            arguments[-1].append(token)
    else:
        raise _Unclosed("has no closing `)`")
    if definition.variadic and len(arguments) == count - 1:
        arguments.append([])
    if len(arguments) != count and (count or arguments != [[]]):
        raise Malformed(f"gives `{definition.name}` {len(arguments)} arguments instead of {count}")
    return arguments


def _operand_of_defined(source: _Input) -> list[Token]:
    count = 2 if source.at("(") else 1
    return [source.next() for _ in range(min(count, len(source.pending)))]


def _operand_of_test(source: _Input) -> list[Token]:
    """The tokens up to `)`, unless a macro gives the name of a header."""
    tokens = [source.next()] if source.at("(") else []
    if tokens and source.at("<"):
        while source.pending and not source.at(")"):
            tokens.append(source.next())
    return tokens


def _unquoted(tokens: Sequence[Token]) -> str:
    if len(tokens) != 1 or not tokens[0].text.endswith('"'):
        raise Malformed("gives `_Pragma` no string")
    return re.sub(r'\\(["\\])', r"\1", tokens[0].text.partition('"')[2][:-1])
