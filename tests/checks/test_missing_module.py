from fixture import check


def test_at_the_import():
    check("""
        //- a.slang: slangc -target spirv
        import scene.lights;
        //     ^^^^^^^^^^^^ error missing-module
        ConstantBuffer<Light> light;
    """)
