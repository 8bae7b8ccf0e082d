"""Shader parameters: which declarations they are, in what order, and what each consumes."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

from bindlens.compilers.slangc import annotations
from bindlens.compilers.slangc.footprint import Counted, Footprint, Leaf
from bindlens.compilers.slangc.footprints import Footprints
from bindlens.compilers.slangc.options import Options
from bindlens.findings import Doubt
from bindlens.invocation import Language
from bindlens.layout.declaration import EntryPoint
from bindlens.layout.facts import Ignore, Ignored, IgnoredInitializer, Verdict
from bindlens.layout.model import Fact, Kind, Reason, Why
from bindlens.layout.reflect import declared
from bindlens.program.annotations import UNANNOTATED, Annotations
from bindlens.program.builtins import INT
from bindlens.program.model import Module, Nested, Program
from bindlens.program.resources import CONSTANT_BUFFER, Special
from bindlens.program.types import (
    Block,
    BlockKind,
    Matrix,
    Pointer,
    Resource,
    Struct,
    Type,
    Variable,
    Vector,
    innermost,
)


class Place(NamedTuple):
    """Where a parameter's run of one kind starts. For spaces, `first` is a space."""

    space: int
    first: int | None
    reason: Reason
    doubt: Doubt | None = None

    def after(self, count: int, owner: str) -> "Place":
        """The place that follows so many of `owner`'s slots."""
        reason = (
            self.reason._replace(after=owner) if self.reason.why is Why.FIRST_FREE else self.reason
        )
        return self._replace(
            first=None if self.first is None else self.first + count, reason=reason
        )


@dataclass(slots=True, eq=False)
class Parameter:
    variable: Variable
    footprint: Footprint
    places: dict[Counted, Place]
    entry: EntryPoint | None = None


class Globals:
    """The global parameters in slangc's order, apart from GLSL's `in` and `out` variables."""

    def __init__(
        self, program: Program, options: Options, footprints: Footprints, facts: list[Fact]
    ) -> None:
        self.parameters: list[Parameter] = []
        self.varyings: list[Variable] = []
        self._footprints = footprints
        self._facts = facts
        glsl_files = {files[0] for language, files in options.units if language is Language.GLSL}
        for module in program.modules:
            is_glsl = options.allow_glsl or module.path in glsl_files or _has_version(module)
            self._collect(module, is_glsl)

    def _collect(self, module: Module, is_glsl: bool) -> None:
        add, footprints = self.parameters.append, self._footprints
        sizes: list[Variable] = []
        for variable in _level_by_level(module.tree):
            # Most globals are only a type and a name, and need none of the questions below.
            is_bare = variable.annotations is UNANNOTATED and not variable.modifiers
            if is_bare and not (is_glsl or variable.transparent or variable.initializer):
                # Kept on the variable, because finding it by its type means hashing that type.
                if (footprint := variable.derived.get(footprints)) is None:
                    footprint = variable.derived[footprints] = footprints.of(variable.type)
                add(Parameter(variable, footprint, {}))
            elif not _VARYING.isdisjoint(variable.modifiers):
                if not variable.name:
                    sizes += _work_group_constants(variable)
                elif not _is_built_in_block(variable):
                    self.varyings.append(variable)
            elif variable.name and _is_parameter(variable, is_glsl):
                add(Parameter(variable, self._footprint(variable, is_glsl), {}))

        if sizes:
            declared = set(map(_constant_id, module.variables))
            for size in (size for size in sizes if _constant_id(size) not in declared):
                add(Parameter(size, self._footprint(size, is_glsl), {}))

    def _footprint(self, variable: Variable, is_glsl: bool) -> Footprint:
        footprints, written = self._footprints, variable.annotations
        platform = footprints.rules.platform
        if type(variable.type) is Resource:
            return footprints.of(variable.type)
        if written is not UNANNOTATED and annotations.is_specialization_constant(written):
            if not platform.constant_ids:
                return footprints.of(variable.type)
            count = variable.type.length if isinstance(variable.type, Vector) else 1
            return Footprint({Kind.CONSTANT_ID: count}, [Leaf(Kind.CONSTANT_ID, count)])
        if variable.initializer:
            refused = variable.modifiers & {"const", "uniform"} and not is_glsl
            verdict = Verdict.REFUSES if refused else Verdict.SILENT
            self._facts.append(
                IgnoredInitializer(declared(variable), in_buffer=False, verdict=verdict)
            )
        type_ = _with_glsl_packing(variable) if is_glsl else variable.type
        footprint = self._special_buffer(variable, type_) or footprints.of(type_)
        return _as_buffer_members(footprint, type_) if variable.transparent else footprint

    def _special_buffer(self, variable: Variable, type_: Type) -> Footprint | None:
        """Push constants and shader records; on other targets, ordinary constant buffers."""
        written, rules = variable.annotations, self._footprints.rules
        if written is UNANNOTATED:
            return None
        block = type_ if isinstance(type_, Block) and type_.kind is BlockKind.CONSTANT else None
        if annotations.is_push_constant(written) and not isinstance(type_, Matrix):
            block = block or Block(BlockKind.CONSTANT, CONSTANT_BUFFER, type_)
            kind, packing = Kind.PUSH_CONSTANT, rules.packings.push
        elif block and annotations.is_shader_record(written):
            kind, packing = Kind.SHADER_RECORD, rules.packings.constant
        else:
            return None
        return self._footprints.block(
            block, kind if rules.platform.descriptor_sets else None, packing
        )


