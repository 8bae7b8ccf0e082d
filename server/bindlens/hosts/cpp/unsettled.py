"""The `#if`s whose outcome the host's build may change, and what depends on them."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cached_property
from typing import NamedTuple

from bindlens.caches import cached_on_owner
from bindlens.doubts import DoubtKind
from bindlens.findings import Doubt, Location
from bindlens.hosts.cpp import brackets
from bindlens.source.branches import flip
from bindlens.source.expansion import Condition, Expansion, TroubleKind
from bindlens.source.scan import OPENERS, Scan, without_literals
from bindlens.source.text import Text

# Code is read once with each of these sets, if a struct depends on them.
WINDOWS = {"_WIN32": "1", "_WIN64": "1", "_MSC_VER": "1940", "_M_X64": "100", "_M_AMD64": "100"}
LINUX = {"__linux__": "1", "__unix__": "1", "__GNUC__": "13", "__x86_64__": "1", "__LP64__": "1"}
PLATFORM_MACROS = WINDOWS.keys() | LINUX.keys()
# A desktop compiler never defines these: they are for shaders, C, CUDA's kernels or consoles.
_NEVER_DEFINED = re.compile(
    r"_*(IS_|COMPILE_|LANGUAGE_)?(HLSL|GLSL|SLANG|DXC|FXC|METAL_VERSION|SHADER_TARGET)\w*"
    r"|_*(SHADER|spirv|cplusplus|STDC_VERSION|VERSION|CUDA_ARCH|OPENCL_VERSION)_*|GL_[a-z]\w+"
    r"|__(PSSL|SCE|ORBIS|PROSPERO)__|true|false",
)
# A macro that is made of these, such as a library's `ENGINE_API`, moves nothing.
_LINKAGE = frozenset(
    {"__declspec", "dllexport", "dllimport", "__attribute__", "visibility", "default", "hidden"}
    | {"nodiscard", "maybe_unused", "deprecated", "unused"}
)
_NOT_CODE = re.compile(r"//.*|/\*(?s:.*?)\*/|#.*")
_WORD = re.compile(r"[^\W\d]\w*")


class _Conditional(NamedTuple):
    branches: list[int]  # the numbers of its directives, from its `#if` to its `#endif`
    start: int  # in the file
    end: int


class _Directives:
    """What one file's directives say, whichever branches are taken."""

    def __init__(self, scan: Scan) -> None:
        self.conditionals: list[_Conditional] = []
        # Those around each `#define` and `#undef`, `#pragma pack`, and `#include`.
        self.around: dict[tuple[str, str], list[_Conditional]] = defaultdict(list)
        opened: list[_Conditional] = []
        for number, line in enumerate(scan.lines):
            opened = [each for each in opened if each.branches[-1] > number]
            if line.name in OPENERS:
                branches = [number]
                while (following := scan.lines[branches[-1]].following) is not None:
                    branches.append(following)
                _, start, end = scan.locate(line.start, scan.lines[branches[-1]].end)
                opened.append(_Conditional(branches, start, end))
                self.conditionals.append(opened[-1])
            elif line.name in ("define", "undef", "pragma"):
                self.around[line.name.replace("undef", "define"), line.macro] += opened
            elif line.name == "include":
                name = re.split(r"[/\\]", line.text.strip('"<>'))[-1].casefold()
                self.around["include", name] += [c for c in opened if len(c.branches) > 2]


@cached_on_owner
def _directives(scan: Scan) -> _Directives:
    return _Directives(scan)


@cached_on_owner
def _macro_bodies(text: Text) -> dict[str, str]:
    bodies: dict[str, str] = defaultdict(str)
    for line in Scan(text).lines if "define" in text.content else ():
        if line.name == "define":
            bodies[line.macro] += " " + line.text
    return bodies


