"""A header for C++17."""

from collections.abc import Iterator, Sequence
from hashlib import sha256

from bindlens.generate.layouts import d3d12, vulkan, webgpu
from bindlens.generate.layouts.model import (
    BindGroups,
    GroupEntry,
    RootSignature,
    SetBinding,
    SetLayouts,
    Stages,
    count_parameters,
)
from bindlens.generate.libraries import library_for
from bindlens.generate.model import (
    Array,
    Constant,
    Conventions,
    Field,
    Module,
    Named,
    Padding,
    Record,
    Scalar,
    Scope,
    Type,
    arrays_in,
)
from bindlens.generate.options import Options
from bindlens.generate.refusal import Refusal
from bindlens.generate.text import comment, commented, indented, paragraphs

_KEYWORDS = """
    alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t char16_t
    char32_t class co_await co_return co_yield compl concept const const_cast consteval constexpr
    constinit continue contract_assert decltype default delete do double dynamic_cast else enum
    explicit export extern false float for friend goto if inline int long mutable namespace new
    noexcept not not_eq nullptr operator or or_eq private protected public register
    reinterpret_cast requires return short signed sizeof static static_assert static_cast struct
    switch template this thread_local throw true try typedef typeid typename typeof union unsigned
    using virtual void volatile wchar_t while xor xor_eq
"""
# Of the C library, the compilers, <windows.h> and X11.
_MACROS = """
    NULL EOF errno stdin stdout stderr assert offsetof linux unix i386 NAN INFINITY DOMAIN OVERFLOW
    UNDERFLOW near far NEAR FAR small hyper interface pascal cdecl IN OUT OPTIONAL CONST VOID TRUE
    FALSE ERROR DELETE OPAQUE TRANSPARENT ABSOLUTE RELATIVE DIFFERENCE None Always Status Bool
"""
# A function of the C library would hide a struct of its name.
_TYPE_NAMES = """
    std bindlens glm DirectX main size_t ptrdiff_t max_align_t intptr_t uintptr_t int8_t int16_t
    int32_t int64_t uint8_t uint16_t uint32_t uint64_t FILE tm abs access ceil clock div exp floor
    free gamma index j0 j1 link log pause pow rand random read remainder remove round select signal
    sleep sqrt sync system time times timezone write y0 y1
"""
CONVENTIONS = Conventions(frozenset((_KEYWORDS + _MACROS).split()), frozenset(_TYPE_NAMES.split()))

_HELPERS = """\
#ifndef BINDLENS_HELPERS_1
#define BINDLENS_HELPERS_1
namespace bindlens {

// Bytes that the shader skips. No value of an initialiser can land in them by mistake.
template <std::size_t Size>
class Padding {
    std::uint8_t bytes[Size]{};
};

// An array with gaps between its elements. It ends with the last element, whose gap may be in use.
template <typename T, std::size_t Length, std::size_t Stride>
class Strided {
public:
    Strided() = default;
    constexpr Strided(std::initializer_list<T> values) : rows{}, last{} {
        std::size_t index = 0;
        for (const T& value : values) (*this)[index++] = value;
    }
    static constexpr std::size_t size() { return Length; }
    constexpr T& operator[](std::size_t index) {
        assert(index < Length);
        return index < Length - 1 ? rows[index].value : last;
    }
    constexpr const T& operator[](std::size_t index) const {
        assert(index < Length);
        return index < Length - 1 ? rows[index].value : last;
    }

private:
    struct Row {
        T value;
        Padding<Stride - sizeof(T)> padding;
    };
    Row rows[Length - 1];
    T last;
};

}  // namespace bindlens
#endif""".splitlines()
_STANDARD = ("<array>", "<cassert>", "<cstddef>", "<cstdint>", "<initializer_list>")
# A project may have included its own copy of an API's header, as volk's users do.
_API_HEADERS = {
    SetLayouts: ("VULKAN_CORE_H_", "<vulkan/vulkan_core.h>"),
    RootSignature: ("__d3d12_h__", "<d3d12.h>"),
    BindGroups: ("WEBGPU_H_", "<webgpu/webgpu.h>"),
}
_WEBGPU_ENUMS = {
    ("buffer", "type"): "BufferBindingType",
    ("sampler", "type"): "SamplerBindingType",
    ("texture", "sampleType"): "TextureSampleType",
    ("texture", "viewDimension"): "TextureViewDimension",
    ("storageTexture", "viewDimension"): "TextureViewDimension",
    ("storageTexture", "access"): "StorageTextureAccess",
}


