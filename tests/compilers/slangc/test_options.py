import os

import pytest

from bindlens.compilers import parse_command
from bindlens.invocation import CommandError, Entry, Stage, Target
from fixture import layout, offsets, slots

ROOT = os.path.abspath("/project")


def parse(command):
    return parse_command(["slangc", *command.split()], ROOT)


@pytest.mark.parametrize(
    ("command", "target"),
    [
        ("a.slang -target hlsl", Target.D3D11),
        ("a.slang -target dxbc -profile ps_5_0", Target.D3D11),
        ("a.slang -profile sm_5_1 -target dxbc", Target.D3D12),
        ("a.slang -target dxil-asm -profile lib_6_6+raytracing", Target.D3D12),
        ("a.slang -target dxil", Target.D3D12),
        ("a.slang -o a.dxil", Target.D3D12),
        ("a.slang -profile sm_5_0", Target.D3D11),
        ("a.slang -profile sm_6_0 -target hlsl -target spirv", Target.D3D11),
        ("a.slang -o a.frag", Target.VULKAN),
        ("a.slang -profile sm_6_0", Target.D3D12),
        ("a.slang -profile glsl_450", Target.VULKAN),
        ("a.slang -o a.spv", Target.VULKAN),
        ("a.slang -target spirv -profile sm_5_0", Target.VULKAN),
        ("a.slang -target cuda -target metallib", Target.METAL),
        ("a.slang -target wgsl-spirv", Target.WEBGPU),
    ],
)
def test_target(command, target):
    assert parse(command).target is target


@pytest.mark.parametrize(
    ("command", "entries"),
    [
        ("a.slang", []),
        ("a.slang -stage pixel", [Entry("main", Stage.FRAGMENT)]),
        ("a.slang -profile cs_6_0 -entry blur", [Entry("blur", Stage.COMPUTE)]),
        ("a.slang -profile glsl_tess_eval_450", [Entry("main", Stage.DOMAIN)]),
        ("a.slang -capability spirv_1_5+vertex", [Entry("main", Stage.VERTEX)]),
        ("a.vert", [Entry("main", Stage.VERTEX)]),
        ("a.slang -entry f -specialize A , B", [Entry("f", specializations=("A", "B"))]),
        (
            "a.hlsl -entry f -stage vertex b.hlsl -entry g",
            [
                Entry("f", Stage.VERTEX, os.path.join(ROOT, "a.hlsl")),
                Entry("g", None, os.path.join(ROOT, "b.hlsl")),
            ],
        ),
    ],
)
def test_entry_points(command, entries):
    assert list(parse(f"{command} -target spirv").entries) == entries


def test_values_of_other_options_are_not_files():
    others = "-o x.spv -reflection-json x.json -Xdxc -Vd -Xlinker... a -Xgcc... b -X. c -X. -g"
    assert parse(f"{others} a.slang -target spirv").files == (os.path.join(ROOT, "a.slang"),)


def test_a_bare_define_is_empty():
    assert parse("a.slang -target spirv -DA -D B=2").defines == (("A", ""), ("B", "2"))


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("-target spirv", "no source file"),
        ("a.slang", "no `-target`"),
        ("a.slang -target cuda", "has no bindings"),
        ("a.slang -target spirv -stage pastel", "no such stage"),
        ("a.slang -target spirv -fvk-t-shift x 0", "not a whole number"),
        ("a.slang -target spirv -fvk-t-shift 1", "needs 2 values"),
        ("a.slang-module -target spirv", "compiled module"),
        ("a.slang.md -target spirv", "literate"),
        ("-lang cuda a.cu -target spirv", "the languages are"),
        ("-lang wgsl a.wgsl -target spirv", "the languages are"),
    ],
)
def test_bad_command(command, message):
    with pytest.raises(CommandError, match=message):
        parse(command)


