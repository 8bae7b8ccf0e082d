"""The editors' lists of extensions are the server's table. test_neovim.py opens one of each."""

import json
import re
from pathlib import Path

from bindlens import hosts
from bindlens.workspace.inference.names import _KINDS, FileKind, usual_language

ROOT = Path(__file__).parents[2]
# Shaders hardly ever include these, so they are sent as host code.
SOURCES = {"c", "cc", "cpp", "cxx"}
BUILT_INTO_VSCODE = {"hlsl", "hlsli", "fx", "fxh"}


def of_kind(*kinds):
    return {extension for extension, kind in _KINDS.items() if kind in kinds} - SOURCES


SURE = of_kind(FileKind.SHADER, FileKind.HEADER)
LANGUAGES = {extension: usual_language(f"a.{extension}").value for extension in SURE}


def listed(path, name):
    """The words of the string or the innermost Lua table that is assigned to a name."""
    value = re.search(rf'\b{name} =\s*("[^"]*"|\{{[^{{}}]*\}})', (ROOT / path).read_text("utf-8"))
    return set(re.findall(r"\w+", value[1]))


def test_vscode_sends_them_all():
    path = "vscode-extension/src/files.ts"
    assert listed(path, "SHADER_EXTENSIONS") == SURE
    assert listed(path, "SHARED_EXTENSIONS") == of_kind(FileKind.CPP, FileKind.AMBIGUOUS)


def test_vscode_wakes_for_each_shader_and_gives_it_its_language_but_claims_no_cpp():
    manifest = json.loads((ROOT / "vscode-extension/package.json").read_text("utf-8"))
    claimed = {
        extension[1:]: language["id"]
        for language in manifest["contributes"]["languages"]
        for extension in language["extensions"]
    }
    assert (claimed | dict.fromkeys(BUILT_INTO_VSCODE, "hlsl")).items() >= LANGUAGES.items()
    assert of_kind(FileKind.CPP).isdisjoint(claimed)
    (waking,) = re.findall(r"workspaceContains:\*\*/\*\.\{(.*?)\}", str(manifest))
    assert set(waking.split(",")) >= SURE


def test_neovim_has_them_all():
    path = "lua/bindlens/files.lua"
    for language in set(LANGUAGES.values()):
        wanted = {extension for extension in SURE if LANGUAGES[extension] == language}
        assert listed(path, "shaderslang" if language == "slang" else language) == wanted
    assert listed(path, "ambiguous") == of_kind(FileKind.AMBIGUOUS)
    assert listed(path, "headers") == of_kind(FileKind.CPP)


def test_both_send_host_code():
    wanted = {ending[1:] for ending in hosts.LANGUAGES if "+" not in ending} - of_kind(FileKind.CPP)
    assert listed("vscode-extension/src/files.ts", "HOST_EXTENSIONS") == wanted
    assert listed("lua/bindlens/files.lua", "hosts") == wanted