def write(module: Module, options: Options) -> list[str]:
    prefix = "".join(f"::{name}" for name in options.namespaces) + "::"
    structs = (_struct(one, module.elements.get(one), prefix) for one in module.records)
    body = paragraphs((*structs, *map(_scope, module.scopes)))
    if namespace := "::".join(options.namespaces):
        body = paragraphs(([f"namespace {namespace} {{"], body, [f"}}  // namespace {namespace}"]))
    helpers = _HELPERS if _needs_helpers(module) else ()
    guard = f"BINDLENS_{sha256(repr(body).encode()).hexdigest()[:16].upper()}"
    opening = f"#ifndef {guard}", f"#define {guard}"
    return paragraphs((opening, *_includes(module, options), helpers, body, ["#endif"]))


def _needs_helpers(module: Module) -> bool:
    rows = (row for record in module.records for row in record.rows())
    arrays = (array for field in module.members() for array in arrays_in(field.type))
    return any(isinstance(row, Padding) for row in rows) or any(one.is_strided for one in arrays)


def _includes(module: Module, options: Options) -> Iterator[Sequence[str]]:
    yield [f"#include {name}" for name in _STANDARD]
    yield [f"#include {name}" for name in library_for(options.language, options.style).includes]
    for kind, (guard, name) in _API_HEADERS.items():
        if any(isinstance(scope.layout, kind) for scope in module.scopes):
            yield f"#ifndef {guard}", f"#include {name}", "#endif"


def _struct(record: Record, element: str | None, prefix: str) -> list[str]:
    """A member may have the name of a type, which must then be spelt with its namespace."""
    members = {field.name for field in record.fields}

    def spelled(type_: Type) -> str:
        match type_:
            case Scalar("float", 4 | 8):
                return type_.name
            case Scalar(kind, size):
                return f"std::{'int' if kind == 'int' else 'uint'}{8 * size}_t"
            case Array(element, length, stride) if type_.is_strided:
                return f"bindlens::Strided<{spelled(element)}, {length}, {stride}>"
            case Array(element, length):
                return f"std::array<{spelled(element)}, {length}>"
        if type_.name not in members:
            return type_.name
        return ("::" if isinstance(type_, Named) else prefix) + type_.name

    def row(one: Field | Padding) -> tuple[str, str]:
        if isinstance(one, Padding):
            return f"bindlens::Padding<{one.size}> {one.name}{{}};", ""
        return f"{spelled(one.type)} {one.name};", one.note

    name = record.name
    rows = [*map(row, record.rows()), *(_constant(one, "static") for one in record.constants)]
    lines = [f"struct {name} {{", *indented(commented(rows)), "};"]
    if record.pack:
        lines = [f"#pragma pack(push, {record.pack})", *lines, "#pragma pack(pop)"]
    lines += [f"static_assert(sizeof({name}) == {record.size});"] * bool(record.size)
    for field in record.fields:
        offset = f"offsetof({name}, {field.name}) == {field.offset}"
        lines += [f"static_assert({offset} && sizeof({name}::{field.name}) == {field.type.size});"]
    if record.tail:
        lines += [f"using {element} = {spelled(record.tail.type)};"]
        lines += [f"static_assert(sizeof({element}) == {record.tail.type.size});"]
    return lines


def _constant(constant: Constant, storage: str = "inline") -> tuple[str, str]:
    return f"{storage} constexpr std::uint32_t {constant.name} = {constant.value};", constant.note


def _scope(scope: Scope) -> list[str]:
    lines = commented(map(_constant, scope.constants))
    match scope.layout:
        case SetLayouts() as layout:
            lines += _set_layouts(layout)
        case RootSignature() as layout:
            lines += _root_signature(layout)
        case BindGroups(groups):
            lines += (line for at, own in groups.items() for line in _bind_group(at, own))
    return [comment(scope.note), f"namespace {scope.name} {{", *lines, "}"]


