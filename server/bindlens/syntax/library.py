"""The file name of the compiled parser. The build reads this too, so it imports nothing of ours."""

import os
import sys


def library_name(system: str = sys.platform, processor: str | None = None) -> str:
    suffix = {"win32": "dll", "darwin": "dylib"}.get(system, "so")
    return f"shader-{system}-{processor or _processor()}.{suffix}"


def _processor() -> str:
    """Of this interpreter, which may be emulated."""
    if sys.platform == "win32":
        machine = "arm64" if "ARM64" in sys.version else "x64" if sys.maxsize > 2**32 else "x86"
    else:
        machine = os.uname().machine
    return {"x86_64": "x64", "amd64": "x64", "aarch64": "arm64"}.get(machine, machine)
