"""Bytes in SPIR-V, under each of dxc's four layout options."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from bindlens.caches import Caches, cached
from bindlens.compilers.dxc.attributes import vk_attribute
from bindlens.compilers.dxc.command_line import Options
from bindlens.compilers.dxc.packer import DxcPacker
from bindlens.compilers.hlsl.packing import scalar_sizes
from bindlens.compilers.hlsl.registers import packed_offset
from bindlens.doubts import DoubtKind
from bindlens.findings import Doubt
from bindlens.layout.packing import (
    D3D_ROWS,
    ROW,
    SCALAR,
    STD140,
    STD430,
    MatrixBytes,
    in_order,
    round_up,
    unknown,
    vectors_of,
    within_row,
)
from bindlens.layout.types import Length, TypeLayout
from bindlens.program.types import Intrinsic, Matrix, Order, Scalar, Type, Variable, Vector

_RELAXED_140 = replace(STD140, name="relaxed std140", relaxed_vectors=True)
_RELAXED_430 = replace(STD430, name="relaxed std430", relaxed_vectors=True)
# For uniform buffers, then for storage buffers and push constants. The first flag given wins.
_RULES = {
    "-fvk-use-dx-layout": (D3D_ROWS, SCALAR),
    "-fvk-use-gl-layout": (STD140, STD430),
    "-fvk-use-scalar-layout": (SCALAR, SCALAR),
    None: (_RELAXED_140, _RELAXED_430),
}


class SpirvPacker(DxcPacker):
    def buffer(
        self, variables: Sequence[Variable], order: Order, fixed: Mapping[Variable, int]
    ) -> TypeLayout:
        """Those that are `fixed` by `register(cN)` come first, by offset."""
        rest = [variable for variable in variables if variable not in fixed]
        body = self.members([*sorted(fixed, key=fixed.__getitem__), *rest], order, fixed)
        return in_order(body, body.members, variables) if fixed else body

    def matrix(self, type_: Matrix, order: Order) -> MatrixBytes:
        count, length = vectors_of(type_, order)
        component = self.scalar(type_.element).size
        if not self.packing.padded_arrays and count > 1:
            alignment = round_up(component << (length - 1).bit_length(), ROW)
            return MatrixBytes(ROW * (count - 1) + length * component, alignment, alignment)
        if 1 in (count, length):  # It is a vector in SPIR-V.
            vector = self.vector(type_.element, count * length)
            return MatrixBytes(vector.size, vector.alignment, length * component)
        return super().matrix(type_, order)

    def array(self, element: TypeLayout, length: Length) -> TypeLayout:
        """Where every element starts a row, even an empty struct takes one."""
        if not (element.size or element.doubt) and self.packing.aggregate_alignment == ROW:
            element = element._replace(size=ROW)
        return super().array(element, length)

    def close(self, body: TypeLayout) -> TypeLayout:
        alignment = max(body.alignment, self.packing.aggregate_alignment)
        return super().close(body._replace(alignment=alignment))

    def opaque(self, type_: Type, order: Order) -> TypeLayout:
        match type_:
            case Intrinsic("vk::SpirvType", (_, int(size), int(alignment), *_)):
                return TypeLayout(size, max(alignment, 1))
            case Intrinsic(name):
                return unknown(Doubt(DoubtKind.UNKNOWN_SIZE, name))
        return super().opaque(type_, order)

    def written_offset(self, variable: Variable) -> int | Doubt | None:
        if attribute := vk_attribute(variable.annotations, "vk::offset"):
            return attribute.number()
        return packed_offset(variable)

    def shares_bits(self, previous: TypeLayout, type_: TypeLayout) -> bool:
        return previous.name == type_.name

    def offset(self, end: int, variable: Variable, type_: TypeLayout) -> int:
        component = _vector_component(variable.type) if self.packing.relaxed_vectors else None
        if component is None:
            return round_up(end, type_.alignment)
        size = self.scalar(component).size
        return within_row(round_up(end, size if size <= 4 else type_.alignment), type_.size)


def _vector_component(type_: Type) -> Scalar | None:
    """A matrix with one row or one column is a vector in SPIR-V."""
    if isinstance(type_, Vector):
        return type_.element if type_.length > 1 else None
    if isinstance(type_, Matrix) and (type_.rows == 1) != (type_.columns == 1):
        return type_.element
    return None


def packers(caches: Caches, options: Options) -> tuple[SpirvPacker, SpirvPacker]:
    flag = next((flag for flag in _RULES if flag in options.flags), None)
    return _packers(caches, flag, options.sixteen_bit)


@cached(16)
def _packers(flag: str | None, sixteen_bit: bool) -> tuple[SpirvPacker, SpirvPacker]:
    sizes = scalar_sizes(sixteen_bit)
    uniform, storage = (SpirvPacker(replace(rule, scalar_sizes=sizes)) for rule in _RULES[flag])
    return uniform, storage
