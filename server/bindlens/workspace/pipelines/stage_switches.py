"""A file without a command line that holds several stages, each behind a macro such as `VERTEX`."""

import re
from collections.abc import Iterator
from dataclasses import replace

from bindlens.invocation import Compiler, Entry, Stage
from bindlens.workspace.analyser import Analyser
from bindlens.workspace.inference.dialects import DIALECTS
from bindlens.workspace.inference.writer import parsed
from bindlens.workspace.model import View
from bindlens.workspace.switches import variant_name

_NAMES = {
    Stage.AMPLIFICATION: "TASK|AMPLIFICATION",
    Stage.MESH: "MESH",
    Stage.VERTEX: "VERTEX|VERT|VS",
    Stage.HULL: "HULL|HS|TESC|TCS|TESS(ELLATION)?_?(CONTROL|CTRL)",
    Stage.DOMAIN: "DOMAIN|DS|TESE|TES|TESS(ELLATION)?_?EVAL(UATION)?",
    Stage.GEOMETRY: "GEOMETRY|GEOM|GS",
    Stage.FRAGMENT: "FRAGMENT|FRAG|PIXEL|FS|PS",
}
_MACRO = r"_*((COMPILE|COMPILING|IS|SHADER|STAGE|TYPE)_)*({})(_?(SHADER|STAGE|PROGRAM))*_*"
_OTHER_END = {Stage.VERTEX: Stage.FRAGMENT, Stage.FRAGMENT: Stage.VERTEX}


def stage_macros(view: View) -> dict[Stage, str]:
    """The undefined macros that are tested by themselves, and whose names are those of stages."""
    tested = dict.fromkeys(
        name
        for condition in view.analysis.program.conditions
        if len(condition.macros) == 1
        for name, value in condition.macros.items()
        if value is None
    )
    return {
        stage: name
        for name in tested
        for stage, words in _NAMES.items()
        if re.fullmatch(_MACRO.format(words), name)
    }


def views_by_stage(view: View, analyser: Analyser) -> Iterator[View]:
    """The view with each of those macros defined in turn. It must have its permutations."""
    macros = stage_macros(view)
    invocation = view.command.invocation
    if invocation.compiler is not Compiler.GLSLANG:  # The code tells which stage it is.
        labels = {variant_name({name: 1}) for name in macros.values()}
        yield from (other for other in view.permutations if other.label in labels)
        return
    if invocation.entries or invocation.arguments[0] != Compiler.GLSLANG:
        return
    flags = {stage: [f"-D{name}=1"] for stage, name in macros.items()}
    for stage in _OTHER_END.keys() & macros.keys() if len(macros) == 1 else ():
        flags[_OTHER_END[stage]] = []  # It is what follows the `#else`.
    for stage, defines in flags.items():
        named = DIALECTS[Compiler.GLSLANG].entry(Entry("main", stage), None)
        staged = parsed(
            view.analysis.program.caches,
            (*invocation.arguments, *named, *defines),
            invocation.directory,
            invocation.include_aliases,
        )
        yield View(replace(view.command, invocation=staged), analyser.analysis(staged), "")
