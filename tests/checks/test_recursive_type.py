from fixture import check


def test_a_struct_that_holds_itself():
    check("""
        //- a.slang: slangc -target spirv
        struct Node { float weight; Node next; };
        //                               ^^^^ error recursive-type
        ConstantBuffer<Node> list;
    """)


def test_through_a_pointer():
    check("""
        //- a.slang: slangc -target spirv
        struct Node { float weight; Node* next; };
        ConstantBuffer<Node> list;
    """)
