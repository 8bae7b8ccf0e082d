"""What each compiler makes of a no-break space and of `#pragma once`, as tried with it."""

import pytest

from fixture import layout, slots

TEXTURE = "Texture2D\xa0t\xa0:\xa0register(t1);\nfloat4 main() : SV_Target { return t.Load(0); }"
BLOCK = (
    "#version 450\nlayout(binding\xa0=\xa01)\xa0uniform\xa0T\xa0{ vec4 c; }\xa0t;\nvoid main() {}"
)


@pytest.mark.parametrize(
    ("header", "source", "slot", "certain"),
    [
        ("a.hlsl: dxc -T ps_6_0", TEXTURE, "t1", True),
        ("a.hlsl: slangc -target hlsl", TEXTURE, "t1", False),
        ("a.frag: glslang -V", BLOCK, "binding1", False),
    ],
)
def test_no_break_spaces_hide_no_declaration(header, source, slot, certain):
    result = layout(f"//- {header}\n{source}")
    assert (slots(result), result.certain) == ({"t": slot}, certain)


@pytest.mark.parametrize("command", ["glslang -V", "glslc"])
def test_glsl_compilers_ignore_pragma_once(command):
    assert slots(f"""
        //- a.frag: {command}
        #version 450
        #extension GL_GOOGLE_include_directive : require
        #include "h.glsl"
        #include "h.glsl"
        void main() {{}}
        //- h.glsl
        #pragma once
        #ifdef SEEN
        layout(binding = 3) uniform sampler2D second;
        #endif
        #define SEEN
    """) == {"second": "binding3"}
