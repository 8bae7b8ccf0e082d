from fixture import check, fixed


def test_takes_the_register_of_an_unused_resource():
    shader = """
        //- a.hlsl: dxc -T ps_6_0
        Texture2D overlay : register(t0);
        //                  ^^^^^^^^^^^^ related
        Texture2D scene;
        //        ^^^^^ warning unstable-binding: the unused `overlay`
        float4 main(int3 p : P) : SV_Target { return scene.Load(p); }
    """
    check(shader)
    repaired = fixed(shader, "Move `scene`", safe=False)
    assert "scene : register(t1);" in repaired
    check(repaired)


def test_legacy_reservation_keeps_it():
    check("""
        //- a.hlsl: dxc -T ps_6_0 -flegacy-resource-reservation
        Texture2D overlay : register(t0);
        Texture2D scene;
        float4 main(int3 p : P) : SV_Target { return scene.Load(p); }
    """)


def test_differs_between_stages():
    check("""
        //- a.hlsl: dxc -T vs_6_0 -E vs
        //- a.hlsl: dxc -T ps_6_0 -E ps
        Texture2D relief;
        Texture2D ground;
        //        ^^^^^^ warning unstable-binding: at t1 in the vertex shader but at t0 in the fragment shader
        float4 vs(int3 p : P) : SV_Position { return relief.Load(p) + ground.Load(p); }
        float4 ps() : SV_Target { return ground.Load(0); }
    """)


def test_two_stages_give_one_register_to_different_resources():
    check("""
        //- a.hlsl: dxc -T vs_6_0 -E vs
        //- a.hlsl: dxc -T ps_6_0 -E ps
        Texture2D relief;
        Texture2D ground;
        //        ^^^^^^ warning unstable-binding: t0 is `ground` in the fragment shader but `relief`
        float4 vs(int3 p : P) : SV_Position { return relief.Load(p); }
        float4 ps() : SV_Target { return ground.Load(0); }
    """)


def test_differs_between_variants():
    shader = """
        //- a.slang: slangc -target spirv -DSHADOWS=0
        //- a.slang: slangc -target spirv -DSHADOWS=1
        #if SHADOWS
        Texture2D shadow;
        #endif
        Texture2D albedo;
        //        ^^^^^^ warning unstable-binding: binding 0 with `SHADOWS=0` but at set 0, binding 1 with `SHADOWS=1`
    """
    check(shader)
    repaired = fixed(shader, "Pin `albedo`", safe=False)
    assert "[[vk::binding(0, 0)]] Texture2D albedo" in repaired
    check(repaired)


def test_a_variant_that_adds_at_the_end():
    check("""
        //- a.slang: slangc -target spirv
        //- a.slang: slangc -target spirv -DSHADOWS
        Texture2D albedo;
        #ifdef SHADOWS
        Texture2D shadow;
        #endif
    """)


def test_targets_differ_by_nature():
    check("""
        //- a.slang: slangc -target spirv
        //- a.slang: slangc -target wgsl
        Sampler2D first;
        Texture2D second;
    """)
