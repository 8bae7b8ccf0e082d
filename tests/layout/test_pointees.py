import pickle
import subprocess

import pytest

from bindlens.workspace import Workspace
from fixture import layout, offsets, parse
from generated.oracles import spirv, tools

SEED = """
    struct Inner { double d; float f; };
    struct Seed { float2 at; float3 drift; bool b, c; Inner i; float g; float3x2 m; Seed* next; };
"""
NATURAL, C = ([0, 8, 20, 24, 32, 44, 48, 72], 80), ([0, 8, 20, 21, 24, 40, 44, 72], 80)
STD430, STD140 = ([0, 16, 28, 32, 40, 56, 64, 96], 112), ([0, 16, 28, 32, 48, 64, 80, 112], 128)
SLANG = pytest.mark.parametrize(
    ("pointer", "flags", "expected"),
    [
        ("Seed*", "", NATURAL),
        ("Ptr<Seed>", "-fvk-use-gl-layout", NATURAL),
        ("vk::BufferPointer<Seed, 16>", "", NATURAL),
        ("ConstBufferPointer<Seed>", "", NATURAL),
        ("LayoutPtr<Seed, Std430DataLayout>", "", STD430),
        ("ImmutablePtr<Seed, AddressSpace.Device, Std140DataLayout>", "", STD140),
        ("Ptr<Seed, Access.Read, AddressSpace.Device, CDataLayout>", "", C),
        ("LayoutPtr<Seed, Std430DataLayout>", "-fvk-use-scalar-layout", NATURAL),
        ("LayoutPtr<Seed, Std430DataLayout>", "-fvk-use-dx-layout", NATURAL),
        ("Seed*", "-fvk-use-scalar-layout -fvk-use-c-layout", C),
    ],
)


def slang(pointer, flags):
    seed = "links.first.Get()" if pointer.startswith("vk") else "links.first[i]"
    return f"""
    //- a.slang: slangc -target spirv {flags}{SEED}
    struct Links {{ {pointer} first; }};
    [[vk::push_constant]] ConstantBuffer<Links> links;
    RWStructuredBuffer<float> result;
    [shader("compute")] [numthreads(1, 1, 1)]
    void main(uint i : SV_DispatchThreadID) {{ result[i] = {seed}.g; }}
    """


def pointees(shader):
    return {one.name: one for one in layout(shader).buffers if one.pointers is not None}


@SLANG
def test_slangc_packs_by_the_pointer_and_the_flags(pointer, flags, expected):
    first, *_ = pointees(slang(pointer, flags)).values()
    assert ([member.offset for member in first.members], first.stride) == expected


@SLANG
@pytest.mark.compiler
def test_the_real_slangc_agrees(pointer, flags, expected, tmp_path):
    shader = parse(slang(pointer, flags))
    shader.write(tmp_path)
    command = [tools.slangc(), *shader.commands[0][1:], "-O0", "-o", "a.spv"]
    subprocess.run(command, cwd=tmp_path, check=True)
    module = spirv.Module((tmp_path / "a.spv").read_bytes())
    (held,) = (type_ for one, type_, _ in module.variables if module.names.get(one) == "links")
    held = module.pointees[held]
    while held in module.members:
        (held,) = module.members[held]
    seed = module.pointees[held]
    found = [module.offsets[seed, at] for at in range(len(module.members[seed]))]
    assert (found, module.decorations[held][spirv.STRIDE]) == expected


@pytest.mark.parametrize(
    ("target", "drift"), [("spirv", 8), ("metal", 8), ("glsl", 16), ("hlsl", None), ("wgsl", None)]
)
def test_each_of_slangcs_targets(target, drift):
    assert drift == offsets(f"""
        //- a.slang: slangc -target {target}
        struct Seed {{ float2 at; float3 drift; }};
        uniform Seed* seeds;
    """).get("Seed*.drift")


def test_every_way_to_a_pointer_is_followed():
    found = pointees("""
        //- a.slang: slangc -target spirv
        struct A { int a; }; struct B { int b; }; struct C { int c; }; struct D { int d; };
        struct E { int e; }; struct Unreached { int u; };
        namespace far { struct A { float4 a; }; }
        struct Box<T> { T* held; };
        typealias Handle = B**;
        struct Root { A* many[2]; Handle b; Optional<C*> c; Box<D> d; far::A* far; float* f; };
        ConstantBuffer<Root> root;
        [shader("compute")] [numthreads(1, 1, 1)] void main(uniform Ptr<E> e) {}
    """)
    assert set(found) == {"A*", "B*", "C*", "D*", "E*", "far::A*"}


