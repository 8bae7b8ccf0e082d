from fixture import check, fixed


def test_dxc_refuses_two_used_resources_on_one_register():
    shader = """
        //- a.hlsl: dxc -T ps_6_0
        Texture2D a : register(t0);
        //            ^^^^^^^^^^^^ related: `a` holds t0
        Texture2D b : register(t0);
        //            ^^^^^^^^^^^^ error binding-overlap: `b` shares t0 with `a`
        float4 main(int3 p : P) : SV_Target { return a.Load(p) + b.Load(p); }
    """
    check(shader)
    repaired = fixed(shader, "Move `b` to t1", safe=False)
    assert "Texture2D b : register(t1);" in repaired
    check(repaired)


def test_a_fresh_file_without_an_entry_point_warns():
    check("""
        //- a.slang: slangc -target hlsl -profile sm_6_5
        Texture2D a : register(t0);
        Texture2D b : register(t0);
        //            ^^^^^^^^^^^^ warning binding-overlap
    """)


def test_names_the_true_owner_when_ranges_touch():
    shader = """
        //- a.slang: slangc -target hlsl -profile sm_6_5
        Texture2D low[2] : register(t0);
        Texture2D high[2] : register(t2);
        //                  ^^^^^^^^^^^^ related: `high` holds t2-t3
        Texture2D late : register(t3);
        //               ^^^^^^^^^^^^ binding-overlap: `late` shares t3 with `high`
    """
    check(shader)
    repaired = fixed(shader, "Move `late` to t4", safe=False)
    assert "late : register(t4)" in repaired
    check(repaired)


def test_nothing_moves_past_the_last_slot():
    shader = """
        //- a.hlsl: fxc /T ps_5_0
        Texture2D image : register(t0);
        SamplerState a : register(s15);
        SamplerState b : register(s15);
        float4 main() : SV_Target { return image.Sample(a, 0) + image.Sample(b, 0); }
    """
    check(fixed(shader, "Move `b` to s0", safe=False))


def test_an_array_moves_to_where_all_of_it_fits():
    shader = """
        //- a.slang: slangc -target hlsl -profile sm_6_5
        Texture2D a : register(t0, space1);
        Texture2D b : register(t2, space1);
        Texture2D many[3] : register(t0, space1);
        //                  ^^^^^^^^^^^^^^^^^^^^ binding-overlap: shares t0, space1 with `a`
    """
    check(shader)
    repaired = fixed(shader, "Move", safe=False)
    assert "many[3] : register(t3, space1)" in repaired
    check(repaired)


def test_register_letters_mean_nothing_on_vulkan():
    shader = """
        //- lit.hlsl: dxc -T ps_6_0 -spirv
        Texture2D albedo : register(t0);
        cbuffer Fog : register(b0) { float4 fog; };
        //            ^^^^^^^^^^^^ warning binding-overlap: `Fog` shares set 0, binding 0 with `albedo`
        float4 main(int3 at : AT) : SV_Target { return albedo.Load(at) * fog; }
    """
    check(shader)
    repaired = fixed(shader, "Move `Fog`", safe=False)
    assert "[[vk::binding(1, 0)]] cbuffer Fog : register(b0)" in repaired
    check(repaired)


def test_two_classes_of_storage_buffer_are_no_alias():
    check("""
        //- a.hlsl: dxc -T cs_6_0 -spirv
        StructuredBuffer<uint> source : register(t0);
        RWStructuredBuffer<uint> sink : register(u0);
        //                              ^^^^^^^^^^^^ warning binding-overlap
        [numthreads(1, 1, 1)] void main() { sink[0] = source[1]; }
    """)


def test_a_shifted_resource_is_moved_by_its_register():
    shader = """
        //- a.hlsl: dxc -T cs_6_0 -spirv -fvk-t-shift 8 0 -fvk-u-shift 8 0
        Texture2D<float> a : register(t0);
        RWTexture2D<float> b : register(u0);
        //                     ^^^^^^^^^^^^ warning binding-overlap: binding 8
        [numthreads(1, 1, 1)] void main(uint2 p : SV_DispatchThreadID) { b[p] = a[p]; }
    """
    check(shader)
    repaired = fixed(shader, "Move `b`", safe=False)
    assert "b : register(u1)" in repaired
    check(repaired)


