"""The numbers in `CASES` are glslang's: the last test asks it again."""

import shlex

import pytest

from bindlens import compilers
from bindlens.invocation import CommandError, Target
from bindlens.layout import describe
from bindlens.layout.model import Status
from fixture import analysis, check, fixed, layout, locations, offsets, parse, slots
from generated.harness import both, differences, last


def shader(flags, body, main="", version="460"):
    return f"//- a.frag: glslang {flags}\n#version {version}\n{body}\nvoid main() {{ {main} }}\n"


def words(text):
    return {one.name: describe.slot(one, Target.OPENGL) for one in layout(text).bindings}


LIGHT = "struct Light { vec3 at; mat4 view; float fade[2]; };\n"
CASES = {
    "each kind counts on its own": (
        shader(
            "-G",
            """layout(binding = 1) uniform sampler2D a[2][3];
            layout(binding = 1) uniform writeonly image2D b;
            layout(binding = 1) uniform U { float u; } c[2];
            layout(binding = 1) buffer S { float s; };
            layout(binding = 0) uniform atomic_uint d[4];""",
        ),
        slots,
        {
            "a": "texture_unit1[6]",
            "b": "image_unit1",
            "c": "uniform_block1[2]",
            "S": "storage_block1",
            "d": "atomic_counter0",
        },
    ),
    "glslang maps all kinds from one count, and numbers a struct too": (
        shader(
            "-G --amb --aml",
            LIGHT + "uniform sampler2D a[3]; uniform Light light; uniform U { float u; };",
            "textureSize(a[0], 0); light.at; u;",
        ),
        slots,
        {"a": "texture_unit0[3]", "light": "texture_unit3", "U": "uniform_block4"},
    ),
    "an array without a length takes what its subscripts need": (
        shader("-G --amb", "uniform sampler2D a[], b;", "textureSize(a[4], 0); textureSize(b, 0);"),
        slots,
        {"a": "texture_unit0[5]", "b": "texture_unit5"},
    ),
    "a loop's condition may declare a variable": (
        shader(
            "-G --amb",
            "uniform U { int more; }; uniform V { int n; };",
            "while (bool more = n > 0) { if (more) break; }",
        ),
        slots,
        {"U": "uniform_block0", "V": "uniform_block0"},
    ),
    "a location for each member and element": (
        shader("-G --aml", LIGHT + "uniform Light sun, lamps[3]; uniform mat4 m;"),
        locations,
        {
            "sun.at": "uniform0",
            "sun.view": "uniform1",
            "sun.fade": "uniform2[2]",
            "lamps": "uniform4[12]",
            "m": "uniform16",
        },
    ),
    "samplers with a binding are located first, and flags move the count": (
        shader(
            "-G --aml --uniform-base 10 -ub:3",
            "uniform float a, b, c; layout(binding = 2) uniform sampler2D t;",
        ),
        locations,
        {"a": "uniform11", "b": "uniform3", "c": "uniform12", "t": "uniform10"},
    ),
    "an input without a length takes what its subscripts need": (
        shader("-G --aml", "in Taps { float taps[]; }; in float after;", "taps[2];"),
        locations,
        {"Taps.taps": "in0[3]", "after": "in3"},
    ),
}


@pytest.mark.parametrize(("text", "read", "expected"), CASES.values(), ids=CASES)
def test_numbers(text, read, expected):
    assert (read(text), layout(text).doubts) == (expected, [])


@pytest.mark.parametrize("flags", ["", "-G", "--client opengl100", "--target-env opengl"])
def test_the_target_is_opengl_unless_vulkan_is_asked_for(flags):
    assert layout(shader(flags, "")).invocation.target is Target.OPENGL


def test_a_uniform_override_needs_a_location():
    with pytest.raises(CommandError, match="-uNAME:LOCATION"):
        compilers.parse_command(["glslang", "-G", "-ugain", "a.frag"], "/")


@pytest.mark.parametrize("version", ["110", "100", "300 es", "330 core", "460"])
@pytest.mark.parametrize("flags", ["", "--amb --aml --scsb 4"])
def test_the_host_sets_what_source_for_the_driver_leaves_open(flags, version):
    body = """precision mediump float;
    struct Material { lowp sampler2D maps[2]; float gloss; };
    uniform Material materials[3];
    uniform samplerCube sky;
    uniform float gain;
    varying vec2 uv;"""
    text = shader(flags, body, "gl_FragColor = textureCube(sky, uv.xyx);", version)
    assert words(text) == {"materials.maps": "set by the host", "sky": "set by the host"}
    assert layout(text).bindings[0].count == 6
    assert {"gain", "uv", "materials"}.isdisjoint(locations(text))
    assert (check(text), layout(text).doubts) == ([], [])


@pytest.mark.parametrize("packing", ["", "layout(shared)", "layout(packed)"])
def test_the_driver_chooses_the_offsets_of_a_block_without_a_standard_layout(packing):
    body = f"{packing} uniform A {{ float a; vec3 b; }}; layout(std140) uniform B {{ float c; }};"
    assert offsets(shader("", body)) == {"A.a": "0?", "A.b": "16?", "B.c": 0}


