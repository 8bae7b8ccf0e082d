"""A table-driven scanner of compiler command lines. Each compiler supplies its own table."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from bindlens.invocation import Affects, CommandError, UnmodelledOption

INPUT = ""  # the name of an argument that is no option
UNKNOWN = "?"  # the name of an option that is in no table

_URI = re.compile(r"[A-Za-z][A-Za-z0-9+.-]+:")  # an unsaved document; a drive has one letter
_VULKAN = re.compile(r"vulkan([0-9])\.([0-9])")
_VULKAN_BINDING_FLAG = re.compile(r"-fvk-(?:.-shift|bind-)")
_SLASH_FLAG = re.compile(r"/[^/\\.]+")
# `/I` and `/F...` take paths themselves, so there only a shader's suffix makes the word a file.
_FILE_PATH = re.compile(r"/(?![FI](?!.*\.(?:hlsli?|fxh?)$))[^/=]*(?:/.*)?\.[A-Za-z]\w*")


@dataclass(frozen=True, slots=True)
class Option:
    # The spellings are separated by spaces, and the first is the name that `Given` carries.
    # One that ends in `*` takes the rest of its word as a value: `-W*`, `-std=*`.
    spellings: str
    # How many values it takes, or a function that tells from all the words that follow.
    values: int | Callable[[Sequence[str]], int] = 0
    joined: bool = False  # the first value may touch it: `-DNAME`
    equals: bool = False  # the first value may follow `=`: `--target-env=vulkan1.2`
    dash_only: bool = False  # it has no spelling with a slash, though others of its table do
    affects: Affects | None = None  # set if it changes the layout in a way that is not modelled


def each(
    names: str,
    values: int = 0,
    *,
    joined: bool = False,
    dash_only: bool = False,
    affects: Affects | None = None,
) -> list[Option]:
    """One option for each of these names."""
    return [Option(name, values, joined, False, dash_only, affects) for name in names.split()]


def decimal(text: str) -> int | None:
    return int(text) if re.fullmatch(r"-?[0-9]{1,20}", text) else None


def decimal_or_hex(text: str) -> int | None:
    return int(text, 16) if re.fullmatch(r"-?0[xX][0-9a-fA-F]{1,16}", text) else decimal(text)


class Given(NamedTuple):
    """One option with its values, or one input file."""

    name: str
    values: tuple[str, ...]
    text: str  # as written, for messages and for `Reason.flag`
    affects: Affects | None = None

    @property
    def value(self) -> str:
        return self.values[0]

    def number(self, index: int = 0, read: Callable[[str], int | None] = decimal) -> int:
        """A value that must be a whole number, in the notation that `read` knows."""
        if (number := read(self.values[index])) is None:
            raise CommandError(f"`{self.text}`: `{self.values[index]}` is not a whole number")
        return number

    def path(self, directory: str) -> str:
        return absolute(self.value, directory)

    def define(self, default: str = "1") -> tuple[str, str]:
        """`NAME=VALUE` as a pair. A bare `NAME` gets the default value."""
        name, equals, value = self.value.partition("=")
        return name.strip(), value if equals else default


class _Row(NamedTuple):
    name: str | None  # None if the option has no effect on the layout
    option: Option


class Scanner:
    """Finds the inputs of a command line, and the options that bear on its layout."""

    def __init__(
        self, options: Iterable[Option], ignored: Iterable[Option] = (), *, slash: bool = False
    ) -> None:
        """`ignored` options have no effect on the layout. With `slash`, `/T` also means `-T`."""
        self._slash = slash
        self._whole: dict[str, _Row] = {}
        prefixes: dict[str, _Row] = {}
        rows = [_Row(None, option) for option in ignored]
        rows += [_Row(option.spellings.split()[0].rstrip("=*"), option) for option in options]
        for row in rows:
            for spelling in row.option.spellings.split():
                if not spelling.endswith("*"):
                    self._whole[spelling] = row
                if spelling.endswith("*") or row.option.joined:
                    prefixes[spelling.rstrip("*")] = row
                elif row.option.equals:
                    prefixes[f"{spelling}="] = row
        self._prefixes = sorted(prefixes.items(), key=lambda item: len(item[0]), reverse=True)

    def flags(self) -> list[str]:
        """Every spelling in the tables, without its value."""
        return sorted({*self._whole, *(prefix.rstrip("=") for prefix, _ in self._prefixes)})

    def scan(self, arguments: Sequence[str]) -> list[Given]:
        """Read the arguments after the program's name. Raises CommandError.

        The words after an unknown option may be its values, and with `slash` a path such as
        `/Data/a.hlsl` reads as an option. Neither is taken for an input unless there is no other.
        """
        found = list(self._read(arguments))
        certain, after_unknown = [], False
        for name, given in found:
            after_unknown = name == UNKNOWN or (after_unknown and name == INPUT)
            if name is not None and not (after_unknown and name == INPUT):
                certain.append(given)
        if any(given.name == INPUT for given in certain):
            return certain
        if any(name == INPUT for name, _ in found):
            return [given for name, given in found if name is not None]
        path = next((given.text for _, given in found if _is_slashed_path(given)), None)
        if path is None:
            return certain
        return [*(given for given in certain if given.text != path), Given(INPUT, (path,), path)]

    def _read(self, arguments: Sequence[str]) -> Iterator[tuple[str | None, Given]]:
        """Each option or input, with its row's name."""
        at = 0
        while at < len(arguments):
            start, word = at, arguments[at]
            at += 1
            if word.startswith("@"):
                raise CommandError(f"`{word}`: write the response file's options out instead")
            if word == "-":
                raise CommandError("`-`: name the shader's file, not standard input")
            if (match := self._match(word)) is None:
                is_flag = word.startswith("-") or (self._slash and _SLASH_FLAG.fullmatch(word))
                if word:
                    name = UNKNOWN if is_flag else INPUT
                    yield name, Given(name, (word,), word)
                continue
            row, attached = match
            count = row.option.values
            if callable(count):
                count = count((*attached, *arguments[at:]))
            at += max(0, count - len(attached))
            if at > len(arguments):
                wanted = "a value" if count == 1 else f"{count} values"
                raise CommandError(f"`{word}` needs {wanted}")
            values, text = (*attached, *arguments[start + 1 : at]), " ".join(arguments[start:at])
            yield row.name, Given(row.name or word, values, text, row.option.affects)

    def _match(self, word: str) -> tuple[_Row, tuple[str, ...]] | None:
        """The row for this word, and the value that is attached to it, if any."""
        if self._slash and word.startswith("/"):
            match = self._match(f"-{word[1:]}")
            return None if match is None or match[0].option.dash_only else match
        if row := self._whole.get(word):
            return row, ()
        if word.startswith("-"):
            for prefix, row in self._prefixes:
                if word.startswith(prefix):
                    return row, (word[len(prefix) :],)
        return None


