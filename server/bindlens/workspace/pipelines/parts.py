"""Entry points, and the ways in which they may be put together."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from bindlens.analysis import Pipeline
from bindlens.invocation import FEEDS, GRAPHICS_STAGES, Stage
from bindlens.layout.declaration import EntryPoint
from bindlens.workspace.inference.names import split_stage
from bindlens.workspace.model import View

# A pipeline starts in one of two ways, so it has none of these stages or none of those.
_EXCLUSIVE = (
    {Stage.AMPLIFICATION, Stage.MESH},
    {Stage.VERTEX, Stage.HULL, Stage.DOMAIN, Stage.GEOMETRY},
)


class Part(NamedTuple):
    """One entry point of a graphics stage, as one command compiles it."""

    path: str
    view: View
    entry: EntryPoint
    stage: Stage

    def feeds(self, other: "Part") -> bool:
        return other.stage in FEEDS.get(self.stage, ())


Chain = tuple[Part, ...]  # in the order in which they run


def parts_of(path: str, views: Iterable[View]) -> list[Part]:
    return [
        Part(path, view, entry, entry.stage)
        for view in views
        for entry in view.layout.entry_points
        if entry.stage in GRAPHICS_STAGES and entry.span
    ]


def chains_through(part: Part, pool: Sequence[Part]) -> Iterator[Chain]:
    """The pipelines that a part seems to be in. If a stage has several parts, names decide."""
    for excluded in _EXCLUSIVE:
        chosen = [one for one in pool if one.stage not in excluded]
        if _has_choice(chosen):
            stem = split_stage(part.entry.name)[0]
            chosen = [one for one in chosen if split_stage(one.entry.name)[0] == stem]
        chain = tuple(sorted(chosen, key=lambda one: GRAPHICS_STAGES.index(one.stage)))
        is_linked = any(writer.feeds(reader) for writer, reader in pairwise(chain))
        if part in chain and is_linked and not _has_choice(chain):
            yield chain


def may_meet(one: Stage, other: Stage) -> bool:
    """Whether one pipeline can have both."""
    return any(excluded.isdisjoint((one, other)) for excluded in _EXCLUSIVE)


def as_pipeline(chain: Chain, *, guessed: bool) -> Pipeline:
    analyses = tuple(dict.fromkeys(part.view.analysis for part in chain))
    entries = frozenset((part.view.analysis, part.entry) for part in chain)
    return Pipeline("", analyses, guessed, entries)


def _has_choice(parts: Iterable[Part]) -> bool:
    return any(count > 1 for count in Counter(part.stage for part in parts).values())
