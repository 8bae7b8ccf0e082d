"""What WGSL's address spaces demand of the types in them, and its attributes of their values."""

from collections.abc import Iterator

from bindlens.compilers.tint.packer import measure
from bindlens.layout.facts import Constraint, UnmetConstraint, Verdict
from bindlens.layout.packing import ROW, round_up
from bindlens.layout.reflect import declared
from bindlens.layout.types import Member
from bindlens.program.types import (
    Array,
    Block,
    BlockKind,
    Intrinsic,
    Struct,
    Type,
    Variable,
    innermost,
)

_Facts = Iterator[UnmetConstraint]


class Constraints:
    """Checks each struct once for each way in which it is held."""

    def __init__(self, *, standard_uniforms: bool) -> None:
        """With `standard_uniforms`, the module requires the extension that lifts the row rules."""
        self._standard_uniforms = standard_uniforms
        self._seen: set[object] = set()

    def of_buffer(self, variable: Variable, block: Block) -> _Facts:
        return self._of_type(variable, block.element, variable, block, may_grow=True)

    def _of_type(
        self, holder: Variable, type_: Type, root: Variable, block: Block, *, may_grow: bool
    ) -> _Facts:
        in_rows = "uniform" in root.modifiers and not self._standard_uniforms
        layout, element = measure(type_), innermost(type_)
        may_grow &= block.kind is BlockKind.STORAGE
        for depth, array in enumerate(layout.dimensions):
            if array.length is None and (depth or not may_grow):
                yield _fact(holder, Constraint.RUNTIME_ARRAY)
            elif in_rows and array.stride % ROW and not array.element.doubt:
                yield _row_fact(holder, Constraint.ROW_STRIDE, array.stride)
        if layout.scalar and layout.scalar.name == "bool":
            yield _fact(holder, Constraint.BOOLEAN)
        elif isinstance(element, Intrinsic) and element.name == "atomic":
            if "read_write" not in root.modifiers:
                yield _fact(holder, Constraint.ATOMIC)
        elif isinstance(element, Struct):
            may_grow &= holder is root and not isinstance(type_, Array)
            if (key := (element, root.modifiers, may_grow)) in self._seen:
                return
            self._seen.add(key)
            members = measure(element).members
            for field, member, before in zip(
                element.fields, members, (None, *members), strict=False
            ):
                yield from _of_attributes(field, member)
                yield from _of_rows(field, member, before) if in_rows else ()
                is_last = may_grow and field is element.fields[-1]
                yield from self._of_type(field, field.type, root, block, may_grow=is_last)


def _of_attributes(field: Variable, member: Member) -> _Facts:
    type_ = member.type
    if (written := field.annotations.attribute("align")) and type(align := written.number()) is int:
        is_enough = type_.unknown_alignment or align >= type_.alignment
        if align.bit_count() != 1 or not is_enough:
            needed = 1 << (max(align, type_.alignment) - 1).bit_length()
            yield _fact(field, Constraint.ALIGN_ATTRIBUTE, align, needed)
    written = field.annotations.attribute("size")
    if written and type(size := written.number()) is int and size < type_.size and not type_.doubt:
        yield _fact(field, Constraint.SIZE_ATTRIBUTE, size, type_.size)


def _of_rows(field: Variable, member: Member, before: Member | None) -> _Facts:
    """In a uniform buffer, a struct or an array starts a row, and a struct ends one."""
    if member.doubt:
        return
    if isinstance(field.type, Struct | Array) and member.offset % ROW:
        yield _row_fact(field, Constraint.ROW_START, member.offset)
    elif before and before.is_struct():
        end = before.offset + round_up(before.size, ROW)
        if member.offset < end and not before.offset % ROW:
            yield _row_fact(field, Constraint.ROW_AFTER_STRUCT, member.offset)


def _row_fact(variable: Variable, constraint: Constraint, value: int) -> UnmetConstraint:
    """Tint has the extension `uniform_buffer_standard_layout`, and so lets these pass."""
    needed = round_up(value, ROW)
    return UnmetConstraint(declared(variable), constraint, Verdict.SILENT, value, needed)


def _fact(
    variable: Variable, constraint: Constraint, value: int = 0, needed: int = 0
) -> UnmetConstraint:
    return UnmetConstraint(declared(variable), constraint, Verdict.REFUSES, value, needed)
