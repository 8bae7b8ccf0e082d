"""Which host struct is paired with which buffer."""

import pytest

from host_cases import LAMP, NAMES, RULE, TIGHT, glsl, host, pairs, warnings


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


def test_members_that_another_host_file_sets_by_name(project):
    setter = host(NAMES + 'void f() { set("color"); set("range"); }')
    assert pairs(project(LAMP + setter + host(TIGHT + 'auto title = "lamp";', "draw.h"))) == set()


def test_a_name_means_the_nearest_shader(project):
    other = LAMP.replace("//- ", "//- two/")
    files = project(LAMP.replace("//- ", "//- one/") + other + host(TIGHT + NAMES, "one/a.cpp"))
    assert warnings(files, "one/lamp.frag")
    assert pairs(files, "two/lamp.frag") == set()


@pytest.mark.parametrize("name", ["types.h", "D3D12Renderer.h"])
def test_a_struct_in_a_header_of_the_file_that_names_the_shader(project, name):
    files = project(LAMP + host(f'#include "{name}"\n        {NAMES}') + host(TIGHT, name))
    assert [files.name(one.location.path) for one in files.findings("lamp.frag")] == [name]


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


POINTS = """
        //- x.hlsl
        StructuredBuffer<float4> pts;
        cbuffer Fog { float near, far; };
        #ifdef RAIN
        cbuffer Rain { float amount; };
        #endif
        float4 main() : SV_Target { return pts[0] * far; }
"""


@pytest.mark.parametrize(
    ("named", "why"),
    [
        ("x.hlsl:pts", "`pts` holds `float4`, which has no members"),
        ("x.hlsl:Fgo", "no buffer, and no struct in one, is named `Fgo`"),
        ("x.hlsl", "it has too few of any buffer's member names; name the buffer in its comment"),
        ("y.hlsl:Fog", "no shader has the name that its comment gives, or several have"),
        ("x.hlsl:Fog", None),
        ("x.hlsl:Rain", None),
    ],
)
def test_a_comment_that_makes_no_pair(project, named, why):
    files = project(
        POINTS + host(f"// bindlens: pair[{named}]\n        struct P {{ float x, y; }};")
    )
    assert warnings(files, "x.hlsl") == ([f"`P` is not paired: {why}"] if why else [])
    if named.startswith("x"):
        assert warnings(files, "draw.cpp") == warnings(files, "x.hlsl")


@pytest.mark.parametrize(
    ("struct", "buffer", "message"),
    [
        ("P", "pts", "`P` is not paired: `pts` holds `float4`, which has no members"),
        ("Q", "Fog", "`Q` is not paired: no such struct is defined in that file"),
    ],
)
def test_a_configured_pair_that_cannot_be_made(project, struct, buffer, message):
    pair = ["[[host.pairs]]", f'struct = "draw.cpp:{struct}"', f'buffer = "x.hlsl:{buffer}"']
    files = project(POINTS + host("struct P { float x, y; };") + configured(pair))
    found = [(files.name(one.location.path), one.message) for one in files.findings("x.hlsl")]
    assert found == [("bindlens.toml", message)]


def test_a_comment_may_mean_stages_of_which_only_one_has_the_buffer(project):
    vertex = LAMP.replace("lamp.frag", "lamp.vert").replace("Lamp", "Pose")
    files = project(LAMP + vertex + host(f"// bindlens: pair[lamp:Lamp]\n        {TIGHT}"))
    assert pairs(files) == {("Lamp", "lamp", "comment")}
    assert files.findings("lamp.vert", RULE) == []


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


def in_folders(*folders):
    return "".join(LAMP.replace("//- ", f"//- shaders/{folder}/") for folder in folders)


@pytest.mark.parametrize(
    ("code", "name", "meant"),
    [
        ('load("day", "lamp.frag.spv");', "src/night/draw.cpp", ["day/glsl", "day/hlsl"]),
        ('load("lamp.frag.spv");', "src/night/draw.cpp", ["night"]),
        ('load("lamp.frag.spv");', "src/night.cpp", ["night"]),
        ('load("lamp.frag.spv");', "src/draw.cpp", []),
    ],
)
def test_of_equally_near_shaders_the_host_must_tell_one(project, code, name, meant):
    folders = ["day/glsl", "day/hlsl", "night"]
    files = project(in_folders(*folders) + host(f"{TIGHT} auto p = {code}", name))
    assert [one for one in folders if pairs(files, f"shaders/{one}/lamp.frag")] == meant


def test_main_is_an_entry_point_and_no_shader(project):
    files = project(LAMP.replace("lamp.frag", "main.frag") + host(TIGHT + 'auto p = "main";'))
    assert pairs(files, "main.frag") == set()


def test_the_default_name_of_glslangs_output(project):
    files = project(LAMP.replace("lamp.frag", "shader.frag") + host(TIGHT + 'auto p = "frag.spv";'))
    assert warnings(files, "shader.frag")


