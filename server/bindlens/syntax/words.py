"""Sorting the flat run of words that starts a declaration into modifiers, type and name."""

import re
from collections.abc import Iterator, Sequence
from enum import Enum, auto
from itertools import pairwise
from typing import NamedTuple

from bindlens.syntax.records import Bracketed, Fragment, Head, TypeSyntax

# These never name a type, so one that stands just before the name means that no type is written.
_RESERVED = """
    const static uniform extern export inline in out inout public private internal volatile let var
    func typedef typealias using import __import __include __exported module implementing
    type_param __generic_value_param associatedtype cbuffer tbuffer buffer invariant precise
    precision groupshared row_major column_major no_diff __ref __constref each expand syntax
    attribute_syntax semantic __constraint __associatedfunc technique technique10
    technique11 pass
"""
# Each of these is a modifier in some language, and an ordinary name in another.
_CONTEXTUAL = """
    signed unsigned long short unorm snorm constexpr globallycoherent reordercoherent
    nointerpolation noperspective linear sample centroid center point line triangle lineadj
    triangleadj vertices indices primitives payload pervertex dyn some override require param
    dynamic_uniform typename friend virtual explicit final __builtin __global __prefix __postfix
    __extern_cpp __transparent template __generic
    flat smooth patch highp mediump lowp coherent restrict readonly writeonly
    devicecoherent queuefamilycoherent workgroupcoherent subgroupcoherent shadercallcoherent
    nonprivate nontemporal nonuniformEXT subroutine __explicitInterpAMD pervertexNV pervertexEXT
    perprimitiveNV perprimitiveEXT perviewNV spirv_by_reference spirv_literal
"""
# These say where a variable or a block lives.
_STORAGE = """
    cbuffer tbuffer uniform buffer in out inout attribute varying shared taskNV taskPayloadSharedEXT
    tileImageEXT rayPayloadNV rayPayloadEXT rayPayloadInNV rayPayloadInEXT hitAttributeNV
    hitAttributeEXT callableDataNV callableDataEXT callableDataInNV callableDataInEXT
    hitObjectAttributeNV hitObjectAttributeEXT resourceheap samplerheap
"""
STORAGE = frozenset(_STORAGE.split())
RESERVED = frozenset(_RESERVED.split())
MODIFIERS = RESERVED | STORAGE | frozenset(_CONTEXTUAL.split())
# Some language lets a struct have each of these names.
_MAY_BE_TYPES = frozenset(
    {"buffer", "each", "expand", "export", "func", "import", "internal", "let", "module", "pass"}
    | {"semantic", "syntax", "tbuffer", "technique", "var"}
)
NO_HEAD = Head()
_ATTRIBUTE = re.compile(
    r"(?:::\s*)?(?!\d)\w++(?:\s*+(?:::|\.)\s*+\w++)*+\s*+(?:[(<].*\)|=.*)?", re.DOTALL
)
_SIMPLE_ATTRIBUTE = r"[\w:]++(?:\([^()]*+\))?+"
_RUN_TOGETHER = re.compile(rf"{_SIMPLE_ATTRIBUTE}(?:\s++{_SIMPLE_ATTRIBUTE})++")


class WordKind(Enum):
    NAME = auto()
    BRACKETS = auto()  # a length or an attribute
    ATTRIBUTES = auto()
    LAYOUT = auto()
    POINTER = auto()


class Word(NamedTuple):
    kind: WordKind
    text: str
    start: int
    parts: tuple[Fragment, ...] = ()

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    @property
    def fragment(self) -> Fragment:
        return Fragment(self.text, self.start)


class Declared(NamedTuple):
    """The words of a declaration, sorted by their roles."""

    head: Head
    type: TypeSyntax | None
    name: Fragment
    suffixes: tuple[Fragment, ...]  # the name's own: `*` before it and lengths after it
    strays: tuple[Word, ...]  # words that are neither modifiers nor well-formed attributes


def name_words(text: str, start: int) -> Iterator[Word]:
    """One word, except that `const ::ns::T` is two."""
    first, separator, rest = text.partition("::")
    if separator and first.rstrip() in RESERVED:
        yield Word(WordKind.NAME, first.rstrip(), start)
        text, start = separator + rest, start + len(first)
    yield Word(WordKind.NAME, text, start)


