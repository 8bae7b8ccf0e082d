"""Direct3D signatures: the registers and components of a shader's inputs and outputs.

Every compiler that ends in Direct3D code shares this, and says what it does differently in `Rules`.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from bindlens.analysis.usage import patch_constant_function
from bindlens.caches import cached, cached_on_owner
from bindlens.compilers.signatures import dxbc, registers
from bindlens.compilers.signatures.elements import Flattener, Leaf, Rules, points
from bindlens.compilers.signatures.semantics import Point
from bindlens.findings import Doubt
from bindlens.invocation import Stage
from bindlens.layout import declaration
from bindlens.layout.model import (
    UNBOUND,
    Direction,
    Reason,
    SemanticKind,
    SignatureElement,
    Varying,
    Why,
)
from bindlens.layout.packing import unpacked
from bindlens.layout.reflect import declared, entry_point
from bindlens.layout.types import TypeLayout
from bindlens.program.model import EntryPoint, Program
from bindlens.program.types import Scalar, Type, Variable

__all__ = ["STAGES", "Rules", "lay_out"]

STAGES = frozenset(
    {Stage.VERTEX, Stage.HULL, Stage.DOMAIN, Stage.GEOMETRY, Stage.FRAGMENT, Stage.MESH}
)
_CLIP_PLANES = 6


def lay_out(
    program: Program, entry: EntryPoint, parameters: Sequence[Variable], rules: Rules
) -> list[Varying]:
    """The inputs, then the outputs. `parameters` are those of the entry point that vary."""
    if entry.stage is None or entry.stage not in STAGES:
        return []
    found = [*points(entry.stage, [entry.result, *parameters])]
    if entry.stage is Stage.HULL and (function := patch_constant_function(program, entry.function)):
        own = function.signature()
        found += points(entry.stage, [own.result, *own.parameters], patch_function=True)
    signatures: dict[Point, list[Leaf]] = defaultdict(list)
    for point, variable, type_ in found:
        signatures[point] += Flattener(rules, point).leaves(variable, type_, variable.name)
    if entry.stage is Stage.VERTEX:
        signatures[Point(entry.stage, Direction.OUTPUT)] += _clip_planes(entry)
    return [
        varying
        for point in sorted(signatures, key=lambda point: point.direction is Direction.OUTPUT)
        for varying in _varyings(program, entry_point(entry), point, signatures[point], rules)
    ]


def _clip_planes(entry: EntryPoint) -> Iterator[Leaf]:
    """`[clipplanes(...)]` adds an output for each plane."""
    attribute = entry.annotations.attribute("clipplanes")
    for index, plane in enumerate(attribute.arguments[:_CLIP_PLANES] if attribute else ()):
        element = SignatureElement(
            "SV_CLIPDISTANCE", (index,), 1, "float", SemanticKind.CLIP_CULL, "linear"
        )
        yield Leaf(f"clipplanes({plane.text})", entry.result, Scalar("float", 4), element)


def _varyings(
    program: Program,
    entry: declaration.EntryPoint,
    point: Point,
    leaves: Sequence[Leaf],
    rules: Rules,
) -> Iterator[Varying]:
    strategy, flag = _strategy(point, rules)
    elements = tuple(leaf.element for leaf in leaves if leaf.element)
    positions = iter(_packed(program.caches, strategy, elements))
    for leaf, doubt in zip(leaves, _doubts(leaves, strategy), strict=True):
        element = leaf.element
        position = next(positions) if element else None
        if position is None:
            reason = UNBOUND
        elif point.is_merged:
            semantic = leaf.variable.annotations.semantic
            reason = Reason(Why.TRANSLATED, semantic.span if semantic else None)
        else:
            reason = Reason(Why.FIRST_FREE, flag=flag)
        yield Varying(
            leaf.path,
            f"{element.name}{element.indices[0]}" if element else None,
            point.direction,
            position.register if position else None,
            len(element.indices) if element else 1,
            _shape(leaf.variable, leaf.type),
            declared(leaf.variable),
            entry,
            reason,
            position.component if position else 0,
            leaf.doubt or (doubt if position else None),
            rate=point.rate,
            stream=point.stream,
            element=element,
        )


@cached_on_owner
def _shape(variable: Variable, type_: Type) -> TypeLayout:
    return unpacked(type_)


def _strategy(point: Point, rules: Rules) -> tuple[registers.Strategy, str | None]:
    """With the flag that chose it."""
    if point.is_assembled:
        return registers.one_each, None
    if point.is_merged:
        return registers.by_target, None
    if rules.dxbc:
        return dxbc.leftmost_fit, None
    if rules.optimized:
        return registers.optimized, "-pack-optimized"
    return registers.prefix_stable, None


@cached(256)
def _packed(
    strategy: registers.Strategy, elements: tuple[SignatureElement, ...]
) -> registers.Positions:
    return strategy(elements)


def _doubts(leaves: Sequence[Leaf], strategy: registers.Strategy) -> Iterator[Doubt | None]:
    """For each leaf, the cause of an unknown size that could move it."""
    sizes = [
        None if leaf.element and leaf.element.kind is SemanticKind.UNPACKED else leaf.doubt
        for leaf in leaves
    ]
    doubt = next(filter(None, sizes), None) if strategy is registers.optimized else None
    for leaf, size in zip(leaves, sizes, strict=True):
        # A render target that has a semantic of its own is where that says.
        is_fixed = strategy is registers.by_target and leaf.variable.annotations.semantic
        yield None if is_fixed else doubt
        doubt = doubt or size
