"""Programs from text, with no compiler in between."""

import os
import textwrap

from bindlens.invocation import Language
from bindlens.program.front_end import FrontEnd
from bindlens.program.model import Request
from bindlens.program.types import Array, Block, Resource, Struct, Unknown, all_fields, spell
from bindlens.source.expansion import Settings
from bindlens.source.files import Files

ROOT = os.path.abspath("/project")
MAIN = os.path.join(ROOT, "main.slang")


def request(language=Language.SLANG, **options):
    return Request(((MAIN,),), Settings(), language, **options)


def build(text, language=Language.SLANG, files=None, **options):
    front_end = FrontEnd(Files())
    for name, content in {"main.slang": text, **(files or {})}.items():
        front_end.files.overlay(os.path.join(ROOT, *name.split("/")), textwrap.dedent(content))
    return front_end.build(request(language, **options))


def variables(program):
    return {v.name: v for module in program.modules for v in module.variables}


def types(text, language=Language.SLANG, files=None, **options):
    """Each global's type, spelt out with its fields. The program must have no trouble."""
    program = build(text, language, files, **options)
    assert program.troubles == ()
    return {name: describe(variable.type) for name, variable in variables(program).items()}


def describe(type_):
    if isinstance(type_, Struct):
        return "{" + "; ".join(f"{describe(f.type)} {f.name}" for f in all_fields(type_)) + "}"
    if isinstance(type_, Unknown):
        return f"?({type_.doubt.cause})"
    if isinstance(type_, Block | Resource) and isinstance(type_.element, Struct):
        return f"{spell(type_).partition('<')[0]}<{describe(type_.element)}>"
    if isinstance(type_, Array) and hasattr(type_.length, "cause"):
        return f"{describe(type_.element)}[{type_.length.cause}]"
    return spell(type_)


def written(program, place):
    path, start, end = program.locate(place)
    return program.texts[path].content[start:end]
