import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bindlens.findings import Span
from bindlens.syntax.root_signature import FaultKind, Form, Scope, Visibility
from bindlens.syntax.root_signature_parser import parse_root_signature
from generated.harness import both, seeded


def parse(text, **options):
    return parse_root_signature(text, Span("anchor", 100, 100 + len(text)), **options)


def faults(text, **options):
    signature = parse(f'"{text}"', scope=Scope.GLOBAL, **options)
    return [fault.kind for fault in (*signature.violations, signature.fault) if fault]


def dxc_accepts(text):
    """None if dxc stops at an overlap, which the parser does not look for."""
    shader = f'[RootSignature("{text}")] [numthreads(1, 1, 1)] void main() {{}}'
    _, answer = both("dxc -T cs_6_6 a.hlsl", {"a.hlsl": shader})
    return None if "root-signature-overlap" in answer.rules else answer.accepted


def written(text, span):
    assert span.anchor == "anchor"
    return text[span.start - 100 : span.end - 100]


def test_every_form_with_its_index_and_cost():
    signature = parse(
        '"RootFlags(ALLOW_STREAM_OUTPUT | deny_pixel_shader_root_access), CBV(b1, space = 2),"'
        '"StaticSampler(s0, mipLODBias = -1.5e-2f, filter = FILTER_ANISOTROPIC),"'
        '"RootConstants(num32BitConstants = 5, b0, visibility = SHADER_VISIBILITY_MESH),"'
        '"DescriptorTable(visibility = SHADER_VISIBILITY_PIXEL, UAV(u0, flags = DATA_VOLATILE))"'
    )
    assert signature.fault is None
    assert [(p.form, p.index, p.visibility) for p in signature.parameters] == [
        (Form.DESCRIPTOR, 0, Visibility.ALL),
        (Form.STATIC_SAMPLER, 0, Visibility.ALL),
        (Form.CONSTANTS, 1, Visibility.MESH),
        (Form.TABLE, 2, Visibility.PIXEL),
    ]
    assert signature.flags == {"ALLOW_STREAM_OUTPUT", "DENY_PIXEL_SHADER_ROOT_ACCESS"}
    assert signature.dwords == 2 + 5 + 1


def test_ranges_follow_each_other_in_a_table():
    (table,) = parse(
        '"DescriptorTable(SRV(t0, numDescriptors = 3), CBV(b0), UAV(u0, offset = 8),"'
        '"SRV(t3, numDescriptors = unbounded), UAV(u1))"'
    ).parameters
    assert [(r.offset, r.count) for r in table.ranges] == [
        (0, 3),
        (3, 1),
        (8, 1),
        (9, None),
        (None, 1),
    ]


def test_spans_point_inside_the_literals():
    text = '"CBV(b0),"\n "SRV(t" "12)"'
    first, second = parse(text).parameters
    assert written(text, first.span) == "CBV(b0)"
    assert written(text, second.span) == 'SRV(t" "12)'
    assert second.ranges[0].register == 12


def test_a_macro_needs_no_quotes():
    assert len(parse("CBV(b0),\n SRV(t0)").parameters) == 2
    assert parse('"CBV(b" 7 ")"').parameters[0].ranges[0].register == 7


@pytest.mark.parametrize(
    ("text", "culprit", "wanted"),
    [
        ('"CBV(b0), SVR(t0)"', "SVR", "a root parameter"),
        ('"CBV(b0), SRV(u0)"', "u0", "a `t` register"),
        ('"CBV(b0) SRV(t0)"', "SRV", "`,`"),
        ('"CBV(b0), SRV(t0, space = one)"', "one", "a whole number"),
        ('"CBV(b0), SRV(t0, visibility = PIXEL)"', "PIXEL", "SHADER_VISIBILITY_ALL"),
        ('"CBV(b0), RootConstants(b1)"', ")", "num32BitConstants"),
        ('"CBV(b0), DescriptorTable(SRV(t0)"', '"', "`)`"),
    ],
)
def test_a_fault_keeps_what_came_before(text, culprit, wanted):
    signature = parse(text)
    assert len(signature.parameters) == 1
    assert written(text, signature.fault.span) == culprit
    assert wanted in signature.fault.message


