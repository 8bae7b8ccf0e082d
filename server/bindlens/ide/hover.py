"""Hover: what is under the cursor, on every target at a glance, and why."""

import os
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple, TypeVar

from bindlens.checks.edits import is_parameter_block
from bindlens.findings import Location
from bindlens.ide import members, tables, wording
from bindlens.ide.cursor import Cursor
from bindlens.ide.lookup import Reference, fields_within, subject_at
from bindlens.ide.page import Page
from bindlens.invocation import Language, Stage
from bindlens.layout import describe
from bindlens.layout.model import Binding, Buffer, Kind, Layout, Role, Use
from bindlens.layout.root_signature import root_signatures
from bindlens.program.model import EntryPoint
from bindlens.program.types import Block, Resource, Struct, innermost
from bindlens.workspace import View

_T = TypeVar("_T")
_Seen = Sequence[tuple[View, _T]]  # one thing, as each view has it
_PER_SAMPLE_SEMANTICS = frozenset({"SV_SAMPLEINDEX", "SV_VULKANSAMPLEPOSITION"})
_PER_SAMPLE_BUILT_INS = ("gl_SampleID", "gl_SamplePosition")
_MAX_PLACES = 4


class Hover(NamedTuple):
    location: Location
    page: Page


def hover(views: Sequence[View], cursor: Cursor, includer: str | None = None) -> Hover | None:
    seen = [(view, subject_at(view.layout, cursor)) for view in views]
    page, location = Page(), cursor.word
    if references := [(view, s) for view, s in seen if isinstance(s, Reference)]:
        _variable(page, references)
        view, first = references[0]
        if first.annotation:
            location = view.layout.program.locate(first.annotation)
    elif structs := [(view, s) for view, s in seen if isinstance(s, Struct)]:
        _struct(page, structs)
    elif entries := [(view, s) for view, s in seen if isinstance(s, EntryPoint)]:
        _entry_point(page, entries)
    if len(page) < 2:  # only a title
        return None
    if includer:
        page.prose(f"as included by `{os.path.basename(includer)}`")
    return Hover(location, page)


def _variable(page: Page, seen: _Seen[Reference]) -> None:
    view, reference = seen[0]
    variable = reference.variable
    held = [(view, reference.bindings(view.layout)) for view, reference in seen]
    paths = {
        binding.name for _, bindings in held for binding in bindings if binding.variable is variable
    }
    name = paths.pop() if len(paths) == 1 else ".".join(reference.chain) or variable.name
    if name == variable.name:
        name = "::".join((*variable.namespace, name))
    title = wording.declaration(wording.declared_type(variable, view.layout), name)
    type_ = innermost(variable.type)
    is_glsl = view.layout.program.language is Language.GLSL  # which has no SRV or UAV
    if isinstance(type_, Resource | Block) and not (is_glsl or is_parameter_block(variable)):
        title += f"  // {describe.resource(type_.traits)}"
    _title(page, view, title)
    if any(bindings for _, bindings in held):
        page.table(tables.slots(held))
        _remarks(page, [(view, [*_reasons(view.layout, bindings)]) for view, bindings in held])
    if reference.annotation:
        _remarks(page, [(view, _unheeded(r, view.layout)) for view, r in seen])
    tables.add_bytes(page, [(view, _contents(r, view.layout)) for view, r in seen])
    if not isinstance(type_, Resource | Block):
        _member(page, seen)
        page.table(tables.varyings([(view, r.varyings(view.layout)) for view, r in seen]))


def _reasons(layout: Layout, bindings: Sequence[Binding]) -> Iterator[str]:
    """Of one resource, all that is known; of many, what holds for the first, and the doubts."""
    alone = len({binding.name for binding in bindings}) == 1
    for binding in bindings if alone else bindings[:1]:
        lead = "its counter: " if binding.role is Role.COUNTER else ""
        if not (binding.kind in describe.UNNUMBERED and binding.reason.automatic):
            yield lead + wording.reason(binding, layout)
    dropped = all(binding.dropped for binding in bindings)
    for binding in bindings:
        yield from wording.caveats(binding, layout)[binding.dropped and not dropped :]
    if not dropped and all(_is_never_named(binding, layout) for binding in bindings):
        yield f"unused by {_entry_points(layout)}"
    coverages = root_signatures(layout) if alone else ()
    for coverage in coverages:
        entry = f" of `{coverage.entry.name}`" if coverage.entry and len(coverages) > 1 else ""
        for binding in bindings:
            if served := coverage.served.get(binding):
                yield f"root signature{entry}: {wording.supply(served, binding)}"


def _is_never_named(binding: Binding, layout: Layout) -> bool:
    """A constant also serves outside code, as an array's length or the size of a group."""
    return binding.kind is not Kind.CONSTANT_ID and layout.usage.mentions(binding) is Use.NO


