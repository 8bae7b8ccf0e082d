"""What goes into the preprocessor, and what comes out."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import Protocol

from bindlens.doubts import DoubtKind
from bindlens.findings import Doubt, Location, Origin
from bindlens.source.definitions import Defines, Definition
from bindlens.source.scan import Line, Scan, in_comment
from bindlens.source.text import Text


class PragmaOnce(Enum):
    HONOURED = auto()
    IGNORED = auto()
    EITHER = auto()  # The compiler ignores it, but the engine may resolve the includes itself.


@dataclass(frozen=True, slots=True)
class Settings:
    defines: Defines = ()
    include_paths: tuple[str, ...] = ()
    include_aliases: tuple[tuple[str, str], ...] = ()
    builtin_headers: frozenset[str] = frozenset()  # the compiler has them; they bind nothing
    search_includers: bool = False  # look beside every file on the include stack, as MSVC does
    expand_before_paste: bool = False  # the operands of `##` are expanded first, as fxc does
    integer_bits: int = 64  # of `#if` arithmetic
    plain_integers: bool = False  # `#if` has no unsigned, octal or binary numbers
    unsigned_integers: bool = False  # in `#if`, every number is unsigned
    strict_continuation: bool = False  # a backslash with blanks after it continues no line
    boolean_literals: bool = False  # `#if true` holds, as in C++
    unicode_spaces: bool = False  # a no-break space and its like are white space, as in Clang
    symbols_in_names: bool = False  # any visible character outside ASCII can be part of a name
    wgsl: bool = False  # comments and directives are those of `wgsl.py`
    pragma_once: PragmaOnce = PragmaOnce.HONOURED
    # Built-in macros that ask the compiler a question, such as `__has_feature`.
    feature_tests: tuple[str, ...] = ()
    # The operands for which each test holds. A condition that uses any other test is a `Trouble`.
    features: tuple[tuple[str, frozenset[str]], ...] = ()
    version_defines: Callable[[str], Defines] | None = None  # what a `#version` line changes

    def __hash__(self) -> int:
        """Every module of a program is looked up by its settings, so this must be quick."""
        return hash(self.defines)


class Piece(Protocol):
    """A run of expanded text from one file, between includes and kept directives.

    Comments and directives are blanked or gone; lines and indentation are as written.
    """

    @property
    def path(self) -> str: ...

    @property
    def text(self) -> str: ...

    def origin(self, start: int, end: int) -> Origin:
        """Where `text[start:end]` was written. An empty range is a place to insert."""

    def covers(self, written: int) -> bool:
        """Whether this offset of the file lies in the lines that gave the piece."""


@dataclass(frozen=True, slots=True)
class Directive:
    """A `#pragma`, `#version`, `#extension` or `#language` line, left for later layers."""

    name: str
    text: str
    location: Location
    before: int  # index of the first piece that follows it


@dataclass(frozen=True, slots=True, eq=False)
class Condition:
    """An `#if`, `#ifdef`, `#ifndef` or `#elif` that was evaluated. Many units share one."""

    scan: Scan
    number: int  # of its line among the file's directives
    holds: bool
    macros: Mapping[str, Definition | None]  # all that it looked at; None if it was not defined
    settings: Settings  # without the defines

    @property
    def line(self) -> Line:
        return self.scan.lines[self.number]

    @property
    def key(self) -> tuple[str, int]:
        """This is the same for the same line under any defines."""
        return self.scan.text.path, self.number

    @property
    def location(self) -> Location:
        return self.scan.locate_line(self.line)


class TroubleKind(Enum):
    MISSING_INCLUDE = auto()
    MISSING_MODULE = auto()
    MISSING_ENTRY = auto()
    INCLUDE_CYCLE = auto()
    RECURSIVE_TYPE = auto()
    UNREADABLE = auto()  # a folder, a device, binary data, UTF-16
    ERROR_DIRECTIVE = auto()
    MALFORMED = auto()  # a directive, macro call or declaration that cannot be read
    TOO_LARGE = auto()  # past one of `bindlens.limits`


@dataclass(frozen=True, slots=True)
class Trouble:
    """Part of the input could not be read, so declarations may be missing."""

    kind: TroubleKind
    location: Location
    cause: str  # worded like `Doubt.cause`: "`lights.hlsli`, which was not found"
    via: Location | None = None  # the main file's `#include` or `import` that leads here
    name: str = ""  # the include, module or entry point that is missing, as written without quotes
    ends_unit: bool = False  # the preprocessor stopped here, and read nothing that follows

    @property
    def doubt(self) -> Doubt:
        kind = DoubtKind.MISSING if self.name else DoubtKind.UNREAD
        return Doubt(kind, self.name, self.location, self.cause)


@dataclass(frozen=True, slots=True, eq=False)
class Expansion:
    """One translation unit. The same object comes back while nothing that it read changes."""

    path: str
    pieces: tuple[Piece, ...]
    directives: tuple[Directive, ...]
    troubles: tuple[Trouble, ...]
    texts: Mapping[str, Text]  # every file that was read
    includes: Mapping[str, Location]  # for each included file, the main file's way to it
    # What `Preprocessor.expand(..., macro=NAME)` asked for, expanded at the end of the unit.
    macro: Piece | None = None
    conditions: Sequence[Condition] = ()  # in the order of their evaluation

    def is_live(self, path: str, offset: int) -> bool:
        """Whether this character is compiled: not in a comment, a directive or a skipped branch."""
        return any(
            piece.path == path and piece.covers(offset) for piece in self.pieces
        ) and not in_comment(self.texts[path], offset)
