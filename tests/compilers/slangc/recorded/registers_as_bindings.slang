// One binding is reserved whatever the type, even by a push constant.
struct Pair { Texture2D low, high; };
struct Tick { float seconds; };
Pair pair : register(t1);
Sampler2D ignored : register(t9, space2);
[[vk::push_constant]] ConstantBuffer<Tick> tick : register(b0);
Texture2D automatic;
[[vk::binding(7)]] StructuredBuffer<float> twice : register(t4);

//= reflected -target spirv
// slots pair.low binding 0 1 1
// slots pair.high binding 0 2 1
// slots ignored binding 0 2 1
// slots tick push_constant 0 0 1
// slots automatic binding 0 3 1
// slots twice binding 0 7 1
// offsets tick.seconds 0
//= reflected -target wgsl
// slots pair.low binding 0 1 1
// slots pair.high binding 0 2 1
// slots ignored binding 0 2 2
// slots tick push_constant 0 0 1
// slots automatic binding 0 4 1
// slots twice binding 0 7 1
// offsets tick.seconds 0
//= reflected -target metal
// slots pair.low texture 0 1 1
// slots pair.high texture 0 2 1
// slots ignored texture 0 9 1
// slots ignored sampler 0 0 1
// slots tick buffer 0 0 1
// slots automatic texture 0 0 1
// slots twice buffer 0 4 1
// slots twice texture 0 0 0
// offsets tick.seconds 0
