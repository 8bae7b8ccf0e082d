"""Which compute shaders a Unity script drives.

The editor assigns a script its shader, so no string names the file. The script does name the
kernels and the buffers.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence, Set

from bindlens.hosts.nearby import best, nearest
from bindlens.source.text import Text

_KERNEL = re.compile(r"#[ \t]*pragma[ \t]+kernel[ \t]+(\w+)")
_BUFFER = re.compile(r"StructuredBuffer\s*<[^<>;]*>\s*(\w+)")


class ComputeShaders:
    def __init__(self, texts: Mapping[str, Iterable[Text]]) -> None:
        """Each shader comes with its own text and those that it includes."""
        self._names: dict[str, set[str]] = {}
        self._by_buffer: dict[str, list[str]] = defaultdict(list)
        for shader, own in texts.items():
            content = "\n".join(text.content for text in own)
            buffers = set(_BUFFER.findall(content))
            self._names[shader] = buffers.union(_KERNEL.findall(content))
            for name in buffers:
                self._by_buffer[name].append(shader)

    def driven_by(self, script: str, strings: Set[str]) -> Sequence[str]:
        """For each buffer that it names, the one shader of which it names most."""

        def named(shader: str) -> int:
            return len(self._names[shader] & strings)

        owners = (self._by_buffer[name] for name in sorted(strings & self._by_buffer.keys()))
        likeliest = (nearest(best(shaders, named), script) for shaders in owners)
        return list(dict.fromkeys(one[0] for one in likeliest if len(one) == 1 < named(one[0])))
