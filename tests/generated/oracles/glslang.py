"""glslang's layout, read from the SPIR-V that it writes."""

import re
import subprocess
import tempfile
from pathlib import Path

from . import spirv, tools
from .answer import Answer

RULES = {
    r"require layout\(binding=X\)": "missing-binding",
    r"requires location for user input/output": "missing-location",
    r"non-opaque uniform variables need a layout": "missing-location",
    r"atomic counters sharing the same offset": "binding-overlap",
    r"overlapping use of location": "location-overlap",
    r"Only one push_constant block": "multiple-push-constants",
    r"specialization-constant id already used": "binding-overlap",
    r"cannot lie in previous members": "member-overlap",
}


def ask(arguments: list[str], directory: Path) -> Answer:
    with tempfile.NamedTemporaryFile() as module:
        run = subprocess.run(
            [tools.glslang(), *arguments, "-o", module.name],
            cwd=directory,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=60,
        )
        code = Path(module.name).read_bytes()
    messages = run.stdout + run.stderr
    rules = sorted({rule for pattern, rule in RULES.items() if re.search(pattern, messages)})
    answer = Answer(run.returncode == 0 and bool(code), rules=rules, messages=messages)
    if answer.accepted:
        spirv.fill(answer, code, opengl="-G" in arguments)
    return answer
