"""Builds the program for a request, and redoes only what an edit has touched.

Three things are kept from one build to the next. A file's outline is kept until its expansion
changes. The resolver is kept until a definition changes, and the next one takes up every result
that does not depend on that definition. A module's variables are kept as long as both of those.
"""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

from cachetools import LRUCache

from bindlens.findings import Anchor, Location, Origin, Place, Span
from bindlens.invocation import Entry, Language
from bindlens.program import size_limit
from bindlens.program.annotations import Argument
from bindlens.program.digest import Digest, digest
from bindlens.program.effects import compiled_entries, effect_of
from bindlens.program.lowering import Lowering, malformed_doubt
from bindlens.program.meanings import context_for
from bindlens.program.model import EntryPoint, Module, Nested, Program, Request
from bindlens.program.modules import Loader, ModuleFiles, ModuleGraph, Readings
from bindlens.program.names import ProgramNames
from bindlens.program.outline import MAIN, Item, Outline
from bindlens.program.scopes import PRELUDE, Index, Scope
from bindlens.program.types import Variable
from bindlens.source.expansion import Expansion, Piece, Trouble, TroubleKind
from bindlens.source.files import Files
from bindlens.source.text import Text
from bindlens.syntax.records import Fragment, NamespaceStart

_BUILDERS = 48
_ITEMS_PER_BUILDER = 3000  # top-level declarations in a large shader


class FrontEnd:
    """Only one thread may use it at a time."""

    def __init__(
        self, files: Files, readings: Readings | None = None, *, for_permutations: bool = False
    ) -> None:
        """`for_permutations` treats other defines as an edit, and not as another program.

        That is quicker for trying many defines once each, and slower for going back and forth.
        """
        self.files = files
        self.readings = readings or Readings(files.caches)
        self._loader = Loader(
            files, self.readings, _BUILDERS * _ITEMS_PER_BUILDER, for_permutations
        )
        self._builders = LRUCache[Request, _Builder](_BUILDERS)

    def build(self, request: Request) -> Program:
        shared = replace(request, entries=())  # the kernels of one file share all but themselves
        if self._loader.for_permutations:
            shared = replace(
                shared, settings=replace(shared.settings, defines=()), module_settings=()
            )
        builder = self._builders.pop(shared, None) or _Builder(shared, self._loader)
        program = builder.build(request)  # if this raises, the builder is forgotten
        self._builders[shared] = builder
        return program

    def digest(self, request: Request, like: Digest | None) -> Digest:
        return digest(request, ModuleGraph(request, self._loader), like)

    def trim(self, keep: int) -> None:
        """Forget all but the latest requests, as suits a run that sees each shader once."""
        while len(self._builders) > keep:
            self._builders.popitem()
        self._loader.trim(keep * _ITEMS_PER_BUILDER)


@dataclass(frozen=True, slots=True)
class _Prelude:
    text: str
    path: str = PRELUDE

    def origin(self, start: int, end: int) -> Origin:
        return Origin(Location(self.path, start, end), editable=False)

    def covers(self, written: int) -> bool:
        return False


