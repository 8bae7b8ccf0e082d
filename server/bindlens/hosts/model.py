"""A host struct and its bytes, in the same terms for every language."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from enum import Enum, StrEnum
from functools import cached_property
from typing import Any, NamedTuple, TypeAlias

from bindlens.findings import Doubt, Location
from bindlens.layout.types import MatrixShape, PointerShape, ScalarShape, VectorShape
from bindlens.source.definitions import Defines
from bindlens.source.text import Text


class HostLanguage(StrEnum):
    CPP = "C++"  # and C
    RUST = "Rust"
    CSHARP = "C#"


class HostOptions(NamedTuple):
    """What a project says about its host code."""

    # Every host file. Includes, and types of other Rust and C# files, are looked for among them.
    sources: tuple[str, ...] = ()
    shaders: tuple[str, ...] = ()  # which C++ may include too
    defines: Defines = ()  # of the C++ build; None says that a macro is certainly undefined
    types: tuple[tuple[str, "HostType"], ...] = ()  # by name; `described` makes one


class HostArray(NamedTuple):
    element: "HostType"
    length: int | None  # None if it is unknown, or if the array is flexible

    @property
    def stride(self) -> int:
        return self.element.size


class HostRecord(NamedTuple):
    """A struct or union. Members of bases and of anonymous records stand among its own."""

    members: tuple["HostMember", ...]  # in the order of their declarations; a union's overlap
    flattened: int = 0  # how many there are, with those of nested records


# A library's matrix is `rows` vectors if it is `row_major`, and otherwise `columns` vectors.
HostShape: TypeAlias = (
    ScalarShape | VectorShape | MatrixShape | PointerShape | HostArray | HostRecord
)


class HostType(NamedTuple):
    size: int
    alignment: int = 1
    shape: HostShape | None = None  # None for a type that is opaque or unknown
    doubt: Doubt | None = None  # of the size and the alignment

    @property
    def members(self) -> tuple["HostMember", ...]:
        return self.shape.members if isinstance(self.shape, HostRecord) else ()

    def scalars(self, offset: int = 0) -> Iterator[tuple[int, ScalarShape]]:
        """Each scalar with its offset. A pointer is a `uint64_t`. Doubts are not looked at."""
        match self.shape:
            case ScalarShape() as scalar:
                yield offset, scalar
            case PointerShape():
                yield offset, ScalarShape("uint64_t", 8)
            case VectorShape(scalar, length):
                yield from ((offset + index * scalar.size, scalar) for index in range(length))
            case MatrixShape(scalar, rows, columns, row_major, stride):
                count, length = (rows, columns) if row_major else (columns, rows)
                for start in range(offset, offset + count * stride, stride):
                    yield from ((start + index * scalar.size, scalar) for index in range(length))
            case HostArray(element, length):
                for index in range(length or 0):
                    yield from element.scalars(offset + index * element.size)
            case HostRecord(members):
                for member in members:
                    yield from member.type.scalars(offset + member.offset)


class Written(NamedTuple):
    """How a member is declared."""

    type: str  # with its array lengths, as in `glm::vec4[3]`
    name_place: Location
    type_place: Location
    declaration: Location  # from its first attribute to its `;`, or in Rust to its type's end
    shares_statement: bool = False  # as in `float a, b;`
    editable: bool = True  # no macro made its name or its type


class HostMember(NamedTuple):
    name: str
    offset: int  # from the start of the record that lists it
    type: HostType
    written: Written
    # Of the offset, or of the whole type. Every later member has it too. A struct whose place
    # is certain has none, even if its `type` has one: its own members say how far it holds.
    doubt: Doubt | None = None
    bits: tuple[int, int] | None = None  # a bit-field's first bit, from `offset`, and its width

    @property
    def size(self) -> int:
        return self.type.size

    @property
    def end(self) -> int:
        return self.offset + self.type.size


class Exemption(Enum):
    """Why a struct has no layout to check. Each value completes "It is not checked: ..."."""

    NO_REPR = "without `repr(C)`, Rust may order its fields in any way"
    LAID_OUT_BY_LIBRARY = "encase or crevice lays it out for the shader"
    AUTOMATIC = "the .NET runtime may order its fields in any way"
    GENERIC = "its layout depends on its arguments"
    NOT_PARSED = "its definition could not be parsed"


@dataclass(eq=False)
class HostStruct:
    """A definition. It is parsed and laid out only when that is asked for."""

    language: HostLanguage
    name: str  # an unnamed one takes the name of its typedef or variable
    qualified_name: str  # with its namespaces and classes
    text: Text = field(repr=False)
    place: Location  # of the name
    extent: Location  # from its first attribute or keyword to its closing brace
    _names: Callable[[], tuple[str, ...]] = field(repr=False)
    _lay_out: Callable[[], HostType | Exemption] = field(repr=False)
    derived: dict[object, Any] = field(default_factory=dict, repr=False)

    @cached_property
    def member_names(self) -> tuple[str, ...]:
        """Those of its data members and its bases'. No member's type is resolved for this."""
        try:
            return self._names()
        except RecursionError:
            return ()

    @cached_property
    def layout(self) -> HostType | Exemption:
        try:
            return self._lay_out()
        except RecursionError:  # Expressions and declarators nest as deeply as they are written.
            return Exemption.NOT_PARSED

    def settle(self) -> None:
        """Work everything out now, and let go of the far larger data that this takes."""
        names, layout = self.member_names, self.layout
        self._names, self._lay_out = lambda: names, lambda: layout

    @property
    def comment(self) -> str:
        """The comment lines directly above it, and those from there to the line of its name."""
        first, _ = self.text.position(self.extent.start)
        head = map(self.text.line, range(first, self.text.position(self.place.start)[0] + 1))
        found = [match[0] for line in head if (match := re.search(r"/[/*].*", line))]
        in_block = False
        while first > 0:
            first -= 1
            line = self.text.line(first).strip()
            in_block = in_block or (line.endswith("*/") and "/*" not in line)
            if not in_block and not line.startswith(("//", "/*")):
                break
            found.insert(0, line)
            in_block = in_block and "/*" not in line
        return "\n".join(found)


class HostFile(NamedTuple):
    path: str
    structs: tuple[HostStruct, ...] = ()  # in the order of the text, local and nested ones too
    trouble: str = ""  # completes "The file ...", if some or all of it could not be read
