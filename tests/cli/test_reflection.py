"""What `layout --format json` says besides slot numbers, and what `diff` makes of it."""

import pytest

import schemas
from bindlens.invocation import Compiler, Stage, Target
from bindlens.layout.descriptors import Descriptor
from bindlens.layout.model import Kind, Role

LIT = """
    struct Light { float3 at; row_major float3x4 view; float grid[2][3]; };
    StructuredBuffer<Light> lights : register(t0);
    Texture2D idle[4] : register(t1);
    cbuffer Frame : register(b5) { float4 fog; float weights[2]; };
    float4 main() : SV_Target { return lights[0].view[0] * fog; }
"""


@pytest.fixture
def program(write, bindlens):
    def program(command, text):
        write(f"//- {command.split()[-1]}\n{text.lstrip()}")
        (only,) = bindlens(f"layout --format json -- {command}").json["programs"]
        return only

    return program


def by(key, rows):
    return {row[key]: row for row in rows}


def pick(row, keys):
    return tuple(row[key] for key in keys.split())


@pytest.mark.parametrize(
    "command",
    ["dxc -T ps_6_0 a.hlsl", "slangc -target hlsl -profile ps_6_0 -entry main a.hlsl"],
)
def test_json_is_enough_to_write_a_direct3d_host(program, command):
    found = program(command, LIT)
    bindings, offsets = by("id", found["bindings"]), by("name", found["offsets"])
    assert found["entryPoints"] == [{"id": "main(fragment)", "name": "main", "stage": "fragment"}]
    lights = pick(bindings["lights"], "type file line column stride used entryPoints")
    assert lights == ("StructuredBuffer<Light>", "a.hlsl", 2, 29, 84, True, ["main(fragment)"])
    assert pick(bindings["idle"], "type used entryPoints") == ("Texture2D[4]", False, [])
    assert pick(bindings["Frame"], "type size") == ("cbuffer", 36)
    assert "descriptor" not in bindings["Frame"]
    view = pick(offsets["lights.view"], "buffer type rowMajor matrixStride")
    assert view == ("lights", "float3x4", True, 16)
    grid = offsets["lights.grid"]["dimensions"]
    assert grid == [{"length": 2, "stride": 12}, {"length": 3, "stride": 4}]


def test_json_has_vulkans_descriptors(program):
    found = program(
        "glslang -V a.frag",
        """#version 450
        layout(binding = 0) buffer Cells { mat2x3 turn; float cell[]; } cells;
        layout(binding = 1) uniform sampler2D sky[3];
        void main() { cells.cell[0] = 1; }
        """,
    )
    assert [pick(one, "descriptor descriptors used") for one in found["bindings"]] == [
        ("storage_buffer", 1, True),
        ("combined_image_sampler", 3, False),
    ]
    assert pick(found["offsets"][0], "type rowMajor matrixStride") == ("mat2x3", False, 16)
    assert found["offsets"][1]["dimensions"] == [{"length": None, "stride": 4}]


def test_use_is_undecided_without_an_entry_point(program):
    (binding,) = program("slangc -target spirv a.slang", "Texture2D a;")["bindings"]
    assert binding["used"] is None


@pytest.mark.parametrize("text", ["Texture2D a[N];", "cbuffer a { float x[N]; };"])
def test_a_bindings_doubt_covers_its_count_and_its_size(program, text):
    (binding,) = program("slangc -target spirv a.slang", text)["bindings"]
    assert "`N`" in binding["doubt"]


@pytest.mark.parametrize("command", ["dxc -T ps_6_0 a.hlsl", "slangc -target spirv a.hlsl"])
def test_namesakes_in_two_namespaces_keep_their_own_sizes(program, command):
    text = """struct Big { float4 v[5]; }; struct Small { float4 v; };
        namespace Near { ConstantBuffer<Small> data : register(b0); }
        namespace Far { ConstantBuffer<Big> data : register(b1); }
        float4 main() : SV_Target { return Near::data.v + Far::data.v[4]; }
    """
    found = program(command, text)
    sizes = [("Near::data", 16), ("Far::data", 80)]
    assert [pick(one, "id size") for one in found["bindings"]] == sizes
    assert [pick(one, "buffer size") for one in found["offsets"]] == sizes


def test_namesakes_in_two_entry_points_keep_their_own_sizes(program):
    text = """struct Near { float2 v; }; struct Far { float4 v; };
        [shader("vertex")] float4 a(ConstantBuffer<Near> data) : SV_Position { return data.v.x; }
        [shader("fragment")] float4 b(ConstantBuffer<Far> data) : SV_Target { return 0; }
    """
    found = program("slangc -target spirv a.slang", text)
    assert [pick(one, "id size used") for one in found["bindings"]] == [
        ("a(vertex).data", 8, True),
        ("b(fragment).data", 16, False),
    ]


