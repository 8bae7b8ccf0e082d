"""Each line that ends with `// use` has one use of what the cursor is on, and no other has any."""

import pytest

from bindlens.ide.references import references
from bindlens.workspace import Workspace
from bindlens.workspace.index import Index, finish
from fixture import parse

MAIN = "float4 main() : SV_Target { return 0; }"
CASES = {
    "a resource, in shaders that are not open": """
        //- common.hlsli
        Texture2D $0albedo : register(t0);
        float4 fetch() { return albedo[0]; } // use
        #define ALBEDO albedo // use
        //- a.hlsl
        #include "common.hlsli"
        /* albedo */ struct S { float albedo; float f() { return albedo; } };
        float hidden(float albedo, S s) { return albedo + s.albedo; }
        float4 main() : SV_Target {
        #if 0
            return albedo[1]; // use
        #endif
            return albedo.Load(0); // use
        }
        //- namesake.hlsl
        Texture2D albedo;
        float4 main() : SV_Target { return albedo[0]; }
        //- other/common.hlsli
        Texture2D albedo;
        //- other/b.hlsl
        #include "common.hlsli"
        float4 main() : SV_Target { return albedo[0]; }
    """,
    "a member, through locals, calls and elements": f"""
        //- scene.hlsli
        struct Light {{
            float3 $0position;
            float height() {{ return position.y; }} // use
            float depth() {{ return this.position.z; }} // use
        }};
        struct Vertex {{ float3 position; }};
        struct Scene {{ Light sun; Vertex corner; Light best() {{ return sun; }} }};
        ConstantBuffer<Scene> scene;
        Scene GetScene() {{ return scene; }}
        //- a.hlsl
        #include "scene.hlsli"
        StructuredBuffer<Light> lights;
        ByteAddressBuffer raw;
        typedef Vertex Corner;
        void f(Light light, Vertex vertex, float3 position) {{
            Corner near;
            light.position; // use
            vertex.position + near.position + position;
            lights[g(1, 2)].position; // use
            lights.Load(0).position; // use
            raw.Load<Light>(0).position; // use
            raw.Load<Vertex>(0).position;
            GetScene().sun.position; // use
            GetScene().corner.position;
            scene.best().position; // use
            (true ? light : light).position; // use
        }}
        {MAIN}
    """,
    "a member of a cbuffer, from a use": f"""
        //- a.hlsl
        #include "frame.hlsli"
        float now() {{ return $0time; }} // use
        {MAIN}
        //- frame.hlsli
        cbuffer Frame {{ float time; }};
        //- b.hlsl
        #include "frame.hlsli"
        struct Clock {{ float time; }};
        float later(Clock clock) {{ return clock.time; }}
        float sooner() {{ return -time; }} // use
        {MAIN}
    """,
    "a header that uses what its includer declares": f"""
        //- a.hlsl
        Texture2D $0source;
        #include "blur.hlsli"
        {MAIN}
        //- blur.hlsli
        float4 blur() {{ return source[0]; }} // use
    """,
    "a declaration that a macro makes": """
        //- common.hlsli
        #define TEXTURE(name, n) Texture2D name : register(t ## n)
        TEXTURE($0sky, 1);
        //- a.hlsl
        #include "common.hlsli"
        float4 main() : SV_Target { return sky[0]; } // use
    """,
    "namespaces and imports": """
        //- lib/maps.slang
        namespace Day { Texture2D $0sky; }
        namespace Night { Texture2D sky; }
        //- a.slang
        import lib.maps;
        [shader("fragment")] float4 main() : SV_Target {
            float4 a = Day::sky[0]; // use
            float4 b = Day.sky[0]; // use
            return Night::sky[0];
        }
    """,
    "a resource behind a switch": f"""
        //- a.hlsl
        #if FOG
        Texture2D fog;
        float4 f() {{ return $0fog[0]; }} // use
        #endif
        {MAIN}
    """,
    "a member that only one includer switches on": f"""
        //- frame.hlsli
        cbuffer Frame {{
            float time;
        #ifdef FOG
            float $0density;
        #endif
        }};
        //- a.hlsl
        #include "frame.hlsli"
        {MAIN}
        //- b.hlsl
        #define FOG
        #include "frame.hlsli"
        float4 main() : SV_Target {{ return density; }} // use
    """,
    "a later section of a Godot file": """
        //- a.glsl
        #[vertex]
        #version 450
        void main() {}
        #[fragment]
        #version 450
        layout(set = 0, binding = 1) uniform sampler2D $0sky;
        void main() { texture(sky, vec2(0)); } // use
    """,
    "a header that nothing includes yet": """
        //- common.hlsli
        Texture2D $0sky;
        //- helpers.hlsli
        #include "common.hlsli"
        float4 f() { return sky[0]; } // use
    """,
    "words that only look like it": f"""
        //- a.hlsl
        Texture2D $0t0 : register(t0);
        #include <t0.hlsli>
        #define FIRST(t0) \\
            t0[0]
        #define AT(i) t0[i] // use
        #if WIDE
        float f(double t0) {{
        #else
        float f(float t0) {{
        #endif
            return t0;
        }}
        float4 g() {{ return t0[0]; }} // use
        {MAIN}
    """,
    "a method that is defined outside its struct": f"""
        //- a.hlsl
        struct Light {{ float $0power; float twice(); }};
        float Light::twice() {{ return 2 * power; }} // use
        {MAIN}
    """,
    "a local that hides what it is made from": """
        //- a.wgsl
        @group(0) @binding(0) var $0albedo: texture_2d<f32>;
        @fragment fn main() -> @location(0) vec4f {
            let albedo =
                textureLoad(albedo, vec2(0), 0); // use
            return albedo;
        }
    """,
    "a member, through locals whose types are inferred": """
        //- a.wgsl
        struct Light { color: vec4f }
        struct Paint { color: vec4f }
        @group(0) @binding(0) var<storage> lights: array<Light>;
        @group(0) @binding(1) var<uniform> paint: Paint;
        @fragment fn main() -> @location(0) vec4f {
            let light = lights[0];
            let paint = paint;
            var other = &lights[1];
            _ = paint.color;
            _ = other.color; // use
            return light.$0color; // use
        }
    """,
    "a block in GLSL": """
        //- camera.glsl
        layout(binding = 0) uniform Camera { mat4 $0view; } camera;
        //- a.vert
        #version 450
        #include "camera.glsl"
        void main() {
            mat4 view = mat4(1);
            gl_Position = camera.view[0]; // use
            gl_Position = view[0];
        }
    """,
}


