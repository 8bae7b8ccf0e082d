import pickle
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from bindlens.cli import parallel
from bindlens.cli.checker import Checker
from bindlens.cli.findings_data import _sarif_message
from bindlens.cli.selection import Setup
from bindlens.workspace import Settings

CLASH = """
    //- a b,c.slang
    Texture2D first : register(t0);
    \tTexture2D second : register(t0);
"""
SHARED = """
    //- common.slangh
    Texture2D a : register(t0);
    Texture2D b : register(SLOT);
    Texture2D c : register(t0);
    float4 shade() { return a.Load(0) + b.Load(0) + c.Load(0); }
    //- one.slang
    #define SLOT t0
    #include "common.slangh"
    [shader("pixel")] float4 main() : SV_Target { return shade(); }
    //- two.slang
    #define SLOT t1
    #include "common.slangh"
    [shader("pixel")] float4 main() : SV_Target { return shade(); }
    //- lone.hlsli
    Texture2D d : register(t0);
    Texture2D e : register(t0);
    //- host.h
    int x : register(q0);
"""


def test_a_clean_shader(write, bindlens):
    write("//- a.slang\nTexture2D t;")
    assert bindlens("check") == (0, "Checked 1 file: no errors or warnings.\n", "")


def test_an_excerpt_marks_both_places(write, bindlens):
    write(CLASH)
    run = bindlens("check .")
    lines = run.out.split("\n")
    assert run.status == 1
    assert lines[0].startswith("warning[binding-overlap]: `second`")
    assert lines[1:5] == [
        " --> a b,c.slang:2:21",
        "2 |     Texture2D second : register(t0);",
        "  |                        ^^^^^^^^^^^^",
        "1 | Texture2D first : register(t0);",
    ]
    assert lines[5].startswith("  |                   ------------ ")


def test_concise(write, bindlens):
    write(CLASH)
    line = bindlens("check --format concise").out.split("\n")[0]
    assert line.startswith("a b,c.slang:2:21: warning: `second`")
    assert line.endswith(" [binding-overlap]")


def test_github(write, bindlens):
    write(CLASH)
    (line,) = bindlens("check --format github").out.splitlines()
    properties = (
        "file=a b%2Cc.slang,line=2,endLine=2,endColumn=33,title=bindlens%3A binding-overlap,col=21"
    )
    assert line.startswith(f"::warning {properties}::`second`")
    assert "%0Aa b,c.slang:1:19: " in line


def test_sarif(write, bindlens):
    write(CLASH)
    (run,) = bindlens("check --format sarif").json["runs"]
    (result,) = run["results"]
    assert [rule["id"] for rule in run["tool"]["driver"]["rules"]] == [result["ruleId"]]
    assert result["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "a%20b%2Cc.slang", "uriBaseId": "SRCROOT"},
        "region": {"startLine": 2, "startColumn": 21, "endLine": 2, "endColumn": 33},
    }
    assert _sarif_message("[a](b) {0}") == {"text": r"\[a\](b) {{0}}"}


def test_a_headers_finding_is_told_once_with_the_includers_that_it_holds_for(write, bindlens):
    write(SHARED)
    findings = bindlens("check --format json").json["findings"]
    told = {(f["file"], f["line"], *f["holdsFor"]) for f in findings if f["severity"] == "warning"}
    assert told >= {("common.slangh", 2, "one.slang"), ("common.slangh", 3), ("lone.hlsli", 2)}
    assert {file for file, *_ in told} == {"common.slangh", "lone.hlsli"}


def test_workers_give_the_same_answer(write):
    write(
        SHARED
        + "".join(f"    //- s{n}.slang\n    Texture2D t : register(u{n});\n" for n in range(8))
    )
    eager = "s._WARM_UP_SECONDS = s._WORTH_SECONDS = 0; s._CHUNK = s._FILES_A_WORKER = 2"
    eager += "; s._cores = lambda: 2"

    def output(prelude):
        script = f"from bindlens.cli import main, parallel as s\n{prelude}\nmain(['check'])"
        return subprocess.run(
            [sys.executable, "-c", script], capture_output=True, check=True
        ).stdout

    assert b"Checked 12 files" in output(eager) == output("s._cores = lambda: 1")


