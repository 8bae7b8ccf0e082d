"""Which of a project's files can be read, and which is meant when no build says so."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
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
    return best(paths, lambda path: common_start(parts, path.split(os.sep)))


def best(paths: Iterable[str], score: Callable[[str], int]) -> list[str]:
    scores = {path: score(path) for path in paths}
    most = max(scores.values(), default=0)
    return [path for path, own in scores.items() if own == most]


def common_start(first: Iterable[str], second: Iterable[str]) -> int:
    return sum(takewhile(bool, map(str.__eq__, first, second)))


class Namesakes:
    """Finds an included file without the build's include paths."""

    def __init__(self, paths: Iterable[str]) -> None:
        self._by_name = grouped(
            dict.fromkeys(paths), lambda path: os.path.basename(path).casefold()
        )

    def find(self, name: str, folder: str) -> str | None:
        """That in the folder, or else the nearest whose path ends so, unless another is as near."""
        parts = [part for part in name.casefold().split("/") if part not in ("", ".", "..")]
        named = self._by_name.get(parts[-1], []) if parts else []
        if (beside := os.path.normpath(os.path.join(folder, name))) in named:
            return beside
        ending = os.sep + os.sep.join(parts)
        found = nearest([path for path in named if path.casefold().endswith(ending)], folder)
        return found[0] if len(found) == 1 else None


def grouped(paths: Iterable[str], key: Callable[[str], str]) -> dict[str, list[str]]:
    groups = defaultdict(list)
    for path in paths:
        groups[key(path)].append(path)
    return groups


def folders_above(path: str) -> list[str]:
    """The innermost first."""
    folder = os.path.dirname(path)
    return [folder, *folders_above(folder)] if folder and folder != path else []
