// A block takes a space unless it holds nothing but blocks.
struct Skin { float4 tint; Texture2D albedo; SamplerState filtering; };
struct Model { ParameterBlock<Skin> skin; StructuredBuffer<float3> corners; };
struct Pair { ParameterBlock<Skin> left; ParameterBlock<Skin> right; };
struct Nothing {};
ParameterBlock<Model> model;
[[vk::binding(0, 3)]] ParameterBlock<Skin> pinned : register(space3);
ParameterBlock<Nothing> nothing;
ParameterBlock<Pair> pair;

//= reflected -target hlsl -profile sm_6_6
// slots model.skin b 1 0 1
// slots model.skin.albedo t 1 0 1
// slots model.skin.filtering s 1 0 1
// slots model.corners t 0 0 1
// slots pinned b 3 0 1
// slots pinned.albedo t 3 0 1
// slots pinned.filtering s 3 0 1
// slots pair.left b 4 0 1
// slots pair.left.albedo t 4 0 1
// slots pair.left.filtering s 4 0 1
// slots pair.right b 5 0 1
// slots pair.right.albedo t 5 0 1
// slots pair.right.filtering s 5 0 1
// offsets model.skin.tint 0
// offsets pinned.tint 0
// offsets pair.left.tint 0
// offsets pair.right.tint 0
//= reflected -target hlsl -profile sm_5_0
// slots model.skin b 0 0 1
// slots model.skin.albedo t 0 0 1
// slots model.skin.filtering s 0 0 1
// slots model.corners t 0 1 1
// slots pinned b 0 1 1
// slots pinned.albedo t 0 2 1
// slots pinned.filtering s 0 1 1
// slots pair.left b 0 2 1
// slots pair.left.albedo t 0 3 1
// slots pair.left.filtering s 0 2 1
// slots pair.right b 0 3 1
// slots pair.right.albedo t 0 4 1
// slots pair.right.filtering s 0 3 1
// offsets model.skin.tint 0
// offsets pinned.tint 0
// offsets pair.left.tint 0
// offsets pair.right.tint 0
//= reflected -target spirv
// slots model.skin binding 1 0 1
// slots model.skin.albedo binding 1 1 1
// slots model.skin.filtering binding 1 2 1
// slots model.corners binding 0 0 1
// slots pinned binding 3 0 1
// slots pinned.albedo binding 3 1 1
// slots pinned.filtering binding 3 2 1
// slots pair.left binding 4 0 1
// slots pair.left.albedo binding 4 1 1
// slots pair.left.filtering binding 4 2 1
// slots pair.right binding 5 0 1
// slots pair.right.albedo binding 5 1 1
// slots pair.right.filtering binding 5 2 1
// offsets model.skin.tint 0
// offsets pinned.tint 0
// offsets pair.left.tint 0
// offsets pair.right.tint 0
//= reflected -target metal
// slots model buffer 0 0 1
// slots pinned buffer 0 1 1
// slots nothing buffer 0 2 1
// slots pair buffer 0 3 1
//= reflected -target wgsl
// slots model.skin binding 1 0 1
// slots model.skin.albedo binding 1 1 1
// slots model.skin.filtering binding 1 2 1
// slots model.corners binding 0 0 1
// slots pinned binding 3 0 1
// slots pinned.albedo binding 3 1 1
// slots pinned.filtering binding 3 2 1
// slots pair.left binding 4 0 1
// slots pair.left.albedo binding 4 1 1
// slots pair.left.filtering binding 4 2 1
// slots pair.right binding 5 0 1
// slots pair.right.albedo binding 5 1 1
// slots pair.right.filtering binding 5 2 1
// offsets model.skin.tint 0
// offsets pinned.tint 0
// offsets pair.left.tint 0
// offsets pair.right.tint 0
