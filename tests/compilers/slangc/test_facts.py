"""What the allocator records for hover and the rules: reasons, facts and slangc's verdicts."""

import pytest

from bindlens.layout.facts import Ignore, Ignored, Overlap, Verdict
from bindlens.layout.model import Role, Why
from fixture import layout, locations, slots
from generated.harness import both

D3D = "hlsl -profile sm_6_6"
PAIR = "struct Pair { Texture2D low, high; };"
TICK = "struct Tick { float seconds; };"
KERNEL = '[shader("compute")] [numthreads(1, 1, 1)] void main'
REFUSES, WARNS, SILENT, SUPPRESSED = Verdict

FACTS = [
    (D3D, "Texture2D a : register(t0); Texture2D b : register(t0);", "Overlap", WARNS),
    ("spirv", "Texture2D a : register(t0); SamplerState b : register(s0);", "Overlap", WARNS),
    ("spirv", f"{PAIR} Pair p : register(t0); Texture2D next;", "Overlap", SILENT),
    (
        "spirv",
        f"{PAIR} [[vk::binding(0, 0)]] ParameterBlock<Pair> p; Texture2D a;",
        "Overlap",
        SILENT,
    ),
    (
        "metal",
        "Texture2D a : register(t0); SamplerState b : register(s0);",
        "SupposedOverlap",
        WARNS,
    ),
    (
        D3D,
        f"{PAIR} Texture2D a : register(t5, space1); ParameterBlock<Pair> p : register(space1);",
        "SharedSpace",
        WARNS,
    ),
    (D3D, "Texture2D all[] : register(t0); Texture2D more;", "NoRoom", SILENT),
    (D3D, "Texture2D a : register(t0) : register(t1);", "Conflict", REFUSES),
    (D3D, "Texture2D a : register(u0);", "WrongClass", REFUSES),
    ("spirv", "[[vk::binding(0)]] Texture2D a : register(T0);", "WrongClass", REFUSES),
    (D3D, "uniform float a : register(c0);", "UnknownClass", REFUSES),
    (D3D, "Texture2D a : register(t);", "Malformed", REFUSES),
    (D3D, "Texture2D a : register(t0, spaec1);", "Malformed", REFUSES),
    (D3D, "Texture2D a : register(space1);", "Malformed", REFUSES),
    ("spirv", f"{PAIR} [[vk::binding(1, 1)]] ParameterBlock<Pair> p;", "WholeSpace", REFUSES),
    (
        "spirv",
        f"{TICK} [[vk::push_constant]] Tick a; {KERNEL}(uniform float b) {{}}",
        "Repeated",
        SILENT,
    ),
    ("spirv", f"{TICK} [[vk::shader_record]] ConstantBuffer<Tick> a, b;", "Repeated", REFUSES),
    (D3D, f'{TICK} [shader("miss")] void main(Tick t) {{}}', "WrongDirection", REFUSES),
    (D3D, '[shader("raygeneration")] void main(float t) {}', "WrongDirection", WARNS),
    (
        "spirv",
        'struct V { [[vk::location(0)]] float a; float b; }; [shader("pixel")] void main(V v) {}',
        "MixedLocations",
        REFUSES,
    ),
    (
        "spirv",
        '[shader("fragment")] void main([[vk::index(1)]] out float4 c : SV_Target) { c = 0; }',
        "IndexWithoutLocation",
        WARNS,
    ),
    (
        D3D,
        "cbuffer B { float4 a : packoffset(c0); float b : packoffset(c0.y); }",
        "MemberOverlap",
        SILENT,
    ),
    (D3D, "const float limit = 1;", "IgnoredInitializer", REFUSES),
    (D3D, "cbuffer B { float limit = 1; }", "IgnoredInitializer", SILENT),
]


def laid_out(target, source):
    return layout(f"//- a.slang: slangc -target {target}\n{source}")


@pytest.mark.parametrize(("target", "source", "fact", "verdict"), FACTS)
def test_fact(target, source, fact, verdict):
    facts = laid_out(target, source).facts
    assert [(type(found).__name__, found.verdict) for found in facts] == [(fact, verdict)]


