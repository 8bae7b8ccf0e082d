"""The packaged extension in real VS Code, in a workspace that is not trusted."""

import json
import os
import re
import zipfile

import pytest

pytestmark = pytest.mark.editor
expect = pytest.importorskip("playwright.sync_api").expect

MAIN = "float4 main() : SV_Target { return albedo.Load(0) + normals.Load(0); }\n"
FILES = {
    "clash.hlsl": f"Texture2D albedo : register(t0);\nTexture2D normals : register(t0);\n{MAIN}",
    "plain.hlsl": f"Texture2D albedo : register(t0);\n/* é😀 */ Texture2D normals;\n{MAIN}",
    "mapped.slang": "Texture2D albedo;\ncbuffer Fog { float a; float4 b; };\nTexture2D normals;\n",
    "sized.slang": "Texture2D layers[LAYERS];\nTexture2D last;\n",
    "engine.usf": f'#include "interop.h"\nTexture2D normals;\n{MAIN}',
    "interop.h": "Texture2D albedo;\n",
    "host.h": "struct Host { float4 tint; };\n",
    "renaming.hlsl": f'#include "old_name.hlsli"\nTexture2D normals;\n{MAIN}',
    "old_name.hlsli": "Texture2D albedo;\n",
    "foggy.slang": "#if FOG\nTexture2D fog;\n#endif\nTexture2D sky;\n",
    "copied.hlsl": "cbuffer Fog : register(b0) { float depth; float4 color; }\n",
    "colours.slang": "float plain; // remark\n",
    "colours.glsli": "float plain; // remark\n",
    "configured/bindlens.toml": "version = 1\n",
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("my shaders é")
    for name, content in FILES.items():
        (folder / name).parent.mkdir(exist_ok=True)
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

    scratch = tmp_path_factory.mktemp("vscode")
    with window(folder, scratch, others=[fuller_extension(scratch)]) as code:
        yield code


def fuller_extension(scratch):
    """A GLSL grammar that takes `float` for a comment. By its name, it loads before ours."""
    grammar = {"scopeName": "source.glsl", "patterns": [{"name": "comment", "match": "float"}]}
    grammars = [{"language": "glsl", "scopeName": "source.glsl", "path": "./glsl.json"}]
    manifest = {"publisher": "aaa", "name": "glsl", "version": "1.0.0"}
    manifest |= {"engines": {"vscode": "^1.91.0"}, "contributes": {"grammars": grammars}}
    with zipfile.ZipFile(scratch / "fuller.vsix", "w") as vsix:
        vsix.writestr("extension/package.json", json.dumps(manifest))
        vsix.writestr("extension/glsl.json", json.dumps(grammar))
    return scratch / "fuller.vsix"


def choose(code, *entries):
    code.status("bindlens.bindlens.build").click()
    for entry in entries:
        code.pick(entry)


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
    action = code.page.locator(".action-widget .focused")
    for _ in range(10):  # Soon after a file is opened, the editor may show no actions.
        code.page.keyboard.press("Control+.")
        code.page.wait_for_timeout(3000)
        if action.count():
            break
    expect(action).to_contain_text("Move 'normals' to t1")
    code.page.keyboard.press("Enter")
    expect(code.line("normals : register(t1)")).to_be_visible()
    expect(squiggles).to_have_count(0)


def test_a_buffer_is_copied_in_the_chosen_language(code):
    code.page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    code.open("copied.hlsl")
    expect(code.line("cbuffer Fog")).to_contain_text(re.compile(r"offset\s16"))
    code.go_to(1, 10)
    code.page.keyboard.press("Control+.")
    expect(code.page.locator(".action-widget .focused")).to_contain_text("Copy 'Fog' as host code")
    code.page.keyboard.press("Enter")
    code.pick("C#")
    expect(code.page.locator(".statusbar")).to_contain_text("Copied as C#")
    assert "[FieldOffset(16)]" in code.page.evaluate("navigator.clipboard.readText()")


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


def test_a_header_stays_cpp_and_has_hints_hover_and_unsaved_edits(code):
    item = code.status("bindlens.bindlens.build")
    code.open("interop.h")
    expect(code.line("Texture2D albedo")).to_contain_text(re.compile(r"albedo;\s*t0"))
    expect(code.status("status.editor.mode")).to_have_text("C++")
    expect(item).to_contain_text("via engine.usf")
    code.go_to(1, 17)
    expect(code.hover()).to_contain_text("dxc, with guessed flags")
    code.page.keyboard.press("Escape")
    code.page.keyboard.type(" : register(t1)")
    code.open("engine.usf")
    expect(code.status("status.editor.mode")).to_have_text("HLSL")
    expect(code.line("Texture2D normals")).to_contain_text(re.compile(r"normals;\s*t0"))
    code.open("host.h")
    expect(item).to_be_hidden()


def test_a_renamed_header_is_a_missing_include(code, folder):
    code.open("renaming.hlsl")
    expect(code.line("Texture2D normals")).to_contain_text("t1")
    (folder / "old_name.hlsli").rename(folder / "new_name.hlsli")
    expect(code.page.locator(".squiggly-info").first).to_be_visible()
    code.go_to(1, 14)
    expect(code.hover()).to_contain_text("'old_name.hlsli', which was not found; correct the name")
    code.page.keyboard.press("Escape")


def test_the_configuration_is_checked_as_it_is_typed(code):
    code.open("bindlens.toml")
    code.go_to(2, 1)
    code.page.keyboard.type("defnies = 1")
    expect(code.page.locator(".squiggly-error, .squiggly-warning")).to_have_count(1)
    code.run("File: Revert File")


@pytest.mark.parametrize(("name", "yields"), [("colours.slang", False), ("colours.glsli", True)])
def test_comments_and_colours_that_yield_to_a_fuller_extension(code, name, yields):
    code.open(name)
    spans = code.line("float plain").locator("span span")
    expect(spans.last).to_have_text(re.compile(r"^//\sremark$"))
    keyword, plain, comment = (
        spans.filter(has_text=word).get_attribute("class") for word in ("float", "plain", "remark")
    )
    assert plain not in (keyword, comment) and (keyword == comment) == yields
    code.page.keyboard.press("Control+/")
    expect(code.line("// float plain")).to_be_visible()
    code.run("File: Revert File")


def test_choices_survive_a_restart_and_a_reload(code):
    item = code.status("bindlens.bindlens.build")
    code.open("sized.slang")
    expect(item).to_contain_text("slangc")
    choose(code, "for this file only", "Metal")
    expect(item).to_contain_text("slangc · Metal")
    code.open("foggy.slang")
    expect(code.line("Texture2D sky")).to_contain_text("t0?")  # Its switch has been found.
    choose(code, "Vulkan")
    expect(item).to_contain_text("slangc · Vulkan")
    choose(code, "FOG=1")
    expect(item).to_contain_text("slangc · Vulkan · FOG=1")
    for command in ("bindlens: Restart Server", "Developer: Reload Window"):
        if "Reload" in command:
            with code.page.expect_navigation():
                code.run(command)
            expect(code.page.locator(".tab.active").first).to_be_visible()
        else:
            code.run(command)
        for name, shown in (("sized", "Metal"), ("mapped", "Vulkan"), ("foggy", "Vulkan · FOG=1")):
            code.open(f"{name}.slang")
            expect(item).to_have_text(re.compile(f"slangc · {shown}$"))
        expect(code.line("Texture2D sky")).to_contain_text(re.compile(r"binding\s1"))
    choose(code, "Forget the choices")
    expect(item).to_have_text(re.compile("Direct3D 12$"))


@pytest.mark.parametrize("script", [None, "exit 3", "echo hello"])
def test_a_wrong_path_gives_one_message_that_names_the_setting(code, tmp_path, script):
    item, program = code.status("bindlens.bindlens.build"), tmp_path / "wrong"
    if script:
        program.write_text(f"#!/bin/sh\n{script}\n")
        program.chmod(0o755)
    code.open("plain.hlsl")
    code.run("Notifications: Clear All Notifications")
    code.configure({"bindlens.path": str(program)})
    expect(item).to_contain_text("bindlens: not running")
    code.configure({"bindlens.path": ""})
    expect(item).to_contain_text("dxc")
    code.run("Notifications: Show Notifications")
    messages = code.page.locator(".notifications-center .notification-list-item-message")
    expect(messages).to_have_text([re.compile(f'"bindlens.path" is "{re.escape(str(program))}"')])
    code.run("Notifications: Clear All Notifications")


def test_a_server_that_hangs_is_ended_by_the_next_start(code, tmp_path):
    item, program = code.status("bindlens.bindlens.build"), tmp_path / "hanging"
    program.write_text('#!/bin/sh\necho $$ > "$0.pid"\nexec sleep 600\n')
    program.chmod(0o755)
    code.open("plain.hlsl")
    code.configure({"bindlens.path": str(program)})
    expect(item).to_contain_text("bindlens: starting")
    code.configure({"bindlens.path": ""})
    expect(item).to_contain_text("dxc")
    expect(code.page.locator(".notification-toast")).to_have_count(0)
    with pytest.raises(ProcessLookupError):
        os.kill(int(program.with_suffix(".pid").read_text()), 0)
