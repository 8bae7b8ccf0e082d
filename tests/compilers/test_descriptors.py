"""Descriptor types and counts, and array and matrix strides, as each compiler's SPIR-V has them."""

import shlex

import pytest

from fixture import layout, parse
from generated import oracles
from generated.dxc_judge import disagreements
from generated.harness import both, last, matrices, members
from generated.oracles import slang, spirv
from generated.oracles.answer import Answer
from generated.slangc_answers import module_differences, path

SLANGC = "a.slang: slangc -target spirv -entry main -stage fragment"
DXC = (
    "a.hlsl: dxc -T ps_6_6 -spirv -fspv-target-env=vulkan1.2 -fcgl"  # `-fcgl` keeps what is unused.
)
GLSLANG = "a.frag: glslang -V --target-env vulkan1.2"

_IN_HLSL = {
    "Texture2D r;": ("sampled_image", 1),
    "TextureCubeArray r[3];": ("sampled_image", 3),
    "Texture2DMS<float4> r;": ("sampled_image", 1),
    "Texture3D r[];": ("sampled_image", None),
    "RWTexture2D<float> r;": ("storage_image", 1),
    "Buffer<float4> r;": ("uniform_texel_buffer", 1),
    "RWBuffer<uint> r[2];": ("storage_texel_buffer", 2),
    "SamplerState r;": ("sampler", 1),
    "SamplerComparisonState r[4];": ("sampler", 4),
    "ConstantBuffer<S> r;": ("uniform_buffer", 1),
    "ConstantBuffer<S> r[5];": ("uniform_buffer", 5),
    "cbuffer r { float4 x; };": ("uniform_buffer", 1),
    "StructuredBuffer<S> r;": ("storage_buffer", 1),
    "RWStructuredBuffer<S> r;": ("storage_buffer", 1),
    "AppendStructuredBuffer<S> r;": ("storage_buffer", 1),
    "ByteAddressBuffer r;": ("storage_buffer", 1),
    "RWByteAddressBuffer r;": ("storage_buffer", 1),
    "RaytracingAccelerationStructure r;": ("acceleration_structure", 1),
    "[[vk::input_attachment_index(0)]] SubpassInput r;": ("input_attachment", 1),
}
# slangc writes no SPIR-V for these.
_IN_DXC = _IN_HLSL | {
    "[[vk::combinedImageSampler]] [[vk::binding(0)]] Texture2D r; "
    "[[vk::combinedImageSampler]] [[vk::binding(0)]] SamplerState s;": (
        "combined_image_sampler",
        1,
    ),
    "tbuffer r { float4 x; };": ("storage_buffer", 1),
    "TextureBuffer<S> r;": ("storage_buffer", 1),
}
_IN_SLANG = _IN_HLSL | {
    "Texture2D r[3][2];": ("sampled_image", 6),
    "RasterizerOrderedTexture2D<float> r;": ("storage_image", 1),
    "RWStructuredBuffer<S> r[];": ("storage_buffer", None),
    "Sampler2D r[2];": ("combined_image_sampler", 2),
    "WTexture2D<float> r;": ("storage_image", 1),
    "ParameterBlock<S> r;": ("uniform_buffer", 1),
    "struct T { Texture2D r[2]; }; T t[3];": ("sampled_image", 6),
}
_BOUND = "layout(binding = 0) uniform "
_IN_GLSL = {
    _BOUND + "sampler2D r[3];": ("combined_image_sampler", 3),
    _BOUND + "samplerBuffer r;": ("uniform_texel_buffer", 1),
    _BOUND + "texture2D r[];": ("sampled_image", 1),
    _BOUND + "sampler2D r[]; const int k = 2; vec4 f() { return texture(r[k + 1], vec2(0)); }": (
        "combined_image_sampler",
        4,
    ),
    _BOUND + "sampler2D r[]; vec4 f(int i) { return texture(r[i], vec2(0)); }": (
        "combined_image_sampler",
        None,
    ),
    _BOUND + "sampler2D r[]; vec4 f() { const int i = 6; return texture(r[i], vec2(0)); }": (
        "combined_image_sampler",
        7,
    ),
    _BOUND + "sampler2D r[]; layout(constant_id = 0) const int k = 2; "
    "vec4 f() { return texture(r[k], vec2(0)); }": ("combined_image_sampler", None),
    "layout(binding = 0) buffer B { int x; } r[2];": ("storage_buffer", 2),
}
DESCRIPTORS = [
    (command, declaration, expected)
    for command, table in ((SLANGC, _IN_SLANG), (DXC, _IN_DXC), (GLSLANG, _IN_GLSL))
    for declaration, expected in table.items()
]