def test_the_schemas_list_every_value():
    definitions = schemas.load("layout")["$defs"]
    binding, whole = definitions["binding"]["properties"], definitions["program"]["properties"]
    stage = whole["entryPoints"]["items"]["properties"]["stage"]
    for values, listed in (
        (Kind, binding["kind"]),
        (Role, binding["role"]),
        (Descriptor, binding["descriptor"]),
        (Compiler, whole["compiler"]),
        (Target, whole["target"]),
        (Stage, stage),
    ):
        assert set(values) == set(listed["enum"]) - {None}
    assert definitions["finding"] == schemas.load("check")["$defs"]["finding"]


SCENE = """
    //- a.hlsl
    struct Light { float3 at; uint flags : 4; };
    cbuffer Frame : register(b0) { int count; float4x4 shadow; float4 at[16]; };
    StructuredBuffer<Light> lights : register(t0);
    StructuredBuffer<float4> tints : register(t1);
    Texture2D<float4> sky : register(t2);
    SamplerState filtering : register(s0);
    float4 main() : SV_Target { return use(count, lights, tints, sky, filtering); }
"""


@pytest.fixture
def diff(write, bindlens, commit):
    def diff(old, new, text=SCENE):
        commit(text)
        assert old in text
        write(text.replace(old, new))
        run = bindlens("diff --format json")
        return run.status, [pick(one, "change name") for one in run.json["changes"]]

    return diff


@pytest.mark.parametrize(
    ("old", "new", "name"),
    [
        ("int count", "float count", "Frame.count"),
        ("int count", "uint count", "Frame.count"),
        ("float4x4 shadow", "row_major float4x4 shadow", "Frame.shadow"),
        ("at[16]", "at[64]", "Frame.at"),
        ("float3 at;", "int3 at;", "lights.at"),
        ("flags : 4", "flags : 5", "lights.flags"),
        ("<float4> tints", "<uint4> tints", "tints"),
        ("Texture2D<float4> sky", "TextureCube<float4> sky", "sky"),
        ("Texture2D<float4> sky", "Texture2D<uint4> sky", "sky"),
        ("Texture2D<float4> sky", "Buffer<float4> sky", "sky"),
        ("sky :", "sky[4] :", "sky"),
        ("SamplerState", "SamplerComparisonState", "filtering"),
    ],
)
def test_diff_sees_what_breaks_the_host_without_moving(diff, old, new, name):
    assert diff(old, new) == (1, [("changed", name)])


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("int count", "int32_t count"),
        ("float4x4 shadow", "column_major matrix<float, 4, 4> shadow"),
        ("float4 at[16]", "vector<float, 4> at[4 * 4]"),
        ("float3 at;", "half3 at;"),
        ("Light", "Lamp"),
        ("Texture2D<float4> sky", "Texture2D sky"),
        ("Texture2D<float4> sky", "typedef Texture2D<float3> Image; Image sky"),
    ],
)
def test_respelling_a_type_is_no_change(diff, old, new):
    assert diff(old, new) == (0, [])


def test_another_register_class_is_a_move_and_a_change(diff):
    new = "RWTexture2D<float4> sky : register(u2)"
    expected = [("moved", "sky"), ("changed", "sky")]
    assert diff("Texture2D<float4> sky : register(t2)", new) == (1, expected)


def test_what_is_merely_unused_is_not_removed(diff):
    text = """
        //- a.hlsl
        cbuffer Fog { float4 fog; };
        cbuffer Sun : register(b4) { float4 sun; };
        float4 main() : SV_Target { return fog + sun; }
    """
    assert diff("fog + sun", "0", text) == (0, [])


D3D, VULKAN = "dxc -T vs_6_0", "dxc -T vs_6_0 -spirv"
SLANG = "slangc -entry main -stage vertex -target "
MAIN = "float4 main(float3 at : POSITION) : SV_Position { return 0; }"


@pytest.fixture
def diff_under(write, diff):
    def diff_under(command, declarations, old, new):
        name = "a.frag" if command.startswith("glslang") else "a.hlsl"
        body = (
            f"#version 450\n{declarations}\nvoid main() {{}}"
            if name == "a.frag"
            else f"{declarations}\n{MAIN}"
        )
        configuration = f'version = 1\n[[shaders]]\nfiles = ["{name}"]\ncommands = ["{command}"]'
        return diff(old, new, f"//- bindlens.toml\n{configuration}\n//- {name}\n{body}")

    return diff_under


