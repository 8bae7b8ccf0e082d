import pytest

from fixture import analyses, check, findings


def test_every_gap_is_named():
    check("""
        //- a.hlsl: dxc -T ps_6_0
        #define LAYOUT "DescriptorTable(SRV(t0, numDescriptors = 2))"
        //                              ^^^^^^^^^^^^^^^^^^^^^^^^^^^ related: nearest
        Texture2D layers[4] : register(t0);
        //                    ^^^^^^^^^^^^ error root-signature-gap: past the end
        cbuffer Choice : register(b1, space2) { uint layer; };
        //               ^^^^^^^^^^^^^^^^^^^^ error root-signature-gap: add `CBV(b1, space = 2)`
        [RootSignature(LAYOUT)] float4 main() : SV_Target { return layers[layer].Load(0); }
    """)


def test_slangc_does_not_check():
    check("""
        //- a.hlsl: slangc -target hlsl -profile sm_6_5
        Texture2D image : register(t0);
        //                ^^^^^^^^^^^^ warning root-signature-gap: add `DescriptorTable(SRV(t0))`
        [RootSignature("CBV(b0)")] [shader("pixel")] float4 main() : SV_Target { return image.Load(0); }
    """)


def test_visible_to_another_stage():
    check("""
        //- a.hlsl: dxc -T ps_6_0
        cbuffer Tint : register(b0) { float4 tint; };
        //             ^^^^^^^^^^^^ error root-signature-gap: not visible to the fragment stage
        [RootSignature("CBV(b0, visibility = SHADER_VISIBILITY_VERTEX)")]
        float4 main() : SV_Target { return tint; }
    """)


def test_a_texture_needs_a_table():
    check("""
        //- a.hlsl: dxc -T ps_6_0
        Texture2D image : register(t0);
        //                ^^^^^^^^^^^^ error root-signature-gap: `DescriptorTable`
        [RootSignature("SRV(t0)")] float4 main() : SV_Target { return image.Load(0); }
    """)


def test_an_unused_resource_needs_no_range():
    check("""
        //- a.hlsl: dxc -T ps_6_0
        Texture2D spare : register(t0);
        [RootSignature("CBV(b0)")] float4 main() : SV_Target { return 1; }
    """)


def test_a_stripped_signature_is_not_validated():
    check("""
        //- a.hlsl: dxc -T ps_6_0 -Qstrip_rootsignature
        Texture2D image : register(t0);
        //                ^^^^^^^^^^^^ warning root-signature-gap
        [RootSignature("StaticSampler(s0, maxLOD = 1.e+3)")]
        float4 main() : SV_Target { return image.Load(0); }
    """)


LIBRARY = """//- a.hlsl: dxc -T lib_6_3
RWByteAddressBuffer hits : register(u0);
ByteAddressBuffer mesh : register(t0);
struct Payload { uint id; };
TriangleHitGroup Opaque = { "", "shade" };
[shader("closesthit")] void shade(inout Payload p, BuiltInTriangleIntersectionAttributes a) {
    hits.Store(0, mesh.Load(0));
}
"""
GLOBAL = 'GlobalRootSignature Scene = { "UAV(u0)" };'
LOCAL = 'LocalRootSignature Mesh = { "SRV(t0)" };'


def associate(subobject, exports):
    return f'SubobjectToExportsAssociation To{subobject} = {{ "{subobject}", "{exports}" }};'


@pytest.mark.parametrize(
    ("subobjects", "has_gap"),
    [
        (GLOBAL, True),
        (LOCAL, False),  # the host has the global one
        (GLOBAL + LOCAL, False),
        (GLOBAL + LOCAL + associate("Mesh", "other;shade"), False),
        (GLOBAL + LOCAL + associate("Mesh", "Opaque"), False),
        (GLOBAL + LOCAL + associate("Mesh", "other"), True),
        (GLOBAL + LOCAL + 'LocalRootSignature Bare = { "CBV(b0)" };' + associate("Bare", ""), True),
        (GLOBAL + associate("FromAnotherLibrary", "shade"), False),
        (GLOBAL + 'GlobalRootSignature Second = { "UAV(u0)" };', False),  # the host chooses
        (GLOBAL + "LocalRootSignature Mesh = { UNKNOWN };", False),
    ],
)
def test_subobjects_serve_the_shaders_that_they_are_associated_with(subobjects, has_gap):
    found = [one for one in findings(analyses(LIBRARY + subobjects)) if one.severity != "info"]
    expected = [("root-signature-gap", "warning", "`mesh`")] if has_gap else []
    assert [(one.rule, one.severity, one.message.split()[0]) for one in found] == expected
