"""The slots of every shader in a project, each laid out when it is first needed.

Whatever may take long is a generator, which pauses before each shader. So several questions can
take turns, and one that is abandoned loses none of its work.
"""

import os
from collections.abc import Generator, Hashable, Mapping, Sequence, Set
from typing import NamedTuple, TypeAlias, TypeVar

from cachetools import LRUCache

from bindlens import limits
from bindlens.findings import Claim, Edit, Location
from bindlens.invocation import Target
from bindlens.layout.model import Why
from bindlens.source.files import Unreadable
from bindlens.source.text import Text
from bindlens.workspace.index.frames import frame
from bindlens.workspace.index.graph import IncludeGraph
from bindlens.workspace.index.holdings import Holding, Holdings, claims_on, holdings_of
from bindlens.workspace.index.query import Query, in_order
from bindlens.workspace.inference.names import is_shader_by_name
from bindlens.workspace.workspace import Workspace

_T = TypeVar("_T")


class Progress(NamedTuple):
    done: int
    total: int


Ranges: TypeAlias = Set[tuple[str, int]]  # kinds of slot, each with a space
Steps: TypeAlias = Generator[Progress, None, _T]


def finish(steps: Steps[_T]) -> _T:
    while True:
        try:
            next(steps)
        except StopIteration as stop:
            result: _T = stop.value
            return result


class TooManyShaders(Exception):
    """The message is for the user."""


class Taken(NamedTuple):
    """The slots that are not free for a declaration in some file."""

    claims: frozenset[Claim] = frozenset()
    is_whole: bool = True  # False if a doubt leaves open whether others are taken too


class _Entry(NamedTuple):
    holdings: Holdings
    texts: Mapping[str, Text | None]  # all that was consulted; None if it could not be read
    versions: Hashable


