from fixture import check, fixed


def test_dxc_wants_all_or_none():
    shader = """
        //- a.hlsl: dxc -T ps_6_0 -spirv
        float4 main([[vk::location(0)]] float4 tint : TINT,
        //                                     ^^^^ related
                    float fade : FADE) : SV_Target { return tint * fade; }
        //                ^^^^ error mixed-locations
    """
    check(shader)
    repaired = fixed(shader, "at location 1", safe=False)
    assert "[[vk::location(1)]] float fade" in repaired
    check(repaired)


def test_slangc_wants_it_of_a_struct():
    check("""
        //- a.slang: slangc -target spirv
        struct Input { [[vk::location(0)]] float4 tint : TINT; float fade : FADE; };
        //                                                           ^^^^ error mixed-locations
        [shader("fragment")] float4 main(Input input) : SV_Target { return input.tint; }
    """)


def test_system_values_need_none():
    check("""
        //- a.hlsl: dxc -T ps_6_0 -spirv
        float4 main(float4 at : SV_Position, [[vk::location(0)]] float4 tint : TINT) : SV_Target {
            return at * tint;
        }
    """)