@pytest.mark.parametrize("members", ["position, color", "width, height"])
@pytest.mark.parametrize(("name", "is_paired"), [("Vertex", False), ("GpuLamp", True)])
def test_commonplace_names_are_no_evidence_alone(project, members, name, is_paired):
    shader = glsl(f"vec3 {members};", "1")
    files = project(shader + host(f"struct {name} {{ glm::vec3 {members}; }};{NAMES}"))
    assert bool(pairs(files)) == is_paired


RUST = "#[repr(C)] pub struct Lamp { cone: [f32; 2], color: [f32; 3], range: f32 }"
RUST_NAMES = 'const PATH: &str = "lamp.frag";'


@pytest.mark.parametrize(("path", "is_paired"), [("Kind", False), ("gpu_types", True)])
def test_rust_sees_another_crate_only_by_its_name(project, path, is_paired):
    user = host(f"use {path}::Lamp; {RUST_NAMES}", "app/src/main.rs")
    assert bool(pairs(project(LAMP + user + host(RUST, "gpu-types/src/lib.rs")))) == is_paired


def test_a_struct_without_a_layout_is_no_rival(project):
    rival = RUST.replace("#[repr(C)]", "").replace("Lamp", "Settings")
    assert warnings(project(LAMP + host(RUST + rival + RUST_NAMES, "main.rs")))


@pytest.mark.parametrize(("rival", "paired"), [("Material", "Lamp"), ("GpuLamp", "GpuLamp")])
def test_a_rival_with_a_name_fewer_must_be_named_alike(project, rival, paired):
    other = f"struct {rival} {{ glm::vec2 cone; alignas(16) glm::vec3 color; float gloss; }};"
    assert pairs(project(LAMP + host(TIGHT + other + NAMES))) == {(paired, "lamp", "names")}


UNITY = """
    //- Shaders/Flock.compute
    #pragma kernel Steer
    #include "Boid.hlsl"
    [numthreads(1, 1, 1)] void Steer(uint i : SV_DispatchThreadID) { _Boids[i].speed += 1; }
    //- Shaders/Boid.hlsl
    struct Boid { float3 heading; float speed; float age; };
    RWStructuredBuffer<Boid> _Boids;
    //- Scripts/Birds.cs
    using UnityEngine;
    struct Boid { public Vector4 heading; public float speed; public float age; }
    class Birds { void Run() { shader.SetBuffer(shader.FindKernel("Steer"), "_Boids", boids); } }
"""


def test_a_unity_script_names_a_kernel_and_a_buffer(project):
    files = project(UNITY)
    (message,) = warnings(files, "Shaders/Flock.compute")
    assert message.startswith("`speed` is at byte 16 in `Boid`, but at byte 12")
    assert warnings(files, "Scripts/Birds.cs") == [message]


def test_a_unity_pair_follows_edits_of_the_shader(project):
    files = project(UNITY.replace("kernel Steer", "kernel Other"))
    assert warnings(files, "Scripts/Birds.cs") == []
    files.write(UNITY)
    files.workspace.poll()
    assert warnings(files, "Scripts/Birds.cs")


@pytest.mark.parametrize("name", ['"Steer"', '"_Boids"'])
def test_one_such_name_is_too_little(project, name):
    assert pairs(project(UNITY.replace(name, '"Other"')), "Shaders/Flock.compute") == set()


@pytest.mark.parametrize("header", ["lamp", "all"])
def test_shared_headers_that_are_named_as_shaders(project, header):
    text = """
        //- common/types.hlsli
        #ifdef __cplusplus
        using float2 = float[2]; using float3 = float[3];
        #endif
        //- shaders/lamp.hlsli
        #include "common/types.hlsli"
        struct Lamp { float2 cone; float3 color; };
        //- shaders/lamp.hlsl
        #include "lamp.hlsli"
        ConstantBuffer<Lamp> lamp : register(b0);
        float4 main() : SV_Target { return float4(lamp.color, 1); }
        //- draw.cpp
        #include "shaders/HEADER.hlsli"
        //- shaders/all.hlsli
        #include "lamp.hlsli"
    """
    files = project(text.replace("HEADER", header))
    assert warnings(files, "shaders/lamp.hlsl")[0].startswith("`color` is at byte 8")


def test_lines_that_end_in_a_carriage_return(project):
    files = project(LAMP + host(""))
    files.open("draw.cpp", f"// A lamp\r{TIGHT}\r{NAMES}\r")
    assert warnings(files)


def test_a_struct_that_is_not_closed_is_counted(project):
    files = project(LAMP + host(NAMES + TIGHT.removesuffix("};")))
    unread = files.report("lamp.frag", complete=True).unread_hosts
    assert list(unread.values()) == ["has a struct that is not closed"]
