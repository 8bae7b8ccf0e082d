"""A shader and the host file that fills its buffer, both open."""

import pytest

SHADER = """#version 450
layout(binding = 0) uniform Lamp { vec2 cone; vec3 color; } lamp;
layout(location = 0) out vec4 result;
void main() { result = vec4(lamp.color, lamp.cone.x); }
"""
WRONG = 'struct Lamp { glm::vec2 cone; glm::vec3 color; };\nauto path = "lamp.frag.spv";\n'
RIGHT = WRONG.replace("glm::vec3", "alignas(16) glm::vec3")


@pytest.fixture
def both(start, tmp_path):
    wire, uris = start().initialize(rootUri=tmp_path.as_uri()), []
    for name, text in {"lamp.frag": SHADER, "draw.cpp": WRONG}.items():
        (tmp_path / name).write_text(text)
        uris.append((tmp_path / name).as_uri())
        wire.open(uris[-1], text)
    return wire, *uris


def until_shown(wire, uri, codes):
    def is_wanted(message):
        params = message.get("params") or {}
        return params.get("uri") == uri and [d["code"] for d in params["diagnostics"]] == codes

    wire.until(is_wanted)


def test_the_warning_is_in_both_files_and_follows_unsaved_edits(both):
    wire, shader, host = both
    for version, text, codes in [(1, RIGHT, []), (2, WRONG, ["host-mismatch"])]:
        for uri in (shader, host):
            until_shown(wire, uri, [] if codes else ["host-mismatch"])
        wire.seen.clear()
        wire.change(host, version, text)
        for uri in (shader, host):
            until_shown(wire, uri, codes)


def test_hover_and_the_way_across(both):
    wire, shader, host = both
    rows = [line.split() for line in wire.hover(host, 0, 8).splitlines()]
    assert ["glm::vec3", "color", "8", "12", "16", "12", "differs"] in rows
    assert wire.hover(host, 1, 6) is None

    def across(uri, line, character):
        at = {"textDocument": {"uri": uri}, "position": {"line": line, "character": character}}
        found = wire.ask("textDocument/implementation", at)["result"] or []
        return [(one["uri"], one["range"]["start"]["character"]) for one in found]

    in_host, in_shader = WRONG.index("color"), SHADER.splitlines()[1].index("color")
    assert across(host, 0, in_host) == [(shader, in_shader)]
    assert across(shader, 1, in_shader) == [(host, in_host)]
    assert across(host, 1, 6) == []


def test_the_map_has_the_hosts_bytes(both):
    wire, shader, host = both
    answer = wire.ask("bindlens/bindingMap", {"textDocument": {"uri": shader}})["result"]
    (buffer,) = (one for target in answer["targets"] for one in target["buffers"] if one["hosts"])
    assert [(one["name"], one["location"]["uri"]) for one in buffer["hosts"]] == [("Lamp", host)]
    runs = {run["name"]: run["host"] for run in buffer["runs"] if run["name"]}
    assert [(one["offset"], one["differs"]) for one in runs.values()] == [(0, False), (8, True)]


def test_a_pair_that_cannot_be_made_stays_marked_during_typing(start, tmp_path):
    pair = '[[host.pairs]]\nstruct = "draw.cpp:Gone"\nbuffer = "lamp.frag:Lamp"\n'
    texts = {"lamp.frag": SHADER, "draw.cpp": RIGHT, "bindlens.toml": f"version = 1\n{pair}"}
    for name, text in texts.items():
        (tmp_path / name).write_text(text)
    shader, _, project = ((tmp_path / name).as_uri() for name in texts)
    wire = start().initialize(rootUri=tmp_path.as_uri())
    wire.open(shader, SHADER)
    until_shown(wire, project, ["invalid-configuration"])
    wire.seen.clear()
    for version in (2, 3):
        wire.change(shader, version, SHADER + "\n" * version)
        wire.until(lambda one, sent=version: (one.get("params") or {}).get("version") == sent)
    shown = wire.said("textDocument/publishDiagnostics")
    assert [one for one in shown if one["uri"] == project and not one["diagnostics"]] == []