@pytest.mark.parametrize(("name", "declared"), [("a.slang", "slang"), ("a.hlsl", "hlsl")])
def test_predefined_macros_follow_the_language(name, declared):
    assert slots(f"""
        //- {name}: slangc -target hlsl
        #if __SLANG_COMPILER__ && __SLANG__
        Texture2D slang;
        #elif __HLSL__ && __HLSL_VERSION == 2018
        Texture2D hlsl;
        #endif
    """) == {declared: "t0"}


def test_slang_files_are_one_module_and_imports_follow_breadth_first():
    assert slots("""
        //- a.slang: slangc -target hlsl a.slang b.hlsl c.slang
        import near;
        import beside;
        Texture2D a;
        //- b.hlsl
        Texture2D b;
        //- c.slang
        Texture2D c;
        //- near.slang
        import far;
        Texture2D near;
        //- beside.slang
        Texture2D beside;
        //- far.slang
        Texture2D far;
    """) == {"a": "t0", "c": "t1", "b": "t2", "near": "t3", "beside": "t4", "far": "t5"}


def test_the_first_of_two_defines_wins():
    assert parse("a.slang -target spirv -DN=0 -DN=1").defines == (("N", "0"),)


def test_all_that_follows_two_dashes_is_a_file():
    assert [file[-8:] for file in parse("-target spirv -- -a.slang").files] == ["-a.slang"]


def test_each_module_has_the_macros_of_its_own_language():
    declares = "#if __SLANG__\nTexture2D {0}Slang;\n#elif __HLSL__\nTexture2D {0}Hlsl;\n#endif"
    files = {
        "a.hlsl: slangc -target hlsl -lang hlsl a.hlsl b.slang": "a",
        "b.slang": "b",
        "c.slang": "c",
    }
    text = "\n".join(f"//- {header}\n{declares.format(name)}" for header, name in files.items())
    found = slots(text.replace("#if", "import c;\n#if", 1))
    assert found == {"aHlsl": "t0", "bSlang": "t1", "cSlang": "t2"}


def test_has_feature_answers_although_it_is_not_defined():
    assert slots("""
        //- a.slang: slangc -target hlsl
        #if __has_feature(hlsl_vk_buffer_pointer) && !__has_feature(x) && !defined(__has_feature)
        Texture2D seen;
        #endif
    """) == {"seen": "t0"}


def test_numbers_may_be_hexadecimal():
    assert slots("""
        //- a.slang: slangc -target spirv -fvk-t-shift 0x1F 0x2
        Texture2D albedo : register(t1, space2);
    """) == {"albedo": "binding32 set2"}


def test_dxil_without_a_profile_is_laid_out_as_shader_model_5_0():
    assert slots("""
        //- a.slang: slangc -target dxil
        struct Material { Texture2D albedo; };
        ParameterBlock<Material> material;
        Texture2D noise;
    """) == {"material.albedo": "t0", "noise": "t1"}


@pytest.mark.parametrize(
    ("model", "scalar"), [("6_1", "float"), ("6_2", "float16_t"), ("6_10", "float16_t")]
)
def test_half_stays_narrow_from_shader_model_6_2(model, scalar):
    (varying,) = layout(f"""
        //- a.slang: slangc -target dxil -profile ps_{model}
        void main(half fade : FADE) {{}}
    """).varyings
    assert varying.element.scalar == scalar


def test_unscoped_enums():
    assert slots("""
        //- a.slang: slangc -target hlsl -unscoped-enum
        enum Layer { Base, Detail, LayerCount };
        Texture2D layers[LayerCount];
    """) == {"layers": "t0[2]"}


@pytest.mark.parametrize(
    ("targets", "offset"),
    [
        ("-fvk-use-scalar-layout -target spirv", 4),
        ("-target spirv -fvk-use-scalar-layout -target hlsl", 4),
        ("-target spirv -target glsl -fvk-use-scalar-layout", 16),
        ("-fvk-use-scalar-layout -target spirv -target hlsl", 16),
    ],
)
def test_a_layout_flag_holds_for_the_target_before_it(targets, offset):
    found = offsets(f"//- a.slang: slangc {targets}\ncbuffer Sun {{ float power; float3 axis; }}")
    assert found["Sun.axis"] == offset
