"""When fxc is guessed, and what effects and Unity's compute shaders say of themselves."""

import pytest

from bindlens.layout import describe

SHADER = """//- shaders/a.hlsl
Buffer<float> b%s;
float main() : SV_Target { return b[0]; }
"""
ITEM = """<Project><ItemGroup><FxCompile Include="shaders/a.hlsl"><ShaderType>Pixel</ShaderType>
<ShaderModel>%s</ShaderModel></FxCompile></ItemGroup></Project>"""
EFFECT = """//- a.fx
float gain = 2;
cbuffer Late { float4 late; };
struct Out { float4 at : SV_Position; float2 uv : UV; };
struct In { float4 at : SV_Position; float2 uv : %s; };
Out Skin(float4 at : AT) { Out o; o.at = at * gain + late; o.uv = 0; return o; }
float4 Lit(In i) : SV_Target { return i.uv.x + late; }
float4 Spare(float4 other : OTHER) : SV_Target { return other; }
VertexShader skin = CompileShader(vs_5_0, Skin());
technique11 Draw <string note = "pass {";> {
    pass P0 { SetVertexShader(skin); SetPixelShader(CompileShader(ps_5_0, Lit())); }
}
"""
KERNELS = """//- Assets/Blur.compute
#pragma kernel Across
#pragma kernel Down VERTICAL // a remark
// #pragma kernel Gone
%s
#include "Packages/com.example.taps/Tap.hlsl"
StructuredBuffer<Tap> taps;
RWBuffer<float> result : register(u1);
[numthreads(8, 1, 1)] void Across() { result[0] = taps[0].weight; }
#ifdef VERTICAL
[numthreads(8, 1, 1)] void Down() { result[0] = taps[1].weight; }
#endif
//- Library/PackageCache/com.example.taps@1.2/Tap.hlsl
struct Tap {
#if defined(WIDE) || defined(SHADER_API_METAL)
    float4 more;
#endif
    float2 shift; float weight;
};
"""


def checked(made, name):
    return [one for one in made.report(name, complete=True).commands if one.checked]


@pytest.mark.parametrize(
    ("name", "text", "register", "expected"),
    [
        ("app.cpp", "#include <d3d11.h>", "", "fxc ps_5_0"),
        ("app.cpp", "#include <d3d11.h>", " : register(t0, space1)", "dxc ps_6_6"),
        ("app.cpp", "#include <d3d12.h>", "", "dxc ps_6_6"),
        ("app.cpp", "#include <d3d12.h>\nD3DCompileFromFile(path);", "", "fxc ps_5_0"),
        ("app.cpp", '// D3DCompile(a);\n/*\nD3DCompile(b); */ "D3DCompile()";', "", "dxc ps_6_6"),
        ("app.cpp", 'find("*/*.hlsl"); ::D3DCompile(text);', "", "fxc ps_5_0"),
        ("app.cpp", 'D3DCompile(text, "ps_5_1");', "", "fxc ps_5_1"),
        ("app.cpp", "D3DCompile(text);", " : register(t0, space1)", "fxc ps_5_1"),
        ("app.cpp", "D3DCompile(text);", "; template <class T> void f(T x)", "dxc ps_6_6"),
        ("app.cpp", "D3DCompile(text); IDxcCompiler3 *dxc;", "", "dxc ps_6_6"),
        ("build.bat", "fxc.exe /nologo /T ps_4_1 /Fo a.cso shaders\\a.hlsl", "", "fxc ps_4_1"),
        ("App.vcxproj", ITEM % "4.0_level_9_3", "", "fxc ps_4_0"),
        ("App.vcxproj", ITEM % "5.1", "", "fxc ps_5_1"),
        ("App.vcxproj", ITEM % "6.2", "", "dxc ps_6_2"),
        ("bindlens.toml", 'version = 1\ntargets = ["d3d11"]', "", "fxc ps_5_0"),
    ],
)
def test_the_compiler_is_guessed(project, name, text, register, expected):
    (command,) = checked(project(f"{SHADER % register}//- {name}\n{text}\n"), "shaders/a.hlsl")
    words = command.invocation.arguments
    assert f"{words[0]} {words[words.index('-T') + 1]}" == expected


@pytest.mark.parametrize(
    "configuration",
    [
        "",
        '//- bindlens.toml\nversion = 1\n[[shaders]]\nfiles = ["*"]\ncommands = ["fxc /T fx_5_0"]',
    ],
    ids=["guessed", "configured"],
)
def test_passes_name_entry_points_and_pipelines(project, configuration):
    made = project(EFFECT % "UV" + configuration)
    views = made.report("a.fx", complete=True).views
    stages = [(entry.name, entry.stage) for view in views for entry in view.layout.entry_points]
    assert stages == [("Skin", "vertex"), ("Lit", "fragment")]
    assert made.findings("a.fx") == []
    made.open("a.fx", (EFFECT % "COLOR").partition("\n")[2])
    assert [one.rule for one in made.findings("a.fx")] == ["varying-mismatch"]


def test_the_arguments_of_a_pass_put_automatic_registers_in_doubt(project):
    made = project("""
        //- a.fx
        Buffer<float> a, b;
        float Lit(uniform bool first) : SV_Target { return first ? a[0] : b[0]; }
        technique T { pass { PixelShader = compile ps_4_0 Lit(false); } }
    """)
    assert made.slots("a.fx") == {"a": "t0?", "b": "t1?"}


@pytest.mark.parametrize("text", [EFFECT % "UV", KERNELS % "#pragma multi_compile A B"])
def test_half_typed_files_are_read(project, text):
    made = project(text)
    header, _, content = text.partition("\n")
    name, content = header.removeprefix("//- "), content.partition("//- ")[0]
    for end in range(0, len(content), 17):
        made.open(name, content[:end])
        assert made.findings(name, "internal-error") == []


def test_unity_sets_the_slots_and_the_bytes_are_known(project):
    made = project(KERNELS % "")
    views = made.report("Assets/Blur.compute", complete=True).views
    assert [view.command.entry for view in views] == ["Across", "Down"]
    for view in views:
        layout = view.layout
        shown = [describe.slot(binding, layout.invocation.target) for binding in layout.bindings]
        assert (shown, layout.buffers[0].stride) == (["set by Unity", "u1"], 12)
        assert layout.certain
        assert not view.permutations


def test_a_keyword_that_may_be_off_is_a_switch(project):
    made = project(KERNELS % "#pragma multi_compile_local __ WIDE")
    (other,) = made.report("Assets/Blur.compute", complete=True).views[0].permutations
    assert (other.label, other.layout.buffers[0].stride) == ("WIDE=1", 28)


def test_keywords_of_which_one_is_on_are_variants(project):
    made = project(KERNELS % "#pragma multi_compile THIN WIDE")
    views = made.report("Assets/Blur.compute", complete=True).views
    strides = {view.command.variant: view.layout.buffers[0].stride for view in views}
    assert strides == {"THIN": 12, "WIDE": 28}


def test_a_package_finds_its_own_files(project):
    text = (
        (KERNELS % "")
        .replace("Assets/", "")
        .replace("Library/PackageCache/com.example.taps@1.2/", "")
    )
    made = project(text + '//- package.json\n{"name": "com.example.taps"}')
    assert made.report("Blur.compute").views[0].layout.buffers[0].stride == 12
