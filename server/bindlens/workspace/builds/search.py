"""Finds the build files and host code of a project, and keeps what they tell until they change."""

import os
import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from itertools import accumulate, islice
from typing import NamedTuple

from bindlens.source.files import Files, Unreadable
from bindlens.source.store import Store
from bindlens.workspace.builds import evidence
from bindlens.workspace.builds.evidence import GENERATED, Evidence, Format, format_of
from bindlens.workspace.builds.reading import Reading
from bindlens.workspace.inference.names import FileKind, extension, kind_of
from bindlens.workspace.model import Monitor
from bindlens.workspace.tree import Tree, ancestors, is_hidden

_TASK = "Reading the build"
_MOST_FOLDERS = 5000
_MOST_FILES = 5000
_SMALL = 300  # files and folders; a project of this size is read in about the time of a keystroke
_SMALL_BYTES = 100_000  # in all its build files and host code
_DEPTH_IN_BUILD = 3  # enough for `out/build/x64-Debug/app`
_CHECKED_AT_ONCE = 200  # of the files that told of no compiler run, each time that they are polled

# Tests and other people's code use other APIs and flags. They count only for their own shaders.
_FOREIGN = re.compile(
    r"_?(?:(?:third|3rd)[-_ ]?party|extern(?:als?)?|vendor(?:ed)?|deps|dependencies|imgui"
    r"|vcpkg(?:_installed)?|(?:.*[-_]|unit)?tests?|site-packages|CMakeFiles)",
    re.IGNORECASE,
)
_PROMISING = re.compile(r"shader|compil|dxc|slang|spirv|[gh]lsl|vulkan|d3d|device", re.IGNORECASE)
_ENDINGS_LOOKED_FOR = (
    ".sln",
    ".slnx",
    "Directory.Build.props",
    "Directory.Build.targets",
    ".gitignore",
)


class Found(NamedTuple):
    """What a search of one project found."""

    evidence: tuple[Evidence, ...]
    shader_folders: frozenset[str]  # those with a shader anywhere below them


class _Read(NamedTuple):
    evidence: Evidence
    reading: Reading


