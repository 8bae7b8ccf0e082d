"""The uses of a resource or a member, in every shader that sees its declaration."""

import os
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from bindlens.analysis import Analysis
from bindlens.findings import Location
from bindlens.ide.branches import compiling, is_compiled
from bindlens.ide.meaning import Unresolved, meaning
from bindlens.program.model import Program
from bindlens.program.types import Variable, struct_of
from bindlens.source.files import Files, Unreadable
from bindlens.source.text import Text
from bindlens.syntax.cursor import Cursor, occurrences
from bindlens.workspace.index import Index, Progress, Steps


class _Sought(NamedTuple):
    name: str
    declaration: Location
    namespace: tuple[str, ...]
    is_global: bool  # It is named without an owner, as a member of a `cbuffer` is too.

    def is_meant(self, program: Program, cursor: Cursor) -> bool:
        """A word that may mean it counts, since a missed use does more harm than an extra one."""
        found = meaning(program, cursor)
        if isinstance(found, Unresolved):
            return found is (Unresolved.GLOBAL if self.is_global else Unresolved.MEMBER)
        return any(self._is(one, program) for one in found)

    def _is(self, variable: Variable, program: Program) -> bool:
        """A global may be declared once in each branch of an `#if`."""
        location = program.locate(variable.span)
        return location == self.declaration or (
            self.is_global
            and (location.path, variable.namespace) == (self.declaration.path, self.namespace)
            and _is_global(variable, program)
        )


def references(index: Index, path: str, offset: int, declaration: bool) -> Steps[list[Location]]:
    """With `declaration`, that is among them."""
    workspace = index.workspace
    analysis = workspace.analysis(path)
    if not analysis or path not in analysis.texts:
        return []
    cursor = Cursor(analysis.texts[path], offset)
    if not cursor.name or not cursor.in_code:
        return []
    sought = _sought(analysis.program, cursor)
    if not sought and not is_compiled(analysis, cursor.word):
        other = yield from _switched_on(index, cursor)
        sought = _sought(other.program, cursor) if other else None
    if not sought:
        return []
    home, graph = sought.declaration.path, index.graph(path)
    # Headers come last, for those that no shader includes.
    shaders = list(dict.fromkeys((path, home, *index.readers(home), *graph.readers(home))))
    # Each file is read once, with the program of the first shader that includes it.
    found: dict[str, list[Location]] = {}
    switched_off: dict[str, list[Location]] = {}
    for done, shader in enumerate(shaders):
        reach = graph.reach(shader) | (analysis.texts.keys() if shader == path else set())
        texts = list(_spelling(sought.name, sorted(reach - found.keys()), workspace.files))
        if any(text.path not in switched_off for text in texts):
            yield Progress(done, len(shaders))
            if (seen := workspace.analysis(shader)) and not _has_namesake(home, seen.texts):
                for text in texts:
                    uses = occurrences(text, sought.name)
                    (found if text.path in seen.texts else switched_off)[text.path] = [
                        use.word for use in uses if sought.is_meant(seen.program, use)
                    ]
    places = {use for own in (switched_off | found).values() for use in own} - {sought.declaration}
    return sorted(places | ({sought.declaration} if declaration else set()))


def _switched_on(index: Index, cursor: Cursor) -> Steps[Analysis | None]:
    """An analysis that compiles the cursor's line: the file's own, or that of an includer."""
    workspace, path = index.workspace, cursor.text.path
    if found := compiling(workspace, path, cursor.word):
        return found
    graph, readers = index.graph(path), index.readers(path)
    for done, reader in enumerate(readers):
        if any(_spelling(cursor.name, graph.reach(reader) - {path}, workspace.files)):
            yield Progress(done, len(readers))
            if (found := workspace.analysis(reader)) and is_compiled(found, cursor.word):
                return found
    return None


def _sought(program: Program, cursor: Cursor) -> _Sought | None:
    found = meaning(program, cursor)
    if isinstance(found, Unresolved):
        # A macro may declare it, and then the words around it do not look like a declaration.
        named = (one for one in program.globals if one.name == cursor.name)
        found = [one for one in named if cursor.touches(program.locate(one.span))]
    if not found:
        return None
    first = found[0]
    location = program.locate(first.span)
    return _Sought(first.name, location, first.namespace, _is_global(first, program))


def _is_global(variable: Variable, program: Program) -> bool:
    blocks = (struct_of(one.type) for one in program.globals if one.transparent)
    return variable in program.globals or any(one and variable in one.fields for one in blocks)


def _spelling(name: str, paths: Iterable[str], files: Files) -> Iterator[Text]:
    for path in paths:
        try:
            if name in (text := files.read(path)).content:
                yield text
        except Unreadable:
            continue


def _has_namesake(path: str, read: Iterable[str]) -> bool:
    """Whether a shader turned out to include another file of that name instead."""
    namesakes = {one for one in read if os.path.basename(one) == os.path.basename(path)}
    return bool(namesakes) and path not in namesakes
