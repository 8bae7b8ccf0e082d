"""`diff` names what it could not compare, and does not pass if that could hide a move."""

import os
from pathlib import Path
from textwrap import dedent

import pytest

from bindlens import compilers, limits
from systems import needs_links

MAIN = "float4 main() : SV_Target { return a.Load(0); }\n"
AT = "Texture2D a : register(t{});\n".format
GOOD = AT(1) + MAIN
LOST = '#include "lost.hlsli"\n'
TOML = 'version = 1\n[[shaders]]\nfiles = ["*.hlsl"]\ncommands = ["dxc -T ps_6_0"]\n'
VULKAN = "#version 450\nlayout(binding = 1) uniform sampler2D sky;\nvoid main() {}\n"


@pytest.fixture
def diff(commit, bindlens):
    """Commits some files, writes others, and gives the status with what was not compared."""

    def save(files):
        for name, content in files.items():
            Path(name).parent.mkdir(exist_ok=True)
            if content is None:
                os.remove(name)
            else:
                Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())

    def diff(before, after):
        save(before)
        commit()
        save(after)
        diff.run = run = bindlens("diff --format json")
        return run.status, [(one["file"], one["side"]) for one in run.json["notCompared"]]

    return diff


FAULTS = {
    "UTF-16": ("a.hlsl", GOOD, GOOD.encode("utf-16"), "UTF-16"),
    "UTF-16 .vs": ("a.vs", VULKAN, VULKAN.encode("utf-16"), "UTF-16"),
    "emptied .vs": ("a.vs", VULKAN, "", "not a shader"),
    "lost include": ("a.hlsl", GOOD, LOST + GOOD, "`lost.hlsli`"),
    "lost module": ("a.slang", GOOD, f"import lost;\n{GOOD}", "`lost`"),
    "too large": ("a.hlsl", GOOD, GOOD + " " * limits.FILE_BYTES, "larger than"),
    "malformed": ("a.hlsl", GOOD, f"#if (\n#endif\n{GOOD}", "#if"),
    "configuration": ("bindlens.toml", TOML, f"{TOML}broken =\n", "line 5"),
    "command line": ("bindlens.toml", TOML, TOML.replace(" ps_6_0", ""), "line 4"),
}


@pytest.mark.parametrize("side", ["before", "after"])
@pytest.mark.parametrize("fault", FAULTS)
def test_a_side_that_was_not_read_does_not_pass(diff, fault, side):
    name, good, bad, reason = FAULTS[fault]
    before, after = (bad, good) if side == "before" else (good, bad)
    assert diff({"other.hlsl": GOOD, name: before}, {name: after}) == (2, [(name, side)])
    assert reason in diff.run.json["notCompared"][0]["reason"] and name in diff.run.err
    assert diff.run.json["changes"] == []


@pytest.mark.parametrize("marker", ["old", "new"])
def test_an_internal_error_does_not_pass(diff, monkeypatch, marker):
    def fail_on_one(invocation, front_end, analyse=compilers.analyse):
        assert marker not in front_end.files.read(invocation.files[0]).content
        return analyse(invocation, front_end)

    monkeypatch.setattr(compilers, "analyse", fail_on_one)
    found = diff({"a.hlsl": f"{GOOD}// old"}, {"a.hlsl": f"{GOOD}// new"})
    assert found == (2, [("a.hlsl", "before" if marker == "old" else "after")])


INCLUDES = '#include "h.hlsli"\n' + MAIN
WIDE = '#include "deep.hlsli"\n'.encode("utf-16")


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ({"a.hlsl": LOST + GOOD}, {"a.hlsl": f"#define MORE 1\n{LOST}{GOOD}"}),
        ({"a.hlsl": GOOD.encode("utf-16")}, {"a.hlsl": (AT(2) + MAIN).encode("utf-16")}),
        ({"a.hlsl": INCLUDES, "h.hlsli": WIDE}, {"h.hlsli": AT(2).encode("utf-16")}),
        ({"a.hlsl": INCLUDES, "h.hlsli": WIDE, "deep.hlsli": AT(1)}, {"deep.hlsli": AT(2)}),
        ({"a.hlsl": INCLUDES, "bindlens.toml": TOML, "x/h.hlsli": ""}, {"x/h.hlsli": AT(2)}),
        (
            {"a.hlsl": LOST + GOOD, "bindlens.toml": TOML},
            {"bindlens.toml": TOML.replace("dxc", "dxc -D MORE")},
        ),
    ],
    ids=["code", "UTF-16", "UTF-16 header", "behind it", "header not found", "flags"],
)
def test_what_neither_side_could_read_counts_if_it_may_have_changed(diff, before, after):
    status, named = diff(before, after)
    assert status != 0 and ("a.hlsl", "both") in named