def _set_layouts(layout: SetLayouts) -> Iterator[str]:
    def stages(some: Stages) -> str:
        return " | ".join(f"VK_SHADER_STAGE_{vulkan.STAGES[stage][1]}" for stage in some)

    def binding(one: SetBinding) -> tuple[str, str]:
        type_ = f"VK_DESCRIPTOR_TYPE_{vulkan.TYPES[one.descriptor][1]}"
        count = one.written_count
        return f"{{{one.binding}, {type_}, {count}, {stages(one.stages)}, nullptr}},", one.name

    for number, bindings in layout.sets.items():
        type_ = f"std::array<VkDescriptorSetLayoutBinding, {len(bindings)}>"
        rows = indented(commented(map(binding, bindings)))
        if counts := [f"std::uint32_t {name}" for name in count_parameters(bindings)]:
            yield f"constexpr {type_} set{number}({', '.join(counts)}) {{"
            yield from (*indented(("return {{", *rows, "}};")), "}")
        else:
            yield from (f"inline constexpr {type_} set{number}{{{{", *rows, "}};")
    ranges = [f"{{{stages(one.stages)}, {one.offset}, {one.size}}}," for one in layout.push_ranges]
    start = f"inline constexpr std::array<VkPushConstantRange, {len(ranges)}> push_constant_ranges"
    yield from (f"{start}{{{{", *indented(ranges), "}};") if ranges else [f"{start}{{}};"]


def _root_signature(signature: RootSignature) -> Iterator[str]:
    parameters = []
    for number, table in enumerate(signature.tables):
        rows = []
        for one, offset in d3d12.table_offsets(table):
            type_ = f"D3D12_DESCRIPTOR_RANGE_TYPE_{d3d12.RANGE_TYPES[one.kind]}"
            numbers = f"{one.descriptors or '~0u'}, {one.register}, {one.space}, {offset}"
            rows.append((f"{{{type_}, {numbers}}},", one.name))
        yield f"inline constexpr D3D12_DESCRIPTOR_RANGE table{number}[] = {{"
        yield from (*indented(commented(rows)), "};")
        parameters.append(
            f"{{D3D12_ROOT_PARAMETER_TYPE_DESCRIPTOR_TABLE, {{{{{len(rows)}, table{number}}}}}, "
            f"D3D12_SHADER_VISIBILITY_{table.visibility}}},"
        )
    if parameters:
        yield "inline constexpr D3D12_ROOT_PARAMETER root_parameters[] = {"
        yield from (*indented(parameters), "};")
    flags = " | ".join(f"D3D12_ROOT_SIGNATURE_FLAG_{flag}" for flag in signature.flags or ["NONE"])
    yield "inline const D3D12_ROOT_SIGNATURE_DESC root_signature{"
    yield f"    {len(parameters)}, {'root_parameters' if parameters else 'nullptr'}, 0, nullptr,"
    yield from (f"    {flags},", "};", "inline constexpr char root_signature_text[] =")
    *lines, last = (f'    "{line}"' for line in signature.text)
    yield from (*lines, f"{last};")


def _bind_group(number: int, entries: Sequence[GroupEntry]) -> Iterator[str]:
    """Members are set by name, since webgpu.h has gained some between its versions."""
    type_ = f"std::array<WGPUBindGroupLayoutEntry, {len(entries)}>"
    yield from (f"inline {type_} group{number}() {{", f"    {type_} entries{{}};")
    for at, entry in enumerate(entries):
        if not entry.properties:
            raise Refusal(f"`{entry.name}` needs an extension of webgpu.h, which is not written")
        stages = " | ".join(f"WGPUShaderStage_{stage.title()}" for stage in entry.stages)
        yield f"    entries[{at}].binding = {entry.binding};  {comment(entry.name)}"
        yield f"    entries[{at}].visibility = {stages};"
        for key, value in entry.properties.items():
            yield f"    entries[{at}].{entry.resource}.{key} = {_value(entry, key, value)};"
    yield from ("    return entries;", "}")


def _value(entry: GroupEntry, key: str, value: str | int) -> str:
    if not isinstance(value, str):
        return str(value).lower()
    if key == "format":
        channels, kind = webgpu.format_words(value)
        return f"WGPUTextureFormat_{channels.upper()}{kind.title()}"
    return f"WGPU{_WEBGPU_ENUMS[entry.resource, key]}_{value.title().replace('-', '')}"
