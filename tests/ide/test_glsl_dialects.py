"""The editor's features on GLSL for OpenGL, and on Godot's sections."""

import re

import pytest

from bindlens.findings import Location
from bindlens.ide import pinning, sections
from bindlens.ide.binding_map import binding_map
from bindlens.ide.completion import completions, gap_at
from bindlens.ide.hints import HintKind, hints
from bindlens.ide.hover import hover
from bindlens.workspace.index import Index, finish

OPENGL = """//- a.frag
#version 430
struct Light { vec3 at; float fade[2]; };
layout(location = 4) uniform Light light;
uniform float gain;
uniform sampler2D sky;
layout(binding = 0) uniform sampler2D cascades[2];
layout(std140, binding = 0) uniform Tint { vec4 tint; };
layout(binding = 0) uniform atomic_uint hits, misses;
void main() { light.fade; gain; sky; cascades; tint; hits; misses; }
"""
GODOT = """//- draw.glsl
#[vertex]
#version 450
layout(set = 0, binding = 0) uniform sampler2D map;
layout(push_constant) uniform Params { float lift; } params;
void main() { map; }
#[fragment]
#version 450
layout(set = 0, binding = 1) uniform sampler2D map;
layout(push_constant) uniform Params { float lift; vec2 fade; } params;
void main() { params; map; }
"""


def hovered(file):
    return re.sub(" +", " ", hover(file.views, file.cursor).page.plain())


def offers(file):
    gap = gap_at(file.workspace, file.cursor)
    with file.workspace.trial([gap.wanted.removal]):
        taken = finish(Index(file.workspace).taken(file.path, gap.targets, gap.ranges))
        return [(one.text, one.detail) for one in completions(gap, taken)]


@pytest.mark.parametrize(
    ("use", "words"),
    [
        ("light.fade;", "uniform float light.fade[2] locations 5-6"),
        (" gain; sky", "set by the host"),
        ("fade; gain", "uniform float gain found by name"),
        ("sky; cascades", "OpenGL texture units 0-1"),
        ("hits; misses", "atomic counter binding 0, offset 4"),
    ],
)
def test_hover_on_opengl(opened, use, words):
    assert words in hovered(opened(OPENGL.replace(use, f"{use[:-2]}$0{use[-2:]}")))


def test_hints_on_opengl(opened):
    file = opened(OPENGL)
    found = hints(file.analysis, Location(file.path, 0, 999), set(HintKind))
    assert [label for _, label in found] == [
        "location 4",
        "locations 5-6",
        "set by the host",
        "texture units 0-1",
        "offset 0",
        "atomic counter binding 0, offset 0",
        "atomic counter binding 0, offset 4",
    ]


def test_the_map_has_a_row_for_each_kind(opened):
    file = opened(OPENGL)
    (shown,) = binding_map(file.views, file.report)
    names = {
        row.kind: [one.name for cell in row.cells for one in cell.occupants] for row in shown.rows
    }
    assert names == {
        "uniform_block": ["Tint"],
        "texture_unit": ["cascades"],
        "atomic_counter": ["hits", "misses"],
        "none": ["sky"],
        "uniform": ["light.at", "light.fade"],
    }


@pytest.mark.parametrize(
    ("line", "first"),
    [
        ("layout(binding = $0) uniform sampler2D more;", ("2", "free: texture unit 2")),
        ("layout(binding = $0) buffer More { int n; };", ("0", "free: storage block binding 0")),
        ("layout(binding = $0) uniform More { int n; };", ("1", "free: uniform block binding 1")),
    ],
)
def test_completion_offers_a_free_slot_of_the_right_kind(opened, line, first):
    assert offers(opened(OPENGL + line))[0] == first


def test_completion_offers_each_kind_until_the_declaration_is_typed(opened):
    assert [text for text, _ in offers(opened(OPENGL + "layout(binding = $0"))] == [*"2100"]


def test_a_struct_that_glslang_numbers_is_not_pinned(opened):
    file = opened("""
        //- a.frag: glslang -G --amb --aml
        #version 460
        struct Light { vec3 at; };
        uniform sampler2D sky;
        uniform Light light;
        void main() { textureSize(sky, 0); light.at; }
    """)
    fixes = pinning.pins(file.workspace, Location(file.path, 0, 999), asked=True)
    assert {edit.text for fix in fixes for edit in fix.edits} == {"layout(binding = 0) "}


@pytest.mark.parametrize(("use", "binding"), [("{ map", 0), ("; map", 1)])
def test_hover_speaks_of_the_section_that_the_cursor_is_in(opened, use, binding):
    page = hovered(opened(GODOT.replace(use, f"{use}$0")))
    assert re.findall(r"set 0, binding (\d)", page) == [str(binding)]


def test_completion_counts_in_the_section_that_the_cursor_is_in(opened):
    line = "layout(set = 0, binding = $0) uniform sampler2D more;"
    assert offers(opened(GODOT + line))[0][0] == "2"


def test_hints_and_symbols_cover_every_section(opened):
    file = opened(GODOT)
    found = sections.hints_of(file.report, Location(file.path, 0, 999), {HintKind.OFFSETS})
    assert [label for _, label in found] == ["offset 0", "offset 0, padding 4", "offset 8"]
    assert [one.name for one in sections.symbols_of(file.report)].count("main") == 2
