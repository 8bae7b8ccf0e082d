from fixture import check, fixed
from generated.dxc_judge import compiled, needs_dxc


def test_a_sampler_from_the_resource_heap():
    shader = """
        //- a.hlsl: dxc -T ps_6_6
        float4 main(uint2 ids : IDS) : SV_Target {
            Texture2D<float4> image = ResourceDescriptorHeap[ids[0]];
            SamplerState filtering = ResourceDescriptorHeap[ids[1]];
        //                           ^^^^^^^^^^^^^^^^^^^^^^ warning heap-kind-mismatch: holds resources
            return image.Sample(filtering, 0);
        }
    """
    check(shader)
    repaired = fixed(shader, "Change", safe=False)
    assert "filtering = SamplerDescriptorHeap[ids[1]]" in repaired
    check(repaired)


def test_every_way_to_say_the_type():
    check("""
        //- a.hlsl: dxc -T ps_6_6
        typedef SamplerState Filter;
        struct Data { float4 value; };
        static Filter shared_filter = ResourceDescriptorHeap[0];
        //                            ^^^^^^^^^^^^^^^^^^^^^^ heap-kind-mismatch
        Filter pick(uint i) { return ResourceDescriptorHeap[i]; }
        //                           ^^^^^^^^^^^^^^^^^^^^^^ heap-kind-mismatch
        float4 main() : SV_Target {
            ConstantBuffer<Data> data = SamplerDescriptorHeap[0];
        //                              ^^^^^^^^^^^^^^^^^^^^^ heap-kind-mismatch: holds samplers
            Texture2D<float4> image;
            image = SamplerDescriptorHeap[1];
        //          ^^^^^^^^^^^^^^^^^^^^^ heap-kind-mismatch
            return image.Sample((Filter)ResourceDescriptorHeap[2], 0);
        //                              ^^^^^^^^^^^^^^^^^^^^^^ heap-kind-mismatch
        }
    """)


def test_dynamic_resource_arrays():
    check("""
        //- a.slang: slangc -target spirv
        [[vk::binding(0)]] __DynamicResource views[];
        [[vk::binding(1)]] __DynamicResource<__DynamicResourceKind.Sampler> filters[];
        [shader("fragment")] float4 main() : SV_Target {
            let wrong = views[0].asOpaqueDescriptor<SamplerState>();
        //              ^^^^^ warning heap-kind-mismatch: take it from `filters`
            let right = filters[0].as<SamplerState>();
            return views[1].as<Texture2D<float4>>().Sample(wrong, float2(0));
        }
    """)


CALLS = """
    //- a.hlsl: dxc -T ps_6_6
    struct Material {
        Texture2D image;
        SamplerState filtering;
        float4 shade(SamplerState with) { return image.Sample(with, 0); }
        void load(uint i) { filtering = ResourceDescriptorHeap[i]; }
    //                                  ^^^^^^^^^^^^^^^^^^^^^^ heap-kind-mismatch
    };
    namespace n { float4 read(Texture2D image, SamplerState s) { return image.Sample(s, 0); } }
    float4 either(SamplerState s) { return 0; }
    float4 either(Texture2D image, float scale = 1, int unused = 0) { return image[uint2(0, 0)]; }
    void fetch(out SamplerState s) { s = ResourceDescriptorHeap[0]; }
    //                                   ^^^^^^^^^^^^^^^^^^^^^^ heap-kind-mismatch
    float4 main(uint i : I) : SV_Target {
        float4 sum = n::read(ResourceDescriptorHeap[i], SamplerDescriptorHeap[i]);
        sum += n::read(SamplerDescriptorHeap[i], (ResourceDescriptorHeap[i]));
    //                 ^^^^^^^^^^^^^^^^^^^^^ heap-kind-mismatch: holds samplers
    //                                            ^^^^^^^^^^^^^^^^^^^^^^ heap-kind-mismatch
        Material m;
        m.image = SamplerDescriptorHeap[1];
    //            ^^^^^^^^^^^^^^^^^^^^^ heap-kind-mismatch
        sum += m.shade(ResourceDescriptorHeap[2]);
    //                 ^^^^^^^^^^^^^^^^^^^^^^ heap-kind-mismatch
        sum += either(SamplerDescriptorHeap[3], 2);
    //                ^^^^^^^^^^^^^^^^^^^^^ heap-kind-mismatch
        return sum;
    }
"""


def test_a_read_is_followed_into_calls_and_fields():
    check(CALLS)


@needs_dxc
def test_dxc_accepts_those_mistakes():
    _, answer = compiled(CALLS)
    assert answer.accepted, answer.messages


def test_built_in_methods_lists_and_choices():
    check("""
        //- a.slang: slangc -target hlsl -profile sm_6_6
        struct Pair { Texture2D image; SamplerState filtering; };
        Texture2D image;
        [shader("fragment")] float4 main(uint i : I) : SV_Target {
            Pair pair = { ResourceDescriptorHeap[0], ResourceDescriptorHeap[1] };
        //                                           ^^^^^^^^^^^^^^^^^^^^^^ heap-kind-mismatch
            let chosen : SamplerState = i > 0 ? ResourceDescriptorHeap[0] : pair.filtering;
        //                                      ^^^^^^^^^^^^^^^^^^^^^^ heap-kind-mismatch
            return image.Sample(ResourceDescriptorHeap[2], float2(0));
        //                      ^^^^^^^^^^^^^^^^^^^^^^ heap-kind-mismatch
        }
    """)


def test_nothing_is_said_where_either_kind_may_be_wanted():
    check("""
        //- a.hlsl: dxc -T ps_6_6
        float4 use(SamplerState s, int tag) { return 0; }
        float4 use(Texture2D image, float2 tag) { return 1; }
        template <typename T> float4 generic(T any) { return 2; }
        struct Sky { float4 Sample(Texture2D image) { return 3; } };
        Sky sky() { Sky made; return made; }
        float4 main() : SV_Target {
            return use(ResourceDescriptorHeap[0], float2(0, 0))
                + generic<Texture2D>(ResourceDescriptorHeap[1])
                + sky().Sample(ResourceDescriptorHeap[2]);
        }
    """)
