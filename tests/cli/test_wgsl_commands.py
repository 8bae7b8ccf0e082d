"""`check` and `diff` on WGSL, with no configuration."""

from pathlib import Path

import pytest

WATER = """const SCENE = 1;
struct Pool { depth: f32, tint: vec4f }
@group(SCENE) @binding(0) var<storage, read> pool: Pool;
@group(SCENE) @binding(1) var foam: texture_storage_2d<rgba8unorm, write>;
@compute @workgroup_size(1) fn ripple() { textureStore(foam, vec2(0), pool.tint); }
"""


def test_a_clash_is_found_in_a_file_saved_on_windows(bindlens):
    def saved(text):
        return f"\ufeff// größe\n{text}".replace("\n", "\r\n").encode()

    Path("a.wgsl").write_bytes(saved(WATER.replace("@binding(1)", "@binding(0)")))
    findings = bindlens("check --format json").json["findings"]
    assert [(one["rule"], one["line"]) for one in findings] == [("binding-overlap", 5)]
    Path("a.wgsl").write_bytes(saved(WATER))
    assert bindlens("check --format json").json["summary"]["checked"] == 1
    assert bindlens("check").status == 0


@pytest.mark.parametrize(
    ("before", "after", "told"),
    [
        ("SCENE = 1", "SCENE = 2", "group 2"),
        ("depth: f32", "@size(20) depth: f32", "32"),
        ("read>", "read_write>", "var<storage, read_write> Pool"),
        ("rgba8unorm", "rgba16float", "rgba16float"),
        ("vec4f }", "vec4<f32>, }", None),
    ],
)
def test_diff(bindlens, git, before, after, told):
    Path("a.wgsl").write_text(WATER)
    git("add", ".")
    git("commit", "-m", "Start")
    Path("a.wgsl").write_text(WATER.replace(before, after))
    run = bindlens("diff")
    assert (run.status, (told or "") in run.out) == (int(bool(told)), True), run.out


@pytest.mark.parametrize(
    ("name", "text", "line"),
    [
        ("a.wgsl", WATER, "group 1, binding 0  var<storage, read> pool: Pool"),
        ("a.wgsl", WATER.replace("(SCENE)", "(#{G})"), "group ?, binding 0  var<storage"),
        (
            "a.frag",
            "#version 450\nlayout(set = S, binding = 2) uniform sampler pool;\nvoid main() {}",
            "set ?, binding 2  sampler pool",
        ),
    ],
)
def test_find_shows_what_is_written(bindlens, name, text, line):
    Path(name).write_text(text)
    assert line in bindlens("find pool").out
