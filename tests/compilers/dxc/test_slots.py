"""Registers and bindings. With dxc on PATH, `pytest -m compiler` confirms every case."""

import pytest

from fixture import layout, slots
from generated.dxc_judge import confirm, needs_dxc

SPIRV = "-spirv -fspv-preserve-bindings"
PAIR = "struct Pair { Buffer<float> one; Texture1D<float> two; };"
# Options, declarations, what the entry point returns, and the slots.
CASES = {
    "first fit goes round written ranges": (
        "",
        "Buffer<float> wide[2]; Buffer<float> pin : register(t1); Buffer<float> thin;",
        "wide[i][0] + pin[0] + thin[0]",
        {"wide": "t2[2]", "pin": "t1", "thin": "t0"},
    ),
    "a cbuffer inside another comes first": (
        "",
        "cbuffer Outer { float a; cbuffer Inner { float b; } }",
        "a + b",
        {"Inner": "b0", "Outer": "b1"},
    ),
    "an unused resource holds nothing": (
        "",
        "Buffer<float> idle; Buffer<float> pin : register(t0); Buffer<float> busy;",
        "busy[0]",
        {"idle": "t0 unused", "pin": "t0 unused", "busy": "t0"},
    ),
    "legacy reservation keeps an unused register": (
        "-flegacy-resource-reservation",
        "Buffer<float> pin : register(t0); Buffer<float> busy;",
        "busy[0]",
        {"pin": "t0 unused", "busy": "t1"},
    ),
    "legacy reservation takes a texture buffer's number among the b registers too": (
        "-flegacy-resource-reservation",
        "tbuffer T : register(t0) { float t; } cbuffer C { float c; }",
        "c + t",
        {"T": "t0", "C": "b1"},
    ),
    "globals come first and texture buffers last": (
        "",
        "cbuffer C { float c; } float g; tbuffer T { float t; } Buffer<float> b;",
        "c + g + t + b[0]",
        {"$Globals": "b0", "C": "b1", "T": "t1", "b": "t0"},
    ),
    "an unbounded array starts above the highest register": (
        "",
        "Buffer<float> all[]; Buffer<float> pin : register(t3); Buffer<float> low;",
        "all[i][0] + pin[0] + low[0]",
        {"all": "t4[]", "pin": "t3", "low": "t0"},
    ),
    "the automatic space moves neither registers nor globals": (
        "-auto-binding-space 4",
        "float g; Buffer<float> a; Buffer<float> b : register(t2);"
        "Buffer<float> c : register(space1);",
        "g + a[0] + b[0] + c[0]",
        {"$Globals": "b0", "a": "t0 space4", "b": "t2", "c": "t0 space1"},
    ),
    "a field comes after plain resources": (
        "",
        f"{PAIR} Pair pair; Buffer<float> later;",
        "pair.two[0] + later[0]",
        {"pair.one": "t1 unused", "pair.two": "t1", "later": "t0"},
    ),
    "fields keep their offsets under a register": (
        "",
        f"{PAIR} Pair pair : register(t4);",
        "pair.one[0] + pair.two[0]",
        {"pair.one": "t4", "pair.two": "t5"},
    ),
    "a field of a type that nothing uses takes no offset": (
        "",
        f"{PAIR} Pair pair : register(t4);",
        "pair.two[0]",
        {"pair.one": "t4 unused", "pair.two": "t4"},
    ),
    "automatic fields have no known order": (
        "",
        f"{PAIR} Pair pair;",
        "pair.one[0] + pair.two[0]",
        {"pair.one": "t0?", "pair.two": "t1?"},
    ),
    "a member keeps its register if the buffers before it remain": (
        "",
        "float g; cbuffer C : register(b3) { Buffer<float> inner : register(t5); }",
        "g + inner[0]",
        {"$Globals": "b0", "C": "b3 unused", "inner": "t5"},
    ),
    "a member loses its register if there are no globals": (
        "",
        "cbuffer C { Buffer<float> inner : register(t5); }",
        "inner[0]",
        {"C": "b0", "inner": "t0"},
    ),
    "a buffer in a buffer is its own": (
        "",
        "cbuffer C { float c; tbuffer T : register(t2, space1) { float t; } }",
        "c + t",
        {"C": "b0", "T": "t2 space1"},
    ),
    "written bindings come before automatic ones": (
        SPIRV,
        "Buffer<float> idle; [[vk::binding(0)]] Buffer<float> a : register(t9);"
        "RWBuffer<float> b[4] : register(u1); SamplerState s : register(space2); float g;",
        "g",
        {"idle": "binding2", "a": "binding0", "b": "binding1", "s": "binding0 set2"}
        | {"$Globals": "binding3"},
    ),
    "the last of a repeated attribute holds": (
        SPIRV,
        "[[vk::binding(1)]] [[vk::binding(5, 1)]] Buffer<float> a;"
        "[[vk::constant_id(1), vk::constant_id(2)]] const int n = 1;",
        "a[n]",
        {"a": "binding5 set1", "n": "constant_id2"},
    ),
    "resources in a cbuffer stand before it": (
        SPIRV,
        "cbuffer C { float c; Buffer<float> inner; } cbuffer Empty { Buffer<float> only; }",
        "c",
        {"inner": "binding0", "C": "binding1", "only": "binding2"},
    ),
    "shifts apply to registers of their space": (
        f"{SPIRV} -fvk-t-shift 10 0",
        "Buffer<float> a : register(t1); Buffer<float> b : register(t1, space1); Buffer<float> c;",
        "0",
        {"a": "binding11", "b": "binding1 set1", "c": "binding0"},
    ),
    "automatic shifts": (
        f"{SPIRV} -fvk-t-shift 10 all -fvk-b-shift 20 all -fvk-auto-shift-bindings",
        "Buffer<float> a; float g; SamplerState s;",
        "g",
        {"a": "binding10", "$Globals": "binding20", "s": "binding0"},
    ),
    "a combined sampler takes the texture's shift": (
        f"{SPIRV} -fvk-t-shift 10 0 -fvk-s-shift 20 0",
        "[[vk::combinedImageSampler]] Texture1D<float> t : register(t1);"
        "[[vk::combinedImageSampler]] SamplerState s : register(s1);",
        "t.Sample(s, 0)",
        {"t": "binding11", "s": "binding11"},
    ),
    "bound globals reserve nothing": (
        f"{SPIRV} -fvk-bind-globals 0 0",
        "float g; Buffer<float> a;",
        "g",
        {"$Globals": "binding0", "a": "binding0"},
    ),
    "bind-register replaces everything": (
        f"{SPIRV} -fvk-bind-register t1 2 7 3",
        "[[vk::binding(5)]] Buffer<float> a : register(t1, space2);",
        "0",
        {"a": "binding7 set3"},
    ),
    "counters follow their buffer, or their first use": (
        SPIRV,
        "RWStructuredBuffer<float> a, b, plain; AppendStructuredBuffer<float> log;"
        "float first(RWStructuredBuffer<float> from) { return from[0]; }",
        "b.IncrementCounter() + first(a) + plain[0]",
        {"a": "binding0 + binding6", "b": "binding1 + binding5", "plain": "binding2"}
        | {"log": "binding3 + binding4"},
    ),
    "a written counter shares its buffer's set": (
        SPIRV,
        "[[vk::binding(1, 2), vk::counter_binding(8)]] ConsumeStructuredBuffer<float> q;",
        "q.Consume()",
        {"q": "binding1 set2 + binding8 set2"},
    ),
    "heaps come last": (
        f"{SPIRV} -fvk-bind-sampler-heap 0 0",
        "Buffer<float> a; float f(uint i) { Texture1D<float> t = ResourceDescriptorHeap[i];"
        "SamplerState s = SamplerDescriptorHeap[i]; return t.Sample(s, 0); }",
        "f(i)",
        {
            "a": "binding1",
            "ResourceDescriptorHeap": "binding2",
            "SamplerDescriptorHeap": "binding0",
        },
    ),
    "a heap that nothing reaches takes no binding": (
        SPIRV,
        "float f() { Buffer<float> b = ResourceDescriptorHeap[0]; return b[0]; }",
        "0",
        {},
    ),
    "a structured buffer from the heap brings the counter heap": (
        SPIRV,
        "float f() { RWStructuredBuffer<float> b = ResourceDescriptorHeap[0]; return b[0]; }",
        "f()",
        {"ResourceDescriptorHeap": "binding0 + binding1"},
    ),
    "one struct of resources makes every array reserve its length": (
        SPIRV,
        f"Buffer<float> many[3]; {PAIR} Pair pairs[2];",
        "pairs[1].one[0]",
        {"many": "binding0", "pairs[0].one": "binding3", "pairs[0].two": "binding4"}
        | {"pairs[1].one": "binding5", "pairs[1].two": "binding6"},
    ),
    "constants take no binding": (
        SPIRV,
        "[[vk::constant_id(3)]] const int n = 1;"
        "struct P { float p; }; [[vk::push_constant]] P push;",
        "n + push.p",
        {"n": "constant_id3", "push": "push_constant"},
    ),
}


