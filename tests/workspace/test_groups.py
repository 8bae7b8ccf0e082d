"""Groups of bindlens.toml that add to what was found, and the slips that spoil nothing else."""

import os

import pytest

from bindlens.workspace import Settings

LIT = "shaders/lit.hlsl"
SHADER = """
//- shaders/lit.hlsl
Texture2D maps[COUNT];
Texture2D last;
float4 main() : SV_Target { return maps[0].Load(0) + last.Load(0); }
"""
# Each gives COUNT=2 to the shader, in a file of its own or at the top of bindlens.toml.
SOURCES = {
    "guess": ('defines = ["COUNT=2"]', ""),
    "group": ('[[shaders]]\nfiles = ["*.hlsl"]\ncommands = ["dxc -T ps_6_0 -D COUNT=2"]', ""),
    "database": (
        "",
        "//- compile_commands.json\n"
        '[{"directory": "shaders", "command": "dxc /T ps_6_0 /DCOUNT=2 lit.hlsl"}]',
    ),
    "ShaderMake": ("", "//- shaders/shaders.cfg\nlit.hlsl -T ps -D COUNT=2"),
}


@pytest.fixture(params=SOURCES)
def with_group(request, project):
    """A project whose command line comes from each source in turn, and a group that adds to it."""
    top, other_file = SOURCES[request.param]
    return lambda group, more="": project(
        f'//- bindlens.toml\nversion = 1\n{top}\n[[shaders]]\nfiles = ["shaders/"]\n{group}\n'
        f"{other_file}{SHADER}{more}"
    )


def configured(project, text, sources=SHADER):
    return project(f"//- bindlens.toml\nversion = 1\n{text}\n{sources}")


def variants(files):
    commands = files.report(LIT).commands
    return {one.variant: dict(one.invocation.defines) for one in commands if one.checked}


def test_a_group_adds_flags_to_what_was_found(with_group):
    files = with_group('flags.dxc = "-spirv -fvk-bind-globals 7 1"\nflags.slangc = "-D COUNT=9"')
    assert files.targets(LIT) == ["vulkan"]
    assert files.invocation(LIT).defines == (("COUNT", "2"),)
    assert "-fvk-bind-globals" in files.invocation(LIT).arguments
    assert files.mistakes() == []


def test_an_added_define_replaces_an_earlier_one(with_group):
    files = with_group('defines = ["COUNT=5"]')
    assert files.slots(LIT)["last"] == "t5"
    assert files.invocation(LIT).defines == (("COUNT", "5"),)


@pytest.mark.parametrize("group", ['include-paths = ["inc"]', 'flags.dxc = "-I inc"'])
def test_added_folders_count_from_the_configuration(with_group, group):
    assert (files := with_group(group)).invocation(LIT).include_paths == (files.path("inc"),)


def test_a_virtual_folder_serves_every_shader(with_group):
    files = with_group(
        'defines = ["A"]\n[virtual-folders]\n"/Engine" = "engine/gpu"',
        "//- engine/gpu/first.hlsli\nTexture2D first : register(t9);",
    )
    files.open(
        LIT, '#include "/Engine/first.hlsli"\nfloat4 main() : SV_Target { return first[0]; }'
    )
    assert files.slots(LIT) == {"first": "t9"}


def test_the_command_lines_own_defines_and_folders_win(with_group):
    files = with_group('defines = ["COUNT={3,4}"]')
    files.workspace.set_settings(Settings(("COUNT=7",), (files.path("inc"),), overrides=True))
    assert variants(files) == {"": {"COUNT": "7"}}
    assert files.invocation(LIT).include_paths == (files.path("inc"),)


def test_the_editors_settings_stay_out_of_a_command_line(project):
    files = configured(project, SOURCES["group"][0])
    files.workspace.set_settings(Settings(("COUNT=7", "OTHER")))
    assert variants(files) == {"": {"COUNT": "2"}}


def test_a_set_of_variants_is_correlated_and_counts_once(with_group):
    files = with_group("""variants = ["quality"]
[[shaders]]
files = ["lit.*"]
variants = ["quality"]
[variants.quality]
low = ["HALF=0"]
high = { defines = ["HALF=1", "COUNT={8,16}"], flags.dxc = "-Zpr" }""")
    assert variants(files) == {
        "quality=low": {"HALF": "0", "COUNT": "2"},
        "quality=high COUNT=8": {"HALF": "1", "COUNT": "8"},
        "quality=high COUNT=16": {"HALF": "1", "COUNT": "16"},
    }
    for view in files.report(LIT).views:
        has_flag = "-Zpr" in view.command.invocation.arguments
        assert has_flag == ("high" in view.command.variant)


def test_sets_multiply_up_to_the_limit(project):
    def sets(count):
        names = [f"s{n}" for n in range(count)]
        tables = "".join(f'[variants.{n}]\noff = []\non = ["{n}"]\n' for n in names)
        return configured(project, f'[[shaders]]\nfiles = ["*.hlsl"]\nvariants = {names}\n{tables}')

    assert len(variants(sets(3))) == 8
    (finding,) = sets(40).findings(LIT)
    assert "more than 1024 variants" in finding.message


def test_a_group_chooses_the_targets_of_guessed_shaders(project):
    files = configured(project, '[[shaders]]\nfiles = ["*.hlsl"]\ntargets = ["vulkan"]')
    assert files.targets(LIT) == ["vulkan"]
    assert files.invocation(LIT).guessed


CLASH = """
//- vendor/a.hlsli
Texture2D a : register(t0);
Texture2D b : register(t0);
//- shaders/lit.hlsl
#include "../vendor/a.hlsli"
Texture2D c : register(t1);
Texture2D d : register(t1);
float4 main() : SV_Target { return a.Load(0) + b.Load(0) + c.Load(0) + d.Load(0); }
"""


