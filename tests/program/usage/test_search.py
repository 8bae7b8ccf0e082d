import pytest

from bindlens.program.types import spell
from bindlens.program.usage import CodeSearch
from fixture import analysis


def searched(text):
    program = analysis(text).program
    return program, CodeSearch(program)


def test_a_use_is_a_whole_token():
    program, search = searched("""
        //- a.hlsl: dxc -T ps_6_0
        float table[2], spare;
        float main() : SV_Target { float my_table = 1, table2 = sizeof(table); return table [1]; }
    """)

    def before(span):
        place = program.locate(span)
        return program.texts[place.path].content[: place.start]

    assert before(search.first_use("table")).endswith("sizeof(")
    assert before(search.first_use("table", followed_by="[")).endswith("return ")
    assert search.first_use("tab") is None
    assert [search.names({variable.name}) for variable in program.modules[0].variables] == [
        True,
        False,
    ]


@pytest.mark.parametrize(("index", "expected"), [("i", None), ("2", 3)])
def test_a_name_may_be_pasted_together(index, expected):
    (binding,) = analysis(f"""
        //- a.frag: glslang -V
        #version 460
        #extension GL_EXT_nonuniform_qualifier : require
        #define TABLE(x) x##Table
        layout(binding = 0) uniform sampler2D TABLE(color)[];
        layout(location = 0) flat in int i;
        layout(location = 0) out vec4 o;
        void main() {{ o = texture(TABLE(color)[{index}], vec2(0)); }}
    """).layout.bindings
    assert binding.descriptors == expected


def test_functions_by_attribute():
    _, search = searched("""
        //- a.hlsl: dxc -T ps_6_0 -spirv
        void marked([[vk::ext_reference]] float x) {}
        void main() {}
    """)
    assert [function.name for function in search.with_attribute("vk::ext_reference")] == ["marked"]
    assert search.with_attribute("vk::ext_literal") == []


def test_handles_are_found_in_a_body_that_cannot_be_parsed():
    _, search = searched("""
        //- a.slang: slangc -target spirv
        struct S { int Handle; };
        void f(S s) {
            Texture2D<float4>.Handle a; DescriptorHandle<ConstantBuffer<S>> b; s.Handle = ;
        }
    """)
    assert [spell(type_) for type_ in search.handle_types()] == [
        "Texture2D<float4>",
        "ConstantBuffer<S>",
    ]


def test_a_heap_may_be_named_by_a_define_alone():
    _, search = searched("""
        //- a.hlsl: dxc -T ps_6_6 -DHEAP=ResourceDescriptorHeap
        float4 main() : SV_Target { Texture2D t = HEAP[0]; return t.Load(0); }
    """)
    assert [read.heap for _, read in search.heap_reads()] == ["ResourceDescriptorHeap"]
