"""Direct3D signatures. With `-m compiler`, each expected answer is also held against dxc."""

import pytest

from bindlens.layout import describe
from fixture import layout
from generated.dxc_judge import compiled
from generated.test_signatures import rows

FACTORS = "float edges[3] : SV_TessFactor; float inside : SV_InsideTessFactor;"


def pixel(fields, flags="", before=""):
    return f"""
        //- a.hlsl: dxc -T ps_6_6 {flags}
        {before} struct In {{ {fields} }};
        void main(In i) {{}}
    """


def places(shader):
    """Of each varying that takes a register, in order."""
    varyings = layout(shader).varyings
    return ", ".join(describe.location(v) for v in varyings if v.index is not None)


PACKED = {
    "first fit": (
        pixel("float3 a : A; float2 b : B; float c : C; float2 d : D;"),
        "v0.xyz, v1.xy, v0.w, v1.zw",
    ),
    "one mode in a register": (
        pixel("float a : A; uint b : B; centroid float c : C; nointerpolation float d : D;"),
        "v0.x, v1.x, v2.x, v1.y",
    ),
    "the innermost mode": (
        pixel("sample P p : P; float c : C;", before="struct P { float a; linear float b; };"),
        "v0.x, v1.x, v1.y",
    ),
    "normalised floats are flat": (pixel("uint a : A; unorm float b : B;"), "v0.x, v0.y"),
    "system values keep to the right": (
        pixel("uint a : A; uint l : SV_ViewportArrayIndex; uint b : B; bool f : SV_IsFrontFace;"),
        "v0.x, v0.y, v1.x, v0.z",
    ),
    "system values avoid arrays": (
        pixel("uint a[2] : A; uint l : SV_RenderTargetArrayIndex;"),
        "v0-v1.x, v2.x",
    ),
    "some take no register": (pixel("uint s : SV_SampleIndex; float a : A;"), "v0.x"),
    "matrices": (pixel("float2x3 c : C; row_major float3x2 r : R;"), "v0-v2.xy, v0-v2.zw"),
    "-Zpr": (pixel("float2x3 m : M;", "-Zpr"), "v0-v1.xyz"),
    "minimum precision": (pixel("float a : A; min16float b : B; half c : C;"), "v0.x, v0.y, v0.z"),
    "16 bits": (
        pixel("float a : A; min16float b : B; half c : C;", "-enable-16bit-types"),
        "v0.x, v1.x, v1.y",
    ),
    "distances have their own registers": (
        pixel("float a : A; float c : SV_ClipDistance; float b : B; float2 d : SV_CullDistance;"),
        "v0.x, v1.x, v0.y, v1.yz",
    ),
    "-pack-optimized": (
        pixel(
            "float c : SV_ClipDistance; float a : A; float2 b : B; float4 p : SV_Position;",
            "-pack-optimized",
        ),
        "v1.w, v1.z, v1.xy, v0.xyzw",
    ),
    "vertex inputs never share": (
        """
        //- a.hlsl: dxc -T vs_6_6
        float2 main(float a : A, uint v : SV_VertexID, inout float b : B) : R { return a; }
        """,
        "v0.x, v1.x, v2.x, o0.xy, o0.z",
    ),
    "render targets": (
        """
        //- a.hlsl: dxc -T ps_6_6
        float2 main(out float4 more[2] : SV_Target1, out float z : SV_Depth) : SV_Target5
        { more[0] = more[1] = z = 0; return 0; }
        """,
        "o5.xy, o1-o2.xyzw",
    ),
    "-Gec": (
        """
        //- a.hlsl: dxc -T ps_6_0 -Gec -HV 2016
        float4 main(float4 at : VPOS, out float z : DEPTH) : COLOR1 { z = 0; return at; }
        """,
        "v0.xyzw, o1.xyzw",
    ),
    "clip planes": (
        """
        //- a.hlsl: dxc -T vs_6_0
        float4 near, far;
        [clipplanes(near, far)] float4 main(out float a : A) : SV_Position { a = 0; return 0; }
        """,
        "o0.xyzw, o1.x, o2.x, o2.y",
    ),
    "patch constants": (
        f"""
        //- a.hlsl: dxc -T hs_6_6
        struct Knot {{ float2 at : AT; }};
        struct Rim {{ {FACTORS} float2 bulge : BULGE; }};
        Rim rim(InputPatch<Knot, 3> knots) {{ return (Rim)0; }}
        [domain("tri")] [partitioning("integer")] [outputtopology("triangle_cw")]
        [outputcontrolpoints(3)] [patchconstantfunc("rim")]
        Knot main(InputPatch<Knot, 3> k, uint i : SV_OutputControlPointID) {{ return k[i]; }}
        """,
        "v0.xy, o0.xy, patch o0-o2.w, patch o3.x, patch o0.xy",
    ),
    "streams": (
        """
        //- a.hlsl: dxc -T gs_6_6
        struct V { float2 at : AT; };
        [maxvertexcount(2)]
        void main(line V v[2], inout PointStream<V> a, inout PointStream<V> b)
        { a.Append(v[0]); b.Append(v[1]); }
        """,
        "v0.xy, o0.xy, stream 1 o0.xy",
    ),
    "mesh": (
        """
        //- a.hlsl: dxc -T ms_6_6
        struct V { float4 p : SV_Position; };
        struct F { float2 ink : INK; uint id : SV_PrimitiveID; bool gone : SV_CullPrimitive; };
        [outputtopology("triangle")] [numthreads(1, 1, 1)]
        void main(out vertices V v[3], out primitives F f[1], out indices uint3 t[1])
        { SetMeshOutputCounts(3, 1); v[0] = (V)0; f[0] = (F)0; t[0] = 0; }
        """,
        "o0.xyzw, primitive o0.xy, primitive o0.z",
    ),
}
each_packed = pytest.mark.parametrize(("shader", "expected"), PACKED.values(), ids=PACKED)


