"""`varying-mismatch` on Direct3D."""

from dataclasses import replace
from random import Random

import pytest

from fixture import analyses, check, findings, fixed

VERTEX_AND_PIXEL = """
//- a.hlsl: dxc -T vs_6_6 -E vs {flags}
//- a.hlsl: dxc -T ps_6_6 -E ps {flags}
struct Sent {{ {sent} }};
Sent vs() {{ return (Sent)0; }}
{got}
"""
CLIP = "float4 clip : SV_Position"
SENT = f"{CLIP}; float3 normal : NORMAL; float2 uv : TEXCOORD0; uint id : ID;"
HULL = """[domain("tri")] [partitioning("integer")] [outputtopology("triangle_cw")]
[outputcontrolpoints(3)] [patchconstantfunc("constants")]"""
FACTORS = "float edges[3] : SV_TessFactor; float inside : SV_InsideTessFactor;"


def pair(inputs, sent=SENT, flags="", before=""):
    got = f"{before}float4 ps({inputs}) : SV_Target {{ return 0; }}"
    return VERTEX_AND_PIXEL.format(sent=sent, got=got, flags=flags)


def mismatches(text):
    return [one for one in findings(analyses(text)) if one.rule == "varying-mismatch"]


def said(text):
    return [finding.message for finding in mismatches(text)]


def reordered(text):
    after = fixed(text, "Declare the inputs in the order", safe=False)
    assert said(after) == []
    return after


def test_an_input_in_another_register_fails_even_if_it_is_unused():
    check("""
        //- a.slang: slangc -target hlsl -profile sm_6_0
        struct Sent { float4 clip : SV_Position; float2 uv : TEXCOORD0; };
        //                                              ^^ related: written by the vertex shader
        [shader("vertex")] Sent vs() { return {}; }
        [shader("pixel")] float4 ps(float2 uv : TEXCOORD0) : SV_Target { return 0; }
        //                                 ^^ warning varying-mismatch: from v0.xy, but the vertex shader writes it to o1.xy
    """)


@pytest.mark.parametrize(
    "inputs",
    [
        "",
        "Sent all",
        CLIP,
        f"{CLIP}, float3 other : normal0",
        f"{CLIP}, float2 shorter : NORMAL",
        f"{CLIP}, centroid half3 normal : NORMAL, nointerpolation float2 uv : TEXCOORD",
        f"{CLIP}, bool front : SV_IsFrontFace, uint face : SV_PrimitiveID, uint r : SV_ShadingRate",
        "uint at : SV_SampleIndex, uint covered : SV_Coverage, uint view : SV_ViewID, Sent all",
        "float3 weights : SV_Barycentrics, Sent all",
    ],
)
def test_what_links(inputs):
    assert said(pair(inputs)) == []


@pytest.mark.parametrize(
    ("inputs", "words"),
    [
        (f"{CLIP}, float3 t : TANGENT", "reads TANGENT0, which the vertex shader does not write"),
        (f"{CLIP}, float3 n : NORMAL1", "reads NORMAL1, which"),
        (f"{CLIP}, float3 n[2] : NORMAL", "reads NORMAL1, which"),
        (f"{CLIP}, uint i : SV_InstanceID", "reads SV_INSTANCEID0, which"),
        (f"{CLIP}, uint i : SV_RenderTargetArrayIndex", "does not write"),
        (f"{CLIP}, float4 n : NORMAL", "as `float4`, but the vertex shader writes `float3`"),
        (f"{CLIP}, int3 n : NORMAL", "as `int3`"),
        (f"{CLIP}, min16float3 n : NORMAL", "as `min16float3`"),
        (f"{CLIP}, float2 uv : TEXCOORD", "from v1.xy, but the vertex shader writes it to o2.xy"),
        ("bool front : SV_IsFrontFace, Sent all", "(3 more inputs are out of place)"),
        (f"{CLIP}, float2 n : NORMAL, float2 uv : TEXCOORD", "NORMAL0 is shorter here"),
        (f"{CLIP}, float4 t : TANGENT, float3 n : NORMAL", "TANGENT0"),
    ],
)
def test_each_cause_is_reported_once(inputs, words):
    (message,) = said(pair(inputs))
    assert words in message


