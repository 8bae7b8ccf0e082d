"""Generated host structs, held against the real compilers. `BINDLENS_PROGRAMS` says how many."""

import os
import re
from itertools import product

import pytest

from bindlens.doubts import DoubtKind
from bindlens.hosts import HostOptions, Hosts
from bindlens.source.files import Files
from generated.host_programs import Cpp, CSharp, Rust, Struct
from generated.oracles import hosts, tools

pytestmark = pytest.mark.compiler
COUNT = int(os.environ.get("BINDLENS_PROGRAMS", 150))
BATCH = 500


def numbers(layout, tolerated):
    """Those that have no doubt, or one of this kind."""
    rows = [(m.name, 8 * m.offset + (m.bits or [0])[0], m.doubt) for m in layout.members]
    rows.append((hosts.SIZE, layout.size, layout.doubt))
    return {name: number for name, number, doubt in rows if not doubt or doubt.kind is tolerated}


def compare(path, text, structs, answers, tolerated=None):
    """Gives how many structs were compared whole."""
    path.write_text(text)
    found = {each.name: each for each in Hosts(Files(), HostOptions()).read(str(path)).structs}
    whole = 0
    for name, members, _ in structs:
        ours = numbers(found[name].layout, tolerated)
        source = [line for line in text.splitlines() if f" {name} " in line]
        assert ours == {key: answers[name].get(key) for key in ours}, source[0]
        assert list(found[name].member_names) == members, source[0]
        whole += len(ours) == len(members) + 1
    return whole


@pytest.mark.parametrize(
    ("language", "file", "ask", "tolerated", "share"),
    [
        (Cpp, "host.cpp", hosts.gcc, None, 0.6),
        # Where platforms differ, the number that is in doubt is the one for Windows.
        (Cpp, "host.cpp", hosts.msvc, DoubtKind.HOST_PLATFORM, 0.9),
        (Rust, "host.rs", hosts.rustc, None, 1),
        (CSharp, "host.cs", hosts.dotnet, DoubtKind.HOST_MARSHALLING, 1),
    ],
    ids=["gcc", "msvc", "rustc", "dotnet"],
)
def test_generated_structs(tmp_path, language, file, ask, tolerated, share):
    whole = 0
    for first in range(0, COUNT, BATCH):
        program = language(first, min(BATCH, COUNT - first))
        answers = ask(program.text, program.structs, tmp_path)
        whole += compare(tmp_path / file, program.text, program.structs, answers, tolerated)
    print(f"{whole} of {COUNT} structs were compared whole")
    assert whole >= share * COUNT


ALIGNED = "#define GLM_FORCE_DEFAULT_ALIGNED_GENTYPES\n"
SIMD = "#define GLM_FORCE_INTRINSICS\n"
GLM = "#include <glm/glm.hpp>\n#include <glm/gtc/quaternion.hpp>\n"


@pytest.mark.parametrize(
    ("version", "head", "flags", "tolerated"),
    [
        ("1", GLM, [], None),
        ("1", GLM + ALIGNED + SIMD, [], None),  # too late
        ("1", SIMD + GLM + "#include <glm/gtc/type_aligned.hpp>\n", [], None),
        ("1", ALIGNED + SIMD + GLM, [], None),
        ("0.9.9.8", ALIGNED + GLM, ["-D_MSC_EXTENSIONS"], DoubtKind.HOST_PLATFORM),
    ],
    ids=["default", "late", "simd", "aligned", "as-under-msvc"],
)
def test_glm(tmp_path, version, head, flags, tolerated):
    prefixes = ["", "d", "i", "u", "b", "i8", "u16", "i64", "f32", "highp_", "lowp_i"]
    names = [f"{prefix}vec{length}" for prefix, length in product(prefixes, "234")]
    names += [f"{p}mat{c}{r}" for p, c, r in product(["", "d"], "234", ["", "x2", "x3", "x4"])]
    names += ["quat", "dquat", "uint", "uint16", "i8", "u64", "f32", "vec<3, float>", "qua<float>"]
    names += ["mat<3, 2, double, glm::packed_highp>"]
    if "type_aligned" in head:
        kinds = ["vec2", "vec3", "ivec3", "dvec3", "dvec4", "bvec3", "mat3", "mat4x2", "highp_vec3"]
        names += [f"{packing}_{kind}" for packing in ("aligned", "packed") for kind in kinds]
    lines = [f"struct S{n} {{ char a; glm::{name} b; char c; }};\n" for n, name in enumerate(names)]
    text, structs = head + "".join(lines), [Struct(f"S{n}", [*"abc"]) for n in range(len(names))]
    answers = hosts.gcc(text, structs, tmp_path, f"-I{tools.glm(version)}", *flags)
    # An aligned vector of 32 bytes is in doubt, since the instruction set decides its alignment.
    wide = r"(d|i64)vec[34]|dmat[34]$|dmat.x[34]|dquat"
    prefix = "" if head.startswith(ALIGNED) else "aligned_"
    certain = [name for name in names if not re.match(f"{prefix}({wide})", name)]
    assert compare(tmp_path / "host.cpp", text, structs, answers, tolerated) == len(certain)
