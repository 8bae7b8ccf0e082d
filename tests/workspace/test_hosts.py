"""Which host struct is paired with which buffer, and what `host-mismatch` then says."""

import pytest

from bindlens.workspace.workspace import edited

RULE = "host-mismatch"
NAMES = 'const char* path = "lamp.frag.spv";'


def glsl(members, reads, storage="layout(binding = 0) uniform", before=""):
    return f"""
        //- lamp.frag
        #version 450
        {before}
        {storage} Lamp {{ {members} }} lamp;
        layout(location = 0) out vec4 result;
        void main() {{ result = vec4({reads}); }}
    """


LAMP = glsl("vec2 cone; vec3 color; float range;", "lamp.color * lamp.range, lamp.cone.x")
TIGHT = "struct Lamp { glm::vec2 cone; glm::vec3 color; float range; };"


def host(code, name="draw.cpp"):
    return f"""
        //- {name}
        {code}
    """


def warnings(files, shader="lamp.frag"):
    return [one.message for one in files.findings(shader, RULE) if one.severity == "warning"]


def pairs(files, shader="lamp.frag"):
    found = files.report(shader, complete=True).pairs
    return {(one.pair.struct.name, one.pair.part.name, one.pair.evidence) for one in found}


DIFFERING = {
    "alignment": (
        "vec2 a; vec3 b; float c;",
        "glm::vec2 a; glm::vec3 b; float c;",
        "`b` is at byte 8 in `Data`, but at byte 16 in the shader's `lamp`: "
        "under std140, a `vec3` cannot start at byte 8",
    ),
    "order": ("float a; float b; float c;", "float b, a, c;", "the host has `b` before it"),
    "one more": ("float a; float b; float c;", "float a, x, b, c;", "only the host has `x`"),
    "one fewer": (
        "float a; float x; float b; float c;",
        "float a, b, c;",
        "only the shader has `x`",
    ),
    "kind": ("float a; float b; float c;", "float a; int b; float c;", "`b` holds a 4-byte `int`"),
    "size": ("float a; float b; float c;", "float a, b; double c;", "8-byte `double`"),
    "bool": ("float a; bool b; float c;", "float a; bool b; float c;", "`b` holds a 1-byte `bool`"),
    "array": ("vec4 a; vec4 b; float c[4];", "glm::vec4 a, b; float c[4];", "4 bytes apart"),
    "matrix": ("vec4 a; vec4 b; mat3 c;", "glm::vec4 a, b; glm::mat3 c;", "columns of `c` are 12"),
    "end": ("float a; float b; float c;", "float a, b;", "ends at byte 8"),
}
READS = "float(lamp.a) + float(lamp.b) + float(lamp.c)"


@pytest.mark.parametrize(("shader", "members", "words"), DIFFERING.values(), ids=DIFFERING)
def test_a_member_that_is_read_wrongly(project, shader, members, words):
    files = project(glsl(shader, READS) + host(f"struct Data {{ {members} }}; {NAMES}"))
    (message,) = warnings(files)
    assert words in message


AGREEING = {
    "a wider vector": ("vec3 a; vec3 b; vec3 c;", "glm::vec4 a, b, c;"),
    "floats for a vector": ("vec2 a; float b; float c;", "float x, y, b, c;"),
    "any padding": ("float a; vec2 b; float c;", "float a; int gap; float b[2]; float c;"),
    "only the start": ("float a; float b; float c;", "float a, b, c, d, e;"),
    "signs": ("int a; uint b; bool c;", "unsigned a; int b; VkBool32 c;"),
    "packed bytes": ("uint a; uint b; uint c;", "uint8_t a[4]; uint16_t b[2]; uint32_t c;"),
    "a padded bool": ("float a; bool b; float c;", "float a; bool b; char pad[3]; float c;"),
    "a flat array": ("vec4 a; vec4 b; vec4 c[2];", "glm::vec4 a, b; float c[8];"),
    "a larger matrix": ("vec4 a; vec4 b; mat3 c;", "glm::vec4 a, b; glm::mat4 c;"),
    "a union": ("float a; float b; int c;", "float a, b; union { float f; int c; };"),
    "an unknown type": ("float a; vec3 b; float c;", "float a; Unknown b; int c;"),
    "a namesake": ("float a; float b; float c; float y;", "float x, b, c, a;"),
}


