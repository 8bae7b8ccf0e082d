"""The only reader of shader files. It remembers what it saw until `refresh` looks again."""

import os
from collections.abc import Hashable, Iterable, Mapping
from functools import cached_property
from typing import NamedTuple

from bindlens import limits
from bindlens.caches import Caches
from bindlens.pace import Pace
from bindlens.source.store import Disk, Store, Unreadable, as_stored
from bindlens.source.text import Text

__all__ = ["Files", "Store", "Unreadable"]

_MAX_SEARCHES = 50_000
_MAX_NAME = 1024  # characters; no file system has longer relative paths in practice


class _Loaded(NamedTuple):
    stamp: Hashable
    result: Text | Unreadable


class _Skimmed(NamedTuple):
    stamp: Hashable
    fingerprint: Hashable

    @classmethod
    def of(cls, loaded: _Loaded) -> "_Skimmed":
        stamp, result = loaded
        return cls(stamp, hash(result.content) if isinstance(result, Text) else result.reason)


_SEVERAL_VERSIONS = _Skimmed(
    object(), object()
)  # Whatever the file holds, some reader saw another.


class _Folder:
    def __init__(self, path: str, stamp: Hashable, entries: Mapping[str, bool] | None) -> None:
        self._path = path
        self.stamp = stamp
        self.exists = entries is not None
        self.entries = entries or {}

    @cached_property
    def stored_path(self) -> str:
        return as_stored(self._path)

    @cached_property
    def _folded(self) -> dict[str, str]:
        return {name.casefold(): name for name in sorted(self.entries)}

    def spelling(self, name: str) -> str | None:
        return name if name in self.entries else self._folded.get(name.casefold())


