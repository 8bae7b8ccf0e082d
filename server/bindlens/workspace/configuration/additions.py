"""Flags that are added to a shader's command lines, wherever those come from."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from functools import reduce
from itertools import product
from math import prod
from operator import or_
from typing import NamedTuple, TypeVar

from bindlens import limits
from bindlens.invocation import CommandError, FlagOrigin
from bindlens.workspace.configuration.shell import program_name
from bindlens.workspace.configuration.templates import CommandTemplate, PartialCommand
from bindlens.workspace.model import Settings

_Command = TypeVar("_Command", CommandTemplate, PartialCommand)
_DEFINE = re.compile(r"(?:--?D|/D(?=\w*(?:=|$))|--define-macro$)(.*)", re.DOTALL)


class Addition(NamedTuple):
    """What a group, one named variant or bindlens's own command line adds."""

    settings: Settings = Settings()
    arguments: tuple[tuple[str, str], ...] = ()  # each word with the program that it is for
    variant: str = ""

    def __or__(self, later: "Addition") -> "Addition":
        return Addition(
            _joined(self.settings, later.settings),
            self.arguments + later.arguments,
            _variant(self.variant, later),
        )


def combinations(choices: Sequence[Sequence[Addition]]) -> list[Addition]:
    """Every way to take one addition from each choice. Raises CommandError."""
    _limit(prod(map(len, choices)))
    return [reduce(or_, picked, Addition()) for picked in product(*choices)]


def extended(commands: Sequence[_Command], additions: Sequence[Addition]) -> list[_Command]:
    """Each command with each addition. Raises CommandError."""
    if list(additions) == [Addition()]:
        return list(commands)
    if len(additions) > 1:
        _limit(len({command.variant for command in commands}) * len(additions))
    results = (
        _template(command, one) if isinstance(command, CommandTemplate) else _partial(command, one)
        for command in commands
        for one in additions
    )
    # Variants become equal when a later define replaces the one that they differed in.
    return list({command._replace(variant=""): command for command in results}.values())


def _template(template: CommandTemplate, addition: Addition) -> CommandTemplate:
    settings = addition.settings
    program = program_name(template.arguments[0]).removesuffix("validator")
    return template._replace(
        arguments=(
            *_without_defines(template.arguments, _names(settings)),
            *(word for meant_for, word in addition.arguments if meant_for == program),
            *(f"-D{define}" for define in settings.defines if define),
            *(f"-I{folder}" for folder in settings.include_paths),
        ),
        variant=_variant(template.variant, addition),
        include_aliases=settings.include_aliases + template.include_aliases,
        origins=_origins(template.origins, _names(settings)) + settings.origins,
    )


def _partial(partial: PartialCommand, addition: Addition) -> PartialCommand:
    return partial._replace(
        settings=_joined(partial.settings, addition.settings),
        arguments=partial.arguments + addition.arguments,
        variant=_variant(partial.variant, addition),
    )


def _joined(earlier: Settings, later: Settings) -> Settings:
    """The compilers disagree on which of two `-D` wins, so the earlier one is removed."""
    replaced = _names(later)
    kept = tuple(define for define in earlier.defines if _name(define) not in replaced)
    folders = tuple(dict.fromkeys(earlier.include_paths + later.include_paths))
    earlier = replace(earlier, defines=kept, origins=_origins(earlier.origins, replaced))
    return replace(earlier | later, include_paths=folders)


def _origins(origins: Sequence[FlagOrigin], replaced: Collection[str]) -> tuple[FlagOrigin, ...]:
    return tuple(one for one in origins if _name(one.flag.removeprefix("-D")) not in replaced)


def _without_defines(arguments: Sequence[str], names: Collection[str]) -> Iterator[str]:
    words = iter(arguments)
    for word in words:
        define = _DEFINE.match(word)
        value = [next(words, "")] if define and not define[1] else []
        if not define or _name("".join(value) or define[1]) not in names:
            yield from (word, *value)


def _variant(earlier: str, addition: Addition) -> str:
    """A variant is named after the defines that make it, so a replaced one leaves its name."""
    replaced = _names(addition.settings)
    kept = (word for word in earlier.split() if _name(word) not in replaced)
    return " ".join((*kept, *addition.variant.split()))


def _names(settings: Settings) -> set[str]:
    return set(map(_name, settings.defines))


def _name(define: str) -> str:
    return define.partition("=")[0].strip()


def _limit(count: int) -> None:
    if count > limits.VARIANTS:
        raise CommandError(f"together, these make more than {limits.VARIANTS} variants")
