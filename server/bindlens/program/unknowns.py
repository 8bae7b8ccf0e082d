"""The code behind numbers that are not known, by which two versions of a shader can be compared."""

import re
from collections.abc import Iterable

from bindlens.findings import Doubt
from bindlens.program.model import Program
from bindlens.program.types import fields_within
from bindlens.source.blocks import words_of

_MEMBERS = re.compile(r"\{.*\}", re.DOTALL)  # These are declarations of their own.


def code_behind(program: Program, doubts: Iterable[Doubt]) -> list[tuple[Doubt, str]]:
    """Each declaration that depends on one of these doubts, in order, with the first such doubt.

    Its macros are expanded, its spaces are dropped, and the constants that it names follow it.
    """
    unknown = [(doubt, words) for doubt in doubts if (words := words_of(doubt.name))]
    if not unknown:
        return []
    variables = program.globals
    for entry in program.entry_points:
        variables += *entry.parameters, entry.result
    found = []
    for variable in (*variables, *fields_within(variables)):
        code = _with_constants(program, _MEMBERS.sub(" ", program.expanded(variable.declaration)))
        named = words_of(code)
        if doubt := next((doubt for doubt, words in unknown if words <= named), None):
            found.append((doubt, "".join(code.split())))
    return found


def _with_constants(program: Program, code: str) -> str:
    """The code, then the initialiser of each constant that it names, directly or not."""
    texts, seen = [code], set[str]()
    for text in texts:
        for name in sorted((words_of(text) & program.names.static_names()) - seen):
            seen.add(name)
            texts += (static.initializer or "" for static in program.names.statics(name))
    return ";".join(texts)