def test_an_interpolation_mode_on_one_side_moves_a_component():
    (finding,) = mismatches(pair("float2 a : A, sample float2 b : B", "float2 a:A; float2 b:B;"))
    assert "from v1.xy, but the vertex shader writes it to o0.zw" in finding.message
    assert "B0 is `sample` here and `linear` there" in finding.message
    assert not finding.fixes


def test_a_matrix_links_row_by_row():
    sent = "row_major float2x3 m : M;"
    assert said(pair("float3 first : M0, float3 second : M1", sent)) == []
    assert "reads M2, which" in said(pair("float3x3 m : M", sent))[0]


def test_half_is_a_type_of_its_own_only_with_sixteen_bit_types():
    assert said(pair("float2 a : A", "half2 a : A;")) == []
    (message,) = said(pair("float2 a : A", "half2 a : A;", "-enable-16bit-types"))
    assert "writes `float16_t2`" in message


def test_flags_that_differ_count_unless_they_are_guessed():
    text = pair("Sent all", "half2 a : A;").replace("-E ps", "-E ps -enable-16bit-types")
    laid_out = analyses(text)
    assert len(findings(laid_out)) == 1
    for one in laid_out:
        one.layout.invocation = replace(one.layout.invocation, guessed=True)
    assert findings(laid_out) == []


def test_optimised_packing_needs_every_output():
    text = pair("float2 uv : UV", f"float2 uv : UV; {CLIP};", "-pack-optimized")
    assert "`-pack-optimized` needs" in said(text)[0]
    assert f"ps(float2 uv : UV, {CLIP})" in reordered(text)


@pytest.mark.parametrize(
    "text",
    [
        pair("float2 uv : UV", "Missing first; float2 uv : UV;"),
        pair("float2 uv : UV", "float4 first[COUNT] : FIRST; float2 uv : UV;"),
        pair("float2 uv : UV", "float4 lacks_semantic; float2 other : OTHER;"),
        pair("Missing first, float2 uv : TEXCOORD"),
        pair("float2 uv : UV", before='#include "missing.h"\n'),
        pair("float2 uv : UV", "float4 too_many[33] : MANY; float2 uv : UV;"),
    ],
)
def test_nothing_is_said_of_signatures_that_are_not_known(text):
    assert said(text) == []


def geometry(streams, inputs):
    return f"""
        //- a.hlsl: dxc -T gs_6_6 -E gs
        //- a.hlsl: dxc -T ps_6_6 -E ps
        struct Plain {{ {CLIP}; }};
        struct Marked {{ {CLIP}; uint face : SV_PrimitiveID; }};
        [maxvertexcount(1)] void gs(point Plain one[1], uint face : SV_PrimitiveID, {streams}) {{}}
        float4 ps({inputs}) : SV_Target {{ return 0; }}
    """


def test_after_a_geometry_shader_nothing_numbers_the_primitives():
    assert said(geometry("inout PointStream<Marked> out0", "Marked all")) == []
    (message,) = said(geometry("inout PointStream<Plain> out0", "Marked all"))
    assert "SV_PRIMITIVEID0, which the geometry shader does not write" in message


def test_any_stream_may_be_the_one_that_is_rasterized():
    streams = "inout PointStream<Plain> out0, inout PointStream<Marked> out1"
    assert said(geometry(streams, "Marked all")) == []
    assert len(said(geometry(streams, "Marked all, float2 uv : UV"))) == 1


@pytest.mark.parametrize(
    ("profile", "reader"),
    [
        ("gs", "[maxvertexcount(1)] void next(line Got got[2], inout PointStream<Got> to) {}"),
        (
            "hs",
            f"struct Rim {{ {FACTORS} }}; Rim constants() {{ return (Rim)0; }}\n{HULL}"
            "Got next(InputPatch<Got, 3> got, uint i : SV_OutputControlPointID) { return got[i]; }",
        ),
    ],
)
def test_the_stages_that_read_several_vertices(profile, reader):
    got = f"struct Got {{ float3 normal : NORMAL; {CLIP}; }};\n{reader}"
    text = VERTEX_AND_PIXEL.format(sent=SENT, got=got, flags="")
    text = text.replace("ps_6_6 -E ps", f"{profile}_6_6 -E next")
    assert "NORMAL0 from v0.xyz" in said(text)[0]
    assert f"struct Got {{ {CLIP}; float3 normal : NORMAL; }};" in reordered(text)


