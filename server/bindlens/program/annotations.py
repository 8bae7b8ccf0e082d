"""What is written on a declaration. Nothing is judged here: each compiler ignores its own part."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from bindlens.doubts import DoubtKind
from bindlens.findings import Doubt, Span


class Argument(NamedTuple):
    text: str  # after macro expansion
    span: Span
    value: int | str | Doubt  # a constant, or the contents of adjacent string literals


class Attribute(NamedTuple):
    """`[[vk::binding(1, 2)]]`, `[shader("pixel")]`, or one qualifier of a `layout(...)`."""

    name: str  # lower case, with `vk_binding` spelt `vk::binding`
    arguments: tuple[Argument, ...]
    span: Span  # the name and its arguments
    brackets: Span  # the whole `[[...]]` or `layout(...)`

    def number(self, index: int = 0, default: int | None = None) -> int | Doubt:
        if index >= len(self.arguments):
            if default is None:
                return Doubt(DoubtKind.NOT_EVALUATED, self.name, self.span, "lacks an argument")
            return default
        argument = self.arguments[index]
        if isinstance(argument.value, str):
            return Doubt(DoubtKind.NOT_EVALUATED, argument.text, argument.span, "is not a number")
        return argument.value


class Word(NamedTuple):
    """One argument of `register` or `packoffset`: letters, digits, then whatever follows."""

    text: str
    span: Span
    letters: str  # `t` of `t3`, `space` of `space1`
    number: int | None
    rest: str  # `.x` of `c0.x`, `[2]` of `t0[2]`, `_5_0` of `ps_5_0`

    @classmethod
    def of(cls, text: str, span: Span) -> "Word":
        letters, digits, rest = _WORD.split(text, maxsplit=1)[1:]
        return cls(text, span, letters, int(digits) if digits else None, rest.strip())

    @property
    def possible_macro(self) -> str | None:
        """The name that it starts with, if that looks like `SLOT`, or `tSLOT` after a paste."""
        match = _MACRO.match(self.text)
        return match[0] if match else None


_WORD = re.compile(r"^([A-Za-z]*)([0-9]{0,40})")
_MACRO = re.compile(r"\w+?[A-Z_]\w*")


class Register(NamedTuple):
    """A `register(...)` or `packoffset(...)`, well formed or not."""

    words: tuple[Word, ...]
    span: Span  # from the keyword to the closing bracket


@dataclass(frozen=True, slots=True)
class Semantic:
    text: str
    span: Span

    @property
    def name(self) -> str:
        """In upper case, without the index."""
        return self.text.rstrip("0123456789").upper()

    @property
    def index(self) -> int:
        return int(self.text[len(self.name) :][:40] or 0)


@dataclass(frozen=True, slots=True, eq=False)
class Annotations:
    attributes: tuple[Attribute, ...] = ()
    qualifiers: tuple[Attribute, ...] = ()  # of `layout(...)`
    registers: tuple[Register, ...] = ()
    packoffset: Register | None = None
    semantic: Semantic | None = None

    def attribute(self, *names: str) -> Attribute | None:
        """The first attribute with one of these names."""
        for attribute in self.attributes:
            if attribute.name in names:
                return attribute
        return None

    def qualifier(self, *names: str) -> Attribute | None:
        """The last qualifier with one of these names, since a later one overrides."""
        for qualifier in reversed(self.qualifiers):
            if qualifier.name in names:
                return qualifier
        return None


# Shared by every declaration that has none, so `is` gives allocators a fast path.
UNANNOTATED = Annotations()