@pytest.mark.parametrize(("shader", "members"), AGREEING.values(), ids=AGREEING)
def test_bytes_are_compared_and_not_spellings(project, shader, members):
    files = project(glsl(shader, READS) + host(f"struct Data {{ {members} }}; {NAMES}"))
    assert pairs(files) == {("Data", "lamp", "names")}
    assert warnings(files) == []


@pytest.mark.parametrize("reads", ["lamp.cone.x", "lamp.cone.x + other.color.x"])
def test_what_is_not_read_is_an_info(project, reads):
    other = "layout(binding = 1) uniform Other { vec3 color; } other;"
    shader = glsl("vec2 cone; vec3 color; float range;", reads, before=other)
    (finding,) = project(shader + host(TIGHT + NAMES)).findings("lamp.frag", RULE)
    assert (finding.severity, "does not read it" in finding.message) == ("info", True)


def test_bits_that_the_shader_casts(project):
    shader = glsl("float a; float b; float c;", "lamp.a + lamp.b + floatBitsToUint(lamp.c)")
    assert warnings(project(shader + host("struct Data { float a, b; int c; };" + NAMES))) == []


def test_push_constants_may_start_at_an_offset(project):
    members = "layout(offset = 64) float a; float b; float c;"
    shader = glsl(members, READS, "layout(push_constant) uniform")
    files = project(shader + host("struct Data { float a, b, c; };" + NAMES))
    assert pairs(files)
    assert warnings(files) == []
    files.open("draw.cpp", "struct Data { float a, c, b; };" + NAMES)
    assert "`b` is at byte 72" in warnings(files)[0]


def test_a_member_that_another_struct_fills_is_not_past_the_end(project):
    code = "struct Head { float a, b; }; struct Whole { Head head; float c; };"
    assert warnings(project(glsl("float a; float b; float c;", READS) + host(code + NAMES))) == []


@pytest.mark.parametrize(
    ("name", "code"),
    [
        ("a.cpp", "struct Ant { glm::vec4 ink; glm::vec2 at; float turn; };" + NAMES),
        (
            "a.rs",
            "#[repr(C)] struct Ant { ink: [f32; 4], at: [f32; 2], turn: f32 }"
            ' const P: &str = "lamp.frag";',
        ),
        (
            "A.cs",
            "using System.Numerics; struct Ant { Vector4 Ink; Vector2 At; float Turn; }"
            ' class P { string p = "lamp.frag"; }',
        ),
    ],
)
def test_the_stride_of_an_element_and_its_fix(project, name, code):
    ant = "struct Ant { vec4 ink; vec2 at; float turn; };"
    shader = glsl("Ant ants[];", "lamp.ants[1].ink", "layout(binding = 0) buffer", ant)
    files = project(shader + host(code, name))
    (finding,) = files.findings("lamp.frag", RULE)
    assert (
        "`Ant` is 28 bytes, but the elements of the shader's `lamp.ants` are 32" in finding.message
    )
    assert_cures(files, finding)


def assert_cures(files, finding):
    assert finding.fixes
    path, before = finding.location.path, files.workspace.files.read(finding.location.path).content
    for fix in finding.fixes:
        assert not fix.safe
        files.workspace.overlay(path, edited(fix.edits, files.workspace.files)[path])
        assert pairs(files)
        assert files.findings("lamp.frag", RULE) == []
        files.workspace.overlay(path, before)


@pytest.mark.parametrize("case", ["alignment", "bool"])
def test_each_fix_cures_it(project, case):
    shader, members, _ = DIFFERING[case]
    files = project(glsl(shader, READS) + host(f"struct Data {{ {members} }}; {NAMES}"))
    assert_cures(files, *files.findings("lamp.frag", RULE))


