import os
from pathlib import Path
from textwrap import dedent

import pytest

from systems import needs_git

SHADER = """#include "material.hlsli"
float4 main() : SV_Target { return shade(); }
"""


def material(*textures):
    declarations = "".join(f"Texture2D {name};\n" for name in textures)
    total = " + ".join(f"{name}.Load(0)" for name in textures)
    return f"//- material.hlsli\n{declarations}float4 shade() {{ return {total}; }}\n"


@pytest.fixture
def three_shaders(commit):
    commit(material("albedo", "normals") + "".join(f"//- {n}.hlsl\n{SHADER}" for n in "abc"))


def moves(run):
    """Each move as its name, its values, and its causes."""
    return [
        (one["name"], value["before"], value["after"], *(c["message"] for c in one["causes"]))
        for one in run.json["changes"]
        for value in one["values"]
        if one["change"] == "moved"
    ]


def test_a_texture_added_to_a_shared_header_moves_the_others(three_shaders, write, git, bindlens):
    write(material("detail", "albedo", "normals"))
    status = git("status", "--porcelain")
    run = bindlens("diff")
    assert run.status == 1
    assert run.out == dedent("""\
        Moved because `detail` was added (material.hlsli:1)
          albedo   Direct3D 12  t0 -> t1  in 3 shaders  material.hlsli:2
          normals  Direct3D 12  t1 -> t2  in 3 shaders  material.hlsli:3

        Added
          detail  Direct3D 12  t0  in 3 shaders  material.hlsli:1

        Since HEAD: 2 moved, 1 added.
    """)
    assert git("status", "--porcelain") == status


def test_added_last_it_moves_nothing(three_shaders, write, bindlens):
    assert bindlens("diff") == (0, "Since HEAD: nothing moved.\n", "")
    write(material("albedo", "normals", "detail"))
    run = bindlens("diff")
    assert run.status == 0
    assert run.out.endswith("Since HEAD: nothing moved, 1 added.\n")


def test_markdown_keeps_names_as_text(commit, write, bindlens):
    commit("//- a|<b>`.slang\nTexture2D a;")
    write("//- a|<b>`.slang\nTexture2D b, a;")
    lines = bindlens("diff --format markdown").out.split("\n")
    assert lines[0] == "**Since `HEAD`: 1 moved, 1 added.**"
    assert (
        lines[6] == r"| `a` | Direct3D 12 | t0 | t1 | `` a\|<b>`.slang `` | `` a\|<b>`.slang:1 `` |"
    )


@pytest.mark.parametrize(
    ("before", "after", "moved"),
    [
        ("Texture2D a, b;", "Texture2D b;", [("b", "t1", "t0", "`a` was removed")]),
        ("Texture2D a[2], b;", "Texture2D a[3], b;", [("b", "t2", "t3", "`a` changed size")]),
        (
            "Texture2D a;",
            "SamplerState s; Texture2D x, a, y;",
            [("a", "t0", "t1", "`x` was added")],
        ),
        ("Texture2D a;", "Texture2D a : register(t0);", []),
        (
            "Texture2D a;",
            "Texture2D a : register(t4);",
            [("a", "t0", "t4", "`a` was placed elsewhere")],
        ),
        (
            "Texture2D a, b;",
            "Texture2D b, a;",
            [
                ("b", "t1", "t0", "declarations were reordered"),
                ("a", "t0", "t1", "declarations were reordered"),
            ],
        ),
        (
            "struct M { Texture2D t; }; ParameterBlock<M> m;",
            "struct M { Texture2D t; }; ParameterBlock<M> m; SamplerState s;",
            [("m.t", "t0", "t0, space1", "`s` was added")],
        ),
        (
            "struct L { float x, y; }; cbuffer C { L light; }",
            "struct L { float x, y; }; cbuffer C { float4 tint; L light; }",
            [("C.light", "byte 0", "byte 16", "`C.tint` was added")],
        ),
        (
            "struct P { float x; }; StructuredBuffer<P> p;",
            "struct P { float x, y; }; StructuredBuffer<P> p;",
            [("p", "stride 4", "stride 8", "`p.y` was added")],
        ),
        (
            "Texture2D a; [numthreads(1, 1, 1)] void old() {}",
            "Texture2D b, a; [numthreads(1, 1, 1)] void renamed() {}",
            [("a", "t0", "t1", "`b` was added")],
        ),
    ],
)
def test_each_move_has_its_cause(commit, write, bindlens, before, after, moved):
    commit(f"//- a.slang\n{before}")
    write(f"//- a.slang\n{after}")
    run = bindlens("diff --format json")
    assert (moves(run), run.status) == (moved, int(bool(moved)))


def test_a_texture_that_dxc_now_keeps_moves_the_next(commit, write, bindlens):
    code = "//- a.hlsl\nTexture2D a, b;\nfloat4 main() : SV_Target {{ return {}; }}"
    commit(code.format("b.Load(0)"))
    write(code.format("a.Load(0) + b.Load(0)"))
    assert moves(bindlens("diff --format json")) == [("b", "t0", "t1", "`a` is now used")]


