"""Build one wheel that holds the parsers for Windows, macOS and Linux, on x64 and arm64.

Usage: python grammar/build_wheel.py OUTPUT_FOLDER. Needs `pip install build ziglang`.
"""

import os
import runpy
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
SYNTAX = Path("server/bindlens/syntax")
SOURCES = ("grammar/src", "grammar/wgsl/src")
ZIG_TARGETS = {
    ("win32", "x64"): "x86_64-windows-gnu",
    ("win32", "arm64"): "aarch64-windows-gnu",
    ("darwin", "x64"): "x86_64-macos",
    ("darwin", "arm64"): "aarch64-macos",
    ("linux", "x64"): "x86_64-linux-gnu.2.17",
    ("linux", "arm64"): "aarch64-linux-gnu.2.17",
}


def compile_parser(target: str, library: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:  # linkers leave other files beside the library
        built = Path(scratch, library.name)
        zig = [sys.executable, "-m", "ziglang", "cc", "-target", target, "-shared", "-O2", "-s"]
        files = [str(path) for folder in SOURCES for path in sorted((ROOT / folder).glob("*.c"))]
        subprocess.run([*zig, *files, "-o", str(built)], check=True)
        shutil.copy(built, library)


def main(output: str) -> None:
    library_name = runpy.run_path(str(ROOT / SYNTAX / "library.py"))["library_name"]
    with tempfile.TemporaryDirectory() as scratch:
        built = shutil.ignore_patterns("shader-*", "__pycache__", "*.egg-info")
        shutil.copytree(ROOT / "server", Path(scratch, "server"), ignore=built)
        for name in ("pyproject.toml", "setup.py", "README.md", "LICENSE"):
            shutil.copy(ROOT / name, scratch)
        for platform, target in ZIG_TARGETS.items():
            compile_parser(target, scratch / SYNTAX / library_name(*platform))
        command = [sys.executable, "-m", "build", "--wheel", "--outdir", output, scratch]
        subprocess.run(command, check=True, env=os.environ | {"BINDLENS_PREBUILT": "1"})


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(os.path.abspath(sys.argv[1]))
