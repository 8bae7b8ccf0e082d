import pytest

from bindlens.invocation import Entry, Language, Stage
from bindlens.program.resources import ResourceClass
from bindlens.program.types import Matrix, Open, Order
from program.building import build, describe, types, variables, written

HLSL, GLSL = Language.HLSL, Language.GLSL


def test_declarators_keep_their_own_dimensions_and_pointers():
    assert types("Texture2D<float4> a[2][3], b; float[4] c[2]; int *p, q; Texture2D all[];") == {
        "a": "Texture2D<float4>[2][3]",
        "b": "Texture2D<float4>",
        "c": "float[2][4]",
        "p": "int*",
        "q": "int",
        "all": "Texture2D[]",
    }


def test_a_modifier_of_one_language_is_a_name_in_another():
    found = types("float sample; float line, layout; float property; float extension[2];")
    assert list(found) == ["sample", "line", "layout", "property", "extension"]


def test_statics_and_methods_are_not_fields():
    assert types("""
        static float hidden; groupshared uint tile[64];
        struct S { static const int N = 2; float a[N]; float get() { return a[0]; } uint b; };
        S s;
    """) == {"s": "{float[2] a; uint b}"}


def test_bases_come_first_and_interfaces_add_nothing():
    assert types("""
        interface IShade { float4 shade(); }
        struct Base { float a; }
        struct Derived : Base, IShade, IDifferentiable { int b; }
        Derived d;
    """) == {"d": "{float a; int b}"}


def test_aliases_and_enums():
    assert types("""
        typedef struct { float x; } Point, Pair[2];
        typealias Row<T> = vector<T, 3>;
        enum class Mode : uint16_t { Off, On = 4, Auto };
        enum Slots { First, Second, Count };
        Point p; Row<int> r; Mode m; Texture2D t[Mode::Auto]; Texture2D u[Count];
        unsigned int n;
    """) == {
        "p": "{float x}",
        "r": "int3",
        "m": "uint16_t",
        "t": "Texture2D[5]",
        "u": "Texture2D[2]",
        "n": "uint",
    }


def test_the_innermost_namespace_wins():
    assert types("""
        struct S { float a; };
        namespace outer { struct S { int b; }; namespace inner { S near; const ::S far; } }
        namespace other { static const int N = 3; }
        using namespace other;
        outer::S named; float list[N];
    """) == {"near": "{int b}", "far": "{float a}", "named": "{int b}", "list": "float[3]"}


def test_generics_with_types_values_defaults_and_associated_names():
    assert types("""
        struct Max<let a : int, let b : int> { static const int value = a > b ? a : b; }
        struct Lit { typealias Map = Texture3D; static const int layers = 2; }
        struct Box<T, let N : int = 2> { T.Map maps[Max<N, T.layers>.value]; }
        struct Bare {}
        extension Bare { typealias Map = TextureCube; static const int layers = 9; }
        Box<Lit> a; Box<Lit, 5> b; Box<Bare> c;
    """) == {"a": "{Texture3D[2] maps}", "b": "{Texture3D[5] maps}", "c": "{TextureCube[9] maps}"}


def test_a_template_does_not_look_into_a_dependent_base():
    source = """
        static const int N = 2;
        template<typename T> struct Base { static const int N = 5; };
        template<typename T> struct Derived : Base<T> { T x[N]; };
        Derived<float> d;
    """
    assert types(source, HLSL) == {"d": "{float[2] x}"}  # as dxc gives


def test_template_specialisations():
    source = """
        template<typename T> struct Box { T one; };
        template<> struct Box<int> { int two[2]; };
        Box<float> f; Box<int> i;
    """
    assert types(source, HLSL) == {"f": "{float one}", "i": "{int[2] two}"}
    partial = source + "template<typename T> struct Box<vector<T, 2> > { T three[3]; };"
    assert "partial specialisation" in types(partial, HLSL)["f"]


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ("2 + 3 * 4", 14),
        ("-7 / 2 + 4", 1),
        ("-7 % 4 + 4", 1),
        ("~0u >> 28", 15),
        ("(uint)2.9 + uint(1)", 3),
        ("010 + 0x10 + 0b10", 26),
        ("K < 4 ? 1 : 2", 1),
        ("K >= 4 || K << 1 == 6", 1),
        ("max(K, 5) - min(K, 1)", 4),
        ("SIZE.y * TABLE[1]", 56),
        ("sizeof(float3)", 12),
        ("(int8_t)257", 1),
    ],
)
def test_constant_expressions(expression, value):
    constants = (
        "static const int K = 3; static const uint2 SIZE = uint2(4, 8);"
        "static const int TABLE[2] = {6, 7};"
    )
    assert types(f"{constants} float x[{expression}];") == {"x": f"float[{value}]"}


@pytest.mark.parametrize(
    ("declarations", "cause"),
    [
        ("", "`N`, which is not defined"),
        ("static const int N = 1 / 0;", "`1 / 0`, which bindlens cannot evaluate"),
        ("static const int N = 1 << 9999999999;", "which bindlens cannot evaluate"),
        ("static const int N = count();", "`count()`, which bindlens cannot evaluate"),
        ("extern static const int N;", "`N`, which is chosen at link time"),
        ("[vk::constant_id(0)] const int N = 2;", "`N`, which is a specialisation constant"),
    ],
)
def test_a_length_that_cannot_be_known_names_its_cause(declarations, cause):
    assert cause in types(f"{declarations} Texture2D t[N];")["t"]


