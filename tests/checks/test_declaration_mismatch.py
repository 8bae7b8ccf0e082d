import pytest

from fixture import analyses, check, findings


def test_points_at_the_first_field_that_differs():
    check("""
        //- a.hlsl: slangc -target hlsl -profile sm_6_5 b.hlsl a.hlsl
        struct Light { float3 color; float range; };
        //                                 ^^^^^ warning declaration-mismatch: `range` is `float` here and `half` there
        cbuffer Frame { float time; Light sun; };
        //- b.hlsl
        struct Light { float3 color; half range; };
        //                                ^^^^^ related
        cbuffer Frame { float time; Light sun; };
    """)


def test_another_binding():
    check("""
        //- a.hlsl: slangc -target hlsl -profile sm_6_5 a.hlsl b.hlsl
        Texture2D sky : register(t0);
        //- b.hlsl
        Texture2D sky : register(t0, space1);
        //              ^^^^^^^^^^^^^^^^^^^^ warning declaration-mismatch: another slot
    """)


def test_a_field_more():
    check("""
        //- a.hlsl: slangc -target spirv a.hlsl b.hlsl
        cbuffer Frame { float time; };
        //- b.hlsl
        cbuffer Frame { float time; float delta; };
        //                                ^^^^^ warning declaration-mismatch: only here
    """)


def test_equal_declarations():
    check("""
        //- a.hlsl: slangc -target spirv a.hlsl b.hlsl
        cbuffer Frame { float time; };
        //- b.hlsl
        typedef float Seconds;
        cbuffer Frame { Seconds time; };
    """)


def test_two_descriptor_types_on_one_binding():
    check("""
        //- a.vert: glslang -V
        #version 450
        layout(binding = 0) uniform Camera { vec4 eye; };
        //     ^^^^^^^^^^^ related: vertex
        layout(binding = 1) uniform sampler2D relief;
        void main() { gl_Position = eye + texture(relief, vec2(0)); }
        //- a.frag: glslang -V
        #version 450
        layout(binding = 0) uniform sampler2D a;
        //     ^^^^^^^^^^^ warning declaration-mismatch: combined image sampler here, but uniform buffer there
        layout(binding = 1) uniform sampler2D b;
        layout(location = 0) out vec4 color;
        void main() { color = texture(a, vec2(0)) + texture(b, vec2(0)); }
    """)


def said(text):
    return [
        f"{one.severity}: {one.message}"
        for one in findings(analyses(text))
        if one.rule in ("declaration-mismatch", "binding-overlap")
    ]


def glsl_pair(first, second, together=False):
    """Each side is a declaration at binding 0, and after a `|` the expressions that it reads."""
    commands = (": glslang -V a.vert a.frag", "") if together else (": glslang -V",) * 2
    return "".join(
        f"//- {name}{command}\n#version 450\nlayout(constant_id = 0) const int N = 2;\n"
        f"struct P {{ vec4 p; }}; struct Q {{ vec4 p; vec4 q; }};\n"
        f"layout(binding = 0) {side.partition('|')[0]};\n"
        f"void main() {{ {side.partition('|')[2] or 0}; }}\n"
        for name, command, side in zip(("a.vert", "a.frag"), commands, (first, second), strict=True)
    )


SCENE = "uniform A { mat4 view; vec4 fog; } u | u.view, u.fog"


@pytest.mark.parametrize("together", [False, True])
@pytest.mark.parametrize(
    ("first", "second"),
    [
        (SCENE, "uniform B { mat4 view; } u | u.view"),
        (SCENE, "uniform B { mat4 camera; vec4 haze; } u | u.camera, u.haze"),
        (SCENE, "uniform B { layout(offset = 64) vec3 fog; } u | u.fog"),
        (SCENE, "uniform B { ivec4 padding[4]; vec4 fog; } u | u.fog"),
        (SCENE, "uniform B { mat4 view; vec3 tint; float density; } u | u.tint, u.density"),
        (SCENE, "uniform B { vec4 fog; } u"),
        ("uniform A { P a; P b; } u | u.a", "uniform B { P a; vec4 gap; P b; } u | u.a"),
        (SCENE, "uniform sampler2D unused"),
        ("buffer A { int n; P all[]; } u | u.n", "buffer B { uint n; P all[4]; } u | u.n"),
        ("uniform sampler2D t | t", "uniform texture2D v | v"),
        ("uniform sampler2D t[4] | t[0]", "uniform sampler2D v[] | v[0]"),
        ("uniform sampler2D t[4] | t[0]", "uniform sampler2D v[N] | v[0]"),
        ("buffer A { P a; } u[4] | u[0].a.p", "buffer B { int i; } u[4] | u[1].i"),
    ],
)
def test_declarations_that_one_descriptor_serves(first, second, together):
    assert said(glsl_pair(first, second, together)) == []


