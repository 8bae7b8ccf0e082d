"""Seeded shaders of every graphics stage, with signatures that are hard to pack."""

from random import Random

STAGES = ("vs", "hs", "ds", "gs", "ps", "ms")
_SLANG_STAGES = dict(
    zip(STAGES, ("vertex", "hull", "domain", "geometry", "pixel", "mesh"), strict=True)
)
_MODES = [
    "nointerpolation",
    "linear",
    "centroid",
    "sample",
    "noperspective",
    "noperspective centroid",
    "sample noperspective",
    "linear centroid",
]
_FACTORS = {"tri": ("[3]", ""), "quad": ("[4]", "[2]"), "isoline": ("[2]", None)}
_POSITION = "float4 {} : SV_Position"
_LAYER = ["uint {} : SV_RenderTargetArrayIndex", "uint {} : sv_viewportarrayindex"]
_HANDED_ON = [*_LAYER, "uint {} : SV_InstanceID"]
_GENERATED = ["uint {} : SV_PrimitiveID", "bool {} : SV_IsFrontFace"]
_NEW_TO_DXC = ("SV_ShadingRate", "SV_Barycentrics")
_LAST_FOR_FXC = ("SV_PrimitiveID", "SV_IsFrontFace", "SV_SampleIndex")
# Each stays within the two registers and eight components that distances may have.
_DISTANCES = [
    ["float"],
    ["float3"],
    ["float4", "float4"],
    ["float2", "float"],
    ["float", "float3", "float2"],
    ["float3", "float2", "float"],
    ["float[2]"],
    ["float2[2]", "float"],
    ["float", "float[2]"],
]


