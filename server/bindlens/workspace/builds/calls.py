"""Recognises runs of a shader compiler in a build's command lines, and sorts out their flags."""

import os
import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import accumulate, dropwhile

from bindlens import compilers
from bindlens.compilers.options import INPUT, UNKNOWN, Given, absolute
from bindlens.invocation import CommandError, FlagOrigin
from bindlens.workspace.builds import shadermake, values
from bindlens.workspace.builds.flags import OPAQUE, Call, Flag, call_with, merged
from bindlens.workspace.builds.values import Alternatives, Piece, Value
from bindlens.workspace.configuration import response_files, shell
from bindlens.workspace.configuration.response_files import Loader
from bindlens.workspace.inference.names import FileKind, kind_of

PROGRAM_NAME = re.compile(r"[df]xc|slangc|glslc|glslang|shadermake", re.IGNORECASE)
# Flags that tell which compiler a variable such as `$COMPILER` holds. The first match decides.
_TELLTALES = {
    "slangc": re.compile(r"-target (?:spirv|dxil|dxbc|hlsl|metal|wgsl)\b"),
    "dxc": re.compile(r"-spirv\b|-fspv-|-fvk-|[-/]T ?[a-z]{2,3}_6_"),
    "fxc": re.compile(r"/T ?(?:[vhdgpc]s|fx)_[45]_"),
    "glslc": re.compile(r"-fshader-stage|--target-env="),
    "glslang": re.compile(r"--target-env "),
}
_SHELL_KEYWORDS = {"do", "then", "else", "if", "!", "{"}

# What the name of a variable says of a word that is nothing but that variable.
_HOLDS_NO_LAYOUT_FLAG = re.compile(r"def|macro|inc|depfile|debug|warn|-[DI]\b", re.IGNORECASE)
_HOLDS_FLAGS = re.compile(r"flag|opt|offset|arg[snv]|param|shift|extra|[$%]\{?[@*]", re.IGNORECASE)
_HOLDS_FILE = re.compile(r"file|shader|src|source|input|path", re.IGNORECASE)


def calls_in(line: Alternatives, directory: str, load: Loader) -> list[Call]:
    """The compiler runs in a shell line. A flag that only some alternatives have is uncertain."""
    alike: dict[Hashable, list[Call]] = defaultdict(list)
    for value in line:
        for number, (words, folder) in enumerate(_commands(value, directory)):
            for call in _calls(words, folder, load):
                alike[number, call.compiler, call.target, call.inputs].append(call)
    return [merged(calls) for calls in alike.values()]


def _calls(words: Sequence[Piece], directory: str, load: Loader) -> list[Call]:
    """None if the words run another program, or cannot be understood."""
    if (program := _program(words)) is None:
        return []
    origin = FlagOrigin(program, words[0].path, words[0].line)
    words = [one for word in words for one in _with_response_file(word, directory, load)]
    arguments = (program, *(word.text for word in words[1:]))
    try:
        if compiler := compilers.compiler_named(program):
            given = compilers.scan_command(compiler, arguments)
        else:
            options, _ = _sorted_out(shadermake.scan_call(arguments[1:]), words, has_input=False)
            return list(shadermake.calls(options, origin))
    except CommandError:
        return []
    flags, inputs = _sorted_out(given, words, has_input=True)
    if not inputs and not any(flag.name == OPAQUE for flag in flags):
        return []  # as in `dxc --version`
    patterns = tuple(_pattern(glob, directory) for one in inputs for glob in values.globs(one))
    if (call := call_with(program, flags, directory, origin, patterns or ("**",))) is None:
        return []
    if call.uncertain or values.has_hole("".join((directory, *inputs))):
        return [call]
    whole = tuple(map(values.readable, arguments))
    return [call._replace(arguments=whole, directory=values.readable(directory))]


