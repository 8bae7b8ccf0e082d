"""What the real compilers say of host structs: a size, and each member's offset in bits."""

import json
import re
import subprocess
from collections import defaultdict

from generated.oracles import tools

SIZE = "(size)"


def _run(*command, folder):
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, (done.stderr or done.stdout)[:4000]
    return done.stdout


def _answers(printed):
    """Each line has a struct, a member and a number."""
    answers = defaultdict(dict)
    for struct, member, number in map(str.split, printed.splitlines()):
        answers[struct][member] = int(number)
    return answers


def gcc(text, structs, folder, *flags):
    lines = []
    for name, members, bit_fields in structs:
        lines.append(f'show("{name} {SIZE}", sizeof({name}));')
        lines += [
            f"{{ memset(room, 0, sizeof({name})); (({name}*)room)->{member} = 1; "
            f'show("{name} {member}", first_bit()); }}'
            if member in bit_fields
            else f'show("{name} {member}", 8 * __builtin_offsetof({name}, {member}));'
            for member in members
        ]
    (folder / "main.cpp").write_text(f"""{text}
#include <stdio.h>
#include <string.h>
alignas(64) static unsigned char room[1 << 24];
static size_t first_bit() {{ size_t i = 0; while (!(room[i / 8] >> i % 8 & 1)) i++; return i; }}
static void show(const char* what, size_t number) {{ printf("%s %zu\\n", what, number); }}
int main() {{ {chr(10).join(lines)} }}""")
    _run(tools.gcc(), "-std=c++17", "-w", *flags, "main.cpp", "-o", "main", folder=folder)
    return _answers(_run(folder / "main", folder=folder))


def msvc(text, structs, folder):
    """clang's layouts for the MSVC target."""
    uses = "".join(f"static_assert(sizeof({struct.name}));\n" for struct in structs)
    (folder / "dump.cpp").write_text(text + uses)
    flags = (
        "--target=x86_64-pc-windows-msvc -std=c++17 -w -fsyntax-only -Xclang -fdump-record-layouts"
    )
    answers = defaultdict(dict)
    for dump in _run(tools.clang(), *flags.split(), "dump.cpp", folder=folder).split("***")[1:]:
        rows = re.findall(r"(\d+)(?::(\d+)-\d+|:-)? \|( +)(.*)", dump)
        found, named_at = answers[rows[0][3].removesuffix(" (empty)").split()[-1]], None
        found[SIZE] = int(re.search(r"sizeof=(\d+)", dump)[1])
        for offset, bit, indent, declaration in rows[1:]:
            if named_at is None or len(indent) <= named_at:  # not within a named member
                member = re.search(r" (m\d+)( \(empty\))?$", declaration)
                named_at = len(indent) if member else None
                if member:
                    found[member[1]] = 8 * int(offset) + int(bit or 0)
    return answers


def rustc(text, structs, folder):
    rows = []
    for name, members, _ in structs:
        rows.append(f'("{name} {SIZE}", std::mem::size_of::<{name}>())')
        rows += [f'("{name} {m}", 8 * std::mem::offset_of!({name}, {m}))' for m in members]
    (folder / "program.rs").write_text(f"""{text}
static ROWS: &[(&str, usize)] = &[{", ".join(rows)}];
fn main() {{ for (what, number) in ROWS {{ println!("{{what}} {{number}}"); }} }}""")
    _run(tools.rustc(), "--edition=2021", "program.rs", folder=folder)
    return _answers(_run(folder / "program", folder=folder))


def dotnet(text, structs, folder):
    """The layouts in memory."""
    methods = []
    for name, members, _ in structs:
        lines = [f'{name} s = default; Console.WriteLine("{name} {SIZE} " + sizeof({name}));']
        for member in members:
            address = f"s.{member}" if re.search(rf"fixed \w+ {member}\[", text) else f"&s.{member}"
            lines.append(
                f'Console.WriteLine("{name} {member} " + 8 * ((byte*){address} - (byte*)&s));'
            )
        methods.append(f"static void Show{name}() {{ {' '.join(lines)} }}")
    calls = " ".join(f"Show{struct.name}();" for struct in structs)
    main = f"unsafe class Program {{ {chr(10).join(methods)} static void Main() {{ {calls} }} }}"
    (folder / "program.cs").write_text(text + main)
    return _answers(run_csharp(folder, "-unsafe", "-warn:0"))


def run_csharp(folder, *arguments):
    """Runs `program.cs`. The compiler is called directly, since a project needs a network."""
    home = tools.dotnet().parent
    runtime = max(home.glob("shared/Microsoft.NETCore.App/*"))
    libraries = [
        f"-r:{each}" for each in home.glob("packs/Microsoft.NETCore.App.Ref/*/ref/*/*.dll")
    ]
    run = ["env", "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1", tools.dotnet()]
    compiler = max(home.glob("sdk/*/Roslyn/bincore/csc.dll"))
    _run(*run, compiler, "-nologo", *arguments, *libraries, "program.cs", folder=folder)
    options = {"framework": {"name": "Microsoft.NETCore.App", "version": runtime.name}}
    (folder / "program.runtimeconfig.json").write_text(json.dumps({"runtimeOptions": options}))
    return _run(*run, "program.exe", folder=folder)
