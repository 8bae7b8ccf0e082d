"""Finds the configuration files that apply to a shader, and says what they say of it."""

import os
from collections.abc import Callable, Collection, Iterator
from typing import Any, Generic, NamedTuple, TypeVar

from bindlens.findings import Finding, Severity
from bindlens.source.files import Files, Unreadable
from bindlens.source.text import Text
from bindlens.workspace.configuration import compile_commands, project
from bindlens.workspace.configuration.command_index import CommandIndex
from bindlens.workspace.configuration.mistakes import Mistake, UnusedCommand
from bindlens.workspace.configuration.patterns import Examples, Patterns, is_well_formed
from bindlens.workspace.configuration.project import Project
from bindlens.workspace.configuration.templates import CommandTemplate
from bindlens.workspace.model import Report
from bindlens.workspace.tree import Tree, ancestors

PROJECT_FILE = "bindlens.toml"
_DATABASES = ("compile_commands.json", os.path.join("build", "compile_commands.json"))
_NO_PROJECT = Project()

_T = TypeVar("_T")
_Reader = Callable[[Text, list[Mistake]], _T]


class _Read(NamedTuple, Generic[_T]):
    reader: _Reader[_T]
    value: _T | None  # from the last text that could be read
    text: Text | None = None
    findings: tuple[Finding, ...] = ()
    complete: bool = True  # False if a command line in it is not used


class Configuration:
    def __init__(self, files: Files, tree: Tree) -> None:
        self._files = files
        self._tree = tree
        self._read: dict[str, _Read[Any]] = {}
        self._to_report: dict[str, _Read[Any]] = {}  # those that have, or may gain, a finding
        self._outdated: set[str] = set()
        self._response_files: dict[str, str] = {}  # the database that names each
        self._examples = Examples(tree)

    def outdate(self, changed: Collection[str]) -> bool:
        """Take note of changed paths. Returns whether any of them could be configuration."""
        self._examples.outdate(changed)
        ours = {path for path in changed if path in self._read or path.endswith(".cfg")}
        ours |= {self._response_files[path] for path in changed if path in self._response_files}
        self._outdated |= ours
        return bool(ours)

    def report(self) -> Report:
        """The mistakes in the files read so far. It is not `complete` if one lost a command."""
        for path in [path for path in self._outdated if path in self._read]:
            self.load(path, self._read[path].reader)
        reads = self._to_report.items()
        findings = {path: (*read.findings, *self._absent_files(read)) for path, read in reads}
        return Report(
            PROJECT_FILE,
            findings={path: found for path, found in findings.items() if found},
            texts={path: read.text for path, read in reads if read.text},
            complete=all(read.complete for _, read in reads),
        )

    def project(self, path: str) -> Project:
        """From the nearest `bindlens.toml`."""
        return next(self.above(path, PROJECT_FILE, project.read), _NO_PROJECT)

    def database_templates(self, path: str) -> list[CommandTemplate]:
        """From the nearest `compile_commands.json` that lists a file."""
        return next(filter(None, (index.templates(path) for index in self._databases(path))), [])

    def listed_files(self, near: str) -> list[str]:
        """The files of every `compile_commands.json` that applies to this one."""
        return [file for index in self._databases(near) for file in index.files(near)]

    def is_excluded(self, path: str, *, is_folder: bool = False) -> bool:
        """Whether a search for shaders passes over it."""
        nearest = self.project(path)
        if nearest.exclude.matches(path, is_folder=is_folder):
            return True
        if not is_folder and nearest.excludes_wholly(path):
            return True
        for folder in self._tree.folders_above(path):
            if ".gitignore" in self._tree.listing(folder):
                patterns = self.load(os.path.join(folder, ".gitignore"), _read_gitignore)
                verdict = patterns.matches(path, is_folder=is_folder) if patterns else None
                if verdict is not None:
                    return verdict
        return False

    def _databases(self, path: str) -> Iterator[CommandIndex]:
        for folder in dict.fromkeys((*ancestors(path), *self._tree.roots)):
            for name in _DATABASES:
                if index := self.load(os.path.join(folder, name), self._read_database):
                    yield index

    def _read_database(self, text: Text, mistakes: list[Mistake]) -> CommandIndex:
        def load(path: str) -> Text:
            self._response_files[path] = text.path
            return self._files.read(path)

        return compile_commands.read(text, mistakes, load)

    def above(self, path: str, name: str, reader: _Reader[_T]) -> Iterator[_T]:
        """Nearest first. A document that is no file counts as one in each root."""
        for folder in ancestors(path) if os.path.isabs(path) else self._tree.roots:
            if (value := self.load(os.path.join(folder, name), reader)) is not None:
                yield value

    def load(self, path: str, reader: _Reader[_T]) -> _T | None:
        """What `reader` last made of a file without raising `Mistake`; None if it is absent."""
        self._files.consulted.add(path)
        read: _Read[_T] | None = self._read.get(path)
        if read is None or path in self._outdated:
            self._outdated.discard(path)
            read = self._read[path] = self._read_anew(path, reader, read.value if read else None)
            self._to_report.pop(path, None)
            if read.findings or isinstance(read.value, Project):
                self._to_report[path] = read
        return read.value

    def _read_anew(self, path: str, reader: _Reader[_T], last_good: _T | None) -> _Read[_T]:
        # A fault in another tool's file is for that tool to refuse.
        severity = Severity.ERROR if path.endswith(PROJECT_FILE) else Severity.WARNING
        try:
            text = self._files.read(path)
        except Unreadable as error:
            if error.absent or not path.endswith((".toml", ".json")):
                return _Read(reader, None)
            text, mistake = Text(path, ""), Mistake(f"this file {error.reason}, so it is not used")
            severity = Severity.INFO if error.too_large else severity
            return _Read(reader, last_good, text, (mistake.finding(text, severity),))
        minor: list[Mistake] = []
        try:
            value = reader(text, minor)
        except Mistake as mistake:
            fatal = (mistake, *(one for one in minor if one.severity is Severity.ERROR))
            return _Read(reader, last_good, text, tuple(m.finding(text, severity) for m in fatal))
        findings = tuple(dict.fromkeys(one.finding(text, one.severity) for one in minor))
        complete = not any(isinstance(mistake, UnusedCommand) for mistake in minor)
        return _Read(reader, value, text, findings, complete)

    def _absent_files(self, read: _Read[Any]) -> Iterator[Finding]:
        """The patterns and names that fit no file. That changes while the text stays the same."""
        is_current = all(finding.severity is not Severity.ERROR for finding in read.findings)
        if isinstance(read.value, Project) and read.text and is_current:
            for pattern, line in read.value.patterns:
                if not self._examples.of(pattern, os.path.dirname(read.text.path)):
                    mistake = Mistake(f"`{pattern}` matches no file", line)
                    yield mistake.finding(read.text, Severity.INFO)
            for path, written, line in read.value.named_files():
                if not os.path.isfile(path):
                    mistake = Mistake(f"`{written}` was not found", line)
                    yield mistake.finding(read.text, Severity.WARNING)


def _read_gitignore(text: Text, mistakes: list[Mistake]) -> Patterns:
    """As in git, a malformed line such as `bin\\` matches nothing, and the others still count."""
    folder, lines = os.path.dirname(text.path), text.content.splitlines()
    try:
        return Patterns(lines, folder)
    except ValueError:
        return Patterns(list(filter(is_well_formed, lines)), folder)
