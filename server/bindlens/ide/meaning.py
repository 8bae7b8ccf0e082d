"""Which variable a word in a function stands for, following locals, calls and members.

It reads words and not a tree, so it also works in macros, and in branches that are switched off.
"""

from collections.abc import Iterable, Sequence
from enum import Enum, auto

from bindlens.expressions.tree import Name
from bindlens.ide.lookup import Reference, global_at, named_at
from bindlens.program.model import Program
from bindlens.program.types import (
    Matrix,
    Scalar,
    Struct,
    Type,
    Variable,
    Vector,
    all_fields,
    innermost,
    struct_of,
)
from bindlens.syntax.cursor import Cursor, Step

_INFERRED = frozenset({"let", "var", "const", "auto"})  # These stand where a type would.
_ELEMENT_READERS = frozenset({"Load", "Consume", "get"})


class Unresolved(Enum):
    """What a word means if it is no variable that the program knows."""

    OTHER = auto()  # a local, a function, a component of a vector
    GLOBAL = auto()  # some global that this program does not declare
    MEMBER = auto()  # a member of something whose type is not known


def meaning(program: Program, cursor: Cursor) -> Sequence[Variable] | Unresolved:
    """Several variables if overloads or namespaces leave a choice."""
    if cursor.declared_type is not None:
        named = named_at(program, cursor)
        if isinstance(named, Reference):
            return [named.variable]
        return _field_or_other(program, cursor)
    if cursor.is_call:
        return Unresolved.OTHER
    if not cursor.owners:
        return _unqualified(program, cursor, cursor.name)
    found = global_at(program, cursor) if cursor.shadow is None else None
    if found and len(found[1]) == 1 and (found[0][0].namespace or not cursor.is_member):
        return found[0]
    owners = _types_of_owner(program, cursor)
    if members := _fields(owners, cursor.name):
        return members
    is_number = owners and all(
        isinstance(innermost(one), Scalar | Vector | Matrix) for one in owners
    )
    return Unresolved.OTHER if is_number else Unresolved.MEMBER


def _field_or_other(program: Program, cursor: Cursor) -> Sequence[Variable] | Unresolved:
    fields = _fields(program.names.structs(cursor.struct or ""), cursor.name)
    return [one for one in fields if cursor.touches(program.locate(one.span))] or Unresolved.OTHER


def _unqualified(program: Program, cursor: Cursor, name: str) -> Sequence[Variable] | Unresolved:
    """A local hides a field of the struct around it, and that hides a global."""
    fields = _fields(program.names.structs(cursor.struct or ""), name)
    if (local := cursor.local(name)) is not None:
        declaration = Cursor(cursor.text, local)
        parameters = [one for entry in program.entry_points for one in entry.parameters]
        named = (one for one in (*fields, *parameters) if one.name == name)
        here = [one for one in named if declaration.touches(program.locate(one.span))]
        return here or Unresolved.OTHER
    if fields:
        return fields
    if name == cursor.chain[0] or not cursor.owners:
        found = global_at(program, cursor)
        return found[0] if found else Unresolved.GLOBAL
    return [one for one in program.globals if one.name == name] or Unresolved.GLOBAL


def _types_of_owner(program: Program, cursor: Cursor) -> Sequence[Type]:
    """Of what stands before the last `.`. Empty if that is not known."""
    steps = list(cursor.owners)
    types = _types_of_first(program, cursor, steps.pop(0))
    while not types and steps and not cursor.owners[0].is_call and _is_namespace(program, cursor):
        types = _types_of_first(program, cursor, steps.pop(0))
    for step in steps:
        if not step.is_call:
            types = [field.type for field in _fields(types, step.name)]
        elif step.name in _ELEMENT_READERS and not _results(program, step, _structs(types)):
            types = program.names.structs(step.type_argument) or _structs(types)
        else:
            types = _results(program, step, _structs(types))
    return types


def _types_of_first(program: Program, cursor: Cursor, step: Step) -> Sequence[Type]:
    names = program.names
    if step.is_call:
        return _results(program, step, None) or names.structs(step.name)
    if step.name == "this":
        return names.structs(cursor.struct or "")
    found = _unqualified(program, cursor, step.name)
    if not isinstance(found, Unresolved):
        return [variable.type for variable in found]
    if (local := cursor.local(step.name)) is not None:
        declaration = Cursor(cursor.text, local)
        if (written := declaration.declared_type) in _INFERRED:
            value = declaration.initialiser
            return _types_of_owner(program, value) if value and value.owners else []
        return [names.type(Name(written), cursor.namespace)] if written else []
    return [static.variable().type for static in names.statics(step.name)]


def _is_namespace(program: Program, cursor: Cursor) -> bool:
    return any(cursor.owners[0].name in variable.namespace for variable in program.globals)


def _results(program: Program, call: Step, owners: Sequence[Struct] | None) -> list[Type]:
    """Of the functions that a call may reach; with `owners`, of their methods."""
    names = {owner.name for owner in owners or ()}
    functions = program.names.functions(call.name)
    return [
        one.signature().result.type for one in functions if owners is None or one.owner in names
    ]


def _structs(types: Iterable[Type]) -> list[Struct]:
    return [struct for type_ in types if (struct := struct_of(type_))]


def _fields(types: Iterable[Type], name: str) -> list[Variable]:
    return [one for struct in _structs(types) for one in all_fields(struct) if one.name == name]
