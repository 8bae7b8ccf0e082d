"""Which shaders a string in host code means."""

import os
import re
from collections.abc import Iterable
from itertools import takewhile

from bindlens.hosts.nearby import nearest
from bindlens.invocation import STAGE_EXTENSIONS

_STAGES = frozenset(STAGE_EXTENSIONS)
_BINARY = frozenset({"spv", "spirv", "cso", "dxil", "dxbc", "fxo", "fxc", "metallib"})
_COMPILED = _BINARY | {"bin", "o", "h", "hpp", "inc", "inl", "u32"}
_STAGE_IN_STEM = re.compile(rf"[_-]({'|'.join(_STAGES)}|[vpfcghd]s)(?=\.)")


def stems(name: str) -> set[str]:
    """Those of the shaders that it could mean: `sky_vert.spv` may be made from `sky.vert`."""
    return {spelling.partition(".")[0] for spelling in _spellings(name)}


def stem_of(path: str) -> str:
    return os.path.basename(path).lower().partition(".")[0]


def meant(name: str, host: str, shaders: Iterable[str]) -> list[str]:
    """Those whose folders fit the string best, and of these the nearest to the host file.

    Several are meant if a project keeps one shader in several languages.
    """
    folders = _parts(name)[-2::-1]
    for spelling in _spellings(name):
        fitting = {
            path: sum(takewhile(bool, map(str.__eq__, folders, _parts(path)[-2::-1])))
            for path in shaders
            if _fits(spelling, _parts(path)[-1])
        }
        if fitting:
            best = max(fitting.values())
            found = nearest([path for path, fit in fitting.items() if fit == best], host)
            # A bare word may be a label. It names a shader only if it leaves no choice.
            is_word = not folders and "." not in name
            return [] if is_word and len({_parts(path)[-2] for path in found}) > 1 else found
    return []


def _parts(path: str) -> list[str]:
    return re.split(r"[/\\]+", path.lower())


def _spellings(name: str) -> list[str]:
    last = _parts(name)[-1]
    spellings = [last, _STAGE_IN_STEM.sub(r".\1", last)]
    stem, _, endings = last.partition(".")
    if "_" in stem and endings.rpartition(".")[2] in _BINARY:  # It may end in an entry point.
        spellings.append(f"{stem.rpartition('_')[0]}.{endings}")
    return list(dict.fromkeys(spellings))


def _fits(name: str, file: str) -> bool:
    (stem, *endings), (own_stem, *own) = name.split("."), file.split(".")
    if stem != own_stem:
        return False
    is_compiled = bool(endings) and endings[-1] in _COMPILED
    wanted, stages = set(endings) - _COMPILED, _STAGES.intersection(own)
    # A file that does not have a stage in its name may be compiled once for each.
    return wanted <= set(own) or (is_compiled and not stages and len(wanted) == 1)
