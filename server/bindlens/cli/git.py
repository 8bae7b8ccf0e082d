"""A git revision as a stand-in for the disk. The checkout is only read."""

import os
import subprocess
from collections import defaultdict
from collections.abc import Hashable, Mapping

from bindlens.cli.terminal import Failure
from bindlens.source.store import Disk, Store, Unreadable
from bindlens.workspace.inference.names import Sort, sort_of

_ABSENT = "000000"
_SUBMODULE = "160000"
_LINK = "120000"
_ALIKE = 0.5  # the share of its lines that a renamed file keeps, as in git


class Revision:
    """The disk, but with whatever git knows to differ put back.

    So ignored files, submodules and all outside the repository are as they are today.
    """

    def __init__(self, name: str, folder: str) -> None:
        self._disk = Disk()
        self._top = _top_level(folder)
        self._blobs: dict[str, str | None] = {}  # None: it was not there
        self.old_names: dict[str, str] = {}  # of the files that were renamed
        untracked = _git(self._top, "ls-files", "-z", "--others", "--exclude-standard")
        new = list(map(self._path, untracked.split(b"\0")[:-1]))
        self._blobs |= dict.fromkeys(new)
        self._read_differences(_commit(name, self._top))
        self._find_renames([path for path in new if self._blobs[path] is None])
        self._listed: dict[str, dict[str, bool | None]] = defaultdict(dict)
        for path, blob in self._blobs.items():
            self._list(path, blob)

    @property
    def changed(self) -> frozenset[str]:
        return frozenset(self._blobs)

    def stamp(self, path: str) -> Hashable:
        return None

    def load(self, path: str) -> bytes:
        if (real := self._real(path)) not in self._blobs:
            return self._disk.load(path)
        if (blob := self._blobs[real]) is None:
            raise Unreadable(path, "was not found")
        return _git(self._top, "cat-file", "blob", blob)

    def entries(self, folder: str) -> Mapping[str, bool] | None:
        today, then = self._disk.entries(folder), self._listed.get(self._real(folder))
        if then is None:
            return today
        return {name: kind for name, kind in {**(today or {}), **then}.items() if kind is not None}

    def has_changed(self, path: str) -> bool:
        return self._real(path) in self._blobs

    def _read_differences(self, commit: str) -> None:
        listing = _git(self._top, "diff-index", "-z", "--raw", "--no-abbrev", "-M", commit, "--")
        fields = iter(listing.split(b"\0")[:-1])
        for header in fields:
            mode, _, blob, _, status = header.decode().lstrip(":").split()
            path = self._path(next(fields))
            if status.startswith("R"):
                new_path = self._path(next(fields))
                self.old_names[new_path] = path
                self._blobs.setdefault(new_path, None)
            if mode not in (_SUBMODULE, _LINK):
                self._blobs[path] = None if mode == _ABSENT else blob

    def _find_renames(self, untracked: list[str]) -> None:
        """Git sees a rename only once it is staged, and a move must not hide behind one."""
        gone = self._blobs.keys() - self.old_names.values()
        old = [p for p in gone if _is_shader(p) and self._blobs[p] and not os.path.exists(p)]
        new = {path: _lines(self._disk, path) for path in untracked if old and _is_shader(path)}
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

    def _list(self, path: str, blob: str | None) -> None:
        folder, name = os.path.split(path)
        self._listed[folder][name] = None if blob is None else False
        while blob and not os.path.isdir(folder):
            folder, name = os.path.split(folder)
            self._listed[folder][name] = True

    def _path(self, listed: bytes) -> str:
        return os.path.normpath(os.path.join(self._top, os.fsdecode(listed)))

    def _real(self, path: str) -> str:
        """Git knows a file by its real path, and a shader may reach it through a link."""
        return path if path in self._blobs else os.path.realpath(path)


def _is_shader(path: str) -> bool:
    return sort_of(path) is Sort.SHADER


def _same_name(path: str, other: str) -> bool:
    return os.path.basename(path) == os.path.basename(other)


def _lines(store: Store, path: str) -> set[bytes]:
    try:
        return set(store.load(path).splitlines())
    except Unreadable:
        return set()


def _top_level(folder: str) -> str:
    try:
        top = _git(folder, "rev-parse", "--show-toplevel")
    except _Refused as error:
        raise Failure(f"`diff` needs a git repository; git says: {error}") from None
    return os.path.realpath(os.fsdecode(top.rstrip(b"\r\n")))


def _commit(name: str, top: str) -> str:
    try:
        found = _git(top, "rev-parse", "--verify", "--end-of-options", f"{name}^{{commit}}")
    except _Refused:
        raise Failure(f"`{name}` is not a revision of this repository") from None
    return found.decode().strip()


class _Refused(Failure):
    """With git's own message."""


def _git(folder: str, *arguments: str) -> bytes:
    try:
        done = subprocess.run(["git", *arguments], cwd=folder, capture_output=True, check=False)
    except OSError as error:
        raise Failure(f"`diff` needs git, which cannot be run: {error.strerror}") from None
    if done.returncode:
        raise _Refused(done.stderr.decode(errors="replace").partition("\n")[0])
    return done.stdout
