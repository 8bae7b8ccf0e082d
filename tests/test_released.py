"""What the last release promised still holds: its configuration, JSON, options and requests.

`released.json` records that release's answers for the project below. After a release, record them
again with `PYTHONPATH=tests python tests/test_released.py PATH_OF_ITS_BINDLENS_COMMAND`.
"""

import json
import re
import shutil
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import pytest

from fixture import parse

RECORDING = Path(__file__).with_name("released.json")
# These keys must stay, but their values are prose or judgements, which may change.
FREE = {"message", "title", "label", "reason", "doubt", "doubts", "packing", "holdsFor", "safe"}
FREE |= {"command", "arguments"}
# The configuration uses every key of version 1.
PROJECT = r"""
//- bindlens.toml
version = 1
exclude = ["third_party/"]
defines = ["PAGES=3"]
include-paths = ["common"]
targets = ["vulkan", "metal"]

[[shaders]]
files = ["*.hlsl"]
commands = ["dxc -I common -D SHADOWS={0,1}", 'dxc {file} -I .\common -spirv -fvk-t-shift 100 0 {,-Zpr}']

[[shaders]]
files = ["./post/", "!post/*.slang"]
commands = ["glslang -V"]

[[pipelines]]
name = "forward"
stages = ["post/place.vert:main", "post/paint.frag"]

[device]
push-constant-bytes = 8
uniform-buffer-bytes = 16
descriptor-sets = 1
samplers = 1
sampled-images = 1
storage-images = 1
uniform-buffers = 1
storage-buffers = 1

[rules]
hidden-binding = "off"
binding-overlap = "error"
limit-exceeded = "info"
//- common/frame.hlsli
Texture2D a : register(t0);
cbuffer Fog : register(b0) { float2x3 turn; float near; };
//- lit.hlsl
#include "frame.hlsli"
Texture2D b : register(t1);
float4 main(int3 at : AT) : SV_Target { return near * a.Load(at) + b.Load(at); }
//- post/place.vert
#version 450
layout(location = 0) out vec2 uv;
void main() { uv = vec2(0); }
//- post/paint.frag
#version 450
layout(location = 0) in vec3 uv;
layout(location = 0) out vec4 ink;
layout(push_constant) uniform Push { vec4 tint; };
layout(binding = 0) uniform sampler2D maps[2];
layout(binding = 0, rgba8) uniform image2D images[2];
layout(binding = 2) uniform Big { vec4 rows[2]; } big[2];
layout(set = 1, binding = 0) buffer Data { vec4 item; } data[2];
void main() {
    ink = tint * texture(maps[0], uv.xy) * imageLoad(images[0], ivec2(0)) * big[0].rows[0] * data[0].item;
}
//- post/guessed.slang
#include "pages.slangh"
float gain;
[shader("fragment")] float4 main() : SV_Target { return gain * pages[0].Load(0); }
//- common/pages.slangh
Texture2D pages[PAGES];
//- third_party/common/pages.slangh
Texture2D excluded;
"""  # noqa: E501
NOT_FOUND = '#include "absent.hlsli"\nTexture2D a;\nTexture2D b : register(t0);\n'


def run(program, folder, line):
    return subprocess.run(
        [*program, *line.split()], cwd=folder, input="", capture_output=True, encoding="utf-8"
    )


def answer(line, program, folder):
    done = run(program, folder, line.replace(" ", " --format json ", 1))
    assert done.stderr == ""
    return {"status": done.returncode, **json.loads(done.stdout)}


def unsure(program, folder):
    (folder / "unsure.hlsl").write_text(NOT_FOUND)
    return answer("layout -- slangc unsure.hlsl -target hlsl", program, folder)


def diff(program, folder):
    if not shutil.which("git"):
        pytest.skip("git is not installed")
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.com"]
    for line in ("init -q", "add -A", "commit -qm start"):
        run(git, folder, line).check_returncode()
    for name, old, new in (
        ("lit.hlsl", "(t1);", "(t5);\nTexture2D c : register(t6);"),
        ("lit.hlsl", "return", "return c.Load(at) +"),
        ("post/paint.frag", "vec4 tint;", "float first; vec4 tint;"),
    ):
        (folder / name).write_text((folder / name).read_text().replace(old, new))
    return answer("diff HEAD", program, folder)


