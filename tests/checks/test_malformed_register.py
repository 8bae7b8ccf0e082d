import pytest

from fixture import analyses, check, findings, fixed, slots


def test_misspelt_space_under_dxc():
    shader = """
        //- a.hlsl: dxc -T ps_6_0
        Texture2D decal : register(t0, spce1);
        //                             ^^^^^ error malformed-register: is not a space
        float4 main(int3 p : P) : SV_Target { return decal.Load(p); }
    """
    check(shader)
    repaired = fixed(shader, "Change", safe=False)
    assert "register(t0, space1)" in repaired
    check(repaired)


def test_misspelt_space_under_slangc():
    shader = """
        //- a.slang: slangc -target hlsl -profile sm_6_5
        Texture2D decal : register(t0, spce1);
        //                             ^^^^^ error malformed-register
    """
    check(shader)
    repaired = fixed(shader, "Change", safe=False)
    assert "register(t0, space1)" in repaired
    check(repaired)


def test_a_macro_that_was_pasted_before_it_expanded():
    check(
        """
        //- a.hlsl: dxc -T ps_6_0
        #define MAP 11
        #define SLOT(n) register(t##n)
        Texture2D decal : SLOT(MAP);
        //                ^^^^^^^^^ error malformed-register: if `MAP` is a macro
        float4 main(int3 p : P) : SV_Target { return decal.Load(p); }
    """,
        ignore=["unknown-layout"],
    )


def test_too_large():
    check(
        """
        //- a.hlsl: dxc -T ps_6_0
        Texture2D decal : register(t99999999999999999999);
        //                         ^^^^^^^^^^^^^^^^^^^^^ error malformed-register: too large
        float4 main(int3 p : P) : SV_Target { return decal.Load(p); }
    """,
        ignore=["unknown-layout"],
    )


def test_slangc_lets_a_huge_number_overflow():
    # It gives t1 here, and no slot at all for t2147483648.
    shader = """
        //- a.slang: slangc -target hlsl -profile sm_6_0
        Texture2D t : register(t4294967297);
        //                     ^^^^^^^^^^^ malformed-register: too large
    """
    check(shader, ignore=["unknown-layout"])
    assert slots(shader) == {"t": "none?"}


@pytest.mark.parametrize("command", ["dxc -T ps_6_0", "slangc -target hlsl -profile sm_6_0"])
@pytest.mark.parametrize("register", ["SLOT", "t3, SPACE"])
def test_a_word_that_may_be_a_macro_puts_the_slots_that_it_could_move_in_doubt(command, register):
    shader = f"""
        //- a.hlsl: {command}
        Texture2D fixed : register(t7);
        Texture2D decal : register({register});
        Texture2D free;
        float4 main(int3 p : P) : SV_Target {{ return fixed.Load(p) + decal.Load(p) + free.Load(p); }}
    """
    assert {name for name, slot in slots(shader).items() if "?" in slot} == {"decal", "free"}
    assert "unknown-layout" not in {finding.rule for finding in findings(analyses(shader))}


@pytest.mark.parametrize(
    ("flag", "line", "is_doubted"),
    [("", "", True), ("-DSLOT=3", "", False), ("", "#define SLOT 3", False)],
)
def test_a_pasted_macro_is_a_doubt_only_while_it_is_undefined(flag, line, is_doubted):
    shader = f"""
        //- a.hlsl: dxc -T ps_6_0 {flag}
        {line}
        #define AT(number) register(t##number)
        Texture2D decal : AT(SLOT);
        float4 main(int3 p : P) : SV_Target {{ return decal.Load(p); }}
    """
    assert ("?" in slots(shader)["decal"]) == is_doubted
    assert "malformed-register" in {finding.rule for finding in findings(analyses(shader))}