def test_a_bindless_handle_takes_eight_bytes():
    body = "layout(std430) buffer B { float a; sampler2D map; float b; };"
    assert offsets(shader("", body)) == {"B.a": 0, "B.map": 8, "B.b": 16}


def test_atomic_counters_follow_one_another_in_their_buffer():
    body = """layout(binding = 0) uniform atomic_uint a[2], b;
    layout(binding = 0, offset = 32) uniform atomic_uint;
    layout(binding = 0) uniform atomic_uint c;"""
    assert {one.name: one.offset for one in layout(shader("-G", body)).bindings} == {
        "a": 0,
        "b": 8,
        "c": 32,
    }
    assert words(shader("-G", body))["b"] == "atomic counter binding 0, offset 8"
    check(shader("-G", body))


def test_a_subroutine_may_run_without_being_named():
    laid_out = analysis("""
        //- a.frag: glslang
        #version 400
        subroutine vec4 Shade(vec2 uv);
        subroutine uniform Shade shade;
        uniform sampler2D paint, spare;
        subroutine(Shade) vec4 painted(vec2 uv) { return texture(paint, uv); }
        out vec4 color;
        void main() { color = shade(vec2(0)); }
    """)
    statuses = {one.name: laid_out.status(one) for one in laid_out.layout.bindings}
    assert statuses == {"paint": Status.UNDECIDED, "spare": Status.UNUSED}
    assert laid_out.layout.certain


def test_more_than_every_device_has_is_a_hint():
    check("""
        //- a.frag: glslang
        #version 460
        layout(binding = 6) uniform writeonly image2D enough[2];
        layout(std430, binding = 7) buffer P { int n; } pair[2];
        //                                              ^^^^ hint limit-exceeded: only sure to be 8
        layout(std140) uniform Large { vec4 rows[1025]; };
        //                     ^^^^^ hint limit-exceeded: GL_MAX_UNIFORM_BLOCK_SIZE
        void main() {}
    """)


FAULTS = {
    "an array covers the next unit": (
        """
        layout(binding = 0) uniform sampler2D cascades[4];
        layout(binding = 2) uniform sampler2D albedo;
        //     ^^^^^^^^^^^ warning binding-overlap: shares texture unit 2 with `cascades`
        layout(binding = 4) uniform U { float u; };
        void main() { textureSize(cascades[0], 0); textureSize(albedo, 0); }
        """,
        "Move `albedo` to texture unit 4",
    ),
    "counters share bytes": (
        """
        layout(binding = 0) uniform atomic_uint many[3];
        layout(binding = 0, offset = 4) uniform atomic_uint one;
        //     ^^^^^^^^^^^ error binding-overlap
        void main() {}
        """,
        "Move `one` to offset 12",
    ),
    "glslang takes a struct for one location": (
        """
        struct Sway { vec4 axis; vec4 phase; };
        layout(location = 1) uniform vec4 lift;
        layout(location = 0) uniform Sway sway;
        //     ^^^^^^^^^^^^ warning location-overlap: `sway.phase` shares uniform location 1
        void main() {}
        """,
        "Put `sway` at location 2",
    ),
    "it counts an array's elements": (
        """
        layout(location = 0) uniform float weights[4];
        layout(location = 3) uniform float gain;
        //     ^^^^^^^^^^^^ error location-overlap
        void main() {}
        """,
        "Put `gain` at location 4",
    ),
    "SPIR-V needs a location for data": (
        """
        uniform sampler2D paint;
        uniform float gain;
        //            ^^^^ error missing-location
        void main() {}
        """,
        "Put `gain` at location 0",
    ),
    "and a binding for a block": (
        """
        layout(binding = 0) uniform sampler2D paint;
        layout(binding = 1) uniform A { float a; };
        uniform B { float b; } pair[2];
        //                     ^^^^ error missing-binding
        void main() {}
        """,
        "Add `binding = 2`",
    ),
}


@pytest.mark.parametrize(("body", "title"), FAULTS.values(), ids=FAULTS)
def test_a_fault_and_its_fix(body, title):
    text = f"        //- a.frag: glslang -G\n        #version 460{body}"
    check(text)
    check(fixed(text, title, safe=False))


@pytest.mark.compiler
@pytest.mark.parametrize("text", [text for text, _, _ in CASES.values()], ids=CASES)
def test_glslang_agrees(text):
    fixture = parse(text)
    laid_out, answer = both(shlex.join(fixture.commands[0]), fixture.files)
    assert answer.accepted, answer.messages
    # SPIR-V places a block or a struct as a whole; the layout places its members.
    starts = {(v.name.split(".")[0], v.direction, v.index) for v in laid_out.layout.varyings}
    answer.locations = [row for row in answer.locations if row not in starts]
    counters = {(binding.name, binding.offset) for binding in laid_out.layout.bindings}
    answer.offsets = [row for row in answer.offsets if row not in counters]
    assert not differences(laid_out.layout, answer, name=last)
