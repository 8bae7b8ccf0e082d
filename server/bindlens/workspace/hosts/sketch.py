"""What a search of a host file's text finds. It decides which few files are worth parsing."""

import re
from typing import NamedTuple

from bindlens.caches import cached_on_owner
from bindlens.checks.hosts.pair import key_of
from bindlens.source.text import Text

_STRING = re.compile(r'"([\w./\\$%{}+ -]{3,200})"')
_INCLUDE = re.compile(r'#[ \t]*include[ \t]*["<]([^">\n]+\.\w+)[">]')
_PAIR = re.compile(r"bindlens:\s*pair\[\s*([^\]:\n]+?)\s*(?::\s*([^\]\n]+?)\s*)?\]")
_UNPAIRED = re.compile(r"bindlens:\s*unpaired\b")
_NOT_CODE = re.compile(r'//[^\r\n]*|/\*.*?(?:\*/|\Z)|"(?:\\.|[^"\\\r\n])*"?', re.DOTALL)
_BINARY = re.compile(r"\]\s*=\s*\{(?:\s*\d\w*\s*,){16}")
_BRACE = re.compile(r"[{}]")
_HEAD = re.compile(r"\b(?:struct|class)\b(?:\s*\w+\s*\(+[^()]*\)+)?\s*(\w*)[^()]*$")
_DECLARED = re.compile(r"\b([^\W\d]\w*)\s*(?:[;,\[=]|:(?!:)|$)")
_LONGEST_HEAD = 300  # characters before a brace
_UNCLOSED = 4  # braces that are supplied at the end, so that a broken struct is noticed


class Record(NamedTuple):
    name: str
    keys: frozenset[str]  # of every word that may be a member's name


@cached_on_owner
def strings(text: Text) -> frozenset[str]:
    """Those that could name a file or a member, also in an `#include` or in a `pair[...]`."""
    declared = (file for file, _ in declared_pairs(text.content))
    return frozenset((*_STRING.findall(text.content), *declared))


@cached_on_owner
def includes(text: Text) -> tuple[str, ...]:
    return tuple(name.replace("\\", "/") for name in _INCLUDE.findall(text.content))


@cached_on_owner
def words(text: Text) -> frozenset[str]:
    return frozenset(re.findall(r"\w+", text.content))


@cached_on_owner
def keys(text: Text) -> frozenset[str]:
    return frozenset(map(key_of, words(text)))


@cached_on_owner
def records(text: Text) -> tuple[Record, ...]:
    """Its structs and classes, judged by their braces."""
    if "struct" not in text.content and "class" not in text.content:
        return ()
    code, found, start = _NOT_CODE.sub(" ", text.content) + "}" * _UNCLOSED, [], 0
    opened: list[tuple[str, list[str]] | None] = []
    for brace in _BRACE.finditer(code):
        before, start = code[start : brace.start()], brace.end()
        if opened and opened[-1]:
            opened[-1][1].extend(_DECLARED.findall(before))
        if brace[0] == "{":
            head = _HEAD.search(before[-_LONGEST_HEAD:].rpartition(";")[2])
            opened.append((head[1], []) if head else None)
        elif opened and (closed := opened.pop()):
            found.append(Record(closed[0], frozenset(map(key_of, closed[1])) - {""}))
    return tuple(found)


def is_compiled(text: Text) -> bool:
    """Whether it is a header that holds a shader's binary as an array."""
    return not records(text) and _BINARY.search(text.content) is not None


def declared_pairs(text: str) -> list[tuple[str, str]]:
    """The file and the buffer of each `bindlens: pair[FILE:BUFFER]`. The buffer may be empty."""
    return _PAIR.findall(text) if "bindlens:" in text else []


def is_unpaired(comment: str) -> bool:
    return _UNPAIRED.search(comment) is not None
