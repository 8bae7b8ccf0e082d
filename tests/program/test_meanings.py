"""An edit resolves only what names it, shaders share their headers, and neither changes a result.

Each program is a list of declarations, and an edit swaps one for another version of it.
"""

import os
import random
from dataclasses import replace

import pytest

from bindlens import checks, compilers
from bindlens.program.front_end import FrontEnd
from bindlens.source.files import Files
from fixture import locations, offsets, slots
from program.building import ROOT

SEEDS = int(os.environ.get("BINDLENS_SEEDS", "3"))  # Set it higher after changing a cache.

# The versions of each declaration are separated by `|`.
HLSL = """
| #pragma pack_matrix(row_major)
static const int N = 2; | static const int N = 0; | enum { N = 3 }; |
static const int M = N + 1; | static const int M = 4; | static const int M = N * N;
static const bool ON = M > 2; | static const bool ON = false; | bool ON;
typedef float3 Real; | typedef float Real; | typedef float2x3 Real; | typedef Outer Real;
struct Inner { Real a[M]; float b; }; | struct Inner { float b; Real a; }; | struct Inner { float b
struct Base { float2 c; }; | struct Base { static const int N = 7; Texture2D held; }; |
struct Outer : Base { Inner in_; float d[N]; }; | struct Outer { float e; Inner in_; };
template<class T> struct Box { T x; float y; }; | template<class T> struct Box { float y; T x[M]; };
| template<> struct Box<Inner> { float4 z; float y; };
struct Fixed { static const int K; float f[K]; }; | struct Fixed { float f; };
const int Fixed::K = M; | const int Fixed::K = 5; |
namespace n { struct Late { Inner i; }; } | namespace n { struct Late { Real r; }; }
| namespace n { struct Inner { int4 other; }; } | using namespace n; | struct Late { int l; };
Texture2D one; | Texture2D one : register(t1); | Texture2D one[M]; | static float4 one[1];
Texture2D two; | Texture2D two; Texture2D two; | RWTexture2D<float4> two;
struct Pair { float u, v; float get() { return u; } }; | struct Pair { float v, u; }; |
float relay(Pair p) { return p.u; } | float relay(Pair p) { return p.get(); } |
| float relay(Inner p) { return two[int2(0, 0)].x; } | float relay(Real p) { return 1; }
static float start = 1; | static float start = two[int2(0, 0)].x; | static float start = M;
---
| struct Own { Outer o; }; | struct Own { Box<Real> o; }; | struct Real { int4 r; };
ConstantBuffer<Outer> outer; | ConstantBuffer<Box<Inner> > outer; | ConstantBuffer<Own> outer;
cbuffer C { Fixed fixed; n::Late late; }; | cbuffer C { Late late; float4x3 m; }; |
StructuredBuffer<Inner> rows; | StructuredBuffer<Box<Outer> > rows; |
Texture2D last; | Texture2D last : register(t0);
float main(int2 at : AT) : SV_Target { | float main(int2 at : AT, Inner i : I) : SV_Target {
Pair p = { one[at].x, last[at].x }; | Pair p = (Pair)0; | Pair p = { last[at].x, rows[0].b };
if (ON) p.u += two[at].x; | if (M == 3) return last[at].x; | for (int k = 0; k < N; k++) p.u = 0;
return relay(p); } | return relay(p) * start; } | return outer.y + p.v; } | return p.u +
"""
SLANG = """
static const int N = 2; | static const int N = 5; | extern static const int N; |
| export static const int N = 9;
typealias Real = float3; | typealias Real = Texture2D; | typealias Real = Inner*;
interface IHas { associatedtype Item; } | struct IHas { float4 base; }
struct Inner : IHas { Real a[N]; } | struct Inner { Outer* up; } | struct Inner { Outer o; }
extension Inner { typealias Item = Real; } | extension Inner { typealias Item = int2[N]; } |
struct Outer { Inner i; Inner.Item j; } | struct Outer { StructuredBuffer<Inner> many; float k; }
struct Box<T> { T x; float y; } | struct Box<T : IHas> { T.Item x; } | struct Box<T> { T* x; }
enum Size { Few = N, Many } | [UnscopedEnum] enum Size { Many = N } | enum Size { Few, Many }
Texture2D one; | Texture2D one[Size.Many]; | Texture2D one[Many]; | Real one;
float read() { return one[0].x; } | float read() { return N > 3 ? one[0].x : 0; } |
---
| struct Real { SamplerState s; } | static const int N = 3; | type_param Inner;
ParameterBlock<Outer> outer; | ConstantBuffer<Box<Inner>> outer; | uniform Box<Outer> outer;
Texture2D last; | Box<Real> last;
[shader("pixel")] float main(uniform Inner i) { | [shader("pixel")] float main(Real r : R) {
return read(); } | return outer.y; } | return last[0].x +
"""
GLSL = """
const int N = 2; | const int N = 3; | layout(constant_id = 0) const int N = 4; |
const bool ON = N > 2; | const bool ON = true;
struct Inner { vec3 a[N]; float b; }; | struct Inner { float b; }; | struct Inner { Outer o; };
struct Outer { Inner i; mat3 m; }; | struct Outer { float f; Inner i[N]; }; |
uniform sampler2D one; | layout(binding = N) uniform sampler2D one; | sampler2D one;
float read() { return textureSize(one, 0).x; } | float read() { return 0; }
---
uniform U { Outer outer; }; | buffer U { Inner i; Outer outer; }; | uniform U { int outer[N]; };
uniform sampler2D last; | uniform sampler2D last[N];
layout(location = 0) out float colour; | layout(location = N) out float colour;
void main() { if (ON) colour = read(); } | void main() { colour = outer.f; } | void main() {
"""
WGSL = """
---
const N = 2; | const N = M + 1; | override N = 4; |
const M = 3; | const M = N; | const M = 1u;
alias Real = vec3f; | alias Real = f32; | alias Real = Outer;
struct Inner { a: array<Real, N>, b: f32 } | struct Inner { @size(32) b: Real } |
struct Outer { i: Inner, m: mat3x3f } | struct Outer { f: f32, i: array<Inner, M> }
@group(0) @binding(N) var<storage> one: Outer; | @group(0) @binding(2) var<storage> one: Inner;
@group(0) @binding(M) var last: texture_2d<f32>; | @group(1) @binding(0) var last: sampler;
@fragment fn main() { _ = one.i; } | @fragment fn main(@location(N) r: Real) { _ = last; }
"""
INCLUDE = '#include "common.slang"'
GLSL_START = f"#version 460\n#extension GL_GOOGLE_include_directive : require\n{INCLUDE}"
# The declarations, the first line of each shader, its suffix, and its commands.
PROJECTS = {
    "hlsl": (HLSL, INCLUDE, "hlsl", ["dxc -T ps_6_0", "dxc -T ps_6_0 -spirv", "fxc /T ps_5_0"]),
    "slang": (SLANG, "import common;", "slang", ["slangc -target spirv", "slangc -target hlsl"]),
    "glsl": (GLSL, GLSL_START, "frag", ["glslang -V --auto-map-bindings"]),
    "wgsl": (WGSL, "", "wgsl", ["tint"]),
}


