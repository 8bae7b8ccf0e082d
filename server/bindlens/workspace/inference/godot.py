"""What a GLSL file for Godot says of its own command lines: its stages and its versions."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from bindlens import limits
from bindlens.caches import cached_on_owner
from bindlens.invocation import Stage
from bindlens.source import godot
from bindlens.source.files import Files
from bindlens.source.scan import Scan
from bindlens.source.text import Text
from bindlens.workspace.configuration.templates import PartialCommand
from bindlens.workspace.model import Command, Settings
from bindlens.workspace.tree import ancestors

# As in `blur = "#define BLUR\n#define TAPS 5";`. A mode has no quotes and no semicolon.
_VERSION = re.compile(r'^[ \t]*(\w+)[ \t]*=[ \t]*"?([^"\n]*)', re.MULTILINE)
_DEFINE = re.compile(r"\s*#\s*define\s+(\w+(?:\([^)]*\))?)(.*)")
_PROJECT_FILE = "project.godot"
_ROOT = "res://"


class Sections(NamedTuple):
    stages: tuple[Stage, ...] = ()
    versions: tuple[tuple[str, tuple[str, ...]], ...] = ()  # each name, with its defines
    has_modes: bool = False  # so it is for the OpenGL renderer


@cached_on_owner
def sections(text: Text) -> Sections:
    if "#[" not in text.content:
        return Sections()
    scan = Scan(text)
    markers = [(name, line) for line in scan.lines if (name := godot.section_of(line)) is not None]
    ends = [*(line.start for _, line in markers[1:]), len(scan.code)]
    versions = {
        version[1]: tuple(_defines(version[2]))
        for (name, line), end in zip(markers, ends, strict=False)
        if name in godot.VERSION_TABLES
        for version in _VERSION.finditer(scan.code, line.end, end)
    }
    names = dict.fromkeys(name for name, _ in markers)
    return Sections(
        tuple(godot.STAGES[name] for name in names if name in godot.STAGES),
        tuple(islice(versions.items(), limits.VARIANTS)),
        "modes" in names,
    )


def _defines(lines: str) -> Iterator[str]:
    for match in filter(None, map(_DEFINE.match, lines.split("\\n"))):
        yield f"{match[1]}={match[2].strip()}".removesuffix("=")


def with_versions(
    partials: Sequence[PartialCommand], text: Text, files: Files
) -> list[PartialCommand]:
    """Each partial command for each of the file's versions, with `res://` where Godot has it."""
    folders = list(ancestors(text.path))
    root = next((one for one in folders if files.find(_PROJECT_FILE, (one,))), None)
    aliases = ((_ROOT, root),) if root else ()
    return [
        partial._replace(
            settings=Settings(defines, include_aliases=aliases) | partial.settings,
            variant=f"{partial.variant} {name}".strip(),
        )
        for partial in partials
        for name, defines in sections(text).versions or [("", ())]
    ]


def named_by_stage(commands: Sequence[Command]) -> list[Command]:
    """Every section has a `main`, so its stage must tell its command from the others."""
    return [
        replace(command, section=", ".join(one.stage or "" for one in command.invocation.entries))
        for command in commands
    ]
