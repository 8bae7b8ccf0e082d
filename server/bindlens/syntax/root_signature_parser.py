"""Reads a root signature from adjacent string literals, and notes all that dxc would refuse in it.

Overlapping ranges are left to the layout, which also finds them between two signatures.
"""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

from bindlens.caches import Caches, cached
from bindlens.findings import Span
from bindlens.syntax import root_signature_words as words
from bindlens.syntax.root_signature import (
    Fault,
    FaultKind,
    Form,
    Parameter,
    Range,
    RootSignature,
    Scope,
    Visibility,
)
from bindlens.syntax.root_signature_tokens import LAST, Token, read_number, read_register, tokenize
from bindlens.syntax.root_signature_words import Values

_LETTERS = {"CBV": "b", "SRV": "t", "UAV": "u", "SAMPLER": "s"}
_FIRST_RESERVED_SPACE = 0xFFFFFFF0


def parse_root_signature(
    text: str,
    span: Span,
    caches: Caches | None = None,
    *,
    minor_version: int = 1,
    scope: Scope = Scope.EITHER,
) -> RootSignature:
    """`text` is the literals after macro expansion, and `span` is where that text stands."""
    parsed = _parse(caches or Caches(), text, minor_version, scope)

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
    fault = parsed.fault and replace(parsed.fault, span=moved(parsed.fault.span))
    violations = tuple(replace(each, span=moved(each.span)) for each in parsed.violations)
    return RootSignature(parameters, parsed.flags, span, fault, violations)


@cached(256)
def _parse(text: str, minor_version: int, scope: Scope) -> RootSignature:
    """The result's spans count from the start of the text, so it outlives edits around it."""
    return _Parser(tokenize(text), minor_version, scope).signature(Span(None, 0, len(text)))


class _Stop(Exception):
    """The text is no root signature from this token on."""

    def __init__(self, wanted: str, token: Token) -> None:
        is_blank = token.text.isspace() or token.text.startswith("\\")
        kind = FaultKind.WHITE_SPACE if is_blank else FaultKind.UNEXPECTED
        self.fault = Fault(kind, token.span, wanted, token.text)


class _Setting(NamedTuple):
    """The value of one `name = value`."""

    span: Span
    names: frozenset[str] = frozenset()
    number: float = LAST  # `unbounded` and `DESCRIPTOR_RANGE_OFFSET_APPEND` leave it so


class _Clause(NamedTuple):
    register: int
    settings: dict[str, _Setting]
    span: Span

    def number(self, name: str, default: int) -> int:
        return int(self.settings[name].number) if name in self.settings else default

    def names(self, name: str) -> frozenset[str]:
        return self.settings[name].names if name in self.settings else frozenset()


