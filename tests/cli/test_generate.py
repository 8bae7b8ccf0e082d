"""`bindlens generate`: what it selects, and what it does to files."""

import os
import re
from pathlib import Path

import pytest

from generate.samples import random_buffers
from systems import needs_links

SKY = """
    //- shaders/sky.frag
    #version 450
    #extension GL_GOOGLE_include_directive : require
    #include "common dir/fog.glsl"
    layout(set = 1, binding = 2) uniform Sky { Fog fog; mat3 turn; float weights[3]; bool lit; } sky;
    layout(location = 0) out vec4 color;
    void main() { color = vec4(sky.fog.color * sky.turn, sky.lit ? sky.weights[2] : sky.fog.depth); }
    //- shaders/common dir/fog.glsl
    struct Fog { float depth; vec3 color; };
    //- shaders/sky.vert
    #version 450
    layout(set = 0, binding = 0) uniform Camera { mat4 view; };
    void main() { gl_Position = view[0]; }
"""
SWITCHED = """
    //- a.hlsl
    cbuffer C : register(b0) { float4 tint;
    #ifdef FOG
        float4 fog;
    #endif
    }
    float4 main() : SV_Target { return tint; }
"""


def scopes(text):
    return re.findall(r"^namespace (\w+) \{\ninline", text, re.M)


def test_the_output_depends_on_no_path_or_order(bindlens, write, monkeypatch, tmp_path):
    write(SKY)
    first = bindlens("generate --language rust shaders/sky.vert shaders/sky.frag")
    monkeypatch.chdir("shaders")
    assert first == bindlens("generate --language rust .")
    assert first.status == 0 and tmp_path.name not in first.out


def test_namesakes_are_not_told_apart_by_the_checkouts_name(bindlens, write):
    shader = "#version 450\nlayout(binding = 0) uniform sampler2D map;\nvoid main() {}\n"
    write(f"//- a.frag\n{shader}//- old/a.frag\n{shader}")
    assert scopes(bindlens("generate --language cpp -o - .").out) == ["a_frag", "old_a_frag"]


def test_the_order_of_targets_means_nothing(bindlens, write):
    write(SWITCHED)
    line = "generate --language cpp --variant default a.hlsl --target {} --target {}"
    first = bindlens(line.format("vulkan", "d3d12"))
    assert first.status == 0 and first == bindlens(line.format("d3d12", "vulkan"))


def test_a_file_is_written_only_when_it_changes(bindlens, write):
    write(SKY)
    assert bindlens("generate -o out/gpu.ts --check shaders").status == 1
    assert not os.path.exists("out")
    assert "wrote" in bindlens("generate -o out/gpu.ts shaders").err
    os.utime("out/gpu.ts", (0, 0))
    assert bindlens("generate -o out/gpu.ts shaders") == (0, "", "")
    assert (os.path.getmtime("out/gpu.ts"), os.listdir("out")) == (0, ["gpu.ts"])


def test_a_checkouts_line_ends_are_kept(bindlens, write):
    write(SKY)
    bindlens("generate -o gpu.cs shaders")
    path = Path("gpu.cs")
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    assert bindlens("generate -o gpu.cs --check shaders").status == 0
    write(SKY.replace("binding = 2", "binding = 3"))
    assert bindlens("generate -o gpu.cs shaders").status == 0
    assert b"sky_binding = 3;\r\n" in path.read_bytes()


def test_shaders_as_people_save_them(bindlens, write):
    write(SKY)
    clean = bindlens("generate --language cpp shaders")
    for path in Path("shaders").rglob("*.*"):
        text = path.read_text().replace(" ", "\t", 1) + "// é\n"
        path.write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))
    assert bindlens("generate --language cpp shaders") == clean


@pytest.mark.parametrize("more", ["-o mine.h", "-o mine.h --check", "-o gpu.h --depfile mine.h"])
@pytest.mark.parametrize(
    "content", [b"", b"// mine\n", "// mine".encode("utf-16"), b"a: b\n\tcc b\n"]
)
def test_a_file_of_someones_own_is_left(bindlens, write, more, content):
    write(SKY)
    Path("mine.h").write_bytes(content)
    run = bindlens(f"generate {more} shaders")
    assert run.status == 2 and "did not generate `mine.h`" in run.err
    assert Path("mine.h").read_bytes() == content and not os.path.exists("gpu.h")


