import codecs
import os
import subprocess
from pathlib import Path

import pytest

from bindlens import checks
from bindlens.findings import Edit, Finding, Fix, Location, Severity

BROKEN = b"// caf\xe9\r\nTexture2D a : register(T1);\r\nTexture2D b : register(T2);"
FIXED = b"// caf\xe9\r\nTexture2D a : register(t1);\r\nTexture2D b : register(t2);"


@pytest.mark.parametrize("mark", [b"", codecs.BOM_UTF8])
def test_a_fix_changes_nothing_else(bindlens, mark):
    shader = Path("a.slang")
    shader.write_bytes(mark + BROKEN)
    shader.chmod(0o640)
    assert "--fix can fix 2" in bindlens("check").out
    assert bindlens("check --fix").status == 0
    assert (shader.read_bytes(), shader.stat().st_mode & 0o777) == (mark + FIXED, 0o640)
    assert os.listdir() == ["a.slang"]


@pytest.mark.parametrize("mark", [b"", codecs.BOM_UTF8])
def test_the_preview_is_a_patch(bindlens, mark):
    shader = Path("a.slang")
    shader.write_bytes(mark + BROKEN)
    run = bindlens("check --diff")
    assert (run.status, shader.read_bytes()) == (1, mark + BROKEN)
    subprocess.run(["git", "apply"], input=run.out.encode("utf-8", "surrogateescape"), check=True)
    assert shader.read_bytes() == mark + FIXED
    assert bindlens("check --diff") == (0, "", "")


def test_a_link_stays_a_link(bindlens):
    Path("real.txt").write_bytes(BROKEN)
    Path("a.slang").symlink_to("real.txt")
    bindlens("check --fix a.slang")
    assert (Path("a.slang").is_symlink(), Path("real.txt").read_bytes()) == (True, FIXED)


def test_a_file_and_a_link_to_it_are_fixed_once(bindlens):
    Path("real.slang").write_bytes(BROKEN)
    Path("a.slang").symlink_to("real.slang")
    assert bindlens("check --diff").out.count("+++") == 1
    run = bindlens("check --fix")
    assert (run.status, run.err) == (0, "bindlens: fixed 1 file\n")
    assert Path("real.slang").read_bytes() == FIXED


def test_a_file_that_cannot_be_written_costs_only_itself(bindlens, monkeypatch):
    def refuse_a(draft, path, replace=os.replace):
        if path.endswith("a.slang"):
            raise PermissionError(13, "Permission denied")
        replace(draft, path)

    monkeypatch.setattr(os, "replace", refuse_a)
    for name in ("a.slang", "b.slang"):
        Path(name).write_bytes(BROKEN)
    run = bindlens("check --fix")
    assert run.status == 2 and "`a.slang` cannot be written: Permission denied" in run.err
    assert (Path("a.slang").read_bytes(), Path("b.slang").read_bytes()) == (BROKEN, FIXED)


@pytest.mark.parametrize("option", ["--fix", "--diff"])
def test_nothing_is_fixed_while_the_configuration_is_broken(write, bindlens, option):
    write("//- bindlens.toml\nversion = 1\nshader = []")
    Path("a.slang").write_bytes(BROKEN)
    run = bindlens(f"check {option}")
    assert (run.status, run.out, Path("a.slang").read_bytes()) == (2, "", BROKEN)
    assert "bindlens.toml:2" in run.err


def test_a_fix_that_moves_a_binding_is_left_to_the_user(write, bindlens):
    write("//- a.slang\nTexture2D a : register(t0);\nTexture2D b : register(t0);")
    before = Path("a.slang").read_bytes()
    assert bindlens("check --fix").status == 1
    assert Path("a.slang").read_bytes() == before


@pytest.mark.parametrize(("other", "is_applied"), [("", True), ("Texture2D first;", False)])
def test_a_safe_fix_is_proved_in_every_includer(write, bindlens, monkeypatch, other, is_applied):
    def pin(layout, device):
        header = os.path.abspath("h.slangh")
        end = Location(header, 11, 11)
        fix = Fix("Pin", (Edit(end, "\n: register(t0)"),), safe=True)
        pinned = "register" in layout.program.texts[header].content
        return [] if pinned else [Finding("pin", Severity.WARNING, end, "Pin it", fixes=(fix,))]

    monkeypatch.setattr(checks, "check", pin)
    write(f'//- a.slang\n#include "h.slangh"\n//- b.slang\n{other}\n#include "h.slangh"')
    Path("h.slangh").write_bytes(b"Texture2D t;\r\n")
    bindlens("check --fix a.slang")
    expected = b"Texture2D t\r\n: register(t0);\r\n" if is_applied else b"Texture2D t;\r\n"
    assert Path("h.slangh").read_bytes() == expected
