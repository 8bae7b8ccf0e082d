"""Lists of file patterns, written as in `.gitignore`."""

import os
import re
from collections.abc import Collection, Sequence

from bindlens.workspace.tree import Tree

_LITERAL_FOLDERS = re.compile(r"(?:[^*?[\\/]*/)*(?=.)")


class Patterns:
    """Raises ValueError for a malformed pattern."""

    def __init__(self, lines: Sequence[str], folder: str) -> None:
        self._prefix = os.path.normcase(os.path.join(folder, ""))
        self._spec = None
        if lines:
            from pathspec import GitIgnoreSpec

            self._spec = GitIgnoreSpec.from_lines(lines)

    def matches(self, path: str, *, is_folder: bool = False) -> bool | None:
        """The last pattern that fits decides: False if it starts with `!`. None if none fits."""
        if self._spec is None or not os.path.normcase(path).startswith(self._prefix):
            return None
        relative = path[len(self._prefix) :]
        return self._spec.check_file(f"{relative}/" if is_folder else relative).include


def is_well_formed(pattern: str) -> bool:
    try:
        Patterns([pattern], "")
    except ValueError:
        return False
    return True


class Examples:
    """Finds a file that a pattern matches. It searches again only if the answer may be another."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._found: dict[tuple[str, str], tuple[Patterns, str | None]] = {}

    def outdate(self, changed: Collection[str]) -> None:
        folders = any(self._is_folder(path) for path in changed) if self._found else False
        for key, (patterns, example) in list(self._found.items()):
            if example is None and (folders or any(map(patterns.matches, changed))):
                del self._found[key]

    def of(self, pattern: str, folder: str) -> str | None:
        known = self._found.get((pattern, folder))
        if known is None or (known[1] and self._is_folder(known[1]) is None):
            patterns, literal = Patterns([pattern], folder), _LITERAL_FOLDERS.match(pattern)
            top = os.path.join(folder, literal[0].lstrip("/") if literal else "")
            files = self._tree.walk(os.path.normpath(top))
            known = patterns, next(filter(patterns.matches, files), None)
            self._found[pattern, folder] = known
        return known[1]

    def _is_folder(self, path: str) -> bool | None:
        """None if there is no such path."""
        return self._tree.listing(os.path.dirname(path)).get(os.path.basename(path))
