// Reflection overlooks layout arguments and `vk::offset`, and misplaces mixed `packoffset`.
struct Moved { float a; [[vk::offset(32)]] float b; float c; };
struct Row { float a; float3 b; };
ConstantBuffer<Moved> moved;
StructuredBuffer<Row, ScalarDataLayout> tight;
RWStructuredBuffer<float2, Std140DataLayout> wide;
cbuffer Mixed { float first; float pinned : packoffset(c2.y); float last; }
[shader("compute")] [numthreads(1, 1, 1)]
void main(uniform float scale, uniform Row row) {}

//= emitted -target spirv
// slots entryPointParams push_constant 0 0 1
// slots moved binding 0 0 1
// slots tight binding 0 1 1
// slots wide binding 0 2 1
// slots Mixed binding 0 3 1
// offsets entryPointParams.scale 0
// offsets entryPointParams.row 16
// offsets entryPointParams.row.a 16
// offsets entryPointParams.row.b 32
// offsets moved.a 0
// offsets moved.b 32
// offsets moved.c 36
// offsets tight.__member0 0
// offsets tight.__member0.a 0
// offsets tight.__member0.b 4
// offsets wide.__member0 0
// offsets Mixed.first 0
// offsets Mixed.pinned 36
// offsets Mixed.last 8
// strides tight.__member0 16
// strides wide.__member0 16
//= emitted -target spirv -fvk-use-dx-layout
// slots entryPointParams push_constant 0 0 1
// slots moved binding 0 0 1
// slots tight binding 0 1 1
// slots wide binding 0 2 1
// slots Mixed binding 0 3 1
// offsets entryPointParams.scale 0
// offsets entryPointParams.row 16
// offsets entryPointParams.row.a 16
// offsets entryPointParams.row.b 32
// offsets moved.a 0
// offsets moved.b 32
// offsets moved.c 36
// offsets tight.__member0 0
// offsets tight.__member0.a 0
// offsets tight.__member0.b 4
// offsets wide.__member0 0
// offsets Mixed.first 0
// offsets Mixed.pinned 36
// offsets Mixed.last 8
// strides tight.__member0 16
// strides wide.__member0 16
