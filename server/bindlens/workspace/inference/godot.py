"""What a GLSL file for Godot says of its own command lines: its stages and its versions."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice, product
from typing import NamedTuple

from bindlens import limits
from bindlens.caches import cached_on_owner
from bindlens.invocation import Compiler, Stage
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
    versions = sections(text).versions or (("", ()),)
    every = _names(define for _, defines in versions for define in defines)
    found = []
    for partial, (name, defines) in product(partials, versions):
        settings = Settings(defines, include_aliases=aliases) | partial.settings
        # What another version defines is known to be off in this one, and so is no switch.
        off = ((Compiler.GLSLANG, f"-U{one}") for one in sorted(every - _names(settings.defines)))
        variant, arguments = f"{partial.variant} {name}".strip(), (*off, *partial.arguments)
        found.append(partial._replace(settings=settings, variant=variant, arguments=arguments))
    return found


def _names(defines: Iterable[str]) -> set[str]:
    return {re.split(r"[=(]", define)[0] for define in defines}


def named_by_stage(commands: Sequence[Command]) -> list[Command]:
    """Every section has a `main`, so its stage must tell its command from the others."""
    return [
        replace(command, section=", ".join(one.stage or "" for one in command.invocation.entries))
        for command in commands
    ]
