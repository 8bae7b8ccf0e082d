"""Made-up GLSL shaders and flags, against the real glslang."""

from itertools import count

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from bindlens import checks
from bindlens.findings import Severity
from generated.harness import both, differences, last, seeded

pytestmark = pytest.mark.compiler

_HEAD = """#version 460
#extension GL_EXT_scalar_block_layout : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_samplerless_texture_functions : require
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_ray_query : require
layout(constant_id = 0) const int K = 2;
const int C = 2;
"""
_NUMBERS = """
    float int uint bool double float16_t uint8_t int64_t vec2 vec3 vec4 ivec3 dvec2 dvec3 f16vec3
    u8vec3 mat2 mat3 mat4 mat2x3 mat4x2 mat3x4 dmat2x3 f16mat3x2
"""
_VARYING_NUMBERS = "float vec2 vec3 vec4 ivec2 double dvec2 dvec3 i64vec3 mat3 mat2x4 dmat2x3"
# Each with an expression that uses one.
_OPAQUE = {
    "sampler2D": "textureSize({}, 0)",
    "usamplerBuffer": "textureSize({})",
    "texture2D": "textureSize({}, 0)",
    "textureBuffer": "textureSize({})",
    "sampler": "{}",
    "writeonly image2D": "imageSize({})",
    "writeonly imageBuffer": "imageSize({})",
    "accelerationStructureEXT": "{}",
}
_OPENGL_OPAQUE = ["sampler2D", "usamplerBuffer", "writeonly image2D", "writeonly imageBuffer"]
_USES = [
    "",
    "void main_{n}() {{ {use}; }}",
    "void main_{n}() {{ if (false) {{ {use}; }} }}",
    "void main_{n}() {{ if (1 > 2) {{ }} else {{ {use}; }} }}",
    "void uncalled_{n}() {{ {use}; }}",
    "void inner_{n}() {{ {use}; }} void main_{n}() {{ inner_{n}(); }}",
]
_STAGE_LAYOUTS = {
    "vert": "",
    "frag": "",
    "tesc": "layout(vertices = 3) out;",
    "tese": "layout(triangles) in;",
    "geom": "layout(triangles) in; layout(points, max_vertices = 1) out;",
    "mesh": "#extension GL_EXT_mesh_shader : require\n"
    "layout(triangles, max_vertices = 3, max_primitives = 1) out;",
}
_ARRAYED = {"tesc": ("in", "out"), "tese": ("in",), "geom": ("in",), "mesh": ("out",)}
_SHIFTS = ["--ssb", "--stb", "--scsb", "--sib", "--sub", "--sbb", "--sab", "--suavb"]


class _Writer:
    def __init__(self, draw):
        self.draw = draw
        self.numbers = count()
        self.lines = [_HEAD]
        self.structs = []

    def pick(self, *choices):
        return self.draw(st.sampled_from(choices))

    def number(self, highest):
        return self.draw(st.integers(0, highest))

    def name(self):
        return f"n{next(self.numbers)}"

    def layout(self, *qualifiers):
        written = ", ".join(self.draw(st.permutations([one for one in qualifiers if one])))
        return f"layout({written}) " if written else ""

    def fields(self, types, qualifiers=lambda: ()):
        return " ".join(
            f"{self.layout(*qualifiers())}{self.pick(*types)} {self.name()}{self.dimensions()};"
            for _ in range(1 + self.number(3))
        )

    def dimensions(self):
        return self.pick("", "", "", "[1]", "[3]", "[2][2]", "[K]", "[K + 1]", "[C * 2]")

    def struct(self, types):
        name = self.name()
        self.lines.append(f"struct {name} {{ {self.fields([*types, *self.structs * 4])} }};")
        self.structs.append(name)

    def shader(self):
        calls = [f"main_{n}();" for n in range(next(self.numbers)) if f"main_{n}(" in self.text()]
        return f"{self.text()}\nvoid main() {{ {' '.join(calls)} }}\n"

    def text(self):
        return "\n".join(self.lines)


