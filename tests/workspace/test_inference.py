import pytest

from bindlens.workspace import Choice, Settings
from fixture import slots

PIXEL = "float4 main() : SV_Target { return 0; }"
GLSL = "#version 450\nlayout(location = 0) out vec4 color;\nvoid main() {}"


@pytest.mark.parametrize(
    ("name", "code", "compiler"),
    [
        ("a.hlsl", PIXEL, "dxc"),
        ("a.frag", PIXEL, "dxc"),
        ("a.frag", f"// vec4 layout(gl_ #version 450\n{PIXEL}", "dxc"),
        ("a.txt", PIXEL, "dxc"),
        ("a.frag", GLSL, "glslang"),
        ("a.hlsl", GLSL, "slangc"),
        ("a.txt", GLSL, "glslang"),
        ("a.slang", GLSL, "glslang"),
        ("a.slang", PIXEL, "slangc"),
        ("a.slang", '#version 460\n[shader("pixel")] vec4 paint() { return vec4(0); }', "slangc"),
        ("a.hlsl", f"struct S {{ float x; }}; ParameterBlock<S> s;\n{PIXEL}", "slangc"),
    ],
)
def test_the_content_chooses_the_compiler(project, name, code, compiler):
    invocation = project(f"//- {name}\n{code}").invocation(name)
    assert (invocation.compiler, invocation.guessed) == (compiler, True)


@pytest.mark.parametrize(
    ("name", "code"),
    [("math.h", "struct float4 { float x; };"), ("notes.txt", "hello"), ("main.fs", "let x = 1")],
)
def test_other_files_are_not_shaders(project, name, code):
    report = project(f"//- {name}\n{code}").report(name)
    assert (report.views, report.findings) == ((), {})


@pytest.mark.parametrize(
    ("name", "code", "entries"),
    [
        ("a.hlsl", PIXEL, "main fragment"),
        ("a.hlsl", "[numthreads(8, 8, 1)] void blur() {}", "blur compute"),
        (
            "a.hlsl",
            "struct In { float4 at : SV_Position; }; In toDomain(float4 at) { return (In)at; }\n"
            "float4 mainLight(In i) { return i.at; }\n"
            "float4 paint() : SV_Target { return mainLight(toDomain(1)); }",
            "paint fragment",
        ),
        (
            "a.hlsl",
            "[numthreads(1, 1, 1)] void go() { DispatchMesh(1, 1, 1, p); }",
            "go amplification",
        ),
        ("a.hlsl", '[outputtopology("line")] [numthreads(1, 1, 1)] void go() {}', "go mesh"),
        ("a.hlsl", "[maxvertexcount(3)] void fan() {}", "fan geometry"),
        ("a.hlsl", '[shader("pixel")] void paint() {}', "paint fragment"),
        ("a.hlsl", "void place(out float4 at : SV_Position) {}", "place vertex"),
        ("depthPS_alpha.hlsl", "void main() {}", "main fragment"),
        ("a.vs.hlsl", "float3 main(float3 p : P) : Q { return p; }", "main vertex"),
        ("a.hlsl", "void PSMain(float2 uv : UV) {}", "PSMain fragment"),
        (
            "a.hlsl",
            """struct V { float4 at : SV_Position; };
            V helper(float x) { V v; return v; }
            V called(float x : X) { V v; return v; }
            V place(float x : X) { return called(x); }
            float4 paint(V v) : SV_Target { return 0; }""",
            "place vertex, paint fragment",
        ),
        (
            "a.slang",
            "[numthreads(1, 1, 1)] void a() {} [numthreads(1, 1, 1)] void b() {}",
            "a compute, b compute",
        ),
        (
            "a.slang",
            '[shader("vertex")] void a() {} [shader("pixel")] void b() {}',
            "a vertex, b fragment",
        ),
        ("blur.comp.glsl", "#version 450\nvoid main() {}", "main compute"),
    ],
)
def test_entry_points_and_stages(project, name, code, entries):
    views = project(f"//- {name}\n{code}").report(name).views
    found = [f"{e.name} {e.stage}" for view in views for e in view.layout.entry_points]
    assert ", ".join(found) == entries


def test_main_may_come_from_a_header(project):
    files = project("""
        //- fast.hlsl
        #define GROUP 8
        #include "kernel.hlsli"
        //- kernel.hlsli
        RWBuffer<uint> result;
        [numthreads(GROUP, 1, 1)] void main() { result[0] = 1; }
    """)
    assert files.invocation("fast.hlsl").arguments[2:] == ("-T", "cs_6_6", "-E", "main")


