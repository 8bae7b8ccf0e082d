"""Which structs and constants are written, and under which names."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bindlens.generate.options import OutputLanguage
from bindlens.generate.refusal import Refusal
from bindlens.generate.text import comment, unique
from generate.samples import generated
from generated.harness import seeded


def structs(fixture, **style):
    """For each struct, its members as C++ declares them, without padding."""
    found = re.findall(r"^struct (\w+) \{\n(.*?)^\};", generated(fixture, **style), re.M | re.S)
    return {
        name: [row for row in re.findall(r"^ +(.*?);", body, re.M) if "Padding" not in row]
        for name, body in found
    }


def constants(fixture):
    found = re.findall(r"^namespace (\w+) \{\n(inline.*?)^\}", generated(fixture), re.M | re.S)
    return {
        scope: {name: int(value) for name, value in re.findall(r"(\w+) = (\d+);", body)}
        for scope, body in found
    }


def glsl(name, declarations):
    return f"//- {name}: glslang -V\n#version 450\n{declarations}\nvoid main() {{}}\n"


PAIR = "struct Pair { float a[2]; };"


def test_a_type_that_shaders_share_is_written_once():
    both = glsl("a.vert", f"{PAIR} layout(binding = 0) uniform A {{ Pair p; }};")
    both += glsl("a.frag", f"{PAIR} layout(binding = 1) uniform B {{ Pair q[2]; }};")
    assert list(structs(both)) == ["Pair", "A", "B"]


def test_a_type_with_two_layouts_is_named_by_them():
    blocks = "layout(binding = 0) uniform A { Pair p; }; layout(binding = 1) buffer B { Pair q; };"
    assert structs(glsl("a.frag", PAIR + blocks)) == {
        "Pair_std140": ["bindlens::Strided<float, 2, 16> a"],
        "A": ["Pair_std140 p"],
        "Pair_std430": ["std::array<float, 2> a"],
        "B": ["Pair_std430 q"],
    }


def test_namesakes_are_named_by_their_files():
    both = glsl("x/a.frag", "layout(binding = 0) uniform UBO { float a; };")
    both += glsl("y/a.frag", "layout(binding = 0) buffer UBO { float b; };")
    assert list(structs(both)) == ["UBO_x_a_frag", "UBO_y_a_frag"]
    assert list(constants(both)) == ["x_a_frag", "y_a_frag"]


def test_matrices_of_two_orders_are_two_layouts():
    both = glsl("a.frag", "layout(binding = 0) uniform U { mat4 m; };")
    both += glsl("b.frag", "layout(binding = 0, row_major) uniform U { mat4 m; };")
    assert list(structs(both)) == ["U_a_frag", "U_b_frag"]


def test_bases_bit_fields_pointers_and_bare_elements():
    assert structs("""
        //- a.slang: slangc -target spirv
        struct Base { half h; }; struct Node { int n; };
        struct Item : Base { uint a : 4; uint b : 3; Node* next; };
        StructuredBuffer<Item> items; StructuredBuffer<float3> padded; StructuredBuffer<float4> plain;
    """) == {
        "Item": ["std::uint16_t h", "std::uint32_t a_b", "std::uint64_t next"],
        "padded_element": ["std::array<float, 3> value"],
        "Node": ["std::int32_t n"],
    }


def test_a_metal_buffer_has_the_size_of_the_shaders_struct():
    assert "sizeof(Globals) == 32" in generated("""
        //- a.slang: slangc -target metal
        uniform float4 tint; uniform int mode;
    """)


def test_a_librarys_type_is_used_only_where_it_moves_nothing():
    rows = """
        //- a.hlsl: dxc -T ps_6_0
        cbuffer C { float3x3 roomy; float4x4 whole; float3x3 shared_; float beside; }
        struct Tight { float a; float4 b; }; StructuredBuffer<Tight> tight;
        float main() : SV_Target { return beside + tight[0].a; }
    """
    assert structs(rows, library="glm", types=(("float4x4", "Mat"),))["C"] == [
        "glm::mat3x4 roomy",
        "Mat whole",
        "bindlens::Strided<glm::vec3, 3, 16> shared_",
        "float beside",
    ]
    rust = generated(rows, "rust", library="glam")
    assert "pub roomy: glam::Mat3A," in rust
    assert "pub b: [f32; 4]," in rust  # glam's is aligned to 16 bytes.


def test_constants_of_vulkan():
    assert constants(
        glsl(
            "a.comp",
            """layout(local_size_x = 8, local_size_z_id = 2) in;
            layout(constant_id = 5) const int TAPS = 1;
            layout(set = 2, binding = 3) uniform sampler2D maps[4];
            layout(push_constant) uniform P { layout(offset = 8) float f; } p;""",
        )
    )["a_comp"] == {
        "local_size_z_id": 2,
        "TAPS_id": 5,
        "maps_set": 2,
        "maps_binding": 3,
        "maps_count": 4,
        "p_offset": 8,
        "p_size": 4,
        "workgroup_size_x": 8,
        "workgroup_size_y": 1,
    }


def test_constants_of_other_targets():
    assert constants("""
        //- a.hlsl: fxc /T ps_5_0
        Texture2D idle, kept : register(t4), albedo;
        float4 main(float2 a : A, float2 b : B) : SV_Target { return albedo.Load(a.x + b.x); }
        //- b.frag: glslang -G
        #version 450
        layout(binding = 2) uniform sampler2D maps[3];
        layout(location = 7) uniform vec4 tint;
        void main() {}
        //- c.wgsl: tint
        @id(3) override width = 4u;
        @group(1) @binding(2) var<storage> all: array<vec3f>;
        @compute @workgroup_size(width, 2) fn main() {}
    """) == {
        "a_hlsl": {
            "kept_register": 4,
            "albedo_register": 0,
            "in_a_register": 0,
            "in_b_register": 0,
            "in_b_component": 2,
            "out_result_register": 0,
        },
        "b_frag": {"maps_unit": 2, "maps_count": 3, "tint_location": 7},
        "c_wgsl": {
            "width_id": 3,
            "all_group": 1,
            "all_binding": 2,
            "all_stride": 16,
            "workgroup_size_y": 2,
            "workgroup_size_z": 1,
        },
    }


@pytest.mark.parametrize(
    ("registers", "scopes"),
    [(("", ""), ["a_hlsl_A", "a_hlsl_B"]), ((": register(u0)", ": register(u1)"), ["a_hlsl"])],
)
def test_entry_points_share_a_scope_unless_their_slots_differ(registers, scopes):
    assert scopes == list(
        constants(f"""
            //- a.hlsl: dxc -T cs_6_0 -E A
            //- a.hlsl: dxc -T cs_6_0 -E B
            RWBuffer<int> x {registers[0]}, y {registers[1]};
            [numthreads(1, 1, 1)] void A() {{ x[0] = 1; }}
            [numthreads(2, 1, 1)] void B() {{ y[0] = 1; }}
        """)
    )


@pytest.mark.parametrize(
    ("declarations", "message"),
    [
        (
            "layout(binding = 0) uniform U { float w[TAPS]; };",
            "`TAPS`, which is not defined; declare",
        ),
        ("layout(binding = SLOT) uniform sampler2D s;", "the slot of `s` depends on `SLOT`"),
        ("layout(local_size_x = WIDTH) in;", "workgroup size of `main` depends on `WIDTH`"),
        ("layout(local_size_x = -1) in;", "workgroup_size_x` is -1"),
        ('#include "absent.h"', "absent.h"),
        ("layout(binding = 0) buffer B { mat4 m[40000000]; };", "more than a host's struct can"),
    ],
)
def test_what_is_unsure_is_refused(declarations, message):
    with pytest.raises(Refusal, match=message) as refusal:
        generated(glsl("a.comp", declarations))
    assert refusal.value.path.endswith("a.comp")


def test_nested_structs_take_linear_time():
    nested = "".join(f"struct S{n + 1} {{ S{n} a; S{n} b; }};" for n in range(14))
    text = glsl(
        "a.comp", f"struct S0 {{ float f; }}; {nested} layout(binding = 0) buffer B {{ S14 s; }};"
    )
    assert len(structs(text)) == 16


def test_a_name_that_needs_no_change_keeps_its_place():
    wanted = ["class", "class_", "a.b", "a_b", "größe", "2d", "$Globals", "色"]
    assert unique(wanted, {"class"}) == [
        *("class_2", "class_", "a_b_2", "a_b", "grou00DFe", "n2d", "Globals", "u8272")
    ]


@seeded(200)
@given(st.lists(st.text("ab_2$é \n", max_size=3)))
def test_names_are_different_identifiers(wanted):
    names = unique(wanted, {"a", "a_", "b_2"})
    assert len({*names, "a", "a_", "b_2"}) == len(wanted) + 3
    assert all(re.fullmatch(r"[A-Za-z_]\w*", name, re.ASCII) for name in names)


@seeded(200)
@given(st.text('a/*?\\\n\r\u2028\u202e@"é\udc80'))
def test_no_text_leaves_a_comment(text):
    written = comment(text)
    assert written.isascii() and written.isprintable()
    assert not re.search(r"\\|\?|\*/|/\*|@", written)


@pytest.mark.parametrize("language", OutputLanguage)
def test_a_namespace_is_made_of_free_names(language):
    for namespace in ("a b", "a::", "const", "x{}"):
        with pytest.raises(Refusal, match="cannot name a namespace"):
            generated(glsl("a.frag", ""), language, namespace)
