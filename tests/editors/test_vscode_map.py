"""The binding map in real VS Code, on a small engine. Each test starts with all editors closed."""

import re
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.editor
expect = pytest.importorskip("playwright.sync_api").expect

BINDLESS = "".join(
    f"Texture2D<float4> bindless_textures_of_material_{n}[] : register(t0, space{n});\n"
    for n in (*range(1, 120), 1000)
)
TAPS = "".join(f"float4 tap{n};\n" for n in range(150))
GLOBALS = f"""SamplerState sampler_linear_clamp : register(s100);
Texture2D shadows[4] : register(t4);
{BINDLESS}cbuffer Frame : register(b0) {{\n{TAPS}float exposure; }};
"""
MAIN = "float4 main() : SV_Target { return exposure * SAMPLED.Sample(sampler_linear_clamp, 0); }\n"
FILES = {
    "globals.hlsli": GLOBALS,
    # Left to itself, the header is seen through the first of its includers.
    "another.hlsl": f'#include "globals.hlsli"\n{MAIN.replace("SAMPLED", "shadows[0]")}',
    "object.hlsl": '#include "globals.hlsli"\nTexture2D albedo : register(t0);\n'
    + MAIN.replace("SAMPLED", "albedo"),
    "clash.slang": BINDLESS
    + "Texture2D a : register(t0, space2000);\nTexture2D b : register(t0, space2000);\n",
    "lamp.hlsl": "cbuffer Lamp : register(b0) { float2 cone; float3 color; float range; }\n"
    "float4 main() : SV_Target { return cone.x + color.x + range; }\n",
    "lamp.cpp": "struct LampData { float cone[2]; float color[3]; float range; };\n"
    'auto shader = "lamp.hlsl";\n',
    "notes.txt": "No shader.\n",
    "host.h": "struct Host { int size; };\n",
}


@pytest.fixture(scope="module")
def window(tmp_path_factory):
    from editors.vscode import window

    folder = tmp_path_factory.mktemp("engine")
    for name, content in FILES.items():
        (folder / name).write_text(content)
    settings = {"bindlens.path": str(Path(sys.executable).with_name("bindlens"))}
    with window(folder, tmp_path_factory.mktemp("vscode"), settings) as code:
        yield code


@pytest.fixture
def code(window):
    """With `object.hlsl` in a preview tab, and its map beside it."""
    preview(window, "object.hlsl")
    expect(window.status("bindlens.bindlens.build")).to_contain_text("dxc")
    window.run("bindlens: Show Binding Map")
    expect_title(window, "object.hlsl")
    yield window
    window.page.locator(".tab").first.click()
    window.run("View: Close All Editors")
    expect(window.page.locator(".tab")).to_have_count(0)


def preview(code, name):
    """A single click opens a file in the active group, in place of the last one opened so."""
    for tab in code.page.locator(".editor-group-container").first.locator(".tab.active").all():
        tab.click()
    code.page.locator(".explorer-item", has_text=name).click()
    expect(code.page.locator(".tab.active", has_text=name)).to_be_visible()


def expect_title(code, name):
    expect(code.map.locator(".titles")).to_have_text(name)


def tile(code, name):
    return code.map.locator(f'.tile[data-name="{name}"]').first


def scrolled(code):
    return code.map.locator("body").evaluate("() => scrollY")


def scroll_to(code, name):
    """Returns once the page has heard of it."""
    tile(code, name).evaluate(
        "one => new Promise(done => { addEventListener('scroll', done); one.scrollIntoView(); })"
    )
    return scrolled(code)


def test_it_opens_beside_the_shader_and_its_footer_follows_edits(code):
    code.page.keyboard.press("Control+1")
    code.go_to(2, 30)
    code.run("View: Close Editors in Other Groups")
    code.run("bindlens: Show Binding Map")
    tile(code, "albedo").hover()
    expect(code.map.locator("footer")).to_contain_text("register(t0)")
    # This reaches the shader only if the map left it the focus. The tile stays under the pointer.
    code.page.keyboard.type("0")
    expect(code.map.locator("footer")).to_contain_text("register(t00)")
    code.page.keyboard.press("Control+z")
    expect(code.page.locator(".tab.dirty")).to_have_count(0)


def test_a_click_into_a_header_keeps_the_shader(code):
    tile(code, "sampler_linear_clamp").click()
    expect(code.page.locator(".tab.active", has_text="globals.hlsli")).to_be_visible()
    expect(code.status("bindlens.bindlens.build")).to_contain_text("via another.hlsl")
    # The header has replaced the shader's tab, and the shader's map still follows it.
    expect(code.page.locator(".tab", has_text="object.hlsl")).to_have_count(0)
    code.page.keyboard.type("renamed")
    expect(tile(code, "renamed")).to_be_visible()
    expect_title(code, "object.hlsl")
    expect(tile(code, "albedo")).to_be_visible()
    code.run("File: Revert File")
    code.run("bindlens: Choose the Shader That Includes This Header")
    code.pick("another.hlsl")
    expect_title(code, re.compile("globals.hlsli.*as included by another.hlsl"))


