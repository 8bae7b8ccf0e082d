import os

import pytest

from bindlens.compilers import parse_command
from bindlens.compilers.options import INPUT, Option, Scanner, absolute
from bindlens.invocation import CommandError

OPTIONS = [
    Option("-D", 1, joined=True),
    Option("-T -profile", 1, joined=True),
    Option("-env", 1, equals=True),
    Option("-shift", 2),
    Option("-fast"),
    Option(
        "--sets", lambda rest: next((n for n, w in enumerate(rest) if not w.isdigit()), len(rest))
    ),
]
SCANNER = Scanner(OPTIONS, [Option("-o -Fo", 1, joined=True), Option("-Dump")], slash=True)


def scan(line, scanner=SCANNER):
    return [(given.name, *given.values) for given in scanner.scan(line.split())]


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("-D A -DB=1", [("-D", "A"), ("-D", "B=1")]),
        ("-profile ps -Tvs", [("-T", "ps"), ("-T", "vs")]),
        ("-env=a=b -env c", [("-env", "a=b"), ("-env", "c")]),
        ("-shift 1 all a.hlsl", [("-shift", "1", "all"), (INPUT, "a.hlsl")]),
        ("--sets 1 2 3 a -fast", [("--sets", "1", "2", "3"), (INPUT, "a"), ("-fast",)]),
        ("-o out.bin -unheard-of -Dump a", [(INPUT, "a")]),
        ("/T ps /DA=b/c.h /Foa.cso /Zi", [("-T", "ps"), ("-D", "A=b/c.h")]),
        ("/Textures/a.hlsl /Data.hlsl", [(INPUT, "/Textures/a.hlsl"), (INPUT, "/Data.hlsl")]),
    ],
)
def test_spellings(line, expected):
    assert scan(line) == expected


def test_a_slash_is_a_path_unless_asked_for():
    assert scan("/T", Scanner(OPTIONS)) == [(INPUT, "/T")]


@pytest.mark.parametrize(
    ("line", "message"),
    [("a -D", "`-D` needs a value"), ("-shift 1", "needs 2 values"), ("@all.rsp", "response file")],
)
def test_errors_name_the_argument(line, message):
    with pytest.raises(CommandError, match=message):
        scan(line)


def test_values_are_converted():
    shift, bare, empty = SCANNER.scan(["-shift", "12", "x", "-DA", "-DB="])
    assert (shift.number(), shift.text) == (12, "-shift 12 x")
    assert (bare.define(), empty.define()) == (("A", "1"), ("B", ""))
    with pytest.raises(CommandError, match="`x` is not a whole number"):
        shift.number(1)


def test_paths_may_be_written_for_windows(tmp_path):
    assert absolute("a\\..\\b\\c.hlsl", str(tmp_path)) == os.path.join(tmp_path, "b", "c.hlsl")
    assert absolute("untitled:Untitled-1", str(tmp_path)) == "untitled:Untitled-1"


def test_a_nul_character_is_refused_before_it_reaches_the_file_system():
    with pytest.raises(CommandError, match="NUL"):
        parse_command(["dxc", "main.hl\0"], os.getcwd())
