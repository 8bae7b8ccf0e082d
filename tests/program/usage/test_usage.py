"""Whether `tex` is used. With dxc on PATH, `pytest -m compiler` confirms every YES and NO."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bindlens import compilers
from bindlens.layout.model import Status
from bindlens.program import usage
from bindlens.program.front_end import FrontEnd
from bindlens.source.files import Files
from fixture import analysis
from generated.dxc_judge import compiled, needs_dxc, wrong_uses

READ = "float read() { return tex[0]; }"
PAIR = "struct Pair { float a, b; float first() { return a; } void fill() { b = tex[0]; } };"
OVERLOADS = "float f(float x) { return tex[0]; } float f(float2 x) { return x.x; }"
# Declarations, then the entry point's body.
USED = [
    ("", "return tex[i];"),
    ("", "if (i == 1) return 1; if (i > 0 && i < 3) return tex[0]; return 0;"),
    ("", "float x = sin(i); if (x > 0 && x < 1) return tex[0]; return 0;"),
    ("", "switch (i) { case 1: case 2: if (i == 1) return tex[0]; } return 0;"),
    (READ, "return read();"),
    ("float read();" + READ, "return read();"),
    ("namespace n { float read() { return tex[0]; } } using namespace n;", "return read();"),
    ("template<typename T> T read(Buffer<T> from) { return from[0]; }", "return read(tex);"),
    ("float f(float x = tex[0]) { return x; }", "return f();"),
    (OVERLOADS, "return f(1.5);"),
    ("struct T { float operator[](uint at) { return tex[at]; } };", "T t; return t[i];"),
    (PAIR, "Pair p = (Pair)0; p.fill(); return p.b;"),
    ("static float start = tex[0];", "return start;"),
    ("static float s; void set() { s = tex[0]; }", "set(); return s;"),
    ("void get(out float x) { x = tex[0]; }", "float x; get(x); return x;"),
    ("#define READ tex[0]", "return READ;"),
    ("", "{ float tex = 1; } return tex[0];"),
    ("", "float tex = 1; return tex + ::tex[0];"),
    ("", "Buffer<float> alias = tex; return alias[0];"),
    ("", "uint n; tex.GetDimensions(n); return n;"),
    ("", "if (tex[0] > 0) return 1; return 2;"),
    ("", "if (tex[0] > 0) discard; return 0;"),
    ("", "clip(tex[0]); return 0;"),
    ("RWBuffer<float> sink;", "sink[0] = tex[0]; return 0;"),
    ("", "float a = 0, b = 0; for (uint k = 0; k < i; k++) { a += b; b = tex[k]; } return a;"),
    ("", "for (int k = 0; k < 3; k++) if (k == 2) return tex[0]; return 0;"),
    ("", "switch (i) { case 1: return tex[0]; default: break; } return 0;"),
    ("", "float4 v = float4(0, float2(1, tex[0]), 2); return v.z;"),
    ("", "float a[2] = { 1, tex[0] }; return a[i];"),
]
UNUSED = [
    (READ, "return 0;"),
    ("", "float tex = 1; return tex;"),
    ("float f(float tex) { return tex; }", "return f(1);"),
    (
        "struct S { float tex; float get() { return tex; } };",
        "S s = { 1 }; return s.get() + s.tex;",
    ),
    ("namespace n { static float tex = 1; float f() { return tex; } }", "return n::f();"),
    (OVERLOADS, "return f(float2(1, i));"),
    ("static float idle = tex[0];", "return 0;"),
    ("static const bool ON = false;", "if (ON) return tex[0]; return 0;"),
    ("enum Mode { A, B }; float f(Mode m) { return m == B ? tex[0] : 1; }", "return f(A);"),
    ("", "return false && tex[0] > 0;"),
    ("", "return 0; return tex[0];"),
    ("", "for (int k = 0; k < 0; k++) return tex[0]; return 0;"),
    ("", "for (int k = 0; k < 1; k++) if (k > 0) return tex[0]; return 0;"),
    ("", "switch (2) { case 1: return tex[0]; case 2: break; } return 0;"),
    (READ, "read(); return 0;"),
    ("", "float x = tex[0]; x = 1; return x;"),
    ("", "float x = 0; if (tex[0] > 0) x = 1; return i;"),
    ("", "return tex[0] * 0;"),
    ("Buffer<float> b; static Buffer<float> both[] = { tex, b };", "return both[1][0];"),
    (PAIR, "Pair p = (Pair)1; p.fill(); return p.first();"),
    (
        "void get(out float x, out float y) { x = 1; y = tex[0]; }",
        "float x, y; get(x, y); return x;",
    ),
    ("", "float4 v = float4(1, 2, 3, tex[0]); float3 rgb = v.rgb; return dot(rgb, i);"),
]
UNSURE = [
    ("", "if (i > 4 && i < 5) return tex[0]; return 0;"),
    ("", "if (i != 1 || i != 2) return 0; return tex[0];"),
    ("float f(uint k) { return 2 == k ? tex[0] : 1; }", "if (i == 1) return f(i); return 0;"),
    ("", "if (i > 3) return 0; switch (i) { case 7: return tex[0]; default: return 1; }"),
    ("", "return lerp(1, tex[0], 0);"),
    ("", "if (sinh(1) > 2) return tex[0]; return 0;"),
    ("", "for (int k = 0; k < 90; k++) if (k == 95) return tex[0]; return 0;"),
    ("", "if (i > 1) return 0; if (i > 1) return tex[0]; return 1;"),
    ("", "if (tex[0] > 0) return sin(i); else return sin(i);"),
    ("", "float w = i ? 1 : 2; if (w < 0) return tex[0]; return 0;"),
    ("", "float x; if (tex[0] > 0) x = i; return x;"),
    ("", "bool b; if (i > 1) b = false; if (i > 7) b = false; return b ? tex[0] : 0;"),
    ("", "precise float x = tex[0] * 0; return x;"),
    ("", "struct Local { float get() { return tex[0]; } } l; return l.get();"),
]
CASES = [
    (*case, use)
    for cases, use in ((USED, Status.USED), (UNUSED, Status.UNUSED), (UNSURE, Status.UNDECIDED))
    for case in cases
]


def shader(declarations, body):
    return f"""
        //- a.hlsl: dxc -T ps_6_0
        Buffer<float> tex;
        {declarations}
        float main(uint i : I) : SV_Target {{ {body} }}
    """


def uses(text, ask="of"):
    laid_out = analysis(text)
    return {b.name: getattr(laid_out.usage, ask)(b).name for b in laid_out.layout.bindings}


@pytest.mark.parametrize(("declarations", "body", "expected"), CASES)
def test_use(declarations, body, expected):
    assert uses(shader(declarations, body))["tex"] == expected.name


@needs_dxc
@pytest.mark.parametrize("case", CASES)
def test_dxc_agrees(case):
    laid_out, answer = compiled(shader(*case[:2]))
    assert answer.accepted, answer.messages
    assert not wrong_uses(laid_out, answer)


def test_a_buffer_is_used_through_its_data_alone():
    declarations = """cbuffer Data { float d; } cbuffer Shell { float s; Buffer<float> inner; }
        struct M { float tint; Buffer<float> map, spare; }; M m;"""
    assert uses(shader(declarations, "return d + inner[0] + m.map[0];")) == {
        **dict.fromkeys(("Data", "inner", "m.map"), "USED"),
        **dict.fromkeys(("tex", "Shell", "m.spare", "$Globals"), "UNUSED"),
    }


def test_attributes_reach_further_code():
    assert uses("""
        //- a.hlsl: dxc -T hs_6_0
        float level;
        struct P { float e[3] : SV_TessFactor; float i : SV_InsideTessFactor; };
        P constants() { return (P)level; }
        [patchconstantfunc("constants")] void main() {}
    """) == {"$Globals": "USED"}
    assert uses("""
        //- a.hlsl: dxc -T vs_6_0
        cbuffer Planes { float4 plane; }
        [clipplanes(plane)] float4 main() : SV_Position { return 0; }
    """) == {"Planes": "USED"}


def test_each_entry_point_has_its_own_answer():
    laid_out = analysis("""
        //- a.hlsl: dxc -T lib_6_6
        RWBuffer<float> sink : register(u0);
        [shader("compute")] [numthreads(1, 1, 1)] void busy() { sink[0] = 1; }
        [shader("compute")] [numthreads(1, 1, 1)] void idle() {}
    """)
    (sink,) = laid_out.layout.bindings
    answers = [laid_out.usage.of(sink, entry) for entry in (*laid_out.layout.entry_points, None)]
    assert answers == [Status.USED, Status.UNUSED, Status.USED]


def test_a_mention_counts_even_if_its_value_is_discarded():
    assert uses(shader("", "tex[0]; return 0;"), "mentions") == {"tex": "USED"}
    assert uses(shader("", "if (1 > 2) return tex[0]; return 0;"), "mentions") == {"tex": "UNUSED"}


def test_push_constants_are_used_through_their_members():
    text = shader("struct P { float a; }; [[vk::push_constant]] P push;", "return push.a;")
    assert uses(text.replace("dxc", "dxc -spirv")) == {"tex": "UNUSED", "push": "USED"}


def test_glsl_is_judged_as_glslang_does():
    assert (
        uses("""
        //- a.frag: glslang -V --amb
        #version 450
        layout(constant_id = 0) const bool SPECIAL = false;
        const bool PLAIN = false;
        uniform sampler2D named, unnamed, special, plain, counted[2];
        vec4 first = texture(named, vec2(0));
        vec4 second = texture(unnamed, vec2(0));
        layout(location = 0) out vec4 o;
        void main() {
            o = first * counted.length();
            if (SPECIAL) o = texture(special, vec2(0));
            o = PLAIN ? texture(plain, vec2(0)) : o;
        }
    """).items()
        >= {
            **dict.fromkeys(("named", "special"), "USED"),
            **dict.fromkeys(("unnamed", "plain", "counted"), "UNUSED"),
        }.items()
    )


def test_a_half_typed_body_proves_only_what_it_does_not_name():
    text = shader("Buffer<float> other;", "float x = ; return tex[0] + ;")
    assert uses(text) == {"tex": "UNDECIDED", "other": "UNUSED"}


def test_text_that_was_not_read_may_use_anything():
    assert uses(shader('#include "missing.hlsli"', "return 0;")) == {"tex": "UNDECIDED"}


def test_written_registers_that_do_not_overlap_ask_nothing(monkeypatch):
    monkeypatch.delattr(usage, "reachable")
    text = shader("Buffer<float> other : register(t1);", "return tex[0];")
    assert len(analysis(text.replace("> tex;", "> tex : register(t0);")).layout.bindings) == 2


@pytest.mark.parametrize(
    ("declarations", "body"),
    [
        ("float f(float x) { return f(x) + tex[0]; }", "return f(1);"),
        (
            "float f0() { return tex[0]; }"
            + "".join(f"float f{n + 1}() {{ return f{n}() + f{n}(); }}" for n in range(40)),
            "return f40();",
        ),
        ("", f"return {'(' * 3000}tex[0]{')' * 3000};"),
        ("", f"return tex[0]{' + 1' * 3000};"),
        ("", "float a[64][64][64][64] = { tex[0], 1 }; return a[i][i][i][i];"),
    ],
    ids=["recursion", "doubling", "brackets", "chain", "array"],
)
def test_code_too_large_to_follow_is_not_called_unused(declarations, body):
    assert uses(shader(declarations, body))["tex"] != "UNUSED"


TOKENS = """tex i x f S float float3 uint ( ) ( ) [ ] { } ; ; , . :: < > = += ++ - * ? : ! 0 1 2.5
    if else for while do switch case default break continue return const static dot mul lerp
    select asuint sincos GetDimensions this xyz _m00 struct"""


@settings(max_examples=80, derandomize=True, database=None, deadline=None)
@given(st.lists(st.sampled_from(TOKENS.split()), max_size=12))
def test_whatever_is_typed_after_an_effect_leaves_it_used(tokens):
    body = f"clip(tex[0]); float3 x = i; {' '.join(tokens)};"
    assert (
        uses(shader("struct S { float x; }; float f(float x) { return x; }", body))["tex"]
        != "UNUSED"
    )


@pytest.mark.parametrize(
    ("old", "new"),
    [("ON = true", "ON = false"), ("return x;", "return 0;"), ("float a, b;", "float b, a;")],
)
def test_an_edit_to_anything_that_was_read_changes_the_answer(tmp_path, old, new):
    text = """static const bool ON = true; struct S { float a, b; }; Buffer<float> tex;
        float relay(float x) { return x; }
        float main() : SV_Target { S s = { tex[0], 1 }; return ON ? relay(s.a) : 0; }"""
    invocation = compilers.parse_command(["dxc", "-T", "ps_6_0", "a.hlsl"], str(tmp_path))
    front_end, answers = FrontEnd(Files()), []
    for version in (text, text.replace(old, new), text):
        front_end.files.overlay(invocation.files[0], version)
        laid_out = compilers.analyse(invocation, front_end)
        answers.append(laid_out.usage.of(laid_out.layout.bindings[0]))
    assert answers == [Status.USED, Status.UNUSED, Status.USED]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("return tex[0];", "return 0;"),
        ("= read();", "= 1;"),
        ("float read() { return tex[0]; }", ""),
        ("register(t1)", "register(t2)"),
    ],
)
def test_reachable_code_is_found_again_only_when_code_changes(tmp_path, old, new):
    text = """Buffer<float> tex : register(t0);
        Buffer<float> other : register(t1);
        float read() { return tex[0]; }
        static float start = read();
        float main() : SV_Target { return start; }"""
    invocation = compilers.parse_command(["dxc", "-T", "ps_6_0", "a.hlsl"], str(tmp_path))
    front_end, words = FrontEnd(Files()), []
    for version in (text, text.replace(old, new)):
        front_end.files.overlay(invocation.files[0], version)
        words.append(compilers.analyse(invocation, front_end).usage.reach().words)
    code_is_same = old.startswith("register")
    assert "tex" in words[0]
    assert ("tex" in words[1]) == (words[1] is words[0]) == code_is_same
