"""`CMakeLists.txt` and `.cmake` files, as cmake-language(7) describes them."""

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

from bindlens.workspace.builds import values
from bindlens.workspace.builds.script import Script
from bindlens.workspace.builds.values import EMPTY, Alternatives

_TOKEN = re.compile(
    r"""\#\[(?P<comment>=*)\[.*?(?:\](?P=comment)\]|\Z) | \#[^\n]*
    | \[(?P<level>=*)\[(?P<bracketed>.*?)(?:\](?P=level)\]|\Z)
    | "(?P<quoted>(?:\\.|[^"\\])*+)"?
    | (?P<plain>(?:\\.|"[^"\n]*"|[^\s()\#"\\])++)
    | (?P<bracket>[()])""",
    re.DOTALL | re.VERBOSE,
)
# A variable or a generator expression. Either may hold others, to the depth that people write.
_REFERENCE = re.compile(
    r"\$(?P<space>ENV|CACHE)?\{(?P<name>(?:[^{}]|\{[^{}]*\})*+)\}"
    r"|\$<(?P<generated>(?:[^<>]|<(?:[^<>]|<[^<>]*>)*+>)*+)>"
)
_CONDITIONAL = re.compile(r"(?:\$<(?:[^<>]|<[^<>]*>)*+>|\$\{\w+\}):")
_OWN_FOLDER = ("CMAKE_CURRENT_SOURCE_DIR", "CMAKE_CURRENT_LIST_DIR")
_AS_WORDS = str.maketrans(";", " ")  # a list is a string with semicolons
_SPACE = values.mask(" ")
_RUNNERS = {"add_custom_command", "add_custom_target", "execute_process"}
# The keywords of those commands, each of which ends a `COMMAND`.
_KEYWORD = re.compile(
    "COMMAND(?:_[A-Z_]+)?|DEPENDS|MAIN_DEPENDENCY|IMPLICIT_DEPENDS|BYPRODUCTS|WORKING_DIRECTORY"
    "|COMMENT|DEPFILE|JOB_[A-Z_]+|VERBATIM|APPEND|USES_TERMINAL|SOURCES|CODEGEN|TIMEOUT|ENCODING"
    "|(?:RESULTS?|OUTPUT|ERROR|INPUT)(?:_[A-Z_]+)?"
)
# Commands that compute a value, and put it in a variable that is named among their arguments.
_COMPUTING = {"list", "string", "math", "file", "cmake_path", "unset"}
_ONLY_READING = {"LENGTH", "FIND", "REMOVE_DUPLICATES", "SORT", "MAKE_DIRECTORY"}


class _Argument(NamedTuple):
    text: str
    offset: int


def walk(script: Script) -> None:
    if script.text.path.endswith("CMakeLists.txt"):
        script.set(_OWN_FOLDER[0], script.literal(script.folder, 0))
    script.set(_OWN_FOLDER[1], script.literal(script.folder, 0))
    script.set("CMAKE_COMMAND", script.literal("cmake", 0))
    results: dict[str, list[str]] = {}  # the variables that each function sets for its caller
    for name, offset, arguments in _commands(script.text.content):
        match name:
            case "if" | "while" | "macro":
                script.begin(is_loop=name == "while")
            case "elseif" | "else":
                script.branch(is_last=name == "else")
            case "endif" | "endwhile" | "endmacro" | "endforeach" | "endfunction":
                script.end(is_local=name == "endfunction")
            case "function" | "foreach":
                script.begin(is_loop=name == "foreach")
                _bind_parameters(script, name, arguments)
                if name == "function" and arguments:
                    results[arguments[0].text.lower()] = []
            case "set" if arguments and arguments[-1].text == "PARENT_SCOPE":
                next(reversed(results.values()), []).append(arguments[0].text)
            case _ if name in results:
                for result in results[name]:
                    script.set(result, script.unknown(f"${{{result}}}", offset))
            case _ if name in _RUNNERS:
                _run(script, arguments)
            case _ if arguments:
                _assign(script, name, arguments)


def _commands(content: str) -> Iterator[tuple[str, int, list[_Argument]]]:
    """The name of each in lower case, an offset in it, and its arguments."""
    name, depth, arguments = "", 0, list[_Argument]()
    for token in _TOKEN.finditer(content):
        kind = token.lastgroup
        if kind == "bracket":
            depth = depth + 1 if token[0] == "(" else max(0, depth - 1)
            if depth == 0:
                yield name, token.start(), arguments
                arguments = []
        elif kind in ("bracketed", "quoted", "plain") and depth:
            arguments.append(_Argument(token[kind], token.start(kind)))
        elif kind == "plain":
            name = token[0].lower()