@st.composite
def _blocks(draw):
    w = _Writer(draw)
    order = ("", "", "row_major", "column_major")

    def member_qualifiers():
        offset = w.pick("", "", "", f"offset = {32 * w.number(8)}")
        return offset, w.pick("", "", "", "align = 8", "align = 64"), w.pick(*order)

    for _ in range(w.number(2)):
        w.struct(_NUMBERS.split())
    for binding in range(1 + w.number(2)):
        storage = w.pick("uniform", "buffer")
        packings = ("", "", "std140", "std430", "scalar")
        if default := w.layout(w.pick(*packings), w.pick(*order)) * w.number(1):
            w.lines.append(f"{default}{w.pick('uniform', 'buffer')};")
        pushed = storage == "uniform" and binding == 0 and w.number(1)
        slot = "push_constant" if pushed else f"binding = {binding}"
        layout = w.layout(slot, w.pick(*packings), w.pick(*order), w.pick("", "", "align = 32"))
        fields = w.fields([*_NUMBERS.split(), *w.structs * 8], member_qualifiers)
        if storage == "buffer" and w.number(1):
            fields += f" {w.pick('vec3', 'float', *w.structs)} {w.name()}[];"
        w.lines.append(f"{layout}{storage} {w.name()} {{ {fields} }} {w.pick('', w.name())};")
    return "glslang -V --target-env vulkan1.2 a.comp", w.shader()


@st.composite
def _bindings(draw):
    w = _Writer(draw)
    flags = [w.pick("--amb", "--amb", ""), w.pick("", "", "", "--rsb 2", "--rsb comp 1 -V")]
    flags.append(w.pick("", "", "", "--bindings-per-resource-type"))
    relaxed = w.pick("", "", "", "-R", "-R --sdub Loose 1 2")
    for _ in range(w.number(3)):
        amount = w.pick(f"{w.number(9)}", f"{w.number(9)} {w.number(2)}", "4 0 8 1")
        flags.append(f"{w.pick(*_SHIFTS)} {w.pick('', '', 'comp', 'frag')} {amount}")
    for _ in range(1 + w.number(6)):
        bound = w.pick(True, not flags[0], not flags[0]) if w.number(15) < 15 else False
        layout = w.layout(f"binding = {w.number(4)}" * bound, w.pick("", f"set = {w.number(2)}"))
        name, size = w.name(), w.pick("", "", "[3]")
        element = name + "[0]" * bool(size)
        kind = w.pick(
            *_OPAQUE, "uniform", "uniform", "buffer", "buffer", *["float"] * len(relaxed[:2])
        )
        if kind in _OPAQUE:
            line, use = f"{layout}uniform {kind} {name}{size};", _OPAQUE[kind].format(element)
        elif kind == "float":
            line, use = f"uniform {w.pick('float', 'vec3')} {name}{size};", element
        else:
            member, instance = w.name(), w.pick("", name + size)
            line = f"{layout}{kind} {w.name()} {{ float {member}; }} {instance};"
            use = f"{element}.{member}" if instance else member
        w.lines += line, w.pick(*_USES).format(n=next(w.numbers), use=use)
    return f"glslang -V --target-env vulkan1.2 {' '.join(flags)} {relaxed} a.comp", w.shader()


@st.composite
def _varyings(draw):
    w = _Writer(draw)
    stage, mapped = w.pick(*_STAGE_LAYOUTS), w.pick("", "--aml")
    w.lines.append(_STAGE_LAYOUTS[stage])
    numbers = _VARYING_NUMBERS.split()
    w.lines.append(f"struct S {{ {w.pick(*numbers)} {w.name()}; {w.pick(*numbers)} {w.name()}; }};")
    for _ in range(1 + w.number(4)):
        direction = "out" if stage == "mesh" else w.pick("in", "out")
        at_the_edge = (stage, direction) in (("vert", "in"), ("frag", "out"))
        placed = w.pick(True, not mapped) if w.number(15) < 15 else False
        location = f"location = {w.number(20)}" * placed
        patch = (stage, direction) in (("tesc", "out"), ("tese", "in")) and w.number(1)
        size = "[]" * (direction in _ARRAYED.get(stage, ()) and not patch)
        words, flat = "patch " * patch + direction, "flat " * (stage == "frag" and not at_the_edge)
        if not at_the_edge and w.number(3) == 3:
            own = w.number(1)
            fields = w.fields(
                [flat + one for one in numbers],
                lambda own=own: [f"location = {w.number(30)}" * own],
            )
            w.lines.append(
                f"{w.layout(location)}{words} {w.name()} {{ {fields} }} {w.name()}{size};"
            )
            continue
        types = ["float", "vec2", "vec4"] if at_the_edge and stage == "frag" else numbers
        type_ = w.pick("float", "vec2", *types, *["S"] * (not at_the_edge))
        component = "component = 2" * (placed and type_ in ("float", "vec2") and w.number(1))
        size += w.pick("", "", "[2]")
        w.lines.append(f"{w.layout(location, component)}{flat}{words} {type_} {w.name()}{size};")
    return f"glslang -V --target-env vulkan1.3 {mapped} a.{stage}", w.shader()


