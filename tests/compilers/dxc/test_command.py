import pytest

from bindlens import compilers
from bindlens.invocation import CommandError, Entry, Stage, Target
from fixture import layout, slots


def parse(line):
    return compilers.parse_command(["dxc", *line.split()], "/project")


@pytest.mark.parametrize(
    ("line", "entries"),
    [
        ("-T ps_6_0 a.hlsl", (Entry("main", Stage.FRAGMENT),)),
        ("/Tms_6_5 /E draw /Fo a.cso a.hlsl", (Entry("draw", Stage.MESH),)),
        ("-T lib_6_x -E main a.hlsl", ()),
        ("-E main a.hlsl", (Entry("main"),)),
        ("a.hlsl", ()),
    ],
)
def test_entry_points(line, entries):
    invocation = parse(line)
    assert invocation.entries == entries
    assert [file[-6:] for file in invocation.files] == ["a.hlsl"]


def test_targets():
    assert parse("a.hlsl").target is Target.D3D12
    assert parse("a.hlsl -spirv").target is Target.VULKAN


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("-T ps_6_0", "names no file"),
        ("-T pixel a.hlsl", "not a profile"),
        ("-HV 2020 a.hlsl", "the versions are"),
        ("-Zpr -Zpc a.hlsl", "contradict"),
        ("-fvk-t-shift 10 a.hlsl b.hlsl", "not a whole number"),
        ("-auto-binding-space -1 a.hlsl", "negative"),
        ("-spirv -fvk-t-shift 0x10 0 a.hlsl", "not a whole number"),
        ("-force-rootsig-ver rootsig_1_2 a.hlsl", "no root signature version"),
        ("-dumpbin a.cso", "reads compiled shaders"),
    ],
)
def test_mistakes(line, message):
    with pytest.raises(CommandError, match=message):
        parse(line)


@pytest.mark.parametrize(
    ("options", "condition"),
    [
        ("-T cs_6_6", "__SHADER_TARGET_STAGE == __SHADER_STAGE_COMPUTE"),
        ("-T cs_6_6", "__SHADER_TARGET_MINOR == 6 && __HLSL_VERSION == 2021"),
        ("-T cs_5_1 -HV 2018", "__SHADER_TARGET_MAJOR == 6 && __HLSL_VERSION == 2018"),
        ("-T cs_6_2 -enable-16bit-types", "__HLSL_ENABLE_16_BIT && !defined(__spirv__)"),
        ("-T cs_6_0 -spirv -fspv-target-env=vulkan1.2", "__SPIRV_MINOR_VERSION__ == 5"),
        ("-T cs_6_0 -D FAST", "FAST == 1 && __hlsl_dx_compiler && !defined(__cplusplus)"),
        ("-T cs_6_0 -DN=0 -DN=1", "N == 1"),
        ("-T cs_6_0", "__GNUC__ == 4 && __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__"),
        ("-T cs_6_0", "__FLT_MANT_DIG__ == 24 && defined __VERSION__ && !defined __INT_MAX__"),
        ("-T cs_6_0", "__has_feature(__is_enum__) && !__has_feature(hlsl_vk_buffer_pointer)"),
        ("-T cs_6_0", "__has_extension(cxx_range_for) && !__has_feature(cxx_range_for)"),
        ("-T cs_6_0 -spirv", "__has_feature(hlsl_vk_buffer_pointer)"),
    ],
)
def test_predefined_macros(options, condition):
    assert "seen" in slots(f"""
        //- a.hlsl: dxc {options}
        #if {condition}
        Texture2D seen;
        #endif
        [numthreads(1, 1, 1)] void main() {{}}
    """)


@pytest.mark.parametrize("condition", ["__has_builtin(__builtin_expect)", "__INCLUDE_LEVEL__ > 0"])
def test_a_question_that_only_clang_can_answer_is_a_doubt(condition):
    laid_out = layout(f"//- a.hlsl: dxc\n#if {condition}\n#endif")
    assert "is not modelled" in laid_out.doubts[0].cause


@pytest.mark.parametrize(
    ("line", "flag", "in_force"),
    [
        ("-O3 -O0", "-Od", True),
        ("-Od -O2", "-Od", False),
        ("-fspv-use-descriptor-heap -fspv-use-emulated-heap", "-fspv-use-descriptor-heap", False),
    ],
)
def test_the_last_of_two_rival_flags_wins(line, flag, in_force):
    assert (flag in parse(f"a.hlsl {line}").options.flags) == in_force


def test_an_equals_sign_before_the_name_defines_it_as_nothing():
    assert parse("a.hlsl -D=FOG").defines == (("FOG", ""),)
