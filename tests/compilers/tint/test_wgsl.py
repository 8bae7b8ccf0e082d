"""WGSL's slots, bytes and locations. `-m compiler` gives the valid modules to the real Tint."""

import pytest

from bindlens import compilers
from bindlens.invocation import CommandError
from bindlens.layout import describe
from bindlens.layout.model import Status
from fixture import analysis, check, layout, locations, offsets, slots
from generated.oracles import tint as oracle

A = "//- a.wgsl: tint\n"
CONSTANTS = """
const LATER = SOONER * 2; const SOONER: u32 = 3;
const TILE = vec2(8, 4u); const STEPS = array(1, 2.5); alias Index = u32;
"""
VALUES = {
    "LATER + 1": 7,
    "0x1fu % 7": 3,
    "5i / 2": 2,
    "TILE.x * TILE[1]": 32,
    "(TILE * 2).y": 8,
    "Index(STEPS[0] / 2 * 4)": 2,
    "select(1, 2, SOONER > 2)": 2,
    "u32(-1.5f)": 0,
    "u32(-1i) >> 30": 3,
    "u32(0x1p3)": 8,
    "i32(16777217f) % 2": 0,
    "u32(round(2.5))": 2,
    "~0u & 5": 5,
    "max(8 >> 1, 2)": 4,
    "select(1, 2, 0 < 3)": 2,
}
BYTES = {
    "a: f32, b: vec3f, c: f32": [0, 16, 28],
    "a: f32, b: array<f32, 2>, c: vec2<u32>": [0, 4, 16],
    "a: mat3x3f, b: f32": [0, 48],
    "a: mat4x2<f32>, b: mat2x4f, c: f32": [0, 32, 64],
    "a: f16, b: vec3h, c: f16": [0, 8, 14],
    "@size(20) a: f32, b: atomic<u32>, @align(1 << 6) c: i32,": [0, 20, 64],
    "a: array<vec3f, LATER>, b: f32": [0, 96],
}


@pytest.mark.parametrize(("expression", "value"), VALUES.items())
def test_constant_expressions(expression, value):
    text = f"{A}@binding({expression},) @group(SOONER) var s: sampler;{CONSTANTS}"
    assert slots(text) == {"s": f"binding{value} set3"}


@pytest.mark.parametrize(("members", "expected"), BYTES.items())
def test_bytes(members, expected):
    text = f"struct S {{ {members} }} @group(0) @binding(0) var<storage, read_write> s: S;"
    assert list(offsets(A + text + CONSTANTS).values()) == expected


@pytest.mark.compiler
def test_tint_has_the_same_values_and_bytes():
    module = f"enable f16;{CONSTANTS}"
    with oracle.running() as tint:
        assert {text: tint.value(module, text) for text in VALUES} == VALUES
        for members, expected in BYTES.items():
            last = members.rstrip(",").rpartition(": ")[2]
            end = tint.end(module, members.rstrip(","))
            assert end - tint.size(module, last) == expected[-1]


@pytest.mark.parametrize("expression", ["MISSING", "SET", "1 / 0", "-1", "1.0", "pow(2, 2)", ""])
def test_what_cannot_be_evaluated_is_unknown(expression):
    text = f"{A}override SET = 1; @group(0) @binding({expression}) var s: sampler;"
    assert slots(text) == {"s": "none?"}


def test_types_counts_and_strides():
    laid_out = layout(f"""{A}
        alias Grains = array<Grain>; struct Grain {{ at: vec3f }}
        @group(0) @binding(0) var<storage> grains: Grains;
        @group(0) @binding(1) var out: texture_storage_2d<rgba8unorm, write>;
        @group(0) @binding(2) var maps: binding_array<texture_2d<f32>, 4>;
        @group(0) @binding(3) var<storage, read_write> many: binding_array<Grain, 2>;
        @id(7) override gain = 1.5; override unnumbered: f32;
        var<private> own: f32; var<workgroup> tile: array<f32, unnumbered>;
        var<immediate> draw: u32;
    """)
    assert [(b.type.name, b.descriptor, b.descriptors) for b in laid_out.bindings] == [
        ("var<storage, read> array<Grain>", "storage_buffer", 1),
        ("texture_storage_2d<rgba8unorm, write>", "storage_image", 1),
        ("binding_array<texture_2d<f32>, 4>", "sampled_image", 4),
        ("var<storage, read_write> binding_array<Grain, 2>", "storage_buffer", 2),
        ("f32", None, 1),
        ("var<immediate> u32", None, 1),
    ]
    assert [(b.size, b.stride) for b in laid_out.buffers] == [(12, 16), (12, None), (4, None)]
    assert (slots(laid_out)["gain"], laid_out.certain) == ("constant_id7", True)


def test_locations():
    assert locations(f"""{A}
        struct Sent {{ @builtin(position) clip: vec4f, @location(1 + 2) uv: vec2f }}
        struct Both {{ @location(0) @blend_src(0) a: vec4f, @location(0) @blend_src(1) b: vec4f }}
        @vertex fn emit(@location(5) at: vec4f) -> Sent {{ return Sent(at, at.xy); }}
        @fragment fn fill(got: Sent) -> Both {{ return Both(); }}
    """) == {"at": "in5", "$Result.uv": "out3", "got.uv": "in3"} | {
        "$Result.a": "out0",
        "$Result.b": "out0",
    }


