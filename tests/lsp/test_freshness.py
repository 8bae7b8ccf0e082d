"""Whatever has happened to files and tabs, the client is shown what a fresh server would show."""

import os
import shutil
import tempfile
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import patch

import pytest
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, precondition, rule
from lsprotocol import types

from bindlens.lsp import session
from bindlens.lsp.capabilities import Capabilities

A0, B0, B1 = (f"Texture2D {name} : register(t{n});\n" for name, n in ("a0", "b0", "b1"))
READS = "float4 main(int3 at : AT) : SV_Target { return a.Load(at) + b.Load(at); }\n"
BY_DEFINE = f"#ifdef CLASH\n{B0}#else\n{B1}#endif\n"
VERTEX = "#version 450\nlayout(location = 0) out vec{} v;\nvoid main() {{ v.x = 1; }}\n"
FRAGMENT = "#version 450\nlayout(location = 0) in vec4 v;\nlayout(location = 0) out vec4 c;\n"
FRAGMENT += "void main() { c = v; }\n"


def include(name):
    return f'#include "{name}"\n'


def commands(flags):
    return f'version = 1\n[[shaders]]\nfiles = ["*.hlsl"]\ncommands = ["dxc -T ps_6_0 {flags}"]\n'


SHADERS = [
    include("h.hlsli") + B0 + READS,
    A0 + include("middle.hlsli") + READS,
    A0 + include("h.hlsli") + READS,
    A0 + "#if 0\n" + include("h.hlsli") + "#endif\n" + BY_DEFINE + READS,
    include("middle.hlsli"),
    "\n" + A0 + B0 + READS,
    "",
]
HEADERS = [A0, B0, BY_DEFINE, A0 + B0, "\ufeff\r\n" + A0 + B0, include("gone.def"), "\0"]
MIDDLES = [include("h.hlsli"), include("inc/h.hlsli") + READS, B0, include("middle.hlsli")]
CONTENTS = {
    "src/a.hlsl": SHADERS,
    "src/h_user.hlsl": SHADERS,
    "b.hlsl": SHADERS,
    "src/h.hlsli": HEADERS,
    "inc/h.hlsli": HEADERS,
    "sdk-1.2/H.hlsli": HEADERS,
    "sdk-1.2/gone.def": [A0 + B0, ""],
    "src/middle.hlsli": MIDDLES,
    "inc/middle.hlsli": MIDDLES,
    "src/p.vert": [VERTEX.format(2), VERTEX.format(4), "#version 450\n"],
    "src/p.frag": [FRAGMENT, "#version 450\n"],
    "m.slang": ["import lib;\n" + B0, A0 + B0],
    "inc/lib.slang": [A0, A0 + B0, include("h.hlsli")],
    ".gitignore": ["src/\n", "b.hlsl\n"],
    # No configuration here is broken past use, since the last good one would stay in force.
    "bindlens.toml": [
        'version = 1\ndefines = ["CLASH"]\n',
        'version = 1\nexclude = ["src/"]\n',
        'version = 1\n[rules]\nbinding-overlap = "off"\n',
        commands("-I inc -D CLASH"),
        commands("-I inc -D N={1,2,3} -D M={1,2,3}"),
    ],
    "src/shadertoolsconfig.json": ['{"hlsl.preprocessorDefinitions": {"CLASH": 1}}', "{}"],
    "src/compile_commands.json": [
        '[{"command": "dxc -T ps_6_0 -DCLASH -I ../inc a.hlsl"}]',
        '[{"command": "dxc -T ps_6_0 h_user.hlsl"}, {"command": "dxc -T"}]',
    ],
}
RENAMES = [
    ("src/h.hlsli", "inc/h.hlsli"),
    ("inc/h.hlsli", "sdk-1.2/H.hlsli"),
    ("src/a.hlsl", "b.hlsl"),
    ("src/middle.hlsli", "inc/middle.hlsli"),
    ("bindlens.toml", "bindlens.toml.old"),
    ("inc", "inc.old"),
    ("src", "src.old"),
]


