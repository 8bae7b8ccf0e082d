"""Which files make a program: the command line's, and what they import and `__include`."""

import os
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property, partial

from cachetools import LRUCache

from bindlens.caches import Caches
from bindlens.findings import Location
from bindlens.invocation import Language
from bindlens.program.model import Request
from bindlens.program.outline import MAIN, Item, ItemPool, Outline
from bindlens.source.expansion import Trouble, TroubleKind
from bindlens.source.file_cache import PreprocessorCache
from bindlens.source.files import Files
from bindlens.source.preprocessor import Preprocessor
from bindlens.syntax.records import ImportRecord
from bindlens.syntax.sections import Sections

_BUILTIN_MODULES = frozenset({"glsl", "core"})
_UNITS = 1024
_UNITS_OF_ONE_PROGRAM = 160


@dataclass(slots=True, eq=False)
class ModuleFiles:
    """The files of one module."""

    outlines: list[Outline]
    own: int  # how many of them are not `__include`d
    via: Location | None  # None on the command line
    imports: list[tuple[str, bool]] = field(default_factory=list)  # and whether exported

    @property
    def path(self) -> str:
        return self.outlines[0].expansion.path


Link = tuple[ImportRecord, Location, str | None]  # where it is written, and the file that it names


class LoadedFile:
    """An outline, and the files that its imports name. It holds until a file comes or goes."""

    def __init__(self, outline: Outline, files: Files, request: Request) -> None:
        self.outline = outline
        self.weight = 10 + sum(len(run.items) for run in outline.runs)
        self.search_version = files.search_version
        self.links = [self._link(item, record, files, request) for item, record in outline.imports]

    def _link(self, item: Item, record: ImportRecord, files: Files, request: Request) -> Link:
        origin = self.outline.origin(item.span(record.name.start, record.name.end))
        location = origin.location if origin else Location(self.outline.expansion.path, 0, 0)
        folders = (os.path.dirname(location.path), *request.settings.include_paths)
        paths = (files.find(name, folders) for name in _file_names(record.name.text))
        return record, location, next(filter(None, paths), None)


def _file_names(written: str) -> Iterator[str]:
    if written.startswith('"'):
        stem = written.strip('"').removesuffix(".slang")
    else:
        stem = "".join(written.split()).replace(".", "/")
    yield stem + ".slang"
    if "_" in stem:
        yield stem.replace("_", "-") + ".slang"


class Readings:
    """The text that has been expanded and parsed so far, whichever shader it was for."""

    def __init__(self, caches: Caches) -> None:
        self._caches = caches
        self.expanded = PreprocessorCache()
        self._c_like_pool = ItemPool(Sections(caches))

    def pool(self, language: Language) -> ItemPool:
        """Languages that have one grammar share what has been parsed."""
        return self._wgsl_pool if language is Language.WGSL else self._c_like_pool

    @cached_property
    def _wgsl_pool(self) -> ItemPool:
        from bindlens.syntax.wgsl import WGSL  # Other languages start sooner without it.

        return ItemPool(Sections(self._caches, WGSL))


class Loader:
    """Outlines of files, shared by all programs that preprocess them alike."""

    def __init__(
        self, files: Files, readings: Readings, most_items: int, for_permutations: bool
    ) -> None:
        self.files = files
        self.readings = readings
        self.for_permutations = for_permutations
        units = _UNITS_OF_ONE_PROGRAM if for_permutations else _UNITS  # A permutation is seen once.
        self._preprocessor = Preprocessor(files, units, readings.expanded)
        self._loaded = LRUCache[Hashable, LoadedFile](
            most_items, lambda it: min(it.weight, most_items)
        )

    def load(self, request: Request, path: str, module: str) -> LoadedFile:
        """`module` is the first file of the module that `path` is part of."""
        settings = dict(request.module_settings).get(module, request.settings)
        unit, macro = (MAIN, request.macro) if path == request.units[0][0] else (path, None)
        expansion = self._preprocessor.expand(path, settings, macro)
        if self.for_permutations:
            settings = replace(settings, defines=())
        loaded = self._loaded.get(key := (request.language, settings, macro, path, unit))
        if loaded is None or loaded.outline.expansion is not expansion:
            pool = self.readings.pool(request.language)
            outline = Outline(expansion, unit, pool)
            if loaded and not self.for_permutations:  # An edit has replaced these sections.
                for section in {*loaded.outline.sections}.difference(outline.sections):
                    pool.sections.forget(section)
            loaded = self._loaded[key] = LoadedFile(outline, self.files, request)
        elif loaded.search_version != self.files.search_version:
            loaded = self._loaded[key] = LoadedFile(loaded.outline, self.files, request)
        return loaded

    def trim(self, items: int) -> None:
        while self._loaded.currsize > items and len(self._loaded) > 1:
            self._loaded.popitem()


class ModuleGraph:
    def __init__(self, request: Request, loader: Loader) -> None:
        self._load = partial(loader.load, request)
        self.modules: list[ModuleFiles] = []
        self.outlines: dict[str, Outline] = {}
        self.module_of: dict[str, str] = {}
        self.reached_by: dict[str, Location] = {}
        self.troubles: list[Trouble] = []
        self.imports_glsl = False
        self._links: dict[str, list[Link]] = {}
        for unit in filter(None, request.units):
            self._add_module([self._primary(path) for path in unit], None)
        for module in self.modules:  # it grows as imports are found: breadth first
            self._follow(module, "import")

    def _primary(self, path: str) -> str:
        """A file that says `implementing` is laid out as part of its module."""
        links = self._load(path, path).links
        found = (target for record, _, target in links if record.keyword == "implementing")
        return next(filter(None, found), path)

    def _add_module(self, paths: list[str], via: Location | None) -> None:
        module = ModuleFiles([], 0, via)
        for path in paths:
            self._add_file(path, module, via)
        if module.outlines:
            module.own = len(module.outlines)
            self.modules.append(module)
            self._follow(module, "include")

    def _add_file(self, path: str, module: ModuleFiles, via: Location | None) -> None:
        if path in self.outlines:
            return
        loaded = self._load(path, module.path if module.outlines else path)
        expansion = loaded.outline.expansion
        module.outlines.append(loaded.outline)
        self.outlines[path], self._links[path] = loaded.outline, loaded.links
        self.module_of[path] = module.path
        if via is None:
            self.reached_by.update(expansion.includes)
            self.troubles += expansion.troubles
        else:
            for text in expansion.texts:
                self.reached_by.setdefault(text, via)
            self.troubles += [replace(trouble, via=via) for trouble in expansion.troubles]

    def _follow(self, module: ModuleFiles, keyword: str) -> None:
        for outline in module.outlines:
            for record, location, target in self._links[outline.expansion.path]:
                if record.keyword != keyword:
                    continue
                if target is None:
                    self._missing(record, location)
                elif keyword == "include":
                    self._add_file(target, module, self.reached_by.get(location.path, location))
                else:
                    if target not in self.outlines:
                        self._add_module([target], self.reached_by.get(location.path, location))
                    module.imports.append((self.module_of[target], record.exported))

    def _missing(self, record: ImportRecord, location: Location) -> None:
        name = record.name.text.strip('"')
        self.imports_glsl |= name == "glsl"
        if name not in _BUILTIN_MODULES:
            cause, via = f"`{name}`, which was not found", self.reached_by.get(location.path)
            self.troubles.append(Trouble(TroubleKind.MISSING_MODULE, location, cause, via, name))
