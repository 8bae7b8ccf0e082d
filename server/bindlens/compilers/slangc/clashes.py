"""Who shares a slot, and what slangc says about it: it compares only what annotations reserve."""

from collections.abc import Iterator, Sequence

from bindlens.compilers.slangc.footprint import NonSlot
from bindlens.compilers.slangc.slots import Claim, SlotAllocator
from bindlens.compilers.slangc.warnings import OVERLAP, Warnings, allows
from bindlens.layout.declaration import Declaration
from bindlens.layout.facts import NoRoom, Overlap, Repeated, SharedSpace, SupposedOverlap, Verdict
from bindlens.layout.model import UNNUMBERED, Binding, Fact, Kind
from bindlens.layout.ranges import overlapping_bindings
from bindlens.layout.reflect import declared
from bindlens.program.resources import Special
from bindlens.program.types import Resource, Variable

_Pair = frozenset[Declaration | None]


def clashes(
    bindings: Sequence[Binding], slots: SlotAllocator, warnings: Warnings, refused: set[Binding]
) -> Iterator[Fact]:
    """`refused` holds the bindings that a shift has put on an ordinary one."""
    noticed = {_pair(*claims): claims for claims in _noticed(slots)}
    reported: set[_Pair] = set()
    comparable = (b for b in bindings if b.kind not in UNNUMBERED and not b.doubt)
    for first, second in () if _are_distinct(bindings) else overlapping_bindings(comparable):
        pair = frozenset((first.root, second.root))
        reported.add(pair)
        if first in refused or second in refused:
            yield Overlap(first, second, Verdict.REFUSES)
        elif pair in noticed:
            yield Overlap(first, second, _verdict(*noticed[pair], warnings))
        elif not _are_apart(first, second):
            yield Overlap(first, second, Verdict.SILENT)
    for pair, claims in noticed.items():
        if pair not in reported:
            yield from _without_shared_slot(*claims, _verdict(*claims, warnings))


def _without_shared_slot(earlier: Claim, later: Claim, verdict: Verdict) -> Iterator[Fact]:
    first, second = declared(earlier.parameter.variable), declared(later.parameter.variable)
    if annotation := later.place.reason.annotation:
        if later.counted is NonSlot.SPACES:
            yield SharedSpace(first, second, annotation, later.place.first or 0, verdict)
        else:
            yield SupposedOverlap(first, second, annotation, verdict)


def no_room(bindings: Sequence[Binding], unplaced: Sequence[Binding]) -> Iterator[Fact]:
    unbounded = {
        b.kind: b for b in bindings if b.count is None and b.space == 0 and b.index is not None
    }
    for binding in unplaced:
        if holder := unbounded.get(binding.kind):
            yield NoRoom(binding, holder, Verdict.SILENT)


def repeats(buffers: Sequence[Binding]) -> Iterator[Fact]:
    """Second push-constant blocks and shader records. Each entry point may have its own."""
    firsts: dict[Kind, Binding] = {}
    for binding in buffers:
        if first := firsts.get(binding.kind):
            refused = binding.kind is Kind.SHADER_RECORD and binding.entry is None
            yield Repeated(first, binding, Verdict.REFUSES if refused else Verdict.SILENT)
        elif binding.entry is None:
            firsts[binding.kind] = binding


def _are_distinct(bindings: Sequence[Binding]) -> bool:
    """A quick proof for the usual case: single slots, all different."""
    return len({(b.kind, b.space, b.index) for b in bindings if b.count == 1}) == len(bindings)


def _noticed(slots: SlotAllocator) -> Iterator[tuple[Claim, Claim]]:
    """Claims that share a slot, and blocks put in a space that an earlier claim names."""
    owners: dict[int, Claim] = {}
    runs: dict[Binding, Claim] = {}
    for claim in slots.claims:
        parameter, counted, (space, index, reason, _), count = claim
        if index is None:
            continue
        if counted is NonSlot.SPACES:
            if (owner := owners.setdefault(index, claim)).parameter is not parameter:
                yield owner, claim
        elif isinstance(counted, Kind):
            if counted is not Kind.INPUT_ATTACHMENT:
                owners.setdefault(space, claim)
            if slots.collided:
                length = 1 if count == 0 else count
                runs[Binding("", counted, space, index, length, None, None, None, reason)] = claim
    for first, second in overlapping_bindings(runs):
        # An empty run overlaps only if it comes later, and lies strictly inside the other.
        if runs[first].slots != 0 and (runs[second].slots != 0 or first.index != second.index):
            yield runs[first], runs[second]


def _pair(first: Claim, second: Claim) -> _Pair:
    return frozenset((declared(first.parameter.variable), declared(second.parameter.variable)))


def _verdict(first: Claim, second: Claim, warnings: Warnings) -> Verdict:
    variables = first.parameter.variable, second.parameter.variable
    if all(allows(v, OVERLAP) for v in variables) or all(map(_is_atomic_counter, variables)):
        return Verdict.SUPPRESSED
    return warnings.verdict(OVERLAP, variables[1].span)


def _is_atomic_counter(variable: Variable) -> bool:
    type_ = variable.type
    return isinstance(type_, Resource) and type_.traits.special is Special.ATOMIC_COUNTER


def _are_apart(first: Binding, second: Binding) -> bool:
    """Metal gives an unbounded array no index, though reflection says 0."""
    return first.kind in _METAL_KINDS and None in (first.count, second.count)


_METAL_KINDS = (Kind.BUFFER, Kind.TEXTURE, Kind.SAMPLER)
