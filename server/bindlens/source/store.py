"""Where the bytes of files are kept: the disk, or something that stands in for it."""

import os
import stat
import time
from collections.abc import Hashable, Mapping
from contextlib import suppress
from typing import Protocol

from bindlens import limits

_COARSEST_FILE_CLOCK_NS = 2 * 10**9  # FAT's


class Unreadable(Exception):
    """A path that gives no shader text."""

    def __init__(
        self, path: str, reason: str, *, too_large: bool = False, absent: bool = False
    ) -> None:
        super().__init__(path, reason)
        self.path = path
        self.reason = reason  # completes "the file ...", as in "is a folder"
        self.too_large = too_large
        self.absent = absent

    def __str__(self) -> str:
        return f"{self.path} {self.reason}"


class Store(Protocol):
    def stamp(self, path: str) -> Hashable:
        """A value that stays equal only while the file or folder is unchanged."""

    def load(self, path: str) -> bytes:
        """A file's bytes, of which those past `limits.FILE_BYTES + 1` may be left out.

        Raises `Unreadable`.
        """

    def entries(self, folder: str) -> Mapping[str, bool] | None:
        """The names in a folder, and whether each is a folder. None if there is no such folder."""


class Disk:
    def stamp(self, path: str) -> Hashable:
        try:
            status = os.stat(path)
        except (OSError, ValueError):
            return None
        if abs(time.time_ns() - status.st_mtime_ns) < _COARSEST_FILE_CLOCK_NS:
            return object()  # it could change again without its time changing
        return status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino

    def load(self, path: str) -> bytes:
        try:
            status = os.stat(path)
            if stat.S_ISDIR(status.st_mode):
                raise Unreadable(path, "is a folder")
            if not stat.S_ISREG(status.st_mode):  # opening a pipe would wait for ever
                raise Unreadable(path, "is a pipe or a device")
            with open(path, "rb") as file:
                return file.read(min(status.st_size, limits.FILE_BYTES) + 1)
        except (FileNotFoundError, NotADirectoryError, ValueError):
            raise Unreadable(path, "was not found", absent=True) from None
        except OSError as error:
            raise Unreadable(path, f"cannot be read ({error.strerror})") from None

    def entries(self, folder: str) -> Mapping[str, bool] | None:
        try:
            with os.scandir(folder) as entries:
                return {entry.name: _is_folder(entry) for entry in entries}
        except (OSError, ValueError):
            return None


def as_stored(path: str) -> str:
    """An absolute path in the letter case that the disk has, so that one file has one path.

    Windows and macOS accept any case, and editors and build tools do not agree on one. Links are
    not followed, and the part that does not exist is left as it is.
    """
    parent, name = os.path.split(path)
    if not name:
        return path.upper() if path[1:2] == ":" else path
    parent = as_stored(parent)
    # Listing every folder above would be slow, so it is done only where case can be ignored.
    if os.path.lexists(path) and os.path.lexists(os.path.join(parent, name.swapcase())):
        with suppress(OSError):
            alike = [other for other in os.listdir(parent) if other.lower() == name.lower()]
            name = alike[0] if len(alike) == 1 else name
    return os.path.join(parent, name)


def _is_folder(entry: os.DirEntry[str]) -> bool:
    try:
        return entry.is_dir()
    except OSError:  # a loop of symbolic links
        return False
