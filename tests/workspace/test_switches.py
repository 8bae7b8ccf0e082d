"""Names that an `#if` tests and a guessed command line leaves open."""

import pytest

from bindlens import limits
from bindlens.doubts import DoubtKind
from bindlens.workspace import changes
from bindlens.workspace.model import Choice
from fixture import slots

MAIN = "float4 main(int3 at : AT) : SV_Target {{ return {}; }}"
READS = MAIN.format("a.Load(at) + b.Load(at)")
MATERIAL = """
//- a.hlsl
cbuffer Material {
    float4 base;
#if USE_SHEEN
    float4 sheen;
#endif
    float4 emissive;
};
#ifdef USE_NORMALS
Texture2D normals;
#endif
Texture2D albedo;
float4 main(int3 at : AT) : SV_Target {
    float4 color = albedo.Load(at) * base + emissive;
#ifdef USE_NORMALS
    color += normals.Load(at);
#endif
    return color;
}
"""
HOST = '\n//- host.cpp\nvoid f() {{ compile("a.hlsl", "-D{}=1"); }}'


def other_values(project, name="a.hlsl"):
    """For each slot, offset and location that a switch moves, what it would be."""
    layout = project.report(name, complete=True).views[0].layout
    members = [visit.member for buffer in layout.buffers for visit in buffer.walk()]
    numbers = [*layout.bindings, *members, *layout.varyings]
    return {one.name: one.doubt.alternatives for one in numbers if one.doubt}


def tried(project):
    return [one.label for one in project.report("a.hlsl", complete=True).views[0].permutations]


def before_b(condition, prefix=""):
    """A shader in which `b` moves if the condition holds."""
    lines = f"#if {condition}\nTexture2D a;\n#else\n#define a b\n#endif\nTexture2D b;"
    return f"//- a.hlsl\n{prefix}\n{lines}\n{READS}"


def test_only_the_numbers_that_a_switch_moves_are_in_doubt(project):
    shader = project(MATERIAL)
    assert other_values(shader) == {
        "albedo": "t1 with `USE_NORMALS`",
        "emissive": "byte 32 with `USE_SHEEN`",
    }
    doubts = shader.report("a.hlsl", complete=True).views[0].layout.doubts
    assert [(one.kind, one.name) for one in doubts] == [
        (DoubtKind.SWITCH, "USE_SHEEN"),
        (DoubtKind.SWITCH, "USE_NORMALS"),
    ]


def test_the_first_answer_does_not_wait_for_switches_and_is_not_changed_by_them(project):
    shader = project(MATERIAL)
    shader.report("a.hlsl", complete=True)
    first = shader.report("a.hlsl")
    assert (first.complete, first.views[0].layout.certain) == (False, True)


def test_a_whole_command_line_has_no_switches(project):
    database = '[{"directory": ".", "file": "a.hlsl", "command": "dxc -T ps_6_0 a.hlsl"}]'
    assert other_values(project(f"{MATERIAL}//- compile_commands.json\n{database}")) == {}


def test_a_target_that_is_only_shown_has_the_doubts_too(project):
    shader = project(MATERIAL)
    views = shader.workspace.views(shader.path("a.hlsl"), shader.report("a.hlsl", complete=True))
    assert [view.command.checked for view in views] == [True, False]
    assert not any(view.layout.certain for view in views)


@pytest.mark.parametrize(
    ("source", "name", "expected"),
    [
        (
            "#version 450\n#ifdef FOG\n#define AT 2\n#else\n#define AT 1\n#endif\n"
            "layout(location = AT) out vec4 color;\nvoid main() { color = vec4(1); }",
            "a.frag",
            {"color": "location 2 with `FOG`"},
        ),
        (
            'import fog;\nTexture2D b;\n[shader("compute")] void main() {}\n'
            "//- fog.slang\n#if MODE == 2\nTexture2D noise;\n#endif\nTexture2D fog;",
            "a.slang",
            {"fog": "t2 with `MODE=2`"},
        ),
    ],
)
def test_switches_in_other_languages(project, source, name, expected):
    assert other_values(project(f"//- {name}\n{source}"), name) == expected