def shader(options, declarations, result):
    return f"""
        //- a.hlsl: dxc -T ps_6_6 {options}
        {declarations}
        float main(uint i : I) : SV_Target {{ return {result}; }}
    """


@pytest.mark.parametrize("name", CASES)
def test_slots(name):
    *source, expected = CASES[name]
    assert slots(shader(*source)) == expected


@needs_dxc
@pytest.mark.parametrize("name", CASES)
def test_dxc_agrees(name):
    confirm(shader(*CASES[name][:3]))


def test_flattened_arrays_take_a_binding_per_element():
    text = shader("-spirv -fspv-flatten-resource-arrays", "Buffer<float> a[2][3], b;", "0")
    assert slots(text) == {"a": "binding0[6]", "b": "binding6"}


def test_a_library_leaves_automatic_resources_to_the_linker():
    text = """
        //- a.hlsl: dxc -T lib_6_6 {}
        Buffer<float> hidden, loose, pin : register(t0);
        float internal() {{ return hidden[0]; }}
        export float f() {{ return loose[0] + pin[0]; }}
    """
    assert slots(text.format("")) == {"hidden": "none unused", "loose": "none?", "pin": "t0"}
    assert slots(text.format("-auto-binding-space 0"))["loose"] == "t1"
    assert slots(text.format("-auto-binding-space 0 -default-linkage external"))["loose"] == "t2"


