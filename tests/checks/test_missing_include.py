from fixture import check


def test_hides_the_doubts_that_follow_from_it():
    check("""
        //- a.hlsl: dxc -T ps_6_0
        #include "lights.hlsli"
        //       ^^^^^^^^^^^^^^ error missing-include: `lights.hlsli`
        Texture2D maps[LIGHT_COUNT];
        float4 main() : SV_Target { return maps[0].Load(0); }
    """)


def test_in_a_header():
    check("""
        //- a.hlsl: dxc -T ps_6_0
        #include "b.hlsli"
        //       ^^^^^^^^^ related: reached from here
        float4 main() : SV_Target { return 1; }
        //- b.hlsli
        #include "c.hlsli"
        //       ^^^^^^^^^ error missing-include
    """)
