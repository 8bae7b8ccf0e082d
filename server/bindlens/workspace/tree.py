"""The folders of a workspace. Each is listed when first needed, and again only if it changes."""

import os
from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterator, Mapping
from typing import TypeVar, cast

from bindlens.source.store import Store
from bindlens.workspace.model import Monitor

_T = TypeVar("_T")
_ROOT_MARKS = (".git", ".hg", ".p4config", "bindlens.toml", "CMakePresets.json")
_LISTING = "Listing files"


class Tree:
    def __init__(self, store: Store, monitor: Monitor) -> None:
        self.roots: tuple[str, ...] = ()
        self.version = 0  # grows whenever a file is seen to come or go
        self._store = store
        self._monitor = monitor
        self._listings: dict[str, tuple[Hashable, Mapping[str, bool] | None]] = {}
        self._summaries: dict[tuple[str, Hashable], tuple[Mapping[str, bool], object]] = {}
        self._indexes: dict[str, dict[str, list[str]]] = {}

    def root_of(self, path: str) -> str:
        """The outermost root that holds a file, else its project's folder, else its own."""
        folder = os.path.dirname(path)
        holders = [root for root in self.roots if is_within(folder, root)]
        return min(holders, key=len) if holders else project_root(folder)

    def folders_above(self, path: str) -> list[str]:
        """The folders that hold a file, from its own up to its root."""
        root = self.root_of(path)
        return [folder for folder in ancestors(path) if is_within(folder, root)]

    def listing(self, folder: str) -> Mapping[str, bool]:
        """The names in a folder, and whether each is a folder."""
        if folder not in self._listings:
            self._listings[folder] = self._store.stamp(folder), self._store.entries(folder)
        return self._listings[folder][1] or {}

    def summary(self, folder: str, summarise: Callable[[Mapping[str, bool]], _T]) -> _T:
        """A function of a folder's listing, worked out once rather than for each of its files."""
        listing, known = self.listing(folder), self._summaries.get((folder, summarise))
        if known is None or known[0] is not listing:
            known = self._summaries[folder, summarise] = listing, summarise(listing)
        return cast(_T, known[1])

    def unlisted(self) -> list[str]:
        """The folders that were asked for and could not be listed."""
        return [folder for folder, (_, entries) in self._listings.items() if entries is None]

    def walk(self, top: str, enter: Callable[[str], bool] = bool) -> Iterator[str]:
        """The files below a folder, shallowest first, outside hidden folders."""
        pending, done = deque([top]), 0
        walked = [os.path.realpath(top)]
        while pending:
            self._monitor.step(_LISTING, done, done + len(pending))
            folder, done = pending.popleft(), done + 1
            prefix = os.path.join(folder, "")
            for name, is_folder in sorted(self.listing(folder).items()):
                path = prefix + name
                if not is_folder:
                    yield path
                elif not is_hidden(name) and enter(path) and _leads_somewhere_new(path, walked):
                    pending.append(path)
        self._monitor.step(_LISTING, done, done)

    def ending_with(self, name: str, root: str) -> list[str]:
        """The files below `root` whose paths end with this relative path, in any letter case."""
        if root not in self._indexes:
            index = defaultdict(list)
            for path in self.walk(root):
                index[path.rpartition(os.sep)[2].casefold()].append(path)
            self._indexes[root] = index
        ending = os.sep + os.path.normpath(name.replace("\\", "/")).casefold()
        namesakes = self._indexes[root].get(os.path.basename(ending), ())
        return [path for path in namesakes if path.casefold().endswith(ending)]

    def refresh(self) -> set[str]:
        """Look again at the folders listed so far, and return the paths that came or went."""
        changed: set[str] = set()
        for folder, (stamp, before) in list(self._listings.items()):
            if self._store.stamp(folder) != stamp:
                del self._listings[folder]
                entries = (before or {}).items() ^ self.listing(folder).items()
                changed |= {os.path.join(folder, name) for name, _ in entries}
        if changed:
            self.version += 1
            self._indexes.clear()
        return changed


def project_root(folder: str) -> str:
    """The nearest folder at or above this one that starts a project, else this one."""
    for above in (folder, *ancestors(folder)):
        if any(os.path.lexists(os.path.join(above, mark)) for mark in _ROOT_MARKS):
            return above
    return folder


def ancestors(path: str) -> Iterator[str]:
    """The folders above a path, nearest first. A document that is not a file has none."""
    while os.path.isabs(path) and (parent := os.path.dirname(path)) != path:
        yield (path := parent)


def is_within(path: str, folder: str) -> bool:
    return os.path.normcase(path + os.sep).startswith(os.path.normcase(os.path.join(folder, "")))


def is_hidden(name: str) -> bool:
    return name.startswith(".") or name == "node_modules"


def _leads_somewhere_new(folder: str, walked: list[str]) -> bool:
    """Whether to enter a folder. A link that overlaps what is walked anyway could be a loop."""
    try:
        os.readlink(folder)  # unlike `islink`, this also knows the junctions of Windows
    except (OSError, ValueError):
        return True
    real = os.path.realpath(folder)
    if any(is_within(real, other) or is_within(other, real) for other in walked):
        return False
    walked.append(real)
    return True
