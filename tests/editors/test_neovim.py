"""The repository as a plugin in real, headless Neovim. The scenarios are in neovim.lua."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.editor
HERE = Path(__file__).parent


@pytest.mark.parametrize(
    "scenario",
    ["file_types", "fix", "hover_and_hints", "map", "long_map", "choose", "flags", "disk"],
)
def test_neovim(scenario, tmp_path):
    nvim = Path(os.environ["NVIM_PREFIX"], "bin/nvim")
    command = [
        nvim,
        "--clean",
        "--headless",
        "-n",
        "--cmd",
        "lua vim.opt.rtp:prepend(vim.env.PLUGIN)",
    ]
    environment = os.environ | {
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "PLUGIN": str(HERE.parents[1]),
        "XDG_STATE_HOME": str(tmp_path / "state"),
    }
    command += ["-l", HERE / "neovim.lua", scenario]
    subprocess.run(command, cwd=tmp_path, env=environment, check=True, timeout=120)
