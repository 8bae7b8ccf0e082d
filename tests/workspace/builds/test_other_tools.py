"""ShaderMake and `shadertoolsconfig.json`."""

import json

from bindlens.invocation import Target

CONFIG = {"shaders/Shaders.cfg": '// all\na.hlsl -T cs --compilerOptionsSPIRV "-Zpr -Gis"'}


def shadermake(options):
    return {"CMakeLists.txt": f"add_custom_target(all COMMAND ShaderMake --binary {options})"}


def test_a_library_line(built):
    project = built({"shaders/Shaders.cfg": "a.hlsl -T lib -m 6_3"})
    assert project.line() == "dxc -T lib_6_3 -enable-16bit-types"


def test_the_shifts_and_the_platform_come_from_where_it_is_run(built):
    run = "-p SPIRV -c ${DIR}/Shaders.cfg --tRegShift 0 --vulkanMemoryLayout dx -D VK"
    project = built(CONFIG | shadermake(run))
    line = project.line()
    assert line.startswith("dxc -T cs_6_5 -E main -spirv -DVK -fvk-use-dx-layout ")
    assert all(flag in line for flag in ("-t-shift 0 7", "-b-shift 300 0", "-Zpr -Gis"))
    assert project.origins()["-T cs --compilerOptionsSPIRV -Zpr -Gis"] == "Shaders.cfg:2"
    assert project.warnings() == []


def test_options_for_one_platform_do_not_reach_the_other(built):
    project = built(CONFIG | shadermake('-p ${P} -c ${CONFIG} --noRegShifts -X "-HV 2018"'))
    assert project.line(target=Target.D3D12) == "dxc -T cs_6_5 -E main -HV 2018 -enable-16bit-types"
    assert "shift" not in project.line(target=Target.VULKAN)


def test_default_shifts_are_not_assumed_beside_unknown_options(built):
    project = built(CONFIG | shadermake("-p SPIRV -c Shaders.cfg ${VK_REGISTER_OFFSETS}"))
    assert "shift" not in project.line()
    assert "${VK_REGISTER_OFFSETS}" in project.uncertain()


def test_a_library_profile_of_another_tool(built):
    project = built({"shadertoolsconfig.json": '{"hlsl.targetProfile": "lib_6_3"}'})
    assert project.line() == "dxc -T lib_6_3"


def test_a_nearer_file_replaces_the_arguments_and_any_group_outranks_both(built):
    outer = {"hlsl.additionalArguments": ["-Zpr"], "hlsl.languageVersion": "2016"}
    outer["hlsl.fileGroups"] = [
        {"files": ["shaders/**/?.hlsl"], "hlsl.preprocessorDefinitions": {"A": 2}},
        {"files": ["*.hlsl"], "hlsl.languageVersion": "2018"},
        {"files": ["/*.hlsl", "other/*"], "hlsl.languageVersion": "2017"},
    ]
    inner = {"hlsl.additionalArguments": ["-Gis"], "hlsl.preprocessorDefinitions": {"A": 1}}
    project = built(
        {
            "shadertoolsconfig.json": json.dumps(outer, indent=1),
            "shaders/shadertoolsconfig.json": json.dumps(inner),
        }
    )
    assert project.line() == "dxc -T cs_6_6 -E main -DA=2 -HV 2018 -Gis"
    assert project.origins()["-HV 2018"] == "shadertoolsconfig.json:19"
