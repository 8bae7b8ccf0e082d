// Reflection omits this counter, and without loose data adds `-fvk-bind-globals` to every slot.
AppendStructuredBuffer<float> queue : register(u4);
struct Links { int* next; float weight; };
ConstantBuffer<Links> links;
[shader("compute")] [numthreads(1, 1, 1)]
void main() {}

//= emitted -target spirv -fvk-use-dx-layout
// slots queue.elements binding 0 4 1
// slots queue.counter binding 0 5 1
// slots links binding 0 0 1
// offsets queue.elements.__member0 0
// offsets queue.counter.__member0 0
// offsets links.next 0
// offsets links.weight 8
// strides queue.elements.__member0 4
// strides queue.counter.__member0 4
//= emitted -target spirv -fvk-bind-globals 7 2
// slots queue.elements binding 0 4 1
// slots queue.counter binding 0 5 1
// slots links binding 0 0 1
// offsets queue.elements.__member0 0
// offsets queue.counter.__member0 0
// offsets links.next 0
// offsets links.weight 8
// strides queue.elements.__member0 4
// strides queue.counter.__member0 4
