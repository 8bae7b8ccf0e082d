"""The numbers in `CASES` are glslang's: the last test asks it again."""

import shlex

import pytest

from fixture import check, layout, locations, offsets, parse, slots
from generated.harness import both, differences, last


def shader(command, body, main=""):
    *program, name = command.split()
    return f"//- {name}: {' '.join(program)}\n#version 460\n{body}\nvoid main() {{ {main} }}\n"


RESOURCES = """
uniform sampler2D unused;
uniform sampler2D first[4];
layout(binding = 1) uniform sampler2D written;
layout(set = 0) buffer Data { float value; };
layout(set = 1) uniform texture2D other;
"""
SAMPLERLESS = "#extension GL_EXT_samplerless_texture_functions : require"
USES = "textureSize(first[0], 0); value; textureSize(other, 0);"
NAMES = ["unused", "first", "written", "Data", "other"]


def mapped(flags, *expected):
    text = shader(f"{flags} a.comp", SAMPLERLESS + RESOURCES, USES)
    return text, slots, {name: f"binding{at}" for name, at in zip(NAMES, expected, strict=True)}


MEMBERS = "{ float a; vec3 b; float c[2]; mat2x3 d; float e; }"
SCALAR = "#extension GL_EXT_scalar_block_layout : require\n"


def block(head, *expected, members=MEMBERS):
    text = shader("glslang -V a.comp", f"{head} B {members};")
    return text, offsets, {f"B.{name}": at for name, at in zip("abcde", expected, strict=False)}


CASES = {
    "written sets go first": mapped("glslang -V --amb", 0, 2, 1, 0, "0 set1"),
    "shifts": mapped("glslang -V --amb --scsb 10 --stb 5 1 --sbb vert 7", 0, 10, 11, 0, "5 set1"),
    "each sort apart": mapped(
        "glslang -V --amb --bindings-per-resource-type", 0, 0, 1, 0, "0 set1"
    ),
    "default set": mapped("glslang -V --amb --rsb 3", "0 set3", "2 set3", "1 set3", 0, "0 set1"),
    "other kinds of slot": (
        shader(
            "glslang -V a.frag",
            "layout(constant_id = 7) const int N = 2;\n"
            "layout(push_constant) uniform P { float p; } pushed;\n"
            "layout(input_attachment_index = 3, BINDING = 1) layout(binding = 2)\n"
            "uniform subpassInput depth;",
        ),
        slots,
        {"N": "constant_id7", "pushed": "push_constant", "depth": "binding2 + input_attachment3"},
    ),
    "loose uniforms under -R": (
        shader("glslang -V -R --sdub Loose 1 2 a.comp", "uniform float a; uniform vec3 b;"),
        offsets,
        {"Loose.a": 0, "Loose.b": 16},
    ),
    "a loose uniform's qualifiers hold for all": (
        shader(
            "glslang -V -R --sdub Loose 1 2 a.comp",
            SCALAR + "uniform mat2x3 a; layout(row_major) uniform float b[2];\n"
            "layout(std430) uniform float c;",
            "c;",
        ),
        offsets,
        {"Loose.a": 0, "Loose.b": 24, "Loose.c": 32},
    ),
    "macros follow the version": (
        "//- a.frag: glslang -V\n#version 310 es\n"
        "#if GL_ES && !defined GL_ARB_gpu_shader5 && GL_EXT_multiview && VULKAN == 100\n"
        "layout(binding = __VERSION__) uniform highp sampler2D a;\n#endif\nvoid main() {}",
        slots,
        {"a": "binding310"},
    ),
    "and the stage": (
        shader(
            "glslang -V a.vert",
            "#if GL_VERTEX_SHADER\nlayout(binding = 1) uniform sampler2D a;\n#endif",
        ),
        slots,
        {"a": "binding1"},
    ),
    "std140": block("layout(binding = 0) uniform", 0, 16, 32, 64, 96),
    "std430": block("layout(binding = 0) buffer", 0, 16, 28, 48, 80),
    "push constants": block(
        "layout(std140) uniform;\nlayout(push_constant) uniform", 0, 16, 28, 48, 80
    ),
    "scalar": block(SCALAR + "layout(binding = 0, scalar) buffer", 0, 4, 16, 24, 48),
    "defaults": block(
        "layout(std140, row_major) buffer;\nlayout(binding = 0) buffer", 0, 16, 32, 64, 112
    ),
    "align": block("layout(binding = 0, std430, align = 32) buffer", 0, 32, 64, 96, 128),
    "align needs a written packing": block(
        "layout(binding = 0, align = 32) buffer", 0, 16, 28, 48, 80
    ),
    "offsets go backwards": block(
        "layout(binding = 0) uniform",
        *(32, 0, 4),
        members="{ layout(offset = 32) float a; layout(offset = 0) float b; float c; }",
    ),
    "an unsized member that nothing subscripts": block(
        "layout(binding = 0) buffer", 0, 8, members="{ vec2 a[]; float b; }"
    ),
    "lengths from a specialisation constant": block(
        "layout(constant_id = 0) const int N = 3;\nlayout(binding = 0) buffer",
        *(0, 12, 16),
        members="{ float a[N]; float b[N * 2]; float c; }",
    ),
    "locations": (
        shader(
            "glslang -V a.tesc",
            "layout(vertices = 3) out;\n"
            "layout(location = 0) in dvec3 wide[];\n"
            "layout(location = 2) patch out vec2 edges[4];\n"
            "layout(location = 8) out V { mat3 a; layout(location = 20) float b; vec2 c; } v[];",
        ),
        locations,
        {"wide": "in0[2]", "edges": "out2[4]", "v.a": "out8[3]", "v.b": "out20", "v.c": "out21"},
    ),
    "mapped locations": (
        shader("glslang -V --aml a.vert", "in dvec4 a; in mat2 b; in float c; out vec4 d;"),
        locations,
        {"a": "in0", "b": "in1[2]", "c": "in3", "d": "out0"},
    ),
    "gl_FragColor": (
        "//- a.frag: glslang -V\n#version 140\nvoid main() { gl_FragColor = vec4(1); }",
        locations,
        {"gl_FragColor": "out0"},
    ),
}