def is_always_uniform(type_: Type) -> bool:
    """Whether a variable of this type is the host's to supply even without `uniform`."""
    type_ = innermost(type_)
    if isinstance(type_, Resource):
        return type_.traits.special not in (Special.DYNAMIC, Special.ATOMIC_COUNTER)
    return isinstance(type_, Block | Pointer)


def _level_by_level(tree: Nested) -> Iterator[Variable]:
    waiting = deque([tree])
    while waiting:
        for item in waiting.popleft():
            if isinstance(item, Variable):
                yield item
            else:
                waiting.append(item)


def _is_built_in_block(variable: Variable) -> bool:
    """GLSL may declare `gl_PerVertex` again."""
    type_ = innermost(variable.type)
    return isinstance(type_, Struct) and type_.name.startswith("gl_")


def _work_group_constants(default: Variable) -> Iterator[Variable]:
    """`layout(local_size_x_id = 1) in;` declares a nameless constant, unless one has that id."""
    for qualifier in default.annotations.qualifiers:
        if qualifier.name in ("local_size_x_id", "local_size_y_id", "local_size_z_id"):
            written = Annotations(qualifiers=(qualifier._replace(name="constant_id"),))
            yield replace(default, name="_", type=INT, span=qualifier.span, annotations=written)


def _constant_id(variable: Variable) -> int | Doubt | None:
    attribute = annotations.numbered(variable.annotations, "constant_id")
    return attribute.number() if attribute else None


def _has_version(module: Module) -> bool:
    return any(directive.name == "version" for directive in module.directives)


def _is_parameter(variable: Variable, is_glsl: bool) -> bool:
    """In GLSL a plain global is the shader's own."""
    return (
        not is_glsl
        or "uniform" in variable.modifiers
        or is_always_uniform(variable.type)
        or annotations.is_specialization_constant(variable.annotations)
    )


def _with_glsl_packing(variable: Variable) -> Type:
    """`layout(std430)` and its like. Without one, a uniform block is std140 whatever the flags."""
    block = variable.type
    if not isinstance(block, Block) or block.packing or not _is_declared_in(block, variable):
        return block
    qualifier = variable.annotations.qualifier("std140", "std430", "scalar")
    name = qualifier.name if qualifier else "std140" if block.kind is BlockKind.CONSTANT else None
    return replace(block, packing=f"{name.capitalize()}DataLayout") if name else block


def _is_declared_in(block: Block, variable: Variable) -> bool:
    return isinstance(block.element, Struct) and block.element.span.anchor is variable.span.anchor


def _as_buffer_members(footprint: Footprint, block: Type) -> Footprint:
    """The fields of a `cbuffer` look like globals, so their ignored parts are worded apart."""
    if not (isinstance(block, Block) and isinstance(block.element, Struct)):
        return footprint
    members = block.element.fields
    facts: list[Fact] = [
        IgnoredInitializer(declared(m), in_buffer=True) for m in members if m.initializer
    ]
    for fact in footprint.facts:
        if isinstance(fact, Ignored) and fact.declaration.span.anchor is block.element.span.anchor:
            fact = replace(fact, how=Ignore.ON_BUFFER_MEMBER)
        facts.append(fact)
    return replace(footprint, only=None, facts=facts) if facts else footprint


_VARYING = frozenset({"in", "out"})
