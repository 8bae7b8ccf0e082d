"""Rust's own types, and those of the math crates."""

import re
from collections.abc import Sequence

from bindlens.hosts.library import SCALARS, matrix, table, vector
from bindlens.hosts.model import HostType

PRIMITIVES = table(
    {f"{u}int{bits}_t": f"{u or 'i'}{bits}" for u in ("", "u") for bits in (8, 16, 32, 64)}
) | table({"float": "f32", "double": "f64", "bool": "bool", "uint": "char"})
PRIMITIVES |= {"usize": PRIMITIVES["u64"], "isize": PRIMITIVES["i64"]}

_GLAM_PREFIXES = {"": "f32", "D": "f64", "I": "i32", "U": "u32", "B": "bool"} | {
    f"{sign}{bits}": f"{sign.lower()}{bits}" for sign in "IU" for bits in (8, 16, 64)
}
_GLAM = {
    f"{prefix}Vec{length}": vector(PRIMITIVES[scalar], length)
    for prefix, scalar in _GLAM_PREFIXES.items()
    for length in (2, 3, 4)
} | table(
    {
        "float3 @16": "Vec3A",
        "float4 @16": "Vec4 Quat",
        "^float2x2 @16": "Mat2",
        "^float3x3": "Mat3",
        "^float4x3": "Affine3",
        "^float4x4 @16": "Mat4",
        "double4": "DQuat",
        "^double2x2": "DMat2",
        "^double3x3": "DMat3",
        "^double4x4": "DMat4",
    }
)
_GLAM["Mat3A"] = matrix(_GLAM["Vec3A"], 3, row_major=False)
_GLAM["Affine3A"] = matrix(_GLAM["Vec3A"], 4, row_major=False)
# The types whose alignment each of glam's features changes.
GLAM_FEATURES = {
    "scalar-math": re.compile(r"Vec4|Quat|Mat[24]"),
    "cuda": re.compile(r"(?!B)\w*(Vec|Mat)[24]"),
}
_FFI = {"float": "c_float", "double": "c_double", "int": "c_int", "uint": "c_uint"}
_ASH = {"uint": "Bool32", "uint64_t": "DeviceAddress DeviceSize", "uint2": "Extent2D"}
_FIXED = (
    {f"glam::{name}": kind for name, kind in _GLAM.items()}
    | table({"half": "f16"}, "half::")
    | table(_FFI, "std::ffi::")
    | table(_FFI, "std::os::raw::")
    | table(_ASH, "ash::vk::")
    | table({"uint64_t": "BufferAddress"}, "wgpu::")
)
# Other paths to the same types.
_SAME = re.compile(r"(bevy::(math|prelude)|bevy_math(::prelude)?|macroquad::(math|prelude))::")
_WRAPPERS = ("std::mem::MaybeUninit", "std::mem::ManuallyDrop", "std::num::Wrapping")
_WRAPPERS_AND_ANGLES = (*_WRAPPERS, "cgmath::Rad", "cgmath::Deg")
_VECTOR = re.compile(
    r"(?:nalgebra|cgmath|mint)::(?:(?:Row)?Vector|Point)([1-4])|nalgebra_glm::TVec([1-4])"
    r"|(?:nalgebra::(?:Unit)?|cgmath::|mint::)Quaternion"
)
_MATRIX = re.compile(r"(?:(?:nalgebra|cgmath)::Matrix|nalgebra_glm::TMat)([2-4])(?:x([2-4]))?")
_MINT_MATRIX = re.compile(r"mint::(Row|Column)Matrix([2-4])(?:x([2-4]))?")
_NALGEBRA_GLM = re.compile(r"nalgebra_glm::([DIU]?)((?:Vec|Mat)[2-4](?:x[2-4])?)")
_SIZED = {"nalgebra::SVector": 1, "nalgebra::Point": 1, "nalgebra::SMatrix": 2}


def canonical(path: str) -> str:
    path = re.sub(r"^core::", "std::", path)
    return "glam::" + path[match.end() :] if (match := _SAME.match(path)) else path


def knows(path: str) -> bool:
    example: list[HostType | int] = [SCALARS["float"], 2, 2]
    return any(type_at(path, example[:count]) for count in range(4))


def type_at(path: str, arguments: Sequence[HostType | int]) -> HostType | None:
    """A matrix is stored by columns unless its name says otherwise, and names its rows first."""
    if match := _NALGEBRA_GLM.fullmatch(path):
        return type_at(f"nalgebra_glm::T{match[2]}", [PRIMITIVES[_GLAM_PREFIXES[match[1]]]])
    if not arguments or not isinstance(component := arguments[0], HostType):
        return None if arguments else _FIXED.get(path)
    lengths = [each for each in arguments[1:] if isinstance(each, int) and 0 < each <= 4]
    if path in _WRAPPERS_AND_ANGLES:
        return component
    if match := _MINT_MATRIX.fullmatch(path):
        rows, columns, by_rows = int(match[2]), int(match[3] or match[2]), match[1] == "Row"
        count, length = (rows, columns) if by_rows else (columns, rows)
        return matrix(vector(component, length), count, row_major=by_rows)
    if match := _VECTOR.fullmatch(path):
        lengths = [int(match[1] or match[2] or 4)]
    elif match := _MATRIX.fullmatch(path):
        lengths = [int(match[1]), int(match[2] or match[1])]
    elif len(lengths) != _SIZED.get(path):
        return None
    column = vector(component, lengths[0])
    return matrix(column, lengths[1], row_major=False) if lengths[1:] else column
