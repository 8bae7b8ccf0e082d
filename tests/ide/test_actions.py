import pytest

from bindlens.findings import Location
from bindlens.ide import pinning
from bindlens.ide.completion import completions, gap_at
from bindlens.ide.symbols import symbols
from bindlens.workspace.index import Index, finish
from bindlens.workspace.workspace import edited

D3D = "//- a.slang: slangc -target hlsl -profile sm_6_0\n"
VULKAN = "//- a.slang: slangc -target spirv\n"
PS = "float4 main() : SV_Target { return 0; }"


@pytest.fixture
def pinned(opened):
    """The file after each action, by its title."""

    def pinned(markup, asked=False):
        file = opened(markup)
        at = Location(file.path, file.cursor.offset, file.cursor.offset)
        outline = symbols(file.analysis, file.path)
        fixes = pinning.pins(file.workspace, at, asked=asked)
        assert file.workspace.files.read(file.path).content == file.text.content
        assert symbols(file.workspace.views(file.path)[0].analysis, file.path) == outline
        return {
            fix.title: edited(fix.edits, file.workspace.files)[file.path].strip() for fix in fixes
        }

    return pinned


def test_one_or_all(pinned):
    assert pinned(D3D + "Texture2D a[2];\nTexture2D $0b;") == {
        "Pin `b` where it is": "Texture2D a[2];\nTexture2D b : register(t2);",
        "Pin all automatic bindings where they are": (
            "Texture2D a[2] : register(t0);\nTexture2D b : register(t2);"
        ),
    }


def test_every_target_that_is_built_is_pinned(pinned):
    title = "Pin `t` where it is for Direct3D 12 and Vulkan"
    after = pinned(D3D + VULKAN + "SamplerState s;\nTexture2D $0t;")[title]
    assert after == "SamplerState s;\n[[vk::binding(1, 0)]] Texture2D t : register(t0);"


def test_a_target_that_is_only_shown_is_not_pinned_and_the_title_says_that_it_moves(pinned):
    title = "Pin `t` where it is for Direct3D 12 (slots move on targets that are not checked)"
    after = pinned("//- a.slang\nSamplerState s;\nTexture2D $0t;", True)[title]
    assert after == "SamplerState s;\nTexture2D t : register(t0);"


def test_a_target_that_cannot_be_pinned_is_named(pinned):
    metal = "//- a.slang: slangc -target metal\n"
    assert list(pinned(D3D + metal + "RWTexture2D<float> $0a;")) == [
        "Pin `a` where it is for Direct3D 12 (cannot be pinned for Metal)"
    ]


def test_a_parameter_is_pinned_without_its_namesake(pinned):
    kernel = '[shader("compute")] [numthreads(1, 1, 1)] void {}(uniform Texture2D {}t) {{ }}\n'
    found = pinned(VULKAN + kernel.format("a", "$0") + kernel.format("b", ""))
    assert [text.count("vk::binding") for text in found.values()] == [1, 2]


def test_a_pin_that_would_move_another_variant_is_not_offered(pinned):
    variants = "".join(D3D.replace("\n", f" -DN={count}\n") for count in (1, 2))
    assert pinned(variants + "Texture2D a[N];\nTexture2D $0b;") == {}


@pytest.mark.parametrize("use", ['#include "h.slang"', "import h;"])
@pytest.mark.parametrize(("first", "is_offered"), [("", True), ("Texture2D first;", False)])
def test_a_pin_in_a_shared_file_is_proved_in_every_user(pinned, use, first, is_offered):
    main = '[shader("compute")] [numthreads(1, 1, 1)] void run() { }'
    markup = f"//- h.slang\nTexture2D $0sky;\n//- a.slang\n{use}\n{main}\n"
    markup += f"//- b.slang\n{first}\n{use}\n{main}"
    assert list(pinned(markup, asked=True)) == ["Pin `sky` where it is"] * is_offered
    assert list(pinned(markup)) == [
        "Pin `sky` where it is (not checked against other shaders that use this file)"
    ]


def test_a_symbol_always_has_a_name(opened):
    file = opened("//- a.comp: glslang -V\n#version 450\nlayout(local_size_x_id = 0) in;")
    assert all(symbol.name for symbol in symbols(file.analysis, file.path))


def test_text_from_a_macro_is_never_edited(pinned):
    source = "#define TWO(a, b) Texture2D a; Texture2D b;\nTWO(x, y)\nTexture2D z;"
    title = "Pin 1 of 3 automatic bindings where they are (`x`, `y` cannot be pinned)"
    assert pinned(D3D + source, asked=True) == {title: source.replace("z;", "z : register(t2);")}


def test_a_slot_in_doubt_is_not_pinned(pinned):
    assert pinned(D3D + "Texture2D a[N];\nTexture2D $0b;") == {}


def test_a_target_that_is_only_shown_is_not_pinned_alone(pinned):
    assert pinned("//- a.slang\nTexture2D a[N];\nTexture2D $0b;") == {}


def test_nothing_is_proved_away_from_a_declaration_unless_asked(pinned):
    assert pinned(D3D + "Texture2D a;\n// $0") == {}


def test_all_of_a_huge_file_is_proved_only_if_asked(pinned):
    source = D3D + "".join(f"Texture2D t{n};\n" for n in range(300)) + "Texture2D $0last;"
    assert list(pinned(source)) == ["Pin `last` where it is"]
    assert len(pinned(source, asked=True)) == 2


