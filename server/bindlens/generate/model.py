"""What is to be written, in no particular language. Every number in it is certain."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, TypeAlias

from bindlens.generate.layouts.model import PipelineLayout


class Conventions(NamedTuple):
    """How a language restricts and writes names."""

    keywords: frozenset[str]
    type_names: frozenset[str]  # that generated code relies on, so no struct or scope may have one
    member_names: frozenset[str] = frozenset()  # likewise
    member_may_name_owner: bool = True
    scope_case: Callable[[str], str] = str
    constant_case: Callable[[str], str] = str

    @property
    def reserved(self) -> frozenset[str]:
        return self.keywords | self.type_names


@dataclass(frozen=True, slots=True)
class Scalar:
    kind: Literal["float", "int", "uint"]
    size: int

    @property
    def name(self) -> str:
        """As in HLSL."""
        if self.kind == "float":
            return {2: "half", 4: "float", 8: "double"}[self.size]
        return self.kind if self.size == 4 else f"{self.kind}{8 * self.size}_t"


BYTE = Scalar("uint", 1)


@dataclass(frozen=True, slots=True)
class Array:
    """Also a vector, or a matrix as the vectors that it is stored as.

    It ends with its last element, since a shader may put another member in that element's row.
    """

    element: "Type"
    length: int
    stride: int
    role: Literal["array", "vector", "rows", "columns"] = "array"

    @property
    def size(self) -> int:
        return self.stride * (self.length - 1) + self.element.size

    @property
    def is_strided(self) -> bool:
        """Whether there are gaps between its elements, so that no plain array can stand for it."""
        return self.size != self.length * self.element.size

    @property
    def is_matrix(self) -> bool:
        return self.role in ("rows", "columns")


@dataclass(frozen=True, slots=True)
class Named:
    """A type of a math library, or of the project."""

    name: str
    size: int
    alignment: int


@dataclass(frozen=True, slots=True)
class Field:
    name: str
    offset: int
    type: "Type"
    note: str = field(default="", compare=False)  # the shader's type

    @property
    def end(self) -> int:
        return self.offset + self.type.size


class Padding(NamedTuple):
    name: str
    offset: int
    size: int


@dataclass(slots=True, eq=False)
class Record:
    """A struct. There is one for each name and layout, so they are compared by identity."""

    name: str
    size: int
    fields: tuple[Field, ...]  # by offset
    # One element of a runtime array. It starts at `size`, and its own size is the stride.
    tail: Field | None = None
    pack: int | None = None  # the most alignment that its fields may have, if they would want more
    constants: tuple["Constant", ...] = ()  # the offset and the stride of the tail

    @property
    def members(self) -> tuple[Field, ...]:
        """Its fields, and then its tail."""
        return (*self.fields, self.tail) if self.tail else self.fields

    def rows(self) -> Iterator[Field | Padding]:
        """All its bytes, in order."""
        taken, end = {one.name for one in self.fields}, 0
        for one in (*self.fields, None):
            if gap := (one.offset if one else self.size) - end:
                name = f"_pad{end}"
                while name in taken:
                    name += "_"
                yield Padding(name, end, gap)
            if one:
                yield one
                end = one.end


Type: TypeAlias = Scalar | Array | Named | Record


def innermost(type_: Type) -> Scalar | Named | Record:
    return innermost(type_.element) if isinstance(type_, Array) else type_


def arrays_in(type_: Type) -> Iterator[Array]:
    """The innermost first, without those inside a struct."""
    if isinstance(type_, Array):
        yield from arrays_in(type_.element)
        yield type_


@dataclass(frozen=True, slots=True)
class Constant:
    name: str
    value: int
    note: str = field(default="", compare=False)


@dataclass(frozen=True, slots=True)
class Scope:
    """The constants of one shader, or the layout of one pipeline."""

    name: str
    note: str
    constants: tuple[Constant, ...]
    layout: PipelineLayout | None = None


class Module(NamedTuple):
    records: tuple[Record, ...]  # each after those that it holds
    scopes: tuple[Scope, ...]
    elements: Mapping[Record, str]  # the name for the element type of each runtime array

    def members(self) -> Iterator[Field]:
        return (member for record in self.records for member in record.members)

    @property
    def names(self) -> set[str]:
        own = {one.name for one in self.records} | {one.name for one in self.scopes}
        return own | set(self.elements.values())
