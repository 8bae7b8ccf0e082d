"""Whatever is being typed, the declarations around it stand, and no number is confidently wrong."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bindlens import limits
from bindlens.source.expansion import TroubleKind
from fixture import layout, offsets, slots
from fuzz import targets

A = "//- a.wgsl: tint\n"
BEFORE = "const N = 2;\n@group(0) @binding(1) var before: sampler;\n"
AFTER = """
@group(0) @binding(N + M) var<uniform> after: Fog;
struct Fog { near: f32, tint: vec3f }
const M = 1;
@fragment fn fill() { let N = 5; _ = after; }
"""
TYPED = [
    "@group(1) @binding(N * (2 + 1)) var<storage, read_write> typed: array<vec4<f32>, 4>;",
    "struct Typed {\n  @align(16) a: array<f32, 2>,\n  b: u32,\n}",
    "@vertex fn typed(@location(0) a: vec4f) -> @builtin(position) vec4f {\n"
    "  if true { const N = 9; }\n  return a;\n}",
    "alias Typed = array<f32, 2>;",
    "@id(1) override typed: f32 = 1.0;",
    "#import a::{b, c}",
    "import a::{b, c};",
]


@pytest.mark.parametrize("typed", TYPED)
def test_every_prefix_leaves_its_neighbours(typed):
    for length in range(len(typed) + 1):
        laid_out = layout(A + BEFORE + typed[:length] + AFTER)
        found = slots(laid_out)
        assert (found["before"], found["after"]) == ("binding1", "binding3"), typed[:length]
        assert offsets(laid_out)["after.tint"] == 16
        assert "fill" in [entry.name for entry in laid_out.entry_points]


def test_a_variable_keeps_its_slot_while_its_type_is_typed():
    text = f"{A}@group(1) @binding(4) var<uniform> typed: array<vec4f,{AFTER}"
    assert slots(text)["typed"] == "binding4 set1"


def test_an_unclosed_attribute_is_unknown_and_not_missing():
    laid_out = layout(f"{A}@group(1) @binding( var typed: sampler;")
    assert (slots(laid_out), laid_out.facts) == ({"typed": "none?"}, [])


@pytest.mark.parametrize("member", ["b", "b:", "b: array<f32,", "@size(", "@", "b f32,"])
def test_a_broken_member_puts_those_after_it_in_doubt(member):
    struct = f"struct S {{\n  a: f32,\n  {member}\n  c: f32,\n}}"
    found = offsets(f"{A}{struct}\n@group(0) @binding(0) var<uniform> s: S;")
    assert found.pop("s.a") == 0
    assert member == "@" or all(str(offset).endswith("?") for offset in found.values())


def test_locals_after_a_brace_too_many_are_not_globals():
    text = f"{A}fn f() {{\n  }}\n  const N = 9;\n}}\n@group(0) @binding(N) var s: sampler;"
    assert slots(text) == {"s": "none?"}


def test_too_many_declarations_are_refused(monkeypatch):
    monkeypatch.setattr(limits, "PARSER_STEPS", 1000)
    (trouble,) = layout(A + "const a = 1;" * 1000).troubles
    assert trouble.kind is TroubleKind.TOO_LARGE


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("struct T { a: T }", TroubleKind.RECURSIVE_TYPE),
        ("alias T = U; alias U = T;", TroubleKind.RECURSIVE_TYPE),
        (
            "".join(f"struct T{n or ''} {{ a: T{n + 1}, b: T{n + 1} }}" for n in range(30)),
            TroubleKind.TOO_LARGE,
        ),
    ],
)
def test_types_without_end(text, kind):
    troubles = layout(f"{A}{text} @group(0) @binding(0) var<uniform> t: T;").troubles
    assert kind in {trouble.kind for trouble in troubles}


@pytest.mark.parametrize("make", ["vec4", "vec4<u32>", "array"])
def test_a_constant_that_doubles_each_time_is_given_up(make):
    chain = "".join(f"const a{n + 1} = {make}(a{n}, a{n});" for n in range(30))
    text = f"{A}const a0 = vec2(1); {chain} @group(0) @binding(a30[0]) var s: sampler;"
    assert slots(text) == {"s": "none?"}


@settings(max_examples=150, derandomize=True, database=None, deadline=None)
@given(st.data())
def test_an_edited_file_is_read_like_a_fresh_one(data):
    text = BEFORE + "\n".join(TYPED) + AFTER
    at = data.draw(st.integers(0, len(text)))
    inserted = data.draw(st.sampled_from(["", "fn ", "/*", *"{}()<>@;:,#?\n"]))
    targets.wgsl(text[:at] + inserted + text[at + data.draw(st.integers(0, 9)) :])
