from fixture import check, fixed


def test_names_the_first_member_and_pads_before_it():
    shader = """
        //- a.slang: slangc -target hlsl -profile sm_6_5
        //- a.slang: slangc -target spirv
        cbuffer Blur {
            float radius;
            float3 tint;
        //         ^^^^ warning layout-differs: at byte 4 on Direct3D 12 but 16 on Vulkan
            float gain;
        }
    """
    check(shader)
    repaired = fixed(shader, "Add 12 bytes of padding after `radius`", safe=False)
    assert "float Blur_pad0, Blur_pad1, Blur_pad2;" in repaired
    check(repaired)


def test_a_stride_is_padded_at_the_end():
    shader = """
        //- a.hlsl: dxc -T vs_6_0
        //- a.hlsl: dxc -T vs_6_0 -spirv
        struct Spark { float3 at; };
        StructuredBuffer<Spark> sparks;
        //                      ^^^^^^ warning layout-differs: stride of 12 on Direct3D 12 but 16
        float4 main() : SV_Position { return sparks[1].at.xyzz; }
    """
    check(shader)
    repaired = fixed(shader, "Add 4 bytes", safe=False)
    assert "float3 at; float Spark_pad0; };" in repaired
    check(repaired)


def test_inside_a_nested_struct():
    shader = """
        //- a.slang: slangc -target hlsl -profile sm_6_5
        //- a.slang: slangc -target wgsl
        struct Light { float range; float2 cone; };
        //                                 ^^^^ warning layout-differs: byte 4 on Direct3D 12 but 8 on WebGPU
        cbuffer Frame { float4 eye; Light sun; }
    """
    check(shader)
    repaired = fixed(shader, "Add", safe=False)
    assert "float Light_pad0" in repaired
    check(repaired)


def test_no_padding_cures_an_array_of_scalars():
    shader = """
        //- a.slang: slangc -target hlsl -profile sm_6_5
        //- a.slang: slangc -target metal
        cbuffer Blur { float weights[3]; }
        //                   ^^^^^^^ warning layout-differs: stride of 16 on Direct3D 12 but 4 on Metal
    """
    assert not any(finding.fixes for finding in check(shader))


def test_one_packing_for_both():
    check("""
        //- a.hlsl: dxc -T vs_6_0
        //- a.hlsl: dxc -T vs_6_0 -spirv -fvk-use-dx-layout
        struct Spark { float3 at; float3 speed; };
        StructuredBuffer<Spark> sparks;
        float4 main() : SV_Position { return sparks[1].speed.xyzz; }
    """)


def test_source_that_differs_on_purpose():
    check("""
        //- a.hlsl: dxc -T ps_6_0
        //- a.hlsl: dxc -T ps_6_0 -spirv
        cbuffer Frame {
        #ifdef __spirv__
            float4 flip;
        #endif
            float4 tint;
        };
        float4 main() : SV_Target { return tint; }
    """)


def test_an_unused_buffer():
    check("""
        //- a.hlsl: dxc -T ps_6_0
        //- a.hlsl: dxc -T ps_6_0 -spirv
        StructuredBuffer<float3> points;
        float4 main() : SV_Target { return 1; }
    """)


def test_an_inherited_member():
    check("""
        //- a.hlsl: dxc -T vs_6_0
        //- a.hlsl: dxc -T vs_6_0 -spirv
        struct Base { float3 at; float3 speed; };
        //                              ^^^^^ warning layout-differs: byte 12 on Direct3D 12 but 16
        struct Spark : Base { float age; };
        StructuredBuffer<Spark> sparks;
        float4 main() : SV_Position { return sparks[1].age; }
    """)


def seeds(pointer="Seed*", flags="", body="grown[0].drift = tight.drift;", mark=""):
    return f"""
        //- a.slang: slangc -target spirv {flags}
        struct Seed {{ float2 at; float3 drift; }};
        //                              {mark}
        struct Pod {{ Seed seed; }};
        cbuffer Links {{ {pointer} tight; }};
        RWStructuredBuffer<Seed> grown;
        RWStructuredBuffer<Pod> pods;
        [shader("compute")] [numthreads(1, 1, 1)] void grow() {{ {body} }}
    """


def test_one_struct_has_two_layouts():
    said = "`drift` is at byte 16 in `grown` (std430) but 8 behind a pointer to `Seed` (scalar)"
    check(seeds(mark=f"^^^^^ warning layout-differs: {said}"))
    mark = "^^^^^ warning layout-differs: 16 in `pods`"
    check(seeds("Pod*", body="pods[0].seed = tight.seed;", mark=mark))


def test_one_packing_for_both_or_an_unused_side_is_quiet():
    check(seeds(flags="-fvk-use-scalar-layout"))
    check(seeds("LayoutPtr<Seed, Std430DataLayout>"))
    check(seeds(body="tight.drift = 0;"))
    check(seeds(body="grown[0] = grown[1];"))


def test_the_stride_of_a_struct_in_two_references():
    check("""
        //- a.comp: glslang -V
        #version 460
        #extension GL_EXT_buffer_reference : require
        #extension GL_EXT_scalar_block_layout : require
        struct Point { vec3 at; };
        layout(buffer_reference, std430) buffer Padded { Point padded[]; };
        //                                                     ^^^^^^ layout-differs: stride of 16
        layout(buffer_reference, scalar) buffer Tight { Point tight[]; };
        layout(push_constant) uniform Push { Padded a; Tight b; };
        void main() { a.padded[1] = b.tight[1]; }
    """)
