"""Generated programs, held against the real fxc. `BINDLENS_PROGRAMS` says how many."""

import os
from itertools import count
from random import Random

import pytest

from generated import dxc_conditions, fxc_programs, oracles
from generated.dxc_judge import refusals, wrong_uses
from generated.harness import both, differences, last
from generated.oracles.answer import Answer
from generated.signature_programs import Shader
from generated.test_signatures import rows

pytestmark = pytest.mark.compiler


def disagreements(analysis, answer):
    """On the numbers that bindlens is sure of, for a program that fxc accepts."""
    layout = analysis.layout
    found = [str(fact) for fact in refusals(layout)]
    for slot in answer.slots:  # Up to shader model 5.0, it lists each element that is used.
        name, _, element = slot.name.removesuffix("]").partition("[")
        for binding in layout.bindings:
            if (binding.name, binding.kind) == (name, slot.kind) and not binding.doubt:
                ours = binding.space, binding.index + int(element or 0), binding.dropped
                found += [f"{slot}: {ours}"] * (ours != (slot.space, slot.index, False))
    names = {binding.name for binding in layout.bindings}
    found += [f"{slot} is missing" for slot in answer.slots if slot.name.split("[")[0] not in names]
    # It lists a ConstantBuffer as a member of itself.
    answer.slots, answer.offsets = [], [row for row in answer.offsets if row[0] not in names]
    return found + differences(layout, answer, name=last)


def _ask(arguments, folder):
    try:
        return oracles.ask(arguments, folder)
    except RuntimeError as crash:  # fxc crashes on a few programs at shader model 5.1.
        return Answer(accepted=False, messages=str(crash))


def accepted_programs(programs, generate):
    """So many that fxc accepts. Where it refuses an overlap, so must bindlens, or be unsure."""
    wanted = int(os.environ.get("BINDLENS_PROGRAMS", programs))
    accepted = 0
    for seed in count():
        options, text = generate(seed)
        analysis, answer = both(f"fxc {options} a.hlsl", {"a.hlsl": text}, _ask)
        program = f"seed {seed}: {options}\n{text}\n{answer.messages}"
        if answer.accepted:
            accepted += 1
            yield analysis, answer, program
        elif "binding-overlap" in answer.rules:
            assert any(hasattr(fact, "verdict") for fact in analysis.layout.facts), program
        if accepted == wanted:
            return
        assert seed < 5 * accepted + 30, f"too many are refused: {program}"


@pytest.mark.parametrize(
    "generate", [fxc_programs.declarations, fxc_programs.buffers, fxc_programs.hull_shaders]
)
def test_registers_and_bytes(generate):
    certain = []
    for analysis, answer, program in accepted_programs(60, lambda seed: generate(Random(seed))):
        assert not disagreements(analysis, answer), program
        certain.append(analysis.layout.certain)
    assert sum(certain) > 0.7 * len(certain)


def test_signatures():
    def generate(seed):
        shader = Shader(seed, fxc=True)
        return shader.options, shader.text

    certain = []
    for analysis, answer, program in accepted_programs(50, generate):
        certain.append(analysis.layout.certain)
        if analysis.layout.certain:
            ours = {row[:5] for row in rows(analysis.layout)}
            assert ours == {row[:5] for row in answer.signatures}, program
    assert sum(certain) > 0.7 * len(certain)


def test_a_use_behind_any_condition_is_right_or_undecided():
    def generate(seed):
        text = dxc_conditions.shader(dxc_conditions.statements(Random(seed), 8))
        return "/T cs_5_1", text

    for analysis, answer, program in accepted_programs(10, generate):
        assert not wrong_uses(analysis, answer), program
