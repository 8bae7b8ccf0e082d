"""Hands a view to the generators, which know nothing of a workspace."""

from bindlens.generate.shader import Shader
from bindlens.workspace.model import View


def shader_of(path: str, view: View) -> Shader:
    """`path` is the view's own file, or a header that is seen through it."""
    switched = tuple(Shader(path, one.analysis, one.label) for one in view.permutations)
    return Shader(path, view.analysis, view.command.variant, view.command.entry, switched)
