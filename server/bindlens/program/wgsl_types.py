"""The type names that WGSL starts with, and those that wgpu adds."""

from itertools import product

from bindlens.program.builtins import BOOL, DOUBLE, FLOAT, INT, INT64, UINT, UINT64, Builtin
from bindlens.program.resources import HLSL_RESOURCES, SAMPLER
from bindlens.program.types import WGSL_SCALARS, Matrix, Scalar, Vector

HALF = Scalar("float16_t", 2)
_WIDE = (DOUBLE, INT64, UINT64)
_SUFFIXES = {"f": FLOAT, "h": HALF, "i": INT, "u": UINT}
_SIZES = (2, 3, 4)
_SHAPES = {
    "1d": "1D",
    "2d": "2D",
    "2d_array": "2DArray",
    "3d": "3D",
    "cube": "Cube",
    "cube_array": "CubeArray",
    "multisampled_2d": "2DMS",
}

# A string names a generic, which `wgsl.py` builds from its template arguments.
BUILTINS: dict[str, Builtin] = {
    **{WGSL_SCALARS[one.name]: one for one in (BOOL, *_SUFFIXES.values(), *_WIDE)},
    **{f"vec{n}": f"vec{n}" for n in _SIZES},
    **{f"vec{n}{suffix}": Vector(one, n) for n in _SIZES for suffix, one in _SUFFIXES.items()},
    **{f"mat{c}x{r}": f"mat{c}x{r}" for c, r in product(_SIZES, _SIZES)},
    **{
        f"mat{columns}x{rows}{suffix}": Matrix(_SUFFIXES[suffix], rows, columns)
        for columns, rows, suffix in product(_SIZES, _SIZES, "fh")
    },
    **{name: name for name in ("array", "binding_array", "atomic", "ptr")},
    **{
        f"texture_{sort}{name}": HLSL_RESOURCES[f"{access}Texture{shape}"]
        for name, shape in _SHAPES.items()
        for sort, access in (("", ""), ("depth_", ""), ("storage_", "RW"))
    },
    "texture_external": HLSL_RESOURCES["Texture2D"],
    "sampler": SAMPLER,
    "sampler_comparison": SAMPLER,
    "acceleration_structure": HLSL_RESOURCES["RaytracingAccelerationStructure"],
}
