"""Packing as both of dxc's back ends do it: a base is one member, and empty members align."""

from bindlens.layout.packing import Packer
from bindlens.layout.types import TypeLayout
from bindlens.program.annotations import UNANNOTATED
from bindlens.program.types import Order, Struct, Variable


class DxcPacker(Packer):
    def struct(self, type_: Struct, order: Order) -> TypeLayout:
        bases = [_as_member(base) for base in type_.bases]
        return self.close(self.members([*bases, *type_.fields], order))

    def keeps(self, variable: Variable, type_: TypeLayout) -> bool:
        return True


def _as_member(base: Struct) -> Variable:
    span = base.span
    return Variable(base.name, base, span, span, span, frozenset(), UNANNOTATED, transparent=True)
