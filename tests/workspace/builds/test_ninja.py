"""`build.ninja`, and response files."""

import json

import pytest

CMAKE = {
    "out/build/debug/CMakeFiles/rules.ninja": "rule CUSTOM_COMMAND\n  command = $COMMAND\n",
    "out/build/debug/build.ninja": r"""
        include CMakeFiles/rules.ninja
        build a.o: CXX a.cpp
          FLAGS = -Idxc/include
        build a.spv | ${cmake_ninja_workdir}a.spv: CUSTOM_COMMAND ../../../shaders/a.hlsl
          COMMAND = cmd.exe /C "cd /D ..\..\.. && C:\SDK\dxc.exe -T cs_6_1 shaders\a.hlsl -Fo a.spv"
    """,
    ".gitignore": "out/",
}


def test_as_cmake_writes_it_into_an_ignored_folder(built):
    project = built(CMAKE)
    assert project.line() == "dxc -T cs_6_1 -Fo a.spv"
    assert not project.command().invocation.guessed
    assert project.origins()["-T cs_6_1"] == "build.ninja:4"


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_scopes_escapes_and_ninjas_own_response_files(built, line_end):
    top = "tool = dxc\nmodel = 6_0\nrule hlsl\n  command = $tool @$out.rsp $in\n"
    top += "  rspfile = $out.rsp\n  rspfile_content = -T cs_${model} $flags\nsubninja part.ninja\n"
    part = "model = 6_4\nbuild a$ b.cso: $\n    hlsl shaders/a.hlsl | other.hlsl\n"
    part += "  # a comment\n  flags = -DCOST=$$1 $\n      -Zpr\n"
    files = {"build.ninja": top, "part.ninja": part}
    project = built({name: text.replace("\n", line_end).encode() for name, text in files.items()})
    assert project.line() == "dxc -T cs_6_4 -DCOST=$1 -Zpr"


@pytest.mark.parametrize(
    "text",
    [
        "include build.ninja\nbuild a: dxc",
        "rule r\n  command = dxc $a\n  a = $command\nbuild a: r shaders/a.hlsl",
        "a = dxc\n" + "a = $a$a\n" * 100 + "rule r\n  command = $a\nbuild a: r shaders/a.hlsl",
    ],
    ids=["includes itself", "circular rule", "doubling"],
)
def test_passed_over(built, text):
    assert built({"build.ninja": text}).command().origins == ()


RESPONSE = {"flags.rsp": "# for every shader\n-T cs_6_3\n@more.rsp", "more.rsp": '-I "my inc"\r\n'}
ENTRY = {"directory": ".", "command": "dxc @all.rsp", "file": "shaders/a.hlsl"}
USERS = {
    "bindlens.toml": 'version = 1\n[[shaders]]\nfiles = ["*.hlsl"]\ncommands = ["dxc @flags.rsp"]',
    "compile_commands.json": json.dumps([ENTRY]),
    "build.ninja": "rule r\n  command = dxc @flags.rsp $in\nbuild a: r shaders/a.hlsl",
    "build.bat": "dxc @flags.rsp shaders/a.hlsl",
}


@pytest.mark.parametrize("name", USERS)
def test_any_command_line_may_have_response_files(built, name):
    project = built({name: USERS[name], "all.rsp": "shaders/a.hlsl @flags.rsp", **RESPONSE})
    assert project.command().invocation.include_paths == (str(project.root / "my inc"),)
    assert project.origins()["-T cs_6_3"] == "flags.rsp:2"
    project.write({"flags.rsp": "-T cs_6_4"})
    project.workspace.poll()
    assert "-T cs_6_4" in project.line()


@pytest.mark.parametrize(
    ("files", "message"), [({}, "was not found"), ({"flags.rsp": "@flags.rsp"}, "names itself")]
)
def test_a_bad_response_file_of_a_configured_command_is_an_error(built, files, message):
    project = built({"bindlens.toml": USERS["bindlens.toml"], **files})
    shader = str(project.root / "shaders/a.hlsl")
    (finding,) = project.workspace.report(shader).findings[shader]
    assert message in finding.message
