"""A module for Rust 1.77 and later. It has no inner attribute, so `include!` takes it too."""

from collections.abc import Iterator, Sequence

from bindlens.generate.layouts import vulkan
from bindlens.generate.layouts.model import (
    BindGroups,
    GroupEntry,
    PushRange,
    RootSignature,
    SetBinding,
    SetLayouts,
    count_parameters,
)
from bindlens.generate.layouts.webgpu import format_words
from bindlens.generate.model import (
    Array,
    Constant,
    Conventions,
    Field,
    Module,
    Padding,
    Record,
    Scalar,
    Scope,
    Type,
    arrays_in,
)
from bindlens.generate.options import Options
from bindlens.generate.text import comment, commented, indented, paragraphs, snake_case, unique
from bindlens.generate.writers.wrappers import wrapper_names

_KEYWORDS = """
    abstract as async await become box break const continue crate do dyn else enum extern false
    final fn for gen if impl in let loop macro match mod move mut override priv pub ref return self
    Self static struct super trait true try type typeof unsafe unsized use virtual where while yield
"""
_TYPE_NAMES = """
    core std glam nalgebra wgpu bytemuck Default From Option Some None usize str u8 u16 u32 u64 i8
    i16 i32 i64 f32 f64 DescriptorSetLayoutBinding PushConstantRange
"""
CONVENTIONS = Conventions(
    frozenset(_KEYWORDS.split()),
    frozenset(_TYPE_NAMES.split()),
    scope_case=snake_case,
    constant_case=lambda name: snake_case(name).upper(),
)

_ALLOW = "#[allow(dead_code, non_camel_case_types, non_snake_case)]"
_STRIDED = """\
// Lets an array with gaps between its elements be indexed, and be made from a plain one.
macro_rules! strided {
    ($name:ident, $row:ident, $element:ty, $length:literal, $gap:literal) => {
        impl core::ops::Index<usize> for $name {
            type Output = $element;
            fn index(&self, index: usize) -> &$element {
                if index == $length - 1 { &self.last } else { &self.rows[index].value }
            }
        }
        impl core::ops::IndexMut<usize> for $name {
            fn index_mut(&mut self, index: usize) -> &mut $element {
                if index == $length - 1 { &mut self.last } else { &mut self.rows[index].value }
            }
        }
        impl From<[$element; $length]> for $name {
            fn from(values: [$element; $length]) -> Self {
                let row = |index: usize| $row { value: values[index], _pad: [0; $gap] };
                Self { rows: core::array::from_fn(row), last: values[$length - 1] }
            }
        }
    };
}""".splitlines()
_VULKAN = """\
// These two have the layout and the values of Vulkan's own, which every binding library mirrors.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
#[allow(dead_code)]
pub struct DescriptorSetLayoutBinding {
    pub binding: u32,
    pub descriptor_type: i32,
    pub descriptor_count: u32,
    pub stage_flags: u32,
    pub immutable_samplers: usize,
}

#[repr(C)]
#[derive(Clone, Copy, Debug)]
#[allow(dead_code)]
pub struct PushConstantRange {
    pub stage_flags: u32,
    pub offset: u32,
    pub size: u32,
}""".splitlines()
_WEBGPU_VALUES = {
    "uniform": "BufferBindingType::Uniform",
    "storage": "BufferBindingType::Storage { read_only: false }",
    "read-only-storage": "BufferBindingType::Storage { read_only: true }",
    "filtering": "SamplerBindingType::Filtering",
    "comparison": "SamplerBindingType::Comparison",
    "float": "TextureSampleType::Float { filterable: true }",
    "unfilterable-float": "TextureSampleType::Float { filterable: false }",
    **{kind: f"TextureSampleType::{kind.title()}" for kind in ("depth", "sint", "uint")},
    **{f"{n}d": f"TextureViewDimension::D{n}" for n in (1, 2, 3)},
    "2d-array": "TextureViewDimension::D2Array",
    "cube": "TextureViewDimension::Cube",
    "cube-array": "TextureViewDimension::CubeArray",
    "read-only": "StorageTextureAccess::ReadOnly",
    "write-only": "StorageTextureAccess::WriteOnly",
    "read-write": "StorageTextureAccess::ReadWrite",
}


