"""Rates and blend indices in what the commands print."""

BLENDED = """//- a.frag
#version 460
layout(location = 1) perprimitiveEXT in vec3 ink;
layout(location = 0) out vec4 color;
layout(location = 0, index = 1) out vec4 cover;
void main() {}
"""


def test_layout(write, bindlens):
    write(BLENDED)
    (program,) = bindlens("layout a.frag --format json").json["programs"]
    assert [(one["name"], one["rate"], one.get("blendIndex")) for one in program["locations"]] == [
        ("ink", "primitive", None),
        ("color", "vertex", None),
        ("cover", "vertex", 1),
    ]
    text = bindlens("layout a.frag").out
    assert "per-primitive location 1" in text
    assert "location 0, index 1" in text


def test_diff(commit, write, bindlens):
    commit(BLENDED)
    write(BLENDED.replace("perprimitiveEXT ", "").replace("0, index = 1", "0, index = 0"))
    run = bindlens("diff --format json")
    assert run.status == 1
    assert {
        (one["change"], one["name"], value["before"], value["after"])
        for one in run.json["changes"]
        for value in one["values"]
    } == {
        ("changed", "ink", "per primitive", "per vertex"),
        ("moved", "cover", "output location 0, index 1", "output location 0"),
    }
