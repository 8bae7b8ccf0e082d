import codecs
import os
import re
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest

from bindlens import checks
from bindlens.cli import parallel
from bindlens.cli.checker import Checker
from bindlens.cli.fixing import saving
from bindlens.findings import Edit, Finding, Fix, Location, Severity
from bindlens.source.files import Files
from systems import needs_links

BROKEN = b"// caf\xe9\r\nTexture2D a : register(T1);\r\nTexture2D b : register(T2);"
FIXED = b"// caf\xe9\r\nTexture2D a : register(t1);\r\nTexture2D b : register(t2);"


@pytest.mark.parametrize("mark", [b"", codecs.BOM_UTF8])
def test_a_fix_changes_nothing_else(bindlens, mark):
    shader = Path("a.slang")
    shader.write_bytes(mark + BROKEN)
    shader.chmod(0o640)
    assert "--fix can fix 2" in bindlens("check").out
    mode = shader.stat().st_mode
    run = bindlens("check --fix")
    assert (run.status, run.err) == (0, "bindlens: fixed `a.slang`\n")
    assert (shader.read_bytes(), shader.stat().st_mode) == (mark + FIXED, mode)
    assert os.listdir() == ["a.slang"]


@needs_links
def test_a_link_stays_a_link(bindlens):
    Path("real.txt").write_bytes(BROKEN)
    Path("a.slang").symlink_to("real.txt")
    bindlens("check --fix a.slang")
    assert (Path("a.slang").is_symlink(), Path("real.txt").read_bytes()) == (True, FIXED)


@pytest.mark.parametrize("option", ["--fix", "--diff"])
def test_nothing_is_fixed_while_the_configuration_is_broken(write, bindlens, option):
    write("//- bindlens.toml\nversion = 1\nshader = []")
    Path("a.slang").write_bytes(BROKEN)
    run = bindlens(f"check {option}")
    assert (run.status, run.out, Path("a.slang").read_bytes()) == (2, "", BROKEN)
    assert "bindlens.toml:2" in run.err


def test_nor_while_one_of_its_command_lines_is(write, bindlens):
    write('//- bindlens.toml\nversion = 1\n[[shaders]]\nfiles = ["*"]\ncommands = ["dxc -T"]')
    Path("a.slang").write_bytes(BROKEN)
    assert (bindlens("check").status, bindlens("check --fix").status) == (1, 2)
    assert Path("a.slang").read_bytes() == BROKEN


@pytest.mark.parametrize(
    ("name", "declaration"),
    [
        ("a.hlsl", "cbuffer Tone { float gain = 1.5; };"),
        ("a.fx", 'uniform float gain < string UIName = "Gain"; > = 1.5;'),
        ("a.slang", "uniform float gain = 1.5;"),
    ],
)
def test_a_default_value_is_never_deleted(bindlens, name, declaration):
    """C++ that shares the header, or an effect runtime, may read it."""
    code = f"{declaration}\nfloat4 main() : SV_Target {{ return gain; }}\n"
    Path(name).write_text(code)
    assert "ignored-initializer" in bindlens("check --fix --all").out
    assert Path(name).read_text() == code


def test_a_fix_that_moves_a_binding_is_left_to_the_user(write, bindlens):
    write("//- a.slang\nTexture2D a : register(t0);\nTexture2D b : register(t0);")
    before = Path("a.slang").read_bytes()
    assert bindlens("check --fix").status == 1
    assert Path("a.slang").read_bytes() == before


@pytest.mark.parametrize(("other", "is_applied"), [("", True), ("Texture2D first;", False)])
def test_a_safe_fix_is_proved_in_every_includer(write, bindlens, monkeypatch, other, is_applied):
    def pin(analysis, device):
        header = os.path.abspath("h.slangh")
        end = Location(header, 11, 11)
        fix = Fix("Pin", (Edit(end, "\n: register(t0)"),), safe=True)
        pinned = "register" in analysis.texts[header].content
        return [] if pinned else [Finding("pin", Severity.WARNING, end, "Pin it", fixes=(fix,))]

    monkeypatch.setattr(checks, "check", pin)
    write(f'//- a.slang\n#include "h.slangh"\n//- b.slang\n{other}\n#include "h.slangh"')
    Path("h.slangh").write_bytes(b"Texture2D t;\r\n")
    bindlens("check --fix a.slang")
    expected = b"Texture2D t\r\n: register(t0);\r\n" if is_applied else b"Texture2D t;\r\n"
    assert Path("h.slangh").read_bytes() == expected


