from fixture import check, fixed


def test_too_few():
    shader = """
        //- a.hlsl: dxc -T ps_6_0
        cbuffer Gradient : register(b2) { float4 top; float4 bottom; };
        //      ^^^^^^^^ warning root-constants-size: `bottom` is undefined
        [RootSignature("RootConstants(num32BitConstants = 4, b2)")]
        float4 main() : SV_Target { return top + bottom; }
    """
    check(shader)
    repaired = fixed(shader, "Supply 8", safe=False)
    assert "num32BitConstants = 8" in repaired
    check(repaired)


def test_only_padding_is_left_out():
    check("""
        //- a.hlsl: dxc -T ps_6_0
        cbuffer Gradient : register(b2) { float3 top; float padding; };
        //      ^^^^^^^^ hint root-constants-size
        [RootSignature("RootConstants(num32BitConstants = 3, b2)")]
        float4 main() : SV_Target { return top.xyzz; }
    """)


def test_spare_constants():
    check("""
        //- a.hlsl: dxc -T ps_6_0
        cbuffer Gradient : register(b2) { float4 top; };
        [RootSignature("RootConstants(num32BitConstants = 12, b2)")]
        float4 main() : SV_Target { return top; }
    """)
