from fixture import check


def test_misses_a_space_under_dxc():
    check("""
        //- a.hlsl: dxc -T ps_6_0 -spirv -fvk-t-shift 16 0
        Texture2D water : register(t0, space2);
        //        ^^^^^ warning shift-not-applied: not given for space 2
        float4 main(int3 p : P) : SV_Target { return water.Load(p); }
    """)


def test_misses_a_space_under_slangc():
    check(
        """
        //- a.slang: slangc -target spirv -fvk-t-shift 16 0
        Texture2D water : register(t0, space2);
        //        ^^^^^ warning shift-not-applied
    """,
        ignore=["ignored-binding"],
    )


def test_skips_a_resource_without_register():
    check("""
        //- a.hlsl: dxc -T ps_6_0 -spirv -fvk-t-shift 16 0
        Texture2D water;
        //        ^^^^^ warning shift-not-applied: without a `register`
        float4 main(int3 p : P) : SV_Target { return water.Load(p); }
    """)


def test_reaches_everything():
    check("""
        //- a.hlsl: dxc -T ps_6_0 -spirv -fvk-t-shift 16 all -fvk-auto-shift-bindings
        Texture2D water : register(t0, space2);
        Texture2D foam;
        [[vk::binding(3)]] Texture2D chosen;
        float4 main(int3 p : P) : SV_Target { return water.Load(p) + foam.Load(p) + chosen.Load(p); }
    """)
