import pytest

from bindlens.layout import describe
from fixture import layout

D3D = "slangc -target hlsl -profile sm_6_5"


def last(command, source):
    laid_out = layout(f"//- a.hlsl: {command}\n{source}")
    return laid_out.bindings[-1], laid_out.invocation.target


@pytest.mark.parametrize(
    ("command", "source", "words"),
    [
        (D3D, "Texture2D a : register(t3, space1);", "t3, space1"),
        (D3D, "Texture2D a[4] : register(t1);", "t1-t4"),
        (D3D, "Texture2D a[] : register(t2);", "t2 and up"),
        (D3D, "Texture2D a[N] : register(t2);", "t2?"),
        (D3D, "Texture2D z; Texture2D a[N]; Texture2D b;", "t2 or later"),
        ("dxc", "Texture2D a; Texture2D b;", "t1 or earlier"),
        (
            "fxc /T fx_5_0 /E f",
            "Texture2D a, b; float4 f(uniform bool on) : SV_Target { return on ? a[0] : b[0]; }"
            "technique11 T { pass P { SetPixelShader(CompileShader(ps_5_0, f(false))); } }",
            "t1 or earlier",
        ),
        ("tint", "@group(G) @binding(2) var a: sampler;", "group ?, binding 2"),
        ("slangc -target spirv", "[[vk::binding(2, 1)]] Texture2D a[4];", "set 1, binding 2"),
        ("slangc -target wgsl", "[[vk::binding(2, 1)]] Texture2D a;", "group 1, binding 2"),
        ("slangc -target metal", "Texture2D a[2];", "texture(0-1)"),
        ("slangc -target spirv", "[[vk::constant_id(3)]] const int a = 1;", "constant id 3"),
        ("slangc -target spirv", "[[vk::push_constant]] cbuffer A { int a; }", "push constant"),
    ],
)
def test_slot(command, source, words):
    assert describe.slot(*last(command, source)) == words


@pytest.mark.parametrize(
    ("type_", "descriptor", "words"),
    [
        ("Texture2D", "sampled image", "read-only 2D texture (SRV)"),
        ("RWTexture2DArray<float>", "storage image", "writable 2D texture array (UAV)"),
        ("SamplerCube", "combined image sampler", "read-only cube texture with its sampler"),
        ("SamplerState", "sampler", "sampler"),
        ("Buffer<float>", "uniform texel buffer", "read-only typed buffer (SRV)"),
        ("RWBuffer<float>", "storage texel buffer", "writable typed buffer (UAV)"),
        ("StructuredBuffer<float>", "storage buffer", "read-only structured buffer (SRV)"),
        ("RWByteAddressBuffer", "storage buffer", "writable raw buffer (UAV)"),
        ("ConstantBuffer<float4>", "uniform buffer", "constant buffer (CBV)"),
        (
            "RaytracingAccelerationStructure",
            "acceleration structure",
            "acceleration structure (SRV)",
        ),
    ],
)
def test_kind_of_resource(type_, descriptor, words):
    binding, _ = last("slangc -target spirv", f"{type_} a;")
    assert (binding.descriptor and binding.descriptor.label) == descriptor
    assert describe.resource(binding.traits) == words
