"""Reference counting must free a keystroke's analysis, since the server seldom collects."""

import gc
import weakref

from bindlens.workspace import Workspace

SHADER = """Texture2D albedo : register(t{});
[shader("vertex")] float4 move(float4 at : AT) : SV_Position {{ return at; }}
[shader("fragment")] float4 shade() : SV_Target {{ return albedo.Load(0); }}
"""


def test_the_analysis_of_a_whole_pipeline_is_freed_by_the_next_edit(tmp_path):
    workspace, path = Workspace([str(tmp_path)], for_keystrokes=True), str(tmp_path / "a.slang")
    gc.disable()
    try:
        workspace.overlay(path, SHADER.format(1))
        first = weakref.ref(workspace.report(path).views[0].analysis)
        workspace.overlay(path, SHADER.format(2))
        assert workspace.report(path).views[0].layout.bindings[0].index == 2
        assert first() is None
    finally:
        gc.enable()
