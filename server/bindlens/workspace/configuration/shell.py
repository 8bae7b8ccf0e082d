"""Reads command lines as a shell would split them. Nothing is ever run or expanded."""

import re
import shlex
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from bindlens import limits
from bindlens.compilers.options import absolute
from bindlens.invocation import CommandError

_UNCLOSED = "a quotation mark in this command line is never closed"
_NO_BREAK_SPACE = re.compile("[\u00a0\u2007\u202f]")  # as pasted from a web page
_QUOTED = re.compile(r"\"[^\"]*\"|'[^']*'")

# Few tools quote `-DMASK=(1<<2)|1`, so most operators count only at the edge of a word.
_GAP = re.compile(r"(?:[ \t\r]|[\\^]\r?\n)*")
_OPERATOR = re.compile(r"&&|\|\||\n|;|[|&](?!\S)")
_REDIRECTION = re.compile(r"[\d&]?(?:>>?|<)(?P<stream>&[\d-])?[ \t]*")
_WORD_END = r"&&|;(?!\S)|[\\^]\r?\n"
_POSIX_WORD = re.compile(
    rf"""(?:(?!{_WORD_END})(?:"(?:\\.|[^"\\])*+"|'[^']*'|\\.|[^\s"']))++""", re.ASCII
)
_POSIX_QUOTING = re.compile(r""""((?:\\.|[^"\\])*+)"|'([^']*)'|\\(.)""")
_WINDOWS_WORD = re.compile(
    rf"""(?:(?!{_WORD_END})(?:\\[\\"]|"(?:\\[\\"]|[^"])*+"|\^.|[^\s"]))++""", re.ASCII
)
_WINDOWS_QUOTING = re.compile(r'(\\++)(")?|"|\^([&|<>^])')
_SINGLE_QUOTED = re.compile(r"(?:-\w+=?)?'")
# A drive, a backslash that no POSIX shell needs, or one that ends a folder before the next option.
_WINDOWS_PATH = re.compile(r"""^(?:[-/]\w+?=?)?"?[A-Za-z]:[\\/]|\\[\w.]|\\ -[A-Za-z]""")
_CMD = re.compile(
    r'(?:"[^"]*[\\/]cmd(?:\.exe)?"|(?:\S{0,260}[\\/])?cmd(?:\.exe)?|%comspec%)'
    r"(?:\s+/[abd-jl-z]\S*)*\s+/[ck]\s*",
    re.IGNORECASE,
)
_QUOTED_PROGRAM = re.compile(r'"[^"&]*\.exe"', re.IGNORECASE)
_ASSIGNMENT = re.compile(r"\w+=")

_SHELLS = {"sh", "bash", "dash", "zsh"}
# Programs that only start another, and those of their own options that take a value.
_LAUNCHERS = {
    **dict.fromkeys(("call", "ccache", "command", "exec", "sccache", "time", "wine", "wine64"), ()),
    "env": ("-u", "--unset", "--modify", "-C", "--chdir"),
    "nice": ("-n",),
    "xcrun": ("-sdk", "--sdk"),
}


class ShellCommand(NamedTuple):
    """One program that a shell would start, and the folder that it would start in."""

    arguments: tuple[str, ...]
    directory: str


def split_command(line: str) -> list[str]:
    """The words of a line that a person wrote for no shell in particular.

    Quotes work as in a POSIX shell, but a backslash escapes only `"`, since paths are full of them.
    """
    _refuse_no_break_spaces(line)
    try:
        return shlex.split(re.sub(r'\\(?!")', r"\\\\", line))
    except ValueError:
        raise CommandError(_UNCLOSED) from None


def commands(line: str | Sequence[str], directory: str) -> list[ShellCommand]:
    """The programs that a build's line would start, in order. Raises CommandError.

    The line is written for a POSIX shell or for `cmd`, or is already split into words. Changes of
    folder are followed, redirections are dropped, and wrappers such as `cmd /C`, `sh -c` and
    `cmake -E env` give way to what they wrap.
    """
    return list(_commands(line, directory, windows=bool(_WINDOWS_PATH.search(directory)), depth=0))


def _commands(
    line: str | Sequence[str], directory: str, *, windows: bool, depth: int
) -> Iterator[ShellCommand]:
    if depth > limits.NESTING:
        raise CommandError(f"this command line has more than {limits.NESTING} nested commands")
    earlier = []  # the folders that `popd` or the end of a subshell goes back to
    for words in _statements(line, windows) if isinstance(line, str) else _split_at_and(line):
        name, rest = program_name(words[0]), words[1:]
        if name in ("(", "pushd"):
            earlier.append(directory)
        if name in (")", "popd"):
            directory = earlier.pop() if earlier else directory
        elif name in ("cd", "chdir", "pushd"):
            folder = " ".join(word for word in rest if word.lower() not in ("/d", "--", "-p", "-l"))
            directory = absolute(folder, directory)
        elif wrapped := _wrapped(name, words):
            inner, folder = wrapped
            on_windows = windows or name == "cmd"
            yield from _commands(
                inner, absolute(folder, directory), windows=on_windows, depth=depth + 1
            )
        elif name != "(":
            yield ShellCommand(tuple(words), directory)


