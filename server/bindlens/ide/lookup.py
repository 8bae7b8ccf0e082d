"""From the cursor to what it names in one layout. Only declarations of that name are located."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

from bindlens.analysis import Analysis
from bindlens.findings import Span
from bindlens.layout.declaration import Declaration
from bindlens.layout.model import Binding, Buffer, Layout, Varying
from bindlens.layout.reflect import declared, entry_point
from bindlens.program.model import EntryPoint, Program
from bindlens.program.types import (
    Pointer,
    Struct,
    Type,
    Variable,
    all_fields,
    fields_within,
    innermost,
    pointed_to,
    struct_of,
)
from bindlens.syntax.cursor import Cursor


@dataclass(frozen=True)
class Reference:
    """A variable, as the cursor reaches it."""

    variable: Variable
    chain: tuple[str, ...] = ()  # the names of a use, as in `material.albedo`
    annotation: Span | None = None  # if the cursor is on a `register(...)` or the like
    root: Variable | None = None  # the global or parameter that the chain starts with
    pointer: Variable | None = None  # or else the last pointer that a use goes through

    @cached_property
    def declaration(self) -> Declaration:
        return declared(self.variable)

    def is_on(self, path: str) -> bool:
        """Whether the path of a binding, member or varying leads through it."""
        wanted = ".".join(self.chain or (self.variable.name,))
        names = (step.partition("[")[0] for step in path.replace("::", ".").split("."))
        return f".{wanted}." in f".{'.'.join(names)}."

    def bindings(self, layout: Layout) -> list[Binding]:
        """Its own, and those of all that it holds."""
        own = self.declaration
        if held := [
            binding for binding in layout.bindings if binding.root is own and binding.count != 0
        ]:
            return held
        inside = self._inside()
        return [b for b in layout.held_bindings if b.declaration in inside and self.reaches(b)]

    def reaches(self, holder: Binding | Buffer) -> bool:
        """Whether it names this resource, and not a namesake in another namespace."""
        return self.is_within(holder) and self.is_on(holder.name)

    def is_within(self, holder: Binding | Buffer) -> bool:
        """False if the chain starts with another global or parameter than the one that holds it."""
        if self.pointer:
            return isinstance(holder, Buffer) and declared(self.pointer) in (holder.pointers or ())
        if self.root is None or holder.root is None or holder.root.transparent:
            return True
        return holder.root is declared(self.root)

    def _inside(self) -> set[Declaration]:
        return set(map(declared, (self.variable, *fields_within([self.variable]))))

    def varyings(self, analysis: Analysis) -> list[Varying]:
        inside, layout = self._inside(), analysis.layout
        # A parameter's name is only unique within its entry point.
        entries = [
            entry_point(e) for e in analysis.program.entry_points if self.variable in e.parameters
        ]
        return [
            varying
            for varying in layout.varyings
            if varying.declaration in inside
            and self.is_on(varying.name)
            and (not entries or varying.entry in entries)
        ]


Named = Reference | Struct | EntryPoint
_T = TypeVar("_T")


def named_at(program: Program, cursor: Cursor) -> Named | None:
    for variable in _named(program, cursor, {cursor.name}):
        if cursor.touches(program.locate(variable.span)):
            return Reference(variable)
    if not cursor.in_code:
        return None
    return _annotated(program, cursor) or (_used(program, cursor) if cursor.name else None)


def _parameters(program: Program) -> list[Variable]:
    return [parameter for entry in program.entry_points for parameter in entry.parameters]


def _named(program: Program, cursor: Cursor, names: Collection[str]) -> Iterator[Variable]:
    """Variables of these names, the cheapest to find first."""
    tops = program.globals + _parameters(program)
    yield from [variable for variable in tops if variable.name in names]
    tops += [entry.result for entry in program.entry_points]
    yield from (field for field in fields_within(tops) if field.name in names)
    for struct in program.names.structs(cursor.last_struct or ""):
        yield from (field for field in struct.fields if field.name in names)


def _annotated(program: Program, cursor: Cursor) -> Reference | None:
    for variable in _named(program, cursor, cursor.statement):
        written = variable.annotations
        spans = [register.span for register in written.registers]
        for span in spans + [one.span for one in written.attributes + written.qualifiers]:
            if cursor.touches(program.locate(span)):
                return Reference(variable, annotation=span)
    return None


def _used(program: Program, cursor: Cursor) -> Named | None:
    chain = cursor.chain
    if not chain[0]:
        return None
    if chain[0] != "::" and cursor.shadow is not None:
        declaration = Cursor(cursor.text, cursor.shadow)
        candidates = _named(program, declaration, {chain[0]})
        starts = [v for v in candidates if declaration.touches(program.locate(v.span))][:1]
    elif found := global_at(program, cursor):
        starts, chain = found
    else:
        return None if cursor.is_member else _function_or_type(program, cursor.name)
    variable = root = _only(starts)
    pointer, start = None, 0
    for at, name in enumerate(chain[1:], 1):
        struct = variable and struct_of(variable.type)
        if variable and (behind := _behind(variable.type, program)):
            struct, pointer, start = behind, variable, at
        variable = _only([f for f in all_fields(struct) if f.name == name]) if struct else None
    return Reference(variable, chain[start:], root=root, pointer=pointer) if variable else None


def _behind(type_: Type, program: Program) -> Struct | None:
    """The struct that a pointer points to."""
    if isinstance(pointer := innermost(type_), Pointer) and pointer.pointee is None:
        return _block_struct(program, pointer.target)
    return struct_of(pointed_to(type_))


def _function_or_type(program: Program, name: str) -> Named | None:
    entries = [entry for entry in program.entry_points if entry.name == name]
    return _only(entries) or _only(program.names.structs(name)) or _block_struct(program, name)


def global_at(program: Program, cursor: Cursor) -> tuple[list[Variable], tuple[str, ...]] | None:
    """The globals that the chain may start with, and the chain without their namespace."""
    is_rooted = cursor.chain[0] == "::"
    chain = cursor.chain[is_rooted:]
    for at, name in enumerate(chain):
        written = chain[:at]
        named = [
            (variable, namespace[: len(namespace) - at])
            for variable, namespace in _in_global_scope(program, name)
            if namespace[len(namespace) - at :] == written
        ]
        if len(named) > 1:  # the innermost scope that has one; a lone one may come by `using`
            here = () if is_rooted else cursor.namespace
            scopes = [scope for _, scope in named if here[: len(scope)] == scope]
            named = [one for one in named if one[1] == max(scopes, default=one[1], key=len)]
        if named:
            return [variable for variable, _ in named], chain[at:]
    return None


def _in_global_scope(program: Program, name: str) -> Iterator[tuple[Variable, tuple[str, ...]]]:
    for variable in program.globals:
        if variable.name == name:
            yield variable, variable.namespace
        if variable.transparent and (struct := struct_of(variable.type)):
            yield from ((own, variable.namespace) for own in struct.fields if own.name == name)


def _block_struct(program: Program, name: str) -> Struct | None:
    """The type name of a GLSL block is not a struct that a program can look up."""
    structs = (struct_of(variable.type) for variable in program.globals)
    return next((struct for struct in structs if struct and struct.name == name), None)


def _only(candidates: Sequence[_T]) -> _T | None:
    """Where the text does not settle it, say nothing rather than guess."""
    return candidates[0] if len(candidates) == 1 else None
