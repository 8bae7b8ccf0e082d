import pytest

from bindlens.analysis.root_signature import GapCause, overlapping_ranges
from fixture import analysis

DXC = "dxc -T ps_6_0"


def cover(signature, declarations, result, command=DXC):
    laid_out = analysis(f"""
        //- a.hlsl: {command}
        {declarations}
        [RootSignature("{signature}")]
        float main(uint i : I) : SV_Target {{ return {result}; }}
    """)
    (coverage,) = laid_out.root_signatures
    return coverage


@pytest.mark.parametrize(
    "command", [DXC, "slangc -target dxil -profile sm_6_0 -entry main -stage fragment"]
)
def test_a_binding_has_a_parameter_and_a_table_offset(command):
    signature = "CBV(b0), DescriptorTable(UAV(u0), SRV(t2, numDescriptors = 4))"
    coverage = cover(signature, "Buffer<float> a : register(t4);", "a[0]", command)
    ((binding, supply),) = coverage.served.items()
    assert (supply.parameter.index, supply.table_offset(binding)) == (1, 3)


@pytest.mark.parametrize(
    ("signature", "lack"),
    [
        ("DescriptorTable(SRV(t0, numDescriptors = 2, space = 1))", GapCause.ABSENT),
        ("DescriptorTable(SRV(t0), SRV(t1))", GapCause.PARTIAL),
        (
            "DescriptorTable(SRV(t0, numDescriptors = 2), visibility = SHADER_VISIBILITY_VERTEX)",
            GapCause.INVISIBLE,
        ),
        (
            "RootFlags(DENY_PIXEL_SHADER_ROOT_ACCESS),DescriptorTable(SRV(t0, numDescriptors = 2))",
            GapCause.DENIED,
        ),
    ],
)
def test_gaps(signature, lack):
    (gap,) = cover(signature, "Buffer<float> a[2] : register(t0);", "a[i][0]").gaps
    assert (gap.cause, gap.certain) == (lack, True)


@pytest.mark.parametrize(
    ("declaration", "result", "lacks"),
    [
        ("RWStructuredBuffer<float> a;", "a[0]", []),
        ("RWStructuredBuffer<float> a;", "a.IncrementCounter()", [GapCause.NEEDS_TABLE]),
        ("ConsumeStructuredBuffer<float> a;", "a.Consume()", [GapCause.NEEDS_TABLE]),
        ("RWBuffer<float> a;", "a[0]", [GapCause.NEEDS_TABLE]),
        ("tbuffer T { float a; }", "a", [GapCause.NEEDS_TABLE]),
    ],
)
def test_a_root_descriptor_is_only_an_address(declaration, result, lacks):
    assert [gap.cause for gap in cover("UAV(u0), SRV(t0)", declaration, result).gaps] == lacks


def test_an_unbounded_array_needs_only_its_first_register():
    assert not cover("DescriptorTable(SRV(t0))", "Buffer<float> a[];", "a[i][0]").gaps


def test_only_a_use_makes_a_gap():
    assert not cover("", "Buffer<float> a : register(t0);", "0").gaps
    (gap,) = cover("", "Buffer<float> a : register(t0);", "lerp(1, a[0], 0)").gaps
    assert not gap.certain


def test_a_signature_that_cannot_be_read_has_no_gaps():
    assert not cover("SRV(t", "Buffer<float> a;", "a[0]").gaps


def test_ranges_overlap_only_within_a_stage():
    pixel, vertex = (f"SRV(t1, visibility = SHADER_VISIBILITY_{s})" for s in ("PIXEL", "VERTEX"))
    apart = cover(f"{pixel}, {vertex}, UAV(u1), SRV(t1, space = 1)", "", "0")
    assert not list(overlapping_ranges(apart.signature))
    shared = cover(f"{vertex}, DescriptorTable(SRV(t0, numDescriptors = 2))", "", "0")
    (pair,) = overlapping_ranges(shared.signature)
    assert [supply.parameter.index for supply in pair] == [0, 1]


@pytest.mark.parametrize(("count", "needed"), [(5, [6]), (6, []), (8, [])])
def test_root_constants_must_reach_the_last_member(count, needed):
    signature = f"RootConstants(b0, num32BitConstants = {count})"
    coverage = cover(signature, "cbuffer C { float3 a; float2 b; }", "b.x")
    assert [misfit.needed for misfit in coverage.too_few_constants] == needed


def test_the_define_overrides_the_attribute():
    declarations = '#define ROOT "CBV(b0), CBV(b1)"'
    coverage = cover("CBV(b0)", declarations, "0", f"{DXC} -rootsig-define ROOT")
    assert len(coverage.signature.parameters) == 2


def test_vulkan_has_none():
    text = f'//- a.hlsl: {DXC} -spirv\n[RootSignature("")] void main() {{}}'
    assert not analysis(text).root_signatures
