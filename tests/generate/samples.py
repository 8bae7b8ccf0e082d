"""Shaders to generate code from: marked-up ones, and seeded random ones."""

import shlex
import tempfile
from pathlib import Path

from hypothesis import given
from hypothesis import strategies as st

from bindlens import compilers
from bindlens.generate import output
from bindlens.generate.layouts.stages import Part, Pipeline
from bindlens.generate.options import Options, OutputLanguage, Style
from bindlens.generate.shader import Shader
from bindlens.program.front_end import FrontEnd
from bindlens.source.files import Files
from bindlens.workspace import Command
from fixture import analyses
from generated import dxc_programs
from generated.harness import seeded


def shaders(fixture):
    found = ((one, Command(one.layout.invocation)) for one in analyses(fixture))
    return [Shader(command.invocation.files[0], one, entry=command.entry) for one, command in found]


def generated(fixture, language="cpp", namespace="", *, layouts=False, **style):
    """With `layouts`, all the fixture's entry points are one pipeline, `the_pipeline`."""
    own = shaders(fixture) if isinstance(fixture, str) else fixture
    parts = tuple(Part(one, e, e.stage) for one in own for e in one.layout.entry_points)
    options = Options(OutputLanguage(language), namespace, Style(**style))
    return output.file(own, [Pipeline("the", parts)] * layouts, options)


def random_buffers(count):
    """Pairs of a command line for `a.hlsl` and its text, under every packing that dxc has."""
    found = []

    @seeded(count)
    @given(st.booleans().flatmap(dxc_programs.buffers))
    def collect(program):
        found.append((f"dxc {program[0]} a.hlsl", program[1]))

    collect()
    return list(dict.fromkeys(found))


def shader_of(command, text):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "a.hlsl").write_text(text)
        invocation = compilers.parse_command(shlex.split(command), folder)
        return Shader(invocation.files[0], compilers.analyse(invocation, FrontEnd(Files())))
