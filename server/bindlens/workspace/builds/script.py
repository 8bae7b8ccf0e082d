"""What every scripting language needs: variables, branches, loops and the current folder.

A reader walks its script once, from top to bottom, and takes every branch. Nothing is run.
"""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from bindlens import limits
from bindlens.compilers.options import absolute
from bindlens.source.text import Text
from bindlens.workspace.builds import values
from bindlens.workspace.builds.calls import PROGRAM_NAME, calls_in
from bindlens.workspace.builds.flags import Call
from bindlens.workspace.builds.values import EMPTY, Alternatives
from bindlens.workspace.configuration.response_files import Loader

_Variables = dict[str, Alternatives]
_FEW = 4  # items of a loop that are each followed on their own


class _Block(NamedTuple):
    before: _Variables
    branches: list[_Variables]  # as each finished branch left them
    is_exhaustive: bool = False  # it has an `else`


class Script:
    """The state of a walk through one script."""

    def __init__(self, text: Text, load: Loader, at_end: _Variables | None) -> None:
        """`at_end` has the variables as an earlier walk left them, if there was one."""
        self.text = text
        self.calls: list[Call] = []
        self.variables: _Variables = {}
        self.directory = self.folder = values.mask_path(os.path.dirname(text.path))
        self._load = load
        self._at_end = at_end
        self._blocks: list[_Block] = []
        self._directories: list[str] = []

    def literal(self, text: str, offset: int) -> Alternatives:
        return values.literal_at(self.text, offset, text)

    def unknown(self, written: str, offset: int) -> Alternatives:
        return self.literal(values.hole(written), offset)

    def get(self, name: str, written: str, offset: int) -> Alternatives:
        """In a block, a variable may be set further down: a function runs later than it stands."""
        if name not in self.variables and self._blocks and self._at_end and name in self._at_end:
            return self._at_end[name]
        return self.variables.get(name) or self.unknown(written, offset)

    def set(self, name: str, value: Alternatives) -> None:
        if PROGRAM_NAME.search(name) and all(values.is_hole(values.text_of(one)) for one in value):
            # In `dxc = find_compiler()`, only the variable's name tells what it holds.
            value = values.literal(values.hole(name), *value[0][0][1:])
        self.variables[name] = value

    def append(self, name: str, *parts: Alternatives) -> None:
        self.set(name, values.joined((self.variables.get(name, EMPTY), *parts)))

    def set_to_each(self, name: str, items: Alternatives, offset: int) -> None:
        """Sets the variable of a loop over these words."""
        words = list(dict.fromkeys(word for one in items for word in values.text_of(one).split()))
        are_files = any("." in word or "*" in word or values.has_hole(word) for word in words)
        if len(words) == 1 or (0 < len(words) <= _FEW and not are_files):
            self.set(name, values.either(*(self.literal(word, offset) for word in words)))
        else:
            choices = ("**" if values.is_hole(word) else word for word in words)
            self.set(name, self.literal(values.hole(name, choices), offset))

    def begin(self) -> None:
        """Starts a block that may not run: a branch, a loop or a function."""
        if len(self._blocks) >= limits.NESTING:
            raise RecursionError
        self._blocks.append(_Block(dict(self.variables), []))

    def branch(self, *, is_last: bool = False) -> None:
        """Goes on to another branch of the block. The last is one without a condition."""
        if self._blocks:
            self._blocks[-1] = block = self._blocks[-1]._replace(is_exhaustive=is_last)
            block.branches.append(self.variables)
            self.variables = dict(block.before)

    def end(self, *, is_local: bool = False) -> None:
        """After a block, a variable has any of the values that a branch could have left."""
        if not self._blocks:
            return
        before, branches, is_exhaustive = self._blocks.pop()
        branches = [before] if is_local else [*branches, self.variables]
        branches += [] if is_exhaustive else [before]
        self.variables = dict(before)
        for name in {name for one in branches for name in one if one[name] is not before.get(name)}:
            self.variables[name] = values.either(*(one.get(name, EMPTY) for one in branches))

    @contextmanager
    def sometimes(self, *, is_local: bool = False) -> Iterator[None]:
        self.begin()
        yield
        self.end(is_local=is_local)

    def change_folder(self, command: str, folder: Alternatives = EMPTY) -> None:
        """Follows `cd`, `pushd` and `popd`."""
        if command == "pushd":
            self._directories.append(self.directory)
        if command == "popd":
            self.directory = self._directories.pop() if self._directories else self.directory
        else:
            self.directory = self.resolved(folder)

    def resolved(self, folder: Alternatives) -> str:
        written = values.text_of(folder[0]).strip() if len(folder) == 1 else values.hole("cd")
        return absolute(values.mask_path(written.strip('"')), self.directory)

    def run(self, line: Alternatives, directory: str | None = None) -> None:
        """Notes the compiler runs in a shell line."""
        if self._at_end is not None:
            self.calls += calls_in(line, directory or self.directory, self._load)


def calls_of(walk: Callable[[Script], None], text: Text, load: Loader) -> list[Call]:
    """The compiler runs in a script. One that is nested too deeply is passed over."""
    try:
        walk(first := Script(text, load, None))
        walk(second := Script(text, load, first.variables))
    except RecursionError:
        return []
    return list(dict.fromkeys(second.calls))
