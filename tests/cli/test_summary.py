"""`check` says how much it checked, and `--fail-on` decides what fails."""

from pathlib import Path
from textwrap import dedent

import pytest

PROJECT = """
    //- sure.slang
    #include "maps.slangh"
    [shader("compute")] void main() {}
    //- maps.slangh
    Texture2D sky;
    //- a.slang
    Texture2D pages[PAGES], grids[GRIDS], last;
    //- b.slang
    Texture2D pages[PAGES], last;
    //- Water.shader
    Shader "Custom/Water" {}
    //- Fire.shader
    Shader "Custom/Fire" {}
    //- .gitignore
    Generated.shader
    //- Generated.shader
"""


def test_the_summary_ends_the_text(write, bindlens):
    write(PROJECT)
    assert bindlens("check") == (
        0,
        dedent("""\
            Unsure of 2 files: depends on `PAGES`, which is not defined
            Unsure of 1 file: depends on `GRIDS`, which is not defined
            Skipped Fire.shader, Water.shader: ShaderLab is not modelled
            Checked 4 files (2 unsure), skipped 2: no errors or warnings. --all shows 3 further notes.
        """),  # noqa: E501
        "",
    )


def test_only_the_commonest_causes_are_listed_unless_all_are_asked_for(write, bindlens):
    shader = "//- {0}.slang\nTexture2D t[{1}], last;\n"
    write("".join(shader.format(at, name) for at, name in enumerate("ZZYYXXAB")))
    *causes, more, _ = bindlens("check").out.splitlines()
    assert [line.split("`")[1] for line in causes] == ["X", "Y", "Z"]
    assert more == "Unsure for 2 other causes; --all lists them"
    assert "Unsure of 7.slang: depends on `B`" in bindlens("check --all").out


def test_json_has_the_counts_and_the_files(write, bindlens):
    write(PROJECT)
    found = bindlens("check --format json").json
    assert found["summary"] == {"checked": 4, "unsure": 2, "skipped": 2}
    assert found["unsure"][1] == {"file": "b.slang", "doubts": ["`PAGES`, which is not defined"]}
    assert found["skipped"][0] == {"file": "Fire.shader", "reason": "ShaderLab is not modelled"}


@pytest.mark.parametrize("name", ["github", "sarif"])
def test_other_formats_have_it_on_standard_error(write, bindlens, name):
    write(PROJECT)
    run = bindlens(f"check --format {name}")
    assert "Water.shader" in run.err and "Checked 4 files (2 unsure), skipped 2" in run.err
    assert "Checked" not in run.out


def test_what_was_not_laid_out_is_not_counted_as_checked(write, bindlens, lock):
    write('//- a.slang\n#include "wide.slangh"\n//- private/b.slang')
    Path("wide.slangh").write_text("Texture2D t;", "utf-16")
    Path("wide.hlsl").write_text("Texture2D t;", "utf-16")
    lock("private")
    found = bindlens("check --format json").json
    assert found["summary"] == {"checked": 1, "unsure": 1, "skipped": 3}
    assert [one["file"] for one in found["skipped"]] == ["private", "wide.hlsl", "wide.slangh"]


def test_a_file_of_another_language_that_is_configured_is_checked(write, bindlens):
    write("""
        //- bindlens.toml
        version = 1
        [[shaders]]
        files = ["*.compute"]
        commands = ["dxc -T cs_6_0"]
        //- blur.compute
        [numthreads(1, 1, 1)] void main() {}
    """)
    assert bindlens("check").out == "Checked 1 file: no errors or warnings.\n"


def test_a_file_counts_once_however_many_runs_compile_it(write, bindlens):
    write("""
        //- db.json
        [{"directory": ".", "arguments": ["slangc", "a.slang", "-target", "hlsl"]},
         {"directory": ".", "arguments": ["slangc", "a.slang", "-target", "hlsl", "-DN=2"]}]
        //- a.slang
        Texture2D pages[N], last;
    """)
    found = bindlens("check --format json --compile-commands db.json").json
    assert found["summary"] == {"checked": 1, "unsure": 1, "skipped": 0}


CLASH = "//- a.slang\nTexture2D a : register(t0);\nTexture2D b : register(t0);"
AS_ERROR = '//- bindlens.toml\nversion = 1\n[rules]\nbinding-overlap = "error"\n'


@pytest.mark.parametrize(
    ("files", "statuses"),
    [
        ("//- a.slang\nTexture2D t;", [0, 0, 0]),
        ("//- a.slang\nTexture2D t[N], u;", [0, 0, 1]),
        ("//- a.shader\nShader {}", [0, 0, 1]),
        (CLASH, [0, 1, 1]),
        (AS_ERROR + CLASH, [1, 1, 1]),
        (f"//- bindlens.toml\nversion =\n{CLASH}", [2, 2, 2]),
    ],
    ids=["clean", "unsure", "skipped", "warning", "error", "could not run"],
)
def test_fail_on(write, bindlens, files, statuses):
    write(files)
    runs = [bindlens("check --fail-on", level) for level in ("error", "warning", "unsure")]
    assert [run.status for run in runs] == statuses
    assert bindlens("check") == runs[1]
