import pytest

from bindlens.findings import Span
from bindlens.syntax.root_signature import Form, Visibility
from bindlens.syntax.root_signature_parser import parse_root_signature


def parse(text):
    return parse_root_signature(text, Span("anchor", 100, 100 + len(text)))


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
    text = '"CBV(b0),\\n" "SRV(t" "12)"'
    first, second = parse(text).parameters
    assert written(text, first.span) == "CBV(b0)"
    assert written(text, second.span) == 'SRV(t" "12)'
    assert second.ranges[0].register == 12


def test_a_macro_needs_no_quotes():
    assert len(parse("CBV(b0), SRV(t0)").parameters) == 2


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
