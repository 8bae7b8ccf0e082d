from fixture import check, fixed


def test_a_miss_shader_has_no_attributes():
    check("""
        //- a.slang: slangc -target spirv
        struct Payload { float3 light; };
        [shader("miss")] void sky(inout Payload payload, in float2 weights) {}
        //                                                         ^^^^^^^ error stage-parameter-direction: no `in`
    """)


def test_ray_generation_makes_it_uniform():
    shader = """
        //- a.slang: slangc -target spirv
        [shader("raygeneration")] void start(float scale) {}
        //                                         ^^^^^ warning stage-parameter-direction: becomes a uniform
    """
    check(shader)
    repaired = fixed(shader, "Mark", safe=True)
    assert "(uniform float scale)" in repaired
    check(repaired)


def test_a_hit_shader_has_both():
    check("""
        //- a.slang: slangc -target spirv
        struct Payload { float3 light; };
        struct Hit { float2 weights; };
        [shader("closesthit")] void hit(inout Payload payload, in Hit attributes) {}
    """)
