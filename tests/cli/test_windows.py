"""What only Windows does to files: it ignores letter case, and locks what is open."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from systems import needs_any_case, needs_windows

FIXABLE, FIXED = b"Texture2D a : register(T0);\r\n", b"Texture2D a : register(t0);\r\n"
PROJECT = """
    //- Src/Lit.slang
    #include "both.SLANGH"
    //- Inc/Both.slangh
    Texture2D a : register(t0);
    Texture2D b : register(t0);
"""


@needs_any_case
@pytest.mark.parametrize("line", ["-I INC", "-I inc SRC/LIT.SLANG src/lit.slang inc/both.slangh"])
def test_a_file_is_checked_once_under_its_stored_name(write, bindlens, line):
    write(PROJECT)
    found = bindlens(f"check --format json {line}").json
    assert [finding["file"] for finding in found["findings"]] == ["Inc/Both.slangh"]
    assert found["summary"]["checked"] == 2


@needs_any_case
def test_the_current_folder_in_another_case(write):
    write(PROJECT)
    command = [sys.executable, "-m", "bindlens", "check", "--format", "concise"]
    done = subprocess.run(command, cwd=os.getcwd().swapcase(), capture_output=True, text=True)
    (finding,) = (line for line in done.stdout.splitlines() if "binding-overlap" in line)
    assert Path(finding.split(":")[0]).parts == ("Inc", "Both.slangh")


@needs_any_case
def test_the_first_folder_wins_although_a_later_one_has_the_exact_case(write, bindlens):
    write("""
        //- a.slang
        #include "slots.slangh"
        //- first/Slots.slangh
        Texture2D first;
        //- second/slots.slangh
        Texture2D second;
    """)
    (program,) = bindlens(
        "layout --format json -- slangc a.slang -target spirv -I first -I second"
    ).json["programs"]
    assert [binding["name"] for binding in program["bindings"]] == ["first"]


def test_a_file_that_another_program_is_reading_is_fixed(bindlens):
    Path("a.slang").write_bytes(FIXABLE)
    with open("a.slang", "rb") as reader:  # Windows would refuse to rename another over it
        assert bindlens("check --fix").status == 0
        assert reader.read() == FIXED


@needs_windows
def test_a_locked_file_is_named_and_left_as_it_was(bindlens):
    import _winapi

    for name in ("a.slang", "b.slang"):
        Path(name).write_bytes(FIXABLE)
    share_reading = 1
    arguments = (_winapi.GENERIC_READ, share_reading, 0, _winapi.OPEN_EXISTING, 0, 0)
    handle = _winapi.CreateFile("a.slang", *arguments)
    try:
        done = bindlens("check --fix")
    finally:
        _winapi.CloseHandle(handle)
    assert done.status == 2 and "`a.slang` cannot be written" in done.err
    assert [path.read_bytes() for path in sorted(Path().iterdir())] == [FIXABLE, FIXED]
