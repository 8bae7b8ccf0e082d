"""Generated structs, compiled and run in each host language."""

import pytest

from bindlens.generate.text import identifier
from generate.samples import generated, random_buffers, shader_of, shaders
from generated import host_code
from generated.host_code import RUNNERS, Cell, Probe, probes, run
from generated.oracles import hosts, tools

pytestmark = pytest.mark.compiler

SCENE = """
    //- scene.frag: glslang -V
    #version 450
    struct Light { vec3 at; float range; vec2 cone; };
    layout(binding = 0) uniform Scene {
        bool lit; vec3 fog; mat3 turn; float weights[3]; Light lights[2]; uint last; mat4 view; ivec2 size;
    } scene;
    layout(binding = 1) buffer Points { uint n; vec3 points[]; };
    void main() {}
"""
# Every name is a keyword, a macro or a name of the generated code in some language.
AWKWARD = """
    //- a.wgsl: tint
    struct Default { near: f32, fn_: u32, Default: u32, _pad12: vec4f }
    struct Proxy { Default: Default, arrayBuffer: u32, double: u32, Equals: u32, Float3Columns3: mat3x3f }
    struct bindlens { größe: f32, grosse: f32, 色: f32, event: u32, items_offset: u32, items: array<Proxy> }
    struct a_wgsl { linux: u32, NULL: u32, box: u32, __proto: u32, constructor: u32 }
    @group(0) @binding(0) var<storage> aB: bindlens;
    @group(0) @binding(1) var<storage> a_b: a_wgsl;
    @group(0) @binding(2) var<uniform> time: f32;
"""


def styled(language):
    return {"library": "none"} if language == "csharp" else {}


def assert_written(language, own_probes, folder):
    """`own_probes` has pairs of shaders and their probes."""
    cases = [
        (generated(own, language, f"case{number}", **styled(language)), wanted)
        for number, (own, wanted) in enumerate(own_probes)
    ]
    every = [probe for _, wanted in cases for probe in wanted]
    found = RUNNERS[language](cases, folder)
    assert list(zip(every, found, strict=True)) == [(p, (p.offset, p.size)) for p in every]


@pytest.mark.parametrize("language", RUNNERS)
def test_members_land_where_the_compilers_read_them(language, tmp_path):
    rows = """
        //- a.hlsl: dxc -T ps_6_0
        struct Wide { double d; float f; };
        cbuffer Rows { float w[3]; float after; float3x3 m; float beside; Wide wide; float next; }
        float main() : SV_Target { return next; }
    """
    of_glslang = [
        Probe(("Scene", "lit"), 0, 4, False),
        Probe(("Scene", "turn", Cell(2, 1, 9)), 68, 4, True),
        Probe(("Scene", "weights", 2), 112, 4, True),
        Probe(("Scene", "lights", 1, "cone", 1), 180, 4, True),
    ]
    of_dxc = [
        Probe(("Rows", "w", 2), 32, 4, True),
        Probe(("Rows", "after"), 36, 4, True),
        Probe(("Rows", "m", Cell(2, 2, 10)), 88, 4, True),
        Probe(("Rows", "beside"), 92, 4, True),
        Probe(("Rows", "wide", "d"), 96, 8, True),
        Probe(("Rows", "next"), 108, 4, True),
    ]
    cases = [(shaders(SCENE), of_glslang), (shaders(rows), of_dxc), (shaders(AWKWARD), [])]
    assert_written(language, cases, tmp_path)


@pytest.mark.parametrize("language", RUNNERS)
def test_random_buffers(language, tmp_path):
    cases = []
    for shader in (shader_of(*program) for program in random_buffers(60)):
        if shader.layout.certain:
            named = ((identifier(one.type.name or one.name), one.type) for one in shader.buffers)
            wanted = [probe for name, type_ in named for probe in probes((name,), type_)]
            cases.append(([shader], wanted[-40:]))
    assert len(cases) > 30
    assert_written(language, cases, tmp_path)


