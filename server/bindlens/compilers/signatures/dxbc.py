"""How fxc fits the elements of one signature into registers."""

from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

from bindlens.compilers.signatures.registers import COMPONENTS, REGISTERS, Position, Positions
from bindlens.layout.model import SemanticKind, SignatureElement

_Kind = SemanticKind
# The kinds that an element of each kind may follow within a register.
_MAY_FOLLOW = {
    _Kind.ARBITRARY: {_Kind.ARBITRARY, _Kind.TESS_FACTOR},
    _Kind.SYSTEM: {_Kind.ARBITRARY, _Kind.SYSTEM, _Kind.GENERATED},
    _Kind.CLIP_CULL: {_Kind.CLIP_CULL},
    _Kind.TESS_FACTOR: {_Kind.ARBITRARY},
    _Kind.GENERATED: {_Kind.GENERATED},
}


class _Register(NamedTuple):
    taken: frozenset[int]  # its components
    interpolation: str
    kinds: frozenset[SemanticKind]

    def admits(self, element: SignatureElement, start: int) -> bool:
        is_free = self.taken.isdisjoint(range(start, start + element.width))
        is_alike = self.interpolation == element.interpolation
        return is_free and is_alike and self.kinds <= _MAY_FOLLOW[element.kind]


def leftmost_fit(elements: Sequence[SignatureElement]) -> Positions:
    """In the order of declaration, each takes the lowest component that a register in use offers.

    An array and the first field of a struct always start a new register.
    """
    positions: Positions = [None] * len(elements)
    registers: list[_Register] = []
    begun = {""}  # the structs of which a field has been placed
    for at, element in enumerate(elements):
        is_first = (element.struct or "") not in begun
        begun.update(accumulate((element.struct or "").split("."), "{}.{}".format))
        if element.kind not in _MAY_FOLLOW:
            continue
        rows = len(element.indices)
        position = None if element.is_array or is_first else _gap(element, registers)
        if position is None:
            if len(registers) + rows > REGISTERS:
                break  # The compiler gives up here.
            position = Position(len(registers), 0)
            registers += [_Register(frozenset(), element.interpolation, frozenset())] * rows
        components = range(position.component, position.component + element.width)
        for number in range(position.register, position.register + rows):
            taken, interpolation, kinds = registers[number]
            registers[number] = _Register(
                taken.union(components), interpolation, kinds | {element.kind}
            )
        positions[at] = position
    return positions


def _gap(element: SignatureElement, registers: Sequence[_Register]) -> Position | None:
    rows = len(element.indices)
    for component in range(1, COMPONENTS - element.width + 1):
        for first in range(len(registers) - rows + 1):
            if all(one.admits(element, component) for one in registers[first : first + rows]):
                return Position(first, component)
    return None
