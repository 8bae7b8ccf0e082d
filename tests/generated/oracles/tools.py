"""The reference compilers. slangc and glslang are installed into a cache when first needed.

`python tests/generated/oracles/tools.py` installs both ahead of time. `BINDLENS_COMPILERS` moves
the cache. dxc has no such package, so it is taken from PATH.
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


def dxc() -> str | None:
    return shutil.which("dxc")


if __name__ == "__main__":
    print(slangc(), glslang(), sep="\n")
