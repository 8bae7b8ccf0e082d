"""WGSL in an editor, with no command line."""

import pytest

from bindlens.findings import Location
from bindlens.ide.completion import completions, gap_at
from bindlens.ide.hints import HintKind, hints
from bindlens.ide.hover import hover
from bindlens.invocation import Compiler, Target
from bindlens.workspace.index import Taken
from bindlens.workspace.model import Choice

POOL = """//- a.wgsl
const SCENE = 1;
struct Pool { depth: f32, tints: array<vec3f, 2> }
struct Sent { @builtin(position) clip: vec4f, @location(2) @interpolate(linear, sample) uv: vec2f }
@group(SCENE) @binding(0) var<uniform> pool: Pool;
@group(0) @binding(1) var wrap: sampler;
@vertex fn emit() -> Sent { return Sent(); }
@fragment fn fill(got: Sent) { _ = pool.depth + got.uv.x; }
"""


@pytest.fixture
def shown(opened):
    def shown(markup):
        file = opened(markup)
        found = hover(file.views, file.cursor)
        return found and " ".join(found.page.plain().split())

    return shown


@pytest.mark.parametrize(
    ("at", "parts"),
    [
        (
            "> po$0ol",
            [
                "var<uniform> pool: Pool WebGPU group 1, binding 0",
                "written: `@group(SCENE) @binding(0)`",
                "leaves out what its entry points do not use, so a pipeline of only `emit`",
                "tints: array<vec3f, 2> 16 32",
            ],
        ),
        ("@bind$0ing(1)", ["wrap: sampler", "unused", "every pipeline goes without this"]),
        ("pool.de$0pth", ["depth: f32", "offset 0", "then 12 of padding"]),
        ("got.u$0v", ["uv: vec2f", "location 2"]),
        ("fn fi$0ll", ["fn fill()", "@builtin(position)", "once per sample"]),
    ],
)
def test_hover(shown, at, parts):
    text = shown(POOL.replace(at.replace("$0", ""), at))
    assert [part for part in parts if part not in text] == [], text


@pytest.mark.parametrize(
    ("last", "least"), [("b: f32", 32), ("b: array<vec3f>", 32), ("b: vec4f", 0)]
)
def test_hover_gives_the_least_that_a_host_must_bind(shown, last, least):
    text = shown(
        f"//- a.wgsl\nstruct S {{ a: vec4f, {last} }} @group(0) @binding(0) var<storage> $0s: S;"
    )
    assert f"at least {least} bytes" in text if least else "at least" not in text


@pytest.mark.parametrize(
    "code",
    [
        "fn f(pool: f32) { _ = po$0ol; }",
        "fn f(a: f32, pool: f32) { _ = po$0ol; }",
        "fn f() { var<function> pool: f32; _ = po$0ol; }",
    ],
)
def test_a_local_is_not_the_global_of_its_name(shown, code):
    assert shown(POOL + code) is None


def test_hints_give_what_the_text_does_not_say(opened):
    file = opened(POOL)
    content = file.text.content
    found = hints(file.analysis, Location(file.path, 0, len(content)), list(HintKind))
    assert [(content[: hint.offset].split()[-1], hint.label) for hint in found] == [
        ("f32,", "offset 0, padding 12"),
        ("2>", "offset 16"),
        ("sampler;", "unused"),
    ]


@pytest.mark.parametrize(
    ("line", "offered"),
    [
        ("@group(0) @binding($0) var t: sampler;", ["0", "2", "3"]),
        ("@group(SCENE) @binding($0", ["1", "2", "3"]),
        ("@group(SCENE)\n@binding(4$0) var t: sampler;", ["1", "2", "3"]),
        ("@binding($0) @group(1) var t: sampler;", ["1", "2", "3"]),
        ("@group(UNKNOWN) @binding($0", []),
        ("@group($0", ["0", "1", "2"]),
        ("@group($0) @binding(0) var t: sampler;", ["0", "1", "2"]),
    ],
)
def test_completion(opened, line, offered):
    file = opened(POOL.replace("@group(SCENE)", f"{line}\n@group(SCENE)"))
    gap = gap_at(file.workspace, file.cursor)
    assert [one.text for one in completions(gap, Taken((), is_whole=True))] == offered


@pytest.mark.parametrize("choice", [Choice(Compiler.DXC), Choice(target=Target.VULKAN)])
def test_no_choice_gives_wgsl_to_another_compiler(opened, choice):
    file = opened(POOL)
    commands = file.workspace._planner.commands(file.path, choice)
    assert [(c.invocation.compiler, c.invocation.target) for c in commands] == [("tint", "webgpu")]


def test_a_shader_def_is_a_switch(opened):
    file = opened("""
        //- a.wgsl
        struct Sky {
        #ifdef FOG
          fog: vec4f,
        #endif
          haze: f32,
        }
        @group(0) @binding(0) var<uniform> sky: Sky;
        @fragment fn fill() { _ = sky.haze; }
    """)
    (view,) = file.workspace.report(file.path, complete=True).views
    assert view.layout.buffers[0].members[0].doubt.alternatives == "byte 16 with `FOG`"
