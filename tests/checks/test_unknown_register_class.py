from fixture import check, fixed


def test_dxc():
    shader = """
        //- a.hlsl: dxc -T ps_6_0
        Texture2D decal : register(q4);
        //                         ^^ error unknown-register-class: needs a `t` register
        float4 main(int3 p : P) : SV_Target { return decal.Load(p); }
    """
    check(shader)
    repaired = fixed(shader, "Change", safe=False)
    assert "register(t4)" in repaired
    check(repaired)


def test_slangc():
    shader = """
        //- a.slang: slangc -target hlsl -profile sm_6_5
        SamplerState filtering : register(q0, space1);
        //                                ^^ error unknown-register-class
    """
    check(shader)
    repaired = fixed(shader, "Change", safe=False)
    assert "register(s0, space1)" in repaired
    check(repaired)


def test_a_macro_from_a_missing_header_is_no_error():
    check(
        """
        //- a.hlsl: dxc -T ps_6_0
        #include "slots.h"
        Texture2D decal : register(MY_SLOT);
        //                         ^^^^^^^ info unknown-register-class: if it is a macro
        float4 main(int3 p : P) : SV_Target { return decal.Load(p); }
    """,
        ignore=["missing-include"],
    )
