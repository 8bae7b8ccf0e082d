"""What a semantic means to Direct3D, which depends on where in the pipeline it stands."""

from typing import NamedTuple

from bindlens.invocation import Stage
from bindlens.layout.model import Direction, Rate, SemanticKind


class Point(NamedTuple):
    """One signature of a shader. Each has registers of its own."""

    stage: Stage
    direction: Direction
    rate: Rate = Rate.VERTEX
    stream: int = 0

    @property
    def is_assembled(self) -> bool:
        """Whether the input assembler fills it."""
        return self.stage is Stage.VERTEX and self.direction is Direction.INPUT

    @property
    def is_merged(self) -> bool:
        """Whether the output merger reads it."""
        return self.stage is Stage.FRAGMENT and self.direction is Direction.OUTPUT


# The system values that can take a register. All others are read or written by an instruction.
_KINDS = {
    "SV_POSITION": SemanticKind.SYSTEM,
    "SV_RENDERTARGETARRAYINDEX": SemanticKind.SYSTEM,
    "SV_VIEWPORTARRAYINDEX": SemanticKind.SYSTEM,
    "SV_SHADINGRATE": SemanticKind.SYSTEM,
    "SV_CLIPDISTANCE": SemanticKind.CLIP_CULL,
    "SV_CULLDISTANCE": SemanticKind.CLIP_CULL,
    "SV_TESSFACTOR": SemanticKind.TESS_FACTOR,
    "SV_INSIDETESSFACTOR": SemanticKind.TESS_FACTOR,
    "SV_ISFRONTFACE": SemanticKind.GENERATED,
    "SV_VERTEXID": SemanticKind.GENERATED,
    "SV_TARGET": SemanticKind.TARGET,
}
_FOR_THE_RASTERIZER = (SemanticKind.SYSTEM, SemanticKind.CLIP_CULL)
_PRIMITIVE_ID = {
    (Stage.GEOMETRY, Direction.OUTPUT): SemanticKind.GENERATED,
    (Stage.FRAGMENT, Direction.INPUT): SemanticKind.GENERATED,
    (Stage.MESH, Direction.OUTPUT): SemanticKind.SYSTEM,
}
_DIRECT3D_9 = {
    (Stage.VERTEX, Direction.OUTPUT, "POSITION"): "SV_POSITION",
    (Stage.FRAGMENT, Direction.INPUT, "VPOS"): "SV_POSITION",
    (Stage.FRAGMENT, Direction.OUTPUT, "COLOR"): "SV_TARGET",
    (Stage.FRAGMENT, Direction.OUTPUT, "DEPTH"): "SV_DEPTH",
}


def kind_of(name: str, point: Point) -> SemanticKind:
    """`name` is in upper case, and has no index."""
    if not name.startswith("SV_"):
        return SemanticKind.ARBITRARY
    if name == "SV_INSTANCEID":  # Past the vertex shader's input, it is only handed on.
        return SemanticKind.GENERATED if point.is_assembled else SemanticKind.ARBITRARY
    if name == "SV_PRIMITIVEID":
        return _PRIMITIVE_ID.get((point.stage, point.direction), SemanticKind.UNPACKED)
    kind = _KINDS.get(name, SemanticKind.UNPACKED)
    never_rasterized = point.is_assembled or point.rate is Rate.PATCH
    return SemanticKind.ARBITRARY if never_rasterized and kind in _FOR_THE_RASTERIZER else kind


def kind_in_dxbc(name: str, point: Point) -> SemanticKind:
    """fxc gives the sample index a register, and packs two of the identifiers as system values."""
    is_pixel_input = point == Point(Stage.FRAGMENT, Direction.INPUT)
    if name == "SV_SAMPLEINDEX" and is_pixel_input:
        return SemanticKind.GENERATED
    is_handed_on = name == "SV_INSTANCEID" and not point.is_assembled
    if is_handed_on or (name == "SV_PRIMITIVEID" and is_pixel_input):
        return SemanticKind.SYSTEM
    return kind_of(name, point)


def modern_name(name: str, point: Point) -> str:
    """The system value that a semantic of Direct3D 9 stands for, or else the name itself."""
    return _DIRECT3D_9.get((point.stage, point.direction, name), name)


def modern_name_in_dxbc(name: str, index: int, point: Point) -> str:
    """fxc also knows `VFACE`, and takes `POSITION0` for the position between all stages."""
    if name == "POSITION":
        return name if index or point.is_assembled else "SV_POSITION"
    if name == "VFACE" and point == Point(Stage.FRAGMENT, Direction.INPUT):
        return "SV_ISFRONTFACE"
    return modern_name(name, point)


# In the order in which optimised packing places them.
INTERPOLATIONS = (
    "",
    "nointerpolation",
    "linear",
    "centroid",
    "noperspective",
    "noperspective centroid",
    "sample",
    "noperspective sample",
)
_INTERPOLATED = ("float", "float16_t", "min16float", "double")  # by default; `unorm float` is not
INTERPOLATION_WORDS = frozenset(word for mode in INTERPOLATIONS for word in mode.split())


def interpolation(words: frozenset[str], name: str, scalar: str, point: Point) -> str:
    """The mode that these modifiers give, as one of `INTERPOLATIONS`."""
    if point.is_assembled or point.is_merged or point.rate is Rate.PATCH:
        return ""
    is_flat = "nointerpolation" in words if words else scalar not in _INTERPOLATED
    if is_flat or point.rate is Rate.PRIMITIVE:
        return "nointerpolation"
    where = "sample" if "sample" in words else "centroid" if "centroid" in words else ""
    if "noperspective" in words or name == "SV_POSITION":
        return f"noperspective {where}".strip()
    return where or "linear"
