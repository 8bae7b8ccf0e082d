"""Seeded programs for fxc. Each function gives the options and the text."""

# Type, register letter, and an expression of type float that uses one.
_RESOURCES = [
    ("Texture2D<float>", "t", "{}[uint2(i, 0)]"),
    ("Buffer<float>", "t", "{}[i]"),
    ("SamplerState", "s", "probe.SampleLevel({}, i, 0)"),
    ("RWTexture2D<float>", "u", "{}[uint2(i, 0)]"),
    ("StructuredBuffer<float>", "t", "{}[i]"),
    ("RWByteAddressBuffer", "u", "{}.Load(i)"),
]
_SCALARS = ["float"] * 4 + ["uint", "bool", "double", "min16float", "min16int", "min10float"]


def _rarely(random, text, one_in=4):
    return text if random.randrange(one_in) == 0 else ""


def _declaration(random, name, *, has_ranges):
    """Its text, and an expression that uses it."""

    def register(letter):
        space = _rarely(random, f", space{random.randint(0, 1)}") if has_ranges else ""
        return _rarely(random, f" : register({letter}{random.randint(0, 9)}{space})", 3)

    type_, letter, use = random.choice(_RESOURCES)
    form = random.randrange(10)
    if form == 0:
        return f"float {name};", name
    if form < 3:
        keyword, own = random.choice([("cbuffer", "b"), ("cbuffer", "b"), ("tbuffer", "t")])
        inner = _rarely(random, f"{type_} {name}r;")
        text = f"{keyword} {name}{register(own)} {{ float {name}m; {inner} }}"
        return text, random.choice([f"{name}m", use.format(f"{name}r") if inner else f"{name}m"])
    if form == 3 and not has_ranges:  # At 5.1, fxc crashes on resources in a struct.
        text = f"struct {name}t {{ {type_} {name}a; float {name}f; {type_} {name}b; }};"
        text += f"{name}t {name}{register(letter)};"
        return text, use.format(f"{name}.{name}{random.choice('ab')}")
    if form == 3:
        type_, letter, use = "ConstantBuffer<Data>", "b", "{}.value"
    length = (
        random.choice(["", "", "", "[2]", "[3]"]) if has_ranges or "Buffer" not in type_ else ""
    )
    index = f"[{random.choice('01i' if has_ranges else '01')}]" if length else ""
    return f"{type_} {name}{length}{register(letter)};", use.format(name + index)


def declarations(random):
    model = random.choice(["5_0", "5_1"])
    names = [f"g{number}" for number in range(random.randint(2, 9))]
    pairs = [_declaration(random, name, has_ranges=model == "5_1") for name in names]
    uses = [use for _, use in pairs if not _rarely(random, "unused")]
    parameter = _rarely(random, ", uniform float gain")
    uses += ["gain"] * bool(parameter and random.randrange(3))
    random.shuffle(uses)
    sums = "".join(f" sum += {use};" for use in uses)
    lines = [
        "struct Data { float value; }; Texture2D<float> probe : register(t60);",
        *(text for text, _ in pairs),
        f"float main(uint i : I{parameter}) : SV_Target{random.randint(0, 2)}",
        f"{{ float sum = i;{sums} return sum; }}",
    ]
    return f"/T ps_{model} {_rarely(random, '/Od')}", "\n".join(lines)


def buffers(random):
    structs, lines, names = [], [], (f"m{number}" for number in range(1000))

    def member():
        form, scalar = random.randrange(8), random.choice(_SCALARS)
        type_ = scalar + random.choice(["", "", "1", "2", "3", "4"])
        if form == 0 and structs:
            type_ = random.choice(structs)
        elif form == 1:
            order = random.choice(["", "row_major ", "column_major "])
            type_ = f"{order}{scalar}{random.randint(1, 4)}x{random.randint(1, 4)}"
        return f"{type_} {next(names)}{_rarely(random, f'[{random.randint(1, 3)}]')};"

    def members(least):
        return " ".join(member() for _ in range(random.randint(least, 5)))

    for number in range(random.randint(0, 3)):
        base = _rarely(random, f" : {random.choice(structs)}") if structs else ""
        lines.append(f"struct S{number}{base} {{ {members(1)} }};")
        structs.append(f"S{number}")
    body = f"{members(1)} {members(0)} float tail;"
    text, use = random.choice(
        [
            (body, "tail"),
            (f"cbuffer held {{ {body} }}", "tail"),
            (f"tbuffer held {{ {body} }}", "tail"),
            (f"struct Top {{ {body} }}; ConstantBuffer<Top> held;", "held.tail"),
            (f"struct Top {{ {body} }}; StructuredBuffer<Top> held;", "held[0].tail"),
        ]
    )
    model = "5_1" if "ConstantBuffer" in text else random.choice(["5_0", "5_1"])
    main = f"float main() : SV_Target {{ return {use}; }}"
    return f"/T ps_{model} {_rarely(random, '/Zpr')}", "\n".join([*lines, text, main])


def hull(declarations, per_point, factors):
    return f"""{declarations}
        struct Patch {{ float edges[2] : SV_TessFactor; }};
        Patch constants() {{ Patch patch = {{ {", ".join(factors)} }}; return patch; }}
        [domain("isoline")] [partitioning("integer")] [outputtopology("line")]
        [outputcontrolpoints(2)] [patchconstantfunc("constants")]
        float main() : X {{ return {per_point}; }}"""


def hull_shaders(random):
    names = [f"g{number}" for number in range(random.randint(2, 5))]
    forms = [f"float {name};" for name in names[:1]]
    for at, name in enumerate(names[1:]):
        register = _rarely(random, f" : register(b{at})")
        forms.append(f"cbuffer {name}b{register} {{ float {name}; }}")
    sums = [" + ".join(["1", *random.sample(names, random.randint(0, 2))]) for _ in range(3)]
    return f"/T hs_{random.choice(['5_0', '5_1'])}", hull("\n".join(forms), sums[0], sums[1:])
