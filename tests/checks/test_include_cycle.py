from fixture import check


def test_without_a_guard():
    check("""
        //- a.hlsl: dxc -T ps_6_0
        #include "b.hlsli"
        float4 main() : SV_Target { return 1; }
        //- b.hlsli
        #include "b.hlsli"
        //       ^^^^^^^^^ error include-cycle
    """)


def test_with_a_guard():
    check("""
        //- a.hlsl: dxc -T ps_6_0
        #include "b.hlsli"
        float4 main() : SV_Target { return 1; }
        //- b.hlsli
        #pragma once
        #include "b.hlsli"
    """)
