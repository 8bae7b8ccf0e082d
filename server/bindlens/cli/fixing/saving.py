"""Writes fixed files.

A file is overwritten in place. Renaming a new file over it would lose its owner, hard links,
access control list and extended attributes, and Windows refuses that while the file is open.
So that a failed write loses nothing, a backup lies beside the file for as long as it is written.
"""

import os
import tempfile
from collections.abc import Mapping

from bindlens.cli.fixing.drafts import Draft
from bindlens.cli.terminal import Failure, complain, relative


def save(drafts: Mapping[str, Draft]) -> None:
    """Write and name each file. One that cannot be written does not stop the others."""
    failures = []
    for path, draft in drafts.items():
        try:
            _save(path, draft)
        except OSError as error:
            failures.append(f"`{relative(path)}` cannot be written: {error.strerror}")
        except Failure as failure:
            failures.append(str(failure))
        else:
            complain(f"fixed `{relative(path)}`")
    if failures:
        raise Failure("; ".join(failures))


def _save(path: str, draft: Draft) -> None:
    with open(path, "r+b") as file:  # This refuses a read-only file before it is backed up.
        current = file.read()
    if current == draft.after:  # It is a hard link to a file that has just been fixed.
        return
    if current != draft.before:
        raise Failure(f"`{relative(path)}` changed while it was being checked, so it was not fixed")
    backup = _back_up(path, current)
    try:
        _overwrite(path, draft.after)
    except BaseException:
        _restore(path, current, backup)
        raise
    os.remove(backup)


def _back_up(path: str, content: bytes) -> str:
    try:
        descriptor, backup = tempfile.mkstemp(".orig", "bindlens-", os.path.dirname(path))
    except OSError as error:
        raise OSError(error.errno, f"its folder takes no backup ({error.strerror})") from None
    try:
        with open(descriptor, "wb") as file:
            file.write(content)
    except BaseException:
        os.remove(backup)
        raise
    return backup


def _restore(path: str, content: bytes, backup: str) -> None:
    try:
        _overwrite(path, content)
    except OSError as error:
        raise Failure(
            f"`{relative(path)}` cannot be written: {error.strerror}; it may be damaged, "
            f"and its old text is in `{relative(backup)}`"
        ) from None
    os.remove(backup)


def _overwrite(path: str, content: bytes) -> None:
    """The file is cut only after the write, so it keeps its room on a disk that is full."""
    with open(path, "r+b") as file:
        file.write(content)
        file.truncate()