class Files:
    """Paths are absolute and normalised. A document that is not a file has its URI as its path."""

    def __init__(self, store: Store | None = None) -> None:
        self.caches = Caches()
        self.pace = Pace()
        self._store = store or Disk()
        self._overlays: dict[str, Text | Unreadable] = {}
        self._loaded: dict[str, _Loaded] = {}
        self._skimmed: dict[str, _Skimmed] = {}
        self._folders: dict[str, _Folder] = {}
        self._searches: dict[tuple[str, tuple[str, ...]], str | None] = {}
        self._changes: dict[str, int] = {}  # the version that last changed each path, oldest first
        self.version = 0  # grows whenever `read` or `find` may give another answer
        self.search_version = 0  # grows whenever `find` may
        # Whoever uses a file adds its path, also when a cache spares them reading it again. The
        # workspace swaps in a set for each open file, to learn what that file depends on.
        self.consulted: set[str] = set()

    def read(self, path: str) -> Text:
        """The same object comes back while the content is unchanged. Raises `Unreadable`."""
        self.consulted.add(path)
        result = self._overlays.get(path) or self._saved(path)
        if isinstance(result, Unreadable):
            raise result.with_traceback(None)
        return result

    def skim(self, path: str) -> Text:
        """Like `read`, for a search of many files: it keeps no text, but notices changes."""
        if path in self._overlays or path in self._loaded:
            return self.read(path)
        self.consulted.add(path)
        loaded = self._load(path, None)
        seen = _Skimmed.of(loaded)
        if self._skimmed.setdefault(path, seen).fingerprint != seen.fingerprint:
            self._skimmed[path] = _SEVERAL_VERSIONS
        if isinstance(loaded.result, Unreadable):
            raise loaded.result
        return loaded.result

    def find(self, name: str, folders: Iterable[str]) -> str | None:
        """The path of `name` in the first folder that has it, spelled as it is stored.

        If none has it, a match in another letter case will do. The last resort is a folder of that
        name, so that `read` can say what is wrong.
        """
        key = (name, tuple(folders))
        if key not in self._searches:
            if len(self._searches) >= _MAX_SEARCHES:
                self._searches.clear()
                self._outdate_searches()
            self._searches[key] = self._search(*key)
        return self._searches[key]

    def overlay(self, path: str, content: str | None) -> None:
        """Let unsaved text stand in for a file, or with None go back to what is stored."""
        before = self._overlays.get(path)
        if content is None:
            if before is None:
                return
            del self._overlays[path]
            self._loaded[path] = self._load(path, before)
        else:
            self._keep_if_skimmed(path)
            known = before or (self._loaded[path].result if path in self._loaded else None)
            after = _checked(path, content.removeprefix("\ufeff"), len(content))
            self._overlays[path] = known if known and _same(known, after) else after
            if before is None:
                before = known
                self._search_again(path)
        if (self._overlays.get(path) or self._saved(path)) is not before:
            self.note_change(path)
        if content is None:
            folder = os.path.dirname(path)  # the file may have been saved, and others may have come
            has_changed = folder in self._folders and self._list_again(folder)
            self._search_again("" if has_changed else path)

    def is_overlaid(self, path: str) -> bool:
        return path in self._overlays

    def refresh(self) -> set[str]:
        """Check every file that was read or searched for, and give the paths that changed."""
        version = self.version
        for path, loaded in self._loaded.items():
            if path not in self._overlays and self._store.stamp(path) != loaded.stamp:
                self._loaded[path] = self._load(path, loaded.result)
                if self._loaded[path].result is not loaded.result:
                    self.note_change(path)
        for path, before in self._skimmed.items():
            if self._store.stamp(path) != before.stamp:
                after = self._skimmed[path] = _Skimmed.of(self._load(path, None))
                if after.fingerprint != before.fingerprint:
                    self.note_change(path)
        if any([self._list_again(path) for path in self._folders]):  # noqa: C419 (list them all)
            self._search_again()
        return self.changed_since(version)

    def changed_since(self, version: int) -> set[str]:
        """The paths that changed, came or went after `self.version` had this value."""
        changed = set()
        for path, changed_in in reversed(self._changes.items()):
            if changed_in <= version:
                break
            changed.add(path)
        return changed

    def note_change(self, path: str) -> None:
        """Whatever was made from this file is now out of date."""
        self.version += 1
        self._changes.pop(path, None)
        self._changes[path] = self.version

    def _keep_if_skimmed(self, path: str) -> None:
        """From now on, its text is kept. That may be newer than the one that was skimmed."""
        if skimmed := self._skimmed.pop(path, None):
            self._saved(path)
            if _Skimmed.of(self._loaded[path]).fingerprint != skimmed.fingerprint:
                self.note_change(path)

    def _saved(self, path: str) -> Text | Unreadable:
        if path not in self._loaded:
            self._loaded[path] = self._load(path, None)
        return self._loaded[path].result

    def _load(self, path: str, known: Text | Unreadable | None) -> _Loaded:
        stamp = self._store.stamp(path)
        try:
            data = self._store.load(path)
            result = _checked(path, data.decode("utf-8-sig", "surrogateescape"), len(data))
        except Unreadable as error:
            result = error
        return _Loaded(stamp, known if known and _same(known, result) else result)

    def _folder(self, path: str) -> _Folder:
        if path not in self._folders:
            self._folders[path] = _Folder(path, self._store.stamp(path), self._store.entries(path))
        return self._folders[path]

    def _list_again(self, path: str) -> bool:
        """Whether the folder's entries changed."""
        before, stamp = self._folders[path], self._store.stamp(path)
        if stamp == before.stamp:
            return False
        self._folders[path] = _Folder(path, stamp, self._store.entries(path))
        return self._folders[path].entries != before.entries

    def _search(self, name: str, folders: tuple[str, ...]) -> str | None:
        if len(name) > _MAX_NAME:
            return None
        name = name.replace("\\", "/")
        other_case = as_folder = None
        for folder in ("",) if os.path.isabs(name) else folders:
            folder = self._folder(folder).stored_path if os.path.isabs(folder) else folder
            wanted = os.path.normpath(os.path.join(folder, name))
            if wanted in self._overlays:
                return wanted
            path = self._spelling(wanted, folder) if os.path.isabs(wanted) else None
            if path is None:
                continue
            parent, entry = os.path.split(path)
            if self._folder(parent).entries.get(entry, True):
                as_folder = as_folder or path
            elif path == wanted or os.path.lexists(wanted):  # the disk may ignore case
                return path
            else:
                other_case = other_case or path
        return other_case or as_folder

    def _spelling(self, path: str, trusted: str) -> str | None:
        """`path` in the letter case that is stored, so that each file has one path everywhere.

        `trusted` is spelled so already, which spares listing and watching the folders above it.
        """
        parent, name = os.path.split(path)
        if not name:
            return as_stored(path)
        if (trusted + os.sep).startswith(path + os.sep) and self._folder(path).exists:
            return path
        folder = self._spelling(parent, trusted)
        entry = folder and self._folder(folder).spelling(name)
        return os.path.join(folder, entry) if folder and entry else None

    def _search_again(self, near: str = "") -> None:
        """Repeat every search, or those that could find the path `near`."""
        ending = os.path.basename(near).casefold()
        for key, before in self._searches.items():
            if key[0].casefold().endswith(ending) and (after := self._search(*key)) != before:
                self._searches[key] = after
                self._outdate_searches()
                for path in filter(None, (before, after)):
                    self.note_change(path)

    def _outdate_searches(self) -> None:
        self.version += 1
        self.search_version += 1


def _checked(path: str, content: str, size: int) -> Text | Unreadable:
    if size > limits.FILE_BYTES:
        return Unreadable(path, f"is larger than {limits.FILE_BYTES >> 20} MB", too_large=True)
    if "\0" in content:
        return Unreadable(path, "is UTF-16 or binary data")
    return Text(path, content)


def _same(one: Text | Unreadable, other: Text | Unreadable) -> bool:
    if isinstance(one, Text):
        return isinstance(other, Text) and one.content == other.content
    return isinstance(other, Unreadable) and one.reason == other.reason