def test_glsl_types_on_one_binding():
    shader = """
        //- a.frag: glslang -V
        #version 450
        layout(set = 1, binding = 2) buffer Palette { vec4 entries[]; };
        layout(set = 1, binding = 2) uniform sampler2D indexed;
        //              ^^^^^^^^^^^ warning binding-overlap
        layout(location = 0) out vec4 color;
        void main() { color = entries[0] + texture(indexed, vec2(0)); }
    """
    check(shader)
    repaired = fixed(shader, "Move `indexed`", safe=False)
    assert "layout(set = 1, binding = 3) uniform sampler2D" in repaired
    check(repaired)


def test_legal_aliases_are_quiet_where_the_compiler_is():
    check("""
        //- a.hlsl: dxc -T ps_6_0 -spirv
        Texture2D albedo : register(t1);
        SamplerState filtering : register(s1);
        [[vk::binding(0, 1)]] Texture2D flats[];
        [[vk::binding(0, 1)]] Texture3D volumes[];
        float4 main(int4 p : P) : SV_Target {
            return albedo.Sample(filtering, 0) + flats[0].Load(p.xyz) + volumes[0].Load(p);
        }
    """)


def test_a_legal_alias_is_a_hint_where_the_compiler_warns():
    check("""
        //- a.slang: slangc -target spirv
        [[vk::binding(1)]] RWStructuredBuffer<uint> words;
        [[vk::binding(1)]] RWStructuredBuffer<float4> vectors;
        //^^^^^^^^^^^^^^ hint binding-overlap: Vulkan allows
    """)


def test_webgpu_has_no_aliases():
    check("""
        //- a.slang: slangc -target wgsl
        [[vk::binding(1)]] Texture2D image;
        [[vk::binding(1)]] SamplerState filtering;
        //^^^^^^^^^^^^^^ warning binding-overlap: group 0, binding 1
    """)


def test_suppressed_as_slangc_suppresses_it():
    check("""
        //- a.slang: slangc -target hlsl -profile sm_6_5 -warnings-disable 39001
        Texture2D a : register(t0);
        Texture2D b : register(t0);
    """)


def test_kernels_that_never_meet():
    check("""
        //- a.hlsl: dxc -T cs_6_0 -E blur
        //- a.hlsl: dxc -T cs_6_0 -E blur -spirv
        RWTexture2D<float> blurred : register(u0);
        RWStructuredBuffer<uint> counts : register(u0);
        [numthreads(8, 8, 1)] void blur(uint2 p : SV_DispatchThreadID) { blurred[p] = 0.5; }
        [numthreads(64, 1, 1)] void count(uint i : SV_DispatchThreadID) { counts[i] = i; }
    """)


def test_kernels_that_never_meet_are_a_hint_where_the_compiler_warns():
    check("""
        //- a.slang: slangc -target hlsl -profile sm_6_5
        RWBuffer<float> a : register(u0);
        RWBuffer<uint> b : register(u0);
        //                 ^^^^^^^^^^^^ hint binding-overlap: no entry point uses both
        [shader("compute")] [numthreads(1, 1, 1)] void one() { a[0] = 1; }
        [shader("compute")] [numthreads(1, 1, 1)] void two() { b[0] = 1; }
    """)


def test_a_new_declaration_that_nothing_uses_yet():
    check("""
        //- a.hlsl: dxc -T ps_6_0
        Texture2D a : register(t0);
        Texture2D b : register(t0);
        //            ^^^^^^^^^^^^ info binding-overlap: once `b` is used
        float4 main(int3 p : P) : SV_Target { return a.Load(p); }
    """)


def test_an_unused_declaration_of_a_shared_header():
    check("""
        //- a.hlsl: dxc -T ps_6_0
        #include "shared.hlsli"
        Texture2D a : register(t0);
        float4 main(int3 p : P) : SV_Target { return a.Load(p); }
        //- shared.hlsli
        Texture2D theirs : register(t0);
    """)


def test_stages_of_one_file_share_a_vulkan_set():
    check("""
        //- a.slang: slangc -target spirv
        [[vk::binding(0)]] StructuredBuffer<float4> corners;
        [[vk::binding(0)]] Texture2D image;
        //^^^^^^^^^^^^^^ warning binding-overlap
        [shader("vertex")] float4 vs(uint i : SV_VertexID) : SV_Position { return corners[i]; }
        [shader("fragment")] float4 fs() : SV_Target { return image.Load(int3(0)); }
    """)


