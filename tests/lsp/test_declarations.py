"""The code action that copies a buffer's declaration, and the request behind it."""

import pytest

COMMAND = "bindlens.copyDeclaration"
LITERALS = {"codeActionLiteralSupport": {"codeActionKind": {"valueSet": ["refactor"]}}}
SHADER = """struct Lamp { float2 cone; float3 color; };
cbuffer Scene : register(b0) { Lamp lamp; }
cbuffer Unsure : register(b1) { float taps[TAPS]; }
cbuffer Switched : register(b2) { float always;
#ifdef FOG
float4 fog;
#endif
}
StructuredBuffer<Lamp> lamps : register(t0);
float4 main() : SV_Target { return lamp.cone.x + always + lamps[0].cone.x; }
"""


def opened(wire, tmp_path, experimental):
    (tmp_path / "a.hlsl").write_text(SHADER)
    capabilities = {"textDocument": {"codeAction": LITERALS}, "experimental": experimental}
    wire.initialize(capabilities=capabilities, rootUri=tmp_path.as_uri())
    wire.open(uri := (tmp_path / "a.hlsl").as_uri(), SHADER)
    return uri


def commands(wire, uri, line, character):
    at = {"line": line, "character": character}
    params = {"textDocument": {"uri": uri}, "range": {"start": at, "end": at}}
    actions = wire.ask("textDocument/codeAction", params | {"context": {"diagnostics": []}})
    return [action["command"] for action in actions["result"] if "command" in action]


def declaration(wire, uri, line, character, language="cpp"):
    at = {"line": line, "character": character}
    params = {"textDocument": {"uri": uri}, "position": at, "language": language}
    return wire.ask("bindlens/declaration", params)


def test_the_action_is_on_buffers_and_gives_the_projects_types(start, tmp_path):
    (tmp_path / "bindlens.toml").write_text('version = 1\nhost.rust.library = "glam"')
    uri = opened(wire := start(), tmp_path, {COMMAND: True})
    (command,) = commands(wire, uri, 1, 10)
    assert command["command"] == COMMAND and "'Scene'" in command["title"]
    assert command["arguments"] == [{"uri": uri, "position": {"line": 1, "character": 10}}]
    assert commands(wire, uri, 9, 8) == []
    text = declaration(wire, uri, 1, 10, "rust")["result"]["text"]
    assert "offset_of!(Lamp, color) == 16" in text and "glam::Vec3" in text
    assert "pub struct Scene" in text and "Generated" not in text
    assert "offsetof(Lamp, color) == 8" in declaration(wire, uri, 8, 25)["result"]["text"]
    assert "error" in declaration(wire, uri, 1, 10, "cobol")


@pytest.mark.parametrize(("line", "cause"), [(2, "`TAPS`"), (3, "`FOG"), (5, "no buffer")])
def test_what_is_unsure_is_not_copied(start, tmp_path, line, cause):
    uri = opened(wire := start(), tmp_path, {COMMAND: True})
    answer = declaration(wire, uri, line, 10)["result"]
    assert answer["text"] is None and cause in answer["refusal"]


@pytest.mark.parametrize("experimental", [None, "any", {"other": True}])
def test_a_client_that_cannot_copy_gets_no_action(start, tmp_path, experimental):
    uri = opened(wire := start(), tmp_path, experimental)
    assert commands(wire, uri, 1, 10) == []
