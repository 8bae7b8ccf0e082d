"""Finds the structs of a file, and lays each out on every platform that may compile it."""

from collections.abc import Iterator
from functools import partial
from typing import cast

from cachetools import LRUCache

from bindlens.doubts import DoubtKind
from bindlens.hosts.cpp import records, syntax
from bindlens.hosts.cpp.abi import Abi
from bindlens.hosts.cpp.glm_alignment import GlmAlignment
from bindlens.hosts.cpp.headers import ANYWHERE, Headers
from bindlens.hosts.cpp.names import Entity
from bindlens.hosts.cpp.outline import Declared
from bindlens.hosts.cpp.resolver import Resolver
from bindlens.hosts.cpp.unit import Unit
from bindlens.hosts.cpp.unsettled import LINUX, PLATFORM_MACROS, WINDOWS, Unsettled
from bindlens.hosts.model import (
    Exemption,
    HostFile,
    HostLanguage,
    HostOptions,
    HostStruct,
    HostType,
)
from bindlens.hosts.placing import Unresolved, agreed
from bindlens.source.expansion import Settings
from bindlens.source.files import Files
from bindlens.source.preprocessor import Preprocessor

_CPP = {"__cplusplus": "202002L"}
_C = {"__STDC_VERSION__": "201710L"}
_ALWAYS = {"__STDC__": "1", "__pragma(text)": "_Pragma(#text)"}
_UNITS = 256


class CppReader:
    def __init__(self, files: Files, options: HostOptions) -> None:
        self.files = files
        self.options = options
        headers = Headers(files, options.sources + options.shaders)
        self._preprocessor = Preprocessor(cast(Files, headers), _UNITS)
        self._units = LRUCache[tuple[str, bool | None], Unit](_UNITS)

    def read(self, path: str, includer: str) -> HostFile:
        return _View(self, path, includer).file()

    def unit(self, path: str, *, windows: bool | None) -> Unit:
        """With None, it is read as on Windows, and what depends on that is in doubt."""
        language = _C if path.endswith(".c") else _CPP
        macros = _ALWAYS | language | (LINUX if windows is False else WINDOWS)
        settings = Settings(
            (*macros.items(), *self.options.defines),
            include_paths=(ANYWHERE,),
            boolean_literals=True,
            unicode_spaces=True,
        )
        expansion = self._preprocessor.expand(path, settings)
        unit = self._units.get((path, windows))
        if unit is None or unit.expansion is not expansion:
            given = [name for name, _ in self.options.defines]
            unsettled = Unsettled(expansion, given, on_platform=windows is not None)
            unit = self._units[path, windows] = Unit(expansion, unsettled, self.files.caches)
        return unit


class _View:
    """One file's structs, as one translation unit sees them."""

    def __init__(self, reader: CppReader, path: str, includer: str) -> None:
        self._reader = reader
        self._path = path
        self._unit = reader.unit(includer, windows=None)
        self._glm = GlmAlignment(reader.files, reader.options)
        self._resolvers: dict[tuple[Abi, Unit], Resolver] = {}

    def file(self) -> HostFile:
        unit, trouble = self._unit, ""
        structs = {struct.place: struct for struct in reversed(list(self._structs()))}
        if any(unit.closing_brace(each) is None for each in unit.records_in(self._path)):
            trouble = "has a struct that is not closed"
        if unit.was_cut_short:
            trouble = "is past the limits, with its headers"
        return HostFile(self._path, tuple(reversed(structs.values())), trouble)

    def _structs(self) -> Iterator[HostStruct]:
        unit = self._unit
        for declared in unit.records_in(self._path):
            head = syntax.head(unit, declared)
            name = unit.text(*head.name).rpartition("::")[2]
            if name == head.keyword:
                continue  # An anonymous one is a part of the record around it.
            scope = [each for each in declared.scope if each[0] != "{"]
            lead = unit.text(declared.start, head.start)
            first = declared.start if lead.count("\n") <= 1 else head.start
            yield HostStruct(
                HostLanguage.CPP,
                name,
                "::".join((*scope, name)),
                unit.expansion.texts[self._path],
                unit.origin(*head.name).location,
                unit.origin(first, (head.close or declared.end) + 1).location,
                partial(self._names, declared),
                partial(self._layout, declared, name),
            )

    def _resolver(self, abi: Abi, unit: Unit) -> Resolver:
        if (abi, unit) not in self._resolvers:
            added = dict(self._reader.options.types)
            self._resolvers[abi, unit] = Resolver(unit, abi, added, records.lay_out)
        return self._resolvers[abi, unit]

    def _names(self, declared: Declared) -> tuple[str, ...]:
        return tuple(
            records.member_names(self._resolver(Abi(), self._unit), Entity(declared), set())
        )

    def _layout(self, declared: Declared, name: str) -> HostType | Exemption:
        if syntax.head(self._unit, declared).parameters is not None:
            return Exemption.GENERIC
        try:
            layout = self._on_platform(self._unit, declared, name, windows=True)
            unit, twin = self._unit, declared
            if layout.doubt and layout.doubt.name in PLATFORM_MACROS:
                unit = self._reader.unit(unit.expansion.path, windows=True)
                if unit.expansion.texts != self._unit.expansion.texts:  # A file has changed since.
                    return layout
                layout = self._on_platform(unit, declared, name, windows=True)
                unit, twin = self._on_linux(declared) or (unit, declared)
            other = self._on_platform(unit, twin, name, windows=False)
        except Unresolved:
            return Exemption.NOT_PARSED
        return agreed(layout, other, DoubtKind.HOST_PLATFORM, name)

    def _on_linux(self, declared: Declared) -> tuple[Unit, Declared] | None:
        """The same struct under Linux's macros, if it is compiled there."""
        other = self._reader.unit(self._unit.expansion.path, windows=False)
        twins = other.declared(declared.name, declared.scope)
        brace = self._unit.origin(declared.end, declared.end + 1).location
        for twin in other.records_in(self._path):
            if twin in twins or other.origin(twin.end, twin.end + 1).location == brace:
                return other, twin
        return None

    def _on_platform(self, unit: Unit, declared: Declared, name: str, *, windows: bool) -> HostType:
        def under(abi: Abi) -> HostType:
            resolver = self._resolver(abi, unit)
            layout = resolver.type_of(Entity(declared)).host
            if resolver.met_base and not windows:
                kept = self._resolver(abi._replace(reuses_tail=False), unit)
                other = kept.type_of(Entity(declared)).host
                return agreed(layout, other, DoubtKind.HOST_PLATFORM, name)
            return layout

        packed = under(Abi(windows))
        uses_glm = self._resolver(Abi(windows), unit).met_glm
        is_aligned = uses_glm and self._glm.is_aligned(unit, windows=windows)
        if is_aligned is False:
            return packed
        aligned = under(Abi(windows, glm_aligned=True))
        return aligned if is_aligned else agreed(packed, aligned, DoubtKind.HOST_LIBRARY, name)
