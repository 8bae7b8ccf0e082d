"""Lists of file patterns, written as in `.gitignore`."""

import os
from collections.abc import Sequence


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
        return self._spec.check_file(path[len(self._prefix) :] + "/" * is_folder).include
