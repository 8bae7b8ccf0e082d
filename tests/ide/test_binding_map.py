import pytest

from bindlens.ide.binding_map import binding_map
from bindlens.ide.hover import hover
from bindlens.layout.model import Status
from bindlens.syntax.cursor import Cursor

D3D = "//- a.slang: slangc -target hlsl -profile sm_6_0\n"
VULKAN = "//- a.slang: slangc -target spirv\n"


@pytest.fixture
def mapped(opened):
    def mapped(markup):
        file = opened(markup)
        return binding_map(file.views, file.report)

    return mapped


def rows(target):
    return {
        f"{row.space} {row.kind}": [
            " ".join([cell.label, *(one.name for one in cell.occupants), *["CLASH"] * cell.clash])
            for cell in row.cells
        ]
        for row in target.rows
    }


def runs(buffer):
    return [(run.name, run.offset, run.size) for run in buffer.runs]


def test_ranges_gaps_and_overlaps(mapped):
    (target,) = mapped(
        D3D + "Texture2D a[3] : register(t2);\nTexture2D b : register(t4);\n"
        "Texture2D c : register(t5);\nTexture2D d[] : register(t1, space2);"
    )
    assert rows(target) == {
        "space0 t": ["t0-t1", "t2-t4 a b CLASH", "t5 c"],
        "space2 t": ["t0", "t1… d"],
    }


def test_a_legal_alias_is_no_clash(mapped):
    (target,) = mapped(
        VULKAN + "[[vk::binding(0)]] Texture2D a;\n[[vk::binding(0)]] SamplerState b;"
    )
    assert rows(target) == {"set 0 binding": ["0 a b"]}


def test_a_clash_belongs_to_the_target_that_has_it(mapped):
    d3d, vulkan = mapped(
        VULKAN + D3D + "Texture2D a : register(t0);\ncbuffer B : register(b0) { float x; };"
    )
    assert rows(d3d) == {"space0 b": ["b0 B"], "space0 t": ["t0 a"]}
    assert rows(vulkan) == {"set 0 binding": ["0 a B CLASH"]}
    assert vulkan.build.active and not d3d.build.active


def test_hidden_bindings_are_marked_and_lead_somewhere(mapped):
    (target,) = mapped(VULKAN + "uniform float x;\nAppendStructuredBuffer<uint> list;")
    occupants = [one for cell in target.rows[0].cells for one in cell.occupants]
    assert [(one.name, one.hidden) for one in occupants] == [
        ("$Globals", True),
        ("list", False),
        ("list (counter)", True),
    ]
    assert all(one.location for one in occupants)


def test_bytes_with_their_padding(mapped):
    d3d, vulkan = mapped(
        D3D + VULKAN + "struct L { float2 at; };\ncbuffer B { float a[2]; float b; L l; };"
    )
    start = [("a[0]", 0, 4), (None, 4, 12), ("a[1]", 16, 4)]
    assert runs(d3d.buffers[0]) == [*start, ("b", 20, 4), (None, 24, 8), ("l.at", 32, 8)]
    assert runs(vulkan.buffers[0])[:5] == [*start, (None, 20, 12), ("b", 32, 4)]


def test_a_long_array_is_one_run_after_its_first_element(mapped):
    (target,) = mapped(D3D + "cbuffer B { float4 a[4000]; };\nTexture2D t[2000000000];")
    assert runs(target.buffers[0]) == [("a[0]", 0, 16), ("a[1-3999]", 16, 63984)]
    assert rows(target)["space0 t"] == ["t0-t1999999999 t"]


def test_doubt_is_shown_with_its_cause(mapped):
    (target,) = mapped(D3D + "Texture2D a[N];\nTexture2D b;")
    assert "`N`" in target.doubts[0] and target.rows[0].cells[-1].occupants[0].unsure


@pytest.mark.parametrize(
    ("command", "unused"),
    [("dxc -T ps_6_0", {"idle", "discarded"}), ("slangc -target spirv", {"idle"})],
)
def test_the_map_hover_and_layout_agree_on_what_is_unused(opened, command, unused):
    file = opened(f"""
        //- a.hlsl: {command}
        Texture2D idle : register(t0);
        Texture2D discarded : register(t1);
        Texture2D busy : register(t2);
        [shader("pixel")] float4 main() : SV_Target {{ discarded.Load(0); return busy.Load(0); }}
    """)
    (target,) = binding_map(file.views, file.report)
    occupants = [one for row in target.rows for cell in row.cells for one in cell.occupants]
    assert {one.name for one in occupants if one.unused} == unused

    def hovered(name):
        cursor = Cursor(file.text, file.text.content.index(name))
        return hover(file.views, cursor).page.plain()

    assert {name for name in ("idle", "discarded", "busy") if "unused" in hovered(name)} == unused
    layout = file.analysis.resolved()
    assert {b.name for b in layout.bindings if layout.statuses[b, None] is Status.UNUSED} == unused
