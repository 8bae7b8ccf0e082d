"""Whatever has happened to files and tabs, the client is shown what a fresh server would show."""

import os
import random
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import Mock, PropertyMock, patch

import pytest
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
SAMPLER = B1 + "SamplerState s : register(s0);\ncbuffer C : register(b0) { float c; };\n"
RESPONSES = ["-T ps_6_0 -DCLASH", "-T ps_6_0 -spirv", "-T ps_6_0"]
NINJA = "rule dxc\n  command = dxc -T ps_6_0 {} $in -Fo $out\nbuild a.cso: dxc ../src/a.hlsl\n"
MSBUILD = "<Project>{}</Project>"
IMPORT = '<Import Project="a.props"/>'
ITEM = r"""<ItemGroup><FxCompile Include="src\a.hlsl">
    <ShaderType>Pixel</ShaderType><ShaderModel>6.0</ShaderModel></FxCompile></ItemGroup>"""
DEFAULTS = """<ItemDefinitionGroup><FxCompile>
    <PreprocessorDefinitions>{}</PreprocessorDefinitions></FxCompile></ItemDefinitionGroup>"""
# Each project gives the texts that each of its files may have. They are small, so that a few steps
# often meet. No bindlens.toml is broken past use, since its last good version would stay in force.
PROJECTS = {
    "includers": {
        "src/a.hlsl": SHADERS,
        "src/h_user.hlsl": SHADERS,
        "src/h.hlsli": HEADERS,
        "src/middle.hlsli": MIDDLES,
    },
    "include folders": {
        "src/a.hlsl": SHADERS[:3],
        "src/middle.hlsli": MIDDLES,
        "inc/h.hlsli": HEADERS,
        "sdk-1.2/H.hlsli": HEADERS,
        "sdk-1.2/gone.def": [A0 + B0, ""],
    },
    "modules": {
        "m.slang": ["import lib;\n" + B0, A0 + B0],
        "inc/lib.slang": [A0, A0 + B0, include("h.hlsli")],
        "inc/h.hlsli": HEADERS,
    },
    "pipelines": {
        "src/p.vert": [VERTEX.format(2), VERTEX.format(4), include("v.glsl"), ""],
        "src/v.glsl": [VERTEX.format(2), ""],
        "src/p.frag": [FRAGMENT, "#version 450\n"],
        "bindlens.toml": [
            "version = 1\n",
            'version = 1\n[[pipelines]]\nstages = ["src/p.vert", "src/p.frag"]\n',
        ],
    },
    "build scripts": {
        "src/a.hlsl": [A0 + BY_DEFINE + READS, A0 + SAMPLER + READS],
        "src/compile.bat": ["dxc -T ps_6_0 -DCLASH a.hlsl\r\n", "dxc @flags.rsp a.hlsl\r\n", ""],
        "src/flags.rsp": RESPONSES,
        "tools-1.2/build.sh": ["dxc -T ps_6_0 -spirv ../src/a.hlsl\n", ""],
        "host/main.cpp": ["#include <vulkan/vulkan.h>\n", "#include <d3d12.h>\n"],
        ".gitignore": ["host/\n", "tools*\n"],
    },
    "generated builds": {
        "src/a.hlsl": [A0 + BY_DEFINE + READS, A0 + SAMPLER + READS],
        "src/flags.rsp": RESPONSES,
        "src/shaders.cfg": ["a.hlsl -T ps -D CLASH=1\n", "a.hlsl -T ps\n"],
        "build/build.ninja": [NINJA.format("-DCLASH"), NINJA.format("@../src/flags.rsp")],
        "a.vcxproj": [MSBUILD.format(IMPORT + ITEM), MSBUILD.format(ITEM)],
        "a.props": [MSBUILD.format(DEFAULTS.format(name)) for name in ("CLASH", "CALM")],
        "compile_commands.json": ['[{"command": "dxc @src/flags.rsp src/a.hlsl"}]', "[]"],
    },
    "configuration": {
        "src/a.hlsl": SHADERS[:4],
        "b.hlsl": SHADERS[:4],
        "inc/h.hlsli": HEADERS[:4],
        ".gitignore": ["src/\n", "b.hlsl\n"],
        "bindlens.toml": [
            'version = 1\ndefines = ["CLASH"]\n',
            'version = 1\nexclude = ["src/"]\n',
            'version = 1\n[rules]\nbinding-overlap = "off"\n',
            commands("-I inc -D CLASH -no-such-flag"),
            commands("-I inc -D N={1,2,3} -D M={1,2,3}"),
        ],
        "src/shadertoolsconfig.json": ['{"hlsl.preprocessorDefinitions": {"CLASH": 1}}', "{}"],
        "src/compile_commands.json": [
            '[{"command": "dxc -T ps_6_0 -DCLASH -I ../inc a.hlsl"}]',
            '[{"command": "dxc -T ps_6_0 a.hlsl"}, {"command": "dxc b.hlsl -T"}]',
        ],
    },
}


