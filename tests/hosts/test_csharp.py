import pytest

from hosts.host_fixture import brief, struct

CASES = [
    ("using System.Numerics; struct S { float a; Vector4 b; Matrix4x4 c; }", "a@0 b@4 c@20 =84"),
    ("using UnityEngine; class C { struct S { Vector3 a; Color32 b; Color c; } }", "a@0 b@12 c@16 =32"),
    ("using Unity.Mathematics; struct S { float3x4 a; uint2 b; }", "a@0 b@48 =56"),
    ("[StructLayout(LayoutKind.Sequential, Pack = 2)] struct S { byte a; int b, c; }", "a@0 b@2 c@6 =10"),
    ("[StructLayout(LayoutKind.Explicit, Size = 32)] struct S { [FieldOffset(16)] int a; [FieldOffset(0)] int b; }", "a@16 b@0 =32"),
    ("unsafe struct S { const int N = 3; fixed float a[N]; static int s; short b; }", "a@0 b@12 =16"),
    ("enum E : byte { A } record struct S(E a, int b) { public short c { get; set; } int D => 1; }", "a@0 b@4 c@8 =12"),
    ("struct S { [MarshalAs(UnmanagedType.ByValArray, SizeConst = 3)] float[] a; int b; }", "a@0 b@12 =16"),
    ("struct S { [MarshalAs(UnmanagedType.U1)] bool a; byte b; }", "a@0 b@1 =2"),
    ("struct S { int a; bool b; int c; }", "a@0 b@? c@? =?"),
    ("struct S { int a; Vector3 b; }", "a@0 b@? =?"),
    ("struct S { int a;\n#if FOG\nint b;\n#endif\nint c; }", "a@0 b@? c@? =?"),
    ("struct S { int a;\n#if FOG\n#else\nint b;\n#endif\n}", "a@0 =?"),
    ("#if A\n[StructLayout(LayoutKind.Sequential, Pack = 1)]\n#endif\nstruct S { int a; }", "a@? =?"),
    ("#if A\nstruct S { void F() {\n#if B\n#endif\n}\n#region x\nint a;\n#endregion\n}\n#endif", "a@0 =4"),
    ("record struct S(int a, byte b) { public int a { get; } = a; }", "b@0 a@4 =8"),
    ("partial struct S { int a; } partial struct S { int b; }", "a@? =?"),
    ("struct S { int a; S b; }", "a@0 b@? =?"),
    ("struct S { int a; string b; }", "AUTOMATIC"),
    ("[StructLayout(LayoutKind.Auto)] struct S { int a; }", "AUTOMATIC"),
    ("struct S<T> { T a; }", "GENERIC"),
]  # fmt: skip


@pytest.mark.parametrize(("text", "expected"), CASES)
def test_a_layout(tmp_path, text, expected):
    assert brief(struct(tmp_path, {"A.cs": text}).layout) == expected


def test_types_and_usings_of_other_files(tmp_path):
    files = {
        "A.cs": "using Lib;\nnamespace App.Gpu;\nunsafe struct S { Id a; Vector2 b; fixed byte c[Limits.N]; }",
        "B.cs": "global using System.Numerics;\nnamespace Lib { struct Id { short x; } }",
        "C.cs": "namespace App { static class Limits { public const int N = 8; } }",
        "D.cs": "namespace Elsewhere { struct Id { long x; } }",
    }
    found = struct(tmp_path, files)
    assert (found.qualified_name, brief(found.layout)) == ("App.Gpu.S", "a@0 b@4 c@12 =20")
