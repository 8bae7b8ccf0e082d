from fixture import check, fixed


def test_dxc():
    shader = """
        //- a.hlsl: dxc -T cs_6_0
        RWBuffer<float> sink : register(t3, space1);
        //                              ^^ error register-class-mismatch: `sink` is writable
        [numthreads(1, 1, 1)] void main() { sink[0] = 1; }
    """
    check(shader)
    repaired = fixed(shader, "Change to `u3`", safe=False)
    assert "register(u3, space1)" in repaired
    check(repaired)


def test_a_letter_that_dxc_lets_pass_does_no_harm_on_vulkan():
    check("""
        //- a.hlsl: dxc -T ps_6_0 -spirv
        Texture2D image : register(t0);
        SamplerState taps : register(t1);
        //                           ^^ info register-class-mismatch
        float4 main() : SV_Target { return image.Sample(taps, 0); }
    """)


def test_slangc_for_vulkan():
    shader = """
        //- a.slang: slangc -target spirv
        cbuffer Fog : register(t1) { float4 fog; }
        //                     ^^ error register-class-mismatch: a constant buffer
    """
    check(shader)
    repaired = fixed(shader, "Change", safe=False)
    assert "register(b1)" in repaired
    check(repaired)


def test_a_capital_moves_nothing():
    shader = """
        //- a.slang: slangc -target hlsl -profile sm_6_5
        Texture2D decal : register(T1);
        //                         ^^ error register-class-mismatch
    """
    check(shader)
    repaired = fixed(shader, "Change", safe=True)
    assert "register(t1)" in repaired
    check(repaired)


def test_a_pasted_register_is_not_edited():
    shader = """
        //- a.slang: slangc -target hlsl -profile sm_6_5
        #define SLOT(n) register(u##n)
        Texture2D decal : SLOT(1);
        //                ^^^^^^^ error register-class-mismatch
    """
    assert not any(finding.fixes for finding in check(shader))
