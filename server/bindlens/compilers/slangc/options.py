"""What a slangc command line says about layout."""

from dataclasses import dataclass
from typing import NamedTuple

from bindlens.invocation import Invocation, Language
from bindlens.layout.model import Kind
from bindlens.program.types import Order


class Shift(NamedTuple):
    kind: Kind
    space: int | None  # None for all
    amount: int
    flag: str


class Pinned(NamedTuple):
    """The set and binding that a flag gives to `$Globals` or to the heap."""

    space: int
    binding: int
    flag: str


@dataclass(frozen=True, slots=True)
class Options:
    units: tuple[tuple[Language, tuple[str, ...]], ...] = ()
    # Direct3D without a profile of `sm_5_1` or later gets Direct3D 11's rules, even in DXIL.
    before_sm_5_1: bool = False
    sixteen_bit: bool = False  # From shader model 6.2, slangc has dxc keep `half` narrow.
    glsl_output: bool = False  # also on the way to SPIR-V
    allow_glsl: bool = False
    unscoped_enums: bool = False
    order: Order = Order.COLUMN_MAJOR
    packings: frozenset[str] = frozenset()  # the `-fvk-use-*-layout` flags
    msvc_bit_fields: bool = False
    shifts: tuple[Shift, ...] = ()
    globals_at: Pinned | None = None
    heap_from: Pinned | None = None
    capabilities: frozenset[str] = frozenset()
    disabled: frozenset[str] = frozenset()  # warnings, by number or by name
    fatal: frozenset[str] = frozenset()  # the same, or "all"

    def shift(self, kind: Kind, space: int) -> Shift | None:
        """The flag for this very space outranks one for all; otherwise the last wins."""
        for wanted in (space, None):
            for shift in reversed(self.shifts):
                if shift.kind is kind and shift.space == wanted:
                    return shift
        return None


def options_of(invocation: Invocation) -> Options:
    assert isinstance(invocation.options, Options)
    return invocation.options
