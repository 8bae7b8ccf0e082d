"""Run tests on Windows Python under Wine, against the wheel that Windows users install.

Usage: python tests/windows.py [PYTEST_ARGUMENT...]. Needs Wine, micromamba, and
`pip install build ziglang`; `.ci/windows` sees to those.
"""

import os
import subprocess
import sys
import tempfile
import threading
from pathlib import Path

from generated.oracles import tools

ROOT = Path(__file__).resolve().parents[1]
PATIENCE = 1800  # seconds; only a test that hangs takes them
ALSO_NEEDED = (
    "colorama",  # pytest needs it only on Windows, and pip reads such conditions for this system
    "rpds-py==0.18.0",  # for jsonschema; later builds need a DLL that Wine 8 lacks
)


def install(user_base):
    """Put bindlens and the test tools where a Windows Python with this user folder finds them."""
    subprocess.run([sys.executable, ROOT / "grammar/build_wheel.py", user_base], check=True)
    (wheel,) = user_base.glob("*.whl")
    packages = user_base / f"Python{tools.WINDOWS_PYTHON.replace('.', '')}/site-packages"
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-compile", "--target", packages]
    pip += ["--platform", "win_amd64", "--python-version", tools.WINDOWS_PYTHON]
    subprocess.run([*pip, "--only-binary", ":all:", f"{wheel}[test]", *ALSO_NEEDED], check=True)
    # A process pool hangs under Wine. With one core, bindlens starts none however slow a run is.
    (packages / "usercustomize.py").write_text("import os\nos.cpu_count = lambda: 1\n")


def run_pytest(user_base, arguments):
    """Gives the exit status."""
    # The Python of this system may have settings that mean nothing on the other.
    environment = {key: value for key, value in os.environ.items() if not key.startswith("PYTHON")}
    environment["PYTHONUSERBASE"] = tools.windows_path(user_base)
    environment["PYTHONPYCACHEPREFIX"] = tools.windows_path(user_base / "bytecode")
    command = [*tools.windows_python(), "-m", "pytest", "-p", "no:cacheprovider", *arguments]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    process = subprocess.Popen(command, cwd=ROOT, env=environment, bufsize=0, **pipes)
    # Wine's background processes keep the pipe open, so its end is not waited for.
    echo = threading.Thread(target=show, args=(process.stdout,), daemon=True)
    echo.start()
    try:
        return process.wait(PATIENCE)
    finally:
        process.kill()
        echo.join(5)


def show(pipe):
    while data := pipe.read(4096):
        os.write(sys.stdout.fileno(), data)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        install(Path(scratch))
        sys.exit(run_pytest(Path(scratch), sys.argv[1:]))
