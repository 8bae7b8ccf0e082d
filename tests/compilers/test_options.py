import os

import pytest

from bindlens.compilers import known_flags, parse_command
from bindlens.compilers.options import INPUT, UNKNOWN, Option, Scanner, absolute
from bindlens.invocation import CommandError
from fixture import layout, locations, offsets, slots

OPTIONS = [
    Option("-D", 1, joined=True),
    Option("-T -profile", 1, joined=True),
    Option("-env", 1, equals=True),
    Option("-shift", 2),
    Option("-fast", dash_only=True),
    Option("-I", 1, joined=True),
    Option("-W* -std=*"),
    Option(
        "--sets", lambda rest: next((n for n, w in enumerate(rest) if not w.isdigit()), len(rest))
    ),
]
SCANNER = Scanner(OPTIONS, [Option("-o -Fo", 1, joined=True), Option("-Dump")], slash=True)


def scan(line, scanner=SCANNER):
    return [(given.name, *given.values) for given in scanner.scan(line.split())]


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("-D A -DB=1", [("-D", "A"), ("-D", "B=1")]),
        ("-profile ps -Tvs", [("-T", "ps"), ("-T", "vs")]),
        ("-env=a=b -env c", [("-env", "a=b"), ("-env", "c")]),
        ("-shift 1 all a.hlsl", [("-shift", "1", "all"), (INPUT, "a.hlsl")]),
        ("--sets 1 2 3 a -fast", [("--sets", "1", "2", "3"), (INPUT, "a"), ("-fast",)]),
        ("-o out.bin -unheard-of -Dump a", [(UNKNOWN, "-unheard-of"), (INPUT, "a")]),
        ("-Wall -std=2 -W", [("-W", "all"), ("-W", "2"), ("-W", "")]),
        ("/T ps /DA=b/c.h /Foa.cso", [("-T", "ps"), ("-D", "A=b/c.h")]),
        ("/Zq /fast --T", [(UNKNOWN, "/Zq"), (UNKNOWN, "/fast"), (UNKNOWN, "--T")]),
        ("/Ilib/v1.2 /Foout/a.h a", [("-I", "lib/v1.2"), (INPUT, "a")]),
        ("/ci/label=linux/a.hlsl", [(INPUT, "/ci/label=linux/a.hlsl")]),
    ],
)
def test_spellings(line, expected):
    assert scan(line) == expected


@pytest.mark.parametrize(
    "path", ["/Textures/a.hlsl", "/Data.hlsl", "/Data/label=linux/a.hlsl", "/Fonts/a.hlsl"]
)
def test_a_path_that_reads_as_an_option_is_the_input_if_there_is_no_other(path):
    assert scan(f"/DA=a.b {path} /Foout/a.h") == [("-D", "A=a.b"), (INPUT, path)]


def test_words_after_an_unknown_option_are_inputs_only_if_there_is_no_other():
    assert scan("a -shfit 1 0") == [(INPUT, "a"), (UNKNOWN, "-shfit")]
    assert scan("-fats a") == [(UNKNOWN, "-fats"), (INPUT, "a")]


def test_a_slash_is_a_path_unless_asked_for():
    assert scan("/T", Scanner(OPTIONS)) == [(INPUT, "/T")]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("a -D", "`-D` needs a value"),
        ("-shift 1", "needs 2 values"),
        ("@all.rsp", "response file"),
        ("-", "standard input"),
    ],
)
def test_errors_name_the_argument(line, message):
    with pytest.raises(CommandError, match=message):
        scan(line)


def test_values_are_converted():
    shift, bare, empty = SCANNER.scan(["-shift", "12", "x", "-DA", "-DB="])
    assert (shift.number(), shift.text) == (12, "-shift 12 x")
    assert (bare.define(), empty.define()) == (("A", "1"), ("B", ""))
    with pytest.raises(CommandError, match="`x` is not a whole number"):
        shift.number(1)


def test_paths_may_be_written_for_windows(tmp_path):
    assert absolute("a\\..\\b\\c.hlsl", str(tmp_path)) == os.path.join(tmp_path, "b", "c.hlsl")
    assert absolute("untitled:Untitled-1", str(tmp_path)) == "untitled:Untitled-1"


def test_a_nul_character_is_refused_before_it_reaches_the_file_system():
    with pytest.raises(CommandError, match="NUL"):
        parse_command(["dxc", "main.hl\0"], os.getcwd())