def test_padding_is_not_offered_for_members_out_of_order(project):
    shader = glsl("float a; float b; float c;", "lamp.b")
    files = project(shader + host("struct Data { float b, a, c; };" + NAMES))
    assert [one.fixes for one in files.findings("lamp.frag", RULE)] == [()]


@pytest.mark.parametrize(("index", "count"), [("[1]", 1), ("[0]", 1), ("", 0)])
def test_a_stride_behind_a_pointer_matters_only_if_it_is_indexed(project, index, count):
    files = project(f"""
        //- lamp.slang
        struct Ant {{ float a; float b; float c; }};
        [[vk::push_constant]] ConstantBuffer<Hold> hold;
        struct Hold {{ Ant* ants; }};
        [shader("fragment")] float4 main() : SV_Target {{ return hold.ants{index}.a; }}
        //- draw.cpp
        struct Ant {{ float a, b, c, d; }}; const char* path = "lamp.spv";
    """)
    assert ("Ant", "Ant*", "names") in pairs(files, "lamp.slang")
    assert len(warnings(files, "lamp.slang")) == count


def test_a_mismatch_under_a_switch(project):
    members = "\n        ".join(["float a;", "#ifdef FOG", "float fog;", "#endif", "float b, c;"])
    files = project(glsl(members, READS) + host("struct Data { float a, b, c; };" + NAMES))
    (finding,) = files.findings("lamp.frag", RULE)
    assert finding.severity == "warning"
    assert "FOG" in finding.holds_for[0]


def test_a_mismatch_on_one_target(project):
    files = project("""
        //- bindlens.toml
        version = 1
        targets = ["d3d12", "vulkan"]
        //- lamp.hlsl
        struct Ant { float3 at; float3 pace; };
        StructuredBuffer<Ant> ants : register(t0);
        float4 main() : SV_Target { return float4(ants[1].at + ants[1].pace, 1); }
        //- draw.cpp
        struct Ant { float at[3]; float pace[3]; }; const char* path = "lamp.cso";
    """)
    (finding,) = files.findings("lamp.hlsl", RULE)
    assert finding.holds_for == ("Vulkan",)


@pytest.mark.parametrize(
    "mention",
    [
        '"lamp.frag"',
        'L"shaders\\\\Lamp.frag.spv"',
        '"lamp_frag.spv"',
        '"lamp_main.spv"',
        '"lamp"',
        '\n        #include "compiled/lamp.h"\n        ',
    ],
)
def test_the_ways_to_name_a_shader(project, mention):
    assert warnings(project(LAMP + host(f"{TIGHT} auto p = {mention};")))


UNRELATED = {
    "no name": TIGHT,
    "another stage": TIGHT + 'auto p = "lamp.vert.spv";',
    "one shared name": "struct Lamp { int cone; int x; };" + NAMES,
    "a container": "struct Lamp { int cone; std::string color; float range; };" + NAMES,
    "a pointer": "struct Lamp { int cone; int color; int range; Scene* scene; };" + NAMES,
    "a vtable": "struct Lamp { virtual void f(); int cone; int color; int range; };" + NAMES,
    "mostly others": "struct Lamp { int u, v, w, x, cone, y, color, range; };" + NAMES,
    "set by name": TIGHT + NAMES + 'void f() { set("color"); set("range"); }',
    "a comment": f"// bindlens: unpaired\n        {TIGHT}{NAMES}",
}


@pytest.mark.parametrize("code", UNRELATED.values(), ids=UNRELATED)
def test_what_is_no_pair(project, code):
    assert pairs(project(LAMP + host(code))) == set()


def test_a_name_means_the_nearest_shader(project):
    other = LAMP.replace("//- ", "//- two/")
    files = project(LAMP.replace("//- ", "//- one/") + other + host(TIGHT + NAMES, "one/a.cpp"))
    assert warnings(files, "one/lamp.frag")
    assert pairs(files, "two/lamp.frag") == set()


def test_a_struct_in_a_header_of_the_file_that_names_the_shader(project):
    files = project(LAMP + host(f'#include "types.h"\n        {NAMES}') + host(TIGHT, "types.h"))
    assert [files.name(one.location.path) for one in files.findings("lamp.frag")] == ["types.h"]


