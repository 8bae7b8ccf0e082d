// Each entry point's uniforms are placed like one struct, after the globals.
Texture2D shared;
struct Kernel { float weights[3]; Texture2D noise; };
[shader("compute")] [numthreads(1, 1, 1)]
void blur(uint3 id : SV_DispatchThreadID, Texture2D source, Kernel kernel, uniform float scale) {}
[shader("compute")] [numthreads(1, 1, 1)]
void clear(RWTexture2D<float> image : register(u7), uniform float3 value) {}

//= reflected -target hlsl -profile sm_6_6
// slots shared t 0 0 1
// slots $Params b 0 0 1
// slots source t 0 1 1
// slots kernel.noise t 0 2 1
// slots $Params b 0 1 1
// slots image u 0 0 1
// offsets kernel 0
// offsets kernel.weights 0
// offsets scale 36
// offsets value 0
//= reflected -target hlsl -profile sm_5_0
// slots shared t 0 0 1
// slots $Params b 0 0 1
// slots source t 0 1 1
// slots kernel.noise t 0 2 1
// slots $Params b 0 1 1
// slots image u 0 0 1
// offsets kernel 0
// offsets kernel.weights 0
// offsets scale 36
// offsets value 0
//= reflected -target spirv
// slots shared binding 0 0 1
// slots $Params push_constant 0 0 1
// slots source binding 0 1 1
// slots kernel.noise binding 0 2 1
// slots $Params push_constant 0 1 1
// slots image binding 0 3 1
// offsets kernel 0
// offsets kernel.weights 0
// offsets scale 12
// offsets value 0
//= reflected -target metal
// slots shared texture 0 0 1
// slots $Params buffer 0 0 1
// slots source texture 0 1 1
// slots kernel.noise texture 0 2 1
// slots $Params buffer 0 1 1
// slots image texture 0 3 1
// offsets kernel 0
// offsets kernel.weights 0
// offsets scale 12
// offsets value 0
//= reflected -target wgsl
// slots shared binding 0 0 1
// slots $Params binding 0 1 1
// slots source binding 0 2 1
// slots kernel.noise binding 0 3 1
// slots $Params binding 0 4 1
// slots image binding 0 5 1
// offsets kernel 0
// offsets kernel.weights 0
// offsets scale 48
// offsets value 0
