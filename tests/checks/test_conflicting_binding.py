from fixture import check, fixed


def test_dxc():
    shader = """
        //- a.hlsl: dxc -T ps_6_0
        Texture2D decal : register(t1) : register(t2);
        //                ^^^^^^^^^^^^ related
        //                               ^^^^^^^^^^^^ error conflicting-binding
        float4 main(int3 p : P) : SV_Target { return decal.Load(p); }
    """
    check(shader)
    repaired = fixed(shader, "Remove the second", safe=False)
    assert "decal : register(t1);" in repaired
    check(repaired)


def test_slangc():
    shader = """
        //- a.slang: slangc -target hlsl -profile sm_6_5
        Texture2D decal : register(t1) : register(t2);
        //                               ^^^^^^^^^^^^ error conflicting-binding
    """
    check(shader)
    repaired = fixed(shader, "Remove the first", safe=False)
    assert "decal : register(t2);" in repaired
    check(repaired)


def test_each_target_has_its_own_annotation():
    check("""
        //- a.slang: slangc -target hlsl -profile sm_6_5
        //- a.slang: slangc -target spirv
        [[vk::binding(3)]] Sampler2D decal : register(t1) : register(s2);
    """)
