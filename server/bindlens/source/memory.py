"""All that the preprocessor remembers from one translation unit to the next."""

import os
from collections.abc import Hashable

from bindlens.source.blocks import Block, Stretch
from bindlens.source.caches import Recent
from bindlens.source.expansion import Settings
from bindlens.source.inclusions import Inclusion
from bindlens.source.macros import UseCache
from bindlens.source.pieces import ExpandedPiece, Part
from bindlens.source.scan import LOOSE_CONTINUATION, Scan
from bindlens.source.text import Text


class FileMemory:
    """An edit keeps what the version before it used, and drops all that is older."""

    def __init__(self, text: Text, *, strict: bool = False) -> None:
        self._strict = strict
        self.uses: UseCache = Recent(0)
        self.blocks: Recent[tuple[str, bool], Block] = Recent(0)
        self._pieces: Recent[Stretch, ExpandedPiece] = Recent(0)
        # `#pragma once` defines this. As a macro, it is remembered and replayed like any other.
        self.once_name = "once " + os.path.realpath(text.path)
        self.change(text)

    def change(self, text: Text) -> None:
        self.scan = Scan(text, strict=self._strict)
        for cache in (self.uses, self.blocks, self._pieces):
            cache.age()
        self.uses.capacity = 64 + len(text.content) // 4
        self.blocks.capacity = self._pieces.capacity = 64 + 4 * len(self.scan.lines)

    def piece(self, parts: list[Part]) -> ExpandedPiece:
        """The same object for the same parts; the same text for parts that have only moved."""
        stretches = [part.stretch for part in parts]
        text = None
        for piece in self._pieces.variants(stretches[0]):
            if piece.parts == parts:
                return piece
            if [part.stretch for part in piece.parts] == stretches:
                text = piece.text
        text = text or "".join([stretch.text for stretch in stretches])
        return self._pieces.add(stretches[0], ExpandedPiece(self.scan.text.path, parts, text))


class Memory:
    def __init__(self) -> None:
        self.inclusions: Recent[Hashable, Inclusion] = Recent(1024)
        self._files: Recent[tuple[str, bool], FileMemory] = Recent(1024)

    def file(self, text: Text, settings: Settings) -> FileMemory:
        strict = settings.strict_continuation and bool(LOOSE_CONTINUATION.search(text.content))
        known = self._files.variants((text.path, strict))
        if not known:
            return self._files.add((text.path, strict), FileMemory(text, strict=strict))
        if known[0].scan.text is not text:
            known[0].change(text)
        return known[0]
