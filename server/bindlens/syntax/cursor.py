"""What the text around the cursor says. It may be half typed or in a macro, so this reads words."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from bindlens.findings import Location
from bindlens.source.text import Text

_NEAR = 2000  # characters; no name, chain of members or declaration is longer
_NAME = re.compile(r"[A-Za-z_]\w*")
_WORD_END = re.compile(r"\w*")
_NOT_CODE = r'//[^\r\n]*|/\*(?s:.*?)(?:\*/|\Z)|"(?:\\.|[^"\\\r\n])*"?'
_NOISE = re.compile(rf"{_NOT_CODE}|#[^\r\n]*[\r\n]")
_NO_VARIABLES = r"#[ \t]*(?:include|pragma[ \t]+message|error)\b[^\r\n]*|\bregister\s*\([\w\s,]*\)"
_SCOPES = r"\bnamespace\s+(?P<name>[\w.:]+)(?:\s|//.*)*\{|[{}]"
_STRUCTS = (
    r"\b(?:struct|class|extension)\s+(?:alignas\s*\([^()]*\)\s*|\[[^\n{};]*\]\s*)?"
    r"(?P<name>\w+)[^;{}()]{0,300}\{"
    r"|\b(?P<owner>\w+)::\w+\s*\([^;{}()]*\)\s*(?:const\s*)?\{|[{}]"
)
_MACRO_HEAD = re.compile(r"#[ \t]*define[ \t]+\w+\(([^()]*)\)(?:\\\r?\n|[^\n])*")
_ARGUMENTS = re.compile(r"(?:<\s*([\w:]+)\s*>\s*)?\([^()]*\)")
_SUBSCRIPT = re.compile(r"\[[^\[\]]*\]")
_DEREFERENCE = re.compile(r"->|\.Get\(\)\s*\.")
_STATEMENT = re.compile(r"\A(?:\{[^{}]*\}|[^;])*")  # a block's name may follow its members
_STRUCT = re.compile(r"\b(?:struct|class)\s+(?:\[[^\n{};]*\]\s*)?(\w+)")
# These are matched against reversed text, to read leftwards from a name.
_OWNERS = re.compile(r"(?:\s*(?:\.|::)\s*\w*)*")
_STEPS = re.compile(r"(?:\s*(?:\.|::|>-)\s*(?:@\w*@\s*)?\w*)*")
_QUALIFIER = re.compile(r"\s*(?:\.|::)")
_TYPE = re.compile(r"\s+(\w+)|\s*>(?=\S)[\w\s,<>:.]*<\w")
_NOT_TYPES = frozenset({"return", "else", "do", "case", "define", "struct", "class"})
# WGSL writes a type after the name. `_BEFORE_PARAMETER` is for reversed text too.
_TYPE_AFTER = re.compile(r"\s*:(?!:)\s*(\w*)")
_BEFORE_PARAMETER = re.compile(r"\s*(?:,|\(\s*\w+\s+nf\b|\)[^()@;]*\(\s*\w+@)")
_LISTED_END = re.compile(r"\s*(?:;|=(?!=))")
_INITIALISER = re.compile(r"\s*=\s*[&*]?(?:[\w.:]|\[[^\[\];]*\]|\([^();]*\))+(?=\s*;)")
_DECLARATOR_END = re.compile(r"\s*[=;,:)\[]")


class Step(NamedTuple):
    """One link of `Scene::find(id).lights.Load<Light>(0).color`."""

    name: str  # "" for an expression in brackets
    is_call: bool = False
    type_argument: str = ""


@dataclass(frozen=True)
class Cursor:
    text: Text
    offset: int

    @cached_property
    def word(self) -> Location:
        """Empty if the cursor touches no word."""
        content, offset = self.text.content, self.offset
        start = offset - _run(_WORD_END, self._leftwards(offset))
        return Location(
            self.text.path, start, offset + _run(_WORD_END, content[offset : offset + _NEAR])
        )

    @property
    def name(self) -> str:
        return self.text.content[self.word.start : self.word.end]

    def touches(self, location: Location) -> bool:
        return location.path == self.text.path and location.start <= self.offset <= location.end

    @cached_property
    def chain(self) -> tuple[str, ...]:
        """The names of `Scene::lights[i].color`, as far as the cursor.

        The first is "" after a call, and "::" where that leads the name.
        """
        before, count = _DEREFERENCE.sub(".", self._code_before(self.word.start)), 1
        while count:
            before, count = _SUBSCRIPT.subn("", before)
        before = before[::-1]
        owners = before[: _run(_OWNERS, before)][::-1]
        first, *rest = (part.strip() for part in re.split(r"\.|::", owners + self.name))
        is_global = owners.lstrip().startswith("::") or first in _NOT_TYPES
        return ("::" if is_global else first, *rest)

    @cached_property
    def owners(self) -> tuple[Step, ...]:
        """Like `chain`, but it goes through calls, and leaves out the word at the cursor."""
        before, count = self._code_before(self.word.start).replace("@", " "), 1
        while count:
            before, subscripts = _SUBSCRIPT.subn("", before)
            before, calls = _ARGUMENTS.subn(lambda it: f"@{(it[1] or '').split(':')[-1]}@", before)
            count = subscripts + calls
        before = before[::-1]
        parts = re.split(r"\.|::|->", before[: _run(_STEPS, before)][::-1])[:-1]
        pieces = ([piece.strip() for piece in part.split("@")] for part in parts)
        return tuple(
            Step("" if name in _NOT_TYPES else name, bool(call), "".join(call))
            for name, *call in pieces
        )

    @property
    def is_call(self) -> bool:
        return self.text.content[self.word.end : self.word.end + _NEAR].lstrip().startswith("(")

    @property
    def declared_type(self) -> str | None:
        """If the word is being declared, the name of its type; "" if that is no single word."""
        if not self._declares(self.word.start, self.word.end, in_list=False):
            return None
        type_ = _TYPE.match(self._code_before(self.word.start)[::-1])
        word = (type_[1] or "")[::-1] if type_ else "var"
        after = _TYPE_AFTER.match(self.text.content, self.word.end)
        return after[1] if after and word in ("var", "let") else word

    @property
    def initialiser(self) -> "Cursor | None":
        """For the word that `= a.b[c]` follows: a cursor on some member of that value."""
        content = self.text.content
        if not (value := _INITIALISER.match(content, self.word.end, self.word.end + _NEAR)):
            return None
        return Cursor(Text(self.text.path, content[: value.end()] + ".member"), value.end() + 1)

    @cached_property
    def struct(self) -> str | None:
        """The name of the innermost struct around the cursor, or of the method's around it."""
        scopes: list[str | None] = [None]
        for token in self._tokens(_STRUCTS, self.offset):
            if token[0] != "}":
                scopes.append(token["name"] or token["owner"] or scopes[-1])
            elif len(scopes) > 1:
                scopes.pop()
        return scopes[-1]

    @property
    def is_member(self) -> bool:
        return self._code_before(self.word.start).rstrip().endswith((".", "->"))

    @cached_property
    def namespace(self) -> tuple[str, ...]:
        """That of the braces around the cursor."""
        scopes: list[list[str]] = []
        for token in self._tokens(_SCOPES, self.offset):
            if token[0] == "}":
                del scopes[-1:]
            else:
                scopes.append(_NAME.findall(token["name"] or ""))
        return tuple(name for names in scopes for name in names)

    @property
    def statement(self) -> frozenset[str]:
        """The names in the declaration or statement around the cursor."""
        left = re.split(r"[;{}]", self._leftwards(self.offset), maxsplit=1)[0][::-1]
        right = _STATEMENT.findall(self.text.content[self.offset : self.offset + _NEAR])[0]
        return frozenset(_NAME.findall(left + right))

    @cached_property
    def last_struct(self) -> str | None:
        """The name of the struct that was begun most recently."""
        names = _STRUCT.findall(self.text.content, 0, self.offset)
        return names[-1] if names else None

    @cached_property
    def in_code(self) -> bool:
        """Not in a comment or a string."""
        for match in re.finditer(_NOT_CODE, self.text.content):
            if match.end() > self.offset:
                return match.start() > self.offset
        return True

    @cached_property
    def shadow(self) -> int | None:
        """Where the braces or parameters around the cursor declare the chain's first name."""
        return self.local(self.chain[0])

    def local(self, name: str) -> int | None:
        """Where the braces, the parameters or the macro around the cursor declare a name."""
        if (of_macro := self._macro_parameter(name)) is not None:
            return of_macro
        scopes: list[int | None] = [None]
        # A variable is `pending` in its own initialiser, where its name still means the outer one.
        parameter, pending, brackets = None, None, 0
        for token in self._tokens(rf"[{{}}(),;]|\b{re.escape(name)}\b", self.word.end):
            if pending is not None and token[0] in ",;" and not brackets:
                scopes[-1], pending = pending, None
            if token[0] == "{":
                scopes.append(scopes[-1] if parameter is None else parameter)
                if pending is not None:
                    scopes[-2:], pending = (pending, pending), None
                parameter, brackets = None, 0
            elif token[0] == "}" and len(scopes) > 1:
                scopes.pop()
                pending = None
            elif token[0] in ("(", ")"):
                brackets = max(0, brackets + (1 if token[0] == "(" else -1))
            elif token[0] == ";" and not brackets:
                parameter = None
            elif token[0] == name and self._declares(*token.span(), in_list=not brackets):
                if brackets:
                    parameter = token.start()
                elif len(scopes) > 1:
                    pending = token.start()
        if pending == self.word.start:
            return pending
        return scopes[-1] if parameter is None else parameter

    def _macro_parameter(self, name: str) -> int | None:
        content, near = self.text.content, max(0, self.offset - _NEAR)
        for macro in _MACRO_HEAD.finditer(content, near, self.offset + _NEAR):
            if macro.start(1) <= self.offset <= macro.end():
                words = _NAME.finditer(content, *macro.span(1))
                return next((word.start() for word in words if word[0] == name), None)
        return None

    def _tokens(self, pattern: str, end: int) -> list[re.Match[str]]:
        """The matches in code, up to an offset.

        Where each branch of an `#if` opens or closes the same brace, only the last one counts.
        """
        tokens, branches = list[re.Match[str]](), list[int]()
        every = re.compile(rf"{_NOT_CODE}|#[ \t]*(?:if|el|endif)|{pattern}")
        for token in every.finditer(self.text.content, 0, end):
            if (word := token[0]) and word[0] not in '/"#':
                tokens.append(token)
            elif (directive := word.lstrip("# \t")) == "if":
                branches.append(len(tokens))
            elif directive == "endif":
                del branches[-1:]
            elif directive == "el" and branches:
                ends = [one[0][-1] for one in tokens[branches[-1] :]]
                if ends.count("{") != ends.count("}"):
                    del tokens[branches[-1] :]
                branches[-1] = len(tokens)
        return tokens

    def _declares(self, start: int, end: int, *, in_list: bool) -> bool:
        before = self._code_before(start)[::-1]
        if _QUALIFIER.match(before) or not _DECLARATOR_END.match(self.text.content, end):
            return False
        if _BEFORE_PARAMETER.match(before) and _TYPE_AFTER.match(self.text.content, end):
            return True
        if before.lstrip().startswith(","):  # as in `float a, b = 1;`
            return in_list and bool(_LISTED_END.match(self.text.content, end))
        type_ = _TYPE.match(before)
        return type_ is not None and (type_[1] or "")[::-1] not in _NOT_TYPES

    def _code_before(self, offset: int) -> str:
        return _NOISE.sub(" ", self.text.content[max(0, offset - _NEAR) : offset])

    def _leftwards(self, offset: int) -> str:
        return self.text.content[max(0, offset - _NEAR) : offset][::-1]


def occurrences(text: Text, name: str) -> Iterator[Cursor]:
    """Each place where the name stands as a word of its own, where a variable could."""
    for found in re.finditer(rf"{_NOT_CODE}|{_NO_VARIABLES}|\b{re.escape(name)}\b", text.content):
        if found[0] == name:
            yield Cursor(text, found.start())


def without_comments(content: str) -> str:
    """With blanks in their place, so that offsets hold."""
    return re.sub(
        _NOT_CODE, lambda it: it[0] if it[0][0] == '"' else re.sub(r"\S", " ", it[0]), content
    )


def _run(pattern: re.Pattern[str], text: str) -> int:
    match = pattern.match(text)
    return match.end() if match else 0
