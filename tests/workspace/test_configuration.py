import json
from importlib.resources import files as package_files
from pathlib import Path
from tomllib import loads

import pytest
from jsonschema import Draft202012Validator

from bindlens.invocation import CommandError
from bindlens.workspace.configuration.shell import split_command
from bindlens.workspace.configuration.templates import variants

SHADER = """//- shaders/lit.hlsl
Texture2D maps[COUNT];
Texture2D last;
float4 paint() : SV_Target { return maps[0].Load(0) + last.Load(0); }
"""
LIT = "shaders/lit.hlsl"
SCHEMA = json.loads(
    (package_files("bindlens.workspace.configuration") / "bindlens.schema.json").read_text()
)


def toml(*lines):
    return "\n".join(("//- bindlens.toml", "version = 1", *lines, ""))


def shaders(*commands, files="*.hlsl"):
    return f"[[shaders]]\nfiles = [{files!r}]\ncommands = {list(commands)}"


def test_patterns_map_files_to_command_lines(project):
    files = project(
        toml(
            shaders("dxc -T vs_6_0"),
            shaders(
                "dxc -T ps_6_0 -E paint -D COUNT=3",
                "slangc -target metal -D COUNT=2",
                files="shaders/",
            ),
        )
        + SHADER
    )
    assert files.targets(LIT) == ["d3d12", "metal"]
    assert files.slots(LIT)["last"] == "t3"
    assert not files.invocation(LIT).guessed
    assert files.name(files.report(LIT).commands[0].source) == "bindlens.toml"


def test_a_command_line_may_leave_the_entry_point_open(project):
    files = project(toml(shaders("dxc -spirv -D COUNT=3")) + SHADER)
    assert files.invocation(LIT).arguments[-4:] == ("-T", "ps_6_6", "-E", "paint")
    assert files.targets(LIT) == ["vulkan"]


def test_a_broad_pattern_does_not_make_shaders_of_headers(project):
    files = project(
        toml(shaders("slangc -target spirv", files="**"))
        + '//- a.slang\nTexture2D first;\n#include "b.slangh"\n//- b.slangh\nTexture2D second;'
    )
    assert files.slots("b.slangh")["second"] == "binding1"


def test_variants(project):
    files = project(toml(shaders("dxc -T ps_6_0 -E paint -D COUNT={1,2} -DFOG={0,1}")) + SHADER)
    names = [view.command.variant for view in files.report(LIT).views]
    assert names == ["COUNT=1 FOG=0", "COUNT=1 FOG=1", "COUNT=2 FOG=0", "COUNT=2 FOG=1"]
    assert [one.rule for one in files.findings(LIT)] == ["unstable-binding"]


def test_an_empty_alternative_leaves_the_flag_out():
    assert list(variants(["dxc", "{,-Zpr}"])) == [("(none)", ("dxc",)), ("-Zpr", ("dxc", "-Zpr"))]


def test_a_billion_variants_are_refused(project):
    flags = " ".join(f"-D F{number}={{0,1}}" for number in range(30))
    files = project(toml(shaders(f"dxc {flags}")) + SHADER)
    files.report(LIT)
    assert files.mistakes() == [
        ("bindlens.toml", 4, "this command line has more than 1024 variants, so it is not used")
    ]


def test_command_lines_keep_their_backslashes():
    line = r'C:\SDK\dxc.exe -I "C:\My Shaders\inc" -D NAME=\"x\" a\b.hlsl'
    words = [r"C:\SDK\dxc.exe", "-I", r"C:\My Shaders\inc", "-D", 'NAME="x"', r"a\b.hlsl"]
    assert split_command(line) == words
    with pytest.raises(CommandError, match="never closed"):
        split_command('dxc "a')


