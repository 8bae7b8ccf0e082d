"""Strategies for HLSL programs. Each gives dxc's options and the text."""

from hypothesis import strategies as st

# Type, register letter, and an expression of type float that uses one.
RESOURCES = [
    ("Texture2D<float>", "t", "{}[uint2(i, 0)]"),
    ("Buffer<float>", "t", "{}[i]"),
    ("SamplerState", "s", "probe.SampleLevel({}, i, 0)"),
    ("RWTexture2D<float>", "u", "{}[uint2(i, 0)]"),
    ("StructuredBuffer<float>", "t", "{}[i]"),
    ("RWStructuredBuffer<float>", "u", "{}[i]"),
    ("RWStructuredBuffer<float>", "u", "{}.IncrementCounter()"),
    ("RWStructuredBuffer<float>", "u", "first({})"),
    ("ConsumeStructuredBuffer<float>", "u", "{}.Consume()"),
    ("RWByteAddressBuffer", "u", "{}.Load(i)"),
    ("ConstantBuffer<Data>", "b", "{}.value"),
    ("TextureBuffer<Data>", "t", "{}.value"),
]
SEMANTICS = ["A", "B2", "b10", "COLOR", "color1", "Tex3", "_x", "Z", "N9", "N10", "q", "R"]
COMMON = """
struct Data { float value; };
Texture2D<float> probe : register(t0, space9);
float first(RWStructuredBuffer<float> buffer) { return buffer[0]; }
"""


class Dice:
    def __init__(self, draw):
        self.draw = draw
        self.names = 0

    def pick(self, *options):
        return self.draw(st.sampled_from(options))

    def upto(self, most, least=0):
        return self.draw(st.integers(least, most))

    def rarely(self, text, one_in=4):
        return text if self.upto(one_in - 1) == one_in - 1 else ""

    def name(self, stem):
        self.names += 1
        return f"{stem}{self.names}"


def register(dice, letter):
    space = dice.rarely(f", space{dice.upto(2)}")
    return dice.pick("", "", f" : register({letter}{dice.upto(7)}{space})", " : register(space1)")


def declaration(dice, spirv):
    """Its text, and an expression that uses it."""
    name, form = dice.name("g"), dice.upto(9)
    type_, letter, use = dice.pick(*RESOURCES)
    place = f"[[vk::binding({dice.upto(7)}{dice.rarely(', 1')})]] "
    attribute = dice.rarely(place) if spirv else ""
    if form == 9:
        return f"float {name};", name
    if form == 8:
        keyword, letter = dice.pick(("cbuffer", "b"), ("tbuffer", "t"))
        inner = dice.rarely(f"Buffer<float> {name}r{dice.rarely(' : register(t5)')};")
        text = f"{attribute}{keyword} {name}{register(dice, letter)} {{ float {name}m; {inner} }}"
        return text, dice.pick(f"{name}m", f"{name}r[i]") if inner else f"{name}m"
    if form == 7:
        fields = f"Texture2D<float> {name}a; Buffer<float> {name}b; RWBuffer<float> {name}c;"
        written = dice.rarely(f" : register(t{dice.upto(7)})", 2)
        field = dice.pick("a[uint2(i, 0)]", "b[i]", "c[i]")
        return (
            f"struct {name}t {{ {fields} }}; {attribute}{name}t {name}{written};",
            f"{name}.{name}{field}",
        )
    length = dice.pick("", "", "", "[2]", "[3]", dice.rarely("[]", 2))
    if spirv and letter == "u" and "Structured" in type_:
        attribute += dice.rarely(f"[[vk::counter_binding({dice.upto(9)})]] ")
    text = f"{attribute}{type_} {name}{length}{register(dice, letter)};"
    return text, use.format(name + "[1]" * bool(length))


