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


def test_an_unreadable_root_signature_has_no_gaps():
    (finding,) = findings(
        analyses("""
        //- a.hlsl: dxc -T ps_6_0
        Texture2D image : register(t0);
        [RootSignature("DescriptorTable(SRV(")]
        float4 main() : SV_Target { return image.Load(0); }
    """)
    )
    assert (finding.rule, finding.severity) == ("unknown-layout", "info")