@pytest.mark.parametrize(
    "after",
    [
        {"b.hlsl": f"{GOOD}SamplerState s;"},
        {"notes.txt": "new"},
        {"a.hlsl": f"// Why.\r\n{LOST}\r\n  {GOOD} /* And\nhow. */"},
    ],
    ids=["another shader", "another file", "comments"],
)
def test_an_old_gap_does_not_fail_a_change_that_it_cannot_hide(diff, after):
    before = {"a.hlsl": LOST + GOOD, "b.hlsl": GOOD, "c.hlsl": GOOD.encode("utf-16")}
    assert diff(before, after) == (0, [])


def test_a_move_that_can_be_seen_is_reported_beside_the_gap(diff):
    found = diff({"a.hlsl": LOST + GOOD}, {"a.hlsl": LOST + AT(2) + MAIN})
    assert found == (1, [("a.hlsl", "both")])


@pytest.mark.parametrize(("length", "passes"), [("N", True), ("N + 1", False), ("M", False)])
def test_an_unknown_number_must_be_the_same_one(diff, length, passes):
    code = "Texture2D pages[{}];\nTexture2D sky;\n".format
    status, named = diff({"a.slang": code("N")}, {"a.slang": code(length) + "SamplerState s;"})
    assert (status == 0, named == []) == (passes, passes)


@pytest.mark.parametrize(
    ("code", "before", "after", "status"),
    [
        ("Texture2D a : register(@);", "SLOT_A", "SLOT_B", 2),
        ("#define N (X + @)\nTexture2D a[N];", "1", "2", 2),
        ("static const int K = @, L = K;\nTexture2D a[X + L];", "1", "2", 2),
        ("static const int K = X;\nTexture2D a[K + @];", "1", "2", 2),
        ("Texture2D a[X\n+ @];", "1", "2", 2),
        ("cbuffer C {\n@\n};", "Lost a;\nLost b;", "Lost b;\nLost a;", 2),
        ("cbuffer C {\nLost a;\n@};", "", "float last;\n", 0),
        ("Texture2D a[X];\nstatic const float GAIN = @;", "1", "2", 0),
        ("Texture2D a[X];\nint count() { return X + @; }", "1", "2", 0),
    ],
)
def test_an_unknown_number_must_come_from_the_same_code(diff, code, before, after, status):
    sides = ({"a.slang": code.replace("@", text) + "\nTexture2D z;"} for text in (before, after))
    assert diff(*sides)[0] == status


@pytest.mark.parametrize(
    ("before", "after", "side"),
    [
        ({"b.hlsl": GOOD}, {"a.hlsl": LOST + GOOD}, "after"),
        ({"a.hlsl": GOOD.encode("utf-16")}, {"a.hlsl": None}, "before"),
        ({"a.shader": "Shader {}"}, {"a.shader": "Shader { Pass {} }"}, "both"),
    ],
    ids=["added", "removed", "ShaderLab"],
)
def test_what_had_no_known_numbers_to_move_is_only_named(diff, before, after, side):
    assert diff(before, after) == (0, [(*after, side)])
    assert diff.run.json["notCompared"][0]["mayHideMove"] is False


@pytest.mark.parametrize(
    ("old", "new", "named"),
    [("utf-8", "utf-16", ("b.hlsl", "after")), ("utf-16", "utf-8", ("a.hlsl", "before"))],
)
def test_an_unreadable_file_may_have_been_renamed(diff, old, new, named):
    after = {"a.hlsl": None, "b.hlsl": (AT(2) + MAIN).encode(new)}
    assert diff({"a.hlsl": GOOD.encode(old)}, after) == (2, [named])


@needs_links
def test_a_shader_that_is_now_a_broken_link(diff):
    os.symlink("real.txt", "a.hlsl")
    assert diff({"real.txt": GOOD}, {"real.txt": None}) == (2, [("a.hlsl", "after")])


def test_a_folder_that_may_not_be_read(diff, lock):
    lock("private")
    assert diff({"private/a.hlsl": GOOD}, {}) == (2, [("private", "after")])


def test_people_are_told_too(diff, bindlens):
    shaders = dict.fromkeys(("a.hlsl", "<b>.hlsl" if os.name == "posix" else "b.hlsl"), INCLUDES)
    diff(shaders | {"h.hlsli": AT(1)}, {"h.hlsli": None})
    first, second = sorted(shaders)
    assert bindlens("diff").out == dedent(f"""\
        Not compared (now): the layout depends on `h.hlsli`, which was not found
          {first}, {second}

        Since HEAD: 2 files could not be compared.
    """)
    assert bindlens("diff --format markdown").out == dedent(f"""\
        **Since `HEAD`: 2 files could not be compared.**

        #### Not compared

        | Files | When | Why |
        |---|---|---|
        | `{first}`, `{second}` | now | the layout depends on `h.hlsli`, which was not found |
    """)