def write(module: Module, options: Options) -> list[str]:
    types = _Types(module, options.style.derives)
    has_sets = any(isinstance(scope.layout, SetLayouts) for scope in module.scopes)
    lines = paragraphs((*types.blocks(), _VULKAN * has_sets, *map(_scope, module.scopes)))
    for name in reversed(options.namespaces):
        lines = [_ALLOW, f"pub mod {name} {{", *indented(lines), "}"]
    return lines


class _Types:
    def __init__(self, module: Module, derives: Sequence[str]) -> None:
        self._module = module
        arrays = (one for field in module.members() for one in arrays_in(field.type))
        taken = module.names | CONVENTIONS.reserved
        self._wrappers = wrapper_names((one for one in arrays if one.is_strided), taken)
        rows = unique(
            [f"{n}Row" for n in self._wrappers.values()], {*taken, *self._wrappers.values()}
        )
        self._rows = dict(zip(self._wrappers, rows, strict=True))
        every = dict.fromkeys(("Clone", "Copy", "Debug", *derives))
        self._derive = f"#[derive({', '.join(name for name in every if name != 'Default')})]"

    def blocks(self) -> Iterator[Sequence[str]]:
        yield from (list(self._struct(record)) for record in self._module.records)
        yield _STRIDED * bool(self._wrappers)
        yield from (list(self._wrapper(array)) for array in self._wrappers)

    def _spelled(self, type_: Type) -> str:
        match type_:
            case Scalar("float", 2):
                return "u16"
            case Scalar(kind, size):
                return f"{kind[0]}{8 * size}"
            case Array(element, length):
                return self._wrappers.get(type_) or f"[{self._spelled(element)}; {length}]"
        return type_.name

    def _default(self, type_: Type) -> str:
        if isinstance(type_, Array):
            plain = f"[{self._default(type_.element)}; {type_.length}]"
            return f"{self._wrappers[type_]}::from({plain})" if type_.is_strided else plain
        if isinstance(type_, Scalar):
            return "0.0" if self._spelled(type_).startswith("f") else "0"
        return "Default::default()"

    def _struct(self, record: Record) -> Iterator[str]:
        def declared(row: Field | Padding) -> tuple[str, str]:
            if isinstance(row, Padding):
                return f"pub {row.name}: [u8; {row.size}],", ""
            return f"pub {row.name}: {self._spelled(row.type)},", row.note

        def default(row: Field | Padding) -> str:
            value = f"[0; {row.size}]" if isinstance(row, Padding) else self._default(row.type)
            return f"{row.name}: {value},"

        name = record.name
        yield f"#[repr(C, packed({record.pack}))]" if record.pack else "#[repr(C)]"
        yield from (self._derive, _ALLOW, f"pub struct {name} {{")
        yield from (*indented(commented(map(declared, record.rows()))), "}")
        yield from (f"impl Default for {name} {{", "    fn default() -> Self {", "        Self {")
        yield from (*indented(map(default, record.rows()), 12 * " "), "        }", "    }", "}")
        facts = [f"core::mem::size_of::<{name}>() == {record.size}"]
        facts += (f"core::mem::offset_of!({name}, {f.name}) == {f.offset}" for f in record.fields)
        if tail := record.tail:
            constants = commented(_constant(one, "usize") for one in record.constants)
            yield from ("#[allow(dead_code)]", f"impl {name} {{", *indented(constants), "}")
            element = self._module.elements[record]
            yield from (_ALLOW, f"pub type {element} = {self._spelled(tail.type)};")
            facts.append(f"core::mem::size_of::<{element}>() == {tail.type.size}")
        yield from ("const _: () = {", *(f"    assert!({fact});" for fact in facts), "};")

    def _wrapper(self, array: Array) -> Iterator[str]:
        name, row, element = self._wrappers[array], self._rows[array], self._spelled(array.element)
        gap, head = array.stride - array.element.size, ("#[repr(C)]", self._derive, _ALLOW)
        yield from (
            *head,
            f"pub struct {name} {{ rows: [{row}; {array.length - 1}], last: {element} }}",
        )
        yield from (*head, f"struct {row} {{ value: {element}, _pad: [u8; {gap}] }}")
        yield f"strided!({name}, {row}, {element}, {array.length}, {gap});"
        yield f"const _: () = assert!(core::mem::size_of::<{name}>() == {array.size});"


