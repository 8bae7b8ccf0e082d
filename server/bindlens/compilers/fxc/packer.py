"""Bytes in DXBC: rows of 16 in constant buffers, natural alignment in structured buffers."""

from collections.abc import Sequence
from dataclasses import replace

from bindlens.caches import cached
from bindlens.compilers.hlsl.packing import scalar_sizes
from bindlens.doubts import DoubtKind
from bindlens.findings import Doubt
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
    within_row,
)
from bindlens.layout.types import TypeLayout
from bindlens.program.types import (
    Array,
    Matrix,
    Order,
    Scalar,
    Struct,
    Type,
    Variable,
    Vector,
    all_fields,
    innermost,
)

_NEW_ROW = "none"  # a precision that no member has


class RowPacker(Packer):
    def __init__(self, packing: Packing, *, mixes_precisions: bool = False) -> None:
        super().__init__(packing)
        self.mixes_precisions = mixes_precisions
        # Inside a member whose offset is written, numbers of any precision share a row.
        self.for_fixed = self if mixes_precisions else RowPacker(packing, mixes_precisions=True)

    def matrix(self, type_: Matrix, order: Order) -> MatrixBytes:
        """A single vector need not start a row."""
        count, length = vectors_of(type_, order)
        vector = self.vector(type_.element, length)
        stride = round_up(vector.size, ROW)
        alignment = ROW if count > 1 else vector.alignment
        return MatrixBytes(stride * (count - 1) + vector.size, alignment, stride)

    def struct(self, type_: Struct, order: Order) -> TypeLayout:
        return self.buffer(all_fields(type_), order, {})

    def buffer(
        self, variables: Sequence[Variable], order: Order, fixed: FixedOffsets
    ) -> TypeLayout:
        """The members that are not `fixed` follow all that are."""
        cursor = _Cursor(self, fixed)
        first = cursor.members(fixed, order, fixed)
        free = [one for one in variables if one not in fixed]
        narrow = (one for one in variables if _last_precision(one.type))
        if fixed and free and (one := next(narrow, None)):  # Then fxc mixes them in some rows.
            unknown = Doubt(DoubtKind.NOT_MODELLED, f"{one.name} beside register(cN)", one.span)
            first = first._replace(doubt=first.doubt or unknown)
        rest = cursor.members(free, order, after=first)
        return in_order(rest._replace(alignment=ROW), (*first.members, *rest.members), variables)


class _Cursor(Packer):
    """Places the members of one struct or buffer, and remembers what the last row holds."""

    def __init__(self, rows: RowPacker, fixed: FixedOffsets) -> None:
        super().__init__(rows.packing)
        self._rows = rows
        self._fixed = fixed
        self._precision: str | None = None

    def member(self, variable: Variable, order: Order) -> TypeLayout:
        rows = self._rows.for_fixed if variable in self._fixed else self._rows
        return rows.measure(variable.type, order)

    def keeps(self, variable: Variable, type_: TypeLayout) -> bool:
        """Even a struct without data starts a row, and so does an array of resources."""
        if isinstance(variable.type, Array) and not type_.size:
            self._precision = _NEW_ROW
        return super().keeps(variable, type_) or isinstance(innermost(variable.type), Struct)

    def offset(self, end: int, variable: Variable, type_: TypeLayout) -> int:
        """A row holds numbers of one precision."""
        own = "" if self._rows.mixes_precisions else _last_precision(variable.type)
        before, self._precision = self._precision, own
        if before not in (None, self._precision) or isinstance(variable.type, Array):
            return round_up(end, ROW)
        return within_row(round_up(end, type_.alignment), type_.size)


def _last_precision(type_: Type) -> str | None:
    """The bits of the last number in it: "16" for `min16int`, "" for full precision."""
    type_ = innermost(type_)
    if isinstance(type_, Struct):
        precisions = (_last_precision(field.type) for field in reversed(all_fields(type_)))
        return next((one for one in precisions if one is not None), None)
    scalar = type_.element if isinstance(type_, Vector | Matrix) else type_
    if not isinstance(scalar, Scalar):
        return None
    return scalar.name[3:5] if scalar.name.startswith("min") else ""


@cached(1)
def packers() -> tuple[RowPacker, Packer]:
    """For constant buffers, and for structured buffers."""
    sizes = scalar_sizes(sixteen_bit=False)
    rows, structured = (replace(one, scalar_sizes=sizes) for one in (D3D_ROWS, SCALAR))
    return RowPacker(rows), Packer(structured)
