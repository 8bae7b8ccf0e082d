"""What the rules that serve every language say of WGSL."""

import pytest

import fixture
from bindlens.checks import Device
from fixture import check, fixed, slots

A = "//- a.wgsl: tint\n"
SHARED = """
    //- a.wgsl: tint
    const G = 1;
    @group(G) @binding(0) var<uniform> a: f32;
    @group(G) @binding(0) var %s;
"""


def findings(text):
    return fixture.findings(fixture.analyses(text))


def test_one_entry_point_may_not_use_two_variables_of_one_binding():
    text = """
        //- a.wgsl: tint
        const G = 1;
        @group(G) @binding(0) var a: sampler;
           @group(G) @binding(0) var b: sampler;
        // ^^^^^^^^^^^^^^^^^^^^^ error binding-overlap: shares group 1, binding 0 with `a`
        fn inner() { _ = b; }
        @fragment fn fill() { _ = a; inner(); }
    """
    check(text)
    assert "@group(G) @binding(1) var b" in fixed(text, "Move `b`")


@pytest.mark.parametrize(
    "code",
    [
        "",
        "@compute fn one() { _ = a; }",
        "@compute fn one() { _ = a; } @compute fn two(a: u32) { _ = a; _ = b; }",
    ],
)
def test_otherwise_they_may_share_it(code):
    check(SHARED % "b: sampler" + f"    {code}")


def test_stages_may_share_a_binding_of_one_kind():
    stages = "    @vertex fn emit() { _ = a; } @fragment fn fill() { _ = b; }"
    check(SHARED % "<uniform> b: vec4f" + stages)
    (found,) = findings(SHARED % "b: sampler" + stages)
    assert (found.rule, found.severity) == ("binding-overlap", "warning")


def test_override_ids():
    text = """
        //- a.wgsl: tint
        @id(1) override a = 1; @id(1) override b = 1; @id(65536) override c = 1;
        //                     ^^^^^^ error binding-overlap
        //                                            ^^^^^^^^^^ error limit-exceeded: 65535
    """
    check(text)
    assert "@id(2) override b" in fixed(text, "Move `b`")


@pytest.mark.parametrize(
    ("written", "result"),
    [
        ("", "@group(0) @binding(1) var"),
        ("@group(2) ", "@group(2) @binding(0) var"),
        ("@binding(5) ", "@group(0) @binding(5) var"),
        ("@binding(0) ", "@group(0) @binding(1) var"),
    ],
)
def test_a_missing_group_or_binding_is_added(written, result):
    text = f"{A}@group(0) @binding(0) var a: sampler;\n{written}var b: sampler;"
    assert [(f.rule, f.severity) for f in findings(text)] == [("missing-binding", "error")]
    after = fixed(text, "Put `b`")
    assert f"\n{result} b" in after and len(slots(after)) == 2
    check(after)


def test_locations_that_are_missing_or_shared():
    text = """
        //- a.wgsl: tint
        @fragment fn fill(@location(0) a: f32, @location(0) b: f32, c: f32) -> vec4f {}
        //           ^^^^ error missing-location
        //                                     ^^^^^^^^^^^^ error location-overlap
        //                                                          ^ error missing-location
    """
    check(text)
    assert "@location(1) b" in fixed(text, "Put `b`")
    assert "@location(1) c" in fixed(text, "Put `c`")
    assert "-> @location(0) vec4f" in fixed(text, "$Result")


@pytest.mark.parametrize(
    ("parameter", "problem"),
    [
        ("@location(1) glow: vec3f", None),
        ("@location(0) renamed: vec3f", None),
        ("@location(1) @interpolate(perspective, center) glow: vec3f", None),
        ("@location(0) glow: vec3f", "`$Result.glow` is at location 1"),
        ("@location(1) glow: vec2f", "writes `vec3f`"),
        ("@location(2) other: vec3f", "does not write"),
        ("@location(1) @interpolate(flat) glow: vec3f", "`@interpolate(flat, first)`"),
    ],
)
def test_stages_link(parameter, problem):
    found = findings(f"""{A}
        struct Sent {{ @builtin(position) at: vec4f, @location(0) n: vec3f, @location(1) glow: vec3f }}
        @vertex fn emit() -> Sent {{ return Sent(); }}
        @fragment fn fill({parameter}) {{ _ = glow; }}
    """)
    assert [(f.rule, problem in f.message) for f in found] == [("varying-mismatch", True)] * bool(
        problem
    )


def _storage(count):
    lines = [f"@group(0) @binding({n}) var<storage> b{n}: u32;" for n in range(9)]
    return "".join(lines) + f"@fragment fn f() {{ {''.join(f'_ = b{n};' for n in range(count))} }}"


def _shared(body):
    return f"var<workgroup> t: array<f32, 4097>; @compute @workgroup_size(1) fn f() {{ {body} }}"


@pytest.mark.parametrize(
    ("limit", "within", "past"),
    [
        ("maxBindGroups", *(f"@group({n}) @binding(0) var s: sampler;" for n in (3, 4))),
        ("maxBindingsPer", *(f"@group(0) @binding({n}) var s: sampler;" for n in (999, 1000))),
        ("maxStorageBuffersPer", _storage(8), _storage(9)),
        ("maxVertexAttributes", *(f"@vertex fn f(@location({n}) a: f32) {{}}" for n in (15, 16))),
        ("maxColorAtt", *(f"@fragment fn f() -> @location({n}) f32 {{}}" for n in (7, 8))),
        ("SizeZ", *(f"@compute @workgroup_size(1, 1, {n}) fn f() {{}}" for n in (64, 65))),
        ("Invocations", *(f"@compute @workgroup_size(16, {n}) fn f() {{}}" for n in (16, 17))),
        ("WorkgroupStorage", _shared("let t = 1; _ = t;"), _shared("_ = t[0];")),
    ],
)
def test_default_limits(limit, within, past):
    check(A + within)
    (found,) = findings(A + past)
    assert (found.rule, found.severity, limit in found.message) == ("limit-exceeded", "hint", True)


def test_a_configured_device_replaces_a_default_limit():
    check(A + _storage(9), device=Device(storage_buffers=10))
