"""Which of a project's files can be read, and which is meant when no build says so."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import accumulate, takewhile

from bindlens import limits
from bindlens.caches import cached_on_owner
from bindlens.source.files import Files, Unreadable
from bindlens.source.text import Text


@cached_on_owner
def refusal(text: Text) -> str:
    """Why a file is past the limits, in words that complete "The file ...". Empty if it is not."""
    if len(text.content) > limits.HOST_CHARACTERS:
        return "is too long to be read as host code"
    steps = (1 if brace == "{" else -1 for brace in re.findall(r"[{}]", text.content))
    is_deep = max(accumulate(steps), default=0) > 4 * limits.NESTING
    return "has braces that nest too deeply" if is_deep else ""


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
