import pytest

from bindlens.compilers import parse_command
from bindlens.invocation import CommandError, Entry, Stage, Target
from fixture import slots


def parse(command):
    return parse_command(["slangc", *command.split()], "/project")


@pytest.mark.parametrize(
    ("command", "target"),
    [
        ("a.slang -target hlsl", Target.D3D11),
        ("a.slang -target dxbc -profile ps_5_0", Target.D3D11),
        ("a.slang -profile sm_5_1 -target dxbc", Target.D3D12),
        ("a.slang -target dxil-asm -profile lib_6_6+raytracing", Target.D3D12),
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
        ("a.vert", [Entry("main", Stage.VERTEX)]),
        ("a.slang -entry f -specialize A , B", [Entry("f", specializations=("A", "B"))]),
        (
            "a.hlsl -entry f -stage vertex b.hlsl -entry g",
            [Entry("f", Stage.VERTEX, "/project/a.hlsl"), Entry("g", None, "/project/b.hlsl")],
        ),
    ],
)
def test_entry_points(command, entries):
    assert list(parse(f"{command} -target spirv").entries) == entries


def test_values_of_other_options_are_not_files():
    others = "-o x.spv -reflection-json x.json -Xdxc -Vd -Xglslang... a b -X. -O3 -g"
    assert parse(f"{others} a.slang -target spirv").files == ("/project/a.slang",)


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