class Editor:
    """A session without its threads, on a clock that moves only when the session waits."""

    def __init__(self, root):
        self.root, self.now, self.version = root, 0.0, 0
        self.tabs, self.shown = {}, {}
        with self._clock():
            self.session = session.Session(self, SimpleNamespace(has_jobs=False), {})
        self.session.meet(Capabilities(related_information=True), "utf-16")
        self.session.set_roots([root.as_uri()])

    def text_document_publish_diagnostics(self, params):
        self.shown[params.uri] = params

    def uri(self, name):
        return (self.root / name).as_uri()

    def write(self, name, content):
        (self.root / name).parent.mkdir(exist_ok=True)
        (self.root / name).write_bytes(content.encode())

    def type(self, name, content):
        """Opens the file if need be."""
        self.version += 1
        with self._clock():
            if name in self.tabs:
                document = types.VersionedTextDocumentIdentifier(self.version, self.uri(name))
                change = types.TextDocumentContentChangeWholeDocument(content)
                self.session.change(types.DidChangeTextDocumentParams(document, [change]))
            else:
                self.session.open(self.uri(name), self.version, content)
        self.tabs[name] = content

    def close(self, name):
        del self.tabs[name]
        self.session.close(self.uri(name))

    def work(self, chores):
        with self._clock():
            for _ in range(chores):
                self.now += self.session.chore() * 1.01

    def settled(self):
        """The diagnostics of each file, once the session has had nothing to do for a while."""
        end = self.now + 3
        for _ in range(1000):
            self.work(1)
            if self.now > end:
                return {
                    uri: said.diagnostics for uri, said in self.shown.items() if said.diagnostics
                }
        raise AssertionError("the session does not come to rest")

    def rules(self):
        return {
            uri.removeprefix(self.root.as_uri() + "/"): [one.code for one in diagnostics]
            for uri, diagnostics in self.settled().items()
        }

    def assert_fresh(self):
        fresh = Editor(self.root)
        for name in sorted(self.tabs):
            fresh.type(name, self.tabs[name])
        assert self.settled() == fresh.settled()

    def _clock(self):
        clock = SimpleNamespace(monotonic=lambda: self.now, thread_time=float)
        return patch.object(session, "time", clock)


def versions_of(name):
    return st.tuples(st.just(name), st.sampled_from(CONTENTS[name]))


VERSIONS = st.sampled_from(list(CONTENTS)).flatmap(versions_of)
CHORES = st.sampled_from([0, 1, 3, 30])  # how far the server gets before the next thing happens
has_tabs = precondition(lambda self: self.editor.tabs)


