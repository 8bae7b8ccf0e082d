from fixture import check


def test_every_gap_is_named():
    check("""
        //- a.hlsl: dxc -T ps_6_0
        #define LAYOUT "DescriptorTable(SRV(t0, numDescriptors = 2))"
        //                              ^^^^^^^^^^^^^^^^^^^^^^^^^^^ related: nearest
        Texture2D layers[4] : register(t0);
        //                    ^^^^^^^^^^^^ error root-signature-gap: past the end
        cbuffer Choice : register(b1, space2) { uint layer; };
        //               ^^^^^^^^^^^^^^^^^^^^ error root-signature-gap: add `CBV(b1, space = 2)`
        [RootSignature(LAYOUT)] float4 main() : SV_Target { return layers[layer].Load(0); }
    """)


def test_slangc_does_not_check():
    check("""
        //- a.hlsl: slangc -target hlsl -profile sm_6_5
        Texture2D image : register(t0);
        //                ^^^^^^^^^^^^ warning root-signature-gap: add `DescriptorTable(SRV(t0))`
        [RootSignature("CBV(b0)")] [shader("pixel")] float4 main() : SV_Target { return image.Load(0); }
    """)


def test_visible_to_another_stage():
    check("""
        //- a.hlsl: dxc -T ps_6_0
        cbuffer Tint : register(b0) { float4 tint; };
        //             ^^^^^^^^^^^^ error root-signature-gap: not visible to the fragment stage
        [RootSignature("CBV(b0, visibility = SHADER_VISIBILITY_VERTEX)")]
        float4 main() : SV_Target { return tint; }
    """)


def test_a_texture_needs_a_table():
    check("""
        //- a.hlsl: dxc -T ps_6_0
        Texture2D image : register(t0);
        //                ^^^^^^^^^^^^ error root-signature-gap: `DescriptorTable`
        [RootSignature("SRV(t0)")] float4 main() : SV_Target { return image.Load(0); }
    """)


def test_an_unused_resource_needs_no_range():
    check("""
        //- a.hlsl: dxc -T ps_6_0
        Texture2D spare : register(t0);
        [RootSignature("CBV(b0)")] float4 main() : SV_Target { return 1; }
    """)