def test_a_switch_that_only_removes_a_use(project):
    body = "\n#ifndef FLAT\n a.Load(at) +\n#endif\n b.Load(at)"
    shader = project(f"//- a.hlsl\nTexture2D a;\nTexture2D b;\n{MAIN.format(body)}")
    assert other_values(shader) == {"b": "t0 with `FLAT`"}


def test_a_branch_within_a_branch_and_an_include(project):
    prefix = '#ifdef OUTER\n#include "h.hlsli"\n#endif'
    header = "\n//- h.hlsli\n#if INNER == 3\n#define BOTH 1\n#endif"
    shader = project(before_b("BOTH", prefix) + header)
    assert other_values(shader) == {"b": "t1 with `OUTER` and `INNER=3`"}


def test_a_guessed_shader_model_is_a_switch(project):
    shader = project(before_b("__SHADER_TARGET_MINOR < 6"))
    assert other_values(shader) == {"b": "t1 with shader model 6.5"}


@pytest.mark.parametrize(
    "text",
    [
        before_b("defined(__cplusplus) || _WIN32 || __PSSL__"),
        before_b("N > 4", "#ifndef N\n#define N 4\n#endif"),
        before_b("FOG") + '\n//- foggy.hlsl\n#define FOG 1\n#include "a.hlsl"',
        before_b("FOG", "#if FOG\n#error not supported\n#endif"),
    ],
    ids=["platform", "default", "defined by a shader", "error"],
)
def test_names_that_are_settled(project, text):
    assert other_values(project(text)) == {}


def test_a_default_that_the_host_sets_is_a_switch(project):
    text = "//- a.hlsl\n#ifndef N_MAPS\n#define N_MAPS 4\n#endif\nTexture2D a[N_MAPS], b;\n"
    shader = project(text + MAIN.format("a[at.z].Load(at) + b.Load(at)") + HOST.format("N_MAPS"))
    assert other_values(shader)["b"] == "t5 with `N_MAPS=5`"


def test_a_shader_that_starts_to_define_a_name_settles_it(project):
    shader = project(before_b("FOG") + "\n//- other.hlsl\n")
    assert other_values(shader)
    shader.open("other.hlsl", "#define FOG 1")
    assert not other_values(shader)


def test_a_branch_that_the_shader_never_reaches_is_not_laid_out(project):
    unreached = "#if WIDE\nstatic const int TAPS = 9;\nfloat4 f() { return a.Load(TAPS); }\n#endif"
    text = f'//- a.hlsl\nTexture2D a, b;\n#include "h.hlsli"\n{READS}\n//- h.hlsli\n{unreached}'
    assert tried(project(text)) == []


@pytest.mark.parametrize("name", ["a.hlsl", "a.slang"])
def test_an_entry_point_behind_a_switch_is_checked_and_compared(project, name):
    text = f"""//- {name}
Texture2D a : register(t0);
Texture2D b : register(t1);
Texture2D c;
float4 VSMain(float4 p : P) : SV_Position {{ return p; }}
#if PIXEL
float4 PSMain(int3 at : AT) : SV_Target {{ return a.Load(at) + b.Load(at) + c.Load(at); }}
#endif
"""
    shader = project(text + HOST.format("PIXEL"))
    before = changes.snapshots(shader.report(name, complete=True))
    shader.open(name, (shader.root / name).read_text().replace("(t1)", "(t0)"))
    after = changes.snapshots(shader.report(name, complete=True))
    moves = [one for one in changes.compare(before, after) if one.kind is changes.Kind.MOVED]
    assert ("c", "t2", "t1") in [(one.name, one.before, one.after) for one in moves]
    assert "binding-overlap" in [one.rule for one in shader.findings(name)]


