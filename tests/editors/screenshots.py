"""Retakes the pictures in docs/images/. Run it as `.ci/editors screenshots`."""

import os
import shutil
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import expect
from vscode import ROOT, window

IMAGES = ROOT / "docs/images"
SIZE = {"width": 1520, "height": 860}
TALL = SIZE | {"height": 1400}  # a hover may take a quarter of the editor's height
WITHOUT_TITLE_BAR = {"x": 0, "y": 30, "width": 1520, "height": 830}
SETTLE = 1500  # milliseconds, for colours and fades
THEMES = {"dark": ("Dark Modern", "vscode-dark"), "light": ("Light Modern", "vscode-light")}
FONTS = """<fontconfig>
  <dir>/usr/share/fonts</dir>
  <cachedir prefix="xdg">fontconfig</cachedir>
  <match><edit name="family" mode="append"><string>Inter</string></edit></match>
</fontconfig>"""
LOOK = {
    "bindlens.path": str(Path(sys.executable).with_name("bindlens")),
    "breadcrumbs.enabled": False,
    "editor.fontFamily": "JetBrains Mono, monospace",
    "editor.fontSize": 13,
    "editor.inlayHints.padding": True,
    "editor.lightbulb.enabled": "off",
    "editor.occurrencesHighlight": "off",
    "editor.scrollBeyondLastLine": False,
    "editor.stickyScroll.enabled": False,
    "files.associations": {"*.slang": "hlsl"},  # for its colours
    "security.workspace.trust.enabled": False,
    "window.commandCenter": False,
    "workbench.activityBar.location": "hidden",
    "workbench.colorTheme": THEMES["dark"][0],
}


def take(code):
    page = code.page
    code.open("lighting.slang")
    page.keyboard.press("Control+b")
    page.locator(".squiggly-warning").first.wait_for()
    for picture, place in (("hover", (31, 30)), ("hover-buffer", (11, 10))):
        code.go_to(*place)
        hover = code.hover()
        expect(hover).to_contain_text("Vulkan")
        page.wait_for_timeout(SETTLE)
        page.screenshot(path=IMAGES / f"{picture}.png", clip=around(hover.bounding_box()))
        page.keyboard.press("Escape")
    page.set_viewport_size(SIZE)
    code.run("bindlens: Show Binding Map")
    code.map.locator(".clash").wait_for()
    code.line("struct Material").click()
    for name, (theme, body_class) in THEMES.items():
        code.configure({"workbench.colorTheme": theme})
        expect(code.map.locator("body")).to_contain_class(body_class)
        code.map.locator('[data-name="material.albedo"]').first.hover()
        page.wait_for_timeout(SETTLE)
        page.screenshot(path=IMAGES / f"binding-map-{name}.png", clip=WITHOUT_TITLE_BAR)


def around(box):
    return {
        "x": 0,
        "y": box["y"] - 50,
        "width": box["x"] + box["width"] + 20,
        "height": box["height"] + 100,
    }


def main():
    with tempfile.TemporaryDirectory() as scratch:
        folder = shutil.copytree(ROOT / "examples/showcase", Path(scratch, "showcase"))
        os.environ["FONTCONFIG_FILE"] = str(fonts := Path(scratch, "fonts.conf"))
        fonts.write_text(FONTS)
        size = {"viewport": TALL, "device_scale_factor": 1.5}
        with window(folder, Path(scratch), LOOK, **size) as code:
            take(code)


if __name__ == "__main__":
    main()
