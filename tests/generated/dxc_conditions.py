"""Shaders whose resources are each read behind a random condition, which often never holds."""

INPUTS = {
    "uint": ["u", "u", "w", "v.x", "v.y", "v.yx.x"],
    "int": ["i", "i", "j"],
    "float": ["f", "f", "g", "p.x"],
}
CONSTANTS = {
    "uint": ["0u", "1u", "2u", "3u", "4u", "7u", "8u", "255u"],
    "int": ["0", "1", "2", "3", "5", "(-1)", "(-4)", "16"],
    "float": ["0.0f", "1.0f", "0.5f", "2.0f", "(-1.0f)", "0.1f"],
}
# A letter stands for an operand: T of the same type, K a constant, B a condition, and U, I and F
# numbers of those types.
SHARED = "T+T; T-T; T*T; T+K; T*K; K-T; min(T,K); max(T,T); abs(T); clamp(T,K,K); B?T:T; B?K:K"
WHOLE = "T&K; T&K; T|K; T^T; T&T; T|T; ~T; T%4; T/8; T>>2; T<<1; T>>31; mad(T,K,T)"
FORMS = {
    "uint": f"{SHARED}; {WHOLE}; (uint)I; (uint)B; asuint(I); countbits(T); (v&K).y; dot(v&1,K)",
    "int": f"{SHARED}; {WHOLE}; -T; (int)U; (int)F; (int)B; sign(F)",
    "float": f"{SHARED}; -T; T/2; (float)U; (float)I; (float)B; saturate(T); step(T,T); floor(T);"
    "lerp(T,T,K); sin(T); pow(T,2); (p*p).y; asfloat(asuint(T))",
}
TESTS = "B&&B; B||B; !B; B==B; (bool)U; any((v&3)>U); all(v%2==U)"
# R reads the resource.
USES = [
    "if (B) o[N] = R;",
    "if (B) o[N] = R;",
    "if (B) { if (B) o[N] = R; }",
    "if (B) o[N] = 1; else if (B) o[N] = R;",
    "o[N] = B ? R : 1;",
    "o[N] = R * B;",
    "o[N] = R * I;",
    "if (u == K) o[N] = R * U;",
    "if (f == 0.5f && u == K) { if (B) o[N] = R; }",
    "if (R > 0 && B) o[N] = 1;",
    "if (R > 0 || B) o[N] = 1;",
    "float r = R, s = 0; if (B) s = r; o[N] = s;",
    "if (B) i = I; else u = U; if (B) o[N] = R;",
    "switch (I) { case 1: o[N] = 1; break; case 3: case 8: o[N] = R; break; }",
    "switch (U) { case 0: case 1: break; default: o[N] = R; }",
    "for (uint k = 0; k < U; k++) o[N + k] = R;",
    "for (int k = 0; k < j; k += 2) { i = k; if (B) o[N + k] = R; }",
    "for (; i < j; i++) o[i] = 1; if (B) o[N] = R;",
    "for (uint k = 0; k < w; k++) u = U; if (B) o[N] = R;",
    "do { if (B) break; if (B) break; o[N] = R; } while (false);",
    "i = halved(I); if (B) o[N] = R;",
    "const int table[3] = { 1, 2, 4 }; i = table[u]; if (B) o[N] = R;",
]
START = """
    struct Inputs { uint u, w; int i, j; float f, g; uint2 v; float2 p; };
    StructuredBuffer<Inputs> inputs : register(t0, space1);
    RWBuffer<float> o : register(u0);
    int halved(int x) { if (x < 0) return 0; if (x > 8) return 4; return x / 2; }
"""
FIELDS = {"uint": "u w", "int": "i j", "float": "f g", "uint2": "v", "float2": "p"}


def filled(random, form, type_, depth):
    operands = {
        "T": lambda: number(random, type_, depth),
        "K": lambda: random.choice(CONSTANTS[type_]),
        "B": lambda: condition(random, depth),
        **{name[0].upper(): lambda name=name: number(random, name, depth) for name in INPUTS},
    }
    return "".join(operands[letter]() if letter in operands else letter for letter in form)


def number(random, type_, depth):
    if depth <= 0 or random.random() < 0.3:
        return random.choice(INPUTS[type_])
    return f"({filled(random, random.choice(FORMS[type_].split(';')), type_, depth - 1)})"


def condition(random, depth):
    if depth > 0 and random.random() < 0.3:
        return f"({filled(random, random.choice(TESTS.split(';')), 'uint', depth - 1)})"
    form = f"T {random.choice(['<', '>', '<=', '>=', '==', '!='])} {random.choice('TKK')}"
    return f"({filled(random, form, random.choice([*INPUTS]), depth)})"


def statements(random, count):
    return [filled(random, random.choice(USES), "uint", random.randint(1, 3)) for _ in range(count)]


def shader(uses):
    """Each statement has its own inputs, and its own resource: `t0`, `t1` and so on."""
    declared, blocks = "", ""
    for at, use in enumerate(uses):
        declared += f"Buffer<float> t{at};\n"
        own = "".join(
            f"{type_} {name} = inputs[{at}].{name}; "
            for type_, names in FIELDS.items()
            for name in names.split()
        )
        blocks += "{ " + own + use.replace("R", f"t{at}[0]").replace("N", str(at)) + " }\n"
    return f"{START}{declared}[numthreads(1, 1, 1)] void main() {{\n{blocks}}}"
