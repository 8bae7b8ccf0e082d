"""Entry points, and the ways in which they may be put together."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from bindlens.analysis import Pipeline
from bindlens.invocation import FEEDS, GRAPHICS_STAGES, Stage
from bindlens.layout.declaration import EntryPoint
from bindlens.workspace.inference.names import split_stage
from bindlens.workspace.model import Command, View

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


def chains(pool: Sequence[Part]) -> Iterator[Chain]:
    """The pipelines that these parts seem to form. If a stage has several, their names decide."""
    for excluded in _EXCLUSIVE:
        chosen = [part for part in pool if part.stage not in excluded]
        by_name = has_choice(part.stage for part in chosen)
        groups = defaultdict(list)
        for part in chosen:
            groups[stem(part.entry.name) if by_name else ""].append(part)
        for group in groups.values():
            chain = tuple(sorted(group, key=lambda part: GRAPHICS_STAGES.index(part.stage)))
            is_linked = any(writer.feeds(reader) for writer, reader in pairwise(chain))
            if is_linked and not has_choice(part.stage for part in chain):
                yield chain


def entry_names(command: Command) -> set[str]:
    return {entry.name for entry in command.invocation.entries}


def stem(name: str) -> str:
    return split_stage(name)[0]


def has_choice(stages: Iterable[Stage | None]) -> bool:
    """Whether a graphics stage occurs twice."""
    graphics = [stage for stage in stages if stage in GRAPHICS_STAGES]
    return len(set(graphics)) < len(graphics)


def may_meet(one: Stage, other: Stage) -> bool:
    """Whether one pipeline can have both."""
    return any(excluded.isdisjoint((one, other)) for excluded in _EXCLUSIVE)


def as_pipeline(chain: Chain, *, guessed: bool) -> Pipeline:
    analyses = tuple(dict.fromkeys(part.view.analysis for part in chain))
    entries = frozenset((part.view.analysis, part.entry) for part in chain)
    return Pipeline("", analyses, guessed, entries)
