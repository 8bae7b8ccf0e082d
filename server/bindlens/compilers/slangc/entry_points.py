"""Which of an entry point's parameters the host supplies, and which vary."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from bindlens.compilers.slangc import annotations, core_module
from bindlens.compilers.slangc.annotations import (
    PUSH_CONSTANT,
    SHADER_RECORD,
    SPECIALIZATION_CONSTANT,
)
from bindlens.compilers.slangc.footprint import Footprint
from bindlens.compilers.slangc.footprints import Footprints
from bindlens.compilers.slangc.parameters import Parameter, is_always_uniform
from bindlens.compilers.slangc.platforms import Platform
from bindlens.compilers.slangc.warnings import IGNORED_ON_PARAMETER, TREATED_AS_UNIFORM, Warnings
from bindlens.compilers.stage_parameters import STREAMS
from bindlens.invocation import Stage
from bindlens.layout.facts import Ignore, Ignored, Verdict, WrongDirection
from bindlens.layout.model import Direction, Fact
from bindlens.layout.reflect import declared, entry_point
from bindlens.program.annotations import UNANNOTATED
from bindlens.program.model import EntryPoint
from bindlens.program.types import (
    VOID,
    Block,
    Intrinsic,
    Struct,
    Type,
    Unknown,
    Variable,
    innermost,
)

# What each ray-tracing stage may declare: `in` is hit attributes, `out` is the payload.
RAY_STAGES: dict[Stage | None, tuple[Direction, ...]] = {
    Stage.RAY_GENERATION: (),
    Stage.INTERSECTION: (),
    Stage.ANY_HIT: (Direction.INPUT, Direction.OUTPUT),
    Stage.CLOSEST_HIT: (Direction.INPUT, Direction.OUTPUT),
    Stage.MISS: (Direction.OUTPUT,),
    Stage.CALLABLE: (Direction.OUTPUT,),
}
# In these, a parameter without a semantic can only come from the host.
_WITHOUT_INPUTS = {
    Stage.COMPUTE,
    Stage.AMPLIFICATION,
    Stage.RAY_GENERATION,
    Stage.INTERSECTION,
    None,
}
_KEYWORDS = {Direction.INPUT: "in", Direction.OUTPUT: "out"}


@dataclass(slots=True)
class Scope:
    """One entry point's parameters."""

    entry: EntryPoint
    uniforms: list[Parameter] = field(default_factory=list)
    varyings: list[Variable] = field(default_factory=list)
    total: Footprint = field(default_factory=Footprint)  # only counts and doubts
    is_bound_by_hand: bool = False  # a `vk::binding` places one of the uniforms


def scope_of(
    entry: EntryPoint, footprints: Footprints, warnings: Warnings, facts: list[Fact]
) -> Scope:
    scope = Scope(entry)
    platform = footprints.rules.platform
    for variable in entry.parameters:
        is_uniform = _is_uniform(variable, entry.stage)
        if variable.annotations is not UNANNOTATED:
            facts += _ignored(variable, platform, warnings, is_uniform=is_uniform)
        if not is_uniform:
            scope.varyings.append(variable)
            facts += _wrong_direction(variable, entry.stage)
            if variable.annotations.semantic or not _may_be_resource(variable):
                continue
        is_marked = "uniform" in variable.modifiers or is_always_uniform(variable.type)
        if (
            entry.stage
            and entry.stage in RAY_STAGES
            and not (is_marked or _may_be_resource(variable))
        ):
            verdict = warnings.verdict(TREATED_AS_UNIFORM, variable.span)
            keyword = _KEYWORDS[directions(variable)[-1]]
            facts.append(WrongDirection(declared(variable), entry.stage, keyword, True, verdict))
        footprint = footprints.of(variable.type)
        scope.uniforms.append(Parameter(variable, footprint, {}, entry_point(entry)))
        for counted, count in footprint.counts.items():
            scope.total.add(counted, count)
        scope.total.doubts = footprint.doubts | scope.total.doubts
    if entry.result.type != VOID:
        facts += _wrong_direction(entry.result, entry.stage)
    return scope


def _ignored(
    variable: Variable, platform: Platform, warnings: Warnings, *, is_uniform: bool
) -> Iterator[Fact]:
    """The annotations that place a global, but not a parameter.

    `vk::binding` on a uniform that is plain data is noted where bindings are read.
    """
    written, misplaced = variable.annotations, Ignore.PLACEMENT_ON_ENTRY_PARAMETER
    binding = annotations.binding(written)
    spans = [(pushed.span, misplaced)] if (pushed := written.attribute(*PUSH_CONSTANT)) else []
    if written.packoffset:
        spans.append((written.packoffset.span, misplaced))
    if written.registers:
        is_automatic = is_uniform and not (binding and platform.descriptor_sets)
        how = Ignore.ON_ENTRY_PARAMETER if is_automatic else misplaced
        spans.append((written.registers[0].span, how))
    if binding and not (is_uniform or _may_be_resource(variable)):
        spans.append((binding.span, misplaced))
    elif binding and not platform.descriptor_sets:
        spans.append((binding.span, Ignore.ON_ENTRY_PARAMETER_HERE))
    verdict = warnings.verdict(IGNORED_ON_PARAMETER, variable.span) if spans else Verdict.SILENT
    yield from (Ignored(declared(variable), span, how, verdict) for span, how in spans)
    # slangc says nothing of these. Plain data of a ray-tracing stage is in the record anyway.
    names = SHADER_RECORD if isinstance(variable.type, Block) else SPECIALIZATION_CONSTANT
    if platform.descriptor_sets and (silent := written.attribute(*names)):
        yield Ignored(declared(variable), silent.span, misplaced)


def directions(variable: Variable) -> tuple[Direction, ...]:
    modifiers, type_ = variable.modifiers, variable.type
    if variable.name == "$Result" or (isinstance(type_, Intrinsic) and type_.name in _OUTPUTS):
        return (Direction.OUTPUT,)
    if "inout" in modifiers or {"in", "out"} <= modifiers:
        return Direction.INPUT, Direction.OUTPUT
    return (Direction.OUTPUT,) if "out" in modifiers else (Direction.INPUT,)


def _is_uniform(variable: Variable, stage: Stage | None) -> bool:
    if "uniform" in variable.modifiers or is_always_uniform(variable.type):
        return True
    written = variable.annotations
    if stage not in _WITHOUT_INPUTS or written.semantic or written.registers or written.packoffset:
        return False
    if isinstance(variable.type, Intrinsic) and variable.type.name in _NEVER_PROMOTED:
        return False
    return not _all_fields_have_semantics(variable.type)


def _may_be_resource(variable: Variable) -> bool:
    return isinstance(innermost(variable.type), Unknown)


def _all_fields_have_semantics(type_: Type) -> bool:
    return (
        isinstance(type_, Struct)
        and bool(type_.fields)
        and all(f.annotations.semantic or _all_fields_have_semantics(f.type) for f in type_.fields)
    )


def _wrong_direction(variable: Variable, stage: Stage | None) -> Iterator[Fact]:
    direction = directions(variable)[-1]
    if (
        stage
        and direction not in RAY_STAGES.get(stage, Direction)
        and not _may_be_resource(variable)
    ):
        yield WrongDirection(
            declared(variable), stage, _KEYWORDS[direction], False, Verdict.REFUSES
        )


_NEVER_PROMOTED = {core_module.HANDLE, "Optional", "DifferentialPair"}
_OUTPUTS = STREAMS | core_module.MESH_OUTPUTS.keys()
