"""Flags, macros and graphics APIs in host code."""

import pytest

from bindlens.invocation import Target

SLANG = '[shader("fragment")] float4 main() : SV_Target { return 0; }'
VULKAN, D3D12 = "#include <vulkan/vulkan.h>\n", '#  include "directx/D3D12.h"\n'
TWO_BACK_ENDS = """
    constexpr uint32_t kTextureShift = 30u;
    void compile(Input input) {
        std::vector<std::wstring> args = {
            L"-HV", L"2018",  // L"-Zpr",
        };
        switch (input.format) {
        case Format::DXIL:
            args.push_back(L"-auto-binding-space"); args.push_back(L"0");
            break;
        case Format::SPIRV:
            args.push_back(L"-spirv");
            args.push_back(L"-fvk-t-shift");
            args.push_back(std::to_wstring(kTextureShift)); args.push_back(L"all");
            args.push_back(L"-fvk-u-shift"); args.push_back(std::to_wstring((int)Device::U_SHIFT));
            args.push_back(L"0");
            if (input.scalar) args.push_back(L"-fvk-use-scalar-layout");
            args.push_back(L"-D"); args.push_back(L"SET=" + std::to_wstring(input.set));
            break;
        }
        args.push_back(L"-T");
        args.push_back(input.is_new ? L"cs_6_7" : L"cs_6_2");
        args.push_back(L"-DENGINE=1");
    }
"""


def test_each_back_end_gets_the_flags_that_are_passed_with_it(built):
    project = built({"src/compile.cpp": TWO_BACK_ENDS})
    start = "dxc -T cs_6_2 -E main"
    assert project.line(target=Target.D3D12) == f"{start} -DENGINE=1 -HV 2018"
    vulkan = project.line(target=Target.VULKAN)
    assert vulkan == f"{start} -spirv -DENGINE=1 -HV 2018 -fvk-t-shift 30 all"
    assert project.uncertain() == ["-fvk-u-shift Device::U_SHIFT 0", "-fvk-use-scalar-layout"]
    assert project.origins(target=Target.VULKAN)["-fvk-t-shift 30 all"] == "compile.cpp:12"


@pytest.mark.parametrize(
    ("name", "code"),
    [
        ("a.cpp", 'LPCWSTR args[] = { name, L"-spirv", L"-fvk-t-shift", L"30", L"0" };'),
        ("a.cpp", 'void f() { line << "dxc -spirv" << " -fvk-t-shift " << 30 << " 0 " << name; }'),
        ("a.cpp", '#define T 30\nvoid f() { add("-spirv"); run("-fvk-t-shift " + T + " 0"); }'),
        ("a.cpp", 'void f() { if (vk) a.Add(TEXT("-spirv")); if (vk) { a.Add(SHIFT); } }'),
        ("build.rs", 'fn f<\'a>() { dxc.arg("-spirv").args(["-fvk-t-shift", "30", "0"]); }'),
        ("A.cs", 'void F() { var a = new[] { "-spirv", "-fvk-t-shift", "30", "0" }; }'),
        ("build.rs", 'fn f() { dxc.arg("-spirv").arg("-fvk-t-shift").arg("30").arg("0"); }'),
    ],
    ids=range(7),
)
def test_ways_to_write_an_argument_list(built, name, code):
    project = built({name: code.replace("SHIFT", '"-fvk-t-shift 30 0"')})
    assert project.line(target=Target.VULKAN).endswith("-spirv -fvk-t-shift 30 0")
    assert (project.targets(), project.uncertain()) == (["vulkan"], [])


@pytest.mark.parametrize(
    "code",
    [
        'int t = 30; void f() { t = 40; a = { "-spirv", "-fvk-t-shift", to_string(t), "0" }; }',
        'int t = 30; void f() { a = { "-spirv", "-fvk-t-shift", to_string(t + 1), "0" }; }',
        'int t = 30; void f() { a = { "-spirv", "-fvk-t-shift", to_string(t * 2), "0" }; }',
        'void f() { run(std::format("-spirv -fvk-t-shift {} 0", t)); }',
        'void f() { a.add("-spirv");\n#ifdef SHIFT\n a.add("-fvk-t-shift 30 0");\n#endif\n}',
        'void f() { a.add("-spirv"); } void g() { a.add("-fvk-t-shift 30 0"); }',
        'void f() { for (int s = 0; s < 8; s++) a = { "-spirv", "-fvk-t-shift", "30", str(s) }; }',
        'void f() { for (int s = 0; s < 8; ++s) a = { "-spirv", "-fvk-t-shift", "30", s }; }',
        'void g() { int t = 3; } void f(int t) { a = { "-spirv", "-fvk-t-shift", t, "0" }; }',
        'struct S { int t = 0; void f() { a = { "-spirv", "-fvk-t-shift", t, "0" }; } };',
        'const int t = 0100; void f() { a = { "-spirv", "-fvk-t-shift", t, "0" }; }',
    ],
    ids=range(11),
)
def test_a_shift_that_may_be_otherwise_is_uncertain(built, code):
    project = built({"a.cpp": code})
    assert project.line(target=Target.VULKAN).endswith("-spirv")
    assert [flag.split()[0] for flag in project.uncertain()] == ["-fvk-t-shift"]


