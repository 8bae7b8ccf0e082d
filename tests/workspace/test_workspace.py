import os

import pytest

from bindlens import compilers
from bindlens.findings import Edit, Location
from bindlens.invocation import Compiler, Target
from bindlens.source.store import Disk
from bindlens.workspace import Cancelled, Choice, Monitor, Workspace
from fixture import slots
from systems import needs_links

TWO_SHADERS = """
    //- common.slangh
    Texture2D shared_map;
    //- a.slang
    #include "common.slangh"
    Texture2D own;
    //- b.slang
    Texture2D alone;
"""
MANY_VARIANTS = """
    //- bindlens.toml
    version = 1
    [[shaders]]
    files = ["a.slang"]
    commands = ["slangc -target hlsl -D N={1,2,3,4} -D M={1,2,3,4}"]
    //- a.slang
    Texture2D maps[N];
    Texture2D last;
"""


@pytest.fixture
def laid_out(monkeypatch):
    """The invocations that have been laid out."""
    invocations, analyse = [], compilers.analyse

    def recording(invocation, front_end):
        invocations.append(invocation)
        return analyse(invocation, front_end)

    monkeypatch.setattr(compilers, "analyse", recording)
    return invocations


def test_an_edit_affects_the_open_files_that_read_it(project):
    files = project(TWO_SHADERS)
    for name in ("a.slang", "b.slang"):
        files.open(name)
    untouched = files.report("b.slang")
    assert files.slots("a.slang")["own"] == "t1"

    assert files.open("common.slangh", "Texture2D x, y;") == ["common.slangh", "a.slang"]
    assert files.slots("a.slang")["own"] == "t2"
    assert files.report("b.slang") is untouched

    assert files.workspace.overlay(files.path("common.slangh"), None) == [files.path("a.slang")]
    assert files.slots("a.slang")["own"] == "t1"


def test_polling_notices_a_header_change_go_and_come_back(project):
    files = project(TWO_SHADERS)
    files.open("a.slang")
    files.report("a.slang")
    files.write("//- a.spv")
    assert files.workspace.poll() == []

    def own():
        assert files.workspace.poll() == [files.path("a.slang")]
        return files.slots("a.slang")["own"]

    files.write("//- common.slangh\nTexture2D x[3];")
    assert own() == "t3"
    os.remove(files.path("common.slangh"))
    assert own() == "t0?"
    files.write("//- moved/common.slangh\nTexture2D x[2];")
    assert own() == "t2"


def test_a_document_that_is_no_file():
    workspace = Workspace()
    workspace.overlay(
        "untitled:Untitled-1", "Texture2D a : register(t0);\nTexture2D b : register(t0);"
    )
    (finding,) = workspace.report("untitled:Untitled-1").findings["untitled:Untitled-1"]
    assert (finding.rule, finding.severity) == ("binding-overlap", "warning")


def test_a_keystroke_lays_out_one_command_and_shown_targets_wait(project, laid_out):
    files = project("//- a.slang\nTexture2D t;\n[numthreads(1, 1, 1)] void fill() {}")
    files.open("a.slang")
    files.report("a.slang")
    laid_out.clear()
    files.open("a.slang", "Texture2D u;\n[numthreads(1, 1, 1)] void fill() {}")
    files.report("a.slang")
    assert [one.target for one in laid_out] == ["d3d12"]
    for _ in range(2):
        files.workspace.views(files.path("a.slang"))
    assert [one.target for one in laid_out] == ["d3d12", "vulkan", "metal", "webgpu"]


def test_a_listed_shader_needs_no_scan_and_no_other_target(project, laid_out):
    listed = []

    class Watched(Disk):
        def entries(self, folder):
            listed.append(folder)
            return super().entries(folder)

    files = project(
        """
        //- compile_commands.json
        [{"directory": "shaders", "command": "slangc a.slang -target spirv"}]
        //- shaders/a.slang
        Texture2D t;
        //- assets/b.slang
        """,
        store=Watched(),
    )
    files.open("shaders/a.slang")
    assert len(files.workspace.views(files.path("shaders/a.slang"))) == len(laid_out) == 1
    assert files.path("assets") not in listed


def test_many_variants_wait_for_a_complete_report(project):
    files = project(MANY_VARIANTS)
    files.open("a.slang")
    files.workspace.choose(files.path("a.slang"), Choice(variant="N=3 M=1"))
    quick = files.report("a.slang")
    assert (len(quick.views), len(quick.commands), quick.complete) == (1, 16, False)
    assert files.slots("a.slang")["last"] == "t3"
    whole = files.report("a.slang", complete=True)
    assert (len(whole.views), whole.complete) == (16, True)


