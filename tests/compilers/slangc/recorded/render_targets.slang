// Direct3D 11 keeps automatic `u` registers off the render targets.
RWTexture2D<uint> overdraw;
RWTexture2D<uint> history[2];
[shader("fragment")]
float4 main(out float4 normal : SV_Target2) : SV_Target0 { normal = 0; return 0; }

//= reflected -target hlsl -profile sm_5_0
// slots overdraw u 0 1 1
// slots history u 0 3 2
//= reflected -target hlsl -profile sm_6_6
// slots overdraw u 0 0 1
// slots history u 0 1 2
