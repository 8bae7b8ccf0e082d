"""What the names of files and functions suggest."""

import os
import re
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
    **dict.fromkeys(
        ("hlsl", "slang", "glsl", "fx", "usf", "compute", *STAGE_EXTENSIONS), FileKind.SHADER
    ),
    **dict.fromkeys(("wgsl", "wesl"), FileKind.SHADER),
    **dict.fromkeys(("hlsli", "slangh", "glsli", "glslh", "fxh", "ush", "cginc"), FileKind.HEADER),
    **dict.fromkeys(("h", "hh", "hpp", "hxx", "inl", "inc", "c", "cc", "cpp", "cxx"), FileKind.CPP),
    **dict.fromkeys(
        ("mesh", "task", "vs", "fs", "ps", "gs", "tcs", "tes", "vsh", "gsh", "fsh", "psh"),
        FileKind.AMBIGUOUS,
    ),
}
_LANGUAGES = {
    **dict.fromkeys(("slang", "slangh"), Language.SLANG),
    **dict.fromkeys(
        ("hlsl", "hlsli", "fx", "fxh", "usf", "ush", "compute", "cginc"), Language.HLSL
    ),
    **dict.fromkeys(("glsl", "glsli", "glslh", *STAGE_EXTENSIONS), Language.GLSL),
    **dict.fromkeys(("wgsl", "wesl"), Language.WGSL),
}
_STAGE_WORDS = {
    **PROFILE_STAGES,
    **STAGE_EXTENSIONS,
    **{stage.value: stage for stage in Stage},
    **dict.fromkeys(("fs", "fsh", "psh", "pixel"), Stage.FRAGMENT),
    "vsh": Stage.VERTEX,
    "tcs": Stage.HULL,
    "tes": Stage.DOMAIN,
    "gsh": Stage.GEOMETRY,
}
# In a name, these are as often about the subject as about the stage.
_WEAK_WORDS = {"mesh", "task", "node", "miss", "as", "domain", "hull", "geometry", "comp"}
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")


def extension(path: str) -> str:
    return os.path.splitext(path)[1][1:].lower()


def kind_of(path: str) -> FileKind:
    return _KINDS.get(extension(path), FileKind.OTHER)


def is_shader_by_name(path: str) -> bool:
    return kind_of(path) in (FileKind.SHADER, FileKind.HEADER)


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


def split_stage(name: str) -> tuple[str, Stage | None]:
    """The name of a file or function without its stage, and that stage.

    `skyVS.hlsl` and `sky_ps.hlsl` both leave `sky.hlsl`.
    """
    named = [word for word in _WORD.finditer(name) if word[0].lower() in _STAGE_WORDS]
    if not named:
        return name, None

    def is_telling(word: re.Match[str]) -> bool:
        return word[0].lower() not in _WEAK_WORDS or name[: word.start()].endswith(".")

    word = next(filter(is_telling, reversed(named)), named[-1])
    rest = name[: word.start()].rstrip("._-") + name[word.end() :]
    return rest.lower().lstrip("_-"), _STAGE_WORDS[word[0].lower()]
