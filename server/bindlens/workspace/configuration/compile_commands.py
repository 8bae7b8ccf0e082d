"""`compile_commands.json`: the command lines of a build."""

import json
import os
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from bindlens import compilers
from bindlens.compilers.options import absolute
from bindlens.invocation import CommandError, Invocation
from bindlens.source.text import Text
from bindlens.workspace.configuration.mistakes import Mistake
from bindlens.workspace.configuration.shell import split_command
from bindlens.workspace.inference.names import Sort, sort_of

_SHADER_COMMAND = re.compile(r"""\s*(?:["'][^"']*|\S*)(?:slangc|dxc|glsl)""", re.IGNORECASE)
_SEPARATOR = re.compile(r"[\s,]*")


class Row(NamedTuple):
    """One entry of the database."""

    result: Invocation | Mistake
    for_shader: bool  # False for the C++ that most databases are full of


def rows(text: Text) -> Iterator[Row]:
    """Raises Mistake if the file is no list of entries."""
    for offset, entry in _elements(text):
        for_shader = True
        try:
            arguments, directory = _command_line(entry, os.path.dirname(text.path))
            for_shader = bool(arguments and compilers.compiler_named(arguments[0]))
            for_shader |= _names_shader(entry)
            yield Row(compilers.parse_command(arguments, directory), for_shader)
        except CommandError as error:
            yield Row(Mistake(str(error), text.position(offset)[0]), for_shader)


def read(text: Text, mistakes: list[Mistake]) -> dict[str, list[Invocation]]:
    """The invocations of each file. An entry that cannot be read costs only itself."""
    by_file = defaultdict(list)
    if re.search("slang|dxc|[gh]lsl", text.content, re.IGNORECASE):
        for result, for_shader in rows(text):
            if isinstance(result, Invocation):
                for file in result.files:
                    by_file[os.path.normcase(file)].append(result)
            elif for_shader:
                mistakes.append(result)
    return by_file


def _names_shader(entry: object) -> bool:
    return isinstance(entry, dict) and sort_of(str(entry.get("file"))) is Sort.SHADER


def _elements(text: Text) -> Iterator[tuple[int, object]]:
    """Decoded one by one, since `json.loads` does not tell where each starts."""
    content, decoder = text.content.rstrip(), json.JSONDecoder()
    if not (content.lstrip().startswith("[") and content.endswith("]")):
        raise Mistake("this is not a JSON list of commands")
    end = content.index("[") + 1
    while (gap := _SEPARATOR.match(content, end)) and gap.end() < len(content) - 1:
        try:
            element, end = decoder.raw_decode(content, gap.end())
        except (ValueError, RecursionError) as error:
            line = text.position(getattr(error, "pos", gap.end()))[0]
            raise Mistake(f"this is not JSON: {getattr(error, 'msg', error)}", line) from None
        yield gap.end(), element


def _command_line(entry: object, folder: str) -> tuple[list[str], str]:
    match entry:
        case {"arguments": [*arguments]} if all(isinstance(word, str) for word in arguments):
            pass
        case {"command": str(command)}:
            # Splitting is slow, and of a C++ command only the program's name matters.
            wanted = _SHADER_COMMAND.match(command)
            arguments = split_command(command) if wanted else command.split(maxsplit=1)
        case _:
            raise CommandError("an entry needs `arguments`, a list of strings, or `command`")
    assert isinstance(entry, dict)
    if not isinstance(directory := entry.get("directory", ""), str):
        raise CommandError("`directory` must be a string")
    return arguments, absolute(directory, folder)