@pytest.mark.compiler
@pytest.mark.parametrize(("target", "source", "fact", "verdict"), FACTS)
def test_verdict_is_slangcs(target, source, fact, verdict):
    _, answer = both(f"slangc a.slang -target {target}", {"a.slang": source})
    warned = answer.rules or "E38040" in answer.messages
    assert verdict is (REFUSES if not answer.accepted else WARNS if warned else SILENT)


@pytest.mark.parametrize(
    ("target", "source", "how"),
    [
        ("spirv", "struct S { [[vk::binding(4)]] Texture2D a; }; S s, t;", Ignore.ON_FIELD),
        (D3D, "struct S { [[vk::binding(4)]] Texture2D a; }; S s;", None),
        (D3D, "cbuffer B { Texture2D a : register(t4); }", Ignore.ON_BUFFER_MEMBER),
        ("spirv", "[[vk::binding(4)]] uniform float a;", Ignore.ON_PLAIN_DATA),
        (D3D, f"{KERNEL}(Texture2D a : register(t4)) {{}}", Ignore.ON_ENTRY_PARAMETER),
        ("spirv", "Sampler2D a : register(t4);", Ignore.ON_COMBINED_SAMPLER),
        ("spirv", "[[vk::binding(1)]] Sampler2D a : register(t4);", None),
        (
            D3D,
            f"{PAIR} ParameterBlock<Pair> a : register(b0, space2);",
            Ignore.ON_PARAMETER_BLOCK,
        ),
        ("spirv -fvk-t-shift 9 all", "[[vk::binding(4)]] Texture2D a;", Ignore.UNDER_SHIFT),
        ("spirv -fvk-t-shift 9 all", "SamplerState a : register(s4);", Ignore.UNDER_SHIFT),
        (D3D, "Texture2D a : SLOT;", Ignore.SEMANTIC),
        ("spirv", '[shader("fragment")] float4 f() : SV_Target3 {}', Ignore.LOCATION_MOVED),
        ("wgsl", '[shader("fragment")] float4 f() : SV_Target3 {}', None),
    ],
)
def test_ignored_annotation(target, source, how):
    facts = laid_out(target, source).facts
    assert [fact.how for fact in facts if isinstance(fact, Ignored)] == ([how] if how else [])


FIRST, SECOND = "Texture2D a : register(t0);\n", "Texture2D b : register(t0);\n"
ALLOW = '[allow("parameterBindingsOverlap")] '
DISABLE = "#pragma warning(disable : 39001)\n"
SUPPRESSIONS = [
    ("", ALLOW + FIRST + ALLOW + SECOND, SUPPRESSED),
    ("", FIRST + ALLOW + SECOND, WARNS),
    ("-warnings-disable 15205,39001", FIRST + SECOND, SUPPRESSED),
    ("-Wno-parameter-bindings-overlap", FIRST + SECOND, SUPPRESSED),
    ("-warnings-as-errors all", FIRST + SECOND, REFUSES),
    ("", FIRST + DISABLE + SECOND, SUPPRESSED),
    ("", FIRST + SECOND + DISABLE, WARNS),
    ("", f"#pragma warning(push)\n{DISABLE}{FIRST}#pragma warning(pop)\n{SECOND}", WARNS),
    ("", f"{FIRST}#pragma warning(suppress : 39001)\n{SECOND}", SUPPRESSED),
    ("", f"#pragma warning(suppress : 39001)\n{FIRST}{SECOND}", WARNS),
    ("", f"#pragma warning(disable : 1; error : 39001)\n{FIRST}{SECOND}", REFUSES),
]


@pytest.mark.parametrize(("flags", "source", "verdict"), SUPPRESSIONS)
def test_suppression(flags, source, verdict):
    (fact,) = laid_out(f"{D3D} {flags}", source).facts
    assert isinstance(fact, Overlap)
    assert fact.verdict is verdict


@pytest.mark.compiler
@pytest.mark.parametrize(("flags", "source", "verdict"), SUPPRESSIONS)
def test_suppression_is_slangcs(flags, source, verdict):
    _, answer = both(f"slangc a.slang -target {D3D} {flags}", {"a.slang": source})
    assert verdict is (REFUSES if not answer.accepted else WARNS if answer.rules else SUPPRESSED)


