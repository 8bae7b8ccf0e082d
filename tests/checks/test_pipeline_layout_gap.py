from bindlens.source.text import Text
from bindlens.workspace.configuration import project
from fixture import check


def declared(table):
    text = Text("bindlens.toml", f"version = 1\n[pipeline-layout]\n{table}")
    return project.read(text, []).device


SETS = declared("""
descriptors = [
    { binding = 0, type = "uniform_buffer_dynamic", bytes = 16 },
    { binding = 1, type = "sampled_image", count = 2 },
    { binding = 2, type = "combined_image_sampler", count = "unbounded" },
    { binding = 3, type = "mutable", stages = ["vertex", "compute"] },
]
open-sets = [1]
""")
PUSHED = declared("""push-constants = [
    { bytes = 16, stages = ["vertex"] }, { offset = 16, bytes = 16, stages = ["fragment"] }]""")
ROOT = declared("""root-signature = '''
    RootConstants(num32BitConstants = 4, b0),
    DescriptorTable(SRV(t0, numDescriptors = 2))'''""")


def test_what_the_sets_serve_is_quiet():
    check(
        """
        //- a.hlsl: dxc -T cs_6_0 -spirv
        [[vk::binding(0)]] cbuffer Frame { float4 tint; };
        [[vk::binding(1)]] Texture2D few[];
        [[vk::binding(2)]] Texture2D many[500];
        [[vk::binding(3)]] RWStructuredBuffer<float4> result;
        [[vk::binding(7, 1)]] Texture2D material;
        [[vk::binding(9)]] Texture2D unused;
        struct Push { float4 more; };
        [[vk::push_constant]] Push push;
        [numthreads(1, 1, 1)] void main() {
            result[0] = tint + few[0].Load(0) + many[0].Load(0) + material.Load(0) + push.more;
        }
        """,
        device=SETS,
    )


def test_another_slot_type_count_size_or_stage():
    check(
        """
        //- a.frag: glslang -V
        #version 450
        layout(binding = 0) uniform Frame { vec4 tint; vec4 fog; };
        //     ^^^^^^^^^^^ warning pipeline-layout-gap: has `fog` at bytes 16 to 31, outside the declared 16 bytes
        layout(binding = 1) uniform texture2D layers[3];
        //     ^^^^^^^^^^^ warning pipeline-layout-gap: needs 3 descriptors, but is declared with 2
        layout(binding = 2) buffer Data { vec4 item; };
        //     ^^^^^^^^^^^ warning pipeline-layout-gap: needs the type `storage_buffer`, but is declared as `combined_image_sampler`
        layout(binding = 3) uniform sampler point;
        //     ^^^^^^^^^^^ warning pipeline-layout-gap: is not declared for the fragment stage
        layout(binding = 0, set = 2) uniform sampler2D stray;
        //     ^^^^^^^^^^^ warning pipeline-layout-gap: `stray` (set 2, binding 0) is not in the declared pipeline layout
        layout(location = 0) out vec4 color;
        void main() { color = fog + item + texture(sampler2D(layers[0], point), vec2(0)) + texture(stray, vec2(0)); }
        """,
        device=SETS,
    )


def test_only_the_members_that_are_named_need_bytes():
    check(
        """
        //- a.hlsl: dxc -T ps_6_0 -spirv
        struct View { float4 tint; float4 spare; };
        cbuffer Frame : register(b0) { View view; };
        float4 main() : SV_Target { return view.tint; }
        """,
        device=SETS,
    )


def test_an_array_that_is_cut_short_is_a_hint():
    check(
        """
        //- a.hlsl: dxc -T ps_6_0 -spirv
        cbuffer Frame : register(b0) { float4 lights[8]; };
        //              ^^^^^^^^^^^^ hint pipeline-layout-gap: `lights` at bytes 0 to 127
        float4 main() : SV_Target { return lights[0]; }
        """,
        device=SETS,
    )


def test_a_slot_in_doubt_is_not_judged():
    check(
        """
        //- a.slang: slangc -target spirv
        [[vk::binding(SLOT)]] Texture2D somewhere;
        [shader("fragment")] float4 main() : SV_Target { return somewhere.Load(0); }
        """,
        device=SETS,
        ignore=["unknown-layout"],
    )


def test_each_stage_has_its_own_push_constant_range():
    check(
        """
        //- a.slang: slangc -target spirv
        struct Push { float4 at; float4 tint; };
        [[vk::push_constant]] ConstantBuffer<Push> push;
        [shader("vertex")] float4 place() : SV_Position { return push.at; }
        [shader("fragment")] float4 paint() : SV_Target { return push.tint; }
        """,
        device=PUSHED,
    )


def test_push_constants_outside_their_range():
    check(
        """
        //- a.frag: glslang -V
        #version 450
        layout(push_constant) uniform Push { layout(offset = 16) vec4 tint; float gain; } push;
        //     ^^^^^^^^^^^^^ warning pipeline-layout-gap: has `gain` at bytes 32 to 35, outside the declared push-constant bytes 16 to 31
        layout(location = 0) out vec4 color;
        void main() { color = push.tint * push.gain; }
        """,
        device=PUSHED,
    )


def test_push_constants_in_a_stage_that_has_none():
    check(
        """
        //- a.comp: glslang -V
        #version 450
        layout(push_constant) uniform Push { float gain; } push;
        //     ^^^^^^^^^^^^^ warning pipeline-layout-gap: has no declared push-constant range for `main`
        layout(binding = 0) buffer Data { float item; };
        void main() { item = push.gain; }
        """,
        device=PUSHED,
    )


def test_the_declared_root_signature():
    check(
        """
        //- a.hlsl: dxc -T ps_6_0
        cbuffer Draw : register(b0) { float4 top; float4 bottom; };
        //             ^^^^^^^^^^^^ warning pipeline-layout-gap: has `bottom` at bytes 16 to 31, outside the declared 4 root constants
        Texture2D layers[3] : register(t0);
        //                    ^^^^^^^^^^^^ warning pipeline-layout-gap: runs past the end of its range in the declared root signature
        Texture2D stray : register(t5);
        //                ^^^^^^^^^^^^ warning pipeline-layout-gap: add `DescriptorTable(SRV(t5))`
        Texture2D unused : register(t6);
        float4 main() : SV_Target { return bottom + layers[0].Load(0) + stray.Load(0); }
        """,
        device=ROOT,
    )


def test_a_shaders_own_root_signature_wins_and_other_apis_have_none():
    code = """
        Texture2D stray : register(t5);
        {}
        float4 main() : SV_Target {{ return stray.Load(0); }}
    """
    own = '[RootSignature("DescriptorTable(SRV(t5))")]'
    check("\n        //- a.hlsl: dxc -T ps_6_0" + code.format(own), device=ROOT)
    check("\n        //- a.hlsl: dxc -T ps_6_0 -spirv" + code.format(""), device=ROOT)
    check("\n        //- a.hlsl: dxc -T ps_6_0" + code.format(""), device=SETS)


def test_a_ray_tracing_shader_may_have_a_local_root_signature():
    check(
        """
        //- a.hlsl: dxc -T lib_6_3
        RWTexture2D<float> image : register(u0);
        //                         ^^^^^^^^^^^^ hint pipeline-layout-gap: is not in the declared root signature
        [shader("raygeneration")] void generate() { image[uint2(0, 0)] = 1; }
        """,
        device=ROOT,
    )
