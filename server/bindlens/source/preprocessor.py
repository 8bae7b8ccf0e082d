"""A C preprocessor that does again only what an edit has changed.

`scan` finds a file's directives, `reader` obeys them, and `unit` follows the includes. Results are
remembered at four sizes: a macro use, a block of lines, an included file and a translation unit.
Each records which words were macros and which were not, and is reused while that stays true.
"""

from cachetools import LRUCache

from bindlens.source.expansion import Expansion, Settings
from bindlens.source.file_cache import PreprocessorCache
from bindlens.source.files import Files
from bindlens.source.inclusions import FileVersions
from bindlens.source.unit import TranslationUnit


class Preprocessor:
    def __init__(
        self, files: Files, units: int = 1024, cache: PreprocessorCache | None = None
    ) -> None:
        """It remembers so many translation units. Several preprocessors may share one `cache`."""
        self._files = files
        self._cache = cache or PreprocessorCache()
        self._units = LRUCache[tuple[str, Settings, str | None], tuple[Expansion, FileVersions]](
            units
        )

    def expand(self, path: str, settings: Settings, macro: str | None = None) -> Expansion:
        """This never raises: what cannot be read becomes a `Trouble`."""
        known = self._units.get(key := (path, settings, macro))
        if known is None or not known[1].holds():
            known = self._units[key] = TranslationUnit(self._files, self._cache, settings).expand(
                path, macro
            )
        return known[0]
