"""The index is compared with a new one after each change, and its steps count its work."""

import pytest

from bindlens import garbage, limits
from bindlens.invocation import Target
from bindlens.workspace import Workspace
from bindlens.workspace.index import Index, TooManyShaders, finish
from fixture import parse

RANGES = {("t", 0), ("b", 0), ("binding", 0)}
MAIN = "float4 main(int3 at : AT) : SV_Target { return %s.Load(at); }\n"
HEADER = "static const int N = 2;\n#define SLOT t8\nTexture2D sky : register(t0);\n"
PROJECT = f"""
//- common.hlsli
{HEADER}
//- a.hlsl
#include "common.hlsli"
Texture2D layers[N] : register(t1);
{MAIN % "layers[0]"}
//- passes/b.hlsl
#include "../COMMON.hlsli"
Texture2D shadow : register(SLOT);
#ifdef FOG
Texture2D fog : register(t5);
#endif
{MAIN % "shadow"}
//- apart.hlsl
Texture2D lone : register(t6);
{MAIN % "lone"}
"""


class Project:
    def __init__(self, markup, root):
        parse(markup).write(root)
        self.root = root
        self.workspace = Workspace([str(root)])
        self.index = Index(self.workspace)

    def taken(self, name, target=Target.D3D12):
        found = finish(self.index.taken(str(self.root / name), [target], RANGES))
        return {one.first + n for one in found.claims for n in range(one.length)}

    def steps_for(self, name):
        return len(list(self.index.taken(str(self.root / name), [Target.D3D12], RANGES)))

    def type(self, name, content):
        self.workspace.overlay(str(self.root / name), content)

    def slots(self):
        self.workspace.poll()
        fresh = Workspace()
        fresh.adopt(self.workspace.inputs)
        found = finish(self.index.find(""))
        assert found == finish(Index(fresh).find(""))
        return {holding.name: holding.slot for holding in found}


@pytest.fixture
def project(tmp_path):
    return lambda markup=PROJECT: Project(markup, tmp_path)


def test_a_header_has_the_slots_of_every_includer_and_switch(project):
    assert project().taken("common.hlsli") == {0, 1, 2, 5, 8}


def test_a_question_waits_only_for_the_shaders_that_it_needs(project):
    one = project()
    assert (one.steps_for("apart.hlsl"), one.steps_for("common.hlsli")) == (1, 3)
    assert one.steps_for("common.hlsli") == 0


@pytest.mark.parametrize(
    ("addition", "slots"),
    [
        ("Texture2D rain : register(t3); // new", {3}),
        ("cbuffer C : register(b9)\n{\n float4 c;\n};", {9}),
        ("float twice(float x)\n{\n return 2 * x;\n}", set()),
    ],
)
def test_a_new_resource_or_function_in_a_header_needs_no_includer(project, addition, slots):
    one = project()
    before = one.taken("common.hlsli")
    one.type("common.hlsli", HEADER + addition)
    assert one.steps_for("common.hlsli") == 1
    assert one.taken("common.hlsli") == before | slots


@pytest.mark.parametrize(
    ("header", "slots"),
    [
        (HEADER.replace("N = 2", "N = 4"), {0, 1, 2, 3, 4, 5, 8}),
        (HEADER.replace("t8", "t9"), {0, 1, 2, 5, 9}),
        (HEADER + "void f() {\n#undef SLOT\n#define SLOT t7\n}", {0, 1, 2, 5, 7}),
    ],
)
def test_an_edit_that_moves_other_files_is_followed(project, header, slots):
    one = project()
    one.taken("common.hlsli")
    one.type("common.hlsli", header)
    assert one.taken("common.hlsli") == slots


def test_an_automatic_slot_is_followed_after_any_edit(project):
    one = project(PROJECT + '//- c.slang\n#include "common.hlsli"\nTexture2D own;\n' + MAIN % "own")
    one.type("common.hlsli", more := HEADER + "Texture2D x[2] : register(t1);")
    assert 4 not in one.taken("common.hlsli")
    one.type("common.hlsli", more + "Texture2D y : register(t3);")
    assert 4 in one.taken("common.hlsli")


def test_an_automatic_slot_in_another_space_is_no_reason_to_wait(project):
    one = project(PROJECT.replace("register(SLOT)", "register(space1)"))
    one.taken("common.hlsli")
    one.type("common.hlsli", HEADER + "Texture2D rain : register(t3);")
    assert one.steps_for("common.hlsli") == 1


def test_other_stages_count(project):
    one = project(
        "//- lit.vert\n#version 450\nlayout(binding = 1) uniform sampler a;\nvoid main() {}\n"
        "//- lit.frag\n#version 450\nlayout(binding = 0) uniform sampler b;\nvoid main() {}\n"
        "//- sky.frag\n#version 450\nlayout(binding = 2) uniform sampler c;\nvoid main() {}\n"
    )
    assert one.taken("lit.frag", Target.VULKAN) == {0, 1}


