"""The inputs and outputs of an entry point. Each has the location that is written on it."""

from collections import defaultdict
from collections.abc import Iterator

from bindlens.findings import Doubt
from bindlens.invocation import Stage
from bindlens.layout.facts import LocationOverlap, MissingLocation, Verdict
from bindlens.layout.model import UNBOUND, Direction, Layout, Reason, Varying, Why
from bindlens.layout.packing import unpacked
from bindlens.layout.ranges import overlapping_varyings
from bindlens.layout.reflect import declared, entry_point
from bindlens.program.model import EntryPoint
from bindlens.program.types import VOID, Struct, Unknown, Variable
from bindlens.program.wgsl import condition_on


def locate(layout: Layout, entry: EntryPoint) -> None:
    if entry.stage not in (Stage.VERTEX, Stage.FRAGMENT):
        return
    results = () if entry.result.type == VOID else (entry.result,)
    for direction, variables in ((Direction.INPUT, entry.parameters), (Direction.OUTPUT, results)):
        # The two sources of dual-source blending share location 0.
        by_source: dict[int, list[Varying]] = defaultdict(list)
        for name, variable, doubt in (leaf for one in variables for leaf in _leaves(one)):
            written = variable.annotations
            varying = _varying(name, variable, direction, entry, doubt)
            if varying.index is None and not (varying.doubt or written.attribute("builtin")):
                layout.facts.append(MissingLocation(declared(variable), Verdict.REFUSES))
            layout.varyings.append(varying)
            if source := written.attribute("blend_src", "second_blend_source"):
                if isinstance(index := source.number(default=1), Doubt):
                    varying.doubt = varying.doubt or index
                else:
                    varying.blend_index = index
            by_source[varying.blend_index].append(varying)
        for rivals in by_source.values():
            pairs = overlapping_varyings(one for one in rivals if not one.doubt)
            layout.facts += (LocationOverlap(*pair, Verdict.REFUSES) for pair in pairs)


def _leaves(variable: Variable) -> Iterator[tuple[str, Variable, Doubt | None]]:
    """A struct is taken apart. WGSL allows no struct within it."""
    doubt = None if variable.name == "$Result" else condition_on(variable.annotations)
    if not isinstance(variable.type, Struct):
        yield variable.name, variable, doubt
        return
    for field in variable.type.fields:
        yield f"{variable.name}.{field.name}", field, doubt or condition_on(field.annotations)


def _varying(
    name: str, variable: Variable, direction: Direction, entry: EntryPoint, doubt: Doubt | None
) -> Varying:
    type_, builtin = variable.type, variable.annotations.attribute("builtin")
    index, semantic, reason = None, None, UNBOUND
    if location := variable.annotations.attribute("location"):
        reason, number = Reason(Why.EXPLICIT, location.brackets), location.number()
        index, doubt = (None, number) if isinstance(number, Doubt) else (number, doubt)
    elif builtin:
        semantic, doubt = f"@builtin({''.join(one.text for one in builtin.arguments)})", None
    elif isinstance(type_, Unknown):  # It may be a struct with any locations.
        doubt = type_.doubt
    shape, own = unpacked(type_, "wgsl"), declared(variable)
    stage = entry_point(entry)
    return Varying(name, semantic, direction, index, 1, shape, own, stage, reason, doubt=doubt)
