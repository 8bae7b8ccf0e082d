"""Made-up WGSL modules, against the real Tint."""

from itertools import count

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

import fixture
from bindlens import checks
from bindlens.findings import Severity
from bindlens.layout.model import Kind, Status
from generated.harness import seeded
from generated.oracles import tint as oracle

pytestmark = pytest.mark.compiler

_NUMBERS = """
    f32 i32 u32 f16 vec2f vec3f vec4f vec3<f32> vec2i vec3u vec2h vec3h vec4<f16> mat2x2f mat3x3f
    mat4x4<f32> mat2x3f mat4x2f mat3x4f mat3x3h mat3x2<f16> mat2x4h
"""
# Each is filled with other expressions. Those that Tint refuses, such as `0 / 0`, are not counted.
_EXPRESSIONS = """
    ({} + {}); ({} * {}); ({} / ({} + 1)); ({} % ({} + 2)); ({} << (u32({}) % 3)); ({} >> 1)
    ({} | {}); ({} & {}); ({} ^ {}); (~{} & 7); min({}, {}); max({}, {}); clamp({}, 1, 6); abs({})
    select({}, {}, {} < 3); select({}, {}, true && ({} != 2)); vec2({}, {}).y; array({}, {}, 4)[1]
    (vec3({}) * vec3(1, 2, 3)).z; vec4(vec2({}, 1), {}, 2)[2]; countOneBits(T({})); T(u32({}))
    T(i32({})); T(f32({}) * 0.7); T(f32({}) / 10 * 10); T(ceil(f32({}) / 3)); T(f16({}) * 1.1h)
    T(round(f32({}) / 2)); T(sqrt(f32({}))); T(0x1.8p1 * f32({})); T({} > 2); T(u32(-f32({})))
    T(countTrailingZeros(u32({}) + 1)); T(countLeadingZeros(u32({})) / 4); T(u32(-i32({})) >> 29)
"""
_RESOURCES = {
    "var {}: sampler": "_ = {};",
    "var {}: texture_2d<f32>": "_ = textureDimensions({});",
    "var {}: texture_depth_cube": "_ = {};",
    "var {}: texture_storage_2d<r32float, read_write>": "_ = {};",
    "var<uniform> {}: vec4f": "_ = {}.x;",
    "var<storage> {}: array<u32>": "_ = arrayLength(&{});",
    "var<storage, read_write> {}: atomic<u32>": "_ = atomicLoad(&{});",
}
# Statements in which `use` is either the variable's use, or looks like one and is not.
_USES = [
    "{use}",
    "if false {{ {use} }}",
    "{{ let {name} = 1; _ = {name}; }}",
    "{{ let {name} = 1; }} {use}",
    "{{ {use} let {name} = 1; _ = {name}; }}",
    "for (var {name} = 0; {name} < 1; {name}++) {{ _ = {name}; }}",
    "for (var<function> {name}: i32; false;) {{ }} {use}",
    "loop {{ const {name} = 1; continuing {{ break if {name} == 1; }} }}",
    "switch 1 {{ case 0, 2: {{ var {name} = 1; }} default {{ {use} }} }}",
    "/* /* {use} */ {use} */ // {use} \\\n",
    "// \\\n{use}",
    "uses_{name}();",
    "hides_{name}(1);",
    "_ = Holds_{name}(1).{name};",
]


@pytest.fixture(scope="module")
def tint():
    with oracle.running() as running:
        yield running


class _Writer:
    def __init__(self, draw):
        self.draw = draw
        self.numbers = count()
        self.lines = []
        self.integer = self.pick("i32", "u32")
        self.constants = []

    def pick(self, *choices):
        return self.draw(st.sampled_from(choices))

    def number(self, highest):
        return self.draw(st.integers(0, highest))

    def rarely(self):
        return self.number(29) == 17

    def name(self):
        return f"n{next(self.numbers)}"

    def expression(self, depth=2):
        if depth == 0 or not self.number(2):
            n = self.number(9)
            return self.pick(f"{n}", f"{n}{self.integer[0]}", hex(n), *self.constants)
        form = self.pick(*_EXPRESSIONS.strip().replace("\n", ";").split(";")).strip()
        parts = (self.expression(depth - 1) for _ in range(form.count("{}")))
        text = form.replace("T(", f"{self.integer}(").format(*parts)
        if self.number(2):
            return text
        self.constants.append(name := self.name())
        self.lines.append(f"const {name}{self.pick('', f': {self.integer}')} = {text};")
        return name

    def module(self):
        """WGSL's declarations may come in any order."""
        return "enable f16;\n" + "\n".join(self.draw(st.permutations(self.lines)))


@st.composite
def _structs(draw):
    w, structs = _Writer(draw), {}

    def type_(depth=2):
        if w.rarely():
            return w.pick("bool", "array<f32>", "atomic<i32>")
        if depth == 0 or w.number(2):
            return w.pick(*_NUMBERS.split(), *list(structs) * 6)
        text = f"array<{type_(depth - 1)}, ({w.expression(1)} % 4) + 1>"
        if w.number(2):
            return text
        w.lines.append(f"alias {(name := w.name())} = {text};")
        return name

    def member():
        written = type_()
        align = w.pick("", "", "", "@align(16)", "@align(1 << 5)", "@align(128u)")
        size = "" if written not in _NUMBERS.split() else w.pick("", "", "@size(64)", "@size(67)")
        if w.rarely():
            align, size = w.pick(("@align(4)", ""), ("@align(24)", ""), ("", "@size(8)"))
        return align, size, w.name(), written

    for _ in range(1 + w.number(2)):
        members, name = [member() for _ in range(1 + w.number(3))], w.name()
        body = ", ".join("{} {} {}: {}".format(*one) for one in members)
        w.lines.append(f"struct {name} {{ {body}{w.pick('', ',')} }}")
        space = w.pick("uniform", "storage", "storage, read_write")
        w.lines.append(f"@group(0) @binding({len(structs)}) var<{space}> of_{name}: {name};")
        structs[name] = members
    return w.module(), structs


