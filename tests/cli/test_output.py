"""What every command does with its standard streams."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

CLASH = "Texture2D a : register(T0);\nTexture2D b : register(t1);\nTexture2D c : register(t1);\n"
linux = pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full or any file name")


def run(line, **streams):
    command = [sys.executable, "-m", "bindlens", *line.split()]
    return subprocess.run(command, **{"stderr": subprocess.PIPE, **streams}, check=False)


@linux
@pytest.mark.parametrize(
    "line",
    [
        *("--version", "check --help", "explain", "explain binding-overlap", "init"),
        *("layout", "layout --format json", "check", "check --diff"),
        *("check --format json", "check --format sarif", "check --format github"),
    ],
)
@pytest.mark.parametrize("colour", ["", "1"])
def test_a_full_disk_is_one_line(bindlens, monkeypatch, line, colour):
    Path("a.slang").write_text(CLASH)
    monkeypatch.setenv("FORCE_COLOR", colour)
    with open("/dev/full", "w") as full, monkeypatch.context() as patched:
        patched.setattr(sys, "stdout", full)
        done = bindlens(line)
    message = "bindlens: the output cannot be written: No space left on device\n"
    assert (done.status, done.err) == (2, message)


@pytest.mark.parametrize("colour", ["", "1"])
def test_a_reader_that_has_left_is_one_line(write, monkeypatch, colour):
    Path("a.slang").write_text(CLASH)
    monkeypatch.setenv("FORCE_COLOR", colour)
    reader, writer = os.pipe()
    os.close(reader)
    done = run("check", stdout=writer)
    os.close(writer)
    assert done.returncode == 2
    assert re.fullmatch(rb"bindlens: the output cannot be written: [^\n]+\n", done.stderr)


@linux
def test_closed_output_is_one_line_and_nothing_is_done(write):
    done = run("init", preexec_fn=lambda: os.close(1))
    assert (done.returncode, os.listdir()) == (2, [])
    assert done.stderr == b"bindlens: the output cannot be written: it is closed\n"


@linux
def test_the_status_survives_when_no_stream_can_be_written(write):
    with open("/dev/full", "w") as full:
        assert run("explain", stdout=full, stderr=full).returncode == 2


def test_pipes_get_utf8_whatever_the_code_page(write, monkeypatch):
    Path("水é.slang").write_text(CLASH)
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    assert run("check --format concise", stdout=subprocess.PIPE).stdout.startswith("水é".encode())
    assert "`火.slang` was not found".encode() in run("check 火.slang").stderr


@linux
@pytest.mark.parametrize(
    "line",
    [
        *("check", "check --format concise", "check --format json", "check --format sarif"),
        *("check --fix", "layout", "layout --format json"),
    ],
)
def test_no_name_or_text_is_a_command_to_a_ci_runner(bindlens, line):
    for name in ("::error::a", "  ::error::b", "c\n::error::", "d##[error]", "e##vso[task.x]"):
        Path(f"{name}.slang").write_text(f"{CLASH.strip()} // ##[error] in a comment")
    done = bindlens(line)
    assert "error" in done.out
    assert not re.search(r"(?m)^\s*::|##(vso)?\[", done.out + done.err)


@linux
def test_an_annotation_is_the_only_command_on_its_line(bindlens):
    Path("a\n::error::##[error].slang").write_text(CLASH.replace("T0", "t0"))
    (line,) = bindlens("check --format github").out.splitlines()
    assert line.startswith("::warning file=a%0A%3A%3Aerror%3A%3A") and "##[" not in line


def test_a_refused_argument_is_no_command(bindlens):
    assert "\n::" not in bindlens("check", "--no\n::error::a.hlsl").err


def test_json_keeps_a_name_that_looks_like_a_command(bindlens):
    Path("##[a].slang").write_text(CLASH)
    assert bindlens("check --format json").json["findings"][0]["file"] == "##[a].slang"
