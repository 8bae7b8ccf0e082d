from fixture import check


def test_another_semantic():
    check("""
        //- a.slang: slangc -target spirv
        //- a.slang: slangc -target wgsl
        struct Sent { float4 clip : SV_Position; float3 facing : NORMAL; float3 glow : COLOR; };
        //                                              ^^^^^^ related
        [shader("vertex")] Sent vs() { return {}; }
        [shader("fragment")] float4 fs(float3 glow : COLOR) : SV_Target {
        //                                    ^^^^ warning varying-mismatch: writes NORMAL0 there
            return glow.xyzz;
        }
    """)


def test_across_two_compiles_by_dxc():
    check("""
        //- a.hlsl: dxc -T vs_6_0 -E vs -spirv
        //- a.hlsl: dxc -T ps_6_0 -E ps -spirv
        void vs(out float4 clip : SV_Position, out float3 n : NORMAL, out float3 c : COLOR) {}
        float4 ps(float3 glow : COLOR) : SV_Target { return glow.xyzz; }
        //               ^^^^ warning varying-mismatch: `c` is at location 1
    """)


def test_unwritten_or_of_another_type():
    check("""
        //- a.vert: glslang -V
        #version 450
        layout(location = 0) out vec2 uv;
        layout(location = 1) out vec4 tint;
        layout(location = 2) out int id;
        void main() {}
        //- a.frag: glslang -V
        #version 450
        layout(location = 0) in vec3 uv;
        //                           ^^ warning varying-mismatch: as `vec3`, but the vertex shader writes `vec2`
        layout(location = 1) in vec3 shorter;
        layout(location = 2) in float id;
        //                            ^^ warning varying-mismatch: writes `int`
        layout(location = 3) in vec3 normal;
        //                           ^^^^^^ warning varying-mismatch: does not write
        layout(location = 4) in vec3 unread;
        //                           ^^^^^^ hint varying-mismatch
        layout(location = 0) out vec3 color;
        void main() { color = uv + shorter + normal + id; }
    """)


def test_written_locations_outrank_semantics():
    check("""
        //- a.slang: slangc -target spirv
        struct Sent { float4 clip : SV_Position; [[vk::location(0)]] float3 a : NORMAL; };
        struct Received { [[vk::location(0)]] float3 b : TEXCOORD; };
        [shader("vertex")] Sent vs() { return {}; }
        [shader("fragment")] float4 fs(Received r) : SV_Target { return r.b.xyzz; }
    """)


def test_a_choice_of_stages_is_no_pipeline():
    check("""
        //- a.slang: slangc -target spirv
        [shader("vertex")] float4 vs() : SV_Position { return 0; }
        [shader("fragment")] float4 plain() : SV_Target { return 1; }
        [shader("fragment")] float4 tinted(float4 tint : COLOR) : SV_Target { return tint; }
    """)
