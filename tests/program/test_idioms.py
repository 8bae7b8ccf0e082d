"""What names and pragmas mean where the languages differ. `pytest -m compiler` confirms each."""

import os

import pytest

from fixture import layout, offsets, slots
from generated.dxc_judge import compiled, needs_dxc
from generated.harness import last
from program.test_incremental import ROOT, Editor

HOLDERS = {
    "hlsl": (
        "dxc -T ps_6_0",
        "{}\ncbuffer C {{ S s; }}; float main() : SV_Target {{ return s.z; }}",
    ),
    "slang": (
        "slangc -target hlsl -entry main -stage fragment",
        "{}\nConstantBuffer<S> s; float main() : SV_Target {{ return s.z; }}",
    ),
    "comp": (
        "glslang -V",
        "#version 460\n{}\nlayout(binding = 0) buffer C {{ S s; }}; void main() {{ s.z = 1; }}",
    ),
}
ROWS, COLUMNS = "\n#pragma pack_matrix(row_major)\n", "\n#pragma pack_matrix(column_major)\n"
TWO = "static const int N = 2;"
# The language, declarations of a struct `S`, and the offset of its member `z`.
CASES = {
    "a member below does not hide": (
        "hlsl",
        TWO + "struct S { float4 a[N]; static const int N = 5; float4 b[N]; float z; };",
        112,
    ),
    "nor does the rest of a namespace": (
        "hlsl",
        TWO + "namespace n { struct S { float4 a[N]; float z; }; static const int N = 5; }"
        "using namespace n;",
        32,
    ),
    "one `using` leads to another": (
        "hlsl",
        "namespace a { struct S { float4 v; float z; }; } namespace b { using namespace a; }"
        "using namespace b;",
        16,
    ),
    "in Slang it does": (
        "slang",
        TWO + "struct S { float4 a[N]; static const int N = 5; float z; };",
        80,
    ),
    "a Slang enum keeps its cases": (
        "slang",
        TWO + "struct S { enum K { N = 5 }; float4 a[N]; float z; };",
        32,
    ),
    "unless it is told not to": (
        "slang",
        TWO + "struct S { [UnscopedEnum] enum K { N = 5 }; float4 a[N]; float z; };",
        80,
    ),
    "a constant defined outside its struct": (
        "hlsl",
        "struct K { static const uint N; }; static const uint K::N = 3;"
        "struct S { float4 a[K::N]; float z; };",
        48,
    ),
    "a specialisation found through a default": (
        "hlsl",
        "template<typename T, int N = 2> struct B { T a[N]; };"
        "template<> struct B<float4, 2> { float4 a; }; struct S { B<float4> b; float z; };",
        16,
    ),
    "a typedef keeps its pragma": (
        "hlsl",
        f"{ROWS}typedef float2x4 M;{COLUMNS}struct S {{ M m; float z; }};",
        32,
    ),
    "one without takes that of its use": (
        "hlsl",
        f"typedef float2x4 M;{ROWS}struct S {{ M m; float z; }};",
        32,
    ),
    "but not through an array": (
        "hlsl",
        f"typedef float2x4 M[2];{ROWS}struct S {{ M m; float z; }};",
        120,
    ),
    "nor through a template's parameter": (
        "hlsl",
        ROWS + "template<typename T> struct B { matrix<T, 2, 4> m; };"
        "struct S { B<float> b; float z; };",
        56,
    ),
    "a template's argument loses its order": (
        "hlsl",
        "typedef row_major float2x4 M; template<typename T> struct B { T m; };"
        "struct S { B<M> b; float z; };",
        56,
    ),
    "another language's keywords name HLSL types": (
        "hlsl",
        "struct buffer { float4 a; }; struct module { float4 a; };"
        "struct S { buffer b; module m; float z; };",
        32,
    ),
    "and GLSL types": (
        "comp",
        "struct pass { vec4 a; }; struct var { vec4 a; }; struct S { pass p; var v; float z; };",
        32,
    ),
    "GLSL folds lengths and built-in functions": (
        "comp",
        "const int T[] = int[](1, 2, 3); const int N = int(ceil(2.5) + floor(1.5) + pow(2, 2));"
        "struct S { float a[T.length()]; float b[N]; float z; };",
        44,
    ),
}
BRANCHES = "\nstruct S { float a; float z; };\n#else\nstruct S { float z; };\n#endif"
CONDITIONS = {  # and whether each language takes the branch
    "#if -1 > 0u": {"hlsl": True, "slang": False},
    "#if 010 == 10": {"hlsl": False, "slang": True, "comp": False},
    "#ifdef __COUNTER__": {"hlsl": True, "slang": False},
    "#ifdef __has_include": {"hlsl": True, "slang": False},
    "#if 0b1": {"slang": False},
    "#if 0\n#elifdef __LINE__": {"hlsl": False, "slang": False, "comp": False},
    "// /\\ \n#define A\n#ifdef A": {"hlsl": False, "slang": True, "comp": True},
    '#pragma push_macro("A")\n#define A\n#pragma pop_macro("A")\n#ifdef A': {
        "hlsl": True,
        "slang": True,
        "comp": True,
    },
}
CASES |= {
    f"{language} {condition}": (language, condition + BRANCHES, 4 * taken)
    for condition, outcomes in CONDITIONS.items()
    for language, taken in outcomes.items()
}


def shader(language, declarations):
    command, holder = HOLDERS[language]
    return f"//- a.{language}: {command}\n{holder.format(declarations)}"


@pytest.mark.parametrize(("language", "declarations", "expected"), CASES.values(), ids=CASES)
def test_offset(language, declarations, expected):
    found = offsets(shader(language, declarations))
    assert [offset for name, offset in found.items() if name.endswith("s.z")] == [expected]


@needs_dxc
@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
def test_the_compiler_agrees(case):
    laid_out, answer = compiled(shader(*case[:2]))
    assert answer.accepted, answer.messages
    assert case[2] in [offset for name, offset in answer.offsets if last(name) == "z"]
    assert laid_out.layout.certain


@pytest.mark.parametrize(
    ("command", "attribute", "expected"),
    [
        ("slangc -target spirv", "vk_binding(3)", "binding3"),
        ("slangc -target spirv", "vk::Binding(3)", "binding0"),
        ("dxc -T ps_6_0 -spirv", "vk_binding(3)", "binding0"),
    ],
)
def test_each_compiler_has_its_own_spellings(command, attribute, expected):
    assert slots(f"""
        //- a.hlsl: {command}
        [[{attribute}]] Buffer<float> t;
        [shader("pixel")] float main() : SV_Target {{ return t[0]; }}
    """) == {"t": expected}


def test_defining_a_static_member_declares_no_uniform():
    text = "struct S { static uint n; float z; }; uint S::n = 3;"
    assert [binding.name for binding in layout(shader("hlsl", text)).bindings] == ["C"]


def test_moving_a_global_past_a_definition_changes_what_it_names():
    editor, path = Editor("water.hlsl"), os.path.join(ROOT, "water.hlsl")
    lines = ["Buffer<float> t[N];", "static const int N = 5;"]
    for order, expected in ((lines, "t0[2]"), (lines[::-1], "t0[5]")):
        text = "\n".join([TWO, "namespace n {", *order, "}"])
        found = editor.write(path, text + "float main() : SV_Target { return n::t[0][0]; }")
        assert list(found[0].values()) == [expected]
