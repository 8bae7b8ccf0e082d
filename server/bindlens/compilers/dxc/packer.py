"""Packing as both of dxc's back ends do it: a base is one member, and empty members align."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from bindlens.findings import Doubt
from bindlens.layout.model import Member
from bindlens.layout.packing import Extent, Packer, round_up
from bindlens.program.types import Order, Struct, Variable

_NARROW = ("half", "min16float", "min10float", "min16int", "min12int", "min16uint")


def scalar_sizes(sixteen_bit: bool) -> Mapping[str, int]:
    return dict.fromkeys(_NARROW, 2 if sixteen_bit else 4)


class DxcPacker(Packer):
    def struct(self, type_: Struct, order: Order) -> Extent:
        body = Extent(0)
        for base in type_.bases:
            inherited = self.measure(base, order)
            start = round_up(body.size, inherited.alignment)
            moved = [_moved(member, start) for member in inherited.members]
            body = self._extended(body, inherited, start + inherited.size, moved)
        own = self.place(type_.fields, order, body.size, {}, body.doubt)
        return self.close(self._extended(body, own, own.size, own.members))

    @staticmethod
    def _extended(body: Extent, more: Extent, size: int, members: Iterable[Member]) -> Extent:
        alignment, doubt = max(body.alignment, more.alignment), body.doubt or more.doubt
        placed = (*body.members, *members)
        return Extent(size, alignment, None, placed, doubt, body.loose or more.loose)

    def place(
        self,
        variables: Iterable[Variable],
        order: Order,
        start: int,
        fixed: Mapping[Variable, int],
        before: Doubt | None = None,
    ) -> Extent:
        """Each follows the one before, unless `fixed` or an annotation places it."""
        placed: list[Member] = []
        end, top, alignment, loose, doubt = start, start, 1, False, before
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


def _moved(member: Member, by: int) -> Member:
    return replace(member, offset=member.offset + by) if by else member
