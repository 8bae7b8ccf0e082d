"""What a user types to find a resource: a part of its name, a slot, or both."""

import math
import re
from collections.abc import Iterable
from typing import NamedTuple

from bindlens.layout.describe import UNIT_NOUNS
from bindlens.layout.model import REGISTERS, UNITS, UNNUMBERED, Kind
from bindlens.workspace.index.holdings import Holding

_SPACE_WORDS = ("space", "set", "group")
_KINDS = {
    word: kind
    for kind in Kind
    if kind not in UNNUMBERED
    for word in (UNIT_NOUNS.get(kind, kind.value), kind.replace("_", " "), kind.value)
}
_KIND = "|".join(sorted(_KINDS, key=len, reverse=True))
_NUMBER = "[0-9]{1,20}"
# As slots are shown or written: "t7", "t1-t4", "bindings 2 and up", "buffer(2)", "set = 1".
_NUMBERED = re.compile(
    rf"\b({'|'.join(_SPACE_WORDS)}|{_KIND})(?:(?<=\w\w)s)?[\s(=]*({_NUMBER})\b"
    rf"(?:-\1?({_NUMBER})\b|( and up)\b)?"
)
_VK_BINDING = re.compile(rf"\[*vk::binding\(\s*({_NUMBER})\s*(?:,\s*({_NUMBER})\s*)?\)\]*")
_WORD = re.compile(r"[^\s,()@]+")
_NOISE = frozenset({"register", "layout"})


class Query(NamedTuple):
    """What is left out matches anything."""

    text: str = ""
    words: tuple[str, ...] = ()  # that must all be in the name, in any letter case
    kind: Kind | None = None
    first: int = 0
    last: float = math.inf
    space: int | None = None
    space_word: str | None = None
    is_ambiguous: bool = False  # It names several slots or spaces, and only the last one counts.

    @classmethod
    def parse(cls, text: str) -> "Query":
        text = text.strip().casefold()
        plain = _VK_BINDING.sub(lambda it: f" binding {it[1]} set {it[2] or 0} ", text)
        slots, rest = _NUMBERED.findall(plain), _WORD.findall(_NUMBERED.sub(" ", plain))
        is_name = len(rest) == 1 and not slots
        query = cls(text, tuple(word for word in rest if is_name or word not in _NOISE))
        for word, first, last, and_up in slots:
            if word in _SPACE_WORDS:
                query = query._replace(space=int(first), space_word=word)
            else:
                last = math.inf if and_up else int(last or first)
                query = query._replace(kind=_KINDS[word], first=int(first), last=last)
        are_spaces = [word in _SPACE_WORDS for word, *_ in slots]
        return query._replace(is_ambiguous=len(set(are_spaces)) < len(are_spaces))

    def of_kinds(self) -> "Query":
        """With a lone `t` or `texture unit` read as a kind of slot, and not as a name."""
        kind = _KINDS.get(words := " ".join(self.words)) or _KINDS.get(words.removesuffix("s"))
        return self._replace(kind=kind, words=()) if kind and not self.kind else self

    def matches(self, holding: Holding) -> bool:
        name = holding.name.casefold()
        if name == self.text:  # Resources have names such as `texture0` and `buffer1`.
            return True
        return all(word in name for word in self.words) and self._holds(holding)

    def covers(self, kind: Kind, space: int) -> bool:
        """Whether it asks about these slots. Registers are in spaces, and bindings in sets."""
        if self.space_word and (self.space != space or not _is_in(kind, self.space_word)):
            return False
        # GLSL for OpenGL calls a slot of any kind a binding.
        return self.kind in (None, kind) or (self.kind is Kind.BINDING and kind in UNITS)

    def has_number_in(self, first: int, length: int | None) -> bool:
        return first <= self.last and (length is None or first + length > self.first)

    def _holds(self, holding: Holding) -> bool:
        if self.kind is None and self.space is None:
            return True
        if holding.first is None or not self.covers(holding.kind, holding.space):
            return False
        return self.has_number_in(holding.first, holding.length)


def _is_in(kind: Kind, space_word: str) -> bool:
    return kind in REGISTERS if space_word == "space" else kind is Kind.BINDING


def in_order(held: Iterable[Holding]) -> list[Holding]:
    """By target and slot, with those that have none at the end."""
    return sorted(
        held,
        key=lambda one: (
            (one.target, one.first is None, one.space, one.kind, one.first or 0),
            (one.name, one.location, one.slot, one.type),
        ),
    )
