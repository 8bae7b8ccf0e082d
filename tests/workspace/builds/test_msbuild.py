"""Visual Studio projects."""

import pytest

from bindlens.invocation import Target
from bindlens.workspace import Settings
from bindlens.workspace.builds.msbuild_syntax import holds

DEBUG = "Condition=\"'$(Configuration)|$(Platform)'=='Debug|x64'\""
COMPUTE = "<ShaderType>Compute</ShaderType><ShaderModel>6.5</ShaderModel>"


def vcxproj(*body):
    names = ("Debug|x64", "Release|x64", "Release|ARM64")
    configurations = "".join(f'<ProjectConfiguration Include="{name}"/>' for name in names)
    return "\n".join(
        (
            '<Project xmlns="http://schemas.microsoft.com/developer/msbuild/2003">',
            f'<ItemGroup Label="ProjectConfigurations">{configurations}</ItemGroup>',
            r'<Import Project="$(VCTargetsPath)\Microsoft.Cpp.Default.props" />',
            *body,
            "</Project>",
        )
    )


def item(metadata=COMPUTE, include=r"Shaders\A.hlsl", kind="FxCompile"):
    return f'<ItemGroup><{kind} Include="{include}">{metadata}</{kind}></ItemGroup>'


def defaults(metadata, condition=""):
    return (
        f"<ItemDefinitionGroup {condition}><FxCompile>{metadata}</FxCompile></ItemDefinitionGroup>"
    )


def test_an_item_takes_defaults_from_property_sheets(built):
    sheet = f"""<Project><PropertyGroup><Lights>4</Lights></PropertyGroup>
        {defaults(COMPUTE + "<PreprocessorDefinitions>LIGHTS=$(lights)</PreprocessorDefinitions>")}
        {
        defaults(
            "<AdditionalIncludeDirectories>$(MSBuildThisFileDirectory)inc;$(ProjectDir)x y"
            "</AdditionalIncludeDirectories>"
        )
    }
        </Project>"""
    own = """
        <PreprocessorDefinitions>FOG;LIST=a%3Bb;%(PreprocessorDefinitions)</PreprocessorDefinitions>
        <AdditionalOptions>/Zpr -HV 2018 %(AdditionalOptions)</AdditionalOptions>"""
    project = built(
        {
            "Sheets/Common.props": sheet,
            # Definitions hold for every item, wherever they stand.
            "Game.vcxproj": vcxproj(item(own), r'<Import Project="sheets\common.props"/>'),
        }
    )
    flags = "-DFOG -DLIST=a;b -DLIGHTS=4 -ISheets/inc -Ix y /Zpr -HV 2018"
    assert project.line() == f"dxc -T cs_6_5 {flags}"
    assert not project.command().invocation.guessed
    origins = project.origins()
    assert (origins["-DFOG"], origins["/Zpr"]) == ("Game.vcxproj:5", "Game.vcxproj:6")
    assert (origins["-T cs_6_5"], origins["-DLIGHTS=4"]) == ("Common.props:2", "Common.props:2")


def test_configurations_that_differ_are_variants(built):
    debug = f"<PropertyGroup {DEBUG}><UseDebugLibraries>true</UseDebugLibraries></PropertyGroup>"
    project = built({"Game.vcxproj": vcxproj(debug, item())})
    lines = {command.variant: project.spelled(command) for command in project.checked()}
    assert lines == {"Debug": "dxc -T cs_6_5 -Od", "Release": "dxc -T cs_6_5"}


def test_options_that_move_nothing_make_no_variant(built):
    options = f"<AdditionalOptions {DEBUG}>-Zi -Qembed_debug</AdditionalOptions>"
    assert built({"Game.vcxproj": vcxproj(item(COMPUTE + options))}).command().variant == ""


