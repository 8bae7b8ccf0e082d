"""C#'s own types, and the vectors of .NET, Unity and the graphics bindings."""

from bindlens.hosts.library import table

KEYWORDS = table(
    {
        "bool": "bool",
        "int8_t": "sbyte",
        "uint8_t": "byte",
        "int16_t": "short",
        "uint16_t": "ushort char",
        "int": "int",
        "uint": "uint",
        "int64_t": "long nint",
        "uint64_t": "ulong nuint",
        "float": "float",
        "double": "double",
    }
)
_SYSTEM = {
    "bool": "Boolean",
    "int8_t": "SByte",
    "uint8_t": "Byte",
    "int16_t": "Int16",
    "uint16_t": "UInt16",
    "int": "Int32",
    "uint": "UInt32",
    "int64_t": "Int64 IntPtr",
    "uint64_t": "UInt64 UIntPtr",
    "half": "Half",
    "float": "Single",
    "double": "Double",
}
_VECTORS = {"float2": "Vector2", "float3": "Vector3", "float4": "Vector4 Quaternion"}
_UNITY = {
    "float4": "Color Rect",
    "uint8_t4 @4": "Color32",
    "int2": "Vector2Int",
    "int3": "Vector3Int",
    "^float4x4": "Matrix4x4",
}
_SIZES = (2, 3, 4)
_MATHEMATICS = (
    {
        f"{kind}{n}": f"{kind}{n}"
        for kind in ("float", "int", "uint", "half", "double")
        for n in _SIZES
    }
    | {f"^float{columns}x{rows}": f"float{rows}x{columns}" for rows in _SIZES for columns in _SIZES}
    | {"float4": "float4 quaternion", "half": "half"}
)
_NAMESPACES = {
    "System": [_SYSTEM],
    "System.Numerics": [
        _VECTORS,
        {"float4": "Plane", "float3x2": "Matrix3x2", "float4x4": "Matrix4x4"},
    ],
    "UnityEngine": [_VECTORS, _UNITY],
    "Unity.Mathematics": [_MATHEMATICS],
    "Microsoft.Xna.Framework": [_VECTORS, {"float4x4": "Matrix"}],
    "SharpDX": [_VECTORS, {"float4x4": "Matrix", "float4": "Color4"}],
    "OpenTK.Mathematics": [_VECTORS, {"float3x3": "Matrix3", "float4x4": "Matrix4"}],
    "Veldrid": [{"float4": "RgbaFloat"}],
}
TYPES = {
    name: kind
    for namespace, tables in _NAMESPACES.items()
    for rows in tables
    for name, kind in table(rows, namespace + ".").items()
}
