"""Generated programs, held against the dxc on PATH."""

import pytest
from hypothesis import assume, event, given
from hypothesis import strategies as st

from bindlens.layout.facts import Verdict
from bindlens.layout.model import Use
from bindlens.layout.root_signature import root_signatures
from generated import dxc_programs as programs
from generated.harness import both, differences, last, members, seeded
from bindlens.program.types import Array
from generated.oracles import tools

pytestmark = [pytest.mark.compiler, pytest.mark.skipif(not tools.dxc(), reason="no dxc on PATH")]


def compiled(program):
    options, text = program
    layout, answer = both(f"dxc {options} a.hlsl", {"a.hlsl": text})
    event("accepted" if answer.accepted else "refused")
    return layout, answer


def numbered(semantic):
    return semantic.upper() + "0" * (not semantic[-1].isdigit())


def with_strides(layout):
    """SPIR-V also makes arrays of byte-address buffers, and of some matrices."""
    arrays = (m.variable.name for _, _, m in members(layout) if isinstance(m.variable.type, Array))
    return {*arrays, *(buffer.name for buffer in layout.buffers)}


def assert_agrees(program):
    layout, answer = compiled(program)
    refusals = [fact for fact in layout.facts if getattr(fact, "verdict", None) is Verdict.REFUSES]
    if "binding-overlap" in answer.rules:
        assert refusals, answer.messages
    assume(answer.accepted)
    assert not refusals
    event("certain" if layout.certain else "unsure")
    doubted = {last(binding.name) for binding in layout.bindings if binding.doubt}
    answer.slots = [slot for slot in answer.slots if last(slot.name) not in doubted]
    # A ConstantBuffer is listed as a member of itself.
    answer.offsets = [
        row for row in answer.offsets if row[0] not in {b.name for b in layout.buffers}
    ]
    answer.strides = [row for row in answer.strides if last(row[0]) in with_strides(layout)]
    answer.locations = [(numbered(name), *rest) for name, *rest in answer.locations]
    assert not differences(layout, answer, name=last)


@seeded(40)
@given(programs.declarations(spirv=False))
def test_registers(program):
    assert_agrees(program)


@seeded(40)
@given(programs.declarations(spirv=True))
def test_bindings(program):
    assert_agrees(program)


@seeded(40)
@given(st.booleans().flatmap(programs.buffers))
def test_bytes(program):
    assert_agrees(program)


@seeded(30)
@given(programs.varyings())
def test_locations(program):
    assert_agrees(program)


@seeded(60)
@given(programs.bodies())
def test_usage_is_right_where_it_is_sure(program):
    layout, answer = compiled(program)
    assume(answer.accepted)
    kept = {slot.name for slot in answer.slots}
    for binding in layout.bindings:
        use = layout.usage.of(binding)
        event(f"some {use.name}")
        assert use is not (Use.NO if binding.name in kept else Use.YES), f"{binding.name}: {use}"


@seeded(40)
@given(programs.root_signatures())
def test_root_signatures(program):
    layout, answer = compiled(program)
    (coverage,) = root_signatures(layout)
    assert coverage.signature.fault is None
    assert answer.accepted == (not coverage.gaps and not coverage.overlaps), answer.messages
    assert bool(coverage.overlaps) == ("root-signature-overlap" in answer.rules)
