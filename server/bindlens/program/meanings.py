"""Keeps what declarations resolve to for as long as the definitions that they name are the same.

A declaration can depend only on the definitions whose names are among its words, and on what those
depend on. So its results are filed under the meanings of those definitions. An edit to a struct
gives new meanings to just the declarations that lead to it, and two shaders that include one header
share its meanings unless they define something that it names.
"""

from collections.abc import Hashable, Iterator, MutableMapping, Sequence
from typing import Any
from weakref import WeakSet, ref

from cachetools import LRUCache

from bindlens.caches import Caches, cached
from bindlens.program.outline import Item
from bindlens.program.scopes import Index

_SPARE = 3  # meanings of one declaration that are kept although no program has them


class Context:
    """The programs that agree on all that a look-up depends on, apart from definitions."""

    def __init__(self) -> None:
        self.users = WeakSet[Meanings]()
        self.has_pointers = False  # whether any type that they have resolved is one
        # Some result came with a trouble, which is noticed only once, or depended on the order in
        # which things were resolved. No later program may use any.
        self.is_spoilt = False


def context_for(caches: Caches, key: Hashable) -> Context:
    contexts = _contexts(caches)
    if key not in contexts or contexts[key].is_spoilt:
        contexts[key] = Context()
    return contexts[key]


@cached(1)
def _contexts() -> MutableMapping[Hashable, Context]:
    return LRUCache(48)


class Meaning:
    """The results for one declaration, or for several definitions that name each other."""

    __slots__ = ("basis", "context", "is_private", "results", "user")

    def __init__(self, context: Context, basis: Hashable, user: "ref[Meanings]") -> None:
        self.context = context
        self.basis = basis
        self.user = user  # the latest to take it up
        self.results: dict[Hashable, Any] = {}
        self.is_private = False  # no other program may take it up


class Meanings:
    """Gives each declaration its meaning among one set of definitions."""

    def __init__(self, context: Context, index: Index) -> None:
        self.context = context
        self._self = ref(self)
        self._of_definitions: dict[Item, Meaning] = {}
        self._by_word = index.by_word
        context.users.add(self)

    def meaning(self, item: Item) -> Meaning:
        if item.defines:
            if item not in self._of_definitions:
                self._settle(item)
            return self._of_definitions[item]
        for meaning in item.meanings:
            if meaning.user is self._self:
                return meaning  # type: ignore[no-any-return]
        return self._take_up(item, self._basis(item))

    def has(self, item: Item, meaning: Meaning) -> bool:
        if item.defines:
            return self._of_definitions.get(item) is meaning
        return meaning.basis == self._basis(item)

    def _named_by(self, item: Item) -> list[Item]:
        by_word = self._by_word
        return [other for word in item.words if word in by_word for other in by_word[word]]

    def _basis(self, item: Item) -> Hashable:
        return tuple(map(self.meaning, self._named_by(item)))

    def _settle(self, definition: Item) -> None:
        known = self._of_definitions
        for group in self._groups(definition):
            group = sorted(group, key=id)
            others = (known.get(other, other) for one in group for other in self._named_by(one))
            known.update(dict.fromkeys(group, self._take_up(group[0], (*group, *others))))

    def _groups(self, start: Item) -> Iterator[Sequence[Item]]:
        """The definitions that `start` leads to and that have no meaning yet, the innermost first.

        Those that lead to each other come together. This is Gabow's path-based algorithm.
        """
        waiting, positions, group_starts = [start], {start: 0}, [0]
        path = [(start, iter(self._named_by(start)))]
        while path:
            item, others = path[-1]
            if (other := next(others, None)) is None:
                path.pop()
                if group_starts[-1] == positions[item]:
                    yield waiting[group_starts.pop() :]
                    del waiting[positions[item] :]
            elif other not in positions and other not in self._of_definitions:
                positions[other] = len(waiting)
                group_starts.append(len(waiting))
                waiting.append(other)
                path.append((other, iter(self._named_by(other))))
            elif other not in self._of_definitions:
                while group_starts[-1] > positions[other]:
                    group_starts.pop()

    def _take_up(self, item: Item, basis: Hashable) -> Meaning:
        """The item's meaning that has this basis. It comes first in the item's list afterwards."""
        context, meanings = self.context, item.meanings
        for meaning in meanings:
            if meaning.basis == basis and meaning.context is context and not meaning.is_private:
                meaning.user = self._self
                if meaning is not meanings[0]:
                    item.meanings = meaning, *(one for one in meanings if one is not meaning)
                return meaning  # type: ignore[no-any-return]
        spare = [one for one in meanings if not (one.is_private or one.context.is_spoilt)][:_SPARE]
        meaning = Meaning(context, basis, self._self)
        item.meanings = meaning, *(one for one in meanings if one in spare or one.user())
        return meaning


def user_of(item: Item, meaning: Meaning) -> Meanings:
    """One that can work out more of a meaning. Whoever asks for more has a program that uses it."""
    return meaning.user() or next(one for one in meaning.context.users if one.has(item, meaning))
