"""Whether a build makes glm align its default types."""

import os
import re
from functools import cached_property

from bindlens.caches import cached_on_owner
from bindlens.hosts.cpp import glm
from bindlens.hosts.cpp.headers import stand_in
from bindlens.hosts.cpp.unit import Unit
from bindlens.hosts.model import HostOptions
from bindlens.hosts.nearby import readable
from bindlens.source.branches import defined_in
from bindlens.source.files import Files
from bindlens.source.text import Text

_PRECOMPILED = re.compile(r"pch|stdafx|precomp", re.IGNORECASE)
_READS_MACROS = stand_in("glm"), 2  # the third directive of `glm.HEADER`


class GlmAlignment:
    def __init__(self, files: Files, options: HostOptions) -> None:
        self._files = files
        self._options = options

    def is_aligned(self, unit: Unit, *, windows: bool) -> bool | None:
        """None means that the source does not settle it."""
        conditions = unit.expansion.conditions
        seen = [each.macros for each in conditions if each.key == _READS_MACROS]
        given = {name for name, value in self._options.defines if value is not None}
        defined = {name for name, macro in seen[0].items() if macro} if seen else given
        if not defined.isdisjoint(glm.UNALIGNED):
            return False
        if any(map(unit.unsettled.of_macro, (glm.ALIGNED, *glm.UNALIGNED))):
            return None
        if glm.ALIGNED not in defined:
            # It may come from a file that includes this one, or from a precompiled header.
            is_source = os.path.splitext(unit.expansion.path)[1].lower().startswith(".c")
            unseen = [p for p in self._aligners if not seen or p not in unit.expansion.texts]
            forced = any(_PRECOMPILED.search(os.path.basename(path)) for path in unseen)
            return None if forced or (unseen and not (seen and is_source)) else False
        # glm aligns only with MSVC's extensions, or with SIMD.
        has_simd = glm.PURE not in defined and not defined.isdisjoint(glm.SIMD)
        may_have_simd = any(map(unit.unsettled.of_macro, glm.SIMD))
        return windows or (None if may_have_simd else has_simd)

    @cached_property
    def _aligners(self) -> list[str]:
        """The project's files that define the macro, outside its copy of glm."""
        texts = readable(self._files, self._options.sources)
        return [text.path for text in texts if _aligns_glm(text)]


@cached_on_owner
def _aligns_glm(text: Text) -> bool:
    mentions = glm.ALIGNED in text.content and "glm" not in text.path.split(os.sep)
    return mentions and glm.ALIGNED in defined_in(text)
