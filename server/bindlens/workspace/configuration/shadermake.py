"""ShaderMake's `.cfg` files. Each line is a shader: `blur.hlsl -T cs -E main -D WIDE={0,1}`."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from bindlens.compilers.options import INPUT, Option, Scanner, absolute
from bindlens.invocation import PROFILE_STAGES, CommandError, Entry
from bindlens.source.text import Text
from bindlens.workspace.configuration.mistakes import Mistake
from bindlens.workspace.configuration.shell import split_command
from bindlens.workspace.configuration.templates import PartialCommand, variants
from bindlens.workspace.model import Settings

_SCANNER = Scanner(
    options=[
        Option(spellings, 1, joined=True, equals=True)
        for spellings in ("-T --profile", "-E --entryPoint", "-D --define", "-m --shaderModel")
    ],
    ignored=[Option("-o --output -O --optimization -s --outputSuffix", 1, joined=True)],
)
_SHADER_LINE = re.compile(r"\s(?:-T|--profile)[\s=]*(?:[avhdgpcm]s|lib)\b")


def read(text: Text, mistakes: list[Mistake]) -> dict[str, list[PartialCommand]]:
    """The partial commands of each file; none, if this is another program's `.cfg`."""
    by_file = defaultdict(list)
    for number, line in _shader_lines(text):
        try:
            for variant, arguments in variants(split_command(line)):
                file, partial = _partial(arguments, variant)
                by_file[os.path.normcase(absolute(file, os.path.dirname(text.path)))].append(
                    partial
                )
        except CommandError as error:
            mistakes.append(Mistake(str(error), number))
    return by_file


def _shader_lines(text: Text) -> Iterator[tuple[int, str]]:
    """Which `#ifdef` holds is decided on ShaderMake's command line, so only `#if 0` hides."""
    conditions: list[bool | None] = []
    for number in range(text.line_count):
        line = text.line(number).partition("//")[0]
        match line.split():
            case ["#if" | "#ifdef", condition, *_]:
                conditions.append({"0": False, "1": True}.get(condition))
            case ["#else", *_] if conditions and conditions[-1] is not None:
                conditions[-1] = not conditions[-1]
            case ["#endif", *_] if conditions:
                conditions.pop()
            case _ if False not in conditions and _SHADER_LINE.search(line):
                yield number, line


def _partial(arguments: Sequence[str], variant: str) -> tuple[str, PartialCommand]:
    given = list(_SCANNER.scan(arguments))
    first = {option.name: option.value for option in reversed(given)}
    if INPUT not in first:
        raise CommandError("this line names no shader")
    stage = PROFILE_STAGES.get(first.get("-T", ""))
    return first[INPUT], PartialCommand(
        Settings(defines=tuple(option.value for option in given if option.name == "-D")),
        entry=Entry(first.get("-E", "main"), stage) if stage else None,
        model=first.get("-m"),
        variant=variant,
    )
