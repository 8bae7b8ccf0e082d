"""Locations with their rates and blend indices. `pytest -m compiler` confirms them in SPIR-V."""

import random
import subprocess

import pytest

from fixture import layout, parse
from generated.oracles import spirv, tools

PATCH, INDEX, PER_PRIMITIVE = 15, 32, 5271
HULL = """
    struct Knot { float4 clip : SV_Position; float2 uv[2] : UV; float w : W; };
    struct Pair { float a; float b : B; };
    struct Rim { float outer[3] : SV_TessFactor; float inner : SV_InsideTessFactor; FIELDS };
    Rim rim() { return {}; }
    [shader("hull")] [domain("tri")] [partitioning("integer")] [outputtopology("triangle_cw")]
    [outputcontrolpoints(3)] [patchconstantfunc("rim")]
    Knot main(InputPatch<Knot, 3> knots, uint i : SV_OutputControlPointID) { return knots[i]; }
"""
SLANGC = "//- a.slang: slangc -target spirv -O0"
CASES = {
    "GLSL patch data": (
        """//- a.tesc: glslang -V
        #version 450
        layout(vertices = 3) out;
        layout(location = 0) out vec2 uv[];
        layout(location = 1) patch out vec4 bulge[2];
        void main() {}""",
        ["0", "1 patch"],
    ),
    "GLSL primitives": (
        """//- a.mesh: glslang -V --target-env vulkan1.3
        #version 460
        #extension GL_EXT_mesh_shader : require
        layout(triangles, max_vertices = 3, max_primitives = 1) out;
        layout(location = 0) out vec2 uv[];
        layout(location = 1) perprimitiveEXT out vec3 ink[];
        void main() {}""",
        ["0", "1 primitive"],
    ),
    "GLSL blend sources": (
        """//- a.frag: glslang -V
        #version 450
        layout(location = 0, index = 0) out vec4 ink;
        layout(location = 0, index = 1) out vec4 cover;
        void main() {}""",
        ["0", "0 index 1"],
    ),
    "Slang primitives": (
        f"""{SLANGC}
        struct Corner {{ float4 clip : SV_Position; float2 uv : UV; }};
        struct Face {{ float3 ink : INK; }};
        [shader("mesh")] [outputtopology("triangle")] [numthreads(1, 1, 1)]
        void main(OutputPrimitives<Face, 1> f, OutputVertices<Corner, 3> c,
            OutputIndices<uint3, 1> i)
        {{ SetMeshOutputCounts(3, 1); f[0] = {{}}; c[0] = {{}}; i[0] = 0; }}""",
        ["0 primitive", "1"],
    ),
    "a Slang struct hands its blend index to its fields": (
        f"""{SLANGC}
        struct Cover {{ float4 cover : SV_Target1; }};
        [shader("fragment")] void main(
            [[vk::location(0)]] out float4 ink : SV_Target0,
            [[vk::location(0), vk::index(1)]] out Cover second) {{ ink = 1; second = {{}}; }}""",
        ["0", "0 index 1"],
    ),
    "slangc puts patch constants with semantics at 0": (
        SLANGC + HULL.replace("FIELDS", "[[vk::location(7)]] float4 p : P; float q : Q;"),
        ["0", "0 patch", "0 patch", "2"],
    ),
    "and others where no output starts": (
        SLANGC + HULL.replace("FIELDS", "float4 p; float q;"),
        ["0", "1 patch", "2", "3 patch"],
    ),
}


def outputs(text):
    return sorted(
        f"{one.index}"
        + ("" if one.rate == "vertex" else f" {one.rate}")
        + (f" index {one.blend_index}" if one.blend_index else "")
        for one in layout(text).varyings
        if one.direction == "output" and one.index is not None
    )


def compiled_outputs(text, folder):
    fixture = parse(text)
    fixture.write(folder)
    ((compiler, *arguments),) = fixture.commands
    program = getattr(tools, compiler)()
    subprocess.run([program, *arguments, "-o", "a.spv"], cwd=folder, check=True, timeout=60)
    module = spirv.Module((folder / "a.spv").read_bytes())
    found = []
    for variable, _, storage in module.variables:
        marks = module.decorations[variable]
        if storage == spirv.OUTPUT and spirv.LOCATION in marks:
            # slangc does not decorate what the patch constant function returns.
            is_patch = PATCH in marks or "_rim." in module.names.get(variable, "")
            found.append(
                f"{marks[spirv.LOCATION]}"
                + " patch" * is_patch
                + " primitive" * (PER_PRIMITIVE in marks)
                + (f" index {marks[INDEX]}" if marks.get(INDEX) else "")
            )
    return sorted(found)


@pytest.mark.parametrize("name", CASES)
def test_marks(name):
    text, expected = CASES[name]
    assert outputs(text) == expected


@pytest.mark.compiler
@pytest.mark.parametrize("name", CASES)
def test_the_compiler_agrees(name, tmp_path):
    text, expected = CASES[name]
    assert compiled_outputs(text, tmp_path) == expected


def generated_hull(seed):
    choose = random.Random(seed).choice
    fields = (
        f"{choose(['float', 'float3', 'int2', 'Pair'])} f{n}{choose(['', '', '[2]'])}"
        f"{choose(['', f' : F{n}X'])};"
        for n in range(choose(range(1, 6)))
    )
    text = HULL.replace("FIELDS", " ".join(fields))
    points = choose(["", "float2 uv[2] : UV; float w : W;", "float2 uv : UV;"])
    return SLANGC + text.replace("float2 uv[2] : UV; float w : W;", points)


@pytest.mark.compiler
@pytest.mark.parametrize("seed", range(4))
def test_generated_patch_constants(seed, tmp_path):
    text = generated_hull(seed)
    assert outputs(text) == compiled_outputs(text, tmp_path)