def _constant(constant: Constant, type_: str = "u32") -> tuple[str, str]:
    return f"pub const {constant.name}: {type_} = {constant.value};", constant.note


def _scope(scope: Scope) -> list[str]:
    lines = commented(map(_constant, scope.constants))
    match scope.layout:
        case SetLayouts() as layout:
            lines += _set_layouts(layout)
        case RootSignature(text=text):
            lines.append("pub const ROOT_SIGNATURE_TEXT: &str = concat!(")
            lines += (*(f'    "{line}",' for line in text), ");")
        case BindGroups(groups):
            for number, entries in groups.items():
                lines.append(f"pub const GROUP{number}: &[wgpu::BindGroupLayoutEntry] = &[")
                lines += (*indented(line for one in entries for line in _entry(one)), "];")
    return [comment(scope.note), _ALLOW, f"pub mod {scope.name} {{", *indented(lines), "}"]


def _set_layouts(layout: SetLayouts) -> Iterator[str]:
    def values(one: SetBinding | PushRange) -> str:
        return ", ".join(
            f"{snake_case(name)}: {value}" for name, value in vulkan.values_of(one).items()
        )

    def binding(one: SetBinding) -> tuple[str, str]:
        return f"Binding {{ {values(one)}, immutable_samplers: 0 }},", one.note

    yield from ["use super::DescriptorSetLayoutBinding as Binding;"] * bool(layout.sets)
    for number, bindings in layout.sets.items():
        type_, rows = f"[Binding; {len(bindings)}]", indented(commented(map(binding, bindings)))
        if counts := [f"{name}: u32" for name in count_parameters(bindings)]:
            yield f"pub const fn set{number}({', '.join(counts)}) -> {type_} {{"
            yield from (*indented(("[", *rows, "]")), "}")
        else:
            yield from (f"pub const SET{number}: {type_} = [", *rows, "];")
    type_ = "super::PushConstantRange"
    yield f"pub const PUSH_CONSTANT_RANGES: [{type_}; {len(layout.push_ranges)}] = ["
    yield from (f"    {type_} {{ {values(one)} }}," for one in layout.push_ranges)
    yield "];"


def _entry(entry: GroupEntry) -> Iterator[str]:
    first, *others = (f"wgpu::ShaderStages::{stage.upper()}" for stage in entry.stages)
    yield from (comment(entry.name), "wgpu::BindGroupLayoutEntry {")
    yield f"    binding: {entry.binding},"
    yield f"    visibility: {first}{''.join(f'.union({other})' for other in others)},"
    yield from (f"    ty: wgpu::BindingType::{_binding_type(entry)},", "    count: None,", "},")


def _binding_type(entry: GroupEntry) -> str:
    values = {key: _value(key, value) for key, value in entry.properties.items()}
    if entry.resource == "sampler":
        return f"Sampler({values['type']})"
    if entry.resource == "buffer":
        values = {"ty": values.pop("type"), "has_dynamic_offset": "false", **values}
    members = ", ".join(f"{snake_case(key)}: {value}" for key, value in values.items())
    return entry.resource[0].upper() + entry.resource[1:] + f" {{ {members} }}" * bool(members)


def _value(key: str, value: str | int) -> str:
    if key == "minBindingSize":
        return f"wgpu::BufferSize::new({value})"
    if not isinstance(value, str):
        return str(value).lower()
    if key == "format":
        return f"wgpu::TextureFormat::{''.join(map(str.capitalize, format_words(value)))}"
    return f"wgpu::{_WEBGPU_VALUES[value]}"