class _Builder:
    """Builds the programs of one request, and keeps what the next build can reuse."""

    def __init__(self, request: Request, loader: Loader) -> None:
        self._request = request
        self._loader = loader
        self._main = next((path for unit in request.units for path in unit), "")
        prelude = Expansion(PRELUDE, (_Prelude(request.prelude),), (), (), {}, {})
        self._prelude = Outline(prelude, PRELUDE, loader.readings.pool(request.language))
        self._lowering: Lowering | None = None
        self._definitions: object = None
        self._modules: dict[tuple[Outline, ...], Module] = {}
        self._version: object = None  # of the files and the defines that gave `_programs`
        self._programs: dict[tuple[Entry, ...], Program] = {}

    def build(self, request: Request) -> Program:
        # The stored request is used where it will do, since caches match it by identity.
        current = request if self._loader.for_permutations else self._request
        if self._version != (version := (self._loader.files.version, current.settings)):
            self._version, self._programs = version, {}
        if request.entries not in self._programs:
            graph = ModuleGraph(current, self._loader)
            self._programs[request.entries] = self._build(graph, request.entries)
        return self._programs[request.entries]

    def _build(self, graph: ModuleGraph, entries: tuple[Entry, ...]) -> Program:
        lowering = self._resolver(graph)
        self._modules = {
            key: self._modules.get(key) or _module(sources, lowering)
            for sources in graph.modules
            for key in [tuple(sources.outlines)]
        }
        outlines = list(graph.outlines.values())
        names = ProgramNames(lowering, outlines)
        units = {outline.unit: outline for outline in outlines}
        origin = partial(_origin, units, self._main)
        budget = size_limit.MemberBudget(self._request.language, names)
        modules = tuple(map(budget.module, self._modules.values()))
        entry_points = tuple(filter(budget.admits, self._entry_points(entries, graph, names)))
        macro = self._macro(graph, lowering)

        found = [
            (
                TroubleKind.TOO_LARGE if record.too_large else TroubleKind.MALFORMED,
                doubt.place,
                doubt.cause,
            )
            for outline in outlines
            for item, record in outline.malformed
            for doubt in [malformed_doubt(record, item)]
        ]
        if budget.first_refused:
            found.append((TroubleKind.TOO_LARGE, budget.first_refused, size_limit.CAUSE))
        for kind, place, cause in (*found, *lowering.troubles):
            location = origin(place or Location(self._main, 0, 0)).location
            graph.troubles.append(
                Trouble(kind, location, cause, graph.reached_by.get(location.path))
            )
        texts: dict[str, Text] = {}
        for outline in outlines:
            texts.update(outline.expansion.texts)
        settings = self._request.settings, *dict(self._request.module_settings).values()
        return Program(
            self._request.language,
            modules,
            entry_points,
            tuple(dict.fromkeys(graph.troubles)),
            texts,
            names,
            origin,
            partial(_expanded, units),
            self._loader.files.caches,
            self._loader.files.pace,
            graph.reached_by,
            macro,
            [outline.expansion for outline in outlines],
            lowering.context.has_pointers,
            sum((one.defines for one in settings), ()),
        )

    def _resolver(self, graph: ModuleGraph) -> Lowering:
        request, caches = self._request, self._loader.files.caches
        outlines = [*graph.outlines.values(), self._prelude]
        versioned = (d.name == "version" for o in outlines[:1] for d in o.expansion.directives)
        glsl_names = request.glsl_names or graph.imports_glsl or any(versioned)
        positional = outlines[:-1] if request.language is Language.HLSL else []
        ordered = tuple(outline for outline in positional if outline.sets_matrix_order)
        imports = [(module.path, module.imports) for module in graph.modules]
        definitions = [o.definitions for o in outlines], graph.module_of, imports
        kept = self._lowering
        if (
            kept is None
            or kept.context.is_spoilt
            or (definitions, glsl_names, ordered) != self._definitions
        ):
            index = _index(graph, [item for outline in outlines for item in outline.definitions])
            context = context_for(caches, (_look_up_rules(request, index), glsl_names, ordered))
            kept = _lowering_of(request.language)(request, index, caches, context, glsl_names)
            self._lowering, self._modules = kept, {}
            self._definitions = definitions, glsl_names, ordered
        kept.outlines = {outline.unit: outline for outline in positional}
        return kept

    def _entry_points(
        self, entries: Sequence[Entry], graph: ModuleGraph, names: ProgramNames
    ) -> Iterator[EntryPoint]:
        own = [o for module in graph.modules if module.via is None for o in module.outlines]
        if self._request.is_effect:
            effect = effect_of(self._loader.files.caches, (outline.expansion for outline in own))
            entries = compiled_entries(effect, entries)
        if not entries:
            yield from names.marked_entry_points(own)
        for entry in entries:
            home = graph.module_of.get(entry.file or "")
            nearest_first = sorted(graph.outlines, key=lambda path: graph.module_of[path] != home)
            if found := names.entry_point(entry, [graph.outlines[p] for p in nearest_first]):
                yield found
            else:
                location = Location(entry.file or self._main, 0, 0)
                cause = f"the entry point `{entry.name}`, which was not found"
                graph.troubles.append(
                    Trouble(TroubleKind.MISSING_ENTRY, location, cause, name=entry.name)
                )

    def _macro(self, graph: ModuleGraph, lowering: Lowering) -> Argument | None:
        outline = graph.outlines.get(self._main)
        if outline is None or (piece := outline.expansion.macro) is None:
            return None
        written = Fragment(piece.text, 0)
        argument = lowering.argument(written, Scope(Item((), (), MAIN)))
        return argument._replace(span=Span(_MacroAnchor(piece), 0, len(piece.text)))


