"""Finds the command lines of a build by the file that they compile, however its path is spelled."""

import os
from collections import defaultdict
from functools import cache
from typing import NamedTuple

from bindlens.compilers.options import absolute
from bindlens.invocation import Invocation
from bindlens.workspace.configuration.templates import CommandTemplate
from bindlens.workspace.tree import ancestors, is_within


class _Listed(NamedTuple):
    template: CommandTemplate
    invocation: Invocation
    file: str  # as the build spells it
    real_file: str  # with every link followed


class CommandIndex:
    """A build and an editor may reach one file through different links, or in another letter case.

    Unsaved text is kept under the editor's spelling, so the paths in an answer are spelled like the
    path in the question.
    """

    def __init__(self) -> None:
        self._by_file: dict[str, list[_Listed]] = defaultdict(list)
        self._real_folder = cache(os.path.realpath)

    def add(self, template: CommandTemplate, invocation: Invocation) -> None:
        """`invocation` is the template, parsed."""
        # Only the written path shows a `..` that comes after a link.
        climbing = (word for word in template.arguments if os.pardir in word)
        written = {absolute(word, template.directory): word for word in climbing}
        for file in invocation.files:
            real = self._real(written.get(file, file), template.directory)
            self._by_file[real.casefold()].append(_Listed(template, invocation, file, real))

    def templates(self, path: str) -> list[CommandTemplate]:
        """The command lines that compile a file."""
        if not self._by_file or not os.path.isabs(path):
            return []
        real = self._real(path)
        return [
            listed.template if listed.file == path else self._respelled(listed, path)
            for listed in self._by_file.get(real.casefold(), ())
            if listed.real_file == real or not _are_two_files(listed.real_file, real)
        ]

    def files(self, near: str) -> list[str]:
        """Every file that is compiled, reached through the same links as `near`."""
        folders = [(self._real_folder(folder), folder) for folder in ancestors(near)]
        return [
            _through_links(listed.real_file, folders)
            for namesakes in self._by_file.values()
            for listed in namesakes
        ]

    def _real(self, written: str, directory: str = "") -> str:
        path = os.path.join(directory, written.replace("\\", "/"))
        folder, name = os.path.split(path)
        if os.path.islink(path) or name in (os.curdir, os.pardir):
            return os.path.realpath(path)
        return os.path.normpath(os.path.join(self._real_folder(folder), name))

    def _respelled(self, listed: _Listed, path: str) -> CommandTemplate:
        template, invocation = listed.template, listed.invocation
        folders = [(self._real_folder(folder), folder) for folder in ancestors(path)]
        paths = {*invocation.files, *invocation.include_paths}

        def respell(word: str) -> str:
            for flag in ("", "-I", "/I"):
                written = word.removeprefix(flag)
                if written and (named := absolute(written, template.directory)) in paths:
                    real = self._real(written, template.directory)
                    return path if named == listed.file else flag + _through_links(real, folders)
            return word

        program, *arguments = template.arguments
        return template._replace(
            arguments=(program, *map(respell, arguments)),
            directory=_through_links(self._real_folder(template.directory), folders),
        )


def _through_links(real: str, folders: list[tuple[str, str]]) -> str:
    """A real path as seen from the first of these folders, each real and spelled, that holds it."""
    for real_folder, spelled in folders:
        if is_within(real, real_folder):
            return os.path.normpath(os.path.join(spelled, real[len(real_folder) :].lstrip(os.sep)))
    return real


def _are_two_files(one: str, other: str) -> bool:
    """Whether two paths that differ only in letter case both exist, each with its own content."""
    try:
        return not os.path.samefile(one, other)
    except OSError:
        return False