class Shader:
    """`text` is HLSL for dxc, with `options`; or for slangc or fxc, if those are asked for."""

    def __init__(self, seed, *, slang=False, fxc=False):
        self._random = random = Random(seed)
        self._slang, self._names, self._structs = slang, 0, []
        self._fxc = fxc
        self.stage = STAGES[seed % (len(STAGES) - fxc)]
        # slangc refuses two interpolation modifiers, and some system values that dxc hands on.
        self._modes = _MODES[:5] if slang else _MODES
        self._handed_on = _LAYER if slang else _HANDED_ON
        self._early_position = [] if slang else [_POSITION]
        self._narrow = slang or (not fxc and random.random() < 0.3)
        main = getattr(self, f"_{self.stage}")()
        if slang:
            order = random.choice(["", "", "-matrix-layout-row-major"])
            self.options = f"-entry main -stage {_SLANG_STAGES[self.stage]} {order}"
        elif fxc:
            self.options = f"/T {self.stage}_5_{random.randint(0, 1)}{random.choice(['', ' /Zpr'])}"
        else:
            flags = ["-enable-16bit-types"] * self._narrow
            flags += [flag for flag in ("-pack-optimized", "-Zpr") if random.random() < 0.35]
            self.options = " ".join([f"-T {self.stage}_6_6", *flags])
        self.text = "\n".join([*self._structs, main])

    # Stages

    def _vs(self):
        inputs = ["uint {} : SV_VertexID", "uint {} : SV_InstanceID", *self._early_position]
        fields = self._fields(self._some(inputs, 0.3), modes=False)
        out = self._struct(self._vertex([*self._handed_on, "uint {} : SV_ShadingRate"]))
        extra, writes = self._out_parameters()
        both = [f"inout float2 {self._name()} : BOTH"] * self._chance(0.2)
        parameters = ", ".join([*self._parameters(fields), *extra, *both])
        return f"{out} main({parameters}) {{ {writes} return ({out})0; }}"

    def _hs(self):
        domain = self._random.choice(list(_FACTORS))
        point, out = (self._struct(self._vertex(self._handed_on)) for _ in range(2))
        patch = self._patch(domain)
        extra, writes = self._out_parameters(modes=False)
        parameters = ", ".join([f"InputPatch<{point}, 3> points", *extra])
        topology = "line" if domain == "isoline" else "triangle_cw"
        return f"""
            {patch} constants({parameters}) {{ {writes} return ({patch})0; }}
            [domain("{domain}")] [partitioning("integer")] [outputtopology("{topology}")]
            [outputcontrolpoints(3)] [patchconstantfunc("constants")]
            {out} main(InputPatch<{point}, 3> points, uint at : SV_OutputControlPointID,
                       uint id : SV_PrimitiveID) {{ return ({out})0; }}"""

    def _ds(self):
        domain = self._random.choice(list(_FACTORS))
        point, out = (self._struct(self._vertex(self._handed_on)) for _ in range(2))
        parameters = [
            f"{self._patch(domain)} patch",
            f"const OutputPatch<{point}, 3> points",
            f"float{3 if domain == 'tri' else 2} at : SV_DomainLocation",
            *(self._field(modes=False) for _ in range(self._random.randint(0, 1))),
        ]
        self._random.shuffle(parameters)
        return f'[domain("{domain}")] {out} main({", ".join(parameters)}) {{ return ({out})0; }}'

    def _gs(self):
        point = self._struct(self._vertex(self._handed_on))
        count = self._random.choice([1, 1, 2, 3])
        outs = [self._struct(self._vertex(self._handed_on + _GENERATED)) for _ in range(count)]
        streams = ", ".join(f"inout PointStream<{out}> to{out}" for out in outs)
        appends = " ".join(f"to{out}.Append(({out})0);" for out in outs)
        shape = self._random.choice(["point {} v[1]", "triangle {} v[3]", "lineadj {} v[4]"])
        return f"""[maxvertexcount(1)]
            void main({shape.format(point)}, uint id : SV_PrimitiveID, {streams}) {{ {appends} }}"""

    def _ps(self):
        apart = ["uint {} : SV_SampleIndex", "uint {} : SV_Coverage", "float3 {} : SV_Barycentrics"]
        fields = self._vertex(self._handed_on + _GENERATED + apart)
        targets = [
            f"{self._random.choice(['float4', 'uint2', 'half'])} {{}}{length} : SV_Target{index}"
            for index, length in ((0, ""), (1, "[2]"), (5, ""))
        ]
        chosen = self._some([*targets, "float {} : SV_Depth"], 0.6) or targets[:1]
        self._random.shuffle(chosen)
        out = self._struct([one.format(self._name()) for one in chosen])
        return f"{out} main({', '.join(self._parameters(fields))}) {{ return ({out})0; }}"

    def _ms(self):
        vertex = self._struct(self._vertex([], position=1, most=4))
        system = [*_LAYER, _GENERATED[0], "bool {} : SV_CullPrimitive", "uint {} : SV_ShadingRate"]
        face = self._struct(self._fields(self._some(system, 0.3), modes=False, most=3))
        outputs = [f"out vertices {vertex} v[3]", f"out primitives {face} f[1]"]
        if self._slang and self._chance(0.5):
            outputs = [f"OutputVertices<{vertex}, 3> v", f"OutputPrimitives<{face}, 1> f"]
        self._random.shuffle(outputs)
        return f"""[outputtopology("triangle")] [numthreads(1, 1, 1)]
            void main(uint at : SV_GroupIndex, {", ".join(outputs)}, out indices uint3 t[1]) {{
                SetMeshOutputCounts(3, 1); v[at] = ({vertex})0; f[at] = ({face})0; t[at] = 0; }}"""

    # Their parts

    def _vertex(self, system, position=0.8, most=6):
        chosen = self._some(system, 0.25)
        if self._chance(position):
            mode = self._random.choice(["", "", "centroid ", "linear "])
            chosen.append(_POSITION if self._slang else mode + _POSITION)
        if self._chance(0.4):
            step = 1 if self._fxc else 2
            for index, type_ in enumerate(
                self._random.choice(_DISTANCES[: 4 if self._fxc else None])
            ):
                name, bracket, length = type_.partition("[")
                name = "float" if self._slang else name
                kind = self._random.choice(["Clip", "Cull"])
                chosen.append(f"{name} {{}}{bracket}{length} : SV_{kind}Distance{step * index}")
        return self._fields(chosen, most=most)

    def _patch(self, domain):
        edges, inside = _FACTORS[domain]
        system = [f"float {{}}{edges} : SV_TessFactor"]
        system += [] if self._slang else self._some([_POSITION, _LAYER[0]], 0.2)
        system += [] if inside is None else [f"float {{}}{inside} : SV_InsideTessFactor"]
        return self._struct(self._fields(system, modes=False, most=4))

    def _fields(self, system, *, modes=True, most=6):
        fields = [self._field(modes=modes) for _ in range(self._random.randint(1, most))]
        system = [one for one in system if not (self._fxc and one.endswith(_NEW_TO_DXC))]
        fields += [one.format(self._name()) for one in system]
        self._random.shuffle(fields)
        if self._fxc and self._chance(0.8):  # It often refuses what follows a generated value.
            fields.sort(key=lambda field: field.endswith(_LAST_FOR_FXC))
        return fields

    def _field(self, *, modes=True):
        random, name = self._random, self._name()
        semantic = f"{random.choice([name.upper(), name])}_{random.choice(['', '', '0', '3'])}"
        if self._chance(
            0.02 if self._fxc else 0.1
        ):  # The struct's semantic is numbered on through its fields.
            members = [f"{self._type(modes, floats=True)} {self._name()}" for _ in range(2)]
            mode = random.choice(["", *self._modes]) if modes else ""
            length = random.choice(["", "", "[2]"])
            return f"{mode} {self._struct(members, whole=True)} {name}{length} : {semantic}"
        type_ = self._type(modes)
        lengths = ["", "", "", "", "[1]", "[2]", "[3]", "[2][2]"] if "x" not in type_ else [""]
        return f"{type_} {name}{random.choice(lengths)} : {semantic}"

    def _type(self, modes, *, floats=False):
        random = self._random
        scalars = ["float"] * 5 + ["half"] + ([] if floats else ["uint", "int", "bool"])
        if self._narrow:
            scalars += ["float16_t"] + ([] if floats else ["uint16_t"])
        if not self._slang:
            scalars += ["min16float"] + ([] if floats else ["min16int", "min16uint", "unorm float"])
        scalar = random.choice(scalars)
        is_float = "float" in scalar or scalar == "half"
        mode = random.choice(self._modes) if modes and is_float and self._chance(0.25) else ""
        if scalar == "float" and self._chance(0.4 if self._fxc else 0.12):
            order = random.choice(["", "", "row_major", "column_major"])
            return f"{mode} {order} float{random.randint(1, 3)}x{random.randint(1, 3)}"
        return f"{mode} {scalar}{random.choice(['', '', '2', '2', '3', '4'])}"

    def _struct(self, fields, *, whole=False):
        """Some of the fields may move into a base or into a struct that has no semantic."""
        name, base = f"S{self._name()}", ""
        if not whole and len(fields) > 2 and self._chance(0.3):
            inner, fields = self._struct(fields[:2]), fields[2:]
            if self._slang or self._chance(0.5):
                fields.insert(self._random.randint(0, 1), f"{inner} {self._name()}")
            else:
                base = f" : {inner}"
        self._structs.append(f"struct {name}{base} {{ {' '.join(f'{f};' for f in fields)} }};")
        return name

    def _parameters(self, fields):
        loose = self._random.randint(0, len(fields))
        held = [f"{self._struct(fields[loose:])} {self._name()}"] if fields[loose:] else []
        return [*fields[:loose], *held]

    def _out_parameters(self, *, modes=True):
        if not self._chance(0.3):
            return [], ""
        type_ = self._struct(self._fields([], modes=modes, most=2))
        return [f"out {type_} more"], f"more = ({type_})0;"

    def _some(self, options, chance):
        return [option for option in options if self._chance(chance)]

    def _chance(self, chance):
        return self._random.random() < chance

    def _name(self):
        self._names += 1
        return f"v{self._names}"
