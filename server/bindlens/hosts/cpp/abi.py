"""How MSVC and the Itanium ABI, which GCC and Clang follow elsewhere, lay out a class."""

from typing import NamedTuple

from bindlens.findings import Doubt
from bindlens.hosts.model import HostType, Written
from bindlens.hosts.placing import Placer, not_modelled
from bindlens.layout.packing import round_up


class Abi(NamedTuple):
    """The choices that the source does not make."""

    windows: bool = True
    reuses_tail: bool = True  # of a base that is not plain; Itanium compilers differ on what is
    glm_aligned: bool = False


class CppType(NamedTuple):
    host: HostType
    required: int = 1  # the alignment that was asked for, which MSVC keeps under any packing
    is_plain: bool = True
    as_base: "Base | None" = None  # None for anything but a class


class Base(NamedTuple):
    size: int  # what a derived class cannot reuse; 0 for an empty class
    required: int
    has_empty: bool  # it is an empty class or holds one, and two of those may not share an address


class Alignment(NamedTuple):
    """What attributes ask for."""

    at_least: int = 0
    packed: bool = False


class ClassPlacer(Placer):
    def __init__(
        self, abi: Abi, pack: int, asked: Alignment, *, union: bool, doubt: Doubt | None
    ) -> None:
        super().__init__(union=union, doubt=doubt)
        self._abi = abi
        self._asked = asked
        # MSVC ignores a packing that is larger than a pointer.
        self._pack = (1 if asked.packed else pack if pack <= 8 else 0) if abi.windows else pack
        self._required = 1
        self._is_plain = True
        self._has_empty = False
        self._bases = 0
        self._after_empty_base = False
        self._least_size = 0
        self._free_bits = 0  # that the last bit-field left before `end`
        self._unit = 0  # the size of that bit-field's type, if it was the last member

    def add_base(self, kind: CppType, base: Base) -> None:
        if self._bases and (base.has_empty or self._has_empty):
            self.suspect(not_modelled("an empty class among several bases"))
        self._bases += 1
        self._is_plain = False
        self._has_empty |= base.has_empty
        self._after_empty_base = not base.size
        alignment = self._packed(kind.host.alignment)
        if self._abi.windows:
            self._required = max(self._required, base.required)
            offset = round_up(self.end, max(alignment, base.required))
            self.inline(self.reserve(base.size, alignment, offset), kind.host)
        else:
            self.inline(self.reserve(base.size, alignment), kind.host)
            self._least_size = max(self._least_size, 0 if base.size else kind.host.size)

    def add_field(self, name: str, kind: CppType, asked: Alignment, written: Written) -> None:
        """One without a name is an anonymous struct or union."""
        has_empty = bool(kind.as_base and kind.as_base.has_empty)
        if self._after_empty_base and has_empty:
            self.suspect(not_modelled("an empty class at the address of an empty base"))
        self._has_empty |= has_empty
        self._is_plain &= kind.is_plain
        self._after_empty_base, self._free_bits, self._unit = False, 0, 0
        natural = 1 if asked.packed or self._asked.packed else kind.host.alignment
        if self._asked.packed and not kind.is_plain and kind.host.alignment > 1:
            self.suspect(not_modelled("a class with constructors in a packed one"))
        if self._abi.windows:
            required = max(kind.required, asked.at_least)
            self._required = max(self._required, required)
            alignment = max(self._packed(natural), required)
        else:
            alignment = self._packed(max(natural, asked.at_least))
        offset = self.reserve(kind.host.size, alignment)
        if name:
            self.add(name, offset, kind.host, written)
        else:
            self.inline(offset, kind.host)

    def add_bits(self, name: str, kind: HostType, width: int, written: Written) -> None:
        if not 0 <= width <= 8 * kind.size or not kind.size:
            self.suspect(kind.doubt or not_modelled(f"a bit-field of {width} bits"))
            first = 8 * self.end
        elif self._abi.windows:
            first = self._microsoft_bits(kind.size, width)
        else:
            first = self._itanium_bits(kind.size, width, named=bool(name))
        self._after_empty_base = False
        if name:
            own_unit = self._abi.windows or not kind.size
            unit = max(0, self.end - kind.size) if own_unit else first // 8 // kind.size * kind.size
            unit = 0 if self.union else unit
            self.add(name, unit, kind, written, (first - 8 * unit, width))

    def _microsoft_bits(self, size: int, width: int) -> int:
        """Bit-fields share a unit while their types have one size, and each unit is whole."""
        alignment = 1 if self.union else self._packed(size)
        if not width:
            if self._unit:
                self.reserve(size if self.union else 0, alignment)
            self._unit = 0
            return 0
        if self.union or self._unit != size or width > self._free_bits:
            self.reserve(size, alignment)
            self._unit, self._free_bits = size, 8 * size
        self._free_bits -= width
        return 0 if self.union else 8 * self.end - self._free_bits - width

    def _itanium_bits(self, size: int, width: int, *, named: bool) -> int:
        """A bit-field takes the next free bits, unless it would straddle a unit of its type."""
        first = 0 if self.union else 8 * self.end - self._free_bits
        straddles = first % (8 * size) + width > 8 * size
        if not width or (straddles and not self._pack and not self._asked.packed):
            first = round_up(first, 8 * size)
        alignment = self._packed(size) if named and (self._pack or not self._asked.packed) else 1
        self.reserve(round_up(first + width, 8) // 8, alignment, 0)
        self._free_bits = 8 * self.end - first - width
        return first

    def _packed(self, alignment: int) -> int:
        return min(alignment, self._pack) if self._pack else alignment

    def finish_class(self, *, is_plain: bool) -> CppType:
        is_plain, asked = is_plain and self._is_plain, self._asked.at_least
        required = max(self._required, asked)
        as_base = round_up(self.end, self._packed(self.alignment))
        self.alignment = max(self.alignment, required if self._abi.windows else asked)
        size = round_up(max(self.end, self._least_size, 1), self.alignment)
        if self._abi.windows and not self.end:
            size = self.alignment
        if not self._abi.windows:
            reused = self._abi.reuses_tail and not is_plain
            as_base = self.end if reused or not self.end else size
        base = Base(as_base, required, self._has_empty or not self.end)
        return CppType(self.finish(size), self.alignment if asked else required, is_plain, base)