@pytest.mark.parametrize(
    ("group", "in_header"),
    [
        ('rules.binding-overlap = "hint"', ["hint"]),
        ('[shaders.rules]\nbinding-overlap = "off"', []),
        ("exclude = true", []),
        ('exclude = true\n[[shaders]]\nfiles = ["a.*"]\nexclude = false', ["error"]),
    ],
)
def test_rules_follow_the_file_that_a_finding_is_in(project, group, in_header):
    text = f'rules.binding-overlap = "error"\n[[shaders]]\nfiles = ["vendor/"]\n{group}'
    found = configured(project, text, CLASH).findings(LIT, "binding-overlap")
    by_file = [(os.path.basename(one.location.path), one.severity) for one in found]
    assert sorted(by_file) == [*(("a.hlsli", level) for level in in_header), ("lit.hlsl", "error")]


def test_an_excluded_file_is_not_searched_for_but_still_has_its_slots(project):
    files = configured(project, '[[shaders]]\nfiles = ["lit.*"]\nexclude = true', CLASH)
    assert list(map(files.name, files.workspace.shaders_in(str(files.root)))) == ["vendor/a.hlsli"]
    assert files.path(LIT) not in files.report(LIT).findings
    assert files.slots(LIT)["d"] == "t1"


def test_a_command_that_cannot_be_read_costs_only_itself(project):
    text = '[[shaders]]\nfiles = ["*.hlsl"]\ncommands = [\n"dxc -spirv",\n"dxc \\"-I\\"",\n]'
    files = configured(project, text)
    assert files.targets(LIT) == ["vulkan"]
    assert files.mistakes() == [("bindlens.toml", 6, "`-I` needs a value, so it is not used")]
    assert not files.workspace.configuration_report().complete


def test_a_group_whose_commands_cannot_be_read_does_not_fall_to_an_earlier_one(project):
    text = f'{SOURCES["group"][0]}\n[[shaders]]\nfiles = ["lit.*"]\ncommands = ["dxc -T"]'
    assert configured(project, text).invocation(LIT).guessed


def test_every_mistake_in_the_format_is_reported(project):
    files = configured(project, 'defines = 1\ntargets = ["vulcan"]\n[device]\nsampler = 1')
    files.report(LIT)
    assert [line for _, line, _ in files.mistakes()] == [2, 3, 5]


def test_a_pattern_that_matches_nothing_is_told_until_it_does(project):
    text = '[[shaders]]\ndefines = ["A"]\nfiles = [\n"./shaders/*.hlsl", "!x",\n"post/**/*.hlsl"]'
    files = configured(project, text)
    files.open(LIT)
    files.report(LIT)
    told = [("bindlens.toml", 6, "`post/**/*.hlsl` matches no file")]
    assert files.mistakes() == told
    ((finding,),) = files.workspace.configuration_report().findings.values()
    assert finding.severity == "info"

    files.write("//- post/deep/blur.hlsl\n")
    files.workspace.poll()
    assert files.mistakes() == []

    (files.root / "post/deep/blur.hlsl").unlink()
    files.workspace.poll()
    assert files.mistakes() == told


@pytest.mark.parametrize(
    ("written", "line", "severity", "message"),
    [
        ('commands = ["dxc",\n"dxc /Zrp"]', 5, "warning", "`/Zrp`; did you mean `-Zpr`?"),
        ('commands = ["dxc {-Zpr,-sprv}"]', 4, "warning", "did you mean `-spirv`?"),
        ('commands = ["""dxc \\\n-spirv \\\n-fvk-t-shfit 9 0"""]', 6, "warning", "`-fvk-t-shift`?"),
        ('flags.glslang = "--target-evn vulkan1.2"', 4, "warning", "`--target-env`?"),
        ('commands = ["dxc -fvk-t-shift 9 0"]', 4, "info", "nothing without `-spirv`"),
        ('commands = ["slangc -target hlsl -fvk-t-shift 9 0"]', 4, "info", "`-target spirv`"),
    ],
)
def test_a_slip_is_marked_on_its_line_and_stops_nothing(project, written, line, severity, message):
    files = configured(project, f'[[shaders]]\nfiles = ["*.hlsl"]\n{written}')
    assert files.report(LIT).views
    ((_, said_line, said),) = files.mistakes()
    assert said_line == line and message in said
    report = files.workspace.configuration_report()
    assert report.complete
    assert [finding.severity for (finding,) in report.findings.values()] == [severity]


@pytest.mark.parametrize(
    "written", ['commands = ["dxc {,-spirv} -fvk-t-shift 9 0"]', 'flags.dxc = "-fvk-t-shift 9 0"']
)
def test_a_shift_that_some_command_may_use_is_no_slip(project, written):
    files = configured(project, f'[[shaders]]\nfiles = ["*.hlsl"]\n{written}')
    files.report(LIT)
    assert files.mistakes() == []


@pytest.mark.parametrize(
    ("own", "gaps"),
    [
        ('defines = ["A"]', 2),
        ('pipeline-layout.root-signature = "DescriptorTable(SRV(t0, numDescriptors = 2))"', 1),
        ("pipeline-layout = {}", 0),
    ],
)
def test_a_group_may_have_its_own_pipeline_layout(project, own, gaps):
    top = 'defines = ["COUNT=2"]\npipeline-layout.root-signature = "CBV(b0)"'
    files = configured(project, f'{top}\n[[shaders]]\nfiles = ["lit.*"]\n{own}')
    assert len(files.findings(LIT, "pipeline-layout-gap")) == gaps