@pytest.mark.parametrize("name", ["notes.txt", "host.h"])
def test_it_stays_when_no_shader_replaces_the_preview(code, name):
    preview(code, name)
    expect(code.page.locator(".tab", has_text="object.hlsl")).to_have_count(0)
    code.map.locator("body").evaluate(
        "() => { window.heard = new Promise(done => addEventListener('message', "
        "({data}) => data.targets.length && done(data.file))) }"
    )
    code.run("bindlens: Restart Server")  # so that the map must be asked for again
    assert code.map.locator("body").evaluate("() => heard") == "object.hlsl"
    expect(tile(code, "albedo")).to_be_visible()


def test_each_file_keeps_its_scroll_position(code):
    position = scroll_to(code, "bindless_textures_of_material_40")
    expect(code.map.get_by_label("Filter")).to_be_in_viewport()
    preview(code, "another.hlsl")
    expect_title(code, "another.hlsl")
    assert scrolled(code) == 0
    preview(code, "object.hlsl")
    expect_title(code, "object.hlsl")
    assert scrolled(code) == position > 0


def test_it_comes_back_after_a_reload(code):
    tile(code, "sampler_linear_clamp").click()
    expect(code.page.locator(".tab.active", has_text="globals.hlsli")).to_be_visible()
    code.map.get_by_label("Filter").fill("material")
    position = scroll_to(code, "bindless_textures_of_material_40")
    code.page.locator(".tab", has_text="globals.hlsli").click()
    with code.page.expect_navigation():
        code.run("Developer: Reload Window")
    expect(code.status("bindlens.bindlens.build")).to_contain_text("via")
    expect_title(code, "object.hlsl")
    expect(code.map.get_by_label("Filter")).to_have_value("material")
    assert scrolled(code) == position > 0


def test_the_filter_reaches_what_is_folded(code):
    target = code.map.locator(".target").first
    target.locator(".fold").click()
    expect(target.locator(".tile")).to_have_count(0)
    found = {
        "MATERIAL_119": ["bindless_textures_of_material_119"],
        "t6 space0": ["shadows"],
        "t7, space 100": ["bindless_textures_of_material_100"],
        "samplerstate": ["sampler_linear_clamp"],
        "s10": [],
    }
    for words, names in found.items():
        code.map.get_by_label("Filter").fill(words)
        expect(target.locator(".tile .name")).to_have_text(names)
    code.map.get_by_label("Filter").fill("exposure")
    expect(code.map.locator(".member .name").first).to_have_text("exposure")
    code.map.get_by_label("Filter").fill("")
    target.locator(".fold").click()
    code.map.get_by_label("Hide unused").check()
    used = ["Frame", "albedo", "sampler_linear_clamp"]
    expect(target.locator(".tile:not(.varying) .name")).to_have_text(used)


def test_an_overlap_is_never_folded_away_and_its_badge_leads_to_it(code):
    preview(code, "clash.slang")
    expect_title(code, "clash.slang")
    clash = code.map.locator(".clash").first
    expect(clash).not_to_be_in_viewport()
    code.map.locator(".top .badge").click()
    expect(clash).to_be_in_viewport()
    code.map.get_by_label("Hide unused").check()
    code.map.locator(".target .fold").first.click()
    expect(clash.locator(".name")).to_have_text(["a", "b"])


def test_a_narrow_map_cuts_no_name_short(code):
    code.map.get_by_label("Filter").fill("space1000")
    code.page.locator("iframe.webview").evaluate("frame => frame.style.width = '300px'")
    name = tile(code, "bindless_textures_of_material_1000").locator(".name")
    expect(code.map.locator("body")).to_have_js_property("scrollWidth", 300)
    assert name.evaluate("name => name.scrollWidth <= name.clientWidth")
    lines = "title => { const all = new Range(); all.selectNode(title.firstChild); "
    lines += "return all.getClientRects().length }"
    assert code.map.locator(".space h3").first.evaluate(lines) == 1


def test_it_says_when_there_is_no_server(code):
    code.configure({"bindlens.path": "/no/such/bindlens"})
    expect(code.map.locator(".absence")).to_contain_text("bindlens.path")
    code.configure({"bindlens.path": str(Path(sys.executable).with_name("bindlens"))})
    expect(tile(code, "albedo")).to_be_visible()


def test_a_host_struct_has_its_warning_and_its_column(code):
    preview(code, "lamp.cpp")
    expect(code.page.locator(".squiggly-warning")).to_have_count(1)
    preview(code, "lamp.hlsl")
    expect_title(code, "lamp.hlsl")
    expect(code.map.locator(".host.differs").first).to_have_text("host: at 8")