def test_a_fix_that_moves_something_does_not_hold_back_the_others(write, bindlens, monkeypatch):
    def pin_each(analysis, device):
        """Offers `register(t0)` for each of two textures, which is right only for the first."""
        path = analysis.layout.invocation.files[0]
        for match in re.finditer(r"Texture2D \w+(?=;)", analysis.texts[path].content):
            end = Location(path, match.end(), match.end())
            fix = Fix("Pin", (Edit(end, " : register(t0)"),), safe=True)
            yield Finding("pin", Severity.WARNING, end, "Pin it", fixes=(fix,))

    monkeypatch.setattr(checks, "check", lambda *given: list(pin_each(*given)))
    Path("one.slang").write_bytes(b"Texture2D a;")
    Path("two.slang").write_bytes(b"Texture2D a; Texture2D b;")
    run = bindlens("check --fix")
    assert Path("one.slang").read_bytes() == b"Texture2D a : register(t0);"
    assert Path("two.slang").read_bytes() == b"Texture2D a : register(t0); Texture2D b;"
    assert "`two.slang` keeps a mistake that has a fix: a fix in it would move" in run.err


@pytest.mark.parametrize(
    ("header", "reason"),
    [
        ("game/include/h.slangh", None),
        ("game/third_party/h.slangh", "it is excluded from the project"),
        ("game/generated/deep/h.slangh", "it is excluded from the project"),
        ("game/.packages/h.slangh", "it is excluded from the project"),
        ("sdk/h.slangh", "it is outside the project"),
    ],
)
def test_only_the_projects_own_files_are_fixed(write, bindlens, monkeypatch, header, reason):
    write(f"""
        //- game/bindlens.toml
        version = 1
        exclude = ["third_party/"]
        //- game/.gitignore
        /generated
        //- game/a.slang
        #include "../{header}"
        //- {header}
    """)
    file = Path(header).absolute()
    file.write_bytes(BROKEN)
    monkeypatch.chdir("game")
    assert bool(bindlens("check --diff a.slang").out) == (reason is None)
    run = bindlens("check --fix a.slang")
    assert (run.status, file.read_bytes()) == ((1, BROKEN) if reason else (0, FIXED))
    assert "h.slangh`" in run.err and (reason or "fixed `") in run.err
    assert bindlens("check --fix a.slang", str(file)).status == 0
    assert file.read_bytes() == FIXED


@needs_links
def test_a_link_does_not_lead_a_fix_out_of_the_project(write, bindlens, monkeypatch):
    write("//- game/.git\n//- sdk/a.slang")
    outside = Path("sdk/a.slang").absolute()
    outside.write_bytes(BROKEN)
    monkeypatch.chdir("game")
    Path("file.slang").symlink_to(outside)
    Path("folder").symlink_to(outside.parent)
    assert bindlens("check --fix").status == 1
    assert outside.read_bytes() == BROKEN


@needs_links
@pytest.mark.parametrize(("link", "names"), [(os.symlink, ["real"]), (os.link, ["a", "real"])])
def test_a_file_and_a_link_to_it_stay_one_file(bindlens, link, names):
    Path("real.slang").write_bytes(BROKEN)
    link("real.slang", "a.slang")
    assert bindlens("check --diff").out.count("+++") == len(names)
    run = bindlens("check --fix")
    assert (run.status, run.err) == (0, "".join(f"bindlens: fixed `{n}.slang`\n" for n in names))
    assert os.path.samefile("a.slang", "real.slang")
    assert Path("real.slang").read_bytes() == FIXED


@pytest.mark.skipif(sys.platform != "linux", reason="needs extended attributes")
def test_a_file_keeps_its_owner_and_attributes(bindlens):
    Path("a.slang").write_bytes(BROKEN)
    owner = (12, 34) if os.getuid() == 0 else (os.getuid(), os.getgid())
    os.chown("a.slang", *owner)
    try:
        os.setxattr("a.slang", "user.origin", b"depot")
    except OSError:
        pytest.skip("this file system has no extended attributes")
    assert bindlens("check --fix").status == 0
    assert (os.stat("a.slang").st_uid, os.stat("a.slang").st_gid) == owner
    assert os.getxattr("a.slang", "user.origin") == b"depot"


def test_a_file_that_another_program_has_open_is_fixed(bindlens):
    Path("a.slang").write_bytes(BROKEN)
    with open("a.slang", "rb") as held:
        assert bindlens("check --fix").status == 0
        assert held.read() == FIXED


