"""The scope of a choice, what the answer lets a client keep, and files that are no shaders."""

import pytest

THREE_CLASSES = """cbuffer Tint : register(b0) { float4 tint; };
Texture2D albedo : register(t0);
SamplerState wrap : register(s0);
float4 main(float2 uv : UV) : SV_Target { return tint * albedo.Sample(wrap, uv); }
"""


class Editor:
    def __init__(self, wire, root):
        self.wire, self.root = wire.initialize(rootUri=root.as_uri()), root

    def uri(self, name):
        return (self.root / name).as_uri()

    def open(self, name, text=THREE_CLASSES):
        (self.root / name).write_text(text)
        self.wire.open(self.uri(name), text)

    def ask(self, method, name, **params):
        return self.wire.ask(method, {"textDocument": {"uri": self.uri(name)}, **params})

    def choose(self, name, **choice):
        return self.ask("bindlens/choose", name, **choice)["result"]

    def targets(self, *names):
        answers = (self.ask("bindlens/builds", name)["result"] for name in names)
        return [answer["builds"][0]["target"] for answer in answers]

    def diagnostics(self, name):
        """Waits for some."""
        return self.wire.until(
            lambda message: (
                message.get("method") == "textDocument/publishDiagnostics"
                and message["params"]["uri"] == self.uri(name)
                and message["params"]["diagnostics"]
            )
        )["params"]["diagnostics"]


@pytest.fixture
def editor(start, tmp_path):
    return Editor(start(), tmp_path)


def test_the_chosen_target_is_checked_in_every_open_file_and_no_backtick_is_shown(editor):
    editor.open("a.hlsl")
    editor.open("b.hlsl")
    editor.choose("a.hlsl", target="vulkan", scope="workspace")
    for name in ("a.hlsl", "b.hlsl"):
        first = editor.diagnostics(name)[0]
        assert (first["code"], first["severity"]) == ("binding-overlap", 2)
        assert first["message"].startswith("'albedo' shares set 0, binding 0 with 'Tint'")


def test_a_target_holds_for_one_file_or_for_all_that_have_it_and_none_of_their_own(editor):
    names = "a.slang", "b.slang", "c.frag"
    editor.open("a.slang")
    editor.open("b.slang")
    editor.open("c.frag", "#version 450\nvoid main() {}\n")
    editor.choose("a.slang", target="webgpu")
    assert editor.targets(*names) == ["webgpu", "d3d12", "vulkan"]
    editor.choose("b.slang", target="metal", scope="workspace")
    assert editor.targets(*names) == ["webgpu", "metal", "vulkan"]
    editor.choose("a.slang")
    assert editor.targets(*names) == ["metal", "metal", "vulkan"]
    editor.choose("a.slang", target="webgpu", scope="file")
    editor.choose("a.slang", target="vulkan", scope="workspace")
    editor.choose("a.slang", variant="", scope="workspace")
    assert editor.targets(*names) == ["vulkan"] * 3
    editor.choose("a.slang", scope="workspace")
    assert editor.targets(*names) == ["d3d12", "d3d12", "vulkan"]
    assert "error" in editor.ask("bindlens/choose", "a.slang", scope="galaxy")


def test_the_answer_has_what_a_client_must_replay(editor):
    editor.open("a.hlsl", f'#include "shared.h"\n{THREE_CLASSES}')
    editor.open("shared.h", "Texture2D noise;\n")
    editor.choose("shared.h", includer=editor.uri("a.hlsl"))
    answer = editor.choose("shared.h", target="vulkan", variant="FOG=1", scope="workspace")
    assert answer["choice"] == {"variant": "FOG=1", "includer": editor.uri("a.hlsl")}
    assert answer["workspaceTarget"] == "vulkan"


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("host.h", "struct Texture2D { float4 size; };\nTexture2D a;\n"),
        ("Program.fs", "let uniform x = x + 1\n"),
        ("bindlens.toml", "version = 1\n# Texture2D a : register(t0); SV_Target\n"),
    ],
)
def test_a_file_that_is_no_shader_gets_nothing_whatever_the_target(editor, name, text):
    editor.open("a.hlsl")
    editor.open(name, text)
    assert editor.choose(name, target="vulkan", scope="workspace")["builds"] == []
    said = editor.wire.said("textDocument/publishDiagnostics")
    assert not any(one["diagnostics"] for one in said if one["uri"] == editor.uri(name))
