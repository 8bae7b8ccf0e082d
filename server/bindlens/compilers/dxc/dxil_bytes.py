"""Bytes in DXIL: rows of 16 in constant buffers, natural alignment in structured buffers."""

from collections.abc import Sequence
from dataclasses import replace

from bindlens.caches import cached
from bindlens.compilers.dxc.packer import DxcPacker
from bindlens.compilers.hlsl.packing import scalar_sizes
from bindlens.layout.packing import (
    D3D_ROWS,
    ROW,
    SCALAR,
    FixedOffsets,
    MatrixBytes,
    Packer,
    Packing,
    in_order,
    round_up,
    vectors_of,
)
from bindlens.layout.types import Length, TypeLayout
from bindlens.program.types import (
    Array,
    Matrix,
    Order,
    Resource,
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

    def matrix(self, type_: Matrix, order: Order) -> MatrixBytes:
        """A 16-bit component counts as 4 bytes here. A single vector need not start a row."""
        count, length = vectors_of(type_, order)
        component = self.scalar(type_.element).size
        last = length * max(component, 4)
        stride = round_up(last, ROW)
        return MatrixBytes(stride * (count - 1) + last, ROW if count > 1 else component, stride)

    def array(self, element: TypeLayout, length: Length) -> TypeLayout:
        return super().array(element, length)._replace(alignment=ROW)

    def opaque(self, type_: Type, order: Order) -> TypeLayout:
        """dxc counts a structured buffer as a struct that holds one of its elements."""
        if isinstance(type_, Resource) and type_.traits.strided and type_.element:
            element = self.measure(unordered(type_.element), order)
            return TypeLayout(element.size, ROW, doubt=element.doubt)
        return super().opaque(type_, order)

    def close(self, body: TypeLayout) -> TypeLayout:
        return body._replace(alignment=ROW)

    def offset(self, end: int, variable: Variable, type_: TypeLayout) -> int:
        """In a struct, a matrix starts where it would without its `row_major` or `column_major`.

        A resource starts wherever the member before it ends.
        """
        if isinstance(variable.type, Resource):
            return end
        size, alignment = type_.size, type_.alignment
        if isinstance(matrix := variable.type, Matrix):
            size = matrix.rows * matrix.columns * self.scalar(matrix.element).size
            alignment = self.matrix(matrix, self._default).alignment
        return _in_row(end, size, max(alignment, 4) if _is_narrow(variable.type) else alignment)

    def buffer(
        self, variables: Sequence[Variable], order: Order, fixed: FixedOffsets
    ) -> TypeLayout:
        """The members of a `cbuffer` or of `$Globals`. The others follow all that are `fixed`."""
        packer = _TopLevelPacker(self, minimum_precision=self._minimum_precision)
        first = packer.members(fixed, order, fixed)
        rest = packer.members((v for v in variables if v not in fixed), order, after=first)
        return in_order(rest._replace(alignment=ROW), (*first.members, *rest.members), variables)


class _TopLevelPacker(Packer):
    """Places the members of one buffer, for which dxc has other rules than for a struct's."""

    def __init__(self, rows: RowPacker, *, minimum_precision: bool) -> None:
        super().__init__(rows.packing)
        self._rows = rows
        self._minimum_precision = minimum_precision
        self._in_narrow_row = False

    def member(self, variable: Variable, order: Order) -> TypeLayout:
        return self._rows.measure(variable.type, order)

    def keeps(self, variable: Variable, type_: TypeLayout) -> bool:
        return bool(type_.size or type_.doubt or isinstance(innermost(variable.type), Struct))

    def offset(self, end: int, variable: Variable, type_: TypeLayout) -> int:
        """Minimum-precision members share no row with others."""
        if not type_.size:
            return end
        alignment = type_.alignment
        if isinstance(variable.type, Matrix) and alignment < ROW:
            alignment = 1
        if self._minimum_precision and not isinstance(variable.type, Array):
            narrow = _is_narrow(variable.type) or _is_bool_matrix(variable.type)
            if narrow != self._in_narrow_row:
                alignment, self._in_narrow_row = ROW, narrow
        return _in_row(end, type_.size, alignment)


def unordered(type_: Type) -> Type:
    """A structured buffer's element as dxc stores it: a bare matrix loses its written order."""
    if isinstance(type_, Array):
        return replace(type_, element=unordered(type_.element))
    return replace(type_, order=None) if isinstance(type_, Matrix) else type_


def _in_row(end: int, size: int, alignment: int) -> int:
    return round_up(end, ROW if end % ROW + size > ROW else alignment)


def _is_narrow(type_: Type) -> bool:
    scalar = type_.element if isinstance(type_, Vector | Matrix) else type_
    return isinstance(scalar, Scalar) and scalar.name.startswith("min")


def _is_bool_matrix(type_: Type) -> bool:
    """dxc sees the one-bit components that it has in registers, and takes them for narrow ones."""
    return isinstance(type_, Matrix) and type_.element.name == "bool"


@cached(16)
def packers(sixteen_bit: bool, order: Order) -> tuple[RowPacker, DxcPacker]:
    """For constant buffers, and for structured buffers."""
    sizes = scalar_sizes(sixteen_bit)
    rows = RowPacker(
        replace(D3D_ROWS, scalar_sizes=sizes), order, minimum_precision=not sixteen_bit
    )
    return rows, DxcPacker(replace(SCALAR, scalar_sizes=sizes))