@st.composite
def declarations(draw, spirv):
    dice = Dice(draw)
    options = ["-T ps_6_2", dice.rarely("-auto-binding-space 1")]
    if spirv:
        options += ["-spirv -fspv-preserve-bindings -fspv-target-env=vulkan1.2"]
        options += [
            dice.rarely(f"-fvk-{c}-shift {dice.upto(9)} {dice.pick(0, 1, 'all')}") for c in "btus"
        ]
        options += [dice.rarely("-fvk-auto-shift-bindings"), dice.rarely("-fvk-bind-globals 2 0")]
    else:
        options += [dice.rarely("-flegacy-resource-reservation"), dice.rarely("-Od")]
    pairs = [declaration(dice, spirv) for _ in range(dice.upto(9, 2))]
    uses = [use for _, use in draw(st.permutations(pairs)) if not dice.rarely("unused")]
    sums = "".join(f" sum += {use};" for use in uses)
    main = f"float main(uint i : I) : SV_Target {{ float sum = i;{sums} return sum; }}"
    return " ".join(options), "\n".join([COMMON, *(text for text, _ in pairs), main])


def member(dice, structs, scalars):
    length = dice.rarely(f"[{dice.upto(3, 1)}]")
    scalar, form = dice.pick(*scalars), dice.upto(7)
    type_ = scalar + dice.pick("", "", "1", "2", "3", "4")
    if form == 7 and structs:
        type_ = dice.pick(*structs)
    elif form == 6:
        scalar = dice.pick("float", "float", "half", "double")
        order = dice.pick("", "row_major ", "column_major ")
        type_ = f"{order}{scalar}{dice.upto(4, 1)}x{dice.upto(4, 1)}"
    return f"{type_} {dice.name('m')}{length};"


@st.composite
def buffers(draw, spirv):
    dice = Dice(draw)
    sixteen = dice.rarely("-enable-16bit-types", 3)
    options = ["-T ps_6_2", sixteen, dice.rarely("-Zpr")]
    if spirv:
        rule = dice.pick("", "-fvk-use-dx-layout", "-fvk-use-gl-layout", "-fvk-use-scalar-layout")
        options += ["-spirv -Vd -fspv-preserve-bindings", rule]
    scalars = ["float", "float", "uint", "bool", "half", "double", "uint64_t", "min16float"]
    scalars += ["uint16_t"] * bool(sixteen)
    structs, lines = [], []

    def members(least):
        return " ".join(member(dice, structs, scalars) for _ in range(dice.upto(4, least)))

    for _ in range(dice.upto(3)):
        base = dice.rarely(f" : {dice.pick(*structs)}") if structs else ""
        # For SPIR-V, dxc does not finish on an array of empty structs.
        bits = dice.rarely(
            " ".join(f"uint {dice.name('m')} : {dice.upto(20, 1)};" for _ in "ab"), 8
        )
        lines.append(
            f"struct {(name := dice.name('S'))}{base} {{ {members(spirv)} {bits} {members(0)} }};"
        )
        structs.append(name)
    body = f"{members(1)} {members(0)} float tail;"
    forms = [
        (body, "tail"),
        (f"cbuffer held {{ {body} }}", "tail"),
        (f"tbuffer held {{ {body} }}", "tail"),
        (f"struct Top {{ {body} }}; ConstantBuffer<Top> held;", "held.tail"),
        (f"struct Top {{ {body} }}; StructuredBuffer<Top> held;", "held[0].tail"),
        (f"struct Top {{ {body} }}; [[vk::push_constant]] Top held;", "held.tail"),
    ]
    text, use = dice.pick(*forms)
    return " ".join(options), "\n".join(
        [*lines, text, f"float main() : SV_Target {{ return {use}; }}"]
    )