def requests(program, folder):
    server = subprocess.Popen([*program, "serve"], stdin=subprocess.PIPE, stdout=subprocess.PIPE)

    def send(method, params, **id_):
        body = json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **id_}).encode()
        server.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        server.stdin.flush()

    def ask(method, **params):
        send(method, params, id=method)
        while header := list(iter(lambda: server.stdout.readline().strip(), b"")):
            message = json.loads(server.stdout.read(int(header[0].split()[1])))
            if message.get("id") == method:
                return message["result"]
        raise AssertionError(f"the server ended without answering {method}")

    with server:
        ask("initialize", processId=None, capabilities={}, rootUri=folder.as_uri())
        send("initialized", {})
        header = folder / "common/frame.hlsli"
        document = {"uri": header.as_uri()}
        opened = {"languageId": "hlsl", "version": 1, "text": header.read_text()}
        send("textDocument/didOpen", {"textDocument": document | opened})
        return {
            "builds": ask("bindlens/builds", textDocument=document, includers=True),
            "choose": ask("bindlens/choose", textDocument=document, target="vulkan"),
            "bindingMap": ask("bindlens/bindingMap", textDocument=document),
        }


def names(program, folder):
    """The rules, and each command's options with their choices."""
    found = {"rules": re.findall(r"(?m)^\s*([a-z-]+)\s\s", run(program, folder, "explain").stdout)}
    for command in ("layout", "check", "diff", "explain", "init", "serve"):
        usage = run(program, folder, f"{command} --help").stdout.partition("options:")[2]
        options = re.findall(r"(?m)(?:^  |, )(--?[\w-]+)", usage.partition("examples:")[0])
        choices = ",".join(re.findall(r"\{([\w,]+)\}", usage)).split(",")
        found[command] = sorted({*options, *choices} - {""})
    return found


QUESTIONS = {
    "layout": partial(answer, "layout ."),
    "unsure": unsure,
    "check": partial(answer, "check ."),
    "diff": diff,
    "requests": requests,
    "names": names,
}


def observe(question, program, folder):
    """An answer, without its prose and without the paths of this machine."""

    def plain(value):
        if isinstance(value, dict):
            return {key: None if key in FREE else plain(item) for key, item in value.items()}
        if isinstance(value, list):
            return list(map(plain, value))
        if isinstance(value, str) and value.startswith(str(folder)):
            return Path(value).relative_to(folder).as_posix()
        return value.replace(folder.as_uri(), "file:///project") if type(value) is str else value

    parse(PROJECT).write(folder)
    return plain(QUESTIONS[question](program, folder))


def lost(old, new, path=""):
    """Where `new` lacks or changes something of `old`. Objects and lists may grow."""
    if isinstance(old, dict) and isinstance(new, dict):
        for key, value in old.items():
            yield from lost(value, new.get(key, "(gone)"), f"{path}.{key}")
    elif isinstance(old, list) and isinstance(new, list):
        for item in old:
            losses = (list(lost(item, other, f"{path}[]")) for other in new)
            yield from min(losses, key=len, default=[f"{path} lacks {item}"])
    elif old != new:
        yield f"{path} was {old}, is {new}"


@pytest.mark.parametrize("question", QUESTIONS)
def test_an_answer_of_the_release_still_holds(question, tmp_path):
    old = json.loads(RECORDING.read_text("utf-8"))[question]
    new = observe(question, [sys.executable, "-m", "bindlens"], tmp_path)
    assert list(lost(old, new)) == []
    # More programs would mean that a pattern, a variant or a target has changed its meaning.
    assert len(old.get("programs", ())) == len(new.get("programs", ()))


def record(program):
    answers = {}
    for question in QUESTIONS:
        with tempfile.TemporaryDirectory() as folder:
            answers[question] = observe(question, program, Path(folder).resolve())
    RECORDING.write_text(json.dumps(answers).replace(', {"', ',\n{"') + "\n", newline="\n")


if __name__ == "__main__":
    record(sys.argv[1:])
