"""What `find` prints."""

import os
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

from bindlens.cli.places import Places
from bindlens.cli.terminal import Line, Record, Styled, complain, counted, show, show_json, some
from bindlens.layout import describe
from bindlens.layout.model import Kind
from bindlens.workspace.index.free import FreeRun
from bindlens.workspace.index.holdings import Holding, Holdings

_Holders = Mapping[str, tuple[str, ...]]  # each shader, with the variants that it needs


class Answer(NamedTuple):
    found: Mapping[Holding, _Holders]
    free: Sequence[FreeRun] | None  # None unless they were asked for
    results: Mapping[str, Holdings]
    unread: Mapping[str, str]  # the files and folders that were not searched, and why

    @property
    def searched(self) -> int:
        return len(self.results.keys() - self.unread.keys())


def print_answer(answer: Answer, format_: str, places: Places) -> None:
    if format_ == "json":
        show_json(_record(answer, places))
        return
    show(_found_lines(answer.found, places) if answer.free is None else _free_lines(answer.free))
    targets = [target.label for target in sorted(Holdings.union(answer.results.values()).targets)]
    if targets and not (answer.found or answer.free):
        searched = f"{counted(answer.searched, 'file')}, for {some(targets)}"
        nothing = "nothing was found" if answer.free is None else "no such slot is free"
        complain(f"{nothing} in {searched}; --target searches for another API")
    for reason in dict.fromkeys(answer.unread.values()):
        names = [places.name(path) for path, its in answer.unread.items() if its == reason]
        complain(f"{some(names)} {'were' if names[1:] else 'was'} not searched: {reason}")
    if unsure := [one.causes for one in answer.results.values() if one.unsettled]:
        causes = Counter(cause for own in unsure for cause in own)
        complain(
            f"{counted(len(unsure), 'file')} may hold other slots too, depending on "
            + some([cause for cause, _ in causes.most_common()], 2, "; ")
        )


def _found_lines(found: Mapping[Holding, _Holders], places: Places) -> Iterator[Line]:
    for target, group in groupby(found, lambda holding: holding.target):
        held = list(group)
        rows = [(one.slot, one.declared) for one in held]
        slots, names = (max(map(len, column)) for column in zip(*rows, strict=True))
        yield [Styled(target.label, "bold")]
        for holding, (slot, name) in zip(held, rows, strict=True):
            yield [
                Styled(f"  {slot:{slots}}  ", "cyan"),
                f"{name:{names}}  {places.region(holding.location)}",
                Styled(_in_which(holding, found[holding], places), "dim"),
            ]


def _in_which(holding: Holding, holders: _Holders, places: Places) -> str:
    """Nothing for a resource that the shader which declares it always has."""
    others = [places.name(shader) for shader in holders if shader != holding.location.path]
    names = list(map(places.name, holders))
    variants = list(dict.fromkeys(name for own in holders.values() for name in own))
    parts = (
        f"in {some(names, 2)}" if others else "",
        f"with {some(variants, 2, ' or ')}" if all(holders.values()) else "",
        f"(depends on {holding.doubt})" if holding.doubt else "",
    )
    return "".join(f"  {part}" for part in parts if part)


def _free_lines(runs: Sequence[FreeRun]) -> Iterator[Line]:
    for target, of_target in groupby(runs, lambda run: run.target):
        yield [Styled(target.label, "bold")]
        for (space, kind), group in groupby(of_target, lambda run: (run.space, run.kind)):
            has_spaces = kind is Kind.BINDING or space
            where = f"{describe.space_name(space, target)}: " if has_spaces else ""
            prefix = f"{describe.space_name(0, target)}, "
            slots = (run._replace(space=0).slot.removeprefix(prefix) for run in group)
            yield [f"  {where}", Styled(", ".join(slots), "cyan")]


def _record(answer: Answer, places: Places) -> Record:
    def name(path: str) -> str:
        return places.name(path).replace(os.sep, "/")

    def resource(holding: Holding, holders: _Holders) -> Record:
        region = places.region(holding.location)
        return {
            "name": holding.name,
            "type": holding.type or None,
            **_slots(holding),
            "file": name(holding.location.path),
            "line": region.line,
            "column": region.column,
            "shaders": [{"file": name(path), "variants": own} for path, own in holders.items()],
            **({"doubt": holding.doubt} if holding.doubt else {}),
        }

    unsure = sorted((path, one.causes) for path, one in answer.results.items() if one.unsettled)
    return {
        "version": 1,
        "resources": [resource(*one) for one in answer.found.items()],
        **({} if answer.free is None else {"free": list(map(_slots, answer.free))}),
        "searched": answer.searched,
        "unsure": [{"file": name(path), "doubts": causes} for path, causes in unsure],
        "skipped": [{"file": name(path), "reason": why} for path, why in answer.unread.items()],
    }


def _slots(run: Holding | FreeRun) -> Record:
    return {
        "target": run.target,
        "kind": run.kind,
        "space": run.space,
        "index": run.first,
        "count": run.length,
        "slot": run.slot,
    }