@pytest.mark.parametrize(("reads", "overlaps"), [("b.Load(0)", 0), ("a.Load(0) + b.Load(0)", 1)])
def test_stages_that_are_all_behind_switches_may_share_a_slot(project, reads, overlaps):
    shader = project(f"""//- a.hlsl
Texture2D a : register(t0);
Texture2D b : register(t0);
#ifdef VERTEX
float4 main() : SV_Position {{ return a.Load(0); }}
#endif
#ifdef PIXEL
float4 main() : SV_Target {{ return {reads}; }}
#endif
""")
    assert [one.rule for one in shader.findings("a.hlsl")].count("binding-overlap") == overlaps


@pytest.mark.parametrize(("target", "switches"), [("vulkan", ["VULKAN=1"]), ("d3d12", [])])
def test_dxc_does_not_define_vulkan(project, target, switches):
    settings = f'\n//- bindlens.toml\nversion = 1\ntargets = ["{target}"]'
    assert tried(project(before_b("VULKAN") + settings)) == switches


@pytest.mark.parametrize(("binding", "overlaps"), [(1, 0), (0, 1)])
def test_an_overlap_on_vulkan_counts_only_if_it_remains_with_vulkan_defined(
    project, binding, overlaps
):
    shader = project(f"""
//- bindlens.toml
version = 1
targets = ["vulkan"]
//- a.hlsl
Texture2D a : register(t0);
#ifdef VULKAN
[[vk::binding({binding})]]
#endif
RWTexture2D<float4> b : register(u0);
{MAIN.format("a.Load(at) + b.Load(at.xy)")}
""")
    assert len(shader.findings("a.hlsl", "binding-overlap")) == overlaps


def test_a_configured_command_has_no_switches_though_its_entry_point_is_guessed(project):
    group = '\n//- bindlens.toml\nversion = 1\n[[shaders]]\nfiles = ["*.hlsl"]\ncommands = ["dxc"]'
    assert tried(project(MATERIAL + group)) == []


@pytest.mark.parametrize("default", ["(4 * 4)", "1 << 4", "(ROWS + 2)"])
def test_a_computed_default_that_the_host_sets(project, default):
    macros = f"#define ROWS 4\n#ifndef LIGHTS\n#define LIGHTS {default}\n#endif"
    text = f"//- a.hlsl\n{macros}\ncbuffer C {{ float4 a[LIGHTS], b; }};\n{MAIN.format('b')}"
    assert other_values(project(text + HOST.format("LIGHTS")))["b"] == "byte 16 with `LIGHTS`"


def unsure(shader):
    layout = shader.report("a.hlsl", complete=True).views[0].layout
    members = [visit.member for buffer in layout.buffers for visit in buffer.walk()]
    doubted = {one.name: one.doubt for one in (*layout.bindings, *members) if one.doubt}
    assert bool(doubted) == bool(layout.doubts)
    return {name: doubt.name for name, doubt in doubted.items()}


@pytest.mark.parametrize("is_named", [False, True])
@pytest.mark.parametrize(
    ("default", "code", "depending"),
    [
        ("float", "cbuffer C : register(b0) { float4 first; CHOICE a; float b; };", "ab"),
        ("t0", "Texture2D<float> a : register(CHOICE), b : register(t5);", "a"),
        ("float", "cbuffer C : register(b0) { float a, b; }; static CHOICE unused;", ""),
    ],
)
def test_a_default_that_is_no_number(project, default, code, depending, is_named):
    value = "a[at.xy] + b[at.xy]" if "Texture" in code else "a + b"
    text = f"//- a.hlsl\n#ifndef CHOICE\n#define CHOICE {default}\n#endif\n{code}\n"
    shader = project(text + MAIN.format(value) + HOST.format("CHOICE" if is_named else "OTHER"))
    assert unsure(shader) == dict.fromkeys(depending if is_named else "", "CHOICE")


@pytest.mark.parametrize(("name", "expected"), [("USE_SDK", {"b": "USE_SDK"}), ("OTHER", {})])
def test_a_switch_that_includes_a_missing_file_may_move_automatic_slots(project, name, expected):
    code = '#if USE_SDK\n#include "sdk.hlsli"\n#endif\nTexture2D a : register(t0), b;'
    assert unsure(project(f"//- a.hlsl\n{code}\n{READS}" + HOST.format(name))) == expected


