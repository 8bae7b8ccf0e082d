"""The counters and heaps that exist in SPIR-V only because code asks for them."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field
from functools import lru_cache

from bindlens.layout.usage import ProgramUsage
from bindlens.program.model import Function, Program
from bindlens.program.resources import Counter
from bindlens.program.types import Array, Resource, Type, Unknown, Variable
from bindlens.program.usage import COUNTING, HEAPS, Certainty, Sighting
from bindlens.program.usage.tree import RETURNED

COUNTER_HEAP = "counters"
# A word that is not subscripted, and calls no method but a counting one.
_HANDED_ON = re.compile(r"\b([^\W\d]\w*)\b(?!\s*(?:\[|\.(?!\s*(?:In|De)crementCounter)))")


@dataclass(slots=True)
class Uses:
    counters: dict[Variable, Certainty] = field(default_factory=dict)  # in order of creation
    heaps: dict[str, Certainty] = field(default_factory=dict)  # HEAPS and COUNTER_HEAP
    heap_types: list[Type] = field(default_factory=list)


def find_uses(program: Program, usage: ProgramUsage, countable: Collection[Variable]) -> Uses:
    """A buffer gets its counter when code counts with it, assigns it, passes it or returns it."""
    uses = Uses()
    has_heaps = _has_heaps(program)
    if not countable and not has_heaps:
        return uses
    single = {variable.name for variable in countable if not isinstance(variable.type, Array)}
    subscripted = [variable.name for variable in countable if variable.name not in single]
    subscripted += HEAPS * has_heaps

    def is_relevant(text: str) -> bool:
        return not single.isdisjoint(_handed_on(text)) or any(name in text for name in subscripted)

    most = Certainty.YES if usage.has_roots else Certainty.MAYBE
    for sighting in usage.reach().emitted(is_relevant):
        certainty = min(sighting.certainty, most)
        if isinstance(sighting.what, str):
            _note_heap(program, uses, sighting, sighting.what, certainty)
        elif (variable := sighting.what.variable) in countable and _counts(sighting, variable):
            uses.counters[variable] = max(certainty, uses.counters.get(variable, certainty))
    return uses


def _has_heaps(program: Program) -> bool:
    names, word = program.names, "DescriptorHeap"
    return any(word in text.content for text in program.texts.values()) and (
        bool(names.functions_containing(word))
        or any(word in (static.initializer or "") for static in names.all_statics())
    )


@lru_cache(maxsize=16384)
def _handed_on(text: str) -> frozenset[str]:
    return frozenset(_HANDED_ON.findall(text))


def _counts(sighting: Sighting, variable: Variable) -> bool:
    if (mention := sighting.mention) is None:
        return True
    is_buffer = mention.subscripts <= isinstance(variable.type, Array)
    return is_buffer and mention.member in (None, *COUNTING)


def _note_heap(
    program: Program, uses: Uses, sighting: Sighting, heap: str, certainty: Certainty
) -> None:
    uses.heaps[heap] = max(certainty, uses.heaps.get(heap, certainty))
    if heap != HEAPS[0]:
        return
    type_ = _received(program, sighting)
    if type_ is None or isinstance(type_, Unknown):
        certainty = Certainty.MAYBE
    else:
        uses.heap_types += [type_] * (type_ not in uses.heap_types)
        if not isinstance(type_, Resource) or type_.traits.counter is Counter.NONE:
            return
    uses.heaps[COUNTER_HEAP] = max(certainty, uses.heaps.get(COUNTER_HEAP, certainty))


def _received(program: Program, sighting: Sighting) -> Type | None:
    code, into = sighting.code, sighting.mention and sighting.mention.into
    if not into:
        return None if isinstance(code, Function) else code.variable().type
    if into == RETURNED and isinstance(code, Function):
        return code.signature().result.type
    return program.names.type(into, code.namespace)