@st.composite
def _bindings(draw):
    w, uses, ids = _Writer(draw), {}, {}
    for _ in range(1 + w.number(4)):
        name, declaration = w.name(), w.pick(*_RESOURCES)
        places = [f"@group({w.expression(1)} % 2)", f"@binding({w.expression()},)"]
        if w.number(1):
            places = ["@group(0)", f"@binding({w.number(1)})"]
        places = w.draw(st.permutations(places))[w.rarely() :]
        uses[name] = use = _RESOURCES[declaration].format(name)
        w.lines += (
            f"{' '.join(places)} {declaration.format(name)};",
            f"fn uses_{name}() {{ {use} }}",
            f"fn hides_{name}({name}: i32) {{ _ = {name}; }}",
            f"struct Holds_{name} {{ {name}: i32 }}",
        )
    for _ in range(w.number(2)):
        ids[name := w.name()] = w.expression()
        w.lines.append(f"@id({ids[name]}) override {name}{w.pick(': f32', ' = 1u')};")
    bodies = {}
    for _ in range(1 + w.number(2)):
        chosen = [name for name in uses if w.number(1)]
        body = " ".join(w.pick(*_USES).format(name=one, use=uses[one]) for one in chosen)
        bodies[name := w.name()] = body
        w.lines.append(f"@compute @workgroup_size(1) fn {name}() {{ {body} }}")
    return w.module(), uses, ids, bodies


@st.composite
def _varyings(draw):
    w, places = _Writer(draw), {}

    def members(*builtins):
        written = list(builtins)
        for _ in range(1 + w.number(2)):
            places[name := w.name()] = w.expression()
            location = "" if w.rarely() else f"@location({places[name]})"
            written.append(f"{location} {name}: {w.pick('f32', 'vec2f', 'vec4<f32>', 'vec3h')}")
        return ", ".join(w.draw(st.permutations(written)))

    w.lines += (
        f"struct Given {{ {members()} }}",
        f"struct Sent {{ {members('@builtin(position) clip: vec4f')} }}",
        f"struct Drawn {{ {members()} }}",
        "alias Received = Sent;",
        f"@vertex fn emit({members('given: Given')}) -> Sent {{ return Sent(); }}",
        "@fragment fn fill(got: Received) -> Drawn { return Drawn(); }",
    )
    return w.module(), places


def _accepted(tint, module):
    """The analysis, if Tint accepts the module. Either way, bindlens must agree with it."""
    errors = tint.errors(module)
    assume(not errors or oracle.rule_for(errors))  # else the generator wrote what is not WGSL
    analysis = fixture.analysis(f"//- a.wgsl: tint\n{module}")
    found = {one.rule for one in checks.check(analysis) if one.severity is Severity.ERROR}
    if errors:
        assert oracle.rule_for(errors) in found, errors
        return None
    assert (found, analysis.layout.doubts) == (set(), [])
    return analysis


@seeded(25)
@given(_structs())
def test_bytes(tint, case):
    module, structs = case
    analysis = _accepted(tint, module)
    for buffer in analysis.layout.buffers if analysis else ():
        name, before = buffer.name.removeprefix("of_"), []
        for (align, size, field, type_), member in zip(structs[name], buffer.members, strict=True):
            sized = type_.replace("array<f32>", "array<f32, 1>")
            own = tint.size(module, sized)
            offset = tint.end(module, ", ".join([*before, f"{align} {field}: {sized}"])) - own
            assert (member.offset, member.size or own) == (offset, own), field
            before.append(f"{align} {size} {field}: {type_}")
        if sized == type_:
            assert buffer.type.size == tint.size(module, name)


@seeded(25)
@given(_bindings())
def test_bindings(tint, case):
    module, uses, ids, bodies = case
    if (analysis := _accepted(tint, module)) is None:
        return
    assert {binding.name for binding in analysis.layout.bindings} == {*uses, *ids}
    for binding in analysis.layout.bindings:
        if binding.kind is Kind.CONSTANT_ID:
            assert binding.index == tint.value(module, ids[binding.name])
            continue
        place = binding.space, binding.index
        assert tint.is_at(module, uses[binding.name], *place)
        alike = [one for one in analysis.layout.bindings if (one.space, one.index) == place]
        alike = [one for one in alike if one.kind is Kind.BINDING]
        for entry in analysis.layout.entry_points:
            is_used = any(analysis.status(one, entry) is Status.USED for one in alike)
            assert is_used == tint.is_at(module, bodies[entry.name], *place)


@seeded(25)
@given(_varyings())
def test_locations(tint, case):
    module, places = case
    if analysis := _accepted(tint, module):
        placed = (one for one in analysis.layout.varyings if one.index is not None)
        found = {one.declaration.name: one.index for one in placed}
        assert found == {name: tint.value(module, text) for name, text in places.items()}
