"""Compiles generated code, and runs it to see which bytes each member really writes."""

import subprocess
from typing import NamedTuple

from bindlens.layout.types import ArrayShape, MatrixShape, ScalarShape, StructShape, VectorShape
from generated.oracles import hosts, tools

CPP_FLAGS = ["-std=c++17", "-Wall", "-Wextra", "-Wpedantic", "-Werror"]
_FLOATS = ("float", "double", "half", "min16float", "min10float")


class Cell(NamedTuple):
    """A component of a matrix, by the vector that it is stored in."""

    vector: int
    component: int
    flat: int  # its index in a typed array


class Probe(NamedTuple):
    steps: tuple  # from the struct's name, by members and indices, to one scalar
    offset: int
    size: int
    is_float: bool


def probes(steps, type_, offset=0):
    """The second and the last element of everything, read off a layout."""
    match type_.shape:
        case ScalarShape(name, size):
            yield Probe(steps, offset, size, name in _FLOATS and size > 2)
        case VectorShape(scalar, length):
            last = type_._replace(shape=scalar)
            yield from probes((*steps, length - 1), last, offset + (length - 1) * scalar.size)
        case MatrixShape(scalar, rows, columns, row_major, stride):
            count, length = (rows, columns) if row_major else (columns, rows)
            for vector in {min(1, count - 1), count - 1}:
                at = vector * stride + (length - 1) * scalar.size
                cell = Cell(vector, length - 1, at // scalar.size)
                yield from probes((*steps, cell), type_._replace(shape=scalar), offset + at)
        case ArrayShape(element, int(length), stride):
            for index in {min(1, length - 1), length - 1}:
                yield from probes((*steps, index), element, offset + index * stride)
        case StructShape(members):
            for member in (one for one in members if one.declaration.bits is None):
                own = steps if member.declaration.transparent else (*steps, member.name)
                yield from probes(own, member.type, offset + member.offset)


def run(*command, folder):
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, (done.stderr or done.stdout)[:4000]
    return done.stdout


def _path(probe):
    def step(one):
        if isinstance(one, Cell):
            return f"[{one.vector}][{one.component}]"
        return f"[{one}]" if isinstance(one, int) else f".{one}"

    return "".join(map(step, probe.steps[1:]))


def _spans(printed):
    return [tuple(map(int, line.split())) for line in printed.splitlines()]


# Each function takes pairs of a text and its probes, where text number N is in the namespace
# `caseN`. It writes a value whose first and last bytes are not zero, and gives their offsets.


def cpp(cases, folder):
    lines = []
    for number, (text, own) in enumerate(cases):
        (folder / f"case{number}.hpp").write_text(text)
        lines.append(f'#include "case{number}.hpp"\nstatic void probe{number}() {{')
        lines += (
            f"{{ auto& s = fresh<case{number}::{one.steps[0]}>(); fill(s{_path(one)}); show(sizeof s); }}"
            for one in own
        )
        lines.append("}")
    calls = " ".join(f"probe{number}();" for number in range(len(cases)))
    (folder / "main.cpp").write_text(f"""#include <cstdio>
#include <cstring>
#include <new>
#include <type_traits>
alignas(16) static unsigned char room[1 << 24];
template <typename T> T& fresh() {{
    static_assert(std::is_trivially_copyable_v<T> && std::is_standard_layout_v<T>);
    return *new (room) T{{}};
}}
template <typename T> void fill(T& at) {{ at = std::is_floating_point_v<T> ? T(0.1) : T(-1); }}
inline void show(std::size_t end) {{
    std::size_t start = 0;
    while (start < end && !room[start]) start++;
    while (end > start && !room[end - 1]) end--;
    std::printf("%zu %zu\\n", start, end - start);
    std::memset(room, 0, end);
}}
{chr(10).join(lines)}
int main() {{ {calls} }}
""")
    run(tools.gcc(), *CPP_FLAGS, "main.cpp", "-o", "main", folder=folder)
    return _spans(run(folder / "main", folder=folder))


def rust(cases, folder):
    lines = []
    for number, (text, own) in enumerate(cases):
        (folder / f"case{number}.rs").write_text(text)
        lines.append(f'include!("case{number}.rs");\nfn probe{number}() {{')
        lines += (
            f"{{ let mut s = Box::new(case{number}::{one.steps[0]}::default()); "
            f"s{_path(one)} = {'0.1' if one.is_float else '!0'}; show(&*s); }}"
            for one in own
        )
        lines.append("}")
    calls = " ".join(f"probe{number}();" for number in range(len(cases)))
    (folder / "main.rs").write_text(f"""{chr(10).join(lines)}
#[allow(dead_code)]
fn show<T>(s: &T) {{
    let bytes = unsafe {{ std::slice::from_raw_parts(s as *const T as *const u8, size_of::<T>()) }};
    let start = bytes.iter().position(|&b| b != 0).unwrap();
    println!("{{}} {{}}", start, bytes.iter().rposition(|&b| b != 0).unwrap() + 1 - start);
}}
fn main() {{
    let thread = std::thread::Builder::new().stack_size(1 << 30);
    thread.spawn(|| {{ {calls} }}).unwrap().join().unwrap();
}}
""")
    run(tools.rustc(), "--edition=2021", "-Dwarnings", "main.rs", folder=folder)
    return _spans(run(folder / "main", folder=folder))


def csharp(cases, folder):
    """The texts must not use System.Numerics, whose types are indexed in another way."""
    methods = []
    for number, (text, own) in enumerate(cases):
        (folder / f"case{number}.cs").write_text(text)
        methods += (
            f"static void Probe{len(methods)}() {{ var s = new case{number}.{one.steps[0]}[2]; "
            f"Fill(ref s[0]{_path(one)}); s[1] = s[0]; Show(s); }}"
            for one in own
        )
    calls = " ".join(f"Probe{number}();" for number in range(len(methods)))
    (folder / "program.cs").write_text(f"""using System;
using System.Runtime.InteropServices;
static class Program {{
static void Fill<T>(ref T at) where T : struct =>
    MemoryMarshal.AsBytes(MemoryMarshal.CreateSpan(ref at, 1)).Fill(255);
static void Show<T>(T[] pair) where T : struct {{
    var bytes = MemoryMarshal.AsBytes(pair.AsSpan(1));
    var start = bytes.IndexOf((byte)255);
    Console.WriteLine(start + " " + (bytes.LastIndexOf((byte)255) + 1 - start));
}}
{chr(10).join(methods)}
static void Main() {{ {calls} }}
}}""")
    files = [f"case{number}.cs" for number in range(len(cases))]
    return _spans(hosts.run_csharp(folder, "-langversion:8", "-warnaserror", "-optimize", *files))


def typescript(cases, folder):
    lines = []
    for number, (text, own) in enumerate(cases):
        (folder / f"case{number}.ts").write_text(text)
        lines.append(f'import * as m{number} from "./case{number}";\nvoid m{number};')
        for one in own:
            value = "0.1" if one.is_float else "-1n" if one.size == 8 else "-1"
            write = f"s{_path(one)} = {value}"
            if isinstance(cell := one.steps[-1], Cell):
                matrix = f"s{_path(one._replace(steps=one.steps[:-1]))}"
                write = f"cell({matrix}, {', '.join(map(str, cell))}, {value})"
            made = f"new m{number}.case{number}.{one.steps[0]}()"
            lines.append(f"(() => {{ const s = {made}; {write}; show(s.arrayBuffer); }})();")
    (folder / "main.ts").write_text(f"""
export function cell(m: any, vector: number, component: number, flat: number, value: unknown) {{
  if (ArrayBuffer.isView(m)) (m as any)[flat] = value; else m[vector][component] = value;
}}
export function show(buffer: ArrayBuffer) {{
  const bytes = new Uint8Array(buffer), start = bytes.findIndex(Boolean);
  console.log(start, bytes.length - bytes.slice().reverse().findIndex(Boolean) - start);
}}
{chr(10).join(lines)}
""")
    return _spans(run_typescript(folder))


def run_typescript(folder, *flags):
    strict = ["--strict", "--noUnusedLocals", "--noUnusedParameters", "--target", "es2020"]
    run(tools.tsc(), *strict, *flags, "--module", "commonjs", "main.ts", folder=folder)
    return run("node", "main.js", folder=folder)


RUNNERS = {"cpp": cpp, "rust": rust, "csharp": csharp, "typescript": typescript}
