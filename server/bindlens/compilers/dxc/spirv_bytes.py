"""Bytes in SPIR-V, under each of dxc's four layout options."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache

from bindlens.compilers.dxc.command import Options
from bindlens.compilers.dxc.packer import DxcPacker, scalar_sizes
from bindlens.compilers.dxc.registers import packed_offset
from bindlens.doubts import DoubtKind
from bindlens.findings import Doubt
from bindlens.layout.model import Member
from bindlens.layout.packing import D3D_ROWS, ROW, SCALAR, STD140, STD430, Extent, round_up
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
    ) -> Extent:
        """Those that are `fixed` by `register(cN)` come first, by offset."""
        if not fixed:
            return self.place(variables, order, fixed)
        rest = [variable for variable in variables if variable not in fixed]
        extent = self.place([*sorted(fixed, key=fixed.__getitem__), *rest], order, fixed)
        members = {member.variable: member for member in extent.members}
        return extent._replace(members=tuple(members[variable] for variable in variables))

    def matrix(self, type_: Matrix, order: Order) -> Extent:
        count, length = type_.columns, type_.rows
        if order is Order.ROW_MAJOR:
            count, length = length, count
        if not self.packing.padded_arrays and count > 1:
            component = self.scalar(type_.element)
            alignment = round_up(component << (length - 1).bit_length(), ROW)
            return Extent(ROW * (count - 1) + length * component, alignment)
        if 1 in (count, length):
            return self.vector(type_.element, count * length)
        return super().matrix(type_, order)

    def array(self, element: Extent, length: int | Doubt | None) -> Extent:
        if not element.size and not element.doubt:  # of empty structs
            element = element._replace(size=self.packing.aggregate_alignment & ROW)
        return super().array(element, length)

    def close(self, body: Extent) -> Extent:
        alignment = max(body.alignment, self.packing.aggregate_alignment)
        return super().close(body._replace(alignment=alignment))

    def opaque(self, type_: Type, order: Order) -> Extent:
        match type_:
            case Intrinsic("vk::SpirvType", (_, int(size), int(alignment), *_)):
                return Extent(size, max(alignment, 1))
            case Intrinsic(name):
                return Extent(0, doubt=Doubt(DoubtKind.UNKNOWN_SIZE, name), loose=True)
        return super().opaque(type_, order)

    def written_offset(self, variable: Variable) -> int | Doubt | None:
        if attribute := variable.annotations.attribute("vk::offset"):
            return attribute.number()
        return packed_offset(variable)

    def shares_bits(self, previous: Member, variable: Variable, extent: Extent) -> bool:
        return previous.variable.type == variable.type

    def offset(self, end: int, variable: Variable, extent: Extent) -> int:
        component = _vector_component(variable.type) if self.packing.relaxed_vectors else None
        if component is None:
            return round_up(end, extent.alignment)
        size = self.scalar(component)
        offset = round_up(end, size if size <= 4 else extent.alignment)
        return round_up(offset, ROW) if offset % ROW + extent.size > ROW else offset


def _vector_component(type_: Type) -> Scalar | None:
    """A matrix with one row or one column is a vector in SPIR-V."""
    if isinstance(type_, Vector):
        return type_.element if type_.length > 1 else None
    if isinstance(type_, Matrix) and (type_.rows == 1) != (type_.columns == 1):
        return type_.element
    return None


def packers(options: Options) -> tuple[SpirvPacker, SpirvPacker]:
    flag = next((flag for flag in _RULES if flag in options.flags), None)
    return _packers(flag, options.sixteen_bit)


@cache
def _packers(flag: str | None, sixteen_bit: bool) -> tuple[SpirvPacker, SpirvPacker]:
    sizes = scalar_sizes(sixteen_bit)
    uniform, storage = (SpirvPacker(replace(rule, scalar_sizes=sizes)) for rule in _RULES[flag])
    return uniform, storage
