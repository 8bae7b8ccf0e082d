from fixture import analyses, findings


def test_structs_that_double_forty_times():
    structs = "".join(f"struct S{n + 1} {{ S{n} a, b; }};\n" for n in range(40))
    shader = f"//- a.slang: slangc -target spirv\nstruct S0 {{ Texture2D t; }};\n{structs}S40 all;"
    assert {finding.rule for finding in findings(analyses(shader))} == {"input-too-large"}
