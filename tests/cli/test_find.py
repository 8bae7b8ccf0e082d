import pytest

MAIN = "float4 main(int3 at : AT) : SV_Target { return %s.Load(at); }\n"
PROJECT = f"""
//- common.hlsli
Texture2D albedo : register(t0);
SamplerState texture0 : register(s1);
//- lit.hlsl
#include "common.hlsli"
Texture2D layers[4] : register(t5, space2);
#ifdef FOG
Texture2D fog : register(t2);
#endif
{MAIN % "albedo"}
//- passes/sky.hlsl
#include "../common.hlsli"
Texture2D stars[] : register(t4);
{MAIN % "albedo"}
//- blit.frag
#version 450
layout(set = 1, binding = 3) uniform sampler2D albedoMap;
void main() {{}}
"""


@pytest.mark.parametrize(
    ("words", "names"),
    [
        ("t7 space2", ["layers"]),
        ("t7", ["stars", "layers"]),
        ("T7, SPACE0", ["stars"]),
        ("register(t0)", ["albedo"]),
        ("space2", ["layers"]),
        ("set 1 binding 3", ["albedoMap"]),
        ("set=1, binding=3", ["albedoMap"]),
        ("set 2", []),
        ("ALBEDO", ["albedo", "albedoMap"]),
        ("albedo t0", ["albedo"]),
        ("texture0", ["texture0"]),
        ("t2", ["fog"]),
        ("t1-t4 space0", ["fog", "stars"]),
        ("t8 and up", ["stars", "layers"]),
        ("set 1, bindings 2-3", ["albedoMap"]),
        ("[[vk::binding(3, 1)]]", ["albedoMap"]),
        ("t7 passes", ["stars"]),
        ("t7 --target d3d12 lit.hlsl", ["layers"]),
        ("binding 2 --target vulkan", ["fog"]),
    ],
)
def test_who_has_it(write, bindlens, words, names):
    write(PROJECT)
    run = bindlens(f"find --format json {words}")
    assert [one["name"] for one in run.json["resources"]] == names
    assert run.status == (0 if names else 1)


def test_text_says_where_and_when(write, bindlens):
    write(PROJECT)
    lines = bindlens("find space0").out.replace("\\", "/").splitlines()
    assert [" ".join(line.split()) for line in lines] == [
        "Direct3D 12",
        "s1 SamplerState texture0 common.hlsli:2:14 in lit.hlsl, passes/sky.hlsl",
        "t0 Texture2D albedo common.hlsli:1:11 in lit.hlsl, passes/sky.hlsl",
        "t2 Texture2D fog lit.hlsl:4:11 with FOG=1",
        "t4 and up Texture2D[] stars passes/sky.hlsl:2:11",
    ]


@pytest.mark.parametrize(
    ("words", "slots"),
    [
        ("t space0", ["t1", "t3"]),
        ("t lit.hlsl", ["t1", "t3 and up", "t0-t4, space2", "t9 and up, space2"]),
        ("s space7", ["s0 and up, space7"]),
        ("set 1", ["set 1, bindings 0-2", "set 1, bindings 4 and up"]),
        ("t2 space0", []),
    ],
)
def test_what_is_free(write, bindlens, words, slots):
    write(PROJECT)
    run = bindlens(f"find --format json --free {words}")
    assert [one["slot"] for one in run.json["free"]] == slots
    assert run.status == (0 if slots else 1)


def test_free_slots_as_text(write, bindlens):
    write(PROJECT)
    assert bindlens("find --free").out.splitlines() == [
        "Direct3D 12",
        "  b0 and up",
        "  s0, s2 and up",
        "  t1, t3",
        "  u0 and up",
        "  space2: t0-t4, t9 and up",
        "Vulkan",
        "  set 0: bindings 0 and up",
        "  set 1: bindings 0-2, bindings 4 and up",
    ]


def test_the_slots_of_opengl_and_direct3d_11(write, bindlens):
    write(f"""
        //- a.vert
        #version 430
        uniform float loose;
        layout(binding = 1) uniform sampler2D height;
        layout(binding = 1) uniform Camera {{ mat4 view; }} camera;
        void main() {{ gl_Position = loose * camera.view * texture(height, vec2(0)); }}
        //- b.hlsl: fxc /T ps_5_0
        Texture2D a : register(t0);
        {MAIN % "a"}
    """)

    def slots(words):
        record = bindlens(f"find --format json {words}").json
        return [one["slot"] for one in record.get("free", record["resources"])]

    assert slots("binding 1") == ["texture unit 1", "uniform block binding 1"]
    assert slots("uniform block binding 1") == ["uniform block binding 1"]
    assert slots("--free texture units") == ["texture unit 0", "texture units 2-79"]
    assert slots("--free space2 --target d3d11") == []


def test_a_shader_that_lacks_the_target_is_named(write, bindlens):
    write(PROJECT)
    record = bindlens("find --free --target d3d12 --format json").json
    assert [one["file"] for one in record["skipped"]] == ["blit.frag"]


def test_what_was_not_read_is_named(write, bindlens, tmp_path):
    write(PROJECT.replace("#ifdef FOG", '#include "gone.hlsli"\n#ifdef FOG'))
    (tmp_path / "wide.hlsl").write_text("Texture2D wide : register(t1);", "utf-16")
    assert "gone.hlsli" in bindlens("find --free").err
    record = bindlens("find --free --format json").json
    assert {one["file"] for one in record["unsure"] + record["skipped"]} == {
        "lit.hlsl",
        "wide.hlsl",
    }


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("", "say what to find"),
        ("--free albedo", "--free takes slots"),
        ("t0 no/such", "not found"),
        ("t0 misspelt.hlsl", "not found"),
        ("lit.hlsl", "say what to find"),
        ("t0 t2", "give one slot"),
    ],
)
def test_mistakes(write, bindlens, words, cause):
    write(PROJECT)
    run = bindlens(f"find {words}")
    assert (run.status, run.out) == (2, "")
    assert cause in run.err


def test_a_broken_configuration_is_no_answer(write, bindlens):
    write(PROJECT + "//- bindlens.toml\nversion = 1\n[[shaders\n")
    assert bindlens("find t0").status == 2


def test_check_suggests_a_slot_that_is_free_in_every_includer(write, bindlens):
    both = "Texture2D albedo : register(t1);\nTexture2D twin : register(t1);"
    write(
        PROJECT.replace("Texture2D albedo : register(t0);", both).replace(
            "return", "return twin[0] *"
        )
    )
    (finding,) = bindlens("check --format json passes/sky.hlsl").json["findings"]
    assert [fix["title"] for fix in finding["fixes"]] == ["Move `twin` to t3"]


@pytest.mark.parametrize("command", ["check", "layout"])
def test_the_fix_of_an_info_picks_a_slot_that_no_switch_takes(write, bindlens, command):
    write(f"""
//- lit.hlsl
Texture2D albedo : register(t0);
Texture2D spare : register(t0);
#ifdef FOG
Texture2D fog : register(t1);
#endif
{MAIN % "albedo"}""")
    shown = bindlens(f"{command} lit.hlsl").out
    assert "info[binding-overlap]" in shown
    assert "fix: Move `spare` to t2" in shown
