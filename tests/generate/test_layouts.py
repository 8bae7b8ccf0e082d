"""What a pipeline's layout holds. test_apis.py gives the same layouts to the APIs."""

import re

import pytest

from bindlens.generate.refusal import Refusal
from generate.samples import generated

VULKAN = """
    //- a.vert: glslang -V
    #version 450
    layout(binding = 0) uniform Camera { mat4 view; };
    layout(binding = 4) uniform sampler2D idle;
    layout(push_constant) uniform Early { mat4 model; };
    void main() { gl_Position = view * model[0]; }
    //- a.frag: glslang -V
    #version 450
    #extension GL_EXT_nonuniform_qualifier : require
    layout(binding = 0) uniform Camera { mat4 view; };
    layout(binding = 1, rgba8) uniform image2D images[3];
    layout(set = 1, binding = 0) uniform sampler2D all[];
    layout(push_constant) uniform Late { layout(offset = 64) int which; };
    layout(location = 0) out vec4 color;
    void main() { color = view[0] + imageLoad(images[2], ivec2(0)) + texture(all[which], vec2(0)); }
"""
DIRECT3D = """
    //- a.hlsl: dxc -T vs_6_6 -E VSMain
    //- a.hlsl: dxc -T ps_6_6 -E PSMain
    cbuffer Camera : register(b2) { float4x4 view; uint which; }
    Texture2D heights, albedo, idle;
    Texture2D layers[4] : register(t8);
    Texture2D rest[] : register(t0, space1);
    SamplerState smooth;
    float4 VSMain(float4 at : POSITION) : SV_Position { return mul(view, at) + heights.Load(at.xyz); }
    float4 PSMain(float4 at : SV_Position) : SV_Target {
        Texture2D any = ResourceDescriptorHeap[which];
        return albedo.Sample(smooth, at.xy) + layers[which].Load(0) + rest[which].Load(0) + any.Load(0);
    }
"""
WEBGPU = """
    //- a.wgsl: tint
    struct Lamps { count: u32, all: array<vec3f> }
    @group(0) @binding(0) var<uniform> view: mat4x4f;
    @group(0) @binding(1) var<storage> lamps: Lamps;
    @group(0) @binding(2) var<storage, read_write> hits: array<u32>;
    @group(0) @binding(3) var<uniform> idle: f32;
    @group(1) @binding(0) var shadow: texture_depth_2d_array;
    @group(1) @binding(1) var nearer: sampler_comparison;
    @group(1) @binding(2) var ids: texture_multisampled_2d<i32>;
    @group(1) @binding(3) var marks: texture_storage_3d<rgba8unorm, write>;
    @group(1) @binding(4) var sky: texture_cube<f32>;
    @group(1) @binding(5) var soft: sampler;
    @vertex fn vs() -> @builtin(position) vec4f { return view[0]; }
    @fragment fn fs() -> @location(0) vec4f {
        hits[0] = lamps.count + u32(textureLoad(ids, vec2(0), 0).x);
        textureStore(marks, vec3(0), view[1]);
        return textureSample(sky, soft, vec3(1)) * textureSampleCompare(shadow, nearer, vec2(0), 0, 0);
    }
"""


def layout(fixture, language="typescript"):
    """The lines of the pipeline's scope, without comments."""
    text = generated(fixture, language, layouts=True).partition("the_pipeline")[2]
    lines = (re.sub(r"\s*//.*", "", line).strip() for line in text.splitlines()[1:])
    return "\n".join(lines).partition("} as const;")[0].replace(" as const", "").splitlines()


def test_vulkans_stages_are_merged():
    assert layout(VULKAN) == [
        "set_count: 2,",
        "set0: [",
        "{ binding: 0, descriptorType: 6, descriptorCount: 1, stageFlags: 0x11 },",
        "{ binding: 1, descriptorType: 3, descriptorCount: 3, stageFlags: 0x10 },",
        "{ binding: 4, descriptorType: 1, descriptorCount: 1, stageFlags: 0x1 },",
        "],",
        "set1: (count0: number) => [",
        "{ binding: 0, descriptorType: 1, descriptorCount: count0, stageFlags: 0x10 },",
        "],",
        "push_constant_ranges: [",
        "{ stageFlags: 0x1, offset: 0, size: 64 },",
        "{ stageFlags: 0x10, offset: 64, size: 4 },",
        "],",
    ]


def test_a_texture_and_a_sampler_on_one_binding_are_combined():
    assert "{ binding: 1, descriptorType: 1, descriptorCount: 1, stageFlags: 0x10 }," in layout("""
        //- a.hlsl: dxc -T ps_6_0 -spirv
        Texture2D t : register(t1); SamplerState s : register(s1);
        float4 main() : SV_Target { return t.Sample(s, 0); }
    """)


def test_stages_that_disagree_have_no_layout():
    clashing = VULKAN.replace("binding = 1, rgba8", "binding = 4, rgba8")
    clashing = clashing.replace("view * model[0]", "texture(idle, vec2(0))")
    with pytest.raises(
        Refusal, match="`idle` and `images` need different things at set 0, binding 4"
    ):
        layout(clashing)


