from fixture import check


def test_points_at_the_first_field_that_differs():
    check("""
        //- a.hlsl: slangc -target hlsl -profile sm_6_5 b.hlsl a.hlsl
        struct Light { float3 color; float range; };
        //                                 ^^^^^ warning declaration-mismatch: `range` is `float` here and `half` there
        cbuffer Frame { float time; Light sun; };
        //- b.hlsl
        struct Light { float3 color; half range; };
        //                                ^^^^^ related
        cbuffer Frame { float time; Light sun; };
    """)


def test_another_binding():
    check("""
        //- a.hlsl: slangc -target hlsl -profile sm_6_5 a.hlsl b.hlsl
        Texture2D sky : register(t0);
        //- b.hlsl
        Texture2D sky : register(t0, space1);
        //              ^^^^^^^^^^^^^^^^^^^^ warning declaration-mismatch: another slot
    """)


def test_a_field_more():
    check("""
        //- a.hlsl: slangc -target spirv a.hlsl b.hlsl
        cbuffer Frame { float time; };
        //- b.hlsl
        cbuffer Frame { float time; float delta; };
        //                                ^^^^^ warning declaration-mismatch: only here
    """)


def test_equal_declarations():
    check("""
        //- a.hlsl: slangc -target spirv a.hlsl b.hlsl
        cbuffer Frame { float time; };
        //- b.hlsl
        typedef float Seconds;
        cbuffer Frame { Seconds time; };
    """)
