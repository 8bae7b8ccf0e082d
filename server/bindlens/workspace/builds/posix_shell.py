"""Scripts for `sh` and `bash`."""

import re
from collections.abc import Iterator, Sequence
from contextlib import nullcontext

from bindlens.workspace.builds import values
from bindlens.workspace.builds.script import Script
from bindlens.workspace.builds.values import EMPTY, Alternatives

_BRACKETED = r"\((?:[^()]|\((?:[^()]|\([^()]*\))*+\))*+\)"
_EXPANSION = (
    rf"\${_BRACKETED}|\$\{{(?:[^{{}}]|\{{[^{{}}]*\}})*+\}}|`[^`]*`|\$(?:[A-Za-z_]\w*|[\d@*])"
)
_QUOTED = rf"""'[^']*'|"(?:\\.|{_EXPANSION}|[^"\\])*+\""""
_TOKEN = re.compile(
    rf"""(?P<skipped>\#[^\n]*|\\\n|<<-?[ ]*['"]?(?P<mark>\w+)['"]?.*?(?:\n\s*(?P=mark)\b|\Z))
    |(?P<arithmetic>\({_BRACKETED}\))
    |(?P<end>;;|[;\n()]|&&|\|\|?)
    |(?P<word>\w+\+?={_BRACKETED}|(?:{_QUOTED}|{_EXPANSION}|\\[^\n]|[^\s;()|'"\\&]|&(?!&))++)""",
    re.DOTALL | re.VERBOSE,
)
_PART = re.compile(rf"(?P<quoted>{_QUOTED})|(?P<expansion>{_EXPANSION})", re.DOTALL)
_PART_IN_QUOTES = re.compile(rf"(?P<expansion>{_EXPANSION})")
_ASSIGNMENT = re.compile(r"([A-Za-z_]\w*)(\+?)=")
_VARIABLE = re.compile(r"\$(\w+)|\$\{(\w+)(?:\[[@*]\]|[-=].*|:[-=](?P<default>.*))?\}")
_NAME = re.compile(r"(?<![\w$])(?<![^-]-)[A-Za-z_]\w*")  # but no option, such as the `-r` of `read`
_OWN_FOLDER = re.compile(r"""dirname[^/]*(?:\$0|\$\{0|BASH_SOURCE)[^/]*(?:/dev/null[^/]*)?$""")
_DECLARING = {"export", "local", "readonly", "declare", "typeset"}
_SKIPPED = {"then", "do", "!", "{"}

_Word = re.Match[str]


def walk(script: Script) -> None:
    folders: list[str] = []  # one for each open bracket, since a subshell's `cd` ends with it
    before = ""
    for words, ending in _statements(script.text.content):
        _statement(script, words, is_conditional=before in ("&&", "||"))
        ends_pattern = before == ";;" or (bool(words) and words[0][0] == "case")
        if ending == "(":
            folders.append(script.directory)
        elif ending == ")" and folders and not ends_pattern:
            script.directory = folders.pop()
        elif ending == ";;":
            script.branch()
        if words or ending != "\n":  # what an operator joins may be on a later line
            before = ";;" if ends_pattern and ending in ("\n", "|") else ending


def _statements(content: str) -> Iterator[tuple[list[_Word], str]]:
    """The words of each simple command, and the operator after it."""
    words: list[_Word] = []
    for token in _TOKEN.finditer(content):
        if token["word"] or token["arithmetic"]:
            words.append(token)
        elif token["end"]:
            yield words, token["end"]
            words = []
    yield words, ""


def _statement(script: Script, words: Sequence[_Word], *, is_conditional: bool) -> None:
    while words and words[0][0] in _SKIPPED | _DECLARING | {"if", "elif", "else", "function"}:
        keyword, words = words[0][0], words[2 if words[0][0] == "function" else 1 :]
        if keyword in ("if", "{"):
            script.begin()
        elif keyword in ("elif", "else"):
            script.branch(is_last=keyword == "else")
        elif keyword in _DECLARING:
            words = [word for word in words if not word[0].startswith("-")]
    match [word[0] for word in words]:
        case ["fi" | "done" | "esac" | "}", *_]:
            script.end()
        case ["for", name, *_] if not name.startswith("(("):
            script.begin(is_loop=True)
            script.set_to_each(name, _line(script, words[3:]), words[0].start())
        case ["for" | "while" | "until" | "case" as keyword, *_]:
            script.begin(is_loop=keyword != "case")
            _statement(script, words[1:] if keyword != "case" else (), is_conditional=False)
        case [first, *_] if first in ("read", "let") or first.startswith("(("):
            for name in _NAME.findall(" ".join(word[0] for word in words)):
                script.set(name, script.unknown(f"${name}", words[0].start()))
        case ["unset", *names]:
            with script.sometimes() if is_conditional else nullcontext():
                for name in names:
                    script.set(name, EMPTY)
        case ["cd" | "pushd" | "popd" as command, *_]:
            script.change_folder(command, _line(script, words[1:2]))
        case [_, *_] if not all(_ASSIGNMENT.match(word[0]) for word in words):
            script.run(_line(script, words))
        case [_, *_] if is_conditional:
            with script.sometimes():
                _assign(script, words)
        case _:
            _assign(script, words)


def _assign(script: Script, words: Sequence[_Word]) -> None:
    for word in words:
        if not (assignment := _ASSIGNMENT.match(word[0])):
            continue
        start, end = word.start() + assignment.end(), word.end()
        if word.string.startswith("(", start):
            items = [one for one in _TOKEN.finditer(word.string, start + 1, end - 1) if one["word"]]
            value = values.joined((script.literal(" ", start), _line(script, items)))
        else:
            value = values.joined(_parts(script, start, end, _PART, keeps_together=False))
        (script.append if assignment[2] else script.set)(assignment[1], value)


def _line(script: Script, words: Sequence[_Word]) -> Alternatives:
    parts: list[Alternatives] = []
    for word in words:
        parts += _parts(script, word.start(), word.end(), _PART, keeps_together=True)
        parts.append(script.literal(" ", word.end()))
    return values.joined(parts)


def _parts(
    script: Script, start: int, end: int, pattern: re.Pattern[str], *, keeps_together: bool
) -> Iterator[Alternatives]:
    """A word without its quotes. In an assignment, they do not keep it from being split later."""
    content = script.text.content

    def literal(start: int, end: int) -> Alternatives:
        return script.as_one_line(content[start:end], start)

    for found in pattern.finditer(content, start, end):
        yield literal(start, found.start())
        start, inside = found.end(), (found.start() + 1, found.end() - 1)
        if found.lastgroup == "expansion":
            yield _expansion(script, found)
            continue
        if found[0].startswith("'"):
            quoted = literal(*inside)
        else:
            quoted = values.joined(_parts(script, *inside, _PART_IN_QUOTES, keeps_together=False))
        yield values.as_one_word(quoted) if keeps_together and "[@]" not in found[0] else quoted
    yield literal(start, end)


def _expansion(script: Script, found: re.Match[str]) -> Alternatives:
    if variable := _VARIABLE.fullmatch(found.string, *found.span()):
        value = script.get(variable[1] or variable[2], found[0], found.start())
        if not variable["default"] or all(map(values.text_of, value)):
            return value
        default = _parts(script, *variable.span("default"), _PART, keeps_together=False)
        return values.either(tuple(filter(values.text_of, value)), values.joined(default))
    if _OWN_FOLDER.search(found[0]):
        return script.literal(script.folder, found.start())
    return script.unknown(found[0], found.start())
