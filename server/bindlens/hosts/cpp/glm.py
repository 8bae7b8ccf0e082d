"""The types of glm, and the macros that change them."""

import re
from collections.abc import Sequence

from bindlens.doubts import DoubtKind
from bindlens.findings import Doubt
from bindlens.hosts.library import SCALARS, matrix, vector
from bindlens.hosts.model import HostType

_PREFIXES = {"": "float", "f": "float", "d": "double", "i": "int", "u": "uint", "b": "bool"}
_PREFIXES |= {"f32": "float", "f64": "double"}
_PREFIXES |= {f"i{bits}": f"int{bits}_t" for bits in (8, 16, 32, 64)}
_PREFIXES |= {f"u{bits}": f"uint{bits}_t" for bits in (8, 16, 32, 64)}
_NAME = re.compile(
    rf"(aligned_|packed_)?(highp_|mediump_|lowp_)?({'|'.join(_PREFIXES)})"
    r"(?:vec([1-4])|mat([2-4])(?:x([2-4]))?|(quat))"
)
_SCALAR = re.compile(r"(u?)(?:int)?i?(8|16|32|64)(?:_t)?|f(?:loat)?(32|64)(?:_t)?|uint")
ALIGNED = "GLM_FORCE_DEFAULT_ALIGNED_GENTYPES"
UNALIGNED = ("GLM_FORCE_XYZW_ONLY",)
PURE = "GLM_FORCE_PURE"
SIMD = tuple(
    f"GLM_FORCE_{name}"
    for name in ["INTRINSICS", "SSE2", "SSE3", "SSSE3", "SSE41", "SSE42", "AVX", "AVX2", "NEON"]
)
_MACROS = (ALIGNED, PURE, *UNALIGNED, *SIMD)


def named(name: str, *, aligned: bool) -> HostType | None:
    """One of glm's typedefs. `aligned` is the default, for a name that does not say."""
    if match := _SCALAR.fullmatch(name):
        integer = f"{match[1]}int{match[2]}_t" if match[2] else "uint"
        return SCALARS[{"32": "float", "64": "double"}.get(match[3], integer)]
    if not (match := _NAME.fullmatch(name)):
        return None
    packing, precision, prefix, length, columns, rows, quaternion = match.groups()
    aligned = packing == "aligned_" if packing or precision else aligned
    lengths = [4] if quaternion else [length] if length else [columns, rows or columns]
    return shaped(SCALARS[_PREFIXES[prefix]], list(map(int, lengths)), aligned=aligned)


def shaped(component: HostType, lengths: Sequence[int], *, aligned: bool) -> HostType:
    """A vector of one length, or a matrix of so many columns and rows."""
    length = lengths[-1]
    alignment = component.size * (4 if length == 3 else length) if aligned else 0
    line = vector(component, length, alignment)
    if alignment > 16:  # glm makes it of two SSE registers or of one AVX register.
        line = line._replace(doubt=Doubt(DoubtKind.HOST_LIBRARY, "a wide vector"))
    return matrix(line, lengths[0], row_major=False) if len(lengths) > 1 else line


# glm reads its macros once, where it is first included. This header's condition notes them there.
HEADER = f"""#ifndef GLM_SETUP_INCLUDED
#define GLM_SETUP_INCLUDED
#if {" || ".join(f"defined {name}" for name in _MACROS)}
#endif
#endif
"""
