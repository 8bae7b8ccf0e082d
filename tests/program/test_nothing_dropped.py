"""A declaration is understood, or the program says that it is not."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bindlens.invocation import Entry, Language
from bindlens.program.types import Unknown, innermost
from bindlens.source.expansion import TroubleKind
from program.building import build, describe, types, variables

HLSL, SLANG, GLSL = Language.HLSL, Language.SLANG, Language.GLSL


def kinds(program):
    return {trouble.kind for trouble in program.troubles}


@pytest.mark.parametrize(
    "source",
    [
        # A macro that is not defined.
        "CBUFFER(Frame, 0) { float4 tint; };",
        "BINDING(0, 1) cbuffer Frame { float4 tint; };",
        "struct ALIGNED Light { float4 color; };",
        "Texture2D NAME(albedo) : register(t0);",
        "[[vk::binding(0)]] Texture2D NAME(albedo);",
        # A half-typed line above a declaration.
        *(
            f"{line}\nTexture2D albedo;"
            for line in (
                "static const int N =",
                "static const int N = 1 + f(2) *",
                "void f()",
                "void f<T>() where T : I",
                "struct S :",
                "typealias A =",
                "module",
                "pass",
                "precision",
                "property",
                "type_param",
                "using",
            )
        ),
        "struct Light\ncbuffer Frame { float4 tint; };",
        "Texture2D albedo using namespace n;",
        # A slip of one character or word.
        "Texture2D albedo,\nSamplerState linear_;",
        "uniform Texture2Dalbedo;",
        "uniform Frame = { float4 tint; };",
        "property\ncbuffer Frame { float4 tint; };",
        "import;",
        "cbuffer Frame register(b0) { float4 tint; };",
        "cbuffer : Frame { float4 tint; };",
        "static Frame { float4 tint; };",
        "Texture2D Frame { float4 tint; };",
        "[[vk::binding(0) 1]] Texture2D albedo;",
        "struct pass { Texture2D t; }; pass p;",
        # A brace that is missing, or hidden.
        "cbuffer Frame {\nfloat4 tint;\n",
        "void f() {\n    g();\n    Texture2D albedo;\n",
        "void f() { albedo.Load(x'); }",
    ],
)
@pytest.mark.parametrize("language", [HLSL, SLANG])
def test_text_that_parses_as_something_else_is_a_trouble(source, language):
    assert kinds(build(source, language)) == {TroubleKind.MALFORMED}


@pytest.mark.parametrize(
    "source",
    [
        "layout(binding = 0) uniformTint { vec4 c; } tint;",
        "layout(binding = 0) uniform { vec4 c; } tint;",
        "layout(binding = 0) readonly Tint { vec4 c; } tint;",
        "layout(binding = 0) uniform sampler2Dalbedo;",
        "layout(location = 0) vec4 color;",
        "layout(location = 0) out; vec4 color;",
        "layout(std430 binding = 0) buffer B { int n; };",
        "SET(0) uniform Tint { vec4 c; };",
        "sampler2D albedo;",
        "layout(SLOT) uniform sampler2D albedo;",
        "layout(SET(1), binding = 0) uniform Tint { vec4 c; } tint;",
        "layout(binding = 0, PACKING) uniform Tint { vec4 c; };",
        "layout(PACKING) buffer;",
    ],
)
def test_a_glsl_declaration_that_lacks_a_part_is_a_trouble(source):
    assert kinds(build(source, GLSL)) == {TroubleKind.MALFORMED}


@pytest.mark.parametrize("parameters", ["float4 a float2 b : B", "IN float2 b : B", "float2"])
def test_a_parameter_that_is_not_understood_matters_only_in_an_entry_point(parameters):
    source = f"void main() {{}} void other({parameters}) {{}}"
    assert kinds(build(source, entries=(Entry("main"),))) == set()
    assert kinds(build(source, entries=(Entry("other"),))) == {TroubleKind.MALFORMED}


@pytest.mark.parametrize("line", ["void f()", "static int k =", "property", "float a,"])
def test_a_swallowed_member_leaves_a_field_of_unknown_type(line):
    fields = variables(build(f"struct S {{\n{line}\nfloat b;\n}}; S s;"))["s"].type.fields
    assert any(isinstance(field.type, Unknown) for field in fields)


def test_an_enumerator_after_a_missing_comma_has_no_value():
    assert "cannot read" in describe(
        variables(build("enum E { A B, C }; float x[E::C];"))["x"].type
    )


@pytest.mark.parametrize(
    ("language", "source"),
    [
        (HLSL, "static const uint N = (unsigned int)1.f + sizeof x + a<b > 2;"),
        (HLSL, 'static const string S = "two words";'),
        (HLSL, "SamplerState s { Filter = MIN_MAG_MIP_LINEAR; Texture = <t>; };"),
        (HLSL, "technique T { pass P { VertexShader = compile vs_2_0 f(); } }"),
        (HLSL, "struct B : public A { B(int x) {} float f() const { return 0; } };"),
        (HLSL, "void f() {\n    if (x) {\n    g();\n}\n"),
        (HLSL, "void f() {\n"),
        (SLANG, "module m; func f(x: int) throws E -> no_diff float { }"),
        (SLANG, "void f<T, U>() where T : I where optional U : J { }"),
        (SLANG, "static let b = x as T; static var c = new C();"),
        (GLSL, "precision highp float; invariant gl_Position, color;"),
        (GLSL, "layout(STD140, ROW_MAJOR, BINDING = 1) uniform U { mat4 m; };"),
        (GLSL, "layout(EARLY_FRAGMENT_TESTS) in; layout(RGBA8) uniform image2D image;"),
        (GLSL, "layout(std430) buffer; layout(buffer_reference) buffer Node;"),
        (GLSL, "layout(binding = 2, offset = 4) uniform atomic_uint;"),
        (GLSL, "layout(location = 0) rayPayloadEXT vec4 hit;"),
    ],
)
def test_unusual_code_is_no_trouble(language, source):
    assert "a" in types(f"{source}\nuniform float a;", language)


SHADERS = {
    HLSL: """struct Light { float4 color; float range; };
