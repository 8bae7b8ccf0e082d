import re

import pytest

from bindlens.ide.hover import hover
from bindlens.ide.page import Page

D3D = "slangc -target hlsl -profile sm_6_0"
BOTH = f"//- a.slang: {D3D}\n//- a.slang: slangc -target spirv\n"
ONE = f"//- a.slang: {D3D}\n"
MATERIAL = """
struct Material { float4 tint; Texture2D<float4> albedo; SamplerState wrap; };
Texture2D first;
ParameterBlock<Material> material;
"""


@pytest.fixture
def shown(opened):
    def shown(markup):
        file = opened(markup)
        found = hover(file.views, file.cursor, file.report.includer)
        return found and found.page.plain()

    return shown


def squeezed(text):
    return [re.sub(" +", " ", line).strip() for line in text.split("\n")]


def test_a_use_gives_every_target_and_the_reason(shown):
    text = shown(BOTH + MATERIAL + "float4 f() { return material.alb$0edo.Load(0); }")
    assert text.split("\n") == [
        "Texture2D<float4> material.albedo  // read-only 2D texture (SRV)",
        "Direct3D 12   t0, space1",
        "Vulkan        set 1, binding 1   sampled image",
        "Direct3D 12 · automatic: the block takes the first free space",
        "Vulkan · automatic: after `material`'s own buffer; the block takes the first free space",
    ]


def test_a_block_lists_its_contents(shown):
    lines = squeezed(shown(BOTH + MATERIAL.replace("> material", "> $0material")))
    assert lines[1:5] == [
        "Direct3D 12 Vulkan",
        "material b0, space1 set 1, binding 0",
        "material.albedo t0, space1 set 1, binding 1",
        "material.wrap s0, space1 set 1, binding 2",
    ]
    assert "float4 tint 0 16" in lines


def test_a_field_lists_each_instance_and_a_use_only_its_own(shown):
    source = (
        "struct S { Texture2D @map; };\nS a; S b[2];\nvoid f(int i) { b[a.map.Load(0).x].#map; }"
    )
    declared = squeezed(shown(ONE + source.replace("@", "$0").replace("#", "")))
    assert {"a.map t0", "b.map t1-t2"} <= set(declared)
    used = squeezed(shown(ONE + source.replace("#", "$0").replace("@", "")))
    assert used[1] == "Direct3D 12 t1-t2"


def test_a_buffer_has_a_column_for_each_packing(shown):
    lines = squeezed(shown(BOTH + "cbuffer $0B { float a; float3 b; float c[2]; float d; };"))
    assert lines[-6:] == [
        "offset size pad offset size pad",
        "float a 0 4 0 4 12",
        "float3 b 4 12 16 12 4",
        "float c[2] 16 20 32 32",
        "(stride) 16 16",
        "float d 36 4 64 4",
    ]


def test_a_struct_has_its_stride(shown):
    lines = squeezed(shown(BOTH + "struct $0P { float3 a; float2 b; };\nStructuredBuffer<P> all;"))
    assert re.fullmatch(r"size 20 bytes, stride 20 \d+ bytes, stride 32", lines[3])


def test_a_struct_that_no_buffer_holds_is_packed_all_the_same(shown):
    text = shown(ONE + "struct $0P { float a; float4 b; };")
    assert "float4 b 16 16 4 16" in squeezed(text) and "no buffer holds it" in text


def test_a_member_has_its_offset_from_the_start_of_the_buffer(shown):
    source = "struct L { float a; float b; };\ncbuffer F { float4 x; L sun; L moon; };\n"
    lines = squeezed(shown(ONE + source + "float f() { return moon.$0b; }"))
    assert lines == ["float moon.b", "Direct3D 12 offset 36 4 bytes in F (b0)"]


def test_an_annotation_says_what_it_means_on_each_target(shown):
    text = shown(BOTH + "Texture2D a : reg$0ister(t3, space1);")
    assert "Vulkan set 1, binding 3 sampled image" in squeezed(text)
    assert "Vulkan · read from `register(t3, space1)`" in text
    text = shown(BOTH + "[[vk::bin$0ding(4)]] Texture2D a;")
    assert "Direct3D 12 · `vk::binding(4)` has no effect" in text


def test_an_annotation_from_a_macro_is_quoted_as_written(shown):
    text = shown(ONE + "#define SLOT(n) register(t##n)\nTexture2D a : SL$0OT(3);")
    assert "t3" in text and "written: `SLOT(3)`" in text


def test_doubt_names_the_define(shown):
    text = shown(ONE + "Texture2D grids[GRID_COUNT];\nTexture2D $0after;")
    assert "or later" in text and "depends on `GRID_COUNT`" in text