@pytest.mark.parametrize(
    ("markup", "offers"),
    [
        (D3D + "Texture2D a : register(t1);\nTexture2D b : register($0", ["t0", "t2", "t3"]),
        (D3D + "Texture2D a : register(t1);\nTexture2D b[2] : register(t$0);", ["t2", "t3", "t4"]),
        (D3D + "RWTexture2D<float> b : register($0)\nTexture2D c;", ["u0", "u1", "u2"]),
        (
            D3D + "cbuffer A : register(b0) { float a; };\ncbuffer B : register($0)\n{ float b; };",
            ["b1", "b2", "b3"],
        ),
        (
            D3D + "Texture2D a : register(t0, space1);\nTexture2D b : register($0, space1);",
            ["t1", "t2", "t3"],
        ),
        (
            D3D + "Texture2D a : register(t0, space1);\nTexture2D b : register(t0, $0);",
            ["space1", "space0"],
        ),
        (
            D3D + "struct S { Texture2D t; };\nTexture2D a;\nParameterBlock<S> b : register($0);",
            ["space1"],
        ),
        (
            VULKAN + "[[vk::binding(0)]] Texture2D a;\n[[vk::binding($0)]] Texture2D b;",
            ["1", "2", "3"],
        ),
        (
            VULKAN + "[[vk::binding(0, 1)]] Texture2D a;\n[[vk::binding(0, $0\nTexture2D b;",
            ["1", "0"],
        ),
        (
            VULKAN + "SamplerState s : register(s0);\nTexture2D b : register($0);",
            ["t1", "t2", "t3"],
        ),
        (
            "//- a.frag: glslang -V\n#version 450\n"
            "layout(set = 1, binding = 0) uniform sampler a;\n"
            "layout(set = 1, binding = $0) uniform sampler b;",
            ["1", "2", "3"],
        ),
        (
            D3D + "cbuffer A : register(b0) { float a; }\ncbuffer B : register($0",
            ["b1", "b2", "b3"],
        ),
        (
            "//- a.hlsl: dxc -T ps_6_0\ncbuffer A : register(b0) { float a; }\n"
            "cbuffer B : register($0)\nvoid main() {}",
            ["b1", "b2", "b3"],
        ),
        (
            VULKAN + "[[vk::binding(0)]] Texture2D a;\n[[vk::binding($0\n"
            "[[vk::binding(1)]] Texture2D b;",
            ["2", "3", "4"],
        ),
        *(
            (
                f"//- a.frag: glslang -V\n#version 450\n{typed}\n"
                "layout(set = 1, binding = 0) uniform sampler a;\n"
                "layout(binding = 1) uniform sampler b;",
                offers,
            )
            for typed, offers in [
                ("layout(set = 1, binding = $0", ["1", "2", "3"]),
                ("layout(binding =$0)", ["0", "2", "3"]),
                ("layout(binding = $0, set = 1)\nuniform sampler c;", ["1", "2", "3"]),
            ]
        ),
        *(
            (f"//- a.hlsl\n#define SET (1)\n#define SPACE space1\n{code}\n{PS}", offers)
            for code, offers in [
                (
                    "Texture2D a : register(t1, SPACE);\nTexture2D b : register($0, SPACE);",
                    ["t0", "t2", "t3"],
                ),
                (
                    "[[vk::binding(1, 2)]] Texture2D a;\n[[vk::binding($0, SET + 1)]] Texture2D b;",
                    ["0", "2", "3"],
                ),
                ("[[vk::binding($0, UNKNOWN)]] Texture2D b;", []),
                (
                    "#if FOG\nTexture2D a : register(t1);\nTexture2D b : register($0\n#endif",
                    ["t0", "t2", "t3"],
                ),
                # The attribute makes Vulkan a checked target, where `s1` and `t1` are one binding.
                (
                    "[[vk::binding(2)]] Texture2D a : register(t9);\n"
                    "SamplerState s : register(s1);\nTexture2D b : register($0);",
                    ["t0", "t3", "t4"],
                ),
            ]
        ),
        *(
            (
                "//- a.frag\n#version 450\n#define SET 1\n"
                f"layout(set = 1, binding = 1) uniform sampler a;\n{code}\nvoid main() {{}}",
                ["0", "2", "3"],
            )
            for code in [
                "layout(set = SET, binding = $0",
                "layout(set = 1,\n  binding = $0) uniform sampler b;",
                "layout(binding = $0, set = (SET)) uniform ",
                "#ifdef FOG\nlayout(set = SET, binding = $0) uniform sampler b;\n#endif",
            ]
        ),
        *(
            (f"//- a.hlsl: fxc /T ps_5_0\nSamplerState a[15] : register(s0);\n{code}\n{PS}", offers)
            for code, offers in [
                ("SamplerState b : register($0);", ["s15"]),
                ("SamplerState b : register(s15, $0);", []),
            ]
        ),
        (D3D + "// Texture2D b : register($0", []),
        (D3D + "void f() { g($0); }", []),
    ],
)
def test_completion(opened, markup, offers):
    file = opened(markup)
    found = []
    if gap := gap_at(file.workspace, file.cursor):
        with file.workspace.trial([gap.wanted.removal]):
            found = completions(
                gap, finish(Index(file.workspace).taken(file.path, gap.targets, gap.ranges))
            )
    assert [offer.text for offer in found] == offers
