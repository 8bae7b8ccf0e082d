"""Whether it matters if `#pragma once` is honoured.

glslang ignores the pragma, but many engines resolve includes themselves and honour it. If a second
reading of a header would give the same text, then either it declares nothing, or the shader only
compiles when the pragma is honoured. Both ways, skipping the header is right.
"""

from collections.abc import Mapping

from bindlens.caches import cached_on_owner
from bindlens.source.blocks import words_of
from bindlens.source.definitions import Definition
from bindlens.source.scan import BRANCHES, OPENERS, Scan


@cached_on_owner
def names_in(scan: Scan) -> set[str]:
    return words_of(scan.code)


def macros_seen_by(scan: Scan, definitions: Mapping[str, Definition]) -> str:
    """A text that changes whenever a macro that the file mentions does."""
    return repr(sorted(definitions[name].text for name in definitions.keys() & names_in(scan)))


def changes_its_own_conditions(scan: Scan) -> bool:
    """Whether the file defines a macro after testing it, other than as a guard or a default."""
    tested: set[str] = set()
    for index, line in enumerate(scan.lines):
        if line.name in OPENERS | BRANCHES and not scan.gives_default(index):
            tested |= words_of(line.text)
        elif line.name in ("define", "undef") and line.macro in tested:
            return True
    return False