@pytest.mark.parametrize(
    "source",
    [
        "void f(float a) { $0a; }",
        "void f() { Texture2D<float4> a; { $0a; } }",
        "void f() { for (int a = 0; ; ) { $0a; } }",
        "void f() { float a = 1; g($0a); }",
        "void f() { float b, a = 1; $0a; }",
        "void f() { g().$0a; }",
        "void f(S s) { s.$0a; }",
        "// $0a",
        "/* x\n $0a */",
        'void f() { printf("$0a"); }',
        "struct N { static const int a = 1; };\nvoid f() { N::$0a; }",
    ],
)
def test_another_thing_of_the_same_name_has_no_hover(shown, source):
    assert shown(f"{ONE}Texture2D a;\n{source}") is None


@pytest.mark.parametrize(
    "source",
    [
        "void g(float a) { }\nvoid f() { $0a; }",
        "void g(float a);\nvoid f() { $0a; }",
        "void f() { { float a; } $0a; }",
        "Texture2D f() { if (x) return a; return $0a; }",
        "void f() { x = y > a[0] ? y * a[1] : a$0[2]; }",
        "void f() { /* float a; */ $0a; }",
        "void f() { // Now write it.\n$0a[0] = 1; }",
        "void f() { // write the result\n$0a[0] = 1; }",
        "void f() {\n#if 1\n#endif\n$0a[0] = 1; }",
        "void f() { g(b, $0a); }",
    ],
)
def test_a_name_that_is_not_shadowed_is_the_global(shown, source):
    assert "t0" in shown(f"{ONE}Texture2D a;\n{source}")


@pytest.mark.parametrize(
    ("input_", "cause"),
    [
        ("sample float2 uv : UV", "`sample` on `uv`"),
        ("float2 uv : UV; uint at : SV_SampleIndex", "`at : SV_SampleIndex`"),
        ("float2 uv : UV", None),
    ],
)
def test_an_entry_point_has_its_stage_varyings_and_rate(shown, input_, cause):
    entry = '[shader("fragment")] float4 $0main(In i) : SV_Target { return 0; }'
    text = shown(f"{BOTH}struct In {{ {input_}; }};\n{entry}")
    assert "the fragment stage" in text
    assert "in float2 i.uv UV0 v0.xy location 0" in squeezed(text)
    assert (
        text.endswith(f"runs once per sample, because of {cause}")
        if cause
        else "per sample" not in text
    )


def test_an_unused_resource_keeps_its_slot_and_says_so(shown):
    source = """
        //- a.hlsl: dxc -T ps_6_0
        Texture2D $0idle{};
        Texture2D used;
        float4 main() : SV_Target {{ return used.Load(0); }}
    """
    text = shown(source.format(""))
    assert "Direct3D 12 t0 unused" in squeezed(text) and "the slot it would take" in text
    text = shown(source.format(" : register(t4)"))
    assert "Direct3D 12 t4" in squeezed(text)[1] and "unused" in text


def test_the_root_parameter_and_table_offset(shown):
    text = shown("""
        //- a.hlsl: dxc -T ps_6_0
        Texture2D $0a : register(t3);
        [RootSignature("CBV(b0), DescriptorTable(UAV(u0, numDescriptors = 2),"
                       "SRV(t1, numDescriptors = 4))")]
        float4 main() : SV_Target { return a.Load(0); }
    """)
    assert "root parameter 1, table offset 4" in text


def test_a_header_gives_its_includers_answer(shown):
    text = shown(f"""
        //- main.slang: {D3D}
        Texture2D first[2];
        #include "common.slangh"
        //- common.slangh
        Texture2D $0a;
    """)
    assert "t2" in text and text.endswith("as included by `main.slang`")


def test_glsl_is_spelt_as_glsl(shown):
    lines = squeezed(
        shown("""
        //- a.frag: glslang -V
        #version 450
        layout(set = 1, binding = 2) uniform Fog { float a; vec3 b; } fog;
        void main() { $0fog.b; }
    """)
    )
    assert lines[1] == "Vulkan set 1, binding 2 uniform buffer" and lines[-1] == "vec3 b 16 12"


def test_a_users_text_stays_text_in_markdown():
    page = Page()
    page.prose("depends on `a`[x](command:run)<img>`.h`, `` and\n#")
    page.code("text", "```\n<b>")
    assert page.markdown() == (
        "depends on `a`\\[x\\](command:run)\\<img\\>`.h`, \\`\\` and #\n\n````text\n```\n<b>\n````"
    )


