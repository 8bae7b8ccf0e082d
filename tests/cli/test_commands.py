"""`init`, `explain`, `--help` and `--version`."""

from pathlib import Path
from tomllib import loads

import pytest

from bindlens import __version__, checks
from systems import needs_posix_names

ENGINE = """
    //- shaders/d3d/lit.hlsl
    #include "shared/maps.hlsli"
    float4 paint() : SV_Target { return albedo.Load(0); }
    //- shaders/d3d/fill.hlsl
    [numthreads(1, 1, 1)] void fill() {}
    //- shaders/vk/[odd].hlsl
    [[vk::binding(3)]] Texture2D t;
    //- shaders/vk/plain.hlsl
    Texture2D t;
    //- shaders/vk/sky.frag
    #version 450
    layout(binding = 2) uniform sampler2D sky;
    void main() {}
    //- the engine/shared/maps.hlsli
    Texture2D albedo;
    //- kernel.slang
    [numthreads(1, 1, 1)] void go(uniform Texture2D t) {}
"""


def test_init_writes_down_the_guesses(write, bindlens):
    def layouts():
        programs = bindlens("layout --format json").json["programs"]
        return [(one["compiler"], one["target"], one["bindings"]) for one in programs]

    write(ENGINE)
    guessed = layouts()
    assert bindlens("init").status == 0
    groups = loads(Path("bindlens.toml").read_text())["shaders"]
    direct3d = ["shaders/d3d/**/*.hlsl", "/shaders/vk/plain.hlsl"]
    assert {"files": direct3d, "commands": ["dxc -I 'the engine'"]} in groups
    assert layouts() == guessed
    assert "guessed flags" not in bindlens("layout").out


@needs_posix_names
def test_init_can_name_a_file_whose_name_is_not_utf8(write, bindlens):
    Path("caf\udce9.hlsl").write_text("Texture2D t;")
    assert bindlens("init").status == 0
    assert "as bindlens.toml says" in bindlens("layout").out


def test_init_overwrites_nothing(write, bindlens):
    write("//- bindlens.toml\n# mine")
    assert bindlens("init") == (2, "", "bindlens: `bindlens.toml` already exists\n")
    assert Path("bindlens.toml").read_text() == "# mine\n"


def test_explain(bindlens):
    assert [line.split()[0] for line in bindlens("explain").out.splitlines()] == sorted(
        checks.RULES
    )
    assert checks.RULES["binding-overlap"].page.strip() in bindlens("explain binding-overlap").out
    assert "did you mean `binding-overlap`?" in bindlens("explain binding-overlaps").err


def test_version(bindlens):
    assert bindlens("--version") == (0, f"bindlens {__version__}\n", "")


@pytest.mark.parametrize("command", ["layout", "check", "diff", "explain", "init", "serve"])
def test_the_manual_has_every_option(bindlens, command):
    manual = (Path(__file__).parents[2] / "docs/command-line.md").read_text("utf-8")
    options = {word.strip("[],.") for word in bindlens(f"{command} --help").out.split()}
    assert f"bindlens {command}" in manual
    assert [one for one in options if one.startswith("--") and one not in manual] == []


def test_an_internal_error_is_not_mistaken_for_a_finding(bindlens, monkeypatch, caplog):
    monkeypatch.delattr(checks, "RULES")
    assert bindlens("explain").status == 2
    assert "internal error" in caplog.text