def test_reasons():
    source = f"""
        {PAIR}
        Texture2D pinned : register(t0);
        Texture2D next, last;
        Pair pair : register(t8);
        ParameterBlock<Pair> block;
    """
    assert {b.name: (b.reason.why, b.reason.after) for b in laid_out(D3D, source).bindings} == {
        "pinned": (Why.EXPLICIT, None),
        "next": (Why.FIRST_FREE, "pinned"),
        "last": (Why.FIRST_FREE, "next"),
        "pair.low": (Why.INHERITED, None),
        "pair.high": (Why.INHERITED, "pair.low"),
        "block.low": (Why.NEW_SPACE, None),
        "block.high": (Why.NEW_SPACE, "block.low"),
    }


def test_a_shift_is_part_of_the_reason():
    (binding,) = laid_out("spirv -fvk-t-shift 16 all", "Texture2D a : register(t1);").bindings
    assert binding.index == 17
    assert binding.reason._replace(annotation=None) == (
        Why.TRANSLATED,
        None,
        None,
        "-fvk-t-shift 16 all",
        16,
    )


def test_a_space_without_a_shift_is_noted():
    (fact,) = laid_out("spirv -fvk-t-shift 16 0", "Texture2D a : register(t1, space2);").facts
    assert (fact.binding.name, fact.letter, fact.space) == ("a", "t", 2)


def test_a_written_u_register_under_a_render_target_is_noted():
    source = 'RWBuffer<uint> a : register(u0); [shader("fragment")] float4 f() : SV_Target {}'
    (fact,) = laid_out("hlsl -profile sm_5_0", source).facts
    assert (fact.binding.name, fact.target.name) == ("a", "$Result")
    assert not laid_out(D3D, source).facts


def test_hidden_slots_have_roles():
    source = f"""
        uniform float time;
        AppendStructuredBuffer<float> queue;
        {KERNEL}(uniform float k) {{ Texture2D t = ResourceDescriptorHeap[0]; }}
    """
    roles = [binding.role for binding in laid_out("spirv", source).bindings]
    assert roles == [Role.GLOBALS, Role.DECLARED, Role.COUNTER, Role.PARAMS, Role.HEAP]


@pytest.mark.parametrize(
    ("body", "heap"),
    [
        ("return arrays[uint2(h).x].asOpaqueDescriptor<T>();", None),
        (
            "return defaultGetDescriptorFromHandle(h, BindlessDescriptorOptions.None);",
            "binding3 set1",
        ),
        ("return defaultGetDescriptorFromHandle(h);", "binding2 set1"),
        ("int None = 0; return defaultGetDescriptorFromHandle(h);", "binding2 set1"),
        (
            "const BindlessDescriptorOptions typed = BindlessDescriptorOptions::None;"
            "return defaultGetDescriptorFromHandle(h, typed);",
            "binding3 set1",
        ),
    ],
)
def test_a_program_may_resolve_handles_itself(body, heap):
    source = f"""
        uniform RWTexture2D<float>.Handle image;
        export T getDescriptorFromHandle<T : IOpaqueDescriptor>(DescriptorHandle<T> h) {{ {body} }}
    """
    assert slots(laid_out("spirv", source)).get("ResourceDescriptorHeap") == heap


def test_bindless_options_that_are_not_known_put_the_heap_in_doubt():
    source = """
        uniform RWTexture2D<float>.Handle image;
        export T getDescriptorFromHandle<T : IOpaqueDescriptor>(DescriptorHandle<T> h)
        { return defaultGetDescriptorFromHandle(h, choose()); }
    """
    assert "BindlessDescriptorOptions" in laid_out("spirv", source).bindings[-1].doubt.cause


def test_patches_streams_and_mesh_outputs_count_one_vertex():
    source = """
        struct V { float4 at : SV_Position; float2 uv : UV; float k : K; };
        [shader("domain")] void d(OutputPatch<V, 3> patch) {}
        [shader("geometry")] void g(triangle V corners[3], inout TriangleStream<V> stream) {}
        [shader("mesh")] void m(out indices uint3 faces[1], out vertices V points[3]) {}
    """
    assert locations(laid_out("spirv", source)) == {
        f"{name}.{field}": f"{side}{index}"
        for name, side in [("patch", "in"), ("corners", "in"), ("stream", "out"), ("points", "out")]
        for index, field in enumerate(["uv", "k"])
    }
