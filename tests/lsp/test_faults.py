"""Whatever a client or a disk does, the server goes on answering; and it leaves with its client."""

import os
import subprocess
import sys

import pytest

SHADER = "Texture2D a : register(t7);\n"
HOVER = "textDocument/hover"


@pytest.fixture
def uri(tmp_path):
    return (tmp_path / "a.slang").as_uri()


@pytest.mark.parametrize(
    "body",
    [
        b"{",
        b"\xff\xfe",
        b"[1, 2]",
        b"null",
        b"[" * 100_000,
        b'{"jsonrpc": "2.0"}',
        b'{"jsonrpc": "2.0", "method": []}',
        b'{"jsonrpc": "2.0", "id": "never asked", "result": 1}',
        b'{"jsonrpc": "2.0", "method": "textDocument/didOpen", "params": {"textDocument": 3}}',
        b'{"jsonrpc": "2.0", "method": "$/cancelRequest", "params": {"id": 12345}}',
        b'{"jsonrpc": "2.0", "method": "workspace/didChangeConfiguration", "params": 4}',
    ],
    ids=lambda body: repr(body[:40]),
)
def test_a_malformed_message_is_passed_over(wire, uri, body):
    wire.raw(body)
    wire.open(uri, SHADER)
    assert "t7" in wire.hover(uri)
    assert not wire.said("window/showMessage")


@pytest.mark.parametrize(
    ("method", "params", "code"),
    [
        (HOVER, {"position": "here"}, -32602),
        (HOVER, None, -32602),
        ("bindlens/choose", {"textDocument": {"uri": "a:b"}, "target": "glide"}, -32602),
        ("bindlens/unheard", {}, -32601),
        ("initialize", {"capabilities": {}}, -32600),
    ],
)
def test_a_bad_request_gets_an_error(wire, method, params, code):
    assert wire.ask(method, params)["error"]["code"] == code


def test_messages_about_a_document_that_is_not_open(wire, uri):
    wire.change(uri, 3, "x", line=0)
    wire.send(method="textDocument/didClose", params={"textDocument": {"uri": uri}})
    assert wire.hover(uri) is None


def test_places_outside_the_document_are_clamped(wire, uri):
    wire.open(uri, "")
    wire.change(uri, 1, SHADER, line=50, start=9, end=2)
    assert "t7" in wire.hover(uri)
    assert wire.hover(uri, 900, 900) is None


@pytest.mark.parametrize(
    "spelling",
    [
        "untitled:Untitled-1.slang",
        "git:/project/a.slang?%7B%22ref%22%3A%22HEAD%22%7D",
        "file:///c%3A/My%20Shaders/a.slang",
        "file:///C:/a.slang",
        "file:///nowhere/%C3%A9t%C3%A9%20%231/a%2Bb.slang",
        "file://[/a.slang",
    ],
)
def test_any_uri_is_answered_as_the_client_spells_it(wire, spelling):
    wire.open(spelling, SHADER + SHADER.replace(" a ", " b "))
    assert "t7" in wire.hover(spelling)
    (found,) = wire.until(lambda m: m.get("params", {}).get("uri") == spelling)["params"][
        "diagnostics"
    ]
    assert found["relatedInformation"][0]["location"]["uri"] == spelling


def test_files_deleted_or_renamed_while_open(wire, tmp_path):
    folder = tmp_path / "shaders"
    folder.mkdir()
    text = '#include "b.slangh"\nTexture2D a;\n'
    (folder / "a.slang").write_text(text)
    (folder / "b.slangh").write_text("Texture2D b;\n")
    uri = (folder / "a.slang").as_uri()
    wire.open(uri, text)
    assert "t1" in wire.hover(uri, 1)
    folder.rename(tmp_path / "elsewhere")
    wire.send(method="workspace/didChangeWatchedFiles", params={"changes": []})
    hover = wire.hover(uri, 1)
    assert "t0 or later" in hover and "b.slangh" in hover


def test_the_life_cycle_out_of_order(start, uri):
    wire = start()
    wire.open(uri, SHADER)
    assert wire.reply(wire.request_hover(uri))["error"]["code"] == -32002
    wire.initialize()
    assert wire.hover(uri) is None
    assert wire.ask("shutdown", None)["result"] is None
    assert wire.reply(wire.request_hover(uri))["error"]["code"] == -32600
    wire.send(method="exit")
    assert wire.exit_code() == 0


def test_it_exits_when_its_input_closes(start, uri):
    wire = start().initialize()
    wire.open(uri, SHADER)
    wire.process.stdin.close()
    assert wire.exit_code() == 1


@pytest.mark.skipif(os.name != "posix", reason="elsewhere only the closing of its input tells")
def test_it_exits_when_the_client_process_ends(start, uri):
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as editor:
        wire = start().initialize(processId=editor.pid)
        wire.open(uri, SHADER)
        wire.until(lambda message: message.get("method") == "textDocument/publishDiagnostics")
        editor.communicate(b"\n")
    assert wire.exit_code() == 1


def test_an_internal_error_is_logged_shown_once_and_costs_nothing_else(start, uri, capfd):
    wire = start("import bindlens.ide.symbols as s; s.symbols = lambda *_: print('x') or 1 / 0")
    wire.initialize().open(uri, SHADER)
    for _ in range(2):
        assert (
            wire.ask("textDocument/documentSymbol", {"textDocument": {"uri": uri}})["result"]
            is None
        )
    assert "t7" in wire.hover(uri)
    (shown,) = wire.said("window/showMessage")
    assert "ZeroDivisionError" in shown["message"]
    assert "Traceback" in capfd.readouterr().err
