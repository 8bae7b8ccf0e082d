"""However a small text multiplies its members, a program stays within the limit."""

import pytest

from bindlens import limits
from bindlens.invocation import Entry, Language
from bindlens.source.expansion import TroubleKind
from program.building import build, variables

# `S15` has 98,302 members.
TYPES = "struct S0 { Texture2D t; };\n" + "".join(
    f"struct S{n + 1} {{ S{n} a, b; }};\n" for n in range(15)
)
PAIR = "template<typename T> struct Pair { T a, b; };\n"


def repeated(text, separator="\n"):
    return separator.join(text.replace("#", str(n)) for n in range(200))


def is_refused(program):
    return [trouble.kind for trouble in program.troubles] == [TroubleKind.TOO_LARGE]


@pytest.mark.parametrize(
    "declaration",
    [
        "S15 v#;",
        "namespace n# { S15 v#; }",
        "cbuffer v# { S15 s; }",
        "StructuredBuffer<S15> v#;",
        "Pair<" * 15 + "Texture2D" + " >" * 15 + " v#;",
        "S1 v#[40000];",
    ],
)
def test_variables_past_the_limit_are_left_out_and_the_rest_are_kept(declaration):
    program = build(f"{TYPES}{PAIR}{repeated(declaration)} Texture2D last;", Language.HLSL)
    assert is_refused(program)
    assert list(variables(program)) == ["v0", "last"]


def test_the_limit_is_shared_by_all_modules():
    files = {"types.slang": TYPES + "S15 first;"}
    assert is_refused(build("import types; S15 second;", files=files))


def test_entry_points_past_the_limit_are_left_out():
    program = build(TYPES + repeated('[shader("compute")] void main#(uniform S15 s) {}'))
    assert is_refused(program)
    assert [entry.name for entry in program.entry_points] == ["main0"]


@pytest.mark.parametrize(
    "source", ["void main({}) {{}}", '[patchconstantfunc("f")] void main() {{}} void f({}) {{}}']
)
def test_parameters_count(source):
    text = TYPES + source.format(repeated("S15 p#", ","))
    assert is_refused(build(text, Language.HLSL, entries=(Entry("main"),)))


@pytest.mark.parametrize(
    ("language", "declaration"),
    [
        (Language.HLSL, "Texture2D v[{}];"),
        (Language.HLSL, "ConstantBuffer<Data> v[{}];"),
        (Language.HLSL, "Data v[{}];"),
        (Language.SLANG, "S1 v[{}];"),
    ],
)
def test_an_array_that_is_one_range_counts_once(language, declaration):
    source = declaration.format(10 * limits.FLATTENED_MEMBERS)
    assert build(f"{TYPES} struct Data {{ float x; }}; {source}", language).troubles == ()
