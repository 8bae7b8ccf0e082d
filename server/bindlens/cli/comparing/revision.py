"""A git revision as a stand-in for the disk."""

import os
from collections import defaultdict
from collections.abc import Hashable, Mapping
from contextlib import suppress
from typing import NamedTuple

from bindlens.cli.comparing import git
from bindlens.source.store import Disk, Store, Unreadable
from bindlens.workspace.inference.names import FileKind, kind_of
from bindlens.workspace.tree import ancestors

_ALIKE = 0.5  # A renamed file keeps at least this share of its lines, as in git.


class _Blob(NamedTuple):
    repository: git.Repository
    object_id: str
    is_link: bool


class Revision:
    """The disk, with every file, link and submodule that git knows to differ put back.

    So ignored files, and all outside the repository, are as they are today.
    """

    def __init__(self, name: str, folder: str) -> None:
        self._disk = Disk()
        self.old_names: dict[str, str] = {}  # of the files that were renamed
        # What each changed path held. None stands for nothing, or for a folder in `_folders`.
        self._blobs: dict[str, _Blob | None] = {}
        self._unfetched: set[str] = set()  # submodules whose commit of that time is not here
        self._untracked: list[str] = []
        self._resolved: dict[str, str] = {}
        repository = git.Repository.around(folder)
        self._put_back(repository, repository.tree(name))
        held = (path for path, blob in self._blobs.items() if blob)
        self._folders = {folder for path in held for folder in ancestors(path)}
        self._changed_in: dict[str, list[str]] = defaultdict(list)
        for path in {*self._blobs, *self._folders}:
            if name := os.path.basename(path):
                self._changed_in[os.path.dirname(path)].append(name)
        self._find_renames()

    @property
    def changed(self) -> frozenset[str]:
        return frozenset((*self._blobs, *self._unfetched))

    def has_changed(self, path: str) -> bool:
        """Whether the file may have changed, or a link on the way to it has."""
        real = self._resolve(path)
        if real != os.path.realpath(path) or real in self._blobs:
            return True
        return self._is_absent(real) or self._is_unfetched(real)

    def stamp(self, path: str) -> Hashable:
        return None

    def load(self, path: str) -> bytes:
        real = self._resolve(path)
        if blob := self._blobs.get(real):
            try:
                return blob.repository.blob(blob.object_id)
            except git.Refused as error:
                raise Unreadable(path, f"cannot be read (git says: {error})") from None
        if real in self._folders:
            raise Unreadable(path, "is a folder")
        if self._is_absent(real):
            raise Unreadable(path, "was not found", absent=True)
        data = self._disk.load(real)
        if self._is_unfetched(real):
            raise Unreadable(path, "is in a submodule whose old commit has not been fetched")
        return data

    def entries(self, folder: str) -> Mapping[str, bool] | None:
        real = self._resolve(folder)
        today = None if real in self._blobs or self._is_absent(real) else self._disk.entries(real)
        if today is None and real not in self._folders:
            return None
        entries = dict(today or {})
        for name in self._changed_in.get(real, ()):
            path = os.path.join(real, name)
            if self._is_absent(path):
                entries.pop(name, None)
            else:
                entries[name] = self._is_folder(self._resolve(path))
        return entries

    def _put_back(self, repository: git.Repository, tree: str) -> None:
        differences = list(repository.differences(tree))
        untracked = repository.untracked()
        self._untracked += untracked
        self._blobs |= dict.fromkeys(untracked)
        for path, mode, object_id, renamed_to in differences:
            if renamed_to:
                self.old_names[renamed_to] = path
                self._blobs.setdefault(renamed_to, None)
            if mode == git.SUBMODULE:
                self._put_back_submodule(path, object_id)
            elif mode == git.ABSENT:
                self._blobs[path] = None
            else:
                self._blobs[path] = _Blob(repository, object_id, mode == git.LINK)

    def _put_back_submodule(self, path: str, commit: str) -> None:
        if os.path.lexists(os.path.join(path, ".git")):
            with suppress(git.Refused):
                self._put_back(git.Repository(path, is_submodule=True), commit)
                return
        self._unfetched.add(path)

    def _find_renames(self) -> None:
        """Git sees a rename only once it is staged, and a move must not hide behind one."""
        gone = self._blobs.keys() - self.old_names.values()
        old = [p for p in gone if _is_shader(p) and self._blobs[p] and not os.path.exists(p)]
        added = (p for p in self._untracked if old and _is_shader(p) and not self._blobs[p])
        new = {path: _lines(self._disk, path) for path in added}
        for path in sorted(old) if new else ():
            lines = _lines(self, path)
            likeness = {
                other: (len(lines & own) / max(len(lines), len(own), 1), _same_name(path, other))
                for other, own in new.items()
                if other not in self.old_names
            }
            best = max(likeness, key=likeness.__getitem__, default=None)
            if best and likeness[best][0] >= _ALIKE:
                self.old_names[best] = path

    def _resolve(self, path: str) -> str:
        """Like `os.path.realpath`, but it follows links as they were at the revision."""
        if path not in self._resolved:
            self._resolved[path] = path  # This ends a loop of links.
            self._resolved[path] = self._follow(path)
        return self._resolved[path]

    def _follow(self, path: str) -> str:
        parent, name = os.path.split(path)
        if parent == path:
            return os.path.realpath(path)
        folder = self._resolve(parent)
        here = os.path.normpath(os.path.join(folder, name))
        if (blob := self._blobs.get(here)) and blob.is_link:
            target = os.fsdecode(blob.repository.blob(blob.object_id))
        elif here in self._blobs or here in self._folders or self._is_absent(here):
            return here
        elif os.path.islink(here):
            target = os.readlink(here)
        else:
            return os.path.realpath(here)  # On Windows this settles letter case and junctions.
        return self._resolve(os.path.join(folder, target))

    def _is_absent(self, real: str) -> bool:
        """Below a changed path there was nothing but what git has listed."""
        if real in self._folders or self._blobs.get(real):
            return False
        return any(path in self._blobs for path in (real, *ancestors(real)))

    def _is_folder(self, real: str) -> bool:
        return real in self._folders or (real not in self._blobs and os.path.isdir(real))

    def _is_unfetched(self, real: str) -> bool:
        return not self._unfetched.isdisjoint(ancestors(real))


def _is_shader(path: str) -> bool:
    return kind_of(path) in (FileKind.SHADER, FileKind.AMBIGUOUS)


def _same_name(path: str, other: str) -> bool:
    return os.path.basename(path) == os.path.basename(other)


def _lines(store: Store, path: str) -> set[bytes]:
    try:
        return set(store.load(path).splitlines())
    except Unreadable:
        return set()
