"""The package works when installed as users install it, away from the checkout."""

import json
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

pytestmark = pytest.mark.packaging
ROOT = Path(__file__).parents[1]
MAGIC = {".dll": b"MZ", ".dylib": b"\xcf\xfa\xed\xfe", ".so": b"\x7fELF"}


def run(*command, **options):
    return subprocess.run(list(map(str, command)), capture_output=True, check=False, **options)


def succeed(*command, **options):
    done = run(*command, **options)
    assert done.returncode == 0, (done.stdout + done.stderr).decode()


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    succeed(sys.executable, ROOT / "grammar/build_wheel.py", folder)
    (built,) = folder.iterdir()
    return built


def test_the_wheel_has_a_parser_for_every_platform(wheel):
    with zipfile.ZipFile(wheel) as archive:
        libraries = {Path(n): archive.read(n) for n in archive.namelist() if "/shader-" in n}
    systems = ("win32", "darwin", "linux")
    assert {path.stem for path in libraries} == {
        f"shader-{system}-{processor}" for system in systems for processor in ("x64", "arm64")
    }
    for path, code in libraries.items():
        assert code.startswith(MAGIC[path.suffix])
        assert b"tree_sitter_shader" in code and b"tree_sitter_wgsl" in code


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_every_command_works_once_installed(source, wheel, tmp_path):
    succeed(sys.executable, "-m", "venv", tmp_path / "venv")
    scripts = tmp_path / "venv" / ("Scripts" if sys.platform == "win32" else "bin")
    succeed(scripts / "pip", "install", wheel if source == "wheel" else f"git+{ROOT.as_uri()}")
    project = shutil.copytree(ROOT / "examples", tmp_path / "my shaders")

    def bindlens(*arguments, **options):
        return run(scripts / "bindlens", *arguments, cwd=project, **options)

    layout = bindlens("layout", "--format", "json", "--", "dxc", "-T", "ps_6_0", "water.hlsl")
    bindings = json.loads(layout.stdout)["programs"][0]["bindings"]
    assert [(b["kind"], b["index"]) for b in bindings if b["name"] == "sky"] == [("t", 2)]

    (project / "a.wgsl").write_text("@group(1) @binding(2) var wrap: sampler;")
    assert b"group 1, binding 2" in bindlens("layout", "a.wgsl").stdout

    check = bindlens("check", "terrain.slang")
    assert (check.returncode, b"binding-overlap" in check.stdout) == (1, True)
    assert b"share" in bindlens("explain", "binding-overlap").stdout
    assert b"wrap" in bindlens("find", "group", "1", "binding", "2").stdout
    assert b"struct Draw" in bindlens("generate", "--language", "rust", "sprite.frag").stdout
    assert bindlens("init").returncode == 0 and (project / "bindlens.toml").exists()

    git = ["git", "-C", project, "-c", "user.name=test", "-c", "user.email=test@example.com"]
    for arguments in (["init"], ["add", "."], ["commit", "-m", "Start"]):
        succeed(*git, *arguments)
    header = project / "frame.hlsli"
    header.write_text(header.read_text().replace("CASCADES 2", "CASCADES 3"))
    diff = bindlens("diff")
    assert (diff.returncode, b"sky" in diff.stdout) == (1, True)

    with subprocess.Popen([scripts / "bindlens", "serve"], stdin=-1, stdout=-1) as server:
        request = {"jsonrpc": "2.0", "id": 1, "method": "initialize"}
        body = json.dumps(request | {"params": {"processId": None, "capabilities": {}}}).encode()
        server.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        server.stdin.flush()
        length, *_ = iter(lambda: server.stdout.readline().strip(), b"")
        answer = json.loads(server.stdout.read(int(length.split()[1])))
    assert answer["result"]["capabilities"]["hoverProvider"]
