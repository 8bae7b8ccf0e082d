"""What `diff` could not compare: as text, Markdown and JSON."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from enum import StrEnum
from typing import NamedTuple

from bindlens.cli.comparing.markdown import literal, prose, table_row
from bindlens.cli.terminal import Line, Record, Styled, code, json_path, relative, some

_NAMES = 10  # that are listed for one reason


class Side(StrEnum):
    BEFORE = "before"
    AFTER = "after"
    BOTH = "both"


_WHEN = {Side.BEFORE: "at {}", Side.AFTER: "now", Side.BOTH: "now and at {}"}


class NotCompared(NamedTuple):
    path: str  # of a shader, a folder or a configuration file
    side: Side
    reason: str
    may_hide_move: bool = True


def text(items: Iterable[NotCompared], revision: str) -> Iterator[Line]:
    for (side, reason), names in _by_reason(items).items():
        when = _WHEN[side].format(revision)
        yield [Styled("Not compared", "bold yellow"), f" ({when}): ", *code(reason)]
        yield ["  ", some(names, _NAMES)]
        yield []


def markdown(items: Iterable[NotCompared], revision: str) -> Iterator[Line]:
    if groups := _by_reason(items):
        yield from ([], ["#### Not compared"], [], ["| Files | When | Why |"], ["|---|---|---|"])
    for (side, reason), names in groups.items():
        files = some(list(map(literal, names)), _NAMES)
        yield table_row((files, _WHEN[side].format(literal(revision)), prose(reason)))


def records(items: Iterable[NotCompared]) -> list[Record]:
    return [
        {
            "file": json_path(item.path),
            "side": item.side,
            "reason": item.reason,
            "mayHideMove": item.may_hide_move,
        }
        for item in items
    ]


def _by_reason(items: Iterable[NotCompared]) -> dict[tuple[Side, str], list[str]]:
    groups = defaultdict(list)
    for item in items:
        groups[item.side, item.reason].append(relative(item.path))
    return groups
