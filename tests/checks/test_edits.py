from itertools import islice

import pytest

from bindlens.checks.edits import BindingEditor, Slot
from bindlens.checks.free_slots import FreeSlots
from bindlens.layout.model import Kind
from bindlens.layout.reflect import declared
from fixture import analysis, slots

D3D = "a.slang: slangc -target hlsl -profile sm_6_5"
VULKAN = "a.slang: slangc -target spirv"
METAL = "a.slang: slangc -target metal"
GLSL = "a.frag: glslang -V --auto-map-bindings"
BLOCK = "struct M { Texture2D t; }; "


def edited(header, source, edit):
    """The source after `edit(editor, variable)` on its last global; None if there are no edits."""
    before = analysis(f"//- {header}\n{source}")
    edits = edit(BindingEditor(before), declared(before.program.globals[-1]))
    for (_, start, end), text in sorted(edits, reverse=True):
        source = source[:start] + text + source[end:]
    return source if edits else None


@pytest.mark.parametrize(
    ("header", "source", "pinned"),
    [
        (D3D, "Texture2D a; Texture2D b[2];", "b[2] : register(t1);"),
        (D3D, "Texture2D a; Sampler2D b;", "b : register(s0) : register(t1);"),
        (D3D, "cbuffer C { float x; }", "cbuffer C : register(b0) {"),
        (D3D, "Texture2D a, b;", "a, b : register(t1);"),
        (D3D, BLOCK + "Texture2D a; ParameterBlock<M> b;", "b : register(space1);"),
        (VULKAN, BLOCK + "Texture2D a; ParameterBlock<M> b;", "[[vk::binding(0, 1)]] Param"),
        (VULKAN, "Texture2D a; uniform SamplerState b;", "[[vk::binding(1, 0)]] uniform"),
        (f"{VULKAN} -fvk-t-shift 8 all", "Texture2D a; Texture2D b;", "b : register(t1);"),
        (METAL, "Texture2D a; Texture2D b;", "b : register(t1);"),
        ("a.hlsl: dxc -T ps_6_0", "Texture2D b : register(space2);", "b : register(t0, space2);"),
    ],
)
def test_pinning_moves_nothing(header, source, pinned):
    source += '\n[shader("pixel")] float4 main() : SV_Target { return 1; }'
    if "dxc" in header:
        source = source.replace("return 1", "return b.Load(0)")
    after = edited(header, source, BindingEditor.pin)
    assert pinned in after
    assert slots(f"//- {header}\n{after}") == slots(f"//- {header}\n{source}")


@pytest.mark.parametrize(
    ("header", "before", "after"),
    [
        (VULKAN, "[[vk::binding(1)]] Texture2D a;", "[[vk::binding(5, 2)]] Texture2D a;"),
        (VULKAN, "[[vk_binding( 1,0 )]] Texture2D a;", "[[vk_binding( 5, 2 )]] Texture2D a;"),
        (GLSL, "uniform sampler2D a;", "layout(set = 2, binding = 5) uniform sampler2D a;"),
        (
            GLSL,
            "layout(binding=1) uniform sampler2D a;",
            "layout(set = 2, binding = 5) uniform sampler2D a;",
        ),
        (
            f"{GLSL} --scsb 4",
            "layout(set=2, binding=0) uniform sampler2D a;",
            "layout(set=2, binding = 1) uniform sampler2D a;",
        ),
        # An attribute would move both; the other two would edit what a macro made.
        (VULKAN, "Texture2D z, a;", None),
        (VULKAN, "#define AT [[vk::binding(1)]]\nAT Texture2D a;", None),
        (VULKAN, "#define N 1\n[[vk::binding(N)]] Texture2D a;", None),
    ],
)
def test_writes_a_vulkan_binding_in_the_syntax_at_hand(header, before, after):
    version = "#version 450\n" * ("glslang" in header)
    written = edited(header, version + before, lambda e, v: e.write(v, [Slot(Kind.BINDING, 2, 5)]))
    assert written == (after and version + after)


def test_a_declaration_that_a_macro_made_is_left_alone():
    source = "#define IMAGE(name) Texture2D name;\nIMAGE(a)"
    assert edited(D3D, source, BindingEditor.pin) is None
    assert edited(VULKAN, source, BindingEditor.pin) is None


def test_a_slot_in_doubt_is_not_pinned():
    assert edited(D3D, "Texture2D a[COUNT]; Texture2D b;", BindingEditor.pin) is None


def test_free_slots():
    laid_out = analysis(f"//- {D3D}\nTexture2D a : register(t1); Texture2D b[2] : register(t3);")
    free, a = FreeSlots(laid_out.layout), laid_out.layout.bindings[0].root
    assert list(islice(free.fitting(Kind.T, 0), 3)) == [0, 2, 5]
    assert list(islice(free.fitting(Kind.T, 0, count=2), 2)) == [5, 6]
    assert list(islice(free.fitting(Kind.T, 0, without=a), 3)) == [0, 1, 2]


@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_a_new_line_keeps_the_indent_and_the_line_end(end):
    def pad(editor, variable):
        first = editor._analysis.layout.buffers[0].members[0].declaration
        return editor.declare_after(first, "float pad;")

    source = f"cbuffer C {{{end}\tfloat a; // é{end}}}"
    assert edited(D3D, source, pad) == f"cbuffer C {{{end}\tfloat a; // é{end}\tfloat pad;{end}}}"