@pytest.mark.parametrize(
    ("command", "declarations", "old", "new"),
    [
        (D3D, "", "float3 at", "uint3 at"),
        (D3D, "", "POSITION", "NORMAL"),
        (D3D, "RWTexture2D<float> t : register(u0);", "<float>", "<float4>"),
        (
            VULKAN,
            "[[vk::binding(0)]] Texture2D t;",
            "Texture2D",
            "[[vk::combinedImageSampler]] Texture2D",
        ),
        (VULKAN, '[[vk::image_format("rgba8")]] RWTexture2D<float4> t;', "rgba8", "rgba16f"),
        (SLANG + "spirv", "[[vk::push_constant]] ConstantBuffer<float2> c;", "<float2>", "<uint2>"),
        (SLANG + "wgsl", "Texture2D<float> t;", "Texture2D<float>", "DepthTexture2D"),
        (SLANG + "metal", "struct M { Texture2D t; }; ParameterBlock<M> m;", "2D", "Cube"),
        ("glslang -V", "layout(binding = 0, rgba8) uniform image2D t;", "rgba8", "r32f"),
    ],
)
def test_diff_sees_a_change_on_each_target(diff_under, command, declarations, old, new):
    status, changes = diff_under(command, declarations, old, new)
    assert (status, [change for change, _ in changes]) == (1, ["changed"])


def test_diff_sees_another_component(diff_under):
    output = "layout(location = 0, component = 0) out float x;"
    assert diff_under("glslang -V", output, "component = 0", "component = 1") == (
        1,
        [("moved", "x")],
    )


def test_diff_tells_loose_namesakes_apart(diff_under):
    first, second = (f"namespace {name} {{ uniform float x; }}" for name in "AB")
    changes = diff_under(SLANG + "spirv", first + second, first + second, second + first)
    assert changes == (1, [("moved", "$Globals.x")] * 2)


def test_renaming_a_base_is_no_change(diff_under):
    text = "struct Base { float a; }; struct S : Base { float b; }; ConstantBuffer<S> c;"
    assert diff_under(VULKAN, text, "Base", "Root") == (0, [])


def test_renaming_an_entry_point_hides_no_move(diff):
    text = '//- a.slang\n[shader("compute")] void first(Texture2D a, Texture2D b) {}'
    status, changes = diff(
        "first(Texture2D a, Texture2D b", "second(Texture2D b, Texture2D a", text
    )
    assert (status, sorted(changes)) == (1, [("moved", "a"), ("moved", "b")])


SEEDS = """
    struct Seed { float2 at; float3 drift; Seed* next; };
    struct Other { int other; };
    uniform Seed* seeds;
    StructuredBuffer<Seed*> table;
"""


def test_the_struct_behind_a_pointer(program):
    found = program("slangc -target spirv a.slang", SEEDS)
    seed = {"id": "Seed*", "type": "Seed", "packing": "scalar", "size": 32, "stride": 32}
    assert found["pointees"] == [seed]
    assert [(one["id"], one["offset"], one.get("pointee")) for one in found["offsets"]] == [
        ("$Globals.seeds", 0, "Seed*"),
        ("Seed*.at", 0, None),
        ("Seed*.drift", 8, None),
        ("Seed*.next", 24, "Seed*"),
    ]
    assert [one.get("pointee") for one in found["bindings"]] == [None, "Seed*"]


@pytest.mark.parametrize(
    ("old", "new", "change"),
    [
        ("float2 at", "float3 at", ("Seed*.drift", "moved")),
        ("uniform Seed*", "uniform Other*", ("$Globals.seeds", "changed")),
        ("uniform Seed*", "uniform LayoutPtr<Seed, CDataLayout>", ("$Globals.seeds", "changed")),
    ],
)
def test_diff_looks_behind_a_pointer(commit, write, bindlens, old, new, change):
    settings = 'version = 1\n[[shaders]]\nfiles = ["*.slang"]\ncommands = ["slangc -target spirv"]'
    commit(f"//- bindlens.toml\n{settings}\n//- a.slang{SEEDS}")
    write(f"//- a.slang{SEEDS.replace(old, new)}")
    run = bindlens("diff --format json")
    assert run.status == 1
    assert change in [(one["name"], one["change"]) for one in run.json["changes"]]


def test_a_struct_that_differs_behind_a_pointer_and_between_targets_has_both_findings(
    write, bindlens
):
    write("""
        //- bindlens.toml
        version = 1
        [[shaders]]
        files = ["a.slang"]
        commands = ["slangc -target spirv", "slangc -target hlsl -profile sm_6_6"]
        //- a.slang
        struct Seed { float2 at; float3 drift; };
        [[vk::push_constant]] cbuffer Links { Seed* tight; };
        RWStructuredBuffer<Seed> grown;
        [shader("compute")] [numthreads(1, 1, 1)] void grow() { grown[0].drift = tight.drift; }
    """)
    said = bindlens("check a.slang").out
    assert "but 8 behind a pointer" in said and "on Vulkan but 8 on Direct3D 12" in said