@st.composite
def _opengl(draw):
    w = _Writer(draw)
    w.lines = ["#version 460"]
    flags = [w.pick("--amb", "--amb", ""), w.pick("--aml", "--aml", "")]
    flags += w.pick("", "", "--bindings-per-resource-type"), w.pick("", "", "--uniform-base 7")
    flags += w.pick("", "", "-un4:40"), w.pick("", "", "--sub 3", "--scsb 2", "--sib 1 --sbb 2")
    data = ["float", "vec3", "mat4", "dvec4"]
    for _ in range(w.number(2)):
        name = w.name()
        members = (
            f"{w.pick(*data, 'sampler2D', *w.structs)} {w.name()}{w.pick('', '', '[2]')};"
            for _ in range(1 + w.number(2))
        )
        w.lines.append(f"struct {name} {{ {' '.join(members)} }};")
        w.structs.append(name)
    for _ in range(1 + w.number(6)):
        is_bound, is_located = (w.pick(True, not flag, not flag) for flag in flags[:2])
        binding, location = f"binding = {w.number(9)}" * is_bound, f"location = {w.number(40)}"
        name, size = w.name(), w.pick("", "", "[3]", "[2][2]")
        use = name + "[0]" * size.count("[")
        kind = w.pick(*_OPENGL_OPAQUE, "uniform", "buffer", "atomic_uint", *data, *w.structs * 3)
        if kind in _OPENGL_OPAQUE:
            line = f"{w.layout(binding, location * w.number(1))}uniform {kind} {name}{size};"
            use = _OPAQUE[kind].format(use)
        elif kind in ("uniform", "buffer"):
            line = f"{w.layout(binding)}{kind} {w.name()} {{ vec3 a; float b[2]; }} {name}{size};"
            use += ".a"
        elif kind == "atomic_uint":
            layout = w.layout("binding = 0", w.pick("", "", f"offset = {4 * w.number(20)}"))
            line = f"{layout}uniform atomic_uint {w.pick(name + size, name + size, '')};"
            use = ""
        else:
            line = f"{w.layout(location * is_located)}uniform {kind} {name}{size};"
        w.lines += line, w.pick(*_USES).format(n=next(w.numbers), use=use)
    return f"glslang -G {' '.join(flags)} a.comp", w.shader()


def _agree(command, text):
    analysis, answer = both(command, {command.split()[-1]: text})
    layout, findings = analysis.layout, checks.check(analysis)
    errors = {finding.rule for finding in findings if finding.severity is Severity.ERROR}
    assume(answer.accepted or answer.rules)  # else the generator wrote something that is not GLSL
    if not answer.accepted:
        assert errors >= set(answer.rules), answer.messages
        return
    # SPIR-V places a block or a struct as a whole; the layout places its members.
    starts = {(v.name.split(".")[0], v.direction, v.index) for v in layout.varyings}
    answer.locations = [row for row in answer.locations if row not in starts]
    counters = {(binding.name, binding.offset) for binding in layout.bindings}
    answer.offsets = [row for row in answer.offsets if row not in counters]
    assert (differences(layout, answer, name=last), errors, layout.doubts) == ([], set(), [])


@seeded(40)
@given(_blocks())
def test_offsets(program):
    _agree(*program)


@seeded(40)
@given(_bindings())
def test_bindings(program):
    _agree(*program)


@seeded(40)
@given(_varyings())
def test_locations(program):
    _agree(*program)


@seeded(40)
@given(_opengl())
def test_opengl(program):
    _agree(*program)