def test_a_failed_write_keeps_the_old_file(bindlens, write, monkeypatch):
    write(SKY)
    bindlens("generate -o out/gpu.h shaders")
    before = Path("out/gpu.h").read_bytes()

    def refuse(*_):
        raise PermissionError(13, "Permission denied")

    monkeypatch.setattr(os, "replace", refuse)
    assert "cannot be written" in bindlens("generate -o out/gpu.h shaders/sky.vert").err
    assert (Path("out/gpu.h").read_bytes(), os.listdir("out")) == (before, ["gpu.h"])


@needs_links
def test_a_link_stays_a_link(bindlens, write):
    write(SKY)
    os.symlink("real.h", "gpu.h")
    assert bindlens("generate -o gpu.h shaders").status == 0
    assert os.path.islink("gpu.h") and "struct Sky" in Path("real.h").read_text()


def test_the_dependency_file_names_includes_and_configuration(bindlens, write, tmp_path):
    write(SKY + "    //- bindlens.toml\n    version = 1")
    for _ in range(2):
        assert bindlens("generate -o gpu.h --depfile gpu.d shaders/sky.frag").status == 0
    assert Path("gpu.d").read_text().replace(f"{tmp_path.as_posix()}/", "").splitlines() == [
        "gpu.h: \\",
        "  bindlens.toml \\",
        "  shaders/common\\ dir/fog.glsl \\",
        "  shaders/sky.frag",
    ]


def test_a_switch_that_changes_a_struct_must_be_settled(bindlens, write):
    write(SWITCHED)
    unsure = bindlens("generate --language cpp a.hlsl")
    assert (unsure.status, unsure.out) == (2, "")
    assert "a.hlsl: " in unsure.err and "FOG" in unsure.err and "--variant default" in unsure.err
    for settled, size in {
        "a.hlsl --variant default": 16,
        "a.hlsl --variant FOG=1": 32,
        "a.hlsl -D FOG": 32,
        "-- dxc -T ps_6_0 a.hlsl": 16,
    }.items():
        assert f"sizeof(C) == {size}" in bindlens(f"generate --language cpp {settled}").out
    assert "no shader has" in bindlens("generate --language cpp a.hlsl --variant MIST=1").err
    assert '"FOG=1"' in bindlens("generate --language cpp a.hlsl --variant FOG").err


def test_a_switch_that_adds_a_resource_unsettles_only_the_pipeline(bindlens, write):
    write("""
        //- a.frag
        #version 450
        #ifdef FOG
        layout(set = 0, binding = 0) uniform sampler2D fog;
        #endif
        layout(set = 0, binding = 1) uniform sampler2D albedo;
        void main() {}
    """)
    assert bindlens("generate --language cpp a.frag").status == 0
    assert "FOG" in bindlens("generate --language cpp a.frag --pipeline-layouts").err


def test_each_target_and_variant_that_differs_is_written(bindlens, write):
    write("""
        //- bindlens.toml
        version = 1
        [[shaders]]
        files = ["*.hlsl"]
        commands = ["dxc -T ps_6_0 -DN={1,2}", "dxc -T ps_6_0 -spirv -DN={1,2}"]
        //- a.hlsl
        Texture2D maps[N], after;
        cbuffer C { float w[N]; }
        float4 main() : SV_Target { return maps[N - 1].Load(0) + after.Load(0) + w[0]; }
    """)
    every = bindlens("generate --language cpp a.hlsl").out
    assert scopes(every) == ["a_hlsl_d3d12_N_1", "a_hlsl_d3d12_N_2", "a_hlsl_vulkan"]
    assert re.findall(r"^struct (\w+)", every, re.M) == ["C_N_1", "C_N_2"]
    one = bindlens("generate --language cpp a.hlsl --target d3d12 --variant N=2").out
    assert scopes(one) == ["a_hlsl"] and "after_register = 2;" in one


def test_a_header_gives_only_what_it_declares(bindlens, write):
    write("""
        //- frame.hlsli
        cbuffer Frame : register(b1) { float time; }
        //- a.hlsl
        #include "frame.hlsli"
        cbuffer Own : register(b0) { float own[TAPS]; }
        float main() : SV_Target { return time + own[0]; }
    """)
    out = bindlens("generate --language cpp frame.hlsli").out
    assert scopes(out) == ["frame_hlsli"] and "Frame_register = 1;" in out and "Own" not in out


