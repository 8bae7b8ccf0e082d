"""A layout stands alone: it can be pickled, and brings nothing of the front end with it."""

import io
import pickle
from enum import Enum, EnumType
from functools import partial
from types import FunctionType, MethodType

import pytest

from bindlens.layout.compare import items
from bindlens.layout.model import Status
from fixture import analysis, offsets, slots

HLSL = """
    struct Base { float a; };
    struct Light : Base { float3 at; float2x2 turn[2]; };
    struct Maps { Texture2D first : register(t1); Texture2D second; };
    namespace Scene { StructuredBuffer<Light> lights : register(t0); }
    Maps maps;
    Texture2D clash : register(t0);
    cbuffer Frame { float x : packoffset(c0); float y : packoffset(c0) = 1; };
    float loose[UNKNOWN];
    [shader("pixel")] float4 main(float2 uv : UV) : SV_Target { return Scene::lights[0].a * x; }
"""
GLSL = """#version 450
    struct Light { vec3 at; };
    layout(binding = 0) uniform Frame { Light lights[2]; } frame;
    layout(binding = 0) uniform sampler2D clash;
    layout(location = 0) in Block { vec2 uv; } block;
    void main() { frame.lights[0].at; }
"""
# The records of what was written, which the front end and the layout both hold.
PLAIN = {"bindlens.program.annotations", "bindlens.program.resources"}


class Recording(pickle.Pickler):
    def __init__(self, file):
        super().__init__(file)
        self.modules = set()

    def persistent_id(self, value):
        assert not isinstance(value, FunctionType | MethodType | partial)
        if not isinstance(value, Enum | EnumType):
            self.modules.add(type(value).__module__)


@pytest.mark.parametrize(
    ("header", "source"),
    [
        ("a.hlsl: dxc -T ps_6_0", HLSL),
        ("a.hlsl: dxc -T ps_6_0 -spirv", HLSL),
        ("a.hlsl: slangc -target spirv", HLSL),
        ("a.frag: glslang -V", GLSL),
    ],
    ids=["dxil", "spirv", "slangc", "glslang"],
)
def test_a_layout_survives_pickling(header, source):
    layout = analysis(f"//- {header}\n{source}").resolved()
    assert layout.facts
    pickler = Recording(file := io.BytesIO())
    pickler.dump(layout)
    front_end = {name for name in pickler.modules if ".program" in name or ".syntax" in name}
    assert front_end <= PLAIN

    copy = pickle.loads(file.getvalue())
    assert (slots(copy), offsets(copy)) == (slots(layout), offsets(layout))
    assert items(copy).keys() == items(layout).keys()
    clash = next(binding for binding in copy.bindings if binding.name == "clash")
    assert copy.statuses[clash, None] is Status.UNUSED
    assert "clash" in source.splitlines()[copy.sites[clash.declaration].line - 1]
    assert any(map(copy.buffer_of, copy.bindings))
