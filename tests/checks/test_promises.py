"""What holds for all rules together."""

from dataclasses import replace

import pytest

from bindlens import checks
from bindlens.checks.rule import ON_FACT
from bindlens.checks.rules import ignored_binding, malformed_register
from bindlens.layout import facts
from bindlens.layout.model import Fact
from fixture import analysis

HLSL = """\
struct Light { float3 color; float range; };
[[vk::binding(0, 1)]] Texture2D layers[2] : register(t0, space1);
[[vk::binding(1, 1)]] Texture2D mask : register(t2, space1);
cbuffer Frame : register(b0) { Light sun; };
[RootSignature("CBV(b0), DescriptorTable(SRV(t0, space = 1, numDescriptors = 3))")]
[shader("pixel")] float4 main([[vk::location(0)]] int3 at : AT) : SV_Target {
    return layers[1].Load(at) * mask.Load(at) * sun.range;
}
"""
GLSL = """\
#version 450
layout(set = 1, binding = 0) uniform sampler2D mask;
layout(push_constant) uniform Draw { vec4 tint; } draw;
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;
void main() { color = texture(mask, uv) * draw.tint; }
"""


@pytest.mark.parametrize(
    ("header", "source"),
    [
        ("a.hlsl: dxc -T ps_6_0", HLSL),
        ("a.hlsl: dxc -T ps_6_0 -spirv", HLSL),
        ("a.hlsl: slangc -target hlsl -profile sm_6_5", HLSL),
        ("a.frag: glslang -V", GLSL),
    ],
    ids=["dxil", "spirv", "slangc", "glslang"],
)
def test_typing_a_sound_shader_gives_no_error_and_no_fault(header, source):
    for length in range(0, len(source), 6):
        found = checks.check(analysis(f"//- {header}\n{source[:length]}"))
        loud = [f for f in found if f.severity == "error" or f.rule == "internal-error"]
        assert not loud, source[:length]
    assert not checks.check(analysis(f"//- {header}\n{source}"))


def test_a_guess_gives_no_error():
    known = analysis("""
        //- a.hlsl: dxc -T ps_6_0
        #include "absent.h"
        Texture2D a : register(q0);
        Texture2D b : register(u0);
        float4 main() : SV_Target { return a.Load(0) + b.Load(0); }
    """)
    invocation = replace(known.layout.invocation, guessed=True)
    guessed = replace(known, layout=replace(known.layout, invocation=invocation))
    assert {f.severity for f in checks.check(known)} == {"error"}
    assert {f.rule: f.severity for f in checks.check(guessed)} == {
        "missing-include": "info",
        "unknown-register-class": "warning",
        "register-class-mismatch": "warning",
    }


def test_a_finding_knows_its_declaration():
    declaration = "[[vk::binding(1)]]\nTexture2D a\n    : register(t0) : register(t1)"
    (finding,) = checks.check(analysis(f"//- a.slang: slangc -target hlsl\n{declaration};"))
    assert finding.declaration[1:] == (0, len(declaration))


def test_sound_code_costs_no_usage_analysis():
    laid_out = analysis(f"//- a.hlsl: slangc -target spirv\n{HLSL}")
    assert checks.check(replace(laid_out, usage=None)) == []


def test_a_flood_of_findings_is_cut_short():
    inputs = "".join(f"in float v{n};\n" for n in range(1200))
    found = checks.check(
        analysis(f"//- a.frag: glslang -V\n#version 450\n{inputs}void main() {{}}")
    )
    assert len(found) == 1001
    assert "only the first 1000" in found[-1].message


def test_every_fact_is_worded():
    read_together = {
        facts.Overlap,
        facts.Validated,
        facts.LinkedByName,
        facts.BoundByName,
        facts.CompilesRootSignatures,
    }
    kinds = {kind for kind in vars(facts).values() if Fact in getattr(kind, "__bases__", ())}
    assert kinds == ON_FACT.keys() | read_together | {facts.ReadsHeaps}  # which `generate` reads
    assert ignored_binding._MESSAGES.keys() == set(facts.Ignore)
    assert malformed_register._MESSAGES.keys() == set(facts.Malformation)
