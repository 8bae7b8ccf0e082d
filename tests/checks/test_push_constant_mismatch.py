from fixture import check


def test_uniform_parameters_of_two_stages():
    check("""
        //- a.slang: slangc -target spirv
        [shader("vertex")] float4 vs(uniform float4 at) : SV_Position { return at; }
        //                                          ^^ related
        [shader("fragment")] float4 fs(uniform float4 ink) : SV_Target { return ink; }
        //                                            ^^^ warning push-constant-mismatch: byte 0
    """)


def test_blocks_that_both_start_at_zero():
    check("""
        //- a.vert: glslang -V
        #version 450
        layout(push_constant) uniform Draw { mat4 clip; };
        void main() { gl_Position = clip[0]; }
        //- a.frag: glslang -V
        #version 450
        layout(push_constant) uniform Draw { vec4 ink; };
        //                                        ^^^ warning push-constant-mismatch: the vertex shader's `clip`
        layout(location = 0) out vec4 color;
        void main() { color = ink; }
    """)


def test_shared_members_and_separate_offsets_and_unread_padding():
    check("""
        //- a.vert: glslang -V
        #version 450
        layout(push_constant) uniform Draw { vec4 tint; mat4 clip; };
        void main() { gl_Position = clip * tint; }
        //- a.frag: glslang -V
        #version 450
        layout(push_constant) uniform Draw { vec4 tint; int padding; layout(offset = 80) vec4 ink; };
        layout(location = 0) out vec4 color;
        void main() { color = ink * tint; }
    """)