@st.composite
def varyings(draw):
    dice = Dice(draw)
    types = ["float", "float3", "uint2", "float2x3", "float1x3", "float3x1", "half4"]
    semantics = iter(draw(st.permutations(SEMANTICS)))

    def fields():
        return " ".join(
            f"{dice.pick(*types)} {dice.name('v')}{dice.rarely('[2]')} : {next(semantics)};"
            for _ in range(dice.upto(3, 1))
        )

    system = dice.pick(
        "", "float4 p : SV_Position;", "uint n : SV_InstanceID;", "float c : SV_ClipDistance;"
    )
    nested = dice.rarely("Pair pair : PAIR4;", 2)
    text = f"""
        struct Pair {{ float2 one; float4 two; }};
        struct In {{ {fields()} {system} {nested} }};
        struct Out {{ {fields()} {system} }};
        struct Patch {{ float e[3] : SV_TessFactor; float i : SV_InsideTessFactor; {fields()} }};
        Patch constants() {{ return (Patch)0; }}
    """
    hull = """[domain("tri")] [partitioning("integer")] [outputtopology("triangle_cw")]
        [outputcontrolpoints(3)] [patchconstantfunc("constants")]"""
    point = "uint n : SV_OutputControlPointID"
    kind, main = dice.pick(
        ("vs", "Out main(out float late : LATE, In i) { late = 0; return (Out)0; }"),
        ("ps", "float4 main(In i, out float o : SV_Target2) : SV_Target { o = 0; return 0; }"),
        ("hs", f"{hull} Out main(InputPatch<In, 3> i, {point}) {{ return (Out)0; }}"),
        ("ds", '[domain("tri")] Out main(OutputPatch<In, 3> i, Patch p) { return (Out)0; }'),
        ("gs", "[maxvertexcount(1)] void main(point In i[1], inout PointStream<Out> o) {}"),
    )
    order = dice.rarely("-fvk-stage-io-order=alpha")
    return f"-T {kind}_6_0 -spirv -Vd -fspv-preserve-interface {order}", text + main


class Body:
    """Statements over a few locals. Every read is of a new texture, so each use counts."""

    def __init__(self, dice):
        self.dice = dice
        self.globals = []
        self.functions = []
        self.loops = 0

    def read(self):
        name = self.dice.name("g")
        if self.dice.rarely("buffer"):
            self.globals.append(f"cbuffer {name} {{ float {name}m; }}")
            return f"{name}m"
        self.globals.append(f"Buffer<float> {name};")
        return f"{name}[{self.dice.pick('i', 'i', '0', '(uint)x')}]"

    def place(self):
        return self.dice.pick("x", "y", "v.x", "v.y", "v.z", "s.a", "s.b.y", "a[0]", "a[1]", "kept")

    def number(self, depth=2):
        dice = self.dice
        form = dice.upto(11 if depth else 3)
        if form < 2:
            return self.read()
        if form < 4:
            return (
                self.place() if form == 2 else dice.pick("0", "1", "2.5", "OFF", "ON", "a[i & 1]")
            )
        left, right = self.number(depth - 1), self.number(depth - 1)
        if form < 8:
            return f"({left} {dice.pick('+', '+', '*')} {right})"
        if form == 8:
            return f"({self.condition(depth - 1)} ? {left} : {right})"
        if form == 9:
            return f"float3({left}, float2({right}, y)).{dice.pick('x', 'y')}"
        if form == 10 and self.functions:
            return f"{dice.pick(*self.functions)}(i, {left}, {dice.pick('x', 'y')})"
        return f"{dice.pick('max', 'atan2')}({left}, {self.read()})"

    def condition(self, depth=1):
        dice = self.dice
        form = dice.upto(5 if depth else 3)
        if form < 4:
            left = self.number(0) if form < 2 else self.read()
            return f"{left} {dice.pick('>', '<')} {dice.upto(90, 1) / 37 + dice.names / 1000}"
        return f"({self.condition(0)} {dice.pick('&&', '||')} {self.condition(0)})"

    def block(self, depth):
        return "{ " + " ".join(self.statement(depth) for _ in range(self.dice.upto(3, 1))) + " }"

    def statement(self, depth):
        dice = self.dice
        form = dice.upto(10 if depth else 5)
        if form < 4:
            return f"{self.place()} {dice.pick('=', '+=')} {self.number()};"
        if form == 4:
            return dice.pick(
                f"results[{dice.name('')}] = {self.number()};",
                f"v.zx = float2({self.number()}, x);",
            )
        if form == 5:
            jump = dice.pick(
                f"return {self.number(1)};", *["break;", "continue;"] * bool(self.loops)
            )
            return f"if ({self.condition()}) {jump}"
        if form < 9:
            otherwise = f" else {self.block(depth - 1)}" if dice.rarely("else", 2) else ""
            return f"if ({self.condition()}) {self.block(depth - 1)}{otherwise}"
        if form == 9:
            cases = (
                f"case 0: {self.block(0)} {dice.pick('break;', '')} case 1: {self.block(0)} break;"
            )
            return f"switch ({dice.pick('i', 'ON', '7')}) {{ {cases} }}"
        self.loops += 1
        body, counter = self.block(depth - 1), dice.name("k")
        self.loops -= 1
        limit = dice.pick("i", 0, 1, 2, 40)
        return f"for (uint {counter} = 0; {counter} < {limit}; {counter}++) {body}"

    def function(self):
        start = "float3 v = 0.5; S s = (S)0; float a[2] = { 1, 2 };"
        statements = "\n".join(self.statement(2) for _ in range(self.dice.upto(5, 1)))
        return f"{start}\n{statements}\nreturn {self.number()};"


