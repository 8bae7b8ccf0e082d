import json
import os

import pytest

from bindlens.workspace import Workspace
from systems import needs_links

SOURCES = """//- real/My Headers/maps.hlsli
Texture2D maps[COUNT];
//- real/shaders/lit.hlsl
#include "maps.hlsli"
Texture2D last;
float4 main() : SV_Target { return maps[0].Load(0) + last.Load(0); }
"""
LIT = "real/shaders/lit.hlsl"
DXC = "dxc -T ps_6_0 -D COUNT=3"


def database(files, *commands, directory="real", file="lit.hlsl"):
    entries = [
        {"directory": files.path(directory), "file": file, "command": command}
        for command in commands
    ]
    (files.root / "real/compile_commands.json").write_text(json.dumps(entries))


@pytest.mark.parametrize(
    "command",
    [
        rf'{DXC} -I ".\My Headers" shaders\lit.hlsl',
        f'cd shaders && {DXC} "-I../My Headers" lit.hlsl -Fo lit.cso && spirv-val lit.cso',
        rf'cmd.exe /C "cd /D shaders && {DXC} -I "..\My Headers" lit.hlsl"',
        f'cmake -E chdir shaders cmake -E env A=1 {DXC} -I "../My Headers" lit.hlsl > log',
        f'{DXC} -I "My Headers" shaders/../shaders/./lit.hlsl',
        f'{DXC} -I "My Headers" Shaders/LIT.hlsl',
    ],
)
def test_an_entry_is_found_however_it_is_written(project, command):
    files = project(SOURCES)
    database(files, command)
    assert files.slots(LIT)["last"] == "t3"
    assert files.invocation(LIT).files == (files.path(os.path.normpath(LIT)),)
    assert files.mistakes() == []


def test_each_compiler_run_of_an_entry_counts(project):
    files = project(SOURCES)
    run = f'{DXC} -I "My Headers" shaders/lit.hlsl'
    database(files, f"{run} && {run} -spirv")
    assert files.targets(LIT) == ["d3d12", "vulkan"]


def test_no_entry_point_is_guessed_for_an_entry(project):
    files = project("//- real/a.slang\nfloat4 VSMain() : SV_Position { return 0; }")
    database(files, "slangc a.slang -target spirv")
    assert files.invocation("real/a.slang").entries == ()


def test_a_cpp_entry_that_mentions_a_shader_compiler_is_passed_over(project):
    files = project(SOURCES)
    database(files, "c++ -I glslang 'a.cpp", file="a.cpp")
    assert files.invocation(LIT).guessed
    assert files.mistakes() == []


@needs_links
@pytest.mark.parametrize(("built", "opened"), [("real", "link"), ("link", "real")])
def test_unsaved_text_counts_when_the_build_goes_through_other_links(project, built, opened):
    files = project(SOURCES)
    (files.root / "link").symlink_to(files.root / "real", target_is_directory=True)
    top = (files.root / built).as_posix()
    database(files, f'{DXC} "-I{top}/My Headers" "{top}/shaders/lit.hlsl"', directory=built)
    files.workspace = Workspace([files.path(opened)])
    header, shader = f"{opened}/My Headers/maps.hlsli", f"{opened}/shaders/lit.hlsl"
    files.open(header, "Texture2D maps[COUNT * 2];")
    assert files.slots(shader)["last"] == "t6"
    assert files.name(files.report(header).includer) == shader


@pytest.mark.skipif(os.name == "nt", reason="Windows drops `..` before it follows links")
def test_dots_climb_from_where_a_linked_build_folder_really_is(project):
    files = project(f"{SOURCES}//- real/out/stamp\n")
    (files.root / "out").symlink_to(files.root / "real/out")
    database(files, f'{DXC} "-I../My Headers" ../shaders/lit.hlsl', directory="out")
    assert files.slots(LIT)["last"] == "t3"


def test_two_files_whose_names_differ_only_in_case_keep_their_own_entries(project):
    files = project(f"{SOURCES}//- real/shaders/LIT.hlsl\nTexture2D other;")
    if len(os.listdir(files.root / "real/shaders")) == 1:
        pytest.skip("this file system ignores letter case")
    database(files, f"{DXC} shaders/LIT.hlsl")
    assert files.invocation(LIT).guessed
    assert not files.invocation("real/shaders/LIT.hlsl").guessed
