"""Random Slang programs, each with a command line for one of the five targets."""

from dataclasses import dataclass, field
from itertools import count
from typing import NamedTuple

from hypothesis import strategies as st

TARGETS = ["spirv", "hlsl -profile sm_6_6", "spirv", "hlsl -profile sm_5_0", "metal", "wgsl"]
NUMBERS = [
    "float",
    "float3",
    "float2",
    "float4",
    "uint",
    "int3",
    "bool",
    "half",
    "half3",
    "double",
    "double3",
    "uint16_t",
    "uint8_t",
    "int64_t",
    "float4x4",
    "float2x3",
    "float3x2",
    "half2x2",
    "float3x4",
    "bool2",
]
BUILT_IN = [
    "Optional<float3>",
    "Tuple<float,float2>",
    "Conditional<float2,true>",
    "RayDesc",
    "int*",
]
RESOURCES = {
    "Texture2D": "t",
    "SamplerState": "s",
    "RWTexture2D<float>": "u",
    "Sampler2D": "ts",
    "ByteAddressBuffer": "t",
    "RWByteAddressBuffer": "u",
    "Buffer<float>": "t",
    "RWBuffer<float>": "u",
    "AppendStructuredBuffer<float>": "u",
    "RaytracingAccelerationStructure": "t",
    "SubpassInput<float4>": "t",
}
TWO_BINDINGS = {"spirv": ("Append",), "wgsl": ("Append", "Sampler2D")}
LAYOUTS = ["Std140DataLayout", "Std430DataLayout", "ScalarDataLayout", "CDataLayout"]
FLAGS = ["-matrix-layout-row-major", "-msvc-style-bitfield-packing", "-bindless-space-index 1"]
PACKING_FLAGS = ["-fvk-use-scalar-layout", "-fvk-use-dx-layout", "-fvk-use-c-layout"]
HEAP_READS = {
    "Texture2D": "{}.Load(int3(0)).x",
    "RWStructuredBuffer<float>": "{}[0]",
    "Sampler2D": "{}.SampleLevel(0, 0).x",
    "SamplerState": "Texture2D.Handle(uint2(0)).SampleLevel({}, 0, 0).x",
}


@dataclass
class Program:
    command: str = ""
    source: str = ""
    entries: list[str] = field(default_factory=list)
    # Features on which slangc's reflection contradicts the code that it emits.
    misreflected: set[str] = field(default_factory=set)

    def __repr__(self):
        return f"\n// {self.command}\n{self.source}"


class Type(NamedTuple):
    text: str
    letters: str = ""  # the register classes that it may be given
    is_data: bool = False  # and nothing else
    has_data: bool = False
    repeats: bool = True  # slangc can make an array of it
    is_block: bool = False


