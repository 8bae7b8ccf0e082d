"""One file has one path, however a client or a build spells it."""

import json
import os

import pytest

from bindlens.lsp.uris import path_of, uri_of
from systems import needs_any_case, needs_posix_names, needs_windows

PUBLISH = "textDocument/publishDiagnostics"
MAIN = "float4 main() : SV_Target { return a.Load(0); }"
CLASH = "Texture2D a : register(t0);\nTexture2D b : register(t0);\n"


def published(wire, uri, count):
    def is_wanted(message):
        params = message["params"] if message.get("method") == PUBLISH else {}
        return params.get("uri") == uri and len(params["diagnostics"]) == count

    return wire.until(is_wanted)["params"]["diagnostics"]


@pytest.mark.parametrize("name", ["a.hlsl", "été #1/a+b;c%41.hlsl", "漢字/😀.slang"])
def test_a_path_survives_a_round_trip(tmp_path, name):
    path = str(tmp_path / name)
    assert path_of(uri_of(path)) == path


@needs_windows
@pytest.mark.parametrize(
    ("uri", "path"),
    [
        ("file:///q%3A/My%20Shaders/a.hlsl", r"Q:\My Shaders\a.hlsl"),
        ("file:///Q:/a/../b.hlsl", r"Q:\b.hlsl"),
        ("file:/q:/a.hlsl", r"Q:\a.hlsl"),
        ("file://localhost/q:/a.hlsl", r"Q:\a.hlsl"),
        ("file:///home/a.hlsl", "file:///home/a.hlsl"),
    ],
)
def test_windows_spellings(uri, path):
    assert path_of(uri) == path


@needs_windows
def test_a_network_share(monkeypatch):
    monkeypatch.setattr(os.path, "lexists", lambda path: False)  # so that no host is looked up
    assert path_of("file://studio/art/a.hlsl") == r"\\studio\art\a.hlsl"
    assert uri_of(r"\\studio\art\a.hlsl") == "file://studio/art/a.hlsl"


@needs_posix_names
def test_a_folder_whose_name_is_not_utf8(start, tmp_path):
    header = tmp_path / "caf\udce9" / "h\udce9.slangh"
    header.parent.mkdir()
    header.write_text(CLASH)
    shader = header.with_name("\udce9.slang")
    shader.write_bytes(b'#include "h\xe9.slangh"')
    wire = start().initialize(rootUri=header.parent.as_uri())
    wire.open(header.as_uri(), CLASH)
    assert "as included by `\ufffd.slang`" in wire.hover(header.as_uri()).replace("'", "`")
    wire.seen.clear()
    wire.open(shader.as_uri(), shader.read_text(errors="surrogateescape"))
    wire.send(method="textDocument/didClose", params={"textDocument": {"uri": header.as_uri()}})
    published(wire, header.as_uri(), 0)
    wire.seen.clear()
    assert published(wire, header.as_uri(), 1)


def test_only_halves_of_surrogate_pairs_are_replaced(wire):
    for sent, echoed in (("😀 \\udce9", "😀 \\udce9"), ("\\\udce9", "\\\ufffd")):
        wire.send(id=sent, method="bindlens/unheard", params={})
        assert wire.reply(echoed)["error"]["code"] == -32601


def test_diagnostics_move_to_the_spelling_of_the_client(start, tmp_path):
    header = tmp_path / "h.slangh"
    header.write_text(CLASH)
    ours, theirs = header.as_uri(), header.as_uri().replace("h.slangh", "%68.slangh")
    wire = start().initialize()
    wire.open((tmp_path / "a.slang").as_uri(), '#include "h.slangh"\n')
    published(wire, ours, 1)
    wire.open(theirs, CLASH)
    assert (published(wire, ours, 0), len(published(wire, theirs, 1))) == ([], 1)


def test_a_new_spelling_may_be_opened_before_the_old_is_closed(wire, tmp_path):
    old = (tmp_path / "a.slang").as_uri()
    new = old.replace("a.slang", "%61.slang")
    for uri in (old, new):
        wire.open(uri, CLASH)
    wire.send(method="textDocument/didClose", params={"textDocument": {"uri": old}})
    assert "t0" in wire.hover(new)


@needs_any_case
@pytest.mark.parametrize("configuration", ["compile_commands.json", "bindlens.toml", "settings"])
def test_unsaved_edits_are_seen_whatever_the_case(start, tmp_path, configuration):
    for name in ("Src/Lit.hlsl", "Inc/Slots.hlsli"):
        (tmp_path / name).parent.mkdir()
        (tmp_path / name).write_text("")
    folder, command = str(tmp_path).upper(), "dxc -T ps_6_0 -I INC -D SLOT=t7"
    contents = {
        "compile_commands.json": json.dumps(
            [{"directory": folder, "command": f"{command} SRC/LIT.HLSL"}]
        ),
        "bindlens.toml": f'version = 1\n[[shaders]]\nfiles = ["*.hlsl"]\ncommands = ["{command}"]',
    }
    settings = {"slang.additionalSearchPaths": ["INC"], "slang.predefinedMacros": ["SLOT=t7"]}
    if configuration in contents:
        (tmp_path / configuration).write_text(contents[configuration])
        settings = {}
    root = tmp_path.as_uri().lower()
    wire = start().initialize(rootUri=root, initializationOptions=settings)
    wire.open(f"{root}/inc/slots.hlsli", "#define SPACE space3\n")
    shader = f"{root}/src/lit.hlsl"
    wire.open(shader, '#include "SLOTS.hlsli"\nTexture2D a : register(SLOT, SPACE);\n' + MAIN)
    hover = wire.hover(shader, 1)
    assert "t7" in hover and "space3" in hover