@pytest.mark.parametrize(("text", "listing", "expected"), CASES.values(), ids=CASES)
def test_layout(text, listing, expected):
    laid_out = layout(text)
    assert (listing(laid_out), laid_out.doubts) == (expected, [])


def test_glslc_takes_the_stage_from_a_pragma():
    body = "#pragma shader_stage(tesseval)\nlayout(triangles) in;\nin vec4 a[3], b[3];"
    assert locations(shader("glslc -fauto-map-locations a.glsl", body)) == {"a": "in0", "b": "in1"}


def test_stages_on_one_command_line_are_laid_out_apart():
    body = "uniform sampler2D {0}, shared_;\nvoid main() {{ textureSize({0}, 0); }}"
    laid_out = layout(
        f"//- a.vert: glslang -V --amb b.frag\n#version 450\n{body.format('a')}\n"
        f"//- b.frag\n#version 450\n{body.format('b')}"
    )
    assert (slots(laid_out)["a"], slots(laid_out)["b"]) == ("binding0", "binding0")
    assert (laid_out.facts, laid_out.doubts) == ([], [])


def test_doubt_spreads_only_to_what_it_could_move():
    body = """
    layout(binding = SLOT) uniform sampler2D a;
    uniform sampler2D b;
    layout(set = 1) uniform sampler2D c;
    layout(binding = 5) uniform U { float d; float e[COUNT]; float f; };
    """
    laid_out = layout(
        shader("glslang -V --amb a.comp", body, "textureSize(b, 0); textureSize(c, 0);")
    )
    assert slots(laid_out) == {
        "a": "none?",
        "b": "binding0?",
        "c": "binding0 set1",
        "U": "binding5",
    }
    assert (offsets(laid_out)["U.d"], offsets(laid_out)["U.f"]) == (0, "20?")


