"""dxc to DXIL: what is its own in how it gives out registers."""

from collections.abc import Iterable, Sequence
from enum import IntEnum

from bindlens.compilers.dxc.allocator import Allocator
from bindlens.compilers.hlsl.assigner import Assigner, Claim, by_class_and_space
from bindlens.doubts import DoubtKind
from bindlens.findings import Doubt
from bindlens.layout.model import UNBOUND, Binding, Kind, Status, Why


class Rank(IntEnum):
    UNKNOWN = 0  # an unresolved type with a register: it may stand anywhere
    PLAIN = 1
    NESTED = 2  # in a struct or a buffer
    TEXTURE_BUFFER = 3


def assign(allocator: Allocator, claims: Iterable[Claim]) -> None:
    groups = by_class_and_space(claims)
    for (kind, space), group in groups.items():
        assigner = _DxilAssigner(allocator, group)
        if kind is Kind.B and allocator.options.reserves_registers:
            assigner.reserve(groups.get((Kind.T, space), ()))
        assigner.assign()


class _DxilAssigner(Assigner):
    # dxc places these in the order in which its passes happen to meet their uses.
    unordered = Rank.NESTED, DoubtKind.NESTED_ORDER

    def __init__(self, allocator: Allocator, claims: Sequence[Claim]) -> None:
        super().__init__(allocator, claims)
        self._options = allocator.options
        self._is_linked = allocator.options.library and allocator.options.default_space is None

    def reserve(self, claims: Iterable[Claim]) -> None:
        """When dxc reserves registers, it still counts texture buffers as constant buffers."""
        for binding, rank, _ in claims:
            is_written = rank is Rank.TEXTURE_BUFFER and binding.reason.why is Why.EXPLICIT
            if is_written and binding.index is not None:
                self._ranges.claim(binding.index, binding.count, binding.id.path)

    def _is_reserved(self, binding: Binding) -> bool:
        return binding.declaration is binding.root and self._options.reserves_registers

    def _finds_overlap(self, first: Binding, second: Binding) -> bool:
        """Where the linker gives out the registers, only the validator looks."""
        return not (self._is_linked and "-Vd" in self._options.flags)

    def _fill(self) -> None:
        if self._is_linked:
            for claim in self._automatic:
                self._leave_to_linker(claim.binding)
        else:
            super()._fill()

    def _leave_to_linker(self, binding: Binding) -> None:
        binding.reason = UNBOUND
        binding.dropped = self._allocator.usage.of(binding) is Status.UNUSED
        if not binding.dropped:
            binding.doubt = binding.doubt or self._allocator.doubt(
                Doubt(DoubtKind.LINKER_REGISTERS)
            )