def front_end_with(texts, **options):
    front_end = FrontEnd(Files(), **options)
    write(front_end, texts)
    return front_end


def write(front_end, texts):
    for name, text in texts.items():
        front_end.files.overlay(os.path.join(ROOT, name), text)


def analyse(front_end, command, name):
    return compilers.analyse(compilers.parse_command([*command.split(), name], ROOT), front_end)


def everything(analysis):
    layout = analysis.resolved()
    return (
        slots(layout),
        offsets(layout),
        locations(layout),
        [
            (one.name, analysis.status(one), one.doubt and one.doubt.cause)
            for one in layout.bindings
        ],
        [analysis.locate(one.declaration.span) for one in layout.bindings if one.declaration],
        [replace(one, place=one.place and analysis.locate(one.place)) for one in layout.doubts],
        checks.check(analysis),
    )


@pytest.mark.parametrize("seed", range(SEEDS))
@pytest.mark.parametrize("project", PROJECTS)
def test_edits_to_two_shaders_and_their_header_equal_a_fresh_analysis(project, seed):
    chance, (declarations, start, suffix, commands) = random.Random(seed), PROJECTS[project]
    header, shader = (
        [[version.strip() for version in line.split("|")] for line in part.strip().splitlines()]
        for part in declarations.split("---")
    )
    shaders = [f"a.{suffix}", f"b.{suffix}"]
    versions = {"common.slang": header} | {name: [[start], *shader] for name in shaders}
    lines = {name: [first for first, *_ in own] for name, own in versions.items()}
    places = [(name, at) for name, own in versions.items() for at in range(len(own))]
    edited, waiting = front_end_with({}, for_permutations=seed % 3 == 2), []
    for _ in range(30):
        for name, at in chance.sample(places, 3):  # Most programs stay close to the first.
            lines[name][at] = versions[name][at][0]
        for name, at in chance.sample(places, chance.randint(1, 2)):
            lines[name][at] = chance.choice(versions[name][at])
        write(edited, texts := {name: "\n".join(own) for name, own in lines.items()})
        run = chance.choice(commands), chance.choice(shaders)
        waiting.append((analyse(edited, *run), everything(analyse(front_end_with(texts), *run))))
        # Much is worked out only when it is asked for, which may be after later edits.
        while waiting and chance.random() < 0.6:
            analysis, fresh = waiting.pop(chance.randrange(len(waiting)))
            assert everything(analysis) == fresh