def test_the_guess_follows_the_text(project):
    files = project(f"//- a.hlsl\n{PIXEL}")
    files.open("a.hlsl")
    assert files.report("a.hlsl").commands[0].entry == "main"
    files.open("a.hlsl", "[numthreads(1, 1, 1)] void fill() {}")
    assert files.report("a.hlsl").commands[0].entry == "fill"
    assert files.report("a.hlsl").views[0].layout.certain


@pytest.mark.parametrize(
    ("name", "code", "targets"),
    [
        ("a.hlsl", "Texture2D t : register(t0);", ["d3d12"]),
        ("a.slang", "Texture2D t;", ["d3d12"]),
        ("a.hlsl", "[[vk::binding(0)]] Texture2D t;", ["vulkan"]),
        ("a.hlsl", "// [[vk::binding(0)]]\nTexture2D t;", ["d3d12"]),
        ("a.hlsl", "[[vk::binding(0)]] Texture2D t : register(t0);", ["d3d12", "vulkan"]),
        ("a.hlsl", "#ifdef __spirv__\n[[vk::binding(0)]]\n#endif\nTexture2D t;", ["d3d12"]),
        (
            "a.hlsl",
            "[[vk::binding(0)]] Texture2D t : register(t0); [[vk::push_constant]] Draw draw;",
            ["vulkan"],
        ),
        ("a.frag", "Texture2D t : register(t0);", ["vulkan"]),
        ("a.frag", GLSL, ["vulkan"]),
        ("a.frag", "#version 330\nuniform sampler2D t;\nvoid main() {}", ["opengl"]),
    ],
)
def test_the_targets_that_code_is_written_for(project, name, code, targets):
    assert project(f"//- {name}\n{code}").targets(name) == targets


def test_vulkan_is_shown_but_not_checked_until_something_asks_for_it(project):
    files = project("""
        //- a.hlsl
        Texture2D albedo : register(t0);
        cbuffer Fog : register(b0) { float4 fog; };
        float4 main(int3 at : AT) : SV_Target { return albedo.Load(at) * fog; }
    """)
    direct3d, vulkan = files.workspace.views(files.path("a.hlsl"))
    assert (direct3d.label, vulkan.label) == ("Direct3D 12", "Vulkan")
    assert slots(vulkan.layout) == {"albedo": "binding0", "Fog": "binding0"}
    assert files.findings("a.hlsl") == []

    files.workspace.set_settings(
        Settings(targets=(direct3d.command.invocation.target, vulkan.command.invocation.target))
    )
    (overlap,) = files.findings("a.hlsl")
    assert (overlap.rule, overlap.holds_for) == ("binding-overlap", ("Vulkan",))


def test_roots_are_found_for_imports_and_what_they_import(project):
    files = project("""
        //- source/passes/blur/blur.slang
        import scene.camera_rig;
        Texture2D own;
        //- source/engine/scene/camera-rig.slang
        #include "shared/units.slangh"
        Texture2D lens[LENSES];
        //- source/shared/units.slangh
        #define LENSES 3
    """)
    assert files.slots("source/passes/blur/blur.slang") == {"own": "t0", "lens": "t1[3]"}


def test_of_two_headers_the_nearer_is_taken_and_of_two_as_near_neither(project):
    files = project("""
        //- near/src/a.slang
        #include "slots.h"
        //- near/include/slots.h
        Texture2D nearer;
        //- far/include/slots.h
        Texture2D other;
        //- mid/src/b.slang
        #include "slots.h"
    """)
    assert files.slots("near/src/a.slang") == {"nearer": "t0"}
    assert not files.report("mid/src/b.slang").views[0].layout.certain


def test_a_missing_define_is_named(project):
    files = project("//- scene.slang\nTexture2D grids[GRID_COUNT];\nTexture2D sky;")
    sky = files.report("scene.slang").views[0].layout.bindings[-1]
    assert "GRID_COUNT" in sky.doubt.cause
    files.workspace.set_settings(Settings(defines=("GRID_COUNT=4",)))
    assert files.slots("scene.slang")["sky"] == "t4"


