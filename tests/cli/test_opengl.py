"""The commands on GLSL for OpenGL, and on Godot's sections."""

import pytest

from systems import needs_git

SHADER = """//- a.frag
#version 430
layout(location = 2) uniform vec3 tint;
uniform float gain;
uniform sampler2D sky;
layout(binding = 1) uniform sampler2D paint;
layout(binding = 0) uniform atomic_uint hits;
void main() {}
"""
GODOT = """//- draw.glsl
#[vertex]
#version 450
layout(set = 0, binding = 0) uniform sampler2D map;
void main() {}
#[fragment]
#version 450
layout(set = 0, binding = 1) uniform sampler2D map;
void main() {}
"""


def test_layout_as_json(write, bindlens):
    write(SHADER)
    (program,) = bindlens("layout --format json a.frag").json["programs"]
    assert (program["target"], program["certain"]) == ("opengl", True)
    keys = "name", "kind", "index", "setByHost", "offset"
    assert [tuple(map(one.get, keys)) for one in program["bindings"]] == [
        ("sky", "texture_unit", None, True, None),
        ("paint", "texture_unit", 1, None, None),
        ("hits", "atomic_counter", 0, None, 0),
    ]
    (location,) = program["locations"]
    assert (location["name"], location["direction"], location["index"]) == ("tint", "uniform", 2)


def test_layout_as_text_names_what_has_no_number(write, bindlens):
    write(SHADER)
    lines = [" ".join(line.split()) for line in bindlens("layout a.frag").out.splitlines()]
    assert {"sky sampler2D set by the host (unused)", "uniform gain float found by name"} < {*lines}


def test_find_knows_units_and_what_the_host_sets(write, bindlens):
    write(SHADER)
    assert "paint" in bindlens("find", "texture unit 1").out
    assert "set by the host" in bindlens("find sky").out


@needs_git
@pytest.mark.parametrize(
    ("text", "old", "new", "change"),
    [
        (SHADER, "binding = 1", "binding = 2", ("moved", "paint")),
        (SHADER, "location = 2", "location = 3", ("moved", "tint")),
        (SHADER, "float gain", "vec2 gain", ("changed", "gain")),
        (SHADER, "sampler2D sky", "samplerCube sky", ("changed", "sky")),
        (SHADER, "atomic_uint hits", "atomic_uint first, hits", ("moved", "hits")),
        (GODOT, "binding = 0", "binding = 2", ("moved", "map")),
        (GODOT, "binding = 1", "binding = 2", ("moved", "map")),
    ],
)
def test_diff(commit, write, bindlens, text, old, new, change):
    commit(text)
    write(text.replace(old, new))
    run = bindlens("diff --format json")
    found = [(one["change"], one["name"]) for one in run.json["changes"]]
    assert (run.status, [one for one in found if one[0] != "added"]) == (1, [change])