def test_directory_build_props_shared_items_wildcards_and_updates(built):
    project = built(
        {
            "Directory.Build.props": f"<Project>{defaults(COMPUTE)}</Project>",
            "shaders/All.vcxitems": f"""<Project>{item("", "$(MSBuildThisFileDirectory)**/*.hlsl")}
                <ItemGroup><FxCompile Update="../shaders/a.hlsl" EntryPointName="%(Filename)"/>
                <FxCompile Remove="../shaders/b.hlsl"/></ItemGroup></Project>""",
            "shaders/b.hlsl": "[numthreads(1, 1, 1)] void main() {}",
            "app/Game.vcxproj": vcxproj(r'<Import Project="..\shaders\All.vcxitems"/>'),
        }
    )
    assert project.line() == "dxc -T cs_6_5 -E a"
    assert project.command("shaders/b.hlsl").source is None


def test_a_custom_build_step_may_run_dxc_several_times(built):
    run = 'dxc.exe -nologo -Tcs_6_0 -E"{0}" -Fo"$(OutDir)%(Filename)_{0}.cso" "%(FullPath)"'
    step = item(f"<Command>{run.format('one')}\n{run.format('two')}</Command>", kind="CustomBuild")
    commands = built({"Game.vcxproj": vcxproj(step)}).checked()
    assert [(one.entry, one.invocation.guessed) for one in commands] == [
        ("one", False),
        ("two", False),
    ]


@pytest.mark.parametrize(
    ("more", "metadata"),
    [
        ("", "<ShaderType>Compute</ShaderType>"),
        ("", COMPUTE + "<AdditionalIncludeDirectories>$(SDK)</AdditionalIncludeDirectories>"),
        ("", "<ShaderType>RootSignature</ShaderType><ShaderModel>6.0</ShaderModel>"),
        ('<Import Project="missing.props"/>', COMPUTE),
        (defaults("<A/>", "Condition=\"$([MSBuild]::VersionEquals('$(V)', 1))\""), COMPUTE),
    ],
    ids=[
        "fxc by default",
        "unknown property",
        "no stage",
        "missing import",
        "unknown condition",
    ],
)
def test_what_is_known_in_part_helps_a_guess(built, more, metadata):
    metadata += "<PreprocessorDefinitions>FOG</PreprocessorDefinitions>"
    invocation = built({"Game.vcxproj": vcxproj(more, item(metadata))}).command().invocation
    assert invocation.guessed
    assert invocation.defines == (("FOG", "1"),)


@pytest.mark.parametrize(
    "text",
    [
        vcxproj(item(COMPUTE + "<ExcludedFromBuild>true</ExcludedFromBuild>")),
        vcxproj(item())[:-20],
        '<!DOCTYPE a [<!ENTITY b "c">]>' + vcxproj(item()),
        vcxproj("<ImportGroup>" * 5000, "</ImportGroup>" * 5000, item()),
        "",
    ],
    ids=["excluded", "cut short", "entities", "deep", "empty"],
)
def test_passed_over(built, text):
    assert built({"Game.vcxproj": text}).command().origins == ()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_as_visual_studio_saves_it(built, encoding):
    text = vcxproj("<!-- é -->", item()).replace("\n", "\r\n").encode(encoding)
    assert built({"Game.vcxproj": text}).origins()["-T cs_6_5"] == "Game.vcxproj:5"


def test_settings_still_apply(built):
    toml = 'version = 1\ndefines = ["B"]\ninclude-paths = ["inc"]\ntargets = ["d3d12", "vulkan"]'
    project = built({"Game.vcxproj": vcxproj(item()), "bindlens.toml": toml})
    project.workspace.set_settings(Settings(defines=("A",)))
    assert project.line(target=Target.D3D12) == "dxc -T cs_6_5 -DA -DB -Iinc"
    assert project.line(target=Target.VULKAN) == "dxc -T cs_6_6 -E main -spirv -DA -DB -Iinc"


@pytest.mark.parametrize(
    ("condition", "verdict"),
    [
        ("'a' == 'A'", True),
        ("'a' != 'a' Or ('1' < '2' and !false)", True),
        ("Exists('there') And !Exists('gone')", True),
        ("HasTrailingSlash('a')", False),
        ("'$(A.StartsWith('x'))' == 'true'", None),
        ("'a' ==", None),
        ("maybe", None),
    ],
)
def test_conditions(condition, verdict):
    assert holds(condition, str, "there".__eq__) is verdict
