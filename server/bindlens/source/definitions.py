"""What a `#define` says. A definition does not know where it stands, so it survives edits."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from typing import NamedTuple
from weakref import WeakValueDictionary

from bindlens.expressions.tokens import is_name
from bindlens.source.tokens import Malformed, Token, tokenize

Defines = tuple[tuple[str, str | None], ...]  # in order; None undefines

_HEAD = re.compile(r"([\w$]+)(?:\(([^)]*+)(\)?))?")


class Kind(Enum):
    WRITTEN = auto()
    COMPUTED = auto()  # `__LINE__` and the like
    PRAGMA = auto()  # `_Pragma`
    TEST = auto()  # `__has_include` and the like, which only `#if` evaluates


class Operand(NamedTuple):
    """One step of a macro's body."""

    token: Token
    parameter: int | None
    optional: "tuple[Operand, ...] | None"  # the content of `__VA_OPT__`
    stringized: bool  # by `#`
    joins_left: bool  # by `##`
    joins_right: bool


@dataclass(frozen=True, eq=False)
class Definition:
    name: str
    text: str = ""  # all that follows `#define`
    body_start: int = 0
    parameters: tuple[str, ...] | None = None
    variadic: bool = False
    kind: Kind = Kind.WRITTEN

    @cached_property
    def body(self) -> tuple[Operand, ...]:
        tokens = tokenize(self.text, self.body_start, self.name)
        return tuple(
            self._operands([token.after(token.space and " ") for token in tokens], self.variadic)
        )

    def _operands(self, tokens: Sequence[Token], may_opt: bool) -> Iterator[Operand]:
        numbers = {name: number for number, name in enumerate(self.parameters or ())}
        texts = [token.text for token in tokens] + [""]
        special = numbers.keys() | {"__VA_OPT__"} if may_opt else numbers.keys()
        index, joins_left = 0, False
        while index < len(tokens):
            token = tokens[index]
            stringized = token.text == "#" and texts[index + 1] in special
            index += stringized
            parameter, optional = numbers.get(texts[index]), None
            if may_opt and texts[index] == "__VA_OPT__" and texts[index + 1] == "(":
                close = _closing(texts, index + 1)
                optional = tuple(self._operands(tokens[index + 2 : close], may_opt=False))
                index = close
            if stringized:
                token = token._replace(end=tokens[index].end)
            joins_right = texts[index + 1] == "##" and index + 2 < len(tokens)
            yield Operand(token, parameter, optional, stringized, joins_left, joins_right)
            index += 1 + joins_right
            joins_left = joins_right


_BUILT_IN = (
    *(Definition(name, kind=Kind.COMPUTED) for name in ("__LINE__", "__FILE__", "__COUNTER__")),
    Definition("_Pragma", parameters=("text",), kind=Kind.PRAGMA),
)


class DefinitionPool:
    """Gives one object for equal definitions, so that caches can compare them by identity."""

    def __init__(self) -> None:
        self._by_text: WeakValueDictionary[str, Definition] = WeakValueDictionary()
        self._tests: dict[str, Definition] = {}

    def parse(self, text: str) -> Definition:
        """The definition that follows `#define`. Raises `Malformed`."""
        return self._by_text.get(text) or self._by_text.setdefault(text, _parse(text))

    def parse_defines(self, defines: Defines) -> dict[str, Definition | None]:
        """The last definition that a command line gives each macro, or None if it undefines it."""
        definitions: dict[str, Definition | None] = {}
        for name, value in defines:
            if value is None:
                definitions[name] = None
                continue
            with suppress(Malformed):  # No source text could name such a macro.
                definition = self.parse(f"{name} {value}")
                definitions[definition.name] = definition
        return definitions

    def predefined(self, defines: Defines, tests: tuple[str, ...]) -> dict[str, Definition]:
        """The macros that a translation unit starts with."""
        built_in = {definition.name: definition for definition in _BUILT_IN}
        for name in ("__has_include", *tests):
            built_in[name] = self._tests.setdefault(name, Definition(name, kind=Kind.TEST))
        definitions = built_in | self.parse_defines(defines)
        return {name: definition for name, definition in definitions.items() if definition}


def _parse(text: str) -> Definition:
    head = _HEAD.match(text)
    if not head or not is_name(head[1]) or head[1] == "defined":
        raise Malformed("names no macro")
    if head[2] is None:
        return Definition(head[1], text, head.end())
    names = [name.strip() for name in head[2].split(",")] if head[2].strip() else []
    variadic = bool(names) and names[-1].endswith("...")
    if variadic:
        names[-1] = names[-1].removesuffix("...").rstrip() or "__VA_ARGS__"
    if not head[3] or not all(map(is_name, names)):
        raise Malformed("has a list of parameters that cannot be read")
    return Definition(head[1], text, head.end(), tuple(names), variadic)


def _closing(texts: Sequence[str], opening: int) -> int:
    depth = 0
    for index in range(opening, len(texts)):
        depth += (texts[index] == "(") - (texts[index] == ")")
        if depth == 0:
            return index
    raise Malformed("has a `__VA_OPT__` that is not closed")
