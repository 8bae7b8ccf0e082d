"""Replaces a file that bindlens made. Whoever reads it sees all the old bytes, or all the new."""

import os
import shutil
import tempfile
from contextlib import suppress


def replace_file(path: str, content: bytes) -> None:
    """A link stays a link, and the file keeps its mode. Raises `OSError`."""
    path = os.path.realpath(path)
    # In a folder of its own, the new file gets the usual mode and not a temporary file's.
    with tempfile.TemporaryDirectory(prefix=".bindlens-", dir=os.path.dirname(path)) as folder:
        with open(new := os.path.join(folder, "new"), "wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        with suppress(FileNotFoundError):
            shutil.copymode(path, new)
        os.replace(new, path)
