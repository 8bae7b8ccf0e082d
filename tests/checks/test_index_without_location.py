from fixture import check, fixed


def test_slangc_ignores_the_index():
    shader = """
        //- a.slang: slangc -target spirv
        struct Output { [[vk::index(1)]] float4 tint : SV_Target0; };
        //                ^^^^^^^^^^^^ warning index-without-location
        [shader("fragment")] Output main() { return { float4(1) }; }
    """
    check(shader)
    repaired = fixed(shader, "Add location 0", safe=False)
    assert "[[vk::location(0)]] [[vk::index(1)]]" in repaired
    check(repaired)


def test_dxc_refuses_it():
    check("""
        //- a.hlsl: dxc -spirv -T ps_6_0
        struct Output { [[vk::index(1)]] float4 tint : SV_Target0; };
        //                ^^^^^^^^^^^^ error index-without-location
        Output main() { return (Output)0; }
    """)
