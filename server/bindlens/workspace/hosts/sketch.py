"""What a search of a host file's text finds. It decides which few files are worth parsing."""

import re
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from bindlens import limits
from bindlens.caches import cached_on_owner
from bindlens.checks.hosts.pair import key_of
from bindlens.source.files import Files, Unreadable
from bindlens.source.text import Text
from bindlens.workspace.hosts import naming

_WORD = re.compile(r"\w+")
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


class Sketch:
    """Of one version of a file. It holds no text, since a project has tens of megabytes of it."""

    def __init__(self, files: Files, path: str) -> None:
        self._files, self._path = files, path
        self.trouble = ""  # why it is not searched, in words that complete "The file ..."
        content = self._content()
        self.size = len(content)
        self.declared_pairs = declared_pairs(content)
        self.includes = tuple(name.replace("\\", "/") for name in _INCLUDE.findall(content))
        # Those that could name a file or a member, also in an `#include` or in a `pair[...]`.
        declared = (file for file, _ in self.declared_pairs)
        self.strings = frozenset((*_STRING.findall(content), *declared))
        self.says_struct = "struct" in content

    @cached_property
    def stems(self) -> Sequence[tuple[str, str]]:
        """Each stem of a shader that one of its strings may name, with that string."""
        names = (name for name in sorted(self.strings) if " " not in name or "." in name)
        return [(stem, name) for name in names for stem in naming.stems(name)]

    @cached_property
    def words(self) -> frozenset[str]:
        return frozenset(_WORD.findall(self._content()))

    @cached_property
    def records(self) -> tuple[Record, ...]:
        return _records(self._content())

    @cached_property
    def is_compiled(self) -> bool:
        """Whether it is a header that holds a shader's binary as an array."""
        return not self.records and _BINARY.search(self._content()) is not None

    def _content(self) -> str:
        try:
            content = self._files.skim(self._path).content
        except Unreadable as error:
            self.trouble = error.reason
            return ""
        if len(content) > limits.HOST_CHARACTERS:
            self.trouble = "is too long to be read as host code"
            return ""
        return content


class Sketches:
    """Keeps each until its file changes."""

    def __init__(self, files: Files) -> None:
        self._files = files
        self._version = files.version
        self._known: dict[str, Sketch] = {}

    def of(self, path: str) -> Sketch:
        files = self._files
        if self._version != files.version:
            for changed in files.changed_since(self._version):
                self._known.pop(changed, None)
            self._version = files.version
        files.consulted.add(path)
        return self._known.get(path) or self._known.setdefault(path, Sketch(files, path))


@cached_on_owner
def keys(text: Text) -> frozenset[str]:
    return frozenset(map(key_of, set(_WORD.findall(text.content))))


def _records(content: str) -> tuple[Record, ...]:
    """Its structs and classes, judged by their braces."""
    if "struct" not in content and "class" not in content:
        return ()
    code, found, start = _NOT_CODE.sub(" ", content) + "}" * _UNCLOSED, [], 0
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


def declared_pairs(text: str) -> list[tuple[str, str]]:
    """The file and the buffer of each `bindlens: pair[FILE:BUFFER]`. The buffer may be empty."""
    return _PAIR.findall(text) if "bindlens:" in text else []


def is_unpaired(comment: str) -> bool:
    return _UNPAIRED.search(comment) is not None
