"""Registers, bytes and findings under fxc. `pytest -m compiler` confirms each layout."""

import pytest

from bindlens.compilers import parse_command
from bindlens.invocation import CommandError, Target
from fixture import check, layout, offsets, slots
from generated.dxc_judge import compiled
from generated.fxc_programs import hull
from generated.test_fxc import disagreements

PROBE = "Texture1D<float> probe : register(t9);"
# Options, declarations, what the entry point returns, and the slots.
CASES = {
    "an unused register stays taken": (
        "ps_5_0",
        "Buffer<float> pin : register(t0); Buffer<float> idle, busy;",
        "busy[0]",
        {"pin": "t0", "idle": "t1 unused", "busy": "t1"},
    ),
    "at 5.1 it is free again": (
        "ps_5_1",
        "Buffer<float> pin : register(t0); Buffer<float> busy;",
        "busy[0]",
        {"pin": "t0 unused", "busy": "t0"},
    ),
    "texture buffers come first": (
        "ps_5_0",
        "Buffer<float> b; tbuffer T { float t; }",
        "b[0] + t",
        {"b": "t1", "T": "t0"},
    ),
    "at 5.1 an array comes last unless its first element is used": (
        "ps_5_1",
        "Buffer<float> late[2], early[2], one;",
        "late[1][0] + early[0][0] + one[0]",
        {"late": "t3[2]", "early": "t0[2]", "one": "t2"},
    ),
    "two that come last are in doubt": (
        "ps_5_1",
        "tbuffer A { float a; } tbuffer B { float b; }",
        "a + b",
        {"A": "t0?", "B": "t1?"},
    ),
    "the longest samplers come first and end at the last that is used": (
        "ps_5_0",
        f"{PROBE} SamplerState one, many[4];",
        "probe.Sample(one, 0) + probe.Sample(many[1], 0)",
        {"probe": "t9", "one": "s2", "many": "s0[2]"},
    ),
    "a struct is one run": (
        "ps_5_0",
        "struct Pair { Buffer<float> a, b; }; Pair pair; Buffer<float> after;",
        "pair.b[0] + after[0]",
        {"pair.a": "t0", "pair.b": "t1", "after": "t2"},
    ),
    "a register holds for its profile, and may have an index": (
        "ps_5_0",
        "Buffer<float> a : register(vs, t4) : register(ps, t3); Buffer<float> b : register(t5[2]);",
        "a[0] + b[0]",
        {"a": "t3", "b": "t7"},
    ),
    "an old sampler is a texture too": (
        "ps_5_0 /Gec",
        "Buffer<float> b; sampler2D old : register(s3);",
        "b[0] + tex2D(old, 0).x",
        {"b": "t1", "old": "s3 + t0"},
    ),
    "the preprocessor has its own ways": (
        "ps_5_0",
        "#define SLOT 3\n#define AT(n) register(t##n)\n#if -1 > 0 && HLSL_VERSION == 2\n"
        "Buffer<float> b : AT(SLOT);\n#endif",
        "b[0]",
        {"b": "t3"},
    ),
}
# The members of `$Globals`, and their offsets.
BYTES = {
    "a row has one precision": ("min16float a; min16int b; min10float c; float d;", [0, 4, 16, 32]),
    "unless the offset is written": (
        "struct S { min16float b; float c; }; S s : register(c1); float a;",
        [16, 16, 20, 24],
    ),
    "an array of resources starts a row": ("float a; Texture2D t[2]; float b;", [0, 16]),
    "so does an empty struct": ("struct E {}; float a; E e; float b;", [0, 16, 16]),
    "the others follow a written row": ("float a; float b : register(c2);", [36, 32]),
}


def shader(options, declarations, result):
    main = f"float main() : SV_Target {{ return {result}; }}"
    return f"//- a.hlsl: fxc /T {options}\n{declarations}\n{main}"


@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
def test_slots(case):
    assert slots(shader(*case[:3])) == case[3]