def test_long_work_is_reported_and_can_be_cancelled(project):
    class Impatient(Monitor):
        limit = 3

        def step(self, task, done, total):
            steps.append((done, total))
            if done == self.limit:
                raise Cancelled

    steps, monitor = [], Impatient()
    files = project(MANY_VARIANTS, monitor=monitor)
    with pytest.raises(Cancelled):
        files.report("a.slang", complete=True)
    assert steps[-1] == (3, 16)
    monitor.limit = None
    assert len(files.report("a.slang", complete=True).views) == 16
    assert steps[-1] == (16, 16)


@pytest.mark.parametrize(
    ("choice", "compiler", "slot"),
    [
        (Choice(), "dxc", "t0"),
        (Choice(target=Target.VULKAN), "dxc", "binding1"),
        (Choice(target=Target.METAL), "slangc", "texture2"),
        (Choice(compiler=Compiler.SLANGC), "slangc", "t2"),
    ],
)
@pytest.mark.parametrize(
    "configuration",
    [
        '//- bindlens.toml\nversion = 1\ndefines = ["N=2"]',
        '//- compile_commands.json\n[{"command": "dxc -T ps_6_0 -D N=2 a.hlsl"}]',
    ],
)
def test_any_target_and_compiler_can_be_chosen(project, configuration, choice, compiler, slot):
    code = "Texture2D unused[N];\nTexture2D t;\nfloat4 main() : SV_Target { return t.Load(0); }"
    files = project(f"{configuration}\n//- a.hlsl\n{code}")
    files.workspace.choose(files.path("a.hlsl"), choice)
    assert (files.invocation("a.hlsl").compiler, files.slots("a.hlsl")["t"]) == (compiler, slot)


def test_an_edit_can_be_tried_without_being_kept(project):
    files = project(TWO_SHADERS)
    files.open("a.slang")
    before = files.report("a.slang")
    edit = Edit(Location(files.path("common.slangh"), 20, 20), "[5]")
    assert slots(files.workspace.try_edits(files.path("a.slang"), [edit])[0].layout)["own"] == "t5"
    assert files.report("a.slang") is before
    files.open("a.slang", '#include "common.slangh"\nTexture2D renamed;')
    assert files.slots("a.slang")["renamed"] == "t1"


def test_an_internal_error_costs_one_file(project, monkeypatch, caplog):
    files, analyse = project(TWO_SHADERS), compilers.analyse

    def faulty(invocation, front_end):
        assert not invocation.files[0].endswith("a.slang")
        return analyse(invocation, front_end)

    monkeypatch.setattr(compilers, "analyse", faulty)
    assert [finding.rule for finding in files.findings("a.slang")] == ["internal-error"]
    assert "AssertionError" in caplog.text
    assert files.slots("b.slang") == {"alone": "t0"}


def test_a_search_passes_over_what_is_hidden_ignored_or_no_shader(project):
    names = ".git/a.hlsl build/a.hlsl vendor/a.hlsl src/a.gen.hlsl src/a.h src/model.mesh"
    wanted = ["src/a.hlsl", "src/b.hlsli", "src/keep.gen.hlsl"]
    files = project(
        '//- bindlens.toml\nversion = 1\nexclude = ["vendor/"]\n'
        "//- .gitignore\nbuild/\n*.gen.hlsl\n//- src/.gitignore\n!keep.gen.hlsl\n"
        + "".join(f"//- {name}\n" for name in (*names.split(), *wanted))
    )
    assert list(map(files.name, files.workspace.shaders_in(str(files.root)))) == wanted


def test_a_malformed_line_of_a_gitignore_spoils_no_other(project):
    files = project("//- .gitignore\nbin\\\nbuild/\n//- build/a.hlsl\n//- b.hlsl\n")
    assert list(map(files.name, files.workspace.shaders_in(str(files.root)))) == ["b.hlsl"]


@needs_links
def test_links_are_followed_but_not_in_circles(tmp_path):
    root, outside = tmp_path / "root", tmp_path / "outside"
    for folder in (root, outside):
        folder.mkdir()
        (folder / "a.hlsl").touch()
    links = {
        "root/up": ".",
        "root/self": "root/self",
        "root/sdk": "outside",
        "outside/back": "root",
    }
    for link, target in links.items():
        (tmp_path / link).symlink_to(tmp_path / target, target_is_directory=True)
    assert Workspace([str(root)]).shaders_in(str(root)) == [
        str(root / "a.hlsl"),
        str(root / "sdk/a.hlsl"),
    ]
