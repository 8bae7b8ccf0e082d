"""The bytes of WGSL's types. They are the same in every address space."""

from collections.abc import Sequence
from dataclasses import replace

from bindlens.findings import Doubt
from bindlens.layout.model import Buffer
from bindlens.layout.packing import NOTHING, STD430, Packer
from bindlens.layout.types import StructShape, TypeLayout
from bindlens.program.types import Intrinsic, Order, Scalar, Struct, Type, Variable
from bindlens.program.wgsl import condition_on

PACKING = "WGSL"


class _Packer(Packer):
    def opaque(self, type_: Type, order: Order) -> TypeLayout:
        match type_:
            case Intrinsic("atomic", (Scalar() as element,)):
                return self.measure(element, order)
        return NOTHING

    def struct(self, type_: Struct, order: Order) -> TypeLayout:
        """`@size` and `@align` move members. Each keeps its own type, so the rest is padding."""
        whole = super().struct(type_, order)
        members = (
            replace(member, type=self.measure(field.type, order))
            for member, field in zip(whole.members, type_.fields, strict=True)
        )
        return whole._replace(shape=StructShape(tuple(members)))

    def keeps(self, variable: Variable, type_: TypeLayout) -> bool:
        return True

    def member(self, variable: Variable, order: Order) -> TypeLayout:
        layout, written = self.measure(variable.type, order), variable.annotations
        size, align = (
            attribute.number() if (attribute := written.attribute(name)) else 0
            for name in ("size", "align")
        )
        align = condition_on(written) or align
        if isinstance(align, Doubt):
            return layout._replace(doubt=align, unknown_alignment=True)
        layout = layout._replace(alignment=max(layout.alignment, align))
        if isinstance(size, Doubt):
            return layout._replace(doubt=layout.doubt or size)
        return layout._replace(size=max(layout.size, size))


_PACKER = _Packer(replace(STD430, name=PACKING), "wgsl")


def measure(type_: Type) -> TypeLayout:
    return _PACKER.measure(type_, Order.COLUMN_MAJOR)


def pack_type(type_: Type) -> Sequence[Buffer]:
    return [Buffer.unnamed(measure(type_), PACKING)]
