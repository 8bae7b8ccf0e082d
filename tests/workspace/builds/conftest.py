import os
from textwrap import dedent

import pytest

from bindlens.invocation import Target
from bindlens.workspace import Workspace

THREE_CLASSES = """\
cbuffer Frame : register(b0) { float gain; };
Texture2D<float4> source : register(t0);
RWTexture2D<float4> result : register(u0);
[numthreads(8, 8, 1)] void main(uint2 at : SV_DispatchThreadID) { result[at] = source[at] * gain; }
"""


class Built:
    """A project whose `shaders/a.hlsl` has one register of three classes, unless it is given."""

    def __init__(self, root, files):
        self.root = root
        self.write({"shaders/a.hlsl": THREE_CLASSES, **files})
        self.workspace = Workspace([str(root)])

    def write(self, files):
        for name, text in files.items():
            (self.root / name).parent.mkdir(parents=True, exist_ok=True)
            content = text if isinstance(text, bytes) else dedent(text).removeprefix("\n").encode()
            (self.root / name).write_bytes(content)

    def report(self, name="shaders/a.hlsl"):
        report = self.workspace.report(str(self.root / name), complete=True)
        assert report.views, report.findings
        return report

    def checked(self, name="shaders/a.hlsl"):
        return [command for command in self.report(name).commands if command.checked]

    def targets(self, name="shaders/a.hlsl"):
        return list(dict.fromkeys(one.invocation.target.value for one in self.checked(name)))

    def command(self, name="shaders/a.hlsl", target=None):
        (command,) = [one for one in self.checked(name) if target in (None, one.invocation.target)]
        return command

    def line(self, name="shaders/a.hlsl", target=None):
        return self.spelled(self.command(name, target))

    def spelled(self, command):
        """Its arguments, without the shader and the project's folder."""
        words = (word for word in command.invocation.arguments if not word.endswith("a.hlsl"))
        return " ".join(words).replace(os.sep, "/").replace(f"{self.root.as_posix()}/", "")

    def uncertain(self, name="shaders/a.hlsl", target=Target.VULKAN):
        return [flag.origin.flag for flag in self.command(name, target).invocation.uncertain_flags]

    def origins(self, name="shaders/a.hlsl", target=None):
        """Each flag's file and line, counted from 1."""
        return {
            one.flag: f"{os.path.basename(one.path)}:{one.line + 1}"
            for one in self.command(name, target).origins
        }

    def warnings(self, name="shaders/a.hlsl"):
        found = (one for own in self.report(name).findings.values() for one in own)
        return [one.rule for one in found if one.severity in ("error", "warning")]


@pytest.fixture
def built(tmp_path):
    """The folder's name has what shells and patterns treat specially."""
    return lambda files: Built(tmp_path / "my game (x64) & [é]", files)
