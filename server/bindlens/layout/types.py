"""The bytes of a type under one set of packing rules, as a tree."""

from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from bindlens.findings import Doubt, Span
from bindlens.layout.declaration import Declaration

# None is unbounded.
Length: TypeAlias = int | Doubt | None


class ScalarShape(NamedTuple):
    name: str  # its HLSL spelling, in every language
    size: int  # as it is stored


class VectorShape(NamedTuple):
    scalar: ScalarShape
    length: int


class MatrixShape(NamedTuple):
    """Rows, columns and order are as the source language means them."""

    scalar: ScalarShape
    rows: int
    columns: int
    row_major: bool
    stride: int  # between the rows of a row-major matrix, or else between the columns


class ArrayShape(NamedTuple):
    element: "TypeLayout"
    length: Length
    stride: int


class StructShape(NamedTuple):
    members: tuple["Member", ...]  # in the order of their declarations
    span: Span | None = None  # of its name; None for one that the compiler made up


class PointerShape(NamedTuple):
    target: str


Shape: TypeAlias = ScalarShape | VectorShape | MatrixShape | ArrayShape | StructShape | PointerShape


class TypeLayout(NamedTuple):
    size: int
    alignment: int = 1
    shape: Shape | None = None  # None for a type that is opaque or unknown
    doubt: Doubt | None = None  # of the size
    unknown_alignment: bool = False  # the doubt covers the alignment too
    name: str = ""  # as a user of its language would write it

    @property
    def innermost(self) -> "TypeLayout":
        """The type without its array dimensions."""
        return self.shape.element.innermost if isinstance(self.shape, ArrayShape) else self

    @property
    def dimensions(self) -> tuple[ArrayShape, ...]:
        """Those of an array, the outermost first."""
        shape = self.shape
        return (shape, *shape.element.dimensions) if isinstance(shape, ArrayShape) else ()

    @property
    def members(self) -> tuple["Member", ...]:
        """Those of a struct, or of one element of an array of structs."""
        shape = self.innermost.shape
        return shape.members if isinstance(shape, StructShape) else ()

    @property
    def stride(self) -> int | None:
        """That of an array's outermost dimension."""
        return self.shape.stride if isinstance(self.shape, ArrayShape) else None

    @property
    def scalar(self) -> ScalarShape | None:
        """The component of a scalar, a vector, a matrix, or an array of one of them."""
        shape = self.innermost.shape
        if isinstance(shape, VectorShape | MatrixShape):
            return shape.scalar
        return shape if isinstance(shape, ScalarShape) else None


@dataclass(slots=True, eq=False)
class Member:
    declaration: Declaration
    offset: int  # from the start of the enclosing struct or buffer
    type: TypeLayout
    doubt: Doubt | None = None  # of the offset or the size
    explicit: bool = False  # an annotation gives the offset

    @property
    def name(self) -> str:
        return self.declaration.name

    @property
    def size(self) -> int:
        return self.type.size

    @property
    def end(self) -> int:
        return self.offset + self.type.size

    def is_struct(self) -> bool:
        """A struct by itself, and not an array of them."""
        return isinstance(self.type.shape, StructShape)
