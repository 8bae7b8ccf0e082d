"""Reads a root signature from adjacent string literals, keeping where each clause was written."""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

from bindlens.findings import Span
from bindlens.syntax.root_signature import Fault, Form, Parameter, Range, RootSignature, Visibility

_LITERAL = re.compile(r'"((?:\\.|[^"\\])*)"', re.DOTALL)
_ESCAPE = re.compile(r"\\.", re.DOTALL)
_TOKEN = re.compile(r"[-+]?[\w.]+(?:(?<=\d[eE])[-+]\w+)?|\S")
_REGISTER = re.compile(r"([btus])([0-9]{1,10})")
_NUMBER = re.compile(r"\+?(0x[0-9a-f]{1,8}|[0-9]{1,10})u?")
_LETTERS = {"cbv": "b", "srv": "t", "uav": "u", "sampler": "s"}
_UNBOUNDED = _APPEND = 2**32 - 1
_NAMED_NUMBERS = {"unbounded": _UNBOUNDED, "descriptor_range_offset_append": _APPEND}
_SAMPLER_SETTINGS = """
    filter addressu addressv addressw miplodbias maxanisotropy comparisonfunc bordercolor minlod
    maxlod space visibility flags
"""
_SAMPLER_KEYS = frozenset(_SAMPLER_SETTINGS.split())


class _Token(NamedTuple):
    text: str  # in lower case; empty at the end
    start: int  # in the literals' text, with their quotes
    end: int


class _Stop(Exception):
    def __init__(self, wanted: str, token: _Token) -> None:
        self.wanted, self.token = wanted, token


def parse_root_signature(text: str, span: Span) -> RootSignature:
    """`text` is the literals after macro expansion, and `span` is where that text stands."""
    parsed = _parse(text)

    def moved(inner: Span) -> Span:
        return span.part(inner.start, inner.end)

    parameters = tuple(
        Parameter(
            each.form,
            each.index,
            each.visibility,
            tuple(
                Range(r.letter, r.space, r.register, r.count, r.offset, moved(r.span))
                for r in each.ranges
            ),
            moved(each.span),
            each.constants,
            each.constants_span and moved(each.constants_span),
        )
        for each in parsed.parameters
    )
    fault = parsed.fault and Fault(parsed.fault.message, moved(parsed.fault.span))
    return RootSignature(parameters, parsed.flags, span, fault)


@lru_cache(maxsize=256)
def _parse(text: str) -> RootSignature:
    """Its spans count from the start of the text, so it outlives edits around it."""
    whole = Span(None, 0, len(text))
    parser = _Parser(_tokens(text), whole)
    fault = None
    try:
        parser.signature()
    except _Stop as stop:
        fault = Fault(f"expected {stop.wanted}", whole.part(stop.token.start, stop.token.end))
    return RootSignature(tuple(parser.parameters), frozenset(parser.flags), whole, fault)


def _tokens(text: str) -> list[_Token]:
    """A token may run across literals, as in `"CBV(b" "0)"`. A macro's value needs no quotes."""
    contents, offsets = ("", []) if '"' in text else (text, [*range(len(text))])
    for literal in _LITERAL.finditer(text):
        contents += _ESCAPE.sub("  ", literal[1])
        offsets += range(*literal.span(1))
    tokens = [
        _Token(match[0].lower(), offsets[match.start()], offsets[match.end() - 1] + 1)
        for match in _TOKEN.finditer(contents)
    ]
    return [*tokens, _Token("", max(len(text) - 1, 0), len(text))]


class _Clause(NamedTuple):
    register: int
    settings: dict[str, _Token]
    span: Span