def test_repeated_constant_id_in_glsl():
    shader = """
        //- a.comp: glslang -V
        #version 450
        layout(constant_id = 3) const int a = 1;
        layout(constant_id = 3) const int b = 2;
        //     ^^^^^^^^^^^^^^^ error binding-overlap: constant id 3
        void main() {}
    """
    check(shader)
    repaired = fixed(shader, "Move `b`", safe=False)
    assert "layout(constant_id = 4) const int b" in repaired
    check(repaired)


def test_repeated_constant_id_in_hlsl():
    shader = """
        //- a.hlsl: dxc -T ps_6_0 -spirv
        [[vk::constant_id(3)]] const int a = 1;
        [[vk::constant_id(3)]] const int b = 2;
        //^^^^^^^^^^^^^^^^^^ warning binding-overlap: goes to both
        float4 main() : SV_Target { return a + b; }
    """
    check(shader)
    repaired = fixed(shader, "Move `b`", safe=False)
    assert "[[vk::constant_id(4)]] const int b" in repaired
    check(repaired)


def test_under_a_direct3d_11_render_target():
    check("""
        //- a.hlsl: slangc -target hlsl -profile sm_5_0
        RWBuffer<uint> count : register(u0);
        //                     ^^^^^^^^^^^^ warning binding-overlap: render target
        [shader("pixel")] float4 main() : SV_Target { count[0] = 1; return 1; }
    """)


def test_no_room_after_an_unbounded_array():
    shader = """
        //- a.hlsl: dxc -T ps_6_0
        Texture2D all[] : register(t0);
        Texture2D late;
        //        ^^^^ error binding-overlap: no register is left
        float4 main(int3 p : P) : SV_Target { return all[p.z].Load(p) + late.Load(p); }
    """
    check(shader)
    repaired = fixed(shader, "Move `all`", safe=False)
    assert "all[] : register(t0, space1)" in repaired
    check(repaired)


def test_nothing_rests_on_a_length_in_doubt():
    check(
        """
        //- a.slang: slangc -target hlsl -profile sm_6_5
        Texture2D grids[COUNT] : register(t0);
        Texture2D sky : register(t0);
    """,
        ignore=["unknown-layout"],
    )


def test_inside_a_macro():
    shader = """
        //- a.slang: slangc -target hlsl -profile sm_6_5
        #define SLOT register(t0)
        //           ^^^^^^^^^^^^ related: from this macro
        Texture2D a : register(t0);
        Texture2D b : SLOT;
        //            ^^^^ binding-overlap
    """
    assert not any(finding.fixes for finding in check(shader))


def test_a_block_in_a_space_that_is_taken():
    check("""
        //- a.slang: slangc -target spirv
        struct Surface { Texture2D paint; };
        [[vk::binding(5, 1)]] Texture2D loose;
        //                              ^^^^^ related
        [[vk::binding(0, 1)]] ParameterBlock<Surface> surface;
        //^^^^^^^^^^^^^^^^^ warning binding-overlap: all of set 1
    """)


def test_a_hidden_counter_is_no_alias():
    check(
        """
        //- a.slang: slangc -target spirv
        [[vk::binding(0)]] AppendStructuredBuffer<uint> alive;
        [[vk::binding(1)]] StructuredBuffer<uint> health;
        //^^^^^^^^^^^^^^ warning binding-overlap: the counter of `alive`
    """,
        ignore=["hidden-binding"],
    )


def test_a_missing_include_does_not_make_a_header_clash():
    check(
        """
        //- a.hlsl: dxc -T ps_6_0 -spirv
        #include "absent.hlsli"
        #include "shared.hlsli"
        float4 main() : SV_Target { return 1; }
        //- shared.hlsli
        Texture2D image : register(t0);
        cbuffer Theirs : register(b0) { float4 value; };
    """,
        ignore=["missing-include"],
    )


def test_an_overlap_that_only_the_compiler_sees():
    check("""
        //- a.slang: slangc -target spirv
        [[vk::push_constant]] cbuffer Draw : register(b0) { float4 tint; }
        Texture2D image : register(t0);
        //                ^^^^^^^^^^^^ hint binding-overlap: share no slot
    """)


def test_slangc_on_metal_supposes_an_overlap_with_an_input_attachment():
    check("""
        //- a.slang: slangc -target metal
        [[vk::input_attachment_index(0)]] SubpassInput<float4> depth : register(t3);
        StructuredBuffer<float> rows : register(t3);
        //                             ^^^^^^^^^^^^ hint binding-overlap: share no slot
    """)
