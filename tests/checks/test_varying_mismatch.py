import pytest

from fixture import analyses, check, findings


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


def test_the_dimension_of_the_vertices_is_no_difference():
    check("""
        //- a.vert: glslang -V a.vert a.tesc a.tese a.geom a.frag
        #version 450
        layout(location = 0) out vec3 ink;
        void main() { ink = vec3(1); }
        //- a.tesc
        #version 450
        layout(vertices = 3) out;
        layout(location = 0) in vec3 ink[];
        layout(location = 0) out Knot { vec3 tint; float weights[2]; } knots[];
        layout(location = 3) patch out vec4 bulge[2];
        void main() { knots[gl_InvocationID].tint = ink[0]; }
        //- a.tese
        #version 450
        layout(triangles) in;
        layout(location = 0) in Knot { vec3 tint; float weights[2]; } knots[];
        layout(location = 3) patch in vec4 bulge[2];
        layout(location = 0) out vec3 ink;
        void main() { ink = knots[0].tint * knots[1].weights[1] + bulge[1].xyz; }
        //- a.geom
        #version 450
        layout(triangles) in;
        layout(points, max_vertices = 1) out;
        layout(location = 0) in vec3 ink[3];
        layout(location = 0) out vec3 blot;
        void main() { blot = ink[2]; }
        //- a.frag
        #version 450
        layout(location = 0) in vec3 blot;
        layout(location = 0) out vec3 color;
        void main() { color = blot; }
    """)


def test_patch_data_is_marked_on_both_sides():
    check("""
        //- a.tesc: glslang -V
        #version 450
        layout(location = 0) patch out vec4 bulge;
        layout(location = 1) out vec2 uv[];
        layout(location = 2) patch out float bends[2];
        void main() {}
        //- a.tese: glslang -V
        #version 450
        layout(location = 0) in vec4 bulge[];
        //                           ^^^^^ warning varying-mismatch: the hull shader writes it per patch
        layout(location = 1) patch in vec2 uv;
        //                                 ^^ warning varying-mismatch: reads per-patch location 1, but the hull shader writes it per vertex
        layout(location = 2) patch in float bends[3];
        //                                  ^^^^^ warning varying-mismatch: does not write location 4
        void main() { gl_Position = bulge[0] + uv.x + bends[2]; }
    """)


def test_per_primitive_data_is_marked_on_both_sides():
    check("""
        //- a.mesh: glslang -V --target-env vulkan1.3
        #version 460
        #extension GL_EXT_mesh_shader : require
        layout(location = 0) perprimitiveEXT out vec3 ink[];
        layout(location = 1) out Face { perprimitiveEXT vec3 normal; } faces[];
        layout(location = 2) out vec3 tint[];
        void main() {}
        //- a.frag: glslang -V --target-env vulkan1.3
        #version 460
        #extension GL_EXT_mesh_shader : require
        layout(location = 0) in vec3 ink;
        //                           ^^^ warning varying-mismatch: mark it `perprimitiveEXT`
        layout(location = 1) perprimitiveEXT in Face { vec3 normal; };
        layout(location = 2) perprimitiveEXT in vec3 tint;
        //                                           ^^^^ warning varying-mismatch: writes it per vertex
        layout(location = 0) out vec3 color;
        void main() { color = ink + normal + tint; }
    """)


MESH = """
        struct Corner { float4 clip : SV_Position; };
        struct Face { float3 ink : INK; };
        [shader("mesh")] [outputtopology("triangle")] [numthreads(1, 1, 1)]
        void ms(out vertices Corner c[3], out primitives Face f[1], out indices uint3 i[1]) {}
"""


def test_dxc_marks_a_per_primitive_input_only_with_inline_spirv():
    commands = (
        "//- a.hlsl: dxc -spirv -T ms_6_5 -E ms\n        //- a.hlsl: dxc -spirv -T ps_6_5 -E ps"
    )
    check(f"""
        {commands}{MESH}
        float3 ps(float3 ink : INK) : SV_Target {{ return ink; }}
        //               ^^^ warning varying-mismatch: mark it `[[vk::ext_decorate(5271)]]`
    """)
    check(f"""
        {commands}{MESH}
        float3 ps([[vk::ext_decorate(5271)]] float3 ink : INK) : SV_Target {{ return ink; }}
    """)


def test_slangc_cannot_mark_a_per_primitive_input():
    check(f"""
        //- a.slang: slangc -target spirv{MESH}
        [shader("fragment")] float3 ps(float3 ink : INK) : SV_Target {{ return ink; }}
        //                                    ^^^ warning varying-mismatch: pass it per vertex
    """)


