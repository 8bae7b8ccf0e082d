"""What dxc makes of mistakes. With dxc on PATH, `pytest -m compiler` confirms which it refuses."""

import pytest

from bindlens.layout import facts
from fixture import layout
from generated.dxc_judge import compiled, needs_dxc

CLASH = "Buffer<float> a : register(t0); Buffer<float> b : register(t0);"
# Options, declarations, what the entry point returns, and the one fact with its verdict.
CASES = [
    ("", CLASH, "a[0] + b[0]", "Overlap REFUSES"),
    ("", CLASH, "a[0]", "Overlap SILENT"),
    ("-spirv", CLASH, "a[0] + b[0]", "Overlap SILENT"),
    ("", "Buffer<float> a[] : register(t0), b;", "a[0][0] + b[0]", "NoRoom REFUSES"),
    ("", "Buffer<float> a : register(t0), b;", "b[0]", "Reused"),
    ("", "Buffer<float> a : register(t0) : register(t1);", "0", "Conflict REFUSES"),
    ("", "Buffer<float> a : register(ps, t0) : register(vs, t1);", "0", ""),
    ("", "Buffer<float> a : register(x0);", "0", "UnknownClass REFUSES"),
    ("", "cbuffer C { float a : packoffset(t0); }", "0", "UnknownClass REFUSES"),
    ("", "RWBuffer<float> a : register(t0);", "0", "WrongClass REFUSES"),
    ("", "Texture2D a : register(s0);", "0", "WrongClass SILENT"),
    ("", "float a : register(t0);", "0", "WrongClass REFUSES"),
    ("", "Buffer<float> a : register(T0);", "0", ""),
    ("", "Buffer<float> a : register(tSLOT);", "0", "Malformed REFUSES"),
    ("", "Buffer<float> a : register(t0, spce1);", "0", "Malformed REFUSES"),
    ("", "Buffer<float> a : register(t4294967296);", "0", "Malformed REFUSES"),
    ("", "Buffer<float> a : SLOT0;", "0", "Ignored SILENT"),
    ("", "struct S { Buffer<float> a : register(t1); }; S s;", "s.a[0]", "Ignored REFUSES"),
    ("-spirv", "struct S { Buffer<float> a : register(t1); }; S s;", "s.a[0]", "Ignored SILENT"),
    ("-spirv", "[[vk::binding(1)]] float a;", "a", "Ignored REFUSES"),
    ("", "[[vk::binding(1)]] float a;", "a", ""),
    ("", "const float a = 1;", "a", "IgnoredInitializer SILENT"),
    (
        "",
        "cbuffer C { float2 a : packoffset(c0); float b : packoffset(c0.y); }",
        "b",
        "MemberOverlap REFUSES",
    ),
    (
        "",
        "cbuffer C { float a : packoffset(c0); float b : packoffset(c0); }",
        "b",
        "MemberOverlap SILENT",
    ),
    ("-spirv", "float a : register(c0); float b : register(c0);", "b", "MemberOverlap REFUSES"),
    ("-spirv -fvk-t-shift 8 0", "Buffer<float> a;", "0", "Unshifted"),
    ("-spirv -fvk-t-shift 8 0", "Buffer<float> a : register(t0, space1);", "0", "Unshifted"),
    (
        "-spirv",
        "struct P { float p; }; [[vk::push_constant]] P a; [[vk::push_constant]] P b;",
        "0",
        "Repeated REFUSES",
    ),
]
INPUTS = [
    (
        "[[vk::location(0)]] float a[2] : A, [[vk::location(1)]] float b : B",
        "LocationOverlap REFUSES",
    ),
    ("[[vk::location(0)]] float a : A, float b : B", "MixedLocations REFUSES"),
    ("[[vk::location(3)]] In i", "Ignored SILENT"),
]
SHADERS = [
    (
        f"""
        //- a.hlsl: dxc -T ps_6_0 {options}
        {declarations}
        float main() : SV_Target {{ return {result}; }}
        """,
        expected,
    )
    for options, declarations, result, expected in CASES
] + [
    (
        f"""
        //- a.hlsl: dxc -T vs_6_0 -spirv
        struct In {{ float a : A; }};
        void main({parameters}) {{}}
        """,
        expected,
    )
    for parameters, expected in INPUTS
]


@pytest.mark.parametrize(("text", "expected"), SHADERS)
def test_facts(text, expected):
    found = [
        f"{type(fact).__name__} {fact.verdict.name if hasattr(fact, 'verdict') else ''}".strip()
        for fact in layout(text).facts
        if not isinstance(fact, facts.Validated | facts.CompilesRootSignatures)
    ]
    assert found == [expected] * bool(expected)


@needs_dxc
@pytest.mark.parametrize(("text", "expected"), SHADERS)
def test_dxc_agrees(text, expected):
    _, answer = compiled(text)
    assert answer.accepted == ("REFUSES" not in expected), answer.messages


@pytest.mark.parametrize(
    ("options", "validated"),
    [("-T ps_6_0", True), ("-T ps_6_0 -Vd", False), ("-T lib_6_6", False), ("-spirv", False)],
)
def test_whether_the_validator_runs(options, validated):
    laid_out = layout(f"//- a.hlsl: dxc {options}\nvoid main() {{}}")
    assert any(isinstance(fact, facts.Validated) for fact in laid_out.facts) == validated
