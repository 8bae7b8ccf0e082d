"""One preprocessed translation unit: its text, its declarations and its `#pragma pack`s."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property
from itertools import accumulate
from typing import Any

from bindlens.caches import Caches
from bindlens.findings import Origin
from bindlens.hosts.cpp.outline import Declared, Kind, Opened, Outline, Scope, outline
from bindlens.hosts.cpp.unsettled import Unsettled
from bindlens.source.expansion import Expansion

_PACK = re.compile(r"pack\s*\((.*)\)\s*;?", re.DOTALL)
UNKNOWN_PACK = -1


class Unit:
    """Offsets count through all pieces, as though they were one text."""

    def __init__(self, expansion: Expansion, unsettled: Unsettled, caches: Caches) -> None:
        self.expansion = expansion
        self.caches = caches
        self.unsettled = unsettled
        self.derived: dict[object, Any] = {}  # what `syntax` has read, by place
        self._starts = list(accumulate((len(each.text) for each in expansion.pieces), initial=0))
        self._by_name: dict[str, dict[Scope, list[Declared]]] = {}
        self._outlines: list[Outline] = []
        opened: tuple[Opened, ...] = (Opened(()),)
        for piece in expansion.pieces:
            self._outlines.append(outline(caches, piece.text, opened))
            opened = tuple(self._outlines[-1].opened)

    @property
    def was_cut_short(self) -> bool:
        """Preprocessing stopped at a limit. A header that is too long is only left out."""
        return any(trouble.ends_unit for trouble in self.expansion.troubles)

    def _index(self, offset: int) -> int:
        return bisect_right(self._starts, offset, 1, len(self._outlines)) - 1

    def text(self, start: int, end: int) -> str:
        pieces, starts = self.expansion.pieces, self._starts
        return "".join(
            pieces[index].text[max(0, start - starts[index]) : end - starts[index]]
            for index in range(self._index(start), self._index(end) + 1)
        )

    def origin(self, start: int, end: int) -> Origin:
        first, last = self._index(start), self._index(max(start, end - 1))
        base, pieces = self._starts[first], self.expansion.pieces
        origin = pieces[first].origin(start - base, end - base)
        if first == last or pieces[last].path != pieces[first].path:
            return origin
        finish = pieces[last].origin(0, end - self._starts[last]).location.end
        return Origin(origin.location._replace(end=finish), editable=False)

    def declared(self, name: str, scope: Scope) -> list[Declared]:
        """In the order of the text."""
        if name not in self._by_name:
            scopes = self._by_name[name] = {}
            for start, each in zip(self._starts, self._outlines, strict=False):
                for declared in each.by_name.get(name, ()):
                    scopes.setdefault(declared.scope, []).append(declared.moved(start))
        return self._by_name[name].get(scope, [])

    def records_in(self, path: str) -> Iterator[Declared]:
        for index, piece in enumerate(self.expansion.pieces):
            for declared in self._outlines[index].types.values() if piece.path == path else ():
                if declared.kind is Kind.RECORD:
                    yield declared.moved(self._starts[index])

    def type_at(self, brace: int) -> Declared | None:
        """The record or enum whose body opens here."""
        index = self._index(brace)
        declared = self._outlines[index].types.get(brace - self._starts[index])
        return declared and declared.moved(self._starts[index])

    def closing_brace(self, declared: Declared) -> int | None:
        for index in range(self._index(declared.end), len(self._outlines)):
            start = self._starts[index]
            braces = self._outlines[index].closed.get(declared.inside, [])
            if (following := bisect_right(braces, declared.end - start)) < len(braces):
                return start + braces[following]
        return None

    def pack_at(self, offset: int) -> int:
        """The largest alignment that a member may have here; 0 if there is no bound."""
        index = self._index(offset)
        return next((pack for first, pack in reversed(self._packs) if first <= index), 0)

    @cached_property
    def _packs(self) -> list[tuple[int, int]]:
        """Each value, with the first piece for which it holds."""
        packs, pack = [], 0
        saved: list[tuple[str, int]] = []
        for directive in self.expansion.directives:
            if directive.name != "pragma" or not (match := _PACK.fullmatch(directive.text)):
                continue
            words = re.findall(r"\w+", match[1])
            action = words.pop(0) if words and words[0] in ("push", "pop", "show") else ""
            label = words[0] if words and not words[0].isdigit() else ""
            if action == "push":
                saved.append((label, pack))
            elif action == "pop":
                while saved and label and saved[-1][0] != label:
                    saved.pop()
                pack = saved.pop()[1] if saved else UNKNOWN_PACK if label else pack
            if words and words[-1] in ("1", "2", "4", "8", "16"):
                pack = int(words[-1])
            elif words and action != "pop":  # This may be a label, but also a macro.
                pack = UNKNOWN_PACK
            elif not action:
                pack = 0
            packs.append((directive.before, pack))
        return packs
