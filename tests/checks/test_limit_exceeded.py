import pytest

from bindlens.checks import Device
from fixture import analyses, check, findings
from generated.harness import both

PUSHED = """
    //- a.vert: glslang -V
    #version 450
    layout(push_constant) uniform Draw { vec4 rows[%d]; } draw;
    void main() { gl_Position = draw.rows[0]; }
"""


@pytest.mark.parametrize(
    ("rows", "device", "said"),
    [
        (8, Device(), None),
        (9, Device(), "144 bytes, but Vulkan's `maxPushConstantsSize`"),
        (9, Device(push_constant_bytes=256), None),
        (17, Device(push_constant_bytes=256), "the configured device allows 256"),
    ],
)
def test_push_constants(rows, device, said):
    found = findings(analyses(PUSHED % rows), device)
    assert [(f.severity, said in f.message) for f in found] == [("warning", True)] * bool(said)


def test_dxc_refuses_a_huge_constant_buffer():
    check("""
        //- a.hlsl: dxc -T ps_6_0
        cbuffer Fits { float4 a[4096]; };
        cbuffer Huge { float4 b[4097]; };
        //      ^^^^ error limit-exceeded: 65552 bytes
        cbuffer Unused { float4 c[4097]; };
        float4 main(uint i : I) : SV_Target { return a[i] + b[i]; }
    """)


def test_a_huge_structured_element():
    check("""
        //- a.slang: slangc -target hlsl -profile sm_6_5
        struct Huge { float4 rows[129]; };
        StructuredBuffer<Huge> all;
        //                     ^^^ warning limit-exceeded: an element of `all` takes 2064 bytes
    """)


def test_direct3d_11_slots():
    check("""
        //- a.slang: slangc -target hlsl -profile sm_5_0
        SamplerState last : register(s15);
        cbuffer Late : register(b14) { float4 value; };
        //      ^^^^ warning limit-exceeded: only 14
    """)


def test_metal_argument_tables():
    check("""
        //- a.slang: slangc -target metal
        SamplerState filters[17];
        //           ^^^^^^^ warning limit-exceeded: only 16
    """)


def test_root_signature_size():
    check("""
        //- a.hlsl: dxc -T ps_6_0
        [RootSignature("RootConstants(num32BitConstants = 63, b0), CBV(b1)")]
        //             ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^ warning limit-exceeded: 65 DWORDs
        float4 main() : SV_Target { return 1; }
    """)


def test_sets_are_a_hint_without_a_device():
    check("""
        //- a.slang: slangc -target spirv
        [[vk::binding(0, 4)]] Texture2D fifth;
        //                              ^^^^^ hint limit-exceeded: `maxBoundDescriptorSets`
    """)


def test_sets_against_a_device():
    check(
        """
        //- a.slang: slangc -target wgsl
        [[vk::binding(0, 1)]] Texture2D second;
        [[vk::binding(0, 2)]] Texture2D third;
        //                              ^^^^^ warning limit-exceeded: 3 groups
    """,
        device=Device(descriptor_sets=2),
    )


def test_descriptors_of_a_stage_against_a_device():
    check(
        """
        //- a.slang: slangc -target spirv
        Texture2D layers[4];
        Sampler2D mask;
        SamplerState unused;
        [shader("fragment")] float4 main() : SV_Target {
        //                          ^^^^ warning limit-exceeded: uses 5 sampled images
            return layers[1].Load(0) + mask.Load(0);
        }
    """,
        device=Device(sampled_images=4, samplers=1),
    )


@pytest.mark.parametrize(("environment", "count"), [("vulkan1.3", 3), ("vulkan1.4", 0)])
def test_vulkan_1_4_promises_more(environment, count):
    found = findings(
        analyses(f"""
        //- a.vert: glslang -V --target-env {environment}
        #version 450
        layout(push_constant) uniform Draw {{ vec4 at[16]; }} draw;
        layout(set = 6, binding = 0) uniform Bones {{ vec4 rows[4096]; }} bones;
        void main() {{ gl_Position = draw.at[0] + bones.rows[0]; }}
    """)
    )
    assert [finding.rule for finding in found] == ["limit-exceeded"] * count


GLSLANG_LIMITS = [
    ("", "layout(set = 62, binding = 65534) uniform sampler2D image;", None),
    ("", "layout(set = 63, binding = 0) uniform sampler2D image;", "set 63"),
    ("", "layout(binding = 65535) uniform sampler2D image;", "binding 65535"),
    ("--scsb 65530", "layout(binding = 5) uniform sampler2D image;", "binding 65535"),
    ("--rsb 63", "layout(binding = 0) uniform sampler2D image;", "set 63"),
    (
        "--relax-set-binding-limits",
        "layout(set = 99, binding = 70000) uniform sampler2D image;",
        None,
    ),
    ("", "layout(location = 4094) in vec4 shade;", None),
    ("", "layout(location = 4095) in vec4 shade;", "location 4095"),
]


def glsl(declaration):
    return f"#version 450\n{declaration}\nvoid main() {{}}"


@pytest.mark.parametrize(("flags", "declaration", "past"), GLSLANG_LIMITS)
def test_the_largest_numbers_of_glslang(flags, declaration, past):
    found = findings(analyses(f"//- a.frag: glslang -V {flags}\n{glsl(declaration)}"))
    errors = [finding.message for finding in found if finding.severity == "error"]
    assert [f"gets {past}," in message for message in errors] == ([True] if past else [])


@pytest.mark.compiler
@pytest.mark.parametrize(("flags", "declaration", "past"), GLSLANG_LIMITS)
def test_glslang_refuses_larger_ones(flags, declaration, past):
    _, answer = both(f"glslang -V {flags} a.frag", {"a.frag": glsl(declaration)})
    assert answer.accepted == (past is None), answer.messages


def test_dxil_has_the_limits_of_direct3d_12():
    check("""
        //- a.slang: slangc -target dxil
        Texture2D pages[200];
        [shader("fragment")] float4 main(uint i : I) : SV_Target { return pages[i].Load(0); }
    """)