@pytest.mark.parametrize("failures", [1, 2], ids=["restored", "left in the backup"])
def test_a_write_that_fails_loses_nothing(bindlens, monkeypatch, failures):
    left, overwrite = [None] * failures, saving._overwrite

    def fail_halfway(path, content):
        if path.endswith("a.slang") and left:
            left.pop()
            Path(path).write_bytes(content[:9])
            raise OSError(28, "No space left on device")
        overwrite(path, content)

    monkeypatch.setattr(saving, "_overwrite", fail_halfway)
    for name in ("a.slang", "b.slang"):
        Path(name).write_bytes(BROKEN)
    run = bindlens("check --fix")
    assert run.status == 2 and "`a.slang` cannot be written: No space left" in run.err
    (kept,) = [path.name for path in Path().iterdir() if path.read_bytes() == BROKEN]
    assert f"`{kept}`" in run.err and len(os.listdir()) == 1 + failures
    assert Path("b.slang").read_bytes() == FIXED


def test_an_edit_made_during_the_check_is_kept(bindlens, monkeypatch):
    def save_meanwhile(checker, report, digest=Checker.digest):
        Path("a.slang").write_bytes(b"// new\n" + BROKEN)
        return digest(checker, report)

    Path("a.slang").write_bytes(BROKEN)
    monkeypatch.setattr(Checker, "digest", save_meanwhile)
    assert "changed while it was being checked" in bindlens("check --fix").err
    assert Path("a.slang").read_bytes() == b"// new\n" + BROKEN


def apply(tool, run, folder="."):
    if not shutil.which(tool[0]):
        pytest.skip(f"needs {tool[0]}")
    patch = run.out.encode("utf-8", "surrogateescape")
    subprocess.run(tool, input=patch, cwd=folder, check=True, capture_output=True)


TOOLS = pytest.mark.parametrize("tool", [["git", "apply"], ["patch", "-p1"]], ids=["git", "patch"])
ODD_NAMES = ['say "a"', "tab\tline\n", "##[error]", "caf\udce9"] if os.name == "posix" else []


@TOOLS
@pytest.mark.parametrize("line_end", [b"\n", b"\r\n", b"\r"])
@pytest.mark.parametrize("mark", [b"", codecs.BOM_UTF8])
def test_the_preview_is_a_patch(bindlens, tool, line_end, mark):
    names = ["plain", "my shaders/two  words", "été à Zürich", *ODD_NAMES]
    shaders = [Path(f"{name}.slang") for name in names]
    Path("my shaders").mkdir()

    def saved(content, at):
        """Every other file lacks its last line end."""
        return mark + content.replace(b"\r\n", line_end) + (line_end if at % 2 else b"")

    for at, shader in enumerate(shaders):
        shader.write_bytes(saved(BROKEN, at))
    run = bindlens("check --diff")
    assert (run.status, shaders[0].read_bytes()) == (1, saved(BROKEN, 0))
    assert "##[" not in run.out
    apply(tool, run)
    assert [one.read_bytes() for one in shaders] == [saved(FIXED, n) for n in range(len(names))]
    assert bindlens("check --diff") == (0, "", "")


@TOOLS
def test_a_patch_for_a_header_above_counts_from_the_top(write, bindlens, monkeypatch, tool):
    write('//- .git/empty\n//- src/a.slang\n#include "../h.slangh"')
    Path("h.slangh").write_bytes(BROKEN)
    top = Path.cwd()
    monkeypatch.chdir("src")
    run = bindlens("check --diff")
    assert run.err == f"bindlens: apply this patch in `{top}`\n"
    apply(tool, run, top)
    assert (top / "h.slangh").read_bytes() == FIXED


def test_fixing_reads_each_shader_a_fixed_number_of_times(bindlens, monkeypatch):
    reads = Counter()

    def count(files, path, read=Files.read):
        reads[path] += 1
        return read(files, path)

    monkeypatch.setattr(Files, "read", count)
    monkeypatch.setattr(parallel, "_cores", lambda: 1)
    most = []
    for shaders in (3, 30):
        for number in range(shaders):
            Path(f"s{number}.slang").write_bytes(BROKEN)
        reads.clear()
        assert bindlens("check --fix").status == 0
        most.append(max(reads[str(path)] for path in Path.cwd().iterdir()))
    assert most[0] == most[1]
