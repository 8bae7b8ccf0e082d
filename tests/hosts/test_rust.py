import pytest

from bindlens.hosts import described
from hosts.host_fixture import brief, struct

C = "#[repr(C)] "
CASES = [
    (C + "struct S { a: bool, b: [[f32; 3]; 3], c: u64 }", "a@0 b@4 c@40 =48"),
    ("#[repr(C, align(256))] struct S(u8, f32);", "0@0 1@4 =256"),
    ("#[repr(C, packed(2))] struct S { a: u8, b: u32 }", "a@0 b@2 =6"),
    (f"fn f() {{ const N: usize = 1 << 2; {C} struct S {{ a: [u8; N + 1], b: u16 }} }}", "a@0 b@6 =8"),
    (f"use glam::{{Vec3, Vec3A as V}}; {C} struct S {{ a: Vec3, b: V, c: glam::Mat3A }}", "a@0 b@16 c@32 =80"),
    (f"use bevy::prelude::*; {C} struct S {{ a: f32, b: Mat4 }}", "a@0 b@16 =80"),
    (f"use nalgebra as na; {C} struct S {{ a: na::Matrix3x4<f32>, b: na::SVector<f64, 2> }}", "a@0 b@48 =64"),
    (f"use cgmath::*; {C} struct S {{ a: f32, b: Matrix4<f32>, c: Point3<f32> }}", "a@0 b@4 c@68 =80"),
    (f"use mint::*; {C} struct S {{ a: ColumnMatrix4<f32>, b: RowMatrix3x4<f32> }}", "a@0 b@64 =112"),
    (f"use nalgebra_glm as glm; {C} struct S {{ a: glm::Vec3, b: glm::Mat4 }}", "a@0 b@12 =76"),
    (f"use glam::*; {C} struct Vec4(u8); {C} struct S {{ a: Vec4, b: Vec4 }}", "a@0 b@1 =2"),
    (f"use other::Vec4; use glam::*; {C} struct S {{ a: u8, b: Vec4 }}", "a@0 b@? =?"),
    (f"struct I {{ x: u8 }} {C} struct S {{ a: u8, b: I }}", "a@0 b@? =?"),
    (C + 'struct S { a: u8, #[cfg(feature = "x")] b: u8, c: u8 }', "a@0 b@? c@? =?"),
    (C + "#[cfg_attr(unix, repr(packed))] struct S { a: u8 }", "a@? =?"),
    (f"#[cfg(unix)] type T = u8; #[cfg(windows)] type T = u16; {C} struct S {{ a: T }}", "a@? =?"),
    (C + "struct S { a: u8, b: &'static [u8] }", "a@0 b@? =?"),
    (C + "struct S { r#type: u8, b: [u8; !0 & 3] }", "type@0 b@1 =4"),
    (C + "struct S { a: u8, b: S }", "a@0 b@? =?"),
    ("struct S { a: u8, b: f32 }", "NO_REPR"),
    ("#[derive(Clone, encase::ShaderType)] struct S { a: u8 }", "LAID_OUT_BY_LIBRARY"),
    (C + "#[derive(AsStd140)] struct S { a: u8 }", "LAID_OUT_BY_LIBRARY"),
    (C + "struct S<T> { a: T }", "GENERIC"),
    (C + "struct S { a: u8 b: f32 }", "NOT_PARSED"),
]  # fmt: skip


@pytest.mark.parametrize(("text", "expected"), CASES)
def test_a_layout(tmp_path, text, expected):
    assert brief(struct(tmp_path, {"main.rs": text}).layout) == expected


def test_types_of_other_modules_and_crates(tmp_path):
    files = {
        "app/src/gpu/light.rs": f"use super::*; {C} struct S {{ a: Id, b: crate::m::V, c: my_shared::W }}",
        "app/src/gpu/mod.rs": "mod light; pub type Id = [u8; crate::N];",
        "app/src/main.rs": "mod gpu; mod m; const N: usize = 5;",
        "app/src/m.rs": "pub use glam::Vec2 as V;",
        "my-shared/src/lib.rs": "pub type W = f64;",
    }
    assert brief(struct(tmp_path, files).layout) == "a@0 b@8 c@16 =24"


def test_a_feature_of_glam_puts_the_types_that_it_changes_in_doubt(tmp_path):
    files = {
        "src/main.rs": C + "struct S { a: glam::Vec3, b: glam::Vec4 }",
        "Cargo.toml": '[dependencies]\nglam = { version = "0.30", features = ["scalar-math"] }',
    }
    assert brief(struct(tmp_path, files).layout) == "a@0 b@? =?"


def test_a_project_adds_a_type(tmp_path):
    files = {"main.rs": f"use ultraviolet::Vec3; {C} struct S {{ a: Vec3, b: f32 }}"}
    types = (("ultraviolet::Vec3", described("float3")),)
    assert brief(struct(tmp_path, files, types=types).layout) == "a@0 b@12 =16"
