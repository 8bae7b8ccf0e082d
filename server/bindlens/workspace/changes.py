"""What moved between two versions of a shader, and which edit moved it."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from itertools import islice
from typing import NamedTuple

from bindlens.findings import Span
from bindlens.layout import describe
from bindlens.layout.model import Binding, Layout, Member, Why
from bindlens.program.types import spell
from bindlens.workspace.model import Report

_CAUSES = 3  # that are named for one move


class Site(NamedTuple):
    """Where something is declared. Unlike an offset, it can be read without its text."""

    path: str
    line: int  # from 1, like the column
    column: int


class Sort(StrEnum):
    SLOT = "slot"
    OFFSET = "offset"
    STRIDE = "stride"
    LOCATION = "location"


class Kind(StrEnum):
    MOVED = "moved"
    ADDED = "added"
    REMOVED = "removed"


class Cause(NamedTuple):
    message: str
    site: Site | None = None


@dataclass(frozen=True, slots=True)
class Change:
    kind: Kind
    sort: Sort
    name: str
    site: Site  # in the old version, for something removed
    target: str  # its label
    before: str | None
    after: str | None
    causes: tuple[Cause, ...] = ()


@dataclass(frozen=True, slots=True)
class _Item:
    """A number that host code relies on."""

    sort: Sort
    name: str
    site: Site
    words: str
    lane: Hashable  # items of one lane push each other along
    place: tuple[int, int] | None  # its space and index; None while it is unused
    extent: Hashable  # how much it takes
    is_written: bool = False  # the source gives the number
    spelling: str = ""  # of the annotation that does, for a slot


_Items = dict[Hashable, _Item]


class Snapshot(NamedTuple):
    """The numbers of one command."""

    target: str
    flags: frozenset[str]  # empty for a guessed command
    items: _Items


def snapshots(report: Report) -> dict[Hashable, Snapshot]:
    """Of each checked command, under a key that another version of the shader will share."""
    taken: dict[Hashable, Snapshot] = {}
    for view in report.views:
        command, invocation = view.command, view.command.invocation
        if command.checked:
            flags = frozenset(invocation.arguments if command.source else ()) - {*invocation.files}
            key = invocation.compiler, invocation.target, command.entry, command.variant
            taken[key] = Snapshot(invocation.target.label, flags, dict(_items(view.layout)))
    return taken


def compare(old: dict[Hashable, Snapshot], new: dict[Hashable, Snapshot]) -> Iterator[Change]:
    """A command that only one side has is paired with a like one: its entry may be renamed."""
    spare = {key: snapshot for key, snapshot in old.items() if key not in new}
    for key, after in new.items():
        like = next((k for k, other in spare.items() if other.target == after.target), None)
        if key in old:
            yield from _compare(old[key], after)
        elif like is not None:
            yield from _compare(spare.pop(like), after)
        else:
            yield from _only_here(Kind.ADDED, after, old.values())
    for before in spare.values():
        yield from _only_here(Kind.REMOVED, before, new.values())


def _only_here(kind: Kind, snapshot: Snapshot, others: Iterable[Snapshot]) -> Iterator[Change]:
    """The slots of a command that came or went, unless the other version has them too."""
    known = {key for other in others if other.target == snapshot.target for key in other.items}
    for key, item in snapshot.items.items():
        if item.sort is Sort.SLOT and item.place and key not in known:
            yield _change(kind, item, snapshot.target)


def _compare(old: Snapshot, new: Snapshot) -> Iterator[Change]:
    moves, edits = defaultdict(list), defaultdict(list)
    for key in new.items | old.items:
        before, after = old.items.get(key), new.items.get(key)
        if before and after and before.place and after.place and before.place != after.place:
            moves[after.lane].append((before, after))
        elif after and (before is None or (after.place and not before.place)):
            yield _change(Kind.ADDED, after, new.target)
        elif before and before.place and not (after and after.place):
            yield _change(Kind.REMOVED, before, new.target)
        if edit := _edit(before, after):
            edits[edit.item.lane].append(edit)
    for lane in moves.values():
        reordering = _reordering(lane)
        for before, after in lane:
            causes = _causes(before, after, edits) or reordering
            shifted = after.is_written and before.spelling == after.spelling
            if old.flags != new.flags and (shifted or not causes):
                causes = (Cause("the command line changed"),)
            words = before.words, after.words
            yield Change(Kind.MOVED, after.sort, after.name, after.site, new.target, *words, causes)


def _change(kind: Kind, item: _Item, target: str) -> Change:
    before, after = (None, item.words) if kind is Kind.ADDED else (item.words, None)
    return Change(kind, item.sort, item.name, item.site, target, before, after)


class _Edit(NamedTuple):
    item: _Item
    places: tuple[tuple[int, int], ...]  # that it took or gave up
    cause: Cause


def _edit(before: _Item | None, after: _Item | None) -> _Edit | None:
    """What was done to one item, if that could move others."""
    item = after or before
    places = tuple(one.place for one in (before, after) if one and one.place)
    if item is None or not places:
        return None
    if before is None or after is None:
        what = "was added" if after else "was removed"
    elif len(places) == 1:
        what = "is now used" if after.place else "is no longer used"
    elif before.extent != after.extent:
        what = "changed size"
    elif before.place != after.place and (before.is_written or after.is_written):
        what = "is no longer placed by hand" if not after.is_written else "was placed elsewhere"
    else:
        return None
    return _Edit(item, places, Cause(f"`{item.name}` {what}", item.site))


def _causes(before: _Item, after: _Item, edits: dict[Hashable, list[_Edit]]) -> tuple[Cause, ...]:
    """The edits at or below it; for a move to another space, those of any kind of slot."""
    assert before.place and after.place
    lane, top = edits.get(after.lane, []), max(before.place, after.place)
    if after.sort is Sort.STRIDE:
        return _first(lane)
    if before.is_written or after.is_written:
        return _first(edit for edit in lane if edit.item.name == after.name)
    if before.place[0] == after.place[0]:
        return _first(edit for edit in lane if any((top[0], 0) <= at <= top for at in edit.places))
    slots = [edit for lane in edits.values() for edit in lane if edit.item.sort is Sort.SLOT]
    left, entered = before.place[0], after.place[0]
    nearest = [e for e in slots if any(space in (left, entered) for space, _ in e.places)]
    return _first(nearest or slots)


def _first(edits: Iterable[_Edit]) -> tuple[Cause, ...]:
    return tuple(islice((edit.cause for edit in edits), _CAUSES))


def _reordering(moves: Sequence[tuple[_Item, _Item]]) -> tuple[Cause, ...]:
    """Items that move both ways, with no other edit, have changed places."""
    if len({was.place < now.place for was, now in moves if was.place and now.place}) < 2:
        return ()
    return (Cause("declarations were reordered", min(now.site for _, now in moves)),)


def _items(layout: Layout) -> Iterator[tuple[Hashable, _Item]]:
    for binding in layout.bindings:
        if binding.index is not None or binding.doubt:
            namespace = binding.root.namespace if binding.root else ()  # dxc's names lack it
            key = namespace, binding.name, binding.kind, binding.role, binding.entry
            yield key, _slot(binding, layout)
    unused = {binding.name for binding in layout.bindings if binding.dropped}
    for buffer in layout.buffers:
        if buffer.name not in unused:
            span = buffer.variable.span if buffer.variable else None
            lane = buffer.name, buffer.entry
            if buffer.stride is not None:
                yield (
                    (Sort.STRIDE, lane),
                    _stride(buffer.name, _site(span, layout), lane, buffer.stride),
                )
            yield from _members(buffer.name, buffer.entry, buffer.members, layout)
    for varying in layout.varyings:
        if varying.index is not None:
            yield (
                (varying.name, varying.direction, varying.entry),
                _Item(
                    Sort.LOCATION,
                    varying.name,
                    _site(varying.variable.span, layout),
                    f"{varying.direction} {describe.location(varying)}",
                    (varying.direction, varying.entry, Sort.LOCATION),
                    (0, varying.index),
                    varying.count,
                    varying.reason.why is Why.EXPLICIT,
                ),
            )


def _slot(binding: Binding, layout: Layout) -> _Item:
    words = describe.slot(binding, layout.invocation.target)
    index = 0 if binding.kind in describe.UNNUMBERED else binding.index
    return _Item(
        Sort.SLOT,
        binding.name,
        _site(binding.variable.span if binding.variable else None, layout),
        f"unused; it would take {words}" if binding.dropped else words,
        binding.kind,
        None if binding.dropped or index is None else (binding.space, index),
        binding.count,
        binding.reason.why in (Why.EXPLICIT, Why.TRANSLATED),
        _spelling(binding.reason.annotation, layout),
    )


def _spelling(span: Span | None, layout: Layout) -> str:
    if span is None:
        return ""
    path, start, end = layout.program.locate(span)
    text = layout.program.texts.get(path)
    return text.content[start:end] if text else ""


def _members(
    owner: str, entry: str | None, members: Sequence[Member], layout: Layout
) -> Iterator[tuple[Hashable, _Item]]:
    """Offsets count from the enclosing struct, so that its move is not also its members'."""
    for member in members:
        name, site = f"{owner}.{member.variable.name}", _site(member.variable.span, layout)
        words = f"byte {member.offset}{'?' if member.doubt else ''}"
        extent = member.size, spell(member.variable.type)
        lane, place = (owner, entry), (0, member.offset)
        yield (
            (name, entry),
            _Item(Sort.OFFSET, name, site, words, lane, place, extent, member.explicit),
        )
        if member.stride is not None and member.members:
            yield (Sort.STRIDE, name, entry), _stride(name, site, (name, entry), member.stride)
        yield from _members(name, entry, member.members, layout)


def _stride(name: str, site: Site, lane: Hashable, stride: int) -> _Item:
    return _Item(Sort.STRIDE, name, site, f"stride {stride}", lane, (0, stride), None)


def _site(span: Span | None, layout: Layout) -> Site:
    """What the source never names, such as `$Globals`, stands at the top of the shader."""
    if span is not None:
        path, start, _ = layout.program.locate(span)
        if text := layout.program.texts.get(path):
            line, column = text.position(start)
            return Site(path, line + 1, column + 1)
    return Site(layout.invocation.files[0], 1, 1)
