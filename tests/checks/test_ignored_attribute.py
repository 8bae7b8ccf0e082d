from fixture import check


def test_on_an_ordinary_function():
    check("""
        //- a.hlsl: dxc -T cs_6_0 -spirv
        void raise([[vk::ext_reference]] uint flag) { flag = 1; }
        //           ^^^^^^^^^^^^^^^^^ warning ignored-attribute: `flag` is a copy
        void scope([[vk::ext_literal]] uint level) {}
        //           ^^^^^^^^^^^^^^^ warning ignored-attribute: `level` is a variable
        [numthreads(1, 1, 1)] void main() {}
    """)


def test_on_an_instruction():
    check("""
        //- a.hlsl: dxc -T cs_6_0 -spirv
        [[vk::ext_instruction(234)]]
        uint add([[vk::ext_reference]] uint memory, uint scope, uint semantics, uint value);
        [numthreads(1, 1, 1)] void main() {}
    """)


def test_meant_for_another_target():
    check("""
        //- a.hlsl: dxc -T cs_6_0
        void raise([[vk::ext_reference]] uint flag) { flag = 1; }
        [numthreads(1, 1, 1)] void main() {}
    """)


def test_the_order_of_a_bare_matrix_element_counts_only_in_spirv():
    source = """
        typedef row_major float3x4 Bone;
        struct Joint { Bone pose; };
        StructuredBuffer<Joint> joints : register(t0);
        StructuredBuffer<column_major float3x4> plain : register(t1);
        StructuredBuffer<Bone> bones : register(t2);{}
        float4 main() : SV_Position { return bones[0][1] + joints[0].pose[1] + plain[0][1]; }
    """
    mark = "\n        //                     ^^^^^ warning ignored-attribute: column by column"
    check("\n        //- a.hlsl: dxc -T vs_6_0" + source.replace("{}", mark))
    check("\n        //- a.hlsl: dxc -T vs_6_0 -spirv" + source.replace("{}", ""))
