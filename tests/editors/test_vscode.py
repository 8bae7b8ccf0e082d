"""The packaged extension in real VS Code, in a workspace that is not trusted."""

import json
import re

import pytest

pytestmark = pytest.mark.editor
expect = pytest.importorskip("playwright.sync_api").expect

MAIN = "float4 main() : SV_Target { return albedo.Load(0) + normals.Load(0); }\n"
FILES = {
    "clash.hlsl": f"Texture2D albedo : register(t0);\nTexture2D normals : register(t0);\n{MAIN}",
    "plain.hlsl": f"Texture2D albedo : register(t0);\n/* é😀 */ Texture2D normals;\n{MAIN}",
    "mapped.slang": "Texture2D albedo;\ncbuffer Fog { float a; float4 b; };\nTexture2D normals;\n",
    "sized.slang": "Texture2D layers[LAYERS];\nTexture2D last;\n",
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("my shaders é")
    for name, content in FILES.items():
        (folder / name).write_text(content, "utf-8")
    (folder / "mine").write_text('#!/bin/sh\ntouch "$0.ran"\n')
    (folder / "mine").chmod(0o755)
    (folder / ".vscode").mkdir()
    (folder / ".vscode/settings.json").write_text(
        json.dumps({"bindlens.path": str(folder / "mine")})
    )
    return folder


@pytest.fixture(scope="module")
def code(folder, tmp_path_factory):
    from editors.vscode import window

    with window(folder, tmp_path_factory.mktemp("vscode")) as code:
        yield code


def test_it_installs_its_own_server_and_ignores_the_path_of_an_untrusted_workspace(code, folder):
    code.open("mapped.slang")
    expect(code.status("bindlens.bindlens.build")).to_contain_text("slangc · Direct3D 12")
    assert list(code.data.glob("User/globalStorage/bindlens.bindlens/server-*/bin/python"))
    assert not (folder / "mine.ran").exists()


def test_the_inlay_hint_and_the_hover(code):
    code.open("plain.hlsl")
    expect(code.line("Texture2D normals")).to_contain_text(re.compile(r"normals;\s*t1"))
    code.go_to(3, 55)
    hover = code.hover()
    expect(hover).to_contain_text(re.compile(r"Direct3D\s12\s+t1"))
    expect(hover).to_contain_text("automatic: after albedo")
    code.page.keyboard.press("Escape")


def test_the_squiggle_and_its_quick_fix(code):
    code.open("clash.hlsl")
    squiggles = code.page.locator(".squiggly-error, .squiggly-warning")
    expect(squiggles).to_have_count(1)
    code.go_to(2, 25)
    code.page.keyboard.press("Control+.")
    expect(code.page.locator(".action-widget .focused")).to_contain_text("Move 'normals' to t1")
    code.page.keyboard.press("Enter")
    expect(code.line("normals : register(t1)")).to_be_visible()
    expect(squiggles).to_have_count(0)


def test_a_diagnostic_links_to_its_page(code):
    code.open("sized.slang")
    expect(code.page.locator(".squiggly-info")).to_be_visible()
    code.go_to(1, 20)
    code.hover().get_by_text("unknown-layout").dispatch_event("click")  # the link may wrap
    expect(code.page.locator(".tab.active", has_text="unknown-layout.md")).to_be_visible()


def test_the_settings_of_the_slang_extension_apply_at_once(code):
    code.open("sized.slang")
    expect(code.line("Texture2D last")).to_contain_text(re.compile(r"or\slater"))
    code.configure({"slang.predefinedMacros": ["LAYERS=6"]})
    expect(code.line("Texture2D last")).to_contain_text("t6")


def test_the_status_bar_switches_the_target(code):
    code.open("sized.slang")
    item = code.status("bindlens.bindlens.build")
    expect(item).to_contain_text("slangc")
    item.click()
    code.pick("Vulkan")
    expect(item).to_contain_text("slangc · Vulkan")
    expect(code.line("Texture2D last")).to_contain_text(re.compile(r"binding\s1"))


def test_the_map_leads_to_declarations_by_mouse_and_keyboard_and_follows_typing(code):
    code.open("mapped.slang")
    code.run("bindlens: Show Binding Map")
    normals = code.map.locator('[data-name="normals"]').first
    expect(normals).to_contain_text("t1")
    expect(code.map.locator(".padding").first).to_have_text("12")
    normals.click()
    code.expect_cursor(3, 18)
    normals.focus()
    normals.press("ArrowLeft")
    code.map.locator(":focus").press("Enter")
    code.expect_cursor(1, 17)
    code.page.keyboard.press("ArrowRight")
    code.page.keyboard.type("[4]")
    expect(normals).to_contain_text("t4")
