from fixture import analyses, check, findings


def test_names_the_macro_once():
    check("""
        //- a.slang: slangc -target hlsl -profile sm_6_5
        Texture3D grids[GRID_COUNT];
        //              ^^^^^^^^^^ info unknown-layout: `GRID_COUNT`
        Texture2D sky;
        Texture2D ground;
    """)


def test_an_error_directive_is_left_to_the_compiler():
    (finding,) = findings(analyses("//- a.slang: slangc -target spirv\n#error define MODE"))
    assert (finding.rule, finding.severity) == ("unknown-layout", "info")
