from fixture import check, fixed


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