@each_packed
def test_registers(shader, expected):
    assert places(shader) == expected


@pytest.mark.compiler
@each_packed
def test_dxc_agrees(shader, expected):
    analysis, answer = compiled(shader)
    assert answer.accepted, answer.messages
    assert sorted(rows(analysis.layout)) == sorted(answer.signatures)


def test_the_fields_of_an_array_of_structs_take_turns_at_the_indices():
    shader = pixel("P p[2] : P3;", before="struct P { float2 a; float2x2 b; };")
    assert [list(v.element.indices) for v in layout(shader).varyings] == [[3, 6], [4, 5, 7, 8]]


@pytest.mark.parametrize(
    ("profile", "expected"),
    [("sm_6_1", "v0.x, v0.y, v0.zw, v1.x, v2.x"), ("sm_6_2", "v0.x, v1.x, v0.yz, v0.w, v2.x")],
)
def test_slangc_has_the_signature_of_what_it_emits(profile, expected):
    shader = f"""
        //- a.slang: slangc -target hlsl -profile {profile}
        [shader("pixel")] void main(
            float a : A, uniform float4 tint, Texture2D map, half b : B,
            Conditional<float, false> gone : GONE, Conditional<float2, true> kept : KEPT,
            Optional<float> maybe : MAYBE) {{}}
    """
    assert places(shader) == expected


def test_glsl_built_ins_under_slangc_are_not_modelled():
    shader = """
        //- a.slang: slangc -target hlsl -profile sm_6_0 -allow-glsl
        [shader("vertex")] float2 main() : UV { gl_Position = 0; return 0; }
    """
    assert places(shader) == ""


@pytest.mark.parametrize(
    ("shader", "expected"),
    [
        (pixel("float a : A; Missing m : M; float b : B;"), "v0.x, v0.y?, v0.z?"),
        (pixel("float a : A; Missing m; float b : B;"), "v0.x, v0.y?"),
        (pixel("float a : A; float m[N] : M; float b : B;"), "v0.x, v0.y?, v0.z?"),
        (pixel("float a : A; Missing m : M;", "-pack-optimized"), "v0.x?, v0.y?"),
        (pixel("Missing s : SV_SampleIndex; float a : A;"), "v0.x"),
        (pixel("float a : A;", before='\n        #include "missing.h"\n        '), "v0.x?"),
        (
            "//- a.hlsl: dxc -T ps_6_0\nMissing main(out float b : SV_Target1) : SV_Target {}",
            "o0.x?, o1.x",
        ),
    ],
)
def test_a_doubt_spreads_to_what_its_cause_could_move(shader, expected):
    assert places(shader) == expected
    assert not layout(shader).certain


@pytest.mark.parametrize("flags", ["", "-pack-optimized"])
@pytest.mark.parametrize("length", ["[33]", "[2000000000][2000000000]"])
def test_what_does_not_fit_has_no_register(length, flags):
    assert places(pixel(f"float a : A; float m{length} : M;", flags)) == "v0.x"
