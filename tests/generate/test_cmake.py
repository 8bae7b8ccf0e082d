"""The example of a build that generates its header."""

import shutil
import sys
from pathlib import Path

import pytest

from generated.host_code import run

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.mark.compiler
def test_a_change_to_an_include_reaches_the_program(tmp_path):
    source = shutil.copytree(EXAMPLES, tmp_path / "my shaders")
    shader, slots = source / "sprite.frag", source / "slots.glsl"
    text = shader.read_text().replace("binding = 0", "binding = ATLAS")
    shader.write_text(text.replace("#version 450", '#version 450\n#include "slots.glsl"'))
    program = Path(sys.executable).with_name("bindlens")
    run("cmake", "-S", source / "cmake", "-B", "build", f"-DBINDLENS={program}", folder=tmp_path)
    for binding in (0, 7):
        slots.write_text(f"#define ATLAS {binding}\n")
        run("cmake", "--build", "build", folder=tmp_path)
        printed = run(tmp_path / "build/sprite", folder=tmp_path)
        assert printed == f"16 bytes to push; the atlas is binding {binding}\n"
    assert "Building" not in run("cmake", "--build", "build", folder=tmp_path)
