"""The fix that declares a Direct3D stage's inputs in the order of the outputs that feed them."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from math import prod
from typing import NamedTuple

from bindlens.analysis import Analysis
from bindlens.analysis.ordering import has_fixed_fields, is_called
from bindlens.checks.context import Shader
from bindlens.compilers.signatures import dxbc, registers
from bindlens.findings import Edit, Location
from bindlens.invocation import Stage
from bindlens.layout.declaration import Declaration
from bindlens.layout.model import Direction, Rate, SignatureElement, Varying
from bindlens.layout.types import MatrixShape
from bindlens.source.written import statement_end


def in_order_of(
    outputs: Sequence[Varying],
    inputs: Sequence[Varying],
    sources: Mapping[Varying, Varying],
    *,
    whole: bool,
) -> list[Varying]:
    """Each output is replaced by the inputs that read it. Inputs without a source come last.

    The outputs after the last one that is read are left out, unless the signature must be `whole`.
    """
    readers = defaultdict(list)
    for varying, source in sources.items():
        readers[source].append(varying)
    last = max((at for at, output in enumerate(outputs) if output in readers), default=-1)
    needed = outputs if whole else outputs[: last + 1]
    ordered = [varying for output in needed for varying in readers.get(output, [output])]
    return ordered + [varying for varying in inputs if varying not in sources]


def repacked(varyings: Sequence[Varying], *, optimized: bool) -> list[Varying] | None:
    """Where they would be, if they were declared in this order. None if they would not fit."""
    pack, moved = registers.optimized if optimized else registers.prefix_stable, []
    if any(varying.element and varying.element.struct is not None for varying in varyings):
        pack = dxbc.leftmost_fit
    for rate in Rate:
        own = [varying for varying in varyings if varying.rate is rate]
        positions = pack(list(_as_inputs(own)))
        for varying, position in zip(own, positions, strict=True):
            if position is None:
                return None
            moved.append(replace(varying, index=position.register, component=position.component))
    return moved


def _as_inputs(varyings: Sequence[Varying]) -> Iterator[SignatureElement]:
    """An output that is added joins the struct of the input before it, or else of the first."""
    inputs = (one.element for one in varyings if one.direction is Direction.INPUT and one.element)
    struct = next((element.struct for element in inputs), None)
    for varying in varyings:
        if element := varying.element:
            struct = element.struct if varying.direction is Direction.INPUT else struct
            yield element._replace(struct=struct)


def edits(writer: Shader, reader: Shader, wanted: Sequence[Varying]) -> tuple[Edit, ...]:
    """Moves parameters, and the fields of their structs. The outputs among `wanted` are added.

    There are no edits if that is not enough, as when two structs would have to interleave, or if
    anything else relies on the present order.
    """
    analysis = reader.context.analysis
    parameters = {one.name: one for one in analysis.parameters(reader.entry)}
    found: list[Edit] = []
    for rate in Rate:
        lists = _lists(reader, parameters, [one for one in wanted if one.rate is rate])
        if lists is None:
            return ()
        for one in lists:
            own = _rewritten(analysis, one, _taken_names(reader, one))
            if own is None or (own and _is_relied_on(one, writer, reader)):
                return ()
            found += own
    return tuple(found)


class _List(NamedTuple):
    """Parameters, or the fields of one struct, in their new order. An output is one to add."""

    holder: Declaration | None  # the parameter whose fields they are
    items: list[Declaration | Varying]

    @property
    def declarations(self) -> list[Declaration]:
        return [item for item in self.items if isinstance(item, Declaration)]


def _is_relied_on(changed: _List, writer: Shader, reader: Shader) -> bool:
    analysis = reader.context.analysis
    if changed.holder is None:
        return is_called(analysis, reader.entry)
    locate = writer.context.analysis.locate
    outputs = {locate(one.declaration.span) for one in writer.varyings(Direction.OUTPUT)}
    is_written = any(analysis.locate(field.span) in outputs for field in changed.declarations)
    return is_written or has_fixed_fields(analysis, reader.entry, changed.holder)


def _taken_names(reader: Shader, changed: _List) -> set[str]:
    """A new parameter must neither clash with a local variable nor hide a global one."""
    analysis = reader.context.analysis
    if changed.holder:
        inputs, path = reader.varyings(Direction.INPUT), f"{changed.holder.name}."
        return {one.declaration.name for one in inputs if one.name.startswith(path)}
    parameters = (one.name for one in analysis.parameters(reader.entry))
    return {*parameters, *analysis.usage.reach(reader.entry).words}


def _lists(
    reader: Shader, parameters: Mapping[str, Declaration], wanted: Sequence[Varying]
) -> list[_List] | None:
    inputs = [varying for varying in wanted if varying.direction is Direction.INPUT]
    if not inputs:
        return None if wanted else []
    top: list[Declaration | Varying] = []
    fields: dict[Declaration, list[Declaration | Varying]] = {}
    holder = inputs[0]  # An output is added beside the input before it, or else the first.
    for varying in wanted:
        is_input = varying.direction is Direction.INPUT
        holder = varying if is_input else holder
        name, *path = holder.name.split(".")
        parameter = parameters[name]
        if not (is_input or _can_be_copied(varying)):
            return None
        if path[1:] or (path and parameter.annotations.semantic):
            return None  # The semantics may be numbered by position.
        if not (is_input or path or reader.stage is Stage.FRAGMENT):
            return None  # It would have to be an array or a patch.
        if not is_input and not path:
            top.append(varying)
        elif parameter not in top:
            top.append(parameter)
        elif parameter is not top[-1]:
            return None
        if path:
            fields.setdefault(parameter, []).append(varying.declaration if is_input else varying)
    return [_List(None, top), *map(_List._make, fields.items())]


def _can_be_copied(output: Varying) -> bool:
    """A field of an array of structs takes more registers than its own type does."""
    length = prod(one.length for one in output.type.dimensions if isinstance(one.length, int))
    shape = output.type.innermost.shape
    rows = (shape.rows, shape.columns) if isinstance(shape, MatrixShape) else (1,)
    return any(output.count == length * each for each in rows)


def _rewritten(analysis: Analysis, wanted: _List, names: set[str]) -> list[Edit] | None:
    """The declarations take each other's places, and whatever stands between them stays."""
    items, own, is_struct = wanted.items, wanted.declarations, wanted.holder is not None
    origins = [analysis.origin(declaration.extent) for declaration in own]
    places = [origin.location for origin in origins]
    if len(own) == len(items) and places == sorted(places):
        return []
    is_one_list = len({id(declaration.span.anchor) for declaration in own}) == 1
    is_plain = all(o.editable for o in origins) and not any(d.shares_statement for d in own)
    if not (is_one_list and is_plain) or len({place.path for place in places}) > 1:
        return None
    content = analysis.texts[places[0].path].content
    between = content[min(places).start : max(places).end]
    if any(line.lstrip().startswith("#") for line in between.splitlines()):
        return None
    lead, end, separator = "", "", "; " if is_struct else ", "
    lines = [_whole_lines(analysis, place) for place in places] if is_struct else []
    if whole := [line for line in lines if line] if all(lines) else []:
        first = content[whole[0].start : whole[0].end]
        lead = first[: len(first) - len(first.lstrip(" \t"))]
        places, end, separator = whole, ";" + first[len(first.rstrip("\r\n")) :], ""
    written = {one: content[at.start : at.end] for one, at in zip(own, places, strict=True)}
    texts: list[list[str]] = [[]]  # What is added shares the place of the declaration before it.
    for item in items:
        if isinstance(item, Varying):
            texts[-1].append(lead + _declaration_of(item, names) + end)
        else:
            texts.append([written[item]])
    texts[1][:0] = texts[0]
    return [
        Edit(place, text)
        for place, parts in zip(sorted(places), texts[1:], strict=True)
        if (text := separator.join(parts)) != content[place.start : place.end]
    ]


