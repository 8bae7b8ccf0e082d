"""A digest that is made from a similar one equals a digest that is made afresh."""

import random

import pytest

from bindlens.invocation import Entry, Language
from bindlens.program.front_end import FrontEnd
from bindlens.program.model import Request
from bindlens.source.expansion import Settings
from bindlens.source.files import Files
from program.building import MAIN

SWITCHES = "ABCD"
HEADERS = 3
LINES = (
    "float f{}() {{ return f{}() + k{}; }}",
    "float f{}(S{} s) {{ return g{}; }}",
    "static const float k{} = k{} + N{};",
    "struct S{} {{ S{} inner; float a[k{}]; }};",
    "S{} g{};",
    "#define N{} k{}",
    "#undef N{}",
    "#pragma pack_matrix(row_major)",
)


def _line(chance, headers):
    text = chance.choice([*LINES, *(f'#include "{n}.h"' for n in range(headers))])
    text = text.format(*chance.choices(range(6), k=3))
    test = chance.choice(["", "", "ifdef ", "if !", "if defined(N0) || "])
    return f"#{test}{chance.choice(SWITCHES)}\n{text}\n#endif\n" if test else text + "\n"


def _front_end(seed):
    chance, files = random.Random(seed), Files()
    for number in range(HEADERS + 1):
        text = "".join(_line(chance, number) for _ in range(8))
        if number < HEADERS:
            files.overlay(MAIN.replace("main.slang", f"{number}.h"), text)
        else:
            files.overlay(MAIN, text + "float first() { return f0(); } float second() { f1(); }")
    return FrontEnd(files, for_permutations=True)


def _contents(digest):
    reached = digest.reached
    conditions = [(one.key, one.holds, sorted(one.macros)) for one in digest.conditions]
    return reached.declarations, reached.code, reached.mentioned, digest.directives, conditions


@pytest.mark.parametrize("first_seed", range(0, 20, 5))
def test_reuse_changes_no_digest(first_seed):
    reuses = []
    for seed in range(first_seed, first_seed + 5):
        chance, shared, like = random.Random(seed), _front_end(seed), None
        for _ in range(12):
            defines = tuple((name, "1") for name in SWITCHES if chance.random() < 0.3)
            entry = Entry("second" if chance.random() < 0.2 else "first")
            request = Request(((MAIN,),), Settings(defines), Language.HLSL, (entry,))
            digest = shared.digest(request, like)
            assert _contents(digest) == _contents(_front_end(seed).digest(request, None))
            reuses.append(like is not None and digest.reached is like.reached)
            like = digest
    assert any(reuses)


@pytest.mark.parametrize(
    ("start", "between", "end", "are_alike"),
    [
        ("", "cbuffer C { float2x4 m; float f; };", "", False),
        ("cbuffer C {", "float2x4 m;", "float f; };", False),
        ("", "float unused() { return 1; }", "cbuffer C { float2x4 m; float f; };", True),
    ],
)
def test_a_switch_that_moves_a_matrix_order(start, between, end, are_alike):
    """With dxc, `f` is at 32 after a row-major `m`, and at 56 after a column-major one."""
    pragma, files = "#pragma pack_matrix(row_major)\n#endif", Files()
    lines = [start, "#ifdef A", pragma, between, "#ifndef A", pragma, end]
    files.overlay(MAIN, "\n".join([*lines, "float main() { return f; }"]))
    front_end = FrontEnd(files, for_permutations=True)
    one, other = (
        front_end.digest(Request(((MAIN,),), Settings(defines), Language.HLSL), None)
        for defines in [(), (("A", "1"),)]
    )
    assert one.declares_alike(other) == are_alike