def test_a_flag_under_the_name_that_dxcapi_gives_it(built):
    project = built({"a.cpp": "void f() { a.push_back(DXC_ARG_PACK_MATRIX_ROW_MAJOR); }"})
    assert project.line().endswith("-Zpr")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("main.cpp", "#define GLFW_INCLUDE_VULKAN\n#include <GLFW/glfw3.h>"),
        ("main.cpp", "import vulkan_hpp;"),
        ("main.c", "#include <SDL3/SDL_vulkan.h>"),
        ("CMakeLists.txt", "target_link_libraries(game ${Vulkan_LIBRARIES})"),
    ],
)
def test_vulkan_without_its_own_header(built, name, text):
    assert built({name: text, "a.slang": SLANG}).targets("a.slang") == ["vulkan"]


def test_flags_in_comments_and_in_other_peoples_code_do_not_count(built):
    flags = 'a = { "-spirv" };'
    project = built({"a.cpp": f"// {flags}\n/* {flags} */", "third_party/b.cpp": VULKAN + flags})
    assert project.targets() == ["d3d12"]


@pytest.mark.parametrize(
    "files",
    [
        {"a.cpp": 'void f() { fail("-spirv is not supported with -fvk-use-dx-layout"); }'},
        {"a.cpp": 'void f() { if (word == "-spirv" || !strcmp(word, "-fvk-t-shift")) g(); }'},
        {"CompilerTest.cpp": 'a = { "-spirv" };', "unit-tests/a.cpp": 'a = { "-spirv" };'},
        {"libs/vk_mem_alloc.h": VULKAN},
    ],
    ids=["a message", "an option parser", "tests", "a library"],
)
def test_what_only_looks_like_a_back_end(built, files):
    assert built(files).targets() == ["d3d12"]


def test_the_file_that_is_about_shaders_outranks_other_host_code(built):
    own = 'a = { "-T", profile, "-E", entry, "-D", "API_D3D12=1" };'
    project = built({"src/Shader.cpp": own, "src/Blit.cpp": 'a = { "-HV", "2018" };'})
    assert project.line() == "dxc -T cs_6_6 -E main -DAPI_D3D12=1"


def test_a_script_to_one_side_counts_only_where_the_host_agrees(built):
    host = 'a = { "-spirv", "-fvk-t-shift", "9", "0" };'
    project = built({"src/Shader.cpp": host, "physics/build.sh": "dxc -spirv $file"})
    assert project.uncertain() == ["-fvk-t-shift 9 0"]


@pytest.mark.parametrize(("floats", "is_asked", "warns"), [(40, 0, 1), (40, 1, 0), (80, 1, 1)])
def test_a_host_may_ask_for_more_push_constants_than_every_device_has(
    built, floats, is_asked, warns
):
    shader = f"#version 450\nlayout(push_constant) uniform P {{ float f[{floats}]; }} p;\n"
    shader += "void main() { gl_Position = vec4(p.f[0]); }"
    host = "if (sizeof(P) <= limits.maxPushConstantsSize) use();" if is_asked else ""
    assert len(built({"a.vert": shader, "a.cpp": host}).warnings("a.vert")) == warns


@pytest.mark.parametrize(
    ("host", "warns"),
    [
        ("info.apiVersion = VK_API_VERSION_1_4;", 0),
        ("info.apiVersion = VK_MAKE_API_VERSION(0, 1, 4, 0);", 0),
        ("#define API_VERSION VK_API_VERSION_1_4", 0),
        ("info.setApiVersion(vk::ApiVersion14);", 0),
        ("builder.require_api_version(1, 4, 0);", 0),
        ("info.apiVersion = VK_API_VERSION_1_3; // apiVersion = VK_API_VERSION_1_4", 1),
        ("if (properties.apiVersion >= VK_API_VERSION_1_4) use();", 1),
        ("#define VK_API_VERSION_1_4 VK_MAKE_API_VERSION(0, 1, 4, 0)", 1),
    ],
)
@pytest.mark.parametrize("ninja", ["", "rule r\n command = glslc $in\nbuild a.spv: r a.vert\n"])
def test_a_host_that_requires_vulkan_1_4_has_256_bytes_of_push_constants(built, host, warns, ninja):
    shader = "#version 450\nlayout(push_constant) uniform P { float f[40]; } p;\n"
    shader += "void main() { gl_Position = vec4(p.f[0]); }"
    project = built({"a.vert": shader, "a.cpp": host, "build.ninja": ninja})
    assert len(project.warnings("a.vert")) == warns


