"""Each expected result is GNU cpp's."""

import pytest

from preprocessing import Project, words

CASES = {
    "object": ("#define N 4\nint a[N], N2, _N;", "int a [ 4 ] , N2 , _N ;"),
    "not in literals": ('#define f 4\n"f" \'f\' 1.f a.f R"(\nf)"', '"f" \'f\' 1.f a . 4 R"(\nf)"'),
    "redefined": ("#define N 1\nN\n#undef N\nN\n#define N 2\nN", "1 N 2"),
    "name without a call": ("#define F(x) x\nF + F\n(1)", "F + 1"),
    "space makes an object": ("#define F (x) x\nF(1)", "( x ) x ( 1 )"),
    "nested commas": ("#define F(a, b) b a\nF((1, 2), ')')", "')' ( 1 , 2 )"),
    "empty arguments": ("#define F(a, b) [a|b]\n#define G() g\nF(,) G()", "[ | ] g"),
    "self": ("#define a a b\n#define b a\na b", "a a a b"),
    "stays painted": ("#define F(x) x\n#define a F(a) 1\nF(F(a))", "a 1"),
    "rescans what follows": ("#define G(x) <x>\n#define F(x) x G\nF(1)(2)", "1 < 2 >"),
    "object names a function": ("#define G(x) <x>\n#define F G\nF (2) F", "< 2 > G"),
    "call opens in a body": ("#define G(x) <x>\n#define F G(1 +\nF (2)) 3", "< 1 + ( 2 ) > 3"),
    "call spans a conditional": ("#define F(a) <a>\nF(\n#if 0\n1\n#else\n2\n#endif\n)", "< 2 >"),
    "paste": ("#define P(a, b) a##b\n#define N 1\nP(t, N) P(, N) P(N,) P(<, <) P(,)", "tN 1 1 <<"),
    "paste late": ("#define P(a, b) a##b\n#define Q(a, b) P(a, b)\n#define N 1\nQ(t, N)", "t1"),
    "paste thrice": ("#define P(a, b, c) a ## b ## c\nP(x,,z) P(,,z) P(1 2,3,4 5)", "xz z 1 234 5"),
    "paste makes a macro": ("#define AB 7\n#define P A ## B\nP", "7"),
    "stringize": ('#define S(x) #x\nS(  a  +\n"b\\n" ) S()', '"a + \\"b\\\\n\\"" ""'),
    "stringize late": ("#define S(x) #x\n#define T(x) S(x)\n#define N 1\nS(N) T(t N)", '"N" "t 1"'),
    "variadic": ("#define V(a, ...) a:__VA_ARGS__;\nV(1) V(1, 2, 3)", "1 : ; 1 : 2 , 3 ;"),
    "named variadic": ("#define V(rest...) #rest\nV(1,2)", '"1,2"'),
    "comma paste": ("#define V(a, ...) f(a, ##__VA_ARGS__)\nV(1) V(1, 2)", "f ( 1 ) f ( 1 , 2 )"),
    "optional": (
        "#define E\n#define V(...) 0 __VA_OPT__(,(__VA_ARGS__))\nV(E) V(1)",
        "0 0 , ( 1 )",
    ),
    "optional pasted": ("#define V(a, ...) a##__VA_OPT__(z) #__VA_OPT__(a)\nV(x, 1)", 'xz "x"'),
    "nothing joins by accident": ("#define M -\n#define I(x) x\n-M- I(a)b I(/)/", "- - - a b / /"),
    "continued": ("#def\\\nine N \\\r\n 4\nin\\\nt N // \\\nhidden\n", "int 4"),
    "comments": ("/**/ # /**/ define N /*\n*/ 4 // 5\na/**/N '\"' /* \" */", "a 4 '\"'"),
    "directive in a raw string": ('R"x(\n#error )"\n)x" b', 'R"x(\n#error )"\n)x" b'),
    "line": ('#define L __LINE__\n\nL\n#line 40 "f"\nL __FILE__', '3 40 "f"'),
    "counter": ("#define C __COUNTER__\nC C\n#if C == 2\nC\n#endif", "0 1 3"),
    "no compiler has a macro stack": (
        '#define N 1\n#pragma push_macro("N")\n#undef N\nN\n#pragma pop_macro("N")\nN',
        "N N",
    ),
}


@pytest.mark.parametrize(("source", "expected"), CASES.values(), ids=CASES)
def test_expansion(source, expected):
    expansion = Project(source).expand()
    assert (words(expansion), expansion.troubles) == (expected, ())


def test_fxc_expands_operands_before_pasting():
    project = Project("#define P(a, b) a##b\n#define N 1\nP(t, N)")
    assert words(project.expand()) == "tN"
    assert words(project.expand(expand_before_paste=True)) == "t1"


def test_command_line_defines_apply_in_order():
    defines = (("A", "1"), ("B", "2"), ("A", None), ("F(x)", "<x>"), ("E", ""), ("1", "no"))
    assert words(Project("A B F(3) E 1").expand(defines=defines)) == "A 2 < 3 > 1"


TRUE = [
    "1 + 2 * 3 == 7 && (1 + 2) * 3 == 9",
    "-7 / 2 == -3 && -7 % 2 == -1",
    "-1 > 0u && -1 < 0",
    "0x10 == 020 && 0b11 == 3ul && 'a' == 97 && '\\n' == 10",
    "(1 ? 2 : 1 / 0) == 2 && !(0 && 1 / 0) && (1 || 1 << 99)",
    "(6 & 3 | 8 ^ 1) == 11 && ~0 == -1 && -8 >> 1 == -4 && 1 << 40",
    "defined ONE && defined(ONE) && !defined TWO && !TWO",
    "HAS_ONE && TWICE(ONE) == 2",
    '__has_include("header") && __has_include(<header>) && !__has_include("other")',
    "defined(__has_include) && !defined(__has_feature) && !true",
]


@pytest.mark.parametrize("condition", TRUE)
def test_conditions(condition):
    macros = "#define ONE 1\n#define HAS_ONE defined(ONE)\n#define TWICE(x) x * 2\n"
    branches = f"#if !({condition})\nno\n#elif {condition}\nyes\n#else\nno\n#endif"
    expansion = Project(macros + branches, header="").expand()
    assert (words(expansion), expansion.troubles) == ("yes", ())


@pytest.mark.parametrize(
    ("condition", "settings"),
    [
        ("0x7fffffff + 1 < 0", {"integer_bits": 32}),
        ("true", {"boolean_literals": True}),
        ("defined __has_feature", {"feature_tests": ("__has_feature",)}),
    ],
)
def test_conditions_that_differ_between_compilers(condition, settings):
    project = Project(f"#if {condition}\nyes\n#endif")
    assert (words(project.expand()), words(project.expand(**settings))) == ("", "yes")


def test_skipped_branches_may_hold_anything():
    source = "#ifdef A\n#if 1/0\n#junk don't\n#else\n#error\n#endif\n#elif !B\nb\n#elif (\n#endif"
    expansion = Project(source).expand()
    assert (words(expansion), expansion.troubles) == ("b", ())


def test_each_condition_is_noted_with_the_macros_that_it_looked_at():
    project = Project("#ifndef GUARD\n#define GUARD\n#if A > 1 || defined(B)\n#endif\n#endif")
    guard, other = project.expand().conditions
    assert (guard.holds, other.holds, other.macros) == (True, False, {"A": None, "B": None})
    assert project.written(other.location) == "#if A > 1 || defined(B)"
