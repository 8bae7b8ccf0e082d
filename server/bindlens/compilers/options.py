"""A table-driven scanner of compiler command lines. Each compiler supplies its own table."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from bindlens.invocation import CommandError

INPUT = ""  # the name of an argument that is no option


@dataclass(frozen=True, slots=True)
class Option:
    spellings: str  # separated by spaces; the first is the name that `Given` carries
    # How many arguments follow it, or a function that tells from all that follow.
    values: int | Callable[[Sequence[str]], int] = 0
    joined: bool = False  # the first value may touch it: `-DNAME`
    equals: bool = False  # the first value may follow `=`: `-fspv-target-env=vulkan1.2`


class Given(NamedTuple):
    """One option with its values, or one input file."""

    name: str
    values: tuple[str, ...]
    text: str  # as written, for messages and for `Reason.flag`

    @property
    def value(self) -> str:
        return self.values[0]

    def number(self, index: int = 0) -> int:
        """A value that must be a whole number."""
        if not _NUMBER.fullmatch(self.values[index]):
            raise CommandError(f"`{self.text}`: `{self.values[index]}` is not a whole number")
        return int(self.values[index])

    def path(self, directory: str) -> str:
        return absolute(self.value, directory)

    def define(self) -> tuple[str, str]:
        """`NAME=VALUE` as a pair; a bare `NAME` is 1."""
        name, equals, value = self.value.partition("=")
        return name.strip(), value if equals else "1"


class Scanner:
    """Yields the options that affect layout, and the inputs, in order.

    An option in no table is taken to have no value, and is skipped. So `ignored` need only
    list those that take values, and those that a `joined` spelling would otherwise swallow.
    """

    def __init__(
        self, options: Iterable[Option], ignored: Iterable[Option] = (), *, slash: bool = False
    ) -> None:
        """With `slash`, `/T` and `--T` also mean `-T`."""
        self._slash = slash
        self._table: dict[str, tuple[str | None, Option]] = {}
        for option in ignored:
            self._table |= dict.fromkeys(option.spellings.split(), (None, option))
        for option in options:
            spellings = option.spellings.split()
            self._table |= dict.fromkeys(spellings, (spellings[0], option))
        joined = [spelling for spelling, (_, option) in self._table.items() if option.joined]
        self._joined = sorted(joined, key=len, reverse=True)

    def scan(self, arguments: Sequence[str]) -> Iterator[Given]:
        """Read the arguments after the program's name. Raises CommandError."""
        at = 0
        while at < len(arguments):
            start, argument = at, arguments[at]
            at += 1
            if argument.startswith("@"):
                raise CommandError(f"`{argument}`: write the response file's options out instead")
            respelt = self._slash and argument not in self._table
            word = _SLASH.sub("-", argument) if respelt else argument
            if (match := self._match(word)) is None:
                if word and not word.startswith("-"):
                    yield Given(INPUT, (argument,), argument)
                continue
            (name, option), attached = match
            count = option.values
            if callable(count):
                count = count((*attached, *arguments[at:]))
            at += max(0, count - len(attached))
            if at > len(arguments):
                wanted = "a value" if count == 1 else f"{count} values"
                raise CommandError(f"`{argument}` needs {wanted}")
            if name is not None:
                values = (*attached, *arguments[start + 1 : at])
                yield Given(name, values, " ".join(arguments[start:at]))

    def _match(self, argument: str) -> tuple[tuple[str | None, Option], tuple[str, ...]] | None:
        """The table's row for this argument, and the value attached to it, if any."""
        if row := self._table.get(argument):
            return row, ()
        head, _, tail = argument.partition("=")
        if (row := self._table.get(head)) and row[1].equals:
            return row, (tail,)
        for spelling in self._joined:
            if argument.startswith(spelling):
                return self._table[spelling], (argument[len(spelling) :],)
        return None


def absolute(path: str, directory: str) -> str:
    """A path from a command line, which may have been written for Windows."""
    if _URI.match(path):
        return path
    return os.path.normpath(os.path.join(directory, path.replace("\\", "/")))


_NUMBER = re.compile(r"-?[0-9]{1,20}")
# A slash starts an option unless the argument reads as a file's absolute path; `/Foa.cso` does not.
_SLASH = re.compile(r"^(?:--|/(?![^=]*\.\w+$)|/(?=F[a-z][^/]*$))")
_URI = re.compile(r"[A-Za-z][A-Za-z0-9+.-]+:")  # an unsaved document; a drive has one letter