@pytest.mark.parametrize("together", [False, True])
@pytest.mark.parametrize(
    ("first", "second", "words"),
    [
        (SCENE, "uniform B { vec4 fog; mat4 view; } u | u.fog", "byte 0 here, but at byte 64"),
        (SCENE, "uniform B { mat4 view; ivec4 fog; } u | u.fog", "`ivec4` here, but `vec4`"),
        (SCENE, "uniform B { layout(row_major) mat4 view; } u | u.view", "row-major here"),
        (SCENE, "uniform B { vec4 tint; } u | u.tint", "in `tint` (`vec4`) here, but in `view`"),
        (SCENE, "buffer B { mat4 view; } u | u.view", "storage buffer here, but uniform buffer"),
        ("buffer A { P all[]; } u | u.all", "buffer B { Q all[]; } u | u.all", "stride 32 here"),
        ("uniform sampler2D t[4] | t[0]", "uniform sampler2D v[8] | v[0]", "is 8 here, but 4"),
        ("uniform sampler2D t | t", "uniform samplerCube v | v", "a cube texture here"),
    ],
)
def test_declarations_that_no_descriptor_serves(first, second, words, together):
    (message,) = said(glsl_pair(first, second, together))
    assert message.startswith("warning")
    assert words in message


def test_stages_usually_read_different_members_of_a_block():
    stale = "uniform A { mat4 view; vec4 fog; } u | u.view"
    (message,) = said(glsl_pair(stale, "uniform A { mat4 view; mat4 world; vec4 fog; } u | u.fog"))
    assert "`fog` is at byte 128 here, but at byte 64 there" in message


def test_glslang_links_blocks_of_one_name_and_wants_them_whole():
    (message,) = said(glsl_pair(SCENE, "uniform A { mat4 view; } other | other.view", True))
    assert "the field `fog` is only there" in message


REGISTERS = """
    //- a.hlsl: dxc -T vs_6_0 -E vs FLAGS
    //- a.hlsl: dxc -T ps_6_0 -E ps FLAGS
    cbuffer Placing : register(b0) { float4x4 view; };
    cbuffer Shading : register(b0) { float4 tint; };
    SIGNATURE float4 vs() : SV_Position { return view[0]; }
    SIGNATURE float4 ps() : SV_Target { return tint; }
"""
APART = "CBV(b0, visibility=SHADER_VISIBILITY_VERTEX), CBV(b0, visibility=SHADER_VISIBILITY_PIXEL)"


@pytest.mark.parametrize(
    ("flags", "signature", "count"),
    [("", "", 0), ("", APART, 0), ("", "CBV(b0)", 1), ("-spirv", "", 1)],
)
def test_direct3d_stages_share_a_register_only_through_a_root_signature(flags, signature, count):
    attribute = signature and f'[RootSignature("{signature}")]'
    messages = said(REGISTERS.replace("FLAGS", flags).replace("SIGNATURE", attribute))
    assert sum(message.startswith("warning") for message in messages) == count


@pytest.mark.parametrize("target", ["spirv", "wgsl"])
def test_the_start_of_a_structured_element_is_not_enough(target):
    check(f"""
        //- a.slang: slangc -target {target}
        struct Grain {{ float4 at; float4 tint; }};
        StructuredBuffer<Grain> grains;
        [shader("vertex")] float4 vs(uint i : SV_VertexID) : SV_Position {{ return grains[i].at; }}
        //- b.slang: slangc -target {target}
        struct Grain {{ float4 at; }};
        StructuredBuffer<Grain> grains;
        //                      ^^^^^^ warning declaration-mismatch: 16 bytes apart here, but 32
        [shader("fragment")] float4 fs() : SV_Target {{ return grains[1].at; }}
    """)
