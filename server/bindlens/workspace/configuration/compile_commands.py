"""`compile_commands.json`: the command lines of a build."""

import json
import os
import re
from collections.abc import Iterator
from typing import NamedTuple

from bindlens import compilers
from bindlens.compilers.options import absolute
from bindlens.invocation import CommandError, Invocation
from bindlens.source.text import Text
from bindlens.workspace.configuration.command_index import CommandIndex
from bindlens.workspace.configuration.mistakes import Mistake
from bindlens.workspace.configuration.response_files import Loader, expand
from bindlens.workspace.configuration.shell import ShellCommand, commands
from bindlens.workspace.configuration.templates import CommandTemplate
from bindlens.workspace.inference.names import FileKind, kind_of

_COMPILER = re.compile(r"""(?:slangc|[df]xc|glsl\w*|tint)(?:\.exe)?(?:["'\s]|$)""", re.IGNORECASE)
_HOST_SOURCE = re.compile(r"\.(?:c|cc|cpp|cxx|c\+\+|m|mm|cu|ixx|cppm|rc|s|asm)$", re.IGNORECASE)
_SEPARATOR = re.compile(r"[\s,]*")


class Row(NamedTuple):
    """One entry of the database, or one of the compiler runs in an entry that has several."""

    result: Invocation | Mistake
    for_shader: bool  # False for the C++ that most databases are full of


def rows(text: Text, load: Loader) -> Iterator[Row]:
    """Raises Mistake if the file is no list of entries."""
    return (row for row, _ in _rows(text, load))


def read(text: Text, mistakes: list[Mistake], load: Loader) -> CommandIndex:
    """An entry that cannot be read is added to `mistakes`, and the others are still used."""
    index = CommandIndex()
    if re.search("slang|[df]xc|[gh]lsl|tint", text.content, re.IGNORECASE):
        for (result, for_shader), template in _rows(text, load):
            if isinstance(result, Mistake):
                mistakes += [result] if for_shader else []
            elif template:
                index.add(template, result)
    return index


def _rows(text: Text, load: Loader) -> Iterator[tuple[Row, CommandTemplate | None]]:
    for offset, entry in _elements(text):
        for_shader, line = True, text.position(offset)[0]
        try:
            started = _commands(entry, os.path.dirname(text.path))
            runs = [one for one in started if compilers.compiler_named(one.arguments[0])]
            for_shader = bool(runs) or kind_of(_file(entry)) is FileKind.SHADER
            # If there is no compiler, parsing another command gives the reason.
            for command in runs or started[-1:] or [ShellCommand((), "")]:
                words, origins = expand(*command, load) if runs else (command.arguments, ())
                template = CommandTemplate(
                    words, command.directory, text.path, complete=True, line=line, origins=origins
                )
                yield Row(compilers.parse_command(words, command.directory), for_shader), template
        except CommandError as error:
            yield Row(Mistake(str(error), line), for_shader), None


def _file(entry: object) -> str:
    return str(entry.get("file")) if isinstance(entry, dict) else ""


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


def _commands(entry: object, folder: str) -> list[ShellCommand]:
    line: str | list[str]
    match entry:
        case {"arguments": [*line]} if all(isinstance(word, str) for word in line):
            words = line
        case {"command": str(line)}:
            words = line.split(maxsplit=1)
        case _:
            raise CommandError("an entry needs `arguments`, a list of strings, or `command`")
    assert isinstance(entry, dict)
    if not isinstance(directory := entry.get("directory", ""), str):
        raise CommandError("`directory` must be a string")
    # Splitting is slow, and of a C++ command only the program's name matters.
    searched = words[:1] if _HOST_SOURCE.search(_file(entry)) else words
    if not any(map(_COMPILER.search, searched)):
        return [ShellCommand((program,), folder) for program in words[:1]]
    return [_above_links(command) for command in commands(line, absolute(directory, folder))]


def _above_links(command: ShellCommand) -> ShellCommand:
    """Outside Windows, `..` from a linked folder is the parent of the folder that it points to."""
    levels = max(word.count(os.pardir) for word in command.arguments)
    if levels and os.path.isdir(command.directory):
        above = os.path.join(command.directory, *[os.pardir] * levels)
        if os.path.realpath(above) != os.path.realpath(os.path.normpath(above)):
            return command._replace(directory=os.path.realpath(command.directory))
    return command
