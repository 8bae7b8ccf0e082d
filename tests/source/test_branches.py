"""The fewest defines that make a condition come out the other way."""

import pytest

from bindlens.source.branches import flip, leading_to
from preprocessing import Project, words


def reach(source, switches="A B C D E F G H I J K MODE", **settings):
    """The defines that reverse the last condition that was evaluated."""
    conditions = Project(source).expand(**settings).conditions
    keep = leading_to(conditions[-1], {one.key: one for one in conditions})
    return flip(conditions[-1], keep, switches.split())


@pytest.mark.parametrize(
    ("before", "expected"),
    [
        ("#ifdef A", {"A": 1}),
        ("#if A || B", {"A": 1}),
        ("#if defined(A) && !defined(B) && C", {"A": 1, "C": 1}),
        ("#if " + " && ".join("ABCDEFGHIJK"), dict.fromkeys("ABCDEFGHIJK", 1)),
        ("#if MODE == 2", {"MODE": 2}),
        ("#if MODE > 0x10", {"MODE": 17}),
        ("#if MODE & (1 << 3)", {"MODE": 8}),
        ("#define FAST 7\n#define IS(x) (MODE == x)\n#if IS(FAST)", {"MODE": 7}),
        ("#ifndef A\n#else", {"A": 1}),
        ("#if MODE == 1\n#elif MODE", {"MODE": 2}),
        ("#if A\n#elif A || B", {"B": 1}),
    ],
)
def test_the_values_reach_the_branch(before, expected):
    source = f"{before}\nreached\n#endif"
    assert reach(source) == expected
    defines = tuple((name, str(value)) for name, value in expected.items())
    assert words(Project(source).expand(defines=defines)) == "reached"


def test_an_enclosing_condition_keeps_its_outcome():
    assert reach("#ifndef A\n#if A || B\n#endif\n#endif") == {"B": 1}


def test_a_value_that_is_already_set_can_change():
    source = "#if MODE\n#if MODE == 3\n#endif\n#endif"
    assert reach(source, defines=(("MODE", "1"),)) == {"MODE": 3}


@pytest.mark.parametrize("condition", ["0", "A && !A", "A && SETTLED"])
def test_some_branches_cannot_be_reached(condition):
    assert reach(f"#if {condition}\n#endif") is None
