import pytest

from bindlens.program.types import Unknown
from bindlens.source.expansion import TroubleKind
from program.building import build, describe, variables, written

AROUND = """Texture2D before;
{}
[[vk::binding(1)]] Texture2D after : register(t1);
float4 main() : SV_Target
{{
    float local = 1;
    return local;
}}
SamplerState last;
"""


@pytest.mark.parametrize(
    "typed",
    [
        "Textu",
        "Texture2D<flo",
        "Texture2D typed",
        "Texture2D typed[",
        "Texture2D typed : regi",
        "Texture2D typed : register(t",
        "Texture2D typed : register(t0)",
        "[[vk::binding(",
        "static const int N = 1",
        "static const int N = (1 +",
        "struct",
        "struct S {",
        "struct S {\n    float a;",
        "cbuffer typed {\n    float4 a : packoff",
        "void f(",
        "void f() {",
        "void f()\n{\n    if (x) {\n    float local;\n}",
        "void f()\n{\n    if (x)\n    }\n    float local;\n}",
        "}",
        '"',
    ],
)
@pytest.mark.parametrize("wrapper", ["{}", "namespace n {{\n{}}}\n"])
def test_half_typed_code_keeps_its_neighbours_and_invents_nothing(typed, wrapper):
    program = build(wrapper.format(AROUND.format(typed)))
    found = variables(program)
    invented = found.keys() - {"before", "typed", "after", "last"}
    assert {"before", "after", "last"} <= found.keys()
    assert describe(found["after"].type) == "Texture2D"
    assert found["after"].annotations.attribute("vk::binding").number() == 1
    assert not invented or (program.troubles and "namespace" in wrapper)


def test_a_body_that_takes_the_brace_of_its_namespace_is_a_trouble():
    assert build("namespace n {\n  void f() {\n  Texture2D swallowed;\n}\n").troubles


def test_a_broken_member_spoils_only_what_follows_it():
    program = build("cbuffer C {\n    float a;\n    float4 b[;\n    float c;\n};")
    fields = variables(program)["C"].type.element.fields
    assert [field.name for field in fields] == ["a", "b", "?", "c"]
    assert isinstance(fields[2].type, Unknown)
    assert written(program, fields[3].span) == "c"


@pytest.mark.parametrize("source", ["Texture2D t", "Texture2D t\nfloat x;", "[[vk::binding(0)]]"])
def test_an_unfinished_declaration_is_a_trouble(source):
    program = build(source)
    assert {trouble.kind for trouble in program.troubles} == {TroubleKind.MALFORMED}
    assert "" not in variables(program)


@pytest.mark.parametrize(
    "source", ["DECLARE(albedo, 0);", "API Texture2D t;", "Texture2D t : SLOT(0);"]
)
def test_a_macro_that_is_not_defined_is_a_trouble(source):
    assert [trouble.kind for trouble in build(source).troubles] == [TroubleKind.MALFORMED]


@pytest.mark.parametrize(
    "source",
    [
        "struct A { A a; }; A x;",
        "struct A { B b[2]; }; struct B : A {}; A x;",
        "typedef B A; typedef A B; A x;",
        "static const int N = N + 1; float x[N];",
    ],
)
def test_a_definition_that_needs_itself_is_a_trouble(source):
    assert [trouble.kind for trouble in build(source).troubles] == [TroubleKind.RECURSIVE_TYPE]


def _chain(template, count):
    steps = "".join(template.format(n=n + 1, before=n) for n in range(count))
    return f"struct S0 {{ Texture2D t; }};\n{steps} S{count} x;"


@pytest.mark.parametrize(
    "source",
    [
        _chain("struct S{n} {{ S{before} a, b; }};\n", 40),
        _chain("struct S{n} {{ S{before} a; }};\n", 3000),
        _chain("struct S{n} : S{before} {{ }};\n", 3000),
        _chain("typedef S{before} S{n};\n", 3000),
        _chain("typedef Tuple<S{before}, S{before}> S{n};\n", 40),
        "struct Grow<T> { Grow<Grow<T>> a; Grow<T[2]> b; } Grow<int> x;",
    ],
    ids=["doubling", "fields", "bases", "aliases", "tuples", "generic"],
)
def test_types_past_a_limit_are_refused(source):
    troubles = build(source, intrinsics=frozenset({"Tuple"})).troubles
    assert TroubleKind.TOO_LARGE in {trouble.kind for trouble in troubles}


@pytest.mark.parametrize("bracket", ["(", "[", "{", "<", "struct S {", "a<", "namespace n {"])
def test_a_heap_of_open_brackets_is_a_trouble(bracket):
    program = build("Texture2D kept;\n" + bracket * 100_000)
    assert "kept" in variables(program)
    assert program.troubles