def independent(count):
    members = "".join(f"#if S{n}\n    float4 m{n};\n#endif\n" for n in range(count))
    return f"//- a.hlsl\ncbuffer C {{\n{members}    float4 last;\n}};\n{MAIN.format('last')}"


def test_independent_switches_are_tried_one_at_a_time(project):
    shader = project(independent(40))
    assert tried(shader) == [f"S{n}=1" for n in range(40)]
    assert other_values(shader)["last"].endswith("or `S5`; and 34 more")


def test_switches_past_the_limit_are_a_doubt(project, monkeypatch):
    monkeypatch.setattr(limits, "PERMUTATIONS", 2)
    (view,) = project(independent(3)).report("a.hlsl", complete=True).views
    assert len(view.permutations) == 2
    assert view.layout.doubts[-1].kind is DoubtKind.TOO_MANY_SWITCHES


CLASH = f"""//- a.hlsl
Texture2D a : register(t0);
#if SHADOWS
Texture2D b : register(t0);
#else
Texture2D b : register(t1);
#endif
{READS}"""


@pytest.mark.parametrize(("host", "severity"), [("", "info"), (HOST.format("SHADOWS"), "warning")])
def test_a_finding_names_its_switch_and_is_loud_only_if_the_host_does(project, host, severity):
    (finding,) = project(CLASH + host).findings("a.hlsl", "binding-overlap")
    assert (finding.holds_for, finding.severity) == (("SHADOWS=1",), severity)
    assert not any(fix.safe for fix in finding.fixes)


def test_a_use_behind_a_switch_can_make_an_overlap(project):
    body = "a.Load(at)\n#if DETAIL\n + b.Load(at)\n#endif\n"
    declarations = "Texture2D a : register(t0);\nTexture2D b : register(t0);"
    shader = project(f"//- a.hlsl\n{declarations}\n{MAIN.format(body)}{HOST.format('DETAIL')}")
    assert [one.holds_for for one in shader.findings("a.hlsl")] == [("DETAIL=1",)]


def test_a_finding_that_needs_no_switch_is_told_once(project):
    text = CLASH.replace("register(t1)", "register(t1); Texture2D c : register(s1)")
    text = text.replace("#if SHADOWS", "Texture2D d : register(u0);\n#if SHADOWS")
    found = project(text).findings("a.hlsl", "register-class-mismatch")
    assert [one.holds_for for one in found] == [(), ()]


def test_a_switch_can_be_set_like_a_variant(project):
    shader = project(MATERIAL)
    offered = [one.variant for one in shader.report("a.hlsl", complete=True).commands]
    assert "USE_NORMALS=1" in offered
    shader.workspace.choose(shader.path("a.hlsl"), Choice(variant="USE_NORMALS=1"))
    assert slots(shader.report("a.hlsl").views[0].layout)["albedo"] == "t1"
    assert other_values(shader) == {"emissive": "byte 32 with `USE_SHEEN`"}


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("float4 sheen;", "float4 sheen, tint;", [("Direct3D 12, USE_SHEEN=1", "byte 48")]),
        ("float4 base;", "float4 base, tint;", [("Direct3D 12", "byte 32?")]),
        ("#if USE_SHEEN", "#if USE_SHEEN // glossy", []),
    ],
)
def test_a_move_is_told_for_the_fewest_switches(project, old, new, expected):
    shader = project(MATERIAL)
    before = changes.snapshots(shader.report("a.hlsl", complete=True))
    shader.open("a.hlsl", (shader.root / "a.hlsl").read_text().replace(old, new))
    after = changes.snapshots(shader.report("a.hlsl", complete=True))
    moved = [one for one in changes.compare(before, after) if one.name == "Material.emissive"]
    assert [(one.target, one.after) for one in moved] == expected
