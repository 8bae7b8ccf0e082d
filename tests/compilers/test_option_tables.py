"""The option tables and predefined macros, held against the real compilers."""

import re
import subprocess
from pathlib import Path

import pytest

from bindlens.compilers import known_flags, parse_command
from bindlens.compilers.dxc import macros as dxc_macros
from bindlens.compilers.dxc import option_table as dxc_table
from bindlens.compilers.glslang import option_table as glslang_table
from bindlens.compilers.slangc import option_table as slangc_table
from generated.harness import both, differences, last
from generated.oracles import slang, spirv, tools
from generated.oracles.answer import Answer

pytestmark = pytest.mark.compiler

HLSL = """
struct Light { float power; float3 axis; float2x3 turn; };
cbuffer Frame { float fade; Light lights[2]; };
Texture2D idle, albedo;
Texture2D detail : register(t3);
RWStructuredBuffer<Light> stored;
float loose;
float4 main(float2 uv : UV, float depth : DEPTH) : SV_Target {
    stored[0] = lights[1];
    return albedo.Load(0) + detail.Load(0) + fade + loose + depth + uv.x;
}
"""
GLSL = """#version 450
uniform sampler2D idle, albedo;
layout(binding = 1) uniform Frame { float power; vec3 axis; };
in vec2 uv;
out vec4 color;
void uncalled() { color = texture(idle, uv); }
void main() { color = texture(albedo, uv) * power; }
"""


def switches(options, but):
    """The spellings that take no value, without those that stop or refuse the compilation."""
    names = (name for option in options if option.values == 0 for name in option.spellings.split())
    return [name for name in names if "*" not in name and not re.fullmatch(but, name)]


def emitted(arguments, folder):
    answer = Answer(True)
    spirv.fill(answer, *slang.emit(arguments[1:], folder))
    return answer


@pytest.mark.parametrize(
    ("tool", "option", "command"),
    [(tools.slangc, "-h", "slangc a.slang -target hlsl"), (tools.glslang, "-h", "glslang a.frag")],
)
def test_every_option_in_the_help_text_is_known(tool, option, command):
    run = subprocess.run([tool(), option], capture_output=True, text=True, timeout=60)
    heads = re.findall(r"^  (-[^:\n]*?)(?::|  |$)", run.stdout + run.stderr, re.MULTILINE)
    listed = {
        name for head in heads for name in re.findall(r"(?:^| )(--?\w[\w-]*\w)(?= |,|$)", head)
    }
    assert len(listed) > 50
    known = set(known_flags(parse_command(command.split(), str(Path.cwd()))))
    listed -= {"--set-block-backing"}  # the help's name for `--set-block-storage`, which is refused
    joined = ("-W", "-g", "-X")
    assert {name for name in listed - known if not name.startswith(joined)} == set()


@pytest.mark.parametrize(
    "flag",
    switches(
        slangc_table.WITHOUT_EFFECT,
        but=r"-(E|h|-?help|.*-version|v|output-.*|.*-codegen|emit-ir|dump-.*|get-.*|report-.*"
        r"|obfuscate|compile-core-module|doc|heterogeneous|serial-ir|separate-debug-info"
        r"|debug-info-include-source|disable-specialization|embed-downstream-ir)",
    ),
)
def test_slangc_options_without_effect(flag):
    command = "slangc a.hlsl -target spirv -O0 -entry main -stage fragment -preserve-params"
    _, plain = both(command, {"a.hlsl": HLSL}, emitted)
    _, flagged = both(f"{command} {flag}", {"a.hlsl": HLSL}, emitted)
    assert plain.slots
    assert flagged == plain


@pytest.mark.parametrize(
    "flag",
    switches(
        dxc_table.WITHOUT_EFFECT,
        but=r"-(Po?|MD?|-?help.*|\?|--?version|Odump|ast-dump.*|print-.*|skip-serialization"
        r"|Qembed_debug|Qpdb_in_private|Qstrip_reflect|Zs[sb]?|Gfa|Cc|Ni|No|Lx|v|verbose|nologo"
        r"|extractrootsignature|disable-exception-handling|ftime-.*|Qsource_in_debug_module)",
    ),
)
def test_dxc_options_without_effect(flag):
    flags = f"-spirv {flag}" if flag.startswith(("-fspv", "-fvk")) else flag
    analysis, answer = both(f"dxc -T ps_6_6 {flags} a.hlsl", {"a.hlsl": HLSL})
    assert answer.accepted, answer.messages
    assert analysis.layout.certain
    assert differences(analysis.layout, answer, name=last, complete="-spirv" not in flags) == []


@pytest.mark.parametrize(
    "flag",
    switches(
        glslang_table.GLSLANG_WITHOUT_EFFECT,
        but=r"-([Echvxm]|dump.*|-help|-version|-stdin|-dump-.*|-fua|-flatten-.*)",
    ),
)
def test_glslang_options_without_effect(flag):
    command = "glslang -V --amb --aml a.frag"
    _, plain = both(command, {"a.frag": GLSL})
    _, flagged = both(f"{command} {flag}", {"a.frag": GLSL})
    assert flagged.accepted, flagged.messages
    assert flagged.slots
    for table in ("slots", "offsets", "locations"):  # the optimiser drops what is unused
        assert set(getattr(flagged, table)) <= set(getattr(plain, table))


def test_dxc_defines_what_bindlens_does():
    invocation = parse_command(["dxc", "-T", "ps_6_0", "a.hlsl"], str(Path.cwd()))
    tests = [f"defined {name}" for name in dxc_macros.FEATURE_TESTS]
    for name, value in dxc_macros.predefined(invocation.options):
        is_fixed_integer = re.fullmatch(r"\(?-?\d+\)?", value) and "__DXC_VERSION" not in name
        tests.append(f"{name} == {value}" if is_fixed_integer else f"defined {name}")
    for test, operands in dxc_macros.features(invocation.options):
        tests += [f"{test}({operand})" for operand in sorted(operands)]
    checks = "".join(f"#if !({test})\n#error {test}\n#endif\n" for test in tests)
    analysis, answer = both("dxc -T ps_6_0 a.hlsl", {"a.hlsl": checks + HLSL})
    assert answer.accepted, answer.messages
    assert analysis.layout.certain
