"""dxc to DXIL: resources that lie in a struct or a buffer.

Each element is a resource of its own, always in space 0. dxc finds its register late, after it has
removed unused code, and two accidents of that are modelled here because they move registers.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from bindlens.compilers.dxc.allocator import Allocator
from bindlens.compilers.dxc.dxil_registers import Rank
from bindlens.compilers.hlsl.allocator import leaf_binding
from bindlens.compilers.hlsl.assigner import KINDS, Claim
from bindlens.compilers.hlsl.leaves import leaves, unknown_in
from bindlens.compilers.hlsl.registers import Slot, read_registers
from bindlens.doubts import DoubtKind
from bindlens.findings import Doubt
from bindlens.layout import facts
from bindlens.layout.facts import Ignore
from bindlens.layout.model import FIRST_FREE, Binding, Kind, Reason, Status, Why
from bindlens.layout.reflect import declared, new_binding
from bindlens.program.types import Block, Resource, Variable
from bindlens.program.usage import Certainty
from bindlens.program.usage.sources import holds_resources


class NumberedBuffer(NamedTuple):
    """A constant or texture buffer, as dxc numbers them: `$Globals` first, even if it is empty."""

    block: Variable | None
    members: Sequence[Variable]


class _Run(NamedTuple):
    """The resources of one class in one member, and the register at which they start."""

    bindings: list[Binding]
    member: Variable
    start: Slot


class Nested:
    def __init__(self, allocator: Allocator, buffers: Sequence[NumberedBuffer]) -> None:
        self._allocator, self._usage = allocator, allocator.usage
        self._buffers = buffers
        self._runs: list[_Run] = []

    def claims(self) -> Iterator[Claim]:
        for number, (block, members) in enumerate(self._buffers):
            for at, member in enumerate(members):
                if holds_resources(member.type) or unknown_in(member.type):
                    slots, doubt = self._slots(number, at, member)
                    yield from self._member(block or member, member, slots, doubt)

    def _member(
        self, root: Variable, member: Variable, slots: Sequence[Slot], doubt: Doubt | None
    ) -> Iterator[Claim]:
        name = member.name if root is member or root.transparent else f"{root.name}.{member.name}"
        found, unread = leaves(member, name, split_arrays=True)
        if unread:
            yield from stand_ins(self._allocator, root, self._allocator.doubt(unread), slots)
        by_kind: dict[Kind, list[Binding]] = defaultdict(list)
        for leaf in found:
            type_ = leaf.type
            assert isinstance(type_, Resource | Block)
            binding = leaf_binding(leaf, root, KINDS[type_.traits.resource_class], FIRST_FREE)
            binding.doubt = doubt or unread
            binding.steps = leaf.steps if root is member else (member.name, *leaf.steps)
            by_kind[binding.kind].append(binding)
            yield Claim(binding, Rank.NESTED)
            if isinstance(type_, Resource) and type_.traits.strided and type_.element:
                self._allocator.add_contents(binding, type_.element, self._allocator.storage)
        starts = {slot.letter: slot for slot in slots}
        self._runs += [_Run(run, member, starts[k]) for k, run in by_kind.items() if k in starts]

    def _slots(self, number: int, at: int, member: Variable) -> tuple[Sequence[Slot], Doubt | None]:
        """dxc notes registers by buffer number, then renumbers the buffers that remain.

        So a member gets the registers of the same member of an earlier buffer, or none.
        """
        own = _starts(member)
        if number == 0 or not self._any_written or not self._usage.has_roots:
            return own, None
        survivals = self._survivals[:number]
        fewest, most = survivals.count(Certainty.YES), number - survivals.count(Certainty.NO)
        options = [self._buffers[n].members[at : at + 1] for n in range(fewest, most + 1)]
        *others, slots = [_starts(option[0]) if option else () for option in options]
        if any(other != slots for other in others):
            doubt = Doubt(DoubtKind.REMOVAL_ORDER, member.name, member.span)
            return slots, self._allocator.doubt(doubt)
        self._allocator.layout.facts += [
            facts.Ignored(declared(member), slot.span, Ignore.ON_BUFFER_MEMBER)
            for slot in own
            if slot.space or slot not in slots
        ]
        return slots, None

    @cached_property
    def _any_written(self) -> bool:
        return any(_starts(member) for holder in self._buffers for member in holder.members)

    @cached_property
    def _survivals(self) -> list[Certainty]:
        reach = self._usage.reach()
        reserves = self._allocator.options.reserves_registers
        return [
            Certainty.YES
            if reserves and block and any(slot.letter for slot in read_registers(block).slots)
            else max(
                (reach.touches(root) for root in ([block] if block else members)),
                default=Certainty.NO,
            )
            for block, members in self._buffers
        ]

    def place_written(self, everything: Sequence[Binding]) -> None:
        """An earlier field moves a later one up only if some code uses a resource of its type."""
        uses: dict[str, Status] = {}
        for bindings, member, start in self._runs:
            before: dict[str, int] = defaultdict(int)
            for binding in bindings:
                index, own = start.number, _type_of(binding)
                for type_, count in before.items():
                    if type_ != own and type_ not in uses:
                        uses[type_] = self._use_of_type(type_, everything)
                    use = Status.USED if type_ == own or self._is_unused(binding) else uses[type_]
                    index += 0 if use is Status.UNUSED else count
                    if use is Status.UNDECIDED:
                        doubt = Doubt(DoubtKind.TYPE_IN_USE, type_, member.span)
                        binding.doubt = self._allocator.doubt(doubt)
                why = Why.EXPLICIT if binding.declaration is declared(member) else Why.INHERITED
                binding.index, binding.reason = index, Reason(why, start.span)
                before[own] += 1

    def _is_unused(self, binding: Binding) -> bool:
        return self._usage.of(binding) is Status.UNUSED

    def _use_of_type(self, type_: str, everything: Sequence[Binding]) -> Status:
        alike = [binding for binding in everything if _type_of(binding) == type_]
        if any(self._usage.of(binding) is Status.USED for binding in alike):
            return Status.USED
        reach = self._usage.reach()
        names = [binding.declaration.name for binding in alike if binding.declaration]
        named = any(map(reach.could_name, [*names, type_.partition("<")[0]]))
        return Status.UNDECIDED if named else Status.UNUSED


def stand_ins(
    allocator: Allocator, root: Variable, doubt: Doubt, slots: Sequence[Slot]
) -> Iterator[Claim]:
    """An unknown type may take registers of any class, or of those written on it."""
    kinds = [kind for kind in KINDS.values() if any(slot.letter == kind for slot in slots)]
    default = allocator.options.default_space or 0
    space = next((slot.space or 0 for slot in slots), default)
    for kind in kinds or KINDS.values():
        binding = new_binding(root, kind, FIRST_FREE)
        binding.space, binding.count, binding.doubt = space, 0, doubt
        yield Claim(binding, Rank.UNKNOWN if kinds else Rank.PLAIN)


def _starts(member: Variable) -> tuple[Slot, ...]:
    return tuple(slot for slot in read_registers(member).slots if slot.letter in ("t", "u", "s"))


def _type_of(binding: Binding) -> str:
    return binding.type.element.removesuffix("<float4>") if binding.type else ""