class Search:
    def __init__(
        self,
        store: Store,
        files: Files,
        tree: Tree,
        is_excluded: Callable[[str], bool],
        monitor: Monitor,
    ) -> None:
        self._new_reading = partial(Reading, store, files, tree)
        self._tree = tree
        self._is_excluded = is_excluded
        self._monitor = monitor
        self._read: dict[str, _Read] = {}
        self._projects: dict[str, Found] = {}  # by root
        self._is_quick: dict[str, bool] = {}  # by root
        self._to_check: deque[str] = deque()

    def is_quick(self, root: str) -> bool:
        """Whether `project` would answer at once. Most of a repeated search is remembered."""
        if root not in self._is_quick:
            self._is_quick[root] = self._is_small(root)
        return self._is_quick[root]

    def _is_small(self, root: str) -> bool:
        folders, paths = [root], list[str]()
        for folder in folders:
            folders += self._subfolders(folder)
            paths += (os.path.join(folder, one) for one in self._tree.summary(folder, _readable))
            if len(folders) + len(paths) > _SMALL:
                return False
        return all(total <= _SMALL_BYTES for total in accumulate(map(self._size, paths)))

    def _size(self, path: str) -> int:
        try:
            return len(self._new_reading().data(path))
        except Unreadable:
            return 0

    def project(self, root: str) -> Found:
        if root not in self._projects:
            paths, shader_folders = self._walk(root)
            paths.sort(key=_promise)
            del paths[_MOST_FILES:]
            for done, path in enumerate(paths):
                if path not in self._read:
                    self._monitor.step(_TASK, done, len(paths))
                    self._evidence(path)
            self._monitor.step(_TASK, 1, 1)
            told = (one for path in sorted(paths) if (one := self._evidence(path)).tells_anything)
            self._projects[root] = Found(tuple(told), frozenset(shader_folders))
            self._is_quick[root] = True
        return self._projects[root]

    def in_foreign_folders(self, shader: str) -> list[Evidence]:
        """From the folders above a shader that a search of its project does not enter."""
        folders = self._tree.folders_above(shader)[-2::-1]
        foreign = [
            at for at, one in enumerate(folders) if _FOREIGN.fullmatch(os.path.basename(one))
        ]
        return [
            self._evidence(os.path.join(folder, name))
            for folder in (folders[foreign[0] :] if foreign else ())
            for name in self._tree.summary(folder, _readable)
        ]

    def start_over(self) -> None:
        """Search again when next asked, as after a change to what is excluded."""
        self._projects.clear()

    def refresh(self, came_or_went: Iterable[str]) -> bool:
        """Look for changes on disk. Returns whether the evidence may be different now.

        A project has thousands of files that told of no compiler run, so each call looks at the
        next few hundred of them.
        """
        moved = [path for path in came_or_went if _matters(path) or os.path.isdir(path)]
        if not self._to_check:
            self._to_check += self._read
        due = {*moved}
        due.update(
            self._to_check.popleft() for _ in range(min(_CHECKED_AT_ONCE, len(self._to_check)))
        )
        is_different = bool(moved)
        is_project_stale = any(path.endswith(_ENDINGS_LOOKED_FOR) for path in moved)
        for path, (before, reading) in list(self._read.items()):
            is_due = (
                path in due or before.calls or len(reading.stamps) > 1 or before.format in GENERATED
            )
            if (is_due and not reading.is_current()) or (before.project and is_project_stale):
                del self._read[path]
                is_different |= self._evidence(path) != before
        if is_different:
            self._projects.clear()
        return is_different

    def _evidence(self, path: str) -> Evidence:
        if path not in self._read:
            reading, format_ = self._new_reading(), format_of(os.path.basename(path))
            self._read[path] = _Read(evidence.read(path, format_ or Format.HOST, reading), reading)
        return self._read[path].evidence

    def _walk(self, root: str) -> tuple[list[str], set[str]]:
        """The files to read, and the folders with shaders below them."""
        paths, shader_folders = [], set()
        for folder, in_build in islice(self._folders(root), _MOST_FOLDERS):
            names = [
                name for name, is_folder in self._tree.listing(folder).items() if not is_folder
            ]
            for name in names:
                if (format_ := format_of(name)) and (format_ in GENERATED or not in_build):
                    paths.append(os.path.join(folder, name))
            if not in_build and any(
                kind_of(name) in (FileKind.SHADER, FileKind.AMBIGUOUS) for name in names
            ):
                shader_folders |= {folder, *ancestors(folder)}
        return paths, shader_folders

    def _folders(self, root: str) -> Iterator[tuple[str, bool]]:
        """Shallowest first, with whether each is in a build's output or is otherwise excluded."""
        is_repository = ".git" in self._tree.listing(root)
        pending, done = deque([(root, 0)]), 0
        while pending:
            self._monitor.step(_TASK, done, done + len(pending))
            (folder, depth_in_build), done = pending.popleft(), done + 1
            names = self._tree.listing(folder)
            if folder != root and ".git" in names and not is_repository:
                continue  # the root is a folder of unrelated projects
            if folder != root and ("CMakeCache.txt" in names or "build.ninja" in names):
                depth_in_build = depth_in_build or int("CMakeLists.txt" not in names)
            yield folder, depth_in_build > 0
            for below in self._subfolders(folder) if depth_in_build <= _DEPTH_IN_BUILD else ():
                is_build = depth_in_build or self._is_excluded(below)
                pending.append((below, depth_in_build + 1 if is_build else 0))

    def _subfolders(self, folder: str) -> Iterator[str]:
        for name, is_folder in sorted(self._tree.listing(folder).items()):
            if is_folder and not is_hidden(name) and not _FOREIGN.fullmatch(name):
                path = os.path.join(folder, name)
                if name == "build" or not os.path.islink(path):
                    yield path


def _readable(listing: Mapping[str, bool]) -> list[str]:
    return sorted(name for name, is_folder in listing.items() if not is_folder and format_of(name))


def _promise(path: str) -> tuple[bool, bool]:
    """Sorts the files that are likeliest to tell something first."""
    name = os.path.basename(path)
    return format_of(name) is Format.HOST, not _PROMISING.search(name)


def _matters(path: str) -> bool:
    is_source = format_of(os.path.basename(path)) or kind_of(path) is not FileKind.OTHER
    return bool(is_source or not extension(path) or path.endswith(_ENDINGS_LOOKED_FOR))
