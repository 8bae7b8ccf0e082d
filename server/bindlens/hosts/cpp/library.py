"""The types of C++ and of its libraries, and what stands in for those libraries' headers."""

import re
from collections.abc import Sequence

from bindlens.hosts.cpp import glm
from bindlens.hosts.library import SCALARS, table
from bindlens.hosts.model import HostType
from bindlens.hosts.placing import POINTER

_STANDARD = {
    "int8_t": "int8_t",
    "uint8_t": "uint8_t byte char8_t",
    "int16_t": "int16_t",
    "uint16_t": "uint16_t char16_t",
    "int": "int32_t",
    "uint": "uint32_t char32_t",
    "int64_t": "int64_t intptr_t ptrdiff_t",
    "uint64_t": "uint64_t uintptr_t size_t",
    "float16_t": "float16_t",
}
# The compilers', Windows', Direct3D's, Vulkan's and OpenGL's.
_GLOBAL = {
    "bool": "bool _Bool",
    "int8_t": "CHAR INT8 GLbyte",
    "uint8_t": "BYTE UCHAR UINT8 BOOLEAN GLubyte GLboolean",
    "int16_t": "SHORT INT16 GLshort",
    "uint16_t": "WORD USHORT UINT16 WCHAR GLushort",
    "int": "BOOL INT INT32 LONG LONG32 DXGI_FORMAT VkFormat GLint GLsizei",
    "uint": "uint UINT UINT32 ULONG DWORD DWORD32 VkBool32 VkFlags VkSampleMask vk::Bool32 "
    "GLuint GLenum GLbitfield",
    "int64_t": "INT64 LONG64 LONGLONG GLint64",
    "uint64_t": "UINT64 ULONG64 ULONGLONG DWORD64 SIZE_T D3D12_GPU_VIRTUAL_ADDRESS VkDeviceSize "
    "VkDeviceAddress VkFlags64 vk::DeviceSize vk::DeviceAddress GLuint64",
    "float16_t": "_Float16 __fp16",
    "float": "float FLOAT GLfloat",
    "double": "double DOUBLE GLdouble",
    "int2": "VkOffset2D vk::Offset2D",
    "int3": "VkOffset3D vk::Offset3D",
    "uint2": "VkExtent2D vk::Extent2D",
    "uint3": "VkExtent3D vk::Extent3D",
    "float2": "ImVec2",
    "float4": "ImVec4",
    "float3x4": "VkTransformMatrixKHR",
    "float4 @16": "__m128 float32x4_t",
    "int4 @16": "__m128i",
}
_DIRECTX = {
    f"{scalar}{length}": f"XM{scalar.upper()}{length}"
    for scalar in ("float", "int", "uint")
    for length in (2, 3, 4)
} | {
    "float2 @16": "XMFLOAT2A",
    "float3 @16": "XMFLOAT3A",
    "float4 @16": "XMFLOAT4A XMVECTOR XMVECTORF32",
    "int4 @16": "XMVECTORI32",
    "uint4 @16": "XMVECTORU32",
    "float3x3": "XMFLOAT3X3",
    "float3x4": "XMFLOAT3X4",
    "float4x3": "XMFLOAT4X3",
    "float4x4": "XMFLOAT4X4",
    "float3x4 @16": "XMFLOAT3X4A",
    "float4x3 @16": "XMFLOAT4X3A",
    "float4x4 @16": "XMFLOAT4X4A XMMATRIX",
}
_PACKED_VECTOR = {"half": "HALF", "half2 @4": "XMHALF2", "half4 @8": "XMHALF4", "uint": "XMCOLOR"}
_SIMPLE_MATH = {
    "float2": "Vector2",
    "float3": "Vector3",
    "float4": "Vector4 Quaternion Color Plane",
    "float4x4": "Matrix",
}
TYPES = (
    table(_STANDARD)
    | table(_STANDARD, "std::")
    | table(_GLOBAL)
    | table(_DIRECTX, "DirectX::")
    | table(_DIRECTX)  # No other library has these names, and `using` may be in an unseen header.
    | table(_PACKED_VECTOR, "DirectX::PackedVector::")
    | table(_SIMPLE_MATH, "DirectX::SimpleMath::")
    | dict.fromkeys(("HANDLE", "LPVOID"), POINTER)
)
del TYPES["byte"], TYPES["float16_t"]  # only `std::` has them for certain

_INTEGER_WORDS = frozenset({"signed", "unsigned", "short", "long", "int", "char"})
_SIZED_WORDS = {"char": 1, "__int8": 1, "short": 2, "__int16": 2, "__int32": 4, "__int64": 8}


def built_in(words: Sequence[str], *, windows: bool) -> HostType | None:
    """A type that is spelled with keywords, such as `unsigned long`, on a 64-bit platform."""
    if list(words) == ["wchar_t"]:
        return SCALARS["uint16_t" if windows else "int"]
    if sorted(words) == ["double", "long"]:
        return SCALARS["double"] if windows else HostType(16, 16)
    if not all(word in _INTEGER_WORDS or word in _SIZED_WORDS for word in words):
        return None
    longs = words.count("long")
    size = 8 if longs > 1 or (longs and not windows) else 4
    size = next((_SIZED_WORDS[word] for word in words if word in _SIZED_WORDS), size)
    return SCALARS[f"{'u' if 'unsigned' in words else ''}int{8 * size}_t"]


STAND_INS = {"glm": glm.HEADER, "poppack.h": "#pragma pack(pop)\n"} | {
    f"pshpack{size}.h": f"#pragma pack(push, {size})\n" for size in (1, 2, 4, 8)
}
# `TYPES` has what these declare. A project's copy of one is long, and is not read.
UNREAD_HEADERS = re.compile(
    r"(.*/)?(directx(math|packedvector|collision|colors)\.h|simplemath\.h|windows\.h"
    r"|d3dx?\d+(_\w+|sdklayers|shader|video)?\.h"
    r"|dxgi\w*\.h|vulkan(_core|_raii)?\.h(pp)?|volk\.h|glad\.h|glew\.h|imgui\.h|stb_\w+\.h)",
    re.IGNORECASE,
)