@st.composite
def bodies(draw):
    dice = Dice(draw)
    body, functions = Body(dice), []
    for _ in range(dice.upto(2)):
        name = dice.name("f")
        functions.append(f"float {name}(uint i, float x, inout float y) {{ {body.function()} }}")
        body.functions.append(name)
    main = f"float main(uint i : I, float x : X) : SV_Target {{ float y = 0; {body.function()} }}"
    start = """struct S { float a; float2 b; }; static float kept = 0; RWBuffer<float> results;
        static const int OFF = 0, ON = 1;"""
    options = f"-T ps_6_0 {dice.rarely('-Od')} {dice.rarely('-HV 2018')}"
    return options, "\n".join([start, *body.globals, *functions, main])


def root_parameter(dice, letter):
    visibility = dice.rarely(f", visibility = SHADER_VISIBILITY_{dice.pick('PIXEL', 'VERTEX')}", 3)
    clause = {"t": "SRV", "u": "UAV", "b": "CBV", "s": "Sampler"}[letter]
    slot = f"{dice.upto(2)}{dice.rarely(', space = 1', 8)}"
    count = dice.pick(1, 2, 4, 4, "unbounded")
    table = f"DescriptorTable({clause}({letter}{slot}, numDescriptors = {count}){visibility})"
    single = f"{'Static' * (letter == 's')}{clause}({letter}{slot}{visibility})"
    constants = f"RootConstants(b{slot}, num32BitConstants = 1{visibility})"
    return dice.pick(table, table, single, constants if letter == "b" else table)


@st.composite
def root_signatures(draw):
    dice = Dice(draw)
    type_, letter, use = dice.pick(*RESOURCES)
    length = dice.pick("", "", "[2]", "[]")
    use = use.format("bound" + "[1]" * bool(length))
    parameters = [root_parameter(dice, dice.pick(*"btus")) for _ in range(dice.upto(2))]
    parameters += [root_parameter(dice, letter), "DescriptorTable(SRV(t0, space = 9))"]
    parameters += filter(None, [dice.rarely("RootFlags(DENY_PIXEL_SHADER_ROOT_ACCESS)", 10)])
    return (
        "-T ps_6_0",
        f"""{COMMON}
        {type_} bound{length} : register({letter}{dice.upto(2)});
        [RootSignature("{", ".join(parameters)}")]
        float main(uint i : I) : SV_Target {{ return {use}; }}
    """,
    )
