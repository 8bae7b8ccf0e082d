"""The type names that each language starts with."""

from collections.abc import Mapping
from functools import cache
from itertools import product
from typing import TypeAlias

from bindlens.invocation import Language
from bindlens.program.resources import (
    CONSTANT_BUFFER,
    DXC_RESOURCES,
    GLSL_RESOURCES,
    SLANG_RESOURCES,
    STORAGE_BLOCK,
    TEXTURE_BUFFER,
    Traits,
)
from bindlens.program.types import VOID, BlockKind, Intrinsic, Matrix, Scalar, Vector

BOOL, INT, UINT = Scalar("bool", 4), Scalar("int", 4), Scalar("uint", 4)
INT64, UINT64 = Scalar("int64_t", 8), Scalar("uint64_t", 8)
FLOAT, DOUBLE = Scalar("float", 4), Scalar("double", 8)

_SCALARS = {
    **{scalar.name: scalar for scalar in (BOOL, INT, UINT, FLOAT, DOUBLE, Scalar("float16_t", 2))},
    **{
        (name := f"{sign}int{bits}_t"): Scalar(name, bits // 8)
        for sign, bits in product(("", "u"), (8, 16, 64))
    },
    "int32_t": INT,
    "uint32_t": UINT,
    "float32_t": FLOAT,
    "float64_t": DOUBLE,
}
_HLSL_SCALARS = {
    **_SCALARS,
    **{
        name: Scalar(name, 2)
        for name in ("half", "min16float", "min10float", "min16int", "min12int", "min16uint")
    },
    "dword": UINT,
    "int8_t4_packed": UINT,
    "uint8_t4_packed": UINT,
}
_SLANG_SCALARS = {
    "intptr_t": INT64,
    "uintptr_t": UINT64,
    "ssize_t": INT64,
    "size_t": UINT64,
    "usize_t": UINT64,
    "BFloat16": Scalar("bfloat16_t", 2),
    "FloatE4M3": Scalar("floate4m3_t", 1),
    "FloatE5M2": Scalar("floate5m2_t", 1),
}
_BYTE_FLOATS = ("e4m3", "e5m2", "ue8m0", "mxint8")
_GLSL_SCALARS = {
    **_SCALARS,
    "bfloat16_t": _SLANG_SCALARS["BFloat16"],
    **{f"float{form}_t": Scalar(f"float{form}_t", 1) for form in _BYTE_FLOATS},
}
_GLSL_PREFIXES = {
    "": "float",
    "d": "double",
    "i": "int",
    "u": "uint",
    "b": "bool",
    "bf16": "bfloat16_t",
    **{f"f{form}": f"float{form}_t" for form in _BYTE_FLOATS},
    **{f"f{bits}": f"float{bits}_t" for bits in (16, 32, 64)},
    **{f"i{bits}": f"int{bits}_t" for bits in (8, 16, 32, 64)},
    **{f"u{bits}": f"uint{bits}_t" for bits in (8, 16, 32, 64)},
}

BLOCKS = {
    "ConstantBuffer": (BlockKind.CONSTANT, CONSTANT_BUFFER),
    "TextureBuffer": (BlockKind.TEXTURE, TEXTURE_BUFFER),
    "ParameterBlock": (BlockKind.PARAMETER, CONSTANT_BUFFER),
    "GLSLShaderStorageBuffer": (BlockKind.STORAGE, STORAGE_BLOCK),
}
# The modifier that makes `name { ... }` a block, and the type that the block is like.
BLOCK_KEYWORDS = {
    "cbuffer": "ConstantBuffer",
    "tbuffer": "TextureBuffer",
    "buffer": "GLSLShaderStorageBuffer",
    "uniform": "ConstantBuffer",
}
# Each with the position of its layout argument.
POINTERS = {
    "Ptr": 3,
    "ImmutablePtr": 2,
    "LayoutPtr": 1,
    "ConstBufferPointer": None,
    "vk::BufferPointer": None,
}
_HLSL_GENERICS = ("vector", "matrix", "ConstantBuffer", "TextureBuffer", "vk::BufferPointer")
_SLANG_GENERICS = ("Array", *BLOCKS, *POINTERS)

# A string names a generic that the resolver builds from its arguments.
Builtin: TypeAlias = Scalar | Vector | Matrix | Intrinsic | Traits | str


def _hlsl_numbers() -> dict[str, Builtin]:
    names: dict[str, Builtin] = dict(_HLSL_SCALARS)
    for (name, scalar), rows in product(_HLSL_SCALARS.items(), range(1, 5)):
        names[f"{name}{rows}"] = Vector(scalar, rows)
        names |= {f"{name}{rows}x{n}": Matrix(scalar, rows, n) for n in range(1, 5)}
    return names


def _glsl_numbers(*, transposed: bool) -> dict[str, Builtin]:
    """GLSL's `matCxR` has C columns. Slang reads the same name as `floatCxR`, with C rows."""
    names: dict[str, Builtin] = dict(_GLSL_SCALARS)
    for (prefix, name), first in product(_GLSL_PREFIXES.items(), range(2, 5)):
        scalar = _GLSL_SCALARS[name]
        names[f"{prefix}vec{first}"] = Vector(scalar, first)
        names[f"{prefix}mat{first}"] = Matrix(scalar, first, first)
        for second in range(2, 5):
            shape = (first, second) if transposed else (second, first)
            names[f"{prefix}mat{first}x{second}"] = Matrix(scalar, *shape)
    return names


@cache
def builtins(language: Language, glsl_names: bool) -> Mapping[str, Builtin]:
    """These tables are constants. Each is built when it is first needed, to start up sooner."""
    if language is Language.GLSL:
        return {
            "void": VOID,
            "vector": "vector",
            **_glsl_numbers(transposed=False),
            **GLSL_RESOURCES,
        }
    names = {"void": VOID, "unsigned": UINT, **_hlsl_numbers()} | {g: g for g in _HLSL_GENERICS}
    if language is Language.HLSL:
        return {**names, **DXC_RESOURCES}
    if glsl_names:
        names = {**_glsl_numbers(transposed=True), **GLSL_RESOURCES, **names}
    return {**names, **_SLANG_SCALARS, **SLANG_RESOURCES, **{g: g for g in _SLANG_GENERICS}}
