import re

import pytest

from bindlens.findings import Location
from bindlens.ide.hints import HintKind, hints
from bindlens.ide.symbols import symbols

D3D = "//- a.slang: slangc -target hlsl -profile sm_6_0\n"
VULKAN = "//- a.slang: slangc -target spirv\n"
HINT = re.compile("«(.*?)»")


@pytest.mark.parametrize(
    "markup",
    [
        D3D + "Texture2D a : register(t0);\nTexture2D b«t1», c[2];«t2-t3»",
        D3D + "[[vk::binding(4)]] Texture2D a;«t0»",
        VULKAN
        + "[[vk::binding(4)]] Texture2D a;\nTexture2D b : register(t1, space2);«set 2, binding 1»",
        D3D + "struct M { float x;«offset 0» Texture2D t;«t0» };" + "\nParameterBlock<M> m;«b0 t0»",
        D3D + "cbuffer B«b0» { float a;«offset 0, padding 12» float4 b;«offset 16» };",
        D3D + "uniform float4 a;«$Globals offset 0»",
        D3D + "struct P { float a;«offset 0, padding 12 | offset 0»\n"
        "float4 b;«offset 16 | offset 4» };\n"
        "ConstantBuffer<P> one;«b0»\nStructuredBuffer<P> many;«t0»",
        D3D + "#define TEXTURE(name) Texture2D name##Map\nTEXTURE(sky);«t0»",
        D3D + "Texture2D a[N];«t0 or later»\nTexture2D b : register(t0, space1);",
        VULKAN + "struct In { float4 p : SV_Position; float2 uv : UV;«location 0» };\n"
        '[shader("fragment")] void main(In i, float3 n : N«location 1») {}',
        D3D + "struct V { float2 uv : UV;«o0.xy | v0.xy» float z[2] : Z;«o0-o1.z | v0-v1.z» };\n"
        '[shader("vertex")] V vs(uint i : SV_VertexID«v0.x») { return {}; }\n'
        '[shader("pixel")] float4 ps(V v, uint s : SV_SampleIndex) : SV_Target { return 0; }',
        "//- a.hlsl: dxc -T ps_6_0\nTexture2D a : register(t4);«unused»\n"
        "Texture2D b;«t0 (unused)»\nvoid main() {}",
        "//- a.hlsl: dxc -T ps_6_0 -spirv -fvk-t-shift 10 0\n"
        "Texture2D a : register(t1);«set 0, binding 11»\n"
        "float4 main() : SV_Target { return a.Load(0); }",
        "//- a.vert: glslang -V\n#version 450\nlayout(location = 0) in vec3 a;\n"
        "layout(location = 1) in mat4 b;«locations 1-4»\nvoid main() {}",
    ],
)
def test_hints_stand_where_marked(opened, markup):
    file = opened(HINT.sub("", markup))
    text = file.text.content
    for offset, label in reversed(
        hints(file.analysis, Location(file.path, 0, len(text)), set(HintKind))
    ):
        text = f"{text[:offset]}«{label}»{text[offset:]}"
    assert text.strip() == markup.partition("\n")[2]


def test_only_the_wanted_kinds_and_range(opened):
    file = opened(D3D + "cbuffer B { float a; };\nTexture2D t;")
    everywhere = Location(file.path, 0, 99)
    assert [label for _, label in hints(file.analysis, everywhere, {HintKind.OFFSETS})] == [
        "offset 0"
    ]
    assert [
        label for _, label in hints(file.analysis, everywhere._replace(start=24), set(HintKind))
    ] == ["t0"]


def test_symbols_are_the_files_own_and_carry_slots(opened):
    file = opened("""
        //- a.slang: slangc -target spirv
        #include "b.slangh"
        Texture2D own;
        [shader("vertex")] void main(float3 at : AT) {}
        //- b.slangh
        Texture2D included;
    """)
    own, main = symbols(file.analysis, file.path)
    assert (file.at(own.location), own.detail) == ("own", "set 0, binding 1 (unused)")
    assert (main.detail, main.children[0].detail) == ("vertex", "location 0")
    assert file.at(main.extent) == "main(float3 at"
