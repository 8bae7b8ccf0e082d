import json
from textwrap import dedent

import pytest

from bindlens import compilers

LIT = """
    //- lit.slang
    struct Fog { float density; float3 tint; };
    ConstantBuffer<Fog> fog;
    Texture2D albedo;
    [shader("fragment")] float4 paint(float2 uv : UV) : SV_Target
    { return albedo.Load(0) * fog.density; }
"""


def test_the_heading_names_a_switch_that_can_be_chosen(write, bindlens):
    members = "#if A\nfloat a;\n#endif\n#if B\nfloat b;\n#endif\nfloat c;"
    write(f"//- a.hlsl\ncbuffer C {{\n{members}\n}};\nfloat4 main() : SV_Target {{ return c; }}")
    assert '2 variants, such as --variant "A=1"' in bindlens("layout a.hlsl").out


def test_the_table_has_a_column_for_each_target(write, bindlens):
    write(LIT)
    assert bindlens("layout lit.slang --target d3d12 --target vulkan").out == dedent("""\
        lit.slang: paint (fragment)
        slangc, with guessed flags; checked for Direct3D 12 and Vulkan

          Resource  Type                 Direct3D 12    Vulkan
          fog       ConstantBuffer<Fog>  b0 (16 bytes)  set 0, binding 0 (uniform buffer, 28 bytes)
          albedo    Texture2D            t0             set 0, binding 1 (sampled image)

          Byte offset  Type    Direct3D 12  Vulkan
          fog          Fog     16 bytes     28 bytes
            density    float   0            0
            tint       float3  4            16

          Varying      Type                 Direct3D 12  Vulkan
          in uv        float2 : UV0         v0.xy        location 0
          out $Result  float4 : SV_TARGET0  o0.xyzw      location 0

    """)


def test_a_narrow_terminal_loses_the_targets_that_are_not_built(write, bindlens, monkeypatch):
    write(LIT)
    monkeypatch.setenv("COLUMNS", "160")
    assert "WebGPU" in bindlens("layout lit.slang").out
    monkeypatch.setenv("COLUMNS", "80")
    out = bindlens("layout lit.slang").out
    assert "  albedo    t0             set 0, binding 1 (sampled image)\n" in out
    assert "--target shows metal, webgpu" in out


def test_doubt_is_shown_with_its_cause(write, bindlens):
    write("//- a.slang\nTexture2D grids[COUNT];\nTexture2D sky;")
    out = bindlens("layout a.slang").out
    assert "or later" in out
    assert "`COUNT`, which is not defined  a.slang:1" in out
    assert "t4 " in bindlens("layout a.slang -D COUNT=4").out


def test_unused_resources_of_headers_are_shown_on_request(write, bindlens):
    write("""
        //- common.hlsli
        Texture2D spare : register(t9);
        //- a.hlsl
        #include "common.hlsli"
        Texture2D idle : register(t1);
        float4 main() : SV_Target { return 0; }
    """)
    out = bindlens("layout a.hlsl").out
    assert "t1 (unused)" in out
    assert "spare" not in out
    assert "t9 (unused)" in bindlens("layout a.hlsl --all").out


def test_a_command_line_gives_its_program(write, bindlens):
    write(LIT)
    (program,) = bindlens("layout --format json -- slangc lit.slang -target spirv").json["programs"]
    assert (program["certain"], program["guessed"], program["target"]) == (True, False, "vulkan")
    albedo = {"name": "albedo", "kind": "binding", "space": 0, "index": 1, "count": 1}
    assert albedo.items() <= program["bindings"][1].items()
    assert {"name": "fog.tint", "offset": 16, "size": 12}.items() <= program["offsets"][1].items()
    assert [(one["direction"], one["index"]) for one in program["locations"]] == [
        ("input", 0),
        ("output", 0),
    ]