HEADER = """
    //- shaders/common/material.hlsli
    Texture2D albedo : register(SLOT);
    //- shaders/unrelated.hlsl
    float4 main() : SV_Target { return 0; }
    //- shaders/dead.hlsl
    #if 0
    #include "common/material.hlsli"
    #endif
    float4 main() : SV_Target { return 0; }
    //- shaders/forward.hlsl
    #define SLOT t3
    #include "Common\\Material.hlsli"
    float4 main() : SV_Target { return albedo.Load(0); }
    //- shaders/middle.hlsli
    #include "common/material.hlsli"
    //- shaders/shadow.hlsl
    #define SLOT t7
    #include "middle.hlsli"
    float4 main() : SV_Target { return albedo.Load(0); }
"""


def test_a_header_is_seen_through_a_shader_that_really_includes_it(project):
    files, header = project(HEADER), "shaders/common/material.hlsli"
    assert files.name(files.report(header).includer) == "shaders/forward.hlsl"
    assert files.slots(header) == {"albedo": "t3"}


def test_another_includer_can_be_chosen(project):
    files, header = project(HEADER), "shaders/common/material.hlsli"
    candidates = files.workspace.includers(files.path(header))
    assert [files.name(one)[8:] for one in candidates] == [
        "dead.hlsl",
        "forward.hlsl",
        "shadow.hlsl",
    ]
    files.workspace.choose(files.path(header), Choice(includer=candidates[-1]))
    assert files.slots(header) == {"albedo": "t7"}


def test_a_header_finds_another_includer_when_it_loses_its_own(project):
    files, header = project(HEADER), "shaders/common/material.hlsli"
    files.open(header)
    files.report(header)
    assert header in files.open("shaders/forward.hlsl", PIXEL)
    assert files.name(files.report(header).includer) == "shaders/shadow.hlsl"


def test_a_header_stands_alone_until_a_shader_includes_it(project):
    files = project(f"//- lone.hlsli\nTexture2D t : register(t2);\n//- a.hlsl\n{PIXEL}")
    files.open("lone.hlsli")
    assert files.report("lone.hlsli").includer is None
    assert files.slots("lone.hlsli")["t"].startswith("t2")
    assert files.open("a.hlsl", f'#include "lone.hlsli"\n{PIXEL}') == ["a.hlsl", "lone.hlsli"]
    assert files.workspace.review(files.path("lone.hlsli"))
    assert files.name(files.report("lone.hlsli").includer) == "a.hlsl"


def test_a_header_shared_with_cpp_is_a_shaders_if_one_includes_it(project):
    files = project("""
        //- interop.h
        #ifndef __cplusplus
        Texture2D shared_texture;
        #endif
        //- a.slang
        Texture2D first;
        #include "interop.h"
    """)
    assert files.slots("interop.h")["shared_texture"] == "t1"


def test_a_module_stands_alone_and_its_parts_do_not(project):
    files = project("""
        //- main.slang
        import lights;
        Texture2D own;
        [shader("compute")] void main() {}
        //- lights.slang
        module lights;
        __include spots;
        Texture2D sun;
        //- spots.slang
        implementing lights;
        Texture2D spot;
    """)
    assert files.slots("lights.slang") == {"sun": "t0", "spot": "t1"}
    assert files.name(files.report("spots.slang").includer) == "main.slang"


@pytest.mark.parametrize(
    "configuration",
    [
        '//- compile_commands.json\n[{"command": "slangc main.slang -target spirv -DN=2"}]',
        '//- bindlens.toml\nversion = 1\n[[shaders]]\nfiles = ["*.slang"]\n'
        'commands = ["slangc -target spirv -DN=2"]',
    ],
)
def test_a_module_is_seen_through_an_importer_whose_command_line_is_known(project, configuration):
    files = project("""
        //- main.slang
        import lights;
        Texture2D own;
        //- lights.slang
        Texture2D suns[N];
    """)
    files.write(configuration)
    assert files.slots("lights.slang") == {"own": "binding0", "suns": "binding1"}


def test_a_variant_has_the_defines_that_tell_it_from_the_others(project):
    made = project("""
        //- bindlens.toml
        version = 1
        [[shaders]]
        files = ["*.hlsl"]
        commands = ["dxc -T ps_6_0 -D SHARED -D FOG={0,1} {,-DWIDE}"]
        //- a.hlsl
        float4 main() : SV_Target { return 0; }
    """)
    assert [dict(command.variant_defines) for command in made.report("a.hlsl").commands] == [
        {"FOG": "0"},
        {"FOG": "0", "WIDE": "1"},
        {"FOG": "1"},
        {"FOG": "1", "WIDE": "1"},
    ]