def test_a_resource_without_a_binding_is_not_left_out():
    with pytest.raises(Refusal, match="`images` has no slot"):
        layout(VULKAN.replace("binding = 1, rgba8", "rgba8"))


def test_a_register_that_two_stages_fill_differently_is_in_each_ones_table():
    *constants, text = layout(DIRECT3D)
    assert re.findall(r"\w+\((?:[^()]|\([^()]*\))*\)", text) == [
        "RootFlags(ALLOW_INPUT_ASSEMBLER_INPUT_LAYOUT | CBV_SRV_UAV_HEAP_DIRECTLY_INDEXED)",
        "DescriptorTable(CBV(b2))",
        "DescriptorTable(SRV(t0), visibility=SHADER_VISIBILITY_VERTEX)",
        "DescriptorTable(SRV(t0), SRV(t8, numDescriptors=4), visibility=SHADER_VISIBILITY_PIXEL)",
        "DescriptorTable(SRV(t0, space=1, numDescriptors=unbounded), visibility=SHADER_VISIBILITY_PIXEL)",
        "DescriptorTable(Sampler(s0), visibility=SHADER_VISIBILITY_PIXEL)",
    ]
    assert {"layers_parameter: 2,", "layers_table_offset: 1,"} < set(constants)


def test_slangs_handles_need_the_heap_flags():
    (text,) = [
        line
        for line in layout("""
            //- a.slang: slangc -target dxil -profile sm_6_6 -entry main
            uniform DescriptorHandle<SamplerState> s; Texture2D t;
            [shader("fragment")] float4 main() : SV_Target { return t.Sample(s, 0); }
        """)
        if "RootFlags" in line
    ]
    assert "RootFlags(SAMPLER_HEAP_DIRECTLY_INDEXED)" in text


def test_a_shader_that_brings_its_root_signature_gets_no_other():
    assert "pipeline" not in generated(
        """
        //- a.hlsl: dxc -T ps_6_0
        Texture2D t;
        [RootSignature("DescriptorTable(SRV(t0))")] float4 main() : SV_Target { return t.Load(0); }
        """,
        layouts=True,
    )


def test_webgpu():
    assert [line for line in layout(WEBGPU) if "binding" in line] == [
        '{ binding: 0, visibility: 3, buffer: { type: "uniform", minBindingSize: 64 } },',
        '{ binding: 1, visibility: 2, buffer: { type: "read-only-storage", minBindingSize: 32 } },',
        '{ binding: 2, visibility: 2, buffer: { type: "storage", minBindingSize: 4 } },',
        '{ binding: 0, visibility: 2, texture: { sampleType: "depth", viewDimension: "2d-array", multisampled: false } },',
        '{ binding: 1, visibility: 2, sampler: { type: "comparison" } },',
        '{ binding: 2, visibility: 2, texture: { sampleType: "sint", viewDimension: "2d", multisampled: true } },',
        '{ binding: 3, visibility: 2, storageTexture: { access: "write-only", format: "rgba8unorm", viewDimension: "3d" } },',
        '{ binding: 4, visibility: 2, texture: { sampleType: "float", viewDimension: "cube", multisampled: false } },',
        '{ binding: 5, visibility: 2, sampler: { type: "filtering" } },',
    ]


def test_slangc_splits_a_combined_sampler_for_webgpu():
    fixture = """
        //- a.slang: slangc -target wgsl -entry main
        Sampler2DShadow map;
        [shader("fragment")] float main() : SV_Target { return map.SampleCmp(0.5, 0.5); }
    """
    assert [line for line in layout(fixture) if "binding" in line] == [
        '{ binding: 0, visibility: 2, texture: { sampleType: "depth", viewDimension: "2d", multisampled: false } },',
        '{ binding: 1, visibility: 2, sampler: { type: "comparison" } },',
    ]
    assert "map_sampler_binding = 1;" in generated(fixture)


def test_webgpu_as_wgpu_and_webgpu_h_spell_it():
    assert {
        "visibility: wgpu::ShaderStages::VERTEX.union(wgpu::ShaderStages::FRAGMENT),",
        "ty: wgpu::BindingType::Sampler(wgpu::SamplerBindingType::Comparison),",
        "ty: wgpu::BindingType::StorageTexture { access: wgpu::StorageTextureAccess::WriteOnly, format: wgpu::TextureFormat::Rgba8Unorm, view_dimension: wgpu::TextureViewDimension::D3 },",
    } < set(layout(WEBGPU, "rust"))
    assert {
        "entries[1].buffer.type = WGPUBufferBindingType_ReadOnlyStorage;",
        "entries[0].texture.viewDimension = WGPUTextureViewDimension_2DArray;",
        "entries[3].storageTexture.format = WGPUTextureFormat_RGBA8Unorm;",
    } < set(layout(WEBGPU, "cpp"))
    with pytest.raises(Refusal, match="no C# interface"):
        layout(WEBGPU, "csharp")