class Unsettled:
    """Answers for one translation unit. Each answer is a doubt, or None if all is settled."""

    def __init__(self, expansion: Expansion, given: Iterable[str], *, on_platform: bool) -> None:
        """Unless `on_platform`, a condition on a platform's macro is unsettled too."""
        self._expansion = expansion
        self._on_platform = on_platform
        self._given = frozenset(given)
        self._by_macro: dict[str, Doubt | None] = {}
        self._by_condition: dict[tuple[str, int], Doubt | None] = {}

    @cached_property
    def _conditions(self) -> dict[tuple[str, int], Condition]:
        """Each as it was first evaluated."""
        return {each.key: each for each in reversed(self._expansion.conditions)}

    @cached_property
    def _scans(self) -> dict[str, Scan]:
        scans = {path: each.scan for (path, _), each in self._conditions.items()}
        others = {place.path for place in self._malformed} - scans.keys()
        return scans | {path: Scan(self._expansion.texts[path]) for path in sorted(others)}

    @cached_property
    def _macro_names(self) -> set[str]:
        return set().union(*map(_macro_bodies, self._expansion.texts.values()))

    @cached_property
    def _malformed(self) -> dict[Location, Doubt]:
        """An `#if` that calls a macro of an unread header is among these."""
        troubles = self._expansion.troubles
        return {t.location: t.doubt for t in troubles if t.kind is TroubleKind.MALFORMED}

    def of_words(self, place: Location) -> Doubt | None:
        """Whether a macro that is written here might expand otherwise."""
        written = self._expansion.texts[place.path].content[place.start : place.end]
        words = _WORD.findall(_NOT_CODE.sub("", written))
        return _first(self.of_macro(word) for word in words if word in self._macro_names)

    def of_macro(self, name: str) -> Doubt | None:
        if name not in self._by_macro:
            self._by_macro[name] = None  # It may lead back to itself.
            texts = self._expansion.texts.values()
            homes = [text for text in texts if name in _macro_bodies(text)]
            words = [word for text in homes for word in _WORD.findall(_macro_bodies(text)[name])]
            if not _LINKAGE.isdisjoint(words) and _LINKAGE.issuperset({*words} - {name}):
                return None
            self._by_macro[name] = (
                _first(self._around(text.path, "define", name) for text in homes)
                or _first(self._of_file(text.path) for text in homes)
                or _first(map(self.of_macro, words))
            )
        return self._by_macro[name]

    def of_definition(self, name: str, place: Location) -> Doubt | None:
        """Whether another branch might define this name in place of the definition here."""
        around = self._where(place.path, lambda each: each.start <= place.start < each.end)
        if doubt := _first(self._doubt(place.path, each) for each in around):
            rival = re.compile(rf"\b{re.escape(name)}\b\s*[^\w\s*&(]|\b{re.escape(name)}\s+final")
            for each in self._where(place.path, lambda _: True):
                skipped = self._branches(place.path, each, skipped_only=True)
                if any(map(rival.search, skipped)) and self._doubt(place.path, each):
                    return doubt
        return self._of_file(place.path)

    def of_packing(self, place: Location) -> Doubt | None:
        """Whether a `#pragma pack` before this place might come or go."""
        scan = self._scans.get(place.path)
        around = _directives(scan).around.get(("pragma", "pack"), []) if scan else []
        before = [each for each in around if each.end <= place.start]
        return _first(self._doubt(place.path, each) for each in before)

    def of_members(self, path: str, start: int, end: int) -> Doubt | None:
        """Whether a conditional or an unread header in this range might add or take away data."""
        for trouble in self._expansion.troubles:
            is_within = trouble.location.path == path and start <= trouble.location.start < end
            if is_within and trouble.kind is not TroubleKind.MALFORMED:
                return trouble.doubt
        within = self._where(path, lambda each: start <= each.start < end)
        holding = [each for each in within if any(map(_has_data, self._branches(path, each)))]
        return _first(self._doubt(path, each) for each in holding)

    def of_parts(self, path: str, start: int, end: int) -> Doubt | None:
        """Whether a conditional chooses a part of the one declaration in this range."""
        within = self._where(path, lambda each: start < each.start < end or start < each.end < end)
        return _first(self._doubt(path, each) for each in within)

    def _of_file(self, path: str) -> Doubt | None:
        """Whether another header might be included in place of this one."""
        name = os.path.basename(path).casefold()
        return _first(self._around(includer, "include", name) for includer in self._scans)

    def _around(self, path: str, directive: str, name: str) -> Doubt | None:
        scan = self._scans.get(path)
        around = _directives(scan).around.get((directive, name), []) if scan else []
        return _first(self._doubt(path, each) for each in around)

    def _where(self, path: str, test: Callable[[_Conditional], bool]) -> list[_Conditional]:
        scan = self._scans.get(path)
        return list(filter(test, _directives(scan).conditionals)) if scan else []

    def _branches(self, path: str, each: _Conditional, *, skipped_only: bool = False) -> list[str]:
        scan, texts, taken = self._scans[path], [], False
        for number, following in zip(each.branches, each.branches[1:], strict=False):
            condition = self._conditions.get((path, number))
            holds = not taken and (condition.holds if condition else number != each.branches[0])
            taken = taken or holds
            if not (skipped_only and holds):
                texts.append(scan.code[scan.lines[number].end : scan.lines[following].start])
        return texts

    def _doubt(self, path: str, each: _Conditional) -> Doubt | None:
        scan = self._scans[path]
        for number in each.branches:
            if (key := (path, number)) in self._conditions:
                if key not in self._by_condition:
                    self._by_condition[key] = None
                    self._by_condition[key] = self._of_condition(self._conditions[key], each)
                if doubt := self._by_condition[key]:
                    return doubt
            elif doubt := self._malformed.get(scan.locate_line(scan.lines[number])):
                return doubt
        return None

    def _of_condition(self, condition: Condition, each: _Conditional) -> Doubt | None:
        macros, around = condition.macros, _directives(condition.scan).around
        defines_it = any(each in around.get(("define", name), []) for name in macros)
        if condition.holds and defines_it and [*macros.values()] == [None]:
            return None  # an include guard, or a default that the build does not override
        platform = [] if self._on_platform else sorted(macros.keys() & PLATFORM_MACROS)
        if platform:
            return Doubt(DoubtKind.HOST_SWITCH, platform[0], condition.location)
        if doubt := _first(self.of_macro(name) for name, macro in macros.items() if macro):
            return doubt
        open_names = [name for name, macro in macros.items() if not macro and self._is_open(name)]
        values = flip(condition, [], open_names) if open_names else None
        if "__has_include" in condition.line.text:
            values = {"__has_include": 1}
        return (
            Doubt(DoubtKind.HOST_SWITCH, next(iter(values)), condition.location) if values else None
        )

    def _is_open(self, name: str) -> bool:
        """Whether the build, or a header that was not read, may define this macro."""
        known = name in self._given or name in PLATFORM_MACROS
        return not known and not _NEVER_DEFINED.fullmatch(name)


def _first(doubts: Iterable[Doubt | None]) -> Doubt | None:
    return next(filter(None, doubts), None)


def _has_data(branch: str) -> bool:
    """Whether these lines of a class hold anything but methods and static members."""
    code = re.sub(r"(?m)^\s*#(?!\s*include).*", "", without_literals(branch))
    for start, end in brackets.statements(code):
        statement = code[start:end]
        name = brackets.function_name(statement)
        is_method = name and not name.isupper() and not re.search(r"\bvirtual\b", statement)
        if not is_method and not re.match(r"(static|friend|using|typedef)\b", statement):
            return True
    return False
