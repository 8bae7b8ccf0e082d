"""Direct3D registers: drop what is unused, claim those that are written, then place the rest."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import ClassVar, NamedTuple

from bindlens.compilers.hlsl.allocator import HlslAllocator
from bindlens.doubts import DoubtKind
from bindlens.findings import Doubt
from bindlens.layout import facts
from bindlens.layout.facts import Verdict
from bindlens.layout.model import UNBOUND, Binding, Kind, Reason, Status, Why
from bindlens.layout.ranges import END, Ranges, overlapping_bindings
from bindlens.program.resources import ResourceClass

KINDS = {class_: Kind(class_.value) for class_ in ResourceClass}


class Claim(NamedTuple):
    binding: Binding  # with a count of 0, it only stands for what an unresolved type may hold
    rank: int  # Resources without a register are placed rank by rank, each in declaration order.
    # The resources of a struct that is placed as one run. They are listed instead of `binding`.
    parts: Sequence[Binding] = ()

    @property
    def listed(self) -> Sequence[Binding]:
        return self.parts or ([self.binding] if self.binding.count != 0 else [])


def by_class_and_space(claims: Iterable[Claim]) -> Mapping[tuple[Kind, int], Sequence[Claim]]:
    groups: dict[tuple[Kind, int], list[Claim]] = defaultdict(list)
    for claim in claims:
        groups[claim.binding.kind, claim.binding.space].append(claim)
    return groups


class Assigner:
    """The resources of one class in one space. Usage is asked only where it can matter."""

    # The order within this rank is an accident of the compiler, which this kind of doubt describes.
    unordered: ClassVar[tuple[int, DoubtKind] | None] = None

    def __init__(self, allocator: HlslAllocator, claims: Sequence[Claim]) -> None:
        self._allocator = allocator
        self._facts = allocator.layout.facts
        self._written = [claim.binding for claim in claims if claim.binding.index is not None]
        self._automatic = [claim for claim in claims if claim.binding.index is None]
        self._automatic.sort(key=lambda claim: claim.rank)
        self._parts = {claim.binding: claim.parts for claim in claims if claim.parts}
        self._alone = len(claims) == 1
        self._ranges = Ranges()
        self._unbounded: Binding | None = None
        self._vacated: list[Binding] = []
        # The lowest register that may turn out free or taken after all, and why.
        self._unsure_from = END
        self._doubt: Doubt | None = None

    def assign(self) -> None:
        self._fill()
        for whole, parts in self._parts.items():
            _spread(whole, parts)
        written = [part for whole in self._written for part in self._parts.get(whole, [whole])]
        if len(written) > 1:
            self._facts += [self._overlap(*pair) for pair in overlapping_bindings(written)]

    def _is_reserved(self, binding: Binding) -> bool:
        """Whether its written registers stay taken although it is unused."""
        return False

    def _finds_overlap(self, first: Binding, second: Binding) -> bool:
        """Whether the compiler refuses two resources that overlap and are both used."""
        return True

    def _fill(self) -> None:
        if any(claim.binding.count != 0 for claim in self._automatic):
            for binding in self._written:
                self._claim_written(binding)
            self._place_automatic()

    def _use(self, binding: Binding) -> Status:
        uses = map(self._allocator.usage.of, self._parts.get(binding, [binding]))
        use = Status.USED if self._alone else max(uses, key=lambda status: status.value)
        binding.dropped = use is Status.UNUSED
        return use

    def _claim_written(self, binding: Binding) -> None:
        reserved = self._is_reserved(binding)
        use = self._use(binding)
        if use is Status.UNUSED and not reserved:
            self._vacated.append(binding)
        else:
            self._take(binding, Status.USED if reserved else use)

    def _take(self, binding: Binding, use: Status) -> None:
        assert binding.index is not None
        self._ranges.claim(binding.index, binding.count, binding.id.path)
        if binding.count is None:
            self._unbounded = self._unbounded or binding
        if binding.doubt:
            self._unsettle(binding.index, binding.doubt)
        elif use is Status.UNDECIDED and binding.index < self._unsure_from:
            self._unsettle(binding.index, self._usage_doubt(binding))

    def _unsettle(self, index: int, doubt: Doubt) -> None:
        if index < self._unsure_from:
            self._unsure_from, self._doubt = index, doubt

    def _usage_doubt(self, binding: Binding) -> Doubt:
        if troubles := self._allocator.program.troubles:
            return troubles[0].doubt
        if not self._allocator.usage.has_roots:
            return Doubt(DoubtKind.NO_ENTRY_POINT)
        place = binding.declaration.span if binding.declaration else None
        return Doubt(DoubtKind.MAYBE_USED, binding.name, place)

    def _place_automatic(self) -> None:
        unordered: list[Binding] = []
        placed: list[Binding] = []
        for binding, rank, _ in self._automatic:
            use = self._use(binding)
            if binding.count == 0:
                if binding.doubt and use is not Status.UNUSED:
                    self._unsettle(-1, binding.doubt)
                continue
            self._place(binding, use)
            if use is not Status.UNUSED:
                placed.append(binding)
                if self.unordered and rank == self.unordered[0]:
                    unordered.append(binding)
        self._shuffle(unordered)
        if self._vacated:
            self._facts += [
                facts.Reused(second, first)
                for first, second in overlapping_bindings([*self._vacated, *placed])
                if first.dropped and not second.dropped and not second.doubt
            ]

    def _place(self, binding: Binding, use: Status) -> None:
        ranges = self._ranges
        index = binding.index = ranges.first_fit(binding.count)
        if index is None:
            binding.reason = UNBOUND
            if self._unbounded and use is not Status.UNUSED:
                sure = use is Status.USED and self._doubt is None
                verdict = Verdict.REFUSES if sure else Verdict.SILENT
                self._facts.append(facts.NoRoom(binding, self._unbounded, verdict))
            if self._doubt and use is not Status.UNUSED:
                binding.doubt = self._allocator.doubt(self._doubt)
            return
        if index:
            binding.reason = Reason(
                Why.FIRST_FREE, binding.reason.annotation, ranges.owner_below(index)
            )
        if self._doubt and self._unsure_from < index and not binding.doubt:
            binding.doubt = self._allocator.doubt(self._doubt) if use is not Status.UNUSED else None
        if use is not Status.UNUSED:
            self._take(binding, use)

    def _shuffle(self, unordered: Sequence[Binding]) -> None:
        if len(unordered) < 2 or self.unordered is None:
            return
        first = unordered[0]
        place = first.declaration.span if first.declaration else None
        doubt = Doubt(self.unordered[1], first.name, place)
        for binding in unordered:
            binding.doubt = binding.doubt or self._allocator.doubt(doubt)

    def _overlap(self, first: Binding, second: Binding) -> facts.Overlap:
        usage = self._allocator.usage
        unnamed = [each for each in (first, second) if usage.mentions(each) is Status.UNUSED]
        for binding in unnamed:
            binding.dropped = True
        sure = not (unnamed or first.doubt or second.doubt) and (
            {self._use(first), self._use(second)} == {Status.USED}
        )
        sure = sure and self._finds_overlap(first, second)
        return facts.Overlap(first, second, Verdict.REFUSES if sure else Verdict.SILENT)


def _spread(whole: Binding, parts: Sequence[Binding]) -> None:
    """Gives the resources of a struct the registers of its run, as far as that reaches."""
    reason = whole.reason if whole.reason.automatic else whole.reason._replace(why=Why.INHERITED)
    for at, part in enumerate(parts):
        part.index = None if whole.index is None else whole.index + at
        part.space, part.reason, part.doubt = whole.space, reason, whole.doubt
        part.dropped = whole.dropped or at >= (whole.count or 0)
