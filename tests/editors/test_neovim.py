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
    [
        *("file_types", "no_shaders", "cpp_header", "configuration", "references"),
        *("fix", "copy", "hover_and_hints", "map", "long_map", "flags", "disk", "wgsl"),
    ],
)
def test_neovim(scenario, tmp_path):
    run(scenario, tmp_path)


def test_choices_outlive_neovim(tmp_path):
    run("make_choices", tmp_path)
    run("find_choices", tmp_path)


def run(scenario, tmp_path):
    project = tmp_path / "project"
    (project / ".git").mkdir(parents=True, exist_ok=True)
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
    subprocess.run(command, cwd=project, env=environment, check=True, timeout=120)
