"""Which root parameter serves each binding, whichever compiler placed it."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import NamedTuple

from bindlens.analysis.usage import Usage
from bindlens.findings import Span
from bindlens.invocation import Stage
from bindlens.layout.apis import APIS
from bindlens.layout.declaration import EntryPoint
from bindlens.layout.model import Binding, Layout, Role, Status
from bindlens.layout.ranges import END, overlaps
from bindlens.layout.reflect import (
    entry_point,
)
from bindlens.program import model
from bindlens.program.annotations import Argument
from bindlens.program.model import Program
from bindlens.program.resources import Counter, ResourceClass
from bindlens.syntax.root_signature import Form, Parameter, Range, RootSignature, Visibility
from bindlens.syntax.root_signature_parser import parse_root_signature


class Supply(NamedTuple):
    """A range, with the parameter that holds it."""

    parameter: Parameter
    range: Range

    def table_offset(self, binding: Binding) -> int | None:
        """Where the binding's first descriptor stands in the table; None outside a table."""
        if self.range.offset is None or binding.index is None:
            return None
        return self.range.offset + binding.index - self.range.register

    def describe(self, binding: Binding) -> str:
        """As in "root parameter 2, table offset 5"."""
        parameter, offset = self.parameter, self.table_offset(binding)
        if parameter.form is Form.STATIC_SAMPLER:
            return f"static sampler {parameter.index}"
        how = {
            Form.CONSTANTS: f"{parameter.constants} root constants",
            Form.DESCRIPTOR: "a root descriptor",
            Form.TABLE: "a table" if offset is None else f"table offset {offset}",
        }[parameter.form]
        return f"root parameter {parameter.index}, {how}"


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
    """One root signature, held against one entry point."""

    signature: RootSignature
    entry: EntryPoint | None  # None: from `-rootsig-define`, and there is no entry point
    served: Mapping[Binding, Supply]  # unused bindings too
    gaps: Sequence[Gap]  # never of a binding that the entry point does not use
    overlaps: Sequence[tuple[Supply, Supply]]  # the earlier first
    too_few_constants: Sequence[TooFewConstants]


def coverages(layout: Layout, program: Program, usage: Usage) -> Sequence[Coverage]:
    """One for each entry point that has a root signature, on a target that has them."""
    if not APIS[layout.invocation.target].has_root_signatures:
        return ()
    entries: Sequence[model.EntryPoint | None] = program.entry_points or [None]
    found = []
    for entry in entries:
        if argument := program.macro or _attribute(entry):
            signature = parse_root_signature(argument.text, argument.span, program.caches)
            check = _CoverageCheck(layout, usage, signature, entry_point(entry) if entry else None)
            found.append(check.coverage())
    return found


def declared_coverages(
    text: str, layout: Layout, program: Program, usage: Usage
) -> Sequence[Coverage]:
    """One for each entry point that has no root signature of its own, and so gets this one."""
    if not APIS[layout.invocation.target].has_root_signatures or program.macro:
        return ()
    signature = parse_root_signature(text, Span(None, 0, len(text)), program.caches)
    return [
        _CoverageCheck(layout, usage, signature, entry_point(entry)).coverage()
        for entry in program.entry_points
        if not _attribute(entry)
    ]


def _attribute(entry: model.EntryPoint | None) -> Argument | None:
    """The last one counts."""
    for attribute in reversed(entry.annotations.attributes if entry else ()):
        if attribute.name == "rootsignature" and attribute.arguments:
            argument = attribute.arguments[0]
            return argument if isinstance(argument.value, str) else None
    return None


_VISIBILITIES = {
    Stage.VERTEX: Visibility.VERTEX,
    Stage.HULL: Visibility.HULL,
    Stage.DOMAIN: Visibility.DOMAIN,
    Stage.GEOMETRY: Visibility.GEOMETRY,
    Stage.FRAGMENT: Visibility.PIXEL,
    Stage.AMPLIFICATION: Visibility.AMPLIFICATION,
    Stage.MESH: Visibility.MESH,
}


class _CoverageCheck:
    def __init__(
        self, layout: Layout, usage: Usage, signature: RootSignature, entry: EntryPoint | None
    ) -> None:
        self._layout, self._usage, self._signature, self._entry = layout, usage, signature, entry
        stage = entry and entry.stage
        # None: the stage is not known, so any range may be visible.
        self._visibility = stage and _VISIBILITIES.get(stage, Visibility.ALL)
        self._denied = f"DENY_{self._visibility}_SHADER_ROOT_ACCESS" in signature.flags
        self._supplies: dict[tuple[str, int], list[Supply]] = defaultdict(list)
        for parameter in signature.parameters:
            for range_ in parameter.ranges:
                self._supplies[range_.letter, range_.space].append(Supply(parameter, range_))

    def coverage(self) -> Coverage:
        served, gaps = {}, []
        for binding in self._layout.bindings:
            if binding.index is None or binding.role is Role.HEAP or not self._is_ours(binding):
                continue
            supply, cause = self._find(binding, binding.index)
            if supply and cause is None:
                served[binding] = supply
            elif cause and not self._is_partial() and (gap := self._gap(binding, cause, supply)):
                gaps.append(gap)
        shared = [pair for supplies in self._supplies.values() for pair in _overlaps(supplies)]
        return Coverage(
            self._signature, self._entry, served, gaps, shared, self._too_few_constants(served)
        )

    def _is_ours(self, binding: Binding) -> bool:
        return binding.entry is None or self._entry is None or binding.entry == self._entry

    def _is_partial(self) -> bool:
        """Whether something that was not read, or a global signature, may supply the rest."""
        return bool(self._signature.fault) or "LOCAL_ROOT_SIGNATURE" in self._signature.flags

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


def _overlaps(supplies: Sequence[Supply]) -> Iterator[tuple[Supply, Supply]]:
    """Among ranges of one letter and space. Each range is the second of at most one pair."""
    firsts: dict[Supply, Supply] = {}
    for first, second in overlaps((s.range.register, s.range.count, s) for s in supplies):
        visibilities = {first.parameter.visibility, second.parameter.visibility}
        if len(visibilities) == 1 or Visibility.ALL in visibilities:
            firsts.setdefault(second, first)
    return ((first, second) for second, first in firsts.items())
