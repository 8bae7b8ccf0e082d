// One `vk::binding` makes slangc place each parameter on its own.
Texture2D shared;
struct Pair { Texture2D low, high; };
[shader("compute")] [numthreads(1, 1, 1)]
void main(Texture2D first,
          [[vk::binding(5, 2)]] uniform Pair pair, Texture2D last, uniform int k) {}

//= emitted -target spirv
// slots entryPointParams push_constant 0 0 1
// slots entryPointParams.first binding 0 1 1
// slots entryPointParams.pair.low binding 2 5 1
// slots entryPointParams.pair.high binding 2 6 1
// slots entryPointParams.last binding 0 2 1
// slots shared binding 0 0 1
// offsets entryPointParams.k 0
