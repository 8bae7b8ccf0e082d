from fixture import check, fixed, offsets

ROWS = """
    //- a.wgsl: tint
    struct Inner { a: f32 }
    struct Blur {
      radius: f32,
      inner: Inner,
    //^^^^^ warning invalid-layout: starts at byte 4
    }
    @group(0) @binding(0) var<uniform> blur: Blur;
"""


def test_a_struct_in_a_uniform_buffer_starts_a_row():
    check(ROWS)
    after = fixed(ROWS, "`@align(16)`", safe=False)
    check(after)
    assert offsets(after)["blur.inner"] == 16


def test_strides_and_the_member_after_a_struct():
    check("""
        //- a.wgsl: tint
        struct Inner { a: f32 }
        struct Blur { inner: Inner, next: f32, @align(16) taps: array<vec2f, 4> }
        //                          ^^^^ warning invalid-layout: move it to byte 16
        //                                                ^^^^ warning invalid-layout: stride of 8
        @group(0) @binding(0) var<uniform> one: Blur;
        @group(0) @binding(1) var<uniform> two: Blur;
    """)


def test_storage_and_the_extension_have_no_rows():
    check("""
        //- a.wgsl: tint
        @group(0) @binding(0) var<storage> taps: array<f32, 4>;
    """)
    check("""
        //- a.wgsl: tint
        requires pointer_composite_access,
          uniform_buffer_standard_layout;
        @group(0) @binding(0) var<uniform> taps: array<f32, 4>;
    """)


def test_what_every_compiler_refuses():
    text = """
        //- a.wgsl: tint
        struct S { on: bool, @size(8) a: vec3f, @align(4) b: vec2f, n: atomic<u32> }
        //         ^^ error invalid-layout: use `u32`
        //                            ^ error invalid-layout: its type takes 12 bytes
        //                                                ^ error invalid-layout: `@align(4)`
        //                                                          ^ error invalid-layout: atomic
        struct T { rest: array<f32>, last: array<f32> }
        //         ^^^^ error invalid-layout: runtime-sized
        @group(0) @binding(0) var<storage> s: S;
        @group(0) @binding(1) var<storage> t: T;
    """
    check(text)
    assert "@size(12) a" in fixed(text, "@size")
    assert "@align(8) b" in fixed(text, "@align")


def test_glslang_refuses_an_offset_that_misaligns_a_vector():
    check("""
        //- a.frag: glslang -V
        #version 450
        #extension GL_EXT_scalar_block_layout : require
        layout(binding = 0, std140) uniform A {
            layout(offset = 4) vec3 a;
            //                      ^ error invalid-layout: would do is 16
        };
        layout(binding = 3) uniform NamesNoPacking { layout(offset = 4) vec3 d; };
        layout(binding = 1) uniform B { layout(offset = 4, align = 16) float b; };
        layout(binding = 2, scalar) uniform C { layout(offset = 4) vec4 c; };
        void main() {}
    """)