@pytest.mark.parametrize(("size", "workers"), [(2_000, 8), (600_000, 3)])
def test_small_shaders_get_every_core(write, monkeypatch, size, workers):
    Path("a.hlsl").write_bytes(b" " * size)
    started = []

    def shift(job, pending, count):
        started.append(count)
        return parallel._alone(job, pending)

    for name, value in {"_WARM_UP_SECONDS": -1, "_WORTH_SECONDS": -1, "_shift": shift}.items():
        monkeypatch.setattr(parallel, name, value)
    monkeypatch.setattr(parallel, "_cores", lambda: 8)
    result = SimpleNamespace(read=[str(Path("a.hlsl").absolute())])
    assert len(parallel.run("", lambda task: result, range(100))) == 100
    assert started == [workers]


def test_a_named_file_that_is_no_shader_does_not_pass_for_clean(write, bindlens):
    write("//- notes.txt\nhello")
    run = bindlens("check notes.txt")
    assert run.status == 2 and "notes.txt: this is not a shader" in run.err
    run = bindlens("check")
    assert run.status == 0 and "no shader was found" in run.out


def test_a_job_can_be_sent_to_a_spawned_worker(write):
    write("//- a.slang\nTexture2D t : register(SLOT);")
    checker = Checker(Setup((str(Path.cwd()),), Settings(defines=("SLOT=u0",))))
    result = pickle.loads(pickle.dumps(checker))(str(Path("a.slang").absolute()))
    assert [finding.rule for finding in result.findings] == ["register-class-mismatch"]


def test_notes_are_shown_for_one_file_and_counted_for_a_folder(write, bindlens):
    write("//- a.slang\nTexture2D grids[COUNT];\nTexture2D sky;")
    assert "info[unknown-layout]" in bindlens("check a.slang").out
    assert "info[unknown-layout]" in bindlens("check --all").out
    assert bindlens("check") == (
        0,
        "Checked 1 file: no errors or warnings. --all shows 1 further note.\n",
        "",
    )


def test_a_broken_configuration_stops_the_check(write, bindlens):
    write("//- bindlens.toml\nversion = 1\nexclud = []\n//- a.slang\nTexture2D t;")
    run = bindlens("check --format concise")
    assert run.status == 2
    assert run.out.startswith("bindlens.toml:2:1: error: `exclud`")


def test_utf16_is_named(write, bindlens):
    Path("a.hlsl").write_text("Texture2D t;", "utf-16")
    run = bindlens("check")
    assert "UTF-16" in run.out
    assert run.status


@pytest.mark.parametrize(
    "line", ["check", "check --format concise", "check --format github", "layout"]
)
def test_a_files_text_cannot_command_the_terminal(write, bindlens, line):
    code = b"Texture2D a : register(t0);\nTexture2D b : register(t0); // \x1b[2J \xe2\x80\xae \xe9"
    Path("\x1b]0;title\x07.slang").write_bytes(code)
    out = bindlens(line).out
    assert "binding-overlap" in out
    assert out.replace("\n", "").isprintable()


def test_colour_is_for_terminals_and_those_who_ask(write, bindlens, monkeypatch):
    write(CLASH)
    assert "\x1b[" not in bindlens("check").out
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    assert "\x1b[1;33mwarning" in bindlens("check").out
    monkeypatch.setenv("NO_COLOR", "1")
    assert "\x1b[" not in bindlens("check").out


def test_checking_one_file_imports_no_heavy_library(write):
    write("//- a.slang\nTexture2D t;")
    script = "import sys; from bindlens.cli import main; main(['check']); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert "bindlens.compilers.slangc" in modules
    assert not {"pygls", "rich", "pathspec", "json5", "tomllib", "multiprocessing"} & {*modules}


def test_a_finding_that_compares_variants_holds_for_none_in_particular(write, bindlens):
    write("""
        //- bindlens.toml
        version = 1
        [[shaders]]
        files = ["*.hlsl"]
        commands = ["dxc -D FOG={0,1}"]
        //- a.hlsl
        Texture2D fog;
        Texture2D sky;
        float4 main() : SV_Target { return (FOG ? fog.Load(0) : 0) + sky.Load(0); }
    """)
    (finding,) = bindlens("check --format json").json["findings"]
    assert (finding["rule"], finding["holdsFor"]) == ("unstable-binding", [])


def test_another_stage_is_not_taken_for_an_includer(write, bindlens):
    write("""
        //- skyVS.hlsl
        float4 main() : SV_Position { return 0; }
        //- skyPS.hlsl
        Texture2D sky : register(u0);
        float4 main() : SV_Target { return sky.Load(0); }
    """)
    assert [one["holdsFor"] for one in bindlens("check --format json").json["findings"]] == [[]]
