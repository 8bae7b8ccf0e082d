"""Whether a stage of a guessed pipeline may be meant to follow another shader."""

import os
from collections.abc import Hashable, Iterator, Sequence
from itertools import islice

from bindlens import checks, limits
from bindlens.invocation import Stage
from bindlens.layout.model import Direction, Varying
from bindlens.workspace.model import Command, Monitor
from bindlens.workspace.pipelines.naming import Folder
from bindlens.workspace.pipelines.parts import Chain, Part, as_pipeline, parts_of, stem
from bindlens.workspace.pipelines.stages import Stages
from bindlens.workspace.pipelines.variants import for_same_target, role
from bindlens.workspace.switch_names import may_have_switches

_TASK = "Looking for other stages"


class Boundary:
    """Where one stage of a chain follows another, and has a finding of some rank."""

    def __init__(self, chain: Chain, at: int, rank: int, stages: Stages, folder: Folder) -> None:
        self._chain, self._rank, self._stages, self._folder = chain, rank, stages, folder
        self._earlier, self._writer, self._reader = chain[: at - 1], chain[at - 1], chain[at]
        self._own_files = dict.fromkeys(part.path for part in chain)
        directory, name = os.path.split(self._reader.path)
        names = folder.other_writers(name, self._reader.stage)
        paths = (os.path.join(directory, other) for other in names)
        self._other_files = [path for path in paths if path not in self._own_files]

    @property
    def key(self) -> Hashable:
        """The same after an edit."""
        return self._reader.path, self._reader.entry.id, self._reader.view.command.key

    def is_depth_only(self) -> bool:
        """Whether a file has an entry point that hands nothing on, and another that needs inputs.

        The first then more likely serves a depth pass than lacks all its outputs.
        """
        writer, reader = self._writer, self._reader
        are_siblings = writer.path == reader.path and writer.entry.name != reader.entry.name
        is_bare = writer.stage is Stage.VERTEX and not _has_varyings(writer, Direction.OUTPUT)
        return are_siblings and is_bare and _has_varyings(reader, Direction.INPUT)

    def has_rival_at_hand(self) -> bool:
        """Whether something that is laid out already fits better than the writer."""
        may_skip = self._earlier and self._may_serve_another()
        siblings = parts_of(self._writer.path, [self._writer.view])
        rivals = (*(self._earlier if may_skip else ()), *filter(self._is_new, siblings))
        return any(map(self._fits, rivals))

    def _may_serve_another(self) -> bool:
        """Whether the writer may be meant for another reader, or only to stream its output."""
        writer, reader = self._writer, self._reader
        if writer.path != reader.path:
            names = (os.path.basename(part.path) for part in (writer, reader))
            if self._folder.has_other_readers(*names):
                return True
        elif stem(writer.entry.name) != stem(reader.entry.name):
            return True
        written = {one.semantic for one in _varyings(writer, Direction.OUTPUT) if one.element}
        return writer.stage is Stage.GEOMETRY and bool(written) and "SV_POSITION0" not in written

    def needs_search(self) -> bool:
        view = self._writer.view
        return (
            bool(self._other_files)
            or any(map(self._other_commands, self._own_files))
            or may_have_switches(view.command, view.analysis)
        )

    def search(self, monitor: Monitor) -> bool:
        """Whether any other shader fits, or there are too many to rule that out."""
        if len(self._other_files) > limits.OTHER_STAGES:
            return True
        found = any(self._is_new(one) and self._fits(one) for one in self._rivals(monitor))
        monitor.step(_TASK, 1, 1)
        return found

    def _fits(self, rival: Part) -> bool:
        if not rival.feeds(self._reader):
            return False
        found = checks.check_pipeline(as_pipeline((rival, self._reader), guessed=True))
        return all(finding.severity.rank > self._rank for finding in found)

    def _is_new(self, rival: Part) -> bool:
        known = ((part.view.command.invocation, part.entry.id) for part in self._chain)
        return (rival.view.command.invocation, rival.entry.id) not in known

    def _rivals(self, monitor: Monitor) -> Iterator[Part]:
        """The rest of the chain's files, then other files, and last the writer with switches."""
        stages, writer, reader = self._stages, self._writer, self._reader
        for path in self._own_files:
            fitting = (one for one in self._other_commands(path) if self._is_built_with(one, path))
            for command in islice(fitting, limits.OTHER_STAGES):
                yield from stages.parts(path, [command])
        for done, path in enumerate(self._other_files):
            monitor.step(_TASK, done, len(self._other_files))
            parts = stages.parts(path, stages.companions(path, reader.path, reader.view.command))
            if all(part.stage is not Stage.FRAGMENT for part in parts):  # Or it has its own reader.
                yield from parts
        switched = stages.with_permutations(writer.path, writer.view).permutations
        yield from parts_of(writer.path, switched)

    def _other_commands(self, path: str) -> Sequence[Command]:
        """Those of a file that compile entry points or variants which the chain does not have."""
        used = {part.view.command.invocation for part in self._chain}
        commands = for_same_target(self._stages.commands(path), self._reader.view.command)
        return [command for command in commands if command.invocation not in used]

    def _is_built_with(self, command: Command, path: str) -> bool:
        """Whether the reader's variant is the one that goes with this command."""
        wanted = self._reader.view.command
        theirs = self._stages.companions(self._reader.path, path, command)
        return all(one.variant == wanted.variant for one in theirs if role(one) == role(wanted))


def _varyings(part: Part, direction: Direction) -> list[Varying]:
    every = part.view.layout.varyings
    return [one for one in every if (one.entry, one.direction) == (part.entry, direction)]


def _has_varyings(part: Part, direction: Direction) -> bool:
    """System values do not count."""
    return any(not (one.semantic or "").startswith("SV_") for one in _varyings(part, direction))
