"""`build.ninja`, and the files that it includes, as Ninja's manual describes them."""

import os
import re
from collections import ChainMap
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from typing import NamedTuple

from bindlens import compilers
from bindlens.compilers.options import absolute
from bindlens.invocation import CommandError
from bindlens.source.files import Unreadable
from bindlens.source.text import Text
from bindlens.workspace.builds import values
from bindlens.workspace.builds.calls import PROGRAM_NAME, calls_in
from bindlens.workspace.builds.flags import Call
from bindlens.workspace.configuration.command_index import CommandIndex
from bindlens.workspace.configuration.response_files import Loader
from bindlens.workspace.configuration.templates import CommandTemplate

_LINE = r"(?:[^$\n]++|\$\n|\$.)*+"
# A line that starts in the first column, and the indented lines after it.
_DECLARATION = re.compile(
    rf"^(?P<word>[\w.-]+)[ ]*(?P<rest>{_LINE})(?P<body>(?:\n(?:[ ]{_LINE}|#.*))*+)", re.MULTILINE
)
_BINDING = re.compile(rf"^[ ]+([\w.-]+)[ ]*=[ ]*({_LINE})", re.MULTILINE)
_EDGE = re.compile(r"((?:[^$:]++|\$.)*+):(?:\s|\$\n)*([\w.-]+)(.*)", re.DOTALL)
_PATH = re.compile(r"(?:[^$\s|]++|\$[^\n])++|\|")
_ESCAPE = re.compile(r"\$(?:\n[ ]*|([$ :])|\{([\w.-]+)\}|([\w-]+))")
_MOST_FILES = 2000
_LONGEST_VALUE = 1 << 20


class _Scope(NamedTuple):
    variables: ChainMap[str, str]
    rules: ChainMap[str, Mapping[str, str]]  # the bindings of each, not yet expanded


def read(text: Text, load: Loader) -> list[Call]:
    """The shader compiler runs of a build directory."""
    reader = _Reader(os.path.dirname(text.path), load)
    with suppress(RecursionError):  # a rule's variables may refer to each other
        reader.read(text, _Scope(ChainMap(), ChainMap()))
    return reader.calls


class CallIndex:
    """Finds the calls with a whole command line by their file, however its path is spelled."""

    def __init__(self, calls: Iterable[Call]) -> None:
        self._calls = [call for call in calls if call.arguments]
        self._index = CommandIndex()
        for number, call in enumerate(self._calls):
            with suppress(CommandError):
                template = CommandTemplate(call.arguments, call.directory, "", line=number)
                self._index.add(template, compilers.parse_command(call.arguments, call.directory))

    def calls(self, shader: str) -> list[Call]:
        return [
            self._calls[one.line]._replace(arguments=one.arguments, directory=one.directory)
            for one in self._index.templates(shader)
        ]


class _Reader:
    def __init__(self, directory: str, load: Loader) -> None:
        self.calls: list[Call] = []
        self._directory = directory
        self._load = load
        self._seen: set[str] = set()
        self._compiling_rules: set[str] = set()  # those that name a compiler themselves
        self._compiler_variables: set[str] = set()

    def read(self, text: Text, scope: _Scope) -> None:
        for found in _DECLARATION.finditer(text.content):
            word, rest = found["word"], found["rest"]
            if rest.startswith("="):
                value = _expanded(rest[1:].lstrip(" "), scope.variables.get)
                scope.variables[word] = value
                if PROGRAM_NAME.search(value):
                    self._compiler_variables.add(word)
            elif word == "rule":
                scope.rules[rest.strip()] = dict(_BINDING.findall(found["body"]))
                if self._names_compiler(found["body"]):
                    self._compiling_rules.add(rest.strip())
            elif word == "build" and (edge := _EDGE.match(rest)):
                # Most edges compile C++, and are passed over without expanding anything.
                if edge[2] in self._compiling_rules or self._names_compiler(found["body"]):
                    self._edge(edge, found, text, scope)
            elif word in ("include", "subninja"):
                inner = _Scope(scope.variables.new_child(), scope.rules.new_child())
                path = absolute(_expanded(rest.strip(), scope.variables.get), self._directory)
                self._include(path, scope if word == "include" else inner)

    def _include(self, path: str, scope: _Scope) -> None:
        if path not in self._seen and len(self._seen) < _MOST_FILES:
            self._seen.add(path)
            with suppress(Unreadable):
                self.read(self._load(path), scope)

    def _names_compiler(self, text: str) -> bool:
        lowered = text.lower()
        names = ("dxc", "fxc", "slangc", "glsl", "shadermake")
        return any(name in lowered for name in names) or any(
            name in text for name in self._compiler_variables
        )

    def _edge(self, edge: re.Match[str], found: re.Match[str], text: Text, scope: _Scope) -> None:
        rule = scope.rules.get(edge[2], {})
        own = {
            name: _expanded(raw, scope.variables.get)
            for name, raw in _BINDING.findall(found["body"])
        }
        for name, written in (("out", edge[1]), ("in", edge[3]), ("in_newline", edge[3])):
            paths = _PATH.findall(written.partition("|")[0])
            expanded = (_expanded(path, ChainMap(own, scope.variables).get) for path in paths)
            own[name] = " ".join(map(values.mask_path, expanded))

        def look_up(name: str) -> str:
            """An edge's variables come first, then its rule's, then the file's."""
            if name not in own and name in rule:
                own[name] = _expanded(rule[name], look_up)
            return own.get(name, scope.variables.get(name, ""))

        command = look_up("command")
        if response_file := look_up("rspfile"):  # Ninja deletes it once the command has run
            command = command.replace(f"@{response_file}", look_up("rspfile_content"))
        line = values.literal(command, text.path, text.position(found.start())[0])
        self.calls += calls_in(line, values.mask_path(self._directory), self._load)


def _expanded(text: str, look_up: Callable[[str], str | None]) -> str:
    def replacement(escape: re.Match[str]) -> str:
        name = escape[2] or escape[3]
        return (look_up(name) if name else escape[1]) or ""

    expanded = _ESCAPE.sub(replacement, text)
    return expanded if len(expanded) <= _LONGEST_VALUE else values.hole("flags that are too long")
