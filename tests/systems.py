"""Marks for the tests that not every system can run. Each tries what it needs, once."""

import ctypes
import os
import shutil
import sys
import tempfile
from pathlib import Path

import pytest


def _can(attempt):
    with tempfile.TemporaryDirectory() as folder:
        try:
            return attempt(Path(folder))
        except (OSError, ValueError):
            return False


def _link(folder):
    (folder / "link").symlink_to(folder)
    return (folder / "link").is_symlink()  # Wine reports success, and makes none


def _ignore_case(folder):
    (folder / "a").touch()
    return (folder / "A").exists()


def _name_freely(folder):
    (folder / "\x1b?\udce9").touch()
    return True


is_wine = sys.platform == "win32" and hasattr(ctypes.windll.ntdll, "wine_get_version")

needs_git = pytest.mark.skipif(not shutil.which("git"), reason="needs git")
needs_links = pytest.mark.skipif(not _can(_link), reason="needs symbolic links")
needs_posix_names = pytest.mark.skipif(
    not _can(_name_freely), reason="needs file names with control characters or invalid UTF-8"
)
needs_any_case = pytest.mark.skipif(not _can(_ignore_case), reason="needs a disk that ignores case")
needs_windows = pytest.mark.skipif(os.name != "nt", reason="needs Windows")
needs_process_pool = pytest.mark.skipif(is_wine, reason="any ProcessPoolExecutor hangs under Wine")
