"""Judges and words two stages' disagreement about the members of a buffer or a payload."""

from bindlens.checks.context import Shader
from bindlens.layout.agreement import Conflict, Disagreement, Value, conflicts
from bindlens.layout.types import MatrixShape, TypeLayout


def first_conflict(
    earlier: Shader, theirs: TypeLayout, later: Shader, ours: TypeLayout
) -> Conflict | None:
    """The first that matters. A member that is unused and has another name is padding."""
    for conflict in conflicts(theirs, ours):
        uses = _uses(earlier, conflict.first), _uses(later, conflict.second)
        if all(uses) or (any(uses) and conflict.kind is not Disagreement.OVERLAP):
            return conflict
    return None


def in_words(conflict: Conflict) -> str:
    """The later stage is "here"."""
    kind, there, here = conflict
    name = f"`{'.'.join(here.path)}`"
    match kind:
        case Disagreement.OFFSET:
            return f"{name} is at byte {here.start} here, but at byte {there.start} there"
        case Disagreement.TYPE:
            return f"{name} is `{here.type.name}` here, but `{there.type.name}` there"
        case Disagreement.STRIDE:
            return f"{name} has stride {here.type.stride} here, but {there.type.stride} there"
        case Disagreement.ORDER:
            return f"{name} is {_order(here)} here, but {_order(there)} there"
    return (
        f"byte {max(here.start, there.start)} is in {name} (`{here.type.name}`) here, but in "
        f"`{'.'.join(there.path)}` (`{there.type.name}`) there"
    )


def _uses(shader: Shader, value: Value) -> bool:
    return shader.context.analysis.reaches(value.declaration, shader.entry)


def _order(value: Value) -> str:
    shape = value.type.innermost.shape
    return "row-major" if isinstance(shape, MatrixShape) and shape.row_major else "column-major"