def test_the_old_configuration_applies_to_the_old_files(commit, write, bindlens):
    toml = '//- bindlens.toml\nversion = 1\n[[shaders]]\nfiles = ["*.hlsl"]\n'
    toml += 'commands = ["dxc -spirv {}"]\n'
    code = "Texture2D a : register(t0);\nfloat4 main() : SV_Target { return a.Load(0); }"
    commit(f"{toml.format('')}//- a.hlsl\n{code}")
    write(toml.format("-fvk-t-shift 8 0"))
    moved = ("a", "set 0, binding 0", "set 0, binding 8", "the command line changed")
    assert moves(bindlens("diff --format json")) == [moved]


def test_files_that_were_renamed_deleted_or_not_yet_added(commit, write, git, bindlens):
    padding = "// Enough the same for git to see a rename.\n" * 5
    commit(f"""//- old.slang\n#include "gone/h.slangh"\n{padding}Texture2D a;
//- gone/h.slangh\nTexture2D inherited;
//- deleted.slang\n[shader("compute")] void main(Texture2D d) {{}}""")
    git("mv", "old.slang", "new.slang")
    git("rm", "-qr", "gone", "deleted.slang")
    write(f"//- new.slang\n{padding}Texture2D a;\n//- fresh.slang\nTexture2D f;")
    changes = bindlens("diff --format json").json["changes"]
    assert [(one["change"], one["name"], one["file"]) for one in changes] == [
        ("moved", "a", "new.slang"),
        ("added", "f", "fresh.slang"),
        ("removed", "d", "deleted.slang"),
        ("removed", "inherited", "gone/h.slangh"),
    ]


def test_an_older_revision_from_a_subfolder(commit, bindlens, monkeypatch):
    commit('//- h.slangh\n//- src/a.slang\n#include "h.slangh"\nTexture2D a;')
    commit("//- h.slangh\nTexture2D b;")
    monkeypatch.chdir("src")
    assert (bindlens("diff").status, bindlens("diff HEAD~").status) == (0, 1)


@pytest.mark.parametrize("revision", ["nowhere", "HEAD:a.hlsl"])
def test_a_bad_revision(three_shaders, bindlens, revision):
    message = f"bindlens: `{revision}` is not a revision of this repository\n"
    assert bindlens("diff", revision) == (2, "", message)


@needs_git
def test_no_repository(bindlens, monkeypatch):
    monkeypatch.setenv("GIT_CEILING_DIRECTORIES", str(Path.cwd().parent))
    run = bindlens("diff")
    assert run.status == 2
    assert "needs a git repository" in run.err


def test_a_declaration_is_listed_once_whatever_numbers_its_shaders_give_it(commit, write, bindlens):
    header = "//- h.slangh\nstruct S {{ {} float last; }};\nTexture2D {}map;\n"
    shaders = {"a": "", "b": "", "c": "Texture2D own;\n"}
    commit(
        header.format("", "")
        + "".join(
            f'//- {name}.slang\n{first}#include "h.slangh"\nConstantBuffer<S> {name};\n'
            '[shader("compute")] void main() {}\n'
            for name, first in shaders.items()
        )
    )
    write(header.format("float first;", "extra, "))
    assert bindlens("diff").out.partition("Added")[0] == dedent("""\
        Moved because `a.first` was added (h.slangh:1)
          a.last  Direct3D 12  byte 0 -> byte 4  in 3 shaders  h.slangh:1

        Moved because `extra` was added (h.slangh:2)
          map  Direct3D 12  t0 -> t1  in 2 shaders (other numbers in 1)  h.slangh:2

    """)


def test_a_rename_that_is_not_staged_hides_no_move(commit, write, bindlens):
    commit(f"{material('albedo')}//- a.hlsl\n{SHADER}")
    os.rename("a.hlsl", "b.hlsl")
    assert bindlens("diff").out == "Since HEAD: nothing moved.\n"
    write(material("detail", "albedo"))
    assert moves(bindlens("diff --format json")) == [("albedo", "t0", "t1", "`detail` was added")]


def test_an_edited_register_is_not_blamed_on_the_command_line(commit, write, bindlens):
    project = (
        '//- bindlens.toml\nversion = 1\n[[shaders]]\nfiles = ["*.slang"]\n'
        'commands = ["slangc -target hlsl {}"]\n//- a.slang\nTexture2D t : register({});'
    )
    commit(project.format("", "t0"))
    write(project.format("-O2", "t1"))
    assert moves(bindlens("diff --format json")) == [("t", "t0", "t1", "`t` was placed elsewhere")]


def test_namesakes_in_two_namespaces_are_told_apart(commit, write, bindlens):
    shader = """//- a.hlsl
namespace A {{ Texture2D t : register({}); }}
namespace B {{ Texture2D t : register(t1); }}
float4 main() : SV_Target {{ return A::t.Load(0) + B::t.Load(0); }}"""
    commit(shader.format("t0"))
    write(shader.format("t5"))
    assert [move[1:3] for move in moves(bindlens("diff --format json"))] == [("t0", "t5")]
    assert "t5 + t1" not in bindlens("layout").out
