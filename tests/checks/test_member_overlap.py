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


def test_what_follows_an_array_that_is_sized_by_a_specialisation_constant():
    check("""
        //- a.comp: glslang -V
        #version 450
        layout(constant_id = 0) const uint ROWS = 6;
        struct Column { float head; float cells[ROWS]; };
        layout(binding = 0) buffer A { vec4 twice[ROWS * 2]; float total; };
        //                                                         ^^^^^ warning member-overlap: one element
        layout(binding = 1) buffer B { float rows[ROWS]; float peak; };
        //                                                     ^^^^ warning member-overlap: grows
        layout(binding = 2) buffer C { Column one; float after; };
        //                                               ^^^^^ member-overlap: sizes `cells`
        layout(binding = 3) buffer D { Column many[2]; };
        //                                    ^^^^ member-overlap: next element
        layout(binding = 4) buffer E { float count; float last[ROWS][2]; };
        layout(binding = 5) buffer F { float roomy[ROWS]; layout(offset = 256) float spaced; };
        void main() {}
    """)
