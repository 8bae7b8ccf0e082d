"""The locations of what a hull shader's patch constant function returns, in SPIR-V and GLSL.

slangc's reflection leaves them out, and its back end numbers them by a rule of its own, which
ignores `vk::location`. A field with a semantic lands on the first location of its struct. A field
without one takes the lowest location at which no other output starts.
"""

from collections.abc import Iterator
from itertools import count

from bindlens.analysis.usage import patch_constant_function
from bindlens.compilers.slangc.platforms import Locations
from bindlens.compilers.slangc.rules import Rules
from bindlens.findings import Doubt
from bindlens.invocation import Stage
from bindlens.layout import declaration
from bindlens.layout.facts import LocationOverlap, Verdict
from bindlens.layout.model import FIRST_FREE, Direction, Layout, Rate, Varying
from bindlens.layout.packing import unpacked
from bindlens.layout.ranges import overlapping_varyings
from bindlens.layout.reflect import declared, entry_point
from bindlens.program.model import Program
from bindlens.program.types import (
    Matrix,
    Struct,
    Type,
    Unknown,
    Variable,
    element_count,
    innermost,
)


def add_patch_constants(layout: Layout, program: Program, rules: Rules) -> None:
    for entry in program.entry_points if rules.platform.locations is Locations.IN_ORDER else ():
        if entry.stage is not Stage.HULL:
            continue
        function = patch_constant_function(program, entry.function)
        if function is None or not isinstance(result := function.signature().result.type, Struct):
            continue
        side = entry_point(entry), Direction.OUTPUT
        points = [
            varying for varying in layout.varyings if (varying.entry, varying.direction) == side
        ]
        constants = list(_Numbering(side[0], points).fields(result, "$Result"))
        layout.varyings += constants
        for first, second in overlapping_varyings([*points, *constants]):
            if second.rate is Rate.PATCH:
                layout.facts.append(LocationOverlap(first, second, Verdict.SILENT))
            elif first.rate is Rate.PATCH:
                layout.facts.append(LocationOverlap(second, first, Verdict.SILENT))


class _Numbering:
    def __init__(self, entry: declaration.EntryPoint, points: list[Varying]) -> None:
        self._entry = entry
        taken = {varying.index or 0 for varying in points}  # A system value counts as being at 0.
        self._free = (index for index in count() if index not in taken)
        self._doubt = next((varying.doubt for varying in points if varying.doubt), None)

    def fields(self, struct: Struct, path: str) -> Iterator[Varying]:
        """With locations counted from the struct's own."""
        for field in struct.fields:
            semantic, inner = field.annotations.semantic, innermost(field.type)
            name = f"{path}.{field.name}" if field.name else path
            if semantic and semantic.name.startswith("SV_"):
                continue
            if isinstance(inner, Struct):
                held = list(self.fields(inner, name))
            else:
                held = [self._leaf(field, name)]
            start, doubt = (0, None) if semantic else (next(self._free), self._doubt)
            length = element_count(field.type)
            for varying in held:
                varying.index = start + (varying.index or 0)
                varying.count *= length if isinstance(length, int) else 1
                varying.doubt = varying.doubt or doubt or _doubt_of(field.type)
            yield from held

    def _leaf(self, field: Variable, name: str) -> Varying:
        semantic, inner = field.annotations.semantic, innermost(field.type)
        return Varying(
            name,
            f"{semantic.name}{semantic.index}" if semantic else None,
            Direction.OUTPUT,
            0,
            inner.rows if isinstance(inner, Matrix) else 1,
            unpacked(field.type),
            declared(field),
            self._entry,
            FIRST_FREE,
            rate=Rate.PATCH,
        )


def _doubt_of(type_: Type) -> Doubt | None:
    inner, length = innermost(type_), element_count(type_)
    if isinstance(inner, Unknown):
        return inner.doubt
    return length if isinstance(length, Doubt) else None
