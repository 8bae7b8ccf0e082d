"""Packing as both of dxc's back ends do it: a base is one member, and empty members align."""

from collections.abc import Iterable, Mapping

from bindlens.findings import Doubt
from bindlens.layout.model import Member
from bindlens.layout.packing import Extent, Packer
from bindlens.program.annotations import UNANNOTATED
from bindlens.program.types import Order, Struct, Variable

_NARROW = ("half", "min16float", "min10float", "min16int", "min12int", "min16uint")


def scalar_sizes(sixteen_bit: bool) -> Mapping[str, int]:
    return dict.fromkeys(_NARROW, 2 if sixteen_bit else 4)


class DxcPacker(Packer):
    def struct(self, type_: Struct, order: Order) -> Extent:
        bases = [_as_member(base) for base in type_.bases]
        return self.close(self.place([*bases, *type_.fields], order, {}))

    def place(
        self,
        variables: Iterable[Variable],
        order: Order,
        fixed: Mapping[Variable, int],
    ) -> Extent:
        """Each follows the one before, unless `fixed` or an annotation places it."""
        placed: list[Member] = []
        end, top, alignment, loose = 0, 0, 1, False
        before: Doubt | None = None  # of `end`
        doubt: Doubt | None = None
        free_bits = 0
        for variable in variables:
            extent = self.measure(variable.type, order)
            bits = variable.bits
            if isinstance(bits, Doubt):
                extent, bits = extent._replace(doubt=bits, loose=True), None
            written = fixed[variable] if variable in fixed else self.written_offset(variable)
            if isinstance(written, int):
                offset, before = written, None
            elif bits and bits <= free_bits and self.shares_bits(placed[-1], variable, extent):
                offset, free_bits = placed[-1].offset, free_bits - bits
                placed.append(Member(variable, offset, extent.size, doubt=before))
                continue
            elif bits == 0:
                free_bits = 0
                continue
            else:
                offset, before = self.offset(end, variable, extent), written or before
            end, before = offset + extent.size, before or extent.doubt
            top, alignment = max(top, end), max(alignment, extent.alignment)
            doubt, loose = doubt or before, loose or extent.loose
            free_bits = 8 * extent.size - bits if bits else 0
            explicit = isinstance(written, int)
            placed.append(
                Member(
                    variable, offset, extent.size, extent.stride, extent.members, before, explicit
                )
            )
        return Extent(top, alignment, None, tuple(placed), doubt, loose)

    def shares_bits(self, previous: Member, variable: Variable, extent: Extent) -> bool:
        return self.shares_unit(previous, extent)


def _as_member(base: Struct) -> Variable:
    span = base.span
    return Variable(base.name, base, span, span, span, frozenset(), UNANNOTATED, transparent=True)