class _Parser:
    def __init__(self, tokens: list[_Token], span: Span) -> None:
        self._tokens, self._at, self._span = tokens, 0, span
        self._counts = {True: 0, False: 0}  # of static samplers, and of root parameters
        self.parameters: list[Parameter] = []
        self.flags: set[str] = set()

    def signature(self) -> None:
        while self._tokens[self._at].text:
            keyword = self._take()
            if (read := _PARAMETERS.get(keyword.text)) is None:
                raise _Stop("a root parameter, `StaticSampler` or `RootFlags`", keyword)
            self._expect("(")
            read(self, keyword)
            if self._tokens[self._at].text:
                self._expect(",")

    def _take(self) -> _Token:
        token = self._tokens[self._at]
        self._at += bool(token.text)
        return token

    def _accept(self, text: str) -> bool:
        return self._tokens[self._at].text == text and bool(self._take())

    def _expect(self, text: str) -> None:
        if not self._accept(text):
            raise _Stop(f"`{text}`", self._tokens[self._at])

    def _since(self, first: _Token) -> Span:
        return self._span.part(first.start, self._tokens[self._at - 1].end)

    def _value(self) -> list[_Token]:
        """A number, a name, or flags joined by `|`."""
        tokens = [self._take()]
        while self._accept("|"):
            tokens.append(self._take())
        for token in tokens:
            if not token.text[-1:].isalnum() and not token.text.endswith("."):
                raise _Stop("a value", token)
        return tokens

    def _clause(self, keyword: _Token, letter: str, keys: frozenset[str]) -> _Clause:
        """The register and the settings, in any order, and the closing bracket."""
        register, settings = None, {}
        while True:
            token = self._take()
            match = _REGISTER.fullmatch(token.text)
            if match and match[1] == letter and register is None:
                register = int(match[2])
            elif token.text in keys and token.text not in settings:
                self._expect("=")
                settings[token.text] = self._value()[0]
            else:
                wanted = f"a `{letter}` register or " if register is None else ""
                raise _Stop(f"{wanted}a setting of this clause", token)
            if not self._accept(","):
                break
        self._expect(")")
        if register is None:
            raise _Stop(f"a `{letter}` register", self._tokens[self._at - 1])
        return _Clause(register, settings, self._since(keyword))

    def _add(self, form: Form, letter: str, clause: _Clause) -> None:
        space = _number(clause.settings.get("space"), 0)
        only = Range(letter, space, clause.register, 1, None, clause.span)
        constants = clause.settings.get("num32bitconstants")
        self.parameters.append(
            Parameter(
                form,
                self._next_index(form),
                _visibility(clause.settings.get("visibility")),
                (only,),
                clause.span,
                _number(constants, 0),
                constants and self._span.part(constants.start, constants.end),
            )
        )

    def _next_index(self, form: Form) -> int:
        self._counts[form is Form.STATIC_SAMPLER] += 1
        return self._counts[form is Form.STATIC_SAMPLER] - 1

    def _flags(self, _: _Token) -> None:
        self.flags |= {token.text.upper() for token in self._value()} - {"0"}
        self._expect(")")

    def _constants(self, keyword: _Token) -> None:
        clause = self._clause(keyword, "b", frozenset({"num32bitconstants", "space", "visibility"}))
        if "num32bitconstants" not in clause.settings:
            raise _Stop("`num32BitConstants`", self._tokens[self._at - 1])
        self._add(Form.CONSTANTS, "b", clause)

    def _descriptor(self, keyword: _Token) -> None:
        letter = _LETTERS[keyword.text]
        keys = frozenset({"space", "visibility", "flags"})
        self._add(Form.DESCRIPTOR, letter, self._clause(keyword, letter, keys))

    def _static_sampler(self, keyword: _Token) -> None:
        self._add(Form.STATIC_SAMPLER, "s", self._clause(keyword, "s", _SAMPLER_KEYS))

    def _table(self, keyword: _Token) -> None:
        ranges: list[Range] = []
        visibility = Visibility.ALL
        while True:
            token = self._take()
            if token.text == "visibility":
                self._expect("=")
                visibility = _visibility(self._take())
            elif token.text in _LETTERS:
                ranges.append(self._range(token, ranges[-1] if ranges else None))
            else:
                raise _Stop("`CBV`, `SRV`, `UAV`, `Sampler` or `visibility`", token)
            if not self._accept(","):
                break
        self._expect(")")
        index, span = self._next_index(Form.TABLE), self._since(keyword)
        self.parameters.append(Parameter(Form.TABLE, index, visibility, tuple(ranges), span))

    def _range(self, keyword: _Token, previous: Range | None) -> Range:
        self._expect("(")
        letter = _LETTERS[keyword.text]
        keys = frozenset({"numdescriptors", "space", "offset", "flags"})
        register, settings, span = self._clause(keyword, letter, keys)
        count = _number(settings.get("numdescriptors"), 1)
        offset: int | None = _number(settings.get("offset"), _APPEND)
        if offset == _APPEND:
            offset = 0 if previous is None else _end_in_table(previous)
        space = _number(settings.get("space"), 0)
        return Range(letter, space, register, None if count == _UNBOUNDED else count, offset, span)


def _end_in_table(range_: Range) -> int | None:
    return None if range_.offset is None or range_.count is None else range_.offset + range_.count


def _number(token: _Token | None, default: int) -> int:
    if token is None:
        return default
    if token.text in _NAMED_NUMBERS:
        return _NAMED_NUMBERS[token.text]
    if match := _NUMBER.fullmatch(token.text):
        return int(match[1], 16 if "x" in match[1] else 10)
    raise _Stop("a whole number", token)


def _visibility(token: _Token | None) -> Visibility:
    if token is None:
        return Visibility.ALL
    for visibility in Visibility:
        if token.text == f"shader_visibility_{visibility.lower()}":
            return visibility
    raise _Stop("`SHADER_VISIBILITY_ALL`, or that of one stage", token)


_PARAMETERS: dict[str, Callable[[_Parser, _Token], None]] = {
    "rootflags": _Parser._flags,
    "rootconstants": _Parser._constants,
    "descriptortable": _Parser._table,
    "staticsampler": _Parser._static_sampler,
    **dict.fromkeys(("cbv", "srv", "uav"), _Parser._descriptor),
}