@pytest.mark.parametrize(("members", "expected"), BYTES.values(), ids=BYTES)
def test_bytes(members, expected):
    assert list(offsets(shader("ps_5_0", members, "a")).values()) == expected


@pytest.mark.parametrize(
    ("flag", "order", "expected"),
    [
        ("/Zpr", "column_major", [0, 28, 32, 72]),
        ("/Zpc", "row_major", [0, 40, 48, 76]),
        ("", "row_major", [0, 28, 32, 60]),
    ],
)
def test_a_typedef_keeps_the_order_of_the_command_line(flag, order, expected):
    text = f"""
        //- a.hlsl: fxc /T ps_5_0 {flag}
        typedef float2x3 Early;
        #pragma pack_matrix({order})
        cbuffer B {{ Early early; float a; float2x3 late; float b; }}
        float main() : SV_Target {{ return a; }}
    """
    assert list(offsets(text).values()) == expected


def test_what_follows_a_written_row_is_unknown_where_precisions_differ():
    text = shader("ps_5_0", "min16float a : register(c1); float b;", "a")
    assert list(offsets(text).values()) == [16, "20?"]


@pytest.mark.parametrize(("model", "expected"), [("5_0", "0?"), ("5_1", 32)])
@pytest.mark.parametrize(
    "members", ["float a : register(C2);", "cbuffer B { float a : packoffset(C2); }"]
)
def test_a_row_with_a_capital_letter_holds_only_at_5_1(members, model, expected):
    assert list(offsets(shader(f"ps_{model}", members, "a")).values()) == [expected]


@pytest.mark.parametrize(
    ("model", "per_patch", "expected"),
    [
        ("5_0", "a + c", {"A": "b1", "B": "b2 unused", "C": "b0"}),
        ("5_0", "a + b", {"A": "b1?", "B": "b2?", "C": "b0"}),
        ("5_1", "a + b", {"A": "b0", "B": "b1", "C": "b2"}),
    ],
)
def test_a_hull_shader_places_the_buffers_of_its_control_points_first(model, per_patch, expected):
    buffers = "cbuffer A { float a; } cbuffer B { float b; } cbuffer C { float c; }"
    text = hull(buffers, "c", [per_patch, "1"])
    assert slots(f"//- a.hlsl: fxc /T hs_{model}\n{text}") == expected


@pytest.mark.compiler
@pytest.mark.parametrize(
    "case",
    [case[:3] for case in CASES.values()] + [("ps_5_0", one, "a") for one, _ in BYTES.values()],
)
def test_the_compiler_agrees(case):
    analysis, answer = compiled(shader(*case))
    assert answer.accepted, answer.messages
    assert not disagreements(analysis, answer)


def test_uniform_parameters_have_a_buffer_only_if_they_are_used():
    text = """//- a.hlsl: fxc /T ps_5_0
        cbuffer Fog { float fog; };
        float main(uniform float gain) : SV_Target { return fog %s; }"""
    assert slots(text % "* gain") == {"$Params": "b0", "Fog": "b1"}
    assert slots(text % "") == {"$Params": "b0 unused", "Fog": "b0"}


def test_a_varying_joins_the_emptiest_register():
    varyings = layout("""
        //- a.hlsl: fxc /T ps_5_0
        float main(float3 a : A, float2 b : B, float c : C) : SV_Target { return c; }
    """).varyings
    assert [(one.index, one.component) for one in varyings[:3]] == [(0, 0), (1, 0), (1, 2)]


OLD_SEMANTICS = """//- a.hlsl: fxc /T ps_5_0 /Gec
    float main(float4 at : POSITION, float2 a : POSITION1, bool front : VFACE, float b : B,
        uint sample_ : SV_SampleIndex) : COLOR { return b; }"""


def test_the_semantics_of_direct3d_9():
    inputs = layout(OLD_SEMANTICS).varyings[:5]
    places = [(0, 0), (1, 0), (2, 0), (1, 2), (3, 0)]
    assert [(one.index, one.component) for one in inputs] == places


