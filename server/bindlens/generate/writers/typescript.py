"""A module for TypeScript 4.3 and later. A struct is a class of views over an `ArrayBuffer`."""

import json
from collections.abc import Iterator
from typing import NamedTuple

from bindlens.generate.layouts import vulkan, webgpu
from bindlens.generate.layouts.model import (
    BindGroups,
    GroupEntry,
    PushRange,
    RootSignature,
    SetBinding,
    SetLayouts,
    count_parameters,
)
from bindlens.generate.model import (
    Array,
    Conventions,
    Field,
    Module,
    Named,
    Record,
    Scalar,
    Scope,
    Type,
)
from bindlens.generate.options import Options
from bindlens.generate.text import comment, commented, indented, paragraphs

_TYPE_NAMES = """
    abstract any arguments as await bigint boolean break case catch class const continue debugger
    declare default delete do else enum eval export exports extends false finally for function
    globalThis if implements import in infer instanceof interface keyof let never new null number
    object of package private protected public readonly require return static string super switch
    symbol this throw true try type typeof undefined unique unknown var void while with yield
    ArrayBuffer ArrayLike DataView Elements elements Math Number Object Proxy RangeError Readonly
    Reflect Float32Array Float64Array Int8Array Int16Array Int32Array Uint8Array Uint16Array
    Uint32Array BigInt64Array BigUint64Array module __dirname __filename count index value
    i0 i1 i2 i3 i4 i5 i6 i7
"""
CONVENTIONS = Conventions(
    keywords=frozenset({"__proto__"}),  # A property may have any other name.
    type_names=frozenset(_TYPE_NAMES.split()),
    member_names=frozenset({"arrayBuffer", "byteOffset", "dataView", "constructor"}),
)

_INDENT = "  "
_ELEMENTS = """\
// An array whose elements lie apart, or are views themselves.
export interface Elements<T> {
  readonly length: number;
  [index: number]: T;
}

function elements<T>(
  length: number,
  get: (index: number) => T,
  set?: (index: number, value: T) => void,
): Elements<T> {
  const indexOf = (key: string | symbol): number | undefined => {
    const index = typeof key === "string" ? Number(key) : 0.5;
    if (!Number.isInteger(index)) return undefined;
    if (index < 0 || index >= length) throw new RangeError(`no element ${index} in ${length}`);
    return index;
  };
  return new Proxy<Elements<T>>({ length }, {
    get(target, key) {
      const index = indexOf(key);
      return index === undefined ? Reflect.get(target, key) : get(index);
    },
    set(_, key, value) {
      const index = indexOf(key);
      if (index === undefined || !set) return false;
      set(index, value);
      return true;
    },
  });
}""".splitlines()


class _View(NamedTuple):
    type: str
    read: str
    write: str = ""  # of `value`, if that can be assigned
    accepts: str = ""  # the type of `value`, if it is another


def write(module: Module, options: Options) -> list[str]:
    views = (_view_of(f, record) for record in module.records for f in record.members)
    helper = _ELEMENTS * any("Elements<" in view.type for view in views)
    classes = (list(_class(record)) for record in module.records)
    lines = paragraphs((*classes, *map(_scope, module.scopes), helper))
    if options.namespaces:
        lines = [f"export namespace {'.'.join(options.namespaces)} {{", *_indented(lines), "}"]
    return paragraphs((['/// <reference lib="es2020" />'], lines or ["export {};"]))


def _indented(lines: Iterator[str] | list[str]) -> list[str]:
    return indented(lines, _INDENT)


def _class(record: Record) -> Iterator[str]:
    offsets = (f"{field.name}: {field.offset}," for field in record.members)
    statics = [
        f"static readonly byteLength = {record.size};",
        *("static readonly offsets = {", *_indented(offsets), "} as const;"),
        *(f"static readonly {one.name} = {one.value};" for one in record.constants),
    ]
    if tail := record.tail:
        size = f"{record.size} + {tail.type.size} * count"
        statics.append(f"static byteLengthFor(count: number): number {{ return {size}; }}")
    length = "" if tail else f", {record.size}"
    state = (
        "readonly arrayBuffer: ArrayBuffer;",
        "readonly byteOffset: number;",
        "readonly dataView: DataView;",
        f"constructor(arrayBuffer = new ArrayBuffer({record.size}), byteOffset = 0) {{",
        "  this.arrayBuffer = arrayBuffer;",
        "  this.byteOffset = byteOffset;",
        f"  this.dataView = new DataView(arrayBuffer, byteOffset{length});",
        "}",
    )
    members = [line for field in record.members for line in _accessors(field, record)]
    yield f"export class {record.name} {{"
    yield from (*_indented(paragraphs((statics, state, members))), "}")


