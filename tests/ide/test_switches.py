"""What an editor shows of a switch, and how it sets one."""

import pytest

from bindlens.ide.builds import builds
from bindlens.ide.hover import hover
from bindlens.syntax.cursor import Cursor
from bindlens.workspace import Choice, Workspace

SHADER = """cbuffer Material {
#if SHEEN
    float4 sheen;
#endif
    float4 emissive;
};
#if NORMALS
Texture2D normals;
#else
#define normals albedo
#endif
Texture2D albedo;
float4 main(int3 at : AT) : SV_Target { return normals.Load(at) + albedo.Load(at) * emissive; }
"""


class Editor:
    def __init__(self, root):
        (root / "a.hlsl").write_text(SHADER)
        self.path, self.workspace = str(root / "a.hlsl"), Workspace([str(root)])
        self.type("")

    def type(self, text):
        self.workspace.overlay(self.path, SHADER + text)

    def builds(self):
        return builds(self.workspace.report(self.path, complete=True)).values()

    def choose(self, variant):
        (one,) = (it for it in self.builds() if (it.variant, it.target) == (variant, "d3d12"))
        self.workspace.choose(self.path, Choice(one.compiler, one.target, one.variant, one.entry))

    def hover(self, declaration):
        self.builds()
        cursor = Cursor(self.workspace.files.read(self.path), SHADER.index(declaration))
        return " ".join(hover(self.workspace.views(self.path), cursor, None).page.plain().split())


@pytest.fixture
def editor(tmp_path):
    return Editor(tmp_path)


def test_hover_gives_the_other_value(editor):
    assert "Direct3D 12 t0?; t1 with NORMALS" in editor.hover("albedo;")
    assert "offset 0?; byte 16 with SHEEN" in editor.hover("emissive;")


def test_switches_are_set_from_the_list_of_builds_and_stay_set(editor):
    editor.choose("NORMALS=1")
    editor.choose("NORMALS=1 SHEEN=1")
    editor.type("// an edit")
    assert [one.variant for one in editor.builds() if one.active] == ["NORMALS=1 SHEEN=1"]
    assert "SHEEN=1 t1 " in editor.hover("albedo;")
    editor.choose("default")
    assert "Direct3D 12 t0?" in editor.hover("albedo;")
