"""Godot's GLSL files, whose sections are the stages of one pipeline."""

import pytest

from bindlens.workspace import Choice
from fixture import slots

PUSHED = "layout(push_constant, std430) uniform Params { vec4 rect; } params;"
DRAW = f"""#[vertex]
#version 450
#VERSION_DEFINES
{PUSHED}
layout(location = 0) out vec2 uv;
void main() {{ uv = params.rect.xy; }}

#[fragment]
#version 450
#VERSION_DEFINES
{PUSHED}
layout(set = 0, binding = 0) uniform sampler2D paint;
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;
void main() {{ color = texture(paint, uv) * params.rect; }}
"""
BLUR = """#[versions]
plain = "";
wide = "#define WIDE\\n#define TAPS 5";

#[compute]
#version 450
#VERSION_DEFINES
#ifdef WIDE
layout(set = 0, binding = TAPS) uniform sampler2D source;
#else
layout(set = 0, binding = 1) uniform sampler2D source;
#endif
void main() {}
"""


def layouts(files, name):
    views = files.report(name, complete=True).views
    return {(one.command.entry, one.command.variant): one.layout for one in views}


@pytest.mark.parametrize(
    "saved", [DRAW, "\ufeff" + DRAW.replace("\n", "\r\n"), DRAW.replace("#[", "/* é */\n\t#[")]
)
def test_each_section_is_laid_out_alone(project, saved):
    files = project("//- draw.glsl\n")
    (files.root / "draw.glsl").write_bytes(saved.encode())
    found = layouts(files, "draw.glsl")
    assert {entry: slots(layout) for (entry, _), layout in found.items()} == {
        "vertex": {"params": "push_constant"},
        "fragment": {"params": "push_constant", "paint": "binding0"},
    }
    assert all(layout.certain for layout in found.values())
    assert not files.findings("draw.glsl")


@pytest.mark.parametrize(
    ("old", "new", "rule"),
    [
        ("location = 0) in", "location = 1) in", "varying-mismatch"),
        (
            "{ vec4 rect; } params;\nlayout(set",
            "{ ivec4 rect; } params;\nlayout(set",
            "push-constant-mismatch",
        ),
    ],
)
def test_the_sections_are_one_pipeline(project, old, new, rule):
    files = project(f"//- draw.glsl\n{DRAW.replace(old, new)}")
    assert [one.rule for one in files.findings("draw.glsl")] == [rule]


def test_versions_are_variants(project):
    files = project(f"//- blur.glsl\n{BLUR}")
    assert {key: slots(layout) for key, layout in layouts(files, "blur.glsl").items()} == {
        ("compute", "plain"): {"source": "binding1"},
        ("compute", "wide"): {"source": "binding5"},
    }
    assert not files.findings("blur.glsl")


def test_without_versions_a_macro_is_a_switch(project):
    text = BLUR[BLUR.index("#[compute]") :].replace("TAPS", "5")
    (layout,) = layouts(project(f"//- blur.glsl\n{text}"), "blur.glsl").values()
    assert slots(layout) == {"source": "binding1?"}
    assert "WIDE" in layout.doubts[0].cause


def test_a_section_can_be_chosen(project):
    files = project(f"//- draw.glsl\n{DRAW}")
    files.workspace.choose(files.path("draw.glsl"), Choice(entry="fragment"))
    assert "paint" in files.slots("draw.glsl")


def test_a_configured_command_line_is_taken_for_each_section(project):
    toml = 'version = 1\n[[shaders]]\nfiles = ["*.glsl"]\ncommands = ["glslang -V"]'
    files = project(f"//- bindlens.toml\n{toml}\n//- draw.glsl\n{DRAW}")
    assert [*layouts(files, "draw.glsl")] == [("vertex", ""), ("fragment", "")]
    assert not files.findings("draw.glsl")


def test_res_is_the_folder_of_the_project_file(project):
    files = project("""
        //- game/project.godot
        //- game/lib/sky.glsli
        layout(set = 1, binding = 2) uniform samplerCube sky;
        //- game/fx/a.glsl
        #[compute]
        #version 450
        #include "res://lib/sky.glsli"
        void main() {}
    """)
    assert files.slots("game/fx/a.glsl") == {"sky": "binding2 set1"}
    assert files.name(files.report("game/lib/sky.glsli").includer) == "game/fx/a.glsl"


def test_a_file_with_modes_is_for_the_opengl_renderer(project):
    files = project("""
        //- copy.glsl
        #[modes]
        mode_default =
        mode_cube = #define CUBE \\n#define LOD
        #[specializations]
        USE_GLOW = false
        #[vertex]
        out vec2 uv;
        void main() {}
        #[fragment]
        #ifdef LOD
        uniform samplerCube source; //texunit:0
        #endif
        in vec2 uv;
        void main() { uv; }
    """)
    found = layouts(files, "copy.glsl")
    assert files.targets("copy.glsl") == ["opengl"]
    assert slots(found["fragment", "mode_cube"]) == {"source": "none"}
    assert slots(found["fragment", "mode_default"]) == {}
    assert not files.findings("copy.glsl")


@pytest.mark.parametrize("placeholder", ["#GLOBALS", "#CODE : FRAGMENT"])
def test_the_code_of_a_material_is_a_doubt(project, placeholder):
    files = project(f"//- draw.glsl\n{DRAW}{placeholder}")
    found = layouts(files, "draw.glsl")
    assert found["vertex", ""].certain
    assert [doubt.cause for doubt in found["fragment", ""].doubts] == [
        f"`{placeholder}`, which Godot replaces with the code of a material"
    ]
    assert not files.findings("draw.glsl")


@pytest.mark.parametrize("marker", ["#[", "#[frag", "#[pixel]", "#[]"])
def test_a_half_typed_marker_still_ends_the_section_before_it(project, marker):
    files = project(f"//- draw.glsl\n{DRAW.replace('#[fragment]', marker)}")
    (layout,) = layouts(files, "draw.glsl").values()
    assert slots(layout) == {"params": "push_constant"}
    assert "is no section that Godot knows" in layout.doubts[0].cause
    assert not files.findings("draw.glsl")


def test_an_edit_follows_the_sections(project):
    files = project(f"//- draw.glsl\n{DRAW}")
    files.open("draw.glsl")
    assert len(layouts(files, "draw.glsl")) == 2
    files.open("draw.glsl", DRAW[DRAW.index("#[fragment]") :].replace("fragment", "compute"))
    assert [*layouts(files, "draw.glsl")] == [("compute", "")]
