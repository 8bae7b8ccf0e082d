struct Material
{
    float3 tint;
    float2 uvScale;
    float roughness;
    Texture2D<float4> albedo;
    Texture2D<float3> normals;
    SamplerState wrap;
};

cbuffer Frame
{
    float4x4 viewProjection;
    float exposure;
    float3 sunDirection;
    float2 jitter;
    float fade[3];
};

Texture2D<float> shadowMaps[3];
SamplerComparisonState pcf;
RWStructuredBuffer<uint> tiles;
ParameterBlock<Material> material;

[[vk::binding(6)]] TextureCube sky : register(t6);
[[vk::binding(7)]] Texture3D fog : register(t6);

[shader("fragment")]
float4 shade(float2 uv : TEXCOORD, float3 view : VIEW) : SV_Target
{
    float4 color = material.albedo.Sample(material.wrap, uv);
    color += sky.Sample(material.wrap, view);
    color += fog.Sample(material.wrap, view);
    color *= shadowMaps[tiles[0]].SampleCmp(pcf, uv, view.z);
    return color * exposure;
}
