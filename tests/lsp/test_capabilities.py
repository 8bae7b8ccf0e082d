"""A client gets what it says that it understands, and may understand more than we do."""

import pytest

PUBLISH = "textDocument/publishDiagnostics"
SHADER = "Texture2D a : register(t0);\nTexture2D b : register(t0);\ncbuffer C { float x; };\n"
SIZED = "Texture2D a[SIZE];\nTexture2D b;\n"
CLASH = {"start": {"line": 1, "character": 24}, "end": {"line": 1, "character": 24}}
LITERALS = {"codeActionLiteralSupport": {"codeActionKind": {"valueSet": ["quickfix", "later"]}}}
# Each list also has a value that LSP 3.17 does not define.
EVERYTHING = {
    "general": {"positionEncodings": ["utf-7", "utf-16"]},
    "textDocument": {
        "publishDiagnostics": {
            "relatedInformation": True,
            "codeDescriptionSupport": True,
            "tagSupport": {"valueSet": [1, 2, 99]},
        },
        "hover": {"contentFormat": ["html", "markdown"]},
        "codeAction": {**LITERALS, "isPreferredSupport": True},
        "completion": {
            "completionItem": {"preselectSupport": True, "insertTextModeSupport": {"valueSet": [9]}}
        },
        "documentSymbol": {
            "hierarchicalDocumentSymbolSupport": True,
            "symbolKind": {"valueSet": [*range(1, 100)]},
        },
    },
    "workspace": {"workspaceEdit": {"resourceOperations": ["copy"], "failureHandling": "later"}},
}


@pytest.fixture
def uri(tmp_path):
    return (tmp_path / "a.slang").as_uri()


def answers(wire, uri):
    """A diagnostic, a hover, the code actions, a completion and the buffer's symbol."""
    wire.open(uri, SHADER)

    def ask(method, **params):
        return wire.ask(f"textDocument/{method}", {"textDocument": {"uri": uri}, **params})[
            "result"
        ]

    return (
        wire.until(lambda message: message.get("method") == PUBLISH)["params"]["diagnostics"][0],
        ask("hover", position={"line": 0, "character": 10}),
        ask("codeAction", range=CLASH, context={"diagnostics": [], "triggerKind": 99}),
        ask("completion", position=CLASH["start"], context={"triggerKind": 99})[0],
        next(symbol for symbol in ask("documentSymbol") if symbol["name"].startswith("C")),
    )


def test_a_client_that_offers_nothing_gets_the_least(start, uri):
    wire = start().initialize(initializationOptions={"bindlens.inlayHints.slots": False})
    diagnostic, hover, actions, completion, symbol = answers(wire, uri)
    assert diagnostic.keys() == {"range", "message", "severity", "code", "source"}
    assert (hover["contents"]["kind"], actions) == ("plaintext", [])
    assert "preselect" not in completion
    assert (symbol["kind"], "children" in symbol) == (5, False)
    assert wire.reply(1)["result"]["capabilities"]["codeActionProvider"] is True
    assert {message.get("method") for message in wire.seen} == {None, PUBLISH}


def test_a_client_newer_than_the_server_gets_everything(start, uri):
    wire = start().initialize(capabilities=EVERYTHING, trace="later")
    diagnostic, hover, actions, completion, symbol = answers(wire, uri)
    assert {"relatedInformation", "codeDescription"} < diagnostic.keys()
    assert (hover["contents"]["kind"], "isPreferred" in actions[0]) == ("markdown", True)
    assert completion["preselect"]
    assert (symbol["kind"], len(symbol["children"])) == (23, 1)


def test_the_format_that_the_client_prefers_is_used(start, uri):
    offered = {"hover": {"contentFormat": ["plaintext", "markdown"]}, "codeAction": LITERALS}
    _, hover, actions, *_ = answers(start().initialize(capabilities={"textDocument": offered}), uri)
    assert (hover["contents"]["kind"], "isPreferred" in actions[0]) == ("plaintext", False)


def test_nothing_is_asked_of_a_client_before_it_has_opened_a_document(start):
    wire = start().initialize(
        capabilities={"workspace": {"inlayHint": {"refreshSupport": True}}},
        initializationOptions={"bindlens.inlayHints.slots": False},
    )
    assert wire.hover("untitled:none") is None
    assert not any("method" in message for message in wire.seen)


def test_settings_are_asked_for_at_the_start_and_after_a_change(start, uri):
    offered = {"configuration": True, "didChangeConfiguration": {"dynamicRegistration": True}}
    wire = start().initialize(
        capabilities={"workspace": offered},
        initializationOptions={"slang.predefinedMacros": ["SIZE=2"]},
    )
    wire.open(uri, SIZED)

    def slot_once_asked(slang):
        wire.results["workspace/configuration"] = [None, slang, None]
        wire.until(lambda message: message.get("method") == "workspace/configuration")
        return wire.hover(uri, 1)

    assert "t5" in slot_once_asked({"predefinedMacros": ["SIZE=5"]})
    (asked,) = wire.said("workspace/configuration")
    assert [item["section"] for item in asked["items"]] == ["bindlens", "slang", "shader-validator"]
    ((subscription,),) = (one["registrations"] for one in wire.said("client/registerCapability"))
    assert subscription["method"] == "workspace/didChangeConfiguration"

    wire.seen.clear()
    wire.send(method="workspace/didChangeConfiguration", params={"settings": None})
    assert "t2" in slot_once_asked(None)  # what the client lacks stays as it was sent


def test_a_client_may_fail_to_give_its_settings(start, uri):
    wire = start().initialize(
        capabilities={"workspace": {"configuration": True}},
        initializationOptions={"slang.predefinedMacros": ["SIZE=2"]},
    )
    wire.until(lambda message: message.get("method") == "workspace/configuration")  # gives null
    wire.open(uri, SIZED)
    assert "t2" in wire.hover(uri, 1)
    assert not wire.said("window/showMessage")
