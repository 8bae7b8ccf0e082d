"""Which root parameter serves each binding, whichever compiler placed it."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import NamedTuple

from bindlens.analysis.signature_sources import Assignment
from bindlens.analysis.usage import Usage
from bindlens.invocation import Stage
from bindlens.layout.declaration import EntryPoint
from bindlens.layout.model import Binding, Layout, Role, Status
from bindlens.layout.ranges import END, overlaps
from bindlens.program.resources import Counter, ResourceClass
from bindlens.syntax.root_signature import Form, Parameter, Range, RootSignature, Visibility


class Supply(NamedTuple):
    """A range, with the parameter and the signature that hold it."""

    parameter: Parameter
    range: Range
    signature: RootSignature

    @property
    def is_for_all_stages(self) -> bool:
        return self.parameter.visibility is Visibility.ALL

    def table_offset(self, binding: Binding) -> int | None:
        """Where the binding's first descriptor stands in the table; None outside a table."""
        if self.range.offset is None or binding.index is None:
            return None
        return self.range.offset + binding.index - self.range.register

    def describe(self, binding: Binding) -> str:
        """As in "root parameter 2, table offset 5"."""
        parameter, offset = self.parameter, self.table_offset(binding)
        local = "local " if self.signature.is_local else ""
        if parameter.form is Form.STATIC_SAMPLER:
            return f"{local}static sampler {parameter.index}"
        how = {
            Form.CONSTANTS: f"{parameter.constants} root constants",
            Form.DESCRIPTOR: "a root descriptor",
            Form.TABLE: "a table" if offset is None else f"table offset {offset}",
        }[parameter.form]
        return f"{local}root parameter {parameter.index}, {how}"


class GapCause(Enum):
    ABSENT = auto()  # no range holds its first register
    PARTIAL = auto()  # a range holds its first register and ends too soon
    INVISIBLE = auto()  # the range is for another stage
    DENIED = auto()  # a `DENY_..._ROOT_ACCESS` flag shuts its stage out
    NEEDS_TABLE = auto()  # a root descriptor cannot be a texture, typed buffer or have a counter


class Gap(NamedTuple):
    binding: Binding
    cause: GapCause
    nearest: Supply | None  # the range that nearly serves it
    # The entry point certainly uses it, its register is certain, and no `Trouble` hides a range.
    certain: bool


class TooFewConstants(NamedTuple):
    """Root constants that are fewer than their buffer's members need."""

    binding: Binding
    supply: Supply
    needed: int  # 32-bit values, to the end of the last member


@dataclass(frozen=True, slots=True, eq=False)
class Coverage:
    """The root signatures of one entry point, held against its bindings."""

    signature: RootSignature  # the global one, if it has two
    entry: EntryPoint | None  # None: from `-rootsig-define`, and there is no entry point
    served: Mapping[Binding, Supply]  # unused bindings too
    gaps: Sequence[Gap]  # never of a binding that the entry point does not use
    too_few_constants: Sequence[TooFewConstants]


def coverage(layout: Layout, usage: Usage, assignment: Assignment) -> Coverage:
    return _CoverageCheck(layout, usage, assignment).coverage()


def overlapping_ranges(*signatures: RootSignature) -> Iterator[tuple[Supply, Supply]]:
    """Ranges that supply one register to one stage. Each is the second of at most one pair."""
    for supplies in _supplies(signatures).values():
        firsts: dict[Supply, Supply] = {}
        for first, second in overlaps((s.range.register, s.range.count, s) for s in supplies):
            visibilities = {first.parameter.visibility, second.parameter.visibility}
            if len(visibilities) == 1 or Visibility.ALL in visibilities:
                firsts.setdefault(second, first)
        yield from ((first, second) for second, first in firsts.items())


def _supplies(signatures: Sequence[RootSignature]) -> Mapping[tuple[str, int], list[Supply]]:
    """By register class and space."""
    supplies = defaultdict(list)
    for signature in signatures:
        for parameter in signature.parameters:
            for range_ in parameter.ranges:
                supplies[range_.letter, range_.space].append(Supply(parameter, range_, signature))
    return supplies


