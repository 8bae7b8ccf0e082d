"""What is analysed, and in which order. A gate holds the worker where a test wants it."""

import pytest

# Analysis of a text that says GATE goes step by step until it is cancelled or the file appears.
GATE = """
import os, time
from bindlens.workspace import Workspace
plain_init, plain_report = Workspace.__init__, Workspace.report
def init(self, monitor, **options):
    plain_init(self, monitor=monitor, **options)
    self.monitor = monitor
def report(self, path, **options):
    while "GATE" in self.files.read(path).content and not os.path.exists({key!r}):
        self.monitor.step("Waiting", 1, 2)
        time.sleep(0.01)
    return plain_report(self, path, **options)
Workspace.__init__, Workspace.report = init, report
"""
PUBLISH = "textDocument/publishDiagnostics"


@pytest.fixture
def key(tmp_path_factory):
    """Away from the shaders, where its coming and going would have them analysed again."""
    return tmp_path_factory.mktemp("gate") / "key"


@pytest.fixture
def gated(start, key):
    wire = start(GATE.format(key=str(key)))
    return wire.initialize(capabilities={"window": {"workDoneProgress": True}})


def await_progress(wire, **wanted):
    wire.until(
        lambda m: m.get("method") == "$/progress" and wanted.items() <= m["params"]["value"].items()
    )


def test_long_work_shows_progress_and_gives_way_to_other_files(gated, key, tmp_path):
    slow, quick = ((tmp_path / name).as_uri() for name in ("slow.slang", "quick.slang"))
    gated.open(slow, "Texture2D GATE;")
    await_progress(gated, kind="begin", message="Waiting")
    gated.open(quick, "Texture2D a : register(t3);")
    assert "t3" in gated.hover(quick)
    await_progress(gated, kind="end")
    key.touch()
    gated.until(lambda m: m.get("method") == PUBLISH and m["params"]["uri"] == slow)


def test_cancelled_and_outdated_requests_are_dropped_and_the_latest_version_wins(gated, tmp_path):
    slow, typed = ((tmp_path / name).as_uri() for name in ("slow.slang", "typed.slang"))
    gated.open(slow, "Texture2D GATE;")
    blocking = gated.request_hover(slow)
    gated.open(typed, "Texture2D a : register(t0);")
    outdated = gated.request_hover(typed)
    for version in range(1, 10):
        gated.change(typed, version, str(version), line=0, start=24, end=25)
    current = gated.request_hover(typed)
    gated.send(method="$/cancelRequest", params={"id": blocking})
    assert gated.reply(blocking)["error"]["code"] == -32800
    assert gated.reply(outdated)["error"]["code"] == -32801
    assert "t9" in gated.reply(current)["result"]["contents"]["value"]
    assert [params["version"] for params in gated.said(PUBLISH)] == [9]


def test_a_header_is_answered_before_the_shaders_that_include_it(gated, key, tmp_path):
    key.touch()
    header = tmp_path / "common.slangh"
    header.write_text("Texture2D a : register(t0);")
    entry = '#include "common.slangh"\n[numthreads(1, 1, 1)] void main() {}'
    (tmp_path / "common.slang").write_text(entry)
    slow = (tmp_path / "slow.slang").as_uri()
    gated.open(header.as_uri(), header.read_text())
    gated.open(slow, f"Texture2D GATE;\n{entry}")
    assert gated.hover(header.as_uri()) and gated.hover(slow)
    key.unlink()
    gated.seen.clear()
    gated.change(header.as_uri(), 1, "5", line=0, start=24, end=25)
    await_progress(gated, message="Waiting")  # of the includer
    assert (header.as_uri(), 1) in [(one["uri"], one["version"]) for one in gated.said(PUBLISH)]
    assert "t5" in gated.hover(header.as_uri())


COUNTER = """
import gc, bindlens.ide.hints as hints
def count(*_):
    gc.collect()
    gc.collect()  # a tuple of tuples is untracked one level at a time
    return [hints.Hint(0, str(len(gc.get_objects())))]
hints.hints = count
"""


def test_edits_leave_nothing_behind(start, tmp_path):
    wire, uri = start(COUNTER).initialize(), (tmp_path / "a.slang").as_uri()
    wire.open(uri, "Texture2D a : register(t000);\nTexture2D b : register(t100);")
    top = {"line": 0, "character": 0}
    counts = []
    for version in range(1, 301):
        wire.change(uri, version, f"{version:03}", line=0, start=24, end=27)
        wire.hover(uri)
        if version in (1, 150, 300):  # the first answer builds its converters
            params = {"textDocument": {"uri": uri}, "range": {"start": top, "end": top}}
            counts.append(int(wire.ask("textDocument/inlayHint", params)["result"][0]["label"]))
        wire.seen.clear()
    assert counts[2] - counts[1] < 150  # less than one object an edit
