"""The types of math libraries, by the HLSL name of what they hold.

A matrix goes by how it is stored: `float3x4` is three vectors of four, be they rows or columns.
"""

from typing import NamedTuple

from bindlens.generate.options import OutputLanguage, Style

_LENGTHS = (2, 3, 4)


class Library(NamedTuple):
    types: dict[str, str]
    includes: tuple[str, ...] = ()
    aligned: frozenset[str] = frozenset()  # the keys of the types that are aligned to 16 bytes


def _vectors(**names: str) -> dict[str, str]:
    return {f"{scalar}{n}": name.format(n) for scalar, name in names.items() for n in _LENGTHS}


def _matrices(scalar: str, name: str) -> dict[str, str]:
    return {f"{scalar}{n}x{m}": name.format(n=n, m=m) for n in _LENGTHS for m in _LENGTHS}


_GLM = Library(
    _vectors(float="glm::vec{}", int="glm::ivec{}", uint="glm::uvec{}", double="glm::dvec{}")
    | _matrices("float", "glm::mat{n}x{m}")
    | _matrices("double", "glm::dmat{n}x{m}"),
    includes=("<glm/glm.hpp>",),
)
_DIRECTXMATH = Library(
    _vectors(float="DirectX::XMFLOAT{}", int="DirectX::XMINT{}", uint="DirectX::XMUINT{}")
    | {f"float{n}x{m}": f"DirectX::XMFLOAT{n}X{m}" for n in (3, 4) for m in (3, 4)},
    includes=("<DirectXMath.h>",),
)
_GLAM = Library(
    _vectors(float="glam::Vec{}", int="glam::IVec{}", uint="glam::UVec{}", double="glam::DVec{}")
    | {f"float{n}x{n}": f"glam::Mat{n}" for n in _LENGTHS}
    | {"float3x4": "glam::Mat3A"},
    aligned=frozenset({"float4", "float2x2", "float3x4", "float4x4"}),
)
_NALGEBRA = Library(
    _vectors(
        float="nalgebra::Vector{}<f32>",
        int="nalgebra::Vector{}<i32>",
        uint="nalgebra::Vector{}<u32>",
        double="nalgebra::Vector{}<f64>",
    )
    | _matrices("float", "nalgebra::SMatrix<f32, {m}, {n}>")
)
_NUMERICS = Library(
    _vectors(float="System.Numerics.Vector{}")
    | {"float4x4": "System.Numerics.Matrix4x4", "float3x2": "System.Numerics.Matrix3x2"}
)
_UNITY = Library(
    _vectors(float="UnityEngine.Vector{}")
    | {f"int{n}": f"UnityEngine.Vector{n}Int" for n in (2, 3)}
    | {"float4x4": "UnityEngine.Matrix4x4"}
)
_UNITY_MATHEMATICS = Library(
    _vectors(**{name: f"Unity.Mathematics.{name}{{}}" for name in ("float", "int", "uint")})
    | _matrices("float", "Unity.Mathematics.float{m}x{n}")
)

LIBRARIES = {
    OutputLanguage.CPP: {"glm": _GLM, "DirectXMath": _DIRECTXMATH},
    OutputLanguage.RUST: {"glam": _GLAM, "nalgebra": _NALGEBRA},
    OutputLanguage.CSHARP: {
        **dict.fromkeys(("", "System.Numerics"), _NUMERICS),  # It is part of .NET.
        "UnityEngine": _UNITY,
        "Unity.Mathematics": _UNITY_MATHEMATICS,
    },
    OutputLanguage.TYPESCRIPT: {"": Library(_matrices("float", "Float32Array"))},
}


def library_for(language: OutputLanguage, style: Style) -> Library:
    """The chosen one, with the project's own types."""
    library, own = LIBRARIES[language].get(style.library, Library({})), dict(style.types)
    includes = (name if name.startswith("<") else f'"{name}"' for name in style.includes)
    return Library(library.types | own, (*library.includes, *includes), library.aligned - set(own))