def test_a_missing_include_may_move_mapped_locations():
    body = '#include "absent.glsl"\nin vec4 mapped;\nlayout(location = 3) out vec4 written;'
    found = locations(shader("glslang -V --aml a.frag", body))
    assert found == {"mapped": "in0?", "written": "out3"}


@pytest.mark.parametrize(
    ("command", "body", "cause"),
    [
        (
            "glslang -V --hlsl-offsets",
            "layout(binding = 0) buffer B { float a; };",
            "--hlsl-offsets",
        ),
        ("glslang -V --auto-sampled-textures", "", "--auto-sampled-textures"),
        ("glslang -V -R", "layout(binding = 0) uniform atomic_uint a;", "`a`, which `-R` rewrites"),
        ("glslang", "uniform U { float a; };", "the driver chooses"),
        (
            "glslang -V",
            "layout(binding = 0) buffer B { int a[], b; };\nint f() { return a[3]; }",
            "`a`",
        ),
    ],
)
def test_what_is_not_modelled_is_named(command, body, cause):
    (doubt,) = layout(shader(f"{command} a.comp", body)).doubts
    assert cause in doubt.cause


def test_faults():
    check("""
        //- a.frag: glslang -V
        #version 450
        uniform sampler2D lost;
        //                ^^^^ error missing-binding
        in vec2 uv;
        //      ^^ error missing-location
        layout(location = 0) in mat2 frame;
        layout(location = 1) in vec2 late;
        //     ^^^^^^^^^^^^ error location-overlap
        layout(location = 2) in vec2 low;
        layout(location = 2, component = 2) in vec2 high;
        layout(location = 0, index = 0) out vec4 color;
        layout(location = 0, index = 1) out vec4 blend;
        layout(constant_id = 0) const int A = 1;
        layout(constant_id = 0) const int B = 1;
        //     ^^^^^^^^^^^^^^^ error binding-overlap
        layout(push_constant) uniform P { vec4 p; layout(offset = 4) float q; };
        //                                               ^^^^^^^^^^ warning member-overlap
        layout(push_constant) uniform Q { float r; };
        //                            ^ error multiple-push-constants
        void main() {}
    """)


def test_mapped_locations_do_not_avoid_written_ones():
    check("""
        //- a.vert: glslang -V --aml
        #version 450
        layout(location = 0) out vec4 written;
        out vec4 mapped;
        //       ^^^^^^ warning location-overlap
        void main() {}
    """)


def test_glslang_misses_an_overlap_with_an_array_in_a_per_vertex_block():
    check("""
        //- a.geom: glslang -V
        #version 450
        layout(points) in; layout(points, max_vertices = 1) out;
        in V { layout(location = 0) vec4 pair[2]; } v[];
        layout(location = 1) in vec4 second[];
        //     ^^^^^^^^^^^^ warning location-overlap
        void main() {}
    """)


def test_ray_payloads_and_callable_data_have_locations_of_their_own():
    check("""
        //- a.rgen: glslang -V --target-env vulkan1.2
        #version 460
        #extension GL_EXT_ray_tracing : require
        layout(location = 0) rayPayloadEXT mat4 a;
        layout(location = 1) rayPayloadEXT float b;
        layout(location = 1) callableDataEXT float c;
        layout(location = 1) rayPayloadEXT float d;
        //     ^^^^^^^^^^^^ error location-overlap
        void main() {}
    """)


@pytest.mark.compiler
@pytest.mark.parametrize("text", [text for text, _, _ in CASES.values()], ids=CASES)
def test_glslang_agrees(text):
    fixture = parse(text)
    laid_out, answer = both(shlex.join(fixture.commands[0]), fixture.files)
    assert answer.accepted, answer.messages
    assert not differences(laid_out.layout, answer, name=last)