def test_a_header_gives_its_structs_that_lie_in_an_includers_buffer(bindlens, write):
    write(SKY)
    out = bindlens("generate --language cpp", "shaders/common dir/fog.glsl").out
    assert re.findall(r"^struct (\w+)", out, re.M) == ["Fog"]
    assert "offsetof(Fog, color) == 16" in out
    both = bindlens("generate --language cpp shaders/sky.frag", "shaders/common dir/fog.glsl").out
    assert re.findall(r"^struct (\w+)", both, re.M) == ["Fog", "Sky"]


def test_pipelines_are_declared_or_found_by_name(bindlens, write):
    write(SKY)
    for name in ("blur.frag", "sea.frag", "sea.vert", "sum.x.comp", "sum.y.comp"):
        Path("shaders", name).write_text("#version 450\nvoid main() {}")
    line = "generate --language cpp --pipeline-layouts --target vulkan"

    def pipelines(paths):
        return re.findall(
            r"// (.*), Vulkan\nnamespace (\w+)_pipeline", bindlens(f"{line} {paths}").out
        )

    assert pipelines("shaders/sky.vert shaders/blur.frag") == [
        ("blur.frag:main + sky.vert:main", "blur")
    ]
    Path("bindlens.toml").write_text(
        'version = 1\n[[pipelines]]\nname = "post"\nstages = ["shaders/sea.vert", "shaders/blur.frag"]'
    )
    assert pipelines("shaders") == [
        ("sea.vert:main + blur.frag:main", "post"),
        ("sea.frag:main + sea.vert:main", "sea"),
        ("sky.frag:main + sky.vert:main", "sky"),
        ("sum.x.comp:main", "sum_x_comp"),
        ("sum.y.comp:main", "sum_y_comp"),
    ]
    assert "`post` needs `shaders/sea.vert`" in bindlens(f"{line} shaders/blur.frag").err


def test_a_pipeline_that_is_not_whole_says_so(bindlens, write):
    write(SKY)
    Path("shaders/sky.low.frag").write_text("#version 450\nvoid main() {}")
    out = bindlens("generate --language cpp --pipeline-layouts --target vulkan shaders").out
    assert re.findall(r"// (.*)\nnamespace \w+_pipeline", out) == [
        "sky.frag:main + sky.vert:main, Vulkan",
        "sky.low.frag:main, Vulkan, without its vertex stage",
    ]


def test_no_root_signature_is_written_for_what_unity_binds(bindlens, write):
    write("""
        //- a.compute
        #pragma kernel Fill
        RWStructuredBuffer<float> values;
        [numthreads(1, 1, 1)] void Fill() { values[0] = 1; }
    """)
    run = bindlens("generate --language csharp --pipeline-layouts --target d3d12 a.compute")
    assert run.status == 2 and "`values` has no slot" in run.err


PROJECT = """
    //- bindlens.toml
    version = 1
    [host.cpp]
    library = "glm"
    types = { float3 = "my::Vec3" }
    includes = ["my/math.h"]
    [host.rust]
    derives = ["bytemuck::Pod"]
    [[generate]]
    output = "src/gpu.hpp"
    files = ["shaders/"]
    namespace = "gpu"
    pipeline-layouts = true
    [[generate]]
    output = "src/sky.rs"
    files = ["*.frag"]
"""


