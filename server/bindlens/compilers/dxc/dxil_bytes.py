"""Bytes in DXIL: rows of 16 in constant buffers, natural alignment in structured buffers."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache

from bindlens.compilers.dxc.packer import DxcPacker, scalar_sizes
from bindlens.findings import Doubt
from bindlens.layout.model import Member
from bindlens.layout.packing import D3D_ROWS, ROW, SCALAR, Extent, Packing, round_up
from bindlens.program.types import (
    Array,
    Matrix,
    Order,
    Scalar,
    Struct,
    Type,
    Variable,
    Vector,
    innermost,
)


class RowPacker(DxcPacker):
    def __init__(self, packing: Packing, default: Order, *, minimum_precision: bool) -> None:
        super().__init__(packing)
        self._default = default
        self._minimum_precision = minimum_precision

    def matrix(self, type_: Matrix, order: Order) -> Extent:
        """A 16-bit component counts as 4 bytes here. One vector need not start a row."""
        count, length = type_.columns, type_.rows
        if order is Order.ROW_MAJOR:
            count, length = length, count
        component = self.scalar(type_.element)
        last = length * max(component, 4)
        return Extent(round_up(last, ROW) * (count - 1) + last, ROW if count > 1 else component)

    def array(self, element: Extent, length: int | Doubt | None) -> Extent:
        return super().array(element, length)._replace(alignment=ROW)

    def close(self, body: Extent) -> Extent:
        return body._replace(alignment=ROW)

    def offset(self, end: int, variable: Variable, extent: Extent) -> int:
        """In a struct, a matrix starts where it would without its `row_major` or `column_major`."""
        size, alignment = extent.size, extent.alignment
        if isinstance(matrix := variable.type, Matrix):
            size = matrix.rows * matrix.columns * self.scalar(matrix.element)
            alignment = self.matrix(matrix, self._default).alignment
        return _in_row(end, size, max(alignment, 4 * _is_narrow(variable.type)))

    def buffer(
        self, variables: Sequence[Variable], order: Order, fixed: Mapping[Variable, int]
    ) -> Extent:
        """The members of a `cbuffer` or of `$Globals`. The others follow all that are `fixed`."""
        extents = [self.measure(variable.type, order) for variable in variables]
        end, before = 0, None
        for variable, extent in zip(variables, extents, strict=True) if fixed else ():
            if variable in fixed:
                end, before = max(end, fixed[variable] + extent.size), before or extent.doubt
        members, narrow_row = [], False
        for variable, extent in zip(variables, extents, strict=True):
            offset, doubt = fixed.get(variable), extent.doubt
            if offset is None:
                offset, narrow_row = self._next(end, variable.type, extent, narrow_row)
                end, before = offset + extent.size, before or doubt
                doubt = before
            if extent.size or extent.doubt or isinstance(innermost(variable.type), Struct):
                size, stride, inner = extent.size, extent.stride, extent.members
                members.append(
                    Member(variable, offset, size, stride, inner, doubt, variable in fixed)
                )
        return Extent(end, ROW, None, tuple(members), before)

    def _next(self, end: int, type_: Type, extent: Extent, narrow_row: bool) -> tuple[int, bool]:
        """Minimum-precision members share no row with others, but only at the top level."""
        if not extent.size:
            return end, narrow_row
        alignment = extent.alignment
        if isinstance(type_, Matrix) and alignment < ROW:
            alignment = 1
        if self._minimum_precision and not isinstance(type_, Array):
            narrow = _is_narrow(type_)
            alignment, narrow_row = (ROW if narrow != narrow_row else alignment), narrow
        return _in_row(end, extent.size, alignment), narrow_row


def _in_row(end: int, size: int, alignment: int) -> int:
    return round_up(end, ROW if end % ROW + size > ROW else alignment)


def _is_narrow(type_: Type) -> bool:
    scalar = type_.element if isinstance(type_, Vector | Matrix) else type_
    return isinstance(scalar, Scalar) and scalar.name.startswith("min")


@cache
def packers(sixteen_bit: bool, order: Order) -> tuple[RowPacker, DxcPacker]:
    """For constant buffers, and for structured buffers."""
    sizes = scalar_sizes(sixteen_bit)
    rows = RowPacker(
        replace(D3D_ROWS, scalar_sizes=sizes), order, minimum_precision=not sixteen_bit
    )
    return rows, DxcPacker(replace(SCALAR, scalar_sizes=sizes))
