"""Command lines, whole or in part, as configuration and build files give them."""

import re
from collections.abc import Iterator, Sequence
from itertools import product
from math import prod
from typing import NamedTuple

from bindlens import limits
from bindlens.invocation import CommandError, Compiler, Entry, FlagOrigin, Target, UncertainFlag
from bindlens.workspace.model import Settings

_ALTERNATIVES = re.compile(r"\{([^{},]*(?:,[^{},]*)+)\}")


class CommandTemplate(NamedTuple):
    """A command line for one file. It is whole, except that it may name no entry point."""

    arguments: tuple[str, ...]
    directory: str
    source: str  # the file that gives it
    variant: str = ""
    complete: bool = False  # a build runs it as it stands, so no entry point is guessed for it
    line: int = 0  # of the source, counted from 0
    include_aliases: tuple[tuple[str, str], ...] = ()  # virtual folder, real folder
    origins: tuple[FlagOrigin, ...] = ()  # of the flags that were added from other lines


class ExtraFlags(NamedTuple):
    """What a build is seen to pass for one target."""

    target: Target
    compiler: Compiler | None = None  # None for any
    arguments: tuple[str, ...] = ()
    defines: tuple[str, ...] = ()  # `NAME` or `NAME=VALUE`
    model: str | None = None
    origins: tuple[FlagOrigin, ...] = ()
    uncertain: tuple[UncertainFlag, ...] = ()
    needs_glslc: bool = False  # some of the flags are glslc's own, which glslang would refuse


class PartialCommand(NamedTuple):
    """What is known of a command line. The rest is guessed."""

    settings: Settings = Settings()
    entry: Entry | None = None
    model: str | None = None  # the shader model, as in "6_5"
    arguments: tuple[tuple[str, str], ...] = ()  # each word with the program that it is for
    variant: str = ""
    is_library: bool = False  # all its entry points are compiled together
    compiler: Compiler | None = None  # None leaves it to the language
    flags: tuple[ExtraFlags, ...] = ()  # these give way to the fields above
    only_for: Target | None = None  # None for the targets that no other partial command is for
    built_for: tuple[Target, ...] = ()
    apis: tuple[tuple[Target, FlagOrigin], ...] = ()  # that the host uses, and where it is seen to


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