class Index:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self._tree = workspace.tree
        self._entries: dict[tuple[str, Target | None], _Entry] = {}
        self._shared: dict[Holding, Holding] = {}  # so that a header's are stored once
        self._shaders: dict[str, tuple[Hashable, list[str]]] = {}  # by root
        self._graphs = LRUCache[Hashable, IncludeGraph](4)
        self._frames = LRUCache[Text, list[str] | None](16)

    def everything(self) -> Steps[dict[str, Holdings]]:
        """Of each shader, and of each header that none of them reads."""
        paths = dict.fromkeys(path for root in self._tree.roots for path in self._below(root))
        # An open file may be outside the roots, or not on the disk yet.
        paths |= dict.fromkeys(filter(is_shader_by_name, self.workspace.inputs.contents))
        included = dict.fromkeys(filter(self.workspace.looks_included, paths))
        found = yield from self._current([path for path in paths if path not in included])
        read = set[str]().union(*(one.read for one in found.values()))
        found |= yield from self._current([path for path in included if path not in read])
        if target := self.workspace.target:
            chosen = yield from self._current(list(found), target)
            found = {path: Holdings.union((found[path], chosen[path])) for path in found}
        self._entries = {key: one for key, one in self._entries.items() if key[0] in found}
        self._shared = {one: one for entry in self._entries.values() for one in entry.holdings.held}
        return found

    def find(self, text: str) -> Steps[list[Holding]]:
        query, found = Query.parse(text), (yield from self.everything())
        return in_order(filter(query.matches, {one for its in found.values() for one in its.held}))

    def taken(self, path: str, targets: Sequence[Target], ranges: Ranges) -> Steps[Taken]:
        """In the shaders that read a file, and in the other stages of their pipelines.

        The slots are the first target's, and those of the others count under the same numbers.
        Outside the `ranges`, automatic slots may be as they were before the latest edits.
        """
        held, is_whole = list[Holding](), True
        for target in targets:
            readers = yield from self._on_or_near([path, *self.readers(path)], target, ranges)
            own = {name: one for name, one in readers.items() if name == path or path in one.read}
            stages = {other for shader in own for other in self.workspace.partners(shader)}
            others = yield from self._on_or_near(sorted(stages.difference(own)), target, ranges)
            for found in (*own.values(), *others.values()):
                wanted = {target} & found.targets or found.targets
                held += (one for one in found.held if one.target in wanted)
                is_whole &= all(one.target not in (None, *wanted) for one in found.unsettled)
        return Taken(claims_on(set(held), targets[0]), is_whole)

    def claims(self, path: str, picks: Sequence[Claim]) -> Steps[frozenset[Claim]]:
        """All that could be in the way of the slots which fixes have picked in a file."""
        found, ranges = frozenset[Claim](), {(pick.kind, pick.space) for pick in picks}
        for target in sorted({pick.target for pick in picks}):
            found |= (yield from self.taken(path, [target], ranges)).claims
        return found

    def readers(self, path: str) -> list[str]:
        """The other shaders that may include or import a file."""
        found = self.graph(path).readers(path) if os.path.isabs(path) else ()
        return [one for one in found if one != path and not self.workspace.looks_included(one)]

    def graph(self, path: str) -> IncludeGraph:
        """Of the project that a file is in."""
        workspace = self.workspace
        roots = tuple(dict.fromkeys((*self._tree.roots, self._tree.root_of(path))))
        opened = tuple(filter(os.path.isabs, workspace.inputs.contents))
        key = roots, opened, workspace.generation, self._tree.version, workspace.files.version
        if key not in self._graphs:
            shaders = [shader for root in roots for shader in self._below(root)]
            self._graphs[key] = IncludeGraph([*shaders, *opened], workspace)
        return self._graphs[key]

    def _below(self, root: str) -> list[str]:
        versions = self.workspace.generation, self._tree.version
        if root not in self._shaders or self._shaders[root][0] != versions:
            self._shaders[root] = versions, self.workspace.shaders_in(root)
        if len(shaders := self._shaders[root][1]) > limits.INDEXED_SHADERS:
            raise TooManyShaders(
                f"`{root}` has more than {limits.INDEXED_SHADERS:,} shaders; open a folder "
                "within it, or `exclude` some in bindlens.toml"
            )
        return shaders

    def _on_or_near(
        self, paths: Sequence[str], target: Target, ranges: Ranges
    ) -> Steps[dict[str, Holdings]]:
        """A shader that is not built for the target is laid out for those that it is built for."""
        found = yield from self._current(paths, target, ranges)
        return found | (yield from self._current([p for p in paths if not found[p].targets]))

    def _current(
        self, paths: Sequence[str], target: Target | None = None, ranges: Ranges | None = None
    ) -> Steps[dict[str, Holdings]]:
        """With `ranges`, it is enough that every slot which is taken in them be listed."""
        found: dict[str, Holdings] = {}
        due = []
        for path in paths:
            if known := self._known(path, target, ranges):
                found[path] = known
            else:
                due.append(path)
        for done, path in enumerate(due):
            yield Progress(done, len(due))
            found[path] = self._exact(path, target)
        return found

    def _known(self, path: str, target: Target | None, ranges: Ranges | None) -> Holdings | None:
        for key in dict.fromkeys(((path, None), (path, target))):
            entry = self._entries.get(key)
            if entry is None or entry.versions != self._versions(entry.holdings):
                continue
            if key[1] is not target and target not in entry.holdings.targets:
                continue
            changed = [file for file, text in entry.texts.items() if self._differs(file, text)]
            if not changed:
                return entry.holdings
            may_do = target and ranges is not None and not _may_move(entry.holdings, target, ranges)
            if target and may_do and (patched := self._patched(path, entry, changed, target)):
                return patched
        return None

    def _patched(
        self, shader: str, entry: _Entry, changed: Sequence[str], target: Target
    ) -> Holdings | None:
        """What it held and what its headers now declare, if their edits can have moved no more."""
        known = entry.holdings
        held = dict(known.held)
        for header in changed:
            before, after = entry.texts[header], self._text(header)
            is_header = header != shader and header in known.read
            if not (is_header and before and after and self.workspace.looks_included(header)):
                return None
            if (now := self._frame(after)) is None or now != self._frame(before):
                return None
            own = self._exact(header, target)
            held |= {one: () for one in own.held if one.location.path == header}
        return known._replace(held=held)

    def _exact(self, path: str, target: Target | None) -> Holdings:
        return self._known(path, target, None) or self._lay_out(path, target)

    def _frame(self, text: Text) -> list[str] | None:
        if text not in self._frames:
            now = self.workspace.files.read(text.path).content
            with self.workspace.trial([Edit(Location(text.path, 0, len(now)), text.content)]):
                analysis = self.workspace.analysis(text.path)
                is_read = analysis is not None and text.path in analysis.texts
                self._frames[text] = frame(analysis, text.path) if analysis and is_read else None
        return self._frames[text]

    def _lay_out(self, path: str, target: Target | None) -> Holdings:
        files = self.workspace.files
        files.consulted = consulted = {path}
        try:
            found = holdings_of(path, self.workspace, target)
        finally:
            files.consulted = set()
        share = self._shared.setdefault
        found = found._replace(held={share(one, one): when for one, when in found.held.items()})
        texts = {file: self._text(file) for file in consulted | found.read}
        self._entries[path, target] = _Entry(found, texts, self._versions(found))
        return found

    def _versions(self, found: Holdings) -> Hashable:
        """A file that comes or goes may be the include that was missing."""
        workspace, lacks_text = self.workspace, any(not one.target for one in found.unsettled)
        return (
            workspace.generation,
            workspace.files.search_version,
            lacks_text and self._tree.version,
        )

    def _differs(self, path: str, text: Text | None) -> bool:
        now = self._text(path)
        return now is not text and (now is None or text is None or now.content != text.content)

    def _text(self, path: str) -> Text | None:
        try:
            return self.workspace.files.read(path)
        except Unreadable:
            return None


def _may_move(found: Holdings, target: Target, ranges: Ranges) -> bool:
    """Whether another declaration, or another use, could change its slots in these ranges."""
    return any(
        one.why is Why.NEW_SPACE or (one.why is Why.FIRST_FREE and (one.kind, one.space) in ranges)
        for one in found.held
        if one.target is target
    )