@pytest.mark.compiler
def test_the_compiler_agrees_on_the_semantics_of_direct3d_9():
    analysis, answer = compiled(OLD_SEMANTICS)
    assert answer.accepted, answer.messages
    assert not disagreements(analysis, answer)


def test_what_fxc_refuses():
    check("""
        //- a.hlsl: fxc /T ps_5_0
        Buffer<float> spaced : register(t0, space1);
        //                                  ^^^^^^ error malformed-register
        RWBuffer<float> under : register(u0);
        //                      ^^^^^^^^^^^^ error binding-overlap: with a render target
        cbuffer Idle : register(b14) { float idle; };
        //             ^^^^^^^^^^^^^ error limit-exceeded: is 13
        Buffer<float> far : register(t128);
        //            ^^^ error limit-exceeded: only 128
        float main() : SV_Target { under[0] = 1; return far[0]; }
    """)


def test_a_root_signature_is_checked_below_5_1():
    check("""
        //- a.hlsl: fxc /T ps_5_0
        Buffer<float> b : register(t3);
        //                ^^^^^^^^^^^^ error root-signature-gap
        [RootSignature("DescriptorTable(SRV(t0))")] float main() : SV_Target { return b[0]; }
    """)


@pytest.mark.parametrize(
    ("line", "target"),
    [
        ("/T ps_4_0_level_9_3", Target.D3D11),
        ("-Tps_5_1", Target.D3D12),
        ("/t fx_5_0", Target.D3D11),
    ],
)
def test_the_profile_decides_the_target(line, target):
    invocation = parse_command(["FXC.exe", *line.split(), "/NOLOGO", "/Fo", "a.cso", "a.hlsl"], "/")
    assert (invocation.target, invocation.unknown_flags) == (target, ())
    assert invocation.files[0].endswith("a.hlsl")


@pytest.mark.parametrize("line", ["/T ps_5_0", "/T ps_6_0 a.hlsl", "/dumpbin a.cso", "a.hlsl /E"])
def test_a_bad_command_line_is_refused(line):
    with pytest.raises(CommandError):
        parse_command(["fxc", *line.split()], "/")


def test_an_older_shader_model_is_unknown():
    assert slots(shader("ps_3_0", "float g;", "g")) == {"$Globals": "b0?"}


def test_a_semantic_on_a_struct_is_only_in_doubt_where_fields_share_registers():
    text = "struct S { float2 a; float b; };\nfloat4 main(S s : T, float w : W) : %s { return w; }"
    vertex = layout("//- a.hlsl: fxc /T vs_5_0\n" + text % "SV_Position")
    assert vertex.certain
    assert [(one.index, one.component) for one in vertex.varyings[:3]] == [(0, 0), (1, 0), (2, 0)]
    assert not layout("//- a.hlsl: fxc /T ps_5_0\n" + text % "SV_Target").certain


@pytest.mark.parametrize(
    ("code", "is_certain"),
    [
        ("tile[i] = first[i]; result[i] = second[i];", False),
        ("tile[i] = first[i]; result[i] = second[i] + tile[3 - i];", True),
        ("result[i] = min(0, abs(first[i])) + second[i];", False),
        ("result[i] = min(1, abs(first[i])) + second[i];", True),
    ],
)
def test_what_only_fxc_optimises_away_is_undecided(code, is_certain):
    laid_out = layout(f"""
        //- a.hlsl: fxc /T cs_5_0
        Buffer<float> first, second;
        RWBuffer<float> result;
        groupshared float tile[4];
        [numthreads(4, 1, 1)] void main(uint i : SV_GroupIndex) {{ {code} }}
    """)
    assert laid_out.certain == is_certain


def test_fields_under_one_semantic_that_cannot_share_a_register_are_packed_as_usual():
    pixel = layout("""
        //- a.hlsl: fxc /T ps_5_0
        struct S { float3 a; float2 b; };
        float4 main(float w : W, S s : T) : SV_Target { return w; }
    """)
    assert pixel.certain
    assert [(one.index, one.component) for one in pixel.varyings[:3]] == [(0, 0), (1, 0), (0, 1)]
