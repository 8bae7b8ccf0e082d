from fixture import check


def test_packoffset_under_dxc():
    check("""
        //- a.hlsl: dxc -T ps_6_0
        cbuffer Water {
            float4 foam : packoffset(c0);
        //                ^^^^^^^^^^^^^^ related
            float flow : packoffset(c0.z);
        //               ^^^^^^^^^^^^^^^^ error member-overlap: at byte 8
        };
        float4 main() : SV_Target { return foam * flow; }
    """)


def test_glslang_is_silent():
    check("""
        //- a.comp: glslang -V
        #version 450
        layout(binding = 0) buffer Water { vec4 foam; layout(offset = 8) float flow; };
        //                                                   ^^^^^^^^^^ member-overlap
        void main() { flow = foam.x; }
    """)


def test_members_out_of_order():
    check("""
        //- a.hlsl: dxc -T ps_6_0
        cbuffer Water { float4 foam : packoffset(c1); float flow : packoffset(c0.z); };
        float4 main() : SV_Target { return foam * flow; }
    """)