@pytest.mark.parametrize(("read", "mark"), [("mat3", ""), ("mat3x4", "^^^^^ varying-mismatch")])
def test_the_columns_of_a_matrix(read, mark):
    check(f"""
        //- a.vert: glslang -V
        #version 460
        layout(location = 0) out mat3 basis;
        void main() {{}}
        //- a.frag: glslang -V
        #version 460
        layout(location = 0) in {read}
           basis;
        // {mark}
        void main() {{ basis[0]; }}
    """)


@pytest.mark.parametrize(
    ("target", "mark"), [("spirv", "^^ varying-mismatch"), ("metal", ""), ("wgsl", "")]
)
def test_stages_that_an_api_lacks_are_not_compared(target, mark):
    check(f"""
        //- a.slang: slangc -target {target}
        struct Made {{ float4 clip : SV_Position; }};
        [shader("geometry")] [maxvertexcount(1)] void make(inout PointStream<Made> made) {{}}
        [shader("fragment")] float4 paint(float2 uv : UV) : SV_Target {{ return uv.x; }}
        //                                       {mark}
    """)


def test_metal_links_by_semantic_in_any_order():
    check("""
        //- a.slang: slangc -target metal
        struct Sent { float4 clip : SV_Position; float3 n : NORMAL; float2 uv : UV; int id : ID; };
        [shader("vertex")] Sent vs() { return {}; }
        [shader("fragment")] float4 fs(float2 uv : UV, float3 n : NORMAL, uint i : SV_SampleIndex,
            float id : ID,
        //        ^^ warning varying-mismatch: reads ID0 as `float`, but the vertex shader writes `int`
            float fog : FOG
        //        ^^^ warning varying-mismatch: reads FOG0, which the vertex shader does not write
        ) : SV_Target { return uv.x + n.x + id + fog; }
    """)


def test_metal_is_not_judged_where_the_compiler_makes_up_the_names():
    check("""
        //- a.slang: slangc -target metal
        struct Sent { float4 clip : SV_Position; float2 a : UV; float2 b : UV; };
        [shader("vertex")] Sent vs() { return {}; }
        [shader("fragment")] float4 fs(float2 b : UV1) : SV_Target { return b.x; }
    """)


def task_and_mesh(sent, got):
    return f"""
        //- a.task: glslang -V --target-env vulkan1.3
        #version 460
        {sent and f"struct Work {{ {sent} }}; taskPayloadSharedEXT Work work;"}
        void main() {{ {sent and "work.first = 1; work.scale = 1;"} }}
        //- a.mesh: glslang -V --target-env vulkan1.3
        #version 460
        struct Work {{ {got} }}; taskPayloadSharedEXT Work work;
        void main() {{ work.first; work.scale; }}
    """


@pytest.mark.parametrize(
    ("sent", "got", "words"),
    [
        ("uint first; float scale;", "uint first; float scale;", None),
        ("uint first; float scale;", "uint first;", None),
        ("uint first; float scale;", "float scale; uint first;", "`scale` is at byte 0 here"),
        ("uint first; float scale;", "uint first; int scale;", "`scale` is `int` here"),
        ("uint first;", "uint first; float scale;", "`scale` lies past its 4 bytes"),
        ("", "uint first;", "that stage declares none"),
    ],
)
def test_a_task_payload_in_glsl(sent, got, words):
    found = findings(analyses(task_and_mesh(sent, got)))
    assert [(one.rule, one.severity, words in one.message) for one in found] == (
        [("varying-mismatch", "warning", True)] if words else []
    )


@pytest.mark.parametrize("storage", ["groupshared Sent sent;", ""])
@pytest.mark.parametrize(
    "commands",
    [
        ["slangc -target spirv"],
        ["slangc -target hlsl -profile sm_6_5"],
        ["dxc -T as_6_5 -E launch", "dxc -T ms_6_5 -E emit"],
        ["dxc -spirv -T as_6_5 -E launch", "dxc -spirv -T ms_6_5 -E emit"],
    ],
)
def test_a_task_payload_in_hlsl_and_slang(commands, storage):
    headers = "\n        ".join(f"//- a.hlsl: {command}" for command in commands)
    check(f"""
        {headers}
        struct Sent {{ uint lod; uint meshlets[32]; }};
        struct Got {{ uint meshlets[32]; }};
        //                ^^^^^^^^ warning varying-mismatch: at byte 0 here, but at byte 4 there
        {storage}
        [shader("amplification")] [numthreads(1, 1, 1)] void launch() {{
            {"" if storage else "Sent sent;"} sent.meshlets[0] = 1; DispatchMesh(1, 1, 1, sent);
        }}
        [shader("mesh")] [outputtopology("line")] [numthreads(1, 1, 1)]
        void emit(in payload Got got) {{ SetMeshOutputCounts(got.meshlets[0], 0); }}
    """)
