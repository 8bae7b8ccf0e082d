from fixture import check, fixed


def test_const_without_static():
    shader = """
        //- a.hlsl: dxc -T ps_6_0
        //- a.hlsl: dxc -T ps_6_0 -spirv
        const float kGamma = 2.2;
        //          ^^^^^^ warning ignored-initializer: add `static`
        float4 main() : SV_Target { return kGamma; }
    """
    check(shader, ignore=["hidden-binding"])
    repaired = fixed(shader, "Add `static`", safe=False)
    assert "static const float kGamma" in repaired
    check(repaired, ignore=["hidden-binding"])


def test_a_default_in_a_cbuffer():
    shader = """
        //- a.hlsl: dxc -T ps_6_0
        cbuffer Display { float white = 80.0; };
        //                      ^^^^^ warning ignored-initializer
        float4 main() : SV_Target { return white; }
    """
    check(shader)
    repaired = fixed(shader, "Remove", safe=False)
    assert "{ float white; }" in repaired
    check(repaired)


def test_under_slangc():
    check(
        """
        //- a.slang: slangc -target spirv
        uniform float exposure = 1.0;
        //            ^^^^^^^^ error ignored-initializer: set the value in the host
        [shader("fragment")] float4 main() : SV_Target { return exposure; }
    """,
        ignore=["hidden-binding"],
    )


def test_one_that_nothing_reads_is_a_hint():
    check(
        """
        //- a.hlsl: dxc -T ps_6_0
        const float kSpare = 2.2;
        //          ^^^^^^ hint ignored-initializer
        float4 main() : SV_Target { return 1; }
    """,
        ignore=["hidden-binding"],
    )


def test_constants_keep_their_values():
    check("""
        //- a.hlsl: dxc -T ps_6_0 -spirv
        static const float kGamma = 2.2;
        [[vk::constant_id(0)]] const int kTaps = 4;
        float4 main() : SV_Target { return kGamma * kTaps; }
    """)


def test_a_word_that_may_be_a_macro_for_static_gives_no_warning():
    check(
        """
        //- a.hlsl: dxc -T ps_6_0
        ENGINE_STATIC const float kGamma = 2.2;
        //                        ^^^^^^ info ignored-initializer
        STATIC_FLOAT kGain = 2;
        //           ^^^^^ hint ignored-initializer
        float4 main() : SV_Target { return kGamma * kGain; }
    """,
        ignore=["hidden-binding", "unknown-layout"],
    )
