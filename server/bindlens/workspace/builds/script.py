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
_AS_ONE_LINE = str.maketrans("\n", " ")


class _Block(NamedTuple):
    before: _Variables
    branches: list[_Variables]  # as each finished branch left them
    loop: int | None  # its number among the script's loops, if it is one
    is_exhaustive: bool = False  # it has an `else`


class Script:
    """The state of a walk through one script."""

    def __init__(self, text: Text, load: Loader, earlier: "Script | None") -> None:
        """Each script is walked twice, so that the `earlier` walk can tell what comes later."""
        self.text = text
        self.calls: list[Call] = []
        self.variables: _Variables = {}
        self.directory = self.folder = values.mask_path(os.path.dirname(text.path))
        self._load = load
        self._earlier = earlier
        self._loops: list[_Variables] = []  # what the body of each one changes
        self._blocks: list[_Block] = []
        self._directories: list[str] = []

    def literal(self, text: str, offset: int) -> Alternatives:
        return values.literal_at(self.text, offset, text)

    def as_one_line(self, text: str, offset: int) -> Alternatives:
        """Literal text with a space for each line end, and for a backslash that continues one."""
        return values.translated(self.literal(text.replace("\\\n", "\n"), offset), _AS_ONE_LINE)

    def unknown(self, written: str, offset: int) -> Alternatives:
        return self.literal(values.hole(written), offset)

    def get(self, name: str, written: str, offset: int) -> Alternatives:
        """In a block, a variable may be set further down: a function runs later than it stands."""
        later = self._earlier.variables if self._earlier and self._blocks else {}
        return self.variables.get(name) or later.get(name) or self.unknown(written, offset)

    def set(self, name: str, value: Alternatives) -> None:
        if PROGRAM_NAME.search(name) and all(values.is_hole(values.text_of(one)) for one in value):
            # In `dxc = find_compiler()`, only the variable's name tells what it holds.
            start = value[0][0]
            value = values.literal(values.hole(name), start.path, start.line)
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

    def begin(self, *, is_loop: bool = False) -> None:
        """Starts a block that may not run: a branch, a loop or a function."""
        if len(self._blocks) >= limits.NESTING:
            raise RecursionError
        loop = len(self._loops) if is_loop else None
        self._blocks.append(_Block(dict(self.variables), [], loop))
        if loop is not None:
            self._loops.append({})
            # From its second round on, a loop sees what the round before has left.
            for name, left in self._earlier._loops[loop].items() if self._earlier else ():
                if name in self.variables:
                    self.variables[name] = values.either(self.variables[name], left)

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
        before, branches, loop, is_exhaustive = self._blocks.pop()
        branches = [before] if is_local else [*branches, self.variables]
        branches += [] if is_exhaustive else [before]
        self.variables = dict(before)
        for name in {name for one in branches for name in one if one[name] is not before.get(name)}:
            self.variables[name] = values.either(*(one.get(name, EMPTY) for one in branches))
            if loop is not None:
                self._loops[loop][name] = self.variables[name]

    @contextmanager
    def sometimes(self, *, is_loop: bool = False, is_local: bool = False) -> Iterator[None]:
        self.begin(is_loop=is_loop)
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
        if self._earlier:
            self.calls += calls_in(line, directory or self.directory, self._load)


def calls_of(walk: Callable[[Script], None], text: Text, load: Loader) -> list[Call]:
    """The compiler runs in a script. One that is nested too deeply is passed over."""
    try:
        walk(first := Script(text, load, None))
        walk(second := Script(text, load, first))
    except RecursionError:
        return []
    return list(dict.fromkeys(second.calls))
