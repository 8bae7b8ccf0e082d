"""What the names of files and functions suggest."""

import os
import re
from bisect import bisect_left
from collections.abc import Collection, Sequence
from enum import Enum, auto

from bindlens.invocation import PROFILE_STAGES, STAGE_EXTENSIONS, Language, Stage


class FileKind(Enum):
    """What a file is, by its extension."""

    SHADER = auto()
    HEADER = auto()
    CPP = auto()  # C or C++, which is a shader's header only if a shader includes it
    AMBIGUOUS = auto()  # often a shader, but also a model, or F#
    OTHER = auto()


_KINDS = {
    **dict.fromkeys(("hlsl", "slang", "glsl", "fx", "usf", *STAGE_EXTENSIONS), FileKind.SHADER),
    **dict.fromkeys(("hlsli", "slangh", "glsli", "glslh", "fxh", "ush"), FileKind.HEADER),
    **dict.fromkeys(("h", "hh", "hpp", "hxx", "inl", "inc", "c", "cc", "cpp", "cxx"), FileKind.CPP),
    **dict.fromkeys(
        ("mesh", "task", "vs", "fs", "ps", "gs", "vsh", "fsh", "psh"), FileKind.AMBIGUOUS
    ),
}
_LANGUAGES = {
    **dict.fromkeys(("slang", "slangh"), Language.SLANG),
    **dict.fromkeys(("hlsl", "hlsli", "fx", "fxh", "usf", "ush"), Language.HLSL),
    **dict.fromkeys(("glsl", "glsli", "glslh", *STAGE_EXTENSIONS), Language.GLSL),
}
_STAGE_WORDS = {
    **PROFILE_STAGES,
    **STAGE_EXTENSIONS,
    **{stage.value: stage for stage in Stage},
    **dict.fromkeys(("fs", "fsh", "psh", "pixel"), Stage.FRAGMENT),
    "vsh": Stage.VERTEX,
}
# In a name, these are as often about the subject as about the stage.
_WEAK_WORDS = {"mesh", "task", "node", "miss", "as", "domain", "hull", "geometry", "comp"}
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_FAMILIES = (
    ("vert", "tesc", "tese", "geom", "frag"),
    ("vs", "hs", "ds", "gs", "ps", "fs"),
    ("VS", "HS", "DS", "GS", "PS", "FS"),
    ("vsh", "fsh"),
)


def extension(path: str) -> str:
    return os.path.splitext(path)[1][1:].lower()


def kind_of(path: str) -> FileKind:
    return _KINDS.get(extension(path), FileKind.OTHER)


def usual_language(path: str) -> Language | None:
    return None if kind_of(path) is FileKind.AMBIGUOUS else _LANGUAGES.get(extension(path))


def stage_of_file(path: str) -> Stage | None:
    """As in `blur.comp`, `blur.cs.slang`, `blurCS_wide.hlsl` and `blur_compute.hlsl`."""
    name = os.path.basename(path)
    suffixes = name.lower().split(".")[:0:-1]
    return next((_STAGE_WORDS[s] for s in suffixes if s in _STAGE_WORDS), None) or stage_of(name)


def stage_of(name: str) -> Stage | None:
    """As in `VSMain`, `main_ps` and `vertexMain`. The last word that names a stage decides."""
    words = (word.lower() for word in reversed(_WORD.findall(name)))
    return next(
        (_STAGE_WORDS[w] for w in words if w in _STAGE_WORDS and w not in _WEAK_WORDS), None
    )


def partners(path: str) -> list[str]:
    """Where the other stages of a shader's pipeline would be: `skyVS.hlsl` for `skyPS.hlsl`."""
    folder, name = os.path.split(path)
    for word in reversed(list(_WORD.finditer(name))):
        for family in _FAMILIES:
            if word[0] in family:
                before, after = name[: word.start()], name[word.end() :]
                others = (other for other in family if other != word[0])
                return [os.path.join(folder, before + other + after) for other in others]
    return []


def has_rival(stages: Sequence[str], sorted_names: Sequence[str]) -> bool:
    """Whether a hull or geometry shader among these files may be meant for another vertex shader.

    `skyHS.hlsl` goes with `skyVS.hlsl` by name, but more likely with `skyVS_tessellated.hlsl`.
    """
    by_stage = {stage_of_file(path): os.path.basename(path) for path in stages}
    if Stage.VERTEX not in by_stage or not by_stage.keys() & {Stage.HULL, Stage.GEOMETRY}:
        return False
    start = os.path.splitext(by_stage[Stage.VERTEX])[0] + "_"
    at = bisect_left(sorted_names, start)
    return any(name.startswith(start) for name in sorted_names[at : at + 1])


def has_stray_stage(names: Collection[str]) -> bool:
    """Whether a folder has a middle stage whose name does not settle which pipeline it is in."""
    stems = (name[:-5] for name in names if name.endswith((".tesc", ".tese", ".geom")))
    return any(
        f"{stem}.vert" not in names
        or f"{stem}.frag" not in names
        or any(name.startswith(f"{stem}_") and name.endswith(".frag") for name in names)
        for stem in stems
    )
