"""Placing an entry point's uniforms: like one struct, unless a `vk::binding` takes it apart."""

from bindlens.compilers.slangc.entry_points import RAY_STAGES, Scope
from bindlens.compilers.slangc.footprint import (
    PLACELESS,
    Counted,
    Footprint,
    NonSlot,
    doubt_of_data,
)
from bindlens.compilers.slangc.parameters import Parameter, Place
from bindlens.compilers.slangc.recorder import Recorder
from bindlens.compilers.slangc.rules import Rules
from bindlens.compilers.slangc.slots import SlotAllocator
from bindlens.layout.model import FIRST_FREE, Kind
from bindlens.layout.reflect import entry_point

# Once one parameter has a `vk::binding`, each finds these for itself, and the rest start at 0.
_PLACED_APART = (Kind.BINDING, NonSlot.SPACES)
_ORIGIN = Place(0, 0, FIRST_FREE)


def place_uniforms(scope: Scope, rules: Rules, slots: SlotAllocator, recorder: Recorder) -> None:
    kind = _buffer_kind(scope, rules)
    whole = _with_buffer(scope.total, kind)
    starts: dict[Counted, Place] = {}
    if scope.is_bound_by_hand:
        starts = dict.fromkeys(whole.counts, _ORIGIN)
    else:
        slots.complete(scope.entry.name, whole, starts)
    cursors = dict(starts)
    if NonSlot.DATA in whole.counts:
        variables = [p.variable for p in scope.uniforms if p.footprint.may_have_data]
        recorder.add_loose(kind, starts[kind], variables, entry_point(scope.entry))
        cursors[kind] = starts[kind].after(1, "$Params")
    for parameter in scope.uniforms:
        _take_next(parameter, cursors, apart=scope.is_bound_by_hand)
        if scope.is_bound_by_hand:
            slots.complete(parameter.variable.name, parameter.footprint, parameter.places)
        recorder.add(parameter, starts | parameter.places)


def _buffer_kind(scope: Scope, rules: Rules) -> Kind:
    if not rules.platform.pushes_entry_data:
        return rules.buffer_kind
    return Kind.SHADER_RECORD if scope.entry.stage in RAY_STAGES else Kind.PUSH_CONSTANT


def _with_buffer(total: Footprint, kind: Kind) -> Footprint:
    whole = Footprint({kind: 1} if NonSlot.DATA in total.counts else {}, doubts=dict(total.doubts))
    for counted, count in total.counts.items():
        whole.add(counted, count)
    if doubt := doubt_of_data([total]):
        whole.doubts.setdefault(kind, doubt)
    return whole


def _take_next(parameter: Parameter, cursors: dict[Counted, Place], *, apart: bool) -> None:
    footprint, places = parameter.footprint, parameter.places
    for counted, count in footprint.counts.items():
        if counted in PLACELESS or (apart and counted in _PLACED_APART):
            continue
        cursor = cursors[counted]
        if counted not in places:
            places[counted] = cursor if count is not None else cursor._replace(first=0)
        elif not apart:  # even a written attachment index is counted from the cursor
            places[counted] = places[counted].after(cursor.first or 0, "")
        cursors[counted] = cursor.after(count or 0, parameter.variable.name)
    for counted, doubt in footprint.doubts.items():
        if counted in cursors:
            cursors[counted] = cursors[counted]._replace(doubt=cursors[counted].doubt or doubt)