@pytest.mark.parametrize(
    ("source", "expected"), [("1", "location 0, index 1"), ("N", "location 0?")]
)
def test_the_second_blend_source(source, expected):
    varyings = layout(f"""{A}
        struct Both {{
            @location(0) @blend_src(0) a: vec4f, @location(0) @blend_src({source}) b: vec4f
        }}
        @fragment fn fill() -> Both {{ return Both(); }}
    """).varyings
    assert list(map(describe.location, varyings)) == ["location 0", expected]


@pytest.mark.parametrize(
    ("body", "status"),
    [
        ("if false { _ = s; }", Status.USED),
        ("inner();", Status.USED),
        ("{ let s = 1; } _ = s;", Status.USED),
        ("let s = s;", Status.USED),
        ("let s = 1; _ = s;", Status.UNUSED),
        ("for (var<function> s = 0; s < 1; s++) { _ = s; }", Status.UNUSED),
        ("_ = other.s; /* /* */ _ = s; */", Status.UNUSED),
        ("@if(FAST) _ = s;", Status.UNDECIDED),
    ],
)
def test_use_is_by_name_and_scope(body, status):
    one = analysis(f"""{A}
        @group(0) @binding(0) var s: sampler; fn inner() {{ _ = s; }}
        @compute @workgroup_size(1) fn main() {{ {body} }}
    """)
    assert one.status(one.layout.bindings[0]) is status


def test_comments_nest_and_a_backslash_continues_nothing():
    assert slots(f"""{A}
        /* a /* b */ @group(0) @binding(0) var hidden: sampler; */ // C:\\
        @group(0) @binding(1) var größe: sampler; // '\u2028@group(0) @binding(2) var b: sampler;
    """) == {"größe": "binding1", "b": "binding2"}


@pytest.mark.parametrize(
    "line",
    [
        "#define_import_path game::sky\n#import pbr::{\n  types::{Light, Fog},\n  view,\n}",
        '#import "embedded://sky/light.wgsl"::Light',
        "import package::{\n  lights::Light,\n};",
        "@if(LIT) import super::lights::Light;",
    ],
)
def test_an_imported_type_is_a_doubt_on_what_it_could_move(line):
    text = f"""{A}{line}
        struct Sky {{ tint: vec4f, sun: Light, haze: f32 }}
        @group(1) @binding(2) var<uniform> sky: Sky;
    """
    assert (slots(text), layout(text).troubles) == ({"sky": "binding2 set1"}, ())
    assert offsets(text) == {"sky.tint": 0, "sky.sun": "16?", "sky.haze": "16?"}
    assert check(text, ignore=["unknown-layout"]) == []


@pytest.mark.parametrize(
    ("flags", "expected"),
    [("", "none?"), ("-DA", "binding1"), ("-DB -DG=4", "binding2 set4"), ("-DC=3", "binding3")],
)
def test_bevys_conditions_and_substitutions(flags, expected):
    assert slots(f"""
        //- a.wgsl: tint {flags}
        #ifdef A
        @group(0) @binding(1)
        #else ifdef B
        @group(#{{G}}) @binding(2)
        #else if C == 3
        @group(0) @binding(3)
        #else
        @group(0) @binding(#{{SLOT}})
        #endif
        var s: sampler;
    """) == {"s": expected}


@pytest.mark.parametrize("written", ["#{N}", "#{N}u", "#N"])
def test_bevy_has_three_spellings_of_a_value(written):
    text = f"""
        //- a.wgsl: tint -DN=3
        const LENGTH = {written};
        struct Sky {{ suns: array<vec4f, {written}>, moons: array<vec4f, LENGTH>, haze: f32 }}
        @group(0) @binding({written}) var<uniform> sky: Sky;
    """
    assert (slots(text), offsets(text)["sky.haze"]) == ({"sky": "binding3"}, 96)


@pytest.mark.parametrize(("flags", "expected"), [("", "none?"), ("-DN=3", "binding3")])
def test_a_constant_may_have_the_name_of_its_define(flags, expected):
    text = f"""
        //- a.wgsl: tint {flags}
        const N: u32 = #{{N}}u;
        @group(0) @binding(N) var s: sampler;
    """
    assert (slots(text), layout(text).troubles) == ({"s": expected}, ())
    assert check(text, ignore=["unknown-layout"]) == []


def test_what_wesl_may_remove_is_in_doubt():
    text = f"""{A}
        @if(LOW) const N = 1; @else const N = 2;
        struct S {{ a: f32, @if(FOG) b: f32, c: f32 }}
        @if(A) @group(0) @binding(0) var<uniform> s: S;
        @group(0) @binding(N) var t: sampler;
    """
    assert slots(text) == {"s": "binding0?", "t": "none?"}
    assert offsets(text) == {"s.a": 0, "s.b": "4?", "s.c": "8?"}


def test_the_command_line():
    text = "//- a.wgsl: tint --format=hlsl -o a.hlsl -ep b\n@compute fn a() {} @compute fn b() {}"
    assert [(e.name, e.stage) for e in layout(text).entry_points] == [("b", "compute")]
    assert layout(text).certain
    with pytest.raises(CommandError, match="one input file"):
        compilers.parse_command(["tint", "a.wgsl", "b.wgsl"], "/")
