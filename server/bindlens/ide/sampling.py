"""Why a fragment shader runs once for each sample."""

from collections.abc import Iterator

from bindlens.analysis import Analysis
from bindlens.layout.model import Direction
from bindlens.layout.reflect import declared, entry_point
from bindlens.program.model import EntryPoint
from bindlens.program.types import fields_within

_PER_SAMPLE_SEMANTICS = frozenset({"SV_SAMPLEINDEX", "SV_VULKANSAMPLEPOSITION"})
_PER_SAMPLE_BUILT_INS = ("gl_SampleID", "gl_SamplePosition")


def per_sample_causes(entry: EntryPoint, analysis: Analysis) -> Iterator[str]:
    inputs = [
        parameter
        for parameter in entry.parameters
        if parameter.modifiers.isdisjoint(("out", "uniform"))
    ]
    side = entry_point(entry), Direction.INPUT
    varyings = [v.declaration for v in analysis.layout.varyings if (v.entry, v.direction) == side]
    for variable in (*map(declared, (*inputs, *fields_within(inputs))), *varyings):
        semantic = variable.annotations.semantic
        attributes = map(variable.annotations.attribute, ("interpolate", "builtin"))
        words = {argument.text for one in attributes if one for argument in one.arguments}
        if "sample_index" in words:
            yield f"`@builtin(sample_index)` on `{variable.name}`"
        elif "sample" in variable.modifiers or "sample" in words:
            yield f"`sample` on `{variable.name}`"
        elif semantic and semantic.name in _PER_SAMPLE_SEMANTICS:
            yield f"`{variable.name} : {semantic.text}`"
    yield from (
        f"`{name}`"
        for name in _PER_SAMPLE_BUILT_INS
        if analysis.search.spells(name, entry.function)
    )