def test_cpp_as_people_write_it(tmp_path):
    (tmp_path / "plain.hpp").write_text(generated(SCENE, namespace="a::plain"))
    (tmp_path / "math.hpp").write_text(generated(SCENE, namespace="math", library="glm"))
    (tmp_path / "global.hpp").write_text(generated(AWKWARD))
    (tmp_path / "main.cpp").write_text("""
        #include <ctime>
        #include "global.hpp"
        #include "plain.hpp"
        #include "math.hpp"
        #include "plain.hpp"
        constexpr a::plain::Light light{.at = {1, 2, 3}, .range = 4, .cone = {5, 6}};
        int main() {
            a::plain::Scene scene{};
            scene.weights = {1, 2, 3};
            scene.turn = {{1, 0, 0}, {0, 1, 0}, {0, 0, 7}};
            scene.lights[1] = light;
            math::Scene other{};
            other.turn = glm::mat3x4(glm::mat3(7));
            other.view = glm::mat4(1);
            other.fog = glm::vec3(1);
            static_assert(sizeof(scene) == sizeof(other) && sizeof(math::PointsElement) == 16);
            const auto* floats = reinterpret_cast<const float*>(&scene);
            return !(floats[28] == 3 && floats[18] == 7 && floats[43] == 4 && other.turn[2][2] == 7);
        }
    """)
    flags = [*host_code.CPP_FLAGS, "-std=c++20", "-isystem", tools.glm("1")]
    run(tools.gcc(), *flags, "main.cpp", "-o", "main", folder=tmp_path)
    run(tmp_path / "main", folder=tmp_path)


def test_rust_as_people_write_it(tmp_path):
    derives = ("PartialEq", "Default", "Debug")
    (tmp_path / "gpu.rs").write_text(generated(SCENE, "rust", layouts=True, derives=derives))
    (tmp_path / "main.rs").write_text("""
        #![forbid(unsafe_code)]
        mod gpu;
        fn main() {
            let scene = gpu::Scene { weights: [1.0, 2.0, 3.0].into(), ..Default::default() };
            assert!(scene.weights[2] == 3.0 && scene != gpu::Scene::default());
            assert_eq!((gpu::Points::POINTS_OFFSET, gpu::scene_frag::POINTS_BINDING), (16, 1));
            assert_eq!(gpu::the_pipeline::SET0[1].descriptor_type, 7);
            assert_eq!(size_of::<gpu::DescriptorSetLayoutBinding>(), 24);
        }
    """)
    run(tools.rustc(), "--edition=2024", "-Dwarnings", "main.rs", folder=tmp_path)
    run(tmp_path / "main", folder=tmp_path)


def test_csharp_as_people_write_it(tmp_path):
    (tmp_path / "gpu.cs").write_text(generated(SCENE, "csharp", "My.Gpu", layouts=True))
    (tmp_path / "program.cs").write_text("""
        using System;
        using System.Numerics;
        using System.Runtime.InteropServices;
        using My.Gpu;
        var scene = new Scene { fog = Vector3.One, view = Matrix4x4.Identity };
        scene.turn[2] = new Vector3(0, 0, 7);
        scene.lights[1].range = 4;
        var floats = MemoryMarshal.Cast<Scene, float>(new[] { scene });
        Console.Write($"{floats[18]} {floats[43]} {floats[57]} {Marshal.SizeOf<Scene>()} ");
        Console.Write($"{Points.points_offset} {the_pipeline.set0[1].descriptorType} ");
        try { scene.weights[3] = 1; } catch (ArgumentOutOfRangeException) { Console.Write("checked"); }
    """)
    assert hosts.run_csharp(tmp_path, "-warnaserror", "gpu.cs") == "7 4 1 288 16 7 checked"


def test_typescript_as_people_write_it(tmp_path):
    (tmp_path / "gpu.ts").write_text(generated(SCENE, "typescript", layouts=True))
    (tmp_path / "main.ts").write_text("""
        import { Points, Scene } from "./gpu";
        const scene = new Scene(new ArrayBuffer(1024), 256);
        scene.fog = [1, 2, 3];
        scene.turn = [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 7, 0];
        const points = new Points(new ArrayBuffer(Points.byteLengthFor(3)));
        points.points[2].value[1] = 5;
        const floats = new Float32Array(scene.arrayBuffer, 256);
        console.log(floats[6], floats[18], points.points.length, new Float32Array(points.arrayBuffer)[13]);
        try { scene.weights[3] = 1; } catch { console.log(Array.from(scene.weights).length); }
    """)
    assert host_code.run_typescript(tmp_path).split() == ["3", "7", "3", "5", "3"]