def _commands(value: Value, directory: str) -> Iterator[tuple[list[Piece], str]]:
    text = values.text_of(value)
    if not PROGRAM_NAME.search(text) and not any(sign.search(text) for sign in _TELLTALES.values()):
        return
    try:
        commands = shell.commands(text, directory)
    except CommandError:
        return
    ends, at = list(accumulate(len(piece.text) for piece in value)), 0
    for command in commands:
        words = []
        for word in dropwhile(_SHELL_KEYWORDS.__contains__, command.arguments):
            # Splitting keeps no positions, but the words come in order.
            start = text.find(word, at)
            piece = value[min(bisect_right(ends, max(at, start)), len(value) - 1)]
            at = at if start < 0 else start + len(word)
            if word:
                words.append(Piece(values.mask_path(word), piece.path, piece.line))
        if words:
            yield words, command.directory


def _with_response_file(word: Piece, directory: str, load: Loader) -> list[Piece]:
    """The words of `@file`. If it cannot be read, as before a build writes it, they are a hole."""
    if not word.text.startswith("@"):
        return [word]
    try:
        held = response_files.words(values.readable(word.text), values.readable(directory), load)
    except CommandError:
        return [word._replace(text=values.hole(f"the flags in {word.text}"))]
    return [Piece(values.mask_path(one.flag), one.path, one.line) for one in held]


def _program(words: Sequence[Piece]) -> str | None:
    """The plain name of the compiler that these words run."""
    name = words[0].text.rpartition("/")[2].lower().removesuffix(".exe")
    if compilers.compiler_named(name) or name == "shadermake":
        return name
    if not values.has_hole(name) and "::" not in name:  # CMake has `Vulkan::glslc`
        return None
    if named := PROGRAM_NAME.findall(values.readable(name)):
        return str(named[-1]).lower()
    line = " ".join(word.text for word in words[1:])
    return next((program for program, sign in _TELLTALES.items() if sign.search(line)), None)


def _sorted_out(
    given: Iterable[Given], words: Sequence[Piece], *, has_input: bool
) -> tuple[list[Flag], list[str]]:
    """The flags and the input files. A word that is only a hole may be either."""
    flags, inputs, unnamed, at = [], [], [], 0
    lowered = [word.text.lower() for word in words]
    for one in given:
        arguments = tuple(one.text.split(" "))
        at = lowered.index(arguments[0].lower(), at + 1)
        origin = FlagOrigin(values.readable(one.text), words[at].path, words[at].line)
        if one.name == UNKNOWN:
            flags += [Flag(OPAQUE, (), arguments, origin)] if values.is_hole(one.text[1:]) else []
        elif one.name != INPUT:
            flags.append(Flag(one.name, one.values, arguments, origin))
        elif not values.is_hole(one.text) or _names_shaders(one.text):
            inputs.append(one.text)
        elif _HOLDS_NO_LAYOUT_FLAG.search(origin.flag):
            flags.append(Flag("-D", (one.text,), arguments, origin))
        elif _HOLDS_FILE.search(origin.flag) and not _HOLDS_FLAGS.search(origin.flag):
            inputs.append(one.text)
        else:
            unnamed.append(Flag(OPAQUE, (), arguments, origin))
    files = [flag for flag in unnamed if not _HOLDS_FLAGS.search(flag.origin.flag)]
    if has_input and files and not inputs:
        inputs.append(files[-1].arguments[0])
        unnamed.remove(files[-1])
    return flags + unnamed, [one for one in inputs if _names_shaders(one)] or inputs


def _names_shaders(word: str) -> bool:
    return any(
        kind_of(glob) in (FileKind.SHADER, FileKind.AMBIGUOUS) for glob in values.globs(word)
    )


def _pattern(glob: str, directory: str) -> str:
    """An absolute pattern; or one that starts with `**`, if it is not known where it starts."""
    if glob.startswith("**") or (values.has_hole(directory) and not os.path.isabs(glob)):
        return os.path.normpath("**/" + glob.removeprefix("**/")).replace("../", "")
    return absolute(glob, values.readable(directory))
