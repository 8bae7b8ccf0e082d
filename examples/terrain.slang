// Try: bindlens layout examples/terrain.slang
import lighting;

struct Material
{
    float3 tint;
    float roughness;
    Texture2D<float4> albedo;
    Texture2D<float4> layers[3];
    SamplerState filtering;
};

ParameterBlock<Material> material;

[[vk::binding(0, 0)]] Texture2D<float> heights : register(t0);
[[vk::binding(0, 0)]] StructuredBuffer<float4> patches : register(t1); // the mistake

struct Corner
{
    float4 clip : SV_Position;
    float2 uv : TEXCOORD0;
};

[shader("vertex")]
Corner displace(uint2 cell : CELL, uint patch : SV_InstanceID)
{
    return { patches[patch] + heights[cell], cell };
}

[shader("fragment")]
float4 shade(Corner corner) : SV_Target
{
    return material.albedo.Sample(material.filtering, corner.uv) * sun.color;
}