def _is_slashed_path(given: Given) -> bool:
    """Whether an option that was written as one word could be the absolute path of a file."""
    attached = len(given.values) == 1 and not given.text.endswith(f" {given.value}")
    return attached and bool(_FILE_PATH.fullmatch(given.text))


def by_name(scanned: Iterable[Given]) -> dict[str, list[Given]]:
    """A name that was not given has an empty list."""
    found: dict[str, list[Given]] = defaultdict(list)
    for given in scanned:
        found[given.name].append(given)
    return found


def unknown_flags(scanned: Iterable[Given]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(given.text for given in scanned if given.name == UNKNOWN))


def vulkan_binding_flags(scanned: Iterable[Given]) -> tuple[str, ...]:
    """The shifts and `-fvk-bind-*` options, which dxc and slangc spell alike."""
    return tuple(given.text for given in scanned if _VULKAN_BINDING_FLAG.match(given.name))


def unmodelled(scanned: Iterable[Given]) -> tuple[UnmodelledOption, ...]:
    return tuple(UnmodelledOption(given.text, given.affects) for given in scanned if given.affects)


def vulkan_version(environment: str) -> tuple[int, int] | None:
    """The version in the name of a target environment, such as `vulkan1.1spirv1.4`."""
    match = _VULKAN.match(environment)
    return (int(match[1]), int(match[2])) if match else None


def absolute(path: str, directory: str) -> str:
    """A path from a command line, which may have been written for Windows."""
    if _URI.match(path):
        return path
    return os.path.normpath(os.path.join(directory, path.replace("\\", "/")))