def test_a_const_without_static_is_a_uniform_in_hlsl_and_a_constant_in_glsl():
    source = "const int N = 2; uniform float x[N];"
    assert "is not `static const`" in types(source, HLSL)["x"]
    assert types(source, GLSL)["x"] == "float[2]"


def test_an_initializer_gives_an_array_its_length_if_it_can_be_counted():
    source = "float a[] = {1, -2}; float2 b[] = {{1, 2}, float2(3, 4)}; float2 c[] = {1, 2, 3, 4};"
    found = types(source, HLSL)
    assert (found["a"], found["b"]) == ("float[2]", "float2[2]")
    assert "cannot count" in found["c"]


def test_only_a_bare_specialisation_constant_sizes_a_glsl_array():
    found = types("layout(constant_id = 1) const int N = 3; uniform float a[N], b[N * 2];", GLSL)
    assert found["a"] == "float[3]"
    assert "computed from a specialisation constant" in found["b"]


def test_an_export_replaces_an_extern_default():
    library = """
        struct Small { float a; }
        extern struct Material = Small;
        extern static const int N = 1;
        Material m[N];
    """
    files = {"library.slang": library}
    assert types("import library;", files=files) == {"m": "Small[1]"}
    main = (
        "import library; struct Big {} export struct Material = Big;export static const int N = 4;"
    )
    assert types(main, files=files) == {"m": "Big[4]"}


def test_type_parameters_are_open_until_specialised():
    source = "type_param T; struct Wood { Texture2D grain; } T t;"
    assert variables(build(source))["t"].type == Open("T")
    assert types(source, specializations=("Wood",)) == {"t": "{Texture2D grain}"}


def test_a_struct_may_refer_to_itself_through_a_pointer_or_buffer():
    found = types("struct Node { Node* next; Ptr<Node> up; StructuredBuffer<Node> all; } Node n;")
    assert found == {"n": "{Node* next; Node* up; StructuredBuffer<?> all}"}


def test_glsl_blocks_references_and_matrices():
    program = build(
        """
        layout(buffer_reference) buffer Link { Link next; };
        layout(set = 1, binding = 2) readonly buffer Data { mat4x3 m; Link head; } data[3];
        uniform Loose { vec2 v; };
        layout(std430) buffer;
        """,
        GLSL,
    )
    found = variables(program)
    assert list(found) == ["Link", "data", "Loose", ""]
    block = found["data"].type.element
    assert block.traits.resource_class is ResourceClass.UAV
    assert describe(block.element) == "{float3x4 m; Link* head}"
    assert found["data"].annotations.qualifier("binding").number() == 2
    assert (found["data"].transparent, found["Loose"].transparent) == (False, True)
    assert found[""].modifiers == {"buffer"}


def test_pack_matrix_holds_from_its_line_on():
    source = """
        float2x2 before;
        #pragma pack_matrix(row_major)
        float2x2 after; column_major float2x2 told;
    """
    orders = {name: v.type.order for name, v in variables(build(source, HLSL)).items()}
    assert orders == {"before": None, "after": Order.ROW_MAJOR, "told": Order.COLUMN_MAJOR}
    after = variables(build(source))["after"].type
    assert isinstance(after, Matrix) and after.order is None  # slangc ignores the pragma


def test_annotations_point_at_what_was_written():
    program = build("""
        #define SLOT(n) register(t##n, space2)
        static const int SET = 4;
        /* é */ [[vk_binding(1, SET + 1)]] Texture2D albedo : SLOT(3);
    """)
    albedo = variables(program)["albedo"]
    binding = albedo.annotations.attribute("vk::binding")
    (register,) = albedo.annotations.registers
    assert [argument.value for argument in binding.arguments] == [1, 5]
    assert [(word.letters, word.number) for word in register.words] == [("t", 3), ("space", 2)]
    assert written(program, binding.arguments[1].span) == "SET + 1"
    assert written(program, albedo.span) == "albedo"
    assert written(program, register.span) == "SLOT(3)"
    assert program.origin(register.span).definition is not None


def test_entry_points_are_the_marked_functions_unless_some_are_named():
    source = """
        [shader("pixel")] float4 paint(uv : float2 : TEXCOORD1) : SV_Target { return 0; }
        [numthreads(1, 1, 1)] void fill<T>(uniform T value) {}
    """
    (paint,) = build(source, HLSL).entry_points
    assert [entry.name for entry in build(source).entry_points] == ["paint", "fill"]
    assert (paint.name, paint.stage) == ("paint", Stage.FRAGMENT)
    assert paint.parameters[0].annotations.semantic.index == 1
    (fill,) = build(source, entries=(Entry("fill", specializations=("int2",)),)).entry_points
    assert (fill.stage, describe(fill.parameters[0].type)) == (Stage.COMPUTE, "int2")
