from fixture import check, fixed


def test_takes_the_first_free_binding():
    shader = """
        //- a.frag: glslang -V
        #version 450
        layout(binding = 0) uniform sampler2D first;
        uniform sampler2D paint;
        //                ^^^^^ error missing-binding
        void main() {}
    """
    check(shader)
    repaired = fixed(shader, "Add", safe=False)
    assert "layout(binding = 1) uniform sampler2D paint" in repaired
    check(repaired)


def test_joins_the_qualifiers_and_keeps_the_set():
    shader = """
        //- a.comp: glslang -V
        #version 450
        layout(binding = 0) uniform sampler2D first;
        layout(std430, set = 2) buffer Data { float value; } data;
        //                                                   ^^^^ error missing-binding
        void main() {}
    """
    check(shader)
    repaired = fixed(shader, "Add", safe=False)
    assert "layout(binding = 0, std430, set = 2) buffer" in repaired
    check(repaired)


def test_automatic_mapping():
    check("""
        //- a.frag: glslang -V --auto-map-bindings
        #version 450
        uniform sampler2D paint;
        void main() {}
    """)
