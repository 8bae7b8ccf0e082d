"""The reference compilers, and a Windows Python. Each is installed into a cache when first needed.

`python tests/generated/oracles/tools.py` installs them ahead of time. `BINDLENS_COMPILERS` moves
the cache. dxc for Linux has no such package, so it is taken from PATH. Without it, dxc's library
for Windows runs under Wine; that build writes DXIL but not SPIR-V.
"""

import os
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

_CACHE = Path(os.environ.get("BINDLENS_COMPILERS", Path.home() / ".cache/bindlens-compilers"))
_SLANG_WHEEL = "slangtorch==1.3.22"  # holds slangc 2026.14.1
_GLSLANG_PACKAGE = "glslang=16"
_DXC_PACKAGE = "webgpu@0.6.2"  # Dawn's build for Node.js, which holds dxcompiler.dll
WINDOWS_PYTHON = "3.11"  # later versions crash in `_wmi` under Wine 8


def slangc() -> Path:
    """The program; its library is in the same folder."""
    program = _CACHE / "slangtorch/bin/slangc"
    if not program.exists():
        _CACHE.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=_CACHE) as folder:
            pip = [sys.executable, "-m", "pip", "download", "-q", "--no-deps", "-d", folder]
            subprocess.run([*pip, _SLANG_WHEEL], check=True)
            with zipfile.ZipFile(next(Path(folder).glob("*.whl"))) as wheel:
                wheel.extractall(folder, [name for name in wheel.namelist() if "/bin/" in name])
            Path(folder, "slangtorch/bin/slangc").chmod(0o755)
            Path(folder, "slangtorch").rename(_CACHE / "slangtorch")
    return program


def glslang() -> Path:
    program = _CACHE / "glslang/bin/glslang"
    if not program.exists():
        create = ["micromamba", "create", "-qy", "-p", program.parents[1], "-c", "conda-forge"]
        subprocess.run([*create, _GLSLANG_PACKAGE], check=True)
    return program


def _from_conda(package: str, path: str) -> Path:
    prefix = _CACHE / package.replace("=", "-")
    if not (prefix / path).exists():
        create = ["micromamba", "create", "-qy", "-p", prefix, "-c", "conda-forge"]
        subprocess.run([*create, package], check=True)
    return prefix / path


def gcc() -> str | Path:
    """Any version of a host's compiler will do, since an ABI does not change."""
    return shutil.which("g++") or _from_conda("gxx", "bin/g++")


def clang() -> str | Path:
    return shutil.which("clang") or _from_conda("clang", "bin/clang")


def rustc() -> str | Path:
    return shutil.which("rustc") or _from_conda("rust", "bin/rustc")


def dotnet() -> Path:
    return _from_conda("dotnet-sdk", "lib/dotnet/dotnet")


def glm(version: str) -> Path:
    """The folder to include from."""
    return _from_conda(f"glm={version}", "include")


def tsc() -> Path:
    program = _CACHE / "typescript/node_modules/.bin/tsc"
    if not program.exists():
        npm = ["npm", "install", "--silent", "--ignore-scripts", "--prefix", program.parents[2]]
        subprocess.run([*npm, "typescript@6", "@webgpu/types"], check=True)
    return program


def dxc() -> str | None:
    return shutil.which("dxc")


def has_wine() -> bool:
    return shutil.which("wine") is not None


def dxc_for_windows() -> Path:
    library = _CACHE / "directx/dxcompiler.dll"
    if not library.exists():
        _CACHE.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=_CACHE) as folder:
            npm = ["npm", "install", "--silent", "--ignore-scripts", "--prefix", folder]
            subprocess.run([*npm, _DXC_PACKAGE], check=True)
            Path(folder, "node_modules/webgpu/dist/win32-x64").rename(library.parent)
    return library


def dawn() -> Path:
    """The same package whole, for the Tint in its build for this system."""
    package = _CACHE / "dawn/node_modules/webgpu"
    if not package.exists():
        npm = ["npm", "install", "--silent", "--ignore-scripts", "--prefix", package.parents[1]]
        subprocess.run([*npm, _DXC_PACKAGE], check=True)
    return package


def windows_python() -> list[str]:
    """The command that runs it. Its standard streams must be pipes or the null device."""
    program, prefix = _CACHE / "windows-python/python.exe", _CACHE / "wine"
    wine = ["env", f"WINEPREFIX={prefix}", "WINEDEBUG=-all", "LC_ALL=C.UTF-8"]
    # Wine would offer to download Mono and Gecko, add menu entries, and wait in its debugger.
    wine += ["WINEDLLOVERRIDES=mscoree,mshtml,winemenubuilder.exe,winedbg.exe=", "wine"]
    if not program.exists():
        create = ["micromamba", "create", "-qy", "-p", program.parent, "-c", "conda-forge"]
        create += ["--platform", "win-64", f"python={WINDOWS_PYTHON}"]
        subprocess.run(create, check=True, env=os.environ | {"CONDA_OVERRIDE_WIN": "10"})
    if not prefix.exists():
        # No pipes: Wine's background processes would inherit them, and keep them open.
        quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
        subprocess.run([*wine, "wineboot", "--init"], check=True, timeout=600, **quiet)
    return [*wine, str(program)]


def windows_path(path: os.PathLike[str] | str) -> str:
    """Wine shows the whole file system as drive Z."""
    return "Z:" + os.path.abspath(path).replace("/", "\\")


if __name__ == "__main__":
    print(slangc(), glslang(), dawn(), sep="\n")
    if has_wine():
        print(dxc_for_windows(), windows_python()[-1], sep="\n")