def _wrapped(name: str, words: Sequence[str]) -> tuple[str | Sequence[str], str] | None:
    """If these words only start another command: that command, and the folder that it starts in."""
    match name, *words[1:]:
        case "cmake", "-E", "chdir", folder, *command:
            return command, folder
        case "cmake", "-E", "env" | "time", *_:
            return words[2:], "."
        case "cmd", *rest if starts := [n for n, w in enumerate(rest) if w.lower() in ("/c", "/k")]:
            command = rest[starts[0] + 1 :]
            return command[0] if len(command) == 1 else command, "."
        case shell, *rest if shell in _SHELLS:
            pairs = pairwise(rest)
            return next(((line, ".") for flag, line in pairs if re.match(r"-\w*c$", flag)), None)
    if name not in _LAUNCHERS and not _ASSIGNMENT.match(words[0]):
        return None
    at, folder = 1, "."
    while at < len(words) and (words[at].startswith("-") or _ASSIGNMENT.match(words[at])):
        option, _, value = words[at].partition("=")
        if words[at] in _LAUNCHERS.get(name, ()) and at + 1 < len(words):
            at, value = at + 1, words[at + 1]
        at, folder = at + 1, value if option in ("-C", "--chdir") else folder
    return words[at:], folder


def _statements(line: str, windows: bool) -> Iterator[list[str]]:
    """The words between operators. A subshell's `(` and `)` are statements of their own."""
    _refuse_no_break_spaces(line)
    words: list[str] = []
    at = subshells = 0
    while (gap := _GAP.match(line, at)) and (at := gap.end()) < len(line):
        if operator := _OPERATOR.match(line, at):
            yield from filter(None, [words])
            words, at = [], operator.end()
        elif not words and line[at] in "(@":  # `@` only hides a line of a batch file or a Makefile
            if line[at] == "(":
                subshells += 1
                yield ["("]
            at += 1
        elif not words and (cmd := _CMD.match(line, at)):
            yield ["cmd", "/c", _without_outer_quotes(line[cmd.end() :])]
            return
        elif redirection := _REDIRECTION.match(line, at):
            at = redirection.end()
            at = at if redirection["stream"] else _word(line, at, windows)[1]
        else:
            start, (word, at) = at, _word(line, at, windows)
            windows |= not words and bool(_WINDOWS_PATH.search(line[start:at]))
            if subshells and line[at - 1] == ")" and word.count(")") > word.count("("):
                yield from filter(None, [[*words, *filter(None, [word[:-1]])], [")"]])
                words, subshells = [], subshells - 1
            else:
                words.append(word)
    yield from filter(None, [words])


def _word(line: str, start: int, windows: bool) -> tuple[str, int]:
    """A word without its quoting, and its end. One that holds a Windows path is read as there."""
    found = _POSIX_WORD.match(line, start)
    windows = windows or bool(found and _WINDOWS_PATH.search(found[0]))
    if windows and not _SINGLE_QUOTED.match(line, start):
        found = _WINDOWS_WORD.match(line, start)
        word = _WINDOWS_QUOTING.sub(_unquote_for_windows, found[0]) if found else ""
    else:
        word = _POSIX_QUOTING.sub(_unquote_for_posix, found[0]) if found else ""
    end = found.end() if found else start + 1
    if line.startswith(("'", '"'), end if found else start):
        raise CommandError(_UNCLOSED)
    return word, end


def _unquote_for_posix(quoting: re.Match[str]) -> str:
    double, single, escaped = quoting.groups("")
    return re.sub(r'\\([\\"$`])', r"\1", double) + single + escaped


def _unquote_for_windows(quoting: re.Match[str]) -> str:
    """Backslashes are ordinary, except that before a quote each pair stands for one."""
    backslashes, quote, escaped = quoting.groups("")
    if not quote:
        return backslashes + escaped
    pairs, odd = divmod(len(backslashes), 2)
    return backslashes[:pairs] + (quote if odd else "")


def _without_outer_quotes(line: str) -> str:
    """`cmd /C` drops the first and the last quote of its line, whatever lies between them."""
    if not line.startswith('"') or _QUOTED_PROGRAM.match(line):
        return line
    return "".join(line[1:].rsplit('"', 1))


def _split_at_and(words: Sequence[str]) -> Iterator[Sequence[str]]:
    start = 0
    for end, word in enumerate((*words, "&&")):
        if word == "&&":
            yield from filter(None, [words[start:end]])
            start = end + 1


def program_name(word: str) -> str:
    """Without its folder and `.exe`, in lower case."""
    return re.split(r"[\\/]", word)[-1].lower().removesuffix(".exe")


def _refuse_no_break_spaces(line: str) -> None:
    if _NO_BREAK_SPACE.search(line) and _NO_BREAK_SPACE.search(_QUOTED.sub("", line)):
        raise CommandError(
            "this command line has a no-break space; retype it, or quote the name that holds it"
        )