def _entry_points(layout: Layout) -> str:
    """Those of this build. The file may have others, and a header other includers."""
    names = [f"`{entry.name}`" for entry in layout.program.entry_points]
    return " and ".join(names) if 1 <= len(names) <= 2 else "all that this build compiles"


def _unheeded(reference: Reference, layout: Layout) -> list[str]:
    """For an annotation that places resources, the targets on which it does not."""
    bindings, written = reference.bindings(layout), reference.variable.annotations
    placing = [register.span for register in written.registers]
    placing += [one.span for one in written.attributes if one.name == "vk::binding"]
    if reference.annotation not in placing or reference.annotation is None:
        return []
    if any(binding.reason.annotation == reference.annotation for binding in bindings):
        return []
    # `register(space1)` chooses the space, and leaves the number automatic.
    if any(binding.reason.automatic and binding.space for binding in bindings):
        return []
    return [f"`{wording.written(reference.annotation, layout)}` has no effect"]


def _contents(reference: Reference, layout: Layout) -> list[Buffer]:
    variable = reference.variable
    own = [b for b in layout.buffers if b.variable is variable and reference.is_on(b.name)]
    if own or not isinstance(innermost(variable.type), Struct):
        return own[:1]
    places = islice(_places(reference, layout), 1)
    return [members.as_buffer(placed.member, buffer.packing) for buffer, placed in places]


def _places(reference: Reference, layout: Layout) -> Iterator[tuple[Buffer, members.Placed]]:
    for buffer in layout.buffers if reference.chain else members.distinct_buffers(layout):
        for placed in members.walk(buffer):
            if placed.member.variable is reference.variable and reference.is_on(
                ".".join((buffer.name, *placed.path))
            ):
                yield buffer, placed


def _member(page: Page, seen: _Seen[Reference]) -> None:
    places = [(view, [*islice(_places(r, view.layout), _MAX_PLACES)]) for view, r in seen]
    page.table([row for view, found in places for row in tables.offsets(view, found)])
    doubts = [(view, [placed.member.doubt for _, placed in found]) for view, found in places]
    _remarks(
        page, [(view, [f"depends on {d.cause}" for d in found if d]) for view, found in doubts]
    )


def _struct(page: Page, seen: _Seen[Struct]) -> None:
    _title(page, seen[0][0], f"struct {seen[0][1].name}")
    packed = [(view, members.buffers_of(struct, view.layout)) for view, struct in seen]
    varyings = []
    for view, struct in seen:
        fields = {*struct.fields, *fields_within(struct.fields)}
        varyings.append((view, [v for v in view.layout.varyings if v.variable in fields]))
    if any(found for _, found in (*packed, *varyings)):
        tables.add_bytes(page, packed)
        page.table(tables.varyings(varyings))
    elif tables.add_bytes(page, [(view, view.layout.pack(struct)) for view, struct in seen]):
        page.prose("no buffer holds it: this is how constant and structured buffers would")


def _entry_point(page: Page, seen: _Seen[EntryPoint]) -> None:
    view, entry = seen[0]
    _title(page, view, f"{wording.type_name(entry.result.type, view.layout)} {entry.name}()")
    page.prose(
        f"entry point of the {entry.stage} stage"
        if entry.stage
        else "entry point of an unknown stage"
    )
    varyings = [(view, [v for v in view.layout.varyings if v.entry == e.name]) for view, e in seen]
    page.table(tables.varyings(varyings))
    if entry.stage is Stage.FRAGMENT and (cause := next(_per_sample(entry, view.layout), None)):
        page.prose(f"runs once per sample, because of {cause}")


def _per_sample(entry: EntryPoint, layout: Layout) -> Iterator[str]:
    inputs = [
        parameter
        for parameter in entry.parameters
        if parameter.modifiers.isdisjoint(("out", "uniform"))
    ]
    inputs += [
        v.variable for v in layout.varyings if (v.entry, v.direction) == (entry.name, "input")
    ]
    for variable in (*inputs, *fields_within(inputs)):
        semantic = variable.annotations.semantic
        if "sample" in variable.modifiers:
            yield f"`sample` on `{variable.name}`"
        elif semantic and semantic.name in _PER_SAMPLE_SEMANTICS:
            yield f"`{variable.name} : {semantic.text}`"
    yield from (
        f"`{name}`" for name in _PER_SAMPLE_BUILT_INS if name in (entry.function.body or "")
    )


def _title(page: Page, view: View, text: str) -> None:
    page.code("glsl" if view.layout.program.language is Language.GLSL else "hlsl", text)


def _remarks(page: Page, said: _Seen[Sequence[str]]) -> None:
    """Each remark once, with the targets that it holds for unless it holds for all."""
    labels: dict[str, dict[str, None]] = {}
    for view, remarks in said:
        for remark in remarks:
            labels.setdefault(remark, {})[view.label] = None
    for remark, holders in islice(labels.items(), 12):
        everywhere = len(holders) == len(said)
        page.prose(remark if everywhere else f"{wording.labels(holders)} · {remark}")
