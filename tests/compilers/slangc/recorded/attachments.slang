// On Direct3D, an array reserves only its first attachment index.
[[vk::input_attachment_index(0)]] SubpassInput<float4> layers[2];
SubpassInput<float4> depth;

//= reflected -target hlsl -profile sm_6_6
// slots layers t 0 0 2
// slots layers input_attachment 0 0 2
// slots depth t 0 2 1
// slots depth input_attachment 0 1 1
//= reflected -target spirv
// slots layers binding 0 0 1
// slots layers input_attachment 0 0 2
// slots depth binding 0 1 1
// slots depth input_attachment 0 2 1
