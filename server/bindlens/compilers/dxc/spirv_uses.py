"""The counters and heaps that exist in SPIR-V only because code asks for them."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from bindlens.analysis.usage import Usage
from bindlens.program.model import Program
from bindlens.program.resources import Counter
from bindlens.program.types import Array, Open, Resource, Type, Unknown, Variable
from bindlens.program.usage import COUNTING, HEAPS, Certainty, CodeSearch, Reference

RESOURCE_HEAP, SAMPLER_HEAP = HEAPS
COUNTER_HEAP = "counters"


@dataclass(slots=True)
class Uses:
    counters: dict[Variable, Certainty] = field(default_factory=dict)  # in order of creation
    heaps: dict[str, Certainty] = field(default_factory=dict)  # HEAPS and COUNTER_HEAP
    heap_types: list[Type] = field(default_factory=list)


def find_uses(program: Program, usage: Usage, countable: Collection[Variable]) -> Uses:
    """A buffer gets its counter when code counts with it, assigns it, passes it or returns it."""
    uses = Uses()
    heaps = HEAPS if CodeSearch(program).names_a_heap else ()
    if not countable and not heaps:
        return uses
    single = {variable.name for variable in countable if not isinstance(variable.type, Array)}
    arrays = {variable.name for variable in countable} - single
    reach, most = usage.reach(), Certainty.YES if usage.has_roots else Certainty.MAYBE
    for reference in reach.emitted(single, {*arrays, *heaps}):
        certainty = min(reference.certainty, most)
        if isinstance(reference.what, str):
            _note_heap(uses, reference.what, reach.heap_types(reference), certainty)
        elif (variable := reference.what.variable) in countable and _counts(reference, variable):
            uses.counters[variable] = max(certainty, uses.counters.get(variable, certainty))
    return uses


def _counts(reference: Reference, variable: Variable) -> bool:
    if (mention := reference.mention) is None:
        return True
    is_buffer = mention.subscripts <= isinstance(variable.type, Array)
    return is_buffer and mention.member in (None, *COUNTING)


def _note_heap(uses: Uses, heap: str, types: Sequence[Type], certainty: Certainty) -> None:
    """The heap is read as one of `types`."""
    uses.heaps[heap] = max(certainty, uses.heaps.get(heap, certainty))
    if heap != RESOURCE_HEAP:
        return
    if len(set(types)) != 1 or isinstance(type_ := types[0], Unknown | Open):
        certainty = Certainty.MAYBE
    else:
        if type_ not in uses.heap_types:
            uses.heap_types.append(type_)
        if not isinstance(type_, Resource) or type_.traits.counter is Counter.NONE:
            return
    uses.heaps[COUNTER_HEAP] = max(certainty, uses.heaps.get(COUNTER_HEAP, certainty))
