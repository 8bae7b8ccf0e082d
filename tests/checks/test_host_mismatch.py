import pytest

from bindlens.workspace.workspace import edited
from host_cases import NAMES, RULE, TIGHT, glsl, host, pairs, warnings
from projects import Project


@pytest.fixture
def project(tmp_path):
    return lambda text: Project(tmp_path, text)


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


@pytest.mark.parametrize(("command", "count"), [(None, 0), ("", 1), ("-Zpr", 0)])
def test_a_matrix_whose_order_a_flag_decides(project, command, count):
    files = project("""
        //- lamp.hlsl
        cbuffer Lamp : register(b0) { float3x4 turn; float4 a; float4 b; };
        float4 main() : SV_Target { return mul(a.xyz, turn) + b; }
        //- draw.cpp
        struct Lamp { float turn[12], a[4], b[4]; }; const char* path = "lamp.cso";
    """)
    if command is not None:
        lines = ["version = 1", "[[shaders]]", 'files = ["*.hlsl"]']
        lines.append(f'commands = ["dxc -T ps_6_0 {command}"]')
        (files.root / "bindlens.toml").write_text("\n".join(lines))
    assert pairs(files, "lamp.hlsl")
    assert len(warnings(files, "lamp.hlsl")) == count
