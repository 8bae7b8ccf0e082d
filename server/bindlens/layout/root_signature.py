"""Which root parameter serves each binding, whichever compiler placed it."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import NamedTuple

from bindlens.invocation import Stage, Target
from bindlens.layout.model import Binding, Layout, Role, Use
from bindlens.layout.ranges import END
from bindlens.layout.usage import ProgramUsage
from bindlens.program.annotations import Argument
from bindlens.program.model import EntryPoint
from bindlens.program.resources import Counter
from bindlens.program.types import Block, BlockKind, Resource, innermost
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
    misfits: Sequence[ConstantsMisfit]


def root_signatures(layout: Layout) -> Sequence[Coverage]:
    """One for each entry point that has a root signature; none unless the target is D3D12."""
    if layout.invocation.target is not Target.D3D12:
        return ()
    program = layout.program
    entries: Sequence[EntryPoint | None] = program.entry_points or [None]
    return [
        _Judge(layout, parse_root_signature(argument.text, argument.span), entry).coverage()
        for entry in entries
        if (argument := program.macro or _attribute(entry))
    ]


def _attribute(entry: EntryPoint | None) -> Argument | None:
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
_PARTNERS = 16  # that one range is compared with, to keep the work linear


class _Judge:
    def __init__(self, layout: Layout, signature: RootSignature, entry: EntryPoint | None) -> None:
        self._layout, self._signature, self._entry = layout, signature, entry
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
            supply, lack = self._find(binding, binding.index)
            if supply and lack is None:
                served[binding] = supply
            elif lack and not self._is_partial() and (gap := self._gap(binding, lack, supply)):
                gaps.append(gap)
        overlaps = [pair for supplies in self._supplies.values() for pair in _overlaps(supplies)]
        return Coverage(self._signature, self._entry, served, gaps, overlaps, self._misfits(served))

    def _is_ours(self, binding: Binding) -> bool:
        return binding.entry is None or self._entry is None or binding.entry == self._entry.name

    def _is_partial(self) -> bool:
        """Whether something that was not read, or a global signature, may supply the rest."""
        return bool(self._signature.fault) or "LOCAL_ROOT_SIGNATURE" in self._signature.flags

    def _find(self, binding: Binding, first: int) -> tuple[Supply | None, Lack | None]:
        holding = [
            supply
            for supply in self._supplies.get((binding.kind, binding.space), ())
            if supply.range.register <= first < _end(supply.range)
        ]
        for supply in holding:
            visibility = supply.parameter.visibility
            if self._visibility in (None, visibility) or visibility is Visibility.ALL:
                return supply, self._lack(binding, first, supply)
        return (holding[0], Lack.INVISIBLE) if holding else (None, Lack.ABSENT)

    def _lack(self, binding: Binding, first: int, supply: Supply) -> Lack | None:
        if first + (binding.count or 1) > _end(supply.range):
            return Lack.PARTIAL
        if supply.parameter.form is Form.DESCRIPTOR and self._needs_table(binding):
            return Lack.NEEDS_TABLE
        return Lack.DENIED if self._denied else None

    def _needs_table(self, binding: Binding) -> bool:
        resource = binding.type and innermost(binding.type)
        if not isinstance(resource, Resource):
            return isinstance(resource, Block) and resource.kind is BlockKind.TEXTURE
        traits, usage = resource.traits, self._layout.usage
        if traits.counter is Counter.OPTIONAL and isinstance(usage, ProgramUsage):
            return bool(binding.variable and usage.reach(self._entry).counts_with(binding.variable))
        return traits.counter is Counter.ALWAYS or not (traits.raw or traits.special)

    def _gap(self, binding: Binding, lack: Lack, nearest: Supply | None) -> Gap | None:
        if binding.dropped or (use := self._layout.usage.of(binding, self._entry)) is Use.NO:
            return None
        certain = use is Use.YES and binding.doubt is None and not self._layout.program.troubles
        return Gap(binding, lack, nearest, certain)

    def _misfits(self, served: Mapping[Binding, Supply]) -> list[ConstantsMisfit]:
        constants = [pair for pair in served.items() if pair[1].parameter.form is Form.CONSTANTS]
        buffers = {buffer.name: buffer for buffer in self._layout.buffers} if constants else {}
        return [
            ConstantsMisfit(binding, supply, needed)
            for binding, supply in constants
            if (buffer := buffers.get(binding.name)) and not (buffer.doubt or binding.doubt)
            if (needed := -(-buffer.size // 4)) > supply.parameter.constants and not binding.dropped
        ]


def _end(range_: Range) -> int:
    return END if range_.count is None else range_.register + range_.count


def _overlaps(supplies: Sequence[Supply]) -> Iterator[tuple[Supply, Supply]]:
    """Among ranges of one letter and space."""
    running: list[tuple[int, Supply]] = []
    for order, supply in sorted(enumerate(supplies), key=lambda row: row[1].range.register):
        running = [row for row in running if _end(row[1].range) > supply.range.register]
        for other_order, other in running:
            visibilities = {supply.parameter.visibility, other.parameter.visibility}
            if len(visibilities) == 1 or Visibility.ALL in visibilities:
                yield (other, supply) if other_order < order else (supply, other)
                break
        running = [*running[: _PARTNERS - 1], (order, supply)]
