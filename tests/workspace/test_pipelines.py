import pytest

from bindlens.invocation import Stage
from bindlens.workspace.inference.names import split_stage


def glsl(name, reads=None, writes=None):
    """A stage that reads and writes a `vec2` at these locations."""
    extension = name.rpartition(".")[2]
    each_in = "[]" if extension in ("tesc", "tese", "geom") else ""
    each_out = "[]" if extension in ("tesc", "mesh") else ""
    lines = [f"//- {name}", "#version 460"]
    if reads is not None:
        lines.append(f"layout(location = {reads}) in vec2 got{each_in};")
    if writes is not None:
        lines.append(f"layout(location = {writes}) out vec2 sent{each_out};")
    return "\n".join([*lines, f"void main() {{ got{each_in and '[0]'}; }}\n"])


def warned(files, name):
    """The files that have warnings in a complete report on this one, with the rules."""
    return sorted((files.name(one.location.path), one.rule) for one in files.findings(name))


def mismatch(name):
    return [(name, "varying-mismatch")]


@pytest.mark.parametrize(
    ("name", "rest", "stage"),
    [
        ("sky.vert", "sky", Stage.VERTEX),
        ("mesh.frag", "mesh", Stage.FRAGMENT),
        ("pixel_art.mesh", "pixel_art", Stage.MESH),
        ("skyPS_mesh.hlsl", "sky_mesh.hlsl", Stage.FRAGMENT),
        ("Sky_vs.hlsl", "sky.hlsl", Stage.VERTEX),
        ("sky.tese.glsl", "sky.glsl", Stage.DOMAIN),
        ("MeshletAS.hlsl", "meshlet.hlsl", Stage.AMPLIFICATION),
        ("PixelShader.hlsl", "shader.hlsl", Stage.FRAGMENT),
        ("vs_main", "main", Stage.VERTEX),
        ("shadows.hlsl", "shadows.hlsl", None),
    ],
)
def test_the_stage_in_a_name(name, rest, stage):
    assert split_stage(name) == (rest, stage)


@pytest.mark.parametrize(
    "stages",
    [
        "vert frag",
        "vert geom",
        "vert geom frag",
        "vert tesc tese frag",
        "vert tesc tese geom frag",
        "tesc tese",
        "mesh frag",
    ],
)
def test_a_fault_at_each_boundary_is_found_from_each_file(project, stages):
    names = [f"sky.{extension}" for extension in stages.split()]
    for broken in (None, *names[1:]):
        files = project(
            "".join(
                glsl(name, reads=9 if name == broken else at or None, writes=at + 1)
                for at, name in enumerate(names)
            )
        )
        for name in names:
            assert warned(files, name) == (mismatch(broken) if broken else [])


BROKEN = glsl("sky.vert", writes=0) + glsl("sky.frag", reads=1)


@pytest.mark.parametrize(
    ("others", "warns"),
    [
        (glsl("sky.geom", 0, 1), False),
        (glsl("another.geom", 0, 1), False),
        (glsl("another.geom", 0, 2), True),
        (glsl("screen.vert", writes=1), False),
        (glsl("sky.mesh", writes=1), False),
        (glsl("sky_far.vert", writes=1) + glsl("sky_far.frag", reads=1), False),
        (glsl("tree.vert", writes=1) + glsl("tree.frag", reads=1), True),
        ('//- screen.vert\n#version 460\n#include "gone.h"\nvoid main() {}', False),
    ],
)
def test_a_guessed_pair_warns_only_if_no_other_writer_fits(project, others, warns):
    files = project(BROKEN + others)
    for name in ("sky.vert", "sky.frag"):
        assert warned(files, name) == (mismatch("sky.frag") if warns else [])


def test_a_declared_pair_warns_whatever_else_fits(project):
    declared = '//- bindlens.toml\nversion = 1\n[[pipelines]]\nstages = ["sky.vert", "sky.frag"]\n'
    files = project(declared + BROKEN + glsl("screen.vert", writes=1))
    assert warned(files, "sky.frag") == mismatch("sky.frag")


def test_declared_entry_points_keep_the_slots_of_the_compile_that_has_them_all(project):
    files = project("""
        //- bindlens.toml
        version = 1
        [[shaders]]
        files = ["a.slang"]
        commands = ["slangc -target spirv"]
        [[pipelines]]
        stages = ["a.slang:place", "a.slang:paint"]
        //- a.slang
        [shader("vertex")] float4 place(StructuredBuffer<float4> at) : SV_Position { return at[0]; }
        [shader("fragment")] float4 blank() : SV_Target { return 0; }
        [shader("fragment")] float4 paint(Texture2D ink, int3 at : AT) : SV_Target {
            return ink.Load(at);
        }
    """)
    assert warned(files, "a.slang") == mismatch("a.slang")  # for `at`, and nothing for `ink`


