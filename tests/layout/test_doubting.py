import pytest

from bindlens import compilers
from bindlens.doubts import DoubtKind
from bindlens.findings import Doubt
from bindlens.layout.doubting import doubt_differences
from bindlens.program.front_end import FrontEnd
from bindlens.source.files import Files
from fixture import offsets

HLSL = "struct S { float a[N]; float b; }; ConstantBuffer<S> held;"
GLSL = "#version 450\nlayout(binding = 0) uniform held { float a[N]; float b; };"
WGSL = "struct S { a: array<vec4f, #{N}>, b: f32 } @group(0) @binding(0) var<uniform> held: S;"


@pytest.mark.parametrize(
    ("command", "source"),
    [
        ("dxc a.hlsl", HLSL),
        ("dxc -spirv a.hlsl", HLSL),
        ("fxc a.hlsl", HLSL),
        ("slangc -target spirv a.hlsl", HLSL),
        ("glslang -V a.frag", GLSL),
        ("tint a.wgsl", WGSL),
    ],
)
def test_a_doubt_on_one_layout_does_not_reach_the_next(tmp_path, command, source):
    words, front_end = command.split(), FrontEnd(Files())
    (tmp_path / words[-1]).write_text(source)

    def laid_out(length):
        invocation = compilers.parse_command([*words, f"-DN={length}"], str(tmp_path))
        return compilers.analyse(invocation, front_end).layout

    other, doubted = laid_out(2), laid_out(1)
    before = offsets(doubted)
    doubt_differences(doubted, other, Doubt(DoubtKind.SWITCH, "N"))
    assert offsets(doubted)["held.b"] == f"{before['held.b']}?"
    assert offsets(laid_out(1)) == before
