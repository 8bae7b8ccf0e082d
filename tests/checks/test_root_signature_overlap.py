from fixture import check


def test_points_inside_the_macro():
    check("""
        //- a.hlsl: dxc -T ps_6_0
        #define LAYOUT "DescriptorTable(SRV(t0, numDescriptors = 4)), SRV(t3)"
        //                              ^^^^^^^^^^^^^^^^^^^^^^^^^^^ related
        //                                                            ^^^^^^^ error root-signature-overlap: t3 twice
        [RootSignature(LAYOUT)] float4 main() : SV_Target { return 1; }
    """)


def test_slangc_does_not_check():
    check("""
        //- a.hlsl: slangc -target hlsl -profile sm_6_5
        [RootSignature("CBV(b0), CBV(b0)")]
        //                       ^^^^^^^ warning root-signature-overlap
        [shader("pixel")] float4 main() : SV_Target { return 1; }
    """)


def test_different_stages():
    check("""
        //- a.hlsl: dxc -T ps_6_0
        [RootSignature("CBV(b0, visibility = SHADER_VISIBILITY_VERTEX),"
                       "CBV(b0, visibility = SHADER_VISIBILITY_PIXEL)")]
        float4 main() : SV_Target { return 1; }
    """)


def test_dxc_refuses_it_even_in_a_library_but_does_not_compare_two_signatures():
    check("""
        //- a.hlsl: dxc -T lib_6_3
        GlobalRootSignature Scene = { "CBV(b0), SRV(t0), SRV(t0)" };
        //                                               ^^^^^^^ error root-signature-overlap
        LocalRootSignature Mesh = { "CBV(b0)" };
        //                           ^^^^^^^ warning root-signature-overlap: global and local
        [shader("raygeneration")] void trace() {}
    """)
