import os
import shlex
import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bindlens.invocation import CommandError
from bindlens.workspace.configuration.shell import commands

TOP = "/top"


def words(line):
    (command,) = commands(line, TOP)
    return list(command.arguments)


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        (r"-IMy\ Headers/gpu", ["-IMy Headers/gpu"]),
        (r"-I Files\ \(x86\)/inc sub\a.hlsl", ["-I", "Files (x86)/inc", r"sub\a.hlsl"]),
        (r"-DNAME=\"x\" -I it\'s", ['-DNAME="x"', "-I", "it's"]),
        (r'-I ".\My Headers\gpu"', ["-I", r".\My Headers\gpu"]),
        (r"-I'.\My Headers\gpu'", [r"-I.\My Headers\gpu"]),
        (r"-I C:\inc\ a.hlsl", ["-I", "C:\\inc\\", "a.hlsl"]),
        (r"-I inc\ sub\a.hlsl", ["-I", "inc\\", r"sub\a.hlsl"]),
        (r"-I inc\ -T ps_6_0", ["-I", "inc\\", "-T", "ps_6_0"]),
        (r'-I "C:\My Inc\\" a.hlsl', ["-I", "C:\\My Inc\\", "a.hlsl"]),
        (r"\\server\share\a.hlsl", [r"\\server\share\a.hlsl"]),
        (r"-IC:\O'Brien C:/O'Brien/a.hlsl", [r"-IC:\O'Brien", "C:/O'Brien/a.hlsl"]),
        ("-DMASK=(1<<2)|1 -DLIST=a;b ''", ["-DMASK=(1<<2)|1", "-DLIST=a;b", ""]),
        ("'&&' \"a > b\"", ["&&", "a > b"]),
        ("a.hlsl >log.txt 2>&1 < 'my in' -Zpr", ["a.hlsl", "-Zpr"]),
        ("a.hlsl \\\n -Zpr ^\r\n -Zi", ["a.hlsl", "-Zpr", "-Zi"]),
    ],
)
def test_quoting(written, meant):
    assert words(f"dxc {written}") == ["dxc", *meant]


def test_a_windows_program_makes_the_whole_line_one_of_windows():
    assert words(r"C:\SDK\dxc.exe -I inc\ a.hlsl")[1:] == ["-I", "inc\\", "a.hlsl"]


@pytest.mark.parametrize(
    ("line", "folder"),
    [
        ("cd sub && dxc a.hlsl", "sub"),
        ("cd sub&&cd ../other;  dxc a.hlsl || exit 1", "other"),
        (r"cd My\ Dir && dxc a.hlsl | tee log", "My Dir"),
        (r"cd /d sub\My Dir && dxc a.hlsl", "sub/My Dir"),
        (r'cmd.exe /C "cd /D "sub\My Dir" && dxc a.hlsl"', "sub/My Dir"),
        (
            r'C:\Windows\system32\cmd.exe /S /C "cmd.exe /C "cd /D sub && dxc a.hlsl" && cd ."',
            "sub",
        ),
        (r'cmd /c "C:\Program Files\cmake.exe" -E chdir sub dxc "a.hlsl"', "sub"),
        ("/bin/sh -ec 'cd sub && dxc a.hlsl'", "sub"),
        ("cmake -E chdir sub cmake -E env --unset=A --modify B=set:1 C=2 -- dxc a.hlsl", "sub"),
        ("LD_LIBRARY_PATH=/lib env -u A -C sub nice -n 5 wine dxc a.hlsl", "sub"),
        ("cmake -E make_directory out && pushd out && popd && @call dxc a.hlsl", "."),
        ("(cd out && touch stamp) && (cd sub && dxc a.hlsl)", "sub"),
        (["cmake", "-E", "chdir", "My Dir", "ccache", "dxc", "a.hlsl"], "My Dir"),
        (["cmd", "/C", "cd sub && dxc a.hlsl"], "sub"),
        (["cd", "sub", "&&", "dxc", "a.hlsl"], "sub"),
    ],
)
def test_wrappers_and_changes_of_folder(line, folder):
    found = [command for command in commands(line, TOP) if command.arguments[0] == "dxc"]
    assert found == [(("dxc", "a.hlsl"), os.path.normpath(os.path.join(TOP, folder)))]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('dxc "a', "never closed"),
        ("dxc a'b", "never closed"),
        (r'dxc -I "C:\inc\" a.hlsl', "never closed"),
        ("dxc\u00a0a.hlsl", "no-break space"),
        ("cmd /c " * 100 + "dxc", "nested commands"),
    ],
)
def test_a_line_that_cannot_be_split_says_why(line, cause):
    with pytest.raises(CommandError, match=cause):
        commands(line, TOP)


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(st.text("ab -=/\"'$(", min_size=1, max_size=6), max_size=4))
def test_what_python_quotes_for_either_shell_comes_back(arguments):
    assert words(shlex.join(["dxc", *arguments]))[1:] == arguments
    arguments = [f"sub\\{argument}" for argument in arguments]
    assert words(subprocess.list2cmdline([r"bin\dxc", *arguments]))[1:] == arguments


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.text("c d\\\"'&|;()<>^@\n\f=-", max_size=12))
def test_any_line_is_split_or_refused(line):
    try:
        assert all(command.arguments for command in commands(line, TOP))
    except CommandError as error:
        assert "never closed" in str(error)
