import pytest

from bindlens.ide.binding_map import binding_map
from bindlens.ide.byte_map import Tail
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


def occupants(target):
    return [one for row in target.rows for cell in row.cells for one in cell.occupants]


def shared(target):
    return [one.name for one in occupants(target) if one.shared]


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


def test_wgsl_clashes_only_where_one_entry_point_uses_both(mapped):
    variables = (
        f"@group(0) @binding({n // 2}) var {name}: sampler;" for n, name in enumerate("abcd")
    )
    code = "@fragment fn one() { _ = a; _ = c; _ = d; } @fragment fn two() { _ = b; }"
    (target,) = mapped(f"//- a.wgsl\n{''.join(variables)}{code}")
    assert rows(target) == {"group 0 binding": ["0 a b", "1 c d CLASH"]}


def test_a_clash_belongs_to_the_target_that_has_it(mapped):
    d3d, vulkan = mapped(
        VULKAN + D3D + "Texture2D a : register(t0);\ncbuffer B : register(b0) { float x; };"
    )
    assert rows(d3d) == {"space0 b": ["b0 B"], "space0 t": ["t0 a"]}
    assert rows(vulkan) == {"set 0 binding": ["0 a B CLASH"]}
    assert vulkan.build.active and not d3d.build.active


def test_hidden_bindings_are_marked_and_lead_somewhere(mapped):
    (target,) = mapped(VULKAN + "uniform float x;\nAppendStructuredBuffer<uint> list;")
    assert [(one.name, one.hidden) for one in occupants(target)] == [
        ("$Globals", True),
        ("list", False),
        ("list (counter)", True),
    ]
    assert all(one.location for one in occupants(target))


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
    assert {one.name for one in occupants(target) if one.unused} == unused

    def hovered(name):
        cursor = Cursor(file.text, file.text.content.index(name))
        return hover(file.views, cursor).page.plain()

    assert {name for name in ("idle", "discarded", "busy") if "unused" in hovered(name)} == unused
    layout = file.analysis.resolved()
    assert {b.name for b in layout.bindings if layout.statuses[b, None] is Status.UNUSED} == unused


def test_padding_inside_arrays_and_matrices_is_counted(mapped):
    d3d, vulkan = mapped(D3D + VULKAN + "cbuffer B { float weights[16]; float3x3 basis; };")

    def inside(target):
        values = (run for run in target.buffers[0].runs if run.name)
        return [(run.name, run.size, run.padding, run.count, run.stride) for run in values]

    first = ("weights[0]", 4, 0, 1, None)
    assert inside(d3d) == [first, ("weights[1-15]", 228, 168, 15, 16), ("basis", 44, 8, 3, 16)]
    assert inside(vulkan) == [first, ("weights[1-15]", 240, 180, 15, 16), ("basis", 48, 12, 3, 16)]
    assert (d3d.buffers[0].padding, vulkan.buffers[0].padding) == (200, 204)


@pytest.mark.parametrize("target", ["hlsl -profile sm_6_0", "spirv", "metal", "wgsl"])
@pytest.mark.parametrize(
    ("members", "data"),
    [
        ("float a[3][7];", 84),
        ("float3x3 a[9]; float b;", 328),
        ("row_major float2x3 a; float3 b; float2 c[5];", 76),
        ("float a; L b[6]; L c;", 116),
        ("uint a : 3; uint b : 4; float4 c;", 20),
    ],
)
def test_every_byte_is_data_or_padding(mapped, target, members, data):
    (shown,) = mapped(
        f"//- a.slang: slangc -target {target}\n"
        f"struct L {{ float a; float3 b; }};\nstruct S {{ {members} }};\n"
        "ConstantBuffer<S> constants;\nStructuredBuffer<S> elements;"
    )
    assert len(shown.buffers) == 2
    for buffer in shown.buffers:
        drawn = sum(run.padding if run.name else run.size for run in buffer.runs)
        assert buffer.padding == drawn == (buffer.stride or buffer.size) - data


def test_padding_that_is_in_doubt_is_not_counted(mapped):
    (target,) = mapped(D3D + "struct S { float x; };\ncbuffer B { float a[N]; S s; };")
    (buffer,) = target.buffers
    assert buffer.padding is None and buffer.unsure
    assert [(run.name, run.unsure) for run in buffer.runs] == [("a[0]", True), ("s.x", True)]


def test_a_runtime_array_has_its_stride(mapped):
    (target,) = mapped("""
        //- a.comp: glslang -V
        #version 450
        layout(binding = 0) buffer Points { uint count; vec3 points[]; };
        void main() { count = 0; }
    """)
    (buffer,) = target.buffers
    assert runs(buffer) == [("count", 0, 4), (None, 4, 12), ("points[0]", 16, 12), (None, 28, 4)]
    assert (buffer.tail, buffer.padding) == (Tail("points", 16, 16, 4), 12)


def test_each_kernel_has_its_own_parameters(mapped):
    kernel = '[shader("compute")] [numthreads(1, 1, 1)] void '
    targets = mapped(
        f"{D3D}{VULKAN}{kernel}blur(uniform float radius) {{}}\n"
        f"{kernel}sharpen(uniform uint taps, uniform float radius) {{}}"
    )
    for target in targets:
        expected = [("blur(compute).$Params", "blur"), ("sharpen(compute).$Params", "sharpen")]
        assert [(one.id, one.entry) for one in target.buffers] == expected
        assert [(one.id, one.entry) for one in occupants(target)] == expected
        assert not shared(target)


