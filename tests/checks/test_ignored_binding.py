import pytest

from fixture import check, fixed


def test_on_a_struct_field():
    check("""
        //- a.slang: slangc -target spirv
        struct Surface { [[vk::binding(6, 3)]] Texture2D paint; };
        //                 ^^^^^^^^^^^^^^^^^ warning ignored-binding: struct field
        ParameterBlock<Surface> surface;
    """)


def test_on_plain_data():
    check(
        """
        //- a.slang: slangc -target spirv
        [[vk::binding(4, 2)]] uniform float3 wind;
        //^^^^^^^^^^^^^^^^^ warning ignored-binding: plain data
    """,
        ignore=["hidden-binding"],
    )


def test_on_a_cbuffer_member():
    check("""
        //- a.slang: slangc -target hlsl -profile sm_6_5
        cbuffer Frame { Texture2D sky : register(t5); }
        //                              ^^^^^^^^^^^^ warning ignored-binding: buffer's member
    """)


def test_on_an_entry_point_parameter():
    check("""
        //- a.slang: slangc -target hlsl -profile sm_6_5
        [shader("compute")] [numthreads(1, 1, 1)]
        void main(uniform RWBuffer<float> sink : register(u4)) { sink[0] = 1; }
        //                                       ^^^^^^^^^^^^ warning ignored-binding: entry-point
    """)


def test_on_a_combined_sampler():
    shader = """
        //- a.slang: slangc -target spirv
        Sampler2D glyphs : register(t4, space3);
        //                 ^^^^^^^^^^^^^^^^^^^^ warning ignored-binding: combined sampler
    """
    check(shader)
    repaired = fixed(shader, "Add", safe=False)
    assert "[[vk::binding(4, 3)]] Sampler2D" in repaired
    check(repaired)


def test_under_a_shift():
    check("""
        //- a.slang: slangc -target spirv -fvk-t-shift 8 all
        [[vk::binding(4)]] Texture2D paint;
        //^^^^^^^^^^^^^^ warning ignored-binding: shift
    """)


def test_a_misspelt_slot_macro_under_dxc():
    shader = """
        //- a.hlsl: dxc -T ps_6_0
        #define NOISE_SLOT register(t9)
        Texture2D noise2d : NOISE_SLTO;
        //                  ^^^^^^^^^^ warning ignored-binding: reads as a semantic
        float4 main(int3 p : P) : SV_Target { return noise2d.Load(p); }
    """
    check(shader)
    repaired = fixed(shader, "Change to `NOISE_SLOT`", safe=False)
    assert "noise2d : NOISE_SLOT;" in repaired
    check(repaired)


def test_a_misspelt_slot_macro_under_slangc():
    check("""
        //- a.slang: slangc -target spirv
        Texture2D noise2d : NOISE_SLTO;
        //                  ^^^^^^^^^^ warning ignored-binding
    """)


def test_a_location_counted_from_the_struct_before():
    check("""
        //- a.slang: slangc -target spirv
        struct Corner { [[vk::location(0)]] float2 at : POSITION; };
        struct Tile { [[vk::location(1)]] float2 origin : ORIGIN; };
        //              ^^^^^^^^^^^^^^^ warning ignored-binding: does not get the location
        [shader("vertex")] float4 main(Corner a, Tile b) : SV_Position { return float4(a.at, b.origin); }
    """)


def test_meant_for_another_target():
    check("""
        //- a.hlsl: dxc -T ps_6_0
        //- a.hlsl: slangc -target metal -entry main -stage fragment
        [[vk::binding(6, 1)]] Texture2D mask;
        float4 main(int3 p : P) : SV_Target { return mask.Load(p); }
    """)


def test_a_register_that_is_still_being_typed():
    check("""
        //- a.slang: slangc -target spirv
        Texture2D noise2d : regi;
    """)


def test_a_numbered_register_on_a_parameter_block():
    check("""
        //- a.slang: slangc -target hlsl -profile sm_6_5
        struct Surface { Texture2D paint; };
        ParameterBlock<Surface> surface : register(b0, space2);
        //                                ^^^^^^^^^^^^^^^^^^^^ warning ignored-binding: `register(spaceN)`
    """)


def test_all_that_slangc_ignores_on_an_entry_point_parameter():
    check("""
        //- a.slang: slangc -target spirv
        struct Tint { float4 color; };
        [shader("fragment")] float4 main(
            [[vk::binding(3, 1)]] Texture2D obeyed,
            [[vk::binding(4, 1)]] Texture2D both : register(t7),
        //                                         ^^^^^^^^^^^^ warning ignored-binding: not there
            [[vk::push_constant]] ConstantBuffer<Tint> pushed,
        //    ^^^^^^^^^^^^^^^^^ warning ignored-binding: `pushed`
            [[vk::shader_record]] ConstantBuffer<Tint> recorded,
        //    ^^^^^^^^^^^^^^^^^ warning ignored-binding: `recorded`
            [[vk::constant_id(2)]] uniform int steps,
        //    ^^^^^^^^^^^^^^^^^^ warning ignored-binding: `steps`
            uniform float4 packed : packoffset(c4),
        //                          ^^^^^^^^^^^^^^ warning ignored-binding: `packed`
            [[vk::binding(5, 1)]] float2 uv : UV,
        //    ^^^^^^^^^^^^^^^^^ warning ignored-binding: `uv`
            float depth : DEPTH : register(t8)
        //                        ^^^^^^^^^^^^ warning ignored-binding: `depth`
        ) : SV_Target { return 1; }
    """)


@pytest.mark.parametrize(
    ("flags", "severity"),
    [("", "warning"), ("-warnings-disable 38010", "hint"), ("-warnings-as-errors 38010", "error")],
)
def test_direct3d_ignores_a_vulkan_binding_on_an_entry_point_parameter(flags, severity):
    check(f"""
        //- a.slang: slangc -target dxil {flags}
        [shader("fragment")] float4 main([[vk::binding(3)]] Texture2D image) : SV_Target {{ return 1; }}
        //                                 ^^^^^^^^^^^^^^ {severity} ignored-binding: only Vulkan
    """)


def test_an_offset_is_for_members_and_atomic_counters():
    check("""
        //- a.frag: glslang -G
        #version 450
        layout(binding = 0, offset = 48) uniform Pen { vec4 ink; };
        //                  ^^^^^^^^^^^ error ignored-binding: first member
        layout(binding = 1) uniform Paper { layout(offset = 48) vec4 grain; };
        layout(binding = 0, offset = 4) uniform atomic_uint strokes;
        layout(binding = 3, offset = 8) uniform atomic_uint;
        void main() {}
    """)