DESCRIPTOR = '[[pipeline-layout.descriptors]]\nbinding = 0\ntype = "sampler"'
MISTAKES = [
    ("defines = [", 2, "not TOML"),
    ('include-paths = ["C:\\Shaders"]', 2, "write paths with `/`"),
    ("defines =\u00a0[]", 2, "no-break space"),
    ("# exclud = 1\nexclud = []", 3, "did you mean `exclude`?"),
    ('defines = "A"', 2, "`defines` must be a list"),
    ("defines = [1]", 2, "each item of `defines` must be a string"),
    ('targets = [\n"vulkan",\n"glide"]', 4, "`glide` is no target"),
    ("[shaders]", 2, "write `[[shaders]]`"),
    (f'{shaders("dxc")}\n[[shaders]]\nfile = ["a"]', 6, "did you mean `files`?"),
    ('[[shaders]]\nfiles = []\ncommands = ["dxc"]', 3, "`files` may not be empty"),
    ('pipelines = [{stages = ["a"]},\n{stages = 1}]', 3, "`stages` must be a list"),
    ("[variants.fog]\noff = []\non = 1", 4, "`on` must be a list or a table"),
    ("[variants.fog]\non.flags.dcx = ''", 3, "did you mean `dxc`?"),
    ("[variants.fog]", 2, "`fog` may not be empty"),
    ('[[pipeline-layout.descriptors]]\nbinding = 0\ntype = "sampled-image"', 4, "`sampled_image`?"),
    ("[pipeline-layout]\npush-constants = [\n{offset = 4}]", 4, "`bytes` is needed"),
    (f"{DESCRIPTOR}\ncount = 0", 5, 'a whole number of at least 1 or "unbounded"'),
    (f'{DESCRIPTOR}\nstages = ["pixel"]', 5, "`pixel` is no stage"),
    ("[device]\nsamplers = 0", 3, "at least 1"),
    ("[device]\nsamplers = true", 3, "a whole number"),
    ('[rules]\nbinding-overlap = "loud"', 3, "`loud` is no severity"),
]
BEYOND_THE_SCHEMA = [
    ("[pipeline-layout]\nroot-signature = '''CBV(b0),\nSRV(t0),\nCBV( b0)'''", 5, "same register"),
    (shaders("dxc @gone.rsp") + "\n" + shaders("dxc"), 4, "`gone.rsp` was not found"),
    ('[[shaders]]\nfiles = ["*.hlsl"]\nflags.dxc = "@a.rsp"', 4, "not in `flags`"),
    (f"{DESCRIPTOR}\n{DESCRIPTOR}", 5, "set 0, binding 0 is declared twice"),
    ("[pipeline-layout]\nroot-signature = '''\nCBV(b0),\n  SVR(t0)'''", 5, "expected"),
    (f'{shaders("dxc")}\n[[shaders]]\nfiles = ["a"]', 5, "`commands` is needed"),
    ('[[shaders]]\nfiles = ["*.hlsl"]\nvariants = ["fog"]\n[variants.fogs]\na = []', 4, "`fogs`?"),
    ('[[shaders]]\nfiles = ["*.hlsl"]\nflags.dxc = "-fvk-t-shift 1"', 4, "needs 2 values"),
    (shaders("dxc -spirv -fvk-t-shift {1,x} 0"), 4, "`x` is not"),
    (
        '[[shaders]]\nfiles = ["*"]\ncommands = [\n"dxc",\n"cgc /T ps_5_0"]',
        6,
        "`cgc` is not slangc",
    ),
    (shaders(""), 4, "is empty"),
    (shaders("dxc", files="../a.hlsl"), 3, "cannot reach above"),
    ('[rules]\nbinding-overlaps = "off"', 3, "did you mean `binding-overlap`?"),
    ('[[pipelines]]\nstages = ["gone.hlsl:main"]', 3, "was not found"),
]


@pytest.mark.parametrize(("text", "line", "message"), MISTAKES + BEYOND_THE_SCHEMA)
def test_a_mistake_is_reported_at_its_line(project, text, line, message):
    files = project(toml(text) + SHADER)
    assert files.report(LIT).views
    ((_, said_line, said),) = files.mistakes()
    assert said_line == line
    assert message in said


@pytest.mark.parametrize("text", ['"clé" = 1', 'targets = ["vulkán"]'])
def test_a_key_or_a_choice_that_is_not_utf8_is_reported_at_its_line(project, tmp_path, text):
    files = project(toml() + SHADER)
    (tmp_path / "bindlens.toml").write_text(f"version = 1\n{text}\n", "latin-1")
    assert files.report(LIT).views
    ((_, line, said),) = files.mistakes()
    assert (line, "not UTF-8" in said) == (2, True)


