"""Which shaders a string in host code means."""

import os
import re
from collections.abc import Iterable, Sequence

from bindlens.hosts.nearby import best, common_start, nearest
from bindlens.invocation import STAGE_EXTENSIONS

_STAGES = frozenset(STAGE_EXTENSIONS)
_LANGUAGES = frozenset({"glsl", "hlsl", "slang", "wgsl"})
_BINARY = frozenset({"spv", "spirv", "cso", "dxil", "dxbc", "fxo", "fxc", "metallib"})
_COMPILED = _BINARY | {"bin", "o", "h", "hpp", "inc", "inl", "u32"}
_STAGE_IN_STEM = re.compile(rf"[_-]({'|'.join(_STAGES)}|[vpfcghd]s)(?=\.)")


def stems(name: str) -> set[str]:
    """Those of the shaders that it could mean: `sky_vert.spv` may be made from `sky.vert`."""
    return {spelling.partition(".")[0] for spelling in _spellings(name)}


def stem_of(path: str) -> str:
    return os.path.basename(path).lower().partition(".")[0]


def fitting(name: str, shaders: Sequence[str]) -> list[str]:
    """Those that have this name, and of these the ones whose folders fit it best."""
    if name.lower() == "main":  # It names an entry point.
        return []
    folders = _parts(name)[-2::-1]
    for spelling in _spellings(name):
        if found := [path for path in shaders if _fits(spelling, os.path.basename(path).lower())]:
            return best(found, lambda path: common_start(folders, _parts(path)[-2::-1]))
    return []


def meant(namesakes: Sequence[str], host: str, strings: Iterable[str]) -> list[str]:
    """The nearest to a host file, or else those in a folder that its strings or its path name.

    Several are meant only if they are one shader in several languages or stages.
    """
    found = nearest(namesakes, host)
    for hints in (strings, (host, stem_of(host))):
        if len(set(map(_home, found))) > 1:
            found = _in_folders(found, {part for hint in hints for part in _parts(hint)})
    return found if len(set(map(_home, found))) == 1 else []


def _in_folders(paths: Sequence[str], folders: set[str]) -> list[str]:
    return best(paths, lambda path: len(folders.intersection(_home(path))))


def _home(path: str) -> tuple[str, ...]:
    """Its folders, without those that only tell a language."""
    return tuple(part for part in _parts(path)[:-1] if part not in _LANGUAGES)


def _parts(path: str) -> list[str]:
    return re.split(r"[/\\]+", path.lower())


def _spellings(name: str) -> list[str]:
    last = _parts(name)[-1]
    spellings = [last, _STAGE_IN_STEM.sub(r".\1", last)]
    stem, _, endings = last.partition(".")
    if stem in _STAGES and endings == "spv":  # This is glslang's default name for its output.
        spellings.append(f"shader.{last}")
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
