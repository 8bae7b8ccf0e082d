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
_SCOPES = re.compile(rf"{_NOT_CODE}|\bnamespace\s+(?P<name>[\w.:]+)(?:\s|//.*)*\{{|[{{}}]")
_STRUCTS = re.compile(
    rf"{_NOT_CODE}|\b(?:struct|class|extension)\s+(?:alignas\s*\([^()]*\)\s*|\[[^\n{{}};]*\]\s*)?"
    rf"(?P<name>\w+)[^;{{}}()]{{0,300}}\{{|[{{}}]"
)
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

    @cached_property
    def struct(self) -> str | None:
        """The name of the innermost struct around the cursor."""
        scopes: list[str | None] = [None]
        for token in _STRUCTS.finditer(self.text.content, 0, self.offset):
            if token[0] == "}" and len(scopes) > 1:
                scopes.pop()
            elif token[0] == "{" or token["name"]:
                scopes.append(token["name"] or scopes[-1])
        return scopes[-1]

    @property
    def is_member(self) -> bool:
        return self._code_before(self.word.start).rstrip().endswith((".", "->"))

    @cached_property
    def namespace(self) -> tuple[str, ...]:
        """That of the braces around the cursor."""
        scopes: list[list[str]] = []
        for token in _SCOPES.finditer(self.text.content, 0, self.offset):
            if token[0] == "}":
                del scopes[-1:]
            elif token[0] == "{" or token["name"]:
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
        """Where the braces or parameters around the cursor declare a name."""
        tokens = re.compile(rf"{_NOT_CODE}|[{{}}();]|\b{re.escape(name)}\b")
        scopes: list[int | None] = [None]
        parameter, brackets = None, 0
        for token in tokens.finditer(self.text.content, 0, self.word.end):
            if token[0] == "{":
                scopes.append(scopes[-1] if parameter is None else parameter)
                parameter, brackets = None, 0
            elif token[0] == "}" and len(scopes) > 1:
                scopes.pop()
            elif token[0] in ("(", ")"):
                brackets = max(0, brackets + (1 if token[0] == "(" else -1))
            elif token[0] == ";" and not brackets:
                parameter = None
            elif token[0] == name and self._declares(*token.span(), in_list=not brackets):
                if brackets:
                    parameter = token.start()
                elif len(scopes) > 1:
                    scopes[-1] = token.start()
        return scopes[-1] if parameter is None else parameter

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
    """Each place where the name stands as a word of its own, outside comments and strings."""
    if name in text.content:
        for found in re.finditer(rf"{_NOT_CODE}|\b{re.escape(name)}\b", text.content):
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
