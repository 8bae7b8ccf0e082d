"""What a user types to find a resource: a part of its name, a slot, or both."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from bindlens.layout.model import REGISTERS, UNNUMBERED, Kind
from bindlens.workspace.index.holdings import Holding

_SPACE_WORDS = ("space", "set", "group")
_KINDS = {
    word: kind
    for kind in Kind
    if kind not in UNNUMBERED
    for word in (kind.value, kind.replace("_", " "))
}
# As slots are shown or written: "t7", "set 1", "buffer(2)", "binding = 3".
_NUMBERED = re.compile(
    rf"\b({'|'.join((*_SPACE_WORDS, *_KINDS))})[\s(=]*([0-9]{{1,20}})\b", re.IGNORECASE
)
_WORD = re.compile(r"[^\s,()@]+")
_NOISE = frozenset({"register", "layout"})


class Query(NamedTuple):
    """What is left out matches anything."""

    text: str = ""
    words: tuple[str, ...] = ()  # that must all be in the name, in any letter case
    kind: Kind | None = None
    number: int | None = None
    space: int | None = None
    space_word: str | None = None

    @classmethod
    def parse(cls, text: str) -> "Query":
        text = text.strip().casefold()
        rest = _WORD.findall(_NUMBERED.sub(" ", text))
        query = cls(text, tuple(word for word in rest if word not in _NOISE or len(rest) == 1))
        for word, number in _NUMBERED.findall(text):
            if word in _SPACE_WORDS:
                query = query._replace(space=int(number), space_word=word)
            else:
                query = query._replace(kind=_KINDS[word], number=int(number))
            query = query._replace(words=tuple(set(query.words) - _NOISE))
        return query

    def of_kinds(self) -> "Query":
        """With a lone `t` or `binding` read as a kind of slot, and not as a part of a name."""
        kinds = [_KINDS[word] for word in self.words if word in _KINDS]
        if len(kinds) != 1 or self.kind:
            return self
        return self._replace(kind=kinds[0], words=tuple(w for w in self.words if w not in _KINDS))

    def matches(self, holding: Holding) -> bool:
        name = holding.name.casefold()
        if name == self.text:  # Resources have names such as `texture0` and `buffer1`.
            return True
        return all(word in name for word in self.words) and self._holds(holding)

    def covers(self, kind: Kind, space: int) -> bool:
        """Whether it asks about these slots. Registers are in spaces, and bindings in sets."""
        if self.space_word and (self.space != space or not _is_in(kind, self.space_word)):
            return False
        return self.kind in (None, kind)

    def has_number_in(self, first: int, length: int | None) -> bool:
        past = 0 if self.number is None else self.number - first
        return past >= 0 and (length is None or past < length)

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
