"""What moved or changed between two versions of a shader, and which edit moved it."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from itertools import islice
from typing import NamedTuple

from bindlens.analysis import Analysis
from bindlens.layout.compare import Aspect, Item, items
from bindlens.layout.declaration import Site
from bindlens.workspace.model import Report

_CAUSES = 3  # that are named for one move


class Kind(StrEnum):
    MOVED = "moved"
    CHANGED = "changed"  # The host must put something else there.
    ADDED = "added"
    REMOVED = "removed"

    @property
    def breaks_the_host(self) -> bool:
        return self in (Kind.MOVED, Kind.CHANGED)


class Cause(NamedTuple):
    event: str  # as in "was added"; all of the cause if there is no `name`
    site: Site | None = None
    name: str = ""

    @property
    def message(self) -> str:
        return f"`{self.name}` {self.event}" if self.name else self.event


@dataclass(frozen=True, slots=True)
class Change:
    kind: Kind
    aspect: Aspect
    name: str
    id: str  # the name, with what tells it from namesakes
    site: Site  # in the old version, for something removed
    target: str  # its label
    before: str | None
    after: str | None
    causes: tuple[Cause, ...] = ()


@dataclass(frozen=True, slots=True)
class _Located:
    """An item, with what is needed of its source once that is gone."""

    item: Item
    site: Site
    spelling: str  # of the annotation that gives its number


_Items = dict[Hashable, _Located]
_Switches = frozenset[tuple[str, str | None]]


class Snapshot(NamedTuple):
    """The numbers of one command."""

    target: str
    flags: frozenset[str]  # empty for a guessed command
    items: _Items
    permutations: dict[_Switches, "Snapshot"]


def snapshots(report: Report) -> dict[Hashable, Snapshot]:
    """Of each checked command, under a key that another version of the shader will share."""
    taken: dict[Hashable, Snapshot] = {}
    for view in report.views:
        command, invocation = view.command, view.command.invocation
        if command.checked:
            is_read = command.source or command.origins
            flags = frozenset(invocation.arguments if is_read else ()) - {*invocation.files}
            target = invocation.target.label
            own = taken[command.key] = Snapshot(target, flags, _located(view.analysis), {})
            for one in view.permutations:
                other = Snapshot(f"{target}, {one.label}", flags, _located(one.analysis), {})
                if one.command.entry == command.entry:
                    switches = frozenset(one.command.variant_defines) - {*command.variant_defines}
                    own.permutations[switches] = other
                else:  # This entry point only exists with those switches.
                    taken[one.command.key] = other
    return taken


def compare(old: dict[Hashable, Snapshot], new: dict[Hashable, Snapshot]) -> Iterator[Change]:
    """A command that only one side has is paired with a like one: its entry may be renamed."""
    spare = {key: snapshot for key, snapshot in old.items() if key not in new}
    for key, after in new.items():
        like = next((k for k, other in spare.items() if other.target == after.target), None)
        if key in old:
            yield from _with_permutations(old[key], after)
        elif like is not None:
            yield from _with_permutations(spare.pop(like), after)
        else:
            yield from _only_here(Kind.ADDED, after, old.values())
    for before in spare.values():
        yield from _only_here(Kind.REMOVED, before, new.values())


def _with_permutations(old: Snapshot, new: Snapshot) -> Iterator[Change]:
    """A change is told for the fewest switches that show it."""
    told = set()
    for change in _compare(old, new):
        told.add((change.kind, change.aspect, change.id))
        yield change
    for switches, either in (old.permutations | new.permutations).items():
        before, after = _with_switches(old, switches), _with_switches(new, switches)
        for change in _compare(before, after) if before and after else ():
            if (subject := (change.kind, change.aspect, change.id)) not in told:
                told.add(subject)
                yield replace(change, target=either.target)


def _with_switches(snapshot: Snapshot, switches: _Switches) -> Snapshot | None:
    """One version with these switches, less those that it lacks. None if that was not laid out."""
    names = {name for tried in snapshot.permutations for name, _ in tried}
    own = frozenset(switch for switch in switches if switch[0] in names)
    return snapshot.permutations.get(own) if own else snapshot


def _only_here(kind: Kind, snapshot: Snapshot, others: Iterable[Snapshot]) -> Iterator[Change]:
    """The slots of a command that came or went, unless the other version has them too."""
    known = {key for other in others if other.target == snapshot.target for key in other.items}
    for key, one in snapshot.items.items():
        if one.item.aspect is Aspect.SLOT and one.item.place and key not in known:
            yield _came_or_went(kind, one, snapshot.target)


def _compare(old: Snapshot, new: Snapshot) -> Iterator[Change]:
    moves, edits = defaultdict(list), defaultdict(list)
    for key in new.items | old.items:
        before, after = old.items.get(key), new.items.get(key)
        if before and after and (types := before.item.changes_to(after.item)):
            yield _change(Kind.CHANGED, after, new.target, *types)
        if before and after and before.item.place and not after.item.dropped:
            if before.item.moves_to(after.item):
                moves[after.item.sequence].append((before, after))
        elif after and _is_new(before.item if before else None, after.item):
            yield _came_or_went(Kind.ADDED, after, new.target)
        elif before and before.item.place and after is None and not before.item.on_demand:
            yield _came_or_went(Kind.REMOVED, before, new.target)
        if edit := _edit(before, after):
            edits[edit.item.sequence].append(edit)
    for sequence in moves.values():
        reordering = _reordering(sequence)
        for before, after in sequence:
            causes = _causes(before.item, after.item, edits) or reordering
            shifted = after.item.is_written and before.spelling == after.spelling
            if old.flags != new.flags and (shifted or not causes):
                causes = (Cause("the command line changed"),)
            words = before.item.words, after.item.words
            yield _change(Kind.MOVED, after, new.target, *words, causes)


def _is_new(before: Item | None, after: Item) -> bool:
    """Whether there is a number to tell of that there was not before."""
    if before is None:
        return bool(after.place) or (after.aspect is Aspect.SLOT and after.position is not None)
    stays_as_written = after.is_written and not before.moves_to(after)
    return after.aspect is Aspect.SLOT and after.place is not None and not stays_as_written


def _came_or_went(kind: Kind, one: _Located, target: str) -> Change:
    words = one.item.words
    return _change(kind, one, target, *((None, words) if kind is Kind.ADDED else (words, None)))


def _change(
    kind: Kind,
    one: _Located,
    target: str,
    before: str | None,
    after: str | None,
    causes: tuple[Cause, ...] = (),
) -> Change:
    item = one.item
    return Change(kind, item.aspect, item.name, item.id, one.site, target, before, after, causes)


class _Edit(NamedTuple):
    item: Item
    places: tuple[tuple[int, int], ...]  # that it took or gave up
    cause: Cause


def _edit(old: _Located | None, new: _Located | None) -> _Edit | None:
    """What was done to one item, if that could move others."""
    latest = new or old
    places = tuple(one.item.place for one in (old, new) if one and one.item.place)
    if latest is None or not places:
        return None
    if old is None or new is None:
        event = "was added" if new else "was removed"
    elif old.item.dropped != new.item.dropped:
        event = "is no longer used" if new.item.dropped else "is now used"
    elif old.item.extent != new.item.extent:
        event = "changed size"
    elif old.item.interpolation != new.item.interpolation:
        event = "is interpolated differently"
    elif old.item.moves_to(new.item) and (old.item.is_written or new.item.is_written):
        event = "was placed elsewhere" if new.item.is_written else "is no longer placed by hand"
    else:
        return None
    return _Edit(latest.item, places, Cause(event, latest.site, latest.item.id))


def _causes(before: Item, after: Item, edits: dict[Hashable, list[_Edit]]) -> tuple[Cause, ...]:
    """The edits at or below it; for a move to another space, those of any kind of slot."""
    if not (before.place and after.place):
        return ()
    sequence, top = edits.get(after.sequence, []), max(before.place, after.place)
    if after.aspect is Aspect.STRIDE:
        return _first(sequence)
    if before.is_written or after.is_written:
        return _first(edit for edit in sequence if edit.item.id == after.id)
    if before.place[0] == after.place[0]:
        return _first(
            edit for edit in sequence if any((top[0], 0) <= at <= top for at in edit.places)
        )
    slots = [
        edit for sequence in edits.values() for edit in sequence if edit.item.aspect is Aspect.SLOT
    ]
    left, entered = before.place[0], after.place[0]
    nearest = [e for e in slots if any(space in (left, entered) for space, _ in e.places)]
    return _first(nearest or slots)


def _first(edits: Iterable[_Edit]) -> tuple[Cause, ...]:
    return tuple(islice((edit.cause for edit in edits), _CAUSES))


def _reordering(moves: Sequence[tuple[_Located, _Located]]) -> tuple[Cause, ...]:
    """Items that move both ways, with no other edit, have changed places."""
    places = [(old.item.place, new.item.place) for old, new in moves]
    if len({was < now for was, now in places if was and now}) < 2:
        return ()
    return (Cause("declarations were reordered", min(new.site for _, new in moves)),)


def _located(analysis: Analysis) -> _Items:
    return {
        key: _Located(
            item,
            analysis.site(item.declaration),
            analysis.written(item.annotation) if item.annotation else "",
        )
        for key, item in items(analysis.layout).items()
    }
