"""The size of an entry point's workgroup, in each language's spelling."""

from bindlens.analysis import Analysis
from bindlens.doubts import DoubtKind
from bindlens.findings import Doubt
from bindlens.invocation import Stage
from bindlens.layout.declaration import EntryPoint
from bindlens.layout.reflect import entry_point

_STAGES = (Stage.COMPUTE, Stage.MESH, Stage.AMPLIFICATION, Stage.NODE)
_SET_BY_HOST = (DoubtKind.OVERRIDABLE, DoubtKind.SPECIALIZED)
_AXES = "xyz"


def workgroup_size(analysis: Analysis, entry: EntryPoint) -> dict[str, int | Doubt]:
    """By axis, without those that the host may choose. Empty for a stage that has no workgroup."""
    own = next((e for e in analysis.program.entry_points if entry_point(e) == entry), None)
    if written := own and own.annotations.attribute("numthreads", "workgroup_size"):
        size = {axis: written.number(at, default=1) for at, axis in enumerate(_AXES)}
    else:
        size = _of_qualifiers(analysis) if entry.stage in _STAGES else {}
    return {
        axis: length
        for axis, length in size.items()
        if not (isinstance(length, Doubt) and length.kind in _SET_BY_HOST)
    }


def _of_qualifiers(analysis: Analysis) -> dict[str, int | Doubt]:
    """GLSL may spread `layout(local_size_x = 8) in;` over several statements."""
    written = {
        qualifier.name.removeprefix("local_size_"): qualifier
        for statement in analysis.program.globals
        for qualifier in statement.annotations.qualifiers
        if qualifier.name.startswith("local_size_")
    }
    if not written or "variable" in written:
        return {}
    fixed = (axis for axis in _AXES if f"{axis}_id" not in written)
    return {axis: written[axis].number() if axis in written else 1 for axis in fixed}