# The SPIR-V has these only if they are used.
_USES = {
    "Append": "r.Append((S)0); return 0;",
    "ByteAddress": "return r.Load(0);",
    "combined": "return r.Sample(s, 0);",
}
_FIELDS = "float a[3]; float3 b[2]; row_major float2x3 m; column_major float3x2 n[2];"
# The strides of `a`, `b` and `n`, then those within `m` and `n`.
STRIDES = [
    (SLANGC, "ConstantBuffer", (16, 16, 32, 16, 16)),
    (SLANGC, "StructuredBuffer", (4, 16, 32, 16, 16)),
    (f"{SLANGC} -fvk-use-scalar-layout", "ConstantBuffer", (4, 12, 24, 12, 12)),
    (DXC, "ConstantBuffer", (16, 16, 32, 16, 16)),
    (DXC, "StructuredBuffer", (4, 16, 32, 16, 16)),
    (f"{DXC} -fvk-use-dx-layout", "ConstantBuffer", (16, 16, 32, 16, 16)),
    (f"{DXC} -fvk-use-dx-layout", "StructuredBuffer", (4, 12, 24, 12, 12)),
    (f"{DXC} -fvk-use-scalar-layout", "ConstantBuffer", (4, 12, 24, 12, 12)),
]


def shader(command, declarations):
    if command == GLSLANG:
        head = "#version 460\n#extension GL_EXT_nonuniform_qualifier : require"
        return f"//- {command}\n{head}\n{declarations}\nvoid main() {{}}"
    body = next((use for word, use in _USES.items() if word in declarations), "return 0;")
    main = f"float4 main() : SV_Target {{ {body} }}"
    return f"//- {command}\nstruct S {{ {_FIELDS} }};\n{declarations}\n{main}"


def emitted(arguments, folder):
    """From SPIR-V in which unused resources are kept, and not from slangc's reflection."""
    if arguments[0] != "slangc":
        # dxc joins a texture and its sampler in a pass that `-fcgl` leaves out.
        is_combined = "combined" in (folder / arguments[-1]).read_text()
        return oracles.ask([a for a in arguments if not (is_combined and a == "-fcgl")], folder)
    answer = Answer(True)
    for code in slang.emit([*arguments[1:], "-preserve-params"], folder):
        spirv.fill(answer, code)
    return answer


def compiled(text):
    fixture = parse(text)
    analysis, answer = both(shlex.join(fixture.commands[0]), fixture.files, emitted)
    assert answer.accepted, answer.messages
    return analysis.layout, answer


def test_a_flattened_array_has_one_descriptor_at_each_binding():
    (binding,) = layout(shader(f"{DXC} -fspv-flatten-resource-arrays", "Texture2D r[3];")).bindings
    assert (binding.count, binding.descriptors) == (3, 1)


@pytest.mark.parametrize(("command", "declaration", "expected"), DESCRIPTORS)
def test_descriptor(command, declaration, expected):
    binding = layout(shader(command, declaration)).bindings[0]
    assert (binding.descriptor, binding.descriptors) == expected


@pytest.mark.compiler
@pytest.mark.parametrize(("command", "declaration", "expected"), DESCRIPTORS)
def test_the_spirv_has_that_descriptor(command, declaration, expected):
    _, answer = compiled(shader(command, declaration))
    assert expected in [row[1:] for row in answer.descriptors if last(path(row[0])) == "r"]


@pytest.mark.parametrize(("command", "holder", "expected"), STRIDES)
def test_strides(command, holder, expected):
    laid_out = layout(shader(command, f"{holder}<S> r;"))
    arrays = [member.type.stride for _, _, member in members(laid_out) if member.type.stride]
    assert (*arrays, *(stride for _, stride, _ in matrices(laid_out))) == expected


@pytest.mark.compiler
@pytest.mark.parametrize(("command", "holder"), [row[:2] for row in STRIDES])
def test_the_spirv_has_those_strides(command, holder):
    laid_out, answer = compiled(shader(command, f"{holder}<S> r;"))
    assert len(answer.strides) >= 3
    if command.startswith(SLANGC):  # It wraps arrays and matrices in structs of its own.
        assert not list(module_differences(laid_out, answer))
    else:
        assert len(answer.matrices) == 2
        assert not disagreements(laid_out, answer)


@pytest.mark.parametrize("command", [SLANGC, DXC, GLSLANG])
def test_a_count_that_is_not_known_is_a_doubt(command):
    declaration = f"{_BOUND}sampler2D r[N];" if command == GLSLANG else "Texture2D r[N];"
    assert [doubt.name for doubt in layout(shader(command, declaration)).doubts] == ["N"]