def test_every_entry_of_a_database_has_its_program(write, bindlens, monkeypatch, caplog):
    def faulty(invocation, front_end, analyse=compilers.analyse):
        assert invocation.target != "metal"
        return analyse(invocation, front_end)

    monkeypatch.setattr(compilers, "analyse", faulty)
    lines = ["slangc gone.slang", "dxc -T", "clang a.c", "slangc lit.slang -target metal"]
    entries = [{"command": line} for line in (*lines, "slangc lit.slang -target spirv")]
    write(f"{LIT}    //- db.json\n    {json.dumps([7, *entries])}")
    run = bindlens("layout --compile-commands db.json --format json")
    assert [program["certain"] for program in run.json["programs"]] == [False] * 5 + [True]
    assert run.json["programs"][4]["diagnostics"][0]["rule"] == "internal-error"
    assert "db.json:1: `-T` needs a value" in run.err
    assert "AssertionError" in caplog.text


def test_variants_and_includers(write, bindlens):
    write("""
        //- bindlens.toml
        version = 1
        [[shaders]]
        files = ["*.slang"]
        commands = ["slangc -target hlsl -D N={2,5}"]
        //- last.slangh
        Texture2D last;
        //- a.slang
        #include "last.slangh"
        //- b.slang
        Texture2D first[N];
        #include "last.slangh"
    """)
    programs = bindlens("layout b.slang --format json").json["programs"]
    assert [(p["variant"], p["bindings"][1]["index"]) for p in programs] == [("N=2", 2), ("N=5", 5)]
    out = bindlens("layout last.slangh --includer b.slang --variant N=5").out
    assert out.startswith("last.slangh through b.slang\n")
    assert "t5\n" in out
    assert 'it has "N=2", "N=5"' in bindlens("layout b.slang --variant N=3").err
    assert "does not include" in bindlens("layout b.slang --includer a.slang").err


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("layout gone.hlsl", "`gone.hlsl` was not found"),
        ("layout notes.txt", "is not a shader"),
        ("layout -- cgc lit.slang", "`cgc` is not slangc"),
        ("check --", "the command line is empty"),
        ("check -- dxc -T ps_6_0 gone.slang", "`gone.slang` was not found"),
        ("check lit.slang -- slangc lit.slang", "not several"),
        ("check -D A -- slangc lit.slang", "put them in it"),
        ("check --compile-commands gone.json", "cannot be read"),
        ("check --compile-commands notes.txt", "notes.txt:1: this is not a JSON list"),
    ],
)
def test_what_cannot_run_says_why(write, bindlens, line, message):
    write(f"{LIT}    //- notes.txt\n    hello")
    run = bindlens(line)
    assert (run.status, run.out) == (2, "")
    assert message in run.err


def test_a_target_that_is_only_shown_has_the_resources_of_headers(write, bindlens):
    write(
        '//- a.hlsl\n#include "h.hlsli"\nfloat4 main() : SV_Target { return sky.Load(0); }\n'
        "//- h.hlsli\nTexture2D sky;"
    )
    assert "texture(0)" in bindlens("layout a.hlsl --target metal").out


def test_a_command_line_has_no_variant_to_choose(write, bindlens):
    write("//- a.hlsl\nTexture2D t;")
    assert bindlens("layout --variant A=1 -- dxc -T ps_6_0 a.hlsl").status == 2


def test_a_target_that_is_not_built_has_the_chosen_variant(write, bindlens):
    write("""
        //- bindlens.toml
        version = 1
        [[shaders]]
        files = ["*.slang"]
        commands = ["slangc -target spirv -D N={1,5}"]
        //- a.slang
        Texture2D maps[N];
        Texture2D sky;
    """)
    out = bindlens("layout a.slang --target metal --variant N=5").out
    assert '--variant "N=5"' in out and "texture(5)" in out


def test_a_block_that_is_one_runtime_array_shows_its_stride(bindlens, write):
    write("""
        //- a.comp
        #version 450
        layout(binding = 0) buffer Palette { vec3 colors[]; };
        void main() { colors[0] = vec3(1); }
    """)
    out = bindlens("layout a.comp").out
    assert "(storage buffer, stride 16)" in out and "0 bytes" not in out
