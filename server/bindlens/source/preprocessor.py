"""A C preprocessor that does again only what an edit has changed.

`scan` finds a file's directives, `reader` obeys them, and `unit` follows the includes. Results are
remembered at four sizes: a macro use, a block of lines, an included file and a translation unit.
Each records which words were macros and which were not, and is reused while that stays true.
"""

from cachetools import LRUCache

from bindlens.source.expansion import Expansion, Settings
from bindlens.source.files import Files
from bindlens.source.inclusions import Freshness
from bindlens.source.memory import Memory
from bindlens.source.unit import Unit


class Preprocessor:
    def __init__(self, files: Files) -> None:
        self._files = files
        self._memory = Memory()
        self._units = LRUCache[tuple[str, Settings, str | None], tuple[Expansion, Freshness]](1024)

    def expand(self, path: str, settings: Settings, macro: str | None = None) -> Expansion:
        """This never raises: what cannot be read becomes a `Trouble`."""
        known = self._units.get(key := (path, settings, macro))
        if known is None or not known[1].holds():
            known = self._units[key] = Unit(self._files, self._memory, settings).expand(path, macro)
        return known[0]
