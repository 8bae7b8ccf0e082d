"""Which files may be fixed, and which shaders a change to one of them could affect."""

import os
from collections import defaultdict
from collections.abc import Collection, Hashable, Mapping
from functools import cached_property

from bindlens.cli.checker import Checked, Checker, Task
from bindlens.cli.fixing.drafts import identity
from bindlens.workspace.inference.names import FileKind, kind_of
from bindlens.workspace.tree import ancestors, is_hidden, is_within


class Scope:
    def __init__(
        self, checker: Checker, results: Mapping[Task, Checked], named: Collection[str]
    ) -> None:
        """`named` has the files and folders that the command line names."""
        self._workspace = checker.workspace
        self._roots = checker.setup.roots
        self._named = set(map(os.path.realpath, named))
        self._checked = set(results)
        readers = defaultdict(list)
        for task, result in results.items():
            for path in result.read:
                readers[path].append(task)
        self._readers: dict[Hashable, list[Task]] = defaultdict(list)
        for path, tasks in readers.items():
            self._readers[identity(path)] += tasks

    def objection(self, path: str) -> str | None:
        """Why a file must be left alone. A link counts as the file that it leads to."""
        real = os.path.realpath(path)
        if real in self._named:
            return None
        roots = [root for root in self._roots if is_within(real, os.path.realpath(root))]
        if not roots:
            return "it is outside the project"
        root = max(roots, key=len)
        in_project = os.path.join(root, os.path.relpath(real, os.path.realpath(root)))
        if any(self._is_excluded(one, root) for one in (path, in_project)):
            return "it is excluded from the project"
        return None

    def readers(self, file: Hashable) -> list[Task]:
        """The tasks that read a file, and the shaders outside the selection that may."""
        found, pending = {file: None}, [file]
        unchecked: list[Task] = []
        while pending:
            for path in self._includers.get(pending.pop(), ()):
                if path in self._unchecked:
                    unchecked.append(path)
                if (includer := identity(path)) not in found:
                    found[includer] = None
                    pending.append(includer)
        return list(dict.fromkeys((*self._readers.get(file, ()), *unchecked)))

    def _is_excluded(self, path: str, root: str) -> bool:
        """Whether a search would pass over it. That starts at the root, or at a named folder."""
        if self._workspace.is_excluded(path):
            return True
        for folder in ancestors(path):
            if folder == root or not is_within(folder, root) or folder in self._named:
                break
            if is_hidden(os.path.basename(folder)):
                return True
            if self._workspace.is_excluded(folder, is_folder=True):
                return True
        return False

    @cached_property
    def _unchecked(self) -> dict[str, None]:
        shaders = (path for root in self._roots for path in self._workspace.shaders_in(root))
        return {
            path: None
            for path in shaders
            if path not in self._checked and kind_of(path) is not FileKind.HEADER
        }

    @cached_property
    def _includers(self) -> dict[Hashable, list[str]]:
        """For each file, those that name it, among the unchecked shaders and their includes."""
        includers = defaultdict(list)
        seen, pending = set(self._unchecked), list(self._unchecked)
        for path in self._unchecked:
            includers[identity(path)].append(path)  # It may be a link to a fixed file.
        while pending:
            path = pending.pop()
            for included in self._workspace.references(path):
                includers[identity(included)].append(path)
                if included not in seen:
                    seen.add(included)
                    pending.append(included)
        return includers