def _accessors(field: Field, record: Record) -> Iterator[str]:
    view = _view_of(field, record)
    yield comment(field.note)
    yield f"get {field.name}(): {view.type} {{ return {view.read}; }}"
    if view.write:
        yield f"set {field.name}(value: {view.accepts or view.type}) {{ {view.write}; }}"


def _view_of(field: Field, record: Record) -> _View:
    if field is not record.tail:
        return _view(field.type, str(field.offset), record.pack, 0)
    stride, left = field.type.size, f"(this.dataView.byteLength - {field.offset})"
    length = f"Math.floor({left} / {stride})"
    return _array(field.type, length, stride, str(field.offset), record.pack, 0)


def _view(type_: Type, at: str, pack: int | None, depth: int) -> _View:
    match type_:
        case Scalar():
            name = _scalar(type_)
            order = ", true" * (type_.size > 1)
            read, write = f"get{name}({at}{order})", f"set{name}({at}, value{order})"
            return _View(_number(name), f"this.dataView.{read}", f"this.dataView.{write}")
        case Array(element, length, stride):
            return _array(element, str(length), stride, at, pack, depth)
        case Named(name, size, alignment):
            return _typed(name, at, str(size // alignment))
    return _View(type_.name, f"new {type_.name}(this.arrayBuffer, this.byteOffset + {at})")


def _array(element: Type, length: str, stride: int, at: str, pack: int | None, depth: int) -> _View:
    """A typed array cannot start at an address that its elements are not aligned to."""
    if isinstance(element, Scalar) and stride == element.size <= (pack or stride):
        return _typed(f"{_scalar(element)}Array", at, length)
    index = f"i{depth}"
    one = _view(element, f"{at} + {stride} * {index}", pack, depth + 1)
    if isinstance(element, Scalar):
        read = f"elements({length}, ({index}) => {one.read}, ({index}, value) => {one.write})"
        return _View(f"Elements<{one.type}>", read)
    return _View(f"Readonly<Elements<{one.type}>>", f"elements({length}, ({index}) => {one.read})")


def _typed(name: str, at: str, length: str) -> _View:
    read = f"new {name}(this.arrayBuffer, this.byteOffset + {at}, {length})"
    return _View(name, read, f"{read}.set(value)", f"ArrayLike<{_number(name)}>")


def _scalar(scalar: Scalar) -> str:
    """As `DataView` and the typed arrays name it."""
    if scalar.kind == "float":
        return "Uint16" if scalar.size == 2 else f"Float{8 * scalar.size}"
    return f"{'Big' * (scalar.size == 8)}{scalar.kind.title()}{8 * scalar.size}"


def _number(name: str) -> str:
    return "bigint" if name.startswith("Big") else "number"


def _scope(scope: Scope) -> list[str]:
    lines = commented((f"{one.name}: {one.value},", one.note) for one in scope.constants)
    match scope.layout:
        case SetLayouts() as layout:
            lines += _set_layouts(layout)
        case RootSignature(text=text):
            lines.append(f'root_signature_text: "{"".join(text)}",')
        case BindGroups(groups):
            for number, entries in groups.items():
                # The API's declarations refuse the read-only array that a property would be.
                body = ["return [", *_indented(commented(map(_entry, entries))), "];"]
                lines += (f"get group{number}() {{", *_indented(body), "},")
    opening = f"export const {scope.name} = {{"
    return [comment(scope.note), opening, *_indented(lines), "} as const;"]


def _set_layouts(layout: SetLayouts) -> Iterator[str]:
    def values(one: SetBinding | PushRange) -> str:
        return ", ".join(f"{name}: {value}" for name, value in vulkan.values_of(one).items())

    def binding(one: SetBinding) -> tuple[str, str]:
        return f"{{ {values(one)} }},", one.note

    for number, bindings in layout.sets.items():
        counts = ", ".join(f"{name}: number" for name in count_parameters(bindings))
        yield f"set{number}: {f'({counts}) => ' if counts else ''}["
        yield from (*_indented(commented(map(binding, bindings))), "],")
    yield "push_constant_ranges: ["
    yield from (f"  {{ {values(one)} }}," for one in layout.push_ranges)
    yield "],"


def _entry(entry: GroupEntry) -> tuple[str, str]:
    visibility = sum(webgpu.STAGE_BITS[stage] for stage in entry.stages)
    layout = ", ".join(f"{key}: {json.dumps(value)}" for key, value in entry.properties.items())
    values = f"binding: {entry.binding}, visibility: {visibility}, {entry.resource}: {{ {layout} }}"
    return f"{{ {values} }} as const,", f"{entry.name}, in {' and '.join(entry.stages)}"