def test_a_middle_stage_may_be_meant_for_another_fragment_shader(project):
    stages = glsl("fur.vert", writes=0) + glsl("fur.geom", 0, 1) + glsl("fur.frag", reads=0)
    assert warned(project(stages), "fur.frag") == mismatch("fur.frag")
    assert warned(project(glsl("fur_shell.frag", reads=1)), "fur.frag") == []


@pytest.mark.parametrize(
    ("name", "semantic", "warns"),
    [("GSMain", "SV_Position", True), ("GSNormals", "SV_Position", False), ("GSMain", "AT", False)],
)
def test_a_geometry_shader_may_be_for_another_pass_or_only_stream_out(
    project, name, semantic, warns
):
    files = project(f"""
        //- a.hlsl
        struct Lit {{ float4 clip : SV_Position; float3 normal : NORMAL; }};
        struct Made {{ float4 at : {semantic}; }};
        Lit VSMain() {{ return (Lit)0; }}
        [maxvertexcount(1)] void {name}(point Lit lit[1], inout PointStream<Made> made) {{}}
        float4 PSMain(Lit lit) : SV_Target {{ return lit.normal.x; }}
    """)
    assert warned(files, "a.hlsl") == (mismatch("a.hlsl") if warns else [])


def test_a_better_writer_excuses_only_its_own_boundary(project):
    files = project(
        glsl("sea.vert", writes=0)
        + glsl("sea_tessellated.vert", writes=1)
        + glsl("sea.tesc", 1, 2)
        + glsl("sea.tese", 2, 3)
        + glsl("sea.frag", reads=4)
    )
    assert warned(files, "sea.frag") == mismatch("sea.frag")


def test_a_switch_may_make_a_guessed_pair_fit(project):
    optional = "#ifdef TEXTURED\nlayout(location = 1) out vec2 uv;\n#endif\n"
    files = project(glsl("sky.frag", reads=1) + glsl("sky.vert", writes=0) + optional)
    assert warned(files, "sky.frag") == []


def test_a_keystroke_leaves_the_search_to_the_complete_report(project):
    files = project(BROKEN + glsl("screen.vert", writes=5))
    files.open("sky.frag")
    first = files.report("sky.frag")
    assert (first.findings, first.complete) == ({}, False)
    assert warned(files, "sky.frag") == mismatch("sky.frag")
    files.open("sky.frag", (files.root / "sky.frag").read_text() + "\n")
    assert files.report("sky.frag").findings  # It stays in view while the user types.


def test_a_keystroke_lays_out_one_partner_at_most_until_there_is_a_fault(project):
    files = project(glsl("fur.vert", writes=0) + glsl("fur.geom", 0, 1) + glsl("fur.frag", reads=2))
    files.open("fur.frag")
    first = files.report("fur.frag")
    assert (list(map(files.name, first.texts)), first.complete) == (["fur.frag"], False)
    assert warned(files, "fur.frag") == mismatch("fur.frag")
    files.open("fur.frag", (files.root / "fur.frag").read_text() + "\n")
    assert files.report("fur.frag").findings


def test_without_other_writers_a_keystroke_has_the_whole_answer(project):
    report = project(BROKEN).report("sky.frag")
    assert report.complete
    assert report.findings


SLANG = """//- a.slang
struct Lit { float4 clip : SV_Position; [[vk::location(0)]] float3 normal : NORMAL; };
struct Fogged { [[vk::location(1)]] float fog : FOG; };
[shader("vertex")] Lit litVS() { return {}; }
[shader("fragment")] float4 litPS(Fogged input) : SV_Target { return input.fog; }
"""
FOG_WRITER = '[shader("{}")] Fogged {}() {{ return {{}}; }}\n'


@pytest.mark.parametrize(
    ("more", "warns"),
    [
        ("", True),
        ('[shader("vertex")] float4 depthVS() : SV_Position { return 0; }', True),
        ('[shader("fragment")] float4 depthPS() : SV_Target { return 0; }', True),
        (FOG_WRITER.format("vertex", "fogVS"), False),
        (
            "//- waves.slang\nstruct Fogged { [[vk::location(1)]] float fog : FOG; };\n"
            + FOG_WRITER.format("domain", "place"),
            False,
        ),
    ],
)
def test_the_entry_points_of_a_file_are_paired_by_name(project, more, warns):
    files = project(f'//- bindlens.toml\nversion = 1\ntargets = ["vulkan"]\n{SLANG}{more}')
    assert warned(files, "a.slang") == (mismatch("a.slang") if warns else [])