HEADER = """
static const int N = 2;
struct Inner { float a[N]; };
struct Outer { Inner inner; };
struct Apart { float b; };
ConstantBuffer<Outer> outer;
ConstantBuffer<Apart> apart;
float read() { Apart copy = apart; return copy.b; }
"""
SHADER = '#include "h"\nfloat main() : SV_Target { return read(); }\n'


def parts(analysis):
    program = analysis.program
    return {one.name: one for one in (*program.globals, *program.names.all_functions())}


@pytest.mark.parametrize(
    ("old", "new", "resolved_again"),
    [
        ("N = 2", "N = 3", {"outer"}),
        ("float b;", "float b, c;", {"apart", "read"}),
        ("struct Apart", "struct Unused { int u; };\nstruct Apart", set()),
    ],
)
def test_an_edit_resolves_only_what_leads_to_it(old, new, resolved_again):
    front_end = front_end_with({"h": HEADER, "a.hlsl": SHADER})
    before = parts(analyse(front_end, "dxc -T ps_6_0", "a.hlsl"))
    write(front_end, {"h": HEADER.replace(old, new)})
    after = parts(analyse(front_end, "dxc -T ps_6_0", "a.hlsl"))
    assert {name for name in after if after[name] is not before[name]} == resolved_again


def test_shaders_and_targets_share_a_header():
    front_end = front_end_with({"h": HEADER, "a.hlsl": SHADER, "b.hlsl": "struct B {};\n" + SHADER})
    one = parts(analyse(front_end, "dxc -T ps_6_0", "a.hlsl"))
    other = parts(analyse(front_end, "dxc -T ps_6_0 -spirv", "b.hlsl"))
    assert {name for name in one if one[name] is not other[name]} == {"main"}


def test_targets_do_not_share_an_enum_whose_size_differs():
    text = "struct S { enum E : uint64_t { X }; E e; float z; }; ConstantBuffer<S> c;"
    front_end = front_end_with({"a.hlsl": text + "float main() : SV_Target { return c.z; }"})
    found = [analyse(front_end, f"dxc -T ps_6_0 {flag}", "a.hlsl") for flag in ("", "-spirv")]
    assert [one.layout.buffers[0].type.members[1].offset for one in found] == [8, 4]


def test_a_using_line_changes_what_an_untouched_declaration_means():
    text = "namespace n { struct S { float a, b; }; }\nConstantBuffer<S> c;\nvoid main() {}"
    front_end, known = front_end_with({}), []
    for line in ("", "using namespace n;\n", ""):
        write(front_end, {"a.hlsl": text.replace("Constant", line + "Constant")})
        known.append(not analyse(front_end, "dxc -T ps_6_0", "a.hlsl").layout.doubts)
    assert known == [False, True, False]


def test_a_long_chain_of_definitions():
    chain = "".join(f"struct S{n + 1} {{ void f() {{ S{n} s; }} }};\n" for n in range(3000))
    front_end = front_end_with({"a.hlsl": chain + "ConstantBuffer<S3000> last; void main() {}"})
    layout = analyse(front_end, "dxc -T ps_6_0", "a.hlsl").layout
    assert [*slots(layout)] == ["last"]
    assert not layout.doubts
