"""Whether GLSL without a command line is taken for Vulkan or for OpenGL."""

import pytest

from bindlens.invocation import Target
from bindlens.workspace import Choice

EITHER = "#version 450\nlayout(binding = 0) uniform sampler2D t;\nvoid main() {}\n"
OLD = EITHER.replace("450", "400")
EXTENDED = OLD.replace("\n", "\n#extension GL_ARB_shading_language_420pack : enable\n", 1)
PORTED = """#include "port.h"
int at() { return gl_VertexID; }
//- port.h
#define gl_VertexID gl_VertexIndex
"""
GLAD, VOLK = "//- gl.cpp\n#include <glad/glad.h>\n", "//- vk.cpp\n#include <volk.h>\n"


@pytest.mark.parametrize(
    ("code", "host", "target"),
    [
        (EITHER, "", "vulkan"),
        (EITHER, GLAD, "opengl"),
        (EITHER, GLAD + VOLK, "vulkan"),
        (EITHER, "//- Cargo.toml\n[dependencies]\nglow = '0.16'\n", "opengl"),
        (EITHER, "//- CMakeLists.txt\ntarget_link_libraries(app OpenGL::GL)\n", "opengl"),
        (OLD, "", "opengl"),
        (OLD, VOLK, "vulkan"),
        (EITHER + "struct Sun { vec3 at; };\nuniform Sun sun;\n", "", "opengl"),
        (EITHER + "struct Maps { sampler2D a; };\nuniform Maps maps;\n", "", "vulkan"),
        (EITHER + "struct Sun { vec3 at; };\nuniform Sky { Sun sun; };\n", "", "vulkan"),
        (EITHER + "layout(packed) uniform Sky { vec3 at; };\n", "", "opengl"),
        (EITHER + PORTED, "", "vulkan"),
        (EITHER + PORTED, GLAD, "opengl"),
        (EXTENDED, "", "vulkan"),
        (EITHER + "#ifndef VULKAN\nuniform float time;\n#endif\n", "", "vulkan"),
        (EITHER + "#ifndef VULKAN\nuniform float time;\n#endif\n", GLAD, "opengl"),
        (EITHER + "#if 0\n#define A\nuniform float time;\n#endif\n", "", "vulkan"),
        (EITHER + "#if 0\n#else\nuniform float time;\n#endif\n", "", "opengl"),
        (EITHER + "#define gl_FragColor color\nvoid f() { gl_FragColor; }\n", "", "vulkan"),
        (EITHER + "void my_subroutine() {}\n", "", "vulkan"),
        (EITHER + "layout(binding = 1) uniform mat4s { mat4 m; };\n", "", "vulkan"),
        (EITHER.replace("450", "310 es"), "", "vulkan"),
        (EITHER.replace("450", "300 es"), VOLK, "opengl"),
        (EITHER + "uniform highp mat4 view;\n", VOLK, "opengl"),
        (EITHER + "layout(binding = 0, offset = 4) uniform atomic_uint n;\n", "", "opengl"),
        (EITHER + "// uniform mat4 view;\n", "", "vulkan"),
        (EITHER.replace("(binding", "(set = 1, binding"), GLAD, "vulkan"),
        (EITHER + "int at() { return gl_VertexIndex; }\n", GLAD, "vulkan"),
        ("void main() { gl_FragColor = vec4(1); }\n", "", "opengl"),
        (EITHER, "//- build.sh\nglslangValidator -G a.frag -o a.spv\n", "opengl"),
        (EITHER, "//- build.sh\nglslangValidator -E a.frag\n", "vulkan"),
        (EITHER, GLAD + "//- build.sh\nglslangValidator a.frag\n", "opengl"),
        (EITHER, "//- build.sh\nglslangValidator $FLAGS a.frag -o a.spv\n", "vulkan"),
        (EITHER, GLAD + "//- build.sh\nglslangValidator -V a.frag\n", "vulkan"),
    ],
)
def test_the_build_decides_then_the_code_then_the_host(project, code, host, target):
    commands = project(f"//- a.frag\n{code}{host}").report("a.frag").commands
    assert [(one.invocation.target, one.checked) for one in commands] == [(target, True)]


@pytest.mark.parametrize("flags", ["-G", "--client opengl100"])
def test_a_build_that_makes_spirv_gives_numbers(project, flags):
    files = project(f"""
        //- a.frag
        #version 450
        layout(binding = 0) uniform sampler2D a;
        uniform sampler2D b;
        void main() {{ textureSize(b, 0); }}
        //- build.sh
        glslangValidator {flags} --amb a.frag -o a.spv
    """)
    assert files.slots("a.frag") == {"a": "texture_unit0", "b": "texture_unit1"}


def test_the_defines_of_a_line_that_only_validates_count(project):
    code = OLD.replace("= 0", "= UNIT")
    files = project(f"//- a.frag\n{code}//- check.sh\nglslangValidator -DUNIT=3 a.frag")
    assert files.slots("a.frag") == {"t": "texture_unit3"}


@pytest.mark.parametrize("marker", ["#type {}", "[{}]", "// {}"])
def test_stages_that_an_engine_cuts_apart_in_its_own_way_do_not_clash(project, marker):
    stage = "layout(location = 0) in vec2 {};\n" + EITHER.replace("{}", "{{ t; }}")
    text = "".join(f"{marker}\n{stage}".format(name, name) for name in ("vertex", "pixel"))
    files = project(f"//- a.glsl\n{text}")
    assert not files.findings("a.glsl")
    assert "second `main`" in files.report("a.glsl").views[0].layout.doubts[-1].cause


def test_opengl_can_be_chosen_for_glsl_and_leaves_hlsl_as_it_is(project):
    files = project(f"//- a.frag\n{EITHER}//- b.hlsl\nfloat4 main() : SV_Target {{ return 0; }}")
    for name in ("a.frag", "b.hlsl"):
        files.workspace.choose(files.path(name), Choice(target=Target.OPENGL))
    assert files.invocation("a.frag").target is Target.OPENGL
    assert files.invocation("b.hlsl").target is Target.D3D12


def test_tessellation_stages_with_short_extensions_are_part_of_the_program(project):
    stages = {
        "vs": "out vec3 a;",
        "tcs": "layout(vertices = 3) out; in vec3 a[]; out vec3 b[];",
        "tes": "layout(triangles) in; in vec3 b[]; out vec3 c;",
        "fs": "in vec3 c;",
    }
    files = project(
        "".join(
            f"//- hill.{stage}\n#version 400\n{body}\nvoid main() {{ a; b; c; }}\n"
            for stage, body in stages.items()
        )
    )
    assert not files.findings("hill.fs")
    files.open("hill.tes", "#version 400\nin vec3 b[]; out vec4 c;\nvoid main() {}")
    assert [one.rule for one in files.findings("hill.fs")] == ["varying-mismatch"]