@pytest.mark.parametrize(("outputs", "warns"), [("", False), ("out float2 uv : UV", True)])
def test_a_vertex_shader_that_hands_nothing_on_may_be_for_a_depth_pass(project, outputs, warns):
    files = project(f"""
        //- a.hlsl
        float4 VSMain({outputs}) : SV_Position {{ return 0; }}
        float4 PSMain(float4 tint : COLOR) : SV_Target {{ return tint; }}
    """)
    assert warned(files, "a.hlsl") == (mismatch("a.hlsl") if warns else [])


def test_a_file_with_several_pixel_shaders_pairs_the_one_that_is_named_alike(project):
    files = project("""
        //- skyVS.hlsl
        float4 main(out float2 uv : UV) : SV_Position { return 0; }
        //- skyPS.hlsl
        float4 main(float4 at : SV_Position, float4 tint : COLOR) : SV_Target { return tint; }
        float4 debug(float4 at : SV_Position, float3 n : NORMAL) : SV_Target { return n.x; }
    """)
    for name in ("skyVS.hlsl", "skyPS.hlsl"):
        (finding,) = files.findings(name)
        assert "COLOR0" in finding.message


def test_the_files_that_may_be_other_stages(project):
    names = "sky.vert sky.frag sky.vert.spv sky_far.vert sky_far.frag tree.vert tree.frag fur.geom"
    files = project("".join(glsl(name) for name in names.split()))
    partners = files.workspace.partners(files.path("sky.frag"))
    assert list(map(files.name, partners)) == ["sky.vert", "sky_far.vert", "fur.geom"]


TWO_STAGES = """//- a.glsl
#version 450
#ifdef VERTEX
layout(location = 0) out vec2 uv;
#ifdef FOG
layout(location = 1) out float fog;
#endif
void main() { uv = vec2(0); gl_Position = vec4(1); }
#else
layout(location = READ) in vec2 uv;
#ifdef FOG
layout(location = 1) in float fog;
#endif
layout(location = 0) out vec4 color;
void main() { color = uv.xyxy * fog; }
#endif
"""
COMMANDS = """//- bindlens.toml
version = 1
[[shaders]]
files = ["a.glsl"]
commands = ["glslang -V -S vert -DVERTEX {,-DFOG}", "glslang -V -S frag {-DFOG,}"]
"""


@pytest.mark.parametrize(
    "configuration", ["", COMMANDS, COMMANDS + '[[pipelines]]\nstages = ["a.glsl"]\n']
)
def test_one_file_is_two_stages_under_different_defines(project, configuration):
    assert warned(project(configuration + TWO_STAGES.replace("READ", "0")), "a.glsl") == []
    broken = project(configuration + TWO_STAGES.replace("READ", "2"))
    assert warned(broken, "a.glsl") == mismatch("a.glsl")


def test_entry_points_behind_stage_macros(project):
    files = project("""
        //- bindlens.toml
        version = 1
        targets = ["vulkan"]
        //- a.hlsl
        #if defined(VERTEX_SHADER)
        float4 main(out float3 normal : NORMAL) : SV_Position { return 0; }
        #elif defined(PIXEL_SHADER)
        float4 main(float2 uv : UV) : SV_Target { return uv.xyxy; }
        #endif
    """)
    assert warned(files, "a.hlsl") == mismatch("a.hlsl")


@pytest.mark.parametrize("name", ["a.hlsl", "a.slang"])
@pytest.mark.parametrize(("read", "warns"), [("UV", False), ("ST", True)])
def test_a_macro_makes_one_function_another_stage(project, name, read, warns):
    files = project(f"""
        //- {name}
        #ifdef VERTEX_SHADER
        float4 main(out float2 uv : UV) : SV_Position {{ return 0; }}
        #else
        float4 main(float4 at : SV_Position, float2 st : {read}) : SV_Target {{ return st.x; }}
        #endif
    """)
    assert warned(files, name) == (mismatch(name) if warns else [])


def test_a_define_that_only_some_variants_have_is_matched_across_files(project):
    fog = "#ifdef FOG\nlayout(location = 1) {} float fog;\nfloat f() {{ return fog; }}\n#endif\n"
    files = project(
        '//- bindlens.toml\nversion = 1\n[[shaders]]\nfiles = ["a.*"]\n'
        'commands = ["glslang -V {,-DFOG}"]\n[[pipelines]]\nstages = ["a.vert", "a.frag"]\n'
        + (glsl("a.vert", writes=0) + fog.format("out"))
        + (glsl("a.frag", reads=0) + fog.format("in"))
    )
    assert warned(files, "a.frag") == warned(files, "a.vert") == []