@pytest.mark.parametrize(
    ("line", "unknown", "known"),
    [
        ("dxc a.hlsl -spirv -fvk-t-shfit 1 0", "-fvk-t-shfit", "-fvk-t-shift"),
        ("dxc a.hlsl -include b.h", "-include", "-fspv-target-env"),
        ("dxc /spirv a.hlsl", "/spirv", "-spirv"),
        ("slangc a.slang -target spirv -Xdcx -O3", "-Xdcx", "-Xdxc"),
        ("glslang -V a.frag -fauto-bind-uniforms", "-fauto-bind-uniforms", "--auto-map-bindings"),
        ("glslc a.frag --amb", "--amb", "-fauto-bind-uniforms"),
    ],
)
def test_flags_that_the_compiler_lacks(line, unknown, known):
    invocation = parse_command(line.split(), os.getcwd())
    assert invocation.unknown_flags == (unknown,)
    assert [os.path.basename(file)[:2] for file in invocation.files] == ["a."]
    assert known in known_flags(invocation)
    assert unknown not in known_flags(invocation)


@pytest.mark.parametrize(
    ("line", "idle"),
    [
        ("dxc a.hlsl -fvk-t-shift 1 0 -fvk-invert-y", ("-fvk-t-shift 1 0",)),
        ("dxc a.hlsl -fvk-t-shift 1 0 -spirv", ()),
        ("slangc a.slang -fvk-bind-globals 1 0 -target dxil", ("-fvk-bind-globals 1 0",)),
        ("slangc a.slang -fvk-bind-globals 1 0 -target dxil -target spirv", ()),
    ],
)
def test_vulkan_flags_without_vulkan(line, idle):
    assert parse_command(line.split(), os.getcwd()).idle_flags == idle


HLSL = """
    Texture2D written : register(t4);
    Texture2D automatic;
    cbuffer Frame : register(b0) { float4 tint; };
    [shader("pixel")]
    float4 main(float4 uv : UV) : SV_Target { return written.Load(0) + automatic.Load(0) + tint; }
"""
GLSL = """
    #version 450
    layout(binding = 4) uniform sampler2D written;
    uniform sampler2D automatic;
    layout(binding = 1) uniform Frame { vec4 tint; };
    in vec2 uv;
    layout(location = 0) out vec4 color;
    void main() { color = texture(written, uv) + texture(automatic, uv) + tint; }
"""


@pytest.mark.parametrize(
    ("header", "in_doubt"),
    [
        ("a.hlsl: dxc -T ps_6_0 -import-binding-table t.csv", "layout automatic"),
        ("a.hlsl: dxc -T ps_6_0 -fcgl", "layout automatic"),
        ("a.hlsl: dxc -T ps_6_0 -fcgl -spirv", ""),
        ("a.hlsl: dxc -T ps_6_0 -Oconfig=--compact-ids -spirv", "layout written automatic"),
        ("a.hlsl: dxc -T ps_6_0 -metal", "layout written automatic offsets locations"),
        ("a.hlsl: dxc -T ps_6_0 -fnext-year", "layout"),
        ("a.hlsl: slangc -target hlsl -no-hlsl-binding", "layout automatic"),
        ("a.hlsl: slangc -target spirv -no-hlsl-binding", ""),
        ("a.hlsl: slangc -target spirv -trace-coverage-binding 9 0", "layout"),
        ("a.hlsl: slangc -target dxil -r lib.slang-module", "layout automatic offsets"),
        ("a.hlsl: slangc -target dxil -Xdxc -Vd -Xdxc... -Zi -HV 2021 -X.", ""),
        ("a.hlsl: slangc -target dxil -Xdxc -spirv", "layout written automatic offsets locations"),
        ("a.hlsl: slangc -target hlsl -Xdxc -spirv", ""),
        ("a.frag: glslang -V --amb --aml --hlsl-offsets", "layout offsets"),
        ("a.frag: glslang -V --amb --aml --lto", "layout locations"),
        ("a.frag: glslang -V --amb --aml --no-link", "layout written automatic locations"),
        ("a.frag: glslc -fauto-bind-uniforms -mfmt=wgsl", "layout written automatic"),
        ("a.frag: glslc -fauto-bind-uniforms -mfmt=c", ""),
    ],
)
def test_an_option_that_is_not_modelled_doubts_what_it_could_change(header, in_doubt):
    laid_out = layout(f"\n    //- {header}" + (GLSL if ".frag" in header else HLSL))
    shown = {
        "layout": "" if laid_out.certain else "?",
        "written": slots(laid_out)["written"],
        "automatic": slots(laid_out)["automatic"],
        "offsets": str(offsets(laid_out)),
        "locations": str(locations(laid_out)),
    }
    assert [name for name, text in shown.items() if "?" in text] == in_doubt.split()