class Writer:
    def __init__(self, draw):
        self.draw = draw
        self.program = Program()
        self.target = self.pick(TARGETS)
        self.lines = []
        self.reads = []
        self.has_entry_data = False
        self.numbers = count()

    def pick(self, choices):
        return self.draw(st.sampled_from(list(choices)))

    def upto(self, most, least=0):
        return self.draw(st.integers(least, most))

    def one_in(self, odds):
        return self.upto(odds - 1) == odds - 1

    def name(self, prefix):
        return f"{prefix}{next(self.numbers)}"

    def data(self, depth):
        if depth and self.one_in(4):
            return self.struct(depth - 1, self.data)
        return Type(self.pick(BUILT_IN if self.one_in(10) else NUMBERS), "", True, True)

    def anything(self, depth):
        choice = self.pick(["resource", "data", "resource", "storage", "struct", "buffer", "block"])
        if choice == "data":
            return self.data(depth)
        if choice == "resource" or not depth:
            return self.resource()
        if choice == "storage":
            access, element = self.pick(["", "RW"]), self.data(depth).text + self.layout()
            return Type(f"{access}StructuredBuffer<{element} >", "u" if access else "t")
        inner = self.struct(depth - 1, self.anything)
        if choice == "buffer":
            return Type(f"ConstantBuffer<{inner.text}{self.layout()}>", "b", repeats=inner.is_data)
        if choice == "block":
            return Type(f"ParameterBlock<{inner.text} >", repeats=False, is_block=True)
        return inner

    def resource(self):
        """slangc cannot emit SPIR-V for a byte-address buffer that nothing uses."""
        emits = self.target != "spirv" or self.one_in(20)
        return Type(
            *self.pick(item for item in RESOURCES.items() if emits or "Byte" not in item[0])
        )

    def layout(self):
        if self.target != "spirv" or not self.one_in(8):
            return ""
        self.program.misreflected.add("layout argument")
        return ", " + self.pick(LAYOUTS)

    def length(self, type_):
        return (
            self.pick(["[2]", "[3]", "[1]", "[2][2]"]) if type_.repeats and self.one_in(4) else ""
        )

    def struct(self, depth, member, generic=True):
        types = [member(depth) for _ in range(self.upto(4, 1))]
        name, base = self.name("S"), ""
        fields = [self.field(type_) for type_ in types]
        if self.one_in(12):
            types.append(self.struct(0, member, generic=False))
            base = f" : {types[-1].text}"
        if self.one_in(12):
            types.append(Type("uint", "", True, True))
            fields += (self.bit_field() for _ in range(self.upto(4, 1)))
        if generic and self.one_in(10):
            types.append(argument := member(0))
            length = "[N]" if argument.repeats else ""
            fields.append(f"T {self.name('f')}{length};")
            self.lines.append(f"struct {name}<T, let N : int>{base} {{ {' '.join(fields)} }};")
            name += f"<{argument.text}, {self.upto(3, 1)}>"
        else:
            self.lines.append(f"struct {name}{base} {{ {' '.join(fields)} }};")
        return Type(
            name,
            "btus",
            all(type_.is_data for type_ in types),
            any(type_.has_data for type_ in types),
            all(type_.repeats for type_ in types),
        )

    def field(self, type_):
        order = "row_major " if type_.text[-2:-1] == "x" and self.one_in(3) else ""
        return f"{order}{type_.text} {self.name('f')}{self.length(type_)};"

    def bit_field(self):
        return f"{self.pick(['uint', 'uint8_t', 'uint16_t'])} {self.name('f')} : {self.upto(8, 1)};"

    def attribute(self, type_):
        if not self.one_in(4):
            return ""
        return f"[[vk::binding({0 if type_.is_block else self.upto(5)}, {self.upto(3)})]] "

    def register(self, type_):
        if type_.is_data or not self.one_in(4):
            return ""
        if type_.is_block:
            return f" : register(space{self.upto(3)})"
        if type_.text.startswith(TWO_BINDINGS.get(self.target, ())):
            self.program.misreflected.add("`register` on two bindings")
        space = f", space{self.upto(3)}" if self.one_in(2) else ""
        return f" : register({self.pick(type_.letters)}{self.upto(5)}{space})"

    def resource_global(self):
        first = len(self.lines)
        type_ = self.anything(3)
        has_attachment = "Subpass" in "".join([*self.lines[first:], type_.text])
        unbounded = type_.repeats and not (type_.has_data or has_attachment) and self.one_in(8)
        length = "[]" if unbounded else self.length(type_)
        attribute = "" if type_.has_data else self.attribute(type_)
        if type_.text.startswith("Subpass") and self.one_in(2):
            attribute += f"[[vk::input_attachment_index({self.upto(3)})]] "
        return f"{attribute}uniform {type_.text} {self.name('g')}{length}{self.register(type_)};"

    def cbuffer(self):
        members = " ".join(self.field(self.anything(1)) for _ in range(self.upto(3, 1)))
        type_ = Type("cbuffer", "b")
        return (
            f"{self.attribute(type_)}cbuffer {self.name('g')}{self.register(type_)} {{ {members} }}"
        )

    def packed_cbuffer(self):
        rows = self.draw(st.lists(st.integers(0, 6), min_size=1, max_size=3, unique=True))
        members = [
            f"float2 {self.name('f')} : packoffset(c{row}.{self.pick('xz')});" for row in rows
        ]
        return f"cbuffer {self.name('g')} {{ {' '.join(members)} }}"

    def push_constant(self):
        struct = self.struct(1, self.data).text
        type_ = self.pick([struct, f"ConstantBuffer<{struct} >"])
        return f"[[vk::push_constant]] {type_} {self.name('g')};"

    def constant(self):
        attribute = self.pick(["SpecializationConstant", f"vk::constant_id({self.upto(3)})"])
        return f"[{attribute}] const int {self.name('g')} = 1;"

    def unbounded_tail(self):
        fields = [self.field(self.resource()) for _ in range(self.upto(2))]
        name = self.name("S")
        self.lines.append(f"struct {name} {{ {' '.join(fields)} Texture2D {self.name('f')}[]; }};")
        if "sm_" in self.target:
            self.program.misreflected.add("unbounded field")
        return f"{self.pick([name, f'ParameterBlock<{name}>'])} {self.name('g')};"

    def handle(self):
        (type_, read), name = self.pick(HEAP_READS.items()), self.name("g")
        self.reads.append(read.format(name))
        return f"uniform DescriptorHandle<{type_} > {name};"

    def declaration(self):
        kinds = [self.resource_global] * 10 + [self.cbuffer, self.push_constant, self.constant]
        kinds += [self.unbounded_tail]
        if self.target == "spirv":
            kinds += [self.handle, self.handle]
        if self.target not in ("metal", "wgsl"):
            kinds += [self.packed_cbuffer]
        text = kinds[self.upto(len(kinds) - 1)]()
        if not text.endswith("}") and self.one_in(12):
            namespace = self.name("N")
            text = f"namespace {namespace} {{ {text} }} using namespace {namespace};"
        self.lines.append(text)

    def varying(self, location=None):
        simple = self.target == "wgsl" or not self.one_in(4)
        type_ = self.pick(["float4", "float2", "float"] if simple else ["float2x3", "float4"])
        length = "" if simple else self.pick(["", "[2]"])
        attribute = "" if location is None else f"[[vk::location({location})]] "
        return f"{attribute}{type_} {self.name('v')}{length} : {self.name('A')}X{self.upto(2)}"

    def varying_struct(self, *extra):
        first = self.upto(4) if self.one_in(4) else None
        locations = [None if first is None else first + 6 * i for i in range(self.upto(3, 1))]
        name = self.name("V")
        self.lines.append(
            f"struct {name} {{ {'; '.join([*map(self.varying, locations), *extra])}; }};"
        )
        return name

    def input(self):
        if self.one_in(2):
            return f"{self.varying_struct()} {self.name('v')}"
        return self.varying(self.upto(9) if self.one_in(4) else None)

    def uniform(self):
        type_ = self.anything(2)
        self.has_entry_data |= type_.has_data
        if attribute := "" if type_.has_data or not self.one_in(3) else self.attribute(type_):
            self.program.misreflected.add("bound entry-point parameter")
        return f"{attribute}uniform {type_.text} {self.name('p')}{self.length(type_)}"

    def entry_point(self):
        stage = "fragment" if self.reads else self.pick(["compute", "fragment", "vertex", "miss"])
        stage = "compute" if stage == "miss" and self.target not in TARGETS[:2] else stage
        parameters = [self.uniform() for _ in range(self.upto(3))]
        result, body = "void", ""
        if stage in ("vertex", "fragment"):
            parameters += (self.input() for _ in range(self.upto(2)))
        if stage == "vertex":
            result = self.varying_struct("float4 at : SV_Position")
            body = f"{result} o = {{}}; return o;"
        elif stage == "fragment":
            result = self.name("V")
            first, second = self.draw(st.permutations(range(3)))[:2]
            fields = f"float4 a : SV_Target{first}; float4 b : SV_Target{second};"
            self.lines.append(f"struct {result} {{ {fields} }};")
            body = f"{result} o = {{}}; o.a = {' + '.join(['0', *self.reads])}; return o;"
        threads = "[numthreads(1, 1, 1)] " * (stage == "compute")
        self.program.entries.append(name := self.name("main"))
        signature = f"{result} {name}({', '.join(parameters)})"
        self.lines.append(f'[shader("{stage}")] {threads}{signature} {{ {body} }}')

    def flags(self):
        flags = [flag for flag in FLAGS if self.one_in(6)]
        if self.target == "spirv" and self.one_in(4):
            flags.append(self.pick(PACKING_FLAGS))
            if "dx" in flags[-1] and (self.has_entry_data or "*" in "".join(self.lines)):
                self.program.misreflected.add("entry-point data or a pointer in Direct3D's layout")
        if self.one_in(10):
            self.lines.append(f"uniform float {self.name('g')};")
            flags.append(f"-fvk-bind-globals {self.upto(9, 6)} {self.upto(2)}")
        if self.target in ("spirv", "wgsl") and self.one_in(5):
            for letter, amount in zip("btus", (100, 200, 300, 400), strict=True):
                if not self.one_in(4):
                    flags.append(f"-fvk-{letter}-shift {amount} {self.pick(['all', 0, 1])}")
        return flags


@st.composite
def programs(draw):
    writer = Writer(draw)
    for _ in range(writer.upto(7, 1)):
        writer.declaration()
    for _ in range(writer.pick([1, 1, 1, 2])):
        writer.entry_point()
    writer.program.command = " ".join(["slangc a.slang -target", writer.target, *writer.flags()])
    writer.program.source = "\n".join(writer.lines) + "\n"
    return writer.program
