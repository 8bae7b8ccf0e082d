import os
import shlex

import pytest

from bindlens.compilers import parse_command
from bindlens.invocation import CommandError, Stage
from fixture import slots

HERE = os.path.abspath("/shaders")


def parse(command):
    return parse_command(shlex.split(command), HERE)


@pytest.mark.parametrize(
    ("command", "stages"),
    [
        ("glslang -V a.vert b.frag.glsl limits.conf", [Stage.VERTEX, Stage.FRAGMENT]),
        ("glslangValidator.exe -V a.frag -S comp -e renamed -o a.spv", [Stage.COMPUTE]),
        ("glslang -V --vn code --depfile a.d --stb frag 1 0 2 1 a.rgen", [Stage.RAY_GENERATION]),
        ("glslc -S a.vert -fshader-stage=tesseval b.glsl -MF a.d", [Stage.VERTEX, Stage.DOMAIN]),
        ("glslang -V header.glsl", []),
    ],
)
def test_stages(command, stages):
    entries = parse(command).entries
    assert [(entry.name, entry.stage) for entry in entries] == [("main", one) for one in stages]


def test_macros_and_include_paths():
    invocation = parse("glslang -V -DA -DB=2 --D C=3 -UA '-P#define F(x) x' -Iinc a.vert")
    assert invocation.defines == (("A", ""), ("B", "2"), ("C", "3"), ("A", None), ("F(x)", "x"))
    assert invocation.include_paths == (os.path.join(HERE, "inc"),)


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("glslang -V", "names no shader"),
        ("glslang -V -S pixelish a.glsl", "is not a stage"),
        ("glslang -V a.frag --stb", "needs a value"),
        ("glslang -V --stb frag many a.frag", "not a whole number"),
        ("glslang -V --rsb frag a.frag", "not a whole number"),
        ("glslang -V -D -e main a.frag", "HLSL"),
        ("glslang -V a.frag.hlsl", "HLSL"),
        ("glslc -x hlsl a.frag", "HLSL"),
    ],
)
def test_refusals(command, message):
    with pytest.raises(CommandError, match=message):
        parse(command)


def test_a_preamble_is_one_line():
    invocation = parse("glslang -V '-P#undef A' '-P#define B 1\n#define C 2' a.vert")
    assert (invocation.defines, invocation.unmodelled) == ((("A", None), ("B", "1")), ())


@pytest.mark.parametrize(
    ("command", "slot"),
    [
        ("glslang -V --sub 0x10", "binding1"),
        ("glslang -V --sub 010", "binding11"),
        ("glslang -V --sub 5 0 7 0", "binding8"),
        ("glslc -fubo-binding-base 0x10", "binding17"),
        ("glslc -fubo-binding-base frag 010", "binding9"),
    ],
)
def test_each_program_reads_numbers_in_its_own_way(command, slot):
    shader = "layout(set = 0, binding = 1) uniform Frame { vec4 tint; } frame; void main() {}"
    assert list(slots(f"//- a.frag: {command}\n#version 450\n{shader}").values()) == [slot]