def tessellation(point="float3 at : AT; float2 uv : UV;", patch=f"{FACTORS} float3 bulge : BULGE;"):
    return f"""
//- a.hlsl: dxc -T hs_6_6 -E hs
//- a.hlsl: dxc -T ds_6_6 -E ds
struct Knot {{ float3 at : AT; float2 uv : UV; }};
struct Rim {{ {FACTORS} float3 bulge : BULGE; }};
Rim constants() {{ return (Rim)0; }}
{HULL} Knot hs(InputPatch<Knot, 3> knots, uint i : SV_OutputControlPointID) {{ return knots[i]; }}
struct Point {{ {point} }};
struct Patch {{ {patch} }};
[domain("tri")] float4 ds(Patch patch, float3 at : SV_DomainLocation, OutputPatch<Point, 3> points)
    : SV_Position {{ return 0; }}
"""


def test_a_domain_shader_declares_exactly_what_the_hull_shader_writes():
    assert said(tessellation()) == []
    assert "`ds` does not declare UV0" in said(tessellation(point="float3 at : AT;"))[0]
    assert "as `float2`" in said(tessellation(patch=f"{FACTORS} float2 bulge : BULGE;"))[0]
    (message,) = said(tessellation(patch=f"{FACTORS} float3 bulge : BULGE; float2 uv : UV;"))
    assert "writes only for each control point" in message


def test_the_fix_completes_both_signatures_of_a_domain_shader():
    assert reordered(tessellation("float2 uv : UV;", FACTORS)).split() == tessellation().split()


def test_a_hull_shader_whose_patch_function_is_missing_is_not_judged():
    assert said(tessellation().replace("Rim constants", "Rim misspelt")) == []


def test_code_for_direct3d_9_is_judged_only_if_a_flag_makes_it_compile():
    text = pair("float2 uv : UV", "float4 at : POSITION; float2 uv : UV;", "FLAG")
    text = text.replace("SV_Target", "COLOR")
    assert said(text.replace("FLAG", "")) == []
    assert "UV0 from v0.xy" in said(text.replace("FLAG", "-Gec"))[0]


def test_fxc_links_the_semantics_of_direct3d_9_through_a_geometry_shader():
    assert not said("""
        //- a.hlsl: fxc /T vs_5_0 /E vs /Gec
        //- a.hlsl: fxc /T gs_5_0 /E gs /Gec
        //- a.hlsl: fxc /T ps_5_0 /E ps /Gec
        struct Sent { float4 at : POSITION; float2 uv : UV; };
        Sent vs() { return (Sent)0; }
        [maxvertexcount(1)] void gs(point Sent got[1], inout PointStream<Sent> sent) {}
        float4 ps(Sent got, float side : VFACE) : COLOR { return side; }
    """)


def mesh(inputs):
    return f"""
        //- a.hlsl: dxc -T ms_6_6 -E ms
        //- a.hlsl: dxc -T ps_6_6 -E ps
        struct Corner {{ {CLIP}; float2 uv : UV; }};
        struct Face {{ float3 ink : INK; }};
        [outputtopology("triangle")] [numthreads(1, 1, 1)]
        void ms(out vertices Corner v[3], out primitives Face f[1], out indices uint3 t[1]) {{}}
        float4 ps({inputs}) : SV_Target {{ return 0; }}
    """


def test_after_a_mesh_shader_only_semantics_and_types_count():
    assert said(mesh("float3 ink : INK, bool front : SV_IsFrontFace, float2 uv : UV")) == []
    assert "as `float2`, but the mesh shader writes `float3`" in said(mesh("float2 ink : INK"))[0]
    assert "does not write" in said(mesh("uint face : SV_PrimitiveID"))[0]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (f"float3 n : NORMAL, {CLIP}", f"{CLIP}, float3 n : NORMAL"),
        ("float2 normal : TEXCOORD", f"{CLIP}, float3 normal_ : NORMAL, float2 normal : TEXCOORD"),
        ("bool front : SV_IsFrontFace, Sent all", "Sent all, bool front : SV_IsFrontFace"),
        (
            f"float3 n : NORMAL, uint at : SV_SampleIndex, {CLIP}",
            f"{CLIP}, uint at : SV_SampleIndex, float3 n : NORMAL",
        ),
    ],
)
def test_the_fix_orders_and_adds_parameters(before, after):
    assert f"ps({after})" in reordered(pair(before))


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_fields_move_with_their_comments(newline):
    def text(*lines):
        return pair("Got got", before=newline.join(["struct Got {", *lines, "};", ""]))

    uv = "\t// Tiled, café.", "\tfloat2 uv : TEXCOORD0; // may be negative"
    wanted = text(f"\t{CLIP};", "\tfloat3 normal : NORMAL;", *uv)
    assert reordered(text(*uv, f"\t{CLIP};")).strip() == wanted.strip()


