// A shifted class is counted on its own. Annotations that do not fit the flags are dropped.
uniform float exposure;
Texture2D shifted : register(t3);
Texture2D elsewhere : register(t0, space1);
[[vk::binding(9)]] Texture2D dropped;
Texture2D layers[4];
SamplerState unshifted : register(s5);

//= reflected -target spirv -fvk-t-shift 100 0 -fvk-b-shift 200 all
// slots $Globals binding 0 200 1
// slots shifted binding 0 103 1
// slots elsewhere binding 0 100 1
// slots dropped binding 0 101 1
// slots layers binding 0 102 1
// slots unshifted binding 0 0 1
// offsets exposure 0
//= reflected -target spirv -fvk-bind-globals 4 2
// slots $Globals binding 2 4 1
// slots shifted binding 0 3 1
// slots elsewhere binding 1 0 1
// slots dropped binding 0 9 1
// slots layers binding 0 0 1
// slots unshifted binding 0 5 1
// offsets exposure 0
//= reflected -target hlsl -profile sm_6_6 -fvk-t-shift 100 all
// slots $Globals b 0 0 1
// slots shifted t 0 103 1
// slots elsewhere t 1 100 1
// slots dropped t 0 100 1
// slots layers t 0 101 1
// slots unshifted s 0 5 1
// offsets exposure 0
