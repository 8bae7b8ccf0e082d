// Written slots come first; then loose data, then the rest in order, namespaces last.
namespace late { Texture2D glow; }
Texture2D layers[3];
[[vk::binding(2)]] Texture2D pinned : register(t2);
Texture2D small;
uniform float exposure;
cbuffer View { float4 eye; Texture2D sky; }
cbuffer OnlyResources { SamplerState wrap; }
Sampler2D both;
AppendStructuredBuffer<float> queue;
RWTexture2D<float> target;

//= reflected -target hlsl -profile sm_6_6
// slots $Globals b 0 0 1
// slots layers t 0 3 3
// slots pinned t 0 2 1
// slots small t 0 0 1
// slots View b 0 1 1
// slots View.sky t 0 1 1
// slots OnlyResources.wrap s 0 0 1
// slots both t 0 6 1
// slots both s 0 1 1
// slots queue u 0 0 1
// slots target u 0 1 1
// slots glow t 0 7 1
// offsets exposure 0
// offsets View.eye 0
//= reflected -target hlsl -profile sm_5_0
// slots $Globals b 0 0 1
// slots layers t 0 3 3
// slots pinned t 0 2 1
// slots small t 0 0 1
// slots View b 0 1 1
// slots View.sky t 0 1 1
// slots OnlyResources.wrap s 0 0 1
// slots both t 0 6 1
// slots both s 0 1 1
// slots queue u 0 0 1
// slots target u 0 1 1
// slots glow t 0 7 1
// offsets exposure 0
// offsets View.eye 0
//= reflected -target spirv
// slots $Globals binding 0 0 1
// slots layers binding 0 1 1
// slots pinned binding 0 2 1
// slots small binding 0 3 1
// slots View binding 0 4 1
// slots View.sky binding 0 5 1
// slots OnlyResources.wrap binding 0 6 1
// slots both binding 0 7 1
// slots queue binding 0 8 2
// slots target binding 0 10 1
// slots glow binding 0 11 1
// offsets exposure 0
// offsets View.eye 0
//= reflected -target metal
// slots $Globals buffer 0 0 1
// slots layers texture 0 3 3
// slots pinned texture 0 2 1
// slots small texture 0 0 1
// slots View buffer 0 1 1
// slots View.sky texture 0 1 1
// slots OnlyResources buffer 0 2 1
// slots OnlyResources.wrap sampler 0 0 1
// slots both texture 0 6 1
// slots both sampler 0 1 1
// slots queue buffer 0 3 3
// slots target texture 0 7 1
// slots glow texture 0 8 1
// offsets exposure 0
// offsets View.eye 0
//= reflected -target wgsl
// slots $Globals binding 0 0 1
// slots layers binding 0 1 1
// slots pinned binding 0 2 1
// slots small binding 0 3 1
// slots View binding 0 4 1
// slots View.sky binding 0 5 1
// slots OnlyResources.wrap binding 0 6 1
// slots both binding 0 7 2
// slots queue binding 0 9 2
// slots target binding 0 11 1
// slots glow binding 0 12 1
// offsets exposure 0
// offsets View.eye 0
