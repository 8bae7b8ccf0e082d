"""A C preprocessor that does again only what an edit has changed.

`scan` finds a file's directives, `reader` obeys them, and `unit` follows the includes. Results are
remembered at four sizes: a macro use, a block of lines, an included file and a translation unit.
Each records what it assumed about macros, also that a word was not one, and holds while that does.
"""

from functools import lru_cache

from bindlens.source.caches import Recent
from bindlens.source.definitions import BUILT_IN, Definition, parse_defines, test_named
from bindlens.source.expansion import Defines, Expansion, Settings
from bindlens.source.files import Files
from bindlens.source.inclusions import Freshness
from bindlens.source.memory import Memory
from bindlens.source.unit import Unit


class Preprocessor:
    def __init__(self, files: Files) -> None:
        self._files = files
        self._memory = Memory()
        self._units: Recent[tuple[str, Settings, str | None], tuple[Expansion, Freshness]]
        self._units = Recent(512)

    def expand(self, path: str, settings: Settings, macro: str | None = None) -> Expansion:
        """Never raises: what cannot be read becomes a `Trouble`."""
        known = self._units.variants((path, settings, macro))
        if not known or not known[0][1].holds():
            definitions = dict(_predefined(settings.defines, settings.feature_tests))
            known[:] = [Unit(self._files, self._memory, settings, definitions).expand(path, macro)]
        return known[0][0]


@lru_cache(maxsize=64)
def _predefined(defines: Defines, feature_tests: tuple[str, ...]) -> dict[str, Definition]:
    tests = map(test_named, ("__has_include", *feature_tests))
    built_in = {definition.name: definition for definition in (*BUILT_IN, *tests)}
    definitions = built_in | parse_defines(defines)
    return {name: definition for name, definition in definitions.items() if definition}