def test_a_rival_that_fits_is_the_one_that_is_meant(project):
    fitting = TIGHT.replace("Lamp", "Gpu").replace("glm::vec3", "alignas(16) glm::vec3")
    files = project(LAMP + host(TIGHT + fitting + NAMES))
    assert pairs(files) == {("Gpu", "lamp", "names")}


def test_a_shared_header_has_the_types_of_its_includer(project):
    files = project("""
        //- lamp.h
        struct Lamp { float2 cone; float3 color; };
        //- lamp.hlsl
        #include "lamp.h"
        ConstantBuffer<Lamp> lamp : register(b0);
        float4 main() : SV_Target { return float4(lamp.color, 1); }
        //- draw.cpp
        using float2 = float[2]; using float3 = float[3];
        #include "lamp.h"
    """)
    assert pairs(files, "lamp.hlsl") == {("Lamp", "lamp", "header")}
    assert warnings(files, "lamp.hlsl")[0].endswith("a `float3` cannot straddle 16 bytes")
    files.open("draw.cpp", 'using float2 = float[4]; using float3 = float[3];\n#include "lamp.h"')
    assert warnings(files, "lamp.hlsl") == []


def test_a_comment_makes_a_pair(project):
    code = "// bindlens: pair[lamp.frag:Lamp]\n        struct Other { int x; };"
    files = project(LAMP + host(code))
    assert pairs(files) == {("Other", "lamp", "comment")}
    assert warnings(files, "draw.cpp") == warnings(files) != []


def configured(lines):
    return host("\n        ".join(["version = 1", *lines]), "bindlens.toml")


def test_the_configuration_makes_and_breaks_pairs(project):
    pair = ["[[host.pairs]]", 'struct = "draw.cpp:gpu::Lamp"', 'buffer = "lamp.frag:lamp"']
    code = f"namespace gpu {{ {TIGHT} }}"
    files = project(LAMP + host(code) + configured(pair))
    assert pairs(files) == {("Lamp", "lamp", "configuration")}
    files.write(host(code + NAMES) + configured([*pair[:2], "paired = false"]))
    files.workspace.poll()
    assert pairs(files) == set()


def test_the_configuration_adds_types_and_defines(project):
    code = "struct Lamp { V2 cone; VECTOR color; float range; };" + NAMES
    lines = ["[host]", 'defines = ["VECTOR=V3"]', "[host.types]", 'V2 = "float2"']
    files = project(LAMP + host(code) + configured([*lines, 'V3 = "float3"']))
    assert "`color` is at byte 8" in warnings(files)[0]
    files.write(configured([*lines, 'V3 = { type = "float3", alignment = 16 }']))
    files.workspace.poll()
    assert "`range` is at byte 32" in warnings(files)[0]


@pytest.mark.parametrize(
    ("lines", "words"),
    [
        (["[host.types]", 'V = "vec9"'], "`V` needs a type"),
        (["[[host.pairs]]", 'struct = "Lamp"'], "`struct` is written as FILE:NAME"),
        (["[[host.pairs]]", 'struct = "draw.cpp:Lamp"'], "`buffer` is written as FILE:NAME"),
        (["[[host.pairs]]", 'struct = "gone.h:Lamp"', "paired = false"], "`gone.h` was not found"),
    ],
)
def test_mistakes_in_the_configuration(project, lines, words):
    files = project(LAMP + host(TIGHT) + configured(lines))
    files.report("lamp.frag")
    assert [words in message for _, _, message in files.mistakes()] == [True]


@pytest.mark.parametrize("side", ["glm::vec3 color", "vec3 color"])
def test_either_side_can_ignore_it(project, side):
    text = LAMP + host(TIGHT + NAMES)
    comment = f"\n        // bindlens: ignore[{RULE}]\n        "
    files = project(text.replace(f" {side}", comment + side))
    assert pairs(files)
    assert warnings(files) == []


def test_a_keystroke_reads_no_host_struct(project):
    files = project(LAMP + host(TIGHT + NAMES))
    report = files.report("lamp.frag")
    assert (report.complete, report.pairs, report.findings) == (False, (), {})
