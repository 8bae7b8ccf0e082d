"""Declarations as plain data. Offsets count from the start of the top-level declaration.

Expressions and types stay text, for `expressions.parse` to read if a layout needs them.
Members and parameters are read on first use, since most are never needed.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias


class Fragment(NamedTuple):
    text: str
    start: int

    @property
    def end(self) -> int:
        return self.start + len(self.text)


class Bracketed(NamedTuple):
    """One attribute or layout qualifier, and the extent of the brackets that hold it."""

    content: Fragment
    start: int
    end: int


class Head(NamedTuple):
    """What precedes a declaration's type."""

    modifiers: frozenset[str] = frozenset()
    attributes: tuple[Bracketed, ...] = ()
    qualifiers: tuple[Bracketed, ...] = ()
    generics: str | None = None  # the `<...>` of `template` or `__generic`


class Annotation(NamedTuple):
    """What follows a colon: a semantic, a bit width, `register(...)` or `packoffset(...)`."""

    name: Fragment
    arguments: tuple[Fragment, ...] | None
    end: int


class TypeSyntax(NamedTuple):
    base: "Fragment | StructRecord | EnumRecord"
    suffixes: tuple[Fragment, ...] = ()  # innermost first: `*`, or an array's length ("" if none)


@dataclass(slots=True, eq=False)
class VariableRecord:
    head: Head
    type: TypeSyntax | None  # None if it is left to inference, or a GLSL default has none
    name: Fragment
    annotations: tuple[Annotation, ...]
    initializer: Fragment | None
    start: int
    end: int  # before the initializer
    shared: bool = False  # one of several declarators
    malformed: bool = False  # a parameter with words that are not understood

    @property
    def is_reference(self) -> bool:
        """Whether a GLSL block declares a pointer type, not a buffer."""
        return any(q.content.text.lower() == "buffer_reference" for q in self.head.qualifiers)


@dataclass(slots=True, eq=False)
class AliasRecord:
    head: Head
    name: Fragment
    generics: str | None
    target: TypeSyntax


@dataclass(slots=True, eq=False)
class TypeParameterRecord:
    """Slang's global `type_param T` or `__generic_value_param N`."""

    name: Fragment


@dataclass(slots=True, eq=False)
class StructRecord:
    head: Head
    keyword: str  # struct, class, interface or extension
    name: Fragment
    generics: str | None
    bases: tuple[Fragment, ...]
    members: "Callable[[], Sequence[Record]] | None"  # None without a body
    value: Fragment | None = None  # `extern struct S : I = Default;`
    specializes: str | None = None  # the `<...>` after a template's or extended type's name


@dataclass(slots=True, eq=False)
class EnumRecord:
    head: Head
    name: Fragment
    base: Fragment | None
    enumerators: tuple[Fragment, ...]
    scoped: bool


@dataclass(slots=True, eq=False)
class BlockRecord:
    """A `cbuffer`, a `tbuffer` or a GLSL interface block."""

    variable: VariableRecord  # its type is the block's own name; with no instance, so is its name
    struct: StructRecord
    has_instance: bool
    declares_names: bool  # it may hold more than fields: constants, types or functions


@dataclass(slots=True, eq=False)
class FunctionRecord:
    result: VariableRecord  # with the function's name, attributes and semantic
    owner: tuple[str, ...]  # `A::B` of `void A::B::f()`
    generics: str | None
    parameters: Callable[[], Sequence[VariableRecord]]
    body: Fragment | None


@dataclass(slots=True, eq=False)
class ImportRecord:
    keyword: str  # import, include or implementing
    name: Fragment  # dotted, or in quotes
    exported: bool


@dataclass(slots=True, eq=False)
class UsingRecord:
    name: Fragment


@dataclass(slots=True, eq=False)
class NamespaceStart:
    names: tuple[str, ...]
    length: int


class NamespaceEnd:
    __slots__ = ()


@dataclass(slots=True, eq=False)
class Malformed:
    """Text that may have been meant to declare something."""

    start: int
    end: int
    word: str | None = None  # a word that stands where a modifier should
    too_large: str | None = None  # the limit that it is past, worded as a cause


Record: TypeAlias = (
    VariableRecord
    | AliasRecord
    | TypeParameterRecord
    | StructRecord
    | EnumRecord
    | BlockRecord
    | FunctionRecord
    | ImportRecord
    | UsingRecord
    | NamespaceStart
    | NamespaceEnd
    | Malformed
)
