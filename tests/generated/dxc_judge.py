"""Holds one HLSL program against the real dxc."""

import shlex

import pytest

from bindlens.layout.facts import Verdict
from bindlens.layout.model import Status
from fixture import parse
from generated.harness import both, differences, last, members

needs_dxc = pytest.mark.compiler  # `oracles.dxc` skips the test if there is no dxc for it


def compiled(fixture):
    """What bindlens and dxc say of a marked-up fixture with one command line."""
    parsed = parse(fixture)
    return both(shlex.join(parsed.commands[0]), parsed.files)


def refusals(layout):
    return [fact for fact in layout.facts if getattr(fact, "verdict", None) is Verdict.REFUSES]


def disagreements(layout, answer):
    """On the numbers that bindlens is sure of, for a program that dxc accepts."""
    doubted = {last(binding.name) for binding in layout.bindings if binding.doubt}
    buffers = {buffer.name for buffer in layout.buffers}
    arrays = {m.name for _, _, m in members(layout) if m.type.dimensions}
    answer.slots = [slot for slot in answer.slots if last(slot.name) not in doubted]
    # dxc lists a ConstantBuffer as a member of itself, and makes arrays of some matrices.
    answer.offsets = [row for row in answer.offsets if row[0] not in buffers]
    answer.strides = [row for row in answer.strides if last(row[0]) in arrays | buffers]
    answer.locations = [(_numbered(name), *rest) for name, *rest in answer.locations]
    return [*differences(layout, answer, name=last), *map(str, refusals(layout))]


def wrong_uses(analysis, answer):
    kept = {last(slot.name) for slot in answer.slots}
    return [
        f"{binding.name}: {use}"
        for binding in analysis.layout.bindings
        if (use := analysis.status(binding))
        is (Status.UNUSED if last(binding.name) in kept else Status.USED)
    ]


def confirm(fixture):
    analysis, answer = compiled(fixture)
    assert answer.accepted, answer.messages
    assert not disagreements(analysis.layout, answer)


def _numbered(semantic):
    return semantic.upper() + ("" if semantic[-1].isdigit() else "0")
