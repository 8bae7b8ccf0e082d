"""Member offsets. With dxc on PATH, `pytest -m compiler` confirms every case."""

import pytest

from fixture import layout, offsets
from generated.dxc_judge import confirm, needs_dxc
from generated.harness import both, differences, last

MIXED = "float a; float3 b; float c[2]; float z;"
CBUFFER = "cbuffer held {{ {} }} float last() {{ return z; }}"
GLOBALS = "{} float last() {{ return z; }}"
VIEW = "struct S {{ {} }}; ConstantBuffer<S> held; float last() {{ return held.z; }}"
STRUCTURED = "struct S {{ {} }}; StructuredBuffer<S> held; float last() {{ return held[0].z; }}"
PUSHED = "struct S {{ {} }}; [[vk::push_constant]] S held; float last() {{ return held.z; }}"
DERIVED = "struct B {{ float2 x; float y; }}; " + VIEW.replace("struct S", "struct S : B")
WIDE_ENUM = "enum E : uint64_t {{ X }}; " + CBUFFER
CASES = [
    ("", CBUFFER, MIXED, [0, 4, 16, 36]),
    ("", STRUCTURED, MIXED, [0, 4, 16, 24]),
    ("-spirv", CBUFFER, MIXED, [0, 4, 16, 48]),
    ("-spirv", PUSHED, MIXED, [0, 4, 16, 24]),
    ("-spirv -fvk-use-dx-layout", CBUFFER, MIXED, [0, 4, 16, 36]),
    ("-spirv -fvk-use-gl-layout", CBUFFER, MIXED, [0, 16, 32, 64]),
    ("-spirv -fvk-use-gl-layout", STRUCTURED, MIXED, [0, 16, 28, 36]),
    ("-spirv -fvk-use-scalar-layout", CBUFFER, MIXED, [0, 4, 16, 24]),
    ("", CBUFFER, "float a; float2x3 m; float z;", [0, 16, 56]),
    ("-Zpr", CBUFFER, "float a; float2x3 m; float z;", [0, 16, 44]),
    ("-spirv", CBUFFER, "float a; float1x3 m; float z;", [0, 4, 16]),
    ("", CBUFFER, "float a; row_major float2x1 m; float z;", [0, 16, 36]),
    ("", VIEW, "float a; row_major float2x1 m; float z;", [0, 4, 24]),
    ("", CBUFFER, "float a; min16float b; float z;", [0, 16, 32]),
    ("", CBUFFER, "float a; bool2x1 m; min16float b; float z;", [0, 16, 24, 32]),
    ("", VIEW, "float a; bool2x1 m; float z;", [0, 4, 12]),
    ("-enable-16bit-types", CBUFFER, "float a; bool2x1 m; float z;", [0, 4, 12]),
    ("", VIEW, "float a; min16float b; half z;", [0, 4, 8]),
    ("-enable-16bit-types", VIEW, "half a; half b; half c; min16float z;", [0, 2, 4, 8]),
    ("", CBUFFER, "float z; float2 b : packoffset(c1.y);", [28, 20]),
    ("-spirv", CBUFFER, "float z; float2 b : packoffset(c1.y);", [0, 20]),
    ("", GLOBALS, "float a : register(c2); float z; float b : register(c1);", [32, 36, 16]),
    ("-spirv", GLOBALS, "float a : register(c2); float z; float b : register(c1);", [32, 36, 16]),
    ("", GLOBALS, "float z; float b : register(C2);", [36, 32]),
    ("-spirv", GLOBALS, "float z; float b : register(C2);", [0, 4]),
    ("-spirv", VIEW, "[[vk::offset(8)]] [[vk::offset(16)]] float z;", [16]),
    ("-spirv", VIEW, "float a; [[vk::offset(32)]] float b; float z;", [0, 32, 36]),
    ("", STRUCTURED, "uint a : 20; uint b : 12; uint c : 1; float z;", [0, 0, 4, 8]),
    ("", DERIVED, "float z;", [0, 0, 8, 12]),
    ("-spirv", DERIVED, "float z;", [0, 0, 8, 16]),
    ("", WIDE_ENUM, "float a; E e; float z;", [0, 8, 16]),
    ("-spirv", WIDE_ENUM, "float a; E e; float z;", [0, 4, 8]),
]


def shader(options, holder, members):
    return f"""
        //- a.hlsl: dxc -T ps_6_2 {options}
        {holder.format(members)}
        float main() : SV_Target {{ return last(); }}
    """


@pytest.mark.parametrize(("options", "holder", "members", "expected"), CASES)
def test_offsets(options, holder, members, expected):
    assert list(offsets(shader(options, holder, members)).values()) == expected


@needs_dxc
@pytest.mark.parametrize("case", CASES)
def test_dxc_agrees(case):
    confirm(shader(*case[:3]))


@pytest.mark.parametrize(("options", "stride"), [("", 16), ("-spirv", 32)])
def test_a_structured_buffer_has_a_stride(options, stride):
    members = "float3 a; float z;" if not options else "float3 a; float2 b; float z;"
    (buffer,) = layout(shader(options, STRUCTURED, members)).buffers
    assert buffer.stride == stride


def test_an_unknown_length_moves_only_what_follows():
    found = offsets(shader("", CBUFFER, "float a; float b[N]; float z;"))
    assert found["held.a"] == 0
    assert found["held.z"] == "20?"


# What stands between `before` and `after`, and the offset of `after` in a struct and in a cbuffer.
STRUCTURED_AMONG_DATA = [
    ("StructuredBuffer<float4> held;", 20, 32),
    ("RWStructuredBuffer<float2> held;", 12, 24),
    ("StructuredBuffer<Element> held;", 40, 52),
    ("StructuredBuffer<row_major float3x2> held;", 32, 44),
    ("AppendStructuredBuffer<float2> held[3];", 56, 56),
    ("Texture2D held;", 4, 4),
    ("ByteAddressBuffer held;", 4, 4),
]


def among_data(held):
    return f"""struct Element {{ float3 p; float q[2]; }};
struct Inner {{ float before; {held} float after; }};
cbuffer Nested {{ Inner inner; }};
cbuffer Flat {{ float before; {held} float after; }};
float4 main() : SV_Target {{ return inner.after + after; }}"""


@pytest.mark.parametrize(("held", "in_struct", "in_cbuffer"), STRUCTURED_AMONG_DATA)
def test_a_structured_buffer_among_data_takes_the_room_of_an_element(held, in_struct, in_cbuffer):
    found = offsets(f"//- a.hlsl: dxc -T ps_6_0\n{among_data(held)}")
    assert (found["Nested.inner.after"], found["Flat.after"]) == (in_struct, in_cbuffer)


@pytest.mark.compiler
@pytest.mark.parametrize(
    "source",
    [
        *(among_data(held) for held, _, _ in STRUCTURED_AMONG_DATA),
        """struct Holder { StructuredBuffer<float4> only; };
        Holder holder;
        cbuffer Fog { float4 fog; };
        float4 main() : SV_Target { return holder.only[0] + fog; }""",
        """struct Holder { StructuredBuffer<float4> only; };
        cbuffer Held { Holder holder; StructuredBuffer<float4> direct; };
        cbuffer Fog { float4 fog; };
        float4 main() : SV_Target { return holder.only[0] + fog; }""",
    ],
)
def test_dxc_agrees_on_structured_buffers_among_data(source):
    analysis, answer = both("dxc -T ps_6_0 a.hlsl", {"a.hlsl": source})
    assert answer.accepted, answer.messages
    assert analysis.layout.certain
    assert differences(analysis.layout, answer, name=last, complete=True) == []
