"""Finds a layout in which some code is compiled, although the usual one switches it off."""

from bindlens.analysis import Analysis
from bindlens.findings import Location
from bindlens.invocation import Target
from bindlens.workspace import Workspace


def is_compiled(analysis: Analysis, place: Location) -> bool:
    return any(one.is_live(place.path, place.start) for one in analysis.program.expansions)


def compiling(
    workspace: Workspace, shader: str, place: Location, target: Target | None = None
) -> Analysis | None:
    """The first among a shader's variants, sections and switches. This may take long."""
    every = (
        one for view in workspace.layouts(shader, target) for one in (view, *view.permutations)
    )
    return next((one.analysis for one in every if is_compiled(one.analysis, place)), None)