class _Parser:
    def __init__(self, tokens: list[Token], minor_version: int, scope: Scope) -> None:
        self._tokens, self._at = tokens, 0
        self._minor_version, self._scope = minor_version, scope
        self._parameters: list[Parameter] = []
        self._static_samplers = 0
        self._flags: _Setting | None = None
        self._violations: list[Fault] = []

    def signature(self, span: Span) -> RootSignature:
        fault = None
        try:
            while self._tokens[self._at].text:
                self._parameter(self._take())
                if self._tokens[self._at].text:
                    self._expect(",")
        except _Stop as stop:
            fault = stop.fault
        flags = self._flags.names if self._flags else frozenset()
        if self._scope is Scope.LOCAL:
            flags |= {"LOCAL_ROOT_SIGNATURE"}
        return RootSignature(tuple(self._parameters), flags, span, fault, tuple(self._violations))

    # Tokens

    def _take(self) -> Token:
        token = self._tokens[self._at]
        self._at += bool(token.text)
        return token

    def _accept(self, text: str) -> bool:
        return self._tokens[self._at].text == text and bool(self._take())

    def _expect(self, text: str) -> None:
        if not self._accept(text):
            raise _Stop(f"`{text}`", self._tokens[self._at])

    def _since(self, first: Token) -> Span:
        return first.span._replace(end=self._tokens[self._at - 1].span.end)

    def _refuse(self, kind: FaultKind, span: Span, name: str = "") -> None:
        self._violations.append(Fault(kind, span, name))

    # Settings

    def _value(self, values: Values) -> _Setting:
        first = self._take()
        number = read_number(first.text, int if values.flags else values.number)
        if number is not None and not (values.flags and number):
            return _Setting(first.span, number=number)
        tokens = [first]
        while values.flags and self._accept("|"):
            tokens.append(self._take())
        for token in tokens:
            if token.word not in values.names:
                raise _Stop(values.wanted, token)
        return _Setting(self._since(first), frozenset(token.word for token in tokens))

    def _setting(self, name: Token, values: Values, settings: dict[str, _Setting]) -> None:
        if name.word in settings:
            self._refuse(FaultKind.REPEATED, name.span, name.text)
        if name.word == "FLAGS" and self._minor_version == 0:
            self._refuse(FaultKind.FLAGS_IN_VERSION_1_0, name.span)
        self._expect("=")
        settings[name.word] = self._value(values)

    def _clause(self, keyword: Token, letter: str, allowed: Mapping[str, Values]) -> _Clause:
        """The brackets after a keyword: one register and any settings, in any order."""
        self._expect("(")
        register, settings = None, dict[str, _Setting]()
        while True:
            token = self._take()
            if register is None and (written := read_register(token.text, letter)) is not None:
                register = written
            elif token.word in allowed:
                self._setting(token, allowed[token.word], settings)
            else:
                wanted = f"a `{letter}` register or " if register is None else ""
                raise _Stop(f"{wanted}a setting of `{keyword.text}`", token)
            if not self._accept(","):
                break
        self._expect(")")
        if register is None:
            raise _Stop(f"a `{letter}` register", self._tokens[self._at - 1])
        clause = _Clause(register, settings, self._since(keyword))
        for name, kind in _broken_settings(clause, letter):
            self._refuse(kind, settings[name].span)
        return clause

    # Parameters

    def _parameter(self, keyword: Token) -> None:
        match keyword.word:
            case "ROOTFLAGS":
                self._root_flags(keyword)
            case "ROOTCONSTANTS":
                clause = self._clause(keyword, "b", words.CONSTANTS)
                if "NUM32BITCONSTANTS" not in clause.settings:
                    raise _Stop("`num32BitConstants`", self._tokens[self._at - 1])
                self._add_single(Form.CONSTANTS, "b", clause)
            case "CBV" | "SRV" | "UAV":
                letter = _LETTERS[keyword.word]
                clause = self._clause(keyword, letter, words.DESCRIPTOR)
                self._add_single(Form.DESCRIPTOR, letter, clause)
            case "STATICSAMPLER":
                clause = self._clause(keyword, "s", words.STATIC_SAMPLER)
                self._add_single(Form.STATIC_SAMPLER, "s", clause)
            case "DESCRIPTORTABLE":
                self._table(keyword)
            case _:
                raise _Stop("a root parameter, `StaticSampler` or `RootFlags`", keyword)

    def _root_flags(self, keyword: Token) -> None:
        if self._flags:
            self._refuse(FaultKind.REPEATED, keyword.span, keyword.text)
        self._expect("(")
        self._flags = self._value(words.ROOT_FLAGS)
        if self._scope is Scope.GLOBAL and "LOCAL_ROOT_SIGNATURE" in self._flags.names:
            self._refuse(FaultKind.LOCAL_FLAG, self._flags.span)
        self._expect(")")

    def _add_single(self, form: Form, letter: str, clause: _Clause) -> None:
        """Add a parameter that supplies one register."""
        only = Range(letter, clause.number("SPACE", 0), clause.register, 1, None, clause.span)
        constants = clause.settings.get("NUM32BITCONSTANTS")
        self._parameters.append(
            Parameter(
                form,
                self._next_index(form),
                _visibility(clause.settings),
                (only,),
                clause.span,
                clause.number("NUM32BITCONSTANTS", 0),
                constants.span if constants else None,
            )
        )

    def _next_index(self, form: Form) -> int:
        if form is not Form.STATIC_SAMPLER:
            return len(self._parameters) - self._static_samplers
        self._static_samplers += 1
        return self._static_samplers - 1

    def _table(self, keyword: Token) -> None:
        self._expect("(")
        ranges: list[Range] = []
        settings: dict[str, _Setting] = {}
        while True:
            token = self._take()
            if token.word == "VISIBILITY":
                self._setting(token, words.VISIBILITY, settings)
            elif token.word in _LETTERS:
                ranges.append(self._range(token, ranges[-1] if ranges else None))
            else:
                raise _Stop("`CBV`, `SRV`, `UAV`, `Sampler` or `visibility`", token)
            if not self._accept(","):
                break
        self._expect(")")
        if odd := [one for one in ranges if (one.letter == "s") != (ranges[0].letter == "s")]:
            self._refuse(FaultKind.MIXED_TABLE, odd[0].span)
        index, span = self._next_index(Form.TABLE), self._since(keyword)
        if not ranges:
            self._refuse(FaultKind.EMPTY_TABLE, span)
        table = Parameter(Form.TABLE, index, _visibility(settings), tuple(ranges), span)
        self._parameters.append(table)

    def _range(self, keyword: Token, previous: Range | None) -> Range:
        letter = _LETTERS[keyword.word]
        clause = self._clause(keyword, letter, words.RANGE)
        count = clause.number("NUMDESCRIPTORS", 1)
        offset: int | None = clause.number("OFFSET", LAST)
        if offset == LAST:
            offset = 0 if previous is None else _end_in_table(previous)
            if previous and previous.count is None:
                self._refuse(FaultKind.AFTER_UNBOUNDED, clause.span)
        taken = 1 if count == LAST else count  # an unbounded range needs only to start in bounds
        for first, what in ((clause.register, "register"), (offset, "offset of its table")):
            if first is not None and first + taken - 1 > LAST:
                self._refuse(FaultKind.PAST_THE_END, clause.span, what)
        length = None if count == LAST else count
        return Range(
            letter, clause.number("SPACE", 0), clause.register, length, offset, clause.span
        )