[[vk::binding(0, 1)]] Texture2D<float4> albedo : register(t0);
static const int COUNT = 2;
cbuffer Frame : register(b0) { float4 tint; Light lights[COUNT]; };
float helper(float x) { return x; }
SamplerState wrap;
""",
    GLSL: """layout(binding = 0) uniform Frame { mat4 view; vec4 tint; };
const int COUNT = 2;
layout(set = 1, binding = 1) uniform sampler2D albedo[COUNT];
float helper(float x) { return x; }
layout(location = 0) out vec4 color;
""",
}
SLIPS = [*"\xa0\u200b\u201d\x1a@,{}()[]<>=:\"'#", " ", "\n", " MACRO ", " MACRO(1) ", "\nstruct\n"]


def _names(declared):
    """The names of variables and their members, with None for each whose type is unknown."""
    for variable in declared:
        type_ = innermost(variable.type)
        inside = getattr(type_, "element", None) or type_
        yield None if isinstance(inside, Unknown) else variable.name
        yield from _names(getattr(inside, "fields", ()))


@settings(max_examples=600, derandomize=True, database=None, deadline=None)
@given(st.sampled_from(list(SHADERS)), st.integers(0, 200), st.sampled_from(SLIPS), st.booleans())
def test_no_slip_drops_a_declaration_in_silence(language, position, slip, replaces):
    source = SHADERS[language]
    tokens = list(re.finditer(r"\w+|\S", source))
    start, end = tokens[position % len(tokens)].span()
    is_punctuation = not source[start].isalnum()
    program = build(
        source[:start] + slip + source[end if replaces and is_punctuation else start :], language
    )
    before, after = (set(_names(variables(p).values())) for p in (build(source, language), program))
    renamed = {name.strip("\u201d") for name in after if name}
    if source[start - 1 : end] == "};" and slip.strip() in renamed:
        renamed.add("Frame")  # The block has been given an instance name, and goes by that.
    assert program.troubles or None in after or before <= renamed
