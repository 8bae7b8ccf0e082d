from fixture import check


def test_slangc_refuses():
    check("""
        //- a.slang: slangc -target spirv
        struct Tint { float4 color; };
        [[vk::shader_record]] ConstantBuffer<Tint> front;
        //                                         ^^^^^ related
        [[vk::shader_record]] ConstantBuffer<Tint> back;
        //                                         ^^^^ error multiple-shader-records
    """)


def test_one_beside_push_constants():
    check("""
        //- a.slang: slangc -target spirv
        struct Tint { float4 color; };
        [[vk::shader_record]] ConstantBuffer<Tint> record;
        [[vk::push_constant]] ConstantBuffer<Tint> pushed;
    """)
