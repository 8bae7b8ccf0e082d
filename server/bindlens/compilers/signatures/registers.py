"""Fits the elements of one signature into 32 registers of four components."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

from bindlens.compilers.signatures.semantics import INTERPOLATIONS
from bindlens.layout.model import SemanticKind, SignatureElement

REGISTERS = 32
COMPONENTS = 4
_CLIP_REGISTERS = 2  # that all clip and cull distances must share
# Within a register, ranks never fall from left to right.
_RANKS = {
    SemanticKind.ARBITRARY: 0,
    SemanticKind.SYSTEM: 1,
    SemanticKind.CLIP_CULL: 1,
    SemanticKind.TESS_FACTOR: 1,
    SemanticKind.GENERATED: 2,
}
_NEVER_INDEXED = (SemanticKind.SYSTEM, SemanticKind.GENERATED)
_SIXTEEN_BITS = ("float16_t", "int16_t", "uint16_t")


class Position(NamedTuple):
    register: int
    component: int


# For each element, in order. None for one that takes no register, or for which there is no room.
Positions: TypeAlias = list[Position | None]
Strategy: TypeAlias = Callable[[Sequence[SignatureElement]], Positions]


def one_each(elements: Sequence[SignatureElement]) -> Positions:
    """The inputs of a vertex shader never share a register."""
    positions: Positions = []
    register = 0
    for element in elements:
        is_packed = element.kind in _RANKS
        positions.append(Position(register, 0) if is_packed else None)
        register += len(element.indices) * is_packed
    return positions


def by_target(elements: Sequence[SignatureElement]) -> Positions:
    """`SV_TargetN` is register N."""
    return [
        Position(element.indices[0], 0) if element.kind is SemanticKind.TARGET else None
        for element in elements
    ]


def prefix_stable(elements: Sequence[SignatureElement]) -> Positions:
    """First fit in the order of declaration, so that no element moves an earlier one."""
    positions: Positions = [None] * len(elements)
    grid, distances = _Grid(REGISTERS), _ReservedForDistances()
    for at, element in enumerate(elements):
        if element.kind in _RANKS:
            is_distance = element.kind is SemanticKind.CLIP_CULL
            positions[at] = distances.add(element, grid) if is_distance else grid.add(element)
            if positions[at] is None:
                break  # The compiler gives up here.
    return positions


def optimized(elements: Sequence[SignatureElement]) -> Positions:
    """First fit by kind, then by interpolation mode, and then with the largest first."""
    positions: Positions = [None] * len(elements)
    turns: list[list[int]] = [[] for _ in range(_TURNS)]
    packed = [at for at, element in enumerate(elements) if element.kind in _RANKS]
    if len(packed) > REGISTERS * COMPONENTS:
        return positions
    for at in sorted(packed, key=lambda at: _order_within_turn(elements[at])):
        turns[_turn(elements[at])].append(at)
    grid = _Grid(REGISTERS)
    for turn, members in enumerate(turns):
        group = [elements[at] for at in members]
        found = _add_distances(grid, group) if turn == _DISTANCES else grid.add_all(group)
        for at, position in zip(members, found, strict=True):
            positions[at] = position
    return positions


_WHOLE, _FACTOR_ARRAYS, _ARBITRARY, _SYSTEM, _DISTANCES, _GENERATED, _TURNS = range(7)


def _turn(element: SignatureElement) -> int:
    match element.kind:
        case SemanticKind.CLIP_CULL:
            return _DISTANCES
        case SemanticKind.GENERATED:
            return _GENERATED
        case SemanticKind.TESS_FACTOR:
            return _FACTOR_ARRAYS if len(element.indices) > 1 else _SYSTEM
    if element.width == COMPONENTS:
        return _WHOLE
    return _ARBITRARY if element.kind is SemanticKind.ARBITRARY else _SYSTEM


def _order_within_turn(element: SignatureElement) -> tuple[int, int, int]:
    return INTERPOLATIONS.index(element.interpolation), -len(element.indices), -element.width


class _Register(NamedTuple):
    ranks: tuple[int | None, ...] = (None,) * COMPONENTS  # of what each component holds
    format: tuple[str, bool] | None = None  # which all its elements share; see `_format`
    # The neighbours, as -1 and 1, into which an array or a matrix goes on. Code may index across
    # such registers, which most system values do not allow.
    joined: frozenset[int] = frozenset()
    is_settled: bool = False  # It holds a system value, so it cannot be joined to any more.

    def admits(self, element: SignatureElement, joined: frozenset[int]) -> bool:
        if self.format not in (None, _format(element)):
            return False
        if self.is_settled and not joined <= self.joined:
            return False
        if element.kind is SemanticKind.TESS_FACTOR:
            return self.joined <= joined
        return not (self.joined and element.kind in _NEVER_INDEXED)

    def has_room(self, element: SignatureElement, start: int) -> bool:
        own, end = _RANKS[element.kind], start + element.width
        return all(
            rank is None or (rank <= own if at < start else at >= end and rank >= own)
            for at, rank in enumerate(self.ranks)
        )

    def holding(self, element: SignatureElement, start: int, joined: frozenset[int]) -> "_Register":
        own = (_RANKS[element.kind],) * element.width
        settles = element.kind in (*_NEVER_INDEXED, SemanticKind.TESS_FACTOR)
        return _Register(
            self.ranks[:start] + own + self.ranks[start + element.width :],
            _format(element),
            self.joined | joined,
            self.is_settled or settles,
        )


def _format(element: SignatureElement) -> tuple[str, bool]:
    """Types of minimum precision count as 32 bits wide."""
    return element.interpolation, element.scalar in _SIXTEEN_BITS


def _joins(element: SignatureElement) -> list[frozenset[int]]:
    """For each register of an element, the neighbours that the element takes too."""
    rows = range(len(element.indices))
    return [frozenset(step for step in (-1, 1) if row + step in rows) for row in rows]


class _Grid:
    def __init__(self, size: int) -> None:
        self.registers = [_Register()] * size

    def find(self, element: SignatureElement, start: int = 0) -> Position | None:
        """The first fit from a register on. An array of tessellation factors keeps to `w`."""
        rows = len(element.indices)
        if rows > len(self.registers):
            return None
        is_factor_array = element.kind is SemanticKind.TESS_FACTOR and rows > 1
        components = range(3 if is_factor_array else 0, COMPONENTS - element.width + 1)
        joins = _joins(element)
        for first in range(start, len(self.registers) - rows + 1):
            run = self.registers[first : first + rows]
            if run[0].ranks.count(None) < element.width:
                continue
            if all(one.admits(element, joined) for one, joined in zip(run, joins, strict=True)):
                for component in components:
                    if all(one.has_room(element, component) for one in run):
                        return Position(first, component)
        return None

    def put(self, element: SignatureElement, position: Position) -> None:
        for at, joined in enumerate(_joins(element), position.register):
            self.registers[at] = self.registers[at].holding(element, position.component, joined)

    def add(self, element: SignatureElement, start: int = 0) -> Position | None:
        if position := self.find(element, start):
            self.put(element, position)
        return position

    def add_all(self, elements: Iterable[SignatureElement], start: int = 0) -> Positions:
        return [self.add(element, start) for element in elements]


@dataclass(slots=True)
class _ReservedForDistances:
    """In prefix-stable packing, clip and cull distances get whole registers to themselves."""

    grid: _Grid = field(default_factory=lambda: _Grid(_CLIP_REGISTERS))
    reserved: list[int] = field(default_factory=list)  # the real number of each register in use

    def add(self, element: SignatureElement, signature: _Grid) -> Position | None:
        if (inner := self.grid.add(element)) is None:
            return None
        rows, reserved = len(element.indices), self.reserved
        if (lacking := inner.register + rows - len(reserved)) > 0:
            whole = element._replace(indices=range(lacking), width=COMPONENTS)
            outer = signature.add(whole, reserved[0] + 1 if reserved and rows > 1 else 0)
            if outer is None:
                return None
            reserved += range(outer.register, outer.register + lacking)
        return inner._replace(register=reserved[inner.register])


def _add_distances(grid: _Grid, distances: Sequence[SignatureElement]) -> Positions:
    """In optimised packing, they fill gaps, as long as they stay within two registers."""
    trial = _Grid(_CLIP_REGISTERS)
    if any(len(element.indices) > 1 for element in distances):
        for first in range(REGISTERS - 1):
            trial.registers = grid.registers[first : first + _CLIP_REGISTERS]
            if all(trial.add_all(distances)):
                return grid.add_all(distances, first)
        return [None] * len(distances)
    inner = trial.add_all(distances)
    positions: Positions = [None] * len(distances)
    for row in range(_CLIP_REGISTERS):  # What shares a register on trial moves as one element.
        members = [(at, one) for at, one in enumerate(inner) if one and one.register == row]
        width = sum(distances[at].width for at, _ in members)
        if members and (outer := grid.add(distances[members[0][0]]._replace(width=width))):
            for at, one in members:
                positions[at] = outer._replace(component=outer.component + one.component)
    return positions
