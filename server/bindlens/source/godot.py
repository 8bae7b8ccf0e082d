"""The lines that Godot takes out of a GLSL file, or fills in, before glslang sees it.

A marker such as `#[vertex]` starts a section, and each stage is compiled from its own section.
"""

import re

from bindlens.invocation import Stage
from bindlens.source.scan import Line

# A macro whose body is the stage that is compiled. Where it is undefined, a marker is a mistake.
STAGE_MACRO = "__SECTION__"
# Godot puts the defines of a version in its place. Here they come from the command line.
VERSION_DEFINES = "VERSION_DEFINES"
PLACEHOLDERS = frozenset({"CODE", "GLOBALS", "MATERIAL_UNIFORMS"})  # for a material's code

STAGES = {
    "vertex": Stage.VERTEX,
    "tesselation_control": Stage.HULL,  # Godot spells these two with one `l`.
    "tesselation_evaluation": Stage.DOMAIN,
    "fragment": Stage.FRAGMENT,
    "compute": Stage.COMPUTE,
    "raygen": Stage.RAY_GENERATION,
    "intersection": Stage.INTERSECTION,
    "any_hit": Stage.ANY_HIT,
    "closest_hit": Stage.CLOSEST_HIT,
    "miss": Stage.MISS,
}
VERSION_TABLES = ("versions", "modes")  # The second is that of the OpenGL renderer.
SECTIONS = frozenset({*STAGES, *VERSION_TABLES, "specializations"})

_NAME = re.compile(r"\[\s*(\w*)\s*\]")


def section_of(line: Line) -> str | None:
    """The name in a marker, which is empty if it is half typed. None for any other directive."""
    if line.name or not line.text.startswith("["):
        return None
    match = _NAME.fullmatch(line.text)
    return match[1] if match else ""
