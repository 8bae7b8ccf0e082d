"""Vulkan locations. With dxc on PATH, `pytest -m compiler` confirms every case."""

import pytest

from fixture import layout, locations
from generated.dxc_judge import confirm, needs_dxc

HULL = """[domain("tri")] [partitioning("integer")] [outputtopology("triangle_cw")]
        [outputcontrolpoints(3)] [patchconstantfunc("constants")]"""
CASES = {
    "declaration order, the result first": (
        "vs_6_0",
        "float main(float2x3 m : M, uint v : SV_VertexID, out float o : O,"
        " float4 p : SV_Position) : R { o = 0; return 0; }",
        {"m": "in0[2]", "p": "in2", "$Result": "out0", "o": "out1"},
    ),
    "a target's number is its location": (
        "ps_6_0",
        "float main(float4 p : SV_Position, uint n : SV_InstanceID) : SV_Target3 { return 0; }",
        {"n": "in0", "$Result": "out3"},
    ),
    "alphabetical on request": (
        "vs_6_0 -fvk-stage-io-order=alpha",
        "void main(float b : B, float a : A) {}",
        {"b": "in1", "a": "in0"},
    ),
    "written locations": (
        "vs_6_0",
        "struct In { [[vk::location(4)]] float a[2] : A; [[vk::location(1)]] float b : B; };"
        "void main(In i) {}",
        {"i.a": "in4[2]", "i.b": "in1"},
    ),
    "the last of two locations holds": (
        "vs_6_0",
        "void main([[vk::location(3)]] [[vk::location(4)]] float a : A) {}",
        {"a": "in4"},
    ),
    "a hull shader's outputs are alphabetical, with those of its patch": (
        "hs_6_0",
        "struct V { float z : Z; float a : A; };"
        "struct P { float e[3] : SV_TessFactor; float i : SV_InsideTessFactor; float m : M; };"
        f"P constants() {{ return (P)0; }} {HULL}"
        "V main(InputPatch<V, 3> v, uint n : SV_OutputControlPointID) { return v[n]; }",
        {"v.z": "in0", "v.a": "in1", "$Result.z": "out2", "$Result.a": "out0", "$Result.m": "out1"},
    ),
    "one vertex of a primitive or stream": (
        "gs_6_0",
        "struct V { float a : A; float b : B; };"
        "[maxvertexcount(1)] void main(triangle V v[3], inout PointStream<V> o) {}",
        {"v.a": "in0", "v.b": "in1", "o.a": "out0", "o.b": "out1"},
    ),
}


def shader(profile, text):
    return f"""
        //- a.hlsl: dxc -spirv -fspv-preserve-interface -T {profile}
        {text}
    """


@pytest.mark.parametrize("name", CASES)
def test_locations(name):
    *source, expected = CASES[name]
    assert locations(shader(*source)) == expected


@needs_dxc
@pytest.mark.parametrize("name", CASES)
def test_dxc_agrees(name):
    confirm(shader(*CASES[name][:2]))


def test_a_struct_numbers_its_semantic_on():
    laid_out = layout(shader("vs_6_0", "struct P { float a, b; }; void main(P p : UV3) {}"))
    assert [varying.semantic for varying in laid_out.varyings] == ["UV3", "UV4"]


def test_packed_signatures_are_unknown():
    text = "struct V { float a : A; float b : B; }; V main() { return (V)0; }"
    assert not layout(shader("vs_6_0 -pack-optimized", text)).certain


@pytest.mark.parametrize("options", ["", "-spirv"])
def test_an_input_that_is_not_understood_is_a_doubt(options):
    assert not layout(f"""
        //- a.hlsl: dxc -T ps_6_0 {options}
        struct Input {{ [[vk::location(0]] float2 uv : UV; }};
        float4 main(Input input) : SV_Target {{ return 0; }}
    """).certain