@pytest.mark.parametrize(
    ("use", "slot"),
    [
        ("void f() { $0a; }", "t0"),
        ("void f() { N::$0a; }", "t1"),
        ("void f() { N.$0a; }", "t1"),
        ("void f() { N::M::$0a; }", "t2"),
        ("namespace N { void f() { $0a; } }", "t1"),
        ("namespace N { void f() { M::$0a; } }", "t2"),
        ("namespace N { void f() { g(::$0a); } }", "t0"),
        ("namespace N { void f() { return ::$0a; } }", "t0"),
        ("namespace N::M { void f() { $0a; } }", "t2"),
        ("namespace N { /* { */ }\nnamespace O { void f() { $0a; } }", "t0"),
    ],
)
def test_a_name_in_several_namespaces_is_the_one_in_scope(shown, use, slot):
    declarations = """Texture2D a : register(t0);
namespace N { Texture2D a : register(t1); namespace M { Texture2D a : register(t2); } }"""
    assert squeezed(shown(f"{ONE}{declarations}\n{use}"))[1] == f"Direct3D 12 {slot}"


def test_a_struct_behind_its_namespace(shown):
    source = "namespace N { struct S { float x; }; }\nConstantBuffer<N::$0S> s;"
    assert shown(ONE + source).startswith("struct S")


def test_unused_names_the_entry_point_that_it_holds_for(shown):
    text = shown("""
        //- a.slang: slangc -target spirv -entry clear -stage compute
        RWStructuredBuffer<float> $0sums;
        [numthreads(1, 1, 1)] void clear() { }
        [numthreads(1, 1, 1)] void add() { sums[0] += 1; }
    """)
    assert "unused by `clear`" in text


def test_a_constant_that_sizes_a_group_is_not_called_unused(shown):
    assert "unused" not in shown("""
        //- a.slang: slangc -target spirv
        [vk::constant_id(1)] const int $0WIDTH = 4;
        [shader("compute")] [numthreads(WIDTH, 1, 1)] void clear() { }
    """)


def test_the_qualifier_of_a_block_that_is_named_after_its_members(shown):
    assert "set 0, binding 3" in shown("""
        //- a.comp: glslang -V
        #version 450
        layout($0binding = 3) buffer Sums { float values[]; } sums;
    """)


@pytest.mark.parametrize(
    ("project", "remarks"),
    [
        ("//- a.slang\n", ["slangc, with guessed flags"]),
        (
            "//- build.sh\nslangc $file -target spirv\n//- a.slang\n",
            [
                "Vulkan · slangc, with flags that are partly guessed",
                "Direct3D 12, Metal, WebGPU · slangc, with guessed flags",
            ],
        ),
        (ONE, []),
    ],
)
def test_guessed_flags_are_admitted(shown, project, remarks):
    lines = shown(project + "Texture2D $0a;").split("\n")
    assert [line for line in lines if "guess" in line] == remarks


SEEDS = """
//- a.slang: slangc -target spirv
struct Seed { float2 at; float3 drift; Seed* next; };
cbuffer Links { float gain; Seed* tight; };
RWStructuredBuffer<Seed> grown;
"""


def test_a_pointer_shows_the_struct_behind_it(shown):
    lines = squeezed(shown(SEEDS.replace("tight", "$0tight")))
    assert {"it points to `Seed`:", "packing scalar", "float3 drift 8 12 4"} <= set(lines)


def test_a_struct_has_a_column_for_its_pointers(shown):
    assert "packing scalar std430" in squeezed(shown(SEEDS.replace("struct ", "struct $0")))


@pytest.mark.parametrize(
    ("use", "offset"),
    [("tight[1].", 8), ("tight->next->", 8), ("grown[0].next.", 8), ("grown[0].", 16)],
)
def test_a_use_has_the_offset_of_the_way_that_it_takes(shown, use, offset):
    text = shown(f"{SEEDS}float3 f() {{ return {use}$0drift; }}")
    assert re.findall(r"offset (\d+)", text) == [str(offset)]


@pytest.mark.parametrize(
    "shader",
    [
        """//- a.hlsl: dxc -T ps_6_0 -spirv
        struct Seed { float2 at; float3 drift; };
        cbuffer Links { vk::BufferPointer<Seed> seed; };
        float3 main() : SV_Target { return seed.Get().$0drift; }""",
        """//- a.comp: glslang -V
        layout(buffer_reference) buffer Seed { vec2 at; vec3 drift; };
        layout(push_constant) uniform Links { Seed seed; };
        void main() { seed.$0drift = vec3(0); }""",
    ],
)
def test_a_use_through_a_buffer_pointer_or_reference(shown, shader):
    assert "offset 16" in shown(shader)


def test_a_varying_has_its_rate_and_blend_index(shown):
    text = shown("""
        //- a.frag: glslang -V --target-env vulkan1.3
        #version 460
        layout(location = 1) perprimitiveEXT in vec3 ink;
        layout(location = 0, index = 1) out vec4 cover;
        void $0main() {}
    """)
    assert "per-primitive location 1" in text
    assert "location 0, index 1" in text
