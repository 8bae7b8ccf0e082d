"""Access to files while one build file is read, which notes what the result rests on."""

import io
import os
from collections.abc import Hashable

from bindlens import limits
from bindlens.source.files import Files, Unreadable
from bindlens.source.store import Store
from bindlens.source.text import Text
from bindlens.workspace.tree import Tree


class Reading:
    """It reads from the store, since `Files` would keep every C++ file's text in memory."""

    def __init__(self, store: Store, files: Files, tree: Tree) -> None:
        self._store = store
        self._files = files
        self._tree = tree
        self.stamps: dict[str, Hashable] = {}  # of each file that was read or looked for

    def data(self, path: str) -> bytes:
        """Raises Unreadable."""
        self.stamps[path] = self._store.stamp(path)
        data = self._store.load(path)
        if len(data) > limits.FILE_BYTES:
            raise Unreadable(path, "is too large", too_large=True)
        return data

    def text(self, path: str) -> Text:
        """Raises Unreadable."""
        return decoded(self.data(path), path)

    def find(self, path: str) -> str | None:
        """The path as it is stored, which may be in another letter case."""
        found = self._files.find(path, ())
        self.stamps.setdefault(found or path, self._store.stamp(found or path))
        return found

    def above(self, folder: str, endings: tuple[str, ...]) -> str | None:
        """The nearest file at or above a folder whose name ends in one of these ways."""
        lowered = tuple(ending.lower() for ending in endings)
        for each in self._tree.folders_above(os.path.join(folder, "*")):
            found = (name for name, is_folder in self._tree.listing(each).items() if not is_folder)
            if name := min((one for one in found if one.lower().endswith(lowered)), default=None):
                return os.path.join(each, name)
        return None

    def is_current(self) -> bool:
        return all(self._store.stamp(path) == stamp for path, stamp in self.stamps.items())


def decoded(data: bytes, path: str) -> Text:
    """Every line then ends in a line feed, so that no reader needs to know of other endings."""
    return Text(path, io.TextIOWrapper(io.BytesIO(data), "utf-8-sig", "surrogateescape").read())