@pytest.mark.parametrize("command", ["fxc /T ps_5_0", "dxc -T ps_6_0 -spirv"])
def test_an_includer_that_is_built_for_another_target_counts(project, command):
    one = project(f"""
        //- bindlens.toml
        version = 1
        shaders = [{{ files = ["b.hlsl"], commands = ["{command}"] }}]
        //- common.hlsli
        Texture2D own : register(t0);
        //- a.hlsl
        #include "common.hlsli"
        float4 main() : SV_Target {{ return 0; }}
        //- b.hlsl
        #include "common.hlsli"
        Texture2D other : register(t1);
        float4 main() : SV_Target {{ return 0; }}
    """)
    assert one.taken("common.hlsli") == {0, 1}


def test_a_target_that_is_not_checked_can_be_asked_for(project):
    assert project().taken("common.hlsli", Target.VULKAN) == {0, 1, 5, 8}


def test_an_include_by_macro_or_alias_is_followed(project):
    one = project(
        '//- bindlens.toml\nversion = 1\n[virtual-folders]\n"/Engine" = "lib"\n'
        "//- lib/common.hlsli\nTexture2D sky : register(t0);\n"
        '//- a.hlsl\n#define FILE "lib/common.hlsli"\n#include FILE\n'
        f"Texture2D a : register(t1);\n{MAIN % 'a'}"
        f'//- b.hlsl\n#include "/Engine/common.hlsli"\nTexture2D b : register(t2);\n{MAIN % "b"}'
    )
    assert one.taken("lib/common.hlsli") == {0, 1, 2}


def test_a_missing_include_leaves_freedom_open(project, tmp_path):
    one = project(PROJECT.replace("#ifdef FOG", '#include "gone.hlsli"\n#ifdef FOG'))
    assert not finish(
        one.index.taken(str(tmp_path / "common.hlsli"), [Target.D3D12], RANGES)
    ).is_whole
    assert finish(one.index.taken(str(tmp_path / "apart.hlsl"), [Target.D3D12], RANGES)).is_whole


def test_it_follows_edits_files_and_configuration(project, tmp_path):
    one = project(PROJECT.replace("Texture2D lone", '#include "late.hlsli"\nTexture2D lone'))
    assert one.slots()["shadow"] == "t8"
    one.type("common.hlsli", HEADER.replace("t8", "t9"))
    assert one.slots()["shadow"] == "t9"
    one.type("common.hlsli", None)
    (tmp_path / "new.hlsl").write_text("Texture2D novel : register(t4);\n" + MAIN % "novel")
    (tmp_path / "passes/late.hlsli").write_text("Texture2D late : register(t7);\n")
    assert one.slots().items() >= {("shadow", "t8"), ("novel", "t4"), ("late", "t7")}
    (tmp_path / "new.hlsl").unlink()
    assert "novel" not in one.slots()
    (tmp_path / "bindlens.toml").write_text('version = 1\ntargets = ["vulkan"]\n')
    assert one.slots()["shadow"] == "set 0, binding 8"


def test_the_chosen_target_is_searched_too(project):
    one = project()
    assert finish(one.index.find("binding 8")) == []
    one.workspace.choose_target(Target.VULKAN)
    assert [holding.name for holding in finish(one.index.find("binding 8"))] == ["shadow"]


def test_forgetting_all_caches_changes_nothing(project, monkeypatch):
    before = project().slots()
    monkeypatch.setattr(garbage.Allowance, "_BLOCKS", -(10**9))
    assert project().slots() == before


def test_a_file_that_is_no_shader_costs_nothing(project, tmp_path):
    one = project()
    one.slots()
    (tmp_path / "screenshot.png").write_text("")
    one.workspace.poll()
    assert list(one.index.everything()) == []


def test_too_many_shaders_are_refused(project, monkeypatch):
    monkeypatch.setattr(limits, "INDEXED_SHADERS", 3)
    with pytest.raises(TooManyShaders, match="more than 3 shaders"):
        project().slots()


def test_typing_in_one_of_the_shaders_that_define_a_macro_outdates_no_other(tmp_path):
    defining = "#define FOG\nTexture2D t : register(t1);\n" + MAIN % "t"
    project = Project(f"{PROJECT}//- a_fog.hlsl\n{defining}//- b_fog.hlsl\n{defining}", tmp_path)
    project.type("a_fog.hlsl", defining)
    assert "fog" not in project.slots()
    project.type("a_fog.hlsl", defining + "// typed\n")
    assert project.steps_for("passes/b.hlsl") == 0
    for name in ("a_fog.hlsl", "b_fog.hlsl"):
        project.type(name, defining.removeprefix("#define FOG"))
    assert project.slots()["fog"] == "t5"
