"""All that the preprocessor remembers from one translation unit to the next."""

import os
from collections import defaultdict
from collections.abc import Hashable
from functools import lru_cache

from cachetools import LRUCache

from bindlens.source.blocks import Block, ExpandedText
from bindlens.source.definitions import DefinitionPool
from bindlens.source.expansion import Condition, Settings
from bindlens.source.inclusions import Inclusions
from bindlens.source.macro_table import Macro
from bindlens.source.macros import MacroUse, UseCache
from bindlens.source.pieces import ExpandedPiece, PlacedText
from bindlens.source.reuse import VersionCache
from bindlens.source.scan import LOOSE_CONTINUATION, Line, Scan
from bindlens.source.text import Text


class FileCache:
    """What is remembered about one file. An edit drops what the previous version did not use."""

    def __init__(self, text: Text, *, strict: bool = False, wgsl: bool = False) -> None:
        self._strict = strict
        self._scanner = Scan
        if wgsl:
            from bindlens.source.wgsl import WgslScan  # Other languages start sooner without it.

            self._scanner = WgslScan
        self.uses: UseCache = VersionCache()
        self.blocks: VersionCache[tuple[str, bool], Block] = VersionCache()
        self._pieces: VersionCache[ExpandedText, ExpandedPiece] = VersionCache()
        # `#pragma once` defines this. As a macro, it is remembered and replayed like any other.
        self.once_name = "once " + os.path.realpath(text.path)
        self.change(text)

    def change(self, text: Text) -> None:
        self.scan: Scan = self._scanner(text, strict=self._strict)
        self._defined: dict[int, tuple[str, Macro]] = {}  # by where each `#define` starts
        # By directive: the variants of its condition, each with the expansion of its text.
        self.conditions: dict[int, list[tuple[MacroUse | None, Condition]]] = defaultdict(list)
        for cache in (self.uses, self.blocks, self._pieces):
            cache.next_version()
        self.uses.capacity = 64 + len(text.content) // 4
        self.blocks.capacity = self._pieces.capacity = 64 + 4 * len(self.scan.lines)

    def defined_by(self, line: Line, pool: DefinitionPool) -> tuple[str, Macro]:
        """The macro of a `#define`, and its name. Raises `Malformed`."""
        if line.start not in self._defined:
            definition = pool.parse(line.text)
            site = self.scan.source_map([(line.text_start, line.text_start + len(line.text))])
            self._defined[line.start] = definition.name, Macro(definition, site)
        return self._defined[line.start]

    def piece(self, parts: list[PlacedText]) -> ExpandedPiece:
        """Join parts into a piece, reusing the piece, or its text, from before the last edit."""
        texts = [part.expanded for part in parts]
        text = None
        for piece in self._pieces.variants(texts[0]):
            if piece.parts == parts:
                return piece
            if [part.expanded for part in piece.parts] == texts:
                text = piece.text
        text = text or "".join([expanded.text for expanded in texts])
        return self._pieces.add(texts[0], ExpandedPiece(self.scan.text.path, parts, text))


class PreprocessorCache:
    """The caches of all files, and what is shared between files."""

    def __init__(self) -> None:
        self.definitions = DefinitionPool()
        self.predefined = lru_cache(64)(self.definitions.predefined)
        # Gives one object for equal settings, so that they can be compared by identity.
        self.shared_settings = lru_cache(64)(lambda settings: settings)
        self.inclusions = LRUCache[Hashable, Inclusions](2048)
        self._files = LRUCache[tuple[str, bool, bool], FileCache](2048)

    def file(self, text: Text, settings: Settings) -> FileCache:
        strict = settings.strict_continuation and bool(LOOSE_CONTINUATION.search(text.content))
        known = self._files.get(key := (text.path, strict, settings.wgsl))
        if known is None:
            known = self._files[key] = FileCache(text, strict=strict, wgsl=settings.wgsl)
        elif known.scan.text is not text:
            known.change(text)
        return known
