from dataclasses import replace

import pytest

from fixture import analyses, check, findings
from generated.harness import both

MAIN = '[shader("compute")] [numthreads(1, 1, 1)] void main() {}'
RAY = '[shader("raygeneration")] void trace() {}'
EMPTY_TABLE = "DescriptorTable(visibility = SHADER_VISIBILITY_ALL)"
LOCAL = '#define RS "RootFlags(LOCAL_ROOT_SIGNATURE)"\n'
# The options, the source, and the severity of the one finding, if there is any.
CASES = [
    ("-T cs_6_0", f'[RootSignature("CBV(t0)")] {MAIN}', "error"),
    ("-T cs_6_0 -Vd -Qstrip_rootsignature", f'[RootSignature("CBV(t0)")] {MAIN}', "error"),
    ("-T cs_6_0", f'[RootSignature("{EMPTY_TABLE}")] {MAIN}', "error"),
    ("-T cs_6_0 -Vd", f'[RootSignature("{EMPTY_TABLE}")] {MAIN}', "warning"),
    ("-T cs_6_0", f'[RootSignature("junk")] void idle() {{}} {MAIN}', None),
    (
        "-T cs_6_0 -force-rootsig-ver rootsig_1_0",
        f'[RootSignature("CBV(b0, flags = 0)")] {MAIN}',
        "error",
    ),
    ("-T cs_6_0 -rootsig-define RS", LOCAL + MAIN, "error"),
    (
        "-T cs_6_0 -rootsig-define RS",
        f'#define RS "CBV(b0)"\n[RootSignature("junk")] {MAIN}',
        "error",
    ),
    ("-T cs_6_0 -rootsig-define RS", MAIN, "info"),
    ("-T rootsig_1_1 -E RS", LOCAL, None),
    ("-T rootsig_1_0 -E RS", '#define RS "CBV(b0, flags = 0)"\n', "error"),
    ("-T lib_6_3", f'[RootSignature("CBV(b0)")] {RAY}', "error"),
    ("-T lib_6_3 -exports trace", f'[RootSignature("junk")] {MAIN} {RAY}', None),
    ("-T lib_6_3", 'GlobalRootSignature g = { "CBV(b0)," "junk" };', "error"),
    ("-T lib_6_3", f'static LocalRootSignature l = {{ "junk" }}; {RAY}', "error"),
    ("-T lib_6_3", 'GlobalRootSignature g = { "" };', "error"),
    ("-T lib_6_3", LOCAL + "GlobalRootSignature g = { RS };", "error"),
    ("-T lib_6_3", LOCAL + "LocalRootSignature l = { RS };", None),
]


def said(found):
    return [one.severity for one in found if one.rule == "invalid-root-signature"]


@pytest.mark.parametrize(("options", "source", "severity"), CASES)
def test_where_dxc_reads_one(options, source, severity):
    found = findings(analyses(f"//- a.hlsl: dxc {options}\n{source}"))
    assert said(found) == ([severity] if severity else [])


@pytest.mark.compiler
@pytest.mark.parametrize(("options", "source", "severity"), CASES)
def test_an_error_is_what_dxc_refuses(options, source, severity):
    if "-T rootsig" in options and severity != "error":
        pytest.skip("a root signature alone has no listing")
    _, answer = both(f"dxc {options} a.hlsl", {"a.hlsl": source})
    assert answer.accepted == (severity != "error"), answer.messages


def test_each_fault_is_marked_in_the_macro_that_holds_it():
    check("""
        //- a.hlsl: dxc -T ps_6_0
        #define TABLE "DescriptorTable(SRV(t0), Sampler(s0)),"
        //                                      ^^^^^^^^^^^ error invalid-root-signature: both samplers
        [RootSignature(TABLE "StaticSampler(s1, maxAnisotropy = 32)")]
        //                                                      ^^ error invalid-root-signature: 16
        float4 main() : SV_Target { return 1; }
    """)


def test_one_that_stops_short_has_no_gaps():
    check("""
        //- a.hlsl: slangc -target dxil -entry main -stage pixel
        Texture2D image : register(t0);
        [RootSignature("CBV(b0, space = 0x1), DescriptorTable(SRV(t0))")]
        //                              ^^^ warning invalid-root-signature: decimal digits
        float4 main() : SV_Target { return image.Load(0); }
    """)


def test_vulkan_has_none():
    check(f'//- a.hlsl: dxc -T cs_6_0 -spirv\n[RootSignature("junk")] {MAIN}')


@pytest.mark.parametrize(
    ("argument", "severity"),
    [
        ("ENGINE_SIGNATURE", "info"),
        ('COMMON ", CBV(b0)"', "info"),
        ('"CBV(b0, space = " TEXT(SPACE) ")"', "info"),
        ('"CBV(b" TEXT(SLOT) ")"', "info"),
        ('"CBV(b0, space = SPACE)"', "warning"),
    ],
)
def test_a_macro_that_a_guessed_command_may_lack(argument, severity):
    macros = "#define QUOTE(x) #x\n#define TEXT(x) QUOTE(x)"
    (one,) = analyses(f"//- a.hlsl: dxc -T cs_6_0\n{macros}\n[RootSignature({argument})] {MAIN}")
    one.layout.invocation = replace(one.layout.invocation, guessed=True)
    assert said(findings([one])) == [severity]
