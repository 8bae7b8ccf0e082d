"""Which root parameter serves each binding, whichever compiler placed it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import NamedTuple

from bindlens.layout.model import Binding, Layout
from bindlens.program.model import EntryPoint
from bindlens.syntax.root_signature import Parameter, Range, RootSignature


class Supply(NamedTuple):
    """A range, with the parameter that holds it."""

    parameter: Parameter
    range: Range

    def table_offset(self, binding: Binding) -> int | None:
        """Where the binding's first descriptor stands in the table; None outside a table."""
        if self.range.offset is None or binding.index is None:
            return None
        return self.range.offset + binding.index - self.range.register


class Lack(Enum):
    ABSENT = auto()  # no range holds its first register
    PARTIAL = auto()  # a range holds its first register and ends too soon
    INVISIBLE = auto()  # the range is for another stage
    DENIED = auto()  # a `DENY_..._ROOT_ACCESS` flag shuts its stage out
    NEEDS_TABLE = auto()  # a root descriptor cannot be a texture, typed buffer or have a counter


class Gap(NamedTuple):
    binding: Binding
    lack: Lack
    nearest: Supply | None  # the range that nearly serves it
    # The entry point certainly uses it, its register is certain, and no `Trouble` hides a range.
    certain: bool


class ConstantsMisfit(NamedTuple):
    """Root constants that are fewer or more than their buffer's members need."""

    binding: Binding
    supply: Supply
    needed: int  # 32-bit values, to the end of the last member


@dataclass(frozen=True, slots=True, eq=False)
class Coverage:
    """One root signature, held against one entry point."""

    signature: RootSignature
    entry: EntryPoint | None  # None: from `-rootsig-define`, and there is no entry point
    served: Mapping[Binding, Supply]  # unused bindings too
    gaps: Sequence[Gap]  # never of a binding that the entry point does not use
    overlaps: Sequence[tuple[Supply, Supply]]  # the earlier first
    misfits: Sequence[ConstantsMisfit]


def root_signatures(layout: Layout) -> Sequence[Coverage]:
    """One for each entry point that has a root signature; none unless the target is D3D12."""
    return ()
