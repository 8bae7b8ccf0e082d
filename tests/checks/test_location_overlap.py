import pytest

from fixture import check, fixed


def test_a_matrix_covers_its_neighbour():
    shader = """
        //- a.vert: glslang -V
        #version 450
        layout(location = 0) out mat3 frame;
        //     ^^^^^^^^^^^^ related: locations 0-2
        layout(location = 1) out vec2 uv;
        //     ^^^^^^^^^^^^ error location-overlap: output location 1
        void main() {}
    """
    check(shader)
    repaired = fixed(shader, "Put `uv`", safe=False)
    assert "layout(location = 3) out vec2 uv" in repaired
    check(repaired)


def test_vertex_inputs():
    check("""
        //- a.vert: glslang -V
        #version 450
        layout(location = 0) in vec4 a;
        layout(location = 0) in vec4 b;
        //     ^^^^^^^^^^^^ error location-overlap
        void main() { gl_Position = a + b; }
    """)


def test_dxc_refuses():
    shader = """
        //- a.hlsl: dxc -T ps_6_0 -spirv
        float4 main([[vk::location(0)]] float4 a : A,
                    [[vk::location(0)]] float4 b : B) : SV_Target { return a + b; }
        //            ^^^^^^^^^^^^^^^ error location-overlap
    """
    check(shader)
    repaired = fixed(shader, "Put `b`", safe=False)
    assert "[[vk::location(1)]] float4 b" in repaired
    check(repaired)


def test_slangc_is_silent():
    check("""
        //- a.slang: slangc -target spirv
        struct Input {
            [[vk::location(0)]] float4 a : A;
            [[vk::location(0)]] float4 b : B;
        //    ^^^^^^^^^^^^^^^ warning location-overlap
        };
        [shader("fragment")] float4 main(Input input) : SV_Target { return input.a + input.b; }
    """)


def test_components_share_a_location():
    check("""
        //- a.vert: glslang -V
        #version 450
        layout(location = 0) out vec2 a;
        layout(location = 0, component = 2) out vec2 b;
        void main() {}
    """)


def test_slangc_puts_a_patch_constant_on_a_control_point():
    (finding,) = check("""
        //- a.slang: slangc -target spirv
        struct Knot { float4 clip : SV_Position; float2 uv : UV; };
        struct Rim { float outer[3] : SV_TessFactor; float inner : SV_InsideTessFactor;
            float4 bulge : BULGE; };
        //         ^^^^^ warning location-overlap: pass it with each control point
        Rim rim() { return {}; }
        [shader("hull")] [domain("tri")] [partitioning("integer")] [outputtopology("triangle_cw")]
        [outputcontrolpoints(3)] [patchconstantfunc("rim")]
        Knot split(InputPatch<Knot, 3> knots) { return knots[0]; }
    """)
    assert not finding.fixes


@pytest.mark.parametrize("command", ["slangc -target spirv", "dxc -spirv -T ps_6_0"])
def test_each_blend_source_has_locations_of_its_own(command):
    check(f"""
        //- a.hlsl: {command}
        struct Blended {{
            [[vk::location(0), vk::index(0)]] float4 ink : SV_Target0;
            [[vk::location(0), vk::index(1)]] float4 cover : SV_Target1;
            [[vk::location(0), vk::index(1)]] float4 again : SV_Target2;
        //    ^^^^^^^^^^^^^^^ location-overlap: with `$Result.cover`
        }};
        [shader("pixel")] Blended main() {{ return (Blended)0; }}
    """)