def _broken_settings(clause: _Clause, letter: str) -> Iterator[tuple[str, FaultKind]]:
    flags = clause.names("FLAGS")
    if clause.number("SPACE", 0) >= _FIRST_RESERVED_SPACE:
        yield "SPACE", FaultKind.RESERVED_SPACE
    if clause.number("NUMDESCRIPTORS", 1) == 0:
        yield "NUMDESCRIPTORS", FaultKind.EMPTY_RANGE
    if letter == "s" and flags & words.DATA_FLAGS:
        yield "FLAGS", FaultKind.DATA_FLAG_ON_SAMPLER
    elif len(flags & words.DATA_FLAGS) > 1:
        yield "FLAGS", FaultKind.SEVERAL_DATA_FLAGS
    elif {"DATA_STATIC", "DESCRIPTORS_VOLATILE"} <= flags:
        yield "FLAGS", FaultKind.STATIC_AND_VOLATILE
    # These are the bounds of what rounds to -16 and to 15.99 in single precision.
    if (bias := clause.settings.get("MIPLODBIAS")) and not -16.0000009 <= bias.number <= 15.9900002:
        yield "MIPLODBIAS", FaultKind.BIAS_OUT_OF_RANGE
    if clause.number("MAXANISOTROPY", 0) > 16:
        yield "MAXANISOTROPY", FaultKind.ANISOTROPY_OUT_OF_RANGE
    compares = any(name.startswith("FILTER_COMPARISON") for name in clause.names("FILTER"))
    if compares and "COMPARISON_NONE" in clause.names("COMPARISONFUNC"):
        yield "COMPARISONFUNC", FaultKind.NO_COMPARISON


def _end_in_table(range_: Range) -> int | None:
    return None if range_.offset is None or range_.count is None else range_.offset + range_.count


def _visibility(settings: Mapping[str, _Setting]) -> Visibility:
    (name,) = settings["VISIBILITY"].names if "VISIBILITY" in settings else ["ALL"]
    return Visibility(name.removeprefix("SHADER_VISIBILITY_"))
