from fixture import check, fixed


def test_takes_the_first_free_location():
    shader = """
        //- a.frag: glslang -V
        #version 450
        layout(location = 0) in mat2 turn;
        in vec4 tint;
        //      ^^^^ error missing-location
        void main() {}
    """
    check(shader)
    repaired = fixed(shader, "Put `tint`", safe=False)
    assert "layout(location = 2) in vec4 tint" in repaired
    check(repaired)


def test_automatic_mapping():
    check("""
        //- a.frag: glslang -V --auto-map-locations
        #version 450
        in vec4 tint;
        void main() {}
    """)