def test_without_an_entry_point_nothing_is_dropped_and_later_slots_say_so():
    laid_out = layout("""
        //- a.hlsl: dxc
        Buffer<float> a, b, pin : register(t5);
        SamplerState s;
    """)
    assert slots(laid_out) == {"a": "t0", "b": "t1?", "pin": "t5", "s": "s0"}
    assert "entry point" in laid_out.doubts[0].cause


def test_doubt_about_a_use_reaches_only_the_slots_above_it():
    declarations = "Buffer<float> low, unsure, high; RWBuffer<float> other;"
    result = "low[0] + lerp(1, unsure[0], 0) + high[0] + other[0]"
    assert slots(shader("", declarations, result)) == {
        "low": "t0",
        "unsure": "t1",
        "high": "t2?",
        "other": "u0",
    }


@pytest.mark.parametrize(
    ("options", "declarations", "expected"),
    [
        ("", "Buffer<float> a, b[N], c;", {"a": "t0", "b": "t1?", "c": "t2?"}),
        (
            "-spirv",
            "Buffer<float> a, b[N], c;",
            {"a": "binding0", "b": "binding1", "c": "binding2"},
        ),
        (
            "-spirv",
            "Buffer<float> a; [[vk::binding(N, 1)]] Buffer<float> b[2];"
            "Buffer<float> c : register(space1);",
            {"a": "binding0", "b": "none?", "c": "binding0 set1?"},
        ),
    ],
)
def test_an_undefined_number_reaches_only_the_slots_that_it_moves(options, declarations, expected):
    assert slots(shader(options, declarations, "a[0] + b[0][0] + c[0]")) == expected


@pytest.mark.parametrize("options", ["", "-spirv"])
def test_an_unknown_type_may_be_a_resource(options):
    text = shader(options, "Buffer<float> a; Mystery m; Buffer<float> b;", "a[0] + m[0] + b[0]")
    found = slots(text)
    assert not found["a"].endswith("?")
    assert found["b"].endswith("?")


@pytest.mark.parametrize("options", ["", "-spirv"])
def test_a_vast_array_of_structs_is_unknown(options):
    laid_out = layout(shader(options, f"{PAIR} Pair all[4000000000];", "all[1].one[0]"))
    assert "100,000 members" in laid_out.doubts[0].cause
