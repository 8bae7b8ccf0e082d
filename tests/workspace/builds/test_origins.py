"""`layout`, hover and the status bar say where each flag came from."""

import json
from dataclasses import astuple

from bindlens import cli
from bindlens.ide.builds import builds
from bindlens.ide.hover import hover
from bindlens.syntax.cursor import Cursor

SCRIPT = {"build.sh": 'T="-fvk-t-shift 30 0"\ndxc -spirv $T -fvk-u-shift $U 0 "$file"'}


def printed(project, monkeypatch, capsys, *arguments):
    monkeypatch.chdir(project.root)
    assert cli.main(["layout", *arguments]) == 0
    return capsys.readouterr().out


def test_layout_as_text(built, monkeypatch, capsys):
    lines = printed(built(SCRIPT), monkeypatch, capsys, "shaders/a.hlsl").splitlines()
    assert lines[1:5] == [
        "dxc, with flags that are partly guessed; checked for Vulkan",
        "  build.sh:2: -spirv (Vulkan)",
        "  build.sh:1: -fvk-t-shift 30 0 (Vulkan)",
        "",
    ]


def test_layout_as_json(built, monkeypatch, capsys):
    output = printed(built(SCRIPT), monkeypatch, capsys, "--format", "json", "shaders/a.hlsl")
    (program,) = json.loads(output)["programs"]
    assert program["origins"][1] == {"flag": "-fvk-t-shift 30 0", "file": "build.sh", "line": 1}


def test_a_response_file_on_bindlenss_own_command_line(built, monkeypatch, capsys):
    project = built({"all.rsp": "-T cs_6_0 -spirv\n-fvk-t-shift 30 0\nshaders/a.hlsl"})
    output = printed(project, monkeypatch, capsys, "--format", "json", "--", "dxc", "@all.rsp")
    assert [one["index"] for one in json.loads(output)["programs"][0]["bindings"]] == [0, 30, 0]


def test_hover(built):
    report = built(SCRIPT).report()
    text = report.texts[report.path]

    def on(word):
        return hover(report.views, Cursor(text, text.content.index(word))).page.plain()

    assert "shifted by 30 (`-fvk-t-shift 30 0`), from `build.sh:1`" in on("source")
    assert "depends on `-fvk-u-shift $U 0`" in on("result")
    assert "`-spirv` from `build.sh:2`" in on("main")


def test_the_status_bar(built):
    project = built(SCRIPT)
    active, script = next(iter(builds(project.report()).values())), str(project.root / "build.sh")
    assert [astuple(source) for source in active.sources] == [
        ("-spirv", script, 1, True),
        ("-fvk-t-shift 30 0", script, 0, True),
        ("-fvk-u-shift $U 0", script, 1, False),
    ]