class Editing(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.root = Path(tempfile.mkdtemp()).resolve()
        self.editor = Editor(self.root)

    def teardown(self):
        try:
            self.editor.assert_fresh()
        finally:
            shutil.rmtree(self.root)

    def a_tab(self, data):
        return data.draw(st.sampled_from(sorted(self.editor.tabs)))

    def on_disk(self):
        return [name for name in CONTENTS if (self.root / name).exists()]

    @initialize(files=st.lists(VERSIONS, min_size=6, max_size=14))
    def start(self, files):
        for name, content in files:
            self.editor.write(name, content)
        for name, content in dict(files[:3]).items():
            self.editor.type(name, content)
        self.editor.settled()

    @precondition(on_disk)
    @rule(data=st.data(), chores=CHORES)
    def open_or_revert(self, data, chores):
        name = data.draw(st.sampled_from(self.on_disk()))
        self.editor.type(name, (self.root / name).read_bytes().decode("utf-8-sig"))
        self.editor.work(chores)

    @rule(version=VERSIONS, chores=CHORES)
    def open_with_other_text(self, version, chores):
        self.editor.type(*version)
        self.editor.work(chores)

    @has_tabs
    @rule(data=st.data(), chores=CHORES)
    def edit(self, data, chores):
        self.editor.type(*data.draw(versions_of(self.a_tab(data))))
        self.editor.work(chores)

    @has_tabs
    @rule(data=st.data(), chores=CHORES)
    def save(self, data, chores):
        name = self.a_tab(data)
        self.editor.write(name, self.editor.tabs[name])
        self.editor.work(chores)

    @has_tabs
    @rule(data=st.data(), chores=CHORES)
    def close(self, data, chores):
        self.editor.close(self.a_tab(data))
        self.editor.work(chores)

    @rule(version=VERSIONS, chores=CHORES)
    def create_or_overwrite(self, version, chores):
        self.editor.write(*version)
        self.editor.work(chores)

    @precondition(on_disk)
    @rule(data=st.data(), chores=CHORES)
    def delete(self, data, chores):
        (self.root / data.draw(st.sampled_from(self.on_disk()))).unlink()
        self.editor.work(chores)

    @rule(names=st.sampled_from(RENAMES).flatmap(st.permutations), chores=CHORES)
    def rename(self, names, chores):
        old, new = (self.root / name for name in names)
        if old.exists() and not new.exists():
            os.renames(old, new)
            self.root.mkdir(exist_ok=True)  # `renames` removes the folders that it empties
        self.editor.work(chores)

    @rule()
    def compare(self):
        self.editor.assert_fresh()


TestEditing = Editing.TestCase
TestEditing.settings = settings(
    max_examples=int(os.environ.get("BINDLENS_PROGRAMS", 25)),
    stateful_step_count=20,
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)


@pytest.fixture
def editor(tmp_path):
    def editor(files, *tabs):
        made = Editor(tmp_path)
        for name, content in files.items():
            made.write(name, content)
        for name in tabs:
            made.type(name, files[name])
        made.settled()
        return made

    return editor


@pytest.mark.parametrize(
    ("header", "shader", "closed"),
    [
        (A0 + B0, include("h.hlsli") + READS, "h.hlsli"),
        (A0, include("h.hlsli") + B0 + READS, "a.hlsl"),
    ],
    ids=["header", "shader"],
)
def test_closing_a_tab_keeps_what_another_finds_in_it(editor, header, shader, closed):
    made = editor({"h.hlsli": header, "a.hlsl": shader}, "a.hlsl", "h.hlsli")
    made.close(closed)
    assert made.rules() == {closed: ["binding-overlap"]}


@pytest.mark.parametrize("folder", ["inc", "sdk-1.2"])
def test_a_header_that_is_saved_for_the_first_time(editor, folder):
    made = editor({"src/a.hlsl": include("h.hlsli") + B0 + READS}, "src/a.hlsl")
    made.type(f"{folder}/h.hlsli", A0)
    made.settled()
    made.write(f"{folder}/h.hlsli", A0)
    assert made.rules() == {"src/a.hlsl": ["binding-overlap"]}


def test_a_header_gains_an_indirect_includer_and_then_a_better_one(editor):
    files = {"h.hlsli": B0, "middle.hlsli": include("h.hlsli"), "a.hlsl": "", "h_user.hlsl": ""}
    made = editor(files, "h.hlsli")
    made.write("a.hlsl", A0 + include("middle.hlsli") + READS)
    assert made.rules() == {"h.hlsli": ["binding-overlap"]}
    made.type("h_user.hlsl", A0.replace("t0", "t1") + include("h.hlsli") + READS)
    assert made.rules() == {}


def test_an_include_folder_is_forgotten_when_nothing_needs_it(editor):
    files = {
        "src/a.hlsl": include("middle.hlsli") + B0 + READS,
        "src/middle.hlsli": include("far.hlsli"),
        "sdk/far.hlsli": "",
        "sdk/h.hlsli": A0,
        "h.hlsli": A0.replace("t0", "t1"),
    }
    made = editor(files, "src/a.hlsl")
    made.type("src/middle.hlsli", include("h.hlsli"))
    assert made.rules() == {}


def test_a_stage_that_is_written_later_is_checked_against_its_partner(editor):
    made = editor({"p.frag": FRAGMENT, "p.vert": ""}, "p.frag")
    made.write("p.vert", VERTEX.format(2))
    assert made.rules() == {"p.frag": ["varying-mismatch"]}


def test_a_mistake_in_the_configuration_goes_with_its_last_shader(editor):
    files = {
        "src/bindlens.toml": "version =",
        "src/a.hlsl": A0,
        "src/b.hlsl": A0,
        "c.frag": FRAGMENT,
    }
    made = editor(files, "src/a.hlsl", "src/b.hlsl", "c.frag")
    made.close("src/a.hlsl")
    assert made.rules() == {"src/bindlens.toml": ["invalid-configuration"]}
    made.close("src/b.hlsl")
    assert made.rules() == {}


def test_closing_a_tab_does_not_hide_a_change_beside_it(editor):
    files = {".hidden/a.hlsl": include("h.hlsli") + B0 + READS, ".hidden/b.hlsl": ""}
    files["bindlens.toml"] = commands("-E main")
    made = editor(files, ".hidden/a.hlsl", ".hidden/b.hlsl")
    made.write(".hidden/h.hlsli", A0)
    made.close(".hidden/b.hlsl")
    assert made.rules() == {".hidden/a.hlsl": ["binding-overlap"]}


def test_a_review_that_changes_nothing_sends_nothing(editor):
    made = editor({"a.hlsl": A0 + B0 + READS}, "a.hlsl")
    made.type("a.hlsl", A0 + B1 + READS)
    made.work(1)
    made.shown.clear()
    assert made.session.workspace.unreviewed()
    made.settled()
    assert (made.shown, made.session.workspace.unreviewed()) == ({}, [])