def test_shader_models_are_compared_as_numbers(built):
    assert "cs_6_9" in built({"a.cpp": 'a = { "-spirv", "cs_6_10", "cs_6_9" };'}).line()
    assert "cs_6_10" in built({"a.cpp": 'a = { "-spirv", "cs_6_10" };'}).line()


@pytest.mark.parametrize(("crate", "count"), [("blade-graphics", 0), ("wgpu", 2)])
def test_blade_numbers_wgsl_itself(built, crate, count):
    shader = "var<uniform> at: vec4f;\n"
    shader += "@vertex fn vs(p: vec4f) -> @builtin(position) vec4f { return at; }"
    project = built({"a.wgsl": shader, "Cargo.toml": f'[dependencies]\n{crate} = "1"'})
    assert len(project.warnings("a.wgsl")) == count


@pytest.mark.parametrize(
    ("name", "target"),
    [
        ("GL01_a.frag", "opengl"),
        ("opengl/x/a.frag", "opengl"),
        ("gl/a_vk.frag", "vulkan"),
        ("glsl/a.frag", "vulkan"),
    ],
)
def test_a_name_chooses_between_the_hosts_two_apis_for_glsl(built, name, target):
    files = {name: "#version 460\nvoid main() {}", "a.cpp": f"{VULKAN}#include <glad/glad.h>"}
    assert built(files).targets(name) == [target]


def test_other_peoples_build_counts_for_their_shaders(built):
    project = built({"vendor/fx/build.sh": "slangc $f -target wgsl", "vendor/fx/a.slang": SLANG})
    assert project.targets("vendor/fx/a.slang") == ["webgpu"]


@pytest.mark.parametrize(
    ("files", "targets"),
    [
        ({"src/main.cpp": VULKAN}, ["vulkan"]),
        ({"src/vk/a.cpp": VULKAN, "src/dx/a.h": D3D12}, ["d3d12", "vulkan"]),
        ({"src/a.cpp": D3D12 + "#include <d3d11.h>"}, ["d3d12"]),
        ({"src/a.cpp": "#include <d3d11_1.h>"}, ["d3d11"]),
        ({"src/a.mm": "#import <Metal/Metal.h>"}, ["metal"]),
        ({"Cargo.toml": '[dependencies]\nash = "0.38"'}, ["vulkan"]),
        ({"A.cs": "using Silk.NET.Vulkan;"}, ["vulkan"]),
        ({"CMakeLists.txt": "target_link_libraries(game Vulkan::Vulkan)"}, ["vulkan"]),
        ({"a.cpp": VULKAN, "imgui_impl_dx12.cpp": D3D12, "b.cpp": "// " + D3D12}, ["vulkan"]),
        ({"shaders/main.cpp": VULKAN, "other/main.cpp": D3D12}, ["vulkan"]),
        ({"a.cpp": VULKAN, "bindlens.toml": 'version = 1\ntargets = ["metal"]'}, ["metal"]),
        ({"gen/a.cpp": VULKAN, ".gitignore": "gen/"}, ["d3d12"]),
    ],
)
def test_the_api_decides_the_targets(built, files, targets):
    assert built({"shaders/a.slang": SLANG, **files}).targets("shaders/a.slang") == targets


def test_hlsl_for_direct3d_must_be_shifted_somehow_on_vulkan(built):
    project = built({"src/a.cpp": VULKAN + D3D12})
    assert project.uncertain() == ["-fvk-*-shift"]
    assert project.warnings() == []


def test_the_macros_that_the_host_or_the_build_names(built):
    project = built(
        {
            "src/pass.cpp": """
            #include "Pass.h"
            void f() { defines.add("USE_FOG", "1"); log("Loading the pass"); }
            auto more = { L"LIGHTS=4", "-Dwide", "#define kRS_Copy 1" };
            """,
            "CMakeLists.txt": "add_shader(a.hlsl DEFINES SKINNED=1 -DALPHA)",
        }
    )
    macros = project.workspace._planner.host_macros(str(project.root / "shaders/a.hlsl"))
    lines = {name: origin.line + 1 for name, origin in macros.items()}
    assert lines == {"USE_FOG": 2, "LIGHTS": 3, "wide": 3, "kRS_Copy": 3, "SKINNED": 1, "ALPHA": 1}