def _bind_parameters(script: Script, command: str, arguments: Sequence[_Argument]) -> None:
    if command == "function":
        for name, offset in arguments[1:]:
            script.set(name, script.unknown(f"${{{name}}}", offset))
    elif arguments:
        items, keyword = [], "ITEMS"
        for text, offset in arguments[1:]:
            if text in ("IN", "LISTS", "ITEMS", "ZIP_LISTS", "RANGE"):
                keyword = text
            else:
                written = {"ITEMS": text, "LISTS": f"${{{text}}}"}.get(keyword, "${item}")
                items.append(_Argument(written, offset))
        script.set_to_each(arguments[0].text, _expanded(script, items), arguments[0].offset)


def _assign(script: Script, command: str, arguments: list[_Argument]) -> None:
    words = [argument.text for argument in arguments]
    match command, *words:
        case "set", name, *_:
            given = list(takewhile(lambda one: one.text != "CACHE", arguments[1:]))
            # A policy decides whether a cache entry replaces a plain variable of its name.
            hiding = script.variables.get(name, ()) if "CACHE" in words else ()
            script.set(name, values.either(_expanded(script, given), hiding))
        case "list", "APPEND", name, *_:
            script.append(name, script.literal(" ", 0), _expanded(script, arguments[2:]))
        case "list", "PREPEND", name, *_:
            added, rest = _expanded(script, arguments[2:]), script.variables.get(name, EMPTY)
            script.set(name, values.joined((added, script.literal(" ", 0), rest)))
        case "string", "APPEND", name, *_:
            script.append(name, _expanded(script, arguments[2:]))
        case "separate_arguments", name, _, _, *_:
            script.set(name, _expanded(script, arguments[-1:]))
        case "file", "GLOB" | "GLOB_RECURSE" as mode, name, *_:
            patterns = (
                _Argument(text.replace("*", "**") if mode == "GLOB_RECURSE" else text, offset)
                for text, offset in arguments[2:]
                if "*" in text
            )
            script.set(name, _expanded(script, list(patterns)))
        case "find_program", name, *others:
            script.set(name, script.unknown(" ".join((name, *others[:2])), arguments[0].offset))
        case ("get_filename_component", name, *_) | (_, "GET" | "JOIN", *_, name):
            script.set(name, script.unknown(f"${{{name}}}", arguments[0].offset))
        case _ if command in _COMPUTING and words[0] not in _ONLY_READING:
            for name, offset in arguments:
                if name in script.variables:
                    script.set(name, script.unknown(f"${{{name}}}", offset))


def _run(script: Script, arguments: Sequence[_Argument]) -> None:
    sections: list[tuple[str, list[_Argument]]] = [("", [])]
    for argument in arguments:
        if _KEYWORD.fullmatch(argument.text):
            sections.append((argument.text, []))
        elif argument.text != "ARGS":
            # Only a quoted argument has spaces of its own, and it stays one word.
            sections[-1][1].append(argument._replace(text=argument.text.replace(" ", _SPACE)))
    folder = dict(sections).get("WORKING_DIRECTORY")
    directory = script.resolved(_expanded(script, folder)) if folder else None
    for keyword, words in sections:
        if keyword == "COMMAND":
            script.run(_expanded(script, words), directory)


def _expanded(script: Script, arguments: Sequence[_Argument]) -> Alternatives:
    """The arguments, with spaces between them."""
    parts: list[Alternatives] = []
    for text, offset in arguments:
        parts += script.literal(" ", offset), *_parts(script, text, offset)
    return values.joined(parts[1:])


def _parts(script: Script, text: str, offset: int) -> Iterator[Alternatives]:
    def literal(start: int, end: int | None) -> Alternatives:
        plain = text[start:end].replace('\\"', '"')
        return values.translated(script.as_one_line(plain, offset + start), _AS_WORDS)

    at = 0
    for found in _REFERENCE.finditer(text):
        yield literal(at, found.start())
        start, at = offset + found.start(), found.end()
        if found["name"] is not None and not found["space"]:
            yield script.get(found["name"], found[0], start)
        elif condition := _CONDITIONAL.match(found["generated"] or ""):
            inner = _parts(script, found["generated"][condition.end() :], start)
            yield values.either(values.joined(inner), EMPTY)
        else:
            yield script.unknown(found[0], start)
    yield literal(at, None)
