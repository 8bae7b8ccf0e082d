"""C and C++. `generated/test_hosts.py` holds the rules of layout against the compilers."""

import pytest

from bindlens.hosts import described
from hosts.host_fixture import brief, project, struct

GLM = "#include <glm/glm.hpp>\n"
ALIGNED = "#define GLM_FORCE_DEFAULT_ALIGNED_GENTYPES\n#define GLM_FORCE_INTRINSICS\n"
USES_GLM = "struct S { float a; glm::vec3 b; };"
SPELLINGS = """#ifdef _MSC_VER
#define ALIGN(n) __declspec(align(n))
#else
#define ALIGN(n) __attribute__((aligned(n)))
#endif
"""
SWITCH = "#ifdef WIDE\n{}\n#else\n{}\n#endif\n"

CERTAIN = [
    ("struct S { bool a, b; float c[2][3]; double* d; };", "a@0 b@1 c@4 d@32 =40"),
    ("struct S { char a; union { int b; struct { short c, d; }; }; };", "a@0 b@4 c@4 d@6 =8"),
    ("struct B { int a; }; struct E {}; struct D : E { int z; }; struct S : B { D b; };", "a@0 b@4 =8"),
    ("typedef struct S { struct S* a; int (*b)(int); char c; } S;", "a@0 b@8 c@16 =24"),
    ("typedef struct { char a; int b; } S;", "a@0 b@4 =8"),
    ("enum { N = 2, M }; struct S { std::array<short, M * 2> a; char b; };", "a@0 b@12 =14"),
    ("enum class E : uint8_t { A }; enum F { B }; struct S { E a, b; F c; };", "a@0 b@1 c@4 =8"),
    ("struct S { uint32_t a : 3, b : 29, c : 1; };", "a@0 b@0 c@4 =8"),
    ("template <class T, int N> struct V { using U = T; U v[N]; }; struct S { V<short, 3> a; V<double, 1>::U b; };", "a@0 b@8 =16"),
    ("namespace a::b { using T = char; } using namespace a; using namespace b; struct S { T x, y; };", "x@0 y@1 =2"),
    ("using T = char; void f() { using T = int; } void g() { struct S { T a, b; }; }", "a@0 b@1 =2"),
    ("struct B { enum { N = 3 }; }; struct C : B { void f(); }; void C::f() { struct { int a[N], b; } S; }", "a@0 b@12 =16"),
    ("void f() { __declspec(align(16)) struct { float a; } S; }", "a@0 =16"),
    ("struct S { char a; int b alignas(8), c; _Alignas(32) char d; };", "a@0 b@8 c@12 d@32 =64"),
    ("struct S { char a; int b; } __attribute__((packed));", "a@0 b@1 =5"),
    (SPELLINGS + "struct ALIGN(32) S { char a; ALIGN(8) int b; };", "a@0 b@8 =32"),
    ("#pragma pack(push, 2)\nstruct S { char a; int b; };\n#pragma pack(pop)", "a@0 b@2 =6"),
    ("#pragma pack(1)\n#pragma pack()\nstruct S { char a; int b; };", "a@0 b@4 =8"),
    ("#include <pshpack1.h>\nstruct S { char a; int b; };\n#include <poppack.h>", "a@0 b@1 =5"),
    ("__pragma(pack(push, 1)) struct S { char a; int b; }; __pragma(pack(pop))", "a@0 b@1 =5"),
    ('struct S { S() : a{1}, b(2) { @ "}" } int a; S& operator=(S) { return *this; } int b; };', "a@0 b@4 =8"),
    ("struct S { int a;\n#ifdef DEBUG\nvoid dump();\n#endif\nint b; };", "a@0 b@4 =8"),
    ("struct S { int a;\n#if defined(__cplusplus) || defined(X)\nint b;\n#endif\n};", "a@0 b@4 =8"),
    ("#ifndef N\n#define N 3\n#endif\nstruct S { int a[N], b; };", "a@0 b@12 =16"),
    (SWITCH.format("#define API __declspec(dllexport)", "#define API") + "struct API S { int a; };", "a@0 =4"),
    ("#ifdef _WIN32\nstruct S { BOOL a; XMMATRIX b; };\n#endif", "a@0 b@16 =80"),
    ("using namespace DirectX; struct S { XMFLOAT3 a; XMFLOAT3A b; VkBool32 c; };", "a@0 b@16 c@32 =48"),
    ("struct S { std::array<char, (1 << 2)> a; float b = f(1 < 2); void g(int (*)(int)); };", "a@0 b@4 =8"),
    (SWITCH.format("#define N 8", "#define N 4") + "struct S { int a = N; int b{N}; };", "a@0 b@4 =8"),
    (GLM + USES_GLM, "a@0 b@4 =16"),
    (ALIGNED + GLM + USES_GLM, "a@0 b@16 =32"),
    (GLM + ALIGNED + USES_GLM, "a@0 b@4 =16"),
    ("template <class T> struct S { T a; };", "GENERIC"),
    ("struct S { int a;", "NOT_PARSED"),
]  # fmt: skip
DOUBTFUL = [
    ("struct S { int a; long b; int c; };", "a@0 b@? c@? =?", "platform"),
    ("struct S { wchar_t a[2]; };", "a@? =?", "platform"),
    ("struct S { int a : 4; char b : 2; };", "a@0 b@? =?", "platform"),
    ("struct B { B(); int a; char b; }; struct S : B { char c; };", "a@0 b@4 c@? =?", "platform"),
    ("enum E { A = 1ull << 40 }; struct S { E a; };", "a@? =?", "platform"),
    ("struct S { int a;\n#ifdef _WIN32\nint b;\n#endif\nint c; };", "a@0 b@? c@? =?", "platform"),
    ("#define GLM_FORCE_DEFAULT_ALIGNED_GENTYPES\n" + GLM + USES_GLM, "a@0 b@? =?", "platform"),
    ("struct S { int a; Mystery b; int c; };", "a@0 b@? c@? =?", "`Mystery`"),
    ("struct S : Mystery { int a; };", "a@? =?", "`Mystery`"),
    ("struct S { int a, b[COUNT]; };", "a@0 b@? =?", "`COUNT`"),
    ("struct S { int a; ALIGN(16) int b; int c; };", "a@0 c@? =?", "could not be parsed"),
    ("struct S { int a; FIELDS(b); int c; };", "a@0 c@? =?", "could not be parsed"),
    ("struct S { int a;\nCOMMON_FIELDS\nvoid f(); int c; };", "a@0 c@? =?", "could not be parsed"),
    ("struct S { int a; COMMON_FIELDS; int c; };", "a@0 c@? =?", "could not be parsed"),
    ('struct S { int a;\n#include "fields.inc"\nint c; };', "a@0 c@? =?", "`fields.inc`"),
    ("struct S { char a; int b; } PACKED;", "a@? b@? =?", "`PACKED`"),
    ("struct S { virtual void f(); int a; };", "=?", "`virtual`"),
    ("struct S { int a;\n#ifdef FOG\nint b;\n#endif\nint c; };", "a@0 c@? =?", "`FOG`"),
    ("struct S { int a;\n#if HAS(FOG)\nint b;\n#endif\n};", "a@0 b@? =?", "`HAS`"),
    (SWITCH.format("using T = double;", "using T = float;") + "struct S { int a; T b; };", "a@0 b@? =?", "`WIDE`"),
    (SWITCH.format("#define N 8", "#define N 4") + "#define M N\nstruct S { int a; int b[M]; };", "a@0 b@? =?", "`WIDE`"),
    (SWITCH.format("#define A alignas(16)", "#define A") + "struct S { int a; A int b; };", "a@0 b@? =?", "`WIDE`"),
    ("#ifdef TIGHT\n#pragma pack(1)\n#endif\nstruct S { char a; int b; };", "a@? b@? =?", "`TIGHT`"),
    ("template <class T> struct V { T v; }; template <> struct V<bool> { int v; }; struct S { V<bool> a; };", "a@? =?", "template"),
    ("typedef float V __attribute__((vector_size(16))); struct S { V a; };", "a@? =?", "vector_size"),
    ("struct S { int a; S b; };", "a@0 b@? =?", "holds itself"),
]  # fmt: skip


