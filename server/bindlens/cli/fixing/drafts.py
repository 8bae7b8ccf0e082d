"""Files as fixes would leave them, before anything is written."""

import codecs
import os
from collections.abc import Hashable, Mapping
from typing import NamedTuple

from bindlens.cli.terminal import Failure, relative
from bindlens.source.store import Disk, Unreadable


class Draft(NamedTuple):
    """One file's bytes on disk, and what they should become."""

    before: bytes
    after: bytes


class DraftDisk(Disk):
    """The disk with other texts in some files, under whichever name they are read."""

    def __init__(self, texts: Mapping[Hashable, str]) -> None:
        self._texts = texts

    def load(self, path: str) -> bytes:
        text = self._texts.get(identity(path))
        return super().load(path) if text is None else encoded(text)


def identity(path: str) -> Hashable:
    """A value that is equal for a file and all links to it, hard or symbolic."""
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return path
    # Some network drives give every file the number 0.
    return (status.st_dev, status.st_ino) if status.st_ino else os.path.realpath(path)


def draft(path: str, before: str, after: str) -> Draft:
    """A text has lost its file's byte order mark, which this puts back."""
    try:
        mark = codecs.BOM_UTF8 if Disk().load(path).startswith(codecs.BOM_UTF8) else b""
    except Unreadable as error:
        raise Failure(f"`{relative(path)}` {error.reason}; nothing was fixed") from None
    return Draft(mark + encoded(before), mark + encoded(after))


def encoded(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")
