"""The stages of an OpenGL program share their uniforms: by name, and by location."""

from collections.abc import Iterator
from typing import NamedTuple

from bindlens.checks.context import Shader
from bindlens.checks.disagreements import first_conflict, in_words
from bindlens.findings import Place, Severity
from bindlens.layout import describe
from bindlens.layout.declaration import Declaration
from bindlens.layout.facts import LinkedByName
from bindlens.layout.model import UNITS, Binding, Direction, Varying, Why
from bindlens.layout.ranges import overlaps

_WRITTEN = (Why.EXPLICIT, Why.INHERITED)


class Difference(NamedTuple):
    """Between two uniforms of one name. The later stage is "here"."""

    name: str
    declaration: Declaration
    words: str
    here: Place
    there: Place
    severity: Severity = Severity.WARNING


def links_by_name(shader: Shader) -> bool:
    return bool(shader.context.facts_of(LinkedByName))


def differences(earlier: Shader, later: Shader) -> Iterator[Difference]:
    """What the linker would refuse. Some drivers let it pass while a stage does not use it."""
    theirs = {uniform.name: uniform for uniform in _uniforms(earlier)}
    for ours in _uniforms(later):
        if (other := theirs.get(ours.name)) and (words := _in_uniforms(other, ours)):
            yield _difference(
                ours.name, words, (earlier, other.declaration), (later, ours.declaration)
            )
    held = dict(_units(earlier))
    for name, binding in _units(later):
        if (namesake := held.get(name)) and namesake.declaration and binding.declaration:
            there, here = (earlier, namesake.declaration), (later, binding.declaration)
            if words := _in_units(earlier, namesake, later, binding):
                yield _difference(name, words, there, here)
            elif not (namesake.is_placed and binding.is_placed):  # Else they meet at their slot.
                yield from _in_bytes(name, earlier, namesake, later, binding)


def rivals(earlier: Shader, later: Shader) -> Iterator[tuple[Varying, Varying]]:
    """Different uniforms of two stages that take one location, the earlier stage's first."""
    runs = (
        (uniform.index, uniform.count, (shader, uniform))
        for shader in (earlier, later)
        for uniform in _uniforms(shader)
        if uniform.index is not None
    )
    for (first_shader, first), (second_shader, second) in overlaps(runs):
        if first_shader is not second_shader and not _are_one(first, second, later):
            yield first, second


def _are_one(first: Varying, second: Varying, shader: Shader) -> bool:
    """SPIR-V has no names, so there two that are written alike are one uniform."""
    if links_by_name(shader) and first.name == second.name:
        return True
    is_alike = (first.index, first.type.name) == (second.index, second.type.name)
    is_meant = first.reason.why in _WRITTEN and second.reason.why in _WRITTEN
    return is_alike and (first.name == second.name or (is_meant and not links_by_name(shader)))


def _difference(
    name: str, words: str, there: tuple[Shader, Declaration], here: tuple[Shader, Declaration]
) -> Difference:
    is_used = all(shader.context.analysis.is_named(one) for shader, one in (there, here))
    severity = Severity.WARNING if is_used else Severity.INFO
    return Difference(name, here[1], words, here[1].span, there[1].span, severity)


def _uniforms(shader: Shader) -> list[Varying]:
    return [
        varying
        for varying in shader.context.layout.varyings
        if varying.direction is Direction.UNIFORM and varying.entry == shader.entry
        if not varying.doubt
    ]


def _units(shader: Shader) -> Iterator[tuple[str, Binding]]:
    """Each with the name that links it: for a block, not that of its instance."""
    layout = shader.context.layout
    if len(layout.entry_points) > 1:  # The files of one command line are compared as units.
        return
    for binding in layout.bindings:
        if binding.kind in UNITS and not binding.doubt:
            buffer = layout.buffer_of(binding)
            yield buffer.type.name if buffer else binding.name, binding


def _in_uniforms(theirs: Varying, ours: Varying) -> str | None:
    if words := other_type(theirs.type.name, ours.type.name):
        return words
    if None not in (theirs.index, ours.index) and theirs.index != ours.index:
        return f"it is at {describe.location(ours)} here, but at {describe.location(theirs)} there"
    return None


def _in_units(earlier: Shader, theirs: Binding, later: Shader, ours: Binding) -> str | None:
    is_block = later.context.layout.buffer_of(ours) is not None
    if is_block and theirs.kind is not ours.kind:
        return None  # Uniform and storage blocks have names of their own.
    names = [one.type.name if one.type else "" for one in (theirs, ours)]
    if not is_block and (words := other_type(*names)):
        return words
    places = ((one.index, one.offset) for one in (theirs, ours))
    if theirs.is_placed and ours.is_placed and len(set(places)) > 1:
        return (
            f"it is at {later.context.slot(ours)} here, but at {earlier.context.slot(theirs)} there"
        )
    return None


def _in_bytes(
    name: str, earlier: Shader, theirs: Binding, later: Shader, ours: Binding
) -> Iterator[Difference]:
    one, other = earlier.context.layout.buffer_of(theirs), later.context.layout.buffer_of(ours)
    if not (one and other and ours.declaration) or theirs.kind is not ours.kind:
        return
    if conflict := first_conflict(earlier, one.type, later, other.type):
        places = conflict.second.declaration.span, conflict.first.declaration.span
        yield Difference(name, ours.declaration, in_words(conflict), *places)


def other_type(there: str, here: str) -> str | None:
    """A length that is left open, or is not known, fits any other."""
    if there == here or any(mark in there + here for mark in ("[]", "?")):
        return None
    return f"it is `{here}` here, but `{there}` there"
