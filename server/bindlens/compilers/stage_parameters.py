"""How HLSL and Slang mark a parameter that holds several vertices."""

PATCHES = frozenset({"InputPatch", "OutputPatch"})
STREAMS = frozenset({"PointStream", "LineStream", "TriangleStream"})
PRIMITIVE_SHAPES = frozenset({"point", "line", "lineadj", "triangle", "triangleadj"})