@dataclass(frozen=True, slots=True, eq=False)
class _MacroAnchor:
    """The anchor of text that is in no declaration."""

    piece: Piece


def _index(graph: ModuleGraph, definitions: Sequence[Item]) -> Index:
    unit = {path: outline.unit for path, outline in graph.outlines.items()}
    module_of = {unit[path]: unit[module] for path, module in graph.module_of.items()}
    imports = {
        unit[module.path]: tuple((unit[path], exported) for path, exported in module.imports)
        for module in graph.modules
    }
    return Index(definitions, module_of, imports)


def _look_up_rules(request: Request, index: Index) -> Hashable:
    """What a name means depends on these, as well as on the definitions that have the name."""
    # An argument for a `type_param` may name any definition.
    specialised = (request.specializations, *index.items) if request.specializations else ()
    int_enums = request.int_enums and index.has_typed_enum  # Else both targets of dxc share all.
    options = request.unscoped_enums, int_enums, request.first_order
    return request.language, request.intrinsics, options, specialised, index.shape


def _lowering_of(language: Language) -> type[Lowering]:
    if language is not Language.WGSL:
        return Lowering
    from bindlens.program.wgsl import WgslLowering  # Other languages start sooner without it.

    return WgslLowering


def _origin(outlines: Mapping[str, Outline], main: str, place: Place) -> Origin:
    if isinstance(place, Location):
        return Origin(place)
    if isinstance(place.anchor, _MacroAnchor):
        return place.anchor.piece.origin(place.start, place.end)
    outline = outlines.get(place.anchor.unit) if isinstance(place.anchor, Anchor) else None
    return (outline and outline.origin(place)) or Origin(Location(main, 0, 0), editable=False)


def _expanded(outlines: Mapping[str, Outline], span: Span) -> str:
    outline = outlines.get(span.anchor.unit) if isinstance(span.anchor, Anchor) else None
    return outline.expanded(span) if outline else ""


def _module(sources: ModuleFiles, lowering: Lowering) -> Module:
    variables: list[Variable] = []
    tree: list[Variable | Nested] = []
    namespaces: dict[tuple[str, ...], list[Variable | Nested]] = {(): tree}
    members = 0
    for position, outline in enumerate(sources.outlines):
        if position >= sources.own:
            namespaces = {(): []}
            tree.append(namespaces[()])
        for run in outline.runs:
            members += _collect(run.declaring, lowering, variables, namespaces)
    directives = tuple(d for outline in sources.outlines for d in outline.expansion.directives)
    return Module(sources.path, sources.via is not None, variables, tree, directives, members)


def _collect(
    items: Sequence[Item],
    lowering: Lowering,
    variables: list[Variable],
    namespaces: dict[tuple[str, ...], list[Variable | Nested]],
) -> int:
    """Add the items' globals to both `variables` and `namespaces`, and count their members."""
    members = 0
    for item in items:
        found = item.variables if item.lowered_by is lowering.token else lowering.globals_of(item)
        variables += found
        members += item.members
        namespaces[item.namespace] += found
        if not item.plain and isinstance(record := item.records[-1], NamespaceStart):
            path = item.namespace
            for name in record.names:
                if (*path, name) not in namespaces:  # a namespace that is reopened keeps its place
                    namespaces[path].append(namespaces.setdefault((*path, name), []))
                path += (name,)
    return members
