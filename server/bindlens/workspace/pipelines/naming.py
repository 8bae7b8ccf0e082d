"""What the names of a folder's files say about which of them run together."""

import os
from collections import defaultdict
from collections.abc import Mapping

from bindlens.invocation import FEEDS, GRAPHICS_STAGES, Stage
from bindlens.workspace.inference.names import FileKind, kind_of, split_stage


class Folder:
    """The shaders of one folder, by the stage in their names and by the rest of their names."""

    def __init__(self, listing: Mapping[str, bool]) -> None:
        self._stages: dict[str, Stage] = {}
        self._stems: dict[str, str] = {}
        self._by_stem: dict[str, list[str]] = defaultdict(list)
        self._unnamed: list[str] = []  # those that may hold any stages
        for name in sorted(name for name, is_folder in listing.items() if not is_folder):
            kind = kind_of(name)
            if kind in (FileKind.HEADER, FileKind.CPP):
                continue
            stem, stage = split_stage(name)
            if stage in GRAPHICS_STAGES:
                self._stages[name], self._stems[name] = stage, stem
                self._by_stem[stem].append(name)
            elif stage is None and kind is FileKind.SHADER:
                self._unnamed.append(name)

    def stage(self, name: str) -> Stage | None:
        return self._stages.get(name)

    def namesakes(self, name: str) -> dict[str, Stage]:
        """The files that differ from it only in the stage: `skyVS.hlsl` for `skyPS.hlsl`."""
        alike = self._by_stem[self._stems[name]] if name in self._stems else ()
        return {
            one: self._stages[one] for one in alike if self._stages[one] is not self.stage(name)
        }

    def relatives(self, name: str) -> list[str]:
        """The files of other stages whose names lengthen or shorten its own, or are the same."""
        return [
            other
            for other in self._named_shaders(name)
            if self._stages[other] is not self._stages.get(name) and self._are_related(name, other)
        ]

    def strays(self, name: str) -> list[str]:
        """The files of other stages that have no namesake to feed, or none to feed them."""
        return [
            other
            for other in self._named_shaders(name)
            if self._stages[other] is not self._stages.get(name) and not self._is_whole(other)
        ]

    def other_writers(self, name: str, reader: Stage) -> list[str]:
        """The files that may feed a stage in this one, the likeliest first.

        A file that is part of a whole pipeline under another name is not among them.
        """
        named = dict.fromkeys((*self.relatives(name), *self.strays(name)))
        writers = [other for other in named if reader in FEEDS.get(self._stages[other], ())]
        return writers + [other for other in self._unnamed if other != name]

    def has_other_readers(self, name: str, reader: str) -> bool:
        """Whether this file may be meant to feed another file than `reader`, of the same stage."""
        others = (*self.relatives(name), *self.strays(name))
        return any(one != reader and self._stages[one] is self.stage(reader) for one in others)

    def _named_shaders(self, but: str) -> list[str]:
        """Without what a build leaves beside them, such as `sky.vert.spv`."""
        extension = os.path.splitext(but)[1]
        return [
            name
            for name in self._stages
            if name != but and (kind_of(name) is not FileKind.OTHER or name.endswith(extension))
        ]

    def _are_related(self, name: str, other: str) -> bool:
        one, two = (self._stems.get(each, each.lower()).partition(".")[0] for each in (name, other))
        return one.startswith(two) or two.startswith(one)

    def _is_whole(self, name: str) -> bool:
        stages = {self._stages[each] for each in self._by_stem[self._stems[name]]}
        return Stage.FRAGMENT in stages and not stages.isdisjoint((Stage.VERTEX, Stage.MESH))