VISIBILITIES = {
    Stage.VERTEX: Visibility.VERTEX,
    Stage.HULL: Visibility.HULL,
    Stage.DOMAIN: Visibility.DOMAIN,
    Stage.GEOMETRY: Visibility.GEOMETRY,
    Stage.FRAGMENT: Visibility.PIXEL,
    Stage.AMPLIFICATION: Visibility.AMPLIFICATION,
    Stage.MESH: Visibility.MESH,
}


class _CoverageCheck:
    def __init__(self, layout: Layout, usage: Usage, assignment: Assignment) -> None:
        self._layout, self._usage = layout, usage
        self._entry, signatures, self._complete = assignment
        self._signature = signature = signatures[0]
        stage = self._entry and self._entry.stage
        # None: the stage is not known, so any range may be visible.
        self._visibility = stage and VISIBILITIES.get(stage, Visibility.ALL)
        self._denied = f"DENY_{self._visibility}_SHADER_ROOT_ACCESS" in signature.flags
        self._supplies = _supplies(signatures)

    def coverage(self) -> Coverage:
        served, gaps = {}, []
        for binding in self._layout.bindings:
            if binding.index is None or binding.role is Role.HEAP or not self._is_ours(binding):
                continue
            supply, cause = self._find(binding, binding.index)
            if supply and cause is None:
                served[binding] = supply
            elif cause and self._complete and (gap := self._gap(binding, cause, supply)):
                gaps.append(gap)
        return Coverage(self._signature, self._entry, served, gaps, self._too_few_constants(served))

    def _is_ours(self, binding: Binding) -> bool:
        return binding.entry is None or self._entry is None or binding.entry == self._entry

    def _find(self, binding: Binding, first: int) -> tuple[Supply | None, GapCause | None]:
        holding = [
            supply
            for supply in self._supplies.get((binding.kind, binding.space), ())
            if supply.range.register <= first < _end(supply.range)
        ]
        for supply in holding:
            visibility = supply.parameter.visibility
            if self._visibility in (None, visibility) or visibility is Visibility.ALL:
                return supply, self._gap_cause(binding, first, supply)
        return (holding[0], GapCause.INVISIBLE) if holding else (None, GapCause.ABSENT)

    def _gap_cause(self, binding: Binding, first: int, supply: Supply) -> GapCause | None:
        if first + (binding.count or 1) > _end(supply.range):
            return GapCause.PARTIAL
        if supply.parameter.form is Form.DESCRIPTOR and self._needs_table(binding):
            return GapCause.NEEDS_TABLE
        return GapCause.DENIED if self._denied else None

    def _needs_table(self, binding: Binding) -> bool:
        traits = binding.traits
        if traits is None or traits.resource_class is ResourceClass.CBV:
            return False
        if traits.counter is Counter.OPTIONAL:
            return self._usage.counts_with(binding, self._entry)
        return traits.counter is Counter.ALWAYS or not (traits.raw or traits.special)

    def _gap(self, binding: Binding, cause: GapCause, nearest: Supply | None) -> Gap | None:
        if binding.dropped or (use := self._usage.of(binding, self._entry)) is Status.UNUSED:
            return None
        certain = use is Status.USED and binding.doubt is None and not self._layout.troubles
        return Gap(binding, cause, nearest, certain)

    def _too_few_constants(self, served: Mapping[Binding, Supply]) -> list[TooFewConstants]:
        constants = [pair for pair in served.items() if pair[1].parameter.form is Form.CONSTANTS]
        return [
            TooFewConstants(binding, supply, needed)
            for binding, supply in constants
            if (buffer := self._layout.buffer_of(binding)) and not (buffer.doubt or binding.doubt)
            if (needed := -(-buffer.size // 4)) > supply.parameter.constants and not binding.dropped
        ]


def _end(range_: Range) -> int:
    return END if range_.count is None else range_.register + range_.count