@pytest.mark.parametrize(("text", "expected"), CERTAIN)
def test_a_layout(tmp_path, text, expected):
    assert brief(struct(tmp_path, {"a.cpp": text}).layout) == expected


@pytest.mark.parametrize(("text", "expected", "cause"), DOUBTFUL)
def test_a_doubt_starts_at_the_member_that_brings_it(tmp_path, text, expected, cause):
    layout = struct(tmp_path, {"a.cpp": text}).layout
    assert brief(layout) == expected
    assert cause in layout.doubt.cause


def test_a_nested_struct_holds_as_far_as_its_own_members_do(tmp_path):
    text = "struct I { int x; Mystery y; }; struct S { I a; I b; };"
    layout = struct(tmp_path, {"a.cpp": text}).layout
    assert (brief(layout), brief(layout.members[0].type)) == ("a@0 b@? =?", "x@0 y@? =?")


def test_a_build_settles_a_switch(tmp_path):
    files = {"a.cpp": "struct S { int a;\n#ifdef FOG\nint b;\n#endif\n};"}
    assert brief(struct(tmp_path, files, defines=(("FOG", "1"),)).layout) == "a@0 b@4 =8"
    assert brief(struct(tmp_path, files, defines=(("FOG", None),)).layout) == "a@0 =4"