@pytest.mark.parametrize("text", [text for text, _, _ in MISTAKES[3:]])
def test_the_schema_refuses_what_the_reader_does(text):
    assert not Draft202012Validator(SCHEMA).is_valid(loads(f"version = 1\n{text}"))


@pytest.mark.parametrize("number", [1, 2])
def test_the_manuals_examples_satisfy_both(project, number):
    manual = Path(__file__).parents[2] / "docs/configuration.md"
    example = manual.read_text("utf-8").split("```toml\n")[number].partition("```")[0]
    Draft202012Validator(SCHEMA).validate(loads(example))
    files = project(f"//- bindlens.toml\n{example}\n{SHADER}")
    files.write("//- shaders/mesh.hlsl\n//- shaders/post/blurCS.hlsl\n//- shaders/old/a.hlsl\n")
    assert files.report(LIT).views
    assert files.mistakes() == []


@pytest.mark.parametrize(
    ("text", "message"), [("", "`version = 1`"), ("version = 2\nnew = 1", "not 2")]
)
def test_the_format_has_a_version(project, text, message):
    files = project(f"//- bindlens.toml\n{text}\n{SHADER}")
    files.report(LIT)
    assert message in files.mistakes()[0][2]


def test_the_last_good_configuration_stays_in_force(project):
    files = project(toml('defines = ["COUNT=2"]') + SHADER)
    files.open(LIT)
    assert files.slots(LIT)["last"] == "t2"

    files.write(toml('defines = ["COUNT=5"'))
    assert files.workspace.poll() == [files.path(LIT)]
    assert (files.slots(LIT)["last"], len(files.mistakes())) == ("t2", 1)

    files.open("bindlens.toml", 'version = 1\ndefines = ["COUNT=5"]')
    assert (files.slots(LIT)["last"], files.mistakes()) == ("t5", [])


@pytest.mark.parametrize(
    "configuration",
    [
        toml('defines = ["COUNT=4"]'),
        '//- slangdconfig.json\n{"slang.predefinedMacros": ["COUNT=4"]}',
        '//- shadertoolsconfig.json\n{ // why\n"hlsl.preprocessorDefinitions": {"COUNT": 4},}',
        "//- shaders/shaders.cfg\nlit.hlsl -T ps -E paint -D COUNT=4 // why",
        "//- compile_commands.json\n"
        '[{"directory": "shaders", "command": "dxc -Tps_6_0 -Epaint -DCOUNT=4 lit.hlsl"}]',
        '//- build/compile_commands.json\n[{"directory": "..", "arguments": '
        '["slangc", "-target", "hlsl", "-DCOUNT=4", "shaders/lit.hlsl"]}]',
    ],
)
def test_a_file_that_appears_on_disk_takes_effect(project, configuration):
    files = project(SHADER)
    files.open(LIT)
    assert "?" in files.slots(LIT)["last"]
    files.write(configuration)
    assert files.workspace.poll() == [files.path(LIT)]
    assert files.slots(LIT)["last"] == "t4"
    assert files.workspace.poll() == []


def test_shader_tools_files_merge_upward_until_the_root(project):
    files = project("""
        //- shadertoolsconfig.json
        {"hlsl.preprocessorDefinitions": {"ABOVE": 1}}
        //- a/shadertoolsconfig.json
        {"root": true, "hlsl.preprocessorDefinitions": {"N": 1, "M": 2},
         "hlsl.virtualDirectoryMappings": {"/Engine": "engine"}}
        //- a/b/shadertoolsconfig.json
        {"hlsl.preprocessorDefinitions": {"N": 5}, "hlsl.entryPoint": "go",
         "hlsl.targetProfile": "cs_6_2", "hlsl.additionalArguments": ["-spirv"]}
        //- a/engine/out.ush
        [[vk::binding(N + M)]] RWBuffer<uint> result;
        //- a/b/fill.hlsl
        #include "/Engine/out.ush"
        #ifndef ABOVE
        [numthreads(1, 1, 1)] void go() { result[0] = 1; }
        #endif
    """)
    assert files.slots("a/b/fill.hlsl") == {"result": "binding7"}
    assert "cs_6_2" in files.invocation("a/b/fill.hlsl").arguments


