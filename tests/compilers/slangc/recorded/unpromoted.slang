// Without `uniform`, a handle stays varying even in a compute shader. Written attachments stay put.
[shader("compute")] [numthreads(1, 1, 1)]
void kernel(DescriptorHandle<Texture2D> image, Texture2D noise) {}
[shader("fragment")]
void paint([[vk::binding(7, 3)]] [[vk::input_attachment_index(5)]] SubpassInput<float4> depth,
           [[vk::binding(8, 3)]] [[vk::input_attachment_index(2)]] SubpassInput<float4> normal) {}

//= reflected -target spirv
// slots noise binding 0 0 1
// slots depth binding 3 7 1
// slots depth input_attachment 0 5 1
// slots normal binding 3 8 1
// slots normal input_attachment 0 2 1