def test_a_shared_header_has_the_types_of_its_includer(tmp_path):
    files = {
        "shaders/light.hlsli": "#define CB(name) struct name\nCB(S) { float3 a; float b; };",
        "tight.cpp": 'using float3 = XMFLOAT3;\n#include "LIGHT.hlsli"\n',
        "wide.cpp": 'using float3 = XMVECTOR;\n#include "shaders\\light.hlsli"\n',
        "late.cpp": '#include "shaders/light.hlsli"\nusing float3 = XMFLOAT3;\n',
    }
    seen = [brief(struct(tmp_path, files, includer=name).layout) for name in list(files)[1:]]
    assert seen == ["a@0 b@12 =16", "a@0 b@16 =32", "a@? b@? =?"]


def test_a_header_is_the_nearest_of_its_name_unless_two_are_as_near(tmp_path):
    text = '#include "types.h"\nstruct S { T a, b; };'
    headers = {"one/inc/types.h": "using T = char;", "two/inc/types.h": "using T = int;"}
    assert brief(struct(tmp_path, {"one/src/a.cpp": text} | headers).layout) == "a@0 b@1 =2"
    assert brief(struct(tmp_path, {"three/a.cpp": text} | headers).layout) == "a@? b@? =?"


def test_glm_is_aligned_by_a_build_or_an_includer(tmp_path):
    files = {"a.h": GLM + USES_GLM, "a.cpp": ALIGNED + '#include "a.h"'}
    defines = (("GLM_FORCE_DEFAULT_ALIGNED_GENTYPES", ""), ("GLM_FORCE_AVX", ""))
    assert brief(struct(tmp_path, files, includer="a.cpp").layout) == "a@0 b@16 =32"
    assert brief(struct(tmp_path, files, defines=defines).layout) == "a@0 b@16 =32"
    assert brief(struct(tmp_path, files).layout) == "a@0 b@? =?"


def test_a_project_adds_a_type(tmp_path):
    files = {"a.cpp": "using namespace math; struct S { float a; Vec3 b; math::Vec3 c; };"}
    types = (("math::Vec3", described("float3", alignment=16)),)
    assert brief(struct(tmp_path, files, types=types).layout) == "a@0 b@16 c@32 =48"


def test_names_comments_and_places(tmp_path):
    text = """namespace app { struct B { int z; };
class C {
    /* Sent
       each frame. */
    struct S : B { // per view
        alignas(16) const glm::mat3x4 a[2]; union { Mystery b; };
    };
}; }"""
    found = struct(tmp_path, {"a.cpp": text})
    written = found.layout.members[1].written
    places = written.name_place, written.type_place, written.declaration, found.place
    assert (found.qualified_name, found.member_names) == ("app::C::S", ("z", "a", "b"))
    assert found.comment == "/* Sent\neach frame. */\n// per view"
    assert written.type == "glm::mat3x4[2]"
    assert found.layout.members[1].type.shape.element.shape[1:] == (4, 3, False, 16)
    assert [text[start:end] for _, start, end in places] == [
        "a",
        "glm::mat3x4",
        "alignas(16) const glm::mat3x4 a[2];",
        "S",
    ]


def test_an_edit_of_a_header_reaches_the_struct(tmp_path):
    files = {"a.cpp": '#include "t.h"\nstruct S { T a, b; };', "t.h": "using T = char;"}
    hosts, path = project(tmp_path, files), str(tmp_path / "a.cpp")
    assert brief(hosts.read(path).structs[0].layout) == "a@0 b@1 =2"
    hosts._files.overlay(str(tmp_path / "t.h"), "using T = int;")
    assert brief(hosts.read(path).structs[0].layout) == "a@0 b@4 =8"