def test_shadermake_lines_give_entries_and_variants(project):
    files = project(
        "//- shaders.cfg\n#if 0\nshaders/lit.hlsl -T vs\n#else\n"
        "shaders/lit.hlsl -T ps -E paint -O3 -o out -D COUNT={1,2}\n#endif\n"
        f"//- setup.cfg\n[metadata]\nname = it's not ours\n{SHADER}"
    )
    views = files.report(LIT).views
    assert [(v.command.entry, v.command.variant) for v in views] == [
        ("paint", "COUNT=1"),
        ("paint", "COUNT=2"),
    ]
    assert files.mistakes() == []


def test_a_database_names_its_variants_and_survives_a_bad_entry(project):
    files = project(f"""//- compile_commands.json
[{{"directory": ".", "command": "clang++ -c 'dxc.cpp"}},
 {{"directory": ".", "command": "dxc -T"}},
 {{"directory": ".", "command": "dxc -T ps_6_0 -E paint -D A -D COUNT=1 shaders/lit.hlsl"}},
 {{"directory": ".", "command": "dxc -T ps_6_0 -E paint -D A -D COUNT=2 shaders/lit.hlsl"}}]
{SHADER}""")
    assert [view.label for view in files.report(LIT).views] == [
        "Direct3D 12, COUNT=1",
        "Direct3D 12, COUNT=2",
    ]
    assert files.mistakes() == [("compile_commands.json", 2, "`-T` needs a value")]


@pytest.mark.parametrize(
    ("name", "text", "line"),
    [
        ("compile_commands.json", '[\n{"command": "dxc", oops}]', 2),
        ("slangdconfig.json", '{\n"slang.predefinedMacros": "A"}', 2),
        ("shadertoolsconfig.json", "{\n\n oops oops}", 3),
        ("shadertoolsconfig.json", "[" * 5000, 1),
    ],
)
def test_mistakes_in_other_tools_files(project, name, text, line):
    files = project(f"//- {name}\n{text}\n{SHADER}")
    assert files.report(LIT).views
    assert [mistake[:2] for mistake in files.mistakes()] == [(name, line)]


def test_a_declared_pipeline_is_checked_for_each_target(project):
    files = project(
        toml(
            shaders("dxc", "dxc -spirv"),
            '[[pipelines]]\nstages = ["mesh.hlsl:place", "paint.hlsl"]',
        )
        + """//- mesh.hlsl
struct Sent { float4 at : SV_Position; float3 n : NORMAL; float2 uv : UV; };
Sent place() { return (Sent)0; }
float4 depthOnly() : SV_Position { return 0; }
//- paint.hlsl
float4 main(float3 n : NORMAL) : SV_Target { return n.xyzz; }
"""
    )
    (finding,) = files.findings("paint.hlsl")
    assert (finding.rule, finding.holds_for) == ("varying-mismatch", ("Direct3D 12",))


def test_the_device_sets_the_limits(project):
    shader = (
        "//- a.slang\nstruct Big { float4 a[10]; };\n[[vk::push_constant]] ConstantBuffer<Big> big;"
    )
    files = project(shader)
    assert files.findings("a.slang", "limit-exceeded")
    files.write(toml("[device]", "push-constant-bytes = 256"))
    files.workspace.poll()
    assert not files.findings("a.slang", "limit-exceeded")


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        (r"dxc\u00a0-T ps_6_0 a.hlsl", "no-break space"),
        (r"dxc -T ps_6_0 -D A\u00a0-D B a.hlsl", "no-break space"),
        ("cgc /T ps_5_0 a.hlsl", "`cgc` is not"),
        (r"dxc -T ps_6_0 -I 'my\u00a0headers' a.hlsl", None),
    ],
)
def test_an_entry_for_a_shader_is_never_dropped_in_silence(project, command, cause):
    entry = f'{{"directory": ".", "file": "a.hlsl", "command": "{command}"}}'
    files = project(f"//- compile_commands.json\n[{entry}]\n//- a.hlsl\nTexture2D t;")
    assert files.invocation("a.hlsl").guessed == bool(cause)
    assert [cause in message for *_, message in files.mistakes()] == [True] * bool(cause)
