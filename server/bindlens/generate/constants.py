"""The slots, locations and sizes of one shader, as named numbers."""

from collections import Counter
from collections.abc import Iterator, Mapping

from bindlens.analysis.workgroups import workgroup_size
from bindlens.findings import Doubt
from bindlens.generate.model import Constant, Record
from bindlens.generate.refusal import certain, in_doubt
from bindlens.generate.shader import Shader
from bindlens.layout import describe
from bindlens.layout.apis import APIS, Api
from bindlens.layout.declaration import EntryPoint
from bindlens.layout.descriptors import Descriptor
from bindlens.layout.model import (
    REGISTERS,
    UNNUMBERED,
    Binding,
    Buffer,
    Direction,
    Kind,
    Role,
    Varying,
)
from bindlens.layout.packing import round_up

_INDEX_WORDS = {
    **dict.fromkeys(REGISTERS, "register"),
    **dict.fromkeys((Kind.UNIFORM_BLOCK, Kind.STORAGE_BLOCK, Kind.ATOMIC_COUNTER), "binding"),
    **dict.fromkeys((Kind.TEXTURE_UNIT, Kind.IMAGE_UNIT), "unit"),
    Kind.CONSTANT_ID: "id",
}
_DIRECTIONS = {Direction.INPUT: "in_", Direction.OUTPUT: "out_", Direction.UNIFORM: ""}
_RESULT = "$Result"

Numbers = Iterator[tuple[str, int]]


def of_shader(
    shader: Shader, records: Mapping[Buffer, Record], *, by_entry: bool
) -> Iterator[Constant]:
    """With `by_entry`, what belongs to an entry point starts with its name."""

    def owner(entry: EntryPoint | None) -> str:
        return f"{_entry_name(entry, shader)}_" if entry and by_entry else ""

    layout = shader.layout
    registers = Counter((one.id, one.role) for one in shader.bindings if one.kind in REGISTERS)
    for binding in shader.bindings:
        name = owner(binding.entry) + resource_name(binding)
        if registers[binding.id, binding.role] > 1:
            name += f"_{binding.kind}"
        buffer = layout.buffer_of(binding)
        numbers = [*_of_binding(binding, APIS[shader.target])]
        numbers += _of_buffer(binding, buffer, records.get(buffer)) if buffer else ()
        yield from _named(name, numbers, _note(binding, shader))
    if shader.is_header:
        return
    for varying in layout.varyings:
        name = owner(varying.entry) + _DIRECTIONS[varying.direction] + _varying_name(varying)
        note = " : ".join(filter(None, (varying.type.name, varying.semantic)))
        yield from _named(name, list(_of_varying(varying)), note)
    for entry in layout.entry_points:
        for axis, length in workgroup_size(shader.analysis, entry).items():
            if isinstance(length, Doubt):
                raise in_doubt(f"the workgroup size of `{entry.name}`", length)
            yield Constant(f"{owner(entry)}workgroup_size_{axis}", length)


def resource_name(binding: Binding) -> str:
    return binding.id.path + ("_counter" if binding.role is Role.COUNTER else "")


def is_split(binding: Binding, api: Api) -> bool:
    """WebGPU has no combined image sampler, so slangc binds a texture and then its sampler."""
    is_pair = binding.descriptor is Descriptor.COMBINED and binding.count == 2
    return is_pair and not api.has_descriptor_types


def push_constant_range(buffer: Buffer, record: Record | None) -> tuple[int, int]:
    """The offset and the size. It reaches to the end of the struct, so that all can be pushed."""
    start = min((member.offset for member in buffer.members), default=0) // 4 * 4
    return start, round_up(record.size if record else buffer.size, 4) - start


def _named(name: str, numbers: list[tuple[str, int]], note: str) -> Iterator[Constant]:
    for at, (word, value) in enumerate(numbers):
        yield Constant(f"{name}_{word}", value, "" if at else note)


def _of_binding(binding: Binding, api: Api) -> Numbers:
    certain(f"the slot of `{binding.name}`", binding.doubt)
    if binding.index is None or binding.kind in UNNUMBERED:
        return
    if binding.kind is Kind.BINDING or (binding.kind in REGISTERS and api.has_register_spaces):
        yield api.space_noun, binding.space
    yield _INDEX_WORDS.get(binding.kind, binding.kind), binding.index
    if is_split(binding, api):
        yield "sampler_binding", binding.index + 1
        return
    count = binding.descriptors if binding.count == 1 else binding.count
    if isinstance(count, Doubt):
        raise in_doubt(f"the length of `{binding.name}`", count)
    if count not in (1, None):
        yield "count", count or 0
    if binding.offset is not None:
        yield "offset", binding.offset


def _of_buffer(binding: Binding, buffer: Buffer, record: Record | None) -> Numbers:
    if binding.kind is Kind.PUSH_CONSTANT:
        yield from zip(("offset", "size"), push_constant_range(buffer, record), strict=True)
    elif buffer.stride:
        yield "stride", buffer.stride


def _of_varying(varying: Varying) -> Numbers:
    certain(f"the location of `{varying.name}`", varying.doubt)
    if varying.index is not None:
        yield "register" if varying.element else "location", varying.index
        if varying.component:
            yield "component", varying.component
        if varying.blend_index:
            yield "blend_index", varying.blend_index


def _varying_name(varying: Varying) -> str:
    return varying.name.removeprefix(f"{_RESULT}.").replace(_RESULT, "result")


def _entry_name(entry: EntryPoint, shader: Shader) -> str:
    """Each stage of a GLSL file with sections has a `main`."""
    is_named = entry.name != "main" or shader.entry == entry.name or not entry.stage
    return entry.path if is_named else str(entry.stage)


def _note(binding: Binding, shader: Shader) -> str:
    words = [binding.type.name] if binding.type and binding.role is not Role.COUNTER else []
    if binding.kind in REGISTERS and binding.index is not None:
        words.append(describe.slot(binding, shader.target))
    return ", ".join(words)
