// Handles are data. What they refer to is in the first set that nothing else has.
struct Poster { Texture2D.Handle image; DescriptorHandle<SamplerState> filtering; };
ParameterBlock<Poster> poster;
[shader("fragment")]
float4 main() : SV_Target { return poster.image.SampleLevel(poster.filtering, 0, 0); }

//= emitted -target spirv
// slots __slang_resource_heap binding 1 2 1
// slots __slang_resource_heap binding 1 0 1
// slots poster binding 0 0 1
// offsets poster.image 0
// offsets poster.filtering 8
// locations entryPointParam_main output 0
//= emitted -target spirv -bindless-space-index 4
// slots __slang_resource_heap binding 4 2 1
// slots __slang_resource_heap binding 4 0 1
// slots poster binding 0 0 1
// offsets poster.image 0
// offsets poster.filtering 8
// locations entryPointParam_main output 0
//= emitted -target spirv -capability spvDescriptorHeapEXT
// slots poster binding 0 0 1
// offsets poster.image 0
// offsets poster.filtering 8
// locations entryPointParam_main output 0
//= reflected -target hlsl -profile sm_6_6
// slots poster b 0 0 1
// offsets poster.image 0
// offsets poster.filtering 8