def found(markup, root, declaration=False):
    parsed = parse(markup)
    parsed.write(root)
    workspace, cursor = Workspace([str(root)]), parsed.cursor
    places = finish(
        references(Index(workspace), str(root / cursor.file), cursor.offset, declaration)
    )
    texts = {place.path: workspace.files.read(place.path) for place in places}
    return parsed, [texts[path].line(texts[path].position(start)[0]) for path, start, _ in places]


@pytest.mark.parametrize("case", CASES)
def test_uses(case, tmp_path):
    parsed, lines = found(CASES[case], tmp_path)
    written = (line for content in parsed.files.values() for line in content.splitlines())
    assert sorted(lines) == sorted(line for line in written if line.endswith("// use"))


def test_the_declaration_is_given_on_request(tmp_path):
    _, lines = found(CASES["a member of a cbuffer, from a use"], tmp_path, declaration=True)
    assert len(lines) == 3
    assert "cbuffer Frame { float time; };" in lines


@pytest.mark.parametrize("code", ["void f() { float $0x; x = 1; }", "// $0sky", "void $0f() {}"])
def test_other_words_are_left_to_other_servers(code, tmp_path):
    assert found(f"//- a.hlsl\nTexture2D sky;\n{code}\n{MAIN}", tmp_path, True)[1] == []