def is_modifier(word: Word) -> bool:
    return word.text.partition("<")[0].rstrip() in MODIFIERS


def sort_words(words: Sequence[Word], *, needs_type: bool = False) -> Declared:
    """The last name is declared, the one before it is the type, and the others are modifiers."""
    names = [at for at, word in enumerate(words) if word.kind is WordKind.NAME]
    if not names:
        return Declared(
            head_of(words)[0], None, Fragment("", words[0].start if words else 0), (), ()
        )
    name_at = names.pop()
    while len(names) > 1 and words[names[-1]].text == "const" and not is_modifier(words[names[-2]]):
        names.pop()  # `float const x`
    type_at = names[-1] if names and _may_be_type(words[names[-1]], needs_type) else None
    after = words[name_at + 1 :]
    between = words[type_at + 1 : name_at] if type_at is not None else ()
    others = [word for word in (*between, *after) if word.kind not in _SUFFIXES]
    head, strays = head_of([*words[: name_at if type_at is None else type_at], *others])
    type_ = None
    if type_at is not None:
        type_ = TypeSyntax(words[type_at].fragment, suffixes(between))
    pointers = [word for word in words[:name_at] if word.kind is WordKind.POINTER and not type_]
    return Declared(head, type_, words[name_at].fragment, suffixes([*pointers, *after]), strays)


def _may_be_type(word: Word, needs_type: bool) -> bool:
    name = word.text.partition("<")[0].rstrip()
    return name not in RESERVED or (needs_type and name in _MAY_BE_TYPES)


_SUFFIXES = (WordKind.BRACKETS, WordKind.POINTER)


def suffixes(words: Sequence[Word]) -> tuple[Fragment, ...]:
    """Innermost first: `T* x[2][3]` is 2 arrays of 3 pointers."""
    found: list[Fragment] = []
    run = 0
    for word in words:
        if word.kind is WordKind.POINTER:
            found.append(word.fragment)
            run = len(found)
        elif word.kind is WordKind.BRACKETS:
            found.insert(run, word.parts[0] if word.parts else Fragment("", word.start))
    return tuple(found)


def head_of(words: Sequence[Word]) -> tuple[Head, tuple[Word, ...]]:
    """Modifiers and attributes, and the words that are neither."""
    if not words:
        return NO_HEAD, ()
    modifiers, strays, generics = set(), [], None
    attributes: list[Bracketed] = []
    qualifiers: list[Bracketed] = []
    for word in words:
        if word.kind is not WordKind.NAME:
            group = qualifiers if word.kind is WordKind.LAYOUT else attributes
            found = [one for part in word.parts for one in _each(part)]
            group += [Bracketed(one, word.start, word.end) for one in found]
            if not all(_ATTRIBUTE.fullmatch(one.text) for one in found):
                strays.append(word)
        elif is_modifier(word):
            modifier, arguments = split_generics(word.text)
            modifiers.add(modifier)
            generics = generics or arguments
        else:
            strays.append(word)
    return Head(frozenset(modifiers), tuple(attributes), tuple(qualifiers), generics), tuple(strays)


def _each(attributes: Fragment) -> Iterator[Fragment]:
    """Slang needs no comma in `[[vk::location(0) vk::index(1)]]`."""
    if not _RUN_TOGETHER.fullmatch(attributes.text):
        yield attributes
        return
    for match in re.finditer(_SIMPLE_ATTRIBUTE, attributes.text):
        yield Fragment(match[0], attributes.start + match.start())


def split_generics(name: str) -> tuple[str, str | None]:
    """`Box<T>` as `Box` and `<T>`."""
    at = name.find("<")
    return (name, None) if at < 0 else (name[:at].rstrip(), name[at:])


def unfinished_lines(words: Sequence[Word], text: str, origin: int) -> Iterator[int]:
    """Where to cut a run in which a line lacks its semicolon. `text` starts at `origin`."""
    nouns = [
        at for at, word in enumerate(words) if word.kind is WordKind.NAME and not is_modifier(word)
    ]
    for noun, following in pairwise(nouns[:-1]):
        for at in range(noun + 1, following + 1):
            if "\n" in text[words[at - 1].end - origin : words[at].start - origin]:
                yield at
                break
