"""Uses behind conditions that need algebra. `pytest -m compiler` asks dxc about each."""

import pytest

from bindlens.layout.model import Status
from fixture import analysis, layout
from generated.dxc_conditions import shader
from generated.dxc_judge import compiled, needs_dxc

NEVER_TRUE = """
    u % 4 > 7; (u & 1) == 2; (u | 4) == 3; u >> 31 > 1; u * 2 == 1; u < 0; f != f; f * f < 0;
    i + 1 < i; i * 2 / 2 != i; i + j - j != i; (f + 1) - 1 != f; (float)u < 0; (float)i == 0.5;
    i > 4 && i < 5; i < j && j < i; step(f, 1) > 2; abs(u & 1) > 5; max(u, 0) != u; (u & 1) & 2;
    (v & 3).y > 3; any(v % 2 > 1); v.yx.x != v.y; dot(v & 1, 1) > 5; asuint(asfloat(u & 1)) > 5;
    (f > 0 ? u & 1 : 2) > 5; halved(i) < 0 && i < 0; !(u | 1)
"""
SOMETIMES_TRUE = """
    u % 4 > 2; u == 123456; (u >> 8 & 255) == 17; (u & 1) && (u & 2) && !(u & 4) && (u & 64);
    i == -7 && j == i + 100 && u == 3; f > 0.499 && f < 0.5; f * f + g * g < 1e-6; u + 1 < u;
    all(v == uint2(31, 7)); (asuint(f) & 0x7f800000) == 0x3f800000; u >= 0 && u < w;
    (i < 0) & (j < 0) & (f < 0) & (g < 0); halved(i) == 3; saturate(f) > 2; min(f, 1) > 2;
    abs(f) < 0; sin(f) > 2; (1ull << 32) > 1; 0x100000000ull > 1; (uint64_t)0x100000000 >> 32 == 1;
    0xFFFFFFFF > 1
"""
DROPPED = [f"if ({condition.strip()}) o[N] = R;" for condition in NEVER_TRUE.split(";")] + [
    "o[N] = R * (u % 4 > 7);",
    "o[N] = R * ((u & 1) >> 1);",
    "o[N] = R * (sinh(1) > 2);",
    "o[N] = lerp(f, R, u % 4 > 7);",
    "o[N] = lerp(R, f, u % 4 < 7);",
    "o[N] = mad(R, u % 4 > 7, f);",
    "o[N] = pow(R, u % 4 > 7);",
    "o[N] = pow(u % 4 < 7, R);",
    "o[N] = ldexp(u % 4 > 7, R);",
    "o[N] = (u % 4 > 7) / R;",
    "o[N] = (uint)R + u - (uint)R;",
    "o[N] = u % 4 > 7 ? R : 1;",
    "if (R > 0 && u % 4 > 7 || f > 0) o[N] = 1;",
    "if (R > 0 || u % 4 < 7) o[N] = 1;",
    "if (i < j) { if (i >= j) o[N] = R; }",
    "if (u == 0) o[N] = R * u;",
    "if (f == 0.5) { if (floor(f) == 2) o[N] = R; }",
    "if (u == 3) { if (countbits(u) < w >> 31) o[N] = R; }",
    "if (countbits((u > 3 ? v.yx.x : v.y) - v.y) == 8) o[N] = R;",
    "if ((bool)v.x) o[N] = 1; else if (any((v & 3) > v.y)) o[N] = R;",
    "int k = 0; if (u > 3) k = 1; if (k && u < 2) o[N] = R;",
    "switch (u & 1) { case 5: o[N] = R; }",
    "for (uint k = 0; k < (u & 1) / 2; k++) o[k] = R;",
    "for (uint k = 0; k < u; k++) if (k >= u) o[k] = R;",
    "const int table[3] = { 1, 2, 4 }; if (table[u] > 9) o[N] = R;",
]
KEPT = [f"if ({condition.strip()}) o[N] = R;" for condition in SOMETIMES_TRUE.split(";")] + [
    "if (f > 0) { if (f > -1) o[N] = R; }",
    "if (u == 2) o[N] = R * u;",
    "if (u) do { o[N] = R; } while (0); else o[N] = 1;",
    "if (any((WaveGetLaneIndex() + v.yx) & 4)) o[N] = R;",
    "o[N] = lerp(f, R, g > 0);",
    "o[N] = lerp(R, f, u % 4 > 7);",
    "o[N] = pow(R, sinh(1)) / sinh(1);",
    "switch (u & 7) { case 0: case 1: break; case 5: o[N] = R; }",
    "for (uint k = 0; k < u; k += 3) if (k == 300) o[k] = R;",
    "uint n = 0; for (uint k = 0; k < u; k++) if (o[k] > 0) n++; if (n > 40) o[N] = R;",
    "".join(f"if (u == {n}) o[N] = {n}; else " for n in range(30)) + "o[N] = R;",
]


def fixture(uses):
    return f"//- a.hlsl: dxc -T cs_6_0\n{shader(uses)}"


def status(use):
    analysed = analysis(fixture([use]))
    return analysed.status(next(b for b in analysed.layout.bindings if b.name == "t0"))


@pytest.mark.parametrize("use", DROPPED)
def test_a_use_that_no_input_reaches_is_undecided(use):
    assert status(use) is Status.UNDECIDED


@pytest.mark.parametrize("use", KEPT)
def test_a_use_that_few_inputs_reach_is_certain(use):
    assert status(use) is Status.USED


def test_the_doubt_reaches_later_registers_alone():
    uses = ["o[N] = R;", "if (u % 4 > 7) o[N] = R;", "o[N] = R;"]
    doubts = {binding.name: binding.doubt for binding in layout(fixture(uses)).bindings}
    assert doubts["t0"] is None
    assert doubts["t2"].name == "t1"


@needs_dxc
@pytest.mark.parametrize(("uses", "are_kept"), [(DROPPED, False), (KEPT, True)])
def test_dxc_agrees(uses, are_kept):
    _, answer = compiled(fixture(uses))
    assert answer.accepted, answer.messages
    kept = {slot.name for slot in answer.slots}
    assert [use for at, use in enumerate(uses) if (f"t{at}" in kept) != are_kept] == []


@pytest.mark.parametrize(
    "condition",
    [
        "(1ul << 32) > 1",
        "(1 << 32) > 1",
        "(1u << 32) > 1",
        "3000000000 > 1",
        "3000000000 < 1",
        "65536 * 65536 > 0",
    ],
)
def test_a_constant_whose_width_matters_is_undecided(condition):
    """dxc and fxc give opposite answers."""
    for command in ("dxc -T ps_6_0", "fxc /T ps_5_0 /E main"):
        analysed = analysis(f"""
            //- a.hlsl: {command}
            Texture2D t;
            float4 main() : SV_Target {{ if ({condition}) return t.Load(0); return 0; }}
        """)
        assert analysed.status(analysed.layout.bindings[0]) is Status.UNDECIDED
