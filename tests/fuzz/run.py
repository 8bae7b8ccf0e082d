"""Fuzz one target of targets.py. Those of the grammars run under AddressSanitizer.

Usage: python tests/fuzz/run.py TARGET SECONDS FOLDER
Needs Linux, `pip install atheris`, and clang (or $CC). The corpus and any crash go to FOLDER.
"""

import importlib
import os
import pkgutil
import subprocess
import sys
from pathlib import Path

import atheris

GRAMMAR = Path(__file__).parents[2] / "grammar"
SANITIZED = ("parser", "wgsl")  # The others give our C code nothing new to read.
LATE_LAYERS = ("source", "compilers", "hosts", "checks", "workspace")
SANITIZER = os.path.join(atheris.path(), "asan_with_fuzzer.so")


def main(target, seconds, folder):
    corpus, library = Path(folder, target), Path(folder, f"{target}.so").resolve()
    corpus.mkdir(parents=True, exist_ok=True)
    if target in SANITIZED and os.environ.get("LD_PRELOAD") != SANITIZER:
        flags = ["-shared", "-fPIC", "-O1", "-g", "-fsanitize=address,fuzzer-no-link"]
        sources = sorted(GRAMMAR.glob("**/src/*.c"))
        subprocess.run([os.environ.get("CC", "clang"), *flags, *sources, "-o", library], check=True)
        sanitized = {"LD_PRELOAD": SANITIZER, "ASAN_OPTIONS": "detect_leaks=0"}
        os.execve(sys.executable, [sys.executable, *sys.argv], os.environ | sanitized)

    with atheris.instrument_imports(include=["bindlens"]):
        import targets

        import bindlens
        from bindlens.syntax import trees

        # Much is imported only when it is needed, which would be too late to instrument it.
        for module in pkgutil.walk_packages(bindlens.__path__, "bindlens."):
            if module.name.split(".")[1] in LATE_LAYERS:
                importlib.import_module(module.name)

    if target in SANITIZED:
        trees.library_name = lambda: str(library)
    for number, seed in enumerate(targets.seeds(target)):
        (corpus / f"seed-{number}").write_text(seed, "utf-8")
    options = [f"-max_total_time={seconds}", "-max_len=1024", "-timeout=60", "-rss_limit_mb=4096"]
    atheris.Setup(
        [sys.argv[0], str(corpus), f"-artifact_prefix={corpus}-", *options],
        lambda data: targets.TARGETS[target](data.decode("utf-8", "surrogateescape")),
    )
    atheris.Fuzz()


if __name__ == "__main__":
    main(*sys.argv[1:]) if len(sys.argv) == 4 else sys.exit(__doc__)
