"""Where a struct's members would go if padding were added to its source."""

from dataclasses import replace
from typing import NamedTuple

from bindlens.analysis import Analysis
from bindlens.layout.types import StructShape, TypeLayout
from bindlens.program.annotations import UNANNOTATED
from bindlens.program.builtins import FLOAT
from bindlens.program.types import Struct, Vector, fields_within, struct_of


class Padding(NamedTuple):
    """So many members, each a float or a vector of floats."""

    members: int
    components: int = 1


def is_layout_of(type_: TypeLayout, struct: Struct) -> bool:
    shape = type_.shape
    return isinstance(shape, StructShape) and (shape.span, type_.name) == (struct.span, struct.name)


def source_struct(analysis: Analysis, type_: TypeLayout) -> Struct | None:
    """The struct that a layout was made from, if each of its fields is one of the members."""
    program = analysis.program
    tops = [*program.globals, *(one for entry in program.entry_points for one in entry.parameters)]
    for variable in (*tops, *fields_within(tops)):
        if (struct := struct_of(variable.type)) and is_layout_of(type_, struct):
            return None if struct.bases or len(struct.fields) != len(type_.members) else struct
    return None


def position_after(
    analysis: Analysis, struct: Struct, index: int, padding: Padding, packing: str
) -> int | None:
    """The offset of a field once padding precedes it. One past the last field, the stride."""
    type_ = FLOAT if padding.components == 1 else Vector(FLOAT, padding.components)
    pads = [
        replace(struct.fields[0], type=type_, annotations=UNANNOTATED, bits=None)
        for _ in range(padding.members)
    ]
    fields = (*struct.fields[:index], *pads, *struct.fields[index:])
    for packed in analysis.pack(replace(struct, fields=fields)):
        if packed.packing == packing and len(packed.members) == len(fields):
            after = packed.members[index + padding.members :]
            return after[0].offset if after else packed.stride
    return None