@pytest.mark.parametrize("command", ["dxc -T ps_6_0", "dxc -T ps_6_0 -spirv"])
def test_an_unused_resource_shares_nothing(mapped, command):
    (target,) = mapped(f"""
        //- a.hlsl: {command}
        Texture2D idle : register(t0);
        Texture2D busy : register(t0);
        cbuffer Spare : register(b1) {{ float spare; }};
        float4 main() : SV_Target {{ return busy.Load(0); }}
    """)
    assert not shared(target)
    assert [(buffer.name, buffer.unused) for buffer in target.buffers] == [("Spare", True)]


def test_only_those_that_meet_are_marked_in_a_clash(mapped):
    (target,) = mapped("""
        //- a.hlsl: dxc -T ps_6_0
        Texture2D idle[4] : register(t0);
        Texture2D a : register(t0);
        Texture2D b : register(t0);
        Texture2D c : register(t3);
        float4 main() : SV_Target { return a.Load(0) + b.Load(0) + c.Load(0); }
    """)
    assert rows(target)["space0 t"] == ["t0-t3 idle a b c CLASH"]
    assert shared(target) == ["a", "b"]


def test_an_array_on_one_binding_shows_its_length(mapped):
    (target,) = mapped(VULKAN + "Texture2D a;\nTexture2D b[4];\nTexture2D c[];\nTexture2D d[N];")
    assert [one.array for one in occupants(target)] == ["", "[4]", "[]", "[?]"]


def test_varyings_in_different_components_share_nothing(mapped):
    (target,) = mapped("""
        //- a.frag: glslang -V
        #version 450
        layout(location = 0, component = 2) in vec2 b;
        layout(location = 0) in vec2 a;
        void main() {}
    """)
    assert [(one.name, one.slot) for one in occupants(target)] == [("a", "in 0"), ("b", "in 0.zw")]
    assert not shared(target)


def test_a_pointer_leads_to_the_bytes_behind_it(mapped):
    (target,) = mapped(VULKAN + "struct Seed { float2 at; float3 drift; };\nuniform Seed* seeds;")
    holder, seed = target.buffers
    assert (holder.pointers, holder.runs[0].pointee) == (None, seed.id)
    assert (seed.pointers, seed.stride) == (("seeds",), 20)
    assert runs(seed) == [("at", 0, 8), ("drift", 8, 12)]


def marked(target):
    return [(one.slot, one.semantic or one.name, *one.marks) for one in occupants(target)]


def test_direct3d_packs_varyings_into_registers(mapped):
    (target,) = mapped("""
        //- a.hlsl: dxc -T ps_6_0
        float4 main(float4 at : SV_Position, float2 a : A, float2 b : B) : SV_Target { return at; }
    """)
    assert rows(target) == {"main input": ["v0 at", "v1 a b"], "main output": ["o0 $Result"]}
    assert marked(target)[1:3] == [("v1.xy", "A0"), ("v1.zw", "B0")]
    assert not shared(target)


def test_patch_constants_have_registers_of_their_own(mapped):
    (target,) = mapped("""
        //- a.hlsl: dxc -T ds_6_0
        struct Point { float4 at : AT; };
        struct Patch { float edges[3] : SV_TessFactor; float inside : SV_InsideTessFactor; };
        [domain("tri")] float4 main(Patch patch, OutputPatch<Point, 3> points) : SV_Position {
            return points[0].at;
        }
    """)
    assert {("v0-v2.w", "SV_TESSFACTOR0", "patch"), ("v0.xyzw", "AT0")} <= set(marked(target))
    assert not shared(target)


def test_a_second_blend_source_and_data_per_primitive_are_marked(mapped):
    (target,) = mapped("""
        //- a.frag: glslang -V --target-env vulkan1.3
        #version 460
        #extension GL_EXT_mesh_shader : require
        layout(location = 0) perprimitiveEXT in vec4 tint;
        layout(location = 0, index = 0) out vec4 color;
        layout(location = 0, index = 1) out vec4 blend;
        void main() { color = blend = tint; }
    """)
    expected = [
        ("in 0", "tint", "per primitive"),
        ("out 0", "color"),
        ("out 0", "blend", "index 1"),
    ]
    assert marked(target) == expected
    assert not shared(target)


def test_opengl_has_uniform_locations_and_counters_with_offsets(mapped):
    (target,) = mapped("""
        //- a.frag: glslang -G
        #version 450
        layout(location = 3) uniform vec4 tint;
        layout(binding = 0, offset = 0) uniform atomic_uint hits;
        layout(binding = 0, offset = 4) uniform atomic_uint misses;
        void main() { atomicCounterIncrement(hits); atomicCounterIncrement(misses); }
    """)
    assert rows(target)["uniform locations uniform"] == ["loc 0-2", "loc 3 tint"]
    assert marked(target)[:2] == [("0", "hits", "offset 0"), ("0", "misses", "offset 4")]
    assert not shared(target)
