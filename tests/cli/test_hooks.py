"""The pre-commit hooks run whenever a file changes that bindlens would read."""

import os
import re
from pathlib import Path

import pytest

from bindlens import hosts
from bindlens.source.store import Disk
from bindlens.workspace import Workspace
from bindlens.workspace.builds import evidence
from bindlens.workspace.inference import names

HOOKS = (Path(__file__).parents[2] / ".pre-commit-hooks.yaml").read_text("utf-8")
FILES = re.compile(re.search(r"&sources \|\n\s*((?s:.*?))\n\n", HOOKS)[1])
HOST_SOURCES = {"c", "cc", "cpp", "cxx"}


def test_every_hook_has_the_same_files():
    assert HOOKS.count("- id: ") == HOOKS.count("files: *sources") + 1


def test_every_shader_and_header_extension_is_covered():
    for extension in names._KINDS.keys() - HOST_SOURCES:
        assert FILES.search(f"src/a.{extension}") and FILES.search(f"A.{extension.upper()}")


def test_every_configuration_file_that_is_looked_for_is_covered(write):
    sought = set()

    class Watched(Disk):
        def load(self, path):
            sought.add(os.path.basename(path))
            return super().load(path)

    write("//- a.hlsl\nTexture2D t;\n//- Shaders.cfg\na.hlsl -T ps")
    Workspace([os.getcwd()], store=Watched()).report(os.path.abspath("a.hlsl"))
    assert {"bindlens.toml", "compile_commands.json", "Shaders.cfg"} < sought
    assert [name for name in sought if not FILES.search(f"src/{name}")] == []


def test_every_kind_of_build_file_is_covered():
    named = evidence._BY_NAME | {f"a.{end}": kind for end, kind in evidence._BY_EXTENSION.items()}
    others = (evidence.Format.HOST, evidence.Format.OTHER)
    builds = [name for name, kind in named.items() if kind not in others]
    assert builds and [name for name in builds if not FILES.search(f"src/{name}")] == []


def test_host_code_is_covered():
    assert [ending for ending in hosts.LANGUAGES if not FILES.search(f"src/a{ending}")] == []


@pytest.mark.parametrize("name", ["README.md", "package.json", "a.hlsl.bak"])
def test_other_files_start_no_hook(name):
    assert not FILES.search(name)
