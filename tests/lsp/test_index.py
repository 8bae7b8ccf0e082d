"""The requests that the index process answers."""

import pytest

MAIN = "float4 main(int3 at : AT) : SV_Target { return %s; }\n"
HEADER = "Texture2D a : register(t0);\nTexture2D b : register(t0);\n"
# The index process does nothing until a file appears, and ends instead if that says so.
GATE = """
import sys
from bindlens.lsp import indexer
indexer._COMMAND = (sys.executable, "-c", '''
import os, sys, time
while not os.path.exists(sys.argv[1]): time.sleep(0.01)
if not os.path.isdir(sys.argv[1]): import bindlens.lsp.index_process as it; it.main()
''', {key!r})
"""
OFFERED = {
    "textDocument": {
        "codeAction": {"codeActionLiteralSupport": {"codeActionKind": {"valueSet": []}}}
    }
}


@pytest.fixture
def key(tmp_path_factory):
    return tmp_path_factory.mktemp("gate") / "key"


@pytest.fixture
def header(tmp_path):
    (tmp_path / "common.hlsli").write_text(HEADER)
    for name, slot in (("near", 1), ("far", 2)):
        code = f'#include "common.hlsli"\nTexture2D {name}s[{slot}] : register(t{slot});\n'
        code += "/* \U0001f642 */ " + MAIN % f"a[0] * b[0] * {name}s[0][0]"
        (tmp_path / f"{name}.hlsl").write_text(code, "utf-8-sig", newline="\r\n")
    return (tmp_path / "common.hlsli").as_uri()


@pytest.fixture
def serve(start, header, tmp_path):
    def serve(before="", **offered):
        wire = start(before).initialize(rootUri=tmp_path.as_uri(), capabilities=OFFERED | offered)
        wire.open(header, HEADER)
        return wire

    return serve


def at(uri, line, character, **more):
    return {
        "textDocument": {"uri": uri},
        "position": {"line": line, "character": character},
        **more,
    }


def names(wire, query):
    return [symbol["name"] for symbol in wire.ask("workspace/symbol", {"query": query})["result"]]


def test_references_count_columns_as_the_client_does(serve, header, tmp_path):
    asked = at(header, 0, 10, context={"includeDeclaration": False})
    found = serve().ask("textDocument/references", asked)["result"]
    assert [(place["uri"], place["range"]["start"]) for place in found] == [
        ((tmp_path / name).as_uri(), {"line": 2, "character": 56})
        for name in ("far.hlsl", "near.hlsl")
    ]


def test_symbols_follow_unsaved_edits_and_the_disk(serve, header, tmp_path):
    wire = serve()
    assert (names(wire, "near"), names(wire, "t3")) == (["nears: t1"], ["fars: t2-t3"])
    assert names(wire, "t3 space0") == ["fars: t2-t3 (t3 space0)"]
    wire.change(header, 1, HEADER.replace("t0", "t9", 1))
    assert names(wire, "t9") == ["a: t9"]
    (tmp_path / "far.hlsl").unlink()
    assert names(wire, "t3") == []


def test_symbols_cover_an_open_file_that_is_in_no_folder(start, tmp_path):
    wire = start().initialize()
    wire.open((tmp_path / "new.hlsl").as_uri(), HEADER + MAIN % "0")
    assert names(wire, "b") == ["b: t0"]


def test_completion_and_fixes_avoid_every_includer(serve, header):
    wire, line = serve(), {"line": 1, "character": 0}
    asked = {"textDocument": {"uri": header}, "range": {"start": line, "end": line}}
    actions = wire.ask("textDocument/codeAction", asked | {"context": {"diagnostics": []}})
    assert actions["result"][0]["title"] == "Move 'b' to t4"
    wire.change(header, 1, HEADER + "Texture2D c : register(")
    assert wire.ask("textDocument/completion", at(header, 2, 23))["result"][0]["label"] == "t4"


def test_a_request_that_waits_holds_up_no_other(serve, header, key):
    wire = serve(GATE.format(key=str(key)))
    symbols = wire.request("workspace/symbol", {"query": "t7"})
    withdrawn = wire.request("workspace/symbol", {"query": "t8"})
    asked = at(header, 0, 10, context={"includeDeclaration": True})
    spoiled = wire.request("textDocument/references", asked)
    assert "t0" in wire.hover(header)
    wire.send(method="$/cancelRequest", params={"id": withdrawn})
    wire.change(header, 1, HEADER.replace("t0", "t5", 1))
    assert "t5" in wire.hover(header)
    assert [wire.reply(one)["error"]["code"] for one in (withdrawn, spoiled)] == [-32800, -32801]
    key.touch()
    assert wire.reply(symbols)["result"] == []


def test_a_process_that_ends_is_reported_and_replaced(serve, key):
    key.mkdir()
    wire = serve(GATE.format(key=str(key)))
    assert "has ended" in wire.ask("workspace/symbol", {"query": "t1"})["error"]["message"]
    key.rmdir()
    key.touch()
    assert names(wire, "t1") == ["nears: t1"]


def test_the_project_is_indexed_unasked_and_with_progress(serve, tmp_path):
    for number in range(300):
        (tmp_path / f"s{number}.hlsl").write_text(f"Texture2D s{number};\n" + MAIN % "0")
    at_once = "from bindlens.lsp import progress; progress.LONG_WORK = progress._REPORT_EVERY = 0"
    wire = serve(at_once, window={"workDoneProgress": True})

    def is_of_index(message, kind):
        params = message["params"] if message.get("method") == "$/progress" else {"token": ""}
        return "index" in params["token"] and params["value"]["kind"] == kind

    begin = wire.until(lambda message: is_of_index(message, "begin"))
    assert begin["params"]["value"]["message"].endswith("of 302 shaders")
    wire.until(lambda message: is_of_index(message, "end"))
