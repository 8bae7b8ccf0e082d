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
