"""Hover: what is under the cursor, on every target at a glance, and why."""

import os
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple, TypeVar

from bindlens.analysis import Analysis
from bindlens.findings import Location
from bindlens.ide import members, sections, tables, wording
from bindlens.ide.lookup import Reference, named_at
from bindlens.ide.page import Page
from bindlens.ide.sampling import per_sample_causes
from bindlens.invocation import FlagOrigin, Stage
from bindlens.layout import describe
from bindlens.layout.apis import APIS, DIALECTS
from bindlens.layout.members import Visit
from bindlens.layout.model import UNNUMBERED, Binding, Buffer, Layout, Role, Why
from bindlens.layout.reflect import declared, entry_point, type_of
from bindlens.program.model import EntryPoint
from bindlens.program.types import Struct, fields_within, innermost, spell
from bindlens.syntax.cursor import Cursor
from bindlens.workspace import Command, View

_T = TypeVar("_T")
_Seen = Sequence[tuple[View, _T]]  # one thing, as each view has it
_MAX_PLACES = 4
_MAX_REMARKS = 12


class Hover(NamedTuple):
    location: Location
    page: Page


def hover(views: Sequence[View], cursor: Cursor, includer: str | None = None) -> Hover | None:
    views = sections.views_at(views, cursor)
    seen = [(view, named_at(view.analysis.program, cursor)) for view in views]
    page, location = Page(), cursor.word
    if references := [(view, s) for view, s in seen if isinstance(s, Reference)]:
        _variable(page, references)
        view, first = references[0]
        if first.annotation:
            location = view.analysis.locate(first.annotation)
    elif structs := [(view, s) for view, s in seen if isinstance(s, Struct)]:
        _struct(page, structs)
    elif entries := [(view, s) for view, s in seen if isinstance(s, EntryPoint)]:
        _entry_point(page, entries)
    if len(page) < 2:  # only a title
        return None
    _remarks(page, [(view, _guesswork(view.command)) for view in views])
    if includer:
        page.prose(f"as included by `{os.path.basename(includer)}`")
    return Hover(location, page)


def _guesswork(command: Command) -> list[str]:
    if command.source:
        return []
    flags = "flags that are partly guessed" if command.origins else "guessed flags"
    return [f"{command.invocation.compiler}, with {flags}"]


def _variable(page: Page, seen: _Seen[Reference]) -> None:
    view, reference = seen[0]
    variable = reference.variable
    held = [(view, reference.bindings(view.layout)) for view, reference in seen]
    paths = {
        binding.id.path
        for view, own in seen
        for binding in own.bindings(view.layout)
        if binding.declaration is own.declaration
    }
    name = paths.pop() if len(paths) == 1 else ".".join(reference.chain) or variable.name
    if name == variable.name:
        name = "::".join((*variable.namespace, name))
    type_ = type_of(variable, view.layout.language)
    title = describe.declaration(type_.name, type_.element, name, view.layout.language)
    has_views = DIALECTS[view.layout.language].has_views
    if type_.traits and has_views and not reference.declaration.is_parameter_block:
        title += f"  // {describe.resource(type_.traits)}"
    _title(page, view, title)
    if any(bindings for _, bindings in held):
        page.table(tables.slots(held))
        _remarks(page, [(view, [*_reasons(view, bindings)]) for view, bindings in held])
    if reference.annotation:
        _remarks(page, [(view, _without_effect(r, view.analysis)) for view, r in seen])
    tables.add_bytes(page, [(view, _contents(r, view.layout)) for view, r in seen])
    if type_.traits is None:
        _member(page, seen)
        _pointee(page, seen)
    if type_.traits is None or APIS[view.layout.invocation.target].has_units:
        page.table(tables.varyings([(view, r.varyings(view.analysis)) for view, r in seen]))


def _reasons(view: View, bindings: Sequence[Binding]) -> Iterator[str]:
    """Of one resource, all that is known; of many, what holds for the first, and the doubts."""
    analysis, alone = view.analysis, len({binding.name for binding in bindings}) == 1
    for binding in bindings if alone else bindings[:1]:
        lead = "its counter: " if binding.role is Role.COUNTER else ""
        if not (binding.kind in UNNUMBERED and binding.reason.automatic):
            yield lead + wording.reason(binding, analysis) + _flag_place(binding, view.command)
    if bindings:
        yield from wording.caveats(bindings, analysis)
        yield from _least_size(view.layout.buffer_of(bindings[0]))
    coverages = analysis.root_signatures if alone else ()
    for coverage in coverages:
        entry = f" of `{coverage.entry.name}`" if coverage.entry and len(coverages) > 1 else ""
        for binding in bindings:
            if served := coverage.served.get(binding):
                yield f"root signature{entry}: {served.describe(binding)}"


def _least_size(buffer: Buffer | None) -> Iterator[str]:
    if buffer and not buffer.doubt and buffer.least_bound > buffer.size:
        yield f"the host must bind at least {buffer.least_bound} bytes"


