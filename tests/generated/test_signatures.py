"""Generated signatures, held against the real dxc. `BINDLENS_PROGRAMS` says how many."""

import os
import subprocess
from itertools import count

import pytest

from bindlens.layout.model import Rate
from generated.harness import both
from generated.oracles import dxc, tools
from generated.oracles.answer import SignatureRow
from generated.signature_programs import Shader

pytestmark = pytest.mark.compiler
_LISTED_AS = {
    "min16float": "fp16",
    "float16_t": "fp16",
    "min16int": "int16",
    "int16_t": "int16",
    "min16uint": "uint16",
    "uint16_t": "uint16",
    "snorm float": "unknown",
    "unorm float": "unknown",
}


def rows(layout):
    for varying in layout.varyings:
        if varying.index is not None:
            element = varying.element
            for register, index in enumerate(element.indices, varying.index):
                yield SignatureRow(
                    varying.direction.value if varying.rate is Rate.VERTEX else "other",
                    varying.stream,
                    f"{element.name}{index}",
                    register,
                    "xyzw"[varying.component :][: element.width],
                    _LISTED_AS.get(element.scalar, element.scalar),
                )


def assert_agree(programs, compile_, *, slang=False):
    """For so many programs in a row that dxc accepts."""
    wanted, accepted = int(os.environ.get("BINDLENS_PROGRAMS", programs)), 0
    for seed in count():
        shader = Shader(seed, slang=slang)
        analysis, answer = compile_(shader)
        if answer.accepted:
            layout, program = analysis.layout, f"seed {seed}: {shader.options}\n{shader.text}"
            assert layout.certain, program
            assert sorted(rows(layout)) == sorted(answer.signatures), program
            modes = {(v.semantic, v.element.interpolation) for v in layout.varyings}
            assert set(answer.interpolations) <= modes, program
            accepted += 1
        if accepted == wanted:
            return
        assert seed < 2 * accepted + 10, f"too many are refused: {answer.messages}"


def test_dxc():
    assert_agree(60, lambda shader: both(f"dxc {shader.options} a.hlsl", {"a.hlsl": shader.text}))


def test_slangc_has_the_signatures_of_the_hlsl_that_it_emits():
    def compile_(shader):
        def ask(arguments, folder):
            emit = [tools.slangc(), *arguments[1:], "-o", "emitted.hlsl"]
            run = subprocess.run(emit, cwd=folder, capture_output=True, text=True)
            assert run.returncode == 0, run.stderr + shader.text
            profile = f"{shader.stage}_6_6"
            return dxc.ask(["-T", profile, "-enable-16bit-types", "emitted.hlsl"], folder)

        command = f"slangc a.slang -target hlsl -profile sm_6_6 {shader.options}"
        return both(command, {"a.slang": shader.text}, ask)

    assert_agree(6, compile_, slang=True)
