import os
import subprocess
import sys
from pathlib import Path

import pytest

from bindlens import checks
from bindlens.cli.sarif import _message, _rule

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
    assert _message("[a](b) {0}") == {"text": r"\[a\](b) {{0}}"}


def test_sarif_has_what_code_scanning_requires(write, bindlens):
    write(CLASH)
    log = bindlens("check --format sarif").json
    assert log["$schema"].endswith("sarif-schema-2.1.0.json")
    for name, rule in checks.RULES.items():
        described = _rule(name)
        assert described["shortDescription"]["text"] and described["help"]["text"]
        assert described["fullDescription"]["text"].startswith(rule.summary)
        assert len(described["fullDescription"]["text"]) <= 1000


@pytest.mark.parametrize(
    ("folder", "path"), [("game/shaders", "."), ("game/tools", "../shaders"), (".", "game")]
)
def test_code_hosts_get_paths_from_the_top_of_the_repository(
    write, bindlens, monkeypatch, folder, path
):
    write("""
        //- game/.git
        //- game/tools/notes.txt
        //- game/maps.slangh
        Texture2D first : register(t0);
        //- game/shaders/a.slang
        #include "../maps.slangh"
        Texture2D second : register(t0);
    """)
    top = Path("game").absolute()
    monkeypatch.chdir(folder)
    annotation = bindlens("check --format github", path).out
    assert " file=shaders/a.slang," in annotation and "%0Amaps.slangh:1:19: " in annotation
    (run,) = bindlens("check --format sarif", path).json["runs"]
    assert run["originalUriBaseIds"]["SRCROOT"]["uri"] == f"{top.as_uri()}/"
    places = (*run["results"][0]["locations"], *run["results"][0]["relatedLocations"])
    uris = [place["physicalLocation"]["artifactLocation"]["uri"] for place in places]
    assert uris == ["shaders/a.slang", "maps.slangh"]


def test_a_headers_finding_is_told_once_with_the_includers_that_it_holds_for(write, bindlens):
    write(SHARED)
    findings = bindlens("check --format json").json["findings"]
    told = {(f["file"], f["line"], *f["holdsFor"]) for f in findings if f["severity"] == "warning"}
    assert told >= {("common.slangh", 2, "one.slang"), ("common.slangh", 3), ("lone.hlsli", 2)}
    assert {file for file, *_ in told} == {"common.slangh", "lone.hlsli"}


def test_a_named_file_that_is_no_shader_does_not_pass_for_clean(write, bindlens):
    write("//- notes.txt\nhello")
    run = bindlens("check notes.txt")
    assert run.status == 2 and "notes.txt: this is not a shader" in run.err
    run = bindlens("check")
    assert run.status == 0 and "no shader was found" in run.out


def test_notes_are_shown_for_one_file_and_counted_for_a_folder(write, bindlens):
    write("//- a.slang\nTexture2D grids[COUNT];\nTexture2D sky;")
    assert "info[unknown-layout]" in bindlens("check a.slang").out
    assert "info[unknown-layout]" in bindlens("check --all").out
    run = bindlens("check")
    assert "info[" not in run.out and run.out.endswith(" --all shows 1 further note.\n")


def test_a_broken_configuration_stops_the_check(write, bindlens):
    write("//- bindlens.toml\nversion = 1\nexclud = []\n//- a.slang\nTexture2D t;")
    run = bindlens("check --format concise")
    assert run.status == 2
    assert run.out.startswith("bindlens.toml:2:1: error: `exclud`")


@pytest.mark.parametrize(
    "line", ["check", "check --format concise", "check --format github", "layout"]
)
def test_a_files_text_cannot_command_the_terminal(write, bindlens, line):
    code = b"Texture2D a : register(t0);\nTexture2D b : register(t0); // \x1b[2J \xe2\x80\xae \xe9"
    name = "\u202e" if os.name == "nt" else "\x1b]0;title\x07"  # Windows allows no control codes
    Path(f"{name}.slang").write_bytes(code)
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


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "utf-16-be", "utf-32"])
@pytest.mark.parametrize("name", ["a.hlsl", "a.hlsli", "a.vs", "a.fsh", "a.mesh", "a.shd"])
def test_a_shader_in_another_encoding_is_named(write, bindlens, name, encoding):
    write('//- bindlens.toml\nversion = 1\n[[shaders]]\nfiles = ["*.shd"]\ncommands = ["dxc"]')
    Path(name).write_text("// Größe\nTexture2D t;", encoding)
    run = bindlens("check --format concise")
    assert run.status == 1
    assert run.out.startswith(f"{name}:1:1: warning: ") and "UTF-16" in run.out


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("teapot.mesh", b"vec3 position;\0" + bytes(range(256)) * 20),
        ("Program.fs", "let twice x = x * 2;;".encode("utf-16")),
        ("resource.h", "typedef float float4[4];".encode("utf-16")),
    ],
)
def test_an_unreadable_file_that_is_no_shader_is_passed_over(write, bindlens, name, content):
    write("//- a.slang\nTexture2D t;")
    Path(name).write_bytes(content)
    assert bindlens("check") == (0, "Checked 1 file: no errors or warnings.\n", "")


@pytest.mark.parametrize("path", [".", "private"])
def test_a_folder_that_may_not_be_read_is_named(write, bindlens, lock, path):
    write("//- a.slang\nTexture2D t;\n//- private/b.slang\nTexture2D t;")
    lock("private")
    run = bindlens("check", path)
    assert run.status == 2 and "private: this folder may not be read" in run.err


@pytest.mark.parametrize("folder", ["build", ".cache"])
def test_a_folder_that_is_not_searched_need_not_be_readable(write, bindlens, lock, folder):
    write(f'//- .gitignore\nbuild/\n//- a.slang\n#include "x.h"\n//- {folder}/b.slang')
    lock(folder)
    assert bindlens("check").status == 0


def test_a_target_that_the_compiler_lacks_is_said_to_be_ignored(bindlens, write):
    write("""
        //- a.comp
        #version 450
        layout(set = 0, binding = 0) buffer Out { vec4 result; };
        void main() { result = vec4(1); }
        //- b.slang
        [shader("compute")] [numthreads(1, 1, 1)] void main() {}
    """)
    run = bindlens("check --target metal")
    assert (run.status, run.err) == (
        0,
        "bindlens: --target metal was ignored for glslang, which has no such target: "
        "`a.comp`, for one, was checked for Vulkan\n",
    )
    assert bindlens("check --target metal --target vulkan").err == ""