class Editor:
    """A session without its threads, on a clock that moves only when the session waits."""

    def __init__(self, root):
        self.root, self.now, self.version = root, 0.0, 0
        self.tabs, self.shown, self.hint_refreshes = {}, {}, 0
        with self._clock():
            self.session = session.Session(self, SimpleNamespace(has_jobs=False), {})
        self.session.indexer = Mock()  # Each of these many sessions would start a process.
        self.session.meet(Capabilities(related_information=True, hint_refresh=True), "utf-16")
        self.session.set_roots([root.as_uri()])

    def text_document_publish_diagnostics(self, params):
        self.shown[params.uri] = params

    def workspace_inlay_hint_refresh(self, _):
        self.hint_refreshes += 1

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
        for path in (str(self.root / name) for name in self.tabs):
            assert self.session.report(path).commands == fresh.session.report(path).commands

    def _clock(self):
        clock = SimpleNamespace(monotonic=lambda: self.now, thread_time=float)
        return patch.object(session, "time", clock)


class User:
    """Does things at random. A step that is not possible just now does nothing."""

    def __init__(self, editor, texts, seed):
        self.editor, self.texts, self.random = editor, texts, random.Random(seed)

    def step(self):
        actions = [self.type] * 3 + [self.open, self.close, self.write] * 2
        action = self.random.choice([*actions, self.save, self.delete, self.rename])
        name = self.random.choice(list(self.texts))
        print(action.__name__, name)
        action(name, self.editor.root / name)

    def text(self, name):
        text = self.random.choice(self.texts[name])
        print(f"  {text!r}")
        return text

    def open(self, name, path):
        if path.exists():
            self.editor.type(name, path.read_bytes().decode("utf-8-sig"))

    def type(self, name, path):
        self.editor.type(name, self.text(name))

    def close(self, name, path):
        if name in self.editor.tabs:
            self.editor.close(name)

    def save(self, name, path):
        if name in self.editor.tabs:
            self.editor.write(name, self.editor.tabs[name])

    def write(self, name, path):
        self.editor.write(name, self.text(name))

    def delete(self, name, path):
        path.unlink(missing_ok=True)

    def rename(self, name, path):
        """The file or its folder: away, back again, or over another file of its kind."""
        if path.parent != self.editor.root and self.random.random() < 0.5:
            path = path.parent
        away = path.with_name(f"old-{path.name}")
        alike = [self.editor.root / one for one in self.texts if Path(one).suffix == path.suffix]
        old, new = self.random.choice([away, *alike]), path
        if not old.exists() or old == new:
            old, new = path, away
        if old.exists() and new.parent.exists() and not new.is_dir():
            print(f"  {old} to {new}")
            old.replace(new)


