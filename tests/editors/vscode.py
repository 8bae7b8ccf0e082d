"""Real VS Code, as code-server in Chromium, with the packaged extension and no bindlens on PATH."""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlencode

from playwright.sync_api import expect, sync_playwright

ROOT = Path(__file__).resolve().parents[2]
VSIX = ROOT / "vscode-extension/bindlens.vsix"
PATIENCE = 300_000  # milliseconds; the first start installs the server
QUIET = {
    "chat.disableAIFeatures": True,
    "editor.autoClosingBrackets": "never",
    "editor.minimap.enabled": False,
    "editor.quickSuggestions": {"other": "off"},
    "extensions.autoCheckUpdates": False,
    "extensions.ignoreRecommendations": True,
    "files.autoSave": "off",
    "security.workspace.trust.startupPrompt": "never",
    "workbench.secondarySideBar.defaultVisibility": "hidden",
    "workbench.startupEditor": "none",
}
# The pages come from this machine, and nothing else is to be looked up.
OFFLINE = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--disable-gpu"]


class Window:
    def __init__(self, page, data):
        self.page, self.data = page, data

    @property
    def map(self):
        return self.page.frame_locator("iframe.webview").frame_locator("#active-frame")

    def configure(self, settings):
        path = self.data / "Machine/settings.json"
        path.write_text(json.dumps(json.loads(path.read_text()) | settings))

    def pick(self, text, row=None):
        """Type into the open list, and take its first entry once that is the right one."""
        self.page.locator(".quick-input-box input").fill(text)
        focused = self.page.locator(".quick-input-list .monaco-list-row.focused")
        expect(focused).to_contain_text(row or text)
        self.page.keyboard.press("Enter")

    def run(self, command):
        self.page.keyboard.press("F1")
        self.pick(f">{command}", command)

    def open(self, name):
        self.page.keyboard.press("F1")
        self.pick(name)
        expect(self.page.locator(".tab.active", has_text=name)).to_be_visible()

    def go_to(self, line, column):
        self.page.keyboard.press("F1")
        self.pick(f":{line}:{column}", f"line {line}")
        self.expect_cursor(line, column)

    def expect_cursor(self, line, column):
        expect(self.status("status.editor.selection")).to_contain_text(f"Ln {line}, Col {column}")

    def hover(self):
        self.page.keyboard.press("Control+k")
        self.page.keyboard.press("Control+i")
        return self.page.locator(".monaco-resizable-hover .monaco-hover:not(.hidden)")

    def line(self, text):
        """With its inlay hints. The editor draws every space as a no-break space."""
        return self.page.locator(
            ".view-line", has_text=re.compile(re.escape(text).replace(r"\ ", r"\s"))
        )

    def status(self, name):
        return self.page.locator(f'.statusbar-item[id="{name}"]')


@contextmanager
def window(folder, scratch, settings=None, others=(), **browsing):
    """CODE_SERVER_PREFIX names the conda environment of code-server. `others` are VSIX files."""
    prefix, data = Path(os.environ["CODE_SERVER_PREFIX"]), scratch / "data"
    # Some settings count only for the user, others only for the machine, whose file is watched.
    for scope in ("User", "Machine"):
        (data / scope).mkdir(parents=True)
        (data / scope / "settings.json").write_text(json.dumps(QUIET | (settings or {})))
    command = [prefix / "bin/node", prefix / "share/code-server/out/node/entry.js"]
    command += ["--config", scratch / "config.yaml", "--user-data-dir", data]
    command += ["--extensions-dir", data / "extensions"]
    environment = _bare_environment(scratch)
    installs = [word for vsix in (VSIX, *others) for word in ("--install-extension", vsix)]
    subprocess.run([*command, *installs], env=environment, check=True)
    expect.set_options(timeout=PATIENCE)
    with (
        _serving(command, environment, scratch / "log") as address,
        sync_playwright() as playwright,
    ):
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=OFFLINE)
        page = browser.new_page(**{"viewport": {"width": 1400, "height": 900}} | browsing)
        page.set_default_timeout(PATIENCE)
        page.goto(f"{address}?{urlencode({'folder': folder})}")
        page.locator(".explorer-item").first.wait_for()
        yield Window(page, data)
        browser.close()


def _bare_environment(scratch):
    """A machine that has Python and nothing of ours."""
    (scratch / "bin").mkdir()
    (scratch / "bin/python3").symlink_to(Path(sys.executable).resolve())
    path = f"{scratch / 'bin'}:/usr/bin:/bin"
    assert not shutil.which("bindlens", path=path)
    # VSCODE_CLI keeps VS Code from taking PATH from a login shell.
    return os.environ | {"PATH": path, "VSCODE_CLI": "1", "EXTENSIONS_GALLERY": "{}"}


@contextmanager
def _serving(command, environment, log):
    command = [*command, "--bind-addr", "127.0.0.1:0", "--auth", "none"]
    command += ["--disable-telemetry", "--disable-update-check"]
    with log.open("w") as output:
        server = subprocess.Popen(
            command, env=environment, stdout=output, stderr=output, start_new_session=True
        )
    try:
        while not (address := re.search(r"http://127\.0\.0\.1:\d+/", log.read_text())):
            assert server.poll() is None, log.read_text()
            time.sleep(0.2)
        yield address[0]
    finally:
        os.killpg(server.pid, signal.SIGKILL)
        server.wait()
