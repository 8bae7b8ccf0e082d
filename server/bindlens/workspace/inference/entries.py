"""Finds a shader's entry points and their stages, from attributes, semantics and names."""

import re
from collections.abc import Iterable, Iterator

from bindlens.invocation import STAGE_NAMES, Entry, Stage
from bindlens.program.model import Function, Program
from bindlens.program.types import Scalar, Struct, Variable, Vector, all_fields, innermost
from bindlens.workspace.inference import names
from bindlens.workspace.inference.clues import clues

# The first of these attributes that a function has decides its stage.
_ATTRIBUTE_STAGES = {
    "nodelaunch": Stage.NODE,
    "patchconstantfunc": Stage.HULL,
    "domain": Stage.DOMAIN,
    "outputtopology": Stage.MESH,
    "numthreads": Stage.COMPUTE,
    "maxvertexcount": Stage.GEOMETRY,
    "earlydepthstencil": Stage.FRAGMENT,
}
_MAIN = re.compile(r"^main|(?<!do)(?<!re)main$|(?-i:Main)$", re.IGNORECASE)
_MARKS = frozenset({"shader", *_ATTRIBUTE_STAGES})
_FRAGMENT_OUTPUTS = ("SV_TARGET", "SV_DEPTH", "SV_COVERAGE", "SV_STENCILREF")


def find_entries(program: Program, path: str) -> tuple[Entry, ...]:
    """The entry points that a file defines, in order, and a `main` from any of its headers."""
    if path not in program.texts:
        return ()
    calls = clues(program.texts[path]).calls
    found = {}
    for name in {"main", *calls}:
        for function in program.names.functions(name):
            if not _could_be_entry(function, is_called=calls[name] > 1):
                continue
            where = program.locate(function.span)
            if name == "main" or where.path == path:
                stage = _stage(function, path)
                if stage or name == "main":
                    found[name] = (where.start, name), Entry(name, stage)
    return tuple(entry for _, entry in sorted(found.values()))


def is_marked(program: Program, entry: Entry) -> bool:
    """Whether slangc finds it without being told."""
    return any("shader" in f.attribute_names for f in program.names.functions(entry.name))


def _could_be_entry(function: Function, *, is_called: bool) -> bool:
    if function.owner or function.namespace or function.body is None:
        return False
    if not is_called or function.attribute_names & _MARKS or function.name == "main":
        return True
    # It may only seem to be called, since each branch of an `#if` defines it. But an entry point
    # returns no bare number, as a helper such as `mainLightColor` does.
    result = function.signature().result
    is_bare = isinstance(result.type, Scalar | Vector) and not result.annotations.semantic
    return _is_main(function.name) and not is_bare


def _is_main(name: str) -> bool:
    """Whether a name is like `main`, `VSMain` or `main_ps`, and not like `toDomain`."""
    return bool(_MAIN.search(name))


def _stage(function: Function, path: str) -> Stage | None:
    stage = _stage_by_attributes(function) or _stage_by_outputs(function)
    signature = function.signature()
    if stage or not _is_main(function.name):
        # Before a geometry or a hull shader, a vertex shader need not write a position.
        has_semantics = all(
            any(_semantics([one])) for one in (*signature.parameters, signature.result)
        )
        is_vertex = has_semantics and names.stage_of(function.name) is Stage.VERTEX
        return stage or (Stage.VERTEX if is_vertex else None)
    if named := names.stage_of(function.name):
        return named
    if function.name != "main" and not any(_semantics((*signature.parameters, signature.result))):
        return None
    reads_position = "SV_POSITION" in _semantics(signature.parameters)
    return names.stage_of_file(path) or (Stage.FRAGMENT if reads_position else None)


def _stage_by_attributes(function: Function) -> Stage | None:
    if "shader" in function.attribute_names:
        attribute = function.signature().result.annotations.attribute("shader")
        if attribute and attribute.arguments:
            return STAGE_NAMES.get(str(attribute.arguments[0].value).lower())
    for name, stage in _ATTRIBUTE_STAGES.items():
        if name in function.attribute_names:
            launches_meshes = stage is Stage.COMPUTE and "DispatchMesh" in (function.body or "")
            return Stage.AMPLIFICATION if launches_meshes else stage
    return None


def _stage_by_outputs(function: Function) -> Stage | None:
    signature = function.signature()
    outputs = [one for one in signature.parameters if one.modifiers & {"out", "inout"}]
    written = list(_semantics((signature.result, *outputs)))
    # A helper may return the same struct, but an entry point's inputs all come from somewhere.
    if not all(
        any(_semantics([one])) or "uniform" in one.modifiers for one in signature.parameters
    ):
        written = written if _is_main(function.name) else []
    if any(semantic.startswith(_FRAGMENT_OUTPUTS) for semantic in written):
        return Stage.FRAGMENT
    return Stage.VERTEX if "SV_POSITION" in written else None


def _semantics(variables: Iterable[Variable]) -> Iterator[str]:
    for variable in variables:
        if semantic := variable.annotations.semantic:
            yield semantic.name
        elif isinstance(type_ := innermost(variable.type), Struct):
            yield from _semantics(all_fields(type_))