K = FaultKind
VERDICTS = {
    "": None,
    "CBV(b0),": None,
    "CBV(b0),\\x20SRV(t0),\\040UAV(u0)\\0 and more": None,
    "cbv(b007x, SPACE = +010)": None,
    "RootFlags(00), DescriptorTable(visibility = SHADER_VISIBILITY_ALL, CBV(b0))": None,
    "StaticSampler(s0, maxLOD = 1.e+3, minLOD = -.5F, mipLODBias = 1f)": None,
    "StaticSampler(s0, maxLOD = 3.402823466e+38f, minLOD = -2147483648, mipLODBias = 15.99)": None,
    "StaticSampler(s0, comparisonFunc = COMPARISON_NONE, mipLODBias = -16)": None,
    "DescriptorTable(SRV(t0, numDescriptors = 4294967295), UAV(u0, offset = 0))": None,
    "DescriptorTable(SRV(t4294967295, offset = 4294967294), UAV(u0))": None,
    "CBV(B0)": K.UNEXPECTED,
    "CBV(b4294967296)": K.UNEXPECTED,
    "CBV(b0, b1)": K.UNEXPECTED,
    "CBV(b0, space = 0x1)": K.UNEXPECTED,
    "CBV(b0, space = 1u)": K.UNEXPECTED,
    "CBV(b0, space = 1.0)": K.UNEXPECTED,
    "CBV(b0, space = -0)": K.UNEXPECTED,
    "CBV(b0, space = unbounded)": K.UNEXPECTED,
    "CBV(b0, flags = DESCRIPTORS_VOLATILE)": K.UNEXPECTED,
    "RootFlags(1)": K.UNEXPECTED,
    "RootFlags(0 | ALLOW_STREAM_OUTPUT)": K.UNEXPECTED,
    "DescriptorTable()": K.UNEXPECTED,
    "Sampler(s0)": K.UNEXPECTED,
    "StaticSampler(s0, flags = 0)": K.UNEXPECTED,
    "StaticSampler(s0, maxLOD = 1e39)": K.UNEXPECTED,
    "StaticSampler(s0, maxLOD = 4294967296)": K.UNEXPECTED,
    "StaticSampler(s0, filter = FILTER_LINEAR)": K.UNEXPECTED,
    "CBV(b0),\\nCBV(b1)": K.WHITE_SPACE,
    "CBV(b0),\tCBV(b1)": K.WHITE_SPACE,
    "RootFlags(0), RootFlags(0)": K.REPEATED,
    "CBV(b0, space = 1, space = 1)": K.REPEATED,
    "RootFlags(LOCAL_ROOT_SIGNATURE)": K.LOCAL_FLAG,
    "DescriptorTable(visibility = SHADER_VISIBILITY_ALL)": K.EMPTY_TABLE,
    "DescriptorTable(Sampler(s0), SRV(t0))": K.MIXED_TABLE,
    "DescriptorTable(SRV(t0, numDescriptors = 0))": K.EMPTY_RANGE,
    "DescriptorTable(SRV(t0, numDescriptors = unbounded), UAV(u0))": K.AFTER_UNBOUNDED,
    "DescriptorTable(SRV(t4294967295, numDescriptors = 2))": K.PAST_THE_END,
    "DescriptorTable(SRV(t0, numDescriptors = 2, offset = 4294967294), UAV(u0))": K.PAST_THE_END,
    "StaticSampler(s0, space = 4294967280)": K.RESERVED_SPACE,
    "DescriptorTable(Sampler(s0, flags = DATA_STATIC))": K.DATA_FLAG_ON_SAMPLER,
    "SRV(t0, flags = DATA_STATIC | DATA_VOLATILE)": K.SEVERAL_DATA_FLAGS,
    "DescriptorTable(SRV(t0, flags = DATA_STATIC | DESCRIPTORS_VOLATILE))": K.STATIC_AND_VOLATILE,
    "StaticSampler(s0, mipLODBias = 16)": K.BIAS_OUT_OF_RANGE,
    "StaticSampler(s0, maxAnisotropy = 17)": K.ANISOTROPY_OUT_OF_RANGE,
    "StaticSampler(s0, filter = FILTER_COMPARISON_ANISOTROPIC, comparisonFunc = COMPARISON_NONE)": (
        K.NO_COMPARISON
    ),
}


@pytest.mark.parametrize(("text", "kind"), VERDICTS.items())
def test_what_dxc_refuses(text, kind):
    assert faults(text) == ([kind] if kind else [])


def test_version_1_0_has_no_flags():
    assert faults("CBV(b0, flags = 0)", minor_version=0) == [K.FLAGS_IN_VERSION_1_0]


def test_reading_goes_on_after_a_violation():
    text = '"CBV(b0, space = 4294967295), StaticSampler(s0, maxAnisotropy = 32), SRV(t0)"'
    signature = parse(text)
    assert len(signature.parameters) == 3
    assert [written(text, each.span) for each in signature.violations] == ["4294967295", "32"]


@pytest.mark.compiler
@pytest.mark.parametrize(("text", "kind"), VERDICTS.items())
def test_dxc_gives_these_verdicts(text, kind):
    assert dxc_accepts(text) == (kind is None)


@st.composite
def mutants(draw):
    """One of the texts above with a stretch of another spliced in at word boundaries."""
    first, second = (re.split(r"\b", draw(st.sampled_from(list(VERDICTS)))) for _ in range(2))
    at, start = draw(st.integers(0, len(first))), draw(st.integers(0, len(second)))
    length = draw(st.integers(0, 4))
    spliced = first[:at] + second[start : start + length] + first[at + length :]
    return "".join(spliced).replace("\\", "")


@pytest.mark.compiler
@seeded(300)
@given(mutants())
def test_dxc_agrees_on_mutants(text):
    assert dxc_accepts(text) in (None, not faults(text))