def test_structs_that_point_to_each_other_can_be_pickled():
    shader = """
        //- a.slang: slangc -target spirv
        struct Node { float3 at; Node* next; Edge* edges; };
        struct Edge { float weight; Node to; };
        uniform LayoutPtr<Edge, Std430DataLayout> start;
    """
    copy = pickle.loads(pickle.dumps(layout(shader)))
    assert copy.certain and not copy.troubles
    links = {
        ".".join((buffer.name, *visit.path)): pointee.name
        for buffer in copy.buffers
        for visit in buffer.walk()
        if (pointee := copy.pointee_of(visit.member.declaration))
    }
    assert links["$Globals.start"] == "Edge* (std430)"
    assert (links["Edge* (std430).to.edges"], links["Node*.next"]) == ("Edge*", "Node*")
    assert (offsets(copy)["Edge* (std430).to"], offsets(copy)["Edge*.to"]) == (16, 8)


@pytest.mark.parametrize(
    "types",
    [
        "typealias P = P*;",
        "struct Grow<T> { Grow<Grow<T>>* a; Grow<T[2]>* b; }; typealias P = Grow<int>*;",
        "typealias P = Undefined*;",
    ],
)
def test_a_target_without_an_end_moves_nothing(types):
    shader = f"//- a.slang: slangc -target spirv\n{types}\nuniform P p;\nuniform float after;"
    assert offsets(shader)["$Globals.after"] == 8


@pytest.mark.parametrize("holder", ["uniform Seed* seeds;", "void main(uniform Seed* seeds) {}"])
def test_an_edit_behind_a_pointer_is_followed(holder, tmp_path):
    (tmp_path / "build.sh").write_text("slangc a.slang -target spirv -entry main -stage compute")
    (path := tmp_path / "a.slang").touch()
    workspace = Workspace([str(tmp_path)])
    for at, drift in (("float2", 8), ("float", 4), ("float4", 16)):
        workspace.overlay(str(path), f"struct Seed {{ {at} at; float3 drift; }};\n{holder}")
        (view,) = workspace.report(str(path), complete=True).views
        assert offsets(view.layout)["Seed*.drift"] == drift


def test_doubt_behind_a_pointer_stays_there():
    shader = """
        //- a.slang: slangc -target spirv
        struct Seed { float a[N]; float b; };
        cbuffer Links { Seed* seeds; float after; };
    """
    assert (offsets(shader)["Seed*.b"], offsets(shader)["Links.after"]) == ("4?", 8)
    assert not layout(shader).certain


@pytest.mark.parametrize(("flag", "drift"), [("", 16), ("-fvk-use-scalar-layout", 8)])
def test_dxc_packs_it_as_a_storage_buffer(flag, drift):
    found = offsets(f"""
        //- a.hlsl: dxc -T ps_6_0 -spirv {flag}
        struct Seed;
        typedef vk::BufferPointer<Seed, 16> Next;
        struct Seed {{ float2 at; float3 drift; Next next; }};
        cbuffer Links {{ Next first; }};
        StructuredBuffer<Seed> seeds;
        float4 main() : SV_Target {{ return first.Get().drift.x + seeds[0].at.x; }}
    """)
    assert found["Seed*.drift"] == found["seeds.drift"] == drift


def test_a_glsl_reference_points_to_its_block():
    (node,) = pointees("""
        //- a.comp: glslang -V
        #version 460
        #extension GL_EXT_buffer_reference : require
        #extension GL_EXT_scalar_block_layout : require
        layout(buffer_reference) buffer Node;
        layout(buffer_reference, scalar) buffer Node { vec2 at; vec3 drift; Node next; };
        layout(push_constant) uniform Push { Node head; };
        void main() { head.next.drift.x = 1; }
    """).values()
    assert [member.offset for member in node.members] == [0, 8, 24]
    assert [pointer.name for pointer in node.pointers] == ["next", "head"]
