"""What dxc and fxc do alike with the bytes of a buffer."""

from collections.abc import Mapping, Sequence
from typing import Protocol

from bindlens.caches import cached_on_owner
from bindlens.layout.packing import FixedOffsets, body_of
from bindlens.layout.types import TypeLayout
from bindlens.program.types import Order, Variable, struct_of

_NARROW = ("half", "min16float", "min10float", "min16int", "min12int", "min16uint")


def scalar_sizes(sixteen_bit: bool) -> Mapping[str, int]:
    return dict.fromkeys(_NARROW, 2 if sixteen_bit else 4)


class _BufferPacker(Protocol):
    def buffer(
        self, variables: Sequence[Variable], order: Order, fixed: FixedOffsets
    ) -> TypeLayout: ...


@cached_on_owner
def pack_cbuffer(
    block: Variable,
    packer: _BufferPacker,
    members: Sequence[Variable],
    order: Order,
    fixed: FixedOffsets,
) -> TypeLayout:
    return body_of(struct_of(block.type), packer.buffer(members, order, fixed))