def _whole_lines(analysis: Analysis, field: Location) -> Location | None:
    """With the comments above and after it. None if it shares a line with other code."""
    text = analysis.texts[field.path]
    start, rest = field.start - text.position(field.start)[1], statement_end(text, field.end)
    if rest is None or rest.newline is None or text.content[start : field.start].strip():
        return None
    while start:
        above = start - 1 - text.position(start - 1)[1]
        if not text.content[above:start].lstrip().startswith("//"):
            break
        start = above
    return Location(field.path, start, rest.next_line)


def _declaration_of(output: Varying, names: set[str]) -> str:
    """An input that is packed as this output is. Its name joins `names`."""
    name, element = output.declaration.name.lstrip("$"), output.element
    written = output.declaration.annotations.semantic
    while name in names:
        name += "_"
    names.add(name)
    mode = element.interpolation if element else ""
    if element and element.name == "SV_POSITION":
        mode = mode.removeprefix("noperspective").strip()
    orders = sorted(output.declaration.modifiers & {"row_major", "column_major"})
    type_, bracket, lengths = output.type.name.partition("[")
    is_own = written and f"{written.name}{written.index}" == output.semantic
    semantic = written.text if written and is_own else output.semantic
    words = (_location_of(output), mode.replace("linear", ""), *orders, type_)
    return f"{' '.join(filter(None, words))} {name}{bracket}{lengths} : {semantic}"


def _location_of(output: Varying) -> str:
    """For SPIR-V, dxc wants a location on every input or on none."""
    written = output.declaration.annotations.attribute("vk::location")
    number = written and written.number()
    return f"[[vk::location({number})]]" if isinstance(number, int) else ""