@pytest.mark.parametrize(
    ("before", "inputs"),
    [
        (f"#define INPUTS float3 n : NORMAL, {CLIP}\n", "INPUTS"),
        (f"struct Got {{\nfloat3 n : NORMAL;\n#if 1\n{CLIP};\n#endif\n}};\n", "Got got"),
        (f"struct Got {{ float2 uv : TEXCOORD; {CLIP}; }};\n", "Got got, float3 n : NORMAL"),
        (f"struct Base {{ float3 n : NORMAL; }}; struct Got : Base {{ {CLIP}; }};\n", "Got got"),
    ],
    ids=["macro", "condition", "interleaved", "base"],
)
def test_no_fix_where_moving_text_is_not_enough(before, inputs):
    (finding,) = mismatches(pair(inputs, before=before))
    assert not finding.fixes


GOT = f"struct Got {{ float3 n : NORMAL; {CLIP}; }};\n"


@pytest.mark.parametrize(
    "code",
    [
        "static const Got none = { 1, 2, 3, 4, 5, 6, 7 };",
        "float f() { Got got = { 1, 2, 3, 4, 5, 6, 7 }; return got.n.x; }",
        "Got make() { return { 1, 2, 3, 4, 5, 6, 7 }; }",
        "StructuredBuffer<Got> kept;",
    ],
)
def test_no_fix_for_a_struct_whose_order_matters_elsewhere(code):
    helper = "float shade(Got got) { Got copy = (Got)0; return got.n.x; }\n"
    assert reordered(pair("Got got", before=GOT + helper))
    (finding,) = mismatches(pair("Got got", before=f"{GOT}{code}\n"))
    assert not finding.fixes


def test_no_fix_for_parameters_that_a_caller_passes():
    text = pair(f"float3 n : NORMAL, {CLIP}") + "float4 again() { return ps(1, 2); }"
    (finding,) = mismatches(text)
    assert not finding.fixes


def test_no_fix_that_would_change_the_writer_too():
    (finding,) = mismatches(f"""
        //- a.hlsl: dxc -T vs_6_6 -E vs
        //- a.hlsl: dxc -T ps_6_6 -E ps
        struct Both {{ {CLIP}; }};
        void vs(out float2 uv : UV, out Both both) {{}}
        float4 ps(Both both) : SV_Target {{ return 0; }}
    """)
    assert not finding.fixes


def test_an_added_parameter_takes_no_name_that_is_in_use():
    text = pair("float2 uv : TEXCOORD, out float clip : SV_Depth")
    text = text.replace("return 0;", "float3 normal = 1; return normal.x;")
    assert "ps(float4 clip_ : SV_Position, float3 normal_ : NORMAL, float2 uv" in reordered(text)


def test_an_added_input_has_the_location_of_its_output():
    normal, uv = "[[vk::location(4)]] float3 n : NORMAL", "[[vk::location(2)]] float2 uv : UV"
    assert f"ps({normal}, {uv})" in reordered(pair(uv, f"{normal}; {uv}; {CLIP};"))


@pytest.mark.parametrize("seed", range(40))
def test_any_selection_of_the_outputs_links_or_can_be_fixed(seed):
    random = Random(seed)
    types = ["float", "float2", "float3", "uint2", "sample float", "row_major float2x3", "bool"]
    fields = [f"{random.choice(types)} v{n}{random.choice(['', '[2]'])} : V{n}_;" for n in range(6)]
    fields += [f"{CLIP};", "float2 distance : SV_ClipDistance;"]
    random.shuffle(fields)
    got = f"struct Got {{ {' '.join(random.sample(fields, random.randint(1, 8)))} }};\n"
    text = pair("Got got", " ".join(fields), random.choice(["", "-pack-optimized"]), got)
    assert said(reordered(text) if said(text) else text) == []
