from fixture import check


def test_dxc_refuses():
    check("""
        //- a.hlsl: dxc -T ps_6_0 -spirv
        struct Data { float4 value; };
        [[vk::push_constant]] Data one;
        //                         ^^^ related
        [[vk::push_constant]] Data two;
        //                         ^^^ error multiple-push-constants
        float4 main() : SV_Target { return one.value + two.value; }
    """)


def test_glslang_refuses():
    check("""
        //- a.comp: glslang -V
        #version 450
        layout(push_constant) uniform A { float a; } one;
        layout(push_constant) uniform B { float b; } two;
        //                                           ^^^ error multiple-push-constants
        void main() {}
    """)


def test_slangc_makes_one_of_uniform_parameters():
    check("""
        //- a.slang: slangc -target spirv
        struct Tick { float seconds; };
        [[vk::push_constant]] ConstantBuffer<Tick> tick;
        RWBuffer<float> ages;
        [shader("compute")] [numthreads(1, 1, 1)]
        void grow(uniform float rate) { ages[0] = tick.seconds * rate; }
        //                      ^^^^ warning multiple-push-constants: data of `grow`
    """)


def test_one_for_each_kernel():
    check("""
        //- a.slang: slangc -target spirv
        struct Data { float value; };
        [[vk::push_constant]] ConstantBuffer<Data> one;
        [[vk::push_constant]] ConstantBuffer<Data> two;
        RWBuffer<float> sink;
        [shader("compute")] [numthreads(1, 1, 1)] void first() { sink[0] = one.value; }
        [shader("compute")] [numthreads(1, 1, 1)] void second() { sink[0] = two.value; }
    """)
