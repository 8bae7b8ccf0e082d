"""What every kind of configuration file is read into."""

import re
import shlex
from collections.abc import Iterator, Sequence
from itertools import product
from math import prod
from typing import NamedTuple

from bindlens import limits
from bindlens.findings import Finding, Location, Severity
from bindlens.invocation import CommandError, Entry
from bindlens.source.text import Text
from bindlens.workspace.model import Settings

_NO_BREAK_SPACE = re.compile("[\u00a0\u2007\u202f]")  # as pasted from a web page
_QUOTED = re.compile(r"\"[^\"]*\"|'[^']*'")
_ALTERNATIVES = re.compile(r"\{([^{},]*(?:,[^{},]*)+)\}")


class Recipe(NamedTuple):
    """A whole command line for a file."""

    arguments: tuple[str, ...]
    directory: str
    source: str
    variant: str = ""


class Sketch(NamedTuple):
    """Part of a command line, for inference to finish."""

    settings: Settings = Settings()
    entry: Entry | None = None
    model: str | None = None  # the shader model, as in "6_5"
    dxc_arguments: tuple[str, ...] = ()
    variant: str = ""


class Mistake(Exception):
    """Something wrong in a configuration file, and the line that it is on."""

    def __init__(self, message: str, line: int = 0) -> None:
        super().__init__(message)
        self.line = line

    def finding(self, text: Text, severity: Severity = Severity.ERROR) -> Finding:
        line = text.line(self.line)
        start = text.offset(self.line, len(line) - len(line.lstrip()))
        location = Location(text.path, start, max(start, text.offset(self.line, len(line))))
        return Finding("invalid-configuration", severity, location, str(self))


def split_command(line: str) -> list[str]:
    """Words and quotes as in a shell, but a backslash escapes only `"`: paths are full of them."""
    if _NO_BREAK_SPACE.search(line) and _NO_BREAK_SPACE.search(_QUOTED.sub("", line)):
        raise CommandError(
            "this command line has a no-break space; retype it, or quote the name that holds it"
        )
    try:
        return shlex.split(re.sub(r'\\(?!")', r"\\\\", line))
    except ValueError:
        raise CommandError("a quotation mark in this command line is never closed") from None


def variants(arguments: Sequence[str]) -> Iterator[tuple[str, tuple[str, ...]]]:
    """The name and the arguments of each variant of a command line with `{a,b}` in it."""
    parts = [_ALTERNATIVES.split(argument) for argument in arguments]
    groups = [group.split(",") for pieces in parts for group in pieces[1::2]]
    if prod(map(len, groups)) > limits.VARIANTS:
        raise CommandError(f"this command line has more than {limits.VARIANTS} variants")
    for picked in map(iter, product(*groups)):
        words = [
            "".join(next(picked).strip() if at % 2 else piece for at, piece in enumerate(pieces))
            for pieces in parts
        ]
        varied = (word for word, pieces in zip(words, parts, strict=True) if len(pieces) > 1)
        name = " ".join(re.sub(r"^[-/]D", "", word) or "(none)" for word in varied)
        yield name, tuple(filter(None, words))
