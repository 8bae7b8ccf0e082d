"""Which source wins, and how the search keeps up with a project."""

import json

import pytest

from bindlens.workspace.builds import search

ITEM = '<FxCompile Include="shaders/a.hlsl" ShaderType="Compute" ShaderModel="6.3"/>'
ENTRY = {"directory": ".", "command": "dxc -T cs_6_1 shaders/a.hlsl", "file": "shaders/a.hlsl"}
TOOLS = {"hlsl.additionalArguments": ["-Gis"], "hlsl.targetProfile": "cs_6_5"}
BY_RANK = {
    "bindlens.toml": 'version = 1\n[[shaders]]\nfiles = ["*.hlsl"]\ncommands = ["dxc -T cs_6_0"]',
    "compile_commands.json": json.dumps([ENTRY]),
    "build.ninja": "rule r\n  command = dxc -T cs_6_2 $in\nbuild a: r shaders/a.hlsl",
    "Game.vcxproj": f"<Project><ItemGroup>{ITEM}</ItemGroup></Project>",
    "Shaders.cfg": "shaders/a.hlsl -T cs -m 6_4",
    "shadertoolsconfig.json": json.dumps(TOOLS),
    "build.sh": "dxc -T cs_6_7 $file",
    "src/compile.cpp": 'auto arguments = { "-HV", "2021", "-T", "cs_6_8" };',
}
MANY = {f"src/{n}.cpp": "" for n in range(search._SMALL + search._CHECKED_AT_ONCE)}


def test_the_first_source_that_applies_wins(built):
    project, models = built(BY_RANK), []
    for name in (*BY_RANK, None):
        models.append(project.line().split()[2][-1])
        if name:
            (project.root / name).unlink()
            project.workspace.poll()
    assert "".join(models) == "012345786"


def test_tools_settings_without_arguments_add_to_a_script(built):
    tools = json.dumps({"hlsl.preprocessorDefinitions": {"A": 2}})
    project = built({"build.sh": "dxc -spirv -DA=1 -DB $file", "shadertoolsconfig.json": tools})
    assert project.line() == "dxc -T cs_6_6 -E main -spirv -DA=2 -DB"


def test_a_change_to_any_file_takes_effect(built):
    project = built(MANY)
    shader = str(project.root / "shaders/a.hlsl")
    project.workspace.overlay(shader, (project.root / "shaders/a.hlsl").read_text())
    assert project.targets() == ["d3d12"]
    project.write({"src/7.cpp": "#include <volk.h>"})
    assert shader in [path for _ in range(3) for path in project.workspace.poll()]
    assert project.targets() == ["vulkan"]
    project.write({"tools/build.sh": "dxc -spirv -Zpr $file"})
    assert project.workspace.poll() == [shader]
    assert project.line().endswith("-Zpr")
    project.write({"tools/build.sh": "dxc -spirv -Gis $file"})
    assert project.workspace.poll() == [shader]
    assert project.line().endswith("-Gis")


def test_a_shader_with_a_configured_command_line_reads_no_build(built, monkeypatch):
    entry = {"directory": ".", "command": "dxc -T ps_6_0 skyPS.hlsl", "file": "skyPS.hlsl"}
    files = {"skyPS.hlsl": "float4 main() : SV_Target { return 0; }", "skyVS.hlsl": ""}
    project, searched = built(files | {"compile_commands.json": json.dumps([entry])}), []
    monkeypatch.setattr(search.Search, "project", lambda self, root: searched.append(root))
    assert (project.warnings("skyPS.hlsl"), searched) == ([], [])


@pytest.mark.parametrize(
    "files", [MANY, {"a.cpp": ";" * search._SMALL_BYTES}], ids=["many", "long"]
)
def test_the_first_answer_does_not_wait_for_a_large_project(built, files):
    project = built(files | {"build.sh": "dxc -spirv $file"})
    shader = str(project.root / "shaders/a.hlsl")
    project.workspace.overlay(shader, (project.root / "shaders/a.hlsl").read_text())
    first = project.workspace.report(shader)
    assert (first.complete, first.views[0].command.origins) == (False, ())
    assert project.targets() == ["vulkan"]
    project.workspace.overlay(shader, "float4 main() : SV_Target { return 0; }")
    assert project.workspace.report(shader).complete


def test_a_folder_of_repositories_is_not_one_project(built):
    assert built({"other/.git/HEAD": "", "other/a.cpp": "#include <volk.h>"}).targets() == ["d3d12"]
