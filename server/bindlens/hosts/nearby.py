"""Choosing among a project's files when no build says which one is meant."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import takewhile

from bindlens.source.files import Files, Unreadable
from bindlens.source.text import Text


def readable(files: Files, paths: Iterable[str]) -> Iterator[Text]:
    for path in paths:
        with suppress(Unreadable):
            yield files.read(path)


def nearest(paths: Iterable[str], origin: str) -> list[str]:
    """Those that share the most folders with `origin`."""
    parts = origin.split(os.sep)
    shared = {
        path: sum(takewhile(bool, map(str.__eq__, parts, path.split(os.sep)))) for path in paths
    }
    most = max(shared.values(), default=0)
    return [path for path, count in shared.items() if count == most]


def folders_above(path: str) -> list[str]:
    """The innermost first."""
    folder = os.path.dirname(path)
    return [folder, *folders_above(folder)] if folder and folder != path else []
