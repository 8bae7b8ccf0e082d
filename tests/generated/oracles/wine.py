"""Asks one of Microsoft's compiler libraries, through a script that runs under Wine."""

import atexit
import json
import select
import subprocess
from functools import cache
from pathlib import Path

from . import tools

PATIENCE = 180  # seconds; only a compiler that hangs takes them


def compile_(script: str, library: Path, arguments: list[str], directory: Path) -> list:
    """Whether the compiler accepts the program, its messages, and its listing."""
    process = _process(script, library)
    print(json.dumps([tools.windows_path(directory), arguments]), file=process.stdin, flush=True)
    is_ready = select.select([process.stdout], [], [], PATIENCE)[0]
    if not (line := is_ready and process.stdout.readline()):
        process.kill()
        _process.cache_clear()
        raise RuntimeError(f"{library.name} gave no answer under Wine to {arguments}")
    return json.loads(line)


@cache
def _process(script: str, library: Path) -> subprocess.Popen[str]:
    """One serves all tests, since Wine takes far longer to start than a shader does to compile."""
    paths = Path(__file__).with_name(script), library
    command = [*tools.windows_python(), "-I", *map(tools.windows_path, paths)]
    pipe = subprocess.PIPE
    process = subprocess.Popen(
        command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, text=True
    )
    atexit.register(process.kill)
    return process
