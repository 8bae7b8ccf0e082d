// Try: bindlens layout -- dxc -T ps_6_0 -E main examples/water.hlsl
#include "frame.hlsli"

cbuffer Water : SLOT(b, 1)
{
    float depth;
    float3 tint;
    float waves[3];
    float2 flow;
};

Texture2D<float4> debugOverlay; // never read, so dxc gives its register to the next texture
Texture2D<float4> ripples[CASCADES];
TextureCube<float4> sky;
SamplerState wrap;

float4 reflection(float3 normal)
{
    return sky.Sample(wrap, normal);
}

float4 main(float2 uv : TEXCOORD0) : SV_Target
{
    float4 ripple = ripples[1].Sample(wrap, uv + flow * frame.seconds);
    return reflection(ripple.xyz) * float4(tint, depth * waves[2]);
}
