"""Generated programs, held against the real dxc."""

from random import Random

import pytest
from hypothesis import assume, event, given
from hypothesis import strategies as st

from bindlens.analysis.root_signature import overlapping_ranges
from generated import dxc_conditions
from generated import dxc_programs as programs
from generated.dxc_judge import disagreements, needs_dxc, refusals, wrong_uses
from generated.harness import both, seeded


def compiled(program):
    options, text = program
    analysis, answer = both(f"dxc {options} a.hlsl", {"a.hlsl": text})
    event("accepted" if answer.accepted else "refused")
    return analysis, answer


def assert_agrees(program):
    analysis, answer = compiled(program)
    layout = analysis.layout
    if "binding-overlap" in answer.rules:
        assert refusals(layout) or not layout.certain, answer.messages
    assume(answer.accepted)
    event("certain" if layout.certain else "unsure")
    assert not disagreements(layout, answer)


@needs_dxc
@seeded(40)
@given(programs.declarations(spirv=False))
def test_registers(program):
    assert_agrees(program)


@needs_dxc
@seeded(40)
@given(programs.declarations(spirv=True))
def test_bindings(program):
    assert_agrees(program)


@needs_dxc
@pytest.mark.parametrize("spirv", [False, True], ids=["dxil", "spirv"])
@seeded(20)
@given(st.data())
def test_bytes(spirv, data):
    assert_agrees(data.draw(programs.buffers(spirv)))


@needs_dxc
@seeded(30)
@given(programs.varyings())
def test_locations(program):
    assert_agrees(program)


@needs_dxc
@seeded(60)
@given(programs.bodies())
def test_usage_is_right_where_it_is_sure(program):
    analysis, answer = compiled(program)
    assume(answer.accepted)
    assert not wrong_uses(analysis, answer)


@needs_dxc
@seeded(10)
@given(st.integers(0, 2**32))
def test_a_use_behind_any_condition_is_right_or_undecided(seed):
    uses = dxc_conditions.statements(Random(seed), 40)
    analysis, answer = compiled(("-T cs_6_0", dxc_conditions.shader(uses)))
    assert answer.accepted, answer.messages
    assert not wrong_uses(analysis, answer)


@needs_dxc
@seeded(40)
@given(programs.root_signatures())
def test_root_signatures(program):
    analysis, answer = compiled(program)
    (coverage,) = analysis.root_signatures
    assert coverage.signature.fault is None
    overlaps = list(overlapping_ranges(coverage.signature))
    assert answer.accepted == (not coverage.gaps and not overlaps), answer.messages
    assert bool(overlaps) == ("root-signature-overlap" in answer.rules)