def test_a_bare_command_writes_the_projects_outputs(bindlens, write, monkeypatch):
    write(SKY + PROJECT)
    monkeypatch.chdir("shaders")
    assert bindlens("generate --check").err.count("is stale") == 2
    assert bindlens("generate").status == bindlens("generate --check").status == 0
    cpp, rust = (Path("../src", name).read_text() for name in ("gpu.hpp", "sky.rs"))
    for text in ('#include "my/math.h"', "my::Vec3 color;", "glm::mat4x4 view;", "sky_pipeline"):
        assert text in cpp
    assert "Debug, bytemuck::Pod)]" in rust and "Camera" not in rust


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"*.frag"', '"*.geom"', "no shader fits"),
        ("sky.rs", "sky.txt", "`language` is needed"),
        ("sky.rs", "gpu.hpp", "an earlier entry"),
        ('"glm"', '"gml"', "is no library"),
        ("float3 =", "vec3 =", "a type such as `float3`"),
        ("my::Vec3", "int; int", "not the name of a type"),
        ("my/math.h", 'a\\"b', "not the name of a header"),
        ("weights[3]", "weights[TAPS]", "`TAPS`"),
    ],
)
def test_nothing_is_written_if_any_output_fails(bindlens, write, old, new, message):
    write((SKY + PROJECT).replace(old, new))
    run = bindlens("generate")
    assert run.status == 2 and message in run.err and not os.path.exists("src")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("", "add `[[generate]]`"),
        ("shaders", "--language"),
        ("shaders --language cpp --check", "name it with -o"),
        ("shaders -o a.h --depfile a.h", "both the output and the dependency file"),
        ("shaders --language cpp -o shaders", "is not a file"),
        ("a.wgsl --language cpp --target d3d11", "cannot be compiled for Direct3D 11"),
    ],
)
def test_mistakes_in_the_command(bindlens, write, line, message):
    write(SKY + "    //- a.wgsl\n    @compute @workgroup_size(1) fn main() {}")
    run = bindlens(f"generate {line}")
    assert run.status == 2 and message in run.err


HOSTS = {
    "gpu.hpp": ("main.cpp", '#include "gpu.hpp"\nconst char* name = "NAME";'),
    "gpu.rs": ("main.rs", 'mod gpu;\nconst NAME: &str = "NAME";\nfn f(_: gpu::STRUCT) {}'),
    "gpu.cs": ("Main.cs", 'class Main { string name = "NAME"; STRUCT value; }'),
}


def host_findings(bindlens, output, shader, struct, *arguments):
    name, text = HOSTS[output]
    Path(name).write_text(text.replace("NAME", shader).replace("STRUCT", struct))
    findings = bindlens("check --all --format json", *arguments).json["findings"]
    return [one["message"] for one in findings if one["rule"] == "host-mismatch"]


@pytest.mark.parametrize("output", HOSTS)
def test_generated_code_mismatches_only_once_it_is_stale(bindlens, write, output):
    write(SKY)
    assert bindlens(f"generate -o {output} shaders").status == 0
    assert host_findings(bindlens, output, "sky.frag", "Sky") == []
    write(SKY.replace("weights[3]", "weights[4]"))
    assert host_findings(bindlens, output, "sky.frag", "Sky")


@pytest.mark.parametrize("output", HOSTS)
def test_the_head_of_a_runtime_array_has_no_mismatch(bindlens, write, output):
    write("""
        //- a.comp
        #version 450
        layout(set = 0, binding = 0) buffer Points { uint n; float low; float high; vec3 points[]; };
        void main() { points[n] = vec3(low + high); }
    """)
    assert bindlens(f"generate -o {output} a.comp").status == 0
    assert host_findings(bindlens, output, "a.comp", "Points") == []
    assert bindlens("layout --format json a.comp").json["programs"][0]["hostPairs"]


@pytest.mark.parametrize("output", HOSTS)
def test_random_buffers_have_no_mismatch(bindlens, output):
    paired, programs = 0, random_buffers(25)
    for command, text in programs:
        Path("a.hlsl").write_text(text)
        arguments = ["--", *command.split()]
        if bindlens(f"generate -o {output}", *arguments).status == 0:
            struct = re.findall(
                r"^(?:pub |public )?struct (\w+)(?: \{)?$", Path(output).read_text(), re.M
            )
            assert host_findings(bindlens, output, "a.hlsl", struct[-1], *arguments) == [], text
            paired += bool(
                bindlens("layout --format json", *arguments).json["programs"][0]["hostPairs"]
            )
    assert paired >= len(programs) // 5


def test_a_switch_that_adds_a_resource_of_unknown_length_unsettles_the_pipeline(bindlens, write):
    write("""
        //- a.comp
        #version 450
        layout(constant_id = 0) const int N = 2;
        layout(binding = 0) buffer Out { vec4 result; };
        #ifdef MANY
        layout(binding = 1) uniform sampler2D t[N * 2];
        #endif
        void main() { result = vec4(1); }
    """)
    line = "generate --language cpp --pipeline-layouts a.comp"
    refused = bindlens(line)
    assert refused.status == 2 and "its pipeline's layout depends on" in refused.err
    assert bindlens(f"{line} --variant default").status == 0