def _flag_place(binding: Binding, command: Command) -> str:
    """Names the line that gives the flag which placed or shifted a binding."""
    flag = binding.reason.flag
    if not flag or not (binding.reason.shift or binding.reason.why is Why.FLAG):
        return ""
    found = [one for one in command.origins if f" {flag} " in f" {one.flag} "]
    origin = next(iter(found or (command.origins if command.source else ())), None)
    return f", from {_place(origin)}" if origin else ""


def _place(origin: FlagOrigin) -> str:
    return f"`{os.path.basename(origin.path)}:{origin.line + 1}`"


def _without_effect(reference: Reference, analysis: Analysis) -> list[str]:
    """For an annotation that places resources, the targets on which it does not."""
    bindings, written = reference.bindings(analysis.layout), reference.variable.annotations
    placing = [register.span for register in written.registers]
    placing += [one.span for one in written.attributes if one.name == "vk::binding"]
    if reference.annotation not in placing or reference.annotation is None:
        return []
    if any(binding.reason.annotation == reference.annotation for binding in bindings):
        return []
    # `register(space1)` chooses the space, and leaves the number automatic.
    if any(binding.reason.automatic and binding.space for binding in bindings):
        return []
    return [f"`{analysis.written(reference.annotation)}` has no effect"]


def _contents(reference: Reference, layout: Layout) -> list[Buffer]:
    variable = reference.variable
    own = [
        b for b in layout.buffers if b.declaration is reference.declaration and reference.reaches(b)
    ]
    if own or not isinstance(innermost(variable.type), Struct):
        return own[:1]
    places = islice(_places(reference, layout), 1)
    return [Buffer.of_member(visit.member, buffer.packing) for buffer, visit in places]


def _places(reference: Reference, layout: Layout) -> Iterator[tuple[Buffer, Visit]]:
    for buffer in layout.buffers if reference.chain else members.distinct_buffers(layout):
        for visit in buffer.walk() if reference.is_within(buffer) else ():
            if visit.member.declaration is reference.declaration and reference.is_on(
                ".".join((buffer.name, *visit.path))
            ):
                yield buffer, visit


def _member(page: Page, seen: _Seen[Reference]) -> None:
    places = [(view, [*islice(_places(r, view.layout), _MAX_PLACES)]) for view, r in seen]
    page.table([row for view, found in places for row in tables.offsets(view, found)])
    doubts = [(view, [visit.member.doubt for _, visit in found]) for view, found in places]
    _remarks(
        page, [(view, [f"depends on {d.cause}" for d in found if d]) for view, found in doubts]
    )


def _pointee(page: Page, seen: _Seen[Reference]) -> None:
    behind = [(view, view.layout.pointee_of(r.declaration)) for view, r in seen]
    if found := [(view, [buffer]) for view, buffer in behind if buffer]:
        page.prose(f"it points to `{found[0][1][0].type.name}`:")
        tables.add_bytes(page, found)


def _struct(page: Page, seen: _Seen[Struct]) -> None:
    _title(page, seen[0][0], f"struct {seen[0][1].name}")
    packed = [(view, members.buffers_of(struct, view.layout)) for view, struct in seen]
    varyings = []
    for view, struct in seen:
        fields = set(map(declared, (*struct.fields, *fields_within(struct.fields))))
        varyings.append((view, [v for v in view.layout.varyings if v.declaration in fields]))
    if any(found for _, found in (*packed, *varyings)):
        tables.add_bytes(page, packed)
        page.table(tables.varyings(varyings))
    elif tables.add_bytes(page, [(view, view.analysis.pack(struct)) for view, struct in seen]):
        page.prose("no buffer holds it: this is how constant and structured buffers would")


def _entry_point(page: Page, seen: _Seen[EntryPoint]) -> None:
    view, entry = seen[0]
    dialect = DIALECTS[view.layout.language]
    lead = "fn" if dialect.has_at_attributes else spell(entry.result.type, dialect.spelling)
    _title(page, view, f"{lead} {entry.name}()")
    page.prose(
        f"entry point of the {entry.stage} stage"
        if entry.stage
        else "entry point of an unknown stage"
    )
    varyings = [
        (view, [v for v in view.layout.varyings if v.entry == entry_point(e)]) for view, e in seen
    ]
    page.table(tables.varyings(varyings))
    sources = [
        (view, [f"`{one.flag}` from {_place(one)}" for one in view.command.sources()])
        for view, _ in seen
    ]
    _remarks(page, sources)
    causes = per_sample_causes(entry, view.analysis)
    if entry.stage is Stage.FRAGMENT and (cause := next(causes, None)):
        page.prose(f"runs once per sample, because of {cause}")


def _title(page: Page, view: View, text: str) -> None:
    page.code(DIALECTS[view.layout.language].spelling, text)


def _remarks(page: Page, said: _Seen[Sequence[str]]) -> None:
    """Each remark once, with the targets that it holds for unless it holds for all."""
    labels: dict[str, dict[str, None]] = {}
    for view, remarks in said:
        for remark in remarks:
            labels.setdefault(remark, {})[view.label] = None
    for remark, holders in islice(labels.items(), _MAX_REMARKS):
        everywhere = len(holders) == len(said)
        page.prose(remark if everywhere else f"{wording.labels(holders)} · {remark}")