@pytest.mark.parametrize("seed", range(int(os.environ.get("BINDLENS_PROGRAMS", 3))))
@pytest.mark.parametrize("project", PROJECTS)
def test_any_sequence_ends_as_a_fresh_start_would(tmp_path, project, seed):
    editor = Editor(tmp_path)
    user = User(editor, PROJECTS[project], seed)
    for name in user.random.sample(list(PROJECTS[project]), len(PROJECTS[project]) * 2 // 3):
        editor.write(name, user.text(name))
    for _ in range(20):
        # The next step may come when the server has done nothing, or only part of its work.
        for _ in range(user.random.choice([1, 1, 2, 4])):
            user.step()
            editor.work(user.random.choice([0, 1, 3]))
        editor.assert_fresh()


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


def large_shader(result, length=300):
    """dxc refuses it unless it drops one of the two textures."""
    steps = "".join(f"    x = x * {n}.5 + at.x;\n" for n in range(length))
    return f"""Buffer<float> one : register(t0), two : register(t0), last;
        float main(int2 at : AT) : SV_Target {{
            float x = one[0] + last[0], y = two[0];\n{steps} return {result}; }}"""


@pytest.fixture
def large(editor):
    editor = editor({"a.hlsl": large_shader("x"), "bindlens.toml": commands("")}, "a.hlsl")
    assert editor.rules() == {}
    return editor


def first_answer(editor, text):
    """Whether the last register is sure right after an edit, and the rules that are published."""
    editor.type("a.hlsl", text)
    editor.work(1)
    layout = editor.session.quick_report(str(editor.root / "a.hlsl")).views[0].layout
    rules = [one.code for one in editor.shown[editor.uri("a.hlsl")].diagnostics]
    return layout.bindings[-1].doubt is None, rules


def test_typing_in_a_large_shader_is_answered_unsure_and_then_exactly(large):
    assert first_answer(large, large_shader("x + y")) == (False, [])
    refreshes = large.hint_refreshes
    assert large.rules() == {"a.hlsl": ["binding-overlap"]}
    assert large.hint_refreshes > refreshes
    assert first_answer(large, large_shader("x - y")) == (False, ["binding-overlap"])
    large.assert_fresh()


@pytest.mark.parametrize(
    ("length", "first"), [(300, (True, ["binding-overlap"])), (1200, (False, []))]
)
def test_opening_waits_for_the_exact_answer_unless_the_shader_is_very_large(editor, length, first):
    made = editor({"a.hlsl": large_shader("x + y", length), "bindlens.toml": commands("")})
    assert first_answer(made, large_shader("x + y", length)) == first
    assert made.rules() == {"a.hlsl": ["binding-overlap"]}


def test_an_edit_that_the_code_does_not_reach_is_answered_exactly(large):
    assert first_answer(large, large_shader("x") + "struct Apart { float f; };") == (True, [])


def test_a_request_that_is_not_repeated_waits_for_the_exact_answer(large):
    assert first_answer(large, large_shader("2 * x")) == (False, [])
    assert not large.session.report(str(large.root / "a.hlsl")).views[0].layout.doubts


def test_following_a_large_shader_gives_way_to_a_message(large):
    first_answer(large, large_shader("x + y"))
    large.work(1)
    with patch.object(large.session, "_worker") as worker:
        # The message comes once the work has begun.
        type(worker).has_jobs = PropertyMock(side_effect=[False, False, True])
        large.work(1)
    assert not large.shown[large.uri("a.hlsl")].diagnostics
    assert large.rules() == {"a.hlsl": ["binding-overlap"]}


def test_a_review_that_changes_nothing_sends_nothing(editor):
    made = editor({"a.hlsl": A0 + B0 + READS}, "a.hlsl")
    made.type("a.hlsl", A0 + B1 + READS)
    made.work(1)
    made.shown.clear()
    assert made.session.workspace.unreviewed()
    made.settled()
    assert (made.shown, made.session.workspace.unreviewed()) == ({}, [])


def test_hints_are_refreshed_once_the_build_of_a_large_project_has_been_read(editor):
    made = editor({f"host{n}.cpp": "" for n in range(400)})
    made.write("compile.bat", "dxc -T ps_6_0 -DCLASH a.hlsl")
    made.write("a.hlsl", A0 + BY_DEFINE + READS)
    made.type("a.hlsl", A0 + BY_DEFINE + READS)
    made.work(1)
    assert (made.shown[made.uri("a.hlsl")].diagnostics, made.hint_refreshes) == ([], 0)
    made.work(2)
    assert made.shown[made.uri("a.hlsl")].diagnostics and made.hint_refreshes == 1


def test_a_build_script_that_appears_in_a_dotted_folder(editor):
    made = editor({"a.hlsl": A0 + BY_DEFINE + READS}, "a.hlsl")
    made.write("tools-1.2/build.sh", "dxc -T ps_6_0 -DCLASH ../a.hlsl")
    assert made.rules() == {"a.hlsl": ["binding-overlap"]}
